//! The state of a project's files now, as a [`Tree`].

mod differing;
mod digest;
mod listing;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use forewarn_gate::Tree;

use crate::{STATE_DIR, relative};
use digest::Digester;

/// A tree is stored with each run. Beyond this many files, whole folders stand as one entry.
const MOST_NAMED: usize = 1000;
/// What running a project leaves behind, even where git is not told to ignore it.
const LEFT_BEHIND: &[&str] = &[STATE_DIR, "__pycache__"];

type Files = BTreeMap<String, Option<String>>;

/// The files that differ from the commit of `against`, or else from HEAD. If that commit is gone,
/// the result names another. Open the store first if the tree is to be kept: see [`file_digest`].
pub fn tree_now(root: &Path, against: Option<&Tree>) -> Tree {
    let from_head = || differing::from(root, None);
    let differing = match against.map(|it| it.commit.as_deref()) {
        Some(Some(commit)) => differing::from(root, Some(commit)).or_else(from_head),
        Some(None) => None,
        None => from_head(),
    };
    let (commit, paths) = differing.unzip();
    let files = digests(root, paths.unwrap_or_else(|| listing::every_file(root)));
    let folders = match against {
        Some(tree) => tree.files.keys().filter(|it| it.ends_with('/')).cloned().collect(),
        None => crowded_folders(&files),
    };
    Tree { commit, files: folded(files, &folders) }
}

/// As in a [`Tree`]; none if there is no such file. It is keyed once the project has a store.
pub fn file_digest(path: &Path) -> Option<String> {
    let root = path.ancestors().skip(1).find(|dir| dir.join(STATE_DIR).is_dir());
    Digester::of(root).digest(path)
}

fn digests(root: &Path, mut paths: Vec<PathBuf>) -> Files {
    paths.retain(|path| !path.iter().any(|part| LEFT_BEHIND.iter().any(|it| part == *it)));
    // If not all can be read, the deepest are the least likely to be the project's own.
    paths.sort_by_cached_key(|path| (path.iter().count(), path.clone()));
    paths.dedup();
    let mut digester = Digester::of(Some(root));
    let paths = paths.into_iter().map(|path| root.join(path));
    paths.map(|path| (relative(root, &path), digester.digest(&path))).collect()
}

fn top_folder(path: &str) -> Option<&str> {
    path.find('/').map(|slash| &path[..=slash])
}

/// The fewest top folders without which the rest can be named.
fn crowded_folders(files: &Files) -> BTreeSet<String> {
    let mut sizes: BTreeMap<&str, usize> = BTreeMap::new();
    for folder in files.keys().filter_map(|path| top_folder(path)) {
        *sizes.entry(folder).or_default() += 1;
    }
    let mut sizes = Vec::from_iter(sizes);
    sizes.sort_by_key(|(_, size)| *size);
    let (mut named, mut crowded) = (files.len(), BTreeSet::new());
    while named > MOST_NAMED
        && let Some((folder, size)) = sizes.pop()
    {
        named -= size - 1;
        crowded.insert(folder.to_owned());
    }
    crowded
}

fn folded(files: Files, folders: &BTreeSet<String>) -> Files {
    let (mut named, mut lists) = (Files::new(), BTreeMap::<&String, String>::new());
    for (path, digest) in files {
        match top_folder(&path).and_then(|it| folders.get(it)) {
            Some(folder) => {
                let entry = [&path, "\0", digest.as_deref().unwrap_or_default(), "\0"];
                lists.entry(folder).or_default().extend(entry);
            }
            None => drop(named.insert(path, digest)),
        }
    }
    named.extend(lists.into_iter().map(|(it, list)| (it.clone(), Some(digest::of_list(&list)))));
    named
}
