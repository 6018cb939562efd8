//! A string's value, and where each part of it stands in the file.

use forewarn_base::TextRange;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Text {
    value: String,
    /// Ranges of `value`, each with the offset in the file of the same bytes.
    copies: Vec<(TextRange, usize)>,
}

/// What a backslash means in a literal.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Escapes {
    None,
    /// Only before a quote or another backslash.
    Quotes,
    /// Before an unknown letter it stays.
    Python,
    /// Before an unknown letter it goes.
    Script,
}

impl Text {
    pub fn as_str(&self) -> &str {
        &self.value
    }

    /// Ranges of the value, each with the offset in the file of the same bytes.
    pub fn copies(&self) -> &[(TextRange, usize)] {
        &self.copies
    }

    /// Adds text that stands nowhere in the file.
    pub fn push_str(&mut self, text: &str) {
        self.value.push_str(text);
    }

    pub fn push(&mut self, other: &Self) {
        self.push_slice(other, TextRange::of(&other.value));
    }

    pub fn push_slice(&mut self, other: &Self, slice: TextRange) {
        let place = |offset: usize| offset - slice.start + self.value.len();
        for (range, from) in &other.copies {
            let (start, end) = (range.start.max(slice.start), range.end.min(slice.end));
            if start < end {
                let copy = (TextRange::new(place(start), place(end)), from + start - range.start);
                self.copies.push(copy);
            }
        }
        self.value.push_str(&other.as_str()[slice]);
    }

    /// With a space for each line break, as Rails' `squish` leaves it but for runs of spaces.
    pub fn on_one_line(&self) -> Self {
        Self { value: self.value.replace(['\n', '\r'], " "), copies: self.copies.clone() }
    }

    fn copy(&mut self, file: &str, range: TextRange) {
        let start = self.value.len();
        self.value.push_str(&file[range]);
        if range.start < range.end {
            self.copies.push((TextRange::new(start, self.value.len()), range.start));
        }
    }

    /// `doubles_braces` is for Python's f-strings, where `{{` stands for `{`.
    pub fn read(file: &str, range: TextRange, escapes: Escapes, doubles_braces: bool) -> Self {
        let (mut text, mut copied, mut at) = (Self::default(), range.start, range.start);
        while let Some(char) = file[at..range.end].chars().next() {
            let rest = &file[at + char.len_utf8()..range.end];
            let meaning = match char {
                '\\' => escape(rest, escapes),
                '{' | '}' if doubles_braces && rest.starts_with(char) => Some((Some(char), 1)),
                _ => None,
            };
            if let Some((meant, length)) = meaning {
                text.copy(file, TextRange::new(copied, at));
                text.value.extend(meant);
                at += length;
                copied = at + 1;
            }
            at += char.len_utf8();
        }
        text.copy(file, TextRange::new(copied, range.end));
        text
    }
}

impl From<&str> for Text {
    fn from(value: &str) -> Self {
        Self { value: value.to_owned(), copies: Vec::new() }
    }
}

/// What a backslash before `rest` stands for, and how many bytes of `rest` it takes.
fn escape(rest: &str, escapes: Escapes) -> Option<(Option<char>, usize)> {
    let next = rest.chars().next()?;
    let code = |digits: &str| char::from_u32(u32::from_str_radix(digits, 16).ok()?);
    let meant = match (next, escapes) {
        (_, Escapes::None) => return None,
        ('\\' | '\'', _) => next,
        (_, Escapes::Quotes) => return None,
        ('\r', _) if rest.starts_with("\r\n") => return Some((None, 2)),
        ('\n', _) => return Some((None, 1)),
        ('n', _) => '\n',
        ('r', _) => '\r',
        ('t', _) => '\t',
        ('x', _) => return Some((Some(code(rest.get(1..3)?)?), 3)),
        ('u', _) if rest.starts_with("u{") => {
            let end = rest.find('}')?;
            return Some((Some(code(&rest[2..end])?), end + 1));
        }
        ('u', _) => return Some((Some(code(rest.get(1..5)?)?), 5)),
        ('"', _) | (_, Escapes::Script) => next,
        _ => return None,
    };
    Some((Some(meant), next.len_utf8()))
}
