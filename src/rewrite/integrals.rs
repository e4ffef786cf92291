//! Integrals whose integrand is the kernel of a known distribution, or has an antiderivative in the book.

use super::factor::{atoms_of, by_powers};
use super::prover::Prover;
use crate::kernel::Theorem;
use crate::term::{Number, Op, Term, TermList};

/// How many times an antiderivative may leave a remainder to integrate.
pub const MAX_PARTS: usize = 6;

/// An integrand `x^power (1 - x)^complement exp(linear x + quadratic x² + reciprocal / x) (log x)^logs`, or
/// with `log(1 - x)` for `log x` if `is_log_flipped`.
struct Kernel<'a> {
    power: Term<'a>,
    complement: Term<'a>,
    linear: Term<'a>,
    quadratic: Term<'a>,
    reciprocal: Term<'a>,
    logs: i64,
    is_log_flipped: bool,
}

impl<'a> Prover<'_, 'a> {
    /// Works out an integral whose integrand is one product in normal form.
    pub fn integrate(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        let (terms, f) = (self.terms, term.domain());
        let (local, body) = terms.open(f);
        let (Op::Span, &[low, high]) = f.domain().view() else { return self.gaussian_in_space(term) };
        let Some(Kernel { power, complement, linear, quadratic, reciprocal, logs, is_log_flipped }) =
            self.kernel_of(body, local)
        else {
            let exponents: Vec<_> = body
                .parts(Op::Mul)
                .iter()
                .filter(|factor| factor.op() == Op::Exp)
                .map(|factor| factor.body())
                .collect();
            let is_inside = |part: Term<'a>| exponents.iter().any(|exponent| exponent.contains(part));
            let name = match is_inside(terms.pow(terms.make(Op::Log, &[local]), terms.int(2))) {
                true => Some("substitute-exp"),
                false => is_inside(terms.make(Op::Exp, &[local])).then_some("substitute-log"),
            };
            return name.and_then(|name| self.by_name(name, term)).or_else(|| self.by_antiderivative(term));
        };
        let above = |exponent: Term<'a>| terms.add(&[exponent, terms.int(1)]);
        let (whole_line, half_line) =
            (low.is_infinite() && high.op() == Op::Infinity, low.is_zero() && high.op() == Op::Infinity);
        let gaussian = [("a", terms.neg(quadratic)), ("b", linear), ("n", power)];
        if !reciprocal.is_zero() {
            return self.apply_rule_backwards(
                term,
                if logs == 0 { "inverse-gamma-integral" } else { "inverse-gamma-log" },
                &[("a", terms.neg(above(power))), ("b", terms.neg(reciprocal))],
            );
        }
        match (complement.is_zero(), linear.is_zero(), quadratic.is_zero(), logs) {
            (true, _, false, 0) if whole_line => match power.integer()? {
                0 => self.apply_rule_backwards(term, "gaussian-integral", &gaussian),
                1 => self.apply_rule_backwards(term, "gaussian-mean", &gaussian),
                2..=12 => self.apply_rule_backwards(term, "gaussian-moment", &gaussian),
                _ => None,
            },
            (true, true, false, 0 | 1) if half_line => {
                let name = if logs == 0 { "half-gaussian" } else { "half-gaussian-log" };
                self.apply_rule_backwards(term, name, &[("a", above(power)), ("b", terms.neg(quadratic))])
            }
            (true, false, true, 0 | 1) if half_line => self.apply_rule_backwards(
                term,
                if logs == 0 { "gamma-integral" } else { "gamma-log" },
                &[("a", above(power)), ("b", terms.neg(linear))],
            ),
            (true, false, true, 0) | (true, true, false, 0)
                if low.is_infinite() && !high.is_infinite() && (high.is_zero() || quadratic.is_zero()) =>
            {
                self.by_name("integral-reflect", term)
            }
            (true, false, true, 0)
                if high.op() == Op::Infinity
                    && !low.is_infinite()
                    && power.integer().is_some_and(|power| power >= 0) =>
            {
                self.by_name("integral-from-zero", term)
            }
            (_, true, true, 0 | 1)
                if low.is_zero() && high.is_one() && (logs == 1 || !complement.is_zero() || body.has(Op::Exp)) =>
            {
                let (name, values) = (
                    match (logs, is_log_flipped) {
                        (0, _) => "beta-integral",
                        (_, false) => "beta-log",
                        (_, true) => "beta-log-complement",
                    },
                    [("a", above(power)), ("b", above(complement))],
                );
                self.apply_rule_backwards(term, name, &values).or_else(|| {
                    let turned = self.with_sign_outside(term)?;
                    let integral = *turned.to().parts(Op::Mul).last()?;
                    let value = self.apply_rule_backwards(integral, name, &values)?;
                    self.kernel.compose(turned, self.kernel.rewrite_parts(turned.to(), value)?)
                })
            }
            (true, true, true, 0 | 1) if high.op() == Op::Infinity => self.apply_rule_backwards(
                term,
                if logs == 0 { "power-tail" } else { "power-log-tail" },
                &[("n", power), ("a", low)],
            ),
            _ => None,
        }
        .or_else(|| self.by_antiderivative(term))
    }

    /// The normal form divides by `x - 1`, where a distribution's kernel has `1 - x`.
    fn with_sign_outside(&mut self, integral: Term<'a>) -> Option<Theorem<'a>> {
        let (kernel, terms) = (self.kernel, self.terms);
        let turned = self.rewrite_operand(integral, &mut |prover, body| {
            let is_below = |factor: &&Term<'a>| factor.op() == Op::Pow && factor.domain().op() == Op::Add;
            let below = body.parts(Op::Mul).iter().find(is_below)?.domain();
            prover.restate(body, terms.neg(terms.replace(body, &[(below, terms.neg(below))])))
        })?;
        kernel.compose(turned, kernel.apply_linearity(turned.to(), &mut |_| None)?)
    }

    fn kernel_of(&mut self, body: Term<'a>, x: Term<'a>) -> Option<Kernel<'a>> {
        let terms = self.terms;
        let (log, flipped) = (terms.make(Op::Log, &[x]), self.normalise(terms.sub(terms.int(1), x)).to());
        let mut parts: [TermList<'a>; 5] = Default::default();
        let (mut logs, mut is_log_flipped) = (0, false);
        for (atom, exponent) in
            &self.read_polynomial(body).filter(|product| product.0.len() == 1 && body.is_scalar())?.0[0].0.factors
        {
            match atom.op() {
                _ if *atom == x => parts[0].push(terms.number(exponent)),
                Op::Log if logs == 0 && (*atom == log || atom.body() == flipped) => {
                    (logs, is_log_flipped) = (exponent.to_i64()?, *atom != log)
                }
                Op::Add if *atom == flipped || *atom == self.normalise(terms.neg(flipped)).to() => {
                    parts[1].push(terms.number(exponent))
                }
                Op::Exp => {
                    let keys = [log, terms.make(Op::Log, &[flipped]), x, terms.pow(x, terms.int(2)), terms.recip(x)];
                    for (key, coefficient) in by_powers(terms, atom.body(), x) {
                        parts[keys.iter().position(|&known| known == key)?].push(coefficient);
                    }
                }
                _ => return None,
            }
        }
        let [power, complement, linear, quadratic, reciprocal] = parts.map(|parts| terms.add(&parts));
        Some(Kernel { power, complement, linear, quadratic, reciprocal, logs, is_log_flipped })
    }

    /// Guesses an antiderivative from the form of the integrand. The book's rule checks it by differentiating.
    fn by_antiderivative(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        let (terms, f) = (self.terms, term.domain());
        let (x, body) = terms.open(f);
        if let Some(split) = self.at_kink(term, x, body) {
            return Some(split);
        }
        let is_opaque = body.find_all(Op::Apply).iter().any(|call| call.contains(x)) && !body.has(Op::Derivative);
        (body.is_scalar() && !body.has(Op::Prob) && !is_opaque).then_some(())?;
        let guess = terms.close(x, self.find_antiderivative(body, x, MAX_PARTS)?);
        let &[low, high] = f.domain().args() else { return None };
        let proper = (!f.domain().has(Op::Infinity)).then(|| {
            self.apply_named_rule("fundamental-theorem", term, &[("F", guess)], &mut Self::prove_without_search)
        });
        proper.flatten().or_else(|| {
            let values = [
                ("F", guess),
                ("domain", f.domain()),
                ("u", self.limit_of(guess, low)?),
                ("v", self.limit_of(guess, high)?),
            ];
            self.apply_named_rule("improper-integral", term, &values, &mut Self::prove_without_search)
        })
    }

    /// Splits an integral where an absolute value turns.
    fn at_kink(&mut self, term: Term<'a>, x: Term<'a>, body: Term<'a>) -> Option<Theorem<'a>> {
        let kink = body.find_all(Op::Abs).into_iter().find(|kink| kink.loose_depth() == 0 && kink.contains(x))?;
        let groups = by_powers(self.terms, kink.body(), x);
        let of = |key: Term<'a>| groups.iter().find(|(other, _)| *other == key).map(|&(_, coefficient)| coefficient);
        (groups.iter().all(|&(key, _)| key == x || key.is_one())).then_some(())?;
        let root = self.terms.div(self.terms.neg(of(self.terms.int(1)).unwrap_or(self.terms.int(0))), of(x)?);
        self.apply_named_rule("integral-split", term, &[("c", root)], &mut Self::prove_goal).or_else(|| {
            let &[low, high] = x.domain().args() else { return None };
            self.prove_goal(self.terms.make(Op::Lt, &[low, root]))?;
            self.prove_goal(self.terms.make(Op::Lt, &[root, high]))?;
            self.apply_named_rule("integral-join", term, &[("c", root)], &mut Self::prove_goal)
        })
    }

    pub fn compute_derivative(&mut self, term: Term<'a>, x: Term<'a>) -> Term<'a> {
        self.normalise(self.terms.make(
            Op::Derivative,
            &[
                self.terms.lambda(
                    "x",
                    x,
                    if x.op() == Op::Local { x.domain() } else { self.terms.make_space(x.shape()) },
                    term,
                ),
                x,
            ],
        ))
        .to()
    }

    /// An antiderivative of the monomial `key` that takes no integration by parts.
    fn integrate_directly(&mut self, key: Term<'a>, x: Term<'a>) -> Option<Term<'a>> {
        let terms = self.terms;
        let call = |op: Op, argument: Term<'a>| terms.make(op, &[argument]);
        if let Some(fractions) = self.split_partial_fractions(key, x) {
            let integrate = |&[weight, root]: &[Term<'a>; 2]| {
                terms.mul(&[weight, call(Op::Log, call(Op::Abs, terms.sub(x, root)))])
            };
            return Some(terms.add(&fractions.iter().map(integrate).collect::<TermList>()));
        }
        let factors = key.parts(Op::Mul);
        let find = |ops: &[Op]| factors.iter().copied().find(|factor| ops.contains(&factor.op()));
        let mut candidates = TermList::new();
        if let (Some(exponential), Some(_), 2) = (find(&[Op::Exp]), find(&[Op::Sin, Op::Cos]), factors.len()) {
            // Such a function solves `f'' - 2 a f' + c f = 0`.
            let rate = self.compute_derivative(exponential.body(), x);
            candidates.push(terms.sub(terms.mul(&[terms.int(2), rate, key]), self.compute_derivative(key, x)));
        }
        for sum in key.find_all(Op::Add).into_iter().filter(|sum| sum.loose_depth() == 0) {
            let groups = by_powers(terms, sum, x);
            let get = |key: Term<'a>| groups.iter().find(|group| group.0 == key).map(|group| group.1);
            if let Some((square, constant)) = get(terms.pow(x, terms.int(2))).zip(get(terms.int(1))) {
                let ratio = self.normalise(terms.div(square, constant)).to();
                let (op, ratio) = match self.prove_goal(self.against_zero(Op::Lt, ratio)) {
                    Some(_) => (Op::Arcsin, terms.neg(ratio)),
                    None => (Op::Arctan, ratio),
                };
                candidates.push(call(op, terms.mul(&[terms.sqrt(ratio), x])));
            }
            for exponential in groups.iter().map(|group| group.0).filter(|key| key.op() == Op::Exp) {
                candidates.extend([sum, terms.div(sum, exponential)].map(|inner| call(Op::Log, inner)));
            }
        }
        // `u' uⁿ` for a function `u`
        for power in factors.iter().filter(|power| power.op() == Op::Pow && power.domain() != x && factors.len() > 1) {
            candidates.extend(power.body().number().map(|exponent| match exponent.to_i64() {
                Some(-1) => call(Op::Log, call(Op::Abs, power.domain())),
                _ => terms.pow(power.domain(), terms.number(&(exponent + &Number::ONE))),
            }));
        }
        candidates.into_iter().find_map(|candidate| {
            let slope = self.compute_derivative(candidate, x);
            let scale = self
                .cancel_common_factors(terms.div(slope, key))
                .filter(|scale| !scale.contains(x) && !scale.is_zero())?;
            Some(terms.div(candidate, scale))
        })
    }

    /// Tries candidates whose derivative has `integrand` as a term, and integrates the other terms in turn.
    pub fn find_antiderivative(&mut self, integrand: Term<'a>, x: Term<'a>, depth: usize) -> Option<Term<'a>> {
        let terms = self.terms;
        let mut total = TermList::new();
        for (key, coefficient) in by_powers(terms, integrand, x) {
            if let Some(found) = self.integrate_directly(key, x) {
                total.push(terms.mul(&[coefficient, found]));
                continue;
            }
            let call = |op: Op, argument: Term<'a>| terms.make(op, &[argument]);
            let mut candidates = TermList::new();
            for (atom, _) in self.read_polynomial(key)?.0.pop()?.0.factors {
                let slope = self.compute_derivative(if atom.op().is_entrywise() { atom.body() } else { atom }, x);
                let without = terms.div(key, atom);
                match atom.view() {
                    (Op::Exp, &[inner]) => {
                        let divides = !slope.is_zero() && (key != atom || !slope.contains(x));
                        candidates.extend(divides.then(|| terms.div(key, slope)));
                        let curvature = self.compute_derivative(slope, x);
                        let scale = terms.sqrt(terms.scale(&Number::fraction(-1, 2)?, curvature));
                        candidates.extend(
                            (key == atom && !curvature.is_zero() && !curvature.contains(x) && !inner.has(Op::Log))
                                .then(|| call(Op::Erf, terms.mul(&[scale, terms.div(slope, curvature)]))),
                        );
                    }
                    (Op::Sin, &[inner]) => candidates.push(terms.mul(&[without, call(Op::Cos, inner)])),
                    (Op::Cos, &[inner]) => candidates.push(terms.mul(&[without, call(Op::Sin, inner)])),
                    (Op::Derivative, &[f, point]) => candidates.push(terms.apply_lambda(f, point)),
                    (Op::Add, _) if !slope.is_zero() => candidates.extend([
                        terms.div(terms.mul(&[key, atom]), slope),
                        call(Op::Log, call(Op::Abs, atom)),
                        call(Op::Arctan, x),
                    ]),
                    _ => candidates.extend(
                        [terms.mul(&[key, atom]), call(Op::Log, call(Op::Abs, atom))]
                            .into_iter()
                            .filter(|_| atom != x || key == terms.recip(x)),
                    ),
                }
            }
            candidates.push(terms.mul(&[key, x]));
            let found = candidates.into_iter().find_map(|candidate| {
                let candidate = self.normalise(candidate).to();
                let slope = self.compute_derivative(candidate, x);
                let scale = by_powers(terms, slope, x).into_iter().find_map(|(other, scale)| {
                    let ratio = self.normalise(terms.div(other, key)).to();
                    (!ratio.contains(x)).then(|| terms.mul(&[scale, ratio]))
                })?;
                let rest = self.normalise(terms.sub(key, terms.div(slope, scale))).to();
                let simpler =
                    rest.is_zero() || atoms_of(rest).iter().all(|atom| !atom.contains(x) || atom.size() <= key.size());
                let others = if rest.is_zero() {
                    rest
                } else {
                    self.find_antiderivative(rest, x, depth.checked_sub(1).filter(|_| simpler)?)?
                };
                Some(terms.add(&[terms.div(candidate, scale), others]))
            })?;
            total.push(terms.mul(&[coefficient, found]));
        }
        Some(terms.add(&total))
    }

    /// `∫ exp(-xᵀ A x / 2 + bᵀ x) dx`, with `A` and `b` read off the derivatives of the exponent.
    fn gaussian_in_space(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        let (terms, f) = (self.terms, term.domain());
        let (x, body) = terms.open(f);
        (f.domain().op() == Op::Space && x.shape().is_column()).then_some(())?;
        let get_form = |factor: Term<'a>| match *factor.parts(Op::MatMul) {
            [first, ref middle @ .., last] if first == terms.transpose(x) && last == x => {
                let matrix =
                    if middle.is_empty() { terms.make(Op::Identity, &[terms.rows(x)]) } else { terms.product(middle) };
                (!matrix.contains(x)).then_some(matrix)
            }
            _ => None,
        };
        let form = body.parts(Op::Mul).iter().find_map(|&factor| get_form(factor));
        let (name, exponential) = match *body.parts(Op::Mul) {
            [first, last] if form.is_some() => {
                ("gaussian-vector-form", if first.op() == Op::Exp { first } else { last })
            }
            [only] => ("gaussian-vector", only),
            [first, last] if last == x => ("gaussian-vector-mean", first),
            [first, last] if last == terms.product(&[x, terms.transpose(x)]) => ("gaussian-vector-square", first),
            _ => return None,
        };
        let gradient = self.compute_derivative(Some(exponential).filter(|factor| factor.op() == Op::Exp)?.body(), x);
        let curvature = Some(self.compute_derivative(gradient, x)).filter(|curvature| !curvature.contains(x))?;
        let (precision, shift) = (
            self.normalise(terms.neg(curvature)).to(),
            self.normalise(terms.replace(gradient, &[(x, terms.zero(x.shape()))])).to(),
        );
        let values: Vec<_> =
            [("A", precision), ("b", shift)].into_iter().chain(form.map(|matrix| ("M", matrix))).collect();
        self.apply_rule_backwards(term, name, &values)
    }
}
