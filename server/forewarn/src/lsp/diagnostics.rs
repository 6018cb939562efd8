//! Keeps every open file's diagnostics current. One task sends them all, so they stay in order.
//!
//! An edit is analysed at once. If another arrives meanwhile the result is dropped, and the next
//! try waits for a pause: a small project feels instant, and a large one is not analysed per key.

use std::collections::{HashSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use forewarn_base::{Finding, Severity};
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::{Instant, timeout, timeout_at};
use tower_lsp_server::ls_types::{
    Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, NumberOrString, Uri,
};

use super::documents::Files;
use super::hints;
use super::session::Session;

const TYPING_PAUSE: Duration = Duration::from_millis(60);

/// Some editors never report changes on disk, so we look this often.
const POLL_INTERVAL: Duration = Duration::from_secs(1);

/// On a slow disk, looking is held to one part in this many of the time.
const POLL_SHARE: u32 = 20;

pub enum Event {
    /// The file was opened, edited or closed.
    Edited(PathBuf),
    Closed(Uri),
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
    next_poll: Instant,
}

impl Publisher {
    pub fn new(session: Arc<Session>, events: UnboundedReceiver<Event>) -> Self {
        let (queue, edited) = Default::default();
        Self { session, events, queue, edited, next_poll: Instant::now() }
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
                self.queue_affected().await;
            } else if let Ok(Some(event)) = timeout_at(self.next_poll, self.events.recv()).await {
                self.note(event).await;
            }
        }
    }

    async fn note(&mut self, event: Event) {
        match event {
            Event::Edited(path) => {
                self.queue.retain(|queued| *queued != path);
                self.queue.push_front(path.clone());
                self.edited.insert(path);
            }
            Event::Closed(uri) => self.session.client.publish_diagnostics(uri, vec![], None).await,
            Event::LookAtDisk => self.next_poll = Instant::now(),
        }
    }

    fn queue_last(&mut self, paths: impl IntoIterator<Item = PathBuf>) {
        let mut paths = paths.into_iter().peekable();
        if paths.peek().is_some() {
            hints::refresh(&self.session);
        }
        for path in paths {
            if !self.queue.contains(&path) {
                self.queue.push_back(path);
            }
        }
    }

    fn queue_all(&mut self) {
        let open: Vec<_> = self.session.state().documents.open.keys().cloned().collect();
        self.queue_last(open);
    }

    async fn queue_affected(&mut self) {
        let edited = std::mem::take(&mut self.edited);
        let affected = self.session.compute(move |session, _| {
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
            && self.session.compute(|session, _| session.engine.refresh()).await != Ok(false)
        {
            self.queue_all();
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
            return;
        };
        let (file, revision) = (path.clone(), self.session.state().documents.revision);
        let result = self.session.compute(move |session, files| of(session, files, &file)).await;
        if self.session.state().documents.revision != revision {
            self.queue.push_front(path);
            return self.wait_for_pause().await;
        }
        let diagnostics = match result {
            Ok(diagnostics) => diagnostics,
            // An empty list would read as "safe".
            Err(error) => vec![Diagnostic {
                severity: Some(DiagnosticSeverity::WARNING),
                source: Some("forewarn".into()),
                message: format!("This file was not checked. {}", error.message),
                ..Diagnostic::default()
            }],
        };
        self.session.client.publish_diagnostics(document.uri, diagnostics, document.version).await;
    }
}

fn of(session: &Session, files: &mut Files, path: &Path) -> Vec<Diagnostic> {
    session.engine.findings(path).iter().map(|finding| diagnostic(finding, files)).collect()
}

pub fn diagnostic(finding: &Finding, files: &mut Files) -> Diagnostic {
    let related = finding.related.iter().filter_map(|related| {
        let location = files.locate(&related.location)?;
        Some(DiagnosticRelatedInformation { location, message: related.message.clone() })
    });
    let related: Vec<_> = related.collect();
    Diagnostic {
        range: files.locate(&finding.location).map(|place| place.range).unwrap_or_default(),
        severity: Some(match finding.severity {
            Severity::Error => DiagnosticSeverity::ERROR,
            Severity::Warning => DiagnosticSeverity::WARNING,
            Severity::Info => DiagnosticSeverity::INFORMATION,
            Severity::Hint => DiagnosticSeverity::HINT,
        }),
        code: Some(NumberOrString::String(finding.rule.into())),
        source: Some("forewarn".into()),
        message: message(finding),
        related_information: (!related.is_empty()).then_some(related),
        ..Diagnostic::default()
    }
}

/// The consequence comes first, since lists and virtual text show one line.
fn message(finding: &Finding) -> String {
    let help = finding.help.as_ref().map(|help| format!("help: {help}"));
    let lines = [Some(finding.message.clone()), finding.label.clone(), help];
    lines.into_iter().flatten().collect::<Vec<_>>().join("\n")
}
