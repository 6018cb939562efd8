//! The output of a program that we know nothing about.

pub(crate) mod lines;
pub(crate) mod sarif;

use std::sync::LazyLock;

use regex::Regex;

static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|\(B)")
        .expect("a valid pattern")
});

/// Without colours and links.
pub fn plain(text: &str) -> std::borrow::Cow<'_, str> {
    ESCAPE.replace_all(text, "")
}
