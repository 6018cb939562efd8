//! Settings read line by line. Config files come as YAML, HCL, XML, properties and code, often
//! templated, and only a value and its line are wanted, so none of them is parsed or run.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use forewarn_base::name_of;

use crate::Evidence;
use crate::project::parent_of;

#[derive(Clone, Debug)]
pub(crate) struct Document {
    pub path: PathBuf,
    pub text: Arc<str>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Line<'a> {
    pub path: &'a Path,
    pub number: usize,
    pub text: &'a str,
}

impl Document {
    pub fn name(&self) -> &str {
        name_of(&self.path)
    }

    pub fn dir(&self) -> &Path {
        parent_of(&self.path)
    }

    /// The lines that are not blank, without their comments.
    pub fn lines(&self) -> impl Iterator<Item = Line<'_>> {
        self.text.lines().zip(1..).filter_map(|(text, number)| {
            let start = text.trim_start();
            let is_comment = ["#", "//", "/*", "* ", "<!--"].iter().any(|it| start.starts_with(it));
            let text = text.split_once(" # ").map_or(text, |(code, _)| code);
            (!is_comment && !start.is_empty()).then_some(Line { path: &self.path, number, text })
        })
    }

    /// The lines that mention `word`, each with those indented under it.
    pub fn under(&self, word: &str) -> Vec<Line<'_>> {
        let mut open: Option<usize> = None;
        let inside = |line: &Line<'_>| {
            let indent = line.text.len() - line.text.trim_start().len();
            if open.is_none_or(|outer| indent <= outer) {
                open = line.text.contains(word).then_some(indent);
            }
            open.is_some()
        };
        self.lines().filter(inside).collect()
    }

    /// The first value of `key`.
    pub fn value(&self, key: &str) -> Option<(Line<'_>, &str)> {
        self.lines().find_map(|line| Some((line, line.value(key)?)))
    }

    pub fn mention(&self, text: &str) -> Option<Line<'_>> {
        self.text.contains(text).then(|| self.lines().find(|line| line.text.contains(text)))?
    }

    pub fn evidence(&self, what: impl Into<String>) -> Evidence {
        Evidence::file(what, &self.path)
    }
}

impl<'a> Line<'a> {
    /// What follows `key =`, `key:`, `"key":` or `<key>`.
    pub fn after(&self, key: &str) -> Option<&'a str> {
        self.text.match_indices(key).find_map(|(at, _)| {
            let inside_word = self.text[..at].ends_with(|it: char| is_word(it) || it == '/');
            let rest = self.text[at + key.len()..].trim_start_matches(['"', '\'', ' ', '\t', '?']);
            let value = rest.strip_prefix(":=").or_else(|| rest.strip_prefix(['=', ':', '>']))?;
            (!inside_word).then(|| value.trim())
        })
    }

    /// The one value of `key`, without its quotes.
    pub fn value(&self, key: &str) -> Option<&'a str> {
        let rest = self.after(key)?;
        match rest.chars().next()? {
            quote @ ('"' | '\'' | '`') => rest[1..].split(quote).next(),
            _ => rest.split([' ', ',', '<', ';', '}']).next(),
        }
    }

    /// Names as package managers write them.
    pub fn words(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.text.split(|it: char| !is_word(it) && !"./@".contains(it)).filter(|it| !it.is_empty())
    }

    pub fn evidence(&self, what: impl Into<String>) -> Evidence {
        Evidence { line: Some(self.number), ..Evidence::file(what, self.path) }
    }
}

fn is_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_' || letter == '-'
}
