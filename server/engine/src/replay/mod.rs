//! Replaying a history, with checkpoints so that an edit costs one file.

mod ahead;
mod timeline;

use std::path::Path;
use std::sync::Arc;

use forewarn_base::{Direction, Finding, Kind, Sifted, Snapshot};
use forewarn_host::Overlay;
use forewarn_schema::{Catalog, NameChange, Outcome, Replayed};

use self::ahead::Ahead;
use self::timeline::Origin;
pub(crate) use self::timeline::Timeline;
use crate::error::guard;
use crate::ignore::Sieve;
use crate::source::{Gap, Part, Source};
use crate::track::{Start, Track};

/// One file's part, and what it did.
pub(crate) struct Ran {
    pub(crate) source: Arc<Source>,
    /// Nothing if the file has no such part.
    result: Result<Option<Replayed>, Gap>,
}

impl Ran {
    /// Asks the part's result for a list, such as its findings.
    pub(crate) fn read<T>(&self, list: impl Fn(&Replayed) -> Vec<T>) -> Result<Vec<T>, Gap> {
        match &self.result {
            Ok(Some(replayed)) => guard(|| list(replayed)).map_err(Gap::Panic),
            Ok(None) => Ok(Vec::new()),
            Err(gap) => Err(gap.clone()),
        }
    }

    fn findings(&self, sieve: &Sieve<'_>) -> Vec<Finding> {
        let unanalysed =
            |gap: Gap| vec![gap.finding(&self.source.path, self.source.text.as_deref())];
        self.read(|it| it.findings_without(&|rule| sieve.is_blind_to(rule)))
            .unwrap_or_else(unanalysed)
    }
}

/// A timeline, brought up to date with one snapshot as far as it is asked about.
pub(crate) struct Replay<'a> {
    files: &'a dyn Snapshot,
    track: &'a Track,
    timeline: &'a mut Timeline,
    origin: Catalog,
    /// How many migrations it has been asked to pass.
    reached: usize,
    ahead: Option<Arc<Ahead<'a>>>,
}

impl<'a> Replay<'a> {
    /// `epoch` changes whenever anything but the unsaved text of SQL or code does.
    pub(crate) fn new(
        files: &'a dyn Snapshot,
        track: &'a Track,
        timeline: &'a mut Timeline,
        epoch: u64,
    ) -> Self {
        (timeline.current, timeline.buffers) = (0, None);
        Self::going_on(files, track, timeline, epoch)
    }

    /// Within an epoch only buffers change, so no checkpoint before the first edited one is compared.
    pub(crate) fn over(
        files: &'a Overlay<'_>,
        track: &'a Track,
        timeline: &'a mut Timeline,
        epoch: u64,
    ) -> Self {
        let (now, before) = (&files.buffers, timeline.buffers.replace(files.buffers.clone()));
        let first_edited = before.map_or(Some(0), |before| {
            let edited =
                now.keys().chain(before.keys()).filter(|it| now.get(*it) != before.get(*it));
            edited.filter_map(|it| track.history.position(it)).min()
        });
        timeline.current = timeline.current.min(first_edited.unwrap_or(usize::MAX));
        Self::going_on(files, track, timeline, epoch)
    }

    fn going_on(
        files: &'a dyn Snapshot,
        track: &'a Track,
        timeline: &'a mut Timeline,
        epoch: u64,
    ) -> Self {
        if !timeline.split_under.as_ref().is_some_and(|it| it.0 == epoch && it.1 == track.history) {
            timeline.split_under = Some((epoch, track.history.clone()));
            timeline.spares.extend(timeline.sources.drain());
            timeline.spares.retain(|path, _| files.exists(Path::new(path)));
            timeline.current = 0;
        }
        let origin = timeline.start(files, track);
        Self { files, track, timeline, origin, reached: 0, ahead: None }
    }

    /// The catalog before the migration at `index`; past the last one, the final catalog.
    pub(crate) fn before(&mut self, index: usize) -> Catalog {
        self.reach(index);
        self.timeline.catalog_before(index, &self.origin)
    }

    /// Brings the checkpoints before `index` up to date.
    fn reach(&mut self, index: usize) {
        if self.timeline.current < index {
            self.reading_ahead(index, &[], false, |replay| {
                for at in replay.timeline.current..index {
                    let source = replay.up(at);
                    if replay.is_checkpointed(at, &source) {
                        replay.timeline.current += 1;
                    } else {
                        replay.run(at, false);
                    }
                }
            });
        }
        self.reached = self.reached.max(index);
    }

    pub(crate) fn last(&mut self) -> Catalog {
        self.before(self.track.history.migrations.len())
    }

    /// Runs `work`, which judges these migrations in order, both ways if `with_down`.
    pub(crate) fn judging<T>(
        &mut self,
        indexes: &[usize],
        with_down: bool,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        self.reading_ahead(indexes.last().map_or(0, |last| last + 1), indexes, with_down, work)
    }

    /// Runs `work` while the files of the migrations before `end` are read, if they are new.
    fn reading_ahead<T>(
        &mut self,
        end: usize,
        judged: &[usize],
        with_down: bool,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        if self.ahead.is_some() {
            return work(self);
        }
        let (mut ahead, Timeline { sources, spares, current, .. }) =
            (Ahead::new(self.files, self.track), &*self.timeline);
        for at in judged.first().map_or(*current, |first| *first.min(current))..end {
            let migration = &self.track.history.migrations[at];
            let is_judged = judged.binary_search(&at).is_ok();
            let down = migration.down.as_ref().unwrap_or(&migration.up);
            let down = (is_judged && with_down).then_some((down, Direction::Down));
            for (path, direction) in [(&migration.up, Direction::Up)].into_iter().chain(down) {
                // Code is read anew whenever anything else has changed.
                let is_spare = spares.get(path.as_os_str()).is_some_and(|it| !it.is_code());
                if !is_spare && !sources.contains_key(path.as_os_str()) {
                    ahead.add(at, path, (direction, is_judged));
                }
            }
        }
        let ahead = self.ahead.insert(ahead.into()).clone();
        let result = ahead.during(|| work(self));
        self.ahead = None;
        result
    }

    pub(crate) fn run_up(&mut self, index: usize) -> Ran {
        self.run(index, true)
    }

    /// A migration that is not `judged` only moves the catalog on, and tells nothing.
    fn run(&mut self, index: usize, judged: bool) -> Ran {
        let before = self.before(index);
        let mut catalog = before.clone();
        let source = self.up(index);
        let result = apply(&mut catalog, &source, Direction::Up, judged);
        if !self.is_checkpointed(index, &source) {
            self.timeline.replace_from(index, source.clone(), result.as_ref().err().cloned());
        }
        self.timeline.keep(index, catalog);
        self.timeline.current = self.timeline.current.max(index + 1);
        self.reached = self.reached.max(index + 1);
        let ran = Ran { source, result };
        if judged {
            let changes = || ran.read(|it| it.name_changes(&before)).unwrap_or_default();
            self.timeline.checkpoints[index].name_changes.get_or_insert_with(changes);
        }
        ran
    }

    /// What the migration at `index` does to the names that code uses.
    pub(crate) fn name_changes(&mut self, index: usize) -> Vec<NameChange> {
        self.reach(index);
        let source = self.up(index);
        if !self.is_checkpointed(index, &source)
            || self.timeline.checkpoints[index].name_changes.is_none()
        {
            self.run_up(index);
        }
        self.timeline.checkpoints[index].name_changes.clone().unwrap_or_default()
    }

    pub(crate) fn all_name_changes(&mut self) -> Vec<NameChange> {
        let all: Vec<usize> = (0..self.track.history.migrations.len()).collect();
        self.judging(&all, false, |replay| {
            all.iter().flat_map(|&it| replay.name_changes(it)).collect()
        })
    }

    /// Runs the rollback on a copy of the catalog that the migration left.
    pub(crate) fn run_down(&mut self, index: usize) -> Ran {
        let source = self.down(index);
        let result = apply(&mut self.before(index + 1), &source, Direction::Down, true);
        Ran { source, result }
    }

    /// How the schema that a rollback left differs from the one before its migration.
    fn incomplete_down(&mut self, index: usize, ran: &Ran) -> Option<Finding> {
        let replayed = ran.result.as_ref().ok()?.as_ref()?;
        let (before, after) = (self.before(index), self.before(index + 1));
        let part = ran.source.part(Direction::Down, &after).ok()??;
        let compare = || replayed.incomplete_down(part.step(), &before, &after);
        guard(compare).unwrap_or_else(|it| Some(Gap::Panic(it).finding(&ran.source.path, None)))
    }

    /// What such a migration leaves is no state for its down to restore.
    fn up_always_fails(&mut self, index: usize) -> bool {
        let statements = self.run_up(index).read(Replayed::explain).unwrap_or_default();
        statements.iter().any(|it| it.outcome == Outcome::Fails)
    }

    /// The graded findings in one file of the migration at `index`, in the order of its text.
    pub(crate) fn findings(&mut self, index: usize, path: &Path) -> Sifted {
        let migration = &self.track.history.migrations[index];
        let (source, track) = (self.source(index, path), self.track);
        let sieve = Sieve::new(source.file(), &track.config, &track.squawk);
        let mut findings = Vec::new();
        if migration.up == path {
            findings.extend(self.run_up(index).findings(&sieve));
        }
        if migration.down.as_ref().unwrap_or(&migration.up) == path {
            let ran = self.run_down(index);
            let mut down = ran.findings(&sieve);
            let incomplete = self.incomplete_down(index, &ran);
            down.extend(incomplete.filter(|_| !self.up_always_fails(index)));
            // Where a tool reverses the same call, one finding on it is enough. That values which
            // are lost cannot fill a required column again is a part of the loss.
            let covers = |up: &Finding, down: &Finding| {
                up.kind == down.kind || (up.kind == Kind::DataLoss && down.rule == "rows-refused")
            };
            down.retain(|it| {
                !findings.iter().any(|up| up.location == it.location && covers(up, it))
            });
            findings.extend(down);
        }
        findings.sort_by_key(|finding| finding.location.range.start);
        // A file that cannot be read says so in both directions.
        findings.dedup();
        let sifted = sieve.sift_file(findings, track.judges_fully(path));
        if !sifted.reported.is_empty() {
            // Their fixes start from the catalogs around the migration.
            let around = self.timeline.checkpoints.iter_mut().take(index + 1).rev().take(2);
            around.for_each(|it| it.is_pinned = true);
        }
        sifted
    }

    /// The files replayed so far that were not analysed.
    pub(crate) fn gaps(&self) -> Vec<(&Path, &Gap)> {
        let dump = match (&self.track.start, &self.timeline.origin) {
            (Start::Dump(path), Some(Origin { gap: Some(gap), .. })) => Some((path.as_path(), gap)),
            _ => None,
        };
        let passed = self.timeline.checkpoints[..self.reached].iter();
        let passed = passed.filter_map(|it| Some((&*it.source.path, it.gap.as_ref()?)));
        dump.into_iter().chain(passed).collect()
    }

    fn up(&mut self, index: usize) -> Arc<Source> {
        self.source(index, &self.track.history.migrations[index].up)
    }

    pub(crate) fn down(&mut self, index: usize) -> Arc<Source> {
        let migration = &self.track.history.migrations[index];
        self.source(index, migration.down.as_ref().unwrap_or(&migration.up))
    }

    /// A file of the migration at `index`. It is the same `Arc` for as long as it reads the same.
    pub(crate) fn source(&mut self, index: usize, path: &Path) -> Arc<Source> {
        let known = self.timeline.sources.get(path.as_os_str());
        if let Some(known) = known.filter(|it| it.has_text(self.files.text(path).as_ref().ok())) {
            return known.clone();
        }
        let prepared = self.ahead.as_ref().and_then(|it| it.source(path));
        let fresh =
            prepared.unwrap_or_else(|| Source::of(self.files, self.track, index, path).into());
        let spare =
            self.timeline.spares.remove(path.as_os_str()).filter(|spare| spare.is_like(&fresh));
        let source = spare.unwrap_or(fresh);
        self.timeline.sources.insert(path.into(), source.clone());
        source
    }

    fn is_checkpointed(&self, index: usize, source: &Arc<Source>) -> bool {
        self.timeline.checkpoints.get(index).is_some_and(|it| Arc::ptr_eq(&it.source, source))
    }
}

/// A file that cannot be replayed leaves uncertain whatever it may touch.
pub(crate) fn apply(
    catalog: &mut Catalog,
    source: &Source,
    direction: Direction,
    judged: bool,
) -> Result<Option<Replayed>, Gap> {
    let mut next = catalog.clone();
    let mut run = |part: Part<'_>| {
        if judged {
            Some(next.replay_with(part.step(), source.misfits(direction)))
        } else {
            next.advance(part.step());
            None
        }
    };
    let result = source
        .part(direction, catalog)
        .and_then(|part| guard(|| part.and_then(&mut run)).map_err(Gap::Panic));
    match result {
        Ok(_) => *catalog = next,
        // What a tool's calls are named does not tell what they change.
        Err(_) if source.is_code() => catalog.pass_opaque(&source.path, None),
        Err(_) => catalog.pass_opaque(&source.path, source.text.as_deref()),
    }
    result
}
