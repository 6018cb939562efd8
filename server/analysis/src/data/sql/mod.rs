//! SQL in strings and in query files.
//!
//! A file's facts are the texts that look like SQL. They are read only once there is a schema,
//! since its dialect decides what is a quote or a comment, and its columns what a name means.

mod engine;
mod loose;
mod matching;
mod read;
mod rows;
mod shape;
mod strings;
pub(crate) mod tokens;
pub(crate) mod words;

use std::path::Path;
use std::sync::Arc;

use engine::Engines;
use forewarn_base::TextRange;
use forewarn_code::{Escapes, Text};
use forewarn_sql::{TokenKind, lex};
pub(super) use matching::resolve;
use serde::{Deserialize, Serialize};
use shape::Shape;
use smol_str::SmolStr;
pub(super) use strings::in_code;
pub(crate) use strings::literal;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(super) struct Facts {
    queries: Vec<Query>,
    rows: rows::Rows,
    /// Names that are read from what is called a row, as in `row["name"]`, whatever gives it.
    row_keys: Vec<(SmolStr, TextRange)>,
    engines: Engines,
    is_java: bool,
    is_query_file: bool,
}

/// Statements, or a part of one.
#[derive(Debug, Serialize, Deserialize)]
struct Query {
    text: Text,
    shape: Shape,
    /// Those that its callee names.
    engines: Engines,
    /// Its callee takes nothing but SQL for one of our engines.
    is_native: bool,
}

/// Text of a file's that starts like a statement on rows.
#[derive(Clone, Copy)]
pub(crate) struct Written<'a>(&'a Query);

impl<'a> Written<'a> {
    pub(crate) fn text(self) -> &'a str {
        self.0.text.as_str()
    }

    /// The offset in the file at which each of its pieces starts.
    pub(crate) fn starts(self) -> impl Iterator<Item = usize> + use<'a> {
        self.0.text.copies().iter().map(|it| it.1)
    }

    pub(crate) fn place(self, range: TextRange) -> Option<TextRange> {
        self.0.place(range)
    }
}

impl Facts {
    pub(super) fn statements(&self) -> impl Iterator<Item = Written<'_>> {
        let is_statement = |it: &&Query| {
            let verb = words::first_word(shape::start(it.text.as_str())).to_ascii_lowercase();
            it.shape > Shape::Name
                && ["select", "insert", "update", "delete", "with"].contains(&&*verb)
        };
        self.queries.iter().filter(is_statement).map(Written)
    }
}

impl Query {
    /// Where a part of the text stands in the file, unless it is pieced together.
    fn place(&self, range: TextRange) -> Option<TextRange> {
        let copies = self.text.copies();
        let (copy, from) = copies.get(copies.partition_point(|it| it.0.end <= range.start))?;
        let start = (from + range.start).checked_sub(copy.start)?;
        copy.contains(range).then(|| TextRange::new(start, start + range.len()))
    }
}

pub(super) fn reads(path: &Path) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case("sql"))
}

/// It defines a schema, and names no query as sqlc and its like do.
fn is_schema(text: &str) -> bool {
    let (mut defines, mut is_first, mut follows_verb) = (false, true, false);
    for token in lex(text, None) {
        if token.kind == TokenKind::Comment {
            if tokens::is_query_name(token.text) {
                return false;
            }
            continue;
        }
        defines |= follows_verb && !token.is_any(&["temp", "temporary"]);
        follows_verb = is_first && token.is_any(&["create", "alter"]);
        is_first = token.is(";");
    }
    defines
}

pub(super) fn in_text(path: &Path, text: &Arc<str>) -> Facts {
    if !reads(path) || is_schema(text) {
        return Facts::default();
    }
    let text = Text::read(text, TextRange::of(text), Escapes::None, false);
    let query = Query { text, shape: Shape::Sql, engines: Engines::default(), is_native: false };
    Facts {
        queries: vec![query],
        engines: Engines::of_file(path, ""),
        is_query_file: true,
        ..Facts::default()
    }
}
