//! Files that other threads read and parse while a replay is on its way to them.

use std::ffi::OsStr;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use forewarn_base::{Direction, Snapshot};
use rustc_hash::FxHashMap;

use crate::pools::other_cores;
use crate::source::Source;
use crate::track::Track;

pub(super) struct Ahead<'a> {
    files: &'a dyn Snapshot,
    track: &'a Track,
    /// In the order in which the replay needs them.
    jobs: Vec<Job<'a>>,
    by_path: FxHashMap<&'a OsStr, usize>,
    /// The first job that no thread has taken.
    next: AtomicUsize,
}

struct Job<'a> {
    /// Of its migration.
    index: usize,
    path: &'a Path,
    /// The directions that will be run, and whether each is judged.
    parts: Vec<(Direction, bool)>,
    source: OnceLock<Arc<Source>>,
}

impl<'a> Ahead<'a> {
    pub(super) fn new(files: &'a dyn Snapshot, track: &'a Track) -> Self {
        let (jobs, by_path, next) = Default::default();
        Self { files, track, jobs, by_path, next }
    }

    pub(super) fn add(&mut self, index: usize, path: &'a Path, part: (Direction, bool)) {
        let at = *self.by_path.entry(path.as_os_str()).or_insert(self.jobs.len());
        if at == self.jobs.len() {
            self.jobs.push(Job { index, path, parts: Vec::new(), source: OnceLock::new() });
        }
        self.jobs[at].parts.push(part);
    }

    /// Has the other cores work through the jobs for as long as `work` runs on this one.
    pub(super) fn during<T>(&self, work: impl FnOnce() -> T) -> T {
        // One file is not worth starting a thread.
        let Some(pool) = (self.jobs.len() > 1).then(other_cores).flatten() else {
            return work();
        };
        pool.in_place_scope(|scope| {
            for _ in 0..pool.current_num_threads() {
                scope.spawn(|_| while self.do_next() {});
            }
            let result = work();
            self.next.store(self.jobs.len(), Ordering::Relaxed);
            result
        })
    }

    /// Nothing if the file is not among the jobs. Rather than wait for it, this does later ones.
    pub(super) fn source(&self, path: &Path) -> Option<Arc<Source>> {
        let job = &self.jobs[*self.by_path.get(path.as_os_str())?];
        while job.source.get().is_none() && self.do_next() {}
        Some(self.done(job).clone())
    }

    fn do_next(&self) -> bool {
        self.jobs.get(self.next.fetch_add(1, Ordering::Relaxed)).map(|it| self.done(it)).is_some()
    }

    fn done<'j>(&self, job: &'j Job<'_>) -> &'j Arc<Source> {
        job.source.get_or_init(|| {
            let source = Source::of(self.files, self.track, job.index, job.path);
            for &(direction, is_judged) in &job.parts {
                source.prepare(direction, self.track.history.target.filter(|_| is_judged));
            }
            source.into()
        })
    }
}
