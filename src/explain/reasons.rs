//! Why a step holds, in the words of the few rules that a reader would look for.

use crate::kernel::axioms::{self, Rule, RuleKind};
use crate::term::{Op, Term};

/// How many rules one step names.
const MAX_REASONS: usize = 2;

/// Rules that a textbook uses without a word.
const IMPLICIT_RULES: [&str; 30] = [
    "between-positive",
    "power-whole-part",
    "series-sum",
    "algebra",
    "arithmetic",
    "sign",
    "logic",
    "domain",
    "support",
    "substitute",
    "solve",
    "symmetry",
    "zero-factor",
    "less",
    "at-most",
    "at-least-by",
    "abs-positive",
    "abs-product",
    "abs-power",
    "abs-indexed-product",
    "log-abs",
    "log-one",
    "exp-zero",
    "derivative-constant",
    "derivative-identity",
    "definite-symmetric",
    "inverse-symmetric",
    "inverse-identity",
    "det-identity",
    "entry-transpose",
];

/// The kinds of term that catch the eye, besides the named functions.
const PROMINENT_OPS: [Op; 9] =
    [Op::Norm, Op::Trace, Op::Det, Op::Sum, Op::Product, Op::Integral, Op::Expect, Op::Max, Op::Density];

/// Whether `term` has a striking kind of part that none of `others` has.
pub fn brings_in(term: Term<'_>, others: &[Term<'_>]) -> bool {
    let mut found = false;
    term.walk(&mut |part| {
        let is_striking = part.op().is_entrywise() && part.op() != Op::Abs || PROMINENT_OPS.contains(&part.op());
        found |= is_striking && !others.iter().any(|other| other.has(part.op()));
        !found
    });
    found
}

/// Whether a rule is about something in these terms. Others only serve the prover's normal form.
fn is_about(rule: &Rule, terms: &[Term<'_>]) -> bool {
    let has = |op| terms.iter().any(|term| term.has(op));
    match rule.name {
        "density" => has(Op::Density),
        // The prover takes gradients of traces, and bounds a logarithm by an exponential.
        _ if rule.chapter == "calculus" && has(Op::Derivative) || rule.usage == RuleKind::Lemma => true,
        "power-as-exp" | "product-as-exp" => has(Op::Exp),
        _ => {
            rule.usage == RuleKind::BuiltIn
                || rule.statement().is_some_and(|statement| !brings_in(statement.from, terms))
        }
    }
}

/// The rules that are worth a word in a step between these terms, one for each description.
pub fn select_notable_rules(names: &[&str], terms: &[Term<'_>]) -> Vec<&'static Rule> {
    let mut rules: Vec<&'static Rule> = Vec::new();
    for rule in names.iter().filter(|name| !IMPLICIT_RULES.contains(name)).filter_map(|name| axioms::find_by_name(name))
    {
        let is_new = rules.iter().all(|earlier| earlier.description != rule.description);
        if is_new && !matches!(rule.usage, RuleKind::Sign | RuleKind::Goal) && is_about(rule, terms) {
            rules.push(rule);
        }
    }
    rules
}

/// Why a step between `terms` holds, from the rules that its proof uses and whether it uses a given equation.
pub fn describe_reason(names: &[&str], terms: &[Term<'_>], uses_given: bool) -> String {
    let mut rules = select_notable_rules(names, terms);
    if rules.is_empty() && !uses_given {
        let is_settled_by_sign = terms.iter().any(|term| term.op().is_proposition() && term.op() != Op::Eq);
        let is_next_best = |rule: &&Rule| match rule.usage {
            RuleKind::Sign | RuleKind::Goal => is_settled_by_sign && is_about(rule, terms),
            _ => {
                rule.name == "power-as-exp"
                    || rule.name.starts_with("abs-") && terms.iter().any(|term| term.has(Op::Abs))
            }
        };
        rules.extend(names.iter().filter_map(|name| axioms::find_by_name(name)).find(is_next_best));
    }
    // The rules that a strategy chose say more than those of the normal form, and linearity says least.
    rules.sort_by_key(|rule| {
        (!matches!(rule.usage, RuleKind::Step | RuleKind::Lemma | RuleKind::Bound), rule.name == "linearity")
    });
    let mut clauses: Vec<_> = rules.into_iter().take(MAX_REASONS).map(describe_rule).collect();
    clauses.extend(uses_given.then(|| "by the givens".into()));
    if clauses.is_empty() { "algebra".into() } else { clauses.join("; ") }
}

fn describe_rule(rule: &Rule) -> String {
    // A description may go on after a colon or a semicolon, to say more than a margin has room for.
    let text = if rule.name == "linearity" { rule.name } else { rule.description.trim_end_matches('.') };
    let text = text.split([':', ';']).next().unwrap_or(text);
    let first = text.split(' ').next().unwrap_or(text);
    let is_name = first.contains('\'');
    if is_name { text.to_owned() } else { first.to_lowercase() + &text[first.len()..] }
}
