//! Many processes at once.

use std::fs;

use crate::worker::{Worker, crowd};
use crate::{Project, failures, notes};

/// Half open the store for each event, as hooks do, and half keep it open.
fn writers(events: usize) -> impl Iterator<Item = String> {
    (0..16).map(move |it| format!("{} w{it} {events}", ["hook", "keep"][it % 2]))
}

fn words(writer: usize, count: usize) -> Vec<String> {
    (0..count).map(|it| format!("w{writer}-{it}")).collect()
}

fn stored_by(writer: usize, stored: &[String]) -> Vec<String> {
    stored.iter().filter(|it| it.starts_with(&format!("w{writer}-"))).cloned().collect()
}

#[test]
fn sixteen_processes_that_write_200_events_each_lose_none() {
    let project = Project::new();
    let said: Vec<_> =
        crowd(project.root(), writers(200)).into_iter().map(Worker::finish).collect();
    let stored = notes(&project.store());
    for (writer, said) in said.iter().enumerate() {
        assert_eq!(*said, words(writer, 200));
        assert_eq!(stored_by(writer, &stored), words(writer, 200));
    }
    assert_eq!((stored.len(), project.store().sessions().unwrap().len()), (3200, 16));
    assert_eq!((project.set_aside(), failures(&project.store())), (vec![], vec![]));
    project.assert_sound();
}

#[test]
fn writers_that_are_killed_midway_lose_nothing_that_was_acknowledged() {
    let project = Project::new();
    // These have no end, so that each is at work when it is killed.
    let doomed = writers(1_000_000).take(8);
    let workers = crowd(project.root(), doomed.chain(writers(200).skip(8)));
    let said: Vec<Vec<String>> = std::thread::scope(|scope| {
        let watch = |(writer, mut worker): (usize, Worker)| {
            scope.spawn(move || {
                let mut said = Vec::new();
                if writer < 8 {
                    // The first dies in the race to make the store.
                    said.extend(worker.by_ref().take(writer * 25));
                    worker.process.kill().unwrap();
                }
                [said, worker.finish()].concat()
            })
        };
        let watchers: Vec<_> = workers.into_iter().enumerate().map(watch).collect();
        watchers.into_iter().map(|it| it.join().unwrap()).collect()
    });
    let stored = notes(&project.store());
    for (writer, said) in said.iter().enumerate() {
        assert_eq!(*said, words(writer, if writer < 8 { said.len() } else { 200 }));
        // It may have died between the write and saying so.
        let own = stored_by(writer, &stored);
        assert!(own == *said || writer < 8 && own == words(writer, said.len() + 1), "{own:?}");
    }
    assert_eq!((project.set_aside(), failures(&project.store())), (vec![], vec![]));
    project.assert_sound();
}

#[test]
fn processes_that_race_to_a_damaged_store_set_it_aside_once() {
    let at_open: fn(&Project) = |it| fs::write(it.file("store.db"), [7; 8192]).unwrap();
    let when_read: fn(&Project) = |it| crate::damage::spoil_root_page(it, "events_by_topic");
    for spoil in [at_open, when_read] {
        let project = Project::with_notes(3);
        spoil(&project);
        let workers = crowd(project.root(), writers(5));
        let mut said: Vec<String> = workers.into_iter().flat_map(Worker::finish).collect();
        let mut stored = notes(&project.store());
        said.sort();
        stored.sort();
        assert_eq!((stored.len(), &stored), (80, &said));
        let (aside, failed) = (project.set_aside(), failures(&project.store()));
        assert!(aside.iter().all(|it| it.starts_with(&aside[0])), "{aside:?}");
        assert_eq!(failed.len(), 1, "{failed:?}");
        project.assert_sound();
    }
}

#[test]
fn what_is_read_exclusively_holds_until_it_is_written() {
    let project = Project::new();
    for worker in crowd(project.root(), (0..8).map(|it| format!("count w{it} 10"))) {
        assert_eq!(worker.finish().len(), 10);
    }
    let numbers: Vec<String> = (0..80).map(|it| it.to_string()).collect();
    assert_eq!(notes(&project.store()), numbers);
}
