//! A scripted editor.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;

use serde_json::{Value, json};

use super::uri;
use crate::project::Project;

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(90);

pub struct Editor {
    server: Child,
    incoming: Receiver<Value>,
    /// What has arrived and no test has asked for yet.
    unread: VecDeque<Value>,
    last_id: u64,
    last_version: u64,
}

impl Editor {
    pub fn spawn(project: &Project) -> Self {
        Self::of(project.forewarn("lsp --stdio"))
    }

    pub fn of(mut command: Command) -> Self {
        let mut server = command
            // Editors start servers anywhere.
            .current_dir(std::env::temp_dir())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        let (sender, incoming) = channel();
        std::thread::spawn(move || {
            std::iter::from_fn(|| read_message(&mut output)).all(|it| sender.send(it).is_ok())
        });
        Self { server, incoming, unread: VecDeque::new(), last_id: 0, last_version: 0 }
    }

    pub fn start(project: &Project, params: Value) -> Self {
        let mut editor = Self::spawn(project);
        editor.request("initialize", params);
        editor.notify("initialized", json!({}));
        editor
    }

    /// One that announces no capabilities.
    pub fn plain(project: &Project) -> Self {
        Self::start(project, json!({"rootUri": uri(&project.path("")), "capabilities": {}}))
    }

    /// One that can do all that the VS Code extension can.
    pub fn rich(project: &Project) -> Self {
        Self::start(
            project,
            json!({
                "workspaceFolders": [{"uri": uri(&project.path("")), "name": "first"}],
                "capabilities": {
                    "window": {"showMessage": {}, "showDocument": {"support": true}},
                    "workspace": {"workspaceEdit": {"documentChanges": true}},
                },
                "initializationOptions":
                    {"newMigrationCommand": "editor.askName", "showsReports": true, "hoverLinks": true},
            }),
        )
    }

    pub fn send_bytes(&mut self, body: &[u8]) {
        let header = format!("Content-Length: {}\r\n\r\n", body.len());
        self.server.stdin.as_ref().unwrap().write_all(&[header.as_bytes(), body].concat()).unwrap();
    }

    fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        self.send_bytes(message.to_string().as_bytes());
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({"method": method, "params": params}));
    }

    /// Sends a request, and gives its id without waiting.
    pub fn begin(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.send(json!({"id": self.last_id, "method": method, "params": params}));
        self.last_id
    }

    pub fn begin_command(&mut self, name: &str, arguments: Value) -> u64 {
        let params = json!({"command": format!("forewarn.{name}"), "arguments": [arguments]});
        self.begin("workspace/executeCommand", params)
    }

    pub fn response(&mut self, id: u64) -> Value {
        self.wait_for(|message| message["id"] == id && message["method"].is_null())
    }

    pub fn result(&mut self, id: u64) -> Value {
        let mut response = self.response(id);
        assert!(response["error"].is_null(), "{response}");
        response["result"].take()
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.begin(method, params);
        self.result(id)
    }

    pub fn command(&mut self, name: &str, arguments: Value) -> Value {
        let id = self.begin_command(name, arguments);
        self.result(id)
    }

    /// The server's next request or notification with this method.
    pub fn receive(&mut self, method: &str) -> Value {
        self.wait_for(|message| message["method"] == method)
    }

    pub fn reply(&mut self, request: &Value, result: Value) {
        self.send(json!({"id": request["id"], "result": result}));
    }

    /// Takes the first message that matches.
    pub fn wait_for(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(index) = self.unread.iter().position(&wanted) {
                return self.unread.remove(index).unwrap();
            }
            match self.incoming.recv_timeout(PATIENCE) {
                Ok(message) => self.unread.push_back(message),
                Err(error) => panic!("{error}; unread: {:#}", json!(self.unread)),
            }
        }
    }

    pub fn open(&mut self, path: &Path, text: &str) {
        self.last_version += 1;
        let file = json!({"uri": uri(path), "languageId": "sql", "version": self.last_version, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": file}));
    }

    /// Gives the file's new version.
    pub fn change(&mut self, path: &Path, changes: Value) -> u64 {
        self.last_version += 1;
        let file = json!({"uri": uri(path), "version": self.last_version});
        let params = json!({"textDocument": file, "contentChanges": changes});
        self.notify("textDocument/didChange", params);
        self.last_version
    }

    pub fn close(&mut self, path: &Path) {
        self.notify("textDocument/didClose", json!({"textDocument": {"uri": uri(path)}}));
    }

    /// Writes the file, as an editor does before it says so.
    pub fn save(&mut self, path: &Path, text: &str) {
        std::fs::write(path, text).unwrap();
        self.notify("textDocument/didSave", json!({"textDocument": {"uri": uri(path)}}));
    }

    /// How many messages with this method have arrived, and were not asked for.
    pub fn unread(&self, method: &str) -> usize {
        self.unread.iter().filter(|message| message["method"] == method).count()
    }

    pub fn process_id(&self) -> u32 {
        self.server.id()
    }

    /// The parameters of the file's next `publishDiagnostics`.
    pub fn published(&mut self, path: &Path) -> Value {
        let is_wanted = |message: &Value| {
            message["method"] == "textDocument/publishDiagnostics"
                && message["params"]["uri"] == uri(path)
        };
        self.wait_for(is_wanted)["params"].take()
    }

    /// Waits until the file's diagnostics are of exactly these rules, and gives them.
    pub fn expect_rules(&mut self, path: &Path, rules: &[&str]) -> Value {
        loop {
            let diagnostics = self.published(path)["diagnostics"].take();
            if diagnostics.as_array().unwrap().iter().map(|it| &it["code"]).eq(rules) {
                return diagnostics;
            }
            println!("passed over {diagnostics:#}");
        }
    }

    pub fn close_input(&mut self) {
        self.server.stdin = None;
    }

    pub fn exit_code(mut self) -> Option<i32> {
        let end =
            std::iter::repeat_with(|| self.incoming.recv_timeout(PATIENCE)).find_map(Result::err);
        assert_eq!(end, Some(RecvTimeoutError::Disconnected), "the server did not exit");
        self.server.wait().unwrap().code()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

fn read_message(output: &mut BufReader<ChildStdout>) -> Option<Value> {
    let header = output.lines().next()?.ok()?;
    let length = header.strip_prefix("Content-Length: ").expect("stray output").parse().unwrap();
    output.lines().next()?.ok()?;
    let mut body = vec![0; length];
    output.read_exact(&mut body).ok()?;
    Some(serde_json::from_slice(&body).unwrap())
}

pub fn range(line: u32, from: u32, to: u32) -> Value {
    json!({"start": {"line": line, "character": from}, "end": {"line": line, "character": to}})
}
