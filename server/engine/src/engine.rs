//! The state that outlives a request: buffers, the disk as last seen, and caches.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};

use forewarn_base::Snapshot;
use forewarn_host::{Buffers, Disk, Overlay};
use forewarn_migrations::History;

use crate::code::{Background, Codebases};
use crate::comparison::Comparisons;
use crate::editor::Role;
use crate::error::guard;
use crate::lock::lock;
use crate::monitor::Unwatched;
use crate::replay::{Replay, Timeline};
use crate::track::Track;
use crate::typing::{Typing, is_code, is_setting};
use crate::{Command, Error, Monitor, Reply};

/// Serves any number of projects: each file's project is found by walking up from it.
///
/// Every method but `set_buffer` and `close_buffer` may block on the disk, git or analysis.
#[derive(Default)]
pub struct Engine {
    disk: Disk,
    buffers: Mutex<Buffers>,
    caches: Mutex<Caches>,
    pub(crate) code: Arc<Codebases>,
    pub(crate) background: Background,
}

#[derive(Default)]
pub(crate) struct Caches {
    /// The open files that `roles` and `histories` were found with. A keystroke in SQL or code does
    /// not redo detection, so only the texts of settings are here.
    open: Vec<(PathBuf, Option<Arc<str>>)>,
    typing: Typing,
    pub(crate) epoch: u64,
    pub(crate) roles: HashMap<PathBuf, Arc<Role>>,
    /// By project root and config file.
    pub(crate) histories: HashMap<(PathBuf, PathBuf), Vec<History>>,
    pub(crate) comparisons: Comparisons,
    timelines: HashMap<PathBuf, Timeline>,
    /// The disk changed, and `refresh` has yet to say so.
    unreported_change: bool,
}

/// One request's view: files that hold still, and the caches.
pub(crate) struct Session<'a> {
    pub(crate) files: Overlay<'a>,
    pub(crate) caches: MutexGuard<'a, Caches>,
    pub(crate) code: &'a Codebases,
}

impl Engine {
    pub fn new() -> Self {
        Self::default()
    }

    /// One that sees the disk as it would be after some files are written, and others deleted.
    pub(crate) fn supposing(written: Buffers, deleted: Vec<PathBuf>) -> Self {
        Self { disk: Disk::without(deleted), buffers: written.into(), ..Self::default() }
    }

    /// Lays an editor's text over the disk. Never waits for analysis.
    pub fn set_buffer(&self, path: &Path, text: Arc<str>) {
        self.buffers().insert(path.to_owned(), text);
    }

    pub fn close_buffer(&self, path: &Path) {
        self.buffers().remove(path);
    }

    /// The text that ranges in this file count bytes of: its buffer, or else the disk's.
    pub fn text(&self, path: &Path) -> Option<Arc<str>> {
        let buffer = self.buffers().get(path).cloned();
        buffer.or_else(|| self.disk.text(path).ok())
    }

    /// Looks, by `stat` alone, for changes to whatever was read from the disk or from git, and
    /// forgets what is stale. If it returns true, ask again for every open file's findings.
    pub fn refresh(&self) -> bool {
        let mut session = self.session();
        session.catch_up();
        let Caches { typing, roles, .. } = &mut *session.caches;
        let has_paused = typing.has_paused(&session.files, roles);
        if has_paused {
            session.caches.roles.clear();
            session.caches.histories.clear();
        }
        std::mem::take(&mut session.caches.unreported_change) || has_paused
    }

    /// Runs a command on the disk as it is now. Relative paths, in and out, start at `cwd`.
    pub fn run(&self, cwd: &Path, command: &Command) -> Result<Reply, Error> {
        self.run_monitored(cwd, command, &Unwatched)
    }

    /// Like `run`, with progress and cancelling. Other requests are served while a tool runs.
    pub fn run_monitored(
        &self,
        cwd: &Path,
        command: &Command,
        monitor: &dyn Monitor,
    ) -> Result<Reply, Error> {
        if monitor.is_cancelled() {
            return Err(Error("cancelled, so nothing was done".into()));
        }
        let reply = guard(|| command.run(self, cwd, monitor));
        let bug =
            |panic| Error(format!("Forewarn hit a bug of its own; please report it: {panic}"));
        reply.map_err(bug)?
    }

    /// A session on the disk as it is now. It holds the caches, so drop it before any long wait.
    pub(crate) fn fresh_session(&self) -> Session<'_> {
        let mut session = self.session();
        session.catch_up();
        session
    }

    pub(crate) fn session(&self) -> Session<'_> {
        let mut caches = self.caches.lock().unwrap_or_else(|poisoned| {
            // A panic may have left them half-changed.
            self.caches.clear_poison();
            let mut caches = poisoned.into_inner();
            *caches = Caches::default();
            caches
        });
        let buffers = self.buffers().clone();
        let open = buffers.iter().filter(|(it, _)| is_sql(it) || is_code(it) || is_setting(it));
        let open = open.map(|(path, text)| (path.clone(), is_setting(path).then(|| text.clone())));
        let open: Vec<(PathBuf, Option<Arc<str>>)> = open.collect();
        if caches.open != open {
            caches.open = open;
            caches.forget_detection();
        }
        Session { files: Overlay { disk: &self.disk, buffers }, caches, code: &self.code }
    }

    /// One with the same buffers and index, but its own caches, for work that takes long. They
    /// start with what has been parsed and replayed here, so call it with no session held.
    pub(crate) fn twin(&self) -> Self {
        let lent = |(dir, timeline): (&PathBuf, &Timeline)| (dir.clone(), timeline.lend());
        let timelines = self.session().caches.timelines.iter().map(lent).collect();
        let (buffers, caches) = (self.buffers().clone(), Caches { timelines, ..Caches::default() });
        Self {
            buffers: buffers.into(),
            caches: caches.into(),
            code: self.code.clone(),
            ..Self::default()
        }
    }

    /// Frees it on another thread, as a long history's parses take a while. Failing that, on this.
    pub(crate) fn discard(self) {
        drop(std::thread::Builder::new().stack_size(crate::STACK_BYTES).spawn(|| drop(self)));
    }

    pub(crate) fn buffers(&self) -> MutexGuard<'_, Buffers> {
        lock(&self.buffers)
    }
}

impl Caches {
    fn forget_detection(&mut self) {
        self.epoch += 1;
        self.roles.clear();
        self.histories.clear();
    }
}

impl Session<'_> {
    pub(crate) fn replay<'a>(&'a mut self, track: &'a Track) -> Replay<'a> {
        let epoch = self.caches.epoch;
        let timeline = self.caches.timelines.entry(track.history.dir.clone()).or_default();
        Replay::over(&self.files, track, timeline, epoch)
    }

    pub(crate) fn catch_up(&mut self) {
        if self.files.disk.refresh() {
            self.caches.forget_detection();
            self.caches.comparisons = Comparisons::default();
            self.caches.timelines.retain(|dir, _| self.files.exists(dir));
            self.caches.unreported_change = true;
        }
    }
}

pub(crate) fn is_sql(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["sql", "psql", "pgsql", "mysql", "ddl"].iter().any(|it| extension.eq_ignore_ascii_case(it))
}
