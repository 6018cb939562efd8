//! Asking the tool what is applied.

use forewarn_host::{Ending, relative};
use forewarn_migrations::Tool;
use forewarn_migrations::running::{Action, Entry, Status, database_is_absent};

use super::programs::{PATIENCE, Programs};
use super::{MigrateOutcome, MigrateReport, Request};
use crate::{Error, Reply};

#[derive(Default)]
pub(super) struct Asked {
    pub status: Option<Status>,
    /// Empty if nothing was run.
    pub command: String,
    pub run_in: String,
    /// Masked.
    pub output: String,
    pub exit_code: Option<i32>,
    /// Why there is no status, as a clause.
    pub lack: String,
}

/// A status that fails is an error, as whatever follows would fail in the same way.
pub(super) fn ask(programs: &Programs<'_>, request: &Request<'_>) -> Result<Asked, Error> {
    let (history, runner) = (&request.track.history, &programs.runner);
    let lack = match history.tool {
        Tool::Drizzle => "drizzle-kit has no status",
        _ => "the Makefile has no status target for this database",
    };
    let mut asked = Asked { lack: lack.into(), ..Asked::default() };
    for calls in runner.statuses() {
        // A Makefile may run the tool in a container, where we cannot ask it.
        let is_needed = request.action == Action::Status && asked.command.is_empty();
        if !is_needed && !calls.iter().all(|it| programs.is_installed(it)) {
            continue;
        }
        let ran = programs.run_all(&calls, Some(PATIENCE))?;
        let is_answer = match ran.ending {
            Ending::Cancelled => break,
            Ending::Exited(code) => code == 0 || Status::survives_failure(history.tool, &ran.lines),
            _ => false,
        };
        let status = Status::read(history, &ran.stdout, &ran.lines).filter(|_| is_answer);
        // These may go on to create the database.
        let creates = history.tool == Tool::Prisma
            || request.action == Action::Up && runner.recipe().is_some();
        let status = status.or_else(|| {
            (creates && database_is_absent(&ran.lines)).then(|| Status::fresh(history))
        });
        let output = runner.secrets.mask(&ran.lines);
        if status.is_none() && ran.ending != Ending::Exited(0) {
            let mut message = format!("{} Nothing was changed.", programs.failure(&ran));
            if programs.trouble(&ran).is_none() {
                let unknown = runner.connection().database.is_none();
                message.extend(
                    unknown.then(|| format!(" No connection was found. {}", runner.looked_in)),
                );
                message += &format!("\n\n{output}");
            }
            return Err(Error(message));
        }
        if asked.command.is_empty() {
            (asked.command, asked.output) = (programs.spelled(&calls)?, output);
            (asked.run_in, asked.exit_code) =
                (relative(request.cwd, &calls[0].dir), ran.exit_code());
        }
        asked.lack = format!("what `{}` printed could not be read as a status", asked.command);
        asked.status = status;
        if asked.status.is_some() {
            break;
        }
    }
    Ok(asked)
}

pub(super) fn report(mut report: MigrateReport, asked: Asked, request: &Request<'_>) -> Reply {
    let summary = match &asked.status {
        Some(status) => {
            let tool = request.track.history.tool;
            report.notes.extend(status.dirty.iter().map(|name| dirty_sentence(tool, name)));
            let fileless = status.applied().filter(|it| it.index.is_none() && tool != Tool::Django);
            let note = |it: &Entry| {
                format!(
                    "The database has run `{}`, which has no file here. It may be from another branch.",
                    it.name
                )
            };
            report.notes.extend(fileless.take(5).map(note));
            format!("{} applied, {} pending.", status.applied().count(), status.pending().count())
        }
        None => format!("Which migrations are applied is not known: {}.", asked.lack),
    };
    if !asked.command.is_empty() {
        (report.command, report.run_in) = (Some(asked.command), Some(asked.run_in));
    }
    (report.output, report.exit_code) = (asked.output, asked.exit_code);
    report.end(MigrateOutcome::Done, summary)
}

pub(super) fn dirty_sentence(tool: Tool, name: &str) -> String {
    let repair = match tool {
        Tool::Prisma => "prisma migrate resolve",
        Tool::Flyway => "flyway repair",
        _ => "migrate force",
    };
    format!(
        "`{name}` failed midway and left the database dirty. Put the database right by hand, and \
         record that with `{repair}`."
    )
}
