//! Runs a command on a thread of its own, with its progress, its cancelling and its panics.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use forewarn_engine::Monitor;
use rmcp::RoleServer;
use rmcp::model::ProgressNotificationParam;
use rmcp::service::RequestContext;
use tokio::sync::watch;

/// Of the lines that a tool prints within this time, only the last is sent.
const REPORT_INTERVAL: Duration = Duration::from_millis(50);

/// How long a server that is ending waits for its tools to stop.
const LAST_WAIT: Duration = Duration::from_secs(10);

/// Whether the server is ending. Each command at work holds a receiver.
#[derive(Clone, Default)]
pub struct Workers(watch::Sender<bool>);

/// What a command's thread shares with the server.
struct Task {
    is_cancelled: Arc<AtomicBool>,
    is_ending: watch::Receiver<bool>,
    latest: watch::Sender<String>,
}

impl Monitor for Task {
    fn progress(&self, message: &str) {
        self.latest.send_replace(message.to_owned());
    }

    fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Ordering::Relaxed) || *self.is_ending.borrow()
    }
}

impl Workers {
    /// The error is that of a panic.
    pub async fn run<T: Send + 'static>(
        &self,
        request: &RequestContext<RoleServer>,
        work: impl FnOnce(&dyn Monitor) -> T + Send + 'static,
    ) -> Result<T, String> {
        let is_cancelled = Arc::new(AtomicBool::new(request.ct.is_cancelled()));
        let (latest, messages) = watch::channel(String::new());
        let task =
            Task { is_cancelled: is_cancelled.clone(), is_ending: self.0.subscribe(), latest };
        let follow = async {
            if request.ct.run_until_cancelled(report(request, messages)).await.is_none() {
                is_cancelled.store(true, Ordering::Relaxed);
            }
        };
        tokio::join!(apart(move || work(&task)), follow).0
    }

    /// Stops every command, and waits, so that no tool outlives the server.
    pub async fn stop(&self) {
        self.0.send_replace(true);
        if tokio::time::timeout(LAST_WAIT, self.0.closed()).await.is_err() {
            eprintln!("warning: a command was still running when the server ended");
        }
    }
}

async fn apart<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T, String> {
    let done = tokio::task::spawn_blocking(work).await;
    done.map_err(|panic| format!("Forewarn hit a bug of its own; please report it: {panic}"))
}

/// Ends with the command, so that no progress follows its result.
async fn report(request: &RequestContext<RoleServer>, mut messages: watch::Receiver<String>) {
    let mut steps = 0.0;
    while messages.changed().await.is_ok() {
        let Some(token) = request.meta.get_progress_token() else { continue };
        steps += 1.0;
        let message = messages.borrow_and_update().clone();
        let step = ProgressNotificationParam::new(token, steps).with_message(message);
        // A client that has left needs no progress.
        let _ = request.peer.notify_progress(step).await;
        tokio::time::sleep(REPORT_INTERVAL).await;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_panic_costs_one_call() {
        let error = apart::<()>(|| panic!("out of range")).await.unwrap_err();
        assert!(error.contains("a bug of its own") && error.contains("out of range"), "{error}");
        assert_eq!(apart(|| 7).await, Ok(7));
    }
}
