//! Enough of an editor to time a language server.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use serde_json::{Value, json};

const PATIENCE: Duration = Duration::from_secs(120);

pub struct Client {
    server: Child,
    input: ChildStdin,
    /// Each with the time at which it was read.
    messages: Receiver<(Instant, Value)>,
    /// The server sends diagnostics only when it is asked for them.
    is_pulled: bool,
    /// The last of both requests' ids and documents' versions.
    count: u64,
}

impl Client {
    pub fn start(program: &Path, subcommand: &str, root: &Path) -> Result<Self> {
        let mut command = Command::new(program);
        command.arg(subcommand).current_dir(root).stderr(Stdio::null());
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let (input, output) = server.stdin.take().zip(server.stdout.take()).context("no pipes")?;
        let (sender, messages) = channel();
        std::thread::spawn(move || {
            let mut output = BufReader::new(output);
            std::iter::from_fn(|| read(&mut output)).try_for_each(|it| sender.send(it))
        });
        let mut client = Self { server, input, messages, is_pulled: false, count: 0 };
        let document = json!({"publishDiagnostics": {"relatedInformation": true}});
        let params = json!({"rootUri": uri(root), "capabilities": {"textDocument": document}});
        let (_, answer) = client.ask("initialize", &params)?;
        client.is_pulled = answer["result"]["capabilities"]["diagnosticProvider"].is_object();
        client.send(&json!({"method": "initialized", "params": {}}))?;
        Ok(client)
    }

    /// Gives the milliseconds until its diagnostics.
    pub fn open(&mut self, path: &Path, text: &str) -> Result<f64> {
        self.count += 1;
        let language = path.extension().unwrap_or_default().to_string_lossy();
        let document =
            json!({"uri": uri(path), "version": self.count, "languageId": language, "text": text});
        self.diagnosed(path, "textDocument/didOpen", &json!({"textDocument": document}))
    }

    /// Gives the milliseconds until its diagnostics.
    pub fn edit(&mut self, path: &Path, text: &str) -> Result<f64> {
        self.count += 1;
        let document = json!({"uri": uri(path), "version": self.count});
        let params = json!({"textDocument": document, "contentChanges": [{"text": text}]});
        self.diagnosed(path, "textDocument/didChange", &params)
    }

    /// Waits until the server has all but stopped working, as when its index is complete.
    pub fn settle(&self) -> Result<()> {
        let (started, mut before) = (Instant::now(), self.ticks()?);
        while started.elapsed() < PATIENCE {
            std::thread::sleep(Duration::from_secs(1));
            let now = self.ticks()?;
            if now - std::mem::replace(&mut before, now) < 10 {
                return Ok(());
            }
        }
        anyhow::bail!("the server is still busy after {PATIENCE:?}")
    }

    /// `field` is `VmRSS`, or `VmHWM` for the peak.
    pub fn megabytes(&self, field: &str) -> Result<f64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.server.id()))?;
        let line = status.lines().find(|it| it.starts_with(field)).context("no such field")?;
        Ok(line.split_whitespace().nth(1).unwrap_or_default().parse::<f64>()? * 1024.0 / 1e6)
    }

    /// The processor time so far, in hundredths of a second.
    fn ticks(&self) -> Result<u64> {
        let stat = std::fs::read_to_string(format!("/proc/{}/stat", self.server.id()))?;
        let fields = stat.rsplit(')').next().unwrap_or_default().split_whitespace();
        Ok(fields.skip(11).take(2).map(str::parse::<u64>).sum::<Result<_, _>>()?)
    }

    fn diagnosed(&mut self, path: &Path, method: &str, params: &Value) -> Result<f64> {
        let (sent, version, uri) = (Instant::now(), self.count, uri(path));
        self.send(&json!({"method": method, "params": params}))?;
        let (came, _) = if self.is_pulled {
            self.ask("textDocument/diagnostic", &json!({"textDocument": {"uri": uri}}))?
        } else {
            self.wait(|it| it["params"]["version"] == version && it["params"]["uri"] == uri)?
        };
        Ok((came - sent).as_secs_f64() * 1000.0)
    }

    fn ask(&mut self, method: &str, params: &Value) -> Result<(Instant, Value)> {
        self.count += 1;
        let id = self.count;
        self.send(&json!({"id": id, "method": method, "params": params}))?;
        self.wait(|it| it["id"] == id)
    }

    fn wait(&mut self, is_it: impl Fn(&Value) -> bool) -> Result<(Instant, Value)> {
        loop {
            let (came, message) = self.messages.recv_timeout(PATIENCE).context("no answer came")?;
            if message["method"].is_string() && !message["id"].is_null() {
                self.send(&json!({"id": message["id"], "result": null}))?;
            } else if is_it(&message) {
                return Ok((came, message));
            }
        }
    }

    fn send(&mut self, message: &Value) -> Result<()> {
        let mut message = message.clone();
        message["jsonrpc"] = "2.0".into();
        let body = message.to_string();
        Ok(self
            .input
            .write_all(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes())?)
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        // It may have ended by itself.
        let _ = self.server.kill().and_then(|()| self.server.wait());
    }
}

fn uri(path: &Path) -> String {
    let encode = |byte: &u8| match byte {
        b'/' | b'.' | b'-' | b'_' | b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' => {
            char::from(*byte).into()
        }
        _ => format!("%{byte:02X}"),
    };
    format!("file://{}", path.as_os_str().as_encoded_bytes().iter().map(encode).collect::<String>())
}

fn read(output: &mut BufReader<impl Read>) -> Option<(Instant, Value)> {
    let headers = output.lines().map_while(Result::ok).take_while(|it| !it.is_empty());
    let length =
        headers.filter_map(|it| it.strip_prefix("Content-Length: ")?.parse().ok()).last()?;
    let mut body = vec![0; length];
    output.read_exact(&mut body).ok()?;
    Some((Instant::now(), serde_json::from_slice(&body).ok()?))
}
