//! Known vulnerabilities of a project's dependencies, from whichever audit tool is installed.

mod lists;
mod reports;
mod running;
mod telling;

use std::path::PathBuf;

use forewarn_analysis::optimize::{Issue, is_sample};
use forewarn_base::Snapshot;
use serde::{Deserialize, Serialize};

use self::lists::List;
use self::running::Runner;
use crate::survey::{Depth, Survey};

/// What became of one list of dependencies.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Audit {
    pub(crate) path: String,
    #[serde(flatten)]
    pub(crate) outcome: Outcome,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(tag = "status", rename_all = "kebab-case")]
pub(crate) enum Outcome {
    Checked { tool: String },
    NotChecked { reason: String },
}

pub(crate) fn check(survey: &Survey<'_>) -> (Vec<Issue>, Vec<Audit>) {
    let (files, root) = (survey.files(), survey.root());
    let mut paths: Vec<PathBuf> = files.files_under(root);
    paths.retain(|it| !is_sample(it.strip_prefix(root).unwrap_or(it)));
    let lists: Vec<List> = paths.iter().filter_map(|it| List::at(it)).collect();
    let mut runner = Runner::new(root, &files, survey.monitor);
    let (mut issues, mut audits) = (Vec::new(), Vec::new());
    for list in &lists {
        let path = survey.spell(&list.path);
        let found = if survey.options.depth == Depth::Quick {
            Err("`--depth quick` starts no audit tool".into())
        } else if !survey.options.is_trusted {
            Err("audit tools start only from a terminal or a trusted workspace".into())
        } else {
            survey.monitor.progress(&format!("Looking for advisories on {path}"));
            runner.audit(list)
        };
        let outcome = match found {
            Ok((tool, advisories)) => {
                issues.extend(telling::issues(&files, list, tool, advisories));
                Outcome::Checked { tool: tool.into() }
            }
            Err(reason) => Outcome::NotChecked { reason },
        };
        audits.push(Audit { path, outcome });
    }
    for manifest in paths.iter().filter(|it| lists::is_unlocked(&files, it, &lists)) {
        let reason = "no lock file says which versions are installed".into();
        audits
            .push(Audit { path: survey.spell(manifest), outcome: Outcome::NotChecked { reason } });
    }
    (issues, audits)
}
