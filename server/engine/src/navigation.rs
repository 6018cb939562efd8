//! Completion, definitions and inlay hints in one open migration.

use std::path::Path;

use forewarn_base::{Direction, Location, TextRange};
use forewarn_migrations::Migration;
use forewarn_schema::{Catalog, Completion, DataName, Hint, NameChange, Replayed, Step};

use crate::editor::{Role, role};
use crate::engine::Engine;
use crate::replay::Replay;
use crate::source::Source;

impl Engine {
    /// The names that fit at an offset, in the schema as it is there.
    pub fn complete(&self, path: &Path, offset: usize) -> Option<Completion> {
        self.at_offset(path, offset, |catalog, step| catalog.complete(step, offset))
    }

    /// Where the object that is named at an offset was made.
    pub fn definitions(&self, path: &Path, offset: usize) -> Vec<Location> {
        let found = |catalog: &Catalog, step: Step<'_>| {
            Some(catalog.definitions(step, offset)).filter(|it| !it.is_empty())
        };
        let table = || self.at_offset(path, offset, |it, step| it.table_definition(step, offset));
        self.at_offset(path, offset, found).unwrap_or_else(|| Vec::from_iter(table()))
    }

    /// The table or column at an offset, by its name there and by its last one.
    pub(crate) fn data_names_at(&self, path: &Path, offset: usize) -> Vec<DataName> {
        let last = self.in_migration(path, |replay, _, _| Some(replay.last()));
        let names = |catalog: &Catalog, step: Step<'_>| {
            Some(catalog.data_names_at(step, offset, last.as_ref()?)).filter(|it| !it.is_empty())
        };
        self.at_offset(path, offset, names).unwrap_or_default()
    }

    /// What a migration does, in this file, to the names that code uses.
    pub(crate) fn name_changes(&self, path: &Path) -> Vec<NameChange> {
        let changes = |replay: &mut Replay<'_>, index, migration: &Migration| {
            (migration.up == path).then(|| replay.name_changes(index))
        };
        self.in_migration(path, changes).unwrap_or_default()
    }

    /// Each hint belongs at the end of its range.
    pub fn hints(&self, path: &Path) -> Vec<Hint> {
        let found = self.in_migration(path, |replay, index, migration| {
            let (mut hints, mut forward) = (Vec::new(), Vec::new());
            if migration.up == path {
                let up = replay.run_up(index);
                hints = up.read(Replayed::hints).unwrap_or_default();
                forward = up.read(Replayed::places).unwrap_or_default();
            }
            if migration.down.as_ref().unwrap_or(&migration.up) == path {
                let down = replay.run_down(index).read(Replayed::hints).unwrap_or_default();
                // A call that the tool reverses by itself is read as what it does on the way up.
                let is_forward = |range: TextRange| {
                    forward.iter().any(|it| it.start < range.end && range.start < it.end)
                };
                hints.extend(down.into_iter().filter(|it| !is_forward(it.range)));
            }
            let text = replay.source(index, path).text.clone()?;
            for hint in &mut hints {
                hint.range.end += usize::from(text.as_bytes().get(hint.range.end) == Some(&b';'));
            }
            Some(hints)
        });
        found.unwrap_or_default()
    }

    fn at_offset<T>(
        &self,
        path: &Path,
        offset: usize,
        ask: impl Fn(&Catalog, Step<'_>) -> Option<T>,
    ) -> Option<T> {
        self.in_migration(path, |replay, index, _| {
            let source = replay.source(index, path);
            in_parts_at(replay, (index, &source), offset, ask)
        })
    }

    fn in_migration<T>(
        &self,
        path: &Path,
        ask: impl FnOnce(&mut Replay<'_>, usize, &Migration) -> Option<T>,
    ) -> Option<T> {
        let mut session = self.session();
        let role = role(&mut session, path);
        let Role::Migration(track) = &*role else { return None };
        let index = track.history.position(path).filter(|_| track.history.unsupported.is_none())?;
        ask(&mut session.replay(track), index, &track.history.migrations[index])
    }
}

/// `ask` gets each part of the file that may hold the offset, and the catalog before that part.
pub(crate) fn in_parts_at<T>(
    replay: &mut Replay<'_>,
    (index, source): (usize, &Source),
    offset: usize,
    ask: impl Fn(&Catalog, Step<'_>) -> Option<T>,
) -> Option<T> {
    let may_be_there = |part: &Direction| {
        source.is_code() || source.section(*part).is_some_and(|it| it.range.touches(offset))
    };
    [Direction::Up, Direction::Down].into_iter().filter(may_be_there).find_map(|direction| {
        let catalog = replay.before(index + usize::from(direction == Direction::Down));
        ask(&catalog, source.part(direction, &catalog).ok()??.step())
    })
}
