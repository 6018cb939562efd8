//! The clients' files that hold our hooks.

use std::path::Path;

use super::Site;
use super::skills::folder_in;

/// Under any folder, as a client may be started in a subproject. The user's have the same names.
const ANYWHERE: &[&str] = &[
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".codex/hooks.json",
    ".cursor/hooks.json",
    ".opencode/plugins/forewarn.js",
    ".opencode/plugin/forewarn.js",
];

impl Site {
    /// Whether changing or deleting this absolute path could stop a client from calling the gate.
    /// A folder counts if it is a client's own and would hold such a file.
    pub(crate) fn is_gate_setting(&self, path: &Path) -> bool {
        let is_named = |file: &&str| {
            let mut parts = Path::new(file).ancestors().filter(|it| *it != Path::new(""));
            parts.any(|part| path.ends_with(part))
        };
        let places = self.places(&self.root);
        let moved = [
            (places.claude_dir(), "settings.json"),
            (folder_in("CODEX_HOME"), "hooks.json"),
            (places.opencode_dir(), "plugins/forewarn.js"),
        ];
        ANYWHERE.iter().any(is_named)
            || moved.iter().any(|(dir, file)| {
                dir.as_ref()
                    .is_some_and(|dir| path.starts_with(dir) && dir.join(file).starts_with(path))
            })
    }
}
