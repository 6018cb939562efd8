//! Shows how a long command is getting on, and lets the editor stop it.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Weak};
use std::time::Duration;

use forewarn_engine::Monitor;
use tokio::sync::watch;
use tokio::task::JoinHandle;
use tower_lsp_server::Client;
use tower_lsp_server::ls_types::{
    ProgressParams, ProgressParamsValue, ProgressToken, WorkDoneProgress, WorkDoneProgressBegin,
    WorkDoneProgressCreateParams, WorkDoneProgressEnd, WorkDoneProgressReport, notification,
    request,
};

use super::session::Session;

/// Of the lines that a tool prints within this time, only the last is sent.
const REPORT_INTERVAL: Duration = Duration::from_millis(50);

/// Background work that ends sooner is not shown.
const A_WHILE: Duration = Duration::from_millis(700);

/// How long a server that is ending waits for its tools to stop.
const LAST_WAIT: Duration = Duration::from_secs(10);

/// What the thread that runs a command shares with the server.
pub struct Task {
    token: ProgressToken,
    is_cancelled: AtomicBool,
    latest: watch::Sender<String>,
}

impl Monitor for Task {
    fn progress(&self, message: &str) {
        self.latest.send_replace(message.to_owned());
    }

    fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Ordering::Relaxed)
    }
}

/// Cancels its task when dropped, which is what `$/cancelRequest` does to a handler.
struct Cancels(Arc<Task>);

impl Drop for Cancels {
    fn drop(&mut self) {
        self.0.is_cancelled.store(true, Ordering::Relaxed);
    }
}

struct Look {
    /// The editor has yet to be told of the token.
    creates: bool,
    background: Option<String>,
}

pub struct Progress {
    task: Cancels,
    reporter: Option<JoinHandle<()>>,
}

impl Progress {
    /// It is shown under the editor's own token if there is one, and else only if `is_long`.
    pub fn begin(session: &Session, given: Option<ProgressToken>, is_long: bool) -> Self {
        let creates = given.is_none();
        let is_shown = !creates || (is_long && session.features().creates_progress);
        Self::new(session, given, is_shown.then_some(Look { creates, background: None }))
    }

    /// For work that nobody asked to watch. It is shown only if it takes a while.
    pub fn background(session: &Session, what: String) -> Self {
        let look = Look { creates: true, background: Some(what) };
        Self::new(session, None, session.features().creates_progress.then_some(look))
    }

    fn new(session: &Session, given: Option<ProgressToken>, look: Option<Look>) -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        let own = || format!("forewarn/{}", COUNT.fetch_add(1, Ordering::Relaxed));
        let token = given.unwrap_or_else(|| ProgressToken::String(own()));
        let (latest, messages) = watch::channel(String::new());
        let reporter = look.map(|look| {
            tokio::spawn(report(session.client.clone(), token.clone(), look, messages))
        });
        let task = Arc::new(Task { token, is_cancelled: AtomicBool::new(false), latest });
        let tasks = &mut session.state().tasks;
        tasks.retain(|it| it.strong_count() > 0);
        tasks.push(Arc::downgrade(&task));
        Self { task: Cancels(task), reporter }
    }

    pub fn task(&self) -> Arc<Task> {
        Arc::clone(&self.task.0)
    }

    /// The editor must hear of the end before it gets the result.
    pub async fn end(self) {
        drop(self.task);
        if let Some(reporter) = self.reporter {
            // Not for ever: an editor may never answer the request that creates the token.
            let _ = tokio::time::timeout(REPORT_INTERVAL * 20, reporter).await;
        }
    }
}

/// Ends when the task's last holder has let go, so the editor shows it for as long as it runs.
async fn report(
    client: Client,
    token: ProgressToken,
    Look { creates, background }: Look,
    mut messages: watch::Receiver<String>,
) {
    if background.is_some() && tokio::time::timeout(A_WHILE, messages.changed()).await.is_ok() {
        return;
    }
    let create = WorkDoneProgressCreateParams { token: token.clone() };
    if creates && client.send_request::<request::WorkDoneProgressCreate>(create).await.is_err() {
        return;
    }
    let send = |step| {
        let value = ProgressParamsValue::WorkDone(step);
        client.send_notification::<notification::Progress>(ProgressParams {
            token: token.clone(),
            value,
        })
    };
    // VS Code makes a notification of whatever can be cancelled.
    let (title, cancellable) = ("Forewarn".into(), Some(background.is_none()));
    let begin =
        WorkDoneProgressBegin { title, cancellable, message: background, ..Default::default() };
    send(WorkDoneProgress::Begin(begin)).await;
    while messages.changed().await.is_ok() {
        let message = Some(messages.borrow_and_update().clone());
        let report = WorkDoneProgressReport { message, cancellable, percentage: None };
        send(WorkDoneProgress::Report(report)).await;
        tokio::time::sleep(REPORT_INTERVAL).await;
    }
    send(WorkDoneProgress::End(WorkDoneProgressEnd::default())).await;
}

fn running(session: &Session) -> Vec<Arc<Task>> {
    session.state().tasks.iter().filter_map(Weak::upgrade).collect()
}

/// The command still answers, with what it had done by then.
pub fn cancel(session: &Session, token: &ProgressToken) {
    let tasks = running(session).into_iter().filter(|it| it.token == *token);
    tasks.for_each(|it| it.is_cancelled.store(true, Ordering::Relaxed));
}

pub fn stop_all(session: &Session) {
    session.state().is_ending = true;
    running(session).iter().for_each(|it| it.is_cancelled.store(true, Ordering::Relaxed));
}

/// Stops every command and linter, and waits, so that no tool outlives the server.
pub async fn cancel_all(session: &Session) {
    stop_all(session);
    let all_ended = async {
        while !running(session).is_empty() {
            tokio::time::sleep(REPORT_INTERVAL).await;
        }
    };
    if tokio::time::timeout(LAST_WAIT, all_ended).await.is_err() {
        tracing::warn!("a command was still running when the server ended");
    }
}
