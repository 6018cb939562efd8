//! Writing and reading, in one process.

use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};

use forewarn_gate::{Actor, Event, Topic};
use forewarn_host::{Store, StoreError, Whose};

use crate::{Project, agent, failures, note, notes};

#[test]
fn a_session_reads_its_own_records_and_the_persons_in_order() {
    let project = Project::new();
    let (store, odd) = (project.store(), "it's \"é\"\0; --");
    let helper = Actor { session: odd.into(), agent: "helper".into() };
    let events = [
        (agent(odd), Event::Waived { refusal: 9 }),
        (agent("other"), note("theirs")),
        (Actor::PERSON, note("the person's")),
        (helper, note(odd)),
        (agent(odd), Event::Bypassed { variable: "FOREWARN_GATE".into() }),
    ];
    events.iter().for_each(|(actor, event)| _ = store.append(actor, event).unwrap());
    let records = store.records(Whose::With(odd), &[Topic::Context, Topic::Refusals]).unwrap();
    let read: Vec<_> = records.into_iter().map(|it| (it.id, (it.actor, it.event))).collect();
    assert_eq!(read, [1, 3, 4].map(|id| (id, events[id as usize - 1].clone())));
}

#[test]
fn the_recent_records_are_the_last_of_one_session_and_topic() {
    let project = Project::with_notes(5);
    let store = project.store();
    store.append(&Actor::PERSON, &note("the person's")).unwrap();
    store.append(&agent("s"), &Event::Waived { refusal: 1 }).unwrap();
    let recent = store.recent("s", Topic::Context, 2).unwrap();
    assert_eq!(recent.into_iter().map(|it| it.event).collect::<Vec<_>>(), [note("3"), note("4")]);
}

#[test]
fn a_session_keeps_its_last_hook() {
    let project = Project::new();
    let store = project.store();
    store.see("s", Some(("codex", "PreToolUse"))).unwrap();
    store.append(&agent("s"), &note("later")).unwrap();
    store.append(&Actor::PERSON, &note("no session")).unwrap();
    let [session] = &store.sessions().unwrap()[..] else { panic!() };
    assert_eq!(session.last_hook, Some(("codex".into(), "PreToolUse".into())));
}

#[test]
fn looking_for_a_store_leaves_no_trace() {
    let project = Project::new();
    assert!(Store::existing(project.root()).unwrap().is_none());
    assert_eq!(fs::read_dir(project.root()).unwrap().count(), 0);
}

#[test]
fn work_that_fails_or_panics_writes_nothing() {
    let project = Project::new();
    let store = project.store();
    let failed = store.exclusively::<(), Box<dyn std::error::Error>>(|| {
        store.exclusively(|| store.append(&agent("s"), &note("failed")))?;
        Err("no".into())
    });
    let panicked = catch_unwind(AssertUnwindSafe(|| {
        store
            .exclusively::<(), StoreError>(|| panic!("{:?}", store.append(&agent("s"), &note("x"))))
    }));
    assert!(failed.is_err() && panicked.is_err());
    assert_eq!((notes(&project.store()), project.set_aside()), (vec![], vec![]));
    store.append(&agent("s"), &note("kept")).unwrap();
    assert_eq!(notes(&project.store()), ["kept"]);
}

#[test]
fn a_row_that_cannot_be_read_is_named_and_the_rest_are_read() {
    let project = Project::with_notes(5);
    project.sql(
        r#"UPDATE events SET data = '{"kind": "from-the-future", "text": "secret"}' WHERE id = 2;
        UPDATE events SET data = x'ff00', at = 'noon', session = x'ff' WHERE id = 4;
        UPDATE sessions SET seen = 'noon', client = x'ff'"#,
    );
    let store = project.store();
    assert_eq!(notes(&store), ["0", "2", "4"]);
    let why = "of the store cannot be read: it is damaged, or a newer Forewarn wrote it";
    assert_eq!(failures(&store), [2, 4].map(|id| format!("record {id} {why}")));
    assert_eq!((store.sessions().unwrap().len(), project.set_aside()), (1, vec![]));
}

#[cfg(unix)]
#[test]
fn a_store_that_is_kept_open_follows_its_folder() {
    let project = Project::with_notes(2);
    let kept = project.store();
    fs::remove_dir_all(project.file("")).unwrap();
    assert_eq!((notes(&kept), kept.newest().unwrap()), (vec![], 0));
    assert!(!project.file("").exists(), "reading does not bring it back");

    project.store().append(&agent("s"), &note("second")).unwrap();
    assert_eq!(notes(&kept), ["second"]);

    let other = Project::with_notes(1);
    fs::remove_dir_all(project.file("")).unwrap();
    fs::rename(other.file(""), project.file("")).unwrap();
    kept.append(&agent("s"), &note("third")).unwrap();
    assert_eq!(notes(&project.store()), ["0", "third"]);

    fs::remove_dir_all(project.file("")).unwrap();
    kept.append(&agent("s"), &note("fourth")).unwrap();
    assert_eq!(notes(&project.store()), ["fourth"]);
    assert!(project.file(".gitignore").exists() && project.set_aside().is_empty());
}

#[test]
fn most_calls_leave_the_database_alone_and_the_log_stays_short() {
    for has_reader in [false, true] {
        let project = Project::with_notes(0);
        let _reader = has_reader.then(|| project.store());
        let (mut checkpoints, mut last) = (0, 0);
        for _ in 0..300 {
            project.store().append(&agent("s"), &note("x")).unwrap();
            let bytes = project.file("store.db-wal").metadata().unwrap().len();
            assert!(bytes < 200 << 10, "{bytes}");
            checkpoints += usize::from(bytes <= last);
            last = bytes;
        }
        assert!((1..=30).contains(&checkpoints), "{checkpoints}");
    }
}
