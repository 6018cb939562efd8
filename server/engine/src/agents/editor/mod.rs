//! The gate as the person sees it in an editor: the skills that a file requires of them, and the
//! refusals that agents have met. It follows the saved config, as hooks do, and writes nothing.

mod added;
mod journal;
mod needs;
mod notices;
mod refusals;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};

use forewarn_base::{Finding, Severity, Snapshot};
use forewarn_gate::policy::Mode;
use forewarn_host::{Disk, now};
use forewarn_schema::Rule;
use serde_json::{Value, json};

use self::journal::Journal;
use self::needs::Needs;
use self::notices::Announcer;
use self::refusals::Refusal;
use super::{Site, bypass};
use crate::lock::lock;
use crate::rules::gate::AGENT_REFUSED;

/// It has its own lock and view of the disk, so that agents' work never costs a replay.
pub struct Gating {
    disk: Disk,
    /// Milliseconds since 1970.
    started: i64,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// By each folder that was asked about. Folders with one config share one.
    gates: HashMap<PathBuf, Arc<Gate>>,
    /// By the project's top.
    journals: BTreeMap<PathBuf, Journal>,
    needs: Needs,
    /// Those that are shown, newest first.
    refusals: Vec<Refusal>,
    announcer: Announcer,
}

struct Gate {
    site: Site,
    mode: Mode,
}

/// A finding of the gate's, and what the person can do about it.
pub struct Remark {
    pub finding: Finding,
    pub remedies: Vec<Remedy>,
}

/// A command of the table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remedy {
    pub title: String,
    pub command: &'static str,
    pub arguments: Value,
}

/// A refusal that is about no open file.
pub struct Notice {
    pub refusal: i64,
    /// One line of plain text.
    pub message: String,
    pub remedies: Vec<Remedy>,
}

/// What has changed since the last look.
#[derive(Default)]
pub struct News {
    /// The files whose remarks may have changed, open or not.
    pub files: Vec<PathBuf>,
    /// `covers` may now answer otherwise.
    pub may_cover_more: bool,
    pub notice: Option<Notice>,
}

impl Default for Gating {
    fn default() -> Self {
        Self { disk: Disk::default(), started: now(), state: Mutex::default() }
    }
}

impl Gating {
    /// Catches up with the projects of these workspace folders and open files. While nothing
    /// changes, it costs `stat` calls and one query.
    pub fn look(&self, roots: &[PathBuf], open: &[PathBuf]) -> News {
        let (mut state, now) = (self.state(), now());
        let disk_changed = self.disk.refresh();
        if disk_changed {
            state.gates.clear();
        }
        let dirs =
            roots.iter().map(PathBuf::as_path).chain(open.iter().filter_map(|it| it.parent()));
        let tops: BTreeSet<PathBuf> =
            dirs.map(|dir| state.gate(&self.disk, dir).site.root.clone()).collect();
        // A refusal stays in sight when the last file of its project is closed.
        let State { journals, refusals, .. } = &mut *state;
        journals.retain(|top, _| tops.contains(top) || refusals.iter().any(|it| it.top == *top));
        for top in tops {
            journals.entry(top).or_default();
        }
        let loads_changed =
            journals.iter_mut().fold(false, |any, (top, it)| it.catch_up(top) | any);
        state.needs.keep(open, disk_changed, loads_changed);

        let fresh = state.shown_refusals(&self.disk, self.started, now);
        let old = std::mem::replace(&mut state.refusals, fresh);
        let State { refusals, announcer, .. } = &mut *state;
        let refusals_changed = old != *refusals;
        let mut files: BTreeSet<&PathBuf> = BTreeSet::new();
        if disk_changed || refusals_changed {
            files.extend(old.iter().chain(&*refusals).flat_map(|it| &it.files));
        }
        if disk_changed || loads_changed {
            files.extend(open);
        }
        News {
            files: files.into_iter().cloned().collect(),
            may_cover_more: disk_changed || refusals_changed,
            notice: announcer.next(refusals, open, now),
        }
    }

    /// Whether the gate may have something to say of this file, whatever is typed in it.
    pub fn covers(&self, path: &Path) -> bool {
        let mut state = self.state();
        let gate = state.gate(&self.disk, path.parent().unwrap_or(path));
        needs::reach(&self.disk, &gate, path).is_some()
            || state.refusals.iter().any(|it| it.files.contains(path))
    }

    /// Whether an editor may have opened it for the gate alone.
    pub fn is_guest_in(&self, path: &Path) -> bool {
        !crate::engine::is_sql(path) && !path.ends_with(crate::CONFIG_FILE) && self.covers(path)
    }

    /// `buffer` is the text of a file that is open.
    pub fn remarks(&self, path: &Path, buffer: Option<&str>) -> Vec<Remark> {
        let mut state = self.state();
        let gate = state.gate(&self.disk, path.parent().unwrap_or(path));
        let State { journals, needs, refusals, .. } = &mut *state;
        let top = &gate.site.root;
        let journal = journals.entry(top.clone()).or_insert_with(|| Journal::of(top));
        let unmet = buffer.and_then(|text| needs.remark(&self.disk, &gate, journal, path, text));
        let refused = refusals.iter().filter(|it| it.files.contains(path));
        unmet.into_iter().chain(refused.map(|it| it.remark(path, buffer))).collect()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }
}

impl State {
    fn gate(&mut self, files: &dyn Snapshot, dir: &Path) -> Arc<Gate> {
        if let Some(gate) = self.gates.get(dir) {
            return gate.clone();
        }
        let site = Site::around(files, dir);
        let is_same = |it: &&Arc<Gate>| {
            (&it.site.root, &it.site.config.path) == (&site.root, &site.config.path)
        };
        let known = self.gates.values().find(is_same).cloned();
        let gate = known.unwrap_or_else(|| Arc::new(Gate::new(files, site)));
        self.gates.insert(dir.to_owned(), gate.clone());
        gate
    }

    fn shown_refusals(&mut self, disk: &Disk, started: i64, now: i64) -> Vec<Refusal> {
        let all = self.journals.values().flat_map(|it| it.live_refusals(started, now));
        let mut all: Vec<Refusal> = all.cloned().collect();
        all.retain_mut(|refusal| {
            let dir = refusal.files.first().and_then(|it| it.parent()).unwrap_or(&refusal.top);
            let gate = self.gate(disk, dir);
            let Some(severity) = gate.severity(&AGENT_REFUSED) else { return false };
            (refusal.severity, refusal.folder) = (severity, gate.folder().to_owned());
            true
        });
        all.sort_by_key(|it| std::cmp::Reverse((it.at, it.id)));
        all
    }
}

impl Gate {
    fn new(files: &dyn Snapshot, site: Site) -> Self {
        let mode = site.policy(files).mode;
        Self { site, mode }
    }

    /// None if the editor is to keep quiet. An error would read as "you may not".
    fn severity(&self, rule: &Rule) -> Option<Severity> {
        let stated = self.site.config.severity(rule.id, rule.kind, rule.severity)?;
        let is_quiet = self.mode == Mode::Audit || bypass().is_some();
        (!is_quiet).then_some(stated.min(Severity::Warning))
    }

    /// Where skills are looked for, and commands are run.
    fn folder(&self) -> &Path {
        let own = self.site.config.dir().filter(|it| it.starts_with(&self.site.root));
        own.unwrap_or(&self.site.root)
    }
}

impl Remedy {
    fn load(skill: &str, folder: &Path) -> Self {
        let arguments = json!({"name": skill, "folder": folder.to_string_lossy()});
        let title = format!("Load required skill: {skill}");
        Self { title, command: "forewarn.loadSkill", arguments }
    }
}
