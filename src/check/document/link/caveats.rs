//! Withholds a verdict that rests on a default which the prose contradicts.

use super::chain_step::ChainStep;
use super::checker::StepChecker;
use super::obligation::{self, Obligation};
use crate::check::code::Code;
use crate::check::outcome::Outcome;
use crate::conventions::Convention;
use crate::hir::caveats::{Caveat, CaveatKind, NORM};
use crate::hir::{Marker, predicates};
use crate::rewrite;
use crate::syntax::{BigOperator, Bracket, Kind, Tree, queries};
use crate::term::{Op, Problem, Role, Term, TermArena};

impl<'t> StepChecker<'_, 't> {
    /// Why `obligation` is not accepted, although it holds as `problem`.
    pub fn find_proof_caveat<'a>(
        &self,
        terms: &'a TermArena<'a>,
        obligation: &Obligation<'t>,
        problem: &Problem<'a>,
    ) -> Option<Outcome> {
        let reason = self
            .find_other_notation(obligation, problem.claim)
            .or_else(|| self.find_ignored_dependence(terms, obligation, problem))
            .or_else(|| self.find_other_base(terms, obligation, problem))?;
        Some(Outcome::with_code(Code::AmbiguousNotation, reason))
    }

    /// Why a step that fails is not reported.
    pub fn find_error_caveat<'a>(&self, terms: &'a TermArena<'a>, step: &ChainStep<'t>) -> Option<Outcome> {
        let obligation = self.build_written(step);
        let claim = obligation.elaborate_obligation(terms).ok()?.problem.claim;
        let is_arithmetic = !claim.has(Op::Symbol);
        let source = |side: &Tree| self.text.get(side.span.range()).unwrap_or_default();
        let is_percentage =
            source(step.right).ends_with('%') && queries::any(step.left, &|node| queries::is_number(node, "100"));
        let is_last = step.statement.tree.parts.last().is_some_and(|last| last.span == step.right.span);
        let reason = match () {
            _ if self.has_marker(Marker::OtherArithmetic) => "the text uses another arithmetic".into(),
            _ if is_arithmetic && (is_percentage || is_last && self.block.discourse.has_unit) => {
                "the sides may be in different units".into()
            }
            _ => self.find_other_notation(&obligation, claim)?,
        };
        Some(Outcome::with_code(Code::AmbiguousNotation, reason))
    }

    /// Notation that `claim` reads with its built-in meaning, although the text gives it another.
    fn find_other_notation(&self, obligation: &Obligation<'t>, claim: Term<'_>) -> Option<String> {
        let sides = [obligation.left, obligation.right];
        let has = |is_match: &dyn Fn(&Tree) -> bool| sides.iter().any(|side| queries::any(side, &is_match));
        let has_bracket =
            |brackets: &[Bracket]| has(&|node| matches!(node.kind, Kind::Group(open, _) if brackets.contains(&open)));
        let has_star = |side: &Tree| {
            let source = self.text.get(side.span.range()).unwrap_or_default();
            queries::any(side, &Tree::is_times) && ["*", "\\ast", "\\star"].iter().any(|star| source.contains(star))
        };
        let is_defined = |name: &str| {
            let mut defined = obligation.equations.iter().filter_map(|fact| fact.get_equation());
            defined.any(|(left, ..)| predicates::get_stem(left) == name && predicates::split_call(left).is_some())
        };
        let symbols = claim.find_all(Op::Symbol);
        let mut names = Vec::new();
        sides.iter().for_each(|side| side.walk(&mut |node| names.extend(node.name())));
        let is_plain_norm = |node: &Tree| {
            node.kind != Kind::Sub
                && node.parts.iter().any(|part| matches!(part.kind, Kind::Group(Bracket::DoubleBar, _)))
        };
        let has_plain_norm =
            has(&is_plain_norm) || sides.iter().any(|side| matches!(side.kind, Kind::Group(Bracket::DoubleBar, _)));
        names.extend(has_plain_norm.then_some(NORM));
        let is_symbol = |name: &str| {
            symbols.iter().any(|symbol| symbol.name().starts_with(name))
                || name != NORM
                    && has(&|node| {
                        matches!(node.kind, Kind::BigOperator(_))
                            && queries::list_variables(node)
                                .iter()
                                .any(|variable| predicates::get_stem(variable) == name)
                    })
        };
        let redefined =
            names.into_iter().find(|name| self.symbols.is_redefined(name) && !is_symbol(name) && !is_defined(name));
        let notation = match redefined {
            Some(NORM) => "the norm".to_owned(),
            Some(name) => format!("`{name}`"),
            None if self.has_marker(Marker::IntegerPart) && has_bracket(&[Bracket::Square, Bracket::Curly]) => {
                "a bracket".into()
            }
            None if self.has_marker(Marker::Convolution)
                && claim.has(Op::Symbol)
                && sides.into_iter().any(has_star) =>
            {
                "`*`".into()
            }
            None if (self.has_marker(Marker::Complex)
                || obligation.iter_premises().any(|fact| queries::mentions_name(fact.tree, "\\mathbb{C}")))
                && has_bracket(&[Bracket::Bar]) =>
            {
                "the modulus".into()
            }
            None if self.has_marker(Marker::MatrixExponential) && claim.has(Op::Exp) => "the exponential".into(),
            None if self.has_marker(Marker::Unnormalised) && claim.has(Op::Prob) && claim.has(Op::Integral) => {
                "the density".into()
            }
            None => return None,
        };
        Some(format!("the text gives {notation} a meaning that is not built in: define it by a formula"))
    }

    /// A symbol that `problem` holds constant or independent, although the text says that it is not.
    fn find_ignored_dependence<'a>(
        &self,
        terms: &'a TermArena<'a>,
        obligation: &Obligation<'t>,
        problem: &Problem<'a>,
    ) -> Option<String> {
        let (claim, sides) = (problem.claim, [obligation.left, obligation.right]);
        let mut moments = [Op::Expect, Op::Covariance].map(|op| claim.find_all(op)).concat();
        // An expectation under a named density is an integral.
        let is_expectation = |node: &Tree| Convention::Expectation.contains_some(node.name());
        if sides.iter().any(|side| queries::any(side, &is_expectation)) {
            moments.extend(claim.find_all(Op::Integral));
        }
        let derivatives = claim.find_all(Op::Derivative);
        if moments.is_empty() && derivatives.is_empty() {
            return None;
        }
        let is_constant_in = |operators: &[Term<'a>], letter: &str| {
            let mut symbols = operators.iter().flat_map(|operator| {
                // The point at which a derivative is taken is its variable.
                let is_point =
                    move |symbol: &Term<'a>| operator.op() == Op::Derivative && operator.args()[1..].contains(symbol);
                operator.find_all(Op::Symbol).into_iter().filter(move |symbol| !is_point(symbol))
            });
            symbols.any(|symbol| symbol.name() == letter && symbol.role() == Some(Role::Value) && !symbol.is_random())
        };
        let is_ignored = |caveat: &&Caveat| {
            let Caveat { kind, subject, partner } = caveat;
            match kind {
                CaveatKind::Uncertain => is_constant_in(&moments, subject),
                CaveatKind::Dependent => {
                    let is_variable = |derivative: &Term<'a>| {
                        partner.as_ref().is_none_or(|partner| derivative.domain().name() == partner)
                    };
                    let varying: Vec<_> = derivatives.iter().copied().filter(is_variable).collect();
                    let is_averaged = partner.as_ref().is_none_or(|partner| {
                        sides.iter().any(|side| queries::mentions_name(side, partner))
                            && !Convention::NonRandom.contains(partner)
                    });
                    // A density that is not shown to have the parameter is taken to be free of it.
                    let has_bare_density = !varying.is_empty()
                        && Convention::Density.contains(subject)
                        && !sides.iter().any(|side| {
                            queries::any(side, &|node| node.kind == Kind::Sub && predicates::get_stem(node) == subject)
                        });
                    has_bare_density
                        || is_constant_in(&varying, subject)
                        || is_averaged && is_constant_in(&moments, subject)
                }
                CaveatKind::Described => {
                    let is_variable = |derivative: &Term<'a>| {
                        let mut variables = derivative.args()[1..].iter().flat_map(|point| point.find_all(Op::Symbol));
                        variables.any(|variable| variable.name().split('_').next() == partner.as_deref())
                    };
                    is_constant_in(&derivatives.iter().copied().filter(is_variable).collect::<Vec<_>>(), subject)
                }
                CaveatKind::Correlated => {
                    !moments.is_empty()
                        && has_several_members(obligation, subject)
                        && needs_independence(terms, problem)
                }
                CaveatKind::Redefined | CaveatKind::Restored => false,
            }
        };
        let mut letters = sides.into_iter().flat_map(predicates::collect_letters);
        let caveat = letters.find_map(|letter| self.symbols.iter_caveats(letter).find(is_ignored))?;
        Some(match caveat.kind {
            CaveatKind::Correlated => {
                format!("it holds if the members of `{}` are independent, against the text", caveat.subject)
            }
            _ => format!("it holds if `{}` is constant, against the text: write what it depends on", caveat.subject),
        })
    }

    fn find_other_base<'a>(
        &self,
        terms: &'a TermArena<'a>,
        obligation: &Obligation<'t>,
        problem: &Problem<'a>,
    ) -> Option<String> {
        let has_logarithm = [obligation.left, obligation.right].iter().any(|side| queries::mentions_name(side, "log"));
        let has_natural = [obligation.left, obligation.right].iter().any(|side| queries::mentions_name(side, "ln"));
        (has_logarithm && !has_natural && self.types.has_marker(Marker::OtherLogarithm)).then_some(())?;
        (obligation::seems_to_hold(terms, &change_base(terms, problem, 2)) == Some(false))
            .then(|| "it holds for natural logarithms, but the text names another base: write `\\ln`".into())
    }
}

/// `problem` with each logarithm taken to `base`.
pub fn change_base<'a>(terms: &'a TermArena<'a>, problem: &Problem<'a>, base: i64) -> Problem<'a> {
    fn convert_term<'a>(terms: &TermArena<'a>, term: Term<'a>, base: i64) -> Term<'a> {
        let log = |argument| terms.make(Op::Log, &[argument]);
        terms.map(term, &mut |part, _| {
            (part.op() == Op::Log).then(|| terms.div(log(convert_term(terms, part.body(), base)), log(terms.int(base))))
        })
    }
    let mut converted = problem.clone();
    converted.claim = convert_term(terms, problem.claim, base);
    converted.facts.iter_mut().for_each(|fact| fact.proposition = convert_term(terms, fact.proposition, base));
    converted
}

/// Whether the left side has a sum over the family `letter`, or two of its members.
fn has_several_members(obligation: &Obligation<'_>, letter: &str) -> bool {
    let (mut members, mut is_summed) = (Vec::new(), false);
    obligation.left.walk(&mut |node| {
        is_summed |= node.kind == Kind::BigOperator(BigOperator::Sum) && queries::mentions_name(node, letter);
        members.extend((node.kind == Kind::Sub && predicates::get_stem(node) == letter).then_some(node));
    });
    is_summed || members.iter().any(|member| *member != members[0])
}

/// Whether `problem` has no proof without the independence that a distribution of a family implies.
fn needs_independence<'a>(terms: &'a TermArena<'a>, problem: &Problem<'a>) -> bool {
    let mut weakened = problem.clone();
    weakened.facts.retain(|fact| !fact.implied || !fact.proposition.has(Op::Independent));
    rewrite::prove_quickly(terms, &weakened).is_err()
}
