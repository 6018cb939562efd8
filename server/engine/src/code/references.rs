//! Find references, from a table or column in a migration, a query or a model.

use std::path::{Path, PathBuf};

use forewarn_base::Location;
use forewarn_schema::{DataName, NameChange};

use crate::impact::{Scope, Trace};
use crate::track::Track;
use crate::words::plain;
use crate::{Engine, Monitor};

impl Engine {
    /// The certain uses in code. It waits for the index, and delays no method but `index`.
    pub fn references(
        &self,
        folders: &[PathBuf],
        path: &Path,
        offset: usize,
        monitor: &dyn Monitor,
    ) -> Vec<Location> {
        let find = |twin: &Self, root: &Path, tracks: &[Track]| {
            twin.uses_of(root, tracks, (path, offset), monitor)
        };
        self.background.with_twin(self, (folders, path), find).unwrap_or_default()
    }

    fn uses_of(
        &self,
        root: &Path,
        tracks: &[Track],
        (path, offset): (&Path, usize),
        monitor: &dyn Monitor,
    ) -> Vec<Location> {
        let (named, text) = (self.data_names_at(path, offset), self.text(path).unwrap_or_default());
        let (session, word) = (&mut self.session(), plain(word_at(&text, offset)));
        let is_migration = tracks.iter().any(|it| it.history.position(path).is_some());
        let is_meant = |it: &&Track| !is_migration || it.history.position(path).is_some();
        let mut places: Vec<Location> = Vec::new();
        for track in tracks.iter().filter(|it| it.history.unsupported.is_none()).filter(is_meant) {
            // Code may still use a name that any migration took away.
            let mut replay = session.replay(track);
            let changes: Vec<NameChange> = replay.all_name_changes();
            let last = replay.last();
            let gone = changes.iter().map(|it| (it.name.table.clone(), it.columns.clone()));
            let mut known = last
                .data_names()
                .chain(gone)
                .flat_map(|(table, all)| all.into_iter().chain([table]));
            // An editor asks of any name in any file, and most are the language's own business.
            if !is_migration && !known.any(|it| is_like(&word, &plain(&it))) {
                continue;
            }
            self.code.refresh();
            let code = self.code.current(&session.files.buffers, root, &|| monitor.is_cancelled());
            let Some(code) = &code else { break };
            let trace = Trace::new(session, Scope { code, tracks }, track, changes);
            let names: Vec<DataName> =
                if is_migration { named.clone() } else { trace.names_at(path, offset) };
            for place in names.iter().flat_map(|it| trace.certain_uses(it)) {
                places.extend((!places.contains(place)).then(|| place.clone()));
            }
        }
        places
    }
}

fn word_at(text: &str, offset: usize) -> &str {
    let is_letter = |it: char| it.is_alphanumeric() || it == '_';
    let Some((before, after)) = text.split_at_checked(offset) else { return "" };
    &text[before.trim_end_matches(is_letter).len()
        ..text.len() - after.trim_start_matches(is_letter).len()]
}

/// As `User` is like `users`, and `getEmail` like `email`.
fn is_like(word: &str, name: &str) -> bool {
    let stem = word.strip_suffix('y').unwrap_or(word);
    !stem.is_empty() && (name.contains(stem) || word.ends_with(name) || word.starts_with(name))
}
