//! Which linters check a file. Detection is kept until something that it read has changed.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use forewarn_base::Snapshot;
use forewarn_host::{Buffers, Disk, Overlay};
use forewarn_lint::Linter;
use forewarn_migrations::Settings;

use super::{Setting, id};
use crate::config::CONFIG_FILE;
use crate::lint::programs::program_of;
use crate::lint::workspace;
use crate::project::Project;

#[derive(Default)]
pub(super) struct Projects {
    disk: Disk,
    /// By the top of the project.
    detected: HashMap<PathBuf, Vec<Linter>>,
    /// By file, before the editor's own choice among them.
    covering: HashMap<PathBuf, Vec<Linter>>,
    configs: HashMap<super::Id, Vec<PathBuf>>,
}

/// What a linter's results depend on, besides the sources.
#[derive(PartialEq, Eq)]
pub(super) struct Setup {
    program: Option<PathBuf>,
    configs: Vec<Option<Arc<str>>>,
}

impl Projects {
    /// By `stat` alone, unless something has changed.
    pub(super) fn refresh(&mut self) {
        if self.disk.refresh() {
            self.forget();
        }
    }

    pub(super) fn forget(&mut self) {
        self.detected.clear();
        self.covering.clear();
        self.configs.clear();
    }

    pub(super) fn linters_for(&mut self, setting: &Setting, path: &Path) -> Vec<Linter> {
        if !self.covering.contains_key(path) {
            let linters = setting.root_of(path).map(|folder| self.find(path, folder));
            self.covering.insert(path.to_owned(), linters.unwrap_or_default());
        }
        self.covering[path].iter().filter(|it| setting.wants(it)).cloned().collect()
    }

    /// The linter as the project has it now, if it still does.
    pub(super) fn current(&mut self, linter: &Linter) -> Option<Linter> {
        self.detect(&linter.root).iter().find(|it| id(it) == id(linter)).cloned()
    }

    pub(super) fn setup(&mut self, linter: &Linter) -> Setup {
        let configs = self.configs.entry(id(linter)).or_insert_with(|| {
            let mut files = self.disk.files_under(&linter.root);
            files.retain(|it| may_configure(linter, it));
            files
        });
        Setup {
            program: program_of(linter).ok().flatten(),
            configs: configs.iter().map(|it| self.disk.text(it).ok()).collect(),
        }
    }

    fn find(&mut self, path: &Path, folder: &Path) -> Vec<Linter> {
        let root = Project::around(&self.saved(), path, Some(folder), Settings::default()).root;
        let mut linters = self.detect(&root).to_vec();
        linters.retain(|it| it.covers(path));
        // With a buffer, a file that was never saved is listed too.
        let files = Overlay { disk: &self.disk, buffers: [(path.to_owned(), "".into())].into() };
        let is_own = || files.files_under(&root).iter().any(|it| it == path);
        if linters.is_empty() || is_own() { linters } else { Vec::new() }
    }

    fn detect(&mut self, root: &Path) -> &[Linter] {
        if !self.detected.contains_key(root) {
            let linters = workspace(&self.saved(), root, Some(root)).linters;
            self.detected.insert(root.to_owned(), linters);
        }
        &self.detected[root]
    }

    /// A linter reads its config from the disk, so unsaved text has no say.
    fn saved(&self) -> Overlay<'_> {
        Overlay { disk: &self.disk, buffers: Buffers::new() }
    }
}

fn may_configure(linter: &Linter, path: &Path) -> bool {
    let name = path.file_name().and_then(|it| it.to_str()).unwrap_or_default();
    let is_named =
        |marker: &&str| marker.strip_suffix('*').map_or(name == *marker, |it| name.starts_with(it));
    let is_config = name == CONFIG_FILE
        || (name.starts_with('.') && name.ends_with("ignore"))
        || [".editorconfig", "rustfmt.toml", "clippy.toml"].iter().any(|it| name.ends_with(it))
        || linter.tool.declaration().markers.iter().any(is_named);
    let applies = |dir: &Path| linter.dir.starts_with(dir) || linter.reach().holds(dir);
    path == linter.reason.path || (is_config && path.parent().is_some_and(applies))
}
