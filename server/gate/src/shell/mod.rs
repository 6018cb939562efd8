//! What a shell command would do, as far as reading it tells.

use std::path::{Path, PathBuf};

use forewarn_base::Snapshot;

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
    pub invocations: Vec<Invocation>,
}

/// A program that does more than look around.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invocation {
    /// Fit to be stored.
    pub command: String,
    pub purposes: Vec<Purpose>,
}

impl Reading {
    /// What ran, given how the whole command ended.
    pub fn runs(&self, _outcome: Outcome) -> Vec<Run> {
        let run = |it: &Invocation| Run {
            command: it.command.clone(),
            purposes: it.purposes.clone(),
            ..Run::default()
        };
        self.invocations.iter().map(run).collect()
    }
}

pub fn read(_command: &str, _surroundings: &Surroundings<'_>) -> Reading {
    Reading::default()
}

/// The record of a command that we start ourselves.
pub fn describe(argv: &[String]) -> Run {
    let command = argv.first().cloned().unwrap_or_default();
    Run { command, purposes: vec![Purpose::Other], ..Run::default() }
}
