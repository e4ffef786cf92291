//! Elaborates the rule book and the distributions with the crate's own parser, so that the kernel needs only terms.

// Only a part of these modules is needed to read rules.
#![allow(dead_code, unused_imports)]

#[path = "src/conventions.rs"]
mod conventions;
#[path = "src/elaborate/mod.rs"]
mod elaborate;
#[path = "src/kernel/axioms/rule.rs"]
mod rule;
#[path = "src/syntax/mod.rs"]
mod syntax;
#[path = "src/term/mod.rs"]
mod term;

use rule::{Guard, PackedStatement, Rule, RuleKind};
use serde::de::{DeserializeOwned, value};
use std::error::Error;
use std::path::PathBuf;
use term::distributions::{CompiledDistribution, Distribution, Field};
use term::{Op, Role, Shape, Template, Term, TermArena};

type Outcome<T> = Result<T, Box<dyn Error>>;

const CHAPTERS: [&str; 13] = [
    "kernel",
    "algebra",
    "powers",
    "logs",
    "order",
    "sums",
    "matrices",
    "calculus",
    "limits",
    "integrals",
    "optimisation",
    "special",
    "probability",
];

fn main() -> Outcome<()> {
    println!("cargo::rerun-if-changed=grammar/rules");
    let mut rules = Vec::new();
    for chapter in CHAPTERS {
        let path = format!("grammar/rules/{chapter}.rules");
        let text: &str = std::fs::read_to_string(&path)?.leak();
        for (heading, body) in text.split("\n[").skip(1).filter_map(|section| section.split_once(']')) {
            for entry in body.split("\nrule ").skip(1) {
                match compile(chapter, heading, entry) {
                    Ok(rule) => rules.push(rule),
                    Err(why) => {
                        println!("cargo::error={path}: rule {}: {why}", entry.split(' ').next().unwrap_or(entry))
                    }
                }
            }
        }
    }
    let distributions =
        term::distributions::DISTRIBUTIONS.iter().map(compile_distribution).collect::<Outcome<Vec<_>>>()?;
    let output_directory = PathBuf::from(std::env::var("OUT_DIR")?);
    std::fs::write(output_directory.join("rules"), postcard::to_vec(&rules)?)?;
    std::fs::write(output_directory.join("distributions"), postcard::to_vec(&distributions)?)?;
    println!("cargo::rustc-cfg=has_compiled_tables");
    Ok(())
}

fn compile_distribution(distribution: &Distribution) -> Outcome<CompiledDistribution> {
    let (terms, shapes) = (TermArena::permanent(), distribution.shapes());
    let compile_field = |field: &Field| -> Outcome<&'static [u8]> {
        let (variable, formula) = match field.key {
            "names" | "shapes" | "short" => return Ok(&[]),
            "density" | "where" => (Some("x"), field.text.to_owned()),
            "mgf" => (Some("t"), field.text.to_owned()),
            "on" | "counting" => (None, format!("int_{{y in {}}} 1", field.text)),
            _ => (None, field.text.to_owned()),
        };
        let parameters: Vec<&str> = distribution.parameters.iter().copied().chain(variable).collect();
        let template = elaborate::elaborate_template(&parameters, &shapes, &formula).and_then(Template::pack);
        let template =
            template.ok_or_else(|| format!("the field `{}` of {} was not elaborated", field.key, distribution.name))?;
        Ok(postcard::to_vec(&template)?.leak())
    };
    let read_symbol = |name: &&str| {
        Ok(elaborate::elaborate_literal(terms, &shapes, name).map_err(|error| error.source_message.message)?.claim)
    };
    let symbols = distribution.parameters.iter().map(read_symbol).collect::<Outcome<Vec<_>>>()?;
    let generic = terms
        .make_named(Op::Distribution, distribution.name, &symbols)
        .pack()
        .ok_or("a law has too many parameters")?;
    Ok((postcard::to_vec(&generic)?.leak(), distribution.fields.iter().map(compile_field).collect::<Outcome<_>>()?))
}

/// The variant with this name.
fn variant<T: DeserializeOwned>(name: &str) -> Result<T, value::Error> {
    T::deserialize(value::StrDeserializer::new(name))
}

fn compile(chapter: &'static str, heading: &str, entry: &'static str) -> Outcome<Rule> {
    let (usage, head) = heading.split_once(' ').map_or((heading, None), |(usage, head)| (usage, Some(head)));
    let (title, text) = entry.split_once('\n').ok_or("it has no statement")?;
    let (name, description) = title.split_once(' ').ok_or("it has no description")?;
    let lines = text.lines().map(str::trim_ascii).filter(|line| !line.is_empty() && !line.starts_with('#'));
    let mut lines: Vec<&str> = lines.collect();
    lines.sort_by_key(|line| {
        let word = line.split(' ').next().unwrap_or(line);
        ["if", "when", "for"].contains(&word) || variant::<Guard>(word).is_ok()
    });
    let mut rule = Rule {
        name,
        chapter,
        description: description.trim().trim_matches('"'),
        usage: variant(usage)?,
        head: head.map(variant).transpose()?,
        text: lines.join("\n").leak(),
        heads: Default::default(),
        packed: &[],
        statement: Default::default(),
    };
    if rule.usage != RuleKind::BuiltIn {
        let (from, statement) = statement(&rule)?;
        (rule.heads, rule.packed) = (from.heads(), postcard::to_vec(&statement)?.leak());
    }
    Ok(rule)
}

/// With its left side.
fn statement(rule: &Rule) -> Outcome<(Term<'static>, PackedStatement)> {
    let terms = TermArena::permanent();
    let givens = [rule.declarations(), rule.conditions()].concat();
    let literal =
        elaborate::elaborate_literal(terms, &givens, rule.formula()).map_err(|error| error.source_message.message)?;
    let whole = any_domain(terms, terms.make(Op::Tuple, &[literal.claim, terms.make(Op::Tuple, &literal.conditions)]));
    let mut symbols = whole.find_all(Op::Symbol);
    for symbol in symbols.clone() {
        if let Shape::Matrix(rows, columns) = symbol.shape() {
            let sizes = [rows, columns].into_iter().flat_map(|size| size.find_all(Op::Symbol));
            sizes.for_each(|size| symbols.extend((!symbols.contains(&size)).then_some(size)));
        }
    }
    let whole = terms.with_metavariables(whole, &symbols);
    let (claim, conditions) = (whole.args()[0], whole.args()[1]);
    let (from, to) = match claim.view() {
        (Op::Eq | Op::Iff, &[from, to])
            if !matches!(rule.usage, RuleKind::Sign | RuleKind::Bound | RuleKind::Goal | RuleKind::Lemma) =>
        {
            (from, to)
        }
        _ => (claim, terms.make(Op::True, &[])),
    };
    let metavariables =
        symbols.iter().map(|&symbol| Ok((symbol.name(), guards(rule, symbol)?))).collect::<Outcome<_>>()?;
    let present: Vec<usize> = from.find_all(Op::Metavariable).iter().map(|metavariable| metavariable.index()).collect();
    let chosen = (0..symbols.len()).filter(|index| !present.contains(index)).collect();
    let variables = terms.with_metavariables(terms.make(Op::Tuple, &symbols), &symbols);
    let whole = terms.make(Op::Tuple, &[from, to, conditions, variables]).pack().ok_or("a number in it is too long")?;
    Ok((from, PackedStatement { whole, metavariables, chosen }))
}

fn guards(rule: &Rule, symbol: Term<'_>) -> Outcome<Vec<Guard>> {
    // A set of scalars is how a rule says "any set".
    let mut guards = Vec::from_iter((symbol.role() == Some(Role::Set) && symbol.is_scalar()).then_some(Guard::Any));
    for line in rule.text.lines().skip(1) {
        let (word, names) = line.split_once(' ').unwrap_or((line, ""));
        if !["if", "when", "for"].contains(&word) {
            let guard: Guard = variant(word)?;
            guards.extend(names.split([',', ';']).any(|name| name.trim() == symbol.name()).then_some(guard));
        }
    }
    Ok(guards)
}

/// Where a rule leaves the domain of a variable unsaid, it holds over any: `domain`, or `S` for a relation.
fn any_domain<'a>(terms: &TermArena<'a>, term: Term<'a>) -> Term<'a> {
    terms.map(term, &mut |part, _| {
        let name = match part.view() {
            (Op::Derivative, &[_, point]) if point.op() == Op::Symbol && point.name() == "x" => "domain",
            (Op::Limit, &[f, point]) if f.domain().op() == Op::Reals && point.name() != "c" => "domain",
            (Op::Proportional | Op::UpToConstant | Op::Convex, _) => "S",
            _ => return None,
        };
        let domain = terms.symbol(name, Role::Set, part.domain().domain().shape(), false);
        let widened = |&arg: &Term<'a>| match arg.op() {
            Op::Lambda => terms.raw_lambda(arg.name(), domain, any_domain(terms, arg.body())),
            _ => any_domain(terms, arg),
        };
        Some(terms.rebuild(part, &part.args().iter().map(widened).collect::<Vec<_>>()))
    })
}
