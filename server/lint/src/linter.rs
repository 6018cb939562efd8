//! A tool, in the folder that uses it.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use crate::{Category, Tool};

#[derive(Clone)]
pub struct Linter {
    pub name: String,
    /// Where it runs.
    pub dir: PathBuf,
    /// The top of the project, as far up as the program is looked for.
    pub root: PathBuf,
    pub reason: Reason,
    /// Folders under `dir` that use the same tool, and so are left to their own run.
    pub inner: Vec<PathBuf>,
    pub tool: Arc<dyn Tool>,
    /// For each program that it starts.
    pub timeout: Duration,
    /// False if the config keeps it to the `lint` command.
    pub in_editors: bool,
    /// Another in the same folder, which may report all that this one would.
    pub stand_in: Option<Arc<Linter>>,
}

/// Reads as a sentence: the path, then the text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reason {
    pub path: PathBuf,
    pub text: String,
}

/// The files in the `only` folders, without those in the `skip` ones. The nearest folder decides.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reach {
    pub only: Vec<PathBuf>,
    pub skip: Vec<PathBuf>,
}

impl Linter {
    /// Enough for a first build of a large crate.
    const TIMEOUT: Duration = Duration::from_secs(600);

    pub fn new(tool: Arc<dyn Tool>, dir: &Path, root: &Path, reason: Reason) -> Self {
        Self {
            name: tool.name().into(),
            dir: dir.into(),
            root: root.into(),
            reason,
            inner: Vec::new(),
            tool,
            timeout: Self::TIMEOUT,
            in_editors: true,
            stand_in: None,
        }
    }

    pub fn is_make_target(&self) -> bool {
        self.tool.is_make_target()
    }

    pub fn category(&self) -> Category {
        self.tool.declaration().category
    }

    pub fn reach(&self) -> Reach {
        Reach { only: vec![self.dir.clone()], skip: self.inner.clone() }
    }

    pub fn covers(&self, path: &Path) -> bool {
        self.tool.covers(path) && self.reach().holds(path)
    }
}

impl Reach {
    pub fn holds(&self, path: &Path) -> bool {
        let nearest = |folders: &[PathBuf]| {
            folders.iter().filter(|it| path.starts_with(it)).map(|it| it.iter().count()).max()
        };
        nearest(&self.only) > nearest(&self.skip)
    }
}
