//! One run of one linter.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use forewarn_lint::{Linter, Problem, Run, Source, Trouble};

use super::Key;
use crate::Monitor;

/// Nobody waits longer for one file.
const BUFFER_LIMIT: Duration = Duration::from_secs(60);

pub struct Job {
    pub(super) key: Key,
    pub(super) linter: Linter,
    pub(super) buffer: Option<Arc<Source>>,
    pub(super) is_outdated: Arc<AtomicBool>,
}

pub struct Outcome {
    pub(super) job: Job,
    pub(super) result: Result<Vec<Problem>, Trouble>,
}

impl Job {
    pub fn name(&self) -> &str {
        &self.linter.name
    }

    /// Blocks until the linter has ended. The outcome goes back as `Event::Ended`.
    pub fn run(self, monitor: &dyn Monitor) -> Outcome {
        let is_cancelled = || monitor.is_cancelled() || self.is_outdated.load(Ordering::Relaxed);
        let (linter, reach) = (&self.linter, self.linter.reach());
        let stands_in = |other: &Linter| {
            let asked = || quietly(other, &is_cancelled, |run| Ok(other.tool.can_stand_in(run)));
            other.in_editors && asked() == Ok(true)
        };
        let result = match &self.buffer {
            Some(buffer) => {
                on_buffer(linter, &is_cancelled, |run| linter.tool.check_buffer(run, buffer))
            }
            None if linter.stand_in.as_deref().is_some_and(stands_in) => Ok(Vec::new()),
            None => quietly(linter, &is_cancelled, |run| linter.tool.check(run, &reach)),
        };
        let result = result.map(|mut problems| {
            problems.retain(|it| match &self.buffer {
                Some(buffer) => it.source.path == buffer.path,
                None => reach.holds(&it.source.path),
            });
            problems
        });
        Outcome { job: self, result }
    }
}

pub(super) fn on_buffer<T>(
    linter: &Linter,
    is_cancelled: &(dyn Fn() -> bool + Sync),
    work: impl FnOnce(&Run<'_>) -> Result<T, Trouble>,
) -> Result<T, Trouble> {
    let started = Instant::now();
    match quietly(linter, &|| is_cancelled() || started.elapsed() > BUFFER_LIMIT, work) {
        Err(Trouble::Cancelled) if !is_cancelled() => {
            let how = format!("was stopped after {} seconds on one file", BUFFER_LIMIT.as_secs());
            Err(Trouble::Crashed { how, output: String::new() })
        }
        result => result,
    }
}

fn quietly<T>(
    linter: &Linter,
    is_cancelled: &(dyn Fn() -> bool + Sync),
    work: impl FnOnce(&Run<'_>) -> Result<T, Trouble>,
) -> Result<T, Trouble> {
    crate::lint::run(linter, &Quiet(is_cancelled), work).result
}

/// What a linter prints in the background is not worth the user's eye.
struct Quiet<'a>(&'a (dyn Fn() -> bool + Sync));

impl Monitor for Quiet<'_> {
    fn progress(&self, _message: &str) {}

    fn is_cancelled(&self) -> bool {
        self.0()
    }
}
