//! An editor's side of the language server protocol. The benchmarks use it too.

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

pub struct Editor {
    server: Child,
    to_server: ChildStdin,
    from_server: BufReader<ChildStdout>,
    request_count: i32,
}

impl Editor {
    /// Starts the server, and initialises it with these parameters.
    pub fn start(params: Value) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_derivcheck"));
        let mut server = command.arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (to_server, from_server) = (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()));
        let mut editor = Editor { server, to_server, from_server, request_count: 0 };
        assert_eq!(editor.send_request("initialize", params)["result"]["serverInfo"]["name"], "derivcheck");
        editor.send_notification("initialized", json!({}));
        editor
    }

    pub fn send_notification(&mut self, method: &str, params: Value) {
        Message::from(Notification::new(method.into(), params)).write(&mut self.to_server).unwrap();
    }

    pub fn send_bytes(&mut self, bytes: &[u8]) {
        self.to_server.write_all(bytes).unwrap();
    }

    /// The whole response, with its `result` or its `error`.
    pub fn send_request(&mut self, method: &str, params: Value) -> Value {
        self.request_count += 1;
        let id = self.request_count;
        Message::from(Request::new(id.into(), method.into(), params)).write(&mut self.to_server).unwrap();
        self.wait_for(|message| message["id"] == id && message["method"].is_null())
    }

    pub fn open_document(&mut self, uri: &str, language: &str, text: &str) {
        let document = json!({"uri": uri, "languageId": language, "version": 0, "text": text});
        self.send_notification("textDocument/didOpen", json!({"textDocument": document}));
    }

    pub fn change_document(&mut self, uri: &str, version: i32, text: &str) {
        let params = json!({"textDocument": {"uri": uri, "version": version}, "contentChanges": [{"text": text}]});
        self.send_notification("textDocument/didChange", params);
    }

    /// The next diagnostics to be published, with their `uri` and `version`.
    pub fn wait_for_diagnostics(&mut self) -> Value {
        self.wait_for(|message| message["method"] == "textDocument/publishDiagnostics")["params"].take()
    }

    pub fn wait_for(&mut self, is_expected: impl Fn(&Value) -> bool) -> Value {
        std::iter::repeat_with(|| self.read_message()).find(is_expected).unwrap()
    }

    /// `Message::read` rejects the null `id` of an error response.
    fn read_message(&mut self) -> Value {
        let mut header = String::new();
        for _ in 0..2 {
            self.from_server.read_line(&mut header).unwrap();
        }
        let (_, length) = header.split_once(':').expect("the server answers before it ends");
        serde_json::from_reader((&mut self.from_server).take(length.trim().parse().unwrap())).unwrap()
    }

    /// The server's exit code.
    pub fn exit(mut self) -> Option<i32> {
        self.send_notification("exit", Value::Null);
        self.server.wait().unwrap().code()
    }
}
