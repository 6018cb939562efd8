//! `propose`: turns a batch of operations into migrations, and writes them once that is accepted.

use std::io::Read as _;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, SystemTime};

use clap::Args;
use forewarn_base::Snapshot;
use forewarn_host::{absolute, relative};
use forewarn_migrations::{self as migrations, Plan, Request, Scaffold};
use serde::Deserialize;
use serde_json::Value;

use super::new_migration::{which_folder, which_tool, write};
use super::proposal::{ProposeReport, Status};
use super::{Consent, Question, Reply, Report, TargetArgs};
use crate::digest::short_digest;
use crate::engine::Session;
use crate::project::{Project, refuse};
use crate::propose::{self, MOST_BYTES};
use crate::track::Track;
use crate::words::count;
use crate::{Error, models};

pub(super) const EXAMPLE: &str = r#"A batch looks like this, and --json-schema has every operation:
  {"version": 1, "description": "add age", "operations": [
    {"op": "addColumn", "table": "users", "column": {"name": "age", "type": "integer"}}]}"#;

#[derive(Clone, Debug, Default, Args, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct ProposeArgs {
    /// The batch: a JSON file, or `-` for standard input
    #[arg(value_name = "OPERATIONS.json", required_unless_present = "json_schema")]
    #[serde(skip)]
    operand: Option<PathBuf>,
    /// An editor's way to name the file. Its standard input is the protocol's, and is never read.
    #[arg(skip)]
    path: Option<PathBuf>,
    /// The batch itself, instead of its file.
    #[arg(skip)]
    batch: Option<Value>,
    /// Write the migrations without asking
    #[arg(long)]
    write: bool,
    /// Only answer, and never ask whether to write
    #[arg(long, conflicts_with_all = ["write", "confirm"])]
    dry_run: bool,
    /// Write exactly the files of the earlier answer that gave this token
    #[arg(long, value_name = "TOKEN")]
    pub(super) confirm: Option<String>,
    /// The folder of migrations, where there are several or none yet
    #[arg(long)]
    pub(super) dir: Option<PathBuf>,
    /// Print the JSON Schema of a batch, and do nothing else
    #[arg(long, conflicts_with = "operand")]
    json_schema: bool,
    /// The file that is open in an editor, whose history is preferred.
    #[arg(skip)]
    near: Option<PathBuf>,
    #[command(flatten)]
    #[serde(flatten)]
    pub(super) target: TargetArgs,
    /// A pipe can be read only once, and a command runs again after each question.
    #[arg(skip)]
    #[serde(skip)]
    input: OnceLock<Result<Arc<[u8]>, Error>>,
}

impl ProposeArgs {
    pub(super) fn run(&self, session: &Session<'_>, cwd: &Path) -> Result<Reply, Error> {
        if self.json_schema {
            return Ok(Reply::Done(Report::JsonSchema(propose::json_schema())));
        }
        let files = &session.files;
        let batch = propose::read(&self.input.get_or_init(|| self.read(session, cwd)).clone()?);
        let rejected =
            |problems| Reply::Done(Report::Propose(Box::new(ProposeReport::rejected(problems))));
        if batch.entries.iter().all(|it| it.operation.is_none()) {
            return Ok(rejected(batch.problems));
        }
        let [dir, near] = [&self.dir, &self.near].map(|it| it.as_ref().map(|it| absolute(cwd, it)));
        let (dir, from) = (dir.as_deref(), near.as_deref().unwrap_or(cwd));
        let project =
            Project::around(files, dir.unwrap_or(from), Some(cwd), self.target.settings());
        refuse(project.configs().flat_map(|config| &config.mistakes), cwd)?;
        let request = Request { description: "", from, dir, now: self.time() };
        let found = migrations::destination(files, &project.root, &project.overrides, request);
        let track = match found.map_err(|error| Error(error.to_string()))? {
            Scaffold::Ready(history) => Track::new(files, &project, history),
            Scaffold::WhichFolder(choices) => {
                return Ok(Reply::NeedsAnswer(which_folder(&choices, cwd)));
            }
            Scaffold::WhichTool { looked_in, offers } => {
                return Ok(Reply::NeedsAnswer(which_tool(&looked_in, &offers, cwd)));
            }
        };
        check_fit(&track, cwd)?;
        let proposed = match propose::propose(files, &track, &batch, (request.now, cwd))? {
            Ok(proposed) => proposed,
            Err(problems) => return Ok(rejected(problems)),
        };
        // Of Django's apps, a new model goes in the one that gets the migration.
        let mut home = track.history.clone();
        home.dir.clone_from(&proposed.filled.plan.dir);
        let changes =
            models::model_changes(files, (&project.root, cwd), &home, &proposed.differences);
        let (plan, token) = (&proposed.filled.plan, token(&proposed.filled.plan, request.now));
        let mut report = ProposeReport::proposed(&proposed, changes, &token, files, cwd);
        let mismatched = self.confirm.as_ref().is_some_and(|it| *it != token);
        if !self.dry_run {
            if mismatched || !(self.write || self.confirm.is_some()) {
                return Ok(Reply::NeedsConsent(consent(&report, token, mismatched)));
            }
            write(files.disk, plan, cwd)?;
            (report.status, report.open) = (Status::Written, proposed.filled.ups.first().cloned());
        }
        Ok(Reply::Done(Report::Propose(Box::new(report))))
    }

    fn read(&self, session: &Session<'_>, cwd: &Path) -> Result<Arc<[u8]>, Error> {
        let (source, name): (std::io::Result<Box<dyn std::io::Read>>, _) =
            match (self.operand.as_ref().or(self.path.as_ref()), &self.batch) {
                (None, Some(batch)) => return Ok(batch.to_string().into_bytes().into()),
                (Some(_), None) if self.operand.as_deref() == Some(Path::new("-")) => {
                    (Ok(Box::new(std::io::stdin())), "standard input".to_owned())
                }
                (Some(path), None) => {
                    let path = absolute(cwd, path);
                    if self.operand.is_none() {
                        let text = session.files.text(&path).map_err(|cause| {
                            Error(format!("cannot read `{}`: {cause}", relative(cwd, &path)))
                        })?;
                        return Ok(text.as_bytes().into());
                    }
                    let file = std::fs::File::open(&path).map(|it| Box::new(it) as _);
                    (file, format!("`{}`", relative(cwd, &path)))
                }
                _ => return Err(Error("give the operations as either `batch` or `path`".into())),
            };
        let mut bytes = Vec::new();
        let read = source.and_then(|it| it.take(MOST_BYTES as u64 + 1).read_to_end(&mut bytes));
        read.map_err(|cause| Error(format!("cannot read {name}: {cause}")))?;
        Ok(bytes.into())
    }

    /// A token starts with the time of its answer, so that the files keep the names that were seen.
    fn time(&self) -> SystemTime {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        let then = self
            .confirm
            .as_ref()
            .and_then(|it| u64::from_str_radix(it.split('-').next()?, 16).ok());
        SystemTime::UNIX_EPOCH + Duration::from_secs(then.unwrap_or(now).min(now))
    }
}

/// SQL can only be written for a history that is understood.
fn check_fit(track: &Track, cwd: &Path) -> Result<(), Error> {
    refuse(&track.mistakes, cwd)?;
    let unsupported = track.history.unsupported.as_ref();
    let unsupported = unsupported
        .map(|it| format!("cannot propose for `{}`: {it}", relative(cwd, &track.history.dir)));
    unsupported.or_else(|| track.unknown_dialect_note()).map_or(Ok(()), |it| Err(Error(it)))
}

fn token(plan: &Plan, time: SystemTime) -> String {
    let files = plan.create.iter().chain(&plan.update);
    let files: Vec<String> = files.map(|it| format!("{:?} {:?}", it.path, it.text)).collect();
    let digits = short_digest(&files.iter().map(String::as_bytes).collect::<Vec<_>>());
    format!(
        "{:x}-{digits}",
        time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_secs()
    )
}

fn consent(report: &ProposeReport, token: String, mismatched: bool) -> Consent {
    let files = report.answer.as_ref().map_or(&[][..], |it| &it.files);
    let names: Vec<&str> = files.iter().map(|it| it.path.as_str()).collect();
    let prompt = format!("Write {}: {}?", count(names.len(), "file"), names.join(", "));
    Consent {
        question: Question::confirm(prompt, "Write", &token),
        text: report.text(),
        markdown: report.markdown(),
        data: serde_json::json!(report),
        token,
        mismatched,
    }
}
