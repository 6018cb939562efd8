//! A folder of migrations, and what is known about it.

use std::path::{Path, PathBuf};

use forewarn_base::{Direction, Execution, Target, TextRange};

use crate::{Sequence, Tool};

/// One folder of migrations that one tool applies to one database. Paths are absolute.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct History {
    pub dir: PathBuf,
    pub tool: Tool,
    /// In the order that the tool runs them on a new database.
    pub migrations: Sequence,
    /// Files that look like migrations, but that the tool does not run on a new database.
    pub skipped: Vec<Skipped>,
    /// What is wrong with how the migrations are numbered or linked.
    pub flaws: Vec<Flaw>,
    /// `None` if the dialect is unknown, or is an engine that is not modelled.
    pub target: Option<Target>,
    pub tool_evidence: Evidence,
    pub dialect_evidence: Option<Evidence>,
    /// `None` beside a target means that the newest version is assumed.
    pub version_evidence: Option<Evidence>,
    pub unknown_dialect: Option<UnknownDialect>,
    /// Why the history is not analysed, as a clause: "ClickHouse is not modelled". Such a history
    /// is mentioned once and draws no findings.
    pub unsupported: Option<String>,
    /// Tables that the tool creates for itself.
    pub tool_tables: Vec<String>,
    pub supabase: bool,
    /// Present for Django, whose history is a whole project and not one folder.
    pub django: Option<crate::DjangoProject>,
    /// The top of its project.
    pub(crate) root: PathBuf,
    pub(crate) options: RunOptions,
    pub(crate) sqlite: crate::database::sqlite::Setup,
}

impl History {
    pub fn version_is_assumed(&self) -> bool {
        self.target.is_some() && self.version_evidence.is_none()
    }

    /// The index of the migration whose up or down file is `path`.
    pub fn position(&self, path: &Path) -> Option<usize> {
        self.migrations.position(path)
    }

    /// Whether each migration names those that it follows, so that versions order nothing.
    pub fn has_links(&self) -> bool {
        matches!(self.tool, Tool::Alembic | Tool::Django)
    }

    /// What a migration in code starts from. Its reader knows about transactions.
    pub fn execution_of_code(&self) -> Execution {
        self.sqlite.apply_to(Execution::default())
    }

    /// The index of the last migration that has a version.
    pub fn newest(&self) -> Option<usize> {
        self.migrations.iter().rposition(|it| !it.repeatable)
    }
}

/// How the project's settings change the way that its tool runs every file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct RunOptions {
    /// Statements go out one by one, in a tool that otherwise sends a file whole.
    pub split: bool,
    pub no_transaction: bool,
    /// Flyway's `mixed`.
    pub mixed: bool,
    /// Flyway keeps a transaction open for its lock, and CONCURRENTLY waits for it for ever.
    pub locks_in_transaction: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Migration {
    /// As the name spells it: `0004`, `20250301090000`, `1_2`. Empty if there is none.
    pub version: String,
    /// What follows the version.
    pub name: String,
    pub up: PathBuf,
    /// A down file of its own. A down section inside `up` is found by [`crate::sections`].
    pub down: Option<PathBuf>,
    /// False for a migration written in Go, Java or another language.
    pub is_sql: bool,
    /// Flyway's `R__` files, which run after the rest and again whenever they change.
    pub repeatable: bool,
}

impl Migration {
    /// Its up file, then its down file if it has one.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.up].into_iter().chain(&self.down)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Skipped {
    pub path: PathBuf,
    /// A clause: "Drizzle's journal does not list it".
    pub reason: String,
    /// False if another migration takes its place.
    pub is_mistake: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Flaw {
    pub kind: FlawKind,
    /// The migrations that it is about, oldest first, each with the place in it if there is one.
    pub places: Vec<(PathBuf, Option<TextRange>)>,
    pub message: String,
    pub help: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FlawKind {
    Duplicate,
    Heads,
    BrokenLink,
    /// The tool passes over it on a database that has run the migration before it.
    Late,
}

/// Why a tool, dialect or version was chosen. It never quotes a URL or any other secret.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Evidence {
    /// A noun phrase that can follow "from": "the folder's name", "`--dialect`".
    pub what: String,
    pub path: Option<PathBuf>,
    /// From 1.
    pub line: Option<usize>,
}

impl Evidence {
    pub(crate) fn new(what: impl Into<String>) -> Self {
        Self { what: what.into(), path: None, line: None }
    }

    pub(crate) fn file(what: impl Into<String>, path: &Path) -> Self {
        Self { path: Some(path.to_owned()), ..Self::new(what) }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownDialect {
    /// The signs that disagree, each with the engine it names. Empty if there is no sign at all.
    pub conflict: Vec<(String, Evidence)>,
    /// A clause: "nothing names the database", "the signs point to both MySQL and SQLite".
    pub reason: String,
    /// One sentence with the flag and the setting that settle it.
    pub help: String,
}

/// A part of a file that the tool runs in one direction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Section {
    pub direction: Direction,
    pub range: TextRange,
    pub execution: Execution,
}

/// What one file holds. A down file has no `up`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Sections {
    pub up: Option<Section>,
    pub down: Option<Section>,
}
