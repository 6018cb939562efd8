//! Whether SQLite enforces foreign keys while a tool runs a migration.

use forewarn_base::Execution;
use forewarn_migrations::sections;

use crate::{CREATE, Files, GOOSE, at, project};

const URL: (&str, &str) = (".env", "DATABASE_URL=sqlite:app.db");
const GO: (&str, &str) = ("migrations/1_a.sql", GOOSE);
const DRIZZLE: [(&str, &str); 2] = [
    ("drizzle/0000_a.sql", CREATE),
    (
        "drizzle/meta/_journal.json",
        r#"{"dialect": "sqlite", "entries": [{"idx": 0, "tag": "0000_a"}]}"#,
    ),
];

fn execution(files: Files<'_>) -> Execution {
    let (project, (path, text)) = (project(files), files[0]);
    let history = project.only();
    let found = sections(&history, &history.migrations[0], &at(path), text, &project.snapshot);
    found.up.unwrap().execution
}

fn keys(files: Files<'_>) -> Option<bool> {
    execution(files).sqlite.foreign_keys
}

#[test]
fn a_tool_with_its_own_driver_decides() {
    let sqlx =
        ("Cargo.toml", "[dependencies]\nsqlx = { version = \"0.8\", features = [\"sqlite\"] }");
    assert_eq!(keys(&[("migrations/1_a.sql", CREATE), sqlx]), Some(true));
    assert_eq!(keys(&[GO, URL]), Some(false));
    assert_eq!(keys(&[("migrations/1_a.sql", CREATE), URL]), None);
}

#[test]
fn drizzle_depends_on_its_driver() {
    let with = |drivers: &str, script: &str| {
        let package = format!(r#"{{"dependencies": {{{drivers}}}}}"#);
        keys(&[DRIZZLE[0], DRIZZLE[1], ("package.json", &package), ("src/db/migrate.ts", script)])
    };
    let (better, libsql) = (r#""better-sqlite3": "*""#, r#""@libsql/client": "*""#);
    assert_eq!(with(better, ""), Some(true));
    assert_eq!(with(better, "db.pragma('foreign_keys = OFF');"), Some(false));
    assert_eq!(with(better, "// db.pragma('foreign_keys = OFF');"), Some(true));
    assert_eq!(with(libsql, ""), Some(false));
    assert_eq!(with(&format!("{better}, {libsql}"), ""), None);
    assert_eq!(with("", ""), None);
    assert_eq!(with(r#""@types/bun": "*""#, ""), Some(false));
    let d1 = ("drizzle.config.ts", "export default { driver: 'd1-http' };");
    assert_eq!(keys(&[DRIZZLE[0], DRIZZLE[1], d1]), Some(true));
}

#[test]
fn a_connection_string_switches_them_on() {
    assert_eq!(keys(&[GO, (".env", "GOOSE_DBSTRING=sqlite:app.db?_fk=1")]), Some(true));
    let open = "sql.Open(\"sqlite\", \"app.db?_pragma=foreign_keys(1)\")";
    assert_eq!(keys(&[GO, URL, ("main.go", open)]), None);
    let and_migrate = format!("{open}\ngoose.Up(db, \"migrations\")");
    assert_eq!(keys(&[GO, URL, ("main.go", &and_migrate)]), Some(true));
}

#[test]
fn d1_enforces_them_inside_a_transaction() {
    let found = execution(&[("migrations/1_a.sql", CREATE), ("wrangler.toml", "[[d1_databases]]")]);
    assert_eq!((found.sqlite.foreign_keys, found.wrapped), (Some(true), true));
}

#[test]
fn files_for_other_engines_are_passed_over() {
    let names =
        ["1_a.mysql.up", "1_a.sqlite3.up", "1_a.up", "2_b.up", "2_b.down", "2_b.mysql.down"];
    let paths = names.map(|it| format!("sqlite/{it}.sql"));
    let history = project(&paths.each_ref().map(|it| (it.as_str(), CREATE))).only();
    let files: Vec<_> = history.migrations.iter().cloned().map(|it| (it.up, it.down)).collect();
    assert_eq!(files, [(at(&paths[1]), None), (at(&paths[3]), Some(at(&paths[4])))]);
}
