//! The protocol's state: it consumes messages and check results, and produces messages and jobs. It does no I/O.

use super::job::{CheckResult, Job};
use super::protocol::{PublishDiagnosticsParams, TextDocument, VersionedUri};
use super::responses::{INSERTION_KIND, Responses, SOURCE};
use super::settings::{self, Settings};
use crate::check::StepCache;
use crate::report::escape_controls;
use lsp_server::{ErrorCode, Message, Notification, Request, RequestId, Response};
use lsp_types::notification::{
    DidChangeTextDocument, DidChangeWatchedFiles, DidCloseTextDocument, DidOpenTextDocument, DidSaveTextDocument,
    Initialized, LogMessage, Notification as _, PublishDiagnostics,
};
use lsp_types::request::{
    CodeActionRequest, HoverRequest, Initialize, InlayHintRefreshRequest, InlayHintRequest, RegisterCapability,
    Request as _, Shutdown,
};
use lsp_types::{
    CodeActionKind, CodeActionOptions, CodeActionTriggerKind, Diagnostic, DiagnosticSeverity,
    DidChangeWatchedFilesRegistrationOptions, FileSystemWatcher, InitializeResult, LogMessageParams, MessageType,
    OneOf, Position, Range, Registration, RegistrationParams, ServerCapabilities, ServerInfo,
    TextDocumentContentChangeEvent, TextDocumentSyncKind, TextDocumentSyncOptions,
};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::path::PathBuf;
use std::sync::Arc;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Phase {
    #[default]
    Starting,
    Running,
    ShutDown,
}

enum PendingRequest {
    Hover(Position),
    /// A derivation is costly, so it is offered only when the user asks, and not at each move of the cursor.
    Actions {
        range: Range,
        offers_derivation: bool,
    },
    InlayHints(Range),
}

enum State {
    /// Requests wait for the check of the text that they refer to.
    Stale(Vec<(RequestId, PendingRequest)>),
    Checked(Option<Box<Responses>>),
}

struct Document {
    id: VersionedUri,
    path: PathBuf,
    text: String,
    revision: u64,
    state: State,
}

#[derive(Default)]
pub struct Server {
    pub outbox: Vec<Message>,
    phase: Phase,
    settings: Arc<Settings>,
    documents: Vec<Document>,
    revision: u64,
    /// The revision that is being checked.
    running_revision: Option<u64>,
    cache: Arc<StepCache>,
    request_count: i32,
}

/// The files that may hold a project's settings or macros.
const WATCHED_FILES: &str = "**/*.{toml,tex,sty,cls,yml,yaml,json,md,qmd,Rmd,rst,txt,html,js,py}";

#[derive(Debug, thiserror::Error)]
enum ProtocolError {
    #[error(transparent)]
    InvalidParams(#[from] serde_json::Error),
    #[error("in the options: {0}")]
    InvalidOptions(#[source] serde_json::Error),
    #[error("the server takes a document's whole text, not a part")]
    IncrementalChange,
    #[error("initialize comes first")]
    NotInitialized,
    #[error("the server is shut down")]
    ShutDown,
    #[error("{method} is not supported")]
    UnsupportedMethod { method: String },
    #[error("the document has changed")]
    ContentModified,
}

impl ProtocolError {
    fn get_code(&self) -> ErrorCode {
        match self {
            Self::InvalidParams(_) | Self::InvalidOptions(_) | Self::IncrementalChange => ErrorCode::InvalidParams,
            Self::NotInitialized => ErrorCode::ServerNotInitialized,
            Self::ShutDown => ErrorCode::InvalidRequest,
            Self::UnsupportedMethod { .. } => ErrorCode::MethodNotFound,
            Self::ContentModified => ErrorCode::ContentModified,
        }
    }
}

fn parse_document(params: &Value) -> serde_json::Result<TextDocument> {
    TextDocument::deserialize(&params["textDocument"])
}

fn build_initialize_result() -> InitializeResult {
    let synchronization = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::FULL),
        save: Some(true.into()),
        ..Default::default()
    };
    let code_action_kinds = Some(vec![CodeActionKind::QUICKFIX, INSERTION_KIND]);
    InitializeResult {
        capabilities: ServerCapabilities {
            text_document_sync: Some(synchronization.into()),
            hover_provider: Some(true.into()),
            code_action_provider: Some(CodeActionOptions { code_action_kinds, ..Default::default() }.into()),
            inlay_hint_provider: Some(OneOf::Left(true)),
            ..Default::default()
        },
        server_info: Some(ServerInfo { name: SOURCE.into(), version: Some(env!("CARGO_PKG_VERSION").into()) }),
    }
}

impl Server {
    pub fn is_shut_down(&self) -> bool {
        self.phase == Phase::ShutDown
    }

    pub fn handle_message(&mut self, message: Message) {
        match message {
            Message::Request(request) => {
                if let Err(error) = self.handle_request(&request) {
                    self.send_error(request.id, error);
                }
            }
            Message::Notification(Notification { method, params }) if self.phase == Phase::Running => {
                if let Err(error) = self.handle_notification(&method, params) {
                    let params = LogMessageParams { typ: MessageType::ERROR, message: format!("in {method}: {error}") };
                    self.send_notification(LogMessage::METHOD, params);
                }
                // Its result would be discarded.
                if self.running_revision.is_some_and(|running_revision| {
                    self.documents.iter().all(|document| document.revision != running_revision)
                }) {
                    self.cache.set_cancelled(true);
                }
            }
            _ => {}
        }
    }

    /// The document that changed last, unless a check is under way.
    pub fn start_next_job(&mut self) -> Option<Job> {
        let stale = self.documents.iter().filter_map(|document| match &document.state {
            State::Stale(pending) => Some((document, pending)),
            State::Checked(_) => None,
        });
        let (Document { path, text, revision, .. }, pending) =
            stale.max_by_key(|(document, _)| document.revision).filter(|_| self.running_revision.is_none())?;
        let explains = pending.iter().any(|(_, request)| {
            matches!(request, PendingRequest::Hover(_) | PendingRequest::Actions { offers_derivation: true, .. })
        });
        self.running_revision = Some(*revision);
        self.cache.set_cancelled(false);
        Some(Job {
            path: path.clone(),
            text: text.clone(),
            settings: self.settings.clone(),
            explains,
            cache: self.cache.clone(),
            revision: *revision,
        })
    }

    /// Publishes a check, unless its document has changed or was closed since.
    pub fn finish_job(&mut self, job: &Job, result: CheckResult) {
        self.running_revision = None;
        let Some(index) = self.documents.iter().position(|document| document.revision == job.revision) else { return };
        let mut diagnostics = Vec::from_iter(result.as_ref().err().map(|error| Diagnostic {
            severity: Some(DiagnosticSeverity::ERROR),
            source: Some(SOURCE.into()),
            message: escape_controls(&error.to_string()).into(),
            ..Diagnostic::default()
        }));
        let responses = result.ok().flatten().map(|file| Box::new(Responses::new(file, job.explains)));
        diagnostics.extend(responses.iter().flat_map(|responses| responses.build_diagnostics(&self.settings)));
        let VersionedUri { uri, version } = self.documents[index].id.clone();
        let params = PublishDiagnosticsParams { uri, version: Some(version), diagnostics };
        self.send_notification(PublishDiagnostics::METHOD, params);
        if let State::Stale(pending) = std::mem::replace(&mut self.documents[index].state, State::Checked(responses)) {
            pending.into_iter().for_each(|(id, request)| self.queue_request(index, id, request));
        }
    }

    fn handle_request(&mut self, Request { id, method, params }: &Request) -> Result<(), ProtocolError> {
        let range = || Range::deserialize(&params["range"]);
        let request = match (self.phase, method.as_str()) {
            (Phase::Starting, Initialize::METHOD) => {
                self.settings = Arc::new(Settings::new(params).map_err(ProtocolError::InvalidOptions)?);
                self.phase = Phase::Running;
                self.send_response(id.clone(), build_initialize_result());
                return Ok(());
            }
            (Phase::Starting, _) => return Err(ProtocolError::NotInitialized),
            (Phase::ShutDown, _) => return Err(ProtocolError::ShutDown),
            (_, Shutdown::METHOD) => {
                (0..self.documents.len()).for_each(|index| self.cancel_requests(index));
                self.documents.clear();
                self.phase = Phase::ShutDown;
                self.send_response(id.clone(), Value::Null);
                return Ok(());
            }
            (_, HoverRequest::METHOD) => PendingRequest::Hover(Position::deserialize(&params["position"])?),
            (_, CodeActionRequest::METHOD) => {
                let is_selected =
                    |kind: &Value| kind.as_str().is_some_and(|kind| INSERTION_KIND.as_str().starts_with(kind));
                let trigger_kind = CodeActionTriggerKind::deserialize(&params["context"]["triggerKind"]).ok();
                let offers_derivation = trigger_kind != Some(CodeActionTriggerKind::AUTOMATIC)
                    && params["context"]["only"].as_array().is_none_or(|kinds| kinds.iter().any(is_selected));
                PendingRequest::Actions { range: range()?, offers_derivation }
            }
            (_, InlayHintRequest::METHOD) => PendingRequest::InlayHints(range()?),
            _ => return Err(ProtocolError::UnsupportedMethod { method: method.clone() }),
        };
        match self.find_document(&parse_document(params)?.uri) {
            Some(index) => self.queue_request(index, id.clone(), request),
            None => self.send_response(id.clone(), Value::Null),
        }
        Ok(())
    }

    fn handle_notification(&mut self, method: &str, params: Value) -> Result<(), ProtocolError> {
        match method {
            Initialized::METHOD if self.settings.watches_files => {
                let watchers = vec![FileSystemWatcher { glob_pattern: String::from(WATCHED_FILES).into(), kind: None }];
                let registrations = vec![Registration {
                    id: "project".into(),
                    method: DidChangeWatchedFiles::METHOD.into(),
                    register_options: Some(serde_json::to_value(DidChangeWatchedFilesRegistrationOptions {
                        watchers,
                    })?),
                }];
                self.send_request(RegisterCapability::METHOD, RegistrationParams { registrations });
            }
            DidOpenTextDocument::METHOD => {
                let opened = parse_document(&params)?;
                self.close_document(&opened.uri);
                self.revision += 1;
                self.documents.push(Document {
                    path: settings::get_document_path(&opened.uri, &opened.language_id),
                    id: VersionedUri { uri: opened.uri, version: opened.version.unwrap_or_default() },
                    text: opened.text,
                    revision: self.revision,
                    state: State::Stale(Vec::new()),
                });
            }
            DidChangeTextDocument::METHOD => self.apply_change(&params)?,
            DidCloseTextDocument::METHOD => {
                let uri = parse_document(&params)?.uri;
                self.close_document(&uri);
                let params = PublishDiagnosticsParams { uri, version: None, diagnostics: Vec::new() };
                self.send_notification(PublishDiagnostics::METHOD, params);
            }
            // What was saved may hold macros or givens that any other document uses.
            DidSaveTextDocument::METHOD | DidChangeWatchedFiles::METHOD => {
                (0..self.documents.len()).for_each(|index| self.invalidate_document(index));
                // An editor asks again by itself only when the document's own text changes.
                if self.settings.refreshes_hints && !self.documents.is_empty() {
                    self.send_request(InlayHintRefreshRequest::METHOD, Value::Null);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn apply_change(&mut self, params: &Value) -> Result<(), ProtocolError> {
        let changed = parse_document(params)?;
        let mut changes = Vec::<TextDocumentContentChangeEvent>::deserialize(&params["contentChanges"])?;
        let (index, change) = (self.find_document(&changed.uri), changes.pop());
        let (Some(index), Some(change)) = (index, change) else { return Ok(()) };
        if change.range.is_some() {
            return Err(ProtocolError::IncrementalChange);
        }
        self.cancel_requests(index);
        self.invalidate_document(index);
        (self.documents[index].text, self.documents[index].id.version) =
            (change.text, changed.version.unwrap_or_default());
        Ok(())
    }

    fn find_document(&self, uri: &str) -> Option<usize> {
        self.documents.iter().position(|document| document.id.uri == uri)
    }

    fn close_document(&mut self, uri: &str) {
        if let Some(index) = self.find_document(uri) {
            self.cancel_requests(index);
            self.documents.remove(index);
        }
    }

    fn invalidate_document(&mut self, index: usize) {
        self.revision += 1;
        let document = &mut self.documents[index];
        document.revision = self.revision;
        if matches!(document.state, State::Checked(_)) {
            document.state = State::Stale(Vec::new());
        }
    }

    /// Their positions refer to an outdated text.
    fn cancel_requests(&mut self, index: usize) {
        let State::Stale(pending) = &mut self.documents[index].state else { return };
        for (id, _) in std::mem::take(pending) {
            self.send_error(id, ProtocolError::ContentModified);
        }
    }

    fn queue_request(&mut self, index: usize, id: RequestId, request: PendingRequest) {
        let Document { id: document, state, .. } = &mut self.documents[index];
        let needs_proofs = match (&state, &request) {
            (State::Checked(Some(responses)), PendingRequest::Hover(_)) => !responses.explains,
            (State::Checked(Some(responses)), PendingRequest::Actions { range, offers_derivation: true }) => {
                responses.lacks_proof(range.start)
            }
            _ => false,
        };
        if needs_proofs {
            *state = State::Stale(Vec::new());
        }
        let response = match (state, request) {
            (State::Stale(pending), request) => return pending.push((id, request)),
            (State::Checked(None), _) => Response::new_ok(id, ()),
            (State::Checked(Some(responses)), PendingRequest::Hover(position)) => {
                Response::new_ok(id, responses.build_hover(position, &self.settings))
            }
            (State::Checked(Some(responses)), PendingRequest::InlayHints(range)) => {
                Response::new_ok(id, responses.build_inlay_hints(range))
            }
            (State::Checked(Some(responses)), PendingRequest::Actions { range, offers_derivation }) => {
                let mut actions = responses.build_quick_fixes(range, document, &self.settings);
                if offers_derivation {
                    actions.extend(responses.build_insertion(range.start, document, &self.settings));
                }
                Response::new_ok(id, actions)
            }
        };
        self.outbox.push(response.into());
    }

    fn send_response(&mut self, id: RequestId, result: impl Serialize) {
        self.outbox.push(Response::new_ok(id, result).into());
    }

    fn send_error(&mut self, id: RequestId, error: ProtocolError) {
        self.outbox.push(Response::new_err(id, error.get_code() as i32, error.to_string()).into());
    }

    fn send_request(&mut self, method: &str, params: impl Serialize) {
        self.request_count = self.request_count.wrapping_add(1);
        self.outbox.push(Request::new(self.request_count.into(), method.into(), params).into());
    }

    fn send_notification(&mut self, method: &str, params: impl Serialize) {
        self.outbox.push(Notification::new(method.into(), params).into());
    }
}
