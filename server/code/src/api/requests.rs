//! The strings in a project that spell a route's path.

use forewarn_base::{Related, TextRange};

use crate::Index;
use crate::facts::Route;

/// A path's parts, with nothing for a parameter, however its framework or a template spells one.
pub fn pattern(path: &str) -> Vec<Option<&str>> {
    let parts = path.split('?').next().unwrap_or_default().split('/').filter(|it| !it.is_empty());
    parts.map(|it| (!it.contains([':', '{', '<', '[', '*', '$', '%'])).then_some(it)).collect()
}

/// Strings that spell the route. A prefix may be added elsewhere, so none is certain.
pub fn requests(index: &Index, route: &Route) -> Vec<Related> {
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
