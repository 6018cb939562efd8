//! The ledger, with the store and the files that it is judged by.

use std::collections::HashMap;
use std::path::Path;

use forewarn_gate::ledger::{self, Entry, Plan, Task};
use forewarn_gate::{Actor, Event, Record, Stale, Topic, Tree, staleness};
use forewarn_host::{Store, Whose, relative, tree_now};

use super::Site;
use super::wording::{kept, kept_all};
use crate::Error;

impl Site {
    /// Opens a task, and gives its id. The steps get the ids 1, 2 and so on. Texts may be as the user
    /// typed them.
    pub(crate) fn open_task(
        &self,
        actor: &Actor,
        title: &str,
        criteria: &[String],
        steps: &[Plan],
    ) -> Result<u32, Error> {
        let (title, criteria) =
            (kept(title, "a task's title")?, kept_all(criteria, "a criterion")?);
        let steps: Vec<Plan> = steps.iter().map(kept_plan).collect::<Result<_, _>>()?;
        let open = |tasks: &[Task]| {
            ledger::open(tasks, title.clone(), criteria.clone(), steps.clone()).map_err(Error)
        };
        // A plan that is at fault makes no store.
        open(&[])?;
        Ok(amend(&self.store()?, actor, open)?[0].task())
    }

    /// Tells why a run's record is stale, with paths from `cwd`.
    pub(crate) fn judge_of_runs<'a>(
        &'a self,
        records: &'a [Record],
        cwd: &'a Path,
    ) -> impl FnMut(&Record) -> Option<Stale> + 'a {
        // One look at the files serves all the runs whose trees are laid out alike.
        let mut looks: HashMap<(Option<String>, Vec<String>), Tree> = HashMap::new();
        move |record| {
            let Event::Ran(run) = &record.event else { return None };
            let now = run.tree.as_ref().map(|then| {
                let folders = then.files.keys().filter(|it| it.ends_with('/')).cloned().collect();
                let look = looks.entry((then.commit.clone(), folders));
                &*look.or_insert_with(|| tree_now(&self.root, Some(then)))
            });
            Some(match staleness(record, records, now.unwrap_or(&Tree::default()))? {
                Stale::Changed(files) => {
                    Stale::Changed(files.iter().map(|it| self.shown(it, cwd)).collect())
                }
                other => other,
            })
        }
    }

    /// A record's path, as a report gives it.
    pub(crate) fn shown(&self, path: &str, cwd: &Path) -> String {
        relative(cwd, &self.root.join(path))
    }
}

/// Appends what `decide` makes of the tasks, with no other writer in between. It sees no proofs.
pub(crate) fn amend(
    store: &Store,
    actor: &Actor,
    decide: impl Fn(&[Task]) -> Result<Vec<Entry>, Error>,
) -> Result<Vec<Entry>, Error> {
    store.exclusively(|| {
        let entries = decide(&ledger::tasks(&store.records(Whose::Everyone, &[Topic::Ledger])?))?;
        for entry in &entries {
            store.append(actor, &Event::Ledger(entry.clone()))?;
        }
        Ok(entries)
    })
}

pub(crate) fn kept_plan(plan: &Plan) -> Result<Plan, Error> {
    Ok(Plan {
        title: kept(&plan.title, "a step's title")?,
        acceptance: kept_all(&plan.acceptance, "a criterion")?,
        ..plan.clone()
    })
}
