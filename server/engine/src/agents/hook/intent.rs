//! What a tool call does, whichever tool does it, and what the rules say of that.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use forewarn_base::Snapshot;
use forewarn_gate::policy::{Subject, Target};
use forewarn_gate::shell::{self, Reading, Surroundings};
use forewarn_gate::{Action, Event, Load, ToolCall, Topic, session};
use forewarn_host::{absolute, real_path};
use serde_json::Value;

use super::Hook;
use crate::Error;

/// Of a session's newest records, among which its last prompt usually is.
const FEW: u32 = 8;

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
    fn in_project(&self, path: &Path) -> PathBuf {
        let path = absolute(&self.call.cwd, path);
        // Only its folder is resolved: replacing or deleting a link leaves its target alone.
        let real = match (path.parent(), path.file_name()) {
            (Some(dir), Some(name)) => real_path(dir).join(name),
            _ => return path,
        };
        let inside = real.strip_prefix(real_path(&self.site.root));
        inside.map_or(path, |inside| self.site.root.join(inside))
    }

    /// What the rules say of reading a file, or of a change that adds `new_text` to it.
    pub(super) fn target(
        &self,
        tool: &ToolCall,
        path: &Path,
        new_text: Option<&str>,
        is_read: bool,
    ) -> Result<Target, Error> {
        let (policy, skills) = (self.policy(), self.skills());
        let session = &self.call.actor.session;
        let mut latest = self.store.recent(session, Topic::Context, FEW)?;
        if latest.len() == FEW as usize && session::categories(&latest, session).is_empty() {
            latest = self.records(&[Topic::Context])?;
        }
        let subject = Subject {
            path,
            new_text,
            categories: session::categories(&latest, session),
            agent_name: self.call.agent_name.as_deref(),
            tool: &tool.tool,
            is_read,
            is_agent: true,
        };
        // Most files require no skill, and then the session's loads are not read.
        let unaided = policy.judge(&subject, &skills, &BTreeSet::new());
        if unaided.required.is_empty() && unaided.not_installed.is_empty() {
            return Ok(unaided);
        }
        let records = self.records(&[Topic::Context])?;
        let mut loaded = session::loaded(&records, &self.call.actor);
        let target = policy.judge(&subject, &skills, &loaded);
        let agent = self.call.agent_name.as_ref().filter(|_| !target.missing.is_empty());
        let listed = agent.into_iter().flat_map(|it| skills.preloaded_by(it));
        let listed: BTreeSet<String> = listed.map(|it| skills.canonical(&it)).collect();
        let was_compacted =
            records.iter().any(|it| it.actor == self.call.actor && it.event == Event::Compacted);
        if was_compacted || listed.is_subset(&loaded) {
            return Ok(target);
        }
        listed.difference(&loaded).try_for_each(|it| self.credit(it, Load::Preloaded))?;
        loaded.extend(listed);
        Ok(policy.judge(&subject, &skills, &loaded))
    }
}

fn strings(value: &Value) -> Vec<String> {
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    items.iter().filter_map(Value::as_str).map(str::to_owned).collect()
}
