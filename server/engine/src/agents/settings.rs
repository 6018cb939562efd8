//! The clients' files that hold our hooks.

use std::path::{Path, PathBuf};

use forewarn_gate::wiring::Client;

use super::Site;
use super::skills::folder_in;

/// The clients read these too, though `init` never writes them.
const OTHERS: &[&str] = &[".claude/settings.local.json", ".opencode/plugin/forewarn.js"];

impl Site {
    /// Whether changing or deleting this absolute path could stop a client from calling the gate.
    /// A folder counts if it is a client's own and would hold such a file.
    pub(crate) fn is_gate_setting(&self, path: &Path) -> bool {
        // Under any folder, as a client may be started in a subproject.
        let is_named = |file: &str| {
            let mut parts = Path::new(file).ancestors().filter(|it| *it != Path::new(""));
            parts.any(|part| path.ends_with(part))
        };
        let is_users = |client: Client| {
            let dir = self.user_dir(client).filter(|dir| path.starts_with(dir));
            dir.is_some_and(|dir| dir.join(client.hooks_file().1).starts_with(path))
        };
        OTHERS.iter().any(|it| is_named(it))
            || Client::ALL.into_iter().any(|it| is_named(&it.hooks_path()) || is_users(it))
    }

    /// Where a client keeps the user's own settings.
    pub(crate) fn user_dir(&self, client: Client) -> Option<PathBuf> {
        let places = self.places(&self.root);
        let at_home = || Some(places.home.as_ref()?.join(client.hooks_file().0));
        match client {
            Client::ClaudeCode => places.claude_dir(),
            Client::Codex => folder_in("CODEX_HOME").or_else(at_home),
            Client::Cursor => at_home(),
            Client::Opencode => places.opencode_dir(),
        }
    }
}
