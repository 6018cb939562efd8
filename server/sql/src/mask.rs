//! Spells a statement's tokens the way the grammar reads them: see `grammar/grammar.js`.
//!
//! The engines differ in how they quote and comment, and in which words are keywords. Settling
//! that here lets one grammar, with no scanner of its own, serve them all.

use forewarn_base::Dialect;

use crate::lexer::{PLAIN_LETTERS, Token, TokenKind};

const INTERVAL_UNITS: [&str; 6] = ["year", "month", "day", "hour", "minute", "second"];

/// Text of the same length as the tokens' span, with each token in its place.
pub(crate) fn mask(tokens: &[Token<'_>], dialect: Option<Dialect>) -> Vec<u8> {
    let (Some(first), Some(last)) = (tokens.first(), tokens.last()) else { return Vec::new() };
    let mut masked = vec![b' '; last.range().end - first.start];
    for (at, token) in tokens.iter().enumerate() {
        let place = &mut masked[token.start - first.start..][..token.text.len()];
        match token.kind {
            TokenKind::Word | TokenKind::Placeholder => {
                for (slot, byte) in place.iter_mut().zip(token.text.bytes()) {
                    let letter = PLAIN_LETTERS[usize::from(byte)];
                    *slot = if letter == 0 { b'_' } else { letter };
                }
                if place[0].is_ascii_digit() {
                    place[0] = b'_';
                }
                if is_keyword_here(place, &tokens[..at], &tokens[at + 1..], dialect) {
                    place.make_ascii_uppercase();
                } else if token.is_any(&["with", "without"])
                    && tokens.get(at + 1).is_some_and(|it| it.is_any(&["rollup", "overlaps"]))
                {
                    place[0] = b'W';
                }
            }
            TokenKind::Quoted if token.text.starts_with('`') => enclose(place, b'`'),
            TokenKind::Quoted => enclose(place, b'"'),
            TokenKind::String | TokenKind::DollarString => enclose(place, b'\''),
            TokenKind::Number => place.fill(b'0'),
            TokenKind::Parameter => {
                place.fill(b'0');
                place[0] = b'?';
            }
            TokenKind::Operator if !token.is_any(&["=", "*", "+", "-", "::", ":"]) => {
                place.fill(b'~')
            }
            TokenKind::Operator | TokenKind::Punctuation => {
                place.copy_from_slice(token.text.as_bytes())
            }
            TokenKind::Comment | TokenKind::Unclosed => {}
        }
    }
    masked
}

fn enclose(place: &mut [u8], quote: u8) {
    place.fill(b'x');
    place[0] = quote;
    place[place.len() - 1] = quote;
}

/// Whether a word that may also be a name is a keyword between these neighbours.
fn is_keyword_here(
    word: &[u8],
    before: &[Token<'_>],
    after: &[Token<'_>],
    dialect: Option<Dialect>,
) -> bool {
    let previous_is = |words: &[&str]| before.last().is_some_and(|it| it.is_any(words));
    let next_is = |words: &[&str]| after.first().is_some_and(|it| it.is_any(words));
    let next_kind = after.first().map(|it| it.kind);
    let mysql = dialect.is_some_and(Dialect::is_mysql_family);
    if previous_is(&["."]) {
        return false;
    }
    match word {
        b"key" | b"index" | b"fulltext" | b"spatial" => starts_index(before, after, mysql),
        b"interval" => {
            next_is(&INTERVAL_UNITS)
                || matches!(
                    next_kind,
                    Some(TokenKind::String | TokenKind::Number | TokenKind::Parameter)
                )
                || (mysql && !next_is(&[",", ")", "not", "null", "default"]) && next_kind.is_some())
        }
        b"binary" => mysql && previous_is(&["=", "where", "and", "or", "like", "on"]),
        b"with" => next_is(&["ordinality"]) || after.get(1).is_some_and(|it| it.is("zone")),
        b"on" => {
            let is_clause = after.get(1).is_some_and(|it| !it.is_any(&[".", "="]));
            is_clause && next_is(&["conflict", "duplicate"])
        }
        b"into" => next_kind == Some(TokenKind::Parameter),
        b"exclude" => {
            next_is(&["(", "using"]) && !previous_is(&["table", "into", "references", "on"])
        }
        b"filter" => next_is(&["("]) && previous_is(&[")"]),
        b"operator" => {
            next_is(&["("])
                && after.get(2).is_some_and(|it| it.is(".") || it.is(")"))
                && after.iter().skip(1).take(3).any(|it| it.kind == TokenKind::Operator)
        }
        b"value" => {
            mysql
                && next_is(&["("])
                && before.first().is_some_and(|it| it.is_any(&["insert", "replace"]))
        }
        b"replace" => before.is_empty(),
        b"merge" => next_is(&["into"]),
        // The reverse: no rule has `VALUES`, so MySQL's function of that name stays a name.
        b"values" => {
            before.iter().rev().take(500).any(|it| it.is("duplicate")) && next_is(&["("]) && mysql
        }
        b"character" => next_is(&["set"]),
        b"without" => next_is(&["time"]),
        b"json_table" | b"json_value" | b"json_query" | b"json_exists" | b"xmltable"
        | b"xmlelement" => next_is(&["("]),
        b"within" => next_is(&["group"]),
        b"grouping" => next_is(&["sets"]),
        b"nulls" => next_is(&["first", "last"]),
        b"indexed" => next_is(&["by"]),
        b"use" | b"force" | b"ignore" => next_is(&["index", "key"]) && !before.is_empty(),
        b"signed" | b"unsigned" => {
            next_is(&["big", "int", "integer"]) && !previous_is(&["(", ",", "add", "column"])
        }
        b"national" | b"native" | b"varying" => {
            next_is(&["char", "character", "varchar"]) && !previous_is(&["(", ",", "add", "column"])
        }
        b"partition" => {
            let verbs = [
                "add",
                "drop",
                "truncate",
                "coalesce",
                "reorganize",
                "exchange",
                "rebuild",
                "optimize",
                "analyze",
            ];
            mysql && previous_is(&verbs)
        }
        _ => false,
    }
}

/// MySQL reserves KEY and INDEX. Elsewhere they are names, unless shaped like MySQL's index.
fn starts_index(before: &[Token<'_>], after: &[Token<'_>], mysql: bool) -> bool {
    let is_table_statement = before.iter().take(4).any(|it| it.is("table"));
    let Some(previous) = before.last().filter(|_| is_table_statement) else { return false };
    if mysql {
        return previous.is_any(&["drop", "rename", "alter"])
            || previous.is_any(&["(", ",", "add"]) && !is_column_type(after);
    }
    let is_name = |it: &Token<'_>| matches!(it.kind, TokenKind::Word | TokenKind::Quoted);
    let lists_columns =
        |rest: &[Token<'_>]| matches!(rest, [open, first, ..] if open.is("(") && is_name(first));
    match after {
        [name, rest @ ..] if previous.is_any(&[",", "add"]) => {
            let is_clause =
                name.is_any(&["check", "default", "as", "in", "over", "geometry", "geography"]);
            name.is_any(&["key", "index", "if"])
                || lists_columns(after)
                || (is_name(name) && !is_clause && lists_columns(rest))
        }
        [name, ..] if previous.is("drop") => {
            is_name(name) && !name.is_any(&["cascade", "restrict"])
        }
        [name, ..] if previous.is("rename") => is_name(name) && !name.is("to"),
        _ => false,
    }
}

/// A column that is wrongly named `key` is still read as one, so that the fault can be named.
fn is_column_type(tokens: &[Token<'_>]) -> bool {
    match tokens {
        [word, ..] if word.kind != TokenKind::Word => false,
        [word, ..] if word.is_any(&["key", "index", "if", "using"]) => false,
        [_, open, first, ..] if open.is("(") => first.kind == TokenKind::Number,
        [_, next, ..] => !next.is_any(&["using", "type"]),
        _ => true,
    }
}
