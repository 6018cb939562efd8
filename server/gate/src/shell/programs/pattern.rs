//! The regular expressions of sed, grep and Perl.

use fancy_regex::{Regex, RegexBuilder};

use crate::shell::text::is_known;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flavour {
    Fixed,
    Basic,
    Extended,
    Perl,
}

pub fn compile(pattern: &str, flavour: Flavour, ignores_case: bool) -> Option<Regex> {
    let pattern = match flavour {
        _ if !is_known(pattern) || pattern.is_empty() || pattern.len() > 4096 => return None,
        Flavour::Fixed => fancy_regex::escape(pattern).into_owned(),
        Flavour::Perl => pattern.to_owned(),
        Flavour::Basic | Flavour::Extended => translated(pattern, flavour == Flavour::Basic)?,
    };
    let mut builder = RegexBuilder::new(&pattern);
    builder.case_insensitive(ignores_case).backtrack_limit(10_000).build().ok()
}

fn translated(pattern: &str, is_basic: bool) -> Option<String> {
    let (mut ours, mut letters) = (String::new(), pattern.chars());
    let mut is_start = true;
    while let Some(first) = letters.next() {
        let is_escaped = first == '\\';
        let letter = if is_escaped { letters.next()? } else { first };
        let rest = letters.as_str();
        let is_end = rest.is_empty() || rest.starts_with("\\)") || rest.starts_with("\\|");
        let is_special = match letter {
            '(' | ')' | '{' | '}' | '|' | '+' | '?' => is_escaped == is_basic,
            '*' => !is_escaped && !is_start,
            '^' => !is_escaped && (is_start || !is_basic),
            '$' => !is_escaped && (is_end || !is_basic),
            '.' | '[' => !is_escaped,
            _ => false,
        };
        match letter {
            '[' if is_special => letters = bracket(rest, &mut ours)?.chars(),
            _ if is_special => ours.push(letter),
            '<' | '>' if is_escaped => ours.push_str("\\b"),
            _ if is_escaped && "ntrsSwWbB123456789".contains(letter) => ours.extend(['\\', letter]),
            _ if is_escaped && letter.is_alphanumeric() => return None,
            _ => ours.push_str(&fancy_regex::escape(letter.encode_utf8(&mut [0; 4]))),
        }
        is_start = is_special && "(|^".contains(letter);
    }
    Some(ours)
}

/// Copies a bracket expression from after its `[`, and gives what follows it.
fn bracket<'a>(mut rest: &'a str, ours: &mut String) -> Option<&'a str> {
    ours.push('[');
    if let Some(after) = rest.strip_prefix('^') {
        ours.push('^');
        rest = after;
    }
    let mut is_first = true;
    loop {
        let letter = rest.chars().next()?;
        let length = match letter {
            '[' if rest.starts_with("[:") => rest.find(":]")? + 2,
            '\\' if rest[1..].starts_with(['n', 't', 'r']) => 2,
            _ => letter.len_utf8(),
        };
        let item;
        (item, rest) = rest.split_at(length);
        let is_last = item == "]" && !is_first;
        if matches!(item, "[" | "]" | "\\" | "&" | "~") && !is_last {
            ours.push('\\');
        }
        ours.push_str(item);
        if is_last {
            return Some(rest);
        }
        is_first = false;
    }
}
