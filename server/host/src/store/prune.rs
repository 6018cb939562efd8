//! Forgetting old records. It is done when a session or a task begins, which is when the store
//! starts to grow, and never on a hook's usual path.

use std::collections::HashSet;

use forewarn_gate::{Event, Record, Topic, ledger, pairing};
use rusqlite::{Connection, Result, params};

use super::now;
use super::rows::{self, Whose};

const KEPT_MILLISECONDS: i64 = 30 * 24 * 60 * 60 * 1000;
/// The latest are kept however old they are, and no more than the most however young.
const FEWEST_SESSIONS: usize = 20;
const MOST_SESSIONS: usize = 500;
/// So that no one call pays for a long backlog.
const SESSIONS_AT_ONCE: usize = 10;

pub(super) fn prune(connection: &Connection) -> Result<()> {
    let (cutoff, newest) = (now() - KEPT_MILLISECONDS, rows::newest(connection)?);
    let entries = rows::records(connection, Whose::Everyone, &[Topic::Ledger])?;
    let tasks = ledger::tasks(&entries);
    // The next id and the next task's number follow from the newest, so those always stay.
    let is_old = |record: &Record| record.at < cutoff && record.id < newest;
    let young: HashSet<u32> = entries.iter().filter(|it| !is_old(it)).filter_map(task).collect();
    let over = tasks.iter().rev().skip(1).filter(|it| !it.is_open && !young.contains(&it.id));
    let over: HashSet<u32> = over.map(|it| it.id).collect();
    // A task goes whole: without its last entry, one that was closed would be open again.
    let (gone, kept): (Vec<&Record>, _) =
        entries.iter().partition(|it| task(it).is_some_and(|id| over.contains(&id)));
    remove(connection, gone)?;

    let proofs: HashSet<i64> = kept.into_iter().filter_map(proof).collect();
    let open = tasks.into_iter().filter(|it| it.is_open);
    let mut needed: HashSet<String> = open.flat_map(|it| it.sessions).collect();
    for id in proofs.iter().chain([&newest]) {
        needed.extend(rows::session_of(connection, *id)?);
    }
    let sessions = rows::sessions(connection)?.into_iter().enumerate().skip(FEWEST_SESSIONS).rev();
    let stale = sessions.filter(|(at, it)| it.seen < cutoff || *at >= MOST_SESSIONS);
    for (_, session) in stale.filter(|it| !needed.contains(&it.1.id)).take(SESSIONS_AT_ONCE) {
        remove_session(connection, &session.id)?;
    }
    prune_persons(connection, |it| is_old(it) && !proofs.contains(&it.id))
}

fn prune_persons(connection: &Connection, may_go: impl Fn(&Record) -> bool) -> Result<()> {
    let records = rows::records(connection, Whose::With(""), Topic::ALL)?;
    let has_ended = |it: &&Record| it.event == Event::Pairing(pairing::Entry::Ended) && may_go(it);
    let last_end = records.iter().rfind(has_ended).map_or(0, |it| it.id);
    let mut gone = Vec::new();
    for record in records.iter().filter(|it| may_go(it)) {
        let is_needed = match record.event {
            Event::Ledger(_) => true,
            // That end stays, as it may be the end of a pairing that a session began.
            Event::Pairing(_) => record.id >= last_end,
            Event::Waived { refusal } => rows::session_of(connection, refusal)?.is_some(),
            _ => false,
        };
        gone.extend((!is_needed).then_some(record));
    }
    remove(connection, gone)
}

fn task(record: &Record) -> Option<u32> {
    if let Event::Ledger(entry) = &record.event { Some(entry.task()) } else { None }
}

fn proof(record: &Record) -> Option<i64> {
    if let Event::Ledger(ledger::Entry::Moved { proof, .. }) = record.event { proof } else { None }
}

fn remove(connection: &Connection, records: Vec<&Record>) -> Result<()> {
    let mut statement = connection.prepare("DELETE FROM events WHERE id = ?")?;
    records.iter().try_for_each(|it| statement.execute([it.id]).map(drop))
}

fn remove_session(connection: &Connection, id: &str) -> Result<()> {
    let mut statement = connection.prepare("DELETE FROM events WHERE topic = ? AND session = ?")?;
    for topic in Topic::ALL.iter().filter(|it| **it != Topic::Ledger) {
        statement.execute(params![topic.name(), id])?;
    }
    connection.execute("DELETE FROM sessions WHERE id = ?", [id]).map(drop)
}
