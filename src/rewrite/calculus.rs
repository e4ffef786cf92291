//! Derivatives.

use super::prover::Prover;
use crate::kernel::Theorem;
use crate::kernel::axioms::RuleKind;
use crate::term::{Op, Term, TermList};

impl<'a> Prover<'_, 'a> {
    /// One rule of differentiation, by the head of the body.
    pub fn differentiate(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        let (kernel, body) = (self.kernel, term.domain().body());
        let (varies, is_jacobian) = (body.mentions_bound(0), !body.is_scalar() && !term.body().is_scalar());
        match body.op() {
            Op::Add if varies && is_jacobian => self.by_name("jacobian-sum", term),
            Op::Sum if varies && is_jacobian => self.by_name("jacobian-indexed-sum", term),
            Op::Add | Op::Mul if varies && let Some(step) = kernel.apply_linearity(term, &mut |_| None) => Some(step),
            Op::Sum if let Some(step) = self.by_name("gradient-exp-sum", term) => Some(step),
            Op::Sum if let Some(step) = self.differentiate_exp_sum(term) => Some(step),
            Op::Sum | Op::Integral | Op::Expect
                if let Some(step) =
                    kernel.swap_operators(term, &mut |condition| self.prove_side_condition(condition)) =>
            {
                Some(step)
            }
            Op::Apply if varies && body.is_scalar() && body.args().len() > 1 => self.apply_chain_rule(term),
            _ => self.by_rules(RuleKind::Early, term),
        }
    }

    /// The gradient of `Σ_j exp(u_j)` for a vector expression `u`.
    fn differentiate_exp_sum(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        let (terms, &[f, point]) = (self.terms, term.args()) else { return None };
        let (local, sum) = terms.open(f);
        let (Op::Exp, &[entry]) = sum.domain().body().view() else { return None };
        let vector = entry.domain();
        (entry.op() == Op::Entry && !point.is_scalar() && vector.loose_depth() == 0 && vector.contains(local))
            .then_some(())?;
        self.apply_rule_backwards(
            term,
            "chain-exp-sum",
            &[("f", terms.close(local, vector)), ("domain", f.domain()), ("x", point)],
        )
    }

    /// The chain rule through an unspecified function, one varying argument at a time.
    fn apply_chain_rule(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        let (terms, &[f, point]) = (self.terms, term.args()) else { return None };
        let (local, body) = terms.open(f);
        let varying: Vec<usize> = (0..body.args().len()).filter(|&at| body.args()[at].contains(local)).collect();
        let at = *varying.first().filter(|&&at| at > 0 && (varying.len() > 1 || body.args()[at] != local))?;
        let inner = body.args()[at];
        let slot = terms.make_local(
            "u",
            if varying.len() > 1 { local.domain() } else { terms.make_space(inner.shape()) },
            body.level().max(local.level()),
        );
        let mut args = body.args().to_vec();
        args[at] = if varying.len() > 1 { terms.apply_lambda(terms.close(local, inner), slot) } else { slot };
        let outer = terms.close(slot, terms.rebuild(body, &args));
        let setting = [("domain", f.domain()), ("x", point)];
        match varying.len() {
            1 => {
                let name = if inner.is_scalar() { "chain" } else { "chain-matrix" };
                self.apply_rule_backwards(
                    term,
                    name,
                    &[("f", outer), ("g", terms.close(local, inner)), setting[0], setting[1]],
                )
            }
            _ => self.apply_rule_backwards(
                term,
                "total-derivative",
                &[("f", terms.close(local, outer)), setting[0], setting[1]],
            ),
        }
    }

    /// Derivatives of matrix products, once the body is in normal form.
    pub fn differentiate_word(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        let (terms, &[f, point]) = (self.terms, term.args()) else { return None };
        let (local, body) = terms.open(f);
        let by_form = match body.op() {
            Op::Entry if body.domain() == local => {
                self.by_name("gradient-entry", term).or_else(|| self.by_name("gradient-matrix-entry", term))
            }
            Op::Entry
                if !point.is_scalar() && body.domain().shape().is_column() && body.domain().op() == Op::MatMul =>
            {
                let vector = terms.close(local, body.domain());
                let values = [("f", vector), ("k", body.args()[1]), ("domain", f.domain()), ("x", point)];
                self.apply_rule_backwards(term, "chain-entry", &values)
            }
            Op::Mul if !body.is_scalar() => self.by_name("jacobian-scaled", term),
            _ => None,
        };
        if by_form.is_some() {
            return by_form;
        }
        let word = if body.op() == Op::Trace { body.body() } else { body };
        let (mut letters, of) = (TermList::from(word.parts(Op::MatMul)), |part: Term<'a>| terms.close(local, part));
        let at = letters
            .iter()
            .position(|letter| letter.contains(local))
            .filter(|_| !word.is_scalar() || word.op() == Op::MatMul)?;
        let mut cite = |name: &str, values: &[(&str, Term<'a>)]| {
            self.apply_rule_backwards(term, name, &[values, &[("domain", f.domain()), ("x", point)]].concat())
        };
        if !body.is_scalar() {
            let (first, rest) = (terms.product(&letters[..1]), terms.product(&letters[1..]));
            return match (point.is_scalar(), letters.len()) {
                (_, 1) => (body == local && body.shape().is_column())
                    .then(|| cite("jacobian-identity", &[("x", point)]))
                    .flatten(),
                (true, _) => cite("matrix-product-rule", &[("F", of(first)), ("G", of(rest))]),
                (false, _) => (at > 0).then(|| cite("jacobian-linear", &[("A", first), ("f", of(rest))])).flatten(),
            };
        }
        // As the trace of `rest` times one varying letter that is not transposed.
        letters.rotate_left(at + 1);
        let last = letters.pop()?;
        let rest =
            if letters.is_empty() { terms.make(Op::Identity, &[terms.rows(last)]) } else { terms.product(&letters) };
        let (rest, letter) =
            if last.op() == Op::Transpose { (terms.transpose(rest), last.body()) } else { (rest, last) };
        match letter.op() {
            _ if rest.contains(local) => cite("trace-product-rule", &[("F", of(rest)), ("G", of(letter))]),
            _ if letter == local => cite("trace-linear", &[("A", rest), ("x", point)]),
            Op::Inverse => cite("trace-inverse", &[("A", rest), ("F", of(letter.body()))]),
            Op::Hadamard if !letter.shape().is_column() => {
                cite("trace-hadamard", &[("A", rest), ("F", of(letter.domain())), ("G", of(letter.body()))])
            }
            Op::Sum => {
                let index =
                    terms.make_local(letter.domain().name(), letter.domain().domain(), body.level().max(local.level()));
                let each = terms.close(local, terms.close(index, terms.apply_lambda(letter.domain(), index)));
                cite("trace-sum", &[("A", rest), ("F", each), ("S", index.domain())])
            }
            Op::Exp if letter.shape().is_column() => cite("trace-exp", &[("A", rest), ("f", of(letter.body()))]),
            Op::Sigmoid if letter.shape().is_column() => {
                cite("trace-sigmoid", &[("A", rest), ("f", of(letter.body()))])
            }
            Op::Tanh if letter.shape().is_column() => cite("trace-tanh", &[("A", rest), ("f", of(letter.body()))]),
            _ if point.is_scalar() => cite("trace-derivative", &[("A", rest), ("F", of(letter))]),
            _ => (letter.shape().is_column() && point.shape().is_column())
                .then(|| cite("jacobian-chain", &[("A", rest), ("f", of(letter))]))
                .flatten(),
        }
    }
}
