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

pub struct Progress {
    task: Cancels,
    reporter: Option<JoinHandle<()>>,
}

impl Progress {
    /// It is shown under the editor's own token if there is one, and else only if `is_long`.
    pub fn begin(session: &Session, given: Option<ProgressToken>, is_long: bool) -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        let own = || format!("forewarn/{}", COUNT.fetch_add(1, Ordering::Relaxed));
        let creates = given.is_none();
        let token = given.unwrap_or_else(|| ProgressToken::String(own()));
        let (latest, messages) = watch::channel(String::new());
        let is_shown = !creates || (is_long && session.features().creates_progress);
        let reporter = is_shown.then(|| {
            tokio::spawn(report(session.client.clone(), token.clone(), creates, messages))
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
    creates: bool,
    mut messages: watch::Receiver<String>,
) {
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
    let (title, cancellable) = ("Forewarn".into(), Some(true));
    let begin = WorkDoneProgressBegin { title, cancellable, ..Default::default() };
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

/// Stops every command, so that no tool outlives the server.
pub async fn cancel_all(session: &Session) {
    running(session).iter().for_each(|it| it.is_cancelled.store(true, Ordering::Relaxed));
    let all_ended = async {
        while !running(session).is_empty() {
            tokio::time::sleep(REPORT_INTERVAL).await;
        }
    };
    if tokio::time::timeout(LAST_WAIT, all_ended).await.is_err() {
        tracing::warn!("a command was still running when the server ended");
    }
}
