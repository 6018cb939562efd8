//! Which files are a history's code, in a repository that may have several databases.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use forewarn_analysis::data::Usage;
use forewarn_base::shared_folders;

use crate::engine::Session;
use crate::track::{Start, Track};

/// They speak of the schema as it was in their day.
pub(crate) fn migration_files<'a>(tracks: impl Iterator<Item = &'a Track>) -> HashSet<&'a Path> {
    let mut paths = HashSet::new();
    for Track { history, start, .. } in tracks {
        let listed = history.migrations.iter().flat_map(|it| it.files());
        let dump = if let Start::Dump(path) = start { Some(path) } else { None };
        let skipped = history.skipped.iter().map(|it| &it.path);
        paths.extend(listed.chain(skipped).chain(dump).map(|it| it.as_path()));
    }
    paths
}

/// A table belongs to the nearest history that has one of its name.
pub(super) fn keep_own(
    session: &mut Session<'_>,
    tracks: &[Track],
    own: &Track,
    usage: &mut Usage,
) {
    let nearness = |track: &Track, path: &Path| shared_folders(&track.history.dir, path);
    let mut schemas = HashMap::new();
    let mut is_own = |path: &Path, table: &str| {
        let is_rival = |it: &&Track| {
            it.history.unsupported.is_none() && nearness(it, path) > nearness(own, path)
        };
        !tracks.iter().filter(is_rival).any(|rival| {
            let replay = || session.replay(rival).last();
            schemas.entry(&rival.history.dir).or_insert_with(replay).table_outline(table).is_some()
        })
    };
    usage.uses.retain(|it| is_own(&it.location.path, &it.table));
    usage.inserts.retain(|it| is_own(&it.location.path, &it.table));
}
