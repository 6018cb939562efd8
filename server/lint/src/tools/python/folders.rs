//! Virtual environments, and the other folders of Python that are not the project's own.

use std::collections::{BTreeSet, VecDeque};
use std::path::{Path, PathBuf};

use forewarn_base::Snapshot;

use crate::Run;

/// The program of this name in the folder's own virtual environment.
pub(super) fn installed(files: &dyn Snapshot, dir: &Path, name: &str) -> Option<PathBuf> {
    let places = [format!("bin/{name}"), format!("Scripts/{name}.exe")];
    let within =
        |env: &str| places.iter().map(|it| dir.join(env).join(it)).find(|it| files.exists(it));
    [".venv", "venv", "env"].into_iter().find_map(within)
}

pub(super) fn is_installed(files: &dyn Snapshot, dir: &Path, name: &str) -> bool {
    installed(files, dir, name).is_some()
}

/// A tree too large to search quickly is taken to hold some.
pub(super) fn holds_python(files: &dyn Snapshot, dir: &Path) -> bool {
    const MOST_FOLDERS: usize = 300;

    let mut waiting = VecDeque::from([dir.to_owned()]);
    for _ in 0..MOST_FOLDERS {
        let Some(folder) = waiting.pop_front() else { return false };
        for entry in files.entries(&folder) {
            if entry.is_dir && entry.name != ".git" {
                waiting.push_back(folder.join(entry.name));
            } else if [".py", ".pyi", ".ipynb"].iter().any(|it| entry.name.ends_with(it)) {
                return true;
            }
        }
    }
    true
}

/// For a tool that does not read .gitignore: the folders to keep it out of, relative to its own and
/// with `/`. They are environments, what git ignores, and those that have their own run.
pub(super) fn foreign(run: &Run<'_>) -> Vec<String> {
    let top = &run.linter.dir;
    let paths = run.files.files_under(top);
    let parents = paths.iter().flat_map(|it| it.ancestors().skip(1));
    let own: BTreeSet<&Path> = parents.filter(|it| it.starts_with(top)).collect();
    let mut found = BTreeSet::new();
    let mut waiting = vec![top.clone()];
    while let Some(folder) = waiting.pop() {
        for entry in run.files.entries(&folder).into_iter().filter(|it| it.is_dir) {
            let path = folder.join(&entry.name);
            let is_own = own.contains(path.as_path())
                && !run.linter.inner.contains(&path)
                && !["pyvenv.cfg", "conda-meta"].iter().any(|it| run.files.exists(&path.join(it)));
            // The snapshot leaves out a `vendor` even if it is committed, and the tools do not.
            let is_left_in = matches!(entry.name.as_str(), ".git" | "vendor");
            if is_own {
                waiting.push(path);
            } else if !is_left_in && holds_python(run.files, &path) {
                found.insert(relative(top, &path));
            }
        }
    }
    found.into_iter().collect()
}

pub(super) fn relative(top: &Path, path: &Path) -> String {
    let parts = path.strip_prefix(top).unwrap_or(path).iter().map(|it| it.to_string_lossy());
    parts.collect::<Vec<_>>().join("/")
}
