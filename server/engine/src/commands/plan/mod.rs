//! `plan`: from a requirement to files, risks, tasks and prompts.

mod consent;
mod context;
mod files;
mod input;
mod ledger;
mod prompt;
mod risks;
mod tasks;

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use clap::Args;
use forewarn_analysis::plan::visible;
use serde::{Deserialize, Serialize};

use self::context::Context;
use self::files::Files;
use self::risks::Risks;
use self::tasks::Tasks;
use super::TargetArgs;
use crate::page::Page;
use crate::survey::{Depth, Part, Reads, ReportArgs, Shared, Survey};
use crate::{Engine, Error, Monitor, Reply};

#[derive(Clone, Debug, Default, Args, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct PlanArgs {
    /// What is to change, in words. A command line may also give a file, a GitHub issue's URL, or
    /// `-` for standard input
    requirement: Option<String>,
    /// The rest of one that was typed without quotes.
    #[arg(hide = true)]
    #[serde(skip)]
    more_words: Vec<String>,
    /// Read the requirement from a file
    #[arg(long, value_name = "PATH", conflicts_with = "requirement")]
    file: Option<PathBuf>,
    /// Open the plan's tasks in the ledger
    #[arg(long, alias = "ledger")]
    #[serde(alias = "ledger")]
    open_tasks: bool,
    /// The agent's session that opens them [default: the person]
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Go on with the text that was stopped with this token
    #[arg(long, value_name = "TOKEN")]
    pub(super) confirm: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    pub(super) options: ReportArgs,
    #[command(flatten)]
    #[serde(flatten)]
    target: TargetArgs,
    /// Only a command line may name any file, or has a standard input of its own.
    #[arg(skip = true)]
    #[serde(skip)]
    is_typed: bool,
    /// A pipe can be read only once, and a command runs again after its question.
    #[arg(skip)]
    #[serde(skip)]
    text: OnceLock<Result<String, Error>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct PlanReport<'a> {
    requirement: &'a str,
    depth: Depth,
    #[serde(flatten)]
    files: &'a Files,
    #[serde(flatten)]
    tasks: &'a Tasks,
    #[serde(flatten)]
    risks: &'a Risks,
    #[serde(flatten)]
    context: &'a Context,
    /// A quick plan does without the index that they need.
    #[serde(flatten)]
    shared: Option<&'a Shared>,
    /// The id of the task in the ledger.
    #[serde(skip_serializing_if = "Option::is_none")]
    ledger_task: Option<u32>,
    notes: Vec<&'a String>,
}

impl PlanArgs {
    pub(super) fn run(
        &self,
        engine: &Engine,
        cwd: &Path,
        monitor: &dyn Monitor,
    ) -> Result<Reply, Error> {
        let text = self.text.get_or_init(|| self.read(engine, cwd, monitor)).clone()?;
        if let Some(consent) = consent::needed(&text, self.confirm.as_deref()) {
            return Ok(Reply::NeedsConsent(consent));
        }
        let saved = Self { requirement: Some(text.clone()), file: None, ..self.clone() };
        let survey = Survey::begin(
            ("plan", &saved),
            (&self.options, self.target.settings()),
            engine,
            cwd,
            monitor,
        )?;
        let (text, all, code) = (&visible(&text), Reads::Anything, Reads::Code);
        let files =
            survey.phase(("files", "Ranking the files"), all, || Files::of(&survey, text))?;
        let risks = survey
            .phase(("risks", "Previewing the risks"), code, || Risks::of(&survey, text, &files))?;
        let context = survey.phase(("context", "Reading the project's ways"), all, || {
            Context::of(&survey, text, &files)
        })?;
        let tasks = survey.phase(("tasks", "Writing the tasks"), code, || {
            Tasks::of(&survey, text, &files, &risks, &context)
        })?;
        let shared = (self.options.depth > Depth::Quick).then(|| survey.shared_sections());
        let shared = shared.transpose()?;
        let open = || ledger::open(&survey, self.session.as_deref(), text, &tasks, &context);
        let ledger_task = self.open_tasks.then(open).transpose()?;

        let mut page = Page::new("Plan");
        files.write(&mut page);
        tasks.write_outline(&mut page);
        if let Some(id) = ledger_task {
            page.paragraph(format!(
                "They are task {id} in the ledger: see `forewarn task status`."
            ));
        }
        risks.write(&mut page);
        context.write(&mut page);
        shared.iter().for_each(|it| it.write(&mut page));
        let notes: Vec<&String> = files.file_notes.iter().chain(&risks.risk_notes).collect();
        if !notes.is_empty() {
            page.heading("Not analysed").list(notes.iter().map(|it| it.to_string()));
        }
        tasks.write_prompts(&mut page);
        let report = PlanReport {
            requirement: text,
            depth: self.options.depth,
            files: &files,
            tasks: &tasks,
            risks: &risks,
            context: &context,
            shared: shared.as_ref(),
            ledger_task,
            notes,
        };
        let mut data = serde_json::json!(report);
        if let Some(fields) = data.as_object_mut() {
            // They are in `notes`.
            fields.retain(|key, _| !key.ends_with("Notes"));
        }
        Ok(survey.finish(&data, page).into())
    }
}
