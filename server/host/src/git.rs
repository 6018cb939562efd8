//! Asking git which commit a change starts from.
//!
//! Only plumbing that reads objects and refs is used: it leaves the index alone, and runs no
//! filter, hook or monitor that a repository's config may name.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use forewarn_base::Snapshot;

use crate::Disk;

/// Where to look for the default branch, best first.
const DEFAULT_BRANCHES: &[&str] = &[
    "refs/remotes/origin/HEAD",
    "refs/remotes/origin/main",
    "refs/remotes/origin/master",
    "refs/remotes/upstream/HEAD",
    "refs/heads/main",
    "refs/heads/master",
    "refs/remotes/origin/trunk",
    "refs/heads/trunk",
    "refs/remotes/origin/develop",
    "refs/heads/develop",
];

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum GitError {
    #[error("this is not a git repository")]
    NoRepository,
    #[error("git is not installed")]
    NotInstalled,
    #[error("the repository has no commits")]
    NoCommits,
    #[error("git knows no commit `{0}`; check its name, or fetch it")]
    UnknownRevision(String),
    #[error("git failed: {0}")]
    Failed(String),
}

/// The commit that a change is compared with.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Base {
    pub commit: String,
    /// The latest commit of the branch that it is on.
    pub(crate) tip: String,
    /// As people know it: `origin/main`.
    pub name: String,
    pub kind: BaseKind,
    pub shallow: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BaseKind {
    MergeBase,
    /// No commit is shared with the branch, so its latest stands in.
    Tip,
    /// There is no default branch, so only uncommitted changes show.
    Head,
}

/// A repository, seen from one of its folders.
#[derive(Clone, Debug)]
pub struct Repository {
    pub(crate) dir: PathBuf,
    git_dir: PathBuf,
    common_dir: PathBuf,
    shallow: bool,
}

impl Repository {
    /// The repository that holds `path`, which need not exist yet.
    pub fn holding(path: &Path) -> Result<Self, GitError> {
        let real = crate::real_path(path);
        if !real.ancestors().any(|dir| dir.join(".git").exists()) {
            return Err(GitError::NoRepository);
        }
        let dir = path.ancestors().find(|dir| dir.is_dir()).ok_or(GitError::NoRepository)?;
        let query = ["rev-parse", "--git-dir", "--git-common-dir", "--is-shallow-repository"];
        let answer = line(dir, &query)?;
        let [git_dir, common_dir, shallow] = answer.lines().collect::<Vec<&str>>()[..] else {
            return Err(GitError::Failed("its answer could not be read".into()));
        };
        Ok(Self {
            dir: dir.to_owned(),
            git_dir: dir.join(git_dir),
            common_dir: dir.join(common_dir),
            shallow: shallow == "true",
        })
    }

    /// Reads the refs through `disk`, so that its `refresh` notices a commit, fetch or switch.
    pub fn watch(&self, disk: &Disk) {
        let head = disk.text(&self.git_dir.join("HEAD")).unwrap_or_default();
        let current = head.trim_end().strip_prefix("ref: ");
        let stores = ["packed-refs", "reftable/tables.list", "FETCH_HEAD"];
        for name in DEFAULT_BRANCHES.iter().copied().chain(stores).chain(current) {
            let _ = disk.text(&self.common_dir.join(name));
        }
    }

    /// Where the current branch left the default one.
    pub fn default_base(&self) -> Result<Base, GitError> {
        let Some(branch) = self.default_branch()? else {
            let commit = self.commit("HEAD").ok_or(GitError::NoCommits)?;
            let name = "HEAD".into();
            return Ok(Base {
                tip: commit.clone(),
                commit,
                name,
                kind: BaseKind::Head,
                shallow: self.shallow,
            });
        };
        let name = branch.splitn(3, '/').last().unwrap_or(&branch);
        Ok(self.fork_point(&branch, name))
    }

    /// Where the current branch left `revision`: the revision itself, if it is an ancestor.
    pub fn base_since(&self, revision: &str) -> Result<Base, GitError> {
        let unknown = || GitError::UnknownRevision(revision.into());
        Ok(self.fork_point(&self.commit(revision).ok_or_else(unknown)?, revision))
    }

    fn fork_point(&self, tip: &str, name: &str) -> Base {
        let (commit, kind) = match line(&self.dir, &["merge-base", "HEAD", tip]) {
            Ok(commit) => (commit, BaseKind::MergeBase),
            Err(_) => (tip.into(), BaseKind::Tip),
        };
        Base { commit, tip: tip.into(), name: name.into(), kind, shallow: self.shallow }
    }

    fn default_branch(&self) -> Result<Option<String>, GitError> {
        let query = [&["for-each-ref", "--format=%(refname) %(symref)"], DEFAULT_BRANCHES].concat();
        let answer = line(&self.dir, &query)?;
        let resolve = |wanted: &&str| {
            let mut refs = answer.lines().map(str::split_whitespace);
            let target = refs.find_map(|mut words| (words.next()? == *wanted).then_some(words))?;
            Some(target.last().unwrap_or(wanted).to_owned())
        };
        Ok(DEFAULT_BRANCHES.iter().find_map(resolve))
    }

    fn commit(&self, revision: &str) -> Option<String> {
        let commit = format!("{revision}^{{commit}}");
        line(&self.dir, &["rev-parse", "--verify", "--quiet", "--end-of-options", &commit]).ok()
    }
}

pub(crate) fn command(dir: &Path, args: &[&str]) -> Command {
    let mut command = Command::new("git");
    // A partial clone must not go to the network for what it lacks.
    command.args(["-c", "protocol.allow=never", "-c", "core.fsmonitor=false"]);
    command.env("GIT_NO_LAZY_FETCH", "1");
    // Git sets these for its hooks, and they would be wrong in any folder but the top one.
    for name in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"] {
        command.env_remove(name);
    }
    command.args(args).current_dir(dir).stdin(Stdio::null());
    command
}

pub(crate) fn output(dir: &Path, args: &[&str]) -> Result<Vec<u8>, GitError> {
    let output = command(dir, args).output()?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    let stderr = String::from_utf8_lossy(&output.stderr);
    let cause = stderr.lines().next().unwrap_or("it gave no reason");
    Err(GitError::Failed(cause.trim_start_matches("fatal: ").into()))
}

fn line(dir: &Path, args: &[&str]) -> Result<String, GitError> {
    Ok(String::from_utf8_lossy(&output(dir, args)?).trim_end().into())
}

impl From<std::io::Error> for GitError {
    fn from(error: std::io::Error) -> Self {
        match error.kind() {
            ErrorKind::NotFound => Self::NotInstalled,
            _ => Self::Failed(error.to_string()),
        }
    }
}
