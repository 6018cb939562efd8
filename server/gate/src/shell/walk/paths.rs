//! From an argument to the file that it names.

use std::path::{Path, PathBuf};

use forewarn_base::folded;

use super::{Stream, Walker, Whole};
use crate::shell::text::{UNKNOWN, filled, is_known};
use crate::{Change, FileChange};

/// Takes the place of what cannot be known in a new file's name. As a migration's version, it
/// sorts last.
const STAND_IN: &str = "20991231235959";

impl Walker<'_> {
    pub fn path(&self, name: &str) -> Option<PathBuf> {
        if self.scope.is_remote || name.is_empty() || name == "-" {
            return None;
        } else if !is_known(name) {
            return self.path(&filled(name, STAND_IN)).filter(|it| self.draft.is_changed(it));
        }
        let name = if self.scope.is_powershell { &name.replace('\\', "/") } else { name };
        let dir = self.scope.dir.as_deref().or(Path::new(name).has_root().then_some(Path::new("")));
        Some(folded(&dir?.join(name)))
    }

    /// A file to be written, which may be named after the time: `$(date +%s)_tags.sql`.
    pub fn target(&self, name: &str) -> Option<PathBuf> {
        if self.scope.is_followed || name.starts_with(UNKNOWN) || name == "/dev/null" {
            return None;
        }
        self.path(&filled(name, STAND_IN))
    }

    /// A file that is there, to be changed.
    pub fn subject(&self, name: &str) -> Option<PathBuf> {
        self.path(name).filter(|_| !self.scope.is_followed)
    }

    pub fn change(&mut self, path: Option<PathBuf>, change: Change) {
        if let Some(path) = path {
            self.draft.apply(FileChange { path, change });
        }
    }

    /// A name under which no change is reported. Each step lowers the budget, so it is a new one.
    pub fn temporary_file(&self) -> String {
        format!("/dev/temporary/{}", self.budget)
    }

    /// Notes that a file is read. Its text is fetched only if it is wanted.
    pub fn read(&mut self, name: &str, wants_text: bool) -> Stream {
        let Some(path) = self.path(name) else {
            return Stream { text: UNKNOWN.into(), wholes: Vec::new() };
        };
        let reads = &mut self.reading.reads;
        let is_noted = reads.iter().any(|it| it.0.as_os_str() == path);
        if !self.scope.is_followed && !path.starts_with("/dev") && !is_noted {
            reads.push((path.clone(), false));
        }
        // Whether `head` shows all of a skill depends on how long it is.
        let wants_text = (wants_text || path.ends_with("SKILL.md")) && self.budget > 0;
        let text = wants_text.then(|| self.text_of(&path)).flatten();
        Stream { text: text.unwrap_or(UNKNOWN.into()), wholes: vec![Whole::File(path)] }
    }

    /// None if there is no such file. Of a large one, only the start is known.
    pub fn text_of(&mut self, path: &Path) -> Option<String> {
        const MOST_BYTES: usize = 1 << 20;
        let mut text = self.draft.text(path)?;
        if text.len() > MOST_BYTES {
            text.truncate(text.floor_char_boundary(MOST_BYTES));
            text.push_str(UNKNOWN);
        }
        self.spend(text.len());
        Some(text)
    }

    /// The repository's top, or else the current folder.
    pub fn project(&self) -> Option<PathBuf> {
        self.folder_with(".git").or_else(|| self.path("."))
    }

    /// The nearest folder, from the current one up, that holds `name`.
    pub fn folder_with(&self, name: &str) -> Option<PathBuf> {
        let dir = self.path(".")?;
        dir.ancestors().find(|it| self.draft.exists(&it.join(name))).map(Path::to_owned)
    }
}
