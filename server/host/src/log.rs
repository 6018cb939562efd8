//! What git remembers of who changed what together.

use std::path::PathBuf;

use crate::git::{GitError, Repository, output};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LoggedCommit {
    pub id: String,
    /// Seconds since 1970.
    pub time: i64,
    pub subject: String,
    /// Those under the folder that the repository is seen from. A rename is both its names.
    pub files: Vec<PathBuf>,
}

impl Repository {
    /// The newest commits of HEAD that are no merges, newest first.
    pub fn log(&self, most: usize) -> Result<Vec<LoggedCommit>, GitError> {
        let most = format!("--max-count={most}");
        let options = ["--no-merges", "--no-renames", "--no-show-signature", "--name-only", "-z"];
        let query = [
            &["log", &most, "--relative", "--format=%x01%H %ct %s"][..],
            &options,
            &["HEAD", "--"],
        ];
        let log = output(&self.dir, &query.concat())?;
        let commit = |entry: &str| {
            let mut parts = entry.split('\0');
            let mut head = parts.next()?.splitn(3, ' ');
            let (id, time) = (head.next()?.to_owned(), head.next()?.parse().ok()?);
            let names = parts.map(|it| it.trim_start_matches('\n')).filter(|it| !it.is_empty());
            let files = names.map(|it| self.dir.join(it)).collect();
            Some(LoggedCommit { id, time, subject: head.next().unwrap_or_default().into(), files })
        };
        Ok(String::from_utf8_lossy(&log).split('\u{1}').filter_map(commit).collect())
    }
}
