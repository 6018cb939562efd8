//! The tokens of a half-typed statement, on either side of the name at the cursor.

use forewarn_base::{Dialect, TextRange};
use forewarn_sql::{Token, TokenKind, lex};

use super::tokens::{Tokens, is_name};

const VERBS: &[&str] = &["alter", "create", "drop", "insert", "update", "delete", "truncate"];

pub(super) struct Cursor<'a> {
    /// From the start of the statement, less the name and what qualifies it.
    pub before: Vec<Token<'a>>,
    /// The `a` and `b` of `a.b.name`.
    pub qualifiers: Vec<Token<'a>>,
    /// The name so far, with its quotes. It may be empty.
    pub name: TextRange,
    pub after: Vec<Token<'a>>,
}

impl<'a> Cursor<'a> {
    /// `around` starts where a statement does. Nothing inside a comment, a string or a number.
    pub fn new(
        text: &'a str,
        around: TextRange,
        offset: usize,
        dialect: Option<Dialect>,
    ) -> Option<Self> {
        let mut before = tokens_before(text, TextRange::new(around.start, offset), dialect)?;
        let typed = before.pop_if(|it| {
            it.range().end == offset && (is_name(it) || it.kind == TokenKind::Unclosed)
        });
        if before.last().is_some_and(|it| it.kind == TokenKind::Number && it.range().end == offset)
        {
            return None;
        }
        let rest = &text[offset..around.end.max(offset)];
        let name = match typed {
            Some(typed) => TextRange::new(typed.start, offset + rest_of_name(&typed, rest)),
            None => TextRange::new(offset, offset),
        };
        let mut qualifiers = Vec::new();
        while let [.., name, dot] = before[..]
            && dot.is(".")
            && is_name(&name)
        {
            qualifiers.insert(0, name);
            before.truncate(before.len() - 2);
        }
        before.drain(..statement_start(&before));
        let after = tokens_in(text, TextRange::new(name.end, around.end.max(name.end)), dialect);
        let after = after.filter(|it| it.kind != TokenKind::Comment).take_while(|it| !it.is(";"));
        Some(Self { before, qualifiers, name, after: after.collect() })
    }
}

fn tokens_in(
    text: &str,
    range: TextRange,
    dialect: Option<Dialect>,
) -> impl Iterator<Item = Token<'_>> {
    lex(&text[range], dialect).map(move |it| Token { start: it.start + range.start, ..it })
}

/// The text ends at the cursor, so whatever holds the cursor is left unclosed.
fn tokens_before(
    text: &str,
    mut range: TextRange,
    dialect: Option<Dialect>,
) -> Option<Vec<Token<'_>>> {
    'body: loop {
        let mut tokens = Vec::new();
        for token in tokens_in(text, range, dialect) {
            let is_last = token.range().end == range.end;
            match token.kind {
                TokenKind::Unclosed if token.text.starts_with('$') => {
                    range.start = token.start + token.text[1..].find('$')? + 2;
                    continue 'body;
                }
                TokenKind::Unclosed if !(is_last && token.text.starts_with(['"', '`', '['])) => {
                    return None;
                }
                TokenKind::Comment if is_last && !token.text.starts_with("/*") => return None,
                TokenKind::Comment => {}
                _ if token.is(";") => tokens.clear(),
                _ => tokens.push(token),
            }
        }
        return Some(tokens);
    }
}

/// How many bytes after the cursor belong to the name that is being typed.
fn rest_of_name(typed: &Token<'_>, rest: &str) -> usize {
    let word = rest.find(|it: char| !it.is_alphanumeric() && it != '_').unwrap_or(rest.len());
    match (typed.kind, typed.text.chars().next()) {
        (TokenKind::Unclosed, Some(open)) => {
            let close = if open == '[' { ']' } else { open };
            let end = rest.find(|it: char| it == close || "\r\n(),;.".contains(it));
            end.filter(|&at| rest[at..].starts_with(close)).map_or(word, |at| at + 1)
        }
        (TokenKind::Word, _) => word,
        _ => 0,
    }
}

/// In a block, a statement also starts after the words of control flow.
fn statement_start(tokens: Tokens<'_>) -> usize {
    let opens = |pair: Tokens<'_>| {
        pair[0].is_any(&["begin", "then", "else", "loop"]) && pair[1].is_any(VERBS)
    };
    let is_merge = tokens.first().is_some_and(|it| it.is("merge"));
    tokens.windows(2).rposition(opens).filter(|_| !is_merge).map_or(0, |at| at + 1)
}
