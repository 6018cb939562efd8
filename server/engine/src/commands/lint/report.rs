//! The result of `lint`: a block for each linter, and a summary by category.

use std::ops::Range;

use forewarn_lint::Category;
use serde::Serialize;

use super::LintScope;
use crate::commands::{ReportedFinding, Tally};
use crate::words::count;

/// Of each linter, unless all were asked for.
const MOST_SHOWN: usize = 10;

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct LintReport {
    pub scope: LintScope,
    pub findings: Vec<ReportedFinding>,
    pub linters: Vec<LinterRun>,
    pub summary: LintSummary,
    /// The files that the fixes changed. Present if they were asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fixed: Option<Vec<String>>,
    /// The files that changed while the linters were only meant to look.
    pub changed_during_check: Vec<String>,
    pub notes: Vec<String>,
    #[serde(skip)]
    pub(super) shows_all: bool,
    #[serde(skip)]
    pub(super) requires_tools: bool,
}

#[derive(Debug, Serialize)]
pub struct LinterRun {
    pub name: String,
    pub category: Category,
    pub dir: String,
    /// As they could be typed in `dir`.
    pub commands: Vec<String>,
    pub status: LinterStatus,
    /// How many it has.
    pub findings: usize,
    /// Why it is unavailable or was skipped, or how it crashed.
    pub message: Option<String>,
    /// What it printed as it crashed.
    pub output: Option<String>,
    /// Its findings among the report's.
    #[serde(skip)]
    pub(super) range: Range<usize>,
}

/// A category has the last one that any of its linters has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum LinterStatus {
    Skipped,
    Passed,
    Unavailable,
    Findings,
    Crashed,
}

#[derive(Debug, Serialize)]
pub struct LintSummary {
    #[serde(flatten)]
    pub tally: Tally,
    pub format: CategorySummary,
    pub lint: CategorySummary,
    pub types: CategorySummary,
}

#[derive(Debug, Serialize)]
pub struct CategorySummary {
    /// Nothing if it has no linter.
    pub status: Option<LinterStatus>,
    pub findings: usize,
    /// "3 findings, 1 unavailable".
    #[serde(skip)]
    pub words: String,
}

/// "ruff in api".
pub(super) fn title(name: &str, dir: &str) -> String {
    if dir == "." { name.into() } else { format!("{name} in {dir}") }
}

impl LinterRun {
    pub fn title(&self) -> String {
        title(&self.name, &self.dir)
    }

    pub fn outcome(&self) -> String {
        match self.status {
            LinterStatus::Skipped => "skipped".into(),
            LinterStatus::Passed => "passed".into(),
            LinterStatus::Unavailable => "unavailable".into(),
            LinterStatus::Findings => count(self.findings, "finding"),
            LinterStatus::Crashed => "crashed".into(),
        }
    }

    /// Its message as a sentence.
    pub fn explanation(&self) -> Option<String> {
        let message = self.message.as_ref()?;
        Some(match self.status {
            LinterStatus::Crashed => format!("It {}.", message.trim_end_matches('.')),
            _ => message.clone(),
        })
    }

    pub fn excerpt(&self) -> Vec<String> {
        self.output.iter().flat_map(|it| it.lines()).map(str::to_owned).collect()
    }
}

impl LintSummary {
    pub(super) fn new(tally: Tally, linters: &[LinterRun]) -> Self {
        let [format, lint, types] = [Category::Format, Category::Lint, Category::Types]
            .map(|category| CategorySummary::new(category, linters));
        Self { tally, format, lint, types }
    }

    pub fn categories(&self) -> [(&'static str, &CategorySummary); 3] {
        [("format", &self.format), ("lint", &self.lint), ("types", &self.types)]
    }
}

impl CategorySummary {
    fn new(category: Category, linters: &[LinterRun]) -> Self {
        let own = || linters.iter().filter(|it| it.category == category);
        let findings = own().map(|it| it.findings).sum();
        let with = |status, word: &str| {
            let number = own().filter(|it| it.status == status).count();
            (number > 0).then(|| format!("{number} {word}"))
        };
        let status = own().map(|it| it.status).max();
        let words = match status {
            None => "no tool".into(),
            Some(LinterStatus::Skipped) => "skipped".into(),
            Some(LinterStatus::Passed) => "passed".into(),
            Some(_) => {
                let parts = [
                    (findings > 0).then(|| count(findings, "finding")),
                    with(LinterStatus::Crashed, "crashed"),
                    with(LinterStatus::Unavailable, "unavailable"),
                ];
                parts.into_iter().flatten().collect::<Vec<String>>().join(", ")
            }
        };
        Self { status, findings, words }
    }
}

impl LintReport {
    /// The findings to list in a linter's block, and how many are left out.
    pub fn shown(&self, linter: &LinterRun) -> (&[ReportedFinding], usize) {
        let all = &self.findings[linter.range.clone()];
        let shown = if self.shows_all { all.len() } else { all.len().min(MOST_SHOWN) };
        (&all[..shown], all.len() - shown)
    }

    fn number(&self, status: LinterStatus) -> usize {
        self.linters.iter().filter(|it| it.status == status).count()
    }

    fn has_result(&self) -> bool {
        self.number(LinterStatus::Passed) > 0 || !self.findings.is_empty()
    }

    /// "2 errors. 1 linter crashed."
    pub fn verdict(&self) -> String {
        let trouble = |status, what: &str| {
            let number = self.number(status);
            (number > 0).then(|| format!("{} {what}.", count(number, "linter")))
        };
        let troubles = [
            trouble(LinterStatus::Crashed, "crashed"),
            trouble(LinterStatus::Unavailable, "could not be run"),
        ];
        let none = match (self.has_result(), troubles.iter().any(Option::is_some)) {
            (false, _) => "Nothing was checked.",
            (true, true) => "No findings, but the check is incomplete.",
            (true, false) => "No findings.",
        };
        let counts = self.summary.tally.counts().unwrap_or(none.into());
        let fixed = self.fixed.as_ref().map(|it| format!("Fixed {}.", count(it.len(), "file")));
        let fixed = fixed.filter(|_| self.fixed.as_ref().is_some_and(|it| !it.is_empty()));
        let parts = fixed.into_iter().chain([counts]).chain(troubles.into_iter().flatten());
        parts.collect::<Vec<String>>().join(" ")
    }

    /// What leads into the list of `changed_during_check`.
    pub fn alarm(&self) -> Option<String> {
        let changed = self.changed_during_check.len();
        (changed > 0).then(|| {
            format!(
                "{} changed during the check. Unless you were editing, a Makefile target or a \
                 command in forewarn.toml rewrites files: review these with `git diff`.",
                count(changed, "file")
            )
        })
    }

    /// How many findings the tools' own fixes would remove, unless those have just been applied.
    pub fn tip(&self) -> Option<String> {
        let fixable = self.findings.iter().filter(|it| it.is_fixed_by_its_linter()).count();
        (self.fixed.is_none() && fixable > 0).then(|| {
            format!("`--fix` mends {fixable} of {}", count(self.findings.len(), "finding"))
        })
    }

    /// Whether every linter that was meant to run gave a result.
    pub fn is_complete(&self) -> bool {
        self.number(LinterStatus::Crashed) + self.number(LinterStatus::Unavailable) == 0
    }

    pub(in crate::commands) fn exit_status(&self) -> u8 {
        let lacks_tool = self.number(LinterStatus::Unavailable) > 0
            && (self.requires_tools || !self.has_result());
        if lacks_tool || self.number(LinterStatus::Crashed) > 0 {
            return 2;
        }
        u8::from(self.summary.tally.failed)
    }
}
