//! The actions on one step: `start`, `done`, `block` and `drop`.

use forewarn_gate::ledger::{self, Entry, Kind, Status, Step, Task};

use super::report::Outcome;
use super::spec::{Name, StepSpec};
use super::{Book, Call};
use crate::agents::running::described;
use crate::agents::wording::kept;
use crate::{Error, Monitor, Rendered};

/// The id of the record that proves a step, if it needs one; or why it is refused.
type Leave = Result<Option<i64>, String>;

impl Call<'_> {
    pub(super) fn move_step(
        &self,
        status: Status,
        monitor: &dyn Monitor,
    ) -> Result<Rendered, Error> {
        let book = self.book()?;
        let task = self.open_one(&book.tasks)?;
        let step = self.step(task, status)?;
        let reason = self.args.reason.as_deref().map(|it| kept(it, "the reason")).transpose()?;
        let awaited: Vec<String> = task.awaited_by(step).into_iter().map(Step::label).collect();
        let leave = match status {
            Status::InProgress | Status::Done if !awaited.is_empty() => {
                Err(format!("it depends on {}, which must be finished first.", awaited.join(", ")))
            }
            Status::Done if self.args.runs_a_program() => self.run_for(step, monitor)?,
            Status::Done if step.plan.kind == Kind::Verify => self.recorded_proof(step, &book),
            _ => Ok(None),
        };
        let (id, words) = (step.id, status.words());
        let outcome = match leave {
            Ok(proof) => {
                let moved = Entry::Moved { task: task.id, step: id, status, reason, proof };
                self.amend(task, |_| Ok(vec![moved.clone()]))?;
                Outcome::did(Some(id), format!("Step {id} is {words}."))
            }
            Err(why) => Outcome::refused(Some(id), format!("Step {id} is not {words}: {why}")),
        };
        self.report(task.id, outcome)
    }

    /// The one that was named; else for `start` the first that is ready, and otherwise the one in progress.
    fn step<'a>(&self, task: &'a Task, status: Status) -> Result<&'a Step, Error> {
        match (&self.args.subject, &self.args.steps[..]) {
            (Some(name), []) => return name.step_in(task),
            (None, [StepSpec(fields)]) => return Name(fields.title.clone()).step_in(task),
            (None, []) => {}
            _ => return Err(Error("name one step at a time".into())),
        }
        let implied: Vec<&Step> = match status {
            Status::InProgress => task.ready().take(1).collect(),
            _ => task.steps.iter().filter(|it| it.status == Status::InProgress).collect(),
        };
        match implied[..] {
            [step] => Ok(step),
            _ => Err(Error("name the step: `forewarn task status` shows the ids".into())),
        }
    }

    fn recorded_proof(&self, step: &Step, book: &Book) -> Leave {
        let judge = &mut self.site.judge_of_runs(&book.records, self.cwd);
        ledger::find_proof(step, &book.records, judge).map(|it| Some(it.id)).map_err(|lack| {
            let text = if self.args.reason.is_some() { " Text is no proof." } else { "" };
            format!(
                "a verify step needs proof, and {lack}.{text} `{}` runs a command and records it.",
                self.proving(step)
            )
        })
    }

    fn run_for(&self, step: &Step, monitor: &dyn Monitor) -> Result<Leave, Error> {
        let argv = &self.args.argv;
        let planned = described(argv, self.cwd);
        if planned.purposes.is_empty() {
            let command = &planned.command;
            return Ok(Err(format!(
                "`{command}` only looks around, or hides its exit code, so it proves nothing."
            )));
        }
        if !step.admits(&planned) {
            return Ok(Err(format!("it names its command. Use `{}`.", self.proving(step))));
        }
        let (id, run) =
            self.site.run_recorded(&self.store()?, &self.actor, argv, self.cwd, monitor)?;
        Ok(match run.exit.unwrap_or_default() {
            0 => Ok((step.plan.kind == Kind::Verify).then_some(id)),
            exit => Err(format!("`{}` failed, with exit code {exit}.", run.command)),
        })
    }

    fn proving(&self, step: &Step) -> String {
        let task = self.args.task.as_ref().map_or(String::new(), |it| format!(" --task {}", it.0));
        let command = step.plan.command.as_deref().unwrap_or("COMMAND");
        format!("forewarn task done {}{task} -- {command}", step.id)
    }
}
