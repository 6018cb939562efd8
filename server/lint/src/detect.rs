//! Finding the linters that a project uses, from its files alone.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use forewarn_base::Snapshot;

use crate::{Linter, Reason, Tool, tools};

#[derive(Clone, Default)]
pub struct Workspace {
    /// Formatters first, then linters, then type checkers.
    pub linters: Vec<Linter>,
}

pub fn detect(files: &dyn Snapshot, root: &Path) -> Workspace {
    let paths = files.files_under(root);
    let of_tool = |tool: Arc<dyn Tool>| uses_of(&tool, files, root, &paths);
    let mut linters: Vec<Linter> = tools::all().into_iter().flat_map(of_tool).collect();
    linters.sort_by_key(Linter::category);
    Workspace { linters }
}

fn uses_of(
    tool: &Arc<dyn Tool>,
    files: &dyn Snapshot,
    root: &Path,
    paths: &[PathBuf],
) -> Vec<Linter> {
    let mut reasons: BTreeMap<&Path, Reason> = BTreeMap::new();
    for marker in tool.declaration().markers {
        for path in paths.iter().filter(|path| is_named(path, marker)) {
            let dir = path.parent().unwrap_or(root);
            if !reasons.contains_key(dir)
                && let Some(text) = tool.recognise(files, path)
            {
                reasons.insert(dir, Reason { path: path.clone(), text });
            }
        }
    }
    let linter = |(dir, reason): (&&Path, &Reason)| Linter {
        name: tool.declaration().name.into(),
        dir: dir.to_path_buf(),
        root: root.to_owned(),
        reason: reason.clone(),
        inner: reasons
            .keys()
            .filter(|it| *it != dir && it.starts_with(dir))
            .map(Into::into)
            .collect(),
        tool: tool.clone(),
    };
    reasons.iter().map(linter).collect()
}

fn is_named(path: &Path, marker: &str) -> bool {
    let name = path.file_name().and_then(|it| it.to_str()).unwrap_or_default();
    marker.strip_suffix('*').map_or(name == marker, |start| name.starts_with(start))
}
