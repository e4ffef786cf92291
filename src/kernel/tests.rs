//! The rule set against the refuter, and the kernel against forged proofs.

use super::axioms::{self, Rule, RuleKind};
use super::{Kernel, Signs, Theorem, collect_conditions};
use crate::elaborate::{Literal, elaborate_literal};
use crate::refute::{Effort, Finding, search};
use crate::term::{Fact, Op, Problem, Role, Shape, Term, TermArena};

fn iter_trusted_rules() -> impl Iterator<Item = &'static Rule> {
    axioms::get_all().iter().filter(|rule| rule.usage != RuleKind::BuiltIn)
}

fn make_problem<'a>(facts: &[Term<'a>], claim: Term<'a>) -> Problem<'a> {
    Problem {
        facts: facts.iter().map(|&proposition| Fact { proposition, source: None, implied: false }).collect(),
        claim,
    }
}

/// The conditions and the statement of a rule, with one condition left out if `without` says so.
fn instantiate_rule<'a>(terms: &'a TermArena<'a>, rule: &Rule, without: Option<usize>) -> (Vec<Term<'a>>, Term<'a>) {
    let givens = [rule.declarations(), rule.conditions()].concat();
    let Literal { mut conditions, claim } = elaborate_literal(terms, &givens, rule.formula()).unwrap();
    without.map(|position| conditions.remove(position));
    // Sizes and the bounds of sums are whole numbers.
    let whole = terms.make(Op::Tuple, &[&conditions[..], &[claim]].concat());
    let integer = |size| terms.make(Op::In, &[size, terms.make(Op::Integers, &[])]);
    for range in whole.find_all(Op::Range) {
        conditions.extend(range.args().iter().filter(|bound| bound.op() == Op::Symbol).map(|&bound| integer(bound)));
    }
    // A set that is only a name would be drawn as a few points, which is not convex.
    let is_convex = |symbol: &Term<'a>| rule.lines_after("convex-set").any(|name| name == symbol.name());
    let convex: Vec<_> =
        whole.find_all(Op::Symbol).into_iter().filter(is_convex).map(|set| (set, terms.reals())).collect();
    (conditions.iter().map(|&condition| terms.replace(condition, &convex)).collect(), terms.replace(claim, &convex))
}

/// Points are drawn by the names in a claim, so each round renames the functions and sets to draw other ones.
fn search_rule(rule: &Rule, without: Option<usize>) -> impl Iterator<Item = Finding> {
    (0..12).map(move |round| {
        TermArena::scope(|terms| {
            let (conditions, claim) = instantiate_rule(terms, rule, without);
            let whole = terms.make(Op::Tuple, &[&conditions[..], &[claim]].concat());
            let renamed = whole.find_all(Op::Symbol).into_iter().filter_map(|old| {
                let role = old.role().filter(|&role| role != Role::Value)?;
                let name = format!("{}{}", old.name(), "z".repeat(round));
                Some((old, terms.symbol(&name, role, old.shape(), old.is_random())))
            });
            let whole = terms.replace(whole, &renamed.collect::<Vec<_>>());
            search(terms, &make_problem(&whole.args()[..conditions.len()], whole.body()), Effort::Thorough)
        })
    })
}

fn assert_none(faults: Vec<String>) {
    assert!(faults.is_empty(), "{} faults:\n{}", faults.len(), faults.join("\n"));
}

#[test]
fn every_rule_reads_and_stands_under_the_right_heading() {
    let error = |rule: &'static Rule| match rule.statement() {
        None => Some(format!("{}: can't be unpacked", rule.name)),
        _ if !std::ptr::eq(axioms::find_by_name(rule.name).unwrap(), rule) => {
            Some(format!("{}: named twice", rule.name))
        }
        _ if rule.description.is_empty() => Some(format!("{}: no description", rule.name)),
        Some(statement) => {
            let head = match (rule.usage, statement.from.op()) {
                (RuleKind::Step | RuleKind::Lemma, _) => return None,
                (RuleKind::Sign | RuleKind::Bound, _) => statement.from.domain().op(),
                (_, Op::In) if statement.from.body().op().is_optimiser() => Op::ArgMin,
                (_, op) => op,
            };
            let listed = axioms::find_by_heading(rule.usage, head).iter().any(|other| other.name == rule.name);
            (!listed).then(|| format!("{}: is about {:?}", rule.name, statement.from))
        }
    };
    assert_none(iter_trusted_rules().filter_map(error).collect());
}

#[test]
fn every_rule_holds_on_samples() {
    let with_point = |rule: &Rule| search_rule(rule, None).find(|finding| !matches!(finding, Finding::NoPoint));
    let error = |rule: &Rule| match with_point(rule).unwrap_or(Finding::NoPoint) {
        Finding::Held { .. } => None,
        // No sample can confirm a condition on all points, so the search only fails to refute these.
        Finding::Unsupported { satisfiable: true, .. } if ["strict-maximum", "single-peak"].contains(&rule.name) => {
            None
        }
        // An optimum over larger matrices takes too many steps.
        Finding::Unsupported { reason, .. } if rule.name == "convex-minimum" && reason.starts_with("only 1 × 1") => {
            None
        }
        other => Some(format!("{}: {other:?}", rule.name)),
    };
    assert_none(iter_trusted_rules().filter_map(error).collect());
}

/// A theorem says that its right side is defined wherever its left side is, which equality alone does not test.
#[test]
fn no_rule_shrinks_the_domain() {
    let error = |rule: &Rule| {
        TermArena::scope(|terms| {
            let (facts, claim) = instantiate_rule(terms, rule, None);
            let (Op::Eq | Op::Iff, &[from, to]) = claim.view() else { return None };
            let statement =
                rule.statement().filter(|statement| statement.chosen.is_empty() && statement.to.op() != Op::True)?;
            let is_broken = |&condition: &_| {
                let claim = terms.make(Op::And, &[terms.make(claim.op(), &[from, from]), condition]);
                matches!(search(terms, &make_problem(&facts, claim), Effort::Thorough), Finding::Refuted(_))
            };
            let mut needed = collect_conditions(terms, to)
                .into_iter()
                .filter(|condition| condition.necessary)
                .map(|condition| condition.proposition);
            needed.find(is_broken).map(|broken| format!("{}: {:?} in {:?}", rule.name, broken, statement.to))
        })
    };
    assert_none(iter_trusted_rules().filter_map(error).collect());
}

#[test]
fn the_refuter_notices_each_missing_condition() {
    let unnoticed = |rule: &'static Rule| {
        let missed = (0..rule.lines_after("if").count())
            .filter(|&at| !search_rule(rule, Some(at)).any(|found| matches!(found, Finding::Refuted(_))));
        missed.map(|at| format!("{}: {}", rule.name, rule.conditions()[at])).collect::<Vec<_>>()
    };
    assert_none(iter_trusted_rules().flat_map(unnoticed).collect());
}

/// A kernel for the claim `x = x`, with the facts that `facts` makes from `x`.
fn with_kernel(
    facts: impl for<'a> Fn(&TermArena<'a>, Term<'a>) -> Vec<Term<'a>>,
    test: impl for<'a> Fn(&Kernel<'a>, Term<'a>),
) {
    TermArena::scope(|terms| {
        let x = terms.scalar("x");
        let problem = make_problem(&facts(terms, x), terms.make(Op::Eq, &[x, x]));
        test(&Kernel::new(terms, &problem, 10_000).unwrap(), x);
    });
}

fn make_comparison<'a>(terms: &TermArena<'a>, op: Op, term: Term<'a>, number: i64) -> Term<'a> {
    terms.make(op, &[term, terms.int(number)])
}

fn no_help<'a>(_: Term<'a>) -> Option<Theorem<'a>> {
    None
}

#[test]
fn an_unknown_rule_does_not_exist() {
    assert!(axioms::find_by_name("log-of-sum").is_none());
}

#[test]
fn a_rule_needs_a_proof_of_exactly_its_condition() {
    with_kernel(
        |terms, x| vec![make_comparison(terms, Op::Le, x, 0), make_comparison(terms, Op::Ge, x, 0)],
        |kernel, x| {
            let (rule, givens) =
                (axioms::find_by_name("abs-positive").unwrap(), kernel.iter_hypotheses().collect::<Vec<_>>());
            assert!(kernel.instantiate_rule(rule, &[Some(x)], &mut no_help).is_none());
            assert!(kernel.instantiate_rule(rule, &[Some(x)], &mut |_| Some(givens[0])).is_none());
            assert!(
                kernel
                    .instantiate_rule(rule, &[Some(x)], &mut |condition| Some(kernel.prove_reflexivity(condition)))
                    .is_none()
            );
            assert_eq!(kernel.instantiate_rule(rule, &[Some(x)], &mut |_| Some(givens[1])).unwrap().to(), x);
        },
    );
}

#[test]
fn a_rule_refuses_values_of_the_wrong_kind() {
    with_kernel(
        |_, _| vec![],
        |kernel, x| {
            let (terms, rule) = (kernel.terms, axioms::find_by_name("exp-product").unwrap());
            let matrix = terms.symbol("A", Role::Value, Shape::Matrix(terms.int(2), terms.int(2)), false);
            for wrong in [
                Some(matrix),
                Some(terms.make(Op::Infinity, &[])),
                Some(terms.make_variable(Op::Bound, 0, Shape::Scalar)),
                None,
            ] {
                assert!(kernel.instantiate_rule(rule, &[Some(x), wrong], &mut no_help).is_none(), "{wrong:?}");
            }
            assert!(kernel.instantiate_rule(rule, &[Some(x), Some(x)], &mut no_help).is_some());
        },
    );
}

#[test]
fn steps_must_meet_and_be_true() {
    with_kernel(
        |_, _| vec![],
        |kernel, x| {
            let terms = kernel.terms;
            let twice = kernel.prove_by_algebra(terms.add(&[x, x]), &mut no_help).unwrap();
            assert!(kernel.compose(twice, kernel.prove_reflexivity(x)).is_none());
            assert!(kernel.restate(terms.add(&[x, x]), x, &mut no_help).is_none());
            assert!(kernel.rearrange(terms.add(&[x, x]), x).is_none());
        },
    );
}

#[test]
fn a_domain_may_grow_but_not_shrink() {
    with_kernel(
        |_, _| vec![],
        |kernel, x| {
            let terms = kernel.terms;
            let squared_root = terms.pow(terms.sqrt(x), terms.int(2));
            let forward = kernel.prove_by_algebra(squared_root, &mut no_help).unwrap();
            assert_eq!(forward.to(), x);
            assert!(kernel.apply_symmetry(forward, &mut no_help).is_none());
            assert!(kernel.restate(x, squared_root, &mut no_help).is_none());
            assert!(kernel.restate(terms.int(1), terms.div(x, x), &mut no_help).is_none());
        },
    );
}

#[test]
fn an_assumption_left_open_is_no_proof() {
    with_kernel(
        |_, _| vec![],
        |kernel, x| {
            let claim = kernel.terms.make(Op::Eq, &[x, x]);
            assert!(!kernel.accepts_theorem(kernel.assume(claim), &mut drop));
            assert!(!kernel.accepts_theorem(kernel.prove_reflexivity(claim), &mut drop));
            assert!(kernel.accepts_theorem(kernel.compute(claim).unwrap(), &mut drop));
        },
    );
}

#[test]
fn what_is_assumed_of_a_variable_does_not_hold_of_all() {
    with_kernel(
        |_, _| vec![],
        |kernel, x| {
            let terms = kernel.terms;
            let all =
                terms.make(Op::ForAll, &[terms.lambda("x", x, terms.reals(), make_comparison(terms, Op::Gt, x, 0))]);
            assert!(kernel.generalise(all, kernel.assume(terms.open(all.body()).1)).is_none());
        },
    );
}

#[test]
fn a_given_of_another_problem_is_refused() {
    TermArena::scope(|terms| {
        let claim = make_comparison(terms, Op::Gt, terms.scalar("x"), 0);
        let told = Kernel::new(terms, &make_problem(&[claim], claim), 100).unwrap();
        let untold = Kernel::new(terms, &make_problem(&[], claim), 100).unwrap();
        let given = told.iter_hypotheses().next().unwrap();
        assert!(told.accepts_theorem(given, &mut drop) && !untold.accepts_theorem(given, &mut drop));
    });
}

#[test]
fn signs_combine_as_the_numbers_that_have_them_do() {
    let of = |n: i64| Signs::of_number(&n.into());
    let sets = [Op::Lt, Op::Eq, Op::Le, Op::Gt, Op::Ne, Op::Ge].map(|op| Signs::of_relation(op).unwrap());
    let sets = [&sets[..], &[Signs::ANY, Signs::ANY.complement()]].concat();
    let members = |signs: Signs| (-2..=2).filter(move |&n| of(n).is_subset(signs));
    let is_exactly = |signs: Signs, results: Vec<i64>| {
        (-1..=1).all(|sign| of(sign).is_subset(signs) == results.iter().any(|n| n.signum() == sign))
    };
    for &a in &sets {
        assert!(is_exactly(a.to_the(&2.into()), members(a).map(|x| x * x).collect()), "{a:?}");
        for &b in &sets {
            let pairs = || members(a).flat_map(|x| members(b).map(move |y| (x, y)));
            assert!(is_exactly(a.multiply(b), pairs().map(|(x, y)| x * y).collect()), "{a:?} {b:?}");
            assert!(is_exactly(a.add(b), pairs().map(|(x, y)| x + y).collect()), "{a:?} {b:?}");
        }
    }
}
