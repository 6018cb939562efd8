//! Whether a recorded run still says anything about the files as they are.

use std::fmt;

use crate::words::first_few;
use crate::{Event, Record, Run, Stage, Tree, session};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stale {
    /// From the project's top, in order.
    Changed(Vec<String>),
    /// The same command ran again, and failed.
    FailedSince,
    /// The commit that its files were compared with is gone.
    CommitGone,
}

/// `now` is taken against the run's own tree. Needs `Topic::Edits` and `Topic::Runs`, of everyone.
pub fn staleness(record: &Record, records: &[Record], now: &Tree) -> Option<Stale> {
    let Event::Ran(run) = &record.event else { return None };
    let later = &records[records.partition_point(|it| it.id <= record.id)..];
    let then = run.tree.as_ref().filter(|it| it.commit == now.commit);
    let edits = session::edits(later).into_iter().filter(|(by, edit)| {
        let is_own = run.call.is_some() && edit.call == run.call && by.actor == record.actor;
        // One that was only proposed may have been turned down, and the trees tell.
        !is_own && (edit.stage == Stage::Made || then.is_none())
    });
    let mut files: Vec<String> = edits.map(|(_, edit)| edit.path.clone()).collect();
    files.extend(then.iter().flat_map(|it| it.changed_in(now)).map(String::from));
    files.sort();
    files.dedup();
    let again = session::runs(later).rfind(|(_, it)| it.repeats(run) && it.exit.is_some());
    if !files.is_empty() {
        Some(Stale::Changed(files))
    } else if run.tree.is_some() && then.is_none() {
        Some(Stale::CommitGone)
    } else {
        let has_failed = run.exit == Some(0) && again.is_some_and(|(_, it)| it.exit != Some(0));
        has_failed.then_some(Stale::FailedSince)
    }
}

impl Run {
    /// Whether the record tells which command it was. `python -c …` could be any.
    pub fn is_spelled_out(&self) -> bool {
        !self.command.contains('…')
    }

    pub fn repeats(&self, earlier: &Self) -> bool {
        self.command == earlier.command && self.is_spelled_out()
    }
}

impl Stale {
    pub fn files(&self) -> &[String] {
        match self {
            Self::Changed(files) => files,
            _ => &[],
        }
    }
}

/// A clause: "`a.py` changed since".
impl fmt::Display for Stale {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Changed(files) => write!(out, "{} changed since", first_few(files)),
            Self::FailedSince => out.write_str("it has failed since"),
            Self::CommitGone => out.write_str("the commit that it ran on is gone"),
        }
    }
}
