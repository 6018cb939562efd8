//! The language server, over a real message stream to the built binary.

mod actions;
mod code;
mod commands;
mod convert;
mod diagnostics;
pub mod editor;
mod fixes;
mod gate;
mod ignoring;
mod lifecycle;
#[cfg(unix)]
mod linters;
mod navigation;
mod optimize;
mod propose;
mod rollbacks;
#[cfg(unix)]
mod running;
mod upheavals;

use std::path::Path;

use crate::project::Project;

const USERS: &str = "migrations/0001_users.up.sql";
const WIDEN: &str = "migrations/0002_widen.up.sql";

const CREATE_USERS: &str = "CREATE TABLE users (\n  id integer PRIMARY KEY,\n  email text\n);\n";
const WIDEN_ID: &str = "ALTER TABLE users ALTER COLUMN id TYPE bigint;\n";

/// A PostgreSQL history whose second migration rewrites a table.
fn shop() -> Project {
    let compose = ("compose.yaml", "services:\n  db:\n    image: postgres:17\n");
    Project::new(&[compose, (USERS, CREATE_USERS), (WIDEN, WIDEN_ID)])
}

pub fn uri(path: &Path) -> String {
    tower_lsp_server::ls_types::Uri::from_file_path(path).unwrap().as_str().to_owned()
}
