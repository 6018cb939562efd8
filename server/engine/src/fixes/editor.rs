//! Fixes for an editor, which owns the files that it has open and leaves the others to us.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use forewarn_base::{
    Edit, Finding, Fix, Kind, Location, Proposal, Safety, Snapshot, TextRange, with_line_ends_of,
};
use forewarn_host::{WriteError, take_back};
use forewarn_schema::may_rewrite;

use super::{Bench, Standing, Writing, standing};
use crate::Error;
use crate::editor::{Role, role};
use crate::engine::{Engine, Session};

/// A fix that is ready to be applied.
pub struct Offer {
    pub title: String,
    pub safety: Safety,
    /// What changes in the open files.
    pub edits: Vec<Edit>,
    /// Files or folders for the editor to rename, in this order, so that their buffers follow.
    pub renames: Vec<(PathBuf, PathBuf)>,
    /// What else changes.
    pub rest: Option<PreparedFix>,
}

/// The files of a fix that are new, or not open.
pub struct PreparedFix {
    writing: Writing,
    dir: PathBuf,
}

impl PreparedFix {
    /// Writes all of them or none, and tells what it did, one sentence an item.
    pub fn write(&self) -> Result<Vec<String>, Error> {
        self.writing.write(&self.dir)?;
        let told = |verb: &'static str, new| {
            self.writing.names(&self.dir, new).into_iter().map(move |it| format!("{verb} `{it}`."))
        };
        Ok(told("Created", true)
            .chain(told("Updated", false))
            .chain(self.writing.notes.clone())
            .collect())
    }

    /// Undoes `write`, for when the editor declines its part.
    pub fn take_back(&self) -> Result<(), Error> {
        take_back(&self.writing.writes()).map_err(|WriteError { path, cause }| {
            Error(format!("the fix is half done: cannot restore `{}`: {cause}", path.display()))
        })
    }
}

impl Engine {
    /// The fixes for one of [`Engine::findings`].
    pub fn fixes(&self, finding: &Finding) -> Vec<Offer> {
        if crate::rollback::MENDED_RULES.contains(&finding.rule) {
            return self.generated_down(&finding.location.path).into_iter().collect();
        }
        if finding.fixes.is_empty() && !may_rewrite(finding) && finding.kind != Kind::History {
            return Vec::new();
        }
        let mut session = self.session();
        let plain = finding.fixes.iter().filter_map(|fix| plain(&session, finding, fix));
        let mut offers: Vec<Offer> = plain.collect();
        offers.extend(staged(&mut session, finding));
        offers.extend(repaired(&mut session, finding));
        offers
    }
}

fn plain(session: &Session<'_>, finding: &Finding, fix: &Fix) -> Option<Offer> {
    let respelt = |edit: &Edit| {
        let file = session.files.text(&edit.location.path).ok()?;
        Some(Edit { text: with_line_ends_of(&file, &edit.text), ..edit.clone() })
    };
    let edits = fix.edits.iter().map(respelt).collect::<Option<_>>()?;
    let fixed = Proposal::over(&session.files).edited(&fix.edits)?;
    offer(session, &finding.location.path, (&fix.title, fix.safety), &fixed, edits)
}

fn staged(session: &mut Session<'_>, finding: &Finding) -> Option<Offer> {
    let path = &*finding.location.path;
    let role = role(session, path);
    let Role::Migration(track) = &*role else { return None };
    let index = track.history.position(path).filter(|_| may_rewrite(finding))?;
    if standing(session, track, index) == Standing::Old {
        return None;
    }
    let now = session.files.clone();
    let files = Proposal::over(&now);
    let bench = Bench::new(&mut session.replay(track), &files, track, (index, path));
    let staged = bench.staged(finding)?;
    offer_of_files(session, path, (&staged.title, staged.safety), &staged.files)
}

/// A fix that is asked for in `path`, given as the files that it leaves.
pub(crate) fn offer_of_files(
    session: &Session<'_>,
    path: &Path,
    about: (&str, Safety),
    fixed: &Proposal<'_>,
) -> Option<Offer> {
    let (open, changed) = (&session.files.buffers, fixed.changed().iter());
    let edits = changed.filter_map(|(path, new)| Some(difference(path, open.get(path)?, new)));
    offer(session, path, about, fixed, edits.collect())
}

fn repaired(session: &mut Session<'_>, finding: &Finding) -> Option<Offer> {
    let role = role(session, &finding.location.path);
    let Role::Migration(track) = &*role else { return None };
    let repair = crate::history::repair(session, track, finding)?;
    let mut files = Proposal::over(&session.files);
    repair.update.iter().for_each(|file| files.set(&file.path, &file.text));
    let about = (repair.title.as_str(), Safety::NeedsReview);
    let offer = offer_of_files(session, &finding.location.path, about, &files)?;
    Some(Offer { renames: repair.renames, ..offer })
}

fn offer(
    session: &Session<'_>,
    path: &Path,
    (title, safety): (&str, Safety),
    fixed: &Proposal<'_>,
    mut edits: Vec<Edit>,
) -> Option<Offer> {
    let (dir, open) = (path.parent()?.to_owned(), &session.files.buffers);
    let mut writing = Writing::of(&session.files, fixed, &dir).ok()?;
    writing
        .files
        .retain(|path, _| !(open.contains_key(path) && fixed.changed().contains_key(path)));
    edits.retain(|edit| open.contains_key(&*edit.location.path));
    let rest = (!writing.files.is_empty()).then_some(PreparedFix { writing, dir });
    Some(Offer { title: title.to_owned(), safety, edits, renames: Vec::new(), rest })
}

/// One edit of whole lines, which turns `old` into `new`.
fn difference(path: &Path, old: &str, new: &str) -> Edit {
    let lines = |text| str::split_inclusive(text, '\n');
    let length = |(a, b): (&str, &str)| (a == b).then_some(a.len());
    let start: usize = lines(old).zip(lines(new)).map_while(length).sum();
    let ends = lines(&old[start..]).rev().zip(lines(&new[start..]).rev());
    let end: usize = ends.map_while(length).sum();
    let location =
        Location { path: Arc::from(path), range: TextRange::new(start, old.len() - end) };
    Edit { location, text: new[start..new.len() - end].to_owned() }
}
