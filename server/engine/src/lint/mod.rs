//! The project's own linters: which there are, and running them.

mod programs;

use std::path::Path;

use forewarn_host::Overlay;
use forewarn_lint::Workspace;
use forewarn_migrations::Settings;
pub(crate) use programs::{Ran, run};

use crate::project::Project;

/// The linters of the project around a path. `cwd` is where a command was given.
pub(crate) fn workspace(files: &Overlay<'_>, path: &Path, cwd: Option<&Path>) -> Workspace {
    let project = Project::around(files, path, cwd, Settings::default());
    forewarn_lint::detect(files, &project.root)
}
