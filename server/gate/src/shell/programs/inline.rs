//! Files that a few lines of Python, JavaScript or Ruby plainly open.

use std::collections::HashMap;

use super::Call;
use crate::shell::text::{UNKNOWN, is_among, unescaped};
use crate::shell::walk::Walker;

#[derive(Clone, PartialEq)]
enum Token<'a> {
    Name(&'a str),
    Text(String),
    Sign(char),
}

use Token::{Name, Sign, Text};

impl Walker<'_> {
    pub(super) fn inline_code(&mut self, call: &Call<'_>) {
        let flags = match call.program {
            "python" => "-c",
            "node" | "bun" | "ruby" | "tsx" => "-e -p --eval",
            _ => return,
        };
        let options = call.options(flags);
        let reads_input = options.operands.first().is_none_or(|it| *it == "-");
        let Some(code) = options.value(flags).or(reads_input.then(|| call.input())) else { return };
        let (tokens, mut known) = (tokens(code, call.program != "python"), HashMap::new());
        let writes =
            tokens.iter().filter(|it| matches!(it, Name(name) if name.starts_with("write")));
        let is_only_write = writes.count() == 1;
        for at in 0..tokens.len() {
            let value = |token: &Token<'_>| match token {
                Text(text) => text.clone(),
                Name(name) => known.get(name).cloned().unwrap_or(UNKNOWN.to_owned()),
                Sign(_) => UNKNOWN.to_owned(),
            };
            // The text, if it is all of an argument.
            let written = |rest: &[Token<'_>]| match rest {
                [Text(text), Sign(')' | ','), ..] => text.clone(),
                _ => UNKNOWN.to_owned(),
            };
            let (name, mode, text) = match &tokens[at..] {
                [Name(name), Sign('='), rest @ ..] => {
                    let is_plain = |next: &[Token<'_>]| matches!(next, [] | [Sign(';' | '\n'), ..]);
                    let text = match rest {
                        [
                            Name("pathlib"),
                            Sign('.'),
                            Name("Path"),
                            Sign('('),
                            it,
                            Sign(')'),
                            next @ ..,
                        ]
                        | [Name("Path"), Sign('('), it, Sign(')'), next @ ..]
                        | [it, next @ ..]
                            if is_plain(next) =>
                        {
                            value(it)
                        }
                        _ => UNKNOWN.to_owned(),
                    };
                    known.insert(*name, text);
                    continue;
                }
                [Name("open"), Sign('('), name, Sign(')'), ..] => {
                    (value(name), "r".into(), UNKNOWN.into())
                }
                [Name("open"), Sign('('), name, Sign(','), rest @ ..] => {
                    let ([Name("mode"), Sign('='), Text(mode), ..] | [Text(mode), ..]) = rest
                    else {
                        continue;
                    };
                    let write = rest.iter().take(24).position(|it| *it == Name("write"));
                    let write =
                        write.filter(|it| is_only_write && !rest[..*it].contains(&Name("for")));
                    let text =
                        write.and_then(|it| rest.get(it + 2..)).map_or(UNKNOWN.into(), written);
                    (value(name), mode.clone(), text)
                }
                [
                    Name("Path"),
                    Sign('('),
                    name,
                    Sign(')'),
                    Sign('.'),
                    Name(method),
                    Sign('('),
                    rest @ ..,
                ]
                | [name @ Name(_), Sign('.'), Name(method), Sign('('), rest @ ..]
                    if is_among(method, "write_text read_text") =>
                {
                    (value(name), method[..1].to_owned(), written(rest))
                }
                [
                    Name("File"),
                    Sign('.'),
                    Name(method @ ("write" | "read")),
                    Sign('('),
                    name,
                    Sign(',' | ')'),
                    rest @ ..,
                ]
                | [
                    Name(
                        method
                        @ ("writeFileSync" | "appendFileSync" | "readFileSync" | "writeFile"),
                    ),
                    Sign('('),
                    name,
                    Sign(',' | ')'),
                    rest @ ..,
                ] => (value(name), method[..1].to_owned(), written(rest)),
                _ => continue,
            };
            if mode.starts_with('r') && !mode.contains('+') {
                self.read(&name, false);
            } else if let Some(path) = self.subject(&name) {
                let text = if mode.contains('+') { UNKNOWN } else { &text };
                self.draft.write(path, text, mode.starts_with('a'));
            }
        }
    }
}

fn tokens(code: &str, has_slash_comments: bool) -> Vec<Token<'_>> {
    let (mut tokens, mut rest) = (Vec::new(), code);
    while let Some(letter) = rest.chars().next() {
        let is_word = |it: char| it.is_alphanumeric() || it == '_';
        let word = &rest[..rest.find(|it| !is_word(it)).unwrap_or(rest.len())];
        let after = &rest[word.len()..];
        let quote = ["\"\"\"", "'''", "\"", "'", "`"].into_iter().find(|it| after.starts_with(it));
        let length = if let Some(quote) = quote.filter(|_| word.len() < 3) {
            let inside = &after[quote.len()..];
            let length = string_length(inside, quote);
            let text = &inside[..length];
            let has_holes =
                (word.contains('f') || quote == "`") && text.contains('{') || text.contains("#{");
            tokens.push(Text(match word {
                _ if has_holes => UNKNOWN.to_owned(),
                "r" => text.to_owned(),
                _ => unescaped(&text.replace("\\\n", "")),
            }));
            (word.len() + length + 2 * quote.len()).min(rest.len())
        } else if !word.is_empty() {
            tokens.push(Name(word));
            word.len()
        } else if letter == '#' || has_slash_comments && rest.starts_with("//") {
            rest.find('\n').unwrap_or(rest.len())
        } else {
            tokens.extend((letter == '\n' || !letter.is_whitespace()).then_some(Sign(letter)));
            letter.len_utf8()
        };
        rest = &rest[length..];
    }
    tokens
}

fn string_length(inside: &str, quote: &str) -> usize {
    let mut letters = inside.char_indices();
    while let Some((at, letter)) = letters.next() {
        if inside[at..].starts_with(quote) {
            return at;
        } else if letter == '\\' {
            letters.next();
        }
    }
    inside.len()
}
