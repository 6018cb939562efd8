//! `lint`: the project's own linters, run on what is saved.

use std::path::{Path, PathBuf};

use clap::Args;
use forewarn_base::Severity;
use forewarn_host::{Disk, Overlay, relative};
use forewarn_lint::{Linter, Problem, Trouble};
use serde::{Deserialize, Serialize};

use super::ReportedFinding;
use super::finding::Places;
use crate::lint::{self, Ran};
use crate::{Monitor, markdown};

#[derive(Clone, Debug, Default, Args, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct LintArgs {
    /// Which packages: backend, frontend or all [default: all]
    scope: Option<String>,
    /// Only the package in this folder, or `all` for each one that the scope fits
    #[arg(long, value_name = "DIR")]
    pub(super) package: Option<PathBuf>,
    /// Let the tools rewrite files, then report what is left
    #[arg(long)]
    fix: bool,
}

#[derive(Debug, Default, Serialize)]
pub struct LintReport {
    pub findings: Vec<ReportedFinding>,
    pub linters: Vec<LinterRun>,
}

#[derive(Debug, Serialize)]
pub struct LinterRun {
    pub name: String,
    pub dir: String,
    pub commands: Vec<String>,
    /// `passed`, `findings`, `unavailable` or `crashed`.
    pub status: &'static str,
    pub message: Option<String>,
    pub output: Option<String>,
}

impl LintArgs {
    pub(super) fn run(&self, cwd: &Path, monitor: &dyn Monitor) -> LintReport {
        let files = Overlay { disk: &Disk::default(), buffers: Default::default() };
        let linters = lint::workspace(&files, cwd, Some(cwd)).linters;
        for linter in linters.iter().filter(|_| self.fix) {
            lint::run(linter, monitor, |run| linter.tool.fix(run, &linter.reach()));
        }
        let (mut report, disk) = (LintReport::default(), Disk::default());
        let mut places = Places::new(&disk, cwd);
        for linter in &linters {
            let ran = lint::run(linter, monitor, |run| linter.tool.check(run, &linter.reach()));
            report.add(linter, ran, cwd, &mut places);
        }
        report
    }
}

impl LintReport {
    fn add(
        &mut self,
        linter: &Linter,
        ran: Ran<Vec<Problem>>,
        cwd: &Path,
        places: &mut Places<'_>,
    ) {
        let (status, message, output) = match ran.result {
            Ok(mut problems) => {
                problems.retain(|it| linter.reach().holds(&it.source.path));
                let status = if problems.is_empty() { "passed" } else { "findings" };
                self.findings
                    .extend(problems.into_iter().map(|it| places.problem(&linter.name, it)));
                (status, None, None)
            }
            Err(Trouble::Unavailable(why)) => ("unavailable", Some(why), None),
            Err(Trouble::Crashed { how, output }) => ("crashed", Some(how), Some(output)),
            Err(Trouble::Cancelled) => ("crashed", Some("was cancelled".into()), None),
        };
        let (name, dir) = (linter.name.clone(), relative(cwd, &linter.dir));
        self.linters.push(LinterRun { name, dir, commands: ran.commands, status, message, output });
    }

    pub fn verdict(&self) -> String {
        format!("{}.", crate::words::count(self.findings.len(), "finding"))
    }

    pub fn markdown(&self) -> String {
        let linters =
            self.linters.iter().map(|it| format!("{}: {}", markdown::code(&it.name), it.status));
        markdown::document(linters.chain(self.findings.iter().map(ReportedFinding::markdown)))
    }

    pub(super) fn exit_status(&self) -> u8 {
        if self.linters.iter().any(|it| it.status == "crashed") {
            return 2;
        }
        u8::from(self.findings.iter().any(|it| it.severity == Severity::Error))
    }
}
