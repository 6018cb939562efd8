//! The files to read first: entry points, what they use, and what many files share.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::Codebase;
use crate::discover::{EntryPoint, Tree};

/// A file is widely shared once this many use it.
const MANY_USERS: usize = 3;
const MOST_SHARED: usize = 30;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Tiered {
    pub path: String,
    pub tier: u8,
    pub reason: String,
    /// How many of the product's files use it.
    pub used_by: usize,
}

/// Each file is in its first tier alone. Within the second and third, the most used come first.
pub fn tiers(tree: &Tree<'_>, code: &Codebase, entries: &[EntryPoint]) -> Vec<Tiered> {
    let has_more = entries.iter().any(|it| it.kind != "script");
    let entries = Vec::from_iter(entries.iter().filter(|it| it.kind != "script" || !has_more));
    let starts: HashSet<&str> = entries.iter().map(|it| it.place.path.as_str()).collect();
    let (files, graph) = (tree.product(code), code.index.graph());
    let names: HashMap<&Path, String> =
        files.iter().map(|it| (&*it.path, tree.spell(&it.path))).collect();
    let importing = code
        .index
        .files()
        .filter(|it| names.get(&*it.path).is_some_and(|it| starts.contains(&**it)));
    let mut imported: HashMap<&Path, &String> = HashMap::new();
    for file in importing {
        let named = file.written_imports().flat_map(|it| it.1.files());
        for path in named.filter(|it| graph.users_of(it).any(|user| *user == file.path)) {
            imported.entry(path).or_insert(&names[&*file.path]);
        }
    }
    let (mut later, mut counts) = (Vec::new(), HashMap::new());
    for file in &files {
        let users = Vec::from_iter(graph.users_of(&file.path).filter_map(|it| names.get(&**it)));
        let (path, used_by) = (&names[&*file.path], users.len());
        counts.insert(path, used_by);
        // A Go or Java file uses those of its own package with no import.
        let is_beside = |user: &&&String| {
            starts.contains(user.as_str())
                && !file.surroundings.implicit.is_empty()
                && Path::new(user.as_str()).parent() == Path::new(path).parent()
        };
        let (tier, reason) = match imported.get(&*file.path).or(users.iter().find(is_beside)) {
            _ if starts.contains(path.as_str()) => continue,
            Some(entry) => (2, format!("is used by `{entry}`")),
            None if used_by >= MANY_USERS => (3, format!("is used by {used_by} files")),
            None => continue,
        };
        later.push(Tiered { path: path.clone(), tier, reason, used_by });
    }
    later.sort_by_key(|it| (it.tier, Reverse(it.used_by)));
    later.truncate(later.partition_point(|it| it.tier == 2) + MOST_SHARED);
    let first = entries.iter().map(|it| Tiered {
        path: it.place.path.clone(),
        tier: 1,
        reason: it.reason.clone(),
        used_by: counts.get(&it.place.path).copied().unwrap_or(0),
    });
    first.chain(later).collect()
}
