//! Records and sessions, to and from their rows.

use forewarn_gate::{Actor, Event, Record, Topic};
use rusqlite::{Connection, OptionalExtension, Result, Row, params, params_from_iter};

use super::now;

/// Whose records to read.
#[derive(Clone, Copy, Debug)]
pub enum Whose<'a> {
    Everyone,
    /// A session's, with its sub-agents', and the person's.
    With(&'a str),
}

/// An agent's session.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SessionInfo {
    pub id: String,
    /// Milliseconds since 1970.
    pub started: i64,
    pub seen: i64,
    /// The client, and its name for the event, of the last hook call.
    pub last_hook: Option<(String, String)>,
}

/// With no `id` it takes the next.
pub(super) fn insert(
    connection: &Connection,
    id: Option<i64>,
    actor: &Actor,
    event: &Event,
) -> Result<i64> {
    let data = serde_json::to_string(event)
        .map_err(|cause| rusqlite::Error::ToSqlConversionFailure(cause.into()))?;
    connection.execute(
        "INSERT INTO events (id, at, session, agent, topic, data) VALUES (?, ?, ?, ?, ?, ?)",
        params![id, now(), actor.session, actor.agent, event.topic().name(), data],
    )?;
    Ok(connection.last_insert_rowid())
}

/// Tells whether the session is new.
pub(super) fn see(connection: &Connection, id: &str, hook: Option<(&str, &str)>) -> Result<bool> {
    let update = "UPDATE sessions SET seen = ?2, client = coalesce(?3, client),
        hook = coalesce(?4, hook) WHERE id = ?1";
    let insert =
        "INSERT INTO sessions (id, started, seen, client, hook) VALUES (?1, ?2, ?2, ?3, ?4)";
    let (client, event) = hook.unzip();
    let values = params![id, now(), client, event];
    if id.is_empty() || connection.execute(update, values)? > 0 {
        return Ok(false);
    }
    connection.execute(insert, values).map(|_| true)
}

pub(super) fn records(
    connection: &Connection,
    whose: Whose<'_>,
    topics: &[Topic],
) -> Result<Vec<Record>> {
    let topics: Vec<String> = topics.iter().map(|it| format!("'{}'", it.name())).collect();
    let (filter, session) = match whose {
        Whose::Everyone => ("", None),
        Whose::With(session) => ("AND session IN (?, '')", Some(session)),
    };
    let query = format!(
        "SELECT id, at, session, agent, data FROM events WHERE topic IN ({}) {filter}",
        topics.join(", ")
    );
    let mut statement = connection.prepare(&query)?;
    let rows = statement.query_map(params_from_iter(session), record)?;
    let mut records = rows.collect::<Result<Vec<Record>>>()?;
    records.sort_by_key(|it| it.id);
    Ok(records)
}

pub(super) fn recent(
    connection: &Connection,
    session: &str,
    topic: Topic,
    count: u32,
) -> Result<Vec<Record>> {
    let mut statement = connection.prepare(
        "SELECT id, at, session, agent, data FROM events WHERE topic = ? AND session = ?
        ORDER BY id DESC LIMIT ?",
    )?;
    let rows = statement.query_map(params![topic.name(), session, count], record)?;
    let mut records = rows.collect::<Result<Vec<Record>>>()?;
    records.reverse();
    Ok(records)
}

/// One that cannot be read comes as a failure, which the audit shows and all else passes over.
fn record(row: &Row<'_>) -> Result<Record> {
    let id = row.get(0)?;
    let data = row.get_ref(4)?.as_str().ok();
    let event = data.and_then(|it| serde_json::from_str(it).ok()).unwrap_or_else(|| {
        let why = "it is damaged, or a newer Forewarn wrote it";
        Event::Failed { what: format!("record {id} of the store cannot be read: {why}") }
    });
    let actor = Actor { session: text(row, 2)?, agent: text(row, 3)? };
    Ok(Record { id, at: row.get(1).unwrap_or(0), actor, event })
}

pub(super) fn sessions(connection: &Connection) -> Result<Vec<SessionInfo>> {
    let query = "SELECT id, started, seen, client, hook FROM sessions ORDER BY seen DESC";
    let mut statement = connection.prepare(query)?;
    let rows = statement.query_map([], |row| {
        let (started, seen) = (row.get(1).unwrap_or(0), row.get(2).unwrap_or(0));
        let last_hook = row.get(3).ok().zip(row.get(4).ok());
        Ok(SessionInfo { id: text(row, 0)?, started, seen, last_hook })
    })?;
    rows.collect()
}

pub(super) fn newest(connection: &Connection) -> Result<i64> {
    connection.query_row("SELECT coalesce(max(id), 0) FROM events", [], |row| row.get(0))
}

/// Nothing if there is no such record.
pub(super) fn session_of(connection: &Connection, id: i64) -> Result<Option<String>> {
    connection
        .query_row("SELECT session FROM events WHERE id = ?", [id], |it| text(it, 0))
        .optional()
}

/// What is not text must not read as empty, which would make it the person's.
fn text(row: &Row<'_>, column: usize) -> Result<String> {
    Ok(String::from_utf8_lossy(row.get_ref(column)?.as_bytes().unwrap_or(b"?")).into_owned())
}
