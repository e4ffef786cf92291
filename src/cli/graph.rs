//! `derivcheck graph`

use super::args::{Files, Graph, GraphFormat};
use super::inputs;
use super::output::{self, Status};
use crate::report::{escape_path, graph};

pub fn run(args: &Graph) -> Status {
    if args.file.is_dir() {
        return output::print_error(format!("{} is a directory, and a graph is of one file", escape_path(&args.file)));
    }
    let (givens, decoding) = (args.givens.clone(), args.decoding.clone());
    let file = Files { paths: vec![args.file.clone()], givens, decoding, ..Files::default() };
    let (files, errors) = inputs::map_sources(&file, |source| source.check_source(&source.path, false, false));
    let statuses = files.iter().map(|file| {
        let written = output::write_stdout(&match args.format {
            GraphFormat::Dot => graph::render_dot(file),
            GraphFormat::Mermaid => graph::render_mermaid(file),
        });
        written.max(Status::failed_if(file.has_errors()))
    });
    statuses.chain(errors.iter().map(output::print_error)).fold(Status::Success, Status::max)
}
