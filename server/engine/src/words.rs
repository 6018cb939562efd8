//! Small pieces of messages.

use forewarn_base::capitalised;
pub(crate) use forewarn_gate::words::{first_clauses, first_few};

/// "1 error", "2 errors".
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A clause, with a capital and a full stop.
pub(crate) fn sentence(clause: &str) -> String {
    capitalised(clause) + "."
}

/// The same for `created_at` and `createdAt`.
pub(crate) fn plain(name: &str) -> String {
    name.to_lowercase().replace('_', "")
}

/// The known word most like a mistyped one.
pub(crate) fn nearest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> &'a str {
    let typed = typed.to_lowercase();
    let likeness = |word: &str| {
        // `version` is nearer to `db-version` than its spelling alone says.
        let is_part = word.contains(&typed) || typed.contains(word);
        strsim::jaro_winkler(&typed, word) + if is_part { 0.5 } else { 0.0 }
    };
    known.into_iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))).unwrap_or_default()
}
