//! The actions that change a plan: `new`, `insert`, `converge` and `close`.

use forewarn_base::Snapshot;
use forewarn_gate::ledger::{self, Entry, Place, Step, Task};
use forewarn_gate::shell::Surroundings;

use super::report::Outcome;
use super::spec::{Fields, Name, StepSpec};
use super::{Call, again, still_open};
use crate::agents::ledger::{amend, kept_plan};
use crate::{Error, Rendered};

impl Call<'_> {
    pub(super) fn open(&self, files: &dyn Snapshot) -> Result<Rendered, Error> {
        let specs = &self.args.steps;
        let id_of = |name: &Name| {
            let is_named = |it: &StepSpec| it.0.kind_and_title().is_ok_and(|it| it.1 == name.0);
            let titled = || (1..).zip(specs).find(|(_, it)| is_named(it)).map(|(id, _)| id);
            let unknown = "a step depends on one that is not in the list: they count from 1";
            name.number().or_else(titled).ok_or_else(|| Error(unknown.into()))
        };
        let mut plans = Vec::new();
        for (before, StepSpec(fields)) in (0..).zip(specs) {
            let mut plan = fields.plan(&self.surroundings(files), id_of)?;
            if self.args.in_order && before > 0 && !plan.depends_on.contains(&before) {
                plan.depends_on.push(before);
            }
            plans.push(plan);
        }
        let id = self.site.open_task(&self.actor, self.title()?, &self.args.acceptance, &plans)?;
        self.report(id, Outcome::did(None, format!("Opened task {id}.")))
    }

    pub(super) fn insert(&self, files: &dyn Snapshot) -> Result<Rendered, Error> {
        let args = self.args;
        let fields = Fields {
            title: self.title()?.into(),
            kind: args.kind.clone(),
            depends_on: args.depends_on.clone(),
            acceptance: args.acceptance.clone(),
            command: args.command.clone(),
        };
        let book = self.book()?;
        let task = self.open_one(&book.tasks)?;
        let id_of = |name: &Name| name.step_in(task).map(|it| it.id);
        let place = match (&args.after, &args.before) {
            (None, None) => Place::Last,
            (Some(step), None) => Place::After(id_of(step)?),
            (None, Some(step)) => Place::Before(id_of(step)?),
            _ => return Err(Error("give `--after` or `--before`, not both".into())),
        };
        let blocks: Vec<u32> = args.blocks.iter().map(id_of).collect::<Result<_, _>>()?;
        let plan = kept_plan(&fields.plan(&self.surroundings(files), id_of)?)?;
        let added = self.amend(task, |task| {
            Ok(vec![ledger::insert(task, plan.clone(), place, blocks.clone()).map_err(Error)?])
        })?;
        let step = ids(&added)[0];
        self.report(task.id, Outcome::did(Some(step), format!("Added step {step}.")))
    }

    pub(super) fn converge(&self) -> Result<Rendered, Error> {
        let book = self.book()?;
        let task = self.chosen(&book.tasks)?.ok_or_else(|| self.no_task(&book.tasks))?;
        let criteria = ledger::converge(task, &self.stale_steps(task, &book));
        let added = match task.is_open {
            true => self.amend(task, |task| Ok(ledger::remainders(task, &criteria)))?,
            false => Vec::new(),
        };
        self.convergence(task.id, criteria, ids(&added))
    }

    pub(super) fn close(&self) -> Result<Rendered, Error> {
        let book = self.book()?;
        let task = self.open_one(&book.tasks)?;
        let stale = self.stale_steps(task, &book);
        let is_left = |it: &&Step| !it.status.is_finished() || stale.contains_key(&it.id);
        let left: Vec<String> = task.steps.iter().filter(is_left).map(Step::label).collect();
        let (id, is_abandoned) = (task.id, !left.is_empty());
        if is_abandoned && !self.args.abandon {
            let refusal = format!(
                "Task {id} stays open. Unfinished or stale: {}. Finish or drop them, or close it \
                 with `--abandon`.",
                left.join(", ")
            );
            return self.report(id, Outcome::refused(None, refusal));
        }
        self.amend(task, |_| Ok(vec![Entry::Closed { task: id, is_abandoned }]))?;
        self.report(id, Outcome::did(None, format!("Closed task {id}.")))
    }

    /// `decide` gets the task as it is once no other command can change it.
    pub(super) fn amend(
        &self,
        task: &Task,
        decide: impl Fn(&Task) -> Result<Vec<Entry>, Error>,
    ) -> Result<Vec<Entry>, Error> {
        amend(&self.store()?, &self.actor, |tasks| decide(still_open(again(tasks, task.id)?)?))
    }

    fn title(&self) -> Result<&str, Error> {
        match (&self.args.subject, &self.args.title) {
            (Some(Name(title)), None) | (None, Some(title)) => Ok(title),
            (None, None) => Err(Error("give a title, in quotes".into())),
            _ => Err(Error("give the title once".into())),
        }
    }

    fn surroundings<'a>(&'a self, files: &'a dyn Snapshot) -> Surroundings<'a> {
        Surroundings { dir: self.cwd, home: None, files, is_powershell: false }
    }
}

fn ids(added: &[Entry]) -> Vec<u32> {
    let id = |entry: &Entry| if let Entry::Added { step, .. } = entry { Some(*step) } else { None };
    added.iter().filter_map(id).collect()
}
