//! Standard output and error. Text from files passes through `clean`, `line` or `json` on its way.

use std::io::{ErrorKind, Write};

use anstream::AutoStream;
use clap::builder::styling::{AnsiColor, Style};
use serde_json::Value;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const ERROR: Style = AnsiColor::BrightRed.on_default().bold();
pub const WARNING: Style = AnsiColor::Yellow.on_default().bold();
pub const GOOD: Style = AnsiColor::Green.on_default().bold();

/// Colour is stripped for pipes and under `NO_COLOR`. A reader that has left is no error.
pub fn print(text: &str) -> Result<(), String> {
    let mut stdout = AutoStream::auto(std::io::stdout().lock());
    let ending = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
    match write!(stdout, "{text}{ending}").and_then(|()| stdout.flush()) {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => {
            Err(format!("the output cannot be written: {cause}"))
        }
        _ => Ok(()),
    }
}

/// Writes to standard error. If that fails there is nowhere left to say so.
pub fn tell(text: &str) {
    let _ = AutoStream::auto(std::io::stderr().lock()).write_all(text.as_bytes());
}

pub fn report_error(message: &str) {
    tell(&format!("{ERROR}error{ERROR:#}: {}\n", clean(message.trim_end())));
}

/// Replaces whatever could move the cursor, or reorder the text, by a visible mark.
pub fn clean(text: &str) -> String {
    let visible = |character: char| match character {
        '\r' => '\n',
        '\n' | '\t' => character,
        _ if is_unsafe(character) => char::REPLACEMENT_CHARACTER,
        _ => character,
    };
    text.replace("\r\n", "\n").chars().map(visible).collect()
}

/// Like `clean`, for a name or message that must not start a line of its own.
pub fn line(text: &str) -> String {
    clean(text).replace('\n', " ")
}

/// JSON escapes only some of the unsafe characters itself. The others can only be in strings.
pub fn json(value: &Value) -> String {
    let mut escaped = String::new();
    for character in format!("{value:#}").chars() {
        if character != '\n' && is_unsafe(character) {
            escaped += &format!("\\u{:04x}", u32::from(character));
        } else {
            escaped.push(character);
        }
    }
    escaped
}

fn is_unsafe(character: char) -> bool {
    character.is_control() || matches!(character, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}
