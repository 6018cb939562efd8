//! `pair`: chooses how the person and an agent work together, which the hook then keeps.

mod report;
mod review;

use std::path::Path;

use clap::{Args, ValueEnum};
use forewarn_gate::pairing::{self, Entry, Mode, Pairing};
use forewarn_gate::{Actor, Event, Record, Topic};
use forewarn_host::{Store, Whose};
use serde::Deserialize;

use crate::agents::Site;
use crate::agents::running::described;
use crate::agents::wording::{kept, kept_all};
use crate::{Engine, Error, Monitor, Rendered};

#[derive(Clone, Debug, Default, Args, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct PairArgs {
    /// A mode to begin or switch to, or what to do in one
    #[arg(value_enum, default_value = "status")]
    #[serde(alias = "mode")]
    action: PairAction,
    /// For `decision` and `follow-up`, the text; for `next`, one of accept, fix and skip
    #[serde(alias = "choice")]
    text: Option<String>,
    /// Also record a decision; may be repeated
    #[arg(long = "decision", value_name = "TEXT")]
    decisions: Vec<String>,
    /// Also record a follow-up; may be repeated
    #[arg(long = "follow-up", value_name = "TEXT")]
    follow_ups: Vec<String>,
    /// The one session that is meant [default: all]
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// For `run`: a command to run, with no shell, and to record
    #[arg(last = true, value_name = "COMMAND")]
    // No JSON caller may start a program.
    #[serde(skip)]
    argv: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum, Deserialize)]
#[serde(rename_all = "kebab-case")]
enum PairAction {
    Driver,
    Navigator,
    Tdd,
    Debug,
    Review,
    Pause,
    Resume,
    Next,
    Run,
    #[value(alias = "decide")]
    #[serde(alias = "decide")]
    Decision,
    #[value(alias = "followup")]
    #[serde(alias = "followUp")]
    FollowUp,
    #[default]
    Status,
    Done,
}

/// One call of the command.
struct Call<'a> {
    engine: &'a Engine,
    monitor: &'a dyn Monitor,
    site: Site,
    actor: Actor,
    cwd: &'a Path,
}

impl PairArgs {
    pub(super) fn is_run(&self) -> bool {
        self.action == PairAction::Run
    }

    pub(super) fn runs_a_program(&self) -> bool {
        !self.argv.is_empty()
    }

    pub(super) fn run(
        &self,
        engine: &Engine,
        cwd: &Path,
        monitor: &dyn Monitor,
    ) -> Result<Rendered, Error> {
        let notes = self.notes()?;
        let site = Site::around(&engine.session().files, cwd);
        let call = Call { engine, monitor, site, actor: Actor::of(self.session.as_deref()), cwd };
        let begin = |mode| call.begin(mode, Vec::new(), &notes);
        match self.action {
            PairAction::Driver => begin(Mode::Driver)?,
            PairAction::Navigator => begin(Mode::Navigator)?,
            PairAction::Tdd => begin(Mode::Tdd)?,
            PairAction::Debug => begin(Mode::Debug)?,
            PairAction::Review => return call.review(&notes),
            PairAction::Next => return call.next(self.text.as_deref(), &notes),
            PairAction::Run => return call.run_recorded(&self.argv, &notes),
            PairAction::Pause => call
                .steer(&notes, |it| Ok(Vec::from_iter((!it.is_paused).then_some(Entry::Paused))))?,
            PairAction::Resume => call.steer(&notes, |it| Ok(resumption(it)))?,
            PairAction::Done => call.steer(&notes, |_| Ok(vec![Entry::Ended]))?,
            PairAction::Status if notes.is_empty() => {}
            PairAction::Status | PairAction::Decision | PairAction::FollowUp => {
                call.steer(&notes, |_| Ok(Vec::new()))?;
            }
        }
        call.report(None)
    }

    /// The decisions and follow-ups to record. It also refuses what the action does not take.
    fn notes(&self) -> Result<Vec<Entry>, Error> {
        if self.runs_a_program() != (self.action == PairAction::Run) {
            let typed = "a command is run only as `forewarn pair run -- COMMAND`, in a terminal";
            return Err(Error(typed.into()));
        }
        let own = match (self.action, self.text.as_deref()) {
            (PairAction::Decision, text) => {
                Some(Entry::Decided { text: kept(text.unwrap_or_default(), "the decision")? })
            }
            (PairAction::FollowUp, text) => {
                Some(Entry::FollowUp { text: kept(text.unwrap_or_default(), "the follow-up")? })
            }
            (PairAction::Next, _) | (_, None) => None,
            _ => return Err(Error("only `decision`, `follow-up` and `next` take a text".into())),
        };
        let decided = kept_all(&self.decisions, "a decision")?.into_iter();
        let to_follow = kept_all(&self.follow_ups, "a follow-up")?.into_iter();
        let notes = own.into_iter().chain(decided.map(|text| Entry::Decided { text }));
        Ok(notes.chain(to_follow.map(|text| Entry::FollowUp { text })).collect())
    }
}

fn resumption(pairing: &Pairing) -> Vec<Entry> {
    let check_in = (pairing.mode == Mode::Driver && !pairing.is_paused).then_some(Entry::CheckedIn);
    // Also if it is not paused here, as it may be for one session.
    check_in.into_iter().chain([Entry::Resumed]).collect()
}

impl Call<'_> {
    fn begin(
        &self,
        mode: Mode,
        findings: Vec<pairing::Spot>,
        notes: &[Entry],
    ) -> Result<(), Error> {
        let store = self.site.store()?;
        store.exclusively(|| {
            // Only what the actor itself is held to counts: the person's choice is for every session.
            let held = store.records(Whose::With(&self.actor.session), &[Topic::Pairing])?;
            let began = pairing::begin(Pairing::latest(&held).as_ref(), mode, findings.clone());
            self.append(&store, began.iter().chain(notes))
        })
    }

    /// Appends the notes, and what `decide` makes of the pairing that is going on.
    fn steer(
        &self,
        notes: &[Entry],
        decide: impl Fn(&Pairing) -> Result<Vec<Entry>, Error>,
    ) -> Result<(), Error> {
        let store = self.site.existing_store()?.ok_or_else(not_pairing)?;
        store.exclusively(|| {
            let records = store.records(Whose::Everyone, &[Topic::Pairing])?;
            let pairing = going(&pairing::seen_by(&records, &self.actor.session))?;
            self.append(&store, notes.iter().chain(&decide(&pairing)?))
        })
    }

    fn append<'a>(
        &self,
        store: &Store,
        entries: impl Iterator<Item = &'a Entry>,
    ) -> Result<(), Error> {
        for entry in entries {
            store.append(&self.actor, &Event::Pairing(entry.clone()))?;
        }
        Ok(())
    }

    fn records(&self) -> Result<Vec<Record>, Error> {
        let topics = &[Topic::Pairing, Topic::Edits, Topic::Runs];
        Ok(pairing::seen_by(&self.site.records(Whose::Everyone, topics)?, &self.actor.session))
    }

    /// For a client that does not tell the hook how a command ended.
    fn run_recorded(&self, argv: &[String], notes: &[Entry]) -> Result<Rendered, Error> {
        if described(argv, self.cwd).purposes.is_empty() {
            return Err(Error(
                "that command only looks around, or hides its exit code: run another".into(),
            ));
        }
        self.steer(notes, |_| Ok(Vec::new()))?;
        let store = self.site.store()?;
        let (_, run) = self.site.run_recorded(&store, &self.actor, argv, self.cwd, self.monitor)?;
        let exit = run.exit.unwrap_or_default();
        self.report(Some(format!("Recorded `{}`, with exit code {exit}.", run.command)))
    }
}

fn going(records: &[Record]) -> Result<Pairing, Error> {
    Pairing::latest(records).filter(|it| it.ended.is_none()).ok_or_else(not_pairing)
}

fn not_pairing() -> Error {
    Error("no pairing is going on: begin with `forewarn pair driver`, or another mode".into())
}
