//! A program's output: kept up to a limit, and passed on line by line.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read};
use std::sync::mpsc::SyncSender;

use super::{Ending, Finished};

/// What a line has beyond this is left out of the transcript.
const LINE_LIMIT: usize = 16 << 10;
/// What is kept of a flood that nobody will parse.
const FLOOD_SAMPLE: usize = 64 << 10;

#[derive(Clone, Copy)]
pub(super) enum Stream {
    Out,
    Err,
}

pub(super) struct Chunk(Stream, Vec<u8>);

/// Reads a pipe on a thread of its own, until either end is closed.
pub(super) fn forward(
    pipe: Option<impl Read + Send + 'static>,
    stream: Stream,
    sender: SyncSender<Chunk>,
) -> io::Result<()> {
    let Some(mut pipe) = pipe else { return Ok(()) };
    let copy = move || {
        let mut buffer = [0; 16 << 10];
        loop {
            match pipe.read(&mut buffer) {
                Ok(n) if n > 0 && sender.send(Chunk(stream, buffer[..n].to_vec())).is_ok() => {}
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                _ => break,
            }
        }
    };
    std::thread::Builder::new().spawn(copy).map(drop)
}

pub(super) struct Capture<'a> {
    limit: usize,
    /// Without it, no transcript is made.
    on_line: Option<&'a dyn Fn(&str)>,
    kept: [Vec<u8>; 2],
    open_lines: [Vec<u8>; 2],
    pub truncated: bool,
    head: String,
    tail: VecDeque<String>,
    tail_bytes: usize,
    left_out: usize,
}

impl<'a> Capture<'a> {
    pub fn new(limit: usize, on_line: Option<&'a dyn Fn(&str)>) -> Self {
        Self {
            limit,
            on_line,
            kept: Default::default(),
            open_lines: Default::default(),
            truncated: false,
            head: String::new(),
            tail: VecDeque::new(),
            tail_bytes: 0,
            left_out: 0,
        }
    }

    pub fn take(&mut self, Chunk(stream, bytes): &Chunk) {
        let at = *stream as usize;
        self.truncated |= !extend_within(&mut self.kept[at], bytes, self.limit);
        if self.on_line.is_none() {
            return;
        }
        for piece in bytes.split_inclusive(|byte| *byte == b'\n') {
            extend_within(&mut self.open_lines[at], piece, LINE_LIMIT);
            if piece.ends_with(b"\n") {
                self.close_line(at);
            }
        }
    }

    fn close_line(&mut self, at: usize) {
        let bytes = std::mem::take(&mut self.open_lines[at]);
        let line = as_displayed(&String::from_utf8_lossy(&bytes));
        self.on_line.inspect(|on_line| on_line(&line));
        if self.head.len() < self.limit / 2 {
            self.head.extend([line.as_str(), "\n"]);
            return;
        }
        self.tail_bytes += line.len() + 1;
        self.tail.push_back(line);
        while self.tail_bytes > self.limit / 2
            && let Some(oldest) = self.tail.pop_front()
        {
            self.tail_bytes -= oldest.len() + 1;
            self.left_out += 1;
        }
    }

    pub fn finish(mut self, ending: Ending) -> Finished {
        for at in 0..2 {
            if !self.open_lines[at].is_empty() {
                self.close_line(at);
            }
        }
        let mut transcript = self.head;
        if self.left_out > 0 {
            transcript += &format!("[{} lines left out]\n", self.left_out);
        }
        transcript.extend(self.tail.iter().flat_map(|line| [line.as_str(), "\n"]));
        let [stdout, stderr] = self.kept.map(|mut bytes| {
            if self.truncated && self.on_line.is_none() {
                bytes.truncate(FLOOD_SAMPLE);
            }
            String::from_utf8(bytes)
                .unwrap_or_else(|it| String::from_utf8_lossy(it.as_bytes()).into_owned())
        });
        Finished { ending, stdout, stderr, transcript, truncated: self.truncated, signal: None }
    }
}

/// Tells whether all of it fitted.
fn extend_within(kept: &mut Vec<u8>, bytes: &[u8], limit: usize) -> bool {
    let room = limit.saturating_sub(kept.len());
    kept.extend(&bytes[..bytes.len().min(room)]);
    bytes.len() <= room
}

/// What a terminal would be left showing: no colours, and only the last frame of a spinner.
fn as_displayed(line: &str) -> String {
    let mut shown = String::new();
    let mut letters = line.trim_end_matches(['\r', '\n']).chars().peekable();
    while let Some(letter) = letters.next() {
        if letter == '\u{1b}' && letters.next_if_eq(&'[').is_some() {
            // `G` moves the cursor to the start of the line.
            if letters.find(|it| ('@'..='~').contains(it)) == Some('G') {
                shown.clear();
            }
        } else if letter == '\r' {
            shown.clear();
        } else {
            shown.push(letter);
        }
    }
    shown
}
