//! Making two written integrals alike: by their bounds, by parts, or by a change of variable.

use super::prover::Prover;
use crate::kernel::Theorem;
use crate::term::{Op, Term};

impl<'a> Prover<'_, 'a> {
    /// Joins, turns round or integrates by parts, where that makes two integrals in `term` alike.
    pub fn align_integrals(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        let (terms, mut all) = (self.terms, term.find_all(Op::Integral));
        all.retain(|integral| integral.loose_depth() == 0 && integral.domain().domain().op() == Op::Span);
        for (&own, &other) in all.iter().flat_map(|a| all.iter().map(move |b| (a, b))).filter(|(a, b)| a != b) {
            let (f, g) = (own.domain(), other.domain());
            let (&[low, high], &[other_low, other_high]) = (f.domain().args(), g.domain().args()) else { continue };
            let over = |from, to| {
                terms.make(Op::Integral, &[terms.raw_lambda(f.name(), terms.make(Op::Span, &[from, to]), f.body())])
            };
            let step = match f.body() == g.body() {
                true if (low, high) == (other_high, other_low) => self.by_name("integral-turn", own),
                true if low == other_low && all.contains(&over(other_high, high)) => {
                    self.apply_named_rule("integral-join", own, &[("c", other_high)], &mut Self::prove_goal)
                }
                false if f.domain() == g.domain() && f.has(Op::Derivative) => self.by_name("by-parts", own),
                _ => None,
            };
            if let Some(step) = step.and_then(|step| self.replace_subterms(term, step)) {
                return Some(step);
            }
        }
        None
    }

    /// Two written integrals that a change of variable turns into one another.
    pub fn by_substitution(&mut self, claim: Term<'a>) -> Option<Theorem<'a>> {
        let terms = self.terms;
        let unfolded = self.unfold_definitions(claim).unwrap_or_else(|| self.kernel.prove_reflexivity(claim));
        let spanned = |integral: &Term<'a>| integral.loose_depth() == 0 && integral.domain().domain().op() == Op::Span;
        let integrals: Vec<Term<'a>> = unfolded.to().find_all(Op::Integral).into_iter().filter(spanned).collect();
        (integrals.len() == 2).then_some(())?;
        [(integrals[0], integrals[1]), (integrals[1], integrals[0])].into_iter().find_map(|(old, new)| {
            let (x, body) = terms.open(old.domain());
            // The new variable is some part of the integrand that is linear in the old one.
            let mut parts = Vec::new();
            body.walk(&mut |part| {
                parts.extend(
                    (matches!(part.op(), Op::Add | Op::Mul)
                        && part.loose_depth() == 0
                        && part.is_scalar()
                        && part.contains(x))
                    .then_some(part),
                );
                part.may_contain(x)
            });
            let (&[a, b], &[c, d]) = (old.domain().domain().args(), new.domain().domain().args()) else { return None };
            let finite = ![a, b, c, d].iter().any(|bound| bound.is_infinite());
            parts.extend(
                finite.then(|| {
                    terms.add(&[c, terms.div(terms.mul(&[terms.sub(x, a), terms.sub(d, c)]), terms.sub(b, a))])
                }),
            );
            let finish = |prover: &mut Self, step: Theorem<'a>| {
                let changed = prover.kernel.compose(unfolded, prover.replace_subterms(unfolded.to(), step)?)?;
                prover.continue_with(changed, Self::prove_without_search)
            };
            // Or the other integral's variable is any part of this integrand.
            let mut inner = Vec::new();
            body.walk(&mut |part| {
                inner.extend(
                    (part != x && part.loose_depth() == 0 && part.is_scalar() && part.contains(x)).then_some(part),
                );
                part.may_contain(x)
            });
            let general = inner.into_iter().rev().take(6).find_map(|part| {
                let step = match part.view() {
                    (Op::Pow, &[base, n]) if base == x && b.is_infinite() => {
                        self.apply_named_rule("substitute-power", new, &[("n", n)], &mut Self::prove_goal)?
                    }
                    _ if !finite => return None,
                    _ => {
                        let g = terms.close(x, part);
                        let bounds = [(a, c), (b, d)]
                            .map(|(old, new)| self.normalise(terms.sub(terms.apply_lambda(g, old), new)).to());
                        bounds.iter().all(|gap| gap.is_zero()).then_some(())?;
                        let instance = self.instantiate_named_rule(
                            "change-of-variable",
                            &[("f", new.domain()), ("g", g), ("a", a), ("b", b)],
                            &mut Self::prove_goal,
                        )?;
                        let (own, written) = (self.normalise(new), self.normalise(instance.from()));
                        let back = self.kernel.apply_symmetry(written, &mut |condition| self.prove_goal(condition))?;
                        self.kernel.compose(self.kernel.compose(own, back)?, instance)?
                    }
                };
                finish(self, step)
            });
            if general.is_some() {
                return general;
            }
            parts.into_iter().rev().take(8).find_map(|part| {
                let slope =
                    Some(self.compute_derivative(part, x)).filter(|slope| !slope.contains(x) && !slope.is_zero())?;
                let values = [("c", slope), ("k", self.normalise(terms.replace(part, &[(x, terms.int(0))])).to())];
                let names = ["substitution", "substitution-below", "substitution-above", "substitution-line"];
                let step = names
                    .into_iter()
                    .find_map(|name| self.apply_named_rule(name, old, &values, &mut Self::prove_goal))?;
                finish(self, step)
            })
        })
    }
}
