//! `derivcheck check`

use super::args::{Check, CheckFormat};
use super::baseline::BaselineFile;
use super::fix::{self, FixReport};

use super::file_reader::is_standard_input;
use super::inputs::{SourceError, map_sources};
use super::output::{self, Status};
use crate::check::outcome::FileOutcome;

use crate::report::{github, html, json, sarif, text};

pub fn run(args: &Check) -> Status {
    if args.fix && args.files.paths.iter().any(|path| is_standard_input(path)) {
        return output::print_error("--fix can't write to standard input: pass --diff to see the fixes");
    }
    let baseline = match args.baseline.as_deref().map(|path| BaselineFile::open(path, args.update_baseline)).transpose()
    {
        Ok(baseline) => baseline,
        Err(error) => return output::print_error(error),
    };
    let fix_mode = args.fix.then_some(fix::Mode::Write).or(args.diff.then_some(fix::Mode::Diff));
    let (results, errors) = map_sources(&args.files, |source| {
        let name = if is_standard_input(&source.path) { &args.stdin_name } else { &source.path };
        let readings = args.explain || args.format == CheckFormat::Html;
        match fix_mode {
            Some(mode) => fix::fix_file(source, name, mode, |content, text| {
                source.check_text(name, text.to_owned(), content.has_errors, args.strict, readings)
            }),
            None => Ok((source.check_source(name, args.strict, readings)?, FixReport::default())),
        }
    });
    let mut errors: Vec<_> = errors.iter().map(SourceError::to_string).collect();
    let (mut files, mut fixes): (Vec<_>, Vec<_>) = results.into_iter().unzip();
    // A file that could not be read keeps its entries.
    let searched_paths = if errors.is_empty() { &args.files.paths[..] } else { &[] };
    errors.extend(fixes.iter_mut().filter_map(|fixes| fixes.error.take()).map(|error| error.to_string()));
    let baseline_report = baseline.map(|mut baseline| {
        if args.update_baseline
            && let Err(error) = baseline.update(&files, searched_paths)
        {
            errors.push(error.to_string());
        }
        baseline.apply(&mut files, searched_paths)
    });
    let written = output::write_stdout(&match args.diff {
        true => fixes.iter().map(|fixes| fixes.diff.as_str()).collect(),
        false => render_report(args, &files, &errors),
    });
    fix_mode.into_iter().for_each(|mode| fix::print_summary(&fixes, mode));
    baseline_report.iter().for_each(|report| report.print(args.verbose));
    let checked = Status::failed_if(files.iter().any(FileOutcome::has_errors));
    errors.iter().map(output::print_error).fold(written.max(checked), Status::max)
}

fn render_report(args: &Check, files: &[FileOutcome], errors: &[String]) -> String {
    let Check { verbose, explain, .. } = *args;
    match args.format {
        CheckFormat::Text => {
            text::render_files(files, text::TextOptions { colour: output::uses_colour(), verbose, explain })
        }
        CheckFormat::Json => json::render_files(files, errors),
        CheckFormat::Sarif => sarif::render_files(files, errors, verbose),
        CheckFormat::Github => github::render_files(files, errors, verbose),
        CheckFormat::Html => html::render_files(files, errors),
    }
}
