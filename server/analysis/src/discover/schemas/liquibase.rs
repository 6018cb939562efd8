//! Liquibase's changelogs in XML, as far as they make, rename and drop tables and columns.

use std::path::Path;
use std::sync::Arc;

use super::Sketch;
use crate::discover::Tree;
use crate::discover::tree::offset_in;
use crate::paths::extension_of;

/// With the files in the order of the numbers in their paths.
pub fn liquibase_tables(tree: &Tree<'_>) -> Vec<Sketch> {
    let files = tree.paths.iter().filter(|it| extension_of(it) == "xml" && !tree.is_aside(it));
    let mut logs: Vec<(&Path, Arc<str>)> =
        files.map(|it| (&**it, tree.text(it))).filter(|it| it.1.contains("<changeSet")).collect();
    logs.sort_by_cached_key(|(path, _)| {
        let name = tree.inside(path).to_string_lossy();
        let numbers = name.split(|it: char| !it.is_ascii_digit());
        Vec::from_iter(numbers.filter_map(|it| it.parse::<u64>().ok()))
    });
    let mut all = Vec::new();
    logs.iter().for_each(|(path, text)| apply(tree, path, text, &mut all));
    all
}

fn apply(tree: &Tree<'_>, path: &Path, text: &str, all: &mut Vec<Sketch>) {
    let uncommented = text.split("<!--").map(|it| it.split_once("-->").map_or(it, |it| it.1));
    // The element that holds the columns at hand, with its table.
    let (mut holder, mut is_rollback) = (("", ""), false);
    for piece in uncommented.flat_map(|it| it.split('<')) {
        let tag = piece.split('>').next().unwrap_or(piece);
        let (element, get) = (tag.split_whitespace().next().unwrap_or(""), |key| value(tag, key));
        match element {
            "rollback" | "/rollback" => is_rollback = element == "rollback" && !tag.ends_with('/'),
            "column" | "constraints" | "/column" => {}
            _ => holder = (element, get("tableName").unwrap_or("")),
        }
        let named = get("baseTableName").or(get("oldTableName")).unwrap_or(holder.1);
        let known = all.iter().position(|it| it.name.eq_ignore_ascii_case(named));
        match (element, known) {
            _ if is_rollback || named.is_empty() => {}
            ("createTable", None) => {
                all.push(Sketch::new(named, tree.place(path, text, offset_in(text, tag))))
            }
            ("dropTable", Some(at)) => drop(all.remove(at)),
            (_, Some(at)) => alter(&mut all[at], (holder.0, element), tag),
            _ => {}
        }
    }
}

fn alter(table: &mut Sketch, holder_and_element: (&str, &str), tag: &str) {
    let get = |key| value(tag, key).map(String::from);
    let place = |key| table.columns.iter().position(|it| Some(&**it) == value(tag, key));
    match holder_and_element {
        ("createTable" | "addColumn", "column") if place("name").is_none() => {
            table.columns.extend(get("name"))
        }
        ("dropColumn", _) => {
            let dropped = get("columnName").or(get("name"));
            table.columns.retain(|it| Some(it) != dropped.as_ref());
        }
        (_, "renameColumn") => {
            if let Some((at, name)) = place("oldColumnName").zip(get("newColumnName")) {
                table.columns[at] = name;
            }
        }
        (_, "renameTable") => get("newTableName").into_iter().for_each(|it| table.name = it),
        _ => {
            let inline = value(tag, "references").and_then(|it| it.split('(').next());
            table.references.extend(get("referencedTableName").or(inline.map(String::from)));
        }
    }
}

fn value<'t>(tag: &'t str, key: &str) -> Option<&'t str> {
    let pieces = Vec::from_iter(tag.split('"'));
    let is_key = |it: &str| {
        it.trim_end().strip_suffix('=').and_then(|it| it.split_whitespace().last()) == Some(key)
    };
    pieces.chunks_exact(2).find(|it| is_key(it[0])).map(|it| it[1])
}
