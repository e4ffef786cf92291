//! The steps of a proved claim, for an export.

use crate::elaborate::{self, Claim, Mode, Request};
use crate::rewrite;
use crate::syntax::{self, Macros, Tree};
use crate::term::{Problem, TermArena};

/// Each step of a claim whose verdict is `proved`, in the first reading that has a proof.
pub fn collect_proved_steps<'a>(
    terms: &'a TermArena<'a>,
    text: &str,
    givens: &[&str],
    wrt: &[&str],
) -> Option<Vec<Problem<'a>>> {
    let tree = syntax::parse(text, 0, &Macros::default()).into_tree();
    let trees = [givens, wrt].map(|texts| texts.iter().map(|text| syntax::parse_statement(text)).collect::<Vec<_>>());
    let [givens, wrt]: [Vec<&Tree>; 2] = trees.each_ref().map(|trees| trees.iter().collect());
    let prove = |claim| {
        let interpretations =
            elaborate::elaborate(terms, &Request { givens: &givens, claim, wrt: &wrt, mode: Mode::Strict }).ok()?;
        let mut problems =
            [interpretations.standard].into_iter().chain(interpretations.others).map(|reading| reading.problem);
        problems.find(|problem| rewrite::prove(terms, problem).is_ok())
    };
    let steps: Vec<_> = tree.links().map(|link| Claim::Step(link.left, link.relation, link.right)).collect();
    if steps.is_empty() { Some(vec![prove(Claim::Whole(&tree))?]) } else { steps.into_iter().map(prove).collect() }
}
