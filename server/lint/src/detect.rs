//! Finding the linters that a project uses, from its files alone.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use forewarn_base::Snapshot;

use crate::markers::Markers;
use crate::package::MANIFESTS;
use crate::{Category, Linter, Package, Reason, Tool, tools};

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
    /// Puts the linters in order, and leaves each folder to the nearest of a name.
    pub(crate) fn arrange(&mut self) {
        let all = self.linters.iter().chain(&self.disabled);
        let all: Vec<Linter> = all.cloned().collect();
        // A target fails as a whole, so none of its findings may be left to another.
        for linter in self.linters.iter_mut().filter(|it| !it.is_make_target()) {
            let is_inner = |other: &&Linter| {
                let is_below = other.dir != linter.dir && other.dir.starts_with(&linter.dir);
                is_below && (other.name == linter.name || would_fight(linter, other))
            };
            let inner: Vec<PathBuf> =
                all.iter().filter(is_inner).map(|it| it.dir.clone()).collect();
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

/// Two formatters of the same files.
fn would_fight(one: &Linter, other: &Linter) -> bool {
    let [one, other] = [one, other].map(|it| it.tool.declaration());
    [one.category, other.category] == [Category::Format; 2]
        && one.extensions.iter().any(|it| other.extensions.contains(it))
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

#[cfg(test)]
mod tests {
    use forewarn_base::MemorySnapshot;

    use super::*;
    use crate::Side::{Backend, Frontend};

    fn detected(texts: &[(&str, &str)]) -> Workspace {
        let (mut files, root) = (MemorySnapshot::default(), Path::new("/fixtures/app"));
        texts.iter().for_each(|(name, text)| files.insert(root.join(name), text));
        detect(&files, root)
    }

    #[test]
    fn a_frontend_is_a_package_that_depends_on_a_ui_framework() {
        let workspace = detected(&[
            ("package.json", r#"{"workspaces": ["*"], "devDependencies": {"react": "1"}}"#),
            ("api/package.json", r#"{"dependencies": {"express": "1", "react-is": "1"}}"#),
            ("api/ui/package.json", "{\r\n\"devDependencies\": {\"svelte\": \"1\"}}"),
            ("api-go/go.mod", ""),
            ("wasm/Cargo.toml", "[package]\n[target.'cfg(x)'.dependencies]\nyew = '1'"),
        ]);
        let side = |name: &str| {
            let path = workspace.root.join(name);
            workspace.packages.iter().rfind(|it| path.starts_with(&it.dir)).unwrap().side
        };
        let sides = ["a.js", "api/a.js", "api/ui/src/a.js", "api-go", "wasm/a.rs"].map(side);
        assert_eq!(sides, [Backend, Backend, Frontend, Backend, Frontend]);
        let containers = workspace.packages.iter().filter(|it| it.is_container);
        assert!(containers.map(|it| &it.dir).eq([&workspace.root]));
    }

    #[test]
    fn copies_of_other_projects_are_skipped_and_a_broken_manifest_is_said() {
        let workspace = detected(&[
            (".git/HEAD", ""),
            ("pyproject.toml", "[project]\nname = \n"),
            ("packages/templates/ruff.toml", ""),
            ("tests/__fixtures__/a/ruff.toml", ""),
            ("testdata/package.json", "{"),
            ("{{cookiecutter.name}}/ruff.toml", ""),
            ("submodule/.git", ""),
            ("submodule/ruff.toml", ""),
        ]);
        let own = workspace.root.join("packages/templates");
        assert!(!workspace.linters.is_empty() && workspace.linters.iter().all(|it| it.dir == own));
        let [note] = &workspace.notes[..] else { panic!("{:?}", workspace.notes) };
        assert!(note.text.starts_with("is not valid TOML") && note.text.contains("line 2"));
    }
}
