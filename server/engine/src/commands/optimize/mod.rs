//! `optimize`: what in a project is unsafe, slow or hard to keep up, with the most worthwhile first.

mod indexes;
mod page;
mod phases;
mod report;
mod security;

use std::path::Path;

use clap::Args;
use serde::{Deserialize, Serialize};

use self::phases::Phases;
use self::report::OptimizeReport;
use super::TargetArgs;
use super::check::{FailOn, Tally};
use crate::survey::{Reads, ReportArgs, Survey};
use crate::{Engine, Error, Monitor, Rendered};

#[derive(Clone, Debug, Default, Args, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct OptimizeArgs {
    /// The lowest severity that makes the exit status 1 [default: no finding does]
    #[arg(long, value_name = "SEVERITY", value_enum)]
    fail_on: Option<FailOn>,
    #[command(flatten)]
    #[serde(flatten)]
    pub(super) options: ReportArgs,
    #[command(flatten)]
    #[serde(flatten)]
    target: TargetArgs,
}

impl OptimizeArgs {
    pub(super) fn run(
        &self,
        engine: &Engine,
        cwd: &Path,
        monitor: &dyn Monitor,
    ) -> Result<Rendered, Error> {
        let survey = Survey::begin(
            ("optimize", self),
            (&self.options, self.target.settings()),
            engine,
            cwd,
            monitor,
        )?;
        let (phases, all) = (Phases::new(&survey), Reads::Anything);
        let parts = vec![
            survey.phase(("security", "Security"), all, || phases.security())?,
            survey.phase(("performance", "Performance"), all, || phases.performance())?,
            survey.phase(("indexes", "Indexes"), all, || phases.indexes())?,
            survey.phase(("upkeep", "Upkeep"), all, || phases.upkeep())?,
            survey.phase(("advisories", "Advisories"), Reads::Code, || {
                Ok(security::advisories(&survey))
            })?,
        ];
        let shared = survey.shared_sections()?;
        let report = OptimizeReport { shared, ..OptimizeReport::new(parts, self.options.depth) };
        let all = report.findings.iter().map(|it| &it.finding).chain(report.shared.breaches());
        let findings: Vec<_> = all.cloned().collect();
        let severities = findings.iter().map(|it| it.severity);
        let fails = self.fail_on.is_some_and(|it| Tally::new(severities, 0, it).failed);
        let rendered = survey.finish(&report, page::of(&report)).refusing(fails);
        Ok(rendered.with_findings(findings, report.not_checked))
    }
}
