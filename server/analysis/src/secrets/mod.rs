//! Finding secrets, and keeping them out of whatever is shown or saved.
//!
//! The scanners are written by hand, for speed: every string of every report passes through them.

mod assigned;
mod keys;
mod looks;
mod place;
#[cfg(test)]
mod tests;
mod tokens;
mod urls;

use std::borrow::Cow;
use std::path::Path;

use forewarn_base::TextRange;

pub(crate) use self::looks::pieces;
use self::place::Place;
pub use self::place::is_searched;

const MASK: &str = "****";

/// Where a secret stands. It never holds the value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Secret {
    pub range: TextRange,
    /// With its article: "a GitHub token".
    pub kind: &'static str,
}

/// What looks like a working secret, in the order of the text. `path` is from the project's top.
pub fn find(path: &Path, text: &str) -> Vec<Secret> {
    if !is_searched(path) {
        return Vec::new();
    }
    let place = Place::of(path, text);
    let keys = keys::blocks(text).filter_map(|it| it.secret(text, &place));
    let tokens = tokens::all(text).filter_map(|it| it.secret(text, &place));
    let urls = urls::passwords(text).filter_map(|it| it.secret(text, &place));
    let assigned = assigned::all(text).filter_map(|it| it.secret(text, &place));
    let mut found: Vec<Secret> = keys.chain(tokens).chain(urls).chain(assigned).collect();
    // The sort is stable, so of two at one place the more specific stays.
    found.sort_by_key(|it| it.range.start);
    found.dedup_by(|later, earlier| later.range.start < earlier.range.end);
    found
}

/// Hides all that `find` would find in any file, and look-alikes too. Leaves paths, names and
/// prose as they are.
pub fn mask(text: &str) -> Cow<'_, str> {
    let assigned = assigned::all(text).filter(|it| it.is_hidden(text)).map(|it| it.value);
    let mut hidden: Vec<TextRange> = self_evident(text).chain(assigned).collect();
    if hidden.is_empty() {
        return Cow::Borrowed(text);
    }
    hidden.sort();
    let (mut masked, mut at) = (String::new(), 0);
    for range in hidden {
        if range.start >= at {
            masked.extend([&text[at..range.start], MASK]);
        }
        at = at.max(range.end);
    }
    Cow::Owned(masked + &text[at..])
}

/// Errs towards yes: any literal that is assigned to a name with `key`, `token` or the like counts.
pub fn may_hold_secret(text: &str) -> bool {
    assigned::all(text).any(|it| it.quote.is_some() || it.is_hidden(text))
        || self_evident(text).next().is_some()
}

/// What is a secret by its own form, whatever it is called.
fn self_evident(text: &str) -> impl Iterator<Item = TextRange> {
    let keys = keys::blocks(text).filter(|it| it.has_body(text)).map(|it| it.range);
    keys.chain(tokens::all(text).map(|it| it.range)).chain(urls::passwords(text).map(|it| it.range))
}

fn is_word_byte(byte: u8) -> bool {
    matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'-')
}

/// Where the run of such bytes that starts at `from` ends.
fn run_end(text: &str, from: usize, belongs: impl Fn(u8) -> bool) -> usize {
    let (bytes, mut end) = (text.as_bytes(), from);
    while end < bytes.len() && belongs(bytes[end]) {
        end += 1;
    }
    end
}

/// The runs of letters, digits, `_` and `-` that are at least so long.
fn words(text: &str, shortest: usize) -> impl Iterator<Item = TextRange> {
    let (bytes, mut at) = (text.as_bytes(), 0);
    std::iter::from_fn(move || {
        while at < bytes.len() {
            let start = at;
            while at < bytes.len() && is_word_byte(bytes[at]) {
                at += 1;
            }
            at += 1;
            if at - start > shortest {
                return Some(TextRange::new(start, at - 1));
            }
        }
        None
    })
}
