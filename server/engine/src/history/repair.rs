//! The fixes that move a migration to the end of its history.

use std::path::Path;
use std::time::SystemTime;

use forewarn_base::{Finding, Kind, Proposal, Safety, Snapshot};
use forewarn_host::{relative, rename_all};
use forewarn_migrations::{Migration, Repair, journal_with, renumber};

use super::{Review, check, rule};
use crate::Error;
use crate::engine::Session;
use crate::fixes::{Grade, Outcome, Writing};
use crate::selection::Selection;
use crate::subject::Subject;
use crate::track::Track;

/// Nothing if a database may have run the migration, or one that would have to move with it.
pub(crate) fn repair(
    session: &mut Session<'_>,
    track: &Track,
    finding: &Finding,
) -> Option<Repair> {
    let is_misplaced = [rule::DUPLICATE_VERSION.id, rule::OUT_OF_ORDER.id].contains(&finding.rule);
    let (history, path) = (&track.history, &*finding.location.path);
    let index = history
        .position(path)
        .filter(|&it| is_misplaced && track.baseline.is_none_or(|last| it > last))?;
    let review = Review::new(session, track, None);
    let (files, now) = (&review.session.files, SystemTime::now());
    if review.is_on_base(path) || history.has_links() {
        return None;
    }
    if let Some(journal) = journal_with(files, history, path, now) {
        let title = "Give it a later `when` in the journal".to_owned();
        return Some(Repair { title, renames: Vec::new(), update: vec![journal] });
    }
    // Later migrations of this branch may need it, so they keep their place after it.
    let later = history.migrations[index..].iter().filter(|it| !it.repeatable);
    let moving: Vec<&Migration> = later.filter(|it| !review.is_on_base(&it.up)).collect();
    (review.base.is_some() || moving.len() == 1).then_some(())?;
    renumber(files, history, &review.merged, &moving, now)
}

/// Applies the first history fix that `grade` allows, on disk. Nothing if there is none.
pub(crate) fn apply_repairs(
    session: &mut Session<'_>,
    (subject, selection): (&Subject, &Selection),
    grade: Grade,
    cwd: &Path,
) -> Result<Option<Outcome>, Error> {
    for finding in
        check(session, subject, selection).reported.iter().filter(|it| it.kind == Kind::History)
    {
        let now = session.files.clone();
        let mut files = Proposal::over(&now);
        let mut renames = Vec::new();
        let (title, safety) =
            if let Some(fix) = finding.fixes.iter().find(|it| grade.allows(it.safety)) {
                let Some(edited) = files.edited(&fix.edits) else { continue };
                files = edited;
                (fix.title.clone(), fix.safety)
            } else if let Some(repair) =
                repair(session, &subject.track, finding).filter(|_| grade == Grade::Any)
            {
                repair.update.iter().for_each(|it| files.set(&it.path, &it.text));
                renames = repair.renames;
                (repair.title, Safety::NeedsReview)
            } else {
                continue;
            };
        let is_touched = |path: &Path| {
            files.changed().contains_key(path) || renames.iter().any(|it| path.starts_with(&it.0))
        };
        if let Some(path) =
            now.buffers.keys().find(|it| is_touched(it) && now.text(it) != now.disk.text(it))
        {
            return Err(Error(format!(
                "`{}` has unsaved changes: save it first",
                relative(cwd, path)
            )));
        }
        let writing = Writing::of(&now, &files, cwd)?;
        rename_all(&renames).map_err(|it| {
            Error(format!(
                "cannot rename `{}`: {}. Nothing was changed.",
                relative(cwd, &it.path),
                it.cause
            ))
        })?;
        if let Err(error) = writing.write(cwd) {
            let back: Vec<_> = renames.into_iter().rev().map(|(old, new)| (new, old)).collect();
            // The first error is the one to report.
            let _ = rename_all(&back);
            return Err(error);
        }
        session.catch_up();
        return Ok(Some(Outcome {
            rule: finding.rule,
            path: finding.location.path.to_path_buf(),
            title,
            safety,
        }));
    }
    Ok(None)
}
