//! `derivcheck test`

use super::args::Test;
use super::atomic_write::{WriteError, replace_file};
use super::file_reader::{ReadError, is_standard_input, read_utf8};
use super::inputs::{Source, SourceError, map_sources};
use super::output::{self, Status};
use crate::check::outcome::Verdict;
use crate::report::text::TextOptions;
use crate::report::{escape_path, format_count, snapshot};
use std::path::PathBuf;

#[derive(Debug, thiserror::Error)]
enum SnapshotError {
    #[error(transparent)]
    Source(#[from] SourceError),
    #[error(transparent)]
    Read(#[from] ReadError),
    #[error("can't write {}: {source}", escape_path(path))]
    Write { path: PathBuf, source: WriteError },
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Comparison {
    Unchanged,
    Changed,
    Missing,
    Written,
}

impl Comparison {
    const ALL: [Comparison; 4] = [Self::Unchanged, Self::Changed, Self::Missing, Self::Written];

    fn get_name(self) -> &'static str {
        ["unchanged", "changed", "missing", "written"][self as usize]
    }
}

pub fn run(args: &Test) -> Status {
    if args.files.paths.iter().any(|path| is_standard_input(path)) {
        return output::print_error("a snapshot lies beside its file, so `test` can't read standard input");
    }
    let options = TextOptions { colour: output::uses_colour(), ..TextOptions::default() };
    let (results, errors) = map_sources(&args.files, |source| compare_snapshot(source, args.update, options));
    let (comparisons, mut report): (Vec<Comparison>, String) = results.into_iter().flatten().unzip();
    let count = |kind| comparisons.iter().filter(|&&comparison| comparison == kind).count();
    let failed = count(Comparison::Changed) + count(Comparison::Missing) > 0;
    if failed {
        report += "help: to record these results, run `derivcheck test` again with --update\n";
    }
    let present = Comparison::ALL.into_iter().filter(|&kind| count(kind) > 0);
    let counts = present.map(|kind| format!("{} {}", count(kind), kind.get_name())).collect::<Vec<_>>().join(", ");
    report += &format!(
        "{}{}{counts}\n",
        format_count(comparisons.len(), "snapshot"),
        if counts.is_empty() { "" } else { ": " }
    );
    errors
        .iter()
        .map(output::print_error)
        .fold(output::write_stdout(&report).max(Status::failed_if(failed)), Status::max)
}

/// How a file compares with its snapshot, and what to say about it. A file with nothing to check needs no snapshot.
fn compare_snapshot(
    source: &Source,
    update: bool,
    options: TextOptions,
) -> Result<Option<(Comparison, String)>, SnapshotError> {
    let outcome = source.check_source(&source.path, false, false)?;
    let actual = snapshot::render_snapshot(&outcome);
    let path = source.path.with_added_extension("snap");
    let recorded = path.exists().then(|| read_utf8(&path).map(|stored| snapshot::decode_snapshot(&stored)));
    let [file, location] = [&source.path, &path].map(escape_path);
    let error = options.apply_colour(Verdict::Refuted, "error");
    Ok(Some(match recorded {
        None if actual.is_empty() => return Ok(None),
        Some(Ok(recorded)) if recorded == actual => (Comparison::Unchanged, String::new()),
        _ if update => {
            replace_file(&path, snapshot::encode_snapshot(&actual).as_bytes(), None)
                .map_err(|source| SnapshotError::Write { path, source })?;
            let warning = outcome.has_errors().then(|| {
                let label = options.apply_colour(Verdict::Conditional, "warning");
                format!("{label}: {file} has errors, which its snapshot now accepts: `derivcheck check` shows them\n")
            });
            (Comparison::Written, format!("wrote {location}\n{}", warning.unwrap_or_default()))
        }
        None => (Comparison::Missing, format!("{error}: {file} has no snapshot: {location} is missing\n")),
        Some(recorded) => {
            let difference = snapshot::render_difference(&recorded?, &actual, options);
            (Comparison::Changed, format!("{error}: {file} differs from its snapshot\n{difference}\n"))
        }
    }))
}
