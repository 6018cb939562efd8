//! What a tool call does, whichever tool does it.

use std::path::{Path, PathBuf};

use forewarn_base::Snapshot;
use forewarn_gate::Action;
use forewarn_gate::shell::{self, Reading, Scaffolding, Surroundings};
use forewarn_host::{absolute, real_path};
use serde_json::Value;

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
                let words = ["action", "mode", "name", "names"]
                    .iter()
                    .flat_map(|key| strings(&arguments[key]));
                let words: Vec<String> = [command.clone()].into_iter().chain(words).collect();
                if let ["skill", "load", ..] =
                    words.iter().map(String::as_str).collect::<Vec<_>>()[..]
                {
                    reading.loads = words[2..].to_vec();
                }
                let is_written = arguments["write"] == true || arguments["confirm"].is_string();
                if command == "propose" && is_written {
                    let file = arguments["path"].as_str().map(|it| self.call.cwd.join(it));
                    let text = file.and_then(|it| self.files.text(&it).ok()).unwrap_or_default();
                    let filed = serde_json::from_str(&text).unwrap_or_default();
                    let batches = [arguments, &arguments["batch"], &filed];
                    reading.objections.extend(batches.into_iter().find_map(shell::losing_batch));
                }
                let is_proposed = command == "propose" && is_written && arguments["dryRun"] != true;
                if is_proposed || command == "new-migration" {
                    let path = |key: &str| {
                        arguments[key].as_str().map(|it| absolute(&self.call.cwd, Path::new(it)))
                    };
                    let from = path("near").unwrap_or_else(|| self.call.cwd.clone());
                    reading.scaffolds.push(Scaffolding { from, dir: path("dir") });
                }
                reading.ours.push(words);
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

fn strings(value: &Value) -> Vec<String> {
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    items.iter().filter_map(Value::as_str).map(str::to_owned).collect()
}
