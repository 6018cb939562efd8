//! What a shell command would do, as far as reading it tells. Nothing is run.
//!
//! `syntax` makes a tree of it, and `walk` follows that as a shell would, over a draft of the
//! files. `programs` knows what each program writes and reads, and `judge` what it means.

mod draft;
mod judge;
mod options;
mod programs;
mod syntax;
mod text;
mod tool;
mod walk;

use std::path::{Path, PathBuf};

use forewarn_base::{MemorySnapshot, Snapshot};

pub use self::tool::read_tool;
use self::walk::{Plumbing, Walker};
use crate::{FileChange, Objection, Outcome, Purpose, Run};

/// Where a command is about to run.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub dir: &'a Path,
    pub home: Option<&'a Path>,
    pub files: &'a dyn Snapshot,
    pub is_powershell: bool,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reading {
    /// One for each file, from how it is now to how the whole command leaves it.
    pub changes: Vec<FileChange>,
    /// Each with whether it is shown whole to the model.
    pub reads: Vec<(PathBuf, bool)>,
    /// Their `subject` is left to the caller.
    pub objections: Vec<Objection>,
    /// The skills that `forewarn skill load` shows.
    pub loads: Vec<String>,
    /// The arguments of each `forewarn` call.
    pub ours: Vec<Vec<String>>,
    /// Those of them that write a migration, whose name is not known yet.
    pub scaffolds: Vec<Scaffolding>,
    pub invocations: Vec<Invocation>,
    /// The command is too long or too deeply nested, so a part of it was not read.
    pub is_cut_short: bool,
}

/// Where `forewarn new-migration` or `propose` is run, and the folder that it is given.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scaffolding {
    pub from: PathBuf,
    pub dir: Option<PathBuf>,
}

/// A program that does more than look around.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invocation {
    /// Fit to be stored.
    pub command: String,
    pub purposes: Vec<Purpose>,
    /// If the whole command succeeds, this did, on the files as the command leaves them.
    pub shares_success: bool,
    /// If the whole command fails, this is what failed.
    pub shares_failure: bool,
}

impl Reading {
    /// What ran, given how the whole command ended. A failure with no code counts as 1.
    pub fn runs(&self, outcome: Outcome) -> Vec<Run> {
        let run = |it: &Invocation| Run {
            command: it.command.clone(),
            purposes: it.purposes.clone(),
            exit: match outcome {
                Outcome::Succeeded | Outcome::Failed(Some(0)) => it.shares_success.then_some(0),
                Outcome::Failed(code) => it.shares_failure.then_some(code.unwrap_or(1)),
                Outcome::Unknown => None,
            },
            ..Run::default()
        };
        self.invocations.iter().map(run).collect()
    }
}

pub fn read(command: &str, surroundings: &Surroundings<'_>) -> Reading {
    let mut walker = Walker::new(surroundings);
    let done = walker.text(command, Plumbing::default());
    walker.finish(done)
}

/// The record of a command that we start ourselves. It has no purpose if its success says nothing,
/// as for `echo` or `pytest || true`.
pub fn describe(argv: &[String]) -> Run {
    let files = &MemorySnapshot::default();
    let surroundings =
        Surroundings { dir: Path::new("/"), home: None, files, is_powershell: false };
    let mut walker = Walker::new(&surroundings);
    let done = walker.run(argv, argv, Plumbing::default());
    let asks = done.status.suspects.contains(&None).then_some(Purpose::Other);
    let inner = walker.finish(done).invocations;
    let mut command = judge::redacted(argv, &[]);
    // The script of `sh -c` is left out like any quoted text, but what it runs can be named.
    if let Some(first) = inner.first().filter(|it| it.command != command) {
        command =
            format!("{command} ({}{})", first.command, if inner.len() > 1 { ", …" } else { "" });
    }
    let proven = inner.iter().filter(|it| it.shares_success);
    let purposes = judge::merged(proven.flat_map(|it| it.purposes.iter().copied()).chain(asks));
    Run { command, purposes, ..Run::default() }
}
