//! The language server: it translates between the protocol and the engine, and judges nothing itself.
//!
//! Handlers share one thread, so none may block: edits are applied before the first `await`, and
//! the engine is asked through `Session::compute`.

mod actions;
mod commands;
mod completion;
mod consent;
mod diagnostics;
mod documents;
mod features;
mod fixes;
mod gate;
mod guard;
mod hints;
mod hover;
mod indexing;
mod input;
mod lane;
mod lint;
mod position;
mod progress;
mod publisher;
mod question;
mod renames;
mod server;
mod session;
mod trust;
mod uri;

use std::process::ExitCode;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM};
use tower_lsp_server::{LspService, Server};

use self::guard::CatchPanics;
use self::server::Backend;

/// A handler that waits for the user's answer holds one of these places.
const CONCURRENT_HANDLERS: usize = 64;

/// How long replies may still take after the input has ended. A prompt would wait for ever.
const LAST_REPLIES: Duration = Duration::from_secs(3);

const SIGNAL_POLL: Duration = Duration::from_millis(100);

const PIPE_BYTES: usize = 64 * 1024;

/// Serves on stdin and stdout until `exit`, or the end of the input. As the protocol asks, the
/// status is 0 only if `shutdown` came first.
pub fn run() -> ExitCode {
    // A subscriber that is already set does as well.
    let _ = tracing_subscriber::fmt()
        .with_writer(std::io::stderr)
        .with_max_level(tracing::Level::WARN)
        .try_init();
    forewarn_engine::index_in_background();
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    match runtime.thread_stack_size(forewarn_engine::STACK_BYTES).enable_time().build() {
        Ok(runtime) => {
            let status = runtime.block_on(serve());
            // Dropping the runtime would wait for the thread that reads stdin.
            runtime.shutdown_background();
            status
        }
        Err(error) => {
            eprintln!("error: could not start the language server: {error}");
            ExitCode::from(2)
        }
    }
}

async fn serve() -> ExitCode {
    let (service, socket) = LspService::build(Backend::new)
        .custom_method("forewarn/status", Backend::status)
        .custom_method("forewarn/linters", Backend::linters)
        .custom_method("forewarn/gated", Backend::gated)
        .custom_method(input::UNREADABLE, Backend::unreadable)
        .custom_method("window/workDoneProgress/cancel", Backend::cancel_progress)
        .finish();
    let session = service.inner().session();
    let (repaired_out, repaired_in) = tokio::io::duplex(PIPE_BYTES);
    let server = Server::new(repaired_in, tokio::io::stdout(), socket)
        .concurrency_level(CONCURRENT_HANDLERS)
        .serve(CatchPanics(service));

    let shut_down = AtomicBool::new(false);
    let input = async {
        if let Err(error) = input::forward(tokio::io::stdin(), repaired_out, &shut_down).await {
            tracing::error!("stopped reading from the editor: {error}");
        }
        tokio::time::sleep(LAST_REPLIES).await;
    };
    tokio::select! {
        () = server => {}
        () = input => {}
        () = signalled() => {}
    }
    progress::cancel_all(&session).await;
    if shut_down.load(Ordering::Relaxed) { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

/// Tools run in process groups of their own, which a signal to the server does not reach.
pub async fn signalled() {
    let is_signalled = Arc::new(AtomicBool::new(false));
    let signals = [
        SIGINT,
        SIGTERM,
        #[cfg(unix)]
        signal_hook::consts::SIGHUP,
    ];
    for signal in signals {
        if let Err(error) = signal_hook::flag::register(signal, Arc::clone(&is_signalled)) {
            tracing::warn!("a signal will leave the tools running: {error}");
        }
    }
    while !is_signalled.load(Ordering::Relaxed) {
        tokio::time::sleep(SIGNAL_POLL).await;
    }
}
