//! The state of one connection.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, Weak};

use forewarn_engine::Engine;
use forewarn_engine::gating::Gating;
use forewarn_engine::linting::{self, Linting};
use tokio::sync::mpsc::UnboundedSender;
use tower_lsp_server::Client;
use tower_lsp_server::jsonrpc::{Error, Result};
use tower_lsp_server::ls_types::{TextDocumentContentChangeEvent, Uri};

use super::documents::{Document, Documents, Files};
use super::features::Features;
use super::guard::internal_error;
use super::indexing::Indexing;
use super::lane::Lane;
use super::position::Text;
use super::progress::Task;
use super::publisher::Event;
use super::question::Question;
use super::uri;

pub struct Session {
    pub client: Client,
    pub engine: Engine,
    pub linting: Linting,
    pub gating: Gating,
    pub indexing: Indexing,
    pub features: OnceLock<Features>,
    /// Held while the user is asked for trust, so that one answer serves all who wait for it.
    pub asking: tokio::sync::Mutex<()>,
    events: UnboundedSender<Event>,
    lint_events: UnboundedSender<linting::Event>,
    state: Mutex<State>,
}

#[derive(Default)]
pub struct State {
    pub documents: Documents,
    pub roots: Vec<PathBuf>,
    /// A question that the editor could not ask, whose choices are on offer as code actions.
    pub offered: Option<Question>,
    /// The commands that are running, and some that have ended.
    pub tasks: Vec<Weak<Task>>,
    pub disabled_linters: Vec<String>,
    /// The index has yet to look at the disk since the editor told of a change there.
    pub has_saved: bool,
    /// No more linters are started.
    pub is_ending: bool,
}

impl Session {
    pub fn new(
        client: Client,
        events: UnboundedSender<Event>,
        lint_events: UnboundedSender<linting::Event>,
    ) -> Self {
        let (engine, features, state) = (Engine::new(), OnceLock::new(), Mutex::default());
        let (linting, gating, indexing, asking) = Default::default();
        Self {
            client,
            engine,
            linting,
            gating,
            indexing,
            features,
            asking,
            events,
            lint_events,
            state,
        }
    }

    pub fn features(&self) -> &Features {
        self.features.get_or_init(Features::default)
    }

    /// Never hold it across an `await`, or a call that may block.
    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn notify(&self, event: Event) {
        // The receiver lives as long as the runtime.
        let _ = self.events.send(event);
    }

    pub fn tell_linters(&self, event: linting::Event) {
        // The receiver has gone only if the server is ending.
        let _ = self.lint_events.send(event);
    }

    /// Runs work on another thread, so that edits and cancellations are still read.
    pub async fn compute<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Self, &mut Files) -> T + Send + 'static,
    ) -> Result<T> {
        self.compute_on(Lane::Shared, work).await
    }

    pub async fn compute_on<T: Send + 'static>(
        self: &Arc<Self>,
        lane: Lane,
        work: impl FnOnce(&Self, &mut Files) -> T + Send + 'static,
    ) -> Result<T> {
        let (session, documents) = (Arc::clone(self), self.state().documents.clone());
        let task = lane.spawn(move || work(&session, &mut Files::new(&session.engine, documents)));
        let result = task.await.map_err(|error| error.try_into_panic());
        result.map_err(|panic| panic.map_or(Error::request_cancelled(), internal_error))
    }

    /// Like `compute`, for a request about positions in a file: it fails if that file is edited
    /// meanwhile. What is not a local file gets no answer.
    pub async fn compute_in<T: Send + 'static>(
        self: &Arc<Self>,
        uri: &Uri,
        work: impl FnOnce(&Self, &mut Files, &Path) -> Option<T> + Send + 'static,
    ) -> Result<Option<T>> {
        let Some(path) = uri::to_path(uri) else { return Ok(None) };
        let version = || self.state().documents.open.get(&path).map(|document| document.version);
        let (before, file) = (version(), path.clone());
        let result = self.compute(move |session, files| work(session, files, &file)).await;
        if version() == before { result } else { Err(Error::content_modified()) }
    }

    pub fn open(&self, uri: Uri, version: i32, text: &str) {
        if let Some(path) = uri::to_path(&uri) {
            self.store(
                &path,
                Some(Document { uri, version: Some(version), text: Text::new(text) }),
            );
        }
    }

    pub fn edit(&self, uri: &Uri, version: i32, changes: Vec<TextDocumentContentChangeEvent>) {
        let Some(path) = uri::to_path(uri) else { return };
        let Some(mut document) = self.state().documents.open.get(&path).cloned() else {
            return tracing::warn!("ignored an edit to {}, which is not open", path.display());
        };
        for change in changes {
            match change.range {
                Some(range) => document.text.replace(range, &change.text),
                None => document.text = Text::new(&change.text),
            }
        }
        self.store(&path, Some(Document { version: Some(version), ..document }));
    }

    pub fn close(&self, uri: Uri) {
        if let Some(path) = uri::to_path(&uri) {
            self.notify(Event::Closed(uri));
            self.store(&path, None);
        }
    }

    fn store(&self, path: &Path, document: Option<Document>) {
        let documents = &mut self.state().documents;
        documents.revision += 1;
        if let Some(document) = document {
            let text: Arc<str> = document.text.contents().into();
            let is_cr = forewarn_base::ends_lines_with_cr(&text);
            let read = if is_cr { text.replace('\r', "\n").into() } else { Arc::clone(&text) };
            self.engine.set_buffer(path, read);
            self.tell_linters(linting::Event::Edited(path.to_owned(), text));
            documents.open.insert(path.to_owned(), document);
        } else {
            self.engine.close_buffer(path);
            self.tell_linters(linting::Event::Closed(path.to_owned()));
            documents.open.remove(path);
        }
        self.notify(Event::Edited(path.to_owned()));
    }
}
