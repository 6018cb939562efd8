//! Committed files that git's ignore rules or attributes single out.

use std::path::PathBuf;

use crate::git::{GitError, Repository, output};

impl Repository {
    /// Those under the folder that the repository is seen from. A listing of the disk lacks them.
    pub fn tracked_though_ignored(&self) -> Result<Vec<PathBuf>, GitError> {
        self.tracked(&["--ignored", "--exclude-standard"])
    }

    /// Those that `.gitattributes` calls generated or vendored, in GitHub's terms.
    pub fn marked_as_foreign(&self) -> Result<Vec<PathBuf>, GitError> {
        self.tracked(&[
            "--",
            ":(attr:linguist-generated)",
            ":(attr:linguist-generated=true)",
            ":(attr:linguist-vendored)",
            ":(attr:linguist-vendored=true)",
        ])
    }

    fn tracked(&self, filter: &[&str]) -> Result<Vec<PathBuf>, GitError> {
        let names = output(&self.dir, &[&["ls-files", "--cached", "-z"], filter].concat())?;
        Ok(String::from_utf8_lossy(&names)
            .split_terminator('\0')
            .map(|it| self.dir.join(it))
            .collect())
    }
}
