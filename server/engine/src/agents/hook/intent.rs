//! What a tool call does, whichever tool does it.

use std::path::{Path, PathBuf};

use forewarn_gate::Action;
use forewarn_gate::shell::{self, Reading, Surroundings};
use forewarn_host::{absolute, real_path};

use super::Hook;

impl Hook<'_> {
    /// Every tool's call is put in the terms of a shell command, which can do all that they can.
    pub(super) fn reading(&self, action: &Action) -> Reading {
        let mut reading = Reading::default();
        match action {
            Action::Change(changes) => reading.changes = changes.clone(),
            Action::Shell { command, dir, is_powershell } => {
                let home = std::env::home_dir();
                let (home, is_powershell) = (home.as_deref(), *is_powershell);
                reading = shell::read(
                    command,
                    &Surroundings { dir, home, files: self.files, is_powershell },
                );
            }
            Action::Read { path, is_whole } => reading.reads.push((path.clone(), *is_whole)),
            Action::Ours { command, arguments } => {
                let cwd = &self.call.cwd;
                let place = |it: &str| absolute(cwd, Path::new(it));
                reading = shell::read_tool(command, arguments, self.files, (cwd, &place));
            }
            Action::Skill(_) | Action::Other => {}
        }
        let paths = reading.changes.iter_mut().map(|it| &mut it.path);
        for path in paths.chain(reading.reads.iter_mut().map(|it| &mut it.0)) {
            *path = self.in_project(path);
        }
        reading
    }

    /// The path under the project's top, however `..` and links spell it.
    pub(super) fn in_project(&self, path: &Path) -> PathBuf {
        let path = absolute(&self.call.cwd, path);
        // Only its folder is resolved: replacing or deleting a link leaves its target alone.
        let real = match (path.parent(), path.file_name()) {
            (Some(dir), Some(name)) => real_path(dir).join(name),
            _ => return path,
        };
        let inside = real.strip_prefix(real_path(&self.site.root));
        inside.map_or(path, |inside| self.site.root.join(inside))
    }
}
