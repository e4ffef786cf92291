//! What is printed reads back as the same term. `DERIVCHECK_CASES` sets how many random terms are tried.

use super::{Style, order_for_display, render_wrapped};
use crate::elaborate::{self, Claim, Mode, Request};
use crate::term::{Op, Role, Shape, Term, TermArena};
use crate::{refute, syntax, term};

const DECLARATIONS: [&str; 6] = ["u in R^d", "w in R^d", "A in R^{d × d}", "M in R^{d × d}", "X random", "Y random"];

struct Generator<'a> {
    terms: &'a TermArena<'a>,
    state: u64,
    /// The indices and the real variables of the enclosing binders.
    indices: Vec<Term<'a>>,
    variables: Vec<Term<'a>>,
}

impl<'a> Generator<'a> {
    fn pick_below(&mut self, bound: usize) -> usize {
        self.state = self.state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.state >> 33) as usize % bound
    }

    fn choose_item<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.pick_below(choices.len())]
    }

    fn generate_leaf(&mut self) -> Term<'a> {
        let terms = self.terms;
        match self.pick_below(8) {
            0 => terms.int(self.choose_item(&[2, 3, 10, -2])),
            1 => terms.div(terms.int(self.choose_item(&[1, -1, 5])), terms.int(self.choose_item(&[2, 3]))),
            2 | 3 if !self.indices.is_empty() => {
                let family = [("z", Role::Subscripted), ("y", Role::Superscripted)];
                let ((name, role), index) = (self.choose_item(&family), self.choose_item(&self.indices.clone()));
                terms.apply(terms.symbol(name, role, Shape::Scalar, false), &[index])
            }
            4 | 5 if !self.variables.is_empty() => self.choose_item(&self.variables.clone()),
            6 if self.pick_below(4) == 0 => terms.make(Op::Pi, &[]),
            _ => terms.scalar(self.choose_item(&["a", "b", "x", r"\alpha", r"\sigma", r"\hat{\beta}", r"\mu_{0}"])),
        }
    }

    fn generate_scalar(&mut self, depth: usize) -> Term<'a> {
        let (terms, Some(depth)) = (self.terms, depth.checked_sub(1)) else { return self.generate_leaf() };
        let (a, b) = (self.generate_scalar(depth), self.generate_scalar(depth / 2));
        match self.pick_below(20) {
            0 | 1 => terms.add(&[a, b]),
            2 => terms.sub(b, a),
            3 | 4 => terms.mul(&[a, b]),
            5 => terms.mul(&[b, a]),
            // The reader works out the reciprocal of a fraction.
            6 if b.number().is_none() => terms.div(a, b),
            7 if a.number().is_none() => terms.div(b, a),
            8 => terms.pow(a, terms.div(terms.int(self.choose_item(&[4, 6, 1, -4, 3])), terms.int(2))),
            9 => terms.pow(terms.scalar("b"), a),
            10 => terms.make(self.choose_item(&[Op::Log, Op::Exp, Op::Abs]), &[a]),
            11 => {
                let functions =
                    [Op::Sin, Op::Tanh, Op::Gamma, Op::Digamma, Op::Sigmoid, Op::Erf, Op::Floor, Op::Factorial];
                terms.make(self.choose_item(&functions), &[a])
            }
            12 => terms.make(self.choose_item(&[Op::Binomial, Op::Beta, Op::Max, Op::Min]), &[a, b]),
            13 => terms.apply(terms.symbol("f", Role::Function, Shape::Scalar, false), &[a]),
            14 => {
                let condition = terms.make(self.choose_item(&[Op::Lt, Op::Ge, Op::Ne]), &[terms.scalar("x"), b]);
                let cases = [terms.make(Op::Indicator, &[condition]), terms.make(Op::If, &[condition, a, b])];
                self.choose_item(&cases)
            }
            15 | 16 => self.generate_binder(depth),
            17 => self.of_matrices(depth),
            18 => self.is_probabilistic(),
            _ => terms.neg(a),
        }
    }

    fn generate_binder(&mut self, depth: usize) -> Term<'a> {
        let (terms, level) = (self.terms, self.indices.len() + self.variables.len());
        let op = self.choose_item(&[Op::Sum, Op::Sum, Op::Product, Op::Integral, Op::Supremum, Op::Derivative]);
        let (name, domain) = match op {
            Op::Sum | Op::Product => ("i", terms.make(Op::Range, &[terms.int(1), terms.scalar("n")])),
            Op::Integral => ("t", terms.make(Op::Span, &[terms.int(0), terms.scalar("a")])),
            _ => ("t", terms.reals()),
        };
        let local = terms.make_local(name, domain, level);
        if name == "i" { &mut self.indices } else { &mut self.variables }.push(local);
        let body = self.generate_scalar(depth);
        // Without the variable, the reader takes the body to depend on it in some unsaid way.
        let body = if matches!(op, Op::Derivative | Op::Supremum) && !body.contains(local) {
            terms.add(&[body, local])
        } else {
            body
        };
        if name == "i" { &mut self.indices } else { &mut self.variables }.pop();
        let lambda = terms.close(local, body);
        if op == Op::Derivative { terms.make(op, &[lambda, terms.scalar("c")]) } else { terms.make(op, &[lambda]) }
    }

    fn of_matrices(&mut self, depth: usize) -> Term<'a> {
        let (terms, vector, matrix) = (self.terms, self.generate_array(depth, false), self.generate_array(depth, true));
        match self.pick_below(4) {
            0 => terms.make(Op::Norm, &[self.choose_item(&[vector, matrix]), terms.int(2)]),
            1 => terms.make(Op::Norm, &[vector, terms.int(1)]),
            2 => terms.make(self.choose_item(&[Op::Trace, Op::Det]), &[matrix]),
            _ => multiply_matrices(terms, terms.transpose(self.generate_array(0, false)), vector),
        }
    }

    /// A vector or a square matrix.
    fn generate_array(&mut self, depth: usize, square: bool) -> Term<'a> {
        let (terms, size) = (self.terms, self.terms.scalar("d"));
        let Some(depth) = depth.checked_sub(1) else {
            let (names, columns) = if square { (["A", "M"], size) } else { (["u", "w"], terms.int(1)) };
            return terms.symbol(self.choose_item(&names), Role::Value, Shape::new(size, columns), false);
        };
        let (a, b) = (self.generate_array(depth, square), self.generate_array(0, square));
        match self.pick_below(if square { 6 } else { 3 }) {
            0 => terms.sub(a, b),
            1 => terms.product(&[self.generate_leaf(), a]),
            2 => multiply_matrices(terms, self.generate_array(depth, true), b),
            3 => terms.add(&[a, terms.make(Op::Identity, &[size])]),
            _ => terms.make(self.choose_item(&[Op::Transpose, Op::Inverse]), &[a]),
        }
    }

    fn is_probabilistic(&mut self) -> Term<'a> {
        let terms = self.terms;
        let [x, y] = ["X", "Y"].map(|name| terms.symbol(name, Role::Value, Shape::Scalar, true));
        let event = |name| terms.make(Op::At, &[terms.make_named(Op::Label, name, &[]), terms.scalar(name)]);
        let [none, first, second] =
            [&[][..], &[event("r")], &[event("s")]].map(|events| terms.make(Op::Events, events));
        let distribution = terms.make_named(
            Op::Distribution,
            self.choose_item(&["Normal", "Laplace", "Gamma"]),
            &[self.generate_leaf(), terms.scalar("b")],
        );
        match self.pick_below(4) {
            0 => terms.make(Op::Expect, &[terms.mul(&[self.generate_leaf(), x]), none]),
            1 => terms.make(Op::Covariance, &[x, self.choose_item(&[x, y]), none]),
            2 => terms.make(Op::Prob, &[terms.default_measure(), first, self.choose_item(&[none, second])]),
            _ => terms.make(Op::Density, &[distribution, terms.scalar("x")]),
        }
    }
}

/// A product of matrices with its scalars taken out, as the reader makes it.
fn multiply_matrices<'a>(terms: &TermArena<'a>, a: Term<'a>, b: Term<'a>) -> Term<'a> {
    terms.product(&[a.parts(Op::Mul), b.parts(Op::Mul)].concat())
}

/// Runs `check` on random terms, small ones first, and fails with the first few complaints.
fn for_random_terms(check: impl for<'a> Fn(&'a TermArena<'a>, Term<'a>) -> Option<String>) {
    let cases = std::env::var("DERIVCHECK_CASES").map_or(2000, |cases| cases.parse().unwrap());
    let messages = (0..cases).filter_map(|seed: usize| {
        TermArena::scope(|terms| {
            let mut generator = Generator { terms, state: seed as u64, indices: Vec::new(), variables: Vec::new() };
            check(terms, generator.generate_scalar(1 + 4 * seed / cases))
        })
    });
    let messages: Vec<_> = messages.take(20).collect();
    assert!(messages.is_empty(), "{}", messages.join("\n"));
}

#[test]
fn printed_terms_read_back() {
    let declarations = DECLARATIONS.map(syntax::parse_statement);
    for_random_terms(|terms, term| {
        let layouts = [(Style::Plain, 1000), (Style::Unicode, 1000), (Style::Latex, 1000), (Style::Plain, 20)];
        layouts.into_iter().find_map(|(style, width)| {
            let text = render_wrapped(term, style, width);
            let claim = Claim::Whole(&syntax::parse_statement(&text));
            match elaborate::elaborate(
                terms,
                &Request { givens: &declarations.each_ref(), claim, wrt: &[], mode: Mode::Strict },
            ) {
                Ok(read) if read.standard.problem.claim == term => None,
                Ok(read) => Some(format!("{text}\n  was  {term:?}\n  read {:?}", read.standard.problem.claim)),
                Err(error) => Some(format!("{text}\n  {}", error.source_message.message)),
            }
        })
    });
}

#[test]
fn tidying_keeps_the_value() {
    for_random_terms(|terms, term| {
        let claim = terms.make(Op::Eq, &[term, order_for_display(terms, term)]);
        let finding = refute::search(terms, &term::Problem { facts: Vec::new(), claim }, refute::Effort::Quick);
        matches!(finding, refute::Finding::Refuted(_)).then(|| super::plain(claim))
    });
}
