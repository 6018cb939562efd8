//! What a file will hold once the client has made an edit.

mod hunks;
mod patch;
mod replace;
mod seek;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::time::Duration;

use forewarn_base::{ReadError, Snapshot};
use similar::{DiffTag, TextDiff};

pub use self::patch::parse_patch;
use crate::{Change, FileChange};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Applied {
    Text(String),
    Gone,
    /// It cannot be worked out, or the edit does not fit the file and the client will refuse it.
    Unknown,
}

impl FileChange {
    pub fn applied(&self, files: &dyn Snapshot) -> Applied {
        let existing = |path: &Path| files.text(path).ok();
        let or_empty = || match files.text(&self.path) {
            Err(ReadError::Missing) => Some("".into()),
            read => read.ok(),
        };
        let text = match &self.change {
            Change::Write(text) => Some(text.trim_start_matches('\u{FEFF}').to_owned()),
            Change::Append(text) => or_empty().map(|old| format!("{old}{text}")),
            Change::Replace(replacements) => or_empty()
                .and_then(|old| replacements.iter().try_fold(old.to_string(), replace::apply)),
            Change::Patch(hunks) => existing(&self.path).and_then(|old| hunks::apply(&old, hunks)),
            Change::Copy { from, hunks: None } => existing(from).map(|old| old.to_string()),
            Change::Copy { from, hunks: Some(hunks) } => {
                existing(from).and_then(|old| hunks::apply(&old, hunks))
            }
            Change::Delete => return Applied::Gone,
            Change::Unknown => None,
        };
        text.map_or(Applied::Unknown, Applied::Text)
    }

    /// What the edit adds, if the call itself spells that out.
    pub fn new_text(&self) -> Option<String> {
        match &self.change {
            Change::Write(text) | Change::Append(text) => Some(text.clone()),
            Change::Replace(replacements) => {
                Some(replacements.iter().map(|it| &it.new[..]).collect::<Vec<_>>().join("\n"))
            }
            Change::Patch(hunks) | Change::Copy { hunks: Some(hunks), .. } => {
                Some(hunks::added(hunks))
            }
            Change::Copy { hunks: None, .. } | Change::Delete | Change::Unknown => None,
        }
    }
}

/// After this, what is left to compare counts as rewritten.
const PATIENCE: Duration = Duration::from_millis(200);

/// How many lines are added, removed or reworded. Line ends do not count.
pub fn lines_changed(old: &str, new: &str) -> usize {
    let [old, new] = [old, new].map(|text| text.lines().collect::<Vec<&str>>());
    let diff = TextDiff::configure().timeout(PATIENCE).diff_slices(&old, &new);
    let changes = diff.ops().iter().filter(|it| it.tag() != DiffTag::Equal);
    changes.map(|it| it.old_range().len().max(it.new_range().len())).sum()
}
