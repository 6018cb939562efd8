//! Find references, from a table or column in a migration, a query or a model.

use std::path::{Path, PathBuf};

use forewarn_base::Location;
use forewarn_schema::{DataName, NameChange};

use super::background::root_of;
use crate::impact::{Scope, Trace, tracks};
use crate::{Engine, Monitor};

impl Engine {
    /// The certain uses in code. It waits for the index, and delays no other method.
    pub fn references(
        &self,
        folders: &[PathBuf],
        path: &Path,
        offset: usize,
        monitor: &dyn Monitor,
    ) -> Vec<Location> {
        let twin = self.twin();
        let named = twin.data_names_at(path, offset);
        let mut session = twin.session();
        self.code.refresh();
        let buffers = session.files.buffers.clone();
        let code = root_of(&session, folders, path)
            .and_then(|root| self.code.current(&buffers, &root, &|| monitor.is_cancelled()));
        let Some(code) = code else { return Vec::new() };
        let tracks = tracks(&session.files, &code.index.root);
        let is_migration = tracks.iter().any(|it| it.history.position(path).is_some());
        let mut places: Vec<Location> = Vec::new();
        for track in tracks.iter().filter(|it| it.history.unsupported.is_none()) {
            if is_migration && track.history.position(path).is_none() {
                continue;
            }
            // Code may still use a name that any migration took away.
            let mut replay = session.replay(track);
            let all = 0..track.history.migrations.len();
            let changes: Vec<NameChange> = all.flat_map(|it| replay.name_changes(it)).collect();
            let trace =
                Trace::new(&mut session, Scope { code: &code, tracks: &tracks }, track, changes);
            let names: Vec<DataName> =
                if is_migration { named.clone() } else { trace.names_at(path, offset) };
            for place in names.iter().flat_map(|it| trace.certain_uses(it)) {
                places.extend((!places.contains(place)).then(|| place.clone()));
            }
        }
        places
    }
}
