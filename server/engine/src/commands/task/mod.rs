//! `task`: the ledger of a task's steps, and what proves them.

mod moving;
mod planning;
mod report;
mod spec;

use std::path::Path;

use clap::{Args, ValueEnum};
use forewarn_gate::ledger::{self, StaleSteps, Status, Task};
use forewarn_gate::{Actor, Record, Topic};
use forewarn_host::{Store, Whose};
use serde::Deserialize;
use spec::{Name, StepSpec, one_or_many};

use crate::agents::Site;
use crate::{Engine, Error, Monitor, Rendered};

#[derive(Clone, Debug, Default, Args, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct TaskArgs {
    /// What to do
    #[arg(value_enum, default_value = "status")]
    action: TaskAction,
    /// The title for `new` and `insert`; the step's id for `start`, `done`, `block` and `drop`
    #[arg(value_name = "TITLE|STEP")]
    #[serde(alias = "step", alias = "id")]
    subject: Option<Name>,
    /// The title, given as an option
    #[arg(long, alias = "label")]
    #[serde(alias = "label")]
    title: Option<String>,
    /// A step of a new task, as "KIND: TITLE" or as a JSON object; may be repeated
    #[arg(long = "step", alias = "id", value_name = "STEP")]
    steps: Vec<StepSpec>,
    /// Make each step of a new task depend on the one before
    #[arg(long)]
    in_order: bool,
    /// An acceptance criterion of the new task or step; may be repeated
    #[arg(long = "accept", aliases = ["acceptance", "criterion", "criteria"], value_name = "TEXT")]
    #[serde(alias = "accept", alias = "criteria", alias = "criterion")]
    #[serde(deserialize_with = "one_or_many")]
    acceptance: Vec<String>,
    /// The new step's kind: read, edit, verify or delegate [default: edit]
    #[arg(long)]
    kind: Option<String>,
    /// The steps that must be finished before the new one
    #[arg(long, aliases = ["depends", "needs"], value_name = "STEP", value_delimiter = ',')]
    #[serde(alias = "needs", deserialize_with = "one_or_many")]
    depends_on: Vec<Name>,
    /// The steps that must wait for the new one
    #[arg(long, value_name = "STEP", value_delimiter = ',')]
    #[serde(deserialize_with = "one_or_many")]
    blocks: Vec<Name>,
    /// The only command that proves the new verify step
    #[arg(long)]
    command: Option<String>,
    /// Put the new step after this one [default: last]
    #[arg(long, value_name = "STEP")]
    after: Option<Name>,
    /// Put the new step before this one
    #[arg(long, value_name = "STEP")]
    before: Option<Name>,
    /// Why a step is blocked or dropped, or a note on one that is done, which is never proof
    #[arg(long, aliases = ["note", "proof"], value_name = "TEXT")]
    #[serde(alias = "note", alias = "proof")]
    reason: Option<String>,
    /// Close the task although steps are unfinished or stale
    #[arg(long, alias = "force")]
    abandon: bool,
    /// The task's id [default: the latest open one]
    #[arg(long, value_name = "ID")]
    task: Option<Name>,
    /// The agent's session that acts [default: the person]
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// For `done`: a command to run, with no shell, and to record as the step's proof
    #[arg(last = true, value_name = "COMMAND")]
    // No JSON caller may start a program.
    #[serde(skip)]
    argv: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum, Deserialize)]
#[serde(rename_all = "camelCase")]
enum TaskAction {
    New,
    #[value(alias = "add")]
    #[serde(alias = "add")]
    Insert,
    Start,
    Done,
    Block,
    Drop,
    #[default]
    Status,
    Signals,
    Converge,
    Close,
}

/// One call of the command.
struct Call<'a> {
    args: &'a TaskArgs,
    site: Site,
    actor: Actor,
    cwd: &'a Path,
}

/// The ledger at one time.
struct Book {
    records: Vec<Record>,
    tasks: Vec<Task>,
}

impl TaskArgs {
    pub(super) fn runs_a_program(&self) -> bool {
        !self.argv.is_empty()
    }

    pub(super) fn run(
        &self,
        engine: &Engine,
        cwd: &Path,
        monitor: &dyn Monitor,
    ) -> Result<Rendered, Error> {
        self.refuse_stray_options()?;
        let site = Site::around(&engine.session().files, cwd);
        let call = Call { args: self, site, actor: Actor::of(self.session.as_deref()), cwd };
        match self.action {
            TaskAction::New => call.open(&engine.twin().session().files),
            TaskAction::Insert => call.insert(&engine.twin().session().files),
            TaskAction::Start => call.move_step(Status::InProgress, monitor),
            TaskAction::Done => call.move_step(Status::Done, monitor),
            TaskAction::Block => call.move_step(Status::Blocked, monitor),
            TaskAction::Drop => call.move_step(Status::Dropped, monitor),
            TaskAction::Status => call.status(),
            TaskAction::Signals => call.signals(),
            TaskAction::Converge => call.converge(),
            TaskAction::Close => call.close(),
        }
    }

    fn refuse_stray_options(&self) -> Result<(), Error> {
        use TaskAction::{Block, Close, Done, Drop, Insert, New, Start};
        let options: [(&str, bool, &[TaskAction]); 15] = [
            ("title or step", self.subject.is_some(), &[New, Insert, Start, Done, Block, Drop]),
            ("`--title`", self.title.is_some(), &[New, Insert]),
            ("`--step`", !self.steps.is_empty(), &[New, Start, Done, Block, Drop]),
            ("`--in-order`", self.in_order, &[New]),
            ("`--accept`", !self.acceptance.is_empty(), &[New, Insert]),
            ("`--kind`", self.kind.is_some(), &[Insert]),
            ("`--depends-on`", !self.depends_on.is_empty(), &[Insert]),
            ("`--blocks`", !self.blocks.is_empty(), &[Insert]),
            ("`--command`", self.command.is_some(), &[Insert]),
            ("`--after`", self.after.is_some(), &[Insert]),
            ("`--before`", self.before.is_some(), &[Insert]),
            ("`--reason`", self.reason.is_some(), &[Done, Block, Drop]),
            ("`--abandon`", self.abandon, &[Close]),
            ("command after `--`", self.runs_a_program(), &[Done]),
            ("`--task`", self.task.is_some() && self.action == New, &[Insert]),
        ];
        let name = |action: &TaskAction| format!("`task {}`", format!("{action:?}").to_lowercase());
        match options.iter().find(|(_, is_given, of)| *is_given && !of.contains(&self.action)) {
            Some((option, _, of)) => Err(Error(format!(
                "{} takes no {option}, which is for {}",
                name(&self.action),
                of.iter().map(name).collect::<Vec<String>>().join(", ")
            ))),
            None => Ok(()),
        }
    }
}

impl Call<'_> {
    /// For a command that needs a task, and so makes no store.
    fn store(&self) -> Result<Store, Error> {
        self.site.existing_store()?.ok_or_else(|| self.no_task(&[]))
    }

    /// It is empty where there is no store.
    fn book(&self) -> Result<Book, Error> {
        let topics = &[Topic::Ledger, Topic::Runs, Topic::Edits];
        let records = self.site.records(Whose::Everyone, topics)?;
        Ok(Book { tasks: ledger::tasks(&records), records })
    }

    /// The one that was named, or else the current one.
    fn chosen<'a>(&self, tasks: &'a [Task]) -> Result<Option<&'a Task>, Error> {
        let Some(name) = &self.args.task else {
            return Ok(ledger::current(tasks, &self.actor.session));
        };
        let unknown = "there is no such task: `forewarn task status` lists the open ones";
        let named = tasks.iter().find(|it| Some(it.id) == name.number());
        named.map(Some).ok_or_else(|| Error(unknown.into()))
    }

    fn open_one<'a>(&self, tasks: &'a [Task]) -> Result<&'a Task, Error> {
        still_open(self.chosen(tasks)?.ok_or_else(|| self.no_task(tasks))?)
    }

    fn no_task(&self, tasks: &[Task]) -> Error {
        Error(match tasks.iter().rfind(|it| it.is_open) {
            Some(Task { id, .. }) => {
                format!("this session has no open task: take up another's with `--task {id}`")
            }
            None => "there is no open task: open one with `forewarn task new TITLE`".into(),
        })
    }

    fn stale_steps(&self, task: &Task, book: &Book) -> StaleSteps {
        task.stale_steps(&mut self.site.judge_of_runs(&book.records, self.cwd))
    }
}

fn still_open(task: &Task) -> Result<&Task, Error> {
    let closed = || format!("task {} is closed: open another with `forewarn task new`", task.id);
    task.is_open.then_some(task).ok_or_else(|| Error(closed()))
}

/// A task that was chosen earlier in this call, as it is now.
fn again(tasks: &[Task], id: u32) -> Result<&Task, Error> {
    let gone = || Error(format!("task {id} is gone, as the store was replaced"));
    tasks.iter().find(|it| it.id == id).ok_or_else(gone)
}
