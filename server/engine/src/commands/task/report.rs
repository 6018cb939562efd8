//! What `task` prints.

use std::collections::BTreeMap;

use forewarn_gate::Stale;
use forewarn_gate::ledger::{self, Criterion, Kind, Signal, Standing, Status, Step, Task};
use serde::Serialize;

use super::{Book, Call, again};
use crate::page::Page;
use crate::{Error, Rendered};

const NO_TASK: &str = "There is no open task. `forewarn task new TITLE` opens one.";

/// What an action did, or why it would not.
#[derive(Serialize)]
pub(super) struct Outcome {
    /// The step that it was about.
    step: Option<u32>,
    refused: bool,
    message: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct TaskReport<'a, T> {
    #[serde(flatten)]
    news: T,
    task: Option<TaskView<'a>>,
    other_open_tasks: Vec<OtherTask<'a>>,
}

#[derive(Serialize)]
struct OtherTask<'a> {
    id: u32,
    title: &'a str,
}

#[derive(Serialize)]
struct TaskView<'a> {
    id: u32,
    title: &'a str,
    status: &'static str,
    session: Option<&'a str>,
    acceptance: &'a [String],
    steps: Vec<StepView<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct StepView<'a> {
    id: u32,
    title: &'a str,
    kind: Kind,
    status: Status,
    /// It is done, but its proof no longer holds.
    stale: bool,
    depends_on: &'a [u32],
    acceptance: &'a [String],
    command: Option<&'a str>,
    reason: Option<&'a str>,
    proof: Option<ProofView<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct ProofView<'a> {
    command: &'a str,
    exit_code: Option<i32>,
    commit: Option<&'a str>,
    /// The digests of those that differed from the commit.
    files: BTreeMap<String, Option<&'a str>>,
    changed_since: Vec<String>,
    stale_because: Option<String>,
}

#[derive(Serialize)]
struct Signals {
    signals: Vec<Signal>,
}

#[derive(Serialize)]
struct Convergence {
    satisfied: Vec<Criterion>,
    partial: Vec<Criterion>,
    unsatisfied: Vec<Criterion>,
    /// The ids of the steps that this run added.
    appended: Vec<u32>,
}

impl Outcome {
    pub(super) fn did(step: Option<u32>, message: String) -> Self {
        Self { step, refused: false, message }
    }

    pub(super) fn refused(step: Option<u32>, message: String) -> Self {
        Self { step, refused: true, message }
    }
}

impl Call<'_> {
    pub(super) fn report(&self, task: u32, outcome: Outcome) -> Result<Rendered, Error> {
        let (book, mut page) = (self.book()?, Page::new("Task"));
        page.paragraph(&outcome.message);
        let is_refusal = outcome.refused;
        Ok(self
            .with_task(outcome, page, Some(again(&book.tasks, task)?), &book)
            .refusing(is_refusal))
    }

    pub(super) fn status(&self) -> Result<Rendered, Error> {
        let book = self.book()?;
        Ok(self.with_task((), Page::new("Task"), self.chosen(&book.tasks)?, &book))
    }

    pub(super) fn signals(&self) -> Result<Rendered, Error> {
        let (book, mut page) = (self.book()?, Page::new("Signals"));
        let task = self.chosen(&book.tasks)?;
        let signals =
            task.map(|it| ledger::signals(it, &book.records, &self.stale_steps(it, &book)));
        match &signals {
            None => page.paragraph(NO_TASK),
            Some(none) if none.is_empty() => {
                page.paragraph("Nothing calls for another look at the plan.")
            }
            Some(signals) => page.list(signals.iter().map(|it| it.message.clone())),
        };
        Ok(Rendered::new(&Signals { signals: signals.unwrap_or_default() }, &page))
    }

    pub(super) fn convergence(
        &self,
        task: u32,
        criteria: Vec<Criterion>,
        appended: Vec<u32>,
    ) -> Result<Rendered, Error> {
        let (book, mut page) = (self.book()?, Page::new("Convergence"));
        let mut sorted = |heading: &str, standing: Standing| {
            let these: Vec<Criterion> =
                criteria.iter().filter(|it| it.standing == standing).cloned().collect();
            if !these.is_empty() {
                let item = |it: &Criterion| vec![it.text.clone(), it.evidence.clone()];
                page.heading(heading).nested_list(these.iter().map(item));
            }
            these
        };
        let news = Convergence {
            satisfied: sorted("Satisfied", Standing::Satisfied),
            partial: sorted("Partial", Standing::Partial),
            unsatisfied: sorted("Unsatisfied", Standing::Unsatisfied),
            appended,
        };
        page.paragraph(match &news.appended[..] {
            [] if criteria.is_empty() => "The task has no acceptance criteria to weigh.".into(),
            [] => "Nothing was appended.".into(),
            ids => format!("Appended {}.", steps(ids)),
        });
        Ok(self.with_task(news, page, Some(again(&book.tasks, task)?), &book))
    }

    fn with_task(
        &self,
        news: impl Serialize,
        mut page: Page,
        task: Option<&Task>,
        book: &Book,
    ) -> Rendered {
        let view = task.map(|it| self.view(it, book));
        match &view {
            Some(view) => view.write(&mut page),
            None => drop(page.paragraph(NO_TASK)),
        }
        let others =
            book.tasks.iter().filter(|it| it.is_open && task.is_none_or(|own| own.id != it.id));
        let others: Vec<OtherTask<'_>> =
            others.map(|it| OtherTask { id: it.id, title: &it.title }).collect();
        if !others.is_empty() {
            page.heading("Other open tasks, for `--task ID`");
            page.list(others.iter().map(|it| format!("{}: {}", it.id, it.title)));
        }
        Rendered::new(&TaskReport { news, task: view, other_open_tasks: others }, &page)
    }

    fn view<'a>(&self, task: &'a Task, book: &Book) -> TaskView<'a> {
        let stale = self.stale_steps(task, book);
        TaskView {
            id: task.id,
            title: &task.title,
            status: match (task.is_open, task.is_abandoned) {
                (true, _) => "open",
                (false, false) => "closed",
                (false, true) => "abandoned",
            },
            session: Some(task.owner.as_str()).filter(|it| !it.is_empty()),
            acceptance: &task.criteria,
            steps: task.steps.iter().map(|it| self.step_view(it, stale.get(&it.id))).collect(),
        }
    }

    fn step_view<'a>(&self, step: &'a Step, stale: Option<&Stale>) -> StepView<'a> {
        let proof = step.run().map(|run| ProofView {
            command: &run.command,
            exit_code: run.exit,
            commit: run.tree.as_ref().and_then(|it| it.commit.as_deref()),
            files: (run.tree.iter().flat_map(|it| &it.files))
                .map(|(path, digest)| (self.site.shown(path, self.cwd), digest.as_deref()))
                .collect(),
            changed_since: stale.map(|it| it.files().to_vec()).unwrap_or_default(),
            stale_because: stale.map(Stale::to_string),
        });
        StepView {
            id: step.id,
            title: &step.plan.title,
            kind: step.plan.kind,
            status: step.status,
            stale: stale.is_some(),
            depends_on: &step.plan.depends_on,
            acceptance: &step.plan.acceptance,
            command: step.plan.command.as_deref(),
            reason: step.reason.as_deref(),
            proof,
        }
    }
}

impl TaskView<'_> {
    fn write(&self, page: &mut Page) {
        page.paragraph(format!("Task {}, {}: {}", self.id, self.status, self.title));
        match self.steps.is_empty() {
            true => page.paragraph("It has no steps. `forewarn task insert TITLE` adds one."),
            false => page.nested_list(self.steps.iter().map(StepView::lines)),
        };
        if !self.acceptance.is_empty() {
            page.heading("Acceptance").list(self.acceptance.iter().cloned());
        }
    }
}

impl StepView<'_> {
    fn lines(&self) -> Vec<String> {
        let status = if self.stale { "stale" } else { self.status.words() };
        let mut lines =
            vec![format!("Step {}, {}, {status}: {}", self.id, self.kind.name(), self.title)];
        if !self.depends_on.is_empty() && !self.status.is_finished() {
            lines.push(format!("depends on {}", steps(self.depends_on)));
        }
        lines.extend(self.acceptance.iter().map(|it| format!("accept: {it}")));
        lines.extend(self.reason.map(|it| format!("note: {it}")));
        lines.extend(match &self.proof {
            Some(ProofView { command, stale_because: Some(why), .. }) => {
                Some(format!("`{command}` passed, but {why}"))
            }
            Some(proof) => Some(format!("proof: `{}` passed", proof.command)),
            None => self.command.map(|it| format!("needs a pass of `{it}`")),
        });
        lines
    }
}

/// "step 1", "steps 1, 2".
fn steps(ids: &[u32]) -> String {
    let listed: Vec<String> = ids.iter().map(u32::to_string).collect();
    format!("step{} {}", if ids.len() == 1 { "" } else { "s" }, listed.join(", "))
}
