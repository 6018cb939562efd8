//! The names that Rails makes up.

use forewarn_base::hex;
use sha2::{Digest, Sha256};

use super::Version;

/// From 7.1, a longer generated name is cut and given a digest.
const INDEX_NAME_BYTES: usize = 62;

fn digest(text: &str) -> String {
    hex(&Sha256::digest(text)[..5])
}

/// Whether Rails takes this text for an expression, and not for a column's name.
pub(super) fn is_expression(text: &str) -> bool {
    !text.chars().all(is_word)
}

fn is_word(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_'
}

pub(super) fn index(table: &str, keys: &[String], version: Version) -> String {
    let words = |key: &String| {
        key.split(|it| !is_word(it)).filter(|it| !it.is_empty()).collect::<Vec<_>>().join("_")
    };
    let keys: Vec<String> = keys.iter().map(words).collect();
    let name = format!("index_{table}_on_{}", keys.join("_and_"));
    if version < Version(7, 1) || name.len() <= INDEX_NAME_BYTES {
        return name;
    }
    let (start, end) = (format!("idx_on_{}", keys.join("_")), format!("_{}", digest(&name)));
    format!("{}{end}", &start[..start.floor_char_boundary(INDEX_NAME_BYTES - end.len())])
}

pub(super) fn foreign_key(table: &str, columns: &[String]) -> String {
    format!("fk_rails_{}", digest(&format!("{table}_{}_fk", columns.join("_and_"))))
}

pub(super) fn check(table: &str, expression: &str) -> String {
    format!("chk_rails_{}", digest(&format!("{table}_{expression}_chk")))
}

pub(super) fn unique(table: &str, columns: &[String]) -> String {
    format!("uniq_rails_{}", digest(&format!("{table}_{}_unique", columns.join("_and_"))))
}

pub(super) fn exclusion(table: &str, expression: &str) -> String {
    format!("excl_rails_{}", digest(&format!("{table}_{expression}_excl")))
}

/// The two names in order, with a prefix that they share written once.
pub(super) fn join_table(one: &str, other: &str) -> String {
    let (first, second) = (one.min(other), one.max(other));
    let ends = first.rmatch_indices(['_', '.']).map(|(at, _)| at + 1);
    let shared = ends
        .into_iter()
        .find(|&end| end < first.len() && end < second.len() && second.starts_with(&first[..end]));
    format!("{first}_{}", &second[shared.unwrap_or(0)..])
}
