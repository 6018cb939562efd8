//! What each mode asks of an agent's edits.

use serde::Serialize;

use super::files::{Role, role};
use super::{Choice, Mode, Pairing};
use crate::{Event, Ground, Objection, Purpose, Record, Run, Stage, session};

/// How many lines an agent may write between check-ins.
pub const CHECK_IN_LINES: usize = 50;

const HOW_TO_RUN: &str = "Run it with no pipe after it, or as `forewarn pair run -- COMMAND`, so that \
                          its exit code is recorded. Then make this edit again.";

/// Where the modes `tdd` and `debug` stand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Phase {
    AwaitsFailure,
    Red,
    Green,
    /// A test was edited after green, and has not run yet.
    AwaitsRun,
}

/// `edits` are one call's: each path from the project's top, and how many lines change. Needs
/// `Topic::Pairing`, `Topic::Edits` and `Topic::Runs`, of the session and the person.
pub fn objections(records: &[Record], edits: &[(&str, usize)]) -> Vec<Objection> {
    let Some(pairing) = Pairing::latest(records).filter(Pairing::is_active) else {
        return Vec::new();
    };
    let at = |path: &str, objection: Objection| Objection {
        path: Some(path.into()),
        subject: pairing.mode.name().into(),
        ..objection
    };
    let mut paths = edits.iter().map(|(path, _)| *path);
    match pairing.mode {
        Mode::Driver => {
            let due = check_in(pairing.lines_unheard(records), edits);
            paths.next().zip(due).map(|(path, it)| at(path, it)).into_iter().collect()
        }
        Mode::Navigator => paths.map(|path| at(path, navigator())).collect(),
        Mode::Tdd | Mode::Debug => {
            let (phase, sources) =
                (pairing.phase(records), paths.filter(|it| role(it) == Role::Source));
            sources
                .filter_map(|path| Some(at(path, failure_first(pairing.mode, phase?, path)?)))
                .collect()
        }
        Mode::Review => paths.filter_map(|path| Some(at(path, astray(&pairing, path)?))).collect(),
    }
}

impl Pairing {
    /// How many lines were written since the last check-in. An edit of unknown size counts as one.
    pub fn lines_unheard(&self, records: &[Record]) -> usize {
        session::edits(self.since(self.heard, records)).iter().map(|(_, it)| it.lines.max(1)).sum()
    }

    pub fn phase(&self, records: &[Record]) -> Option<Phase> {
        let is_tdd = self.mode == Mode::Tdd;
        let next = |phase: Phase, record: &Record| match &record.event {
            Event::Ran(run) if is_tdd && !run.purposes.contains(&Purpose::Test) => phase,
            Event::Ran(run) if is_failure(run) => Phase::Red,
            Event::Ran(run) if is_tdd && run.exit == Some(0) && phase != Phase::AwaitsFailure => {
                Phase::Green
            }
            Event::Edited(edit) if phase == Phase::Green && edit.stage == Stage::Made => {
                if role(&edit.path) == Role::Test { Phase::AwaitsRun } else { phase }
            }
            _ => phase,
        };
        let records = self.since(self.switched, records);
        (is_tdd || self.mode == Mode::Debug)
            .then(|| records.iter().fold(Phase::AwaitsFailure, next))
    }

    /// What the mode asks for now, for the person and the agent alike.
    pub fn terms(&self, records: &[Record]) -> String {
        match (self.mode, self.phase(records), self.current()) {
            (Mode::Driver, ..) => format!(
                "The agent writes, and stops for a check-in every {CHECK_IN_LINES} lines. The \
                 person's next prompt, or `forewarn pair resume`, is the check-in."
            ),
            (Mode::Navigator, ..) => {
                "The person writes and the agent advises. Each edit of the agent's goes to the person to confirm.".into()
            }
            (Mode::Tdd, Some(Phase::Red), _) => "A test fails, so source files may be edited.".into(),
            (Mode::Tdd, Some(Phase::Green), _) => {
                "The tests pass: refactor, or write the next test.".into()
            }
            (Mode::Tdd, Some(Phase::AwaitsRun), _) => {
                "A test has changed. Source files may be edited once the tests have run.".into()
            }
            (Mode::Tdd, ..) => {
                "Source files may be edited once a test has run and failed. Tests, docs and config are free.".into()
            }
            (Mode::Debug, Some(Phase::Red), _) => {
                "The bug is reproduced, so source files may be edited.".into()
            }
            (Mode::Debug, ..) => {
                "Source files may be edited once a failing run has reproduced the bug. Tests and scratch scripts are free.".into()
            }
            (Mode::Review, _, Some((at, spot))) => format!(
                "Finding {} of {} is {}, and the agent's edits are kept to its file. The person \
                 moves on with `forewarn pair next accept`, `fix` or `skip`.",
                at + 1,
                self.findings.len(),
                spot.label()
            ),
            (Mode::Review, ..) => "No finding is left to go through.".into(),
        }
    }
}

/// Not a command that was missing or interrupted, nor pytest finding nothing to run.
fn is_failure(run: &Run) -> bool {
    match run.exit {
        None | Some(0 | 126 | 127 | 130) => false,
        Some(4 | 5) if run.command.contains("pytest") => false,
        Some(_) => !run.purposes.is_empty(),
    }
}

/// The first edit after a check-in may be of any size.
fn check_in(written: usize, edits: &[(&str, usize)]) -> Option<Objection> {
    let more: usize = edits.iter().map(|(_, lines)| (*lines).max(1)).sum();
    (written > 0 && written + more > CHECK_IN_LINES).then(|| {
        let reason = format!(
            "Pairing as driver: a check-in is due every {CHECK_IN_LINES} lines, and this edit would \
             make it {} since the last.",
            written + more
        );
        let remedy = "Stop, tell the person what you changed and what comes next, and wait. After \
                      their next prompt, or their `forewarn pair resume`, make this edit again.";
        Objection::new(Ground::Pairing, reason, remedy)
    })
}

fn navigator() -> Objection {
    let reason =
        "Pairing as navigator: the person writes the code, and confirms any edit of the agent's.";
    Objection::new(
        Ground::Navigator,
        reason,
        "Describe the change, so that the person can make it.",
    )
}

fn failure_first(mode: Mode, phase: Phase, path: &str) -> Option<Objection> {
    let (reason, first) = match (mode, phase) {
        (_, Phase::Red | Phase::Green) => return None,
        (_, Phase::AwaitsRun) => (
            "Pairing in tdd mode: a test was edited, and has not run since.",
            "Use the project's test command, to see whether the test fails.",
        ),
        (Mode::Tdd, _) => (
            "Pairing in tdd mode: no failing test is recorded yet.",
            match path.ends_with(".rs") {
                true => {
                    "Write a test that fails for want of this change, in `tests/` or a `tests.rs`."
                }
                false => "Write a test that fails for want of this change, in a test file.",
            },
        ),
        _ => (
            "Pairing in debug mode: no reproduction of the bug is recorded yet.",
            "Write a test, or a script such as `scratch/repro.sh`, that exits with an error while the bug is there.",
        ),
    };
    Some(Objection::new(Ground::Pairing, reason, format!("{first} {HOW_TO_RUN}")))
}

/// The finding before the current one stays open if the person has just asked for its fix.
fn astray(pairing: &Pairing, path: &str) -> Option<Objection> {
    let (at, spot) = pairing.current()?;
    let to_fix = pairing.findings[..at].last().filter(|it| it.choice == Some(Choice::Fix));
    (path != spot.path && to_fix.is_none_or(|it| it.spot.path != path)).then(|| {
        let reason = format!("Pairing in review mode: the current finding is {}.", spot.label());
        let remedy = format!(
            "Keep to `{}`. The person moves on with `forewarn pair next`, or lifts the limit with \
             `forewarn pair pause`.",
            spot.path
        );
        Objection::new(Ground::Pairing, reason, remedy)
    })
}
