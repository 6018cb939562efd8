//! The project's events, in one SQLite file that hooks, the command line and the server share.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use forewarn_gate::{Actor, Event, Record, Topic};
use rusqlite::{Connection, Transaction, TransactionBehavior, params};

/// Where a project's state lives, under its top.
pub const STATE_DIR: &str = ".forewarn";
const FILE: &str = "store.db";
const VERSION: u32 = 1;
const SCHEMA: &str = "
    CREATE TABLE IF NOT EXISTS events (
        id INTEGER PRIMARY KEY, at INTEGER NOT NULL, session TEXT NOT NULL, agent TEXT NOT NULL,
        topic TEXT NOT NULL, data TEXT NOT NULL
    );
    CREATE INDEX IF NOT EXISTS events_by_topic ON events (topic, session);
    CREATE TABLE IF NOT EXISTS sessions (
        id TEXT PRIMARY KEY, started INTEGER NOT NULL, seen INTEGER NOT NULL, client TEXT, hook TEXT
    ) WITHOUT ROWID;";

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("the store `{0}` has version {1}, which needs a newer Forewarn")]
    Newer(PathBuf, u32),
    #[error("the store `{0}` cannot be used: {1}")]
    Unusable(PathBuf, String),
}

pub struct Store {
    connection: Connection,
    path: PathBuf,
}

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

impl Store {
    /// Makes it if it is missing.
    pub fn open(root: &Path) -> Result<Self, StoreError> {
        let path = root.join(STATE_DIR).join(FILE);
        let unusable = |cause: String| StoreError::Unusable(path.clone(), cause);
        state_dir(root).map_err(|it| unusable(it.to_string()))?;
        let connection = Connection::open(&path).map_err(|it| unusable(it.to_string()))?;
        let store = Self { connection, path };
        match store.with(prepare)? {
            newer if newer > VERSION => Err(StoreError::Newer(store.path, newer)),
            _ => Ok(store),
        }
    }

    /// For a command that must leave no trace in a project that keeps none.
    pub fn existing(root: &Path) -> Result<Option<Self>, StoreError> {
        root.join(STATE_DIR).join(FILE).exists().then(|| Self::open(root)).transpose()
    }

    /// Gives the record's id.
    pub fn append(&self, actor: &Actor, event: &Event) -> Result<i64, StoreError> {
        let data = serde_json::json!(event).to_string();
        let id = self.with(|connection| {
            connection.execute(
                "INSERT INTO events (at, session, agent, topic, data) VALUES (?, ?, ?, ?, ?)",
                params![now(), actor.session, actor.agent, event.topic().name(), data],
            )?;
            Ok(connection.last_insert_rowid())
        })?;
        self.see(&actor.session, None).map(|()| id)
    }

    /// Notes that a session is alive, with the client and the event if a hook says so.
    pub fn see(&self, session: &str, hook: Option<(&str, &str)>) -> Result<(), StoreError> {
        if session.is_empty() {
            return Ok(());
        }
        let upsert = "INSERT INTO sessions VALUES (?1, ?2, ?2, ?3, ?4) ON CONFLICT (id) DO UPDATE
            SET seen = ?2, client = coalesce(?3, client), hook = coalesce(?4, hook)";
        let (client, event) = hook.unzip();
        self.with(|it| it.execute(upsert, params![session, now(), client, event]).map(drop))
    }

    /// Oldest first.
    pub fn records(&self, whose: Whose<'_>, topics: &[Topic]) -> Result<Vec<Record>, StoreError> {
        let topics: Vec<String> = topics.iter().map(|it| format!("'{}'", it.name())).collect();
        let (filter, session) = match whose {
            Whose::Everyone => ("", None),
            Whose::With(session) => ("AND session IN (?, '')", Some(session)),
        };
        let query = format!(
            "SELECT id, at, session, agent, data FROM events WHERE topic IN ({}) {filter} ORDER BY id",
            topics.join(", ")
        );
        self.with(|connection| {
            let mut statement = connection.prepare(&query)?;
            let rows = statement.query_map(rusqlite::params_from_iter(session), |row| {
                let event = serde_json::from_str(row.get_ref(4)?.as_str()?).map_err(|cause| {
                    rusqlite::Error::FromSqlConversionFailure(
                        4,
                        rusqlite::types::Type::Text,
                        cause.into(),
                    )
                })?;
                let actor = Actor { session: row.get(2)?, agent: row.get(3)? };
                Ok(Record { id: row.get(0)?, at: row.get(1)?, actor, event })
            })?;
            rows.collect()
        })
    }

    /// The one that was seen last comes first.
    pub fn sessions(&self) -> Result<Vec<SessionInfo>, StoreError> {
        self.with(|connection| {
            let query = "SELECT id, started, seen, client, hook FROM sessions ORDER BY seen DESC";
            let mut statement = connection.prepare(query)?;
            let rows = statement.query_map([], |row| {
                let last_hook = row.get::<_, Option<String>>(3)?.zip(row.get(4)?);
                Ok(SessionInfo {
                    id: row.get(0)?,
                    started: row.get(1)?,
                    seen: row.get(2)?,
                    last_hook,
                })
            })?;
            rows.collect()
        })
    }

    /// The id of the newest record, which tells a watcher that there is news.
    pub fn newest(&self) -> Result<i64, StoreError> {
        self.with(|it| {
            it.query_row("SELECT coalesce(max(id), 0) FROM events", [], |row| row.get(0))
        })
    }

    /// Runs `work` while no other process can write. Its writes stand only if it succeeds. Keep it
    /// short, as hooks wait for it.
    pub fn exclusively<T, E: From<StoreError>>(
        &self,
        work: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        let begun = Transaction::new_unchecked(&self.connection, TransactionBehavior::Immediate);
        let transaction = begun.map_err(|cause| self.error(&cause))?;
        let result = work()?;
        transaction.commit().map_err(|cause| self.error(&cause))?;
        Ok(result)
    }

    fn with<T>(
        &self,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T, StoreError> {
        work(&self.connection).map_err(|cause| self.error(&cause))
    }

    fn error(&self, cause: &rusqlite::Error) -> StoreError {
        StoreError::Unusable(self.path.clone(), cause.to_string())
    }
}

/// Gives the version that the file has.
fn prepare(connection: &Connection) -> rusqlite::Result<u32> {
    connection.busy_timeout(Duration::from_secs(5))?;
    connection.pragma_update(None, "synchronous", "NORMAL")?;
    let version: u32 = connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
    if version == 0 {
        connection.pragma_update(None, "journal_mode", "WAL")?;
        connection.execute_batch(&format!(
            "BEGIN IMMEDIATE; {SCHEMA} PRAGMA user_version = {VERSION}; COMMIT;"
        ))?;
    }
    Ok(version)
}

/// The project's state folder, which is made if it is missing, and ignores itself in git.
pub fn state_dir(root: &Path) -> std::io::Result<PathBuf> {
    let dir = root.join(STATE_DIR);
    let ignore = dir.join(".gitignore");
    if !ignore.exists() {
        fs::create_dir_all(&dir)?;
        fs::write(ignore, "*\n")?;
    }
    Ok(dir)
}

/// Milliseconds since 1970.
pub fn now() -> i64 {
    let elapsed = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    i64::try_from(elapsed.as_millis()).unwrap_or(i64::MAX)
}
