//! The frozen sample of format 1.

use std::fs;

use forewarn_gate::{Event, Topic, ledger};
use forewarn_host::Whose;
use serde_json::{Value, json};

use crate::{Project, agent, note};

const SAMPLE: &str = include_str!("format-1.sql");

fn sample() -> Project {
    let project = Project::new();
    fs::create_dir(project.file("")).unwrap();
    project.sql(SAMPLE);
    project
}

fn texts(project: &Project, query: &str) -> Vec<String> {
    let connection = project.sqlite();
    let mut statement = connection.prepare(query).unwrap();
    statement.query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

/// A later version may add fields, and must lose none.
fn holds(now: &Value, frozen: &Value) -> bool {
    match (now, frozen) {
        (_, Value::Object(fields)) => fields.iter().all(|(key, value)| holds(&now[key], value)),
        (Value::Array(now), Value::Array(frozen)) => {
            now.len() == frozen.len() && now.iter().zip(frozen).all(|(now, it)| holds(now, it))
        }
        _ => now == frozen,
    }
}

#[test]
fn each_event_is_read_with_all_its_fields_under_its_topic() {
    let project = sample();
    let (store, frozen) = (project.store(), texts(&project, "SELECT data FROM events ORDER BY id"));
    let mut count = 0;
    for topic in Topic::ALL {
        for record in store.records(Whose::With("s1"), &[*topic]).unwrap() {
            let (now, frozen) = (json!(record.event), &frozen[record.id as usize - 1]);
            assert!(holds(&now, &frozen.parse().unwrap()), "{frozen} is read as {now}");
            assert_eq!(record.event.topic(), *topic, "{frozen}");
            count += 1;
        }
    }
    assert_eq!(count, frozen.len());
    let tasks = ledger::tasks(&store.records(Whose::Everyone, Topic::ALL).unwrap());
    assert_eq!(tasks[0].step(3).unwrap().run().unwrap().command, "make all");
    assert_eq!(store.sessions().unwrap()[0].started, 1_790_000_000_001);
    assert_eq!(store.append(&agent("s1"), &note("more")).unwrap() as usize, count + 1);
    assert_eq!(project.set_aside(), [""; 0]);
}

#[test]
fn the_sample_has_every_kind_of_event() {
    let unknown = [
        ("kind", json!({"kind": "?"})),
        ("entry", json!({"kind": "ledger", "entry": "?"})),
        ("entry", json!({"kind": "pairing", "entry": "?"})),
    ];
    for (tag, event) in unknown {
        // Its complaint lists the kinds that there are.
        let complaint = serde_json::from_value::<Event>(event).unwrap_err().to_string();
        let kinds: Vec<&str> = complaint.split('`').skip(3).step_by(2).collect();
        assert!(kinds.len() > 3, "{complaint}");
        for kind in kinds {
            assert!(SAMPLE.contains(&format!(r#""{tag}":"{kind}""#)), "add a row for `{kind}`");
        }
    }
}

#[test]
fn a_new_store_has_the_samples_tables() {
    let words = |project: &Project| {
        let text = texts(project, "SELECT sql FROM sqlite_schema ORDER BY name").join(" ");
        text.split_whitespace().collect::<Vec<&str>>().join(" ")
    };
    assert_eq!(words(&Project::with_notes(0)), words(&sample()));
}
