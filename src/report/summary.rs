//! How many steps got each verdict, and what would decide the most of the rest.

use crate::check::outcome::{FileOutcome, Step, Verdict};
use std::collections::BTreeMap;

const MAX_SUGGESTIONS: usize = 5;

/// The count of every verdict, in the order of [`Verdict::ALL`].
pub(super) fn count_verdicts<'f>(steps: impl IntoIterator<Item = &'f Step>) -> [(Verdict, usize); 6] {
    let mut counts = Verdict::ALL.map(|verdict| (verdict, 0));
    for step in steps {
        counts[step.outcome.verdict as usize].1 += 1;
    }
    counts
}

pub(super) fn iter_steps(files: &[FileOutcome]) -> impl Iterator<Item = &Step> {
    files.iter().flat_map(|file| &file.steps)
}

/// `1 step`, `2 steps`
pub fn format_count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `line 3`, `lines 3, 8`, or nothing if there are none.
pub fn format_line_numbers<'n>(numbers: impl IntoIterator<Item = &'n usize>) -> Option<String> {
    match &Vec::from_iter(numbers.into_iter().map(usize::to_string))[..] {
        [] => None,
        [only] => Some(format!("line {only}")),
        several => Some(format!("lines {}", several.join(", "))),
    }
}

/// `7 steps in 2 files`
pub(super) fn describe_totals(files: &[FileOutcome]) -> String {
    format!("{} in {}", format_count(iter_steps(files).count(), "step"), format_count(files.len(), "file"))
}

/// `5 proved, 2 refuted`, with each part passed through `colourize`.
pub(super) fn format_verdict_counts(
    verdict_counts: [(Verdict, usize); 6],
    colourize: impl Fn(Verdict, String) -> String,
) -> String {
    let present = verdict_counts.into_iter().filter(|&(_, count)| count > 0);
    present
        .map(|(verdict, count)| colourize(verdict, format!("{count} {}", verdict.name())))
        .collect::<Vec<_>>()
        .join(", ")
}

/// `; 60% of the 5 derived steps are decided`, or nothing if all are.
pub(super) fn describe_coverage(verdict_counts: [(Verdict, usize); 6]) -> String {
    let count_steps = |verdict: Verdict| verdict_counts[verdict as usize].1;
    let derived_count = verdict_counts.iter().map(|(_, count)| count).sum::<usize>() - count_steps(Verdict::Assumed);
    match count_steps(Verdict::Unknown) {
        0 => String::new(),
        undecided_count => {
            let percentage = 100 * (derived_count - undecided_count) / derived_count;
            format!("; {percentage}% of {} decided", format_count(derived_count, "derived step"))
        }
    }
}

/// The missing macros and facts that block the most steps, with how many.
pub(super) fn rank_suggestions(files: &[FileOutcome]) -> Vec<(&str, usize)> {
    let mut counts = BTreeMap::new();
    for suggestion in files.iter().flat_map(|file| &file.suggestions) {
        *counts.entry(suggestion.as_str()).or_default() += 1;
    }
    let mut suggestions: Vec<_> = counts.into_iter().collect();
    suggestions.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    suggestions.truncate(MAX_SUGGESTIONS);
    suggestions
}
