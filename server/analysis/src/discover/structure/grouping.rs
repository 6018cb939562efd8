//! Shares files out between modules: folders, at the depth where the code branches.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use forewarn_base::name_of;
use forewarn_code::File;

use crate::paths::{folder_of, is_among};

/// A folder is not divided if that would make more, unless it holds most of the files.
const MOST_MODULES: usize = 40;
/// A folder with fewer files is divided only if it holds nearly everything.
const MANY_FILES: usize = 12;
/// Folders that only hold others.
const HOLDERS: &str = "src app internal pkg cmd";

/// Each module's path with its files. The files of a project in one folder are its modules.
pub(super) fn group(root: &Path, files: &[&File]) -> BTreeMap<PathBuf, Vec<usize>> {
    let packages = files.iter().filter_map(|it| it.surroundings.package.as_ref());
    let packages: BTreeSet<&Path> = packages.map(|it| folder_of(&it.manifest)).collect();
    // A folder, its files, and how many its package has.
    let mut pending = vec![(root.to_owned(), Vec::from_iter(0..files.len()), files.len())];
    let mut done = BTreeMap::new();
    while let Some((folder, members, whole)) = pending.pop() {
        let (size, mut parts) = (members.len(), parts(&folder, &members, files));
        let is_major = packages.contains(&*folder) && size >= MANY_FILES && size * 8 > files.len();
        let whole = if is_major { size } else { whole };
        let is_large = size * 4 > whole * 3
            || size >= MANY_FILES && size * 3 > whole
            || is_among(HOLDERS, name_of(&folder)) && size * 5 > whole;
        let others = done.len() + pending.len();
        if size * 2 > files.len() && parts.len() > MOST_MODULES / 2 && others >= 3 {
            keep_largest(&folder, &mut parts, &packages);
        }
        let has_room = parts.len() <= MOST_MODULES / 2 && others + parts.len() <= MOST_MODULES
            || size * 2 > files.len()
            || others < 3;
        let holds_packages = packages.iter().any(|it| it.starts_with(&folder) && **it != folder);
        let is_passage = parts.len() == 1 && !packages.contains(&*folder);
        if is_passage || holds_packages || is_large && has_room {
            done.extend(parts.remove_entry(&folder));
            pending.extend(parts.into_iter().map(|(folder, members)| (folder, members, whole)));
            pending.sort_by_key(|it| it.1.len());
        } else {
            done.insert(folder, members);
        }
    }
    if done.len() == 1 && files.len() <= MOST_MODULES {
        return files
            .iter()
            .enumerate()
            .map(|(at, it)| (it.path.to_path_buf(), vec![at]))
            .collect();
    }
    done
}

/// Leaves the files of the smaller subfolders to the folder itself, but for packages.
fn keep_largest(
    folder: &Path,
    parts: &mut BTreeMap<PathBuf, Vec<usize>>,
    packages: &BTreeSet<&Path>,
) {
    let is_plain = |part: &Path| !packages.iter().any(|it| it.starts_with(part));
    let mut sizes = Vec::from_iter(parts.iter().map(|it| (Reverse(it.1.len()), it.0.clone())));
    sizes.retain(|it| it.1 != folder && is_plain(&it.1));
    sizes.sort();
    for (_, small) in sizes.into_iter().skip(MOST_MODULES / 2 - 1) {
        let members = parts.remove(&small).unwrap_or_default();
        parts.entry(folder.to_owned()).or_default().extend(members);
    }
}

/// The files in each subfolder, and under the folder's own path those in none.
fn parts(folder: &Path, members: &[usize], files: &[&File]) -> BTreeMap<PathBuf, Vec<usize>> {
    let mut parts: BTreeMap<PathBuf, Vec<usize>> = BTreeMap::new();
    for &at in members {
        let below = folder_of(&files[at].path).strip_prefix(folder).ok();
        let inner = below.and_then(|it| it.iter().next());
        parts.entry(inner.map_or(folder.to_owned(), |it| folder.join(it))).or_default().push(at);
    }
    parts
}
