//! Whether a migration may have been applied somewhere, and so must not be changed.

use crate::comparison::is_merged;
use crate::engine::Session;
use crate::track::Track;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Standing {
    New,
    /// The newest one, though it is merged. It is fixed only when it is named.
    JustMerged,
    /// An older one, with no git to ask. It is fixed when it is named, or with `--all`.
    Unknown,
    /// It gets no fix in bulk, and none that takes several steps.
    Old,
}

pub(crate) fn standing(session: &mut Session<'_>, track: &Track, index: usize) -> Standing {
    let history = &track.history;
    let migration = &history.migrations[index];
    let is_newest = history.newest().is_none_or(|newest| index >= newest);
    if track.baseline.is_some_and(|last| index <= last) {
        return Standing::Old;
    }
    match is_merged(session, history, migration) {
        Some(true) if is_newest => Standing::JustMerged,
        Some(true) => Standing::Old,
        None if !is_newest && track.baseline.is_none() => Standing::Unknown,
        Some(false) | None => Standing::New,
    }
}
