//! The part of a working tree's review that is about its migrations and its queries.

use std::path::Path;
use std::sync::Arc;

use forewarn_analysis::Codebase;
use forewarn_base::{Finding, Kind, Location, Snapshot};
use forewarn_host::relative;
use forewarn_migrations::Migration;
use forewarn_schema::NameChange;

use super::{Review, grading};
use crate::Error;
use crate::code::{Earlier, graded};
use crate::commands::{Judged, Places, judge_histories};
use crate::config::Config;
use crate::engine::{Session, is_sql};
use crate::history::has_down;
use crate::impact::{self, Impact, Trace, migration_files};
use crate::project::refuse;
use crate::rules::code::STALE_QUERY;
use crate::selection::{Scope, select};
use crate::subject::{Found, Subject};
use crate::track::Track;
use crate::words::count;

impl Review {
    pub(super) fn add_migrations(
        &mut self,
        session: &mut Session<'_>,
        tracks: &[Track],
        earlier: &Earlier,
        cwd: &Path,
    ) -> Result<(), Error> {
        refuse(tracks.iter().flat_map(|it| &it.mistakes), cwd)?;
        let found =
            Found { subjects: tracks.iter().map(Subject::all_of).collect(), notes: Vec::new() };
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
        let files = session.files.clone();
        for (track, selection) in tracks.iter().zip(&selections) {
            let (history, mut replay) = (&track.history, session.replay(track));
            if let Some(why) = &history.unsupported
                && self.files.iter().any(|it| it.starts_with(&history.dir))
            {
                let name = relative(cwd, &history.dir);
                self.gaps.push(format!("The changes in `{name}` were not analysed: {why}."));
            }
            let is_gone = |it: &&Arc<Path>| {
                let is_beside = |other: &Migration| {
                    other.up.parent() == it.parent() || other.up.file_name() == it.file_name()
                };
                it.starts_with(&history.dir)
                    && (is_sql(it) || Codebase::reads(it))
                    && history.migrations.iter().any(is_beside)
                    && !files.exists(it)
            };
            let gone: Vec<String> =
                self.files.iter().filter(is_gone).map(|it| relative(cwd, it)).collect();
            self.gaps.extend(gone.iter().map(|it| {
                format!("`{it}` was deleted, so databases that ran it may differ from new ones.")
            }));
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

    /// A line that the change adds may use a name that an earlier migration took away.
    pub(super) fn add_new_queries(
        &mut self,
        session: &mut Session<'_>,
        scope: impact::Scope<'_>,
        earlier: &Earlier,
        cwd: &Path,
    ) {
        let migrations = migration_files(scope.tracks.iter());
        let has_code =
            self.files.iter().any(|it| Codebase::reads(it) && !migrations.contains(&**it));
        for track in scope.tracks.iter().filter(|it| has_code && it.history.unsupported.is_none()) {
            let mut changes: Vec<NameChange> = session.replay(track).all_name_changes();
            changes.retain(|it| !self.files.contains(&it.location.path));
            if changes.is_empty() {
                continue;
            }
            let stale = Trace::new(session, scope, track, changes.clone()).stale(&changes);
            let files = &session.files;
            let mut places = Places::new(files, cwd);
            for finding in stale {
                let at = &finding.location;
                let is_told = self.breaks.iter().any(|it| it.location == *at);
                let is_new =
                    !is_told && self.files.contains(&at.path) && is_on_new_line(files, earlier, at);
                let config = is_new.then(|| Config::nearest(files, &at.path));
                if let Some(finding) = config.and_then(|it| graded(files, &it, finding)) {
                    self.breaks.push(grading::of_stale_query(&finding));
                    self.findings.push(places.report(finding, Vec::new()));
                }
            }
        }
    }
}

fn is_on_new_line(files: &dyn Snapshot, earlier: &Earlier, at: &Location) -> bool {
    let text = files.text(&at.path).unwrap_or_default();
    let start = text.get(..at.range.start).and_then(|it| it.rfind('\n')).map_or(0, |it| it + 1);
    let line = text[start..].lines().next().unwrap_or_default().trim();
    earlier.text(&at.path).is_none_or(|old| old.lines().all(|it| it.trim() != line))
}
