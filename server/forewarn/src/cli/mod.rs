//! The command line: arguments in, a report out. What the commands do is the engine's business.

mod ask;
mod completions;
mod doctor;
mod format;
mod github;
mod lint;
mod sarif;
mod snippet;
mod terminal;
mod text;
mod watch;

use std::error::Error;
use std::process::ExitCode;

pub use self::format::{Format, with_own_formats};
use forewarn_engine::{Command, Engine, Reply, Report};

use self::terminal::{clean, json};

/// The exit status of a command that did nothing, for want of consent.
const REFUSAL: u8 = 1;
/// The exit status of a command that could not do its job.
const FAILURE: u8 = 2;

pub fn run(name: &str, command: Command, format: Format) -> ExitCode {
    exit_with(execute(name, command, format))
}

pub fn complete(shell: clap_complete::Shell, table: clap::Command) -> ExitCode {
    let printed = terminal::print(&completions::script(shell, table));
    exit_with(printed.map(|()| 0).map_err(Into::into))
}

fn exit_with(status: Result<u8, Box<dyn Error>>) -> ExitCode {
    ExitCode::from(status.unwrap_or_else(|error| {
        terminal::report_error(&error.to_string());
        FAILURE
    }))
}

fn execute(name: &str, mut command: Command, format: Format) -> Result<u8, Box<dyn Error>> {
    format.check(name)?;
    let cwd = std::env::current_dir()
        .map_err(|cause| format!("the working folder cannot be read: {cause}"))?;
    // Never dropped: freeing every parse and checkpoint would only delay the exit.
    let engine: &Engine = Box::leak(Box::default());
    let starts_programs = command.runs_project_code() || command.does_more_if_trusted();
    let watch = watch::Watch::new(starts_programs, command.takes_long())?;
    let report = loop {
        match watch.during(|monitor| engine.run_monitored(&cwd, &command, monitor))? {
            Reply::Done(report) => break report,
            Reply::NeedsAnswer(question) => {
                if ask::is_attended() || !command.go_on_unasked() {
                    command.answer(&question, ask::choose(&question)?);
                }
            }
            Reply::NeedsConsent(consent) => {
                if !ask::consent(&consent, format)? {
                    let is_answered = command.plan_is_answer() && !consent.mismatched;
                    return Ok(if is_answered { 0 } else { REFUSAL });
                }
                command.answer(&consent.question, &consent.question.choices[0]);
            }
        }
    };
    terminal::print(&render(&report, format))?;
    if let (Report::Schema(schema), Format::Sql | Format::Mermaid) = (&report, format) {
        // These formats are fed to other programs, so what was not analysed is said beside them.
        terminal::tell(&text::notes(&schema.notes));
    }
    Ok(report.exit_status())
}

fn render(report: &Report, format: Format) -> String {
    match (format, report) {
        (Format::Json, _) => json(&report.data()),
        (Format::Markdown, _) => clean(&report.markdown()),
        (Format::Sarif, Report::Check(check)) => json(&sarif::log(check)),
        (Format::Github, Report::Check(check)) => github::annotations(check),
        (Format::Sarif, Report::Lint(lint)) => json(&sarif::log_of_linters(lint)),
        (Format::Github, Report::Lint(lint)) => github::annotations_of_linters(lint),
        (Format::Sarif, Report::Review(review)) => json(&sarif::log_of_review(review)),
        (Format::Github, Report::Review(review)) => github::annotations_of_review(review),
        (Format::Sarif, Report::Rendered(report)) => json(&sarif::log_of_report(report)),
        (Format::Github, Report::Rendered(report)) => github::annotations_of_report(report),
        (Format::Sql, Report::Schema(schema)) => clean(&schema.catalog.to_sql()),
        (Format::Sql, Report::GenerateDown(down)) => clean(&down.sql),
        (Format::Mermaid, Report::Schema(schema)) => clean(&schema.catalog.to_mermaid()),
        _ => text::render(report),
    }
}
