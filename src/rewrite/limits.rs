//! Limits: by continuity, from the book, part by part, or by l'Hôpital's rule.

use super::factor::by_powers;
use super::prover::Prover;
use crate::kernel::Theorem;
use crate::term::{Number, Op, Shape, Term, TermList};

/// How many times l'Hôpital's rule is applied to one limit.
const MAX_HOPITAL: usize = 4;

impl<'a> Prover<'_, 'a> {
    pub fn evaluate_limit(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        self.limit_within(term, MAX_HOPITAL)
    }

    /// The value of a limit, if it can be worked out.
    pub fn limit_of(&mut self, f: Term<'a>, point: Term<'a>) -> Option<Term<'a>> {
        Some(self.normalise(self.terms.make(Op::Limit, &[f, point])).to()).filter(|value| !value.has(Op::Limit))
    }

    fn by_continuity(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        let kernel = self.kernel;
        kernel.apply_continuity(term, &mut |condition| self.prove_goal(condition))
    }

    fn limit_within(&mut self, term: Term<'a>, tries: usize) -> Option<Theorem<'a>> {
        if let Some(step) = self.by_continuity(term).or_else(|| self.compound_interest(term)) {
            return Some(step);
        }
        let normal =
            self.rewrite_operand(term, &mut Self::try_normalise).unwrap_or_else(|| self.kernel.prove_reflexivity(term));
        let known = self.continue_with(normal, |prover, term| {
            let known = prover.known_limit(term).or_else(|| prover.damp_oscillation(term));
            known.or_else(|| prover.limit_by_parts(term))
        });
        known.or_else(|| match term.body().is_infinite() {
            true => {
                let name =
                    if term.body().op() == Op::Infinity { "limit-at-infinity" } else { "limit-at-minus-infinity" };
                let step = self.by_name(name, term)?;
                self.continue_with(step, |prover, near_zero| prover.limit_within(near_zero, tries))
            }
            false => self.as_fraction(term, tries),
        })
    }

    fn compound_interest(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        let (terms, (x, body)) = (self.terms, self.terms.open(term.domain()));
        let (Op::Pow, &[base, exponent]) = body.view() else { return None };
        (term.body().op() == Op::Infinity && exponent.contains(x)).then_some(())?;
        let (b, k) = (
            self.normalise(terms.mul(&[terms.sub(base, terms.int(1)), x])).to(),
            self.normalise(terms.div(exponent, x)).to(),
        );
        (!b.contains(x) && !k.contains(x)).then(|| {
            self.apply_rule_backwards(term, "compound-interest", &[("b", b), ("k", k), ("domain", x.domain())])
        })?
    }

    /// A power of the variable times one function, whose limit the book has.
    fn known_limit(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        let (terms, point, (x, body)) = (self.terms, term.body(), self.terms.open(term.domain()));
        let (function, power) = match *body.parts(Op::Mul) {
            [only] => (only, terms.int(1)),
            [a, b] => {
                if a.op().is_entrywise() {
                    (a, b)
                } else {
                    (b, a)
                }
            }
            _ => return None,
        };
        let n = match power.view() {
            (Op::Pow, &[base, exponent]) if base == x => exponent,
            _ => terms.int(if power == x { 1 } else { power.is_one().then_some(0)? }),
        };
        let groups = by_powers(terms, function.body(), x);
        let of = |key: Term<'a>| {
            groups.iter().find(|(other, _)| *other == key).map_or(terms.int(0), |&(_, coefficient)| coefficient)
        };
        let values = [
            ("n", n),
            ("q", of(terms.pow(x, terms.int(2)))),
            ("b", of(x)),
            ("k", of(terms.int(1))),
            ("domain", x.domain()),
        ];
        let name = match function.op() {
            Op::Log if point.is_zero() => return self.apply_rule_backwards(term, "power-beats-log", &values),
            _ if !point.is_infinite() => return None,
            Op::Exp if values[1].1.is_zero() => "decay",
            Op::Exp => "gaussian-decay",
            Op::Erf => "erf-limit",
            Op::Arctan => "arctan-limit",
            _ => return None,
        };
        self.apply_rule_backwards(
            term,
            &format!("{name}{}", if point.op() == Op::Infinity { "" } else { "-below" }),
            &values,
        )
    }

    /// A sine or cosine times a decaying exponential.
    fn damp_oscillation(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        let (x, body) = self.terms.open(term.domain());
        let find = |op: Op| body.parts(Op::Mul).iter().find(|factor| factor.op() == op).map(|factor| factor.body());
        let name = if body.has(Op::Sin) { "damped-sine" } else { "damped-cosine" };
        let [angle, exponent] =
            [find(Op::Sin).or(find(Op::Cos))?, find(Op::Exp)?].map(|inner| self.compute_derivative(inner, x));
        (!angle.contains(x) && !exponent.contains(x)).then_some(())?;
        self.apply_rule_backwards(term, name, &[("c", angle), ("b", exponent), ("domain", x.domain())])
    }

    /// The limit of a sum, a product or a function, where each part has one.
    fn limit_by_parts(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        let (terms, point, (x, body)) = (self.terms, term.body(), self.terms.open(term.domain()));
        let (varying, fixed): (TermList, TermList) = body.args().iter().copied().partition(|part| part.contains(x));
        let is_spread = matches!(body.op(), Op::Add | Op::Mul);
        (body.is_scalar() && (is_spread || !body.contains(x) || body.op().is_entrywise() || body.op() == Op::Pow))
            .then_some(())?;
        let setting = [("a", point), ("domain", x.domain())];
        let (name, values) = match varying[..] {
            [] => return self.apply_rule_backwards(term, "limit-constant", &[("k", body), setting[0], setting[1]]),
            [first, ref rest @ ..] if is_spread && fixed.is_empty() => {
                let (f, g) = (terms.close(x, first), terms.close(x, terms.make(body.op(), rest)));
                let values = vec![("f", f), ("g", g), ("u", self.limit_of(f, point)?), ("v", self.limit_of(g, point)?)];
                (if body.op() == Op::Add { "limit-sum" } else { "limit-product" }, values)
            }
            [_, _, ..] if !is_spread => return None,
            _ => {
                let (inner, y) = (
                    terms.make(if is_spread { body.op() } else { Op::Mul }, &varying),
                    terms.make_local("y", terms.reals(), body.level()),
                );
                let outer = if is_spread {
                    terms.make(body.op(), &[&fixed[..], &[y]].concat())
                } else {
                    terms.replace(body, &[(inner, y)])
                };
                let g = terms.close(x, inner);
                ("limit-inside", vec![("f", terms.close(y, outer)), ("g", g), ("c", self.limit_of(g, point)?)])
            }
        };
        self.recognise_by(term, name, &[&values[..], &setting].concat(), &mut Self::prove_by_normal_form)
    }

    /// Cancels what the numerator and the denominator share, and then tries l'Hôpital's rule.
    fn as_fraction(&mut self, term: Term<'a>, tries: usize) -> Option<Theorem<'a>> {
        let (kernel, terms) = (self.kernel, self.terms);
        let mut fraction = None;
        let simpler = self.rewrite_operand(term, &mut |prover, body| {
            let normal = prover.normalise(body);
            let polynomial = prover.read_polynomial(normal.to())?;
            let (content, common, rest) = prover.run_algebra(|algebra| algebra.split_coefficient(polynomial))?;
            let (mut above, mut below) = (common.clone(), common.inverse());
            above.factors.retain(|(_, power)| power.is_positive());
            below.factors.retain(|(_, power)| power.is_positive());
            let top = terms.mul(&[above.to_term(terms, &content, Shape::Scalar), rest.to_term(terms, Shape::Scalar)]);
            let bottom = below.to_term(terms, &Number::ONE, Shape::Scalar);
            fraction = Some((top, bottom));
            kernel.compose(normal, prover.restate(normal.to(), terms.mul(&[top, terms.recip(bottom)]))?)
        });
        let (simpler, (top, bottom)) = (simpler.unwrap_or_else(|| kernel.prove_reflexivity(term)), fraction?);
        if let Some(step) = self.by_continuity(simpler.to()) {
            return kernel.compose(simpler, step);
        }
        let local = terms.open(term.domain()).0;
        let slope =
            |side: Term<'a>| terms.make(Op::Derivative, &[terms.lambda("u", local, terms.reals(), side), local]);
        let next = terms.make(Op::Limit, &[terms.close(local, terms.div(slope(top), slope(bottom))), term.body()]);
        let vanish = [top, bottom]
            .into_iter()
            .all(|side| self.normalise(terms.replace(side, &[(local, term.body())])).to().is_zero());
        let value = self.limit_within(next, tries.checked_sub(1).filter(|_| vanish)?)?.to();
        let values = [
            ("f", terms.close(local, top)),
            ("g", terms.close(local, bottom)),
            ("domain", local.domain()),
            ("a", term.body()),
            ("c", value),
        ];
        kernel.compose(simpler, self.recognise_by(simpler.to(), "hopital", &values, &mut Self::prove_by_normal_form)?)
    }
}
