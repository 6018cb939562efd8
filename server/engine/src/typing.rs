//! Keeps typing in code cheap. Detection reads an ORM's migrations for their order, but
//! is redone only once the typing has paused.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use forewarn_base::Snapshot;
use forewarn_code::Language;
use forewarn_host::Overlay;

use crate::editor::Role;
use crate::engine::is_sql;

#[derive(Default)]
pub(crate) struct Typing {
    /// Those of the open code files, at the last poll.
    texts: Vec<Arc<str>>,
    is_going_on: bool,
}

impl Typing {
    /// True for the first poll that finds the code as the one before left it.
    pub(crate) fn has_paused(
        &mut self,
        files: &Overlay<'_>,
        roles: &HashMap<PathBuf, Arc<Role>>,
    ) -> bool {
        let open = files.buffers.iter().filter(|(path, _)| !is_sql(path) && !is_setting(path));
        // Whatever is read from the disk is watched, so saving one then counts as a change.
        let texts: Vec<Arc<str>> = open
            .inspect(|(path, _)| drop(files.disk.text(path)))
            .filter(|(path, _)| is_code(path) && may_be_migration(path, roles))
            .map(|(_, text)| text.clone())
            .collect();
        let was_going_on = std::mem::replace(&mut self.is_going_on, texts != self.texts);
        self.texts = texts;
        was_going_on && !self.is_going_on
    }
}

/// Other code is open for the linters' sake, and counts once it is saved.
fn may_be_migration(path: &Path, roles: &HashMap<PathBuf, Arc<Role>>) -> bool {
    matches!(roles.get(path).map(|it| &**it), Some(Role::Migration(_)))
        || is_in_migrations_folder(path)
}

pub(crate) fn is_in_migrations_folder(path: &Path) -> bool {
    let mut folders =
        path.iter().rev().skip(1).take(2).map(|it| it.to_string_lossy().to_lowercase());
    folders.any(|name| name.contains("migrat") || name == "versions")
}

pub(crate) fn is_code(path: &Path) -> bool {
    Language::of(path).is_some()
}

/// A file whose every edit counts for detection. Those that are not this, SQL or code, such as Go,
/// JSON and Markdown, are open for the linters' sake, and count once they are saved.
pub(crate) fn is_setting(path: &Path) -> bool {
    const EXTENSIONS: &[&str] =
        &["cfg", "conf", "env", "hcl", "ini", "prisma", "properties", "sum", "toml", "yaml", "yml"];
    let is_dotenv = path.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(b".env"));
    is_dotenv || path.extension().is_none_or(|it| EXTENSIONS.iter().any(|known| it == *known))
}
