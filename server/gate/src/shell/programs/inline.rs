//! The files that a few lines of Python, JavaScript or Ruby plainly open, and the SQL that they run.

use std::collections::HashMap;

use super::Call;
use crate::shell::judge;
use crate::shell::text::{UNKNOWN, is_among, unescaped};
use crate::shell::walk::Walker;

#[derive(Clone, PartialEq)]
enum Token<'a> {
    Name(&'a str),
    Text(String),
    Sign(char),
}

use Token::{Name, Sign, Text};

const OPENERS: &str = "open writeFile writeFileSync appendFileSync readFileSync";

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
        let tokens = tokens(code, call.program != "python");
        let writes = tokens.iter().filter(|it| **it == Name("write")).count();
        let mut known = Known::new();
        for at in 0..tokens.len() {
            let rest = &tokens[at..];
            if let [Name(name), Sign('='), assigned @ ..] = rest {
                let (text, after) = value(assigned, &known);
                if !self.spend(text.len()) {
                    return;
                }
                let is_plain = matches!(after, [] | [Sign(';' | '\n'), ..]);
                known.insert(name, if is_plain { text } else { UNKNOWN.into() });
            } else if let [
                Name("execute" | "executescript" | "exec" | "query"),
                Sign('('),
                sql @ ..,
            ] = rest
                && !code.contains(":memory:")
            {
                let (sql, after) = value(sql, &known);
                // More may be joined to it, such as its WHERE.
                let is_whole = matches!(after, [Sign(')' | ','), ..]) && self.spend(sql.len() * 8);
                self.object(is_whole.then(|| judge::destroying_sql(call.program, &sql)).flatten());
            } else if let Some(Access { name, mode, text }) = access(rest, &known, writes == 1) {
                if mode.starts_with('r') && !mode.contains('+') {
                    self.read(&name, false);
                } else if let Some(path) = self.subject(&name) {
                    let text = if mode.contains('+') { UNKNOWN } else { &text };
                    self.draft.write(path, text, mode.starts_with('a'));
                }
            }
        }
    }
}

/// The variables that hold a text.
type Known<'a> = HashMap<&'a str, String>;

struct Access {
    name: String,
    /// As `open` takes it.
    mode: String,
    text: String,
}

/// The text or the path that the tokens start with, and what follows it.
fn value<'t, 'a>(tokens: &'t [Token<'a>], known: &Known<'_>) -> (String, &'t [Token<'a>]) {
    let tokens = tokens.strip_prefix(&[Name("pathlib"), Sign('.')]).unwrap_or(tokens);
    let (token, rest) = match tokens {
        [Name("Path" | "text"), Sign('('), token, Sign(')'), rest @ ..] | [token, rest @ ..] => {
            (token, rest)
        }
        [] => return (UNKNOWN.into(), tokens),
    };
    let text = match token {
        Text(text) => Some(text),
        Name(name) => known.get(name),
        Sign(_) => None,
    };
    (text.map_or(UNKNOWN, String::as_str).to_owned(), rest)
}

/// `has_one_write` says that the code has just one `write`, which must then be to this file.
fn access(tokens: &[Token<'_>], known: &Known<'_>, has_one_write: bool) -> Option<Access> {
    // A variable may have been changed in ways that are not followed.
    let literal = |rest: &[Token<'_>]| match rest {
        [Text(text), Sign(')' | ','), ..] => text.clone(),
        _ => UNKNOWN.to_owned(),
    };
    let tokens = if let [Name("File"), Sign('.'), rest @ ..] = tokens {
        (rest, true)
    } else {
        (tokens, false)
    };
    let (function, arguments) = match tokens {
        ([Name(name @ ("write" | "read")), Sign('('), rest @ ..], true) => (*name, rest),
        ([Name(name), Sign('('), rest @ ..], false) if is_among(name, OPENERS) => (*name, rest),
        (tokens, _) => {
            let at = tokens
                .iter()
                .take(7)
                .position(|it| matches!(it, Name("write_text" | "read_text")))?;
            let (name, rest) = value(tokens, known);
            let [Sign('.'), Name(method), Sign('('), rest @ ..] = rest else { return None };
            let mode = Some(method).filter(|it| tokens[at] == Name(it))?[..1].to_owned();
            return Some(Access { name, mode, text: literal(rest) });
        }
    };
    let (name, [Sign(',' | ')'), rest @ ..]) = value(arguments, known) else { return None };
    if function != "open" {
        return Some(Access { name, mode: function[..1].to_owned(), text: literal(rest) });
    }
    let mode = match rest {
        [Name("mode"), Sign('='), Text(mode), ..] | [Text(mode), ..] => mode.clone(),
        _ => "r".to_owned(),
    };
    let mut near = rest.iter().take(24).take_while(|it| has_one_write && **it != Name("for"));
    let written = near.position(|it| *it == Name("write")).and_then(|at| rest.get(at + 2..));
    Some(Access { name, mode, text: written.map_or(UNKNOWN.into(), literal) })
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
