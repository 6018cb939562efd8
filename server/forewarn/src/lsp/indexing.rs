//! Keeps the code index up to date. One task does it, behind the files' own diagnostics.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::{Notify, watch};
use tokio::time::{Instant, sleep, timeout, timeout_at};

use super::lane::Lane;
use super::progress::Progress;
use super::publisher::{Event, POLL_INTERVAL, POLL_SHARE};
use super::session::Session;

/// Keystrokes that come within this time are indexed together.
const GATHERING: Duration = Duration::from_millis(50);

/// How long a hover that needs the index waits for it.
const HOVER_WAIT: Duration = Duration::from_secs(3);

#[derive(Default)]
pub struct Indexing {
    /// A file was edited, and its own diagnostics are out.
    pub is_due: Notify,
    /// The revision of the documents that the index has reached.
    reached: watch::Sender<u64>,
}

pub async fn run(session: Arc<Session>) {
    let mut next_poll = Instant::now();
    session.indexing.is_due.notified().await;
    while !session.state().is_ending {
        let (started, revision) = (Instant::now(), session.state().documents.revision);
        let sees_disk = std::mem::take(&mut session.state().has_saved) || started >= next_poll;
        let progress = Progress::background(&session, "Indexing the code".into());
        let task = progress.task();
        let changed = session.compute_on(Lane::Index, move |session, _| {
            let roots = session.state().roots.clone();
            session.engine.index(&roots, sees_disk, &*task)
        });
        let changed = changed.await.unwrap_or_default();
        drop(progress);
        if sees_disk {
            // Only a look that finds nothing tells what looking costs.
            let is_mere_look = changed.is_empty() && *session.indexing.reached.borrow() == revision;
            let cost = if is_mere_look { started.elapsed() } else { Duration::ZERO };
            next_poll =
                Instant::now() + (cost * POLL_SHARE).clamp(POLL_INTERVAL, POLL_INTERVAL * 10);
        }
        changed.into_iter().for_each(|it| session.notify(Event::Updated(it)));
        session.indexing.reached.send_replace(revision);
        if timeout_at(next_poll, session.indexing.is_due.notified()).await.is_ok() {
            sleep(GATHERING).await;
        }
    }
}

pub fn is_current(session: &Session) -> bool {
    let revision = session.state().documents.revision;
    *session.indexing.reached.borrow() >= revision
}

/// Gives up after a while, as on the first look at a large project.
pub async fn catch_up(session: &Session) -> bool {
    let (revision, mut reached) =
        (session.state().documents.revision, session.indexing.reached.subscribe());
    timeout(HOVER_WAIT, reached.wait_for(|it| *it >= revision)).await.is_ok()
}
