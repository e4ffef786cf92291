//! Tests of the binary and the public API. Internals are tested beside their code.

mod baseline;
mod batch;
mod commands;
mod coq;
mod derivations;
mod derive;
mod editor;
mod explain;
mod fix;
mod grade;
mod graph;
mod library;
mod limits;
mod lsp;
mod mathematics;
mod notation;
mod projects;
mod prose;
mod reports;
mod shorthand;
mod slips;
mod snapshots;
mod solve;
mod support;
