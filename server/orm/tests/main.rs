//! Replays small projects in memory. Each tool has a module.

mod alembic;
mod django;
mod knex;
mod rails;

use std::path::Path;

use forewarn_base::{Direction, Finding, Kind, MemorySnapshot, Snapshot};
use forewarn_code::{Language, Program};
use forewarn_migrations::{Overrides, Settings, discover};
use forewarn_orm::{CodeMigration, File};
use forewarn_schema::{Catalog, Environment};

/// What the last migration of a project does in one direction.
struct Outcome {
    /// One statement a line.
    sql: String,
    /// But for opinions.
    findings: Vec<Finding>,
    /// Each finding as "rule: the code that it is on".
    marks: Vec<String>,
    after: Catalog,
}

/// `files` are paths from the project's root, with their texts.
fn replay(dialect: &str, files: &[(&str, &str)], direction: Direction) -> Outcome {
    let (root, mut snapshot) = (Path::new("/project"), MemorySnapshot::default());
    files.iter().for_each(|(path, text)| snapshot.insert(root.join(path), text));
    let flags = Settings { dialect: Some(dialect.parse().unwrap()), ..Settings::default() };
    let history = &discover(&snapshot, root, &Overrides { flags, ..Overrides::default() })[0];
    let (target, tool_tables) = (history.target, history.tool_tables.clone());
    let mut catalog = Catalog::new(&Environment { target, tool_tables, ..Environment::default() });
    let mut last = None;
    for migration in &history.migrations {
        let text = snapshot.text(&migration.up).unwrap();
        let program = Program::parse(Language::of(&migration.up).unwrap(), text.clone()).into();
        let code =
            CodeMigration::open(&File { files: &snapshot, history, migration, program }).unwrap();
        let translation = code.translate(Direction::Up, &catalog).unwrap();
        let findings = catalog.replay(translation.step()).findings();
        last = Some((text, code, translation, findings));
    }
    let (text, code, mut translation, mut findings) = last.unwrap();
    if direction == Direction::Down {
        translation = code.translate(direction, &catalog).expect("there is no way down");
        findings = catalog.replay(translation.step()).findings();
    }
    findings.retain(|it| it.kind != Kind::Style);
    let marks =
        findings.iter().map(|it| format!("{}: {}", it.rule, &text[it.location.range])).collect();
    Outcome {
        sql: translation.script.text.replace("\n;\n", "\n").trim_end().to_owned(),
        findings,
        marks,
        after: catalog,
    }
}
