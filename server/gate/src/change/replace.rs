//! An edit that quotes the text to replace.

use forewarn_base::with_line_ends_of;

use super::seek;
use crate::Replacement;

/// Nothing if the old text is not there, or is there twice and only one is meant.
pub(super) fn apply(text: String, replacement: &Replacement) -> Option<String> {
    let new = with_line_ends_of(&text, &replacement.new);
    // This is how an edit tool creates a file.
    if replacement.old.is_empty() {
        return Some(new);
    }
    let spellings = [with_line_ends_of(&text, &replacement.old), replacement.old.clone()];
    let Some(old) = spellings.iter().find(|old| text.contains(*old)) else {
        return apply_loosely(&text, &replacement.old, &new);
    };
    let is_clear = replacement.is_everywhere || text.matches(old).nth(1).is_none();
    is_clear.then(|| text.replace(old, &new))
}

/// Replaces whole lines that differ from the quoted ones in their spacing or punctuation.
fn apply_loosely(text: &str, old: &str, new: &str) -> Option<String> {
    let quoted: Vec<&str> = old.lines().collect();
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let [first] = seek::places(&lines, &quoted)[..] else { return None };
    let (before, rest) = lines.split_at(first);
    let (found, after) = rest.split_at(quoted.len());
    let last = found.last()?;
    let line_end = &last[last.trim_end_matches(['\r', '\n']).len()..];
    let kept = if old.ends_with('\n') { "" } else { line_end };
    Some([&before.concat(), new, kept, &after.concat()].concat())
}
