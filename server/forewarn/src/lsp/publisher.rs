//! Keeps every open file's diagnostics current. One task sends them all, so they stay in order.
//!
//! An edit is analysed at once. If another arrives meanwhile the result is dropped, and the next
//! try waits for a pause: a small project feels instant, and a large one is not analysed per key.

use std::collections::{HashMap, HashSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::{Instant, timeout, timeout_at};
use tower_lsp_server::ls_types::{Diagnostic, DiagnosticSeverity, Uri};

use super::diagnostics::diagnostic;
use super::documents::Files;
use super::lane::Lane;
use super::lint::remarks;
use super::position::Text;
use super::session::Session;
use super::{gate, hints, uri};

const TYPING_PAUSE: Duration = Duration::from_millis(60);

/// Some editors never report changes on disk, so we look this often.
pub const POLL_INTERVAL: Duration = Duration::from_secs(1);

/// On a slow disk, looking is held to one part in this many of the time.
pub const POLL_SHARE: u32 = 20;

/// How long an edit's diagnostics wait for the linters and the index, if only theirs can have
/// changed. The editor keeps the last ones meanwhile, so nothing flickers.
const LINTERS_WAIT: Duration = Duration::from_secs(1);

pub enum Event {
    /// The file was opened, edited or closed.
    Edited(PathBuf),
    Closed(Uri),
    /// What the linters or the index say of a file, open or not, may have changed.
    Updated(PathBuf),
    /// The disk may have changed.
    LookAtDisk,
}

pub struct Publisher {
    session: Arc<Session>,
    events: UnboundedReceiver<Event>,
    /// Files to analyse, the last edited first.
    queue: VecDeque<PathBuf>,
    /// Files whose effect on other open files is still to be asked for.
    edited: HashSet<PathBuf>,
    /// The open files' own findings as last sent, without the linters'.
    sent: HashMap<PathBuf, Vec<Diagnostic>>,
    /// Until when each edited file may wait for its linters.
    waiting: HashMap<PathBuf, Instant>,
    /// The files that are not open and have diagnostics.
    closed: HashSet<PathBuf>,
    next_poll: Instant,
}

impl Publisher {
    pub fn new(session: Arc<Session>, events: UnboundedReceiver<Event>) -> Self {
        let (queue, edited, sent, waiting, closed) = Default::default();
        Self { session, events, queue, edited, sent, waiting, closed, next_poll: Instant::now() }
    }

    pub async fn run(mut self) {
        loop {
            while let Ok(event) = self.events.try_recv() {
                self.note(event).await;
            }
            if Instant::now() >= self.next_poll {
                self.poll_disk().await;
            } else if let Some(path) = self.queue.pop_front() {
                self.publish(path).await;
            } else if !self.edited.is_empty() {
                self.session.indexing.is_due.notify_one();
                self.queue_affected().await;
            } else {
                self.idle().await;
            }
        }
    }

    async fn idle(&mut self) {
        if self.session.state().has_saved {
            self.session.indexing.is_due.notify_one();
        }
        let until = self.waiting.values().copied().fold(self.next_poll, Instant::min);
        if let Ok(Some(event)) = timeout_at(until, self.events.recv()).await {
            self.note(event).await;
        }
        let over = self.waiting.extract_if(|_, until| *until <= Instant::now());
        self.queue.extend(over.map(|(path, _)| path));
    }

    async fn note(&mut self, event: Event) {
        match event {
            Event::Edited(path) => {
                self.queue.retain(|queued| *queued != path);
                self.queue.push_front(path.clone());
                self.waiting.insert(path.clone(), Instant::now() + LINTERS_WAIT);
                self.edited.insert(path);
            }
            Event::Closed(uri) => {
                uri::to_path(&uri).and_then(|path| self.sent.remove(&path));
                self.session.client.publish_diagnostics(uri, vec![], None).await;
            }
            Event::Updated(path) => {
                let is_open = self.session.state().documents.open.contains_key(&path);
                let is_shown = self.session.linting.closed_text(&path).is_some();
                if is_open || is_shown || self.closed.contains(&path) {
                    self.enqueue(path);
                }
            }
            Event::LookAtDisk => {
                self.next_poll = Instant::now();
                self.session.state().has_saved = true;
            }
        }
    }

    fn queue_last(&mut self, paths: impl IntoIterator<Item = PathBuf>) {
        let mut paths = paths.into_iter().peekable();
        if paths.peek().is_some() {
            hints::refresh(&self.session);
        }
        paths.for_each(|it| self.enqueue(it));
    }

    fn enqueue(&mut self, path: PathBuf) {
        if !self.queue.contains(&path) {
            self.queue.push_back(path);
        }
    }

    fn queue_all(&mut self) {
        let open: Vec<_> = self.session.state().documents.open.keys().cloned().collect();
        self.queue_last(open);
    }

    async fn queue_affected(&mut self) {
        let edited = std::mem::take(&mut self.edited);
        let affected = self.session.compute_on(Lane::Diagnostics, move |session, _| {
            edited.iter().flat_map(|path| session.engine.affected_by(path)).collect::<Vec<_>>()
        });
        match affected.await {
            Ok(paths) => self.queue_last(paths),
            Err(_) => self.queue_all(),
        }
    }

    async fn poll_disk(&mut self) {
        let started = Instant::now();
        let is_idle = self.session.state().documents.open.is_empty();
        if !is_idle
            && self
                .session
                .compute_on(Lane::Diagnostics, |session, _| session.engine.refresh())
                .await
                != Ok(false)
        {
            self.queue_all();
        }
        for path in gate::look(&self.session).await {
            self.enqueue(path);
        }
        self.next_poll = Instant::now() + POLL_INTERVAL.max(started.elapsed() * POLL_SHARE);
    }

    async fn wait_for_pause(&mut self) {
        while let Ok(Some(event)) = timeout(TYPING_PAUSE, self.events.recv()).await {
            self.note(event).await;
        }
    }

    async fn publish(&mut self, path: PathBuf) {
        let Some(document) = self.session.state().documents.open.get(&path).cloned() else {
            return self.publish_closed(path).await;
        };
        let (file, revision) = (path.clone(), self.session.state().documents.revision);
        let result = self.session.compute_on(Lane::Diagnostics, move |session, files| {
            let (mut others, is_behind) = linted(session, files, &file, &document.text);
            let (in_code, awaits_index) = session.engine.code_findings(&file);
            others.extend(in_code.iter().map(|it| diagnostic(it, files)));
            (of(session, files, &file), (others, is_behind || awaits_index))
        });
        let result = result.await;
        if self.session.state().documents.revision != revision {
            self.queue.push_front(path);
            return self.wait_for_pause().await;
        }
        let (own, (linted, is_behind)) = result.unwrap_or_else(|error| {
            // An empty list would read as "safe".
            let warning = Diagnostic {
                severity: Some(DiagnosticSeverity::WARNING),
                source: Some("forewarn".into()),
                message: format!("This file was not checked. {}", error.message),
                ..Diagnostic::default()
            };
            (vec![warning], Default::default())
        });
        let is_same = self.sent.insert(path.clone(), own.clone()).as_ref() == Some(&own);
        if is_behind && is_same && self.waiting.contains_key(&path) {
            return;
        }
        self.waiting.remove(&path);
        self.closed.remove(&path);
        let diagnostics = [own, linted].concat();
        self.session.client.publish_diagnostics(document.uri, diagnostics, document.version).await;
    }

    async fn publish_closed(&mut self, path: PathBuf) {
        self.waiting.remove(&path);
        let Some(uri) = uri::from_path(&path) else { return };
        let file = path.clone();
        let diagnostics = self.session.compute_on(Lane::Diagnostics, move |session, files| {
            let text = session.linting.closed_text(&file).map(|it| Text::new(&it));
            let linted = text.map(|it| linted(session, files, &file, &it).0).unwrap_or_default();
            [gate::diagnostics(session, files, &file), linted].concat()
        });
        let diagnostics = diagnostics.await.unwrap_or_default();
        if self.closed.remove(&path) || !diagnostics.is_empty() {
            self.closed.extend((!diagnostics.is_empty()).then_some(path));
            self.session.client.publish_diagnostics(uri, diagnostics, None).await;
        }
    }
}

fn of(session: &Session, files: &mut Files, path: &Path) -> Vec<Diagnostic> {
    let gated = gate::diagnostics(session, files, path);
    session.engine.findings(path).iter().map(|it| diagnostic(it, files)).chain(gated).collect()
}

/// Also tells whether a linter has yet to answer for this text.
fn linted(
    session: &Session,
    files: &mut Files,
    path: &Path,
    text: &Text,
) -> (Vec<Diagnostic>, bool) {
    let shown = remarks::shown(session, path, text);
    (shown.remarks.iter().map(|it| remarks::diagnostic(it, text, files)).collect(), shown.is_behind)
}
