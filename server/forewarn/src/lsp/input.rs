//! Repairs what editors send before the framework reads it. The framework stops at the first
//! message that it cannot parse, and silently drops one whose URI holds a raw `[` or `é`.

use std::io::{self, ErrorKind};
use std::sync::atomic::{AtomicBool, Ordering};

use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::{
    AsyncBufRead, AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader,
};
use tower_lsp_server::jsonrpc::{Request, Response};

use super::uri;

/// The method that stands in for a message beyond repair. Its handler answers with a parse error.
pub const UNREADABLE: &str = "forewarn/unreadable";

const MAX_MESSAGE_BYTES: u64 = 256 * 1024 * 1024;
const MAX_HEADER_BYTES: u64 = 4096;

/// Copies messages until `exit` or the end of the input, and notes whether `shutdown` was one.
pub async fn forward(
    from: impl AsyncRead + Unpin,
    mut to: impl AsyncWrite + Unpin,
    shut_down: &AtomicBool,
) -> io::Result<()> {
    let mut from = BufReader::new(from);
    while let Some(length) = read_headers(&mut from).await? {
        let message = read_body(&mut from, length).await?.unwrap_or_else(|reason| {
            tracing::error!("ignored a message: {reason}");
            json!({"jsonrpc": "2.0", "id": null, "method": UNREADABLE, "params": {"reason": reason}})
        });
        let body = message.to_string();
        to.write_all(format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes()).await?;
        to.write_all(body.as_bytes()).await?;
        match message["method"].as_str() {
            Some("shutdown") => shut_down.store(true, Ordering::Relaxed),
            Some("exit") => break,
            _ => {}
        }
    }
    Ok(())
}

/// The next message's length, or nothing at the end of the input.
async fn read_headers(from: &mut (impl AsyncBufRead + Unpin)) -> io::Result<Option<u64>> {
    let mut length = None;
    loop {
        let mut line = String::new();
        if from.take(MAX_HEADER_BYTES).read_line(&mut line).await? == 0 {
            return Ok(None);
        }
        match line.trim().split_once(':') {
            Some((name, value)) if name.eq_ignore_ascii_case("content-length") => {
                length = Some(value.trim().parse().map_err(|_| not_the_protocol())?);
            }
            Some((name, _)) if !name.starts_with('{') => {}
            None if line.trim().is_empty() => {
                if length.is_some() {
                    return Ok(length);
                }
            }
            _ => return Err(not_the_protocol()),
        }
    }
}

fn not_the_protocol() -> io::Error {
    let message = "expected a Content-Length header: `forewarn lsp` is for editors to start; \
                   in a terminal, run `forewarn check`";
    io::Error::new(ErrorKind::InvalidData, message)
}

/// The inner error costs one message, and the outer one the connection.
async fn read_body(
    from: &mut (impl AsyncRead + Unpin),
    length: u64,
) -> io::Result<Result<Value, String>> {
    let mut body = from.take(length);
    if length > MAX_MESSAGE_BYTES {
        tokio::io::copy(&mut body, &mut tokio::io::sink()).await?;
        let limit = MAX_MESSAGE_BYTES >> 20;
        return Ok(Err(format!("it is over the limit of {limit} MiB; split the file")));
    }
    let mut bytes = Vec::new();
    body.read_to_end(&mut bytes).await?;
    Ok(parse(&String::from_utf8_lossy(&bytes)))
}

fn parse(text: &str) -> Result<Value, String> {
    let mut message = crate::json::parse(text).map_err(|error| error.to_string())?;
    if Request::deserialize(&message).is_err() && Response::deserialize(&message).is_err() {
        return Err("it is not a JSON-RPC 2.0 request or response".into());
    }
    escape_uris(&mut message);
    Ok(message)
}

fn escape_uris(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(escape_uris),
        Value::Object(fields) => {
            for (key, field) in fields {
                match field {
                    Value::String(text) if key == "uri" || key.ends_with("Uri") => {
                        *text = uri::escape(text);
                    }
                    _ => escape_uris(field),
                }
            }
        }
        _ => {}
    }
}
