//! Follows a command's tree as a shell would, taking every branch that may run.

mod branches;
mod builtins;
mod expand;
mod flow;
mod paths;
mod status;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

pub use self::status::Status;
use super::draft::Draft;
use super::syntax::{Stage, parse};
use super::text::UNKNOWN;
use super::{Reading, Surroundings};
use crate::Objection;

const MOST_DEPTH: usize = 40;
/// In bytes of text that are handled. A command counts as `STEP`.
const BUDGET: usize = 32 << 20;
const STEP: usize = 4 << 10;

pub struct Walker<'a> {
    pub draft: Draft<'a>,
    pub scope: Scope,
    pub reading: Reading,
    /// For each invocation, how many edits there had been when it ended.
    pub edits_before: Vec<usize>,
    /// What variables and substitutions gave. It may be secret.
    pub expanded: Vec<String>,
    home: Option<&'a Path>,
    depth: usize,
    pub budget: usize,
}

/// What a subshell has its own copy of.
#[derive(Clone, Default)]
pub struct Scope {
    /// None after a `cd` to somewhere unknown.
    pub dir: Option<PathBuf>,
    previous_dir: Option<PathBuf>,
    pushed_dirs: Vec<Option<PathBuf>>,
    /// One value, or an array's. The arguments are `@`.
    pub variables: Rc<BTreeMap<String, Rc<[String]>>>,
    functions: Rc<BTreeMap<String, Rc<Stage>>>,
    pub stops_at_failure: bool,
    pub has_pipefail: bool,
    pub is_powershell: bool,
    /// In a container or on another machine, where paths are not ours.
    pub is_remote: bool,
    /// In a script of the project. What it does to files is the project's own business.
    pub is_followed: bool,
    /// Of `?`, `PIPESTATUS[0]` and the variables that were set from them.
    statuses: Rc<BTreeMap<String, Status>>,
    /// In something that may not run.
    is_in_doubt: bool,
    /// A variable was set in doubt, so no condition is decided by its value.
    has_guessed: bool,
    has_exited: bool,
    /// It may have ended early and well, so success proves nothing of what comes after.
    may_have_left: bool,
}

/// Where a command's input comes from, and whether anything needs its output.
#[derive(Clone, Copy, Default)]
pub struct Plumbing<'a> {
    pub input: Option<&'a Stream>,
    /// If not, no file is read to work the output out.
    pub wants_output: bool,
}

#[derive(Clone, Default)]
pub struct Stream {
    pub text: String,
    /// What it holds from start to end.
    pub wholes: Vec<Whole>,
}

#[derive(Clone, PartialEq)]
pub enum Whole {
    File(PathBuf),
    /// A file as git has it.
    Committed(PathBuf),
    Skill(String),
}

#[derive(Default)]
pub struct Done {
    pub output: Stream,
    pub status: Status,
}

impl Done {
    pub fn printing(text: impl Into<String>) -> Self {
        Self { output: Stream { text: text.into(), wholes: Vec::new() }, status: Status::default() }
    }

    pub fn unknown(status: Status) -> Self {
        Self { status, ..Self::printing(UNKNOWN) }
    }

    pub fn followed_by(mut self, next: Self, join: fn(Status, Status) -> Status) -> Self {
        self.output.text.push_str(&next.output.text);
        self.output.wholes.extend(next.output.wholes);
        Self { output: self.output, status: join(self.status, next.status) }
    }
}

impl<'a> Walker<'a> {
    pub fn new(surroundings: &Surroundings<'a>) -> Self {
        let (dir, is_powershell) = (Some(surroundings.dir.to_owned()), surroundings.is_powershell);
        let mut walker = Self {
            draft: Draft::new(surroundings.files),
            scope: Scope { dir, is_powershell, ..Scope::default() },
            reading: Reading::default(),
            edits_before: Vec::new(),
            expanded: Vec::new(),
            home: surroundings.home,
            depth: 0,
            budget: BUDGET,
        };
        walker.set_variable("@", Vec::new());
        walker
    }

    /// Follows commands in the current shell.
    pub fn text(&mut self, text: &str, plumbing: Plumbing<'_>) -> Done {
        if !self.spend(text.len().saturating_mul(8)) {
            return Done::unknown(Status::answer(None));
        }
        let (script, is_whole) = parse(text, self.scope.is_powershell);
        self.reading.is_cut_short |= !is_whole;
        self.script(&script, plumbing)
    }

    /// Whether there was that much left.
    pub fn spend(&mut self, bytes: usize) -> bool {
        self.budget = self.budget.saturating_sub(bytes);
        self.budget > 0
    }

    /// One step down, if the limits allow.
    pub fn step(&mut self, walk: impl FnOnce(&mut Self) -> Done) -> Done {
        if self.depth >= MOST_DEPTH || !self.spend(STEP) {
            self.reading.is_cut_short = true;
            return Done::unknown(Status::answer(None));
        }
        self.depth += 1;
        let mut done = walk(self);
        self.depth -= 1;
        if !self.spend(done.output.text.len() / 4) {
            done.output.text = UNKNOWN.into();
        }
        done
    }

    pub fn subshell(&mut self, walk: impl FnOnce(&mut Self) -> Done) -> Done {
        let outer = self.scope.clone();
        let done = walk(self);
        self.scope = outer;
        Done { status: done.status.of_shell(), ..done }
    }

    /// A shell of its own, which inherits no options.
    pub fn new_shell(&mut self, walk: impl FnOnce(&mut Self) -> Done) -> Done {
        self.subshell(|walker| {
            let scope = &mut walker.scope;
            (scope.stops_at_failure, scope.has_pipefail, scope.is_powershell) =
                (false, false, false);
            scope.functions = Rc::default();
            walk(walker)
        })
    }

    pub fn object(&mut self, objection: Option<Objection>) {
        let objections = &mut self.reading.objections;
        objections.extend(objection.filter(|it| !objections.contains(it)));
    }

    pub fn finish(self, done: Done) -> Reading {
        let (mut reading, status) = (self.reading, done.status.of_shell());
        reading.is_cut_short |= self.budget == 0 || self.draft.is_full;
        for (path, is_whole) in &mut reading.reads {
            *is_whole = done.output.wholes.contains(&Whole::File(path.clone()));
        }
        for whole in done.output.wholes {
            if let Whole::Skill(name) = whole {
                reading.loads.push(name);
            }
        }
        for (index, invocation) in reading.invocations.iter_mut().enumerate() {
            let is_current = self.edits_before[index] == self.draft.edits;
            let is_sure = !reading.is_cut_short;
            invocation.shares_success = is_sure && is_current && status.proven.contains(&index);
            invocation.shares_failure = is_sure && status.suspects == [Some(index)];
        }
        Reading { changes: self.draft.into_changes(), ..reading }
    }
}
