//! The shelves that a client's settings name: Claude Code's plugins, and opencode's `skills.paths`.

use std::path::{Path, PathBuf};

use forewarn_base::folded;
use serde_json::Value;

use super::places::{CLAUDE, OPENCODE, Shelf};
use super::scan::Distant;
use super::{Skills, Source};

impl Skills<'_> {
    pub(super) fn add_configured(&self, distant: &mut Distant) {
        let project =
            self.places.project_dirs().into_iter().map(|it| (it.to_owned(), Source::Project));
        let user = self.places.opencode_dir().map(|dir| (dir, Source::User));
        for (dir, source) in project.chain(user) {
            for name in ["opencode.json", "opencode.jsonc"] {
                let Some(config) = self.settings(&dir.join(name)) else { continue };
                let dirs = each(&config["skills"]["paths"]).filter_map(Value::as_str);
                let dirs = dirs.map(|it| match (it.strip_prefix("~/"), &self.places.home) {
                    (Some(rest), Some(home)) => home.join(rest),
                    _ if source == Source::User => folded(&self.places.top.join(it)),
                    _ => folded(&dir.join(it)),
                });
                distant.shelves.extend(dirs.map(|it| Shelf::new(it, source, &[OPENCODE])));
            }
        }
    }

    pub(super) fn add_plugins(&self, distant: &mut Distant) {
        for (plugin, dir) in self.plugins(distant) {
            let manifest =
                self.settings(&dir.join(".claude-plugin/plugin.json")).unwrap_or_default();
            let named = each(&manifest["skills"]).filter_map(Value::as_str);
            for dir in ["skills"].into_iter().chain(named).map(|it| folded(&dir.join(it))) {
                // The manifest may name one skill's own folder.
                let is_skill = self.files.exists(&dir.join(super::FILE_NAME));
                let dir = dir.parent().filter(|_| is_skill).unwrap_or(&dir).to_owned();
                let shelf = Shelf::new(dir, Source::Plugin, &[CLAUDE]);
                distant.shelves.push(Shelf { plugin: Some(plugin.clone()), ..shelf });
            }
        }
    }

    /// The name and folder of each plugin that is installed for this project and not switched off.
    pub(super) fn plugins(&self, distant: &mut Distant) -> Vec<(String, PathBuf)> {
        let Some(home) = self.places.claude_dir() else { return Vec::new() };
        let list = distant.json(self.files, &home.join("plugins/installed_plugins.json"));
        let Some(plugins) = list.as_ref().and_then(|it| it["plugins"].as_object()) else {
            return Vec::new();
        };
        let own = self.places.top.join(".claude");
        let levels = [
            own.join("settings.local.json"),
            own.join("settings.json"),
            home.join("settings.json"),
        ];
        let levels: Vec<Value> = levels.iter().filter_map(|it| self.settings(it)).collect();
        let is_on = |id: &str| levels.iter().find_map(|it| it["enabledPlugins"][id].as_bool());
        let is_here = |install: &&Value| {
            install["projectPath"].as_str().is_none_or(|it| self.places.cwd.starts_with(it))
        };
        let installed = |(id, installs): (&String, &Value)| {
            let dir = each(installs).find(is_here)?["installPath"].as_str()?;
            Some((id.split('@').next()?.to_owned(), home.join(dir)))
        };
        plugins.iter().filter(|(id, _)| is_on(id) != Some(false)).filter_map(installed).collect()
    }

    /// Its client does not read one that is malformed either, so that hides no skill.
    fn settings(&self, path: &Path) -> Option<Value> {
        Distant::default().json(self.files, path)
    }
}

/// The items of a list, or the one value that stands in its place.
fn each(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter()
}
