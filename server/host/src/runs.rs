//! The folders in which reports are saved, phase by phase.

use std::fs;
use std::io::{self, Write as _};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::{STATE_DIR, state_dir};

const RUNS: &str = "runs";

/// `.forewarn/runs/ID`.
pub struct RunFolder {
    pub id: String,
    pub dir: PathBuf,
}

impl RunFolder {
    /// Its id is `name`, with a number after it if that is taken.
    pub fn create(root: &Path, name: &str) -> io::Result<Self> {
        let runs = state_dir(root)?.join(RUNS);
        fs::create_dir_all(&runs)?;
        if !is_folder(&runs) {
            return Err(io::Error::other(format!("`{STATE_DIR}/{RUNS}` is a link: remove it")));
        }
        let (mut id, mut number) = (name.to_owned(), 1);
        while let Err(error) = fs::create_dir(runs.join(&id)) {
            if error.kind() != io::ErrorKind::AlreadyExists {
                return Err(error);
            }
            number += 1;
            id = format!("{name}-{number:02}");
        }
        Ok(Self { dir: runs.join(&id), id })
    }

    /// Sorted by id. A link is none, as a cloned repository may have put it there.
    pub fn all(root: &Path) -> Vec<Self> {
        let (state, runs) = (root.join(STATE_DIR), root.join(STATE_DIR).join(RUNS));
        let entries = fs::read_dir(&runs).into_iter().flatten().flatten();
        let entries =
            entries.filter(|it| is_folder(&state) && is_folder(&runs) && is_folder(&it.path()));
        let folder = |it: fs::DirEntry| {
            Some(Self { id: it.file_name().into_string().ok()?, dir: it.path() })
        };
        let mut all: Vec<Self> = entries.filter_map(folder).collect();
        all.sort_by(|a, b| a.id.cmp(&b.id));
        all
    }

    /// Whole or not at all, however the process ends.
    pub fn write(&self, name: &str, text: &str) -> io::Result<()> {
        let mut staged = NamedTempFile::new_in(&self.dir)?;
        staged.write_all(text.as_bytes())?;
        staged.persist(self.dir.join(name))?;
        Ok(())
    }

    pub fn read(&self, name: &str) -> Option<String> {
        let path = self.dir.join(name);
        let is_file = path.symlink_metadata().is_ok_and(|it| it.is_file());
        is_file.then(|| fs::read_to_string(path).ok()).flatten()
    }

    pub fn remove(self) -> io::Result<()> {
        fs::remove_dir_all(self.dir)
    }
}

pub(crate) fn is_folder(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|it| it.is_dir())
}
