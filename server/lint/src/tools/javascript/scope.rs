//! The folders that a run leaves out, as the glob patterns that ESLint and Prettier take.

use std::path::{Path, PathBuf};

use crate::{Reach, Run};

/// Relative to the linter's folder, with no closing slash. `script` is how the project calls the
/// tool: if it names its sources, its ignore list need not name the build output, so we do.
pub(super) fn left_out(run: &Run<'_>, reach: &Reach, script: &[String]) -> Vec<String> {
    let names_sources = script.iter().any(|it| !it.starts_with('-'))
        && !script.iter().any(|it| it == "." || it == "./");
    let output = if names_sources { ignored_by_git(run) } else { Vec::new() };
    let folders = reach.skip.iter().chain(&output);
    let folders = folders.filter(|it| !reach.only.iter().any(|only| only.starts_with(it)));
    folders.filter_map(|it| pattern(run, it)).collect()
}

/// A folder under the linter's own, as a pattern that matches nothing else.
fn pattern(run: &Run<'_>, folder: &Path) -> Option<String> {
    let parts = folder.strip_prefix(&run.linter.dir).ok()?.iter();
    let parts: Vec<String> = parts.map(|it| escaped(&it.to_string_lossy())).collect();
    (!parts.is_empty()).then(|| parts.join("/"))
}

fn escaped(name: &str) -> String {
    let letter = |it: char| "\\*?[]{}()!#".contains(it).then_some('\\').into_iter().chain([it]);
    name.chars().flat_map(letter).collect()
}

fn ignored_by_git(run: &Run<'_>) -> Vec<PathBuf> {
    let dir = &run.linter.dir;
    let own = run.files.files_under(dir);
    let entries = run.files.entries(dir).into_iter();
    let folders = entries.filter(|it| it.is_dir && it.name != "node_modules" && it.name != ".git");
    let folders = folders.map(|it| dir.join(it.name));
    folders.filter(|folder| !own.iter().any(|it| it.starts_with(folder))).collect()
}
