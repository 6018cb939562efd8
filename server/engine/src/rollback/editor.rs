//! Generating a down from an editor.

use std::path::Path;

use forewarn_base::{Safety, Snapshot};
use forewarn_code::{Language, Program};
use forewarn_migrations::{DownHome, down_home};

use super::{Placement, code, generate, sql};
use crate::editor::{Role, role};
use crate::engine::Engine;
use crate::error::guard;
use crate::fixes::{Offer, offer_of_files};

impl Engine {
    /// Whether a file belongs to a migration whose down is missing or empty, and could be generated.
    pub fn lacks_down(&self, path: &Path) -> bool {
        let mut session = self.session();
        let role = role(&mut session, path);
        let Role::Migration(track) = &*role else { return false };
        let (history, files) = (&track.history, &session.files);
        let Some(index) = history.position(path).filter(|_| history.target.is_some()) else {
            return false;
        };
        let migration = &history.migrations[index];
        match down_home(files, history, index) {
            DownHome::Code => Language::of(path)
                .zip(files.text(path).ok())
                .is_some_and(|it| code::lacks_down(&Program::parse(it.0, it.1), history.tool)),
            _ if !migration.is_sql || migration.repeatable => false,
            DownHome::Sql(down) => !sql::has_statements(files, history, index, &down),
            DownHome::Forward => history.newest() == Some(index),
        }
    }

    /// The generated down of the migration that a file belongs to, if it has a place for one.
    pub fn generated_down(&self, path: &Path) -> Option<Offer> {
        let offer = || {
            let mut session = self.session();
            let role = role(&mut session, path);
            let Role::Migration(track) = &*role else { return None };
            let (index, files) = (track.history.position(path)?, session.files.clone());
            let rollback = generate(&mut session, &files, (track, index), path.parent()?).ok()?;
            let title = match rollback.replaces {
                true => "Generate down migration, in place of this one",
                false => "Generate down migration",
            };
            let is_new = |(path, text): (&std::path::PathBuf, _)| {
                files.text(path).ok().as_ref() != Some(text)
            };
            let is_change = rollback.placement == Placement::Down
                && rollback.files.changed().iter().any(is_new);
            offer_of_files(&session, path, (title, Safety::NeedsReview), &rollback.files)
                .filter(|_| is_change)
        };
        guard(offer).ok()?
    }
}
