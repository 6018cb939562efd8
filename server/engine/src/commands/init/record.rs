//! What `init` found empty, or already wired by hand, so that `--undo` leaves it so. Most projects
//! need none, and `--undo` works without it.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};

use forewarn_base::Snapshot;
use forewarn_gate::wiring::Found;
use forewarn_host::{Disk, STATE_DIR, Write, remove_unchanged, state_dir, write_all};
use serde::{Deserialize, Serialize};

const VERSION: u32 = 1;

/// Paths are from the project's top.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Record {
    version: u32,
    pub(super) files: BTreeMap<String, Found>,
    pub(super) folders: BTreeSet<String>,
}

impl Record {
    /// An error is a clause on what is wrong with the file.
    pub(super) fn read(text: &str) -> Result<Self, String> {
        let value: serde_json::Value = serde_json::from_str(text).map_err(|it| it.to_string())?;
        match value["version"].as_u64() {
            Some(newer) if newer > VERSION.into() => {
                Err(format!("it has version {newer}, which needs a newer Forewarn"))
            }
            _ => serde_json::from_value(value).map_err(|it| it.to_string()),
        }
    }

    /// With nothing to remember there is no file, and no folder that was made for it.
    pub(super) fn save(mut self, top: &Path) -> io::Result<()> {
        let (disk, path) = (Disk::default(), &path(top));
        self.version = VERSION;
        self.files.retain(|_, found| !found.is_empty());
        self.folders.retain(|dir| !disk.entries(&top.join(dir)).is_empty());
        let replaces = disk.bytes(path).ok();
        if !self.files.is_empty() || !self.folders.is_empty() {
            state_dir(top)?;
            let text = format!("{:#}\n", serde_json::json!(self));
            let write = Write { path, content: text.as_bytes(), replaces };
            return write_all(&[write]).map_err(|it| it.cause);
        }
        let is_alone = replaces.is_some() && disk.entries(&top.join(STATE_DIR)).len() == 2;
        let ignore = is_alone.then(|| path.with_file_name(".gitignore"));
        for path in [path].into_iter().chain(&ignore) {
            let Ok(content) = disk.bytes(path) else { continue };
            remove_unchanged(path, &content, |dir| dir == top).map_err(|it| it.cause)?;
        }
        Ok(())
    }
}

pub(super) fn path(top: &Path) -> PathBuf {
    top.join(STATE_DIR).join("init.json")
}
