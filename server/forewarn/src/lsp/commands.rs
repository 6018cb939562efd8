//! `workspace/executeCommand`: runs the engine's commands, and presents their results.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use forewarn_engine::{Command, Monitor, Reply, Report, linting};
use serde_json::{Map, Value, json};
use tower_lsp_server::jsonrpc::{Error, ErrorCode, Result};
use tower_lsp_server::ls_types::{
    ExecuteCommandParams, MessageType, Position, Range, ShowDocumentParams,
};

use super::progress::{Progress, Task};
use super::publisher::Event;
use super::question::{self, Question};
use super::session::Session;
use super::{consent, fixes, trust, uri};

/// The protocol's code for a valid request that could not be carried out.
const REQUEST_FAILED: ErrorCode = ErrorCode::ServerError(-32803);

/// The argument that stands for the CLI's working directory.
pub const FOLDER: &str = "folder";

/// A command, with the answers so far.
#[derive(Clone)]
pub struct Call {
    pub id: String,
    pub command: Command,
    /// Nothing until the user has chosen between workspace folders.
    pub folder: Option<PathBuf>,
    /// The paths among the arguments.
    pub named: Vec<PathBuf>,
}

pub async fn execute(session: &Arc<Session>, params: ExecuteCommandParams) -> Result<Value> {
    let result = run(session, params).await;
    if let Err(error) = &result
        && !session.features().shows_reports
    {
        session.client.show_message(MessageType::ERROR, &error.message).await;
    }
    result
}

async fn run(session: &Arc<Session>, params: ExecuteCommandParams) -> Result<Value> {
    if params.command == fixes::COMMAND {
        return fixes::apply(session, params.arguments).await;
    }
    let token = params.work_done_progress_params.work_done_token.clone();
    let call = parse(session, params)?;
    let progress = Progress::begin(session, token, call.command.takes_long());
    let result = converse(session, call, &progress).await;
    progress.end().await;
    result
}

/// Runs the command again with each answer, until it is done or goes unanswered.
async fn converse(session: &Arc<Session>, mut call: Call, progress: &Progress) -> Result<Value> {
    loop {
        let question = match call.folder.clone() {
            None => Question::which_root(&call, &session.state().roots),
            Some(folder) => match attempt(session, folder, &call, progress.task()).await? {
                Reply::Done(report) => return Ok(present(session, &call, report).await),
                Reply::NeedsAnswer(question) => {
                    if !session.features().prompts && call.command.go_on_unasked() {
                        continue;
                    }
                    Question::of_engine(&call, question)
                }
                Reply::NeedsConsent(plan) => {
                    progress.task().progress("Waiting for your answer");
                    if let Some(refusal) = consent::refusal(session, &plan).await {
                        return Ok(refusal);
                    }
                    call.command.answer(&plan.question, &plan.question.choices[0]);
                    continue;
                }
            },
        };
        match question.ask(session).await {
            Some(answered) => call = answered,
            None => {
                return Ok(
                    json!({"markdown": question.markdown(), "data": {"question": question}}),
                );
            }
        }
    }
}

fn parse(session: &Session, params: ExecuteCommandParams) -> Result<Call> {
    let id = params.command;
    let mut arguments = match params.arguments.as_slice() {
        [] | [Value::Null] => Map::new(),
        [Value::Object(arguments)] => arguments.clone(),
        _ => return Err(Error::invalid_params(format!("`{id}` takes one JSON object"))),
    };
    let offered = session.state().offered.take();
    if let Some(label) = arguments.get(question::CHOICE).and_then(Value::as_str) {
        let call = offered.and_then(|question| question.answer(label));
        return call.ok_or_else(|| failed("that choice has lapsed: run the command again"));
    }
    let roots = session.state().roots.clone();
    let named = named_paths(&arguments);
    let folder = folder(&id, arguments.get(FOLDER), &named, &roots)?;
    arguments.remove(FOLDER);
    let command = Command::from_json(&id, arguments.into())
        .map_err(|error| Error::invalid_params(error.to_string()))?;
    Ok(Call { id, command, folder, named })
}

fn named_paths(arguments: &Map<String, Value>) -> Vec<PathBuf> {
    let given = ["dir", "path", "paths", "at", "near"].iter().filter_map(|it| arguments.get(*it));
    let each = given.flat_map(|it| it.as_array().map_or(std::slice::from_ref(it), Vec::as_slice));
    each.filter_map(Value::as_str).map(PathBuf::from).collect()
}

fn folder(
    id: &str,
    given: Option<&Value>,
    named: &[PathBuf],
    roots: &[PathBuf],
) -> Result<Option<PathBuf>> {
    if let Some(given) = given.filter(|given| !given.is_null()) {
        let complaint = || Error::invalid_params("`folder` must be an absolute path");
        return absolute_path(given).map(|path| Some(path.into())).ok_or_else(complaint);
    }
    if let Some(named) = named.iter().find(|path| path.is_absolute()) {
        let holders = roots.iter().filter(|root| named.starts_with(root));
        let innermost = holders.max_by_key(|root| root.components().count());
        return Ok(Some(innermost.map_or(named.parent().unwrap_or(named), |root| root).into()));
    }
    match roots {
        [] => std::env::current_dir().map(Some).map_err(failed),
        [only] => Ok(Some(only.clone())),
        [first, ..] => Ok((id == "forewarn.rules").then(|| first.clone())),
    }
}

fn absolute_path(value: &Value) -> Option<&Path> {
    value.as_str().map(Path::new).filter(|path| path.is_absolute())
}

async fn attempt(
    session: &Arc<Session>,
    folder: PathBuf,
    call: &Call,
    task: Arc<Task>,
) -> Result<Reply> {
    let mut command = call.command.clone();
    if command.does_more_if_trusted() {
        let (cwd, asked) = (folder.clone(), command.clone());
        let is_trusted = session.compute(move |session, _| {
            session.engine.code_folders(&cwd, &asked).iter().all(|it| trust::holds(session, it))
        });
        command.set_trust(is_trusted.await?);
    }
    if command.runs_project_code() {
        let named = call.named.iter().map(|path| folder.join(path));
        trust::require(session, [folder.clone()].into_iter().chain(named).collect()).await?;
        // A Makefile or a program may come from above what was named.
        let (cwd, command) = (folder.clone(), command.clone());
        let sources =
            session.compute(move |session, _| session.engine.code_folders(&cwd, &command));
        trust::require(session, sources.await?).await.map_err(|refusal| {
            failed(format!(
                "{}. The Makefile, tool or `.env` that it uses is outside the trusted folder",
                refusal.message
            ))
        })?;
    }
    let reply = session.compute(move |session, _| {
        let reply = session.engine.run_monitored(&folder, &command, &*task);
        session.notify(Event::LookAtDisk);
        session.tell_linters(linting::Event::LookAround);
        reply
    });
    reply.await?.map_err(failed)
}

async fn present(session: &Arc<Session>, call: &Call, report: Report) -> Value {
    let mut result = json!({"markdown": report.markdown(), "data": report.data()});
    if let Some(path) = report.file_to_open() {
        open(session, path).await;
    }
    if let Report::Schema(schema) = &report {
        result["sql"] = schema.catalog.to_sql().into();
        result["mermaid"] = schema.catalog.to_mermaid().into();
    }
    if let Some(sentences) = summary(&report) {
        let bare: Vec<&str> = sentences.iter().map(|it| it.trim_end_matches('.')).collect();
        let message = bare.join(". ") + ".";
        // A code action runs `convert`, and no editor looks at what an action returns.
        if !session.features().shows_reports || matches!(call.command, Command::Convert(_)) {
            session.client.show_message(MessageType::INFO, &message).await;
        }
        result["message"] = message.into();
    }
    result
}

/// What a command that may change something has to say, for editors that show no reports.
fn summary(report: &Report) -> Option<Vec<String>> {
    let sentences = match report {
        Report::NewMigration(report) => report.sentences(),
        Report::GenerateDown(report) => report.sentences(),
        Report::Propose(report) => vec![report.verdict()],
        Report::Migrate(report) => vec![report.summary.clone()],
        Report::Lint(report) => vec![report.verdict()],
        Report::Review(report) => [report.verdict.name().to_owned()]
            .into_iter()
            .chain(report.deciding_factors.clone())
            .collect(),
        Report::Trust(report) => report.sentences(),
        Report::Rendered(report) => Vec::from_iter(report.message.clone()),
        _ => return None,
    };
    (!sentences.is_empty()).then_some(sentences)
}

/// Puts the cursor on the template's first empty line. A failure is only logged, since the
/// report names the file too.
async fn open(session: &Arc<Session>, path: &Path) {
    let Some(uri) = uri::from_path(path).filter(|_| session.features().shows_documents) else {
        return;
    };
    let file = path.to_owned();
    let empty_line = session
        .compute(move |session, _| session.engine.text(&file)?.lines().position(str::is_empty));
    let cursor = empty_line.await.ok().flatten().map(|line| Position::new(line as u32, 0));
    let selection = cursor.map(|cursor| Range::new(cursor, cursor));
    let params = ShowDocumentParams { uri, external: None, take_focus: Some(true), selection };
    if session.client.show_document(params).await != Ok(true) {
        tracing::warn!("the editor did not open {}", path.display());
    }
}

pub fn failed(error: impl ToString) -> Error {
    Error { code: REQUEST_FAILED, message: error.to_string().into(), data: None }
}
