//! `knex.raw` and its bindings.

use forewarn_base::{Dialect, TextRange};
use forewarn_code::{Kind, Node, Text};
use forewarn_schema::Reach;
use forewarn_sql::ast::StatementKind;

use super::advice;
use super::spelling::{Spelling, listed};
use crate::run::unknown;
use crate::writer::Writer;

/// The SQL of `raw(sql, bindings)`: a string, or a template if parts of it are not known.
pub(super) fn bound(spelling: Spelling, range: TextRange, arguments: &[Node]) -> Node {
    let Some(sql) = arguments.first() else { return unknown(range) };
    let Some(text) = sql.as_text() else { return super::calls::raw_of(sql).unwrap_or(sql).clone() };
    let bindings = arguments.get(1).filter(|it| !it.is_null());
    // They may be named, and nothing then tells which words are keys.
    if bindings.is_some_and(|it| it.as_map().is_none())
        && !text.as_str().contains('?')
        && text.as_str().contains(':')
    {
        return Node::new(range, Kind::Template([sql.clone(), unknown(range)].into()));
    }
    let mut positional = bindings.filter(|it| it.as_map().is_none()).map(|it| listed(it).iter());
    let (mut parts, mut piece, mut copied) = (Vec::new(), Text::default(), 0);
    for (at, mark) in text.as_str().match_indices(['?', ':']) {
        if at < copied {
            continue;
        }
        let (before, after) = (&text.as_str()[..at], &text.as_str()[at + 1..]);
        let is_named = bindings.is_some_and(|it| it.as_map().is_some());
        if before.ends_with('\\')
            && at > copied
            && if mark == "?" { spelling.is_postgres() } else { is_named }
        {
            piece.push_slice(text, TextRange::new(copied, at - 1));
            copied = at;
            continue;
        }
        let (value, is_name, length) = match (mark, &mut positional) {
            ("?", Some(values)) => {
                let is_name = after.starts_with('?');
                (values.next(), is_name, 1 + usize::from(is_name))
            }
            (":", None) => {
                let rest =
                    after.trim_start_matches(|it: char| it.is_ascii_alphanumeric() || it == '_');
                let key = &after[..after.len() - rest.len()];
                let Some(value) = bindings.and_then(|it| it.get(key)) else { continue };
                // `:name::text` is a value with a cast.
                let is_name =
                    rest.starts_with(":::") || (rest.starts_with(':') && !rest.starts_with("::"));
                (Some(value), is_name, 1 + key.len() + usize::from(is_name))
            }
            _ => continue,
        };
        piece.push_slice(text, TextRange::new(copied, at));
        copied = at + length;
        match value.and_then(|it| if is_name { spelling.names(it) } else { spelling.value(it) }) {
            Some(spelt) => piece.push_str(&spelt),
            None => parts.extend([
                Node::new(range, Kind::Text(std::mem::take(&mut piece).into())),
                unknown(range),
            ]),
        }
    }
    piece.push_slice(text, TextRange::new(copied, text.as_str().len()));
    parts.push(Node::new(range, Kind::Text(piece.into())));
    if parts.len() == 1 { parts.remove(0) } else { Node::new(range, Kind::Template(parts.into())) }
}

/// Whether it starts as a statement that does, and so is no mere expression.
pub(super) fn changes_schema(sql: &Node) -> bool {
    let verb = sql.descendants().find_map(Node::as_str).and_then(|it| it.split_whitespace().next());
    verb.is_some_and(|verb| {
        ["create", "alter", "drop"].iter().any(|it| verb.eq_ignore_ascii_case(it))
    })
}

/// A raw goes out as one message. `is_bare` says that no transaction is open.
pub(super) fn send(out: &mut Writer, range: TextRange, sql: &Node, is_bare: bool) {
    let Some(text) = sql.as_text() else { return out.send_value(range, sql) };
    let dialect = out.target().map(|it| it.dialect);
    let matters =
        dialect == Some(Dialect::Sqlite) || (dialect == Some(Dialect::Postgres) && is_bare);
    if !matters || !text.as_str().contains(';') {
        out.send(range, text);
        return advice::give(out, &[]);
    }
    let script = forewarn_sql::parse(text.as_str().into(), TextRange::of(text.as_str()), dialect);
    let has_own =
        script.statements.iter().any(|it| matches!(it.kind, StatementKind::Transaction(_)));
    match &script.statements[..] {
        [first, _, ..] if dialect == Some(Dialect::Sqlite) => {
            let mut alone = Text::default();
            alone.push_slice(text, first.range);
            out.send(range, &alone);
            let reason = "SQLite's drivers take one statement a call, so the rest never runs";
            out.unknown(range, reason, Reach::Sql(text.as_str()[first.range.end..].to_owned()));
        }
        // PostgreSQL runs one message as one transaction.
        [_, _, ..] if !has_own => {
            out.send_incidental(range, "BEGIN");
            out.send(range, text);
            out.send_incidental(range, "COMMIT");
        }
        _ => out.send(range, text),
    }
}
