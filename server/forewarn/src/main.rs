//! The `forewarn` binary.

mod cli;
mod hook;
mod json;
mod lsp;
mod mcp;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use forewarn_engine::{Command, STACK_BYTES};

/// The system's allocator grows a thread's heap by a page at a time, which took a fifth of a check.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Tells you what a change will break before you run it
#[derive(Parser)]
#[command(version, after_help = EXIT_STATUS)]
struct Arguments {
    #[command(subcommand)]
    action: Action,
    /// How to print the result: each command's help lists the formats that it has
    #[arg(long, global = true, value_enum, default_value = "text", display_order = 100)]
    format: cli::Format,
}

const EXIT_STATUS: &str =
    "Exit status: 0 fine, 1 findings at or above --fail-on or a refusal, 2 could not do the job.";

#[derive(Subcommand)]
enum Action {
    #[command(flatten)]
    Run(Box<Command>),
    /// Answer a coding agent's hook, which `init` sets up
    Hook(hook::HookArgs),
    /// Serve a coding agent over the Model Context Protocol
    Mcp(mcp::McpArgs),
    /// Serve an editor over the Language Server Protocol
    Lsp {
        /// Use standard input and output, which is also the default
        #[arg(long)]
        stdio: bool,
    },
    /// Print a shell's script for tab completion
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

fn main() -> ExitCode {
    if let Some(arguments) = hook::arguments() {
        return on_deep_stack(move || hook::run_with(arguments), ExitCode::FAILURE);
    }
    let matches = table().get_matches();
    let Arguments { action, format } =
        Arguments::from_arg_matches(&matches).unwrap_or_else(|it| it.format(&mut table()).exit());
    let name = matches.subcommand_name().unwrap_or_default().to_owned();
    if matches!(action, Action::Mcp(_) | Action::Lsp { .. }) {
        forewarn_engine::prefer_small_pages();
    }
    let run = move || match action {
        Action::Run(command) => cli::run(&name, *command, format),
        Action::Hook(arguments) => hook::run(&arguments),
        Action::Mcp(arguments) => mcp::run(arguments),
        Action::Lsp { .. } => lsp::run(),
        Action::Completions { shell } => cli::complete(shell, table()),
    };
    on_deep_stack(run, ExitCode::from(2))
}

fn table() -> clap::Command {
    cli::with_own_formats(Arguments::command())
}

fn on_deep_stack(run: impl FnOnce() -> ExitCode + Send + 'static, failure: ExitCode) -> ExitCode {
    match std::thread::Builder::new().stack_size(STACK_BYTES).spawn(run) {
        Ok(thread) => thread.join().unwrap_or(failure),
        Err(error) => {
            eprintln!("error: could not start a thread: {error}");
            failure
        }
    }
}
