//! What kind of name belongs at the cursor in a query, a data statement or an expression.

use forewarn_sql::Token;

use super::cursor::Cursor;
use super::tokens::{
    Tokens, after, awaits_operand, ends_with, is_name, open_brackets, path, skip, unquoted,
};
use super::wanted::{Named, Part, READABLE, Wanted};

const CLAUSES: &[&str] = &[
    "select",
    "from",
    "join",
    "into",
    "update",
    "set",
    "where",
    "on",
    "by",
    "having",
    "values",
    "returning",
    "using",
    "limit",
    "offset",
];

/// A table that the statement reads or writes.
struct Source<'a> {
    table: Named<'a>,
    /// What qualifies its columns. A word that is no alias does no harm here.
    names: Vec<String>,
    is_written: bool,
}

/// `subject` is the table of an index, a trigger or a policy.
pub(super) fn wanted<'a>(
    cursor: &'a Cursor<'a>,
    subject: Option<Tokens<'a>>,
) -> Option<Wanted<'a>> {
    let tokens = &cursor.before[..];
    let mut before = in_sight(tokens.iter().rev(), ")", "(");
    before.reverse();
    let level = &before[open_brackets(&before).pop().map_or(0, |at| at + 1)..];
    let clause = level.iter().rposition(|it| it.is_any(CLAUSES));
    if let Some(at) = clause.filter(|&at| lists_tables(&before, before.len() - level.len() + at))
        && (skip(&level[at + 1..], &["only"]).is_empty() || ends_with(level, ","))
    {
        return Some(READABLE);
    }
    let later = in_sight(cursor.after.iter(), "(", ")");
    let mut sources = sources(&[&before[..], &later].concat());
    sources.extend(subject.map(|table| Source::new(table, &["new", "old"], false)));
    let of = |wanted: &dyn Fn(&Source<'a>) -> bool| {
        let tables = sources.iter().filter(|it| wanted(it)).map(|it| it.table.clone());
        tables.collect::<Vec<_>>()
    };
    let columns = |tables| Some(Wanted::Columns(tables, Vec::new()));
    if let Some(qualifier) = cursor.qualifiers.last() {
        let name = unquoted(qualifier.text);
        let mut tables = of(&|it| it.names.iter().any(|it| it.eq_ignore_ascii_case(&name)));
        // The innermost query's own meaning of the name, or else a table that is yet to be listed.
        let nearest = tables
            .iter()
            .enumerate()
            .min_by_key(|(_, table)| table.first().map(|it| it.start.abs_diff(cursor.name.start)));
        let table = nearest.map(|it| it.0).map(|at| tables.swap_remove(at));
        return columns(vec![table.unwrap_or_else(|| cursor.qualifiers.clone())]);
    }
    if ends_with(tokens, "on constraint") {
        return Some(Wanted::Parts(Part::Constraint, of(&|it| it.is_written).pop()));
    }
    let outer = &before[..before.len() - level.len()];
    let starts_item = level.is_empty() || ends_with(level, ",");
    let clause = clause.map(|at| &level[at]);
    let is_assigned = ends_with(level, "set")
        || ends_with(level, "key update")
        || (starts_item && clause.is_some_and(|it| it.is_any(&["set", "update"])))
        || (starts_item && clause.is_none() && lists_written_columns(outer));
    if is_assigned {
        return columns(of(&|it| it.is_written));
    }
    let last_clause = before.iter().rfind(|it| it.is_any(CLAUSES));
    if last_clause.is_some_and(|it| it.is("values")) && subject.is_none() {
        return None;
    }
    // The table that an INSERT fills is out of its query's sight.
    let is_insert = after(tokens, "insert").is_some();
    let is_in_query = is_insert && !before.iter().any(|it| it.is_any(&["conflict", "returning"]));
    awaits_operand(tokens).then(|| columns(of(&|it| !(is_in_query && it.is_written)))).flatten()
}

/// The tokens on one side of the cursor, nearest first, that are in its query or one around it.
/// `enter` is the bracket that leads into a group beside the cursor, whose content is left out.
fn in_sight<'a>(
    tokens: impl Iterator<Item = &'a Token<'a>>,
    enter: &str,
    leave: &str,
) -> Vec<Token<'a>> {
    let (mut seen, mut depth, mut is_sibling) = (Vec::new(), 0, false);
    for token in tokens {
        if token.is(leave) {
            is_sibling &= depth > 0;
            depth = (depth - 1).max(0);
        }
        is_sibling |= depth == 0 && token.is_any(&["union", "intersect", "except"]);
        if depth == 0 && !is_sibling {
            seen.push(*token);
        }
        depth += i32::from(token.is(enter));
    }
    seen
}

/// Whether tables follow the word at `at`.
fn lists_tables(tokens: Tokens<'_>, at: usize) -> bool {
    let (lead, word) = (&tokens[..at], &tokens[at]);
    if word.is("from") {
        let call = &lead[..open_brackets(lead).pop().unwrap_or(0)];
        return !ends_with(lead, "distinct") && !ends_with(call, "extract|substring|trim|overlay");
    }
    word.is_any(&["join", "into"])
        || (word.is("update") && !ends_with(lead, "do|key|for|on|before|after|or|then"))
        || (word.is("using") && after(tokens, "delete|merge").is_some())
}

/// Whether the tokens end with the bracket after `INSERT INTO t` or `ON CONFLICT`.
fn lists_written_columns(tokens: Tokens<'_>) -> bool {
    let into = tokens.iter().rposition(|it| it.is("into"));
    let rest = into.and_then(|at| path(&tokens[at + 1..])).map(|it| it.1);
    ends_with(tokens, "conflict|insert (") || matches!(rest, Some([only]) if only.is("("))
}

fn sources<'a>(tokens: &[Token<'a>]) -> Vec<Source<'a>> {
    let (mut sources, mut is_listing) = (Vec::new(), false);
    for (at, token) in tokens.iter().enumerate() {
        if token.is_any(CLAUSES) {
            is_listing = lists_tables(tokens, at);
        } else if !token.is(",") {
            continue;
        }
        let rest = skip(&tokens[at + 1..], &["only"]);
        let Some((table, rest)) = path(rest).filter(|_| is_listing) else { continue };
        let alias = skip(rest, &["as"]).first().filter(|it| is_name(it));
        let mut names: Vec<&str> = alias.map(|it| it.text).into_iter().collect();
        names.extend(token.is("into").then_some("excluded"));
        let start = tokens.len() - rest.len() - table.len();
        let table = &tokens[start..start + table.len()];
        sources.push(Source::new(table, &names, token.is_any(&["into", "update"])));
    }
    sources
}

impl<'a> Source<'a> {
    fn new(table: &[Token<'a>], aliases: &[&str], is_written: bool) -> Self {
        let names = aliases.iter().copied().chain(table.last().map(|it| it.text));
        Self { table: table.to_vec(), names: names.map(unquoted).collect(), is_written }
    }
}
