//! What a tool says is applied and pending, matched with the history's migrations.

mod graphs;
mod lists;

use forewarn_base::name_of;

use crate::names::stem_of;
use crate::project::parent_of;
use crate::{History, Migration, Tool};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Status {
    /// The applied ones are in the order that they would be undone in, from the end.
    pub entries: Vec<Entry>,
    /// A migration that failed midway, which the tool wants put right first.
    pub dirty: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub name: String,
    pub version: String,
    /// Its place in the history. None if it has no file there, as with a library's.
    pub index: Option<usize>,
    pub applied: bool,
    /// The versions that it follows, for tools whose history is a graph.
    pub(super) parents: Vec<String>,
}

impl Status {
    /// None if the output is no status. `lines` has both streams.
    pub fn read(history: &History, stdout: &str, lines: &str) -> Option<Self> {
        let status = match history.tool {
            Tool::GolangMigrate => lists::golang_migrate(history, lines),
            Tool::Dbmate | Tool::Diesel => lists::ticked(history, lines),
            Tool::Goose => lists::goose(history, lines),
            Tool::Flyway => lists::flyway(history, stdout),
            Tool::Sqlx => lists::sqlx(history, lines),
            Tool::Prisma => lists::prisma(history, lines),
            Tool::Supabase => lists::supabase(history, lines),
            Tool::Atlas => lists::atlas(history, stdout),
            Tool::Rails => lists::rails(history, lines),
            Tool::Knex => lists::knex(history, lines),
            Tool::Alembic => graphs::alembic(history, lines),
            Tool::Django => graphs::django(history, lines),
            Tool::Drizzle | Tool::Plain => None,
        };
        status.filter(|it| !it.entries.is_empty() || history.migrations.is_empty())
    }

    /// Whether the tool exits with a failure even as it gives this, its status.
    pub fn survives_failure(tool: Tool, lines: &str) -> bool {
        match tool {
            Tool::Prisma => true,
            Tool::Dbmate => lines.contains("Pending: "),
            Tool::GolangMigrate => lines.contains(lists::NO_VERSION),
            Tool::Rails => lines.contains(lists::NO_TABLE),
            _ => false,
        }
    }

    /// That of a database which is yet to be created.
    pub fn fresh(history: &History) -> Self {
        Self { entries: lists::whole(history, |_| false), dirty: None }
    }

    pub fn applied(&self) -> impl DoubleEndedIterator<Item = &Entry> {
        self.entries.iter().filter(|it| it.applied)
    }

    pub fn pending(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(|it| !it.applied)
    }

    /// The version of the last migration applied, the project's own before a library's.
    pub fn version(&self) -> Option<&str> {
        let versions = || self.applied().rev().filter(|it| !it.version.is_empty());
        let is_graph = self.entries.iter().any(|it| !it.parents.is_empty());
        let own = versions().find(|it| it.index.is_some() && is_graph);
        own.or_else(|| versions().next()).map(|it| it.version.as_str())
    }

    fn of(entries: impl IntoIterator<Item = Entry>) -> Option<Self> {
        Some(Self { entries: entries.into_iter().collect(), dirty: None })
    }
}

impl Entry {
    pub fn of(history: &History, index: usize, applied: bool) -> Self {
        let migration = &history.migrations[index];
        let (name, version) = (name(migration).to_owned(), migration.version.clone());
        Self { name, version, index: Some(index), applied, parents: Vec::new() }
    }

    /// The migration that fits, or else one that the tool calls `label`.
    fn find(
        history: &History,
        label: &str,
        applied: bool,
        fits: impl Fn(&Migration) -> bool,
    ) -> Self {
        match history.migrations.iter().position(fits) {
            Some(index) => Self::of(history, index, applied),
            None => {
                let (name, version) = (label.to_owned(), label.to_owned());
                Self { name, version, index: None, applied, parents: Vec::new() }
            }
        }
    }

    fn named(history: &History, label: &str, applied: bool) -> Self {
        Self::find(history, label, applied, |it| name_of(&it.up) == label || name(it) == label)
    }

    fn numbered(history: &History, version: &str, applied: bool) -> Self {
        Self::find(history, version, applied, |it| numbers(&it.version) == numbers(version))
    }
}

/// As people know a migration: its file without the ending, or its folder.
fn name(migration: &Migration) -> &str {
    match name_of(&migration.up).to_ascii_lowercase().as_str() {
        "up.sql" | "migration.sql" | "ops.json" => name_of(parent_of(&migration.up)),
        _ => stem_of(&migration.up).trim_end_matches(".up"),
    }
}

/// So that `007` is `7`, and `1_2` is `1.2`.
fn numbers(version: &str) -> Vec<&str> {
    version.split(['.', '_']).map(|part| part.trim_start_matches('0')).collect()
}
