//! The project's events, in one SQLite file that hooks, the command line and the server share.

mod access;
mod checkpoint;
mod fault;
mod files;
mod format;
mod lock;
mod opened;
mod prune;
mod rows;

use std::path::Path;
use std::time::SystemTime;

use access::Access;
pub use fault::StoreError;
use files::Files;
pub use files::{STATE_DIR, state_dir};
use forewarn_gate::{Actor, Event, Record, Topic, ledger};
pub use rows::{SessionInfo, Whose};

/// It may be kept for long: each operation finds the store that is there now. One that meets damage
/// sets the store aside, and is done again on a new one.
pub struct Store(Access);

impl Store {
    /// Makes it if it is missing.
    pub fn open(root: &Path) -> Result<Self, StoreError> {
        let access = Access::new(Files::of(root));
        access.make().map(|()| Self(access))
    }

    /// For a command that must leave no trace in a project that keeps none.
    pub fn existing(root: &Path) -> Result<Option<Self>, StoreError> {
        let access = Access::new(Files::of(root));
        Ok(access.read(|_| Ok(true))?.then_some(Self(access)))
    }

    /// Gives the record's id.
    pub fn append(&self, actor: &Actor, event: &Event) -> Result<i64, StoreError> {
        self.0.write(|connection| {
            let id = rows::insert(connection, None, actor, event)?;
            let opens_task = matches!(event, Event::Ledger(ledger::Entry::Opened { .. }));
            if rows::see(connection, &actor.session, None)? || opens_task {
                prune::prune(connection)?;
            }
            Ok(id)
        })
    }

    /// Notes that a session is alive, with the client and the event if a hook says so.
    pub fn see(&self, session: &str, hook: Option<(&str, &str)>) -> Result<(), StoreError> {
        self.0.write(|connection| match rows::see(connection, session, hook)? {
            true => prune::prune(connection),
            false => Ok(()),
        })
    }

    /// Oldest first. One that cannot be read comes as an `Event::Failed`, whatever its topic.
    pub fn records(&self, whose: Whose<'_>, topics: &[Topic]) -> Result<Vec<Record>, StoreError> {
        self.0.read(|connection| rows::records(connection, whose, topics))
    }

    /// The last `count` records of one session and topic, oldest first. Their cost does not grow
    /// with the session.
    pub fn recent(
        &self,
        session: &str,
        topic: Topic,
        count: u32,
    ) -> Result<Vec<Record>, StoreError> {
        self.0.read(|connection| rows::recent(connection, session, topic, count))
    }

    /// The one that was seen last comes first.
    pub fn sessions(&self) -> Result<Vec<SessionInfo>, StoreError> {
        self.0.read(rows::sessions)
    }

    /// The id of the newest record. Any change in it tells a watcher that there is news: it falls
    /// when the store is removed.
    pub fn newest(&self) -> Result<i64, StoreError> {
        self.0.read(rows::newest)
    }

    /// Runs `work` while no other process can write. Its writes stand only if it succeeds. Keep it
    /// short, as hooks wait for it. If it meets damage, it runs again on the new store.
    pub fn exclusively<T, E: From<StoreError>>(
        &self,
        work: impl FnMut() -> Result<T, E>,
    ) -> Result<T, E> {
        self.0.transaction(work)
    }
}

/// Milliseconds since 1970.
pub fn now() -> i64 {
    let elapsed = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    i64::try_from(elapsed.as_millis()).unwrap_or(i64::MAX)
}
