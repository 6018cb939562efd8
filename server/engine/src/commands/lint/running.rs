//! Carrying out a plan: fixes one after another, then checks side by side.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use forewarn_host::{Census, relative};
use forewarn_lint::{Category, Problem, Run, Trouble};

use crate::lint::{self, Ran, Step};
use crate::{Monitor, STACK_BYTES};

/// Most linters use every core themselves, and some take gigabytes.
const MOST_AT_ONCE: usize = 4;

/// What came of one step.
#[derive(Default)]
pub(super) struct Outcome {
    pub commands: Vec<String>,
    pub problems: Vec<Problem>,
    pub trouble: Option<Trouble>,
}

pub(super) struct Results {
    /// One for each step.
    pub outcomes: Vec<Outcome>,
    pub fixed: BTreeSet<PathBuf>,
    pub changed_during_check: Vec<PathBuf>,
}

/// A Makefile's target that cannot be run replaces nothing after all.
pub(super) fn run_steps(
    steps: &mut [Step<'_>],
    root: &Path,
    cwd: &Path,
    fixes: bool,
    monitor: &dyn Monitor,
) -> Results {
    let mut results = Runner { steps, cwd, monitor }.run(root, fixes);
    let is_unavailable =
        |at: usize| matches!(results.outcomes[at].trouble, Some(Trouble::Unavailable(_)));
    let places: Vec<usize> =
        (0..steps.len()).filter(|&at| steps[at].replaced_by.is_some_and(is_unavailable)).collect();
    let own_step = |&at: &usize| Step::new(steps[at].linter, steps[at].reach.clone(), None);
    let own_steps: Vec<Step<'_>> = places.iter().map(own_step).collect();
    let more = Runner { steps: &own_steps, cwd, monitor }.run(root, fixes);
    for ((at, step), outcome) in places.into_iter().zip(own_steps).zip(more.outcomes) {
        (steps[at], results.outcomes[at]) = (step, outcome);
    }
    results.fixed.extend(more.fixed);
    results.changed_during_check.extend(more.changed_during_check);
    results
}

struct Runner<'a> {
    steps: &'a [Step<'a>],
    cwd: &'a Path,
    monitor: &'a dyn Monitor,
}

impl Runner<'_> {
    fn run(&self, root: &Path, fixes: bool) -> Results {
        let outcomes = self.steps.iter().map(|_| Outcome::default()).collect();
        let mut results =
            Results { outcomes, fixed: BTreeSet::new(), changed_during_check: Vec::new() };
        let dirs = || self.active().map(|(_, step)| &step.linter.dir);
        let Some(first) = dirs().next() else { return results };
        let top = first.ancestors().find(|up| dirs().all(|dir| dir.starts_with(up)));
        let mut census = Census::take(top.unwrap_or(root));
        if fixes {
            self.fix_all(&mut census, &mut results);
        }
        for (index, ran) in self.check_all() {
            let outcome = &mut results.outcomes[index];
            outcome.problems = outcome.take(ran).unwrap_or_default();
        }
        match fixes {
            true => results.fixed.extend(census.changes()),
            false => results.changed_during_check = census.changes(),
        }
        results
    }

    fn active(&self) -> impl Iterator<Item = (usize, &Step<'_>)> {
        self.steps.iter().enumerate().filter(|(_, step)| step.skipped.is_none())
    }

    /// A linter's fix may leave a file unformatted, so the formatters then go again.
    fn fix_all(&self, census: &mut Census, results: &mut Results) {
        let mut round = |of_formatters: bool| {
            let steps = self.steps.iter().enumerate();
            for (index, step) in steps.filter(|(_, it)| it.skipped.is_none() || it.only_fixes) {
                let Step { linter, reach, .. } = step;
                let fixes = linter.tool.declaration().fixes || linter.tool.rewrites().is_some();
                if fixes && (linter.category() == Category::Format) == of_formatters {
                    let mut ran =
                        self.start("Fixing with", step, |run| linter.tool.fix(run, reach));
                    if let Err(Trouble::Crashed { how, .. }) = &mut ran.result {
                        *how += " while fixing";
                    }
                    results.outcomes[index].take(ran);
                }
            }
            let changes = census.changes();
            let has_changes = !changes.is_empty();
            results.fixed.extend(changes);
            has_changes
        };
        round(true);
        if round(false) {
            round(true);
        }
    }

    fn check_all(&self) -> Vec<(usize, Ran<Vec<Problem>>)> {
        let jobs: Vec<_> = self.active().map(|(at, step)| (at, step, OnceLock::new())).collect();
        let next = AtomicUsize::new(0);
        let work = || {
            while let Some((_, step, slot)) = jobs.get(next.fetch_add(1, Ordering::Relaxed)) {
                let check = |run: &Run<'_>| step.linter.tool.check(run, &step.reach);
                slot.get_or_init(|| self.start("Checking with", step, check));
            }
        };
        let cores = thread::available_parallelism().map_or(1, usize::from);
        thread::scope(|scope| {
            for _ in 1..cores.min(MOST_AT_ONCE).min(jobs.len()) {
                // If it cannot start, this thread does its share.
                let _ = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work);
            }
            work();
        });
        jobs.into_iter().filter_map(|(at, _, slot)| Some((at, slot.into_inner()?))).collect()
    }

    fn start<T>(
        &self,
        doing: &str,
        Step { linter, .. }: &Step<'_>,
        work: impl FnOnce(&Run<'_>) -> Result<T, Trouble>,
    ) -> Ran<T> {
        if self.monitor.is_cancelled() {
            return Ran { commands: Vec::new(), result: Err(Trouble::Cancelled) };
        }
        let title = super::title(&linter.name, &relative(self.cwd, &linter.dir));
        self.monitor.progress(&format!("{doing} {title}"));
        lint::run(linter, self.monitor, work)
    }
}

impl Outcome {
    /// The first trouble is kept: a check that passes does not make up for a fix that failed.
    fn take<T>(&mut self, ran: Ran<T>) -> Option<T> {
        for command in ran.commands {
            if !self.commands.contains(&command) {
                self.commands.push(command);
            }
        }
        ran.result.map_err(|trouble| self.trouble.get_or_insert(trouble)).ok()
    }
}
