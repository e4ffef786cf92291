//! Compares a formula with the standard formulas that the text near it names.

mod edits;
mod entries;
mod evaluation;
mod expression;
mod lowering;
mod matching;
mod naming;
mod near_miss;
mod pattern;
#[cfg(test)]
mod tests;
mod view;

pub use naming::Mentions;
pub use view::Statement;

use super::code::Code;
use super::decide::{Decision, decide};
use super::outcome::{Applicability, Fix, Outcome, Verdict};
use crate::conventions::Convention;
use crate::elaborate::{self, Claim, Mode, Request};
use crate::hir::predicates;
use crate::syntax::{self, Macros, Relation, Span, Tree};
use crate::term::TermArena;
use entries::Entry;
use evaluation::Override;
use matching::{NamedPattern, collect_views, find_matches};
use naming::Proximity;
use near_miss::NearMiss;
use view::View;

/// The most nodes of a side that is compared.
const MAX_SIDE_SIZE: usize = 160;

/// A statement, and the document around it.
pub struct Comparison<'c> {
    pub statement: Statement<'c>,
    pub entries: &'c [(&'static Entry, Proximity)],
    pub text: &'c str,
    pub macros: &'c Macros,
    /// Whether the text around the statement uses this letter too.
    pub is_used_nearby: &'c dyn Fn(&str) -> bool,
}

impl Comparison<'_> {
    /// `tested` for a derived entry, a finding for a near miss, and otherwise `None`.
    pub fn compare(&self) -> Option<Outcome> {
        let sides = self.statement.left.into_iter().chain([self.statement.right]);
        let is_remainder = |node: &Tree| {
            predicates::split_call(node).is_some_and(|(head, _)| Convention::AsymptoticOrder.contains_some(head.name()))
        };
        if sides.clone().any(|side| {
            side.error().is_some()
                || predicates::size(side) > MAX_SIDE_SIZE
                || syntax::queries::any(side, &is_remainder)
        }) {
            return None;
        }
        let named = self
            .entries
            .iter()
            .flat_map(|&(entry, proximity)| entry.iter_patterns().map(move |found| (found, proximity)));
        let patterns: Vec<NamedPattern> = named.collect();
        let views = collect_views(self.statement, &patterns);
        let mut matches: Vec<_> = views.iter().flat_map(|view| find_matches(view, Override::None, &patterns)).collect();
        let is_scalar_match = !matches.is_empty();
        matches.retain(|found| found.has_same_products(Override::None));
        if !matches.is_empty() {
            if let Some(miss) = matches.iter().find_map(|found| near_miss::find_wrong_limit(found, self.text)) {
                return Some(self.report_near_miss(&miss));
            }
            let title = matches.iter().find(|found| found.confirms_statement())?.pattern.entry.title;
            return Some(Outcome::new(Verdict::Tested, format!("it is {title}, up to renaming")));
        }
        Some(self.report_near_miss(&near_miss::find_near_miss(
            &views,
            &patterns,
            is_scalar_match,
            self.is_used_nearby,
        )?))
    }

    fn report_near_miss(&self, miss: &NearMiss) -> Outcome {
        let title = miss.pattern.entry.title;
        let code = if miss.is_certain { Code::MisstatedFormula } else { Code::SuspectFormula };
        let mut outcome = Outcome::with_code(code, format!("this is one edit away from {title}"));
        outcome.error = miss.spans.first().map(|span| span.range());
        outcome.notes.push(format!("the standard form is `{}`", miss.pattern.variant.formula));
        let Some((fix, replacement, [written, corrected])) = self.build_fix(miss) else { return outcome };
        let old = miss.spans.first().and_then(|span| self.text.get(span.range())).unwrap_or_default();
        let [old, new] = [edits::strip_braces(old).unwrap_or(old), &replacement]
            .map(|latex| latex.split_whitespace().collect::<Vec<_>>().join(" "));
        outcome.reason = format!("{title} has `{new}` where this has `{old}`");
        outcome.fix = Some(fix);
        let request = Request {
            givens: &[],
            claim: Claim::Step(&written, Relation::Equal, &corrected),
            wrt: &[],
            mode: Mode::Document,
        };
        let find_counterexample = || {
            TermArena::scope(|terms| {
                match decide(terms, &elaborate::elaborate(terms, &request).ok()?.standard.problem) {
                    Decision::Refuted(counterexample) => Some(counterexample),
                    _ => None,
                }
            })
        };
        outcome.counterexample =
            crate::term::budget::run_phase(find_counterexample).ok().flatten().filter(|_| miss.is_certain);
        outcome
    }

    /// The fix, its new subexpression, and the edited side before and after. The edited source must match the entry.
    fn build_fix(&self, miss: &NearMiss) -> Option<(Fix, String, [Tree; 2])> {
        let Statement { left, right, .. } = self.statement;
        let edited = miss.spans.iter().copied().reduce(Span::to)?;
        let is_edited = |side: &&Tree| side.span.to(edited) == side.span;
        let side = [Some(right), left].into_iter().flatten().find(is_edited);
        let range = side.map_or(edited, |side| side.span).range();
        let latex = edits::write_latex(&miss.replacement, self.text)?;
        let unsigned = latex.trim_start_matches(['+', ' ']);
        let spellings = [unsigned.into(), format!("+ {unsigned}"), format!("({latex})"), format!(" {latex} ")];
        spellings.into_iter().find_map(|spelling: String| {
            let (mut text, mut end) = (String::new(), range.start);
            for span in &miss.spans {
                text += self.text.get(end..span.start)?;
                let is_argument = text.ends_with(['^', '_']) && spelling.len() > 1
                    || edits::strip_braces(self.text.get(span.range())?).is_some();
                text += &if is_argument { format!("{{{spelling}}}") } else { spelling.clone() };
                end = span.end;
            }
            text += self.text.get(end..range.end)?;
            let tree = syntax::parse(&text.replace('&', " "), 0, self.macros).into_tree();
            let statement = match (side, syntax::queries::single_link(&tree)) {
                (Some(side), _) if std::ptr::eq(side, right) => Statement { right: &tree, ..self.statement },
                (Some(_), _) => Statement { left: Some(&tree), ..self.statement },
                (None, link) => link.map(|(left, relation, right)| Statement { left: Some(left), relation, right })?,
            };
            let patterns = [(miss.pattern, Proximity::Passage)];
            let is_match = |view: &View| {
                find_matches(view, Override::None, &patterns)
                    .iter()
                    .any(|found| found.has_same_products(Override::None))
            };
            let is_valid = tree.error().is_none() && collect_views(statement, &patterns).iter().any(is_match);
            let fix = Fix { range: range.clone(), text, applicability: Applicability::Suggestion };
            is_valid.then(|| (fix, spelling, [side.unwrap_or(&tree).clone(), tree.clone()]))
        })
    }
}
