//! `derivcheck rules`

use super::output::{self, Status};
use crate::kernel::axioms::{self, Rule};
use crate::report::rules::render_listing;

pub fn run(query: Option<&str>) -> Status {
    let query = query.unwrap_or_default().to_lowercase();
    let matches = |rule: &&Rule| {
        rule.chapter == query || rule.name.contains(&query) || rule.description.to_lowercase().contains(&query)
    };
    let rules = axioms::find_by_name(&query)
        .map_or_else(|| axioms::get_all().iter().filter(matches).collect(), |rule| vec![rule]);
    match rules.is_empty() {
        true => output::print_error(format!("no rule matches `{query}`; `derivcheck rules` lists them all")),
        false => output::write_stdout(&render_listing(&rules)),
    }
}
