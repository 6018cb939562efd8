//! The skills that a project's agents can load.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use forewarn_base::Snapshot;
use forewarn_gate::skills::{Places, Skills};
use forewarn_host::was_written_since;

use super::Site;

impl Site {
    /// Reads nothing until it is asked.
    pub(crate) fn skills<'a>(&self, files: &'a dyn Snapshot, cwd: &Path) -> Skills<'a> {
        let site = Self { root: self.root.clone(), config: self.config.clone() };
        Skills::new(files, self.places(cwd))
            .with_catalog(move || site.policy(files).catalog.map(|it| it.skills()))
    }

    pub(super) fn places(&self, cwd: &Path) -> Places {
        Places {
            top: self.root.clone(),
            cwd: cwd.to_owned(),
            home: std::env::home_dir(),
            claude_home: folder_in("CLAUDE_CONFIG_DIR"),
            config_home: folder_in("XDG_CONFIG_HOME"),
        }
    }
}

pub(super) fn folder_in(variable: &str) -> Option<PathBuf> {
    std::env::var_os(variable).map(PathBuf::from).filter(|it| it.is_absolute())
}

/// A person does not forget as an agent does, so only a new text ends their load.
pub(crate) fn has_changed(skills: &Skills<'_>, name: &str, loaded_at: i64) -> bool {
    // A record's time is rounded down.
    let at = SystemTime::UNIX_EPOCH + Duration::from_millis(loaded_at.unsigned_abs() + 1);
    // No load could ever follow a file that is dated in the future.
    let is_newer =
        |it: PathBuf| was_written_since(&it, at) && !was_written_since(&it, SystemTime::now());
    skills.find(name).and_then(|it| it.path).is_some_and(is_newer)
}
