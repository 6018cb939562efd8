//! How a project's tool and driver set SQLite up: above all, whether foreign keys are enforced.

use std::path::{Path, PathBuf};

use forewarn_base::{Dialect, Execution, SqliteConnection, Target, name_of};

use super::dependencies;
use super::urls::RUN_FILES;
use crate::document::Document;
use crate::names::has_extension;
use crate::project::Folder;
use crate::{Sections, Tool};

const D1: &str = "d1_databases";
const BETTER_SQLITE: &str = "better-sqlite3";
const LIBSQL: &str = "@libsql/client";

/// Whether each driver enforces foreign keys unless it is told otherwise.
const DRIVERS: [(&str, bool); 11] = [
    (BETTER_SQLITE, true),
    (LIBSQL, true),
    ("libsql", true),
    ("sqlx/sqlite", true),
    ("sea-orm/sqlx-sqlite", true),
    ("rusqlite/bundled", true),
    ("sqlite3", false),
    ("expo-sqlite", false),
    ("sqlite-jdbc", false),
    ("github.com/mattn/go-sqlite3", false),
    ("modernc.org/sqlite", false),
];

/// Where the code that opens the database tends to be, from a folder above the migrations.
const CODE_FOLDERS: [&str; 9] = [
    "",
    "src",
    "db",
    "scripts",
    "src/db",
    "src/lib/db",
    "src/server/db",
    "internal/db",
    "internal/database",
];
const CODE_NAMES: [&str; 10] =
    ["migrat", "db", "database", "sqlite", "main", "index", "client", "mod", "store", "conn"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Setup {
    connection: SqliteConnection,
    /// Cloudflare D1 runs everything in a transaction, whatever the tool.
    always_wrapped: bool,
}

impl Setup {
    pub fn apply(self, mut sections: Sections) -> Sections {
        for section in [&mut sections.up, &mut sections.down].into_iter().flatten() {
            section.execution = self.apply_to(section.execution);
        }
        sections
    }

    pub fn apply_to(self, execution: Execution) -> Execution {
        Execution {
            sqlite: self.connection,
            wrapped: execution.wrapped || self.always_wrapped,
            ..execution
        }
    }
}

pub(crate) fn setup(folder: &Folder<'_>, tool: Tool, target: Option<Target>) -> Setup {
    if target.is_none_or(|it| it.dialect != Dialect::Sqlite) {
        return Setup::default();
    }
    let is_driver = |name: &str| name == D1 || DRIVERS.iter().any(|it| it.0 == name);
    let drivers: Vec<String> =
        dependencies::nearest(folder, &is_driver).into_iter().map(|it| it.name).collect();
    let configs = folder.above(&["drizzle.config.*"]);
    let is_d1 = (drivers.iter().any(|it| it == D1)
        || configs.iter().any(|it| it.mention("d1-http").is_some()))
        && matches!(tool, Tool::Plain | Tool::Drizzle | Tool::Prisma);
    let foreign_keys = if is_d1 { Some(true) } else { foreign_keys(folder, tool, &drivers) };
    let strict_quotes = tool == Tool::Drizzle && drivers == [BETTER_SQLITE];
    Setup { connection: SqliteConnection { foreign_keys, strict_quotes }, always_wrapped: is_d1 }
}

fn foreign_keys(folder: &Folder<'_>, tool: Tool, drivers: &[String]) -> Option<bool> {
    let by_default = match tool {
        // Prisma switches them on, and Atlas off, whatever the project says.
        Tool::Prisma => return Some(true),
        Tool::Atlas => return Some(false),
        Tool::Sqlx => Some(true),
        Tool::GolangMigrate | Tool::Goose | Tool::Dbmate | Tool::Flyway => Some(false),
        // The bundled library has them on and the system's off, and the CLI may have either.
        Tool::Diesel => {
            dependencies::find(folder, "libsqlite3-sys/bundled").is_none().then_some(false)
        }
        // Bun's driver is built in, so only its types are among the dependencies.
        _ if drivers.is_empty() => dependencies::find(folder, "@types/bun").map(|_| false),
        _ => default_of_drivers(tool, drivers),
    };
    let run_files = folder.above(&RUN_FILES);
    let code = opening_code(folder);
    let says = |files: &[Document], on: bool| files.iter().any(|it| switches(it, on));
    // Hardly anything but a migration is a reason to switch them off.
    if says(&code, false) || says(&run_files, false) {
        return Some(false);
    }
    let (migrating, other): (Vec<_>, Vec<_>) =
        code.into_iter().partition(|it| it.text.to_lowercase().contains("migrat"));
    if says(&migrating, true) || says(&run_files, true) {
        return Some(true);
    }
    // The application has them on, and may or may not migrate over the same connection.
    by_default.filter(|&on| on || !says(&other, true))
}

/// None unless all drivers agree.
fn default_of_drivers(tool: Tool, drivers: &[String]) -> Option<bool> {
    let mut defaults = DRIVERS
        .iter()
        .filter(|it| drivers.iter().any(|name| name == it.0))
        // Drizzle goes through libSQL's `migrate`, which switches them off around the batch.
        .map(|&(name, on)| on && !(tool == Tool::Drizzle && name == LIBSQL));
    let first = defaults.next()?;
    defaults.all(|it| it == first).then_some(first)
}

fn opening_code(folder: &Folder<'_>) -> Vec<Document> {
    let project = folder.project;
    let descend = |dir: PathBuf, name: &str| project.has(&dir, name).then(|| dir.join(name));
    let below = |level: &Path| {
        let level = level.to_owned();
        let dirs = CODE_FOLDERS.iter();
        dirs.filter_map(move |it| it.split_terminator('/').try_fold(level.clone(), descend))
    };
    let may_open = |file: &PathBuf| {
        has_extension(file, &["go", "rs", "ts", "js", "mjs", "mts", "py"])
            && CODE_NAMES.iter().any(|it| name_of(file).starts_with(it))
            && !name_of(file).contains("test")
    };
    let files = project.ancestors(folder.dir).flat_map(below).flat_map(|it| project.files(&it));
    files.filter(may_open).filter_map(|it| project.read(&it)).collect()
}

/// Finds `PRAGMA foreign_keys = ON`, `_fk=1`, `foreign_keys(true)` and their like.
fn switches(file: &Document, on: bool) -> bool {
    let values = if on { ["on", "true", "1", "yes"] } else { ["off", "false", "0", "no"] };
    file.lines().any(|line| {
        let text = line.text.to_lowercase();
        let words: Vec<&str> = text
            .split(|it: char| !it.is_alphanumeric() && it != '_')
            .filter(|it| !it.is_empty())
            .collect();
        let is_setting = |pair: &[&str]| {
            ["foreign_keys", "_foreign_keys", "_fk"].contains(&pair[0]) && values.contains(&pair[1])
        };
        words.windows(2).any(is_setting)
            || (!on && text.replace('_', "").contains("disableforeignkeys"))
    })
}
