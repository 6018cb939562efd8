//! Reviews the working tree against a base.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use forewarn_base::{Finding, Snapshot};
use forewarn_code::File;
use forewarn_code::manifests::{is_manifest, is_well_formed};
use forewarn_host::{Base, GitError, Repository, relative};
use rayon::prelude::*;

use super::{Review, grading};
use crate::code::{Earlier, FileChanges, api_finding, breaches, bump_finding, graded};
use crate::commands::{Places, unread};
use crate::config::Config;
use crate::engine::Session;
use crate::impact::{Scope, is_in_other_language, migration_files};
use crate::pools::in_pool;
use crate::words::count;
use crate::{Error, Monitor};

/// What the phases of a review share: the code now and at the base, and the files that differ.
pub(crate) struct WorkingTree<'a> {
    scope: Scope<'a>,
    earlier: Arc<Earlier>,
    changed: Vec<PathBuf>,
    cwd: &'a Path,
}

impl<'a> WorkingTree<'a> {
    pub(crate) fn new(
        session: &Session<'_>,
        scope: Scope<'a>,
        since: Option<&str>,
        cwd: &'a Path,
    ) -> Result<Self, Error> {
        let earlier = session.code.earlier(scope.code, since).map_err(no_base)?;
        let files = session.code.files(&session.files.buffers);
        let changed = earlier.repository.changed_files(&earlier.base, &files).map_err(no_base)?;
        Ok(Self { scope, earlier, changed, cwd })
    }

    /// The base, the changed files, and what was not read.
    pub(crate) fn outline(&self) -> Review {
        let mut notes = unread(self.scope.code, self.cwd);
        let foreign: Vec<&PathBuf> =
            self.changed.iter().filter(|it| is_in_other_language(it)).collect();
        notes.extend(foreign.first().map(|first| {
            let (files, name) = (count(foreign.len(), "changed file"), relative(self.cwd, first));
            format!("Not read, for its language: {files}, such as `{name}`.")
        }));
        Review {
            base: Some(self.earlier.base.name.clone()),
            files: self.files(),
            gaps: Vec::from_iter(crate::comparison::caveat(&self.earlier.base)),
            notes,
            ..Review::default()
        }
    }

    pub(crate) fn migrations(&self, session: &mut Session<'_>) -> Result<Review, Error> {
        let mut review = Review { files: self.files(), ..Review::default() };
        review.add_migrations(session, self.scope.tracks, &self.earlier, self.cwd)?;
        review.add_new_queries(session, self.scope, &self.earlier, self.cwd);
        Ok(Review { files: BTreeSet::new(), ..review })
    }

    /// If it is cancelled, it gives what it has.
    pub(crate) fn code(&self, session: &Session<'_>, monitor: &dyn Monitor) -> Review {
        let (mut review, now) = (Review::default(), self.scope.code);
        let migrations: HashSet<&Path> = migration_files(self.scope.tracks.iter());
        let others: Vec<&PathBuf> =
            self.changed.iter().filter(|it| !migrations.contains(it.as_path())).collect();
        let (files, earlier) = (&session.code.files(&session.files.buffers), &*self.earlier);
        let compare = |path: &&PathBuf| {
            // A new file has taken nothing away.
            let may_break = earlier.baseline.index.file(path).is_some() || is_manifest(path);
            match may_break && !monitor.is_cancelled() {
                true => FileChanges::of(earlier, now, files, path),
                false => FileChanges::default(),
            }
        };
        let all: Vec<FileChanges> = in_pool(|| others.par_iter().map(compare).collect());
        let (mut places, mut configs) = (Places::new(files, self.cwd), HashMap::new());
        for (path, changes) in others.into_iter().zip(all).take_while(|_| !monitor.is_cancelled()) {
            let dir = path.parent().unwrap_or(path);
            let config = &*configs.entry(dir).or_insert_with(|| Config::nearest(files, dir));
            let versions = [earlier.baseline.index.file(path), now.index.file(path)];
            review.sources.extend(versions[1].map(|it| it.path.clone()));
            review.gaps.extend(gap(files, path, versions, self.cwd));
            review.add_breaks(&changes, versions, (files, config), &mut places);
        }
        review
    }

    fn files(&self) -> BTreeSet<Arc<Path>> {
        self.changed.iter().map(|it| it.as_path().into()).collect()
    }
}

/// It can move while the working tree stays as it is.
pub(crate) fn base_of(root: &Path, since: Option<&str>) -> Result<Base, Error> {
    let base = |git: Repository| since.map_or_else(|| git.default_base(), |it| git.base_since(it));
    Repository::holding(root).and_then(base).map_err(no_base)
}

fn no_base(cause: GitError) -> Error {
    Error(format!(
        "there is nothing to compare with: {cause}. A requirement, as in \
         `forewarn review \"drop users.email\"`, needs no git"
    ))
}

/// Why a file's change could not be judged. It is given as it was, and as it is.
fn gap(
    files: &dyn Snapshot,
    path: &Path,
    versions: [Option<&File>; 2],
    cwd: &Path,
) -> Option<String> {
    let [before, now] = versions.map(|it| it.map_or(0, |it| it.facts.errors.len()));
    let why = if now > before {
        "has syntax that could not be read"
    } else if is_manifest(path) && files.text(path).is_ok_and(|it| !is_well_formed(path, &it)) {
        "is not well formed, so its dependencies were not compared"
    } else {
        return None;
    };
    Some(format!("`{}` {why}.", relative(cwd, path)))
}

impl Review {
    fn add_breaks(
        &mut self,
        FileChanges { api, bumps }: &FileChanges,
        versions: [Option<&File>; 2],
        (files, config): (&dyn Snapshot, &Config),
        places: &mut Places<'_>,
    ) {
        let mut keep = |finding: Finding| {
            let finding = graded(files, config, finding)?;
            self.findings.push(places.report(finding.clone(), Vec::new()));
            Some(finding)
        };
        self.breaks
            .extend(api.iter().filter_map(|it| Some(grading::of_api(it, &keep(api_finding(it))?))));
        self.breaks.extend(
            bumps.iter().filter_map(|it| Some(grading::of_bump(it, &keep(bump_finding(it))?))),
        );
        let [old, new] = versions.map(|it| it.map(|it| breaches(config, it)).unwrap_or_default());
        let new = new.into_iter().filter(|it| old.iter().all(|old| old.message != it.message));
        self.breaks.extend(new.filter_map(keep).map(|it| grading::of_breach(&it)));
    }
}
