//! From a change to a table or column, to the code that it breaks.

mod owners;
mod telling;
mod unread;

use std::collections::BTreeMap;
use std::path::Path;

use forewarn_analysis::Codebase;
use forewarn_analysis::data::{Table, Tables, Through, Usage, unread_library};
use forewarn_base::Location;
use forewarn_host::Overlay;
use forewarn_migrations::Settings;
use forewarn_schema::{Catalog, DataName, Fate, NameChange};

pub(crate) use self::owners::migration_files;
use self::unread::Unread;
pub(crate) use self::unread::is_in_other_language;
use crate::engine::Session;
use crate::pools::in_pool;
use crate::project::Project;
use crate::track::Track;
use crate::words::plain;

/// A project's code, and all the histories that it may belong to.
#[derive(Clone, Copy)]
pub(crate) struct Scope<'a> {
    pub(crate) code: &'a Codebase,
    pub(crate) tracks: &'a [Track],
}

/// What a project's code does with one history's names: those that it ends with, and those that
/// some changes took away.
pub(crate) struct Trace {
    changes: Vec<NameChange>,
    last: Catalog,
    tables: Tables,
    usage: Usage,
    /// The repository has code besides its migrations.
    has_code: bool,
    unread: Unread,
    unread_library: Option<&'static str>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Impact {
    pub(crate) change: NameChange,
    /// Its uses, or for a required column the inserts that leave it out. Models come first.
    pub(crate) certain: Vec<Place>,
    pub(crate) possible: Vec<Place>,
    /// A library of the project's whose queries are not read.
    pub(crate) unread_library: Option<&'static str>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Place {
    pub(crate) location: Location,
    pub(crate) through: Through,
}

/// All the histories of the project whose top this is.
pub(crate) fn tracks(files: &Overlay<'_>, root: &Path, flags: Settings) -> Vec<Track> {
    match crate::project::is_shared(root) {
        true => Vec::new(),
        false => Project::around(files, root, Some(root), flags).locate(files, root),
    }
}

impl Trace {
    pub(crate) fn new(
        session: &mut Session<'_>,
        scope: Scope<'_>,
        track: &Track,
        changes: Vec<NameChange>,
    ) -> Self {
        let last = session.replay(track).last();
        let tables = tables(track, &last, &changes);
        let migrations = migration_files(scope.tracks.iter().chain([track]));
        let top = &scope.code.index.root;
        let example = crate::project::example(&session.files, top, &track.history.dir);
        let is_code = |path: &Path| {
            !migrations.contains(path) && example.is_none_or(|it| path.starts_with(it))
        };
        let mut usage = in_pool(|| Usage::of(scope.code, &tables, &is_code));
        owners::keep_own(session, scope.tracks, track, &mut usage);
        let has_code =
            !usage.uses.is_empty() || scope.code.index.files().any(|it| is_code(&it.path));
        let unread_library = unread_library(&scope.code.index, &is_code);
        let unread = Unread::of(scope.code, &session.code.files(&session.files.buffers), &is_code);
        Self { changes, last, tables, usage, has_code, unread, unread_library }
    }

    /// Nothing if the name was not traced, if the change was undone later, or if there is no code.
    pub(crate) fn impact(&self, change: &NameChange) -> Option<Impact> {
        let DataName { table, column } = &change.name;
        let known = self.tables.get(table).filter(|_| self.has_code)?;
        let is_traced = column.as_ref().is_none_or(|it| known.column(it).is_some());
        // An editor's trace may be from before the change was typed.
        if !is_traced || self.changes.contains(change) && !change.holds_in(&self.last) {
            return None;
        }
        Some(self.impact_of(change))
    }

    /// Of a change that no migration makes yet.
    pub(crate) fn planned(&self, name: &DataName, fate: Fate) -> Option<Impact> {
        Some(self.impact_of(&self.last.planned(name, fate)?))
    }

    /// What a person may mean by `users`, `users.email`, or `email` with or without its table. A
    /// column that `may_be_new` need not exist.
    pub(crate) fn names_like(
        &self,
        word: &str,
        table: Option<&str>,
        may_be_new: bool,
    ) -> Vec<DataName> {
        if let Some(whole) = self.tables.get(word).filter(|_| table.is_none()) {
            return vec![DataName { table: whole.name.clone(), column: None }];
        }
        let (table, word) =
            word.rsplit_once('.').map_or((table, word), |(table, column)| (Some(table), column));
        let column_of = |it: &Table| {
            let new = (may_be_new && table.is_some()).then(|| word.into());
            Some(DataName {
                table: it.name.clone(),
                column: Some(it.column(word).cloned().or(new)?),
            })
        };
        let mut names: Vec<DataName> = match table {
            Some(table) => self.tables.get(table).and_then(column_of).into_iter().collect(),
            None => self.tables.iter().filter_map(column_of).collect(),
        };
        names.sort_by(|a, b| a.table.cmp(&b.table));
        names
    }

    fn impact_of(&self, change: &NameChange) -> Impact {
        let (tables, column) = (change.tables_in(&self.last), &change.name.column);
        let place = |location: &Location, through| Place { location: location.clone(), through };
        let mut all: Vec<(bool, Place)> = match change.fate {
            Fate::Required => (self.usage.inserts.iter())
                .filter(|it| {
                    tables.contains(&it.table)
                        && !it.columns.iter().any(|it| Some(it) == column.as_ref())
                })
                .map(|it| (!it.is_open, place(&it.location, it.through)))
                .collect(),
            _ => (tables.iter().flat_map(|it| self.usage.uses_of(it, column.as_deref())))
                .map(|it| (it.is_certain, place(&it.location, it.through)))
                .collect(),
        };
        // Where a model spells the name out, a rename concerns the model alone.
        all.retain(|(_, it)| {
            !matches!(
                (&change.fate, it.through),
                (Fate::Renamed(_), Through::Access { is_mapped: true, .. })
            )
        });
        all.sort_by_key(|(_, it)| !matches!(it.through, Through::Model(_)));
        if all.is_empty() && matches!(change.fate, Fate::Dropped | Fate::Renamed(_)) {
            let mentions = self.unread.mentions(&change.name);
            all.extend(mentions.iter().map(|it| (false, place(it, Through::Query))));
        }
        let of = |is_certain| {
            all.iter().filter(|it| it.0 == is_certain).map(|it| it.1.clone()).collect()
        };
        let (mut change, unread_library) = (change.clone(), self.unread_library);
        let last_name = change.name_in(&self.last).filter(|_| self.changes.contains(&change));
        if let (Fate::Renamed(new), Some(last_name)) = (&mut change.fate, last_name) {
            *new = last_name;
        }
        Impact { change, certain: of(true), possible: of(false), unread_library }
    }

    pub(crate) fn impacts(&self) -> impl Iterator<Item = Impact> {
        self.changes.iter().filter_map(|it| self.impact(it))
    }

    pub(crate) fn usage(&self) -> &Usage {
        &self.usage
    }

    pub(crate) fn unread_library(&self) -> Option<&'static str> {
        self.unread_library
    }

    pub(crate) fn is_of(&self, changes: &[NameChange]) -> bool {
        self.changes == changes
    }

    /// Whether a file's new text may add, move or take away a place of one of its impacts.
    pub(crate) fn may_concern(&self, path: &Path, text: &str) -> bool {
        let text = plain(text);
        let is_named = |change: &NameChange| match (&change.fate, &change.name.column) {
            (Fate::Required, _) | (_, None) => {
                // A model is named like its table, but in the singular.
                let table = plain(change.name.table.rsplit('.').next().unwrap_or_default());
                text.contains(table.trim_end_matches(['s', 'e', 'i']))
            }
            (_, Some(column)) => text.contains(&plain(column)),
        };
        let has_place =
            |it: Impact| it.certain.iter().chain(&it.possible).any(|it| *it.location.path == *path);
        self.changes.iter().any(is_named) || self.impacts().any(has_place)
    }

    pub(crate) fn tells_anything(&self) -> bool {
        self.impacts().next().is_some()
    }

    pub(crate) fn certain_uses<'a>(
        &'a self,
        name: &'a DataName,
    ) -> impl Iterator<Item = &'a Location> {
        let all = self.usage.uses_of(&name.table, name.column.as_deref());
        all.filter(|it| it.is_certain).map(|it| &it.location)
    }

    /// What a place in code is a use of.
    pub(crate) fn names_at(&self, path: &Path, offset: usize) -> Vec<DataName> {
        let is_there = |it: &Location| *it.path == *path && it.range.touches(offset);
        let there = self.usage.uses.iter().filter(|it| is_there(&it.location));
        there.map(|it| DataName { table: it.table.clone(), column: it.column.clone() }).collect()
    }
}

pub(crate) fn tables(track: &Track, last: &Catalog, changes: &[NameChange]) -> Tables {
    let mut all: BTreeMap<_, _> = last.data_names().collect();
    for change in changes {
        for table in change.tables_in(last) {
            let columns = all.entry(table).or_insert_with(|| change.columns.clone());
            columns.extend(change.name.column.clone().filter(|it| !columns.contains(it)));
        }
    }
    let tables = all.into_iter().map(|(name, columns)| Table { name, columns });
    Tables::new(track.history.target.map(|it| it.dialect), tables)
}
