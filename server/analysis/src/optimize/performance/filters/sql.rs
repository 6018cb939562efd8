//! The conditions of a query that is written in SQL.

use std::collections::HashMap;
use std::path::Path;

use forewarn_base::{Dialect, TextRange};

use super::Search;
use crate::Codebase;
use crate::data::Use;
use crate::data::sql::Written;
use crate::data::sql::tokens::{Kind, Span, Tokens};
use crate::data::sql::words::Words;

static OTHER_CLAUSES: Words = Words::new("select from group returning set join limit values union");
static COMPARISONS: Words = Words::new("= == in < > <= >= between");

pub(super) fn searches<'a>(
    code: &Codebase,
    path: &Path,
    uses: &'a [Use],
    dialect: Option<Dialect>,
) -> Vec<Search<'a>> {
    let by_range: HashMap<TextRange, &Use> =
        uses.iter().map(|it| (it.location.range, it)).collect();
    let all: Vec<Written<'_>> =
        code.data_file(path).into_iter().flat_map(|it| it.statements()).collect();
    // The start of a query that is built in steps is read alone too.
    let is_extended = |part: &Written<'_>| {
        let start = part.starts().next();
        all.iter().any(|it| {
            it.text().len() > part.text().len() && it.starts().any(|at| Some(at) == start)
        })
    };
    let mut found = Vec::new();
    for &written in all.iter().filter(|it| !is_extended(it)) {
        let tokens = Tokens::of(written.text(), dialect);
        let use_at = |at: usize| by_range.get(&written.place(tokens.all[at].range)?).copied();
        let statements = tokens.split(0..tokens.all.len(), |at| tokens.key(at) == ";");
        found.extend(statements.into_iter().filter_map(|it| search(&tokens, it, &use_at)));
    }
    found
}

fn search<'a>(
    tokens: &Tokens,
    span: Span,
    use_at: &dyn Fn(usize) -> Option<&'a Use>,
) -> Option<Search<'a>> {
    let has = |word: &str| span.clone().any(|at| tokens.key(at) == word);
    let is_value = |at: usize| {
        tokens.is(at, Kind::Value)
            || tokens.is(at, Kind::Text)
            || tokens.is(at, Kind::Hole)
            || matches!(tokens.key(at), "?" | ":" | "any" | "sqlc")
    };
    if !matches!(tokens.key(span.start), "select" | "update" | "delete") || has("or") {
        return None;
    }
    let uses = span.clone().filter_map(use_at).collect();
    let mut search =
        Search { compared: Vec::new(), uses, narrowing: Vec::new(), conditions: String::new() };
    let (mut clause, mut outer) = ("", Vec::new());
    for at in span.clone() {
        let (key, previous) = (tokens.key(at), tokens.key(at.wrapping_sub(1)));
        match key {
            "(" => outer.push(clause),
            ")" => clause = outer.pop().unwrap_or(clause),
            "where" | "on" | "order" => clause = key,
            _ if OTHER_CLAUSES.has(key) => clause = "",
            _ => {}
        }
        // A hole that is no value may hold any condition, and a table that is not known any index.
        let is_operand =
            COMPARISONS.has(previous) || matches!(previous, "(" | "," | "limit" | "offset");
        let is_table = matches!(previous, "from" | "join") && key != "(";
        if tokens.is(at, Kind::Hole) && !is_operand
            || is_table && use_at(tokens.last_part(at)).is_none()
        {
            return None;
        }
        let value = at + 2 + usize::from(tokens.key(at + 2) == "(");
        let is_compared = COMPARISONS.has(tokens.key(at + 1)) && is_value(value);
        let narrows =
            clause == "where" || clause == "on" && is_compared || clause == "order" && has("limit");
        if narrows && tokens.is(at, Kind::Name) {
            // What is known as a column is judged as one, since another table may have its name.
            match use_at(at) {
                Some(it) if it.is_certain => search.narrowing.push(it),
                _ if tokens.key(at + 1) == "." || tokens.key(at.wrapping_sub(1)) == ":" => {}
                _ => search.conditions.extend([&tokens.all[at].name, " "]),
            }
            search.compared.extend(
                use_at(at).filter(|_| is_compared && clause == "where" && outer.is_empty()),
            );
        }
    }
    Some(search)
}
