//! What all the reports share: saved runs, the cache, hot spots and boundaries.

mod boundaries;
mod cache;
mod interrupted;
mod saving;

use std::fs;
use std::path::{Path, PathBuf};

use crate::project::{CONFIG, DROP, ORDERS, Project};

const QUERIES: &str = "def notes(db):\n    return db.execute(\"SELECT note FROM orders\")\n";
const VIEWS: &str = "from app.queries import notes\n\n\ndef page(db):\n    return notes(db)\n";

/// Its working tree has a new migration, and a changed signature.
fn shop() -> Project {
    let project = Project::new(&[
        ("forewarn.toml", CONFIG),
        ("db/1.sql", ORDERS),
        ("app/__init__.py", ""),
        ("app/queries.py", "def notes(db):\n    pass\n"),
        ("app/views.py", VIEWS),
    ]);
    project.commit();
    project.write("app/queries.py", QUERIES);
    project.commit();
    project.write("db/2.sql", DROP);
    project.write("app/queries.py", QUERIES.replace("(db)", "(db, shop)"));
    project
}

fn files_under(dir: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(dir).into_iter().flatten().flatten().map(|it| it.path());
    paths.flat_map(|it| if it.is_dir() { files_under(&it) } else { vec![it] }).collect()
}

fn only_run(project: &Project) -> String {
    let [id] = project.list(".forewarn/runs").try_into().unwrap();
    id
}

fn forget_runs(project: &Project) {
    fs::remove_dir_all(project.path(".forewarn/runs")).unwrap();
}
