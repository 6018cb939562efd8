//! How code says that something went wrong.

use std::collections::HashMap;

use forewarn_code::facts::DefinitionKind::{Function, Method};
use forewarn_code::{File, Grammar, Index};

use super::Vote;
use crate::discover::tree::in_code;

const GO_WAYS: [(&str, &str); 5] = [
    ("fmt.Errorf(", "`fmt.Errorf`"),
    ("errors.New(", "`errors.New`"),
    ("errors.Wrap", "`errors.Wrap`"),
    ("errors.Errorf(", "`errors.Errorf`"),
    ("status.Errorf(", "`status.Errorf`"),
];

/// The files are all of one language.
pub(super) fn polls<'c>(index: &Index, files: &[&'c File]) -> Vec<Vec<Vote<'c>>> {
    let each =
        |read: &dyn Fn(&'c File) -> Vec<Vote<'c>>| files.iter().flat_map(|it| read(it)).collect();
    match files.first().map(|it| it.grammar.family()) {
        Some(Grammar::Go) => vec![each(&made), each(&passed_on)],
        Some(Grammar::Rust) => vec![each(&returned)],
        Some(Grammar::Python | Grammar::Ruby) => vec![thrown(index, files, "raise ", "raised")],
        _ => vec![thrown(index, files, "throw new ", "thrown")],
    }
}

/// One class, if it is the usual one, and else the project's own classes against the others.
fn thrown<'c>(index: &Index, files: &[&'c File], phrase: &str, verb: &str) -> Vec<Vote<'c>> {
    let (mut all, mut counts) = (Vec::new(), HashMap::new());
    for &file in files {
        for at in in_code(&file.text, phrase) {
            let rest = &file.text[at + phrase.len()..];
            let end = rest.find(|it: char| !it.is_alphanumeric() && !"_.:".contains(it));
            let name = rest[..end.unwrap_or(rest.len())].trim_end_matches(".new");
            if name.rsplit(['.', ':']).next().is_some_and(|it| it.starts_with(char::is_uppercase)) {
                *counts.entry(name).or_insert(0) += 1;
                all.push((name, file, at));
            }
        }
    }
    let has_usual = counts.values().any(|it| it * 100 >= all.len() * super::LEAST_PERCENT);
    let vote = |&(name, file, at): &(&str, &'c File, usize)| {
        let first = name.split(['.', ':']).next().unwrap_or(name);
        let way = match has_usual {
            true => format!("errors are {verb} as `{name}`"),
            false if index.in_scope(file, first).meanings.is_empty() => String::new(),
            false => format!("errors are {verb} as the project's own classes"),
        };
        (way, file, at)
    };
    all.iter().map(vote).collect()
}

fn made(file: &File) -> Vec<Vote<'_>> {
    let of = |&(phrase, name): &(&'static str, &'static str)| {
        in_code(&file.text, phrase)
            .map(move |at| (format!("errors are made with {name}"), file, at))
    };
    GO_WAYS.iter().flat_map(of).collect()
}

/// What the first line after `if err != nil {` does.
fn passed_on(file: &File) -> Vec<Vote<'_>> {
    let vote = |at: usize| {
        let next = file.text[at..].lines().nth(1)?.trim().strip_prefix("return ")?;
        let way = if next == "err" || next.ends_with(" err") {
            "errors are passed on as they are, with `return err`"
        } else if next.contains("%w") || next.contains("errors.Wrap") {
            "errors are wrapped with context as they are passed on"
        } else {
            ""
        };
        Some((way.to_owned(), file, at))
    };
    in_code(&file.text, "err != nil {").filter_map(vote).collect()
}

/// Functions that return a `Result`, against the places that panic.
fn returned(file: &File) -> Vec<Vote<'_>> {
    let end = file.text.find("#[cfg(test)]").unwrap_or(file.text.len());
    let functions = file
        .facts
        .definitions
        .iter()
        .filter(|it| matches!(it.kind, Function | Method) && it.range.start < end);
    let fallible = functions.filter(|it| {
        it.signatures
            .iter()
            .filter_map(|it| it.returns.as_ref())
            .any(|it| it.split('<').next().is_some_and(|it| it.ends_with("Result")))
    });
    let results = fallible.map(|it| {
        (
            "failures are returned as a `Result`, rather than unwrapped".to_owned(),
            file,
            it.name_range.start,
        )
    });
    let panics = [".unwrap()", ".expect(", "panic!("]
        .into_iter()
        .flat_map(|it| in_code(&file.text[..end], it));
    results.chain(panics.map(|at| (String::new(), file, at))).collect()
}
