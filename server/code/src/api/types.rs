//! Types and values, compared by their spelling.

use super::hierarchy::ancestor_names;
use crate::facts::DefinitionKind;
use crate::{File, Index, Symbol};

const ANYTHING: [&str; 6] = ["any", "unknown", "Any", "object", "Object", "interface{}"];

/// Whether every value of `narrow` is one of `wide`, as far as their spelling tells.
pub(super) fn holds(wide: &str, narrow: &str) -> bool {
    let wide = alternatives(wide);
    alternatives(narrow).iter().all(|narrow| wide.iter().any(|wide| covers(wide, narrow)))
}

/// `list` and `list[Any]` cover every list.
fn covers(wide: &str, narrow: &str) -> bool {
    let is_anything = |it: &str| ANYTHING.contains(&it) || it == "...";
    let (name, arguments) = generic(wide);
    wide == narrow
        || is_anything(wide)
        || !name.is_empty()
            && !wide.ends_with("[]")
            && name == generic(narrow).0
            && !narrow.ends_with("[]")
            && arguments.split(',').all(|it| it.is_empty() || is_anything(it))
}

fn generic(ty: &str) -> (&str, &str) {
    ty.strip_suffix([']', '>']).and_then(|it| it.split_once(['[', '<'])).unwrap_or((ty, ""))
}

/// Whether two spellings may well mean that `wide` holds `narrow`, where no compiler tells: one
/// names an alias or a type variable, or the narrow one extends the wide one.
pub(super) fn may_hold(wide: (&Index, &File, &str), narrow: (&Index, &File, &str)) -> bool {
    let words = |ty: &str| -> Vec<String> {
        ty.split(|it: char| !it.is_alphanumeric() && it != '_').map(Into::into).collect()
    };
    let has_own_alias = |(index, file, ty): (&Index, &File, &str), other: &str| {
        let is_alias = |it: Symbol<'_>| {
            matches!(it.definition().kind, DefinitionKind::Variable | DefinitionKind::Alias)
        };
        let (own, other) = (words(ty), words(other));
        own.iter()
            .filter(|it| !other.contains(it))
            .any(|it| it == "Self" || index.in_scope(file, it).symbols().any(is_alias))
    };
    let is_covered = |ty: &String| {
        let ancestors = ancestor_names(narrow.0, &narrow.0.in_scope(narrow.1, generic(ty).0));
        holds(wide.2, ty) || ancestors.iter().any(|it| holds(wide.2, it))
    };
    has_own_alias(wide, narrow.2)
        || has_own_alias(narrow, wide.2)
        || alternatives(narrow.2).iter().all(is_covered)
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
    let (ty, mut all, mut depth) =
        (plain(ty).replace("=>", "→").replace("->", "→"), vec![String::new()], 0);
    for letter in ty.chars() {
        depth += i32::from("([{<".contains(letter)) - i32::from(")]}>".contains(letter));
        match all.last_mut() {
            Some(last) if letter != '|' || depth > 0 => last.push(letter),
            _ => all.push(String::new()),
        }
    }
    all.retain(|it| !it.is_empty());
    all
}
