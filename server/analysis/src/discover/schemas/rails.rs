//! `db/schema.rb`, which Rails writes with one thing on each line.

use std::path::Path;

use super::Sketch;
use crate::discover::{Place, Tree};

pub fn rails_tables(tree: &Tree<'_>, path: &Path) -> Vec<Sketch> {
    let (text, mut all) = (tree.text(path), Vec::<Sketch>::new());
    for (at, line) in text.lines().map(str::trim).enumerate() {
        let mut names = line.split(['"', '\'']).skip(1).step_by(2);
        let (Some(method), Some(name)) = (line.split([' ', '(']).next(), names.next()) else {
            continue;
        };
        match method {
            "create_table" => {
                let mut table = Sketch::new(name, Place { path: tree.spell(path), line: at + 1 });
                table.columns.extend(own_key(line).map(String::from));
                all.push(table);
            }
            "add_foreign_key" => {
                if let Some(table) = all.iter_mut().find(|it| it.name == name) {
                    table.references.extend(names.next().map(String::from));
                }
            }
            _ if method == "t.index" || method.ends_with("constraint") => {}
            _ if method.starts_with("t.") => {
                all.last_mut().into_iter().for_each(|it| it.columns.push(name.into()))
            }
            _ => {}
        }
    }
    all
}

/// The column that `create_table` adds by itself.
fn own_key(line: &str) -> Option<&str> {
    match line.split_once("primary_key: ") {
        _ if line.contains(" id: false") => None,
        Some((_, key)) => key.strip_prefix('"')?.split('"').next(),
        None => Some("id"),
    }
}
