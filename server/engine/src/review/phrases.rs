//! Rewrites the idioms of a requirement, and its SQL, as plain verbs.

use super::words::{is_among, is_verb};

const IDIOMS: [(&str, &str); 9] = [
    ("do away with", "remove"),
    ("get rid of", "remove"),
    ("no longer need", "remove"),
    ("no longer needed", "removed"),
    ("no longer used", "removed"),
    ("not needed", "removed"),
    ("phase out", "remove"),
    ("stop storing", "remove"),
    ("take out", "remove"),
];

pub(super) fn plain_words(requirement: &str) -> Vec<String> {
    let words = requirement.split(|it: char| it.is_whitespace() || it == ';');
    let words: Vec<&str> = words.filter(|it| !it.is_empty()).collect();
    let (mut plain, mut rest) = (Vec::new(), &words[..]);
    while !rest.is_empty() {
        let (taken, meant) = phrase(rest).unwrap_or((1, rest[0].to_owned()));
        plain.extend(meant.split(' ').map(str::to_owned));
        rest = &rest[taken..];
    }
    plain
}

/// How many words it takes, and what they mean.
fn phrase(words: &[&str]) -> Option<(usize, String)> {
    let starts = |phrase: &str| {
        let mut given = words.iter().map(|it| it.trim_end_matches(['.', ',']));
        phrase.split(' ').all(|it| given.next().is_some_and(|word| word.eq_ignore_ascii_case(it)))
    };
    if let Some((idiom, verb)) = IDIOMS.iter().find(|(idiom, _)| starts(idiom)) {
        return Some((idiom.split(' ').count(), (*verb).to_owned()));
    }
    let unquoted = |name: &str| name.trim_matches(['"', '`']).to_owned();
    match words {
        [not, verb, ..] if is_among("don't don’t dont never without", not) && is_verb(verb) => {
            Some((2, "keep".into()))
        }
        [_, _, verb, ..] if starts("do not") && is_verb(verb) => Some((3, "keep".into())),
        [_, _, table, verb, next, rest @ ..] if starts("alter table") => Some(match rest.first() {
            Some(column) if next.eq_ignore_ascii_case("column") => {
                (6, format!("{verb} {}.{}", unquoted(table), unquoted(column)))
            }
            _ if is_among("to constraint index", next) => {
                (4, format!("{verb} {}", unquoted(table)))
            }
            _ => (5, format!("{verb} {}.{}", unquoted(table), unquoted(next))),
        }),
        _ => None,
    }
}
