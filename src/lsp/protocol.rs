//! The messages that hold a URI, which `lsp_types` would reject if it has a raw bracket, space or non-ASCII character.
//! Editors differ in what they percent-encode, so a URI is not validated, and is sent back unchanged.

use lsp_types::{Diagnostic, TextEdit};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The `textDocument` of any incoming message.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TextDocument {
    pub uri: String,
    pub version: Option<i32>,
    #[serde(default)]
    pub language_id: String,
    #[serde(default)]
    pub text: String,
}

#[derive(Clone, Serialize)]
pub struct VersionedUri {
    pub uri: String,
    pub version: i32,
}

#[derive(Serialize)]
pub struct PublishDiagnosticsParams {
    pub uri: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub version: Option<i32>,
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Serialize)]
pub struct CodeAction {
    /// Its `edit` is `None`.
    #[serde(flatten)]
    pub action: lsp_types::CodeAction,
    pub edit: WorkspaceEdit,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub enum WorkspaceEdit {
    Changes(BTreeMap<String, Vec<TextEdit>>),
    DocumentChanges([TextDocumentEdit; 1]),
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TextDocumentEdit {
    pub text_document: VersionedUri,
    pub edits: Vec<TextEdit>,
}
