//! Reviews the working tree against a base.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use forewarn_analysis::Codebase;
use forewarn_base::{Finding, Kind};
use forewarn_host::{BaseKind, relative};

use super::{Review, grading};
use crate::code::{Earlier, FileChanges, api_finding, bump_finding, graded};
use crate::commands::{Judged, Places, judge_histories, unread};
use crate::config::Config;
use crate::engine::Session;
use crate::history::has_down;
use crate::impact::{Impact, migration_files};
use crate::project::refuse;
use crate::rules::code::STALE_QUERY;
use crate::selection::{Scope, select};
use crate::subject::{Found, Subject};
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
            "there is nothing to compare with: {cause}. A requirement, as in `forewarn review \"drop users.email\"`, needs no git"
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
    if earlier.base.kind != BaseKind::MergeBase {
        review.gaps.extend(crate::selection::caveat(&earlier.base));
    }
    monitor.progress("Judging the migrations");
    review.add_migrations(session, tracks, &earlier, cwd)?;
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
    fn add_migrations(
        &mut self,
        session: &mut Session<'_>,
        tracks: &[Track],
        earlier: &Earlier,
        cwd: &Path,
    ) -> Result<(), Error> {
        refuse(tracks.iter().flat_map(|it| &it.mistakes), cwd)?;
        let subject =
            |track: &Track| Subject { track: track.clone(), whole: true, named: Vec::new() };
        let found = Found { subjects: tracks.iter().map(subject).collect(), notes: Vec::new() };
        let selections = select(session, &found.subjects, Scope::Since(&earlier.base.name))?;
        let Judged { listed, impacts, coverage, .. } =
            judge_histories(session, &found, &selections, cwd);
        let (stale, own): (Vec<&Finding>, Vec<&Finding>) =
            listed.iter().map(|it| &it.0).partition(|it| it.rule == STALE_QUERY.id);
        let breaks_code = |impact: &Impact| stale.iter().any(|it| impact.causes(it));
        let mut untold: Vec<&Impact> = impacts.iter().collect();
        for finding in &own {
            let impact =
                untold.iter().position(|it| it.is_told_by(finding)).map(|at| untold.remove(at));
            self.breaks.extend(grading::of_migration(
                finding,
                impact,
                impact.is_some_and(breaks_code),
            ));
        }
        self.breaks
            .extend(untold.into_iter().filter_map(|it| grading::of_impact(it, breaks_code(it))));
        let unanalysed = own.iter().filter(|it| it.kind == Kind::Unanalysed).count();
        self.gaps.extend((unanalysed > 0).then(|| {
            format!(
                "{} in the migrations could not be analysed: `forewarn check` has them.",
                count(unanalysed, "place")
            )
        }));
        for (track, selection) in tracks.iter().zip(&selections) {
            let (history, mut replay) = (&track.history, session.replay(track));
            if let Some(why) = &history.unsupported
                && self.files.iter().any(|it| it.starts_with(&history.dir))
            {
                let name = relative(cwd, &history.dir);
                self.gaps.push(format!("The changes in `{name}` were not analysed: {why}."));
            }
            for index in selection.indexes().into_iter().rev() {
                let name = relative(cwd, &history.migrations[index].up);
                self.undoing.push(match has_down(&mut replay, index) {
                    true => format!("Undo `{name}` with `forewarn migrate down`."),
                    false => format!(
                        "Undo `{name}`, which has no rollback: `forewarn generate-down` writes one."
                    ),
                });
            }
        }
        self.hit_bug = coverage.hit_bug;
        let mut places = Places::new(&session.files, cwd);
        self.findings.extend(listed.into_iter().map(|(it, fixes)| places.report(it, fixes)));
        Ok(())
    }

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
