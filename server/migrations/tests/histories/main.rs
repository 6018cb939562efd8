//! Projects laid out in memory, read through the crate's public functions.

mod alembic;
mod dialects;
mod discovery;
mod scaffolding;
mod sections;
mod sqlite;
mod versions;

use std::path::{Path, PathBuf};

use forewarn_base::MemorySnapshot;
use forewarn_migrations::{History, Overrides};

type Files<'a> = &'a [(&'a str, &'a str)];

const CREATE: &str = "CREATE TABLE t (id int);\n";
const GOOSE: &str = "-- +goose Up\nCREATE TABLE t (id int);\n-- +goose Down\nDROP TABLE t;\n";
const DBMATE: &str = "-- migrate:up\nCREATE TABLE t (id int);\n-- migrate:down\nDROP TABLE t;\n";
const SQLX: (&str, &str) = ("Cargo.toml", "[dependencies]\nsqlx = \"0.8\"\n");

struct Project {
    snapshot: MemorySnapshot,
    overrides: Overrides,
}

fn root() -> &'static Path {
    Path::new("/app")
}

fn at(path: &str) -> PathBuf {
    root().join(path)
}

fn relative(base: &Path, path: &Path) -> String {
    path.strip_prefix(base).unwrap_or(path).to_string_lossy().replace('\\', "/")
}

fn project(files: Files<'_>) -> Project {
    let mut snapshot = MemorySnapshot::default();
    for (path, text) in files {
        snapshot.insert(at(path), text);
    }
    Project { snapshot, overrides: Overrides::default() }
}

impl Project {
    fn discover(&self) -> Vec<History> {
        forewarn_migrations::discover(&self.snapshot, root(), &self.overrides)
    }

    fn locate(&self, path: &str) -> Vec<History> {
        forewarn_migrations::locate(&self.snapshot, root(), &at(path), &self.overrides)
    }

    /// The one history. Asking through any of its SQL files must give the same.
    #[track_caller]
    fn only(&self) -> History {
        let found = self.discover();
        assert_eq!(found.len(), 1, "{found:#?}");
        for migration in found[0].migrations.iter().filter(|it| it.is_sql) {
            assert_eq!(self.locate(&relative(root(), &migration.up)), found);
        }
        found[0].clone()
    }

    fn configure(&mut self, dir: &str, settings: forewarn_migrations::Settings) {
        let (dir, path) = (at(dir), at("forewarn.toml"));
        let entry = forewarn_migrations::Configured { dir, settings, path, line: Some(1) };
        self.overrides.configured.push(entry);
    }
}
