//! The linters of a project: those that its files show, and what its configs make of them.

use std::path::Path;

use forewarn_host::Overlay;
use forewarn_lint::{Reason, Workspace};

use crate::config::Config;
use crate::project;

/// The linters of the project around a path. `cwd` is where a command was given. Nothing is run,
/// and a config's valid settings apply in spite of its mistakes.
pub(crate) fn workspace(files: &Overlay<'_>, path: &Path, cwd: Option<&Path>) -> Workspace {
    let dir = if files.disk.is_dir(path) { path } else { path.parent().unwrap_or(path) };
    let nearest = Config::nearest(files, dir);
    let root = project::root(files, dir, [nearest.dir(), cwd]);
    if project::is_shared(root) {
        let text = "holds many projects, so it is not searched: go to one of them".into();
        let notes = vec![Reason { path: root.into(), text }];
        return Workspace { root: root.into(), notes, ..Workspace::default() };
    }
    forewarn_lint::detect(files, root)
}
