//! Running migrations: status first, then a plan, consent where it is needed, and the tool.
//!
//! No session is held while a program runs, so that an editor's other requests go on.

mod at_stake;
mod plan;
mod programs;
mod report;
mod reversing;
mod status;
mod telling;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use forewarn_base::{Dialect, Snapshot, capitalised};
use forewarn_host::{Ending, find_program, is_listening, relative};
use forewarn_migrations::Tool;
use forewarn_migrations::running::{Action, Entry, Hindrance, Invocation, Runner, Status};
use plan::{Hazard, MigrationPlan};
use programs::{Programs, Ran};
pub use report::MigrateReport;
use report::{Consented, MigrateOutcome, MigrationState, State};

use crate::comparison::is_merged;
use crate::track::Track;
use crate::words::count;
use crate::{Engine, Error, Monitor, Reply};

pub(crate) struct Request<'a> {
    pub engine: &'a Engine,
    pub cwd: &'a Path,
    pub monitor: &'a dyn Monitor,
    pub track: &'a Track,
    pub action: Action,
    pub confirm: Option<&'a str>,
}

pub(crate) fn run(request: &Request<'_>) -> Result<Reply, Error> {
    let mut report = MigrateReport::new(request);
    let runner = match find_runner(request)? {
        Ok(runner) => runner,
        Err(Hindrance::Unable(message)) => return Err(Error(message)),
        Err(Hindrance::Refused(why)) => return Ok(report.end(MigrateOutcome::Refused, why)),
        Err(Hindrance::NoDown(why, wanted)) => {
            return reversing::offer(request, report, why, wanted);
        }
    };
    let programs = Programs::connect(request, runner);
    report.set_connection(programs.runner.connection());
    request.monitor.progress(&report.database_sentence());
    let asked = status::ask(&programs, request)?;
    if request.monitor.is_cancelled() {
        return Ok(
            report.end(MigrateOutcome::Cancelled, "Cancelled, so nothing was changed.".into())
        );
    }
    report.set_status(request, asked.status.as_ref());
    if request.action == Action::Status {
        return Ok(status::report(report, asked, request));
    }
    let (entries, commands) = match decide(request, &programs.runner, asked.status.as_ref()) {
        Ok(decided) => decided,
        Err(why) => return Ok(report.end(MigrateOutcome::Refused, why)),
    };
    report.set_commands(request, &programs, &commands)?;
    if entries.is_empty() && asked.status.is_some() && programs.runner.recipe().is_none() {
        (report.output, report.command) = (asked.output, Some(asked.command));
        report.exit_code = asked.exit_code;
        return Ok(report.end(MigrateOutcome::NothingToDo, "Nothing is pending.".into()));
    }
    let plan = MigrationPlan::new(request, &programs.runner, &asked, &entries)?;
    let token = plan.token(&report);
    let needs_consent = !plan.reasons.is_empty();
    report.plan = Some(plan);
    report.consent = match request.confirm {
        Some(given) if given == token => Consented::Given,
        Some(_) => Consented::Mismatched,
        None if needs_consent => Consented::Needed,
        None => Consented::NotNeeded,
    };
    if matches!(report.consent, Consented::Needed | Consented::Mismatched) {
        return Ok(report.ask(token));
    }
    carry_out(request, &programs, &commands, asked.status.as_ref(), report)
}

/// The folders that `run` would take code from. It starts nothing.
pub(crate) fn code_folders(request: &Request<'_>) -> Vec<PathBuf> {
    let Ok(Ok(runner)) = find_runner(request) else { return Vec::new() };
    let mut folders =
        [vec![request.track.history.dir.clone()], runner.env_folders.clone()].concat();
    // `up` gives the action's own target, or else the program that a `down` starts too.
    let calls = runner.statuses().into_iter().flatten().chain(runner.probe()).chain(runner.up());
    for call in calls {
        let program = find_program(call.programs, &call.dir, &runner.root);
        let holder = program.and_then(|it| call.dir.ancestors().find(|up| it.starts_with(up)));
        folders.extend(holder.filter(|it| it.starts_with(&runner.root)).map(Path::to_owned));
        folders.push(call.dir);
    }
    folders.sort();
    folders.dedup();
    folders
}

fn find_runner(request: &Request<'_>) -> Result<Result<Runner, Hindrance>, Error> {
    let session = request.engine.fresh_session();
    let (files, history) = (&session.files, &request.track.history);
    // The tool runs what is on the disk, and we would judge what is in the editor.
    let is_unsaved = |path: &&Path| {
        let text = |it: &dyn Snapshot| it.text(path).ok().map(|text| text.replace("\r\n", "\n"));
        files.buffers.contains_key(*path)
            && text(files).as_deref().map(str::trim_end)
                != text(files.disk).as_deref().map(str::trim_end)
    };
    let mut paths = history.migrations.iter().flat_map(|it| it.files()).map(|it| it.as_path());
    if let Some(path) = paths.find(is_unsaved).filter(|_| request.action != Action::Status) {
        let name = relative(request.cwd, path);
        return Err(Error(format!(
            "`{name}` has unsaved changes, which would not be run: save it first"
        )));
    }
    let texts = |(name, value): (std::ffi::OsString, std::ffi::OsString)| {
        Some((name.into_string().ok()?, value.to_string_lossy().into_owned()))
    };
    let environment: BTreeMap<String, String> = std::env::vars_os().filter_map(texts).collect();
    Ok(Runner::find(files.disk, history, &environment, request.action))
}

/// The migrations that the action is about, in the order that it takes them, and its commands.
/// The error says why it is refused.
fn decide(
    request: &Request<'_>,
    runner: &Runner,
    status: Option<&Status>,
) -> Result<(Vec<Entry>, Vec<Invocation>), String> {
    let history = &request.track.history;
    if let Some(name) = status.and_then(|it| it.dirty.as_ref()) {
        return Err(status::dirty_sentence(history.tool, name));
    }
    let versioned =
        (0..history.migrations.len()).rev().filter(|at| !history.migrations[*at].repeatable);
    let newest = || versioned.map(|index| Entry::of(history, index, true)).collect();
    let Action::Down(wanted) = request.action else {
        let pending = status.map(|it| it.pending().cloned().collect());
        return Ok((pending.unwrap_or_else(|| assumed_pending(request)), runner.up()));
    };
    let mut undone = status.map_or_else(newest, |it| it.undoable(history));
    match undone.len() {
        0 => return Err("No migration is applied, so there is nothing to undo.".into()),
        few if few < wanted => {
            let few = count(few, "migration");
            return Err(format!("Only {few} can be undone, and not {wanted}, so nothing was run."));
        }
        _ if runner.may_undo_everything() => {}
        _ => undone.truncate(wanted),
    }
    let commands = runner.down(history, status, &undone);
    Ok((undone, commands.map_err(|why| format!("Nothing was run: {why}."))?))
}

/// With no status: the newest, and all that the base branch lacks.
fn assumed_pending(request: &Request<'_>) -> Vec<Entry> {
    let (mut session, history) = (request.engine.fresh_session(), &request.track.history);
    let is_assumed = |&at: &usize| {
        history.newest() == Some(at)
            || is_merged(&mut session, history, &history.migrations[at]) == Some(false)
    };
    (0..history.migrations.len())
        .filter(is_assumed)
        .map(|at| Entry::of(history, at, false))
        .collect()
}

fn carry_out(
    request: &Request<'_>,
    programs: &Programs<'_>,
    commands: &[Invocation],
    before: Option<&Status>,
    mut report: MigrateReport,
) -> Result<Reply, Error> {
    let ran = programs.run_all(commands, None)?;
    (report.output, report.exit_code) = (programs.runner.secrets.mask(&ran.lines), ran.exit_code());
    if ran.ending == Ending::Cancelled {
        report.set_status(request, None);
        let why = "Cancelled. Some of it may have been applied, and the database may still be \
                   finishing a statement: see `forewarn migrate status`.";
        return Ok(report.end(MigrateOutcome::Cancelled, why.into()));
    }
    let after = before.and_then(|_| status::ask(programs, request).ok()?.status);
    report.set_status(request, after.as_ref());
    if ran.ending != Ending::Exited(0) {
        let why = capitalised(&failure(request, programs, &ran));
        return Ok(report.end(MigrateOutcome::Failed, why));
    }
    let summary = match (before, after) {
        (Some(before), Some(after)) => report.compare(before, &after),
        _ => "Done. With no status to go by, the version now is not known.".into(),
    };
    Ok(report.end(MigrateOutcome::Done, summary))
}

/// drizzle-kit fails without a word, so the likeliest cause is looked for.
fn failure(request: &Request<'_>, programs: &Programs<'_>, ran: &Ran) -> String {
    let (history, connection) = (&request.track.history, programs.runner.connection());
    if history.tool != Tool::Drizzle || programs.runner.recipe().is_some() {
        return programs.failure(ran);
    }
    let port = history.target.map(|it| if it.dialect == Dialect::Postgres { 5432 } else { 3306 });
    let is_server = history.target.is_some_and(|it| it.dialect != Dialect::Sqlite);
    let address = connection.database.as_ref().zip(port).and_then(|(it, port)| it.address(port));
    match address.is_some_and(|it| is_server && !is_listening(&it)) {
        true => connection.unreachable(),
        false => programs.failure(ran) + " It may not print the cause: see the database's log.",
    }
}
