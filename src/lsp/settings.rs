//! What the editor says about itself and its files.

use crate::document::Format;
use percent_encoding::percent_decode_str;
use serde::Deserialize;
use serde_json::Value;
use std::path::PathBuf;

/// The `initializationOptions`, and what the editor can do.
#[derive(Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub given: Vec<String>,
    pub strict: bool,
    /// Whether to mark the steps that are only tested or unknown.
    pub(super) notes: bool,
    /// The directories of the workspace.
    #[serde(skip)]
    pub directories: Vec<PathBuf>,
    #[serde(skip)]
    pub(super) shows_markdown: bool,
    #[serde(skip)]
    pub(super) takes_versioned_edits: bool,
    #[serde(skip)]
    pub(super) watches_files: bool,
    #[serde(skip)]
    pub(super) refreshes_hints: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Settings {
            given: Vec::new(),
            strict: false,
            notes: true,
            directories: Vec::new(),
            shows_markdown: false,
            takes_versioned_edits: false,
            watches_files: false,
            refreshes_hints: false,
        }
    }
}

impl Settings {
    /// From the parameters of `initialize`.
    pub(super) fn new(params: &Value) -> serde_json::Result<Settings> {
        let options = match &params["initializationOptions"] {
            Value::Null => Settings::default(),
            options => Settings::deserialize(options)?,
        };
        let workspaces = params["workspaceFolders"].as_array().into_iter().flatten().map(|directory| &directory["uri"]);
        let uris = workspaces.chain([&params["rootUri"]]).filter_map(Value::as_str);
        let (document, workspace) = (&params["capabilities"]["textDocument"], &params["capabilities"]["workspace"]);
        let mut hover_formats = document["hover"]["contentFormat"].as_array().into_iter().flatten();
        Ok(Settings {
            directories: uris.map(convert_to_path).collect(),
            shows_markdown: hover_formats.any(|format| format == "markdown"),
            takes_versioned_edits: workspace["workspaceEdit"]["documentChanges"] == true,
            watches_files: workspace["didChangeWatchedFiles"]["dynamicRegistration"] == true,
            refreshes_hints: workspace["inlayHint"]["refreshSupport"] == true,
            ..options
        })
    }
}

/// `uri` need not be percent-encoded.
fn convert_to_path(uri: &str) -> PathBuf {
    let (scheme, rest) = uri.split_once(':').unwrap_or(("file", uri));
    let path = rest.strip_prefix("//").map_or(rest, |rest| rest.trim_start_matches(|character| character != '/'));
    // A notebook's cell has a fragment. In the URI of a file, a raw `#` is part of the name.
    let path = if scheme == "file" { path } else { path.split(['?', '#']).next().unwrap_or(path) };
    let path = percent_decode_str(path).decode_utf8_lossy();
    // On Windows the path is `/c:/notes`.
    path.strip_prefix('/').filter(|_| cfg!(windows)).unwrap_or(&path).into()
}

/// The path under which to check a document. For an unsaved file or a notebook's cell, `language` gives the extension.
pub(super) fn get_document_path(uri: &str, language: &str) -> PathBuf {
    let path = convert_to_path(uri);
    match (Format::of(&path.to_string_lossy()), language) {
        (Format::Markdown, "latex" | "tex" | "plaintex") => path.with_added_extension("tex"),
        (Format::Markdown, "deriv") => path.with_added_extension("deriv"),
        (Format::Notebook, "markdown") => path.with_added_extension("md"),
        _ => path,
    }
}
