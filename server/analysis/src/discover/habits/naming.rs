//! The letter case of names. A name of one word fits several styles, and has no vote.

use forewarn_code::facts::DefinitionKind::{self, Class, Enum, Function, Interface, Method};
use forewarn_code::facts::Overrides;
use forewarn_code::{File, Grammar};

use super::Vote;
use crate::paths::{extension_of, stem_of};

pub(super) fn polls<'c>(files: &[&'c File]) -> Vec<Vec<Vote<'c>>> {
    let of_files = |subject: &str, has_markup: bool| {
        // The compiler names a Java file.
        let chosen =
            files.iter().filter(|it| is_markup(it) == has_markup && it.grammar != Grammar::Java);
        let vote = |file: &&'c File| {
            Some((format!("{subject} are named in {}", style(stem_of(&file.path))?), *file, 0))
        };
        chosen.filter_map(vote).collect()
    };
    let of_definitions = |subject: &str, kinds: &[DefinitionKind]| {
        let mut votes = Vec::new();
        for &file in files {
            let all = file.facts.definitions.iter();
            for it in all.filter(|it| kinds.contains(&it.kind) && it.overrides != Overrides::Yes) {
                let style = match (file.grammar, style(&it.name)) {
                    (_, None) => continue,
                    // Go's first letter says who may use a name, and a component needs a capital.
                    (Grammar::Go, Some("camelCase" | "PascalCase")) => "MixedCaps",
                    (_, Some("PascalCase")) if is_markup(file) && it.kind == Function => continue,
                    (_, Some(style)) => style,
                };
                votes.push((format!("{subject} are named in {style}"), file, it.name_range.start));
            }
        }
        votes
    };
    vec![
        of_files("files", false),
        of_files("files with JSX", true),
        of_definitions("functions", &[Function, Method]),
        of_definitions("types", &[Class, Interface, Enum]),
    ]
}

pub(super) fn is_markup(file: &File) -> bool {
    matches!(extension_of(&file.path), "tsx" | "jsx")
}

fn style(name: &str) -> Option<&'static str> {
    let name = name.trim_matches(['_', '#', '?', '!', '=']);
    let (has_upper, has_lower) =
        (name.contains(char::is_uppercase), name.contains(char::is_lowercase));
    if !name.starts_with(char::is_alphabetic) || !has_lower {
        return None;
    }
    match (has_upper, name.contains('_'), name.contains('-')) {
        (false, false, false) => None,
        (false, true, false) => Some("snake_case"),
        (false, false, true) => Some("kebab-case"),
        (true, false, false) if name.starts_with(char::is_uppercase) => Some("PascalCase"),
        (true, false, false) => Some("camelCase"),
        _ => Some("mixed styles"),
    }
}
