//! Private keys in PEM, OpenSSH and PGP armour.

use forewarn_base::TextRange;

use super::place::Place;
use super::{Secret, looks, run_end};

const BEGIN: &str = "-----BEGIN ";

pub(super) struct Block {
    pub(super) range: TextRange,
    body: TextRange,
}

pub(super) fn blocks(text: &str) -> impl Iterator<Item = Block> {
    let label_end = |from| run_end(text, from, |it| it.is_ascii_alphanumeric() || it == b' ');
    let dashes_end = |from| run_end(text, from, |it| it == b'-');
    let starts = text.contains(BEGIN).then(|| text.match_indices(BEGIN));
    starts.into_iter().flatten().filter_map(move |(start, _)| {
        let label = &text[start..label_end(start + BEGIN.len())];
        let from = label.contains("PRIVATE KEY").then(|| dashes_end(start + label.len()))?;
        let closing = text[from..].find("-----").map(|it| from + it);
        let closing = closing.filter(|it| text[*it..].starts_with("-----END "));
        // A key that was cut short ends where its alphabet does.
        let to = closing.unwrap_or_else(|| {
            run_end(text, from, |it| is_base64(it) || it.is_ascii_whitespace() || it == b'\\')
        });
        let end = closing.map_or(to, |it| dashes_end(label_end(dashes_end(it))));
        Some(Block { range: TextRange::new(start, end), body: TextRange::new(from, to) })
    })
}

fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'=')
}

impl Block {
    fn lines<'t>(&self, text: &'t str) -> impl Iterator<Item = &'t str> {
        text[self.body].split(|it: char| !u8::try_from(it).is_ok_and(is_base64))
    }

    /// Code that only handles the armour has none.
    pub(super) fn has_body(&self, text: &str) -> bool {
        self.lines(text).any(|it| it.len() >= 16 && !looks::is_wordy(it))
    }

    pub(super) fn secret(&self, text: &str, place: &Place<'_>) -> Option<Secret> {
        let is_whole = self.lines(text).any(|it| it.len() >= 48 && looks::is_generated(it))
            && !text[self.body].contains("...");
        (is_whole && !place.illustrates(self.range.start) && !place.is_for_localhost)
            .then_some(Secret { range: self.range, kind: "a private key" })
    }
}
