//! Stores that are damaged, foreign or newer.

use std::fs;

use forewarn_host::{Store, StoreError};

use crate::{Project, agent, failures, note, notes};

const PAGE: usize = 4096;

fn rewrite(project: &Project, name: &str, change: impl FnOnce(&mut Vec<u8>)) {
    let mut bytes = fs::read(project.file(name)).unwrap();
    change(&mut bytes);
    fs::write(project.file(name), bytes).unwrap();
}

pub fn spoil_root_page(project: &Project, part: &str) {
    let query = "SELECT rootpage FROM sqlite_schema WHERE name = ?";
    let page: u16 = project.sqlite().query_row(query, [part], |row| row.get(0)).unwrap();
    rewrite(project, "store.db", |it| it[(usize::from(page) - 1) * PAGE..][..PAGE].fill(0xAB));
}

/// After `operation`, the old files must be kept as they were, and the new store must say so.
#[track_caller]
fn assert_set_aside(project: &Project, how: &str, operation: impl FnOnce(&Store)) {
    let old = ["", "-wal"].map(|it| (it, fs::read(project.file(&format!("store.db{it}"))).ok()));
    let store = project.store();
    operation(&store);
    let [failure] = &failures(&store)[..] else { panic!("{:?}", failures(&store)) };
    assert!(failure.contains(how), "{failure}");
    let name = failure.split('`').nth(1).unwrap();
    assert!(project.set_aside().iter().all(|it| it.starts_with(name)));
    for (ending, bytes) in old.into_iter().filter(|it| it.1.is_some()) {
        assert!(fs::read(project.file(&format!("{name}{ending}"))).ok() == bytes, "{name}{ending}");
    }
    drop(store);
    project.assert_sound();
}

fn writes(store: &Store) {
    store.append(&agent("s"), &note("new")).unwrap();
    assert_eq!(notes(store), ["new"]);
}

#[test]
fn a_file_that_is_spoilt_is_kept_with_its_log() {
    type Change = fn(&mut Vec<u8>);
    let changes: [(&str, Change); 6] = [
        ("not a database", |it| *it = b"garbage".to_vec()),
        ("not a database", |it| it.fill(0x5A)),
        ("not a database", |it| it[..16].fill(0)),
        ("cut short", Vec::clear),
        ("cut short", |it| it.truncate(it.len() - 100)),
        ("malformed or missing", |it| it.truncate(2 * PAGE)),
    ];
    for (how, change) in changes {
        for has_log in [true, false] {
            let project = Project::with_notes(300);
            if !has_log {
                project.assert_sound();
            }
            rewrite(&project, "store.db", change);
            assert_set_aside(&project, how, writes);
            assert!(!has_log || project.set_aside().iter().any(|it| it.ends_with("-shm")));
        }
    }
}

#[test]
fn a_bad_page_that_only_a_later_operation_meets_has_it_done_again() {
    let reads = |store: &Store| assert_eq!(notes(store), [""; 0]);
    let lists = |store: &Store| assert_eq!(store.sessions().unwrap(), []);
    let decides = |store: &Store| {
        let counted = store.exclusively(|| {
            store.append(&forewarn_gate::Actor::PERSON, &note("first"))?;
            // The fault is swallowed, and must still count.
            Ok::<_, StoreError>(store.sessions().map_or(99, |it| it.len()))
        });
        assert_eq!((counted.unwrap(), notes(store)), (0, vec!["first".to_owned()]));
    };
    type Operation = fn(&Store);
    let cases: [(&str, Operation); 5] = [
        ("events_by_topic", reads),
        ("events_by_topic", writes),
        ("sessions", lists),
        ("sessions", writes),
        ("sessions", decides),
    ];
    for (part, operation) in cases {
        let project = Project::with_notes(3);
        spoil_root_page(&project, part);
        assert_eq!((project.store().newest().unwrap(), project.set_aside()), (3, vec![]));
        assert_set_aside(&project, "malformed", operation);
    }
}

#[test]
fn a_log_that_lost_records_is_not_passed_over() {
    let changes: [fn(&mut Vec<u8>); 4] =
        [|it| it.fill(0x5A), |it| it[5 * PAGE] ^= 1, |it| it.truncate(it.len() / 2), Vec::clear];
    for change in changes {
        let project = Project::with_notes(10);
        rewrite(&project, "store.db-wal", change);
        assert_set_aside(&project, "newest records are gone", writes);
        assert_eq!(project.store().newest().unwrap(), 12, "ids are not used again");
    }
}

#[test]
fn a_log_without_its_database_is_not_played_into_a_new_one() {
    let project = Project::with_notes(3);
    fs::remove_file(project.file("store.db")).unwrap();
    assert_set_aside(&project, "only its log", writes);
}

#[test]
fn what_sqlite_rebuilds_and_what_a_killed_process_leaves_are_no_damage() {
    let project = Project::with_notes(2);
    rewrite(&project, "store.db-shm", |it| it.fill(0x5A));
    rewrite(&project, "store.db-wal", |it| it.extend([0x5A; 100]));
    rewrite(&project, "store.lock", |it| it.fill(0x5A));
    assert_eq!((notes(&project.store()).len(), project.set_aside()), (2, vec![]));

    let project = Project::new();
    fs::create_dir(project.file("")).unwrap();
    fs::write(project.file("store.db.new"), "half").unwrap();
    fs::write(project.file(".gitignore"), "").unwrap();
    writes(&project.store());
    assert_eq!(fs::read_to_string(project.file(".gitignore")).unwrap(), "*\n");
    assert_eq!(project.set_aside(), [""; 0]);
}

#[test]
fn another_programs_database_is_set_aside_whatever_its_version() {
    for version in [0, 1, 7] {
        let project = Project::new();
        fs::create_dir(project.file("")).unwrap();
        project.sql(&format!("CREATE TABLE events (x); PRAGMA user_version = {version}"));
        assert_set_aside(&project, "not a store of Forewarn's", writes);
    }
    let project = Project::with_notes(1);
    project.sql("DROP TABLE sessions");
    assert_set_aside(&project, "tables are not ours", writes);
}

#[test]
fn a_folder_in_its_place_is_kept_with_what_it_holds() {
    let project = Project::new();
    fs::create_dir_all(project.file("store.db/inner")).unwrap();
    assert_set_aside(&project, "a folder", writes);
    assert!(project.file(&project.set_aside()[0]).join("inner").is_dir());
}

#[test]
fn each_damaged_store_gets_a_name_of_its_own() {
    let project = Project::with_notes(0);
    for text in ["one", "two", "three"] {
        fs::write(project.file("store.db"), text).unwrap();
        project.store();
    }
    let databases = project.set_aside().into_iter().filter(|it| it.ends_with(char::is_numeric));
    let texts: Vec<_> =
        databases.map(|it| fs::read_to_string(project.file(&it)).unwrap()).collect();
    assert_eq!(texts, ["one", "two", "three"]);
}

#[test]
fn a_newer_store_is_never_touched() {
    for is_only_in_log in [false, true] {
        let project = Project::with_notes(2);
        let newer = project.sqlite();
        newer.execute_batch("DROP TABLE sessions; PRAGMA user_version = 2").unwrap();
        let _held = is_only_in_log.then_some(newer);
        let bytes = || ["store.db", "store.db-wal"].map(|it| fs::read(project.file(it)).ok());
        let before = bytes();
        let errors = [Store::open(project.root()).err(), Store::existing(project.root()).err()];
        for error in errors.map(|it| it.unwrap().to_string()) {
            assert!(error.contains("has version 2, which needs a newer Forewarn"), "{error}");
        }
        assert!(bytes() == before && project.set_aside().is_empty());
    }
}

#[test]
fn a_store_that_is_kept_open_is_not_written_once_it_is_newer() {
    let project = Project::with_notes(1);
    let store = project.store();
    project.sql("DROP TABLE sessions; PRAGMA user_version = 2");
    assert!(matches!(store.append(&agent("s"), &note("late")), Err(StoreError::Newer(_, 2))));
    assert_eq!(project.set_aside(), [""; 0]);
}
