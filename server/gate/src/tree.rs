//! The state of a project's files at one time, without their content.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Tree {
    /// What `files` differ from. With none, `files` has every file.
    pub commit: Option<String>,
    /// Digests, by path from the project's top. A deleted file has none. Where there are very many,
    /// a path that ends in `/` stands for all that are in that folder.
    pub files: BTreeMap<String, Option<String>>,
}

impl Tree {
    /// The files that differ in `later`, which was taken against the same commit.
    pub fn changed_in<'a>(&'a self, later: &'a Self) -> Vec<&'a str> {
        let paths = self.files.keys().chain(later.files.keys());
        let mut changed: Vec<&str> = paths
            .filter(|path| self.files.get(*path) != later.files.get(*path))
            .map(String::as_str)
            .collect();
        changed.sort_unstable();
        changed.dedup();
        changed
    }
}
