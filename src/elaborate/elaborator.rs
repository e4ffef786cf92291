//! One pass over a problem, and the reading of each kind of expression.

use super::probability::sampling_statements::SamplingStatement;
use super::statements::definitions::Definition;
use super::trees::usage_analysis::UsageTable;
use super::{Assumption, Disambiguation, Mode, Request};
use crate::syntax::queries::{self, CURLY, INVISIBLE, list_items, strip_grouping};
use crate::syntax::{Bracket, Kind, Sign, SourceMessage, Tree};
use crate::term::{Fact, Number, Op, Role, Shape, Term, TermArena, TermList};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

/// The nodes that one pass may read. Bounds and definitions are read wherever they are needed.
const FUEL: usize = 400_000;
/// How deep reading may recurse, through definitions too.
const DEPTH: usize = 200;

pub(super) enum Interrupt {
    /// A shape has been learnt, and the terms so far are wrong.
    Restart,
    Error(Box<SourceMessage>),
}

pub(super) type Elaborated<T> = Result<T, Interrupt>;

pub(super) fn reject<T>(message: impl Into<String>, at: &Tree) -> Elaborated<T> {
    Err(Interrupt::Error(Box::new(SourceMessage::unsupported(message, at.span))))
}

/// For notation that is supported, but needs a declaration to select its interpretation.
pub(super) fn reject_ambiguous<T>(message: impl Into<String>, at: &Tree) -> Elaborated<T> {
    Err(Interrupt::Error(Box::new(SourceMessage::ambiguous(message, at.span))))
}

#[derive(Clone, Copy)]
pub(super) struct Statement<'t> {
    pub tree: &'t Tree,
    /// The given, or `None` for a condition of the claim.
    pub source: Option<usize>,
}

#[derive(Clone, Copy)]
pub(super) struct SymbolType<'a> {
    pub role: Role,
    /// How many indices the symbol takes.
    pub arity: usize,
    pub shape: Shape<'a>,
    pub is_guess: bool,
}

/// What earlier passes have learnt. It only grows, so the passes end.
#[derive(Clone, Default)]
pub(super) struct InferenceContext<'a> {
    pub shapes: FxHashMap<String, SmallVec<SymbolType<'a>, 1>>,
    /// Sizes that we made up, each with what it has turned out to be.
    pub sizes: Vec<(Term<'a>, Option<Term<'a>>)>,
    /// The size of each `I` and `1`, by statement and position.
    pub unsized_matrices: Vec<((Option<usize>, usize), Term<'a>)>,
    pub random: FxHashSet<String>,
    /// Each value that a density speaks of, with its label.
    pub labelled: Vec<(Term<'a>, Term<'a>)>,
    /// Letters of which one density has two variants, as in `p(s' | s)`.
    pub clashing: Vec<String>,
    /// The `y` and `x` of each `dy/dx` whose `y` has no definition.
    pub dependent: Vec<(Term<'a>, Term<'a>)>,
    /// The set of each label, where it is known.
    pub supports: Vec<(&'a str, Term<'a>)>,
    /// The capitals that are random variables.
    pub variables: Vec<String>,
    /// The symbols that a given calls constant.
    pub fixed: Vec<String>,
    /// The symbols in the subscripts of means, and the subscripts that are no symbol of the body.
    pub averaged: Vec<String>,
    pub unexplained: Vec<String>,
    /// The letters that pick entries, each with the size of the first vector or matrix that it picks from.
    pub entry_sizes: Vec<(Term<'a>, Term<'a>)>,
    /// Names such as `b_1` that a definition shows to be no entry of `b`.
    pub apart: Vec<String>,
    /// The names in `random` that no given makes random.
    pub random_by_default: Vec<String>,
    pub is_declared: bool,
    /// A given says what is random, so nothing else is.
    pub declares_random: bool,
    pub has_means: bool,
    pub has_draws: bool,
    /// Some `P(·)` has a union or a complement, so its capitals are events.
    pub has_events: bool,
}

pub(super) struct Elaborator<'a, 'r> {
    pub terms: &'a TermArena<'a>,
    pub usages: &'r UsageTable<'r>,
    pub known: &'r mut InferenceContext<'a>,
    pub statements: &'r [Statement<'r>],
    pub claim: &'r Tree,
    pub wrt: &'r [&'r Tree],
    pub mode: Mode,
    pub choices: Disambiguation,
    /// The given that is being read.
    pub source: Option<usize>,
    /// Something has been learnt that earlier terms of this pass lack.
    pub is_stale: bool,
    pub facts: Vec<Fact<'a>>,
    pub definitions: Vec<Option<Option<Definition<'a>>>>,
    pub stated: FxHashSet<Term<'a>>,
    pub draws: Vec<SamplingStatement<'a>>,
    /// The symbols that are said to be independent, or drawn from a distribution with no name.
    pub sampled: Vec<Term<'a>>,
    pub has_used_support: bool,
    /// A sum has been given a length of its own.
    pub has_made_up_count: bool,
    pub inlined: Vec<usize>,
    /// The variables of the operators around this position.
    pub bound: Vec<Term<'a>>,
    /// The indices met, each with the position where it stands.
    pub indices: Vec<(Term<'a>, (String, usize, usize))>,
    /// The variables that were taken to be no labels.
    pub unlabelled: Vec<Term<'a>>,
    /// Whether `±` is read as minus.
    pub lower_sign: Option<bool>,
    /// Why the claim may not mean what has been read. It counts only if this pass turns out to be the last.
    pub uncertainty: Option<Box<SourceMessage>>,
    /// The distribution under which the claim takes the probabilities of events.
    pub event_distribution: Option<Term<'a>>,
    /// The facts that the claim's own `for`, `if` and `where` clauses state.
    pub own_conditions: Vec<Term<'a>>,
    /// The defaults that this pass has applied.
    pub assumptions: Vec<Assumption<'a>>,
    /// The first notation that became an unspecified function or symbol.
    pub uninterpreted: Option<&'static str>,
    fuel: usize,
    depth: usize,
}

impl<'a, 'r> Elaborator<'a, 'r> {
    pub fn new(
        terms: &'a TermArena<'a>,
        usages: &'r UsageTable<'r>,
        known: &'r mut InferenceContext<'a>,
        statements: &'r [Statement<'r>],
        request: &Request<'r>,
        claim: &'r Tree,
        choices: Disambiguation,
    ) -> Self {
        Elaborator {
            terms,
            usages,
            known,
            statements,
            claim,
            wrt: request.wrt,
            mode: request.mode,
            choices,
            source: None,
            is_stale: false,
            facts: Vec::new(),
            definitions: Vec::new(),
            stated: FxHashSet::default(),
            draws: Vec::new(),
            sampled: Vec::new(),
            has_used_support: false,
            has_made_up_count: false,
            inlined: Vec::new(),
            bound: Vec::new(),
            indices: Vec::new(),
            unlabelled: Vec::new(),
            lower_sign: None,
            uncertainty: None,
            event_distribution: None,
            own_conditions: Vec::new(),
            assumptions: Vec::new(),
            uninterpreted: None,
            fuel: FUEL,
            depth: 0,
        }
    }

    pub fn is_literal(&self) -> bool {
        self.mode == Mode::Literal
    }

    /// Whether to take the second reading. Givens have only the first.
    pub fn select_alternative(&mut self, choice: super::AmbiguityKind) -> bool {
        self.source.is_none() && self.choices.select_alternative(choice)
    }

    /// The option to take at this position. Givens and rules have only the first.
    pub fn choose_alternative<T: Copy + PartialEq>(
        &mut self,
        choice: super::AmbiguityKind,
        at: &Tree,
        options: &[T],
    ) -> T {
        if self.source.is_some() || self.is_literal() {
            options[0]
        } else {
            self.choices.choose_alternative(choice, at, options)
        }
    }

    /// Leaves the claim unread, unless something later in it settles the matter.
    pub fn defer_ambiguity(&mut self, message: String, at: &Tree) {
        if self.source.is_none() && !self.is_literal() {
            self.uncertainty.get_or_insert_with(|| Box::new(SourceMessage::ambiguous(message, at.span)));
        }
    }

    pub fn make(&self, op: Op, args: &[Term<'a>]) -> Term<'a> {
        self.terms.make(op, args)
    }

    /// Runs `work` within the limits on depth and on steps.
    pub fn run_bounded<T>(&mut self, at: &Tree, work: impl FnOnce(&mut Self) -> Elaborated<T>) -> Elaborated<T> {
        if self.fuel == 0 || self.depth == DEPTH {
            return reject("the formula is too involved to read", at);
        }
        (self.fuel, self.depth) = (self.fuel - 1, self.depth + 1);
        let result = work(self);
        self.depth -= 1;
        result
    }

    pub fn elaborate_values<'t>(&mut self, trees: impl IntoIterator<Item = &'t Tree>) -> Elaborated<TermList<'a>> {
        trees.into_iter().map(|tree| self.value(tree)).collect()
    }

    /// An expression that must not be a statement.
    pub fn value(&mut self, tree: &Tree) -> Elaborated<Term<'a>> {
        self.run_bounded(tree, |elaborator| elaborator.elaborate_expression(tree))
    }

    fn elaborate_expression(&mut self, tree: &Tree) -> Elaborated<Term<'a>> {
        let terms = self.terms;
        if let Some(name) = self.usages.name(tree) {
            return self.elaborate_name(&name, tree);
        }
        match (&tree.kind, &tree.parts[..]) {
            (Kind::Number(digits), _) => match digits.parse() {
                Ok(small) => Ok(terms.int(small)),
                _ => Number::from_decimal(digits)
                    .map_or_else(|| reject("this is not a number", tree), |number| Ok(terms.number(&number))),
            },
            (Kind::Infinity, _) => Ok(self.make(Op::Infinity, &[])),
            (Kind::Sum, parts) => self.elaborate_summands(parts).and_then(|parts| self.sum(parts)),
            (Kind::Signed(sign), [operand]) => {
                let is_minus = match (sign, self.lower_sign) {
                    (Sign::Plus | Sign::Minus, _) => *sign == Sign::Minus,
                    (_, Some(lower)) => lower == (*sign == Sign::PlusMinus),
                    _ => return reject("`±` is read only in an equation", tree),
                };
                self.value(operand).map(|term| if is_minus { terms.neg(term) } else { term })
            }
            (Kind::Product, factors) => self.elaborate_product(factors),
            (Kind::Fraction, _) if queries::derivative_variables(tree).is_some() => {
                self.elaborate_product(std::slice::from_ref(tree))
            }
            (Kind::Fraction, [above, below]) => {
                let (above, below) = (self.value(above)?, self.value(below)?);
                self.elaborate_quotient(above, below, tree)
            }
            (Kind::Root, [radicand]) => {
                self.value(radicand).and_then(|radicand| self.elaborate_root(radicand, terms.int(2), tree))
            }
            (Kind::Root, [radicand, degree]) => {
                let (radicand, degree) = (self.value(radicand)?, self.value(degree)?);
                self.elaborate_root(radicand, degree, tree)
            }
            (Kind::Binomial, [above, below]) => self.elaborate_binomial(above, below),
            (Kind::Sub | Kind::Sup | Kind::Prime | Kind::Factorial, _) => self.elaborate_scripted(tree, None),
            (Kind::Group(..), _) => self.elaborate_group(tree),
            (Kind::BigOperator(big), _) => self.elaborate_big_operator(*big, tree, &[]),
            (Kind::Constrained, [side, constraints @ ..]) => match queries::strip_sign(side).kind {
                Kind::BigOperator(big) if queries::is_optimiser(big) && queries::strip_minus(side).is_none() => {
                    self.elaborate_big_operator(big, queries::strip_sign(side), constraints)
                }
                _ => reject("constraints must follow a min, max, arg min or arg max", tree),
            },
            (Kind::Evaluated, [body, lower, upper]) => self.elaborate_evaluation(body, lower, upper),
            (Kind::Matrix(width), cells) => self.elaborate_matrix(&cells.iter().collect::<Vec<_>>(), *width, tree),
            (Kind::Cases, cases) => self.elaborate_cases(cases, tree),
            (Kind::Accent(_), [Tree { kind: Kind::Number(_), .. }]) => {
                reject("an accent over a number is not understood: write a fraction", tree)
            }
            (Kind::Accent(accent), [operand]) if accent == "\\bar" || accent == "\\hat" => {
                // The mean or estimate of an expression is one more unknown, unless a variable hides in it.
                let inner = self.value(operand)?;
                match self.bound.iter().any(|&variable| inner.contains(variable)) {
                    true => reject("an accent over an expression with a bound variable is not understood", tree),
                    false => Ok(self.symbol(&queries::to_latex(tree), Role::Value, 0)),
                }
            }
            (Kind::Dots, _) => reject("can't tell the pattern of these dots", tree),
            (Kind::Missing, _) => reject("a side is missing here", tree),
            (Kind::Error(source_message), _) => Err(Interrupt::Error(source_message.clone())),
            (Kind::Exists, _) => reject("an existential statement is not checked", tree),
            (Kind::Chain | Kind::And | Kind::Or | Kind::Not | Kind::Property(_) | Kind::Qualified(_), _) => {
                reject("expected a value, found a statement", tree)
            }
            _ => reject("this notation is not understood", tree),
        }
    }

    /// Reads on past a newly learnt shape, so that a long sum needs no more passes than a short one.
    fn elaborate_summands(&mut self, parts: &[Tree]) -> Elaborated<TermList<'a>> {
        let mut terms = TermList::new();
        for part in parts {
            match self.value(part) {
                Err(Interrupt::Restart) => {}
                term => terms.push(term?),
            }
        }
        if terms.len() == parts.len() { Ok(terms) } else { Err(Interrupt::Restart) }
    }

    pub fn sum(&mut self, mut parts: TermList<'a>) -> Elaborated<Term<'a>> {
        // In the bound `∞ - μ`, the shift changes nothing.
        let mut infinite =
            parts.iter().filter(|part| part.parts(Op::Mul).iter().any(|factor| factor.op() == Op::Infinity));
        if let (Some(&only), None) = (infinite.next(), infinite.next()) {
            return Ok(only);
        }
        self.align_shapes(&mut parts)?;
        Ok(self.terms.add(&parts))
    }

    pub fn elaborate_quotient(&mut self, above: Term<'a>, below: Term<'a>, at: &Tree) -> Elaborated<Term<'a>> {
        // A quotient copies the factors above it, so `a / b / c / ..` costs the square of its length.
        self.fuel = self.fuel.saturating_sub(above.args().len());
        if below.is_scalar() {
            Ok(self.terms.div(above, below))
        } else if below.shape().is_column() && (above.is_scalar() || above.shape().is_column()) && !self.is_literal() {
            self.build_entrywise_quotient(above, below)
        } else {
            reject("division by a matrix is not understood", at)
        }
    }

    fn elaborate_root(&mut self, radicand: Term<'a>, degree: Term<'a>, at: &Tree) -> Elaborated<Term<'a>> {
        let exponent = self.terms.div(self.terms.int(1), degree);
        self.elaborate_power(radicand, exponent, at)
    }

    fn elaborate_binomial(&mut self, above: &Tree, below: &Tree) -> Elaborated<Term<'a>> {
        let (terms, n) = (self.terms, self.value(above)?);
        let parts = list_items(queries::split_list(below));
        if let [only] = parts[..]
            && only.kind != Kind::Dots
        {
            return self.value(only).map(|k| self.make(Op::Binomial, &[n, k]));
        }
        let mut factorials = TermList::new();
        for part in parts {
            factorials.push(match part.kind {
                Kind::Dots => self.elaborate_sequence(part).map(|f| {
                    self.make(
                        Op::Product,
                        &[terms.raw_lambda(f.name(), f.domain(), self.make(Op::Factorial, &[f.body()]))],
                    )
                })?,
                _ => self.value(part).map(|k| self.make(Op::Factorial, &[k]))?,
            });
        }
        Ok(terms.div(self.make(Op::Factorial, &[n]), terms.mul(&factorials)))
    }

    fn elaborate_cases(&mut self, cases: &[Tree], at: &Tree) -> Elaborated<Term<'a>> {
        let mut values = self.elaborate_values(cases.iter().step_by(2))?;
        self.align_shapes(&mut values)?;
        // Where no case applies there is no value.
        let undefined = self.terms.recip(self.terms.int(0));
        let mut result = values
            .first()
            .map(|&first| self.terms.mul(&[undefined, self.terms.zero(first.shape())]))
            .map_or(undefined, |zero| if zero.is_scalar() { undefined } else { zero });
        if cases.len() > 64 {
            return reject("there are too many cases", at);
        }
        for (case, &value) in cases.as_chunks::<2>().0.iter().zip(&values).rev() {
            result = if case[1].is_missing() {
                value
            } else {
                self.elaborate_proposition(&case[1]).map(|test| self.make(Op::If, &[test, value, result]))?
            };
        }
        Ok(result)
    }

    fn elaborate_group(&mut self, tree: &Tree) -> Elaborated<Term<'a>> {
        let Kind::Group(bracket, _) = tree.kind else { return self.value(tree) };
        let is_list = tree.parts.len() != 1 || tree.parts[0].kind == Kind::Dots;
        match (bracket, &list_items(&tree.parts)[..]) {
            (_, []) => reject("these brackets are empty", tree),
            (Bracket::Square, [only]) if only.kind == Kind::Chain => {
                self.elaborate_proposition(only).map(|test| self.make(Op::Indicator, &[test]))
            }
            (Bracket::Angle, [only]) => self.make_expectation(only, &[]),
            (Bracket::Angle, [a, b]) => self.inner_product(a, b),
            (Bracket::Floor, [only]) => self.value(only).map(|inner| self.make(Op::Floor, &[inner])),
            (Bracket::Ceiling, [only]) => self.value(only).map(|inner| self.make(Op::Ceil, &[inner])),
            (Bracket::Bar, [only]) => self.elaborate_bars(only),
            (Bracket::DoubleBar, [only]) => self.build_norm(only, None),
            (_, [only]) if !is_list => self.value(only),
            _ if tree.kind == CURLY || tree.kind == INVISIBLE => self.elaborate_set(tree),
            // `[[a, b], [c, d]]`
            (Bracket::Square, rows @ [first, ..])
                if rows.iter().all(|row| row.kind == queries::SQUARE && row.parts.len() == first.parts.len()) =>
            {
                self.elaborate_matrix(
                    &rows.iter().flat_map(|row| list_items(&row.parts)).collect::<Vec<_>>(),
                    list_items(&first.parts).len(),
                    tree,
                )
            }
            (Bracket::Round | Bracket::Square, entries)
                if !queries::has_separator(tree, crate::syntax::Separator::Bar) =>
            {
                self.elaborate_list(entries, tree)
            }
            _ => reject("this bracket is not understood", tree),
        }
    }

    fn elaborate_bars(&mut self, inside: &Tree) -> Elaborated<Term<'a>> {
        if let Some(count) = self.elaborate_cardinality(strip_grouping(inside))? {
            return Ok(count);
        }
        // Beside `|w|_1`, `|w|` is the same norm.
        if let Some(&(_, order)) = self.usages.norms.iter().find(|(other, _)| *other == inside) {
            return self.build_norm(inside, Some(order));
        }
        let inner = self.value(inside)?;
        Ok(match inner.shape() {
            Shape::Scalar => {
                self.check_absolute(inner, inside);
                self.make(Op::Abs, &[inner])
            }
            shape if shape.is_column() || shape.is_row() => self.make(Op::Norm, &[inner, self.terms.int(2)]),
            _ => return self.require_square(inner).map(|matrix| self.make(Op::Det, &[matrix])),
        })
    }
}
