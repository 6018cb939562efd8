//! What a client or a template engine acts on itself, and never sends to the database.

use forewarn_base::Dialect;

use crate::lexer::{Token, TokenKind, placeholder_length};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Command {
    /// It has no bearing on the schema.
    Idle,
    /// It ends a statement, as a semicolon does.
    Send,
    /// psql's `\gexec`, which runs each value that a query gives.
    RunResults,
    /// It runs SQL from elsewhere.
    Include,
    /// psql's `\copy ... from stdin`, which its rows follow.
    CopyRows,
    If,
    EndIf,
}

/// What stands around a token.
#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub dialect: Option<Dialect>,
    pub starts_statement: bool,
    pub is_in_condition: bool,
}

/// The command that starts at `token`, and its length. `rest` is the text from there on.
pub(crate) fn command(token: Token<'_>, rest: &str, place: Place) -> Option<(Command, usize)> {
    let line = || &rest[..rest.find(['\r', '\n']).unwrap_or(rest.len())];
    let is_mysql = place.dialect.is_some_and(Dialect::is_mysql_family);
    let after = &rest[token.text.len()..];
    match token.kind {
        TokenKind::Operator if token.text == "\\" => Some(backslashed(after, line, is_mysql)),
        TokenKind::Placeholder => tag(rest, place).or_else(|| {
            let is_alone = after.trim_start_matches([' ', '\t']).starts_with([';', '\r', '\n']);
            let is_whole = place.starts_statement && (is_alone || after.is_empty());
            is_whole.then_some((Command::Include, token.text.len()))
        }),
        _ if !place.starts_statement => None,
        TokenKind::Word if is_mysql && token.is("source") && after.starts_with([' ', '\t']) => {
            Some((Command::Include, line().len()))
        }
        TokenKind::Punctuation
            if token.text == "."
                && place.dialect.is_none_or(|it| it == Dialect::Sqlite)
                && after.starts_with(|it: char| it.is_ascii_alphabetic()) =>
        {
            let reads = after.starts_with("read ") || after.starts_with("import ");
            Some((if reads { Command::Include } else { Command::Idle }, line().len()))
        }
        _ => None,
    }
}

fn backslashed<'a>(after: &str, line: impl Fn() -> &'a str, is_mysql: bool) -> (Command, usize) {
    if after.starts_with(';') || (is_mysql && after.starts_with(['g', 'G'])) {
        return (Command::Send, 2);
    }
    let lower = line()[1..].to_ascii_lowercase();
    let words: Vec<&str> = lower.split([' ', '\t', ';']).filter(|it| !it.is_empty()).collect();
    let command = match words[..] {
        ["g" | "gx" | "gset" | "gdesc", ..] => Command::Send,
        ["gexec", ..] => Command::RunResults,
        ["i" | "ir" | "include" | "include_relative" | ".", _, ..] => Command::Include,
        ["copy", ..] if words.windows(2).any(|it| it == ["from", "stdin"]) => Command::CopyRows,
        ["if", ..] => Command::If,
        ["endif", ..] => Command::EndIf,
        _ => Command::Idle,
    };
    (command, lower.len() + 1)
}

/// A tag of Go's templates or of Jinja that stands for no text.
fn tag(rest: &str, place: Place) -> Option<(Command, usize)> {
    let length = placeholder_length(rest).filter(|_| rest.starts_with('{'))?;
    let inside = rest[..length].trim_matches(['{', '}', '%', '-']);
    let command = match inside.split_whitespace().collect::<Vec<_>>()[..] {
        ["if" | "range" | "with" | "for", _, ..] => Command::If,
        ["end" | "endif" | "endwith" | "endfor"] if place.is_in_condition => Command::EndIf,
        ["else" | "elif", ..] | ["set", _, ..] => Command::Idle,
        [first, ..] if first.starts_with("/*") => Command::Idle,
        _ => return None,
    };
    Some((command, length))
}
