//! Reviews the working tree against a base.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use forewarn_analysis::Codebase;
use forewarn_base::{Finding, Snapshot};
use forewarn_code::manifests::{is_manifest, is_well_formed};
use forewarn_host::relative;

use super::{Review, grading};
use crate::code::{Earlier, FileChanges, api_finding, bump_finding, graded};
use crate::commands::{Places, unread};
use crate::config::Config;
use crate::engine::Session;
use crate::impact::{Scope, is_in_other_language, migration_files};
use crate::track::Track;
use crate::words::count;
use crate::{Error, Monitor};

pub(crate) fn of_working_tree(
    session: &mut Session<'_>,
    (code, tracks): (&Codebase, &[Track]),
    since: Option<&str>,
    cwd: &Path,
    monitor: &dyn Monitor,
) -> Result<Review, Error> {
    let failed = |cause| {
        Error(format!(
            "there is nothing to compare with: {cause}. A requirement, as in \
             `forewarn review \"drop users.email\"`, needs no git"
        ))
    };
    monitor.progress("Reading the base revision");
    let earlier = session.code.earlier(code, since).map_err(failed)?;
    let files = session.code.files(&session.files.buffers);
    let changed: Vec<PathBuf> =
        earlier.repository.changed_files(&earlier.base, &files).map_err(failed)?;
    let mut review = Review {
        base: Some(earlier.base.name.clone()),
        files: changed.iter().map(|it| it.as_path().into()).collect(),
        notes: unread(code, cwd),
        ..Review::default()
    };
    review.gaps.extend(crate::selection::caveat(&earlier.base));
    monitor.progress("Judging the migrations");
    review.add_migrations(session, tracks, &earlier, cwd)?;
    review.add_new_queries(session, Scope { code, tracks }, &earlier, cwd);
    let foreign: Vec<&PathBuf> = changed.iter().filter(|it| is_in_other_language(it)).collect();
    review.notes.extend(foreign.first().map(|first| {
        let (files, name) = (count(foreign.len(), "changed file"), relative(cwd, first));
        format!("Not read, for its language: {files}, such as `{name}`.")
    }));
    let migrations: HashSet<&Path> = migration_files(tracks.iter());
    for path in changed.iter().filter(|it| !migrations.contains(it.as_path())) {
        if monitor.is_cancelled() {
            return Err(Error("cancelled, so there is no review".into()));
        }
        review.add_file(session, code, &earlier, path, cwd);
    }
    Ok(review)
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
    }
}
