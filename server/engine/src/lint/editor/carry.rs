//! Following a range from the text that a linter saw to the text as it is now.

use std::time::Duration;

use forewarn_base::{Edit, TextRange};
use forewarn_lint::{Source, edits_within};

/// A `Source` has none, though an editor may send it.
pub(super) const MARK: &str = "\u{FEFF}";

/// A migration's own diagnostics are sent with the linters', and wait for this.
const PATIENCE: Duration = Duration::from_millis(10);

pub(super) struct Changes<'a> {
    old: &'a str,
    edits: Vec<Edit>,
    mark: usize,
}

impl<'a> Changes<'a> {
    pub(super) fn between(old: &'a Source, new: &str) -> Self {
        let bare = new.strip_prefix(MARK).unwrap_or(new);
        let edits = if *old.text == *bare { Vec::new() } else { edits_within(old, bare, PATIENCE) };
        Self { old: &old.text, edits, mark: new.len() - bare.len() }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.edits.is_empty()
    }

    /// Nothing if one of its lines was edited, since that may well have mended it.
    pub(super) fn carry(&self, range: TextRange) -> Option<TextRange> {
        let (old, ends) = (self.old, ['\r', '\n']);
        let (mut added, mut removed) = (self.mark, 0);
        if !self.is_empty() {
            let start = old.get(..range.start)?.rfind(ends).map_or(0, |it| it + 1);
            let end = old.get(range.end..)?.find(ends).map_or(old.len(), |it| range.end + it);
            for Edit { location, text } in &self.edits {
                let at = location.range;
                let last = text.chars().last().or(old[..at.start].chars().last());
                let leaves_line_start = last.is_none_or(|it| ends.contains(&it));
                if at.end < start || (at.end == start && leaves_line_start) {
                    added += text.len();
                    removed += at.end - at.start;
                } else if at.start > end || (at.start == end && text.starts_with(ends)) {
                    break;
                } else {
                    return None;
                }
            }
        }
        Some(TextRange::new(range.start + added - removed, range.end + added - removed))
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    #[test]
    fn a_range_follows_its_line_unless_that_was_edited() {
        let old = Source::new(Path::new("/a"), "😀\r\nlet bad;\r\nlast".into());
        let start = old.text.find("bad").unwrap();
        let carried = |new: &str| {
            Changes::between(&old, new).carry(TextRange::new(start, start + 3)).map(|it| it.start)
        };
        for kept in [
            "\u{FEFF}😀\r\nlet bad;\r\nlast",
            "😀\r\nnew\r\nlet bad;\r\nlast",
            "let bad;\r\nlast",
            "é\r\nlet bad;\r\nother\r\nlines",
            "😀\r\nlet bad;\r\n",
        ] {
            assert_eq!(carried(kept), kept.find("bad"), "{kept:?}");
        }
        for edited in ["😀\r\n#let bad;\r\nlast", "😀\r\nlet bad; // ok\r\nlast", "😀\r\nlast", ""]
        {
            assert_eq!(carried(edited), None, "{edited:?}");
        }
    }
}
