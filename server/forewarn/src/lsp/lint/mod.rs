//! The project's linters in the editor. One task hands events to the engine, and starts what is due.

pub mod actions;
pub mod formatting;
pub mod remarks;

use std::sync::Arc;

use forewarn_engine::linting::{Event, Job, Setting, Step};
use tokio::sync::mpsc::UnboundedReceiver;
use tokio::time::timeout_at;
use tower_lsp_server::ls_types::MessageType;

use self::formatting::Registrations;
use super::progress::Progress;
use super::session::Session;
use super::{publisher, trust};

pub fn setting(session: &Session) -> Setting {
    let state = session.state();
    let (roots, disabled) = (state.roots.clone(), state.disabled_linters.clone());
    Setting { roots, trusted: session.features().trusted, disabled }
}

pub async fn run(session: Arc<Session>, mut receiver: UnboundedReceiver<Event>) {
    let (mut registrations, mut next) = (Registrations::default(), None);
    loop {
        let first = match next {
            Some(next) => timeout_at(next, receiver.recv()).await.ok().flatten(),
            None => receiver.recv().await,
        };
        let rest = std::iter::from_fn(|| receiver.try_recv().ok());
        let events: Vec<Event> = first.into_iter().chain(rest).collect();
        let step = session.compute(|session, _| session.linting.step(&setting(session), events));
        let step = step.await.unwrap_or_else(|error| {
            tracing::error!("could not schedule the linters: {}", error.message);
            Step::default()
        });
        if session.state().is_ending {
            return;
        }
        next = step.next.map(Into::into);
        registrations.update(&session, &step.formatted);
        step.changed.into_iter().for_each(|it| session.notify(publisher::Event::Updated(it)));
        step.jobs.into_iter().for_each(|job| start(&session, job));
        for (project, linter) in step.questions {
            tokio::spawn(trust::offer(Arc::clone(&session), project, linter));
        }
        for warning in step.warnings {
            session.client.show_message(MessageType::WARNING, warning).await;
        }
    }
}

fn start(session: &Arc<Session>, job: Job) {
    let progress = Progress::background(session, format!("Running {}", job.name()));
    let session = Arc::clone(session);
    tokio::task::spawn_blocking(move || {
        session.tell_linters(Event::Ended(Box::new(job.run(&*progress.task()))));
    });
}
