//! The one place where the protocol's lines and UTF-16 columns meet byte offsets.

use forewarn_base::TextRange;
use ropey::Rope;
use tower_lsp_server::ls_types::{Position, Range};

/// A file's text. Cheap to clone. Whatever lies outside it is clamped, never an error.
#[derive(Clone, Default)]
pub struct Text(Rope);

impl Text {
    pub fn new(text: &str) -> Self {
        Self(Rope::from_str(text))
    }

    pub fn contents(&self) -> String {
        String::from(&self.0)
    }

    pub fn replace(&mut self, range: Range, text: &str) {
        let (from, to) = (self.char_index(range.start), self.char_index(range.end));
        self.0.remove(from.min(to)..from.max(to));
        self.0.insert(from.min(to), text);
    }

    pub fn offset(&self, position: Position) -> usize {
        self.0.char_to_byte(self.char_index(position))
    }

    pub fn range(&self, range: TextRange) -> Range {
        Range::new(self.position(range.start), self.position(range.end))
    }

    fn position(&self, offset: usize) -> Position {
        let index = self.0.byte_to_char(offset.min(self.0.len_bytes()));
        let line = self.0.char_to_line(index);
        let line_start = self.0.char_to_utf16_cu(self.0.line_to_char(line));
        Position::new(line as u32, (self.0.char_to_utf16_cu(index) - line_start) as u32)
    }

    fn char_index(&self, position: Position) -> usize {
        let Some(line) = self.0.get_line(position.line as usize) else {
            return self.0.len_chars();
        };
        let backwards = line.chars_at(line.len_chars()).reversed();
        let line_break = backwards.take_while(|letter| matches!(letter, '\r' | '\n')).count();
        let column = (position.character as usize).min(line.len_utf16_cu() - line_break);
        self.0.line_to_char(position.line as usize) + line.utf16_cu_to_char(column)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_end_only_at_lf_crlf_and_cr_and_columns_count_utf16_units() {
        let source = "a\r\nb\rc\n\u{b}\u{c}\u{85}\u{2028}\u{2029}é😀x";
        let text = Text::new(source);
        for (letter, line, column) in [('a', 0, 0), ('b', 1, 0), ('c', 2, 0), ('x', 3, 8)] {
            let (offset, position) = (source.find(letter).unwrap(), Position::new(line, column));
            assert_eq!(text.position(offset), position);
            assert_eq!(text.offset(position), offset);
        }
    }

    /// Beside a plain string, through seeded edits.
    #[test]
    fn every_position_survives_conversion_and_edits() {
        const PIECES: [&str; 9] =
            ["a", "é", "中", "😀", "\n", "\r", "\r\n", "\u{2028}", "\u{feff}"];
        let (random, mut plain, mut text) =
            (&mut fastrand::Rng::with_seed(1), String::new(), Text::default());
        for _ in 0..200 {
            // No position lies inside a CRLF.
            let is_place = |&at: &usize| {
                plain.is_char_boundary(at) && plain.get(at.saturating_sub(1)..=at) != Some("\r\n")
            };
            let places: Vec<usize> = (0..=plain.len()).filter(is_place).collect();
            for &at in &places {
                let before = plain[..at].replace("\r\n", "\n").replace('\r', "\n");
                let column = before.rsplit('\n').next().unwrap().encode_utf16().count();
                let position = Position::new(before.matches('\n').count() as u32, column as u32);
                assert_eq!((text.position(at), text.offset(position)), (position, at), "{plain:?}");
            }
            let first = random.usize(..places.len());
            let (start, end) =
                (places[first], places[(first + random.usize(..4)).min(places.len() - 1)]);
            let typed: String =
                (0..random.usize(..5)).map(|_| PIECES[random.usize(..PIECES.len())]).collect();
            text.replace(text.range(TextRange::new(start, end)), &typed);
            plain.replace_range(start..end, &typed);
            assert_eq!(text.contents(), plain);
        }
    }

    #[test]
    fn what_lies_outside_the_text_is_clamped() {
        let text = Text::new("😀b\r\nc");
        assert_eq!(text.offset(Position::new(0, 1)), 0);
        assert_eq!(text.offset(Position::new(0, 99)), 5);
        assert_eq!(text.offset(Position::new(99, 0)), 8);
        assert_eq!(text.position(2), Position::new(0, 0));
        assert_eq!(text.position(99), Position::new(1, 1));
    }

    #[test]
    fn an_edit_may_span_lines_and_be_given_backwards() {
        let mut text = Text::new("😀ab\r\ncd");
        text.replace(Range::new(Position::new(1, 1), Position::new(0, 3)), "é");
        assert_eq!(text.contents(), "😀aéd");
    }
}
