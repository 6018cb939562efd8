//! Which runs start, and which are cancelled.
//!
//! Each open file wants a run of each of its linters. A run that is wanted, and not up to date,
//! starts when there is room. An event only marks runs as outdated.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant, SystemTime};

use forewarn_base::Snapshot;
use forewarn_host::{Disk, was_written_since};
use forewarn_lint::{Linter, Trouble};

use super::notices::Notices;
use super::projects::{Projects, Setup};
use super::results::Results;
use super::rewrite::buffer;
use super::{Event, Id, Job, Key, Outcome, Setting, Step, id, lock};
use crate::Trust;

/// The pause in typing, or between saves, after which a linter starts.
const DEBOUNCE: Duration = Duration::from_millis(200);

/// Each kind has places of its own, so that a slow type checker never holds up a keystroke's run.
const BUFFER_RUNS: usize = 4;
const PROJECT_RUNS: usize = 2;

/// How often the disk and the trust list are looked at, held to one part in `POLL_SHARE` of the time.
const POLL_INTERVAL: Duration = Duration::from_secs(1);
const POLL_SHARE: u32 = 20;

/// How often an unavailable linter is tried again. What it lacks may be a plugin, which no look finds.
const RETRY: Duration = Duration::from_secs(30);

#[derive(Default)]
pub(super) struct Schedule {
    setting: Setting,
    open: BTreeMap<PathBuf, Arc<str>>,
    used: HashMap<Id, Used>,
    up_to_date: HashSet<Key>,
    not_before: HashMap<Key, Instant>,
    /// When each linter last began to read the saved files.
    last_read: HashMap<Id, SystemTime>,
    /// With the flag that cancels each. It keeps its place until its processes have gone.
    running: HashMap<Key, Arc<AtomicBool>>,
    /// The saved texts of the files that are open or have problems, for changes made elsewhere.
    saved: BTreeMap<PathBuf, Option<Arc<str>>>,
    disk: Disk,
    next_poll: Option<Instant>,
    notices: Notices,
    asked: HashSet<PathBuf>,
    step: Step,
}

struct Used {
    linter: Linter,
    setup: Setup,
    is_allowed: bool,
}

impl Schedule {
    pub(super) fn step(
        &mut self,
        setting: &Setting,
        projects: &mut Projects,
        results: &Mutex<Results>,
        events: Vec<Event>,
    ) -> Step {
        if self.setting != *setting {
            (self.setting, self.next_poll) = (setting.clone(), None);
            projects.forget();
        }
        events.into_iter().for_each(|event| self.note(event, results));
        if self.next_poll.is_none_or(|it| it <= Instant::now()) {
            let started = Instant::now();
            self.disk.refresh();
            projects.refresh();
            self.review(projects, results);
            self.next_poll = Some(started + POLL_INTERVAL.max(started.elapsed() * POLL_SHARE));
        }
        let wanted = self.wanted(projects, results);
        self.watch(results);
        self.drop_unwanted(&wanted, results);
        self.start(wanted);
        let poll = self.next_poll.filter(|_| !self.open.is_empty() || !self.saved.is_empty());
        let next = self.not_before.values().copied().chain(poll).min();
        Step { next, ..std::mem::take(&mut self.step) }
    }

    fn note(&mut self, event: Event, results: &Mutex<Results>) {
        match event {
            Event::Edited(path, text) => match self.open.insert(path.clone(), text) {
                Some(_) => self.outdate(|key| key.buffer.as_ref() == Some(&path), DEBOUNCE),
                None => self.opened(&path),
            },
            Event::Saved(path) => {
                // Those that failed get another try.
                let failed = |key: &Key| !lock(results).has(key);
                let busy: HashSet<Key> = self.running.keys().cloned().collect();
                let is_own = |key: &Key| key.buffer.as_ref() == Some(&path) && !busy.contains(key);
                self.outdate(|key| is_own(key) && failed(key), DEBOUNCE);
                self.outdate_saved(&path);
                self.saved.remove(&path);
                self.next_poll = None;
            }
            Event::Closed(path) => {
                self.open.remove(&path);
                // It would otherwise keep, and poll, every file that was ever open.
                self.disk = Disk::default();
                let is_own = |key: &Key| key.buffer.as_ref() == Some(&path);
                self.outdate(is_own, Duration::ZERO);
                self.step.changed.extend(lock(results).remove(is_own));
            }
            Event::Ended(outcome) => self.take(*outcome, results),
            Event::LookAround => self.next_poll = None,
        }
    }

    /// A closed file with no problems is not watched, so it may have changed unseen.
    fn opened(&mut self, path: &Path) {
        let readers = self.used.iter().filter(|(_, used)| used.linter.covers(path));
        let earliest = readers.filter_map(|(id, _)| self.last_read.get(id)).min();
        if earliest.is_some_and(|time| was_written_since(path, *time)) {
            self.outdate_saved(path);
        }
        self.next_poll = None;
    }

    fn take(&mut self, Outcome { job, result }: Outcome, results: &Mutex<Results>) {
        self.running.remove(&job.key);
        let files = match result {
            _ if job.is_outdated.load(Ordering::Relaxed) => return,
            Err(Trouble::Cancelled) => return,
            Ok(problems) => {
                self.notices.worked(job.name());
                lock(results).put(&job.key, &job.linter, job.buffer, problems)
            }
            Err(trouble) => {
                if matches!(trouble, Trouble::Unavailable(_)) {
                    self.outdate(|key| *key == job.key, RETRY);
                }
                self.step.warnings.extend(self.notices.unless_told(job.name(), &trouble));
                lock(results).remove(|it| *it == job.key)
            }
        };
        self.step.changed.extend(files);
    }

    fn outdate(&mut self, is_meant: impl Fn(&Key) -> bool, wait: Duration) {
        let known = self.up_to_date.iter().chain(self.not_before.keys());
        for key in known.filter(|it| is_meant(it)).cloned().collect::<Vec<Key>>() {
            self.up_to_date.remove(&key);
            if let Some(flag) = self.running.get(&key) {
                flag.store(true, Ordering::Relaxed);
            }
            self.not_before.insert(key, Instant::now() + wait);
        }
    }

    fn outdate_saved(&mut self, path: &Path) {
        let readers = self.used.iter().filter(|(_, used)| used.linter.covers(path));
        let readers: HashSet<Id> = readers.map(|(id, _)| id.clone()).collect();
        self.outdate(|key| key.buffer.is_none() && readers.contains(&key.linter), DEBOUNCE);
    }

    /// Catches up with each linter's config, program and trust.
    fn review(&mut self, projects: &mut Projects, results: &Mutex<Results>) {
        for (id, old) in std::mem::take(&mut self.used) {
            let setting = &self.setting;
            let is_wanted = |it: &Linter| setting.wants(it);
            let new = projects.current(&old.linter).filter(is_wanted).map(|linter| Used {
                setup: projects.setup(&linter),
                is_allowed: setting.allows(&linter),
                linter,
            });
            let goes_on = new.as_ref().is_some_and(|it| it.is_allowed);
            if !goes_on || new.as_ref().is_some_and(|it| it.setup != old.setup) {
                self.outdate(|key| key.linter == id, Duration::ZERO);
                self.notices.forget(&id.0);
            }
            if !goes_on {
                self.step.changed.extend(lock(results).remove(|key| key.linter == id));
            }
            self.used.extend(new.map(|used| (id, used)));
        }
    }

    fn wanted(&mut self, projects: &mut Projects, results: &Mutex<Results>) -> BTreeSet<Key> {
        let (mut wanted, mut covered) = (BTreeSet::new(), BTreeSet::new());
        for path in self.open.keys().cloned().collect::<Vec<PathBuf>>() {
            for linter in projects.linters_for(&self.setting, &path) {
                covered.insert(path.clone());
                let is_allowed = match self.used.get(&id(&linter)) {
                    Some(used) => used.is_allowed,
                    None => self.meet(&linter, projects),
                };
                if is_allowed {
                    self.step.formatted.extend(linter.tool.can_format().then(|| path.clone()));
                    let buffer = linter.tool.declaration().reads_buffers.then(|| path.clone());
                    wanted.insert(Key { linter: id(&linter), buffer });
                }
            }
        }
        lock(results).covered = covered;
        wanted
    }

    /// Tells whether a linter that is wanted for the first time may run.
    fn meet(&mut self, linter: &Linter, projects: &mut Projects) -> bool {
        let trust = self.setting.trust(linter);
        let is_allowed = trust.as_ref().is_ok_and(|it| it.decision == Some(true));
        match trust {
            Ok(Trust { decision: Some(_), .. }) => {}
            _ if !self.asked.insert(linter.root.clone()) => {}
            Ok(trust) => self.step.questions.push((trust, linter.name.clone())),
            Err(error) => self.step.warnings.push(format!("No linter is run, since {error}.")),
        }
        let (setup, linter) = (projects.setup(linter), linter.clone());
        self.used.insert(id(&linter), Used { linter, setup, is_allowed });
        is_allowed
    }

    /// A change that was made elsewhere, as by git, counts as a save.
    fn watch(&mut self, results: &Mutex<Results>) {
        let listed = lock(results).listed();
        let watched = listed.iter().chain(self.open.keys().filter(|_| !self.used.is_empty()));
        let now: BTreeMap<PathBuf, Option<Arc<str>>> =
            watched.map(|path| (path.clone(), self.disk.text(path).ok())).collect();
        let before = std::mem::replace(&mut self.saved, now.clone());
        for (path, text) in &now {
            if before.get(path).is_some_and(|old| old != text) {
                self.outdate_saved(path);
            }
        }
        let closed = now.into_iter().filter(|(path, _)| !self.open.contains_key(path));
        let closed: BTreeMap<_, _> = closed.filter_map(|(path, it)| Some((path, it?))).collect();
        let before = std::mem::replace(&mut lock(results).closed, closed.clone());
        let differs = |path: &&PathBuf| before.get(*path) != closed.get(*path);
        self.step.changed.extend(before.keys().chain(closed.keys()).filter(differs).cloned());
    }

    /// What was found in saved files outlives the last buffer while it holds, but a run does not.
    fn drop_unwanted(&mut self, wanted: &BTreeSet<Key>, results: &Mutex<Results>) {
        let running: HashSet<Key> = self.running.keys().cloned().collect();
        let is_dropped = |key: &Key| key.buffer.is_some() && !wanted.contains(key);
        let is_stopped = |key: &Key| running.contains(key) && !wanted.contains(key);
        self.outdate(|key| is_dropped(key) || is_stopped(key), Duration::ZERO);
        let is_stale = |key: &Key| !wanted.contains(key) && !self.up_to_date.contains(key);
        self.step.changed.extend(lock(results).remove(is_stale));
    }

    fn start(&mut self, wanted: BTreeSet<Key>) {
        let now = Instant::now();
        self.not_before.retain(|_, time| *time > now);
        for key in wanted {
            let places = if key.buffer.is_some() { BUFFER_RUNS } else { PROJECT_RUNS };
            let alike = |other: &&Key| other.buffer.is_some() == key.buffer.is_some();
            let linter = &self.used[&key.linter].linter;
            let must_wait = self.up_to_date.contains(&key)
                || self.not_before.contains_key(&key)
                || self.running.contains_key(&key)
                || self.running.keys().filter(alike).count() >= places;
            // Trust may have been taken back since the last look.
            if must_wait || !self.setting.allows(linter) {
                continue;
            }
            let is_outdated = Arc::new(AtomicBool::new(false));
            let buffer = key.buffer.as_ref().map(|path| buffer(path, &self.open[path]));
            self.last_read.extend(buffer.is_none().then(|| (id(linter), SystemTime::now())));
            self.running.insert(key.clone(), is_outdated.clone());
            self.up_to_date.insert(key.clone());
            self.step.jobs.push(Job { key, linter: linter.clone(), buffer, is_outdated });
        }
    }
}
