//! `check`: the findings in the migrations that are judged.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use forewarn_base::{Finding, Severity};
use forewarn_host::absolute;
use serde::{Deserialize, Serialize};

use super::finding::Places;
use super::judging::{Judged, judge_histories};
use super::{Coverage, Fixed, ListedFix, ReportedFinding, TargetArgs, fixing};
use crate::engine::Session;
use crate::fixes::{Grade, Outcome};
use crate::pools::other_cores;
use crate::selection::{Scope, Selection, select};
use crate::subject::Found;
use crate::words::count;
use crate::{Error, history, markdown, subject};

/// Each repair removes a finding, so this only bounds the time.
const MOST_REPAIRS: usize = 100;

#[derive(Clone, Debug, Default, Args, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct CheckArgs {
    /// Folders to search, or files to judge [default: the working folder]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Judge every migration, old ones too
    #[arg(long, conflicts_with = "since")]
    all: bool,
    /// Judge the migrations that changed since a git revision
    #[arg(long, value_name = "REV")]
    since: Option<String>,
    /// Let the paths only narrow the usual choice, and pass over other files, as in a commit hook
    #[arg(long)]
    among: bool,
    /// Apply the safe fixes to migrations that are not merged yet, then report what is left
    #[arg(long)]
    fix: bool,
    /// Like --fix, and also apply the fixes that need review
    #[arg(long)]
    fix_all: bool,
    /// The lowest severity that makes the exit status 1
    #[arg(long, value_name = "SEVERITY", value_enum, default_value_t)]
    fail_on: FailOn,
    #[command(flatten)]
    #[serde(flatten)]
    target: TargetArgs,
}

#[derive(Clone, Copy, Debug, Default, ValueEnum, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum FailOn {
    #[default]
    Error,
    Warning,
}

#[derive(Debug, Serialize)]
pub struct CheckReport {
    pub findings: Vec<ReportedFinding>,
    #[serde(flatten)]
    pub coverage: Coverage,
    pub summary: Tally,
    /// Present if fixes were asked for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fixed: Option<Fixed>,
    /// Sentences on what was fixed, and what could be.
    #[serde(skip)]
    pub on_fixes: Vec<String>,
    /// A commit hook was given no migration to judge, so the verdict is all there is to say.
    #[serde(skip)]
    pub is_idle: bool,
}

#[derive(Debug, Serialize)]
pub struct Tally {
    pub errors: usize,
    pub warnings: usize,
    /// Findings of severity `info` or `hint`.
    pub infos: usize,
    /// Findings that a comment or `.squawk.toml` accepts. They count as none of the above.
    pub accepted: usize,
    /// Some finding is at or above `--fail-on`.
    pub failed: bool,
}

impl CheckArgs {
    pub(super) fn fixes(&self) -> bool {
        self.fix || self.fix_all
    }

    pub(super) fn run(&self, session: &mut Session<'_>, cwd: &Path) -> Result<CheckReport, Error> {
        // Finding the history leaves the other cores idle.
        other_cores().into_iter().for_each(|it| it.spawn(forewarn_schema::Misfits::prepare));
        let grade = self.fix_all.then_some(Grade::Any).or(self.fix.then_some(Grade::Safe));
        let fixed = grade.map(|grade| self.apply_fixes(session, cwd, grade)).transpose()?;
        let report = self.check(session, cwd)?;
        let fixes: Vec<&[ListedFix]> = report.findings.iter().map(|it| &it.fixes[..]).collect();
        let done = fixed.iter().flat_map(Fixed::sentences);
        let on_fixes = done.chain(fixing::advice(&fixes, grade)).collect();
        Ok(CheckReport { fixed, on_fixes, ..report })
    }

    fn select(
        &self,
        session: &mut Session<'_>,
        cwd: &Path,
    ) -> Result<(Found, Vec<Selection>), Error> {
        let named = if self.among { &[] } else { &self.paths[..] };
        let mut found = subject::find(&session.files, cwd, named, self.target.settings())?;
        let mut selections = select(session, &found.subjects, self.scope()?)?;
        if self.among {
            let paths = self.paths.iter().map(|it| absolute(cwd, it)).collect();
            for (selection, subject) in selections.iter_mut().zip(&mut found.subjects) {
                selection.narrow(subject, &paths);
            }
        }
        Ok((found, selections))
    }

    fn apply_fixes(
        &self,
        session: &mut Session<'_>,
        cwd: &Path,
        grade: Grade,
    ) -> Result<Fixed, Error> {
        let mut repairs = Vec::new();
        // The history goes first, as other fixes add migrations to it and keep its sums fresh.
        while repairs.len() < MOST_REPAIRS
            && let Some(repair) = self.repair_one(session, cwd, grade)?
        {
            repairs.push(repair);
        }
        let (found, selections) = self.select(session, cwd)?;
        let fixed =
            fixing::apply(session, found.subjects.iter().zip(&selections), (grade, repairs), cwd);
        session.catch_up();
        fixed
    }

    /// Renaming a file that was named on the command line would leave nothing to check.
    fn repair_one(
        &self,
        session: &mut Session<'_>,
        cwd: &Path,
        grade: Grade,
    ) -> Result<Option<Outcome>, Error> {
        let (found, selections) = self.select(session, cwd)?;
        let whole = found.subjects.iter().zip(&selections).filter(|it| it.0.named.is_empty());
        whole
            .map(|judged| history::apply_repairs(session, judged, grade, cwd))
            .find_map(Result::transpose)
            .transpose()
    }

    fn check(&self, session: &mut Session<'_>, cwd: &Path) -> Result<CheckReport, Error> {
        let (found, selections) = self.select(session, cwd)?;
        let Judged { listed, accepted, coverage, .. } =
            judge_histories(session, &found, &selections, cwd);
        let (findings, fixes): (Vec<Finding>, Vec<_>) = listed.into_iter().unzip();
        let summary = Tally::new(findings.iter().map(|it| it.severity), accepted, self.fail_on);
        let mut places = Places::new(&session.files, cwd);
        let is_idle = self.among
            && findings.is_empty()
            && coverage.notes.is_empty()
            && selections.iter().all(|it| it.files.is_empty());
        let findings =
            findings.into_iter().zip(fixes).map(|(it, fixes)| places.report(it, fixes)).collect();
        Ok(CheckReport { findings, coverage, summary, fixed: None, on_fixes: Vec::new(), is_idle })
    }

    fn scope(&self) -> Result<Scope<'_>, Error> {
        match (self.all, &self.since) {
            (true, Some(_)) => Err(Error("give `all` or `since`, not both".into())),
            (true, None) => Ok(Scope::All),
            (false, Some(revision)) => Ok(Scope::Since(revision)),
            (false, None) => Ok(Scope::Default),
        }
    }
}

impl Tally {
    pub(super) fn new(
        findings: impl ExactSizeIterator<Item = Severity> + Clone,
        accepted: usize,
        fail_on: FailOn,
    ) -> Self {
        let of = |severity| findings.clone().filter(|it| *it == severity).count();
        let (errors, warnings) = (of(Severity::Error), of(Severity::Warning));
        let failed = match fail_on {
            FailOn::Error => errors > 0,
            FailOn::Warning => errors + warnings > 0,
        };
        Self { errors, warnings, infos: findings.len() - errors - warnings, accepted, failed }
    }

    /// "1 error, 2 warnings.", unless there are no findings.
    pub(super) fn counts(&self) -> Option<String> {
        let counts = [(self.errors, "error"), (self.warnings, "warning"), (self.infos, "info")];
        let counts: Vec<String> =
            counts.into_iter().filter(|it| it.0 > 0).map(|(n, noun)| count(n, noun)).collect();
        (!counts.is_empty()).then(|| counts.join(", ") + ".")
    }
}

impl CheckReport {
    /// "1 error, 2 warnings. 3 accepted."
    pub fn verdict(&self) -> String {
        match self.summary.accepted {
            0 => self.counts(),
            accepted => format!("{} {accepted} accepted.", self.counts()),
        }
    }

    fn counts(&self) -> String {
        if let Some(counts) = self.summary.counts() {
            counts
        } else if self.coverage.histories.iter().all(|history| history.judged.is_empty()) {
            "Nothing was judged.".into()
        } else {
            "No findings.".into()
        }
    }

    pub(super) fn markdown(&self) -> String {
        let findings: Vec<String> = self.findings.iter().map(ReportedFinding::markdown).collect();
        markdown::document([
            "# Migration check".into(),
            self.verdict(),
            findings.join("\n"),
            self.on_fixes.iter().map(|it| markdown::prose(it)).collect::<Vec<_>>().join("\n\n"),
            "## What was judged".into(),
            self.coverage.markdown(),
        ])
    }
}
