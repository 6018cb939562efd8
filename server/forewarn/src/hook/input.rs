//! Standard input, as one JSON object.

use std::io::Read;
use std::sync::mpsc;
use std::time::Duration;

use serde_json::Value;

use super::payload::Payload;

const MOST_MEBIBYTES: u64 = 32;

pub fn read() -> Result<Payload, String> {
    let (mut stdin, mut bytes) = (std::io::stdin().lock(), Vec::new());
    let most = MOST_MEBIBYTES << 20;
    let read = stdin.by_ref().take(most + 1).read_to_end(&mut bytes);
    if read.map_err(|cause| format!("the hook's input could not be read: {cause}"))? as u64 > most {
        // A client may count a closed pipe as its own failure.
        let _ = std::io::copy(&mut stdin.take(32 * most), &mut std::io::sink());
        return Err(format!(
            "the hook's input is larger than {MOST_MEBIBYTES} MiB: write the file in parts, or run `forewarn check` on it"
        ));
    }
    Ok(Payload::new(parse(&bytes)?, &std::env::current_dir().unwrap_or_default()))
}

/// For when there may be no client at the other end.
pub fn read_if_ready() -> Option<Payload> {
    let (sender, receiver) = mpsc::channel();
    std::thread::Builder::new().spawn(move || sender.send(read().ok()).is_ok()).ok()?;
    receiver.recv_timeout(Duration::from_secs(2)).ok()?
}

pub fn parse(bytes: &[u8]) -> Result<Value, String> {
    let text = String::from_utf8_lossy(bytes);
    let text = text.trim_start_matches('\u{FEFF}');
    if text.trim().is_empty() {
        return Err("the hook's input is empty".to_owned());
    }
    match crate::json::parse(text) {
        Ok(object @ Value::Object(_)) => Ok(object),
        Ok(_) => Err("the hook's input is not a JSON object".to_owned()),
        Err(cause) => Err(format!("the hook's input is not JSON: {cause}")),
    }
}
