//! `migrate` as an editor meets it, with a stand-in for the tool.
#![cfg(unix)]

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::sync::Mutex;

use forewarn_engine::{Command, Engine, Monitor, Reply};
use serde_json::{Value, json};
use tempfile::TempDir;

const MAKEFILE: &str = "migrate:\n\tpsql postgres://app:hunter22@localhost/shop -f db/1.sql\n";

fn project() -> TempDir {
    let project = TempDir::new().unwrap();
    for (name, text) in [
        ("forewarn.toml", "[[migrations]]\ndir = 'db'\ntool = 'plain'\ndialect = 'postgresql'"),
        ("db/1.sql", "CREATE TABLE a (id int);"),
        ("Makefile", MAKEFILE),
        ("bin/make", "#!/bin/sh\necho waiting with hunter22\nexec sleep 600"),
    ] {
        let path = project.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
    }
    project
}

fn command(name: &str) -> Command {
    Command::from_json(&format!("forewarn.{name}"), Value::Null).unwrap()
}

/// Makes a request of its own while the tool runs, and then cancels.
struct Impatient<'a> {
    engine: &'a Engine,
    root: &'a Path,
    answer: Mutex<Option<Value>>,
}

impl Monitor for Impatient<'_> {
    fn progress(&self, message: &str) {
        if message.starts_with("waiting") {
            assert_eq!(message, "waiting with ****");
            let Ok(Reply::Done(report)) = self.engine.run(self.root, &command("schema")) else {
                panic!("no schema");
            };
            *self.answer.lock().unwrap() = Some(report.data());
        }
    }

    fn is_cancelled(&self) -> bool {
        self.answer.lock().unwrap().is_some()
    }
}

#[test]
fn other_requests_are_served_while_the_tool_runs_and_it_can_be_cancelled() {
    let (project, engine) = (project(), Engine::new());
    let monitor = Impatient { engine: &engine, root: project.path(), answer: Mutex::default() };
    let reply = engine.run_monitored(project.path(), &command("migrate"), &monitor);
    let Reply::Done(report) = reply.unwrap() else { panic!("it asked") };
    assert_eq!(report.data()["outcome"], json!("cancelled"));
    assert_eq!(monitor.answer.into_inner().unwrap().unwrap()["tables"][0]["name"], "a");
}

#[test]
fn an_unsaved_migration_stops_it() {
    let (project, engine) = (project(), Engine::new());
    engine.set_buffer(&project.path().join("db/1.sql"), "CREATE TABLE b (id int);".into());
    let error = engine.run(project.path(), &command("migrate")).err().unwrap().to_string();
    assert!(error.contains("`db/1.sql` has unsaved changes"), "{error}");
}
