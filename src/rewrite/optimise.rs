//! Objectives, which count only up to a positive factor, a constant and an increasing function; `∝` and `+ C`.

use super::factor::{atoms_of, by_powers};
use super::prover::Prover;
use crate::kernel::axioms::{self, RuleKind};
use crate::kernel::{Signs, Theorem};
use crate::term::{Op, Shape, Term};

fn is_argument(term: Term<'_>) -> bool {
    matches!(term.op(), Op::ArgMax | Op::ArgMin)
}

/// Whether `function` takes an absolute value of something that may depend on its variable.
fn has_kink(function: Term<'_>) -> bool {
    let mut found = false;
    function.body().walk(&mut |part| {
        found |= part.op() == Op::Abs && part.loose_depth() > 0;
        part.loose_depth() > 0
    });
    found
}

impl<'a> Prover<'_, 'a> {
    /// An equation with an arg max or arg min as a side.
    pub fn prove_optimiser_equation(&mut self, claim: Term<'a>) -> Option<Theorem<'a>> {
        let kernel = self.kernel;
        let unfolded = self.unfold_definitions(claim).unwrap_or_else(|| kernel.prove_reflexivity(claim));
        unfolded.to().args().iter().any(|&side| is_argument(side)).then_some(())?;
        let ready = self
            .rewrite_arguments(unfolded.to(), &mut Self::as_arg_max)
            .and_then(|step| kernel.compose(unfolded, step))
            .unwrap_or(unfolded);
        self.continue_with(ready, |prover, claim| match *claim.args() {
            [left, right] if left == right => kernel.compute(claim),
            [left, right] if is_argument(left) && is_argument(right) => prover.same_maximisers(claim),
            [left, _] if is_argument(left) => prover.prove_maximizer(claim),
            _ => {
                let turned = prover.by_name("symmetry", claim)?;
                prover.continue_with(turned, Self::prove_maximizer)
            }
        })
    }

    /// An arg max over just the points where its objective is defined.
    fn as_arg_max(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        let kernel = is_argument(term).then_some(self.kernel)?;
        let narrowed = self.narrow_optimiser(term).unwrap_or_else(|| kernel.prove_reflexivity(term));
        match term.op() {
            Op::ArgMin => self.continue_with(narrowed, |prover, term| {
                prover.apply_named_rule("flip-sign", term, &[], &mut Self::prove_side_condition)
            }),
            _ => Some(narrowed),
        }
    }

    pub fn narrow_optimiser(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        let kernel = self.kernel;
        kernel.narrow_domain(term, &mut |condition| {
            condition.level() > term.level() && self.prove_side_condition(condition).is_none()
        })
    }

    /// An arg max as it stands, and with each increasing function that its form suggests.
    fn list_monotone_variants(&mut self, term: Term<'a>) -> Vec<Theorem<'a>> {
        let body = self.terms.open(term.domain()).1;
        let (signs, rooted) = (self.signs_of(body), body.has(Op::Abs) || body.has(Op::Norm) || body.has(Op::Pow));
        let names = [
            ("take-logs", signs == Signs::POSITIVE),
            ("take-logs-negative", signs == Signs::NEGATIVE),
            ("sigmoid-objective", body.op() == Op::Sigmoid),
            ("square-objective", rooted && signs.is_subset(Signs::NON_NEGATIVE)),
            ("square-negative", rooted && signs.is_subset(Signs::POSITIVE.complement())),
        ];
        let steps = names
            .into_iter()
            .filter(|&(_, fits)| fits)
            .filter_map(|(name, _)| self.apply_named_rule(name, term, &[], &mut Self::prove_goal))
            .collect();
        [vec![self.kernel.prove_reflexivity(term)], steps].concat()
    }

    fn same_maximisers(&mut self, claim: Term<'a>) -> Option<Theorem<'a>> {
        let (kernel, &[left, right]) = (self.kernel, claim.args()) else { return None };
        let domain = left.domain().domain();
        (domain.shape() == right.domain().domain().shape()).then_some(())?;
        if let Some(step) = self.drop_endpoints(left, right.domain().domain()) {
            return self.continue_with(
                kernel.apply_congruence(claim, &[step, kernel.prove_reflexivity(right)], &mut |_| None)?,
                Self::prove_optimiser_equation,
            );
        }
        let moved = match right.domain().domain() == domain {
            true => kernel.prove_reflexivity(right),
            false => self.apply_named_rule("same-domain", right, &[("U", domain)], &mut |prover, inclusion| {
                prover.prove_goal(inclusion).or_else(|| prover.run_recursive_strategy(|prover| prover.prove(inclusion)))
            })?,
        };
        // Finding the variants takes the signs of both objectives, and the logarithm of a sum is seldom of use.
        let logless = [left, moved.to()].into_iter().filter(|side| !side.has(Op::Log));
        let is_sum =
            |side: Term<'a>| side.domain().body().parts(Op::Mul).iter().any(|f| matches!(f.op(), Op::Add | Op::Sum));
        let plain_first = logless.clone().count() != 1 || logless.clone().all(is_sum);
        if plain_first
            && let Some(truth) = self.prove_by_affine_map(claim, [kernel.prove_reflexivity(left), moved], false)
        {
            return Some(truth);
        }
        let mut pairs = Vec::new();
        for second in self.list_monotone_variants(moved.to()) {
            pairs.extend(
                self.list_monotone_variants(left)
                    .into_iter()
                    .filter_map(|first| Some((first, kernel.compose(moved, second)?))),
            );
        }
        // Taking the logarithm of the side that has none is the likeliest step.
        pairs.sort_by_key(|(first, second)| first.to().has(Op::Log) != second.to().has(Op::Log));
        [false, true].into_iter().find_map(|guess| {
            let is_tried = |first: Theorem<'a>, second: Theorem<'a>| {
                plain_first && !guess && !first.is_change() && second.to() == moved.to()
            };
            let open = pairs.iter().take(if guess { 2 } else { usize::MAX }).filter(|pair| !is_tried(pair.0, pair.1));
            open.into_iter().find_map(|&(first, second)| self.prove_by_affine_map(claim, [first, second], guess))
        })
    }

    /// The claim, if after `steps` one objective is the other times a positive factor, plus a constant.
    fn prove_by_affine_map(&mut self, claim: Term<'a>, steps: [Theorem<'a>; 2], guess: bool) -> Option<Theorem<'a>> {
        let (kernel, terms, [f, g]) = (self.kernel, self.terms, steps.map(|step| step.to().domain()));
        let domain = claim.domain().domain().domain();
        let local = terms.make_local(f.name(), domain, claim.level());
        let (c, d) =
            self.find_affine_map(terms.apply_lambda(f, local), terms.apply_lambda(g, local), local, None, guess)?;
        let values = [("f", f), ("g", g), ("S", domain), ("c", c), ("k", d)];
        let truth = self.instantiate_named_rule(
            if c.is_one() { "drop-constants" } else { "drop-factor" },
            &values,
            &mut Self::main_or_side,
        )?;
        kernel.compose(kernel.apply_congruence(claim, &steps, &mut |_| None)?, truth)
    }

    /// Proves the equation that a rule turns on by every means, and its other conditions cheaply.
    fn main_or_side(&mut self, claim: Term<'a>) -> Option<Theorem<'a>> {
        let mut inner = claim;
        while inner.op() == Op::ForAll {
            inner = inner.body().body();
        }
        if inner.op() == Op::Eq { self.prove(claim) } else { self.prove_side_condition(claim) }
    }

    /// `c` and `d`, free of `local`, with `f = c g + d`. With `guess`, likely ones where that is not plain.
    fn find_affine_map(
        &mut self,
        f: Term<'a>,
        g: Term<'a>,
        local: Term<'a>,
        scale: Option<Term<'a>>,
        guess: bool,
    ) -> Option<(Term<'a>, Term<'a>)> {
        let terms = self.terms;
        self.select_views(terms.sub(f, g)).into_iter().find_map(|view| {
            self.in_view(view, |prover| {
                let (f, g) = (prover.reduce_by_equations(f).to(), prover.reduce_by_equations(g).to());
                let (above, below) = (by_powers(terms, f, local), by_powers(terms, g, local));
                let shared = above
                    .iter()
                    .filter(|(key, _)| key.contains(local))
                    .find_map(|&(key, a)| below.iter().find(|(other, _)| *other == key).map(|&(_, b)| (a, b)));
                let c = scale
                    .or_else(|| shared.and_then(|(a, b)| prover.cancel_common_factors(terms.div(a, b))))
                    .unwrap_or(terms.int(1));
                let rest = prover.reduce_by_equations(terms.sub(f, terms.mul(&[c, g]))).to();
                let rest =
                    if rest.contains(local) { prover.rewrite_thoroughly(rest).map_or(rest, Theorem::to) } else { rest };
                let fixed = by_powers(terms, rest, local)
                    .into_iter()
                    .find(|(key, _)| !key.contains(local))
                    .map_or(terms.zero(f.shape()), |(_, fixed)| fixed);
                (!rest.contains(local) || guess || prover.prove_zero(terms.sub(rest, fixed)).is_some())
                    .then_some((c, fixed))
            })
        })
    }

    /// `f ∝ g` or `f = g + C`.
    pub fn up_to_constant(&mut self, claim: Term<'a>) -> Option<Theorem<'a>> {
        let (terms, &[f, g]) = (self.terms, claim.args()) else { return None };
        let local = terms.make_local(f.name(), f.domain(), claim.level());
        let (left, right) = (terms.apply_lambda(f, local), terms.apply_lambda(g, local));
        let values = [("f", f), ("g", g), ("S", f.domain())];
        let mut tried = Vec::new();
        let mut attempt = |prover: &mut Self, name: &str, constant: Term<'a>| {
            (!tried.contains(&constant)).then(|| tried.push(constant))?;
            prover
                .instantiate_named_rule(name, &[&values[..], &[("c", constant)]].concat(), &mut Self::main_or_side)
                .filter(|truth| truth.proves(claim))
        };
        if claim.op() == Op::UpToConstant {
            return [false, true].into_iter().find_map(|guess| {
                let (_, constant) = self.find_affine_map(left, right, local, Some(terms.int(1)), guess)?;
                attempt(self, "up-to-constant", constant)
            });
        }
        let by_ratio =
            self.select_views(terms.sub(left, right)).into_iter().filter(|_| left.is_scalar()).find_map(|view| {
                let ratio = self.in_view(view, |prover| {
                    let ratio = prover.reduce_by_equations(terms.div(left, right)).to();
                    let ratio = if ratio.contains(local) {
                        prover.rewrite_thoroughly(ratio).map_or(ratio, Theorem::to)
                    } else {
                        ratio
                    };
                    prover.cancel_common_factors(ratio)
                });
                attempt(self, "proportional", ratio.filter(|ratio| !ratio.contains(local))?)
            });
        let found = by_ratio.or_else(|| {
            let (factor, _) = self.find_affine_map(left, right, local, None, false)?;
            attempt(self, "proportional", factor)
        });
        // If the ratio is constant, it is what it is at any one point.
        found.or_else(|| {
            let ratio = left.is_scalar().then(|| self.reduce_by_equations(terms.div(left, right)).to())?;
            let point = if local.is_scalar() && f.domain().op() == Op::Such {
                terms.div(terms.int(1), terms.int(2))
            } else {
                terms.zero(local.shape())
            };
            (!ratio.has(Op::Prob)).then(|| attempt(self, "proportional", terms.replace(ratio, &[(local, point)])))?
        })
    }

    fn prove_maximizer(&mut self, claim: Term<'a>) -> Option<Theorem<'a>> {
        if let Some(truth) = self.prove_log_det_maximum(claim).or_else(|| self.prove_trace_maximum(claim)) {
            return Some(truth);
        }
        // Comparing values of a sum over data spends the budget and seldom succeeds.
        let is_sum = claim.domain().has(Op::Sum) || claim.domain().domain().domain().has(Op::Eq);
        let early = is_sum.then(|| self.prove_vector_maximum(claim)).flatten();
        early
            .or_else(|| self.prove_soft_threshold(claim))
            .or_else(|| self.only_maximiser(claim))
            .or_else(|| (!is_sum).then(|| self.prove_vector_maximum(claim))?)
    }

    /// `argmax f = v`, by concavity or by comparing `f(v)` with each other value.
    fn only_maximiser(&mut self, claim: Term<'a>) -> Option<Theorem<'a>> {
        let (kernel, value) = (self.kernel, self.kernel.prove_reflexivity(claim.body()));
        // A value with a kink is taken case by case.
        let point = self.normalise(claim.body()).to();
        (!atoms_of(point).iter().any(|atom| matches!(atom.op(), Op::Abs | Op::Sign | Op::If | Op::Indicator)))
            .then_some(())?;
        let is_root = claim.domain().domain().body().parts(Op::Mul).iter().any(|factor| {
            matches!(factor.op(), Op::Abs | Op::Norm) || factor.op() == Op::Pow && factor.body().integer().is_none()
        });
        let mut variants = self.list_monotone_variants(claim.domain());
        variants.truncate(2);
        // A logarithm makes a product easier, and a square only a root.
        variants.retain(|variant| !variant.is_change() || variant.to().has(Op::Log) || is_root);
        if !claim.domain().has(Op::Log) {
            variants.reverse();
        }
        ["single-peak", "concave-maximum", "strict-maximum"].into_iter().find_map(|name| {
            variants.iter().find_map(|&variant| {
                let step = kernel.apply_congruence(claim, &[variant, value], &mut |_| None)?;
                self.run_recursive_strategy(|prover| {
                    prover.continue_with(step, |prover, claim| {
                        let chosen = if name == "single-peak" {
                            vec![("g", prover.find_curvature_factor(claim)?)]
                        } else {
                            Vec::new()
                        };
                        prover.apply_named_rule(name, claim, &chosen, &mut Self::prove)
                    })
                })
            })
        })
    }

    /// For `argmax f = v`, the function `g` with `f'(x) = g(x) (v - x)`, if the factor cancels.
    fn find_curvature_factor(&mut self, claim: Term<'a>) -> Option<Term<'a>> {
        let (terms, f) =
            (self.terms, Some(claim.domain().domain()).filter(|f| f.domain().is_scalar() && !has_kink(*f))?);
        let x = terms.make_local(f.name(), f.domain(), claim.level());
        let slope = self.reduce_by_equations(terms.make(Op::Derivative, &[f, x])).to();
        let distance = self.reduce_by_equations(terms.sub(claim.body(), x)).to();
        let [above, below] = [slope, distance].map(|side| {
            self.read_polynomial(side).and_then(|side| self.run_algebra(|algebra| algebra.split_coefficient(side)))
        });
        let (above, below) = (above?, below?);
        let rest = self.divide_exactly(&above.2, &below.2)?.to_term(terms, Shape::Scalar);
        let outside =
            above.1.multiply(&below.1.inverse()).to_term(terms, &(&above.0 * &below.0.recip()?), Shape::Scalar);
        Some(terms.close(x, terms.mul(&[outside, rest])))
    }

    /// `v ∈ argmin f`.
    pub fn prove_optimal(&mut self, claim: Term<'a>) -> Option<Theorem<'a>> {
        if let Some(step) = self.unfold_definitions(claim) {
            return self.continue_with(step, Self::prove_optimal);
        }
        let terms = self.terms;
        let known = self.facts.others.iter().copied().filter(|fact| {
            fact.from().op() == Op::In && fact.from().domain() == claim.domain() && is_argument(fact.from().body())
        });
        let from_fact = known.collect::<Vec<_>>().into_iter().find_map(|fact| {
            let unfolded = self
                .unfold_definitions(fact.from())
                .and_then(|step| self.kernel.rewrite_fact(fact, step))
                .unwrap_or(fact);
            let (set, other) = (claim.body(), unfolded.from().body());
            let same =
                self.prove_optimiser_equation(terms.make(Op::Eq, &[set, other])).and_then(|truth| self.as_step(truth));
            let same = same.and_then(|step| self.kernel.compose(self.replace_subterms(claim, step)?, unfolded));
            same.or_else(|| self.prove_from_penalised(claim, unfolded))
        });
        from_fact.or_else(|| {
            let rules = axioms::find_by_heading(RuleKind::Goal, Op::ArgMin);
            let discharger = |prover: &mut Self, condition: Term<'a>| {
                if condition.op() == Op::Convex { prover.prove_convexity(condition) } else { prover.prove(condition) }
            };
            self.run_recursive_strategy(|prover| {
                rules.iter().find_map(|rule| prover.by_rule(rule, claim, &mut { discharger }))
            })
        })
    }

    /// Where a sum can't be shown to be convex, what is wished for is that each of its terms is.
    fn prove_convexity(&mut self, claim: Term<'a>) -> Option<Theorem<'a>> {
        let by_terms =
            axioms::find_by_name("convex-sum").and_then(|rule| self.by_rule(rule, claim, &mut Self::prove_convexity));
        by_terms.or_else(|| self.prove_side_condition(claim))
    }

    /// A minimiser under a constraint, from the fact that it minimises the objective with a penalty.
    fn prove_from_penalised(&mut self, claim: Term<'a>, fact: Theorem<'a>) -> Option<Theorem<'a>> {
        let (terms, point, (f, h)) = (self.terms, claim.domain(), (claim.body().domain(), fact.from().body().domain()));
        let local = terms.make_local(h.name(), h.domain(), claim.level());
        let constraint = terms.apply_lambda(
            Some(f.domain()).filter(|set| set.op() == Op::Such && claim.body().op() == Op::ArgMin)?.domain(),
            local,
        );
        let penalty = *constraint.args().iter().find(|side| side.contains(local))?;
        let (weight, _) = self.find_affine_map(
            terms.sub(terms.apply_lambda(h, local), terms.apply_lambda(f, local)),
            penalty,
            local,
            None,
            false,
        )?;
        let values = [
            ("v", point),
            ("f", f),
            ("h", h),
            ("g", terms.close(local, penalty)),
            ("c", weight),
            ("S", h.domain()),
            ("U", f.domain()),
        ];
        self.instantiate_named_rule("penalty-constraint", &values, &mut |prover, condition| {
            if condition == fact.from() { Some(fact) } else { prover.prove(condition) }
        })
    }

    /// Replaces a maximum or minimum by its value, which over one scalar is that at the stationary point.
    pub fn optimal_value(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        let terms = term.has(Op::Supremum).then_some(self.terms)?;
        let mut suprema = atoms_of(term);
        suprema.retain(|atom| atom.op() == Op::Supremum);
        let Some(&supremum) = suprema.iter().find(|atom| atom.domain().domain().is_scalar()) else {
            let step = self.evaluate_attained_maximum(*suprema.first()?)?;
            return self.replace_subterms(term, step);
        };
        let (local, f) = (terms.open(supremum.domain()).0, supremum.domain());
        let slope = self.normalise(terms.make(Op::Derivative, &[f, local])).to();
        let slope = self.read_polynomial(slope)?;
        let top = self.run_algebra(|algebra| algebra.split_coefficient(slope))?.2.to_term(terms, Shape::Scalar);
        let groups = by_powers(terms, top, local);
        let of = |key: Term<'a>| groups.iter().find(|(other, _)| *other == key).map(|&(_, coefficient)| coefficient);
        let point = match of(local) {
            Some(rate) => terms.div(terms.neg(of(terms.int(1)).unwrap_or(terms.int(0))), rate),
            None => terms.int(0),
        };
        let step = self.run_recursive_strategy(|prover| {
            prover.apply_named_rule("maximum-value", supremum, &[("v", point)], &mut Self::prove)
        })?;
        self.replace_subterms(term, step)
    }
}
