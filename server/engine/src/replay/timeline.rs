//! The parsed files and the catalogs that are kept of a history.

use std::ffi::OsString;
use std::sync::Arc;

use forewarn_base::{Direction, Snapshot};
use forewarn_host::Buffers;
use forewarn_migrations::History;
use forewarn_schema::{Catalog, Environment, NameChange};
use rustc_hash::FxHashMap;

use super::apply;
use crate::source::{Gap, Source};
use crate::track::{Start, Track};

/// A catalog is kept after every so many migrations, and the others are replayed when asked for.
const KEPT_EVERY: usize = 16;
/// These are kept too: enough for those around a few open files.
const RECENT_CATALOGS: usize = 8;
/// A longer file takes too long to replay again.
const SHORT_FILE_BYTES: usize = 4096;

/// What is kept of one history between requests.
#[derive(Clone, Default)]
pub(crate) struct Timeline {
    /// What `sources` were split under: a side file or another tool can move their sections.
    pub(super) split_under: Option<(u64, History)>,
    pub(super) sources: FxHashMap<OsString, Arc<Source>>,
    /// Sources from before the last such change, whose parse may still serve.
    pub(super) spares: FxHashMap<OsString, Arc<Source>>,
    pub(super) origin: Option<Origin>,
    pub(super) checkpoints: Vec<Checkpoint>,
    /// The checkpoints whose catalogs were made last, oldest first.
    recent: Vec<usize>,
    /// How many checkpoints are known to match the files.
    pub(super) current: usize,
    /// The editor's texts that they match, if they were last compared with an overlay.
    pub(super) buffers: Option<Buffers>,
}

#[derive(Clone)]
pub(super) struct Origin {
    inputs: (Environment, Start, Option<Arc<str>>),
    catalog: Catalog,
    pub(super) gap: Option<Gap>,
}

#[derive(Clone)]
pub(super) struct Checkpoint {
    pub(super) source: Arc<Source>,
    after: Option<Catalog>,
    /// Its catalog will be asked for again, or is costly to restore.
    pub(super) is_pinned: bool,
    pub(super) gap: Option<Gap>,
    /// Known once it has been judged.
    pub(super) name_changes: Option<Vec<NameChange>>,
}

impl Timeline {
    /// The migration at `index` has changed, so no later checkpoint holds.
    pub(super) fn replace_from(&mut self, index: usize, source: Arc<Source>, gap: Option<Gap>) {
        self.checkpoints.truncate(index);
        self.current = index;
        let is_short = source.text.as_ref().is_none_or(|it| it.len() < SHORT_FILE_BYTES);
        let is_pinned = index.is_multiple_of(KEPT_EVERY) || source.is_code() || !is_short;
        self.checkpoints.push(Checkpoint {
            source,
            after: None,
            is_pinned,
            gap,
            name_changes: None,
        });
    }

    /// From the nearest one that is kept. The checkpoints before `index` must be current.
    pub(super) fn catalog_before(&mut self, index: usize, origin: &Catalog) -> Catalog {
        let mut passed = self.checkpoints[..index].iter().enumerate().rev();
        let kept = passed.find_map(|(at, it)| Some((at + 1, it.after.clone()?)));
        let (from, mut catalog) = kept.unwrap_or_else(|| (0, origin.clone()));
        for at in from..index {
            // A gap is in the checkpoint already.
            drop(apply(&mut catalog, &self.checkpoints[at].source, Direction::Up, false));
            self.keep(at, catalog.clone());
        }
        catalog
    }

    /// Gives a checkpoint its catalog, which takes the place of one that was used long ago.
    pub(super) fn keep(&mut self, index: usize, catalog: Catalog) {
        self.checkpoints[index].after.get_or_insert(catalog);
        self.recent.retain(|it| *it != index);
        self.recent.push(index);
        if self.recent.len() > RECENT_CATALOGS {
            let oldest = self.checkpoints.get_mut(self.recent.remove(0));
            oldest.filter(|it| !it.is_pinned).into_iter().for_each(|it| it.after = None);
        }
    }

    /// For another view of the disk. It shares each parse and checkpoint that holds there too.
    pub(crate) fn lend(&self) -> Self {
        Self { split_under: None, ..self.clone() }
    }

    /// The catalog before the first migration. If that has changed, no checkpoint holds.
    pub(super) fn start(&mut self, files: &dyn Snapshot, track: &Track) -> Catalog {
        let dump = match &track.start {
            Start::Dump(path) => Some(Source::whole(files, track, path)),
            Start::Empty | Start::Unknown => None,
        };
        let text = dump.as_ref().and_then(|source| source.text.clone());
        let inputs = (track.environment(), track.start.clone(), text);
        if let Some(origin) = self.origin.as_ref().filter(|origin| origin.inputs == inputs) {
            return origin.catalog.clone();
        }
        let mut catalog = Catalog::new(&inputs.0);
        if track.start == Start::Unknown {
            catalog.pass_opaque(&track.history.dir.as_path().into(), None);
        }
        let gap = dump.and_then(|source| apply(&mut catalog, &source, Direction::Up, false).err());
        (self.checkpoints, self.current) = (Vec::new(), 0);
        self.origin = Some(Origin { inputs, catalog: catalog.clone(), gap });
        catalog
    }
}
