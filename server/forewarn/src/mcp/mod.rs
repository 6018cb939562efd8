//! The MCP server: it translates between the protocol and the engine, and judges nothing itself.

mod input;
mod prompts;
mod server;
mod work;

use std::path::PathBuf;
use std::process::ExitCode;

use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;

use self::server::Server;
use self::work::Workers;

#[derive(clap::Args)]
pub struct McpArgs {
    /// Where relative paths start, and the project is looked for [default: the working folder]
    folder: Option<PathBuf>,
}

/// Serves on stdin and stdout until the end of the input.
pub fn run(arguments: McpArgs) -> ExitCode {
    let served = folder(arguments).and_then(|folder| {
        let mut runtime = tokio::runtime::Builder::new_current_thread();
        let runtime = runtime.thread_stack_size(forewarn_engine::STACK_BYTES).enable_time().build();
        let runtime = runtime.map_err(|cause| format!("could not start the server: {cause}"))?;
        let served = runtime.block_on(serve_until_signalled(folder));
        // Dropping the runtime would wait for the thread that reads stdin.
        runtime.shutdown_background();
        served
    });
    served.map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::from(2)
        },
        |()| ExitCode::SUCCESS,
    )
}

fn folder(McpArgs { folder }: McpArgs) -> Result<PathBuf, String> {
    let named = folder.unwrap_or_else(|| ".".into());
    let found = if cfg!(windows) { std::path::absolute(&named) } else { named.canonicalize() };
    let found = found.ok().filter(|it| it.is_dir());
    found.ok_or_else(|| format!("`{}` is not a folder: name the project's", named.display()))
}

async fn serve_until_signalled(folder: PathBuf) -> Result<(), String> {
    let workers = Workers::default();
    let served = tokio::select! {
        served = serve(Server::new(folder, workers.clone())) => served,
        () = crate::lsp::signalled() => Ok(()),
    };
    workers.stop().await;
    served
}

async fn serve(server: Server) -> Result<(), String> {
    let input = input::limited().map_err(|cause| format!("could not start a thread: {cause}"))?;
    match server.serve((input, tokio::io::stdout())).await {
        Ok(running) => running.waiting().await.map(drop).map_err(|it| it.to_string()),
        Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
        Err(error) => Err(format!("the client did not start an MCP session: {error}")),
    }
}
