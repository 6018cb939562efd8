//! Migration tools: finding histories, ordering them, and scaffolding. Internal to Forewarn.
//!
//! Nothing here does I/O: files come through a [`Snapshot`], and the clock is an argument.

mod database;
mod discover;
mod document;
mod history;
mod names;
mod order;
mod overrides;
mod project;
pub mod running;
mod scaffold;
mod sequence;
mod staging;
mod tool;
mod tools;

use std::path::Path;

use forewarn_base::{Direction, Snapshot, Target};
pub use history::{
    Evidence, Flaw, FlawKind, History, Migration, Section, Sections, Skipped, UnknownDialect,
};
pub use order::{Late, Repair, renumber};
pub use overrides::{Configured, Overrides, Settings};
use project::{Folder, Project};
pub use scaffold::{Choice, NewFile, Plan, Request, Scaffold, ScaffoldError, scaffold};
pub use scaffold::{Content, Executions, Filled, Part, Sql, destination, executions, fill};
pub use scaffold::{DownHome, WithDown, down_body, down_home, with_down};
pub use sequence::Sequence;
pub use staging::{Staged, stage};
pub use tool::Tool;
pub use tools::atlas::{Checksums, StaleSum, checksums, stale_sum};
pub use tools::django::{App, DjangoProject};
pub use tools::drizzle::journal_with;
pub use tools::knexfile::{Knexfile, SnakeCase};

/// Every history under `root`, sorted by folder. Nothing above `root` is read.
pub fn discover(snapshot: &dyn Snapshot, root: &Path, overrides: &Overrides) -> Vec<History> {
    discover::histories(&Project::new(snapshot, root, overrides), root, false)
}

/// The history that a file or folder belongs to, or else those under the folder. `root` bounds the
/// search upward. With a tool among the flags, a folder of SQL is a history whatever it is called.
/// A file may be in the history's `skipped`, so look it up with [`History::position`]. A file that
/// Flyway shares between engines is in several histories.
pub fn locate(
    snapshot: &dyn Snapshot,
    root: &Path,
    path: &Path,
    overrides: &Overrides,
) -> Vec<History> {
    discover::histories(&Project::new(snapshot, root, overrides), path, true)
}

/// The engine of a SQL file that is no migration, given the histories under `root`.
pub fn target_of_file(
    snapshot: &dyn Snapshot,
    root: &Path,
    path: &Path,
    histories: &[History],
    overrides: &Overrides,
) -> Option<Target> {
    let project = Project::new(snapshot, root, overrides);
    let folder = Folder { project: &project, dir: project::parent_of(path), named: true };
    database::of_loose_file(&folder, path, histories)
}

/// The up and down parts of `text`, which is the file `path` of `migration`.
pub fn sections(
    history: &History,
    migration: &Migration,
    path: &Path,
    text: &str,
    snapshot: &dyn Snapshot,
) -> Sections {
    if !migration.is_sql {
        return Sections::default();
    }
    let is_down = migration.down.as_deref() == Some(path);
    let direction = if is_down { Direction::Down } else { Direction::Up };
    let source = tools::Source { history, path, text, direction, snapshot };
    history.sqlite.apply(tools::adapter(history.tool).sections(&source))
}
