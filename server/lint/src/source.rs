//! A file as a tool saw it, and the tools' ways of counting in it.

use std::path::Path;
use std::sync::Arc;

use forewarn_base::{Edit, LineIndex, Location, TextRange};

#[derive(Debug)]
pub struct Source {
    pub path: Arc<Path>,
    /// Without a byte order mark.
    pub text: Arc<str>,
    /// The saved file starts with one, which some tools count.
    pub has_mark: bool,
    lines: LineIndex,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Bytes,
    CodePoints,
    Utf16,
}

impl Unit {
    fn width(self, letter: char) -> usize {
        match self {
            Self::Bytes => letter.len_utf8(),
            Self::CodePoints => 1,
            Self::Utf16 => letter.len_utf16(),
        }
    }

    /// The bytes that the first `count` units take up, or all of them.
    pub fn bytes_in(self, text: &str, count: usize) -> usize {
        if self == Self::Bytes {
            return text.floor_char_boundary(count);
        }
        let mut seen = 0;
        let beyond = text.char_indices().find(|(_, letter)| {
            seen += self.width(*letter);
            seen > count
        });
        beyond.map_or(text.len(), |(at, _)| at)
    }
}

impl Source {
    pub fn new(path: &Path, text: Arc<str>) -> Self {
        Self { path: path.into(), lines: LineIndex::new(&text), text, has_mark: false }
    }

    pub fn with_mark(self, has_mark: bool) -> Self {
        Self { has_mark, ..self }
    }

    /// A line, from 1, without its line end. Past the last one it is the end of the text.
    pub fn line(&self, line: usize) -> TextRange {
        let start = self.lines.line_start(line.max(1)).unwrap_or(self.text.len());
        let length = self.text[start..].find(['\r', '\n']).unwrap_or(self.text.len() - start);
        TextRange::new(start, start + length)
    }

    /// Both count from 1. A column past the line's end is that end.
    pub fn offset(&self, line: usize, column: usize, unit: Unit) -> usize {
        let line = self.line(line);
        line.start + unit.bytes_in(&self.text[line.start..line.end], column.saturating_sub(1))
    }

    /// An offset in the saved file's bytes, as one in the text.
    pub fn without_mark(&self, offset: usize) -> usize {
        offset.saturating_sub(if self.has_mark { '\u{FEFF}'.len_utf8() } else { 0 })
    }

    /// Offsets in the saved file's bytes. Nothing if they do not fit the text.
    pub fn saved_range(&self, start: usize, end: usize) -> Option<TextRange> {
        let (start, end) = (self.without_mark(start), self.without_mark(end));
        self.text.get(start..end).map(|_| TextRange::new(start, end))
    }

    /// For a tool that gives only a start: the word there, or else one character.
    pub fn word_at(&self, offset: usize) -> TextRange {
        let rest = &self.text[offset..];
        let word = rest.find(|it: char| !it.is_alphanumeric() && it != '_').unwrap_or(rest.len());
        let first = rest.chars().next().filter(|it| !matches!(it, '\r' | '\n'));
        TextRange::new(offset, offset + word.max(first.map_or(0, char::len_utf8)))
    }

    pub fn location(&self, range: TextRange) -> Location {
        Location { path: self.path.clone(), range }
    }

    pub fn edit(&self, range: TextRange, text: impl Into<String>) -> Edit {
        Edit { location: self.location(range), text: text.into() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_unit_finds_the_same_letter_after_emoji_and_crlf() {
        let source = Source::new(Path::new("/a"), "😀\r\né😀name = 1\r\n".into());
        let name = source.text.find("name").unwrap();
        for (unit, column) in [(Unit::Bytes, 7), (Unit::CodePoints, 3), (Unit::Utf16, 4)] {
            assert_eq!(source.offset(2, column, unit), name);
            assert_eq!(source.offset(2, 99, unit), source.text.len() - 2);
            assert_eq!(source.offset(9, 1, unit), source.text.len());
        }
        assert_eq!(source.word_at(name), TextRange::new(name, name + 4));
        assert_eq!(source.word_at(0), TextRange::new(0, 4));
    }
}
