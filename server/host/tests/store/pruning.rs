//! What is forgotten, and what never is.

use forewarn_gate::ledger::{self, Entry, Status};
use forewarn_gate::{Actor, Event, Run, Topic, pairing};
use forewarn_host::{Store, Whose};

use crate::{Project, agent, note, notes};

fn let_days_pass(project: &Project, days: i64) {
    let time = days * 24 * 60 * 60 * 1000;
    project.sql(&format!(
        "UPDATE events SET at = at - {time}; UPDATE sessions SET seen = seen - {time}"
    ));
}

/// Each has one note, which is its name.
fn begin_sessions(store: &Store, name: &str, count: usize) {
    for name in (0..count).map(|it| format!("{name}{it}")) {
        store.append(&agent(&name), &note(&name)).unwrap();
    }
}

fn opened(task: u32) -> Event {
    Event::Ledger(Entry::Opened { task, title: "t".into(), criteria: Vec::new() })
}

fn closed(task: u32) -> Event {
    Event::Ledger(Entry::Closed { task, is_abandoned: false })
}

fn events(store: &Store, topic: Topic) -> Vec<Event> {
    store.records(Whose::Everyone, &[topic]).unwrap().into_iter().map(|it| it.event).collect()
}

#[test]
fn old_sessions_go_when_a_new_one_begins_but_not_the_latest_twenty() {
    let project = Project::new();
    let store = project.store();
    begin_sessions(&store, "old", 5);
    let_days_pass(&project, 1);
    begin_sessions(&store, "later", 19);
    let_days_pass(&project, 28);
    store.see("young", None).unwrap();
    assert_eq!(notes(&store).len(), 24);

    let_days_pass(&project, 300);
    store.append(&agent("young"), &note("usual")).unwrap();
    assert_eq!(notes(&store).len(), 25, "the usual call prunes nothing");
    store.see("new", None).unwrap();
    let left = notes(&store);
    assert!(left.len() == 19 && left.iter().all(|it| !it.starts_with("old")), "{left:?}");
    assert_eq!(store.sessions().unwrap().len(), 20);
    project.assert_sound();
}

#[test]
fn however_young_they_are_sessions_are_not_kept_without_bound() {
    let project = Project::new();
    let store = project.store();
    begin_sessions(&store, "s", 520);
    assert_eq!((store.sessions().unwrap().len(), notes(&store).len()), (500, 500));
}

#[test]
fn an_open_task_keeps_its_sessions_and_its_proof_and_a_closed_one_goes_whole() {
    let project = Project::new();
    let store = project.store();
    let append = |session: &str, event: Event| store.append(&agent(session), &event).unwrap();
    let proof = Some(append("prover", Event::Ran(Run::default())));
    append("bystander", Event::Ran(Run::default()));
    append("worker", opened(1));
    append("worker", note("worker"));
    append(
        "",
        Event::Ledger(Entry::Moved { task: 1, step: 1, status: Status::Done, reason: None, proof }),
    );
    for task in [2, 3] {
        append("", opened(task));
        append("closer", closed(task));
    }
    let_days_pass(&project, 31);
    begin_sessions(&store, "new", 20);

    let tasks = ledger::tasks(&store.records(Whose::Everyone, Topic::ALL).unwrap());
    let tasks: Vec<(u32, bool)> = tasks.iter().map(|it| (it.id, it.is_open)).collect();
    assert_eq!(tasks, [(1, true), (3, false)]);
    let runs = store.records(Whose::Everyone, &[Topic::Runs]).unwrap();
    assert_eq!(runs.iter().map(|it| Some(it.id)).collect::<Vec<_>>(), [proof]);
    assert_eq!((&*notes(&store)[0], store.sessions().unwrap().len()), ("worker", 22));
}

#[test]
fn the_persons_old_records_go_unless_they_still_hold() {
    let project = Project::new();
    let store = project.store();
    let began = |mode| Event::Pairing(pairing::Entry::Began { mode, findings: Vec::new() });
    let refusal = store.append(&agent("s"), &note("as if refused")).unwrap();
    for event in [
        note("the person's"),
        began(pairing::Mode::Driver),
        Event::Pairing(pairing::Entry::Ended),
        began(pairing::Mode::Tdd),
        Event::Waived { refusal },
        Event::Waived { refusal: 999 },
    ] {
        store.append(&Actor::PERSON, &event).unwrap();
    }
    let_days_pass(&project, 31);
    store.append(&Actor::PERSON, &opened(1)).unwrap();
    assert_eq!(notes(&store), ["as if refused"]);
    let since_last_end = [Event::Pairing(pairing::Entry::Ended), began(pairing::Mode::Tdd)];
    assert_eq!(events(&store, Topic::Pairing), since_last_end);
    assert_eq!(events(&store, Topic::Refusals), [Event::Waived { refusal }]);
}

#[test]
fn the_newest_record_stays_so_that_ids_keep_rising() {
    let project = Project::new();
    project.store().append(&Actor::PERSON, &note("first")).unwrap();
    project.store().append(&Actor::PERSON, &note("last")).unwrap();
    let_days_pass(&project, 31);
    project.store().see("new", None).unwrap();
    assert_eq!((notes(&project.store()), project.set_aside()), (vec!["last".to_owned()], vec![]));
}
