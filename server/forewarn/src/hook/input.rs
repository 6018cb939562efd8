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
    let parsed = serde_json::from_str(text);
    match parsed.or_else(|_| serde_json::from_str(&without_lone_surrogates(text))) {
        Ok(object @ Value::Object(_)) => Ok(object),
        Ok(_) => Err("the hook's input is not a JSON object".to_owned()),
        Err(cause) => Err(format!("the hook's input is not JSON: {cause}")),
    }
}

/// JavaScript writes these where it has cut a string inside a character.
fn without_lone_surrogates(json: &str) -> String {
    let unit = |text: &str| u16::from_str_radix(text.strip_prefix("\\u")?.get(..4)?, 16).ok();
    let (mut mended, mut rest) = (String::new(), json);
    while let Some(at) = rest.find('\\') {
        let (before, escape) = rest.split_at(at);
        let (length, replacement) = match (unit(escape), escape.get(6..).and_then(unit)) {
            (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => (12, None),
            (Some(0xD800..=0xDFFF), _) => (6, Some("\u{FFFD}")),
            _ => (if escape.starts_with("\\\\") { 2 } else { 1 }, None),
        };
        mended.extend([before, replacement.unwrap_or(&escape[..length])]);
        rest = &escape[length..];
    }
    mended + rest
}
