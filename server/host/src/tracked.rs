//! Files that are committed although git is told to ignore them.

use std::path::PathBuf;

use crate::git::{GitError, Repository, output};

impl Repository {
    /// Those under the folder that the repository is seen from. A listing of the disk lacks them.
    pub fn tracked_though_ignored(&self) -> Result<Vec<PathBuf>, GitError> {
        let query = ["ls-files", "--cached", "--ignored", "--exclude-standard", "-z"];
        let names = output(&self.dir, &query)?;
        Ok(String::from_utf8_lossy(&names)
            .split_terminator('\0')
            .map(|it| self.dir.join(it))
            .collect())
    }
}
