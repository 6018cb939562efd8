//! Positions as JavaScript counts them: in UTF-16, with U+2028 and U+2029 ending a line too.

use crate::Unit;

pub(super) struct Lines<'a> {
    text: &'a str,
    starts: Vec<usize>,
}

const LINE_ENDS: [char; 4] = ['\n', '\r', '\u{2028}', '\u{2029}'];

impl<'a> Lines<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let ends = text.match_indices(LINE_ENDS).filter(|(at, _)| !text[*at..].starts_with("\r\n"));
        let starts = std::iter::once(0).chain(ends.map(|(at, end)| at + end.len())).collect();
        Self { text, starts }
    }

    /// Both count from 1. A column past the line's end is that end.
    pub(super) fn offset(&self, line: usize, column: usize) -> usize {
        let start = self.starts.get(line.saturating_sub(1)).copied().unwrap_or(self.text.len());
        let line = self.text[start..].split(LINE_ENDS).next().unwrap_or_default();
        start + Unit::Utf16.bytes_in(line, column.saturating_sub(1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_separator_ends_a_line_and_crlf_ends_one() {
        let text = "a\r\n\u{2028}😀b\r\n";
        let (lines, b) = (Lines::new(text), text.find('b').unwrap());
        let found = [(0, 0), (3, 3), (3, 99), (9, 1)].map(|(line, it)| lines.offset(line, it));
        assert_eq!(found, [0, b, b + 1, text.len()]);
    }
}
