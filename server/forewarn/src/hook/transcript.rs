//! Codex gives a hook a command's output but not its exit code, which is only in its transcript.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::time::Duration;

use forewarn_gate::Outcome;
use serde_json::Value;

use super::tools;

/// How long to wait, and how many of the last bytes to read then. The entry holds the command's
/// output, and Codex does not wait for it to be written.
const LOOKS: [(Duration, u64); 3] = [
    (Duration::ZERO, 64 << 10),
    (Duration::from_millis(10), 8 << 20),
    (Duration::from_millis(50), 8 << 20),
];

pub fn exit_of(call: &str, transcript: &Path) -> Option<Outcome> {
    // Opening a named pipe would wait for its writer.
    let mut file = transcript.is_file().then(|| File::open(transcript).ok())??;
    LOOKS.into_iter().find_map(|(pause, length)| {
        std::thread::sleep(pause);
        let end = last_bytes(&mut file, length).ok()?;
        let text = String::from_utf8_lossy(&end);
        text.lines().rev().filter(|line| line.contains(call)).find_map(|line| {
            let entry: Value = serde_json::from_str(line).ok()?;
            let item = &entry["payload"]["item"];
            (item["id"] == call).then(|| tools::exit_in(item))?
        })
    })
}

fn last_bytes(file: &mut File, length: u64) -> std::io::Result<Vec<u8>> {
    let start = file.metadata()?.len().saturating_sub(length);
    file.seek(SeekFrom::Start(start))?;
    let mut bytes = Vec::new();
    file.take(length).read_to_end(&mut bytes)?;
    Ok(bytes)
}
