//! Small readers over tokens that need not make a statement.

use forewarn_sql::{Token, TokenKind};

pub(super) type Tokens<'a> = &'a [Token<'a>];

pub(super) fn is_name(token: &Token<'_>) -> bool {
    matches!(token.kind, TokenKind::Word | TokenKind::Quoted)
}

/// A name without its quotes.
pub(super) fn unquoted(name: &str) -> String {
    let Some(open) = name.chars().next().filter(|it| "\"`[".contains(*it)) else {
        return name.to_owned();
    };
    let close = if open == '[' { "]" } else { &name[..1] };
    name[1..].strip_suffix(close).unwrap_or(&name[1..]).replace(&close.repeat(2), close)
}

/// What follows these words, if they come first. `a|b` is either word.
pub(super) fn after<'a>(tokens: Tokens<'a>, words: &str) -> Option<Tokens<'a>> {
    words.split(' ').try_fold(tokens, |rest, word| {
        let (first, rest) = rest.split_first()?;
        word.split('|').any(|it| first.is(it)).then_some(rest)
    })
}

pub(super) fn ends_with(tokens: Tokens<'_>, words: &str) -> bool {
    let start = tokens.len().checked_sub(words.split(' ').count());
    start.is_some_and(|start| after(&tokens[start..], words).is_some())
}

/// Passes over any of these phrases.
pub(super) fn skip<'a>(mut tokens: Tokens<'a>, phrases: &[&str]) -> Tokens<'a> {
    while let Some(rest) = phrases.iter().find_map(|it| after(tokens, it)) {
        tokens = rest;
    }
    tokens
}

/// The dotted name that comes first, with its dots, and what follows it.
pub(super) fn path(tokens: Tokens<'_>) -> Option<(Tokens<'_>, Tokens<'_>)> {
    tokens.first().filter(|it| is_name(it))?;
    let parts = tokens[1..].chunks_exact(2).take_while(|it| it[0].is(".") && is_name(&it[1]));
    Some(tokens.split_at(1 + 2 * parts.count()))
}

/// The indexes of the brackets that are still open at the end, outermost first.
pub(super) fn open_brackets(tokens: Tokens<'_>) -> Vec<usize> {
    let mut open = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        if token.is("(") {
            open.push(at);
        } else if token.is(")") {
            open.pop();
        }
    }
    open
}

/// The items of a list, which ends at a bracket that it did not open. The last may be empty.
pub(super) fn items(tokens: Tokens<'_>) -> Vec<Tokens<'_>> {
    let (mut items, mut start, mut depth) = (Vec::new(), 0, 0);
    for (at, token) in tokens.iter().enumerate() {
        depth += i32::from(token.is("(")) - i32::from(token.is(")"));
        if depth < 0 {
            items.push(&tokens[start..at]);
            return items;
        }
        if depth == 0 && token.is(",") {
            items.push(&tokens[start..at]);
            start = at + 1;
        }
    }
    items.push(&tokens[start..]);
    items
}

/// Whether an operand comes next.
pub(super) fn awaits_operand(tokens: Tokens<'_>) -> bool {
    const LEADS: &str = "(|,|select|distinct|where|and|or|not|on|by|having|when|then|else|case|\
        between|like|ilike|returning|using|from";
    // After SELECT or a bracket, a star is an operand itself.
    let is_all = ends_with(tokens, "select|(|,|. *");
    let is_operator = tokens.last().is_some_and(|it| it.kind == TokenKind::Operator) && !is_all;
    is_operator || (ends_with(tokens, LEADS) && !ends_with(tokens, "is not"))
}
