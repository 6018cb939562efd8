//! Moves migrations to the end of their history.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use forewarn_base::{Snapshot, name_of};

use crate::names::{compare_naturally, split_version};
use crate::project::parent_of;
use crate::scaffold::version_after;
use crate::tools::{self, Order, atlas};
use crate::{History, Migration, NewFile};

/// Mends a history as a whole.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Repair {
    pub title: String,
    /// Files or folders, each with a name that is free once those before it have moved.
    pub renames: Vec<(PathBuf, PathBuf)>,
    /// Side files to replace.
    pub update: Vec<NewFile>,
}

/// Gives the `moving` migrations, in their order, versions after all the rest of `all`.
pub fn renumber(
    snapshot: &dyn Snapshot,
    history: &History,
    all: &[Migration],
    moving: &[&Migration],
    now: SystemTime,
) -> Option<Repair> {
    let is_counted =
        |it: &&Migration| !it.version.is_empty() && split_version(&it.version).1.is_empty();
    let staying =
        all.iter().filter(is_counted).filter(|it| moving.iter().all(|moving| moving.up != it.up));
    let digits = |it: &Migration| it.version.replace('-', "");
    let last = staying.max_by(|left, right| compare_naturally(&digits(left), &digits(right)))?;
    let is_by_text = tools::adapter(history.tool).habits().order == Order::Text;
    let (mut version, mut renames, mut first) = (last.version.clone(), Vec::new(), None);
    for migration in moving {
        let next = version_after(&version, now.try_into().ok()?);
        // 100 would run before 99.
        if migration.version.is_empty() || (is_by_text && next < version) {
            return None;
        }
        version = next;
        first.get_or_insert_with(|| version.clone());
        for old in entries_of(snapshot, migration) {
            let name = name_of(&old)
                .contains(&migration.version)
                .then(|| name_of(&old).replacen(&migration.version, &version, 1))?;
            renames.push((old.clone(), old.with_file_name(name)));
        }
    }
    renames.retain(|(old, new)| old != new);
    renames.reverse();
    let is_free = |at: usize| {
        !snapshot.exists(&renames[at].1) || renames[..at].iter().any(|it| it.0 == renames[at].1)
    };
    let title = match moving.len() - 1 {
        0 => format!("Renumber it to {}", first?),
        later => format!("Renumber it to {}, and the {later} after it", first?),
    };
    let update = atlas::sum_after_renaming(snapshot, history, &renames).into_iter().collect();
    (!renames.is_empty() && (0..renames.len()).all(is_free)).then(|| Repair {
        title,
        renames: renames.clone(),
        update,
    })
}

/// A migration's own folder, or else its files with Flyway's settings for them.
fn entries_of(snapshot: &dyn Snapshot, migration: &Migration) -> Vec<PathBuf> {
    if !name_of(&migration.up).contains(&migration.version) {
        return vec![parent_of(&migration.up).to_owned()];
    }
    let settings = |file: &Path| {
        Some(file.with_file_name(format!("{}.conf", name_of(file))))
            .filter(|it| snapshot.exists(it))
    };
    migration.files().flat_map(|file| [file.clone()].into_iter().chain(settings(file))).collect()
}
