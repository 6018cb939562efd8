//! The store, on real files and between real processes.

mod crowd;
mod damage;
mod format;
#[cfg(unix)]
mod places;
mod pruning;
mod records;
mod worker;

use std::fs;
use std::path::{Path, PathBuf};

use forewarn_gate::{Actor, Event, Topic};
use forewarn_host::{Store, Whose};
use rusqlite::Connection;
use tempfile::TempDir;

struct Project(TempDir);

impl Project {
    fn new() -> Self {
        // Characters that mean something in a URI, which is how SQLite is given some options.
        Self(tempfile::Builder::new().prefix("é %41#&").tempdir().unwrap())
    }

    /// With this many notes by the session `s`.
    fn with_notes(count: usize) -> Self {
        let project = Self::new();
        let store = project.store();
        (0..count).for_each(|it| _ = store.append(&agent("s"), &note(&it.to_string())).unwrap());
        project
    }

    fn root(&self) -> &Path {
        self.0.path()
    }

    fn store(&self) -> Store {
        Store::open(self.root()).unwrap()
    }

    fn file(&self, name: &str) -> PathBuf {
        self.root().join(".forewarn").join(name)
    }

    /// As any other program opens it. Closing it moves the log into the database.
    fn sqlite(&self) -> Connection {
        Connection::open(self.file("store.db")).unwrap()
    }

    fn sql(&self, statements: &str) {
        self.sqlite().execute_batch(statements).unwrap();
    }

    fn assert_sound(&self) {
        let verdict = self.sqlite().query_row("PRAGMA integrity_check", [], |row| row.get(0));
        assert_eq!(verdict, Ok("ok".to_owned()));
    }

    /// The names of all files that were set aside.
    fn set_aside(&self) -> Vec<String> {
        let entries = fs::read_dir(self.file("")).unwrap();
        let names = entries.map(|it| it.unwrap().file_name().into_string().unwrap());
        let mut names: Vec<String> = names.filter(|it| it.contains(".damaged-")).collect();
        names.sort();
        names
    }
}

fn agent(session: &str) -> Actor {
    Actor::of(Some(session))
}

/// An event that carries a word.
fn note(word: &str) -> Event {
    Event::SkillOffered { skill: word.into() }
}

fn notes(store: &Store) -> Vec<String> {
    let records = store.records(Whose::Everyone, &[Topic::Context]).unwrap().into_iter();
    let word = |event| if let Event::SkillOffered { skill } = event { Some(skill) } else { None };
    records.filter_map(|it| word(it.event)).collect()
}

fn failures(store: &Store) -> Vec<String> {
    let records = store.records(Whose::Everyone, Topic::ALL).unwrap().into_iter();
    let what = |event| if let Event::Failed { what } = event { Some(what) } else { None };
    records.filter_map(|it| what(it.event)).collect()
}
