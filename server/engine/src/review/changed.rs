//! Reviews the working tree against a base.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use forewarn_analysis::Codebase;
use forewarn_base::{Finding, Snapshot};
use forewarn_code::manifests::{is_manifest, is_well_formed};
use forewarn_host::{Base, GitError, Repository, relative};

use super::{Review, grading};
use crate::code::{Earlier, FileChanges, api_finding, breaches, bump_finding, graded};
use crate::commands::{Places, unread};
use crate::config::Config;
use crate::engine::Session;
use crate::impact::{Scope, is_in_other_language, migration_files};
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
            gaps: Vec::from_iter(crate::selection::caveat(&self.earlier.base)),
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
        let mut review = Review::default();
        let migrations: HashSet<&Path> = migration_files(self.scope.tracks.iter());
        let others = self.changed.iter().filter(|it| !migrations.contains(it.as_path()));
        for path in others.take_while(|_| !monitor.is_cancelled()) {
            review.add_file(session, self.scope.code, &self.earlier, path, self.cwd);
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

impl Review {
    fn add_file(
        &mut self,
        session: &Session<'_>,
        code: &Codebase,
        earlier: &Earlier,
        path: &Path,
        cwd: &Path,
    ) {
        let (before, now) = (earlier.baseline.index.file(path), code.index.file(path));
        self.sources.extend(now.map(|_| Arc::from(path)));
        if now
            .is_some_and(|it| it.facts.errors.len() > before.map_or(0, |it| it.facts.errors.len()))
        {
            self.gaps.push(format!("`{}` has syntax that could not be read.", relative(cwd, path)));
        }
        let files = &session.code.files(&session.files.buffers);
        if is_manifest(path) && files.text(path).is_ok_and(|it| !is_well_formed(path, &it)) {
            let name = relative(cwd, path);
            self.gaps.push(format!(
                "`{name}` is not well formed, so its dependencies were not compared."
            ));
        }
        let changes = FileChanges::of(earlier, code, files, path);
        let config = std::cell::LazyCell::new(|| Config::nearest(files, path));
        let mut places = Places::new(files, cwd);
        let mut keep = |finding: Finding| {
            let finding = graded(files, &config, finding)?;
            self.findings.push(places.report(finding.clone(), Vec::new()));
            Some(finding)
        };
        self.breaks.extend(
            changes.api.iter().filter_map(|it| Some(grading::of_api(it, &keep(api_finding(it))?))),
        );
        self.breaks.extend(
            changes
                .bumps
                .iter()
                .filter_map(|it| Some(grading::of_bump(it, &keep(bump_finding(it))?))),
        );
        let [old, new] =
            [before, now].map(|it| it.map(|it| breaches(&config, it)).unwrap_or_default());
        let new = new.into_iter().filter(|it| old.iter().all(|old| old.message != it.message));
        self.breaks.extend(new.filter_map(keep).map(|it| grading::of_breach(&it)));
    }
}
