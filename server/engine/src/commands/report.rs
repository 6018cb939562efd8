//! What a command gives back, in the forms that every front end needs.

use std::path::Path;

use serde::Serialize;
use serde_json::{Value, json};

use super::new_migration::NewMigrationReport;
use super::proposal::ProposeReport;
use super::trust::TrustReport;
use super::{
    CheckReport, Consent, DoctorReport, ExplainReport, GenerateDownReport, LintReport, Question,
    ReviewReport, RulesReport, SchemaReport,
};
use crate::Rendered;
use crate::migrate::MigrateReport;

pub enum Reply {
    Done(Report),
    /// Nothing was done: ask, call `Command::answer`, and run again.
    NeedsAnswer(Question),
    /// Nothing was done: show the plan, and if the user agrees, answer its question and run again.
    NeedsConsent(Consent),
}

impl From<Rendered> for Reply {
    fn from(report: Rendered) -> Self {
        Self::Done(Report::Rendered(Box::new(report)))
    }
}

/// A command's result.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Report {
    Check(CheckReport),
    Explain(ExplainReport),
    Schema(Box<SchemaReport>),
    Rules(RulesReport),
    GenerateDown(Box<GenerateDownReport>),
    NewMigration(NewMigrationReport),
    Propose(Box<ProposeReport>),
    JsonSchema(Value),
    Migrate(Box<MigrateReport>),
    Lint(Box<LintReport>),
    Review(Box<ReviewReport>),
    Trust(TrustReport),
    Doctor(DoctorReport),
    Rendered(Box<Rendered>),
}

impl Report {
    pub fn markdown(&self) -> String {
        match self {
            Self::Migrate(report) => report.markdown(),
            Self::Lint(report) => report.markdown(),
            Self::Check(report) => report.markdown(),
            Self::Review(report) => report.markdown(),
            Self::Explain(report) => report.markdown(),
            Self::GenerateDown(report) => report.markdown(),
            Self::Schema(report) => report.markdown(),
            Self::Propose(report) => report.markdown(),
            Self::JsonSchema(schema) => crate::markdown::block("json", &format!("{schema:#}")),
            Self::Trust(report) => report.markdown(),
            Self::Doctor(report) => report.markdown(),
            Self::Rendered(report) => report.markdown.clone(),
            Self::Rules(report) => report.markdown(),
            Self::NewMigration(report) => report.markdown(),
        }
    }

    /// The CLI's JSON.
    pub fn data(&self) -> Value {
        json!(self)
    }

    /// The file that an editor should now open: a new migration's up file.
    pub fn file_to_open(&self) -> Option<&Path> {
        match self {
            Self::Propose(report) => report.open.as_deref(),
            Self::GenerateDown(report) => report.open.as_deref(),
            Self::NewMigration(report) => report.open.as_deref(),
            Self::Rendered(report) => report.open.as_deref(),
            _ => None,
        }
    }

    /// 0 fine, 1 findings that fail the check, 2 could not do the job.
    pub fn exit_status(&self) -> u8 {
        match self {
            Self::Propose(report) => u8::from(!report.errors.is_empty()),
            Self::GenerateDown(report) => u8::from(report.refused),
            Self::Check(report) if report.coverage.hit_bug => 2,
            Self::Migrate(report) => report.exit_status(),
            Self::Lint(report) => report.exit_status(),
            Self::Review(report) => report.exit_status(),
            Self::Rendered(report) => report.exit_status,
            Self::Check(report) => u8::from(report.summary.failed),
            _ => 0,
        }
    }
}
