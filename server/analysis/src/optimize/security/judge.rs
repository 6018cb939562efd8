//! Whether what reaches a sink is worth a finding, and its words.

use forewarn_base::{Location, TextRange};
use forewarn_code::Parsed;

use super::flow::Flow;
use super::sinks::{Sink, Takes};
use super::syntax::says;
use super::value::{Holds, Input, Origin, Value};
use crate::optimize::Issue;
use crate::optimize::rules::{RAW_HTML, SHELL_INJECTION, SQL_INJECTION};
use crate::secrets::mask;

/// A parameter with such a name is meant to be code, which its callers answer for.
#[rustfmt::skip]
const FRAGMENTS: &[&str] = &[
    "sql", "query", "subquery", "clause", "clauses", "where", "condition", "conditions", "filter",
    "filters", "expr", "expression", "fragment", "cte", "join", "joins", "statement", "stmt", "select",
    "alias", "prefix", "ddl", "definition", "script",
];
const NUMBERS: &[&str] = &["id", "limit", "offset", "page", "count", "size", "year", "days"];
/// Markup that a program made, and no person typed.
#[rustfmt::skip]
pub(super) const DRAWN: &[&str] = &[
    "svg", "icon", "css", "json", "qr", "highlighted", "rendered", "markeddown", "linkified",
    "formatted", "compiled",
];
/// A person may have typed what has such a word in its name.
#[rustfmt::skip]
pub(super) const TYPED: &[&str] = &[
    "user", "input", "untrusted", "bio", "about", "comment", "review", "note", "message", "name",
    "username", "description", "query", "q", "search", "term", "text", "post", "feedback",
];
const COLUMNS: &[&str] = &["columns", "cols", "fields"];
const LONGEST_NAME: usize = 60;

/// Where in a statement a value stands.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Position {
    Quoted,
    Value,
    Order,
    /// Of a table or column, or of a whole clause.
    Name,
}

/// The weight of SQL in which a parameter is only a name. Its callers mostly spell that out.
pub(super) const ONLY_A_NAME: usize = 0;
pub(super) const FROM_REQUEST: usize = 3;

pub(super) fn issue<'t>(flow: &Flow<'t>, sink: &Sink<'t>) -> Option<Issue> {
    let (file, value) = (flow.file, &flow.value(sink.text));
    let inputs = value.inputs.iter().filter(|it| it.holds != Holds::Other);
    let inputs = inputs.filter(|it| is_unsafe(it, file.text, sink, value));
    let inputs = inputs.filter(|it| !is_escape_hatch(it, file.text, sink));
    let input = inputs.rev().max_by_key(|it| weight(it, sink))?;
    let at = |range| Location { path: file.path.into(), range };
    let (name, source) = (quoted(file, input.range), quoted(file, input.source));
    let what = match input.origin {
        Origin::Request => format!("{name}, from the request,"),
        Origin::Parameter if name == source => format!("the parameter {name}"),
        Origin::Parameter => format!("{name}, from the parameter {source},"),
        Origin::Elsewhere => format!("{name}, which is not constant,"),
    };
    let by =
        if sink.name.starts_with('`') { "backticks".into() } else { format!("`{}`", sink.name) };
    let who = match input.origin {
        Origin::Request => "whoever sends the request",
        _ => "whoever controls that value",
    };
    let mut issue = match sink.takes {
        Takes::Sql | Takes::Clause | Takes::Statement => Issue::new(
            SQL_INJECTION,
            at(sink.range),
            format!("{what} becomes part of the SQL for {by}"),
        )
        .reason(format!("{who} can change the statement, and so read or alter other data"))
        .remedy(
            "bind it as a query parameter; pick a table, column or direction from a fixed list",
        ),
        Takes::Shell => {
            let message = format!("{what} becomes part of the command line for {by}");
            Issue::new(SHELL_INJECTION, at(sink.range), message)
                .reason(format!("{who} can add commands or arguments of their own"))
                .remedy("start the program with a list of arguments and no shell")
        }
        Takes::Html | Takes::Response => {
            raw_html(at(sink.range), format!("{what} reaches {by} unescaped"))
        }
    };
    if !sink.range.contains(input.range) {
        issue = issue.note(at(input.range), format!("{name} is put in here"));
    }
    if !sink.range.contains(input.source) && !input.range.contains(input.source) {
        issue = issue.note(at(input.source), format!("it comes from {source}"));
    }
    Some(issue.weight(weight(input, sink)))
}

fn weight(input: &Input, sink: &Sink<'_>) -> usize {
    let is_sql = matches!(sink.takes, Takes::Sql | Takes::Clause | Takes::Statement);
    match input.origin {
        Origin::Request => FROM_REQUEST,
        _ if is_sql && input.after.as_deref().map(position) == Some(Position::Name) => ONLY_A_NAME,
        Origin::Parameter => 2,
        Origin::Elsewhere => 1,
    }
}

pub(super) fn raw_html(location: Location, message: String) -> Issue {
    Issue::new(RAW_HTML, location, message)
        .reason(
            "if a user can influence the value, their markup and scripts run in others' browsers",
        )
        .remedy("show it as text, or pass it through an HTML sanitiser first")
}

fn is_unsafe(input: &Input, text: &str, sink: &Sink<'_>, value: &Value) -> bool {
    let (name, source) = (&text[input.range], &text[input.source]);
    let is_sent = input.origin == Origin::Request;
    let is_number =
        input.holds == Holds::Unknown && says(name.rsplit('.').next().unwrap_or(name), NUMBERS);
    match (sink.takes, input.after.as_deref()) {
        (Takes::Html, _) if is_number || is_sent => !is_number,
        (Takes::Html, None) if is_fragment(input, name, sink) => false,
        (Takes::Html, _) => !says(name, DRAWN),
        (Takes::Response, _) => is_sent && !is_number && has_tag(&value.text),
        _ if input.origin == Origin::Elsewhere => false,
        (Takes::Sql | Takes::Shell, None) => is_sent && input.holds == Holds::Text,
        (Takes::Clause, None) => is_sent && matches!(sink.name, "Order" | "text"),
        (Takes::Statement, None) => false,
        (Takes::Statement, _) if !is_statement(&value.text) => false,
        (Takes::Shell, Some(before)) => {
            is_sent || !is_number && !before.is_empty() && !says(name, &["cmd", "command"])
        }
        (_, Some(before)) => match (position(before), input.holds) {
            (Position::Quoted, _) => true,
            _ if is_sent => !is_number,
            (_, Holds::Unknown | Holds::Other) => false,
            (Position::Value, _) => true,
            (Position::Order, _) => !says(name, FRAGMENTS),
            (Position::Name, _) => {
                name == source
                    && before.contains(char::is_alphabetic)
                    && !says(name, FRAGMENTS)
                    && !says(name, COLUMNS)
                    && !is_maintenance(&value.text)
            }
        },
    }
}

/// A helper such as `safeHTML(text)`, which exists to mark its parameter as markup.
fn is_escape_hatch(input: &Input, text: &str, sink: &Sink<'_>) -> bool {
    let signature = || text[..input.source.start].rsplit('\n').next().unwrap_or_default();
    let is_named_so = || says(signature(), &["safe", "raw", "markup", "unescaped", "noescape"]);
    sink.takes == Takes::Html
        && input.origin == Origin::Parameter
        && input.after.is_none()
        && text[input.range] == text[input.source]
        && is_named_so()
}

/// Such a statement can bind no name, and is given the program's own.
fn is_maintenance(statement: &str) -> bool {
    let verb = statement.split_whitespace().next().unwrap_or_default();
    says(
        verb,
        &["refresh", "vacuum", "analyze", "reindex", "optimize", "lock", "pragma", "savepoint"],
    )
}

fn position(before: &str) -> Position {
    let lower = before.to_ascii_lowercase();
    let words = lower.rsplit(|it: char| !it.is_ascii_alphabetic()).filter(|it| !it.is_empty());
    let last: Vec<&str> = words.take(3).collect();
    let is_after = |word| last.first() == Some(&word);
    if before.matches('\'').count() % 2 == 1 {
        Position::Quoted
    } else if before.trim_end().ends_with(['=', '<', '>'])
        || ["in", "like", "ilike", "values", "limit", "offset", "between"].into_iter().any(is_after)
    {
        Position::Value
    } else if last.contains(&"by") {
        Position::Order
    } else {
        Position::Name
    }
}

/// A script that puts a whole text into the page mostly has it from its own server, as markup.
fn is_fragment(input: &Input, name: &str, sink: &Sink<'_>) -> bool {
    let is_answer = input.origin == Origin::Elsewhere && !name.contains('.');
    match sink.name {
        "html" => true,
        "innerHTML" | "outerHTML" | "insertAdjacentHTML" => {
            is_answer || says(name, &["html", "markup"]) && !says(name, TYPED)
        }
        _ => false,
    }
}

fn is_statement(text: &str) -> bool {
    let lower = text.to_ascii_lowercase();
    let words: Vec<&str> =
        lower.split(|it: char| !it.is_ascii_alphabetic()).filter(|it| !it.is_empty()).collect();
    let has = |wanted: &[&str]| words.iter().skip(1).any(|it| wanted.contains(it));
    match words.first().copied().unwrap_or_default() {
        "select" | "delete" => has(&["from"]),
        "with" => has(&["select"]),
        "insert" | "replace" | "merge" => has(&["into"]),
        "update" => has(&["set"]),
        "create" | "drop" | "alter" | "truncate" => {
            has(&["table", "index", "database", "schema", "view", "user", "role"])
        }
        _ => false,
    }
}

pub(super) fn has_tag(text: &str) -> bool {
    text.contains('>')
        && text.split('<').skip(1).any(|it| it.starts_with(|it: char| it.is_ascii_alphabetic()))
}

fn quoted(file: &Parsed<'_>, range: TextRange) -> String {
    in_backticks(&file.text[range])
}

pub(super) fn in_backticks(code: &str) -> String {
    let code = mask(code).replace('`', "'").split_whitespace().collect::<Vec<&str>>().join(" ");
    let end = code.floor_char_boundary(LONGEST_NAME);
    format!("`{}{}`", &code[..end], if end < code.len() { "…" } else { "" })
}
