//! The rules that an agent works under: `[gate]`, and a novahiz catalog.

use std::path::{Path, PathBuf};

use forewarn_base::Snapshot;
use forewarn_gate::policy::{BYPASSES, Places, Policy, is_bypass};

use super::Site;
use crate::config::{CONFIG_FILE, Config};

impl Site {
    /// Its `judge` also applies the configs that lie between a file and the project's top.
    pub(crate) fn policy<'a>(&self, files: &'a dyn Snapshot) -> Policy<'a> {
        let novahiz_home = std::env::var_os("NOVAHIZ_HOME").filter(|it| !it.is_empty());
        let places = Places {
            root: self.root.clone(),
            home: std::env::home_dir(),
            temp: Some(std::env::temp_dir()),
            novahiz_home: novahiz_home.map(PathBuf::from).map(|it| self.root.join(it)),
        };
        let (nearest, root) = (self.config.clone(), self.root.clone());
        let read = move |dir: &Path| {
            let gate = |config: &Config| {
                (config.gate.clone(), config.mistakes.iter().map(|it| it.describe(&root)).collect())
            };
            match dir.join(CONFIG_FILE) {
                path if path == nearest.path => gate(&nearest),
                path if files.exists(&path) => gate(&Config::read(files, &path)),
                _ => Default::default(),
            }
        };
        Policy::new(files, places, self.config.dir(), Box::new(read))
    }
}

/// The variable that switches the gate off, if one does.
pub(crate) fn bypass() -> Option<&'static str> {
    BYPASSES.into_iter().find(|name| std::env::var(name).is_ok_and(|it| is_bypass(name, &it)))
}
