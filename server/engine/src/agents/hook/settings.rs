//! The files by which an agent could weaken the gate itself.

use std::path::Path;

use forewarn_base::Snapshot;
use forewarn_gate::{Change, FileChange, Ground, Objection};
use forewarn_host::{STATE_DIR, TrustList, relative};

use super::Hook;
use crate::config::CONFIG_FILE;

/// Where clients keep hooks and skills, which deleting the folder takes along.
const CLIENT_FOLDERS: &[&str] = &[".agents", ".claude", ".codex", ".cursor", ".opencode"];

impl Hook<'_> {
    pub(super) fn settings_objection(&self, change: &FileChange) -> Option<Objection> {
        let path = &change.path;
        let what = self.role_of(path).or_else(|| self.deleted_role(change))?;
        let name = relative(&self.site.root, path);
        let verb = if change.change == Change::Delete { "delete" } else { "change" };
        let reason = format!("The agent wants to {verb} `{name}`, which holds {what}.");
        Some(Objection::new(Ground::GateConfig, reason, ""))
    }

    fn role_of(&self, path: &Path) -> Option<&'static str> {
        let is_own = path.starts_with(&self.site.root) || *path == self.site.config.path;
        let name = path.file_name()?.to_string_lossy().to_lowercase();
        if is_own && [CONFIG_FILE, ".squawk.toml"].contains(&name.as_str())
            || self.policy().files.iter().any(|it| it == path)
        {
            Some("the gate's rules")
        } else if path.starts_with(self.site.root.join(STATE_DIR)) {
            Some("the gate's records")
        } else if self.site.is_gate_setting(path) {
            Some("settings that can switch the gate's hooks off")
        } else {
            TrustList::of_user().is_ok_and(|it| it.path == path).then_some("the trust list")
        }
    }

    /// A required skill that is gone is no longer enforced.
    fn deleted_role(&self, change: &FileChange) -> Option<&'static str> {
        let (path, files) = (&change.path, self.files);
        let inside =
            path.strip_prefix(&self.site.root).ok().filter(|_| change.change == Change::Delete)?;
        let is_clients = CLIENT_FOLDERS.iter().any(|it| inside.starts_with(it));
        let held = if files.disk.is_dir(path) && is_clients {
            files.files_under(path)
        } else {
            vec![path.clone()]
        };
        let is_skill = |it: &Path| is_clients && it.ends_with("SKILL.md") && files.exists(it);
        let role =
            held.iter().find_map(|it| self.role_of(it).or(is_skill(it).then_some("a skill")));
        role.or(self.site.config.path.starts_with(path).then_some("the gate's rules"))
    }
}
