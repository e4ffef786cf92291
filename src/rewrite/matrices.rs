//! Words of matrices: symmetry, inverses that cancel, and quadratic forms.

use super::prover::{Prover, Step};
use crate::kernel::Theorem;
use crate::term::{Op, Term, TermList};

impl<'k, 'a> Prover<'k, 'a> {
    /// A proof of `Aᵀ = A`.
    pub fn prove_symmetric(&mut self, matrix: Term<'a>) -> Option<Theorem<'a>> {
        let claim = self.terms.make(Op::Eq, &[self.terms.transpose(matrix), matrix]);
        if let Some(&known) = self.symmetries.get(&matrix) {
            return known;
        }
        self.symmetries.insert(matrix, None);
        let truth = self.run_nested(|prover| prover.find_symmetry(claim));
        self.abduced_conditions.extend((truth.is_none() && matrix.op() == Op::Symbol).then_some(claim));
        self.symmetries.insert(matrix, truth);
        truth
    }

    fn find_symmetry(&mut self, claim: Term<'a>) -> Option<Theorem<'a>> {
        let (kernel, &[flipped, matrix]) = (self.kernel, claim.args()) else { return None };
        self.instantiate_facts_for(matrix);
        let step = match matrix.op() {
            Op::Sum | Op::Integral | Op::Expect => kernel
                .push_inside(flipped)
                .and_then(|step| self.normalise_after(step))
                .filter(|step| step.to() == matrix),
            Op::Inverse => {
                return self.instantiate_named_rule(
                    "inverse-symmetric",
                    &[("A", matrix.body())],
                    &mut Self::prove_by_normal_form,
                );
            }
            Op::Diagonal => return self.by_name("diagonal-symmetric", claim),
            _ => {
                let stated = |sides: [Term<'a>; 2]| self.facts.stated.get(&self.terms.make(Op::Eq, &sides)).copied();
                let given = stated([flipped, matrix]).and_then(|fact| kernel.orient_equation(fact, false));
                given.or_else(|| kernel.orient_equation(stated([matrix, flipped])?, true))
            }
        };
        match step {
            Some(step) => kernel.compose(
                kernel.apply_congruence(claim, &[step, kernel.prove_reflexivity(matrix)], &mut |_| None)?,
                kernel.compute(self.terms.make(Op::Eq, &[matrix, matrix]))?,
            ),
            None if matches!(matrix.op(), Op::Symbol | Op::Apply | Op::Local | Op::Part) => {
                self.instantiate_named_rule("definite-symmetric", &[("A", matrix)], &mut Self::prove_goal)
            }
            None => None,
        }
    }

    /// Of `F(A)` and `F(Aᵀ)`, keeps the one with the lesser argument.
    pub fn orient_scalar_product(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        let (kernel, terms) = (self.kernel, self.terms);
        let operand = match term.view() {
            (Op::Inverse | Op::Det, &[matrix]) => matrix,
            (Op::Expect, &[operand, _]) if !term.is_scalar() => operand,
            (Op::Sum | Op::Integral, &[f]) if !term.is_scalar() => terms.open(f).1,
            _ => return None,
        };
        let flipped = self.normalise(terms.transpose(operand)).to();
        ((flipped.size(), flipped) < (operand.size(), operand)).then_some(())?;
        match term.op() {
            Op::Inverse => self.by_name("inverse-transpose", term),
            Op::Det => self.by_name("det-transpose", term),
            _ => {
                let twice = self.restate(term, terms.transpose(terms.transpose(term)))?;
                self.continue_with(twice, |prover, twice| {
                    prover.rewrite_arguments(twice, &mut |_, once| kernel.push_inside(once))
                })
            }
        }
    }

    /// Takes the coefficient of the longest word out of an inverse or determinant of a sum.
    pub fn make_monic(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        let (terms, sum) = (self.terms, Some(term.body()).filter(|sum| sum.op() == Op::Add)?);
        let polynomial = self.read_polynomial(sum)?;
        let (_, coefficient) = self
            .longest_word(&polynomial, sum.shape())
            .filter(|(_, coefficient)| !coefficient.is_one() && coefficient.op() != Op::Add)?;
        let rest = self.normalise(terms.div(sum, coefficient)).to();
        let step =
            self.rewrite_arguments(term, &mut |prover, sum| prover.restate(sum, terms.mul(&[coefficient, rest])))?;
        self.continue_with(step, |prover, term| {
            prover.by_name(if term.op() == Op::Det { "det-scale" } else { "inverse-scale" }, term)
        })
    }

    /// One step on a matrix product or a trace.
    pub fn rewrite_product(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        let (kernel, terms) = (self.kernel, self.terms);
        let whole =
            (term.op() == Op::Trace).then(|| kernel.push_inside(term).or_else(|| kernel.compute(term))).flatten();
        whole.or_else(|| {
            (term.has(Op::Block) || term.has(Op::Inverse)).then_some(())?;
            self.in_word(term, &mut |prover, word| {
                let mut pairs =
                    word.args().windows(2).filter(|pair| pair.iter().any(|letter| letter.op() == Op::Block));
                let blocks = pairs.find_map(|pair| kernel.rewrite_parts(word, kernel.compute(terms.product(pair))?));
                blocks.or_else(|| (0..word.args().len()).find_map(|at| prover.cancel_inverse(word, at)))
            })
        })
    }

    /// Applies `step` to a matrix product, or to each turn of the one in a trace.
    pub fn in_word(&mut self, term: Term<'a>, step: Step<'_, 'k, 'a>) -> Option<Theorem<'a>> {
        if term.op() == Op::MatMul {
            return step(self, term);
        }
        let mut letters = TermList::from(Some(term.body()).filter(|word| word.op() == Op::MatMul)?.args());
        (0..letters.len()).find_map(|_| {
            let turned = self.terms.make(Op::Trace, &[self.terms.product(&letters)]);
            letters.rotate_left(1);
            let inner = self.rewrite_arguments(turned, step)?;
            self.kernel.compose(self.restate(term, turned)?, inner)
        })
    }

    /// `M⁻¹` beside the longest word of `M`.
    fn cancel_inverse(&mut self, word: Term<'a>, at: usize) -> Option<Theorem<'a>> {
        let (terms, letters) = (self.terms, word.args());
        let flipped = letters[at].op() == Op::Transpose;
        let matrix = Some(if flipped { letters[at].body() } else { letters[at] })
            .filter(|inverse| inverse.op() == Op::Inverse)?
            .body();
        let polynomial = self.read_polynomial(if flipped { terms.transpose(matrix) } else { matrix })?;
        let (lead, _) =
            self.longest_word(&polynomial, matrix.shape()).filter(|(_, coefficient)| coefficient.is_one())?;
        let run = lead.parts(Op::MatMul);
        let side = if letters[at + 1..].starts_with(run) {
            "left"
        } else {
            letters[..at].ends_with(run).then_some("right")?
        };
        let name = format!("{}inverse-{side}", if flipped { "transposed-" } else { "" });
        let step = self.instantiate_named_rule(&name, &[("M", matrix), ("A", lead)], &mut Self::prove_goal)?;
        self.kernel.rewrite_parts(word, step)
    }

    /// `A_{ij}` of a symmetric matrix, with its indices in order.
    pub fn symmetric_entry(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        let &[matrix, row, column] = term.args() else { return None };
        (column < row && matrix.shape().is_square()).then(|| self.by_name("entry-symmetric", term))?
    }

    /// The sign of a product or trace that reads the same when transposed.
    pub fn quadratic_form(&mut self, term: Term<'a>) -> Option<Theorem<'a>> {
        let word = if term.op() == Op::Trace { term.body() } else { term };
        let letters = (word.op() == Op::MatMul).then_some(word.args())?;
        let mut letters = TermList::from(letters);
        // A trace may be symmetric only in another rotation.
        (0..if term.op() == Op::Trace { letters.len() } else { 1 }).fold(None, |best, _| {
            let widest = self.as_form(term, &letters, letters.len() / 2);
            let narrowest = (letters.len() > 3).then(|| self.as_form(term, &letters, 1)).flatten();
            letters.rotate_left(1);
            let found = self.combine_signs(term, widest, narrowest);
            self.combine_signs(term, best, found)
        })
    }

    /// The sign of `Xᵀ A X`, where `X` is the last `width` letters.
    fn as_form(&mut self, term: Term<'a>, letters: &[Term<'a>], width: usize) -> Option<Theorem<'a>> {
        let half = self.terms.product(&letters[letters.len() - width..]);
        let middle = match &letters[width..letters.len() - width] {
            [] => self.terms.make(Op::Identity, &[self.terms.rows(half)]),
            middle => self.terms.product(middle),
        };
        let form = self.terms.make(Op::Trace, &[self.terms.product(&[self.terms.transpose(half), middle, half])]);
        let step = (self.terms.find_mismatch(form).is_none()).then(|| self.restate(term, form)).flatten()?;
        let found = ["form-positive", "form-non-negative"]
            .into_iter()
            .find_map(|name| self.instantiate_named_rule(name, &[("X", half), ("A", middle)], &mut Self::prove_goal));
        self.carry_sign(step, found)
    }
}
