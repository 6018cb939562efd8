//! The stored format, and the making of a new store. `tests/store/format-1.sql` is a frozen sample.

use std::fs;

use forewarn_gate::{Actor, Event};
use rusqlite::Connection;

use super::fault::Fault;
use super::files::Files;
use super::lock::Lock;
use super::{now, rows};

/// "FWRN", which tells our file from any other database.
const APPLICATION: i32 = 0x4657_524E;
/// A new kind of event, or a new field with a default, needs no new version.
const VERSION: u32 = 1;
const SCHEMA: &str = "
    CREATE TABLE events (
        id INTEGER PRIMARY KEY, at INTEGER NOT NULL, session TEXT NOT NULL, agent TEXT NOT NULL,
        topic TEXT NOT NULL, data TEXT NOT NULL
    );
    CREATE INDEX events_by_topic ON events (topic, session);
    CREATE TABLE sessions (
        id TEXT PRIMARY KEY, started INTEGER NOT NULL, seen INTEGER NOT NULL, client TEXT, hook TEXT
    ) WITHOUT ROWID;";

pub(super) fn check(connection: &Connection) -> Result<(), Fault> {
    let number = |name| connection.pragma_query_value(None, name, |row| row.get::<_, i32>(0));
    match (number("application_id")?, u32::try_from(number("user_version")?)) {
        (APPLICATION, Ok(VERSION)) => Ok(()),
        (APPLICATION, Ok(newer)) if newer > VERSION => Err(Fault::Newer(newer)),
        _ => Err(Fault::Damaged("it is not a store of Forewarn's")),
    }
}

pub(super) fn has_our_version(connection: &Connection) -> bool {
    connection.pragma_query_value(None, "user_version", |row| row.get(0)) == Ok(VERSION)
}

/// Puts a new store in the place of whatever is there, which is kept under another name. The lock
/// is held alone. The new file appears whole, so an empty or half-made one is always damage.
pub(super) fn renew(files: &Files, lock: &Lock, damage: Option<&str>) -> Result<(), Fault> {
    let (staged, name) = (files.beside(".new"), files.free_name(now()));
    // What a killed process left holds no records.
    let _ = fs::remove_file(&staged);
    fs::File::create_new(&staged)?;
    let connection = Connection::open(&staged)?;
    connection.execute_batch(&format!(
        "PRAGMA journal_mode = MEMORY; BEGIN; {SCHEMA}
        PRAGMA application_id = {APPLICATION}; PRAGMA user_version = {VERSION};"
    ))?;
    let mut newest = 0;
    if let Some(how) = damage {
        let what = format!("the store was damaged ({how}), and was set aside as `{name}`");
        // Ids go on, so that an old refusal's id never names a new one.
        let id = Some(lock.mark() + 1);
        newest = rows::insert(&connection, id, &Actor::PERSON, &Event::Failed { what })?;
    }
    connection.execute_batch("COMMIT; PRAGMA journal_mode = WAL;")?;
    connection.close().map_err(|(_, cause)| cause)?;
    files.set_aside(&name)?;
    lock.set_mark(newest)?;
    Ok(fs::rename(staged, &files.database)?)
}
