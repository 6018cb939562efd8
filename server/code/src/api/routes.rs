//! Routes that are gone, or no longer check who is asking.

use forewarn_base::{Related, TextRange};

use super::wording::where_it_stood;
use super::{Change, ChangeKind};
use crate::facts::Route;
use crate::{File, Index};

pub(super) fn changes(old: &Index, new: &Index, before: &File) -> Vec<Change> {
    let after = new.file(&before.path);
    if before.facts.is_test
        || after.is_some_and(|it| it.facts.errors.len() > before.facts.errors.len())
    {
        return Vec::new();
    }
    let change = |route: &Route| {
        let subject = format!("{} {}", route.method, route.path);
        let mut change = Change {
            kind: ChangeKind::RouteRemoved,
            message: format!("removes the route `{subject}`"),
            advice: "keep serving it, or redirect it, until its clients have moved".into(),
            location: where_it_stood(before, after, route.range),
            before: before.text[route.range.start..route.range.end]
                .lines()
                .next()
                .map(str::to_owned),
            after: None,
            broken: Vec::new(),
            possible: Vec::new(),
            public_name: Some(subject.clone()),
            is_published: false,
            subject,
        };
        let Some((file, now)) = successor(old, new, before, route) else {
            return Some(Change { possible: requests(new, route), ..change });
        };
        // One guard in the place of another is no opening.
        let lost = route
            .guards
            .iter()
            .find(|it| !now.guards.contains(it))
            .filter(|_| now.guards.len() < route.guards.len())?;
        change.message = format!("`{}` is no longer guarded by `{lost}`", change.subject);
        change.advice =
            format!("put `{lost}` back, or confirm that the route is meant to be more open");
        change.after = file.text[now.range.start..now.range.end].lines().next().map(str::to_owned);
        let location =
            if file.path == before.path { file.location(now.range) } else { change.location };
        Some(Change { kind: ChangeKind::GuardRemoved, location, ..change })
    };
    before.facts.routes.iter().filter_map(change).collect()
}

/// The same route in its file, or in another that did not have it.
fn successor<'a>(
    old: &Index,
    new: &'a Index,
    before: &File,
    route: &Route,
) -> Option<(&'a File, &'a Route)> {
    let serves = |it: &&Route| {
        (it.method == route.method || it.method == "ANY")
            && pattern(&it.path) == pattern(&route.path)
    };
    let in_file = |file: &'a File| {
        let all = file.facts.routes.iter().filter(serves);
        // Routers of one file may share a path, and differ by a prefix that is given elsewhere.
        all.max_by_key(|it| (it.handler == route.handler, it.guards == route.guards))
            .map(|it| (file, it))
    };
    let is_new_to = |file: &&File| {
        old.file(&file.path).is_none_or(|it| !it.facts.routes.iter().any(|it| serves(&it)))
    };
    new.file(&before.path)
        .and_then(in_file)
        .or_else(|| new.files().filter(is_new_to).find_map(in_file))
}

/// A path's parts, with nothing for a parameter, however its framework or a template spells one.
fn pattern(path: &str) -> Vec<Option<&str>> {
    let parts = path.split('?').next().unwrap_or_default().split('/').filter(|it| !it.is_empty());
    parts.map(|it| (!it.contains([':', '{', '<', '[', '*', '$', '%'])).then_some(it)).collect()
}

/// Strings that spell the route. A prefix may be added elsewhere, so none is certain.
fn requests(index: &Index, route: &Route) -> Vec<Related> {
    let wanted = pattern(&route.path);
    let Some(word) = wanted.iter().flatten().max_by_key(|it| it.len()) else { return Vec::new() };
    let (needle, mut found) = (format!("/{word}"), Vec::new());
    let ends = |it: char| it.is_whitespace() || "\"'`".contains(it);
    for file in index.files() {
        for (at, _) in file.text.match_indices(&needle) {
            let start = file.text[..at].trim_end_matches(|it| !ends(it)).len();
            let end = at + file.text[at..].find(ends).unwrap_or(0);
            let (range, given) = (TextRange::new(start, end), pattern(&file.text[start..end]));
            let is_alike = given.len() >= wanted.len()
                && given.iter().rev().zip(wanted.iter().rev()).all(|(a, b)| b.is_none() || a == b);
            let is_string = file.text[..start].ends_with(['"', '\'', '`']);
            let mut own = file
                .facts
                .routes
                .iter()
                .map(|it| it.range)
                .chain(file.facts.imports.iter().map(|it| it.range));
            if is_alike
                && is_string
                && !file.text[start..].starts_with(['.', '@'])
                && !own.any(|it| it.contains(range))
            {
                found.push(Related {
                    location: file.location(range),
                    message: format!("`{}` is named here", &file.text[start..end]),
                });
            }
        }
    }
    found
}
