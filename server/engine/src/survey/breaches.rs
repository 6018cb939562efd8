//! All of a project's imports that cross a boundary.

use std::collections::HashMap;
use std::path::Path;

use forewarn_base::Finding;
use serde::{Deserialize, Serialize};

use super::{HotSpots, Part, Reads, Survey};
use crate::Error;
use crate::code::{breaches, graded};
use crate::commands::{Places, ReportedFinding};
use crate::config::Config;
use crate::page::Page;

const MOST_LISTED: usize = 20;

#[derive(Default, Serialize, Deserialize)]
struct Breaches {
    /// In the order of their files.
    #[serde(rename = "boundaryBreaches")]
    found: Vec<ReportedFinding>,
    /// On the patterns that fit nothing.
    #[serde(rename = "boundaryWarnings")]
    warnings: Vec<String>,
}

/// The sections that `discover`, `optimize` and `plan` have alike.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Shared {
    #[serde(flatten)]
    boundary_breaches: Breaches,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) hot_spots: Option<HotSpots>,
}

impl Shared {
    pub(crate) fn breaches(&self) -> &[ReportedFinding] {
        &self.boundary_breaches.found
    }

    pub(crate) fn write(&self, page: &mut Page) {
        self.boundary_breaches.write(page);
        self.hot_spots.iter().for_each(|it| it.write(page));
    }
}

impl Survey<'_> {
    /// Runs their phases.
    pub(crate) fn shared_sections(&self) -> Result<Shared, Error> {
        let names = ("boundaries", "Checking the import boundaries");
        let boundary_breaches = self.phase(names, Reads::Code, || self.boundary_breaches())?;
        Ok(Shared { boundary_breaches, hot_spots: self.hot_spots_if_deep()? })
    }

    /// Without those that a comment or the config accepts.
    fn boundary_breaches(&self) -> Result<Breaches, Error> {
        let (files, mut found) = (self.files(), Vec::new());
        let mut configs: HashMap<&Path, Config> = HashMap::new();
        for file in self.code()?.index.files() {
            let dir = file.path.parent().unwrap_or(self.root());
            let config = configs.entry(dir).or_insert_with(|| Config::nearest(&files, dir));
            let all = breaches(config, file).into_iter();
            found.extend(all.filter_map(|it| graded(&files, config, it)));
        }
        let mut places = Places::new(&files, self.cwd);
        let found = found.into_iter().map(|it: Finding| places.report(it, Vec::new())).collect();
        Ok(Breaches { found, warnings: self.idle_patterns() })
    }
}

impl Part for Breaches {
    fn write(&self, page: &mut Page) {
        if self.found.is_empty() && self.warnings.is_empty() {
            return;
        }
        let item = |it: &ReportedFinding| {
            let reason = it.label.as_ref().map(|it| format!(": {it}")).unwrap_or_default();
            format!("`{}:{}` {}{reason}", it.path, it.line, it.message)
        };
        let rest = self.found.len().checked_sub(MOST_LISTED).filter(|it| *it > 0);
        let rest = rest.map(|it| format!("and {it} more: `--format json` has them all"));
        page.heading("Import boundaries");
        let listed = self.found.iter().take(MOST_LISTED).map(item).chain(rest);
        page.list(self.warnings.iter().cloned().chain(listed));
    }
}
