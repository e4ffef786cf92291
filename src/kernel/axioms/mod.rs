//! The rule set in `grammar/rules`, which the kernel trusts. `build.rs` reads it, so no run has to.

mod metavariables;
mod rule;

pub use rule::{Metavariable, Rule, RuleKind, Statement};

use crate::term::Op;
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

const RULE_KIND_COUNT: usize = RuleKind::BuiltIn as usize + 1;

struct RuleSet {
    rules: &'static [Rule],
    by_name: FxHashMap<&'static str, &'static Rule>,
    by_heading: Vec<[Vec<&'static Rule>; RULE_KIND_COUNT]>,
}

static RULE_SET: LazyLock<RuleSet> = LazyLock::new(|| {
    let compiled = include_bytes!(concat!(env!("OUT_DIR"), "/rules"));
    let rules: &[Rule] = postcard::from_bytes::<Vec<Rule>>(compiled).expect("build.rs wrote the rule book").leak();
    let mut by_heading = vec![[const { Vec::new() }; RULE_KIND_COUNT]; Op::COUNT];
    for (rule, head) in rules.iter().filter_map(|rule| Some((rule, rule.head?))) {
        by_heading[head as usize][rule.usage as usize].push(rule);
    }
    RuleSet { rules, by_name: rules.iter().map(|rule| (rule.name, rule)).collect(), by_heading }
});

pub fn get_all() -> &'static [Rule] {
    RULE_SET.rules
}

pub fn find_by_name(name: &str) -> Option<&'static Rule> {
    RULE_SET.by_name.get(name).copied()
}

/// The rules under a heading such as `[early Log]`, in the book's order.
#[inline]
pub fn find_by_heading(usage: RuleKind, head: Op) -> &'static [&'static Rule] {
    &RULE_SET.by_heading[head as usize][usage as usize]
}

/// A change in the parser or the elaborator must not silently change what the kernel trusts.
#[test]
fn the_elaborated_axioms_match_their_snapshot() {
    use crate::term::{TermArena, distributions};
    use std::fmt::Write;
    let mut dump = String::new();
    for rule in get_all().iter().filter(|rule| rule.usage != RuleKind::BuiltIn) {
        let Statement { from, to, conditions, metavariables, .. } = rule.statement().unwrap();
        let metavariables =
            metavariables.iter().enumerate().map(|(index, metavariable)| format!("?{index} = {}", metavariable.name));
        writeln!(
            dump,
            "{} ({})\n  from {from:?}\n  to   {to:?}",
            rule.name,
            metavariables.collect::<Vec<_>>().join(", ")
        )
        .unwrap();
        conditions.iter().for_each(|condition| writeln!(dump, "  if   {condition:?}").unwrap());
    }
    TermArena::scope(|terms| {
        for distribution in distributions::list_all(terms) {
            let rank = distributions::find(distribution.name()).unwrap().rank("x");
            let support = distributions::build_support(terms, distribution).unwrap();
            let point = terms.symbol("x", crate::term::Role::Value, support.shape(), false);
            let conditions = distributions::parameter_conditions(terms, distribution).unwrap();
            writeln!(dump, "{distribution:?} of rank {rank}\n  if      {conditions:?}\n  support {support:?}").unwrap();
            let fields = [
                ("density", distributions::build_density(terms, distribution, point)),
                ("mean", distributions::build_mean(terms, distribution)),
                ("variance", distributions::build_variance(terms, distribution)),
                ("mgf", distributions::build_mgf(terms, distribution, terms.scalar("t"))),
            ];
            fields
                .iter()
                .filter_map(|(key, value)| Some((key, (*value)?)))
                .for_each(|(key, value)| writeln!(dump, "  {key} {value:?}").unwrap());
        }
    });
    insta::with_settings!({snapshot_path => "../../../tests/all/snapshots", prepend_module_to_snapshot => false}, {
        insta::assert_snapshot!("axioms", dump);
    });
}
