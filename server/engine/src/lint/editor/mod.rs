//! Linting in an editor: what runs when, and what is shown of it.
//!
//! It shares no lock and no cache with the [`Engine`](crate::Engine), so a linter never delays a
//! migration's findings. The front end owns the clock and the threads: it hands events to
//! [`Linting::step`], and runs the jobs that come back.

mod carry;
mod job;
mod notices;
mod projects;
mod results;
mod rewrite;
mod schedule;
mod setting;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Instant;

pub use job::{Job, Outcome};
pub use results::{Remark, Shown};
pub use setting::Setting;

use self::projects::Projects;
use self::results::Results;
use self::schedule::Schedule;
use crate::Trust;
use crate::lock::lock;

/// The locks are taken in this order. Only `results` is never held while the disk is read.
#[derive(Default)]
pub struct Linting {
    schedule: Mutex<Schedule>,
    projects: Mutex<Projects>,
    results: Mutex<Results>,
}

pub enum Event {
    /// The file was opened or edited.
    Edited(PathBuf, Arc<str>),
    Saved(PathBuf),
    Closed(PathBuf),
    Ended(Box<Outcome>),
    /// The disk or the trust list may have changed.
    LookAround,
}

/// What the front end is to do.
#[derive(Default)]
pub struct Step {
    pub jobs: Vec<Job>,
    /// The files whose problems may have changed.
    pub changed: BTreeSet<PathBuf>,
    pub warnings: Vec<String>,
    /// The projects whose trust is to be asked for, each with the linter that wants it.
    pub questions: Vec<(Trust, String)>,
    /// All the open files that a formatter may be run on.
    pub formatted: BTreeSet<PathBuf>,
    pub next: Option<Instant>,
}

/// A linter, by its name and folder.
type Id = (String, PathBuf);

/// What one run is about.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Key {
    linter: Id,
    /// Nothing for the saved files.
    buffer: Option<PathBuf>,
}

fn id(linter: &forewarn_lint::Linter) -> Id {
    (linter.name.clone(), linter.dir.clone())
}

impl Linting {
    /// Call it after any event, and again at `Step::next`. It may block on the disk.
    pub fn step(&self, setting: &Setting, events: Vec<Event>) -> Step {
        lock(&self.schedule).step(setting, &mut lock(&self.projects), &self.results, events)
    }

    /// The linters that would check a file, trusted or not. It starts nothing.
    pub fn names_for(&self, setting: &Setting, path: &Path) -> Vec<String> {
        let mut projects = lock(&self.projects);
        projects.refresh();
        projects.linters_for(setting, path).into_iter().map(|it| it.name).collect()
    }

    /// What there is to say about an open file, placed in its text as it is now.
    pub fn shown(&self, path: &Path, text: &Arc<str>) -> Shown {
        let reports = lock(&self.results).of(path);
        results::placed(&reports, path, text)
    }

    /// Whether a linter covers an open file.
    pub fn is_linted(&self, path: &Path) -> bool {
        lock(&self.results).covered.contains(path)
    }

    /// The saved text of a file that is not open, if its problems are to be shown.
    pub fn closed_text(&self, path: &Path) -> Option<Arc<str>> {
        lock(&self.results).closed.get(path).cloned()
    }
}
