//! `forewarn hook`: a coding agent's event in, the gate's answer out, each in the client's terms.
//!
//! The clients take exit status 2 as a refusal, so nothing here may end with it.

mod claude_code;
mod codex;
mod cursor;
mod input;
mod opencode;
mod payload;
#[cfg(test)]
mod tests;
mod tools;
mod transcript;

use std::ffi::OsString;
use std::io::{IsTerminal, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;

use clap::{Parser, ValueEnum};
use forewarn_engine::Engine;
use forewarn_gate::{Actor, Answer, HookCall};
use serde_json::Value;

use self::payload::Payload;

/// Answer a coding agent's hook, which `init` sets up
#[derive(Parser)]
#[command(name = "forewarn hook", no_binary_name = true)]
pub struct HookArgs {
    /// Whose event is on standard input
    client: Client,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Client {
    ClaudeCode,
    Codex,
    Cursor,
    Opencode,
}

/// How a client speaks.
struct Protocol {
    /// An error must not quote the input, as it is recorded.
    read: fn(&Payload) -> Result<HookCall, String>,
    /// Nothing leaves the call to the client's own permissions.
    write: fn(&HookCall, &Answer) -> Option<Value>,
}

const BY_HAND: &str = "this command is for a coding agent to run, with an event as JSON on \
    standard input. `forewarn init` sets that up, and `forewarn gate PATH` asks the gate by hand.";

/// What follows `hook`, if that is the command. It is told apart before the other commands' table
/// is built, which takes time and ends a usage error with status 2.
pub fn arguments() -> Option<Vec<OsString>> {
    let (mut given, mut kept) = (std::env::args_os().skip(1), Vec::new());
    let mut is_hook = false;
    while let Some(argument) = given.next() {
        match argument.to_str().unwrap_or_default() {
            // Every command takes it, but here the client sets the format.
            "--format" => drop(given.next()),
            word if word.starts_with("--format=") => {}
            "hook" if !is_hook => is_hook = true,
            word if is_hook || word.starts_with('-') => kept.push(argument),
            _ => return None,
        }
    }
    is_hook.then_some(kept)
}

pub fn run_with(arguments: Vec<OsString>) -> ExitCode {
    let error = match HookArgs::try_parse_from(arguments) {
        Ok(arguments) => return run(&arguments),
        Err(error) => error,
    };
    let _ = error.print();
    if !error.use_stderr() {
        return ExitCode::SUCCESS;
    }
    if !std::io::stdin().is_terminal() {
        let what =
            "the hook's command line is not one that this version takes: run `forewarn init`";
        fail(&Engine::new(), input::read_if_ready().as_ref(), what);
    }
    ExitCode::FAILURE
}

pub fn run(arguments: &HookArgs) -> ExitCode {
    if std::io::stdin().is_terminal() {
        tell(BY_HAND);
        return ExitCode::FAILURE;
    }
    // Never dropped: that would only delay the exit.
    let engine: &Engine = Box::leak(Box::default());
    match input::read() {
        Ok(payload) => {
            let work = AssertUnwindSafe(|| respond(engine, arguments.client, &payload));
            let bug = |_| Err("Forewarn hit a bug of its own; please report it".to_owned());
            if let Err(what) = catch_unwind(work).unwrap_or_else(bug) {
                // The first engine may have been left half-changed.
                fail(&Engine::new(), Some(&payload), &what);
            }
        }
        Err(what) => fail(engine, None, &what),
    }
    ExitCode::SUCCESS
}

fn respond(engine: &Engine, client: Client, payload: &Payload) -> Result<(), String> {
    let protocol = match client {
        // Cursor also runs the hooks in Claude Code's settings.
        Client::ClaudeCode if cursor::has_sent(payload) => cursor::PROTOCOL,
        Client::ClaudeCode => claude_code::PROTOCOL,
        Client::Codex => codex::PROTOCOL,
        Client::Cursor => cursor::PROTOCOL,
        Client::Opencode => opencode::PROTOCOL,
    };
    let call = (protocol.read)(payload)?;
    let answer = engine.hook(&call);
    // Not every event has a place for it, and the clients keep a log of standard error.
    answer.notice.iter().for_each(|notice| tell(notice));
    let Some(output) = (protocol.write)(&call, &answer) else { return Ok(()) };
    writeln!(std::io::stdout().lock(), "{output}")
        .map_err(|cause| format!("the hook's answer could not be written: {cause}"))
}

fn fail(engine: &Engine, payload: Option<&Payload>, what: &str) {
    tell(&format!("{what}. The call was let through unchecked."));
    let session = payload.and_then(Payload::named_session);
    if let Some(cwd) = payload.map(|it| it.cwd.clone()).or_else(|| std::env::current_dir().ok()) {
        engine.hook_failed(&cwd, &Actor::of(session), what);
    }
}

fn tell(message: &str) {
    let _ = writeln!(std::io::stderr().lock(), "forewarn: {message}");
}

/// Above 10,000 UTF-16 units, the clients put the text in a file and show the model its start.
const ROOM: usize = 9_900;

fn fitted(text: &str) -> String {
    let mut units = 0;
    let overflow = text.char_indices().find(|(_, character)| {
        units += character.len_utf16();
        units > ROOM
    });
    match overflow {
        Some((at, _)) => format!("{}\n[Forewarn cut this short to fit.]", &text[..at]),
        None => text.to_owned(),
    }
}

/// The paragraphs for the model, if there are any and this event can carry them.
fn context(call: &HookCall, answer: &Answer) -> Option<String> {
    let is_carried = call.abilities.takes_context && !answer.context.is_empty();
    is_carried.then(|| fitted(&answer.context.join("\n\n")))
}

/// An object of the fields that are not null, if there are any.
fn without_nulls(mut fields: Value) -> Option<Value> {
    let object = fields.as_object_mut()?;
    object.retain(|_, value| !value.is_null());
    (!object.is_empty()).then_some(fields)
}
