//! A place in a notebook's cell, as a place in its JSON.

use serde::Deserialize;
use serde_json::value::RawValue;

#[derive(Deserialize)]
struct Notebook<'a> {
    #[serde(borrow)]
    cells: Vec<Cell<'a>>,
}

#[derive(Deserialize)]
struct Cell<'a> {
    /// A string, or an array of strings.
    #[serde(borrow)]
    source: &'a RawValue,
}

/// All count from 1, and the column counts code points. Past the cell's end it is that end.
pub(super) fn offset(json: &str, cell: usize, line: usize, column: usize) -> Option<usize> {
    let notebook: Notebook<'_> = serde_json::from_str(json).ok()?;
    let raw = notebook.cells.get(cell.checked_sub(1)?)?.source.get();
    let start = raw.as_ptr().addr() - json.as_ptr().addr();
    let (mut at, mut end, mut place, mut is_in_string) = (0, 0, (1, 1), false);
    while let Some(letter) = raw.get(at..)?.chars().next() {
        let rest = &raw[at..];
        let mut width = letter.len_utf8();
        if letter == '"' {
            (is_in_string, end) = (!is_in_string, at);
        } else if is_in_string {
            let ends_line = rest.starts_with("\\n");
            if place >= (line, column) || ends_line && place.0 == line {
                return Some(start + at);
            }
            place = if ends_line { (place.0 + 1, 1) } else { (place.0, place.1 + 1) };
            width = if letter == '\\' { escape_width(rest) } else { width };
        }
        at += width;
    }
    Some(start + end)
}

/// A code point past U+FFFF is two `\u` escapes.
fn escape_width(text: &str) -> usize {
    let digits = text.strip_prefix("\\u").and_then(|it| it.get(..4));
    match digits.and_then(|it| u16::from_str_radix(it, 16).ok()) {
        Some(0xD800..=0xDBFF) => 12,
        Some(_) => 6,
        None => 2,
    }
}
