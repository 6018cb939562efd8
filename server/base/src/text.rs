//! Byte ranges, and their lines and columns.

use std::ops::{Index, Range};

use serde::{Deserialize, Serialize};

/// A half-open range of bytes in a file's decoded text.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct TextRange {
    pub start: usize,
    pub end: usize,
}

impl TextRange {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start, end }
    }

    pub fn of(text: &str) -> Self {
        Self::new(0, text.len())
    }

    pub fn len(self) -> usize {
        self.end - self.start
    }

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    /// Includes the end, because a cursor just after a word is still on it.
    pub fn touches(self, offset: usize) -> bool {
        (self.start..=self.end).contains(&offset)
    }

    pub fn contains(self, other: Self) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    pub fn cover(self, other: Self) -> Self {
        Self::new(self.start.min(other.start), self.end.max(other.end))
    }
}

impl From<TextRange> for Range<usize> {
    fn from(range: TextRange) -> Self {
        range.start..range.end
    }
}

impl Index<TextRange> for str {
    type Output = str;

    fn index(&self, range: TextRange) -> &str {
        &self[range.start..range.end]
    }
}

/// Such a text is read with LF in place of each CR, which moves nothing. Most parsers of code, and
/// `str::lines`, would take it for one line.
pub fn ends_lines_with_cr(text: &str) -> bool {
    !text.contains('\n') && text.contains('\r')
}

/// A position for people: both count from 1, and columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LineColumn {
    pub line: usize,
    pub column: usize,
}

/// Where each line starts. Lines end at LF, CRLF or CR.
#[derive(Clone, Debug)]
pub struct LineIndex {
    starts: Vec<usize>,
}

impl LineIndex {
    pub fn new(text: &str) -> Self {
        let bytes = text.as_bytes();
        let ends_line = |at: usize| match bytes[at] {
            b'\n' => true,
            b'\r' => bytes.get(at + 1) != Some(&b'\n'),
            _ => false,
        };
        let later = (0..bytes.len()).filter(|&at| ends_line(at)).map(|at| at + 1);
        Self { starts: std::iter::once(0).chain(later).collect() }
    }

    /// The line that holds `offset`, from 1.
    pub fn line(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| start <= offset)
    }

    /// The offset at which a line (from 1) starts, if the text has that line.
    pub fn line_start(&self, line: usize) -> Option<usize> {
        self.starts.get(line.checked_sub(1)?).copied()
    }

    /// `text` must be the text that the index was built from. Offsets past its end are clamped.
    pub fn position(&self, text: &str, offset: usize) -> LineColumn {
        let offset = text.floor_char_boundary(offset);
        let line = self.line(offset);
        let column = text[self.starts[line - 1]..offset].chars().count() + 1;
        LineColumn { line, column }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_end_at_lf_crlf_and_cr_and_columns_count_characters() {
        let text = "a\r\nb\rc\n\u{2028}é😀x";
        let index = LineIndex::new(text);
        let at = |letter| index.position(text, text.find(letter).unwrap());
        assert_eq!(at('b'), LineColumn { line: 2, column: 1 });
        assert_eq!(at('c'), LineColumn { line: 3, column: 1 });
        assert_eq!(at('x'), LineColumn { line: 4, column: 4 });
        assert_eq!(index.position(text, 999), LineColumn { line: 4, column: 5 });
    }
}
