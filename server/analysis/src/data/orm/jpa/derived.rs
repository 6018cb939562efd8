//! The properties in the names of a Spring Data repository's methods.

use forewarn_code::{parts, range};
use tree_sitter::Node;

use super::syntax::{annotation, uncapitalised};
use super::{ORM, Reader};
use crate::data::orm::reading::{Trail, Word, child, note};

const VERBS: [&str; 10] =
    ["count", "delete", "exists", "find", "get", "query", "read", "remove", "search", "stream"];
/// What may follow a property, in the order that they are taken off.
const ENDINGS: [&str; 4] = [
    "AllIgnoreCase AllIgnoringCase IgnoreCase IgnoringCase",
    "After Before Between Containing Contains Empty EndingWith EndsWith Equals Exists False \
     GreaterThanEqual GreaterThan In LessThanEqual LessThan Like Matches Null StartingWith \
     StartsWith True",
    "Not",
    "Is",
];

/// Cuts at a word that stands between two others.
fn split<'a>(text: Word<'a>, word: &'static str) -> Vec<Word<'a>> {
    let (mut start, mut found) = (0, Vec::new());
    for (at, _) in text.text.match_indices(word) {
        if text.text[at + word.len()..].starts_with(char::is_uppercase) {
            found.push(text.part(&text.text[start..at]));
            start = at + word.len();
        }
    }
    found.push(text.part(&text.text[start..]));
    found
}

fn without<'a>(word: Word<'a>, endings: &str) -> Word<'a> {
    let shorter = endings.split_ascii_whitespace().find_map(|it| word.text.strip_suffix(it));
    shorter.map_or(word, |it| word.part(it))
}

impl<'a> Reader<'a, '_> {
    pub(super) fn repository(&mut self, interface: Node<'a>) -> Option<()> {
        let extended = parts(interface).into_iter().find(|it| it.kind() == "extends_interfaces")?;
        let is_repository = |it: &Node<'a>| {
            it.named_child(0).is_some_and(|it| self.text(it).ends_with("Repository"))
        };
        let base = parts(extended.named_child(0)?).into_iter().find(is_repository)?;
        let entity = base.named_child(1)?.named_child(0)?;
        let rows = self.typed(entity)?;
        note(self.facts, ORM, &rows, range(entity));
        for method in parts(child(interface, "body")?) {
            let is_derived = method.kind() == "method_declaration"
                && child(method, "body").is_none()
                && ["Query", "NativeQuery", "Procedure"]
                    .iter()
                    .all(|it| annotation(self.source, method, it).is_none());
            if let Some(name) = child(method, "name").filter(|_| is_derived) {
                self.derived(&rows, Word::of(self.source, name));
            }
        }
        Some(())
    }

    fn derived(&mut self, rows: &Trail, method: Word<'a>) -> Option<()> {
        VERBS.iter().find(|it| method.text.starts_with(*it))?;
        let halves = split(method.part(method.text.split_once("By")?.1), "OrderBy");
        let conditions = split(halves[0], "Or").into_iter().flat_map(|it| split(it, "And"));
        let conditions =
            conditions.map(|it| ENDINGS.iter().fold(it, |it, endings| without(it, endings)));
        let orders =
            halves[1..].iter().flat_map(|it| split(*it, "Asc")).flat_map(|it| split(it, "Desc"));
        for path in conditions.chain(orders.map(|it| without(it, "Asc Desc"))) {
            self.derived_path(rows, path);
        }
        Some(())
    }

    /// `OwnerCity` is a property, or `owner.city`. Only a reading that the entities have is kept.
    fn derived_path(&mut self, rows: &Trail, path: Word<'a>) -> Option<Trail> {
        if !path.text.contains('_') {
            for (at, _) in path.text.match_indices(char::is_uppercase).skip(1) {
                let (first, rest) = (path.part(&path.text[..at]), path.part(&path.text[at..]));
                let owner = rows.step(&uncapitalised(first.text), rows.holds)?;
                self.field(&owner, &uncapitalised(rest.text), rest.range);
                if rest.text == "Id" {
                    note(self.facts, ORM, &owner, first.range);
                }
            }
        }
        path.split("_").try_fold(rows.clone(), |owner, it| {
            self.field(&owner, &uncapitalised(it.text), it.range)
        })
    }
}
