//! Standard input, with each message that is too large replaced by a request for its refusal.

use std::io::{self, BufRead, Read};

use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::{AsyncWriteExt, DuplexStream};
use tokio::sync::mpsc;

pub const TOO_LARGE: &str = "forewarn/tooLarge";
const MOST_MEBIBYTES: u64 = 32;
const PIPE_BYTES: usize = 64 << 10;

pub fn refusal() -> String {
    format!(
        "the message is over the limit of {MOST_MEBIBYTES} MiB: save the text, and name its file"
    )
}

pub fn limited() -> io::Result<DuplexStream> {
    let (sender, mut messages) = mpsc::channel(1);
    std::thread::Builder::new().spawn(move || {
        let mut stdin = io::stdin().lock();
        while let Ok(Some(message)) = next(&mut stdin)
            && sender.blocking_send(message).is_ok()
        {}
    })?;
    let (mut writer, reader) = tokio::io::duplex(PIPE_BYTES);
    tokio::spawn(async move {
        while let Some(message) = messages.recv().await
            && writer.write_all(&message).await.is_ok()
        {}
    });
    Ok(reader)
}

fn next(from: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    #[derive(Deserialize)]
    struct Identified {
        id: Value,
    }
    let (most, mut line) = (MOST_MEBIBYTES << 20, Vec::new());
    if from.take(most + 1).read_until(b'\n', &mut line)? as u64 <= most || line.ends_with(b"\n") {
        return Ok(Some(line).filter(|it| !it.is_empty()));
    }
    // The id may come last, so the rest is read through, but not kept.
    let mut whole = serde_json::Deserializer::from_reader(line.as_slice().chain(&mut *from));
    let id = Identified::deserialize(&mut whole).ok().map(|it| it.id);
    from.skip_until(b'\n')?;
    eprintln!("error: {}", refusal());
    let request = id.map(|id| json!({"jsonrpc": "2.0", "id": id, "method": TOO_LARGE}));
    Ok(Some(request.map(|it| format!("{it}\n").into_bytes()).unwrap_or_default()))
}
