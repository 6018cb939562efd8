//! The command table. It drives the CLI and `workspace/executeCommand` alike: each command has
//! typed arguments, which are its flags and its JSON, and a typed result, with JSON and Markdown.

mod audit;
mod cache;
mod check;
mod convert;
mod coverage;
mod discover;
mod dispatch;
mod doctor;
mod explain;
mod finding;
mod fixing;
mod gate;
mod generate_down;
mod init;
mod judging;
mod lint;
mod migrate;
mod new_migration;
mod optimize;
mod pair;
mod plan;
mod proposal;
mod propose;
mod question;
mod report;
mod resume;
mod review;
mod rules;
mod schema;
mod skill;
mod target;
mod task;
pub mod tools;
mod tracing;
mod trust;
mod waive;

use audit::AuditArgs;
use cache::CacheArgs;
pub use check::CheckReport;
use check::{CheckArgs, Tally};
use clap::Subcommand;
use convert::ConvertArgs;
pub use coverage::{Coverage, HistorySummary};
use discover::DiscoverArgs;
use doctor::{Caller, DoctorArgs};
pub use doctor::{DoctorReport, Entry, Health};
use explain::ExplainArgs;
pub use explain::{ExplainReport, ExplainedStatement};
pub(crate) use finding::Places;
pub use finding::{Note, ReportedFinding};
use fixing::{Fixed, ListedFix};
use gate::GateArgs;
use generate_down::GenerateDownArgs;
pub use generate_down::GenerateDownReport;
use init::InitArgs;
pub(crate) use judging::{Judged, judge_histories};
use lint::LintArgs;
pub use lint::{LintReport, LinterRun, LinterStatus};
pub(crate) use migrate::MigrateAction;
use migrate::MigrateArgs;
use new_migration::NewMigrationArgs;
use optimize::OptimizeArgs;
use pair::PairArgs;
use plan::PlanArgs;
use propose::ProposeArgs;
pub use question::{Choice, Consent, Question};
pub use report::{Reply, Report};
use resume::ResumeArgs;
use review::ReviewArgs;
pub use review::ReviewReport;
use rules::RulesArgs;
pub use rules::{RuleEntry, RulesReport};
use schema::SchemaArgs;
pub use schema::SchemaReport;
use serde::Deserialize;
use serde_json::{Value, json};
use skill::{LoadSkillArgs, SkillArgs};
use target::TargetArgs;
use task::TaskArgs;
pub(crate) use tracing::unread;
use trust::TrustArgs;
use waive::WaiveArgs;

use crate::Error;
pub use crate::review::Verdict;
use crate::survey::ReportArgs;

const ID_PREFIX: &str = "forewarn.";

#[derive(Clone, Debug, Subcommand, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Command {
    /// Report what migrations will break, lose or block
    Check(CheckArgs),
    /// Say what each statement does, safe ones too
    Explain(ExplainArgs),
    /// Show the schema that the migrations build
    Schema(SchemaArgs),
    /// List the rules, or describe one
    Rules(RulesArgs),
    /// Create an empty migration that follows the folder's conventions
    NewMigration(NewMigrationArgs),
    /// Turn a batch of typed operations into safe migrations
    #[command(after_help = propose::EXAMPLE)]
    Propose(Box<ProposeArgs>),
    /// Apply, list or undo migrations with the project's own tool
    Migrate(MigrateArgs),
    /// Write the reverse of a migration, from the schema that it ran on
    GenerateDown(GenerateDownArgs),
    /// Run the project's own formatters, linters and type checkers
    Lint(LintArgs),
    /// Report what the working tree breaks, or what a planned change would
    Review(ReviewArgs),
    /// Describe a repository for someone who is new to it
    Discover(DiscoverArgs),
    /// Rank what is unsafe, slow or hard to keep up in the code and the schema
    Optimize(OptimizeArgs),
    /// Turn a requirement into ranked files, risks, tasks and prompts for an agent
    Plan(Box<PlanArgs>),
    /// Go on with a report that was interrupted, or list the saved ones
    Resume(ResumeArgs),
    /// Clear the facts about files that reports keep between runs
    Cache(CacheArgs),
    /// Rewrite a Cypress or Selenium test file as a Playwright spec, beside it
    Convert(ConvertArgs),
    /// Say what the rules would ask of a coding agent that edits these files
    Gate(Box<GateArgs>),
    /// List the skills that coding agents can load, load some, or refresh the bundled ones
    Skill(SkillArgs),
    /// An editor's `skill load`.
    #[command(skip)]
    LoadSkill(LoadSkillArgs),
    /// Wire coding agents to Forewarn: hooks, the MCP server, skills and one gate rule
    Init(InitArgs),
    /// Keep a ledger of a task's steps, and of what proves them
    Task(Box<TaskArgs>),
    /// Choose how you and a coding agent work together
    Pair(PairArgs),
    /// Say what a session did and left undone, from recorded facts
    Audit(AuditArgs),
    /// Let a call pass that the gate refused an agent, or list the refusals
    Waive(WaiveArgs),
    /// Let an editor run a project's code, such as its migration tool
    Trust(TrustArgs),
    /// List what was detected and why, and what is missing
    Doctor(DoctorArgs),
}

impl Command {
    /// The ids for `workspace/executeCommand`.
    pub fn ids() -> Vec<String> {
        let table = Self::augment_subcommands(clap::Command::default());
        let id = |command: &clap::Command| format!("{ID_PREFIX}{}", camel_case(command.get_name()));
        table.get_subcommands().map(id).chain([format!("{ID_PREFIX}loadSkill")]).collect()
    }

    /// `arguments` is one JSON object, or null for none.
    pub fn from_json(id: &str, arguments: Value) -> Result<Self, Error> {
        let name = id.strip_prefix(ID_PREFIX).filter(|_| Self::ids().iter().any(|it| it == id));
        let name = name.ok_or_else(|| Error(format!("there is no command `{id}`")))?;
        let arguments = match arguments {
            Value::Null => json!({}),
            Value::Object(_) => arguments,
            _ => return Err(Error(format!("`{id}` takes one JSON object"))),
        };
        serde_json::from_value(json!({ name: arguments }))
            .map_err(|cause| Error(format!("bad arguments for `{id}`: {cause}")))
    }

    /// Whether it starts programs that the project controls, which in an editor needs trust.
    pub fn runs_project_code(&self) -> bool {
        match self {
            Self::Task(args) => args.runs_a_program(),
            Self::Pair(args) => args.runs_a_program(),
            Self::Audit(args) => args.runs_a_program(),
            _ => matches!(self, Self::Migrate(_) | Self::Lint(_)),
        }
    }

    /// Whether an editor should show its progress.
    pub fn takes_long(&self) -> bool {
        self.runs_project_code()
            || matches!(
                self,
                Self::Review(_)
                    | Self::Discover(_)
                    | Self::Optimize(_)
                    | Self::Plan(_)
                    | Self::Resume(_)
            )
    }

    /// Whether it works without trust, and starts the project's programs only once it has it.
    pub fn does_more_if_trusted(&self) -> bool {
        matches!(self, Self::Doctor(_) | Self::Optimize(_) | Self::Resume(_))
    }

    /// Tells such a command whether the editor's workspace is trusted. One that was typed needs no
    /// trust, and one that came as JSON has none until this is called.
    pub fn set_trust(&mut self, is_trusted: bool) {
        match self {
            Self::Doctor(args) => {
                args.caller = if is_trusted { Caller::TrustingEditor } else { Caller::Untrusted };
            }
            Self::Resume(args) => args.is_trusted = is_trusted,
            _ => self.report_args().into_iter().for_each(|it| it.is_trusted = is_trusted),
        }
    }

    /// Those of a command whose runs are saved.
    fn report_args(&mut self) -> Option<&mut ReportArgs> {
        match self {
            Self::Optimize(args) => Some(&mut args.options),
            Self::Review(args) => Some(&mut args.options),
            Self::Plan(args) => Some(&mut args.options),
            Self::Discover(args) => Some(&mut args.options),
            _ => None,
        }
    }

    /// Whether its plan is itself the answer, so that going without consent is no failure.
    pub fn plan_is_answer(&self) -> bool {
        matches!(self, Self::Propose(_))
    }

    /// Takes the user's choice, so that the command can be run again.
    pub fn answer(&mut self, question: &Question, choice: &Choice) {
        let value = &choice.value;
        match (self, question.argument) {
            (Self::Propose(args), "confirm") => args.confirm = Some(value.clone()),
            (Self::Propose(args), "tool") => args.target.tool = value.parse().ok(),
            (Self::Propose(args), _) => args.dir = Some(value.into()),
            (Self::Plan(args), _) => args.confirm = Some(value.clone()),
            (Self::Init(args), _) => args.confirm = Some(value.clone()),
            (Self::Lint(args), _) => args.package = Some(value.into()),
            (Self::Migrate(args), "confirm") => args.confirm = Some(value.into()),
            (Self::Migrate(args), _) => args.dir = Some(value.into()),
            (Self::Schema(args), _) => args.path = Some(value.into()),
            (Self::GenerateDown(args), _) => args.path = Some(value.into()),
            (Self::NewMigration(args), "tool") => args.target.tool = value.parse().ok(),
            (Self::NewMigration(args), _) => args.dir = Some(value.into()),
            // The others ask nothing.
            _ => {}
        }
    }

    /// Takes it that nobody can answer its question, and tells whether it can be run again anyway.
    pub fn go_on_unasked(&mut self) -> bool {
        let Self::Lint(args) = self else { return false };
        args.is_unattended = true;
        true
    }
}

fn camel_case(kebab: &str) -> String {
    let mut words = kebab.split('-');
    let first = words.next().unwrap_or_default().to_owned();
    words.fold(first, |name, word| name + &word[..1].to_uppercase() + &word[1..])
}
