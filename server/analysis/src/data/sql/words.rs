//! Sets of words, written as one string.

use std::collections::HashSet;
use std::sync::OnceLock;

pub struct Words(&'static str, OnceLock<HashSet<&'static str>>);

impl Words {
    pub const fn new(spaced: &'static str) -> Self {
        Self(spaced, OnceLock::new())
    }

    pub fn has(&self, word: &str) -> bool {
        self.1.get_or_init(|| self.0.split_whitespace().collect()).contains(word)
    }
}

pub fn is_word_char(char: char) -> bool {
    char.is_ascii_alphanumeric() || char == '_'
}

/// The letters, digits and underscores that `text` starts with.
pub fn first_word(text: &str) -> &str {
    &text[..text.find(|it| !is_word_char(it)).unwrap_or(text.len())]
}
