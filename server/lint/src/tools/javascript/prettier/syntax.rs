//! The syntax errors that Prettier prints, each as `[error] FILE: KIND: TEXT` and an excerpt.

use std::sync::{Arc, LazyLock};

use regex::Regex;

use super::super::lines::Lines;
use crate::{Problem, Source, Unit};

const SCRIPTS: &[&str] = &["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "json"];

static HEADING: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"^(.+?): (\w+): ").unwrap());
static POSITION: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?m) \((\d+):(\d+)\)$").unwrap());
/// Svelte's plugin gives no position, but points at it.
static POINTER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\n( *(\d+): ).*\n( *)\^").unwrap());

#[derive(Debug, PartialEq, Eq)]
pub(super) struct SyntaxError {
    pub(super) path: String,
    message: String,
    line: usize,
    column: usize,
}

impl SyntaxError {
    /// Nothing unless there are errors, and all are of this kind.
    pub(super) fn all(stderr: &str, is_source: impl Fn(&str) -> bool) -> Option<Vec<Self>> {
        let lines: Vec<&str> =
            stderr.lines().filter_map(|it| it.strip_prefix("[error] ")).collect();
        let names_a_source =
            |line: &str| HEADING.captures(line).is_some_and(|it| is_source(&it[1]));
        let is_other = |line: &str| line.starts_with("Invalid ") || line.starts_with("Unable to ");
        let errors = lines.chunk_by(|_, next| !names_a_source(next) && !is_other(next));
        let read = |lines: &[&str]| Self::read(&lines.join("\n")).filter(|it| is_source(&it.path));
        errors.map(read).collect::<Option<Vec<Self>>>().filter(|it| !it.is_empty())
    }

    fn read(text: &str) -> Option<Self> {
        let heading = HEADING.captures(text)?;
        let (path, kind, rest) = (&heading[1], &heading[2], &text[heading[0].len()..]);
        let first_line = rest.lines().next().unwrap_or_default();
        let (message, line, column) = if let Some(at) = POSITION.captures(rest) {
            (&rest[..at.get(0)?.start()], at[1].parse().ok()?, at[2].parse().ok()?)
        } else if let Some(at) = POINTER.captures(rest) {
            (first_line, at[2].parse().ok()?, at[3].len().saturating_sub(at[1].len()) + 1)
        } else if kind == "SyntaxError" {
            (first_line, 1, 1)
        } else {
            return None;
        };
        Some(Self { path: path.into(), message: message.into(), line, column })
    }

    pub(super) fn problem(&self, source: &Arc<Source>) -> Problem {
        let start = match super::has_extension(&source.path, SCRIPTS) {
            true => Lines::new(&source.text).offset(self.line, self.column),
            false => source.offset(self.line, self.column, Unit::Utf16),
        };
        Problem::error(source, source.word_at(start), &self.message)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn syntax_errors_are_told_from_their_excerpts_and_from_other_errors() {
        let stderr = "[error] bad.css: SyntaxError: CssSyntaxError: Unclosed block (1:1)\n\
                      [error] > 1 | a{\n[error]     | ^\n\
                      [error] a b.js: SyntaxError: Unexpected token (2:10)\n\
                      [error]   1 | x // c.js: SyntaxError: no (7:7)\n\
                      [error] c.svelte: expected_whitespace: Expected whitespace\n\
                      [error] https://svelte.dev/e/expected_whitespace\n\
                      [error] 1: <p>{#if}</p>\n[error]           ^\n";
        let is_source = |it: &str| ["bad.css", "a b.js", "c.js", "c.svelte"].contains(&it);
        let found = SyntaxError::all(stderr, is_source).unwrap();
        let found: Vec<_> = found.iter().map(|it| (&*it.path, &*it.message, it.column)).collect();
        let expected = [
            ("bad.css", "CssSyntaxError: Unclosed block", 1),
            ("a b.js", "Unexpected token", 10),
            ("c.svelte", "Expected whitespace", 8),
        ];
        assert_eq!(found, expected);

        let crash = format!("{stderr}[error] c.js: TypeError: x is not a function\n");
        let config = format!("{stderr}[error] Invalid configuration for file \"/a.js\":\n");
        for stderr in ["", "hello", &crash, &config] {
            assert_eq!(SyntaxError::all(stderr, is_source), None, "{stderr}");
        }
    }
}
