//! Finding the linters that a project uses, from its files alone.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use forewarn_base::Snapshot;

use crate::markers::Markers;
use crate::package::MANIFESTS;
use crate::{Linter, Package, Reason, Tool, tools};

#[derive(Clone, Default)]
pub struct Workspace {
    pub root: PathBuf,
    /// By folder, so each comes before those inside it.
    pub packages: Vec<Package>,
    /// Formatters first, then linters, then type checkers.
    pub linters: Vec<Linter>,
    /// Those that a config switches off.
    pub disabled: Vec<Linter>,
    /// What kept the search from being complete, such as a manifest that does not parse.
    pub notes: Vec<Reason>,
    /// Those of its configs, each as "forewarn.toml:3: unknown key…". They stop a command.
    pub mistakes: Vec<String>,
}

impl Workspace {
    /// The nearest package that holds a file or folder.
    pub fn package_of(&self, path: &Path) -> Option<&Package> {
        self.packages.iter().rfind(|package| path.starts_with(&package.dir))
    }

    /// Puts the linters in order, and leaves each folder to the nearest of a name.
    pub(crate) fn arrange(&mut self) {
        let all = self.linters.iter().chain(&self.disabled);
        let places: Vec<(String, PathBuf)> =
            all.map(|it| (it.name.clone(), it.dir.clone())).collect();
        for linter in &mut self.linters {
            let is_inner = |(name, dir): &&(String, PathBuf)| {
                *name == linter.name && *dir != linter.dir && dir.starts_with(&linter.dir)
            };
            let inner: Vec<PathBuf> =
                places.iter().filter(is_inner).map(|(_, dir)| dir.clone()).collect();
            linter.inner.extend(inner);
            linter.inner.sort();
            linter.inner.dedup();
        }
        let others = self.linters.iter().filter(|it| it.tool.stands_in_for().is_some());
        let others: Vec<Arc<Linter>> = others.cloned().map(Arc::new).collect();
        for linter in &mut self.linters {
            let fits = |it: &&Arc<Linter>| {
                it.dir == linter.dir && it.tool.stands_in_for() == Some(&linter.name)
            };
            linter.stand_in = others.iter().find(fits).cloned();
        }
        self.linters.sort_by_key(Linter::category);
    }
}

/// The packages, and the built-in tools that they use.
pub fn detect(files: &dyn Snapshot, root: &Path) -> Workspace {
    let paths = files.files_under(root);
    let markers = Markers::new(files, root, &paths);
    let mut workspace = Workspace { root: root.into(), ..Workspace::default() };
    for manifests in markers.by_folder(MANIFESTS).values() {
        workspace.packages.extend(Package::of(files, manifests, &mut workspace.notes));
    }
    for tool in tools::all() {
        workspace.linters.extend(uses_of(&tool, files, root, &markers));
    }
    workspace.arrange();
    workspace
}

fn uses_of(
    tool: &Arc<dyn Tool>,
    files: &dyn Snapshot,
    root: &Path,
    markers: &Markers<'_>,
) -> Vec<Linter> {
    let reason = |path: &Path| {
        let is_owned = tool.owner(files, path).is_some_and(|it| it.starts_with(root));
        Some(Reason { path: path.into(), text: tool.recognise(files, path).filter(|_| !is_owned)? })
    };
    let linter = |(dir, paths): (&Path, Vec<&Path>)| {
        Some(Linter::new(tool.clone(), dir, root, paths.into_iter().find_map(reason)?))
    };
    markers.by_folder(tool.declaration().markers).into_iter().filter_map(linter).collect()
}
