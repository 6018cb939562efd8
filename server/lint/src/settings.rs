//! What the configs make of the detected linters.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use crate::custom::Custom;
use crate::{Command, Linter, Reason, Workspace, make, tools};

/// The `[lint]` table of one config.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub path: PathBuf,
    pub enable: Vec<String>,
    pub disable: Vec<String>,
    pub disable_in_editors: Vec<String>,
    pub timeout: Option<Duration>,
    pub commands: Vec<Command>,
}

/// Those of the built-in tools, and then of the Makefile's targets.
pub fn names() -> Vec<&'static str> {
    tools::all().iter().map(|it| it.declaration().name).chain(make::NAMES).collect()
}

impl Settings {
    fn dir(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }
}

impl Workspace {
    /// Each folder follows the nearest config at or above it.
    pub fn configure(&mut self, configs: &[Settings]) {
        let mut configs: Vec<&Settings> = configs.iter().collect();
        configs.sort_by_key(|it| it.dir());
        configs.iter().for_each(|config| self.add_from(config));
        for mut linter in std::mem::take(&mut self.linters) {
            let disables = |it: &Settings| it.disable.contains(&linter.name);
            let own = configs.iter().rfind(|it| linter.dir.starts_with(it.dir()));
            let is_below = |dir: &&Path| *dir != linter.dir && dir.starts_with(&linter.dir);
            let others = configs.iter().filter(|it| disables(it)).map(|it| it.dir());
            let off: Vec<PathBuf> = others.filter(is_below).map(Into::into).collect();
            let is_off = own.is_some_and(|it| disables(it));
            linter.inner.extend(off);
            linter.timeout = own.and_then(|it| it.timeout).unwrap_or(linter.timeout);
            linter.in_editors = own.is_none_or(|it| !it.disable_in_editors.contains(&linter.name));
            if is_off { &mut self.disabled } else { &mut self.linters }.push(linter);
        }
        self.arrange();
    }

    fn add_from(&mut self, config: &Settings) {
        let (root, reason) =
            (&self.root, |text: &str| Reason { path: config.path.clone(), text: text.into() });
        let is_inside = config.dir().starts_with(root);
        let dir = if is_inside { config.dir() } else { root };
        for tool in
            tools::all().into_iter().filter(|it| config.enable.iter().any(|on| on == it.name()))
        {
            if !self.linters.iter().any(|it| it.name == tool.name() && it.dir == dir) {
                self.linters.push(Linter::new(tool, dir, root, reason("enables it")));
            }
        }
        if is_inside {
            let linter = |it: &Command| {
                Linter::new(Arc::new(Custom::new(it.clone())), dir, root, reason("has its command"))
            };
            self.linters.extend(config.commands.iter().map(linter));
        } else if !config.commands.is_empty() {
            // Trust in a project does not reach a file above it.
            self.notes.push(reason("lies outside the project, so its commands are not run"));
        }
    }
}
