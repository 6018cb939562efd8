//! Types and values, compared by their spelling.

use super::hierarchy::ancestor_names;
use crate::facts::{Definition, DefinitionKind};
use crate::{File, Index, Symbol};

const MOST_DEPTH: usize = 8;
const ANYTHING: [&str; 6] = ["any", "unknown", "Any", "object", "Object", "interface{}"];

/// Whether every value of `narrow` is one of `wide`, as far as their spelling tells.
pub(super) fn holds(wide: &str, narrow: &str) -> bool {
    let wide = alternatives(wide);
    wide.iter().any(|it| ANYTHING.contains(&it.as_str()))
        || alternatives(narrow).iter().all(|it| wide.contains(it))
}

fn generic(ty: &str) -> (&str, &str) {
    ty.strip_suffix([']', '>']).and_then(|it| it.split_once(['[', '<'])).unwrap_or((ty, ""))
}

/// Whether two spellings may well mean that `wide` holds `narrow`, where no compiler tells: one
/// names an alias or a type variable, or the narrow one extends the wide one.
pub(super) fn may_hold(wide: (&Index, &File, &str), narrow: (&Index, &File, &str)) -> bool {
    let has_own_alias = |(index, file, ty): (&Index, &File, &str), other: &str| {
        let is_alias = |it: Symbol<'_>| {
            matches!(it.definition().kind, DefinitionKind::Variable | DefinitionKind::Alias)
        };
        words(ty)
            .filter(|word| words(other).all(|it| it != *word))
            .any(|it| it == "Self" || index.in_scope(file, it).symbols().any(is_alias))
    };
    let ancestors = |name: &str| ancestor_names(narrow.0, &narrow.0.in_scope(narrow.1, name));
    let extends = |name: &str, base: &str| ancestors(name).iter().any(|it| *it == base);
    has_own_alias(wide, narrow.2)
        || has_own_alias(narrow, wide.2)
        || covers(wide.2, narrow.2, &extends, 0)
}

pub(super) fn words(ty: &str) -> impl Iterator<Item = &str> {
    ty.split(|it| !is_letter(it)).filter(|it| !it.is_empty())
}

fn is_letter(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// Whether it is `type A = B`, with no parameters. In Go, `type A B` is a type of its own.
pub(super) fn is_second_name(symbol: Symbol<'_>) -> bool {
    let Definition { kind, name_range, .. } = symbol.definition();
    *kind == DefinitionKind::Alias
        && symbol.file.text[name_range.end..].trim_start().starts_with('=')
}

/// With each name of a chosen type replaced by the type that it is declared as.
pub(super) fn unfolded(
    (index, file, ty): (&Index, &File, &str),
    is_chosen: fn(Symbol<'_>) -> bool,
    depth: usize,
) -> String {
    const LONGEST: usize = 2000;
    let mut all = String::new();
    for piece in ty.split_inclusive(|it| !is_letter(it) && it != '.') {
        let name = piece.trim_end_matches(|it| !is_letter(it));
        let mut names = name.split('.');
        let first = index.in_scope(file, names.next().unwrap_or_default());
        let found = names.fold(first, |owner, name| index.member(&owner, name));
        let is_followed = depth < MOST_DEPTH / 2 && all.len() < LONGEST && !all.ends_with("::");
        let chosen = found.symbols().find(|it| is_followed && is_chosen(*it));
        match chosen.and_then(|it| Some((it.file, it.definition().ty.as_ref()?))) {
            Some((file, ty)) => all.push_str(&unfolded((index, file, ty), is_chosen, depth + 1)),
            None => all.push_str(name),
        }
        all.push_str(&piece[name.len()..]);
    }
    all
}

/// `list` covers `list[int]`, and `Any` promises nothing either way.
fn covers(wide: &str, narrow: &str, extends: &dyn Fn(&str, &str) -> bool, depth: usize) -> bool {
    let covers_one = |wide: &str, narrow: &str| {
        let [(outer, given), (name, arguments)] = [wide, narrow].map(generic);
        let [given, arguments] = [given, arguments].map(|it| split(it, ','));
        let has_alike_arguments = || {
            given.len() == arguments.len()
                && depth < MOST_DEPTH
                && given.iter().zip(&arguments).all(|(a, b)| covers(a, b, extends, depth + 1))
        };
        ANYTHING.contains(&wide)
            || ANYTHING.contains(&narrow)
            || if outer == name {
                given.is_empty() || arguments.is_empty() || has_alike_arguments()
            } else {
                extends(name, outer)
            }
    };
    let wide = alternatives(wide);
    alternatives(narrow).iter().all(|narrow| wide.iter().any(|wide| covers_one(wide, narrow)))
}

pub(super) fn is_same_type(one: &str, other: &str) -> bool {
    holds(one, other) && holds(other, one)
}

pub(super) fn is_same_value(one: &str, other: &str) -> bool {
    plain(one) == plain(other)
}

/// Without what a formatter may change.
fn plain(text: &str) -> String {
    let text: String = text.chars().filter(|it| !it.is_whitespace()).collect();
    let text = text.replace('\'', "\"").replace(';', ",");
    [")", "]", "}", ">"].iter().fold(text, |text, close| text.replace(&format!(",{close}"), close))
}

fn alternatives(ty: &str) -> Vec<String> {
    split(&plain(ty).replace("=>", "→").replace("->", "→"), '|')
}

/// At the marks that no bracket holds.
fn split(ty: &str, mark: char) -> Vec<String> {
    let (mut all, mut depth) = (vec![String::new()], 0);
    for letter in ty.chars() {
        depth += i32::from("([{<".contains(letter)) - i32::from(")]}>".contains(letter));
        match all.last_mut() {
            Some(last) if letter != mark || depth > 0 => last.push(letter),
            _ => all.push(String::new()),
        }
    }
    all.retain(|it| !it.is_empty());
    all
}
