//! The JSON of `optimize`, and of each of its phases.

use std::cmp::Reverse;
use std::collections::HashMap;

use forewarn_analysis::optimize::Issue;
use forewarn_analysis::optimize::rules::{Category, Class, Level};
use serde::{Deserialize, Serialize};

use crate::advisories::Audit;
use crate::code::graded;
use crate::commands::{Places, ReportedFinding};
use crate::config::Config;
use crate::rules;
use crate::survey::{Depth, Shared, Survey};

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Ranked {
    #[serde(flatten)]
    pub(super) finding: ReportedFinding,
    pub(super) category: Category,
    pub(super) impact: Level,
    pub(super) effort: Level,
    pub(super) quick_win: bool,
}

/// What one phase found.
#[derive(Default, Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Found {
    pub(super) findings: Vec<Ranked>,
    pub(super) not_checked: Vec<String>,
    pub(super) advisories: Vec<Audit>,
    /// Those that the config or a comment silenced.
    pub(super) accepted: usize,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct OptimizeReport {
    pub(super) depth: Depth,
    pub(super) findings: Vec<Ranked>,
    pub(super) not_checked: Vec<String>,
    pub(super) advisories: Vec<Audit>,
    pub(super) summary: Summary,
    #[serde(flatten)]
    pub(super) shared: Shared,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Summary {
    pub(super) security: usize,
    pub(super) performance: usize,
    pub(super) upkeep: usize,
    pub(super) quick_wins: usize,
    pub(super) accepted: usize,
}

impl Found {
    pub(super) fn of(
        survey: &Survey<'_>,
        mut issues: Vec<Issue>,
        not_checked: Vec<String>,
    ) -> Self {
        let place = |it: &Issue| (it.location.path.clone(), it.location.range, it.message.clone());
        // Histories for several engines each find the same in the code.
        issues.sort_by_cached_key(|it| (it.rule, place(it)));
        issues.dedup_by_key(|it| (it.rule, place(it)));
        issues.sort_by_key(|it| (it.rule, Reverse(it.weight)));
        let (files, total) = (survey.files(), issues.len());
        let (mut places, mut configs) = (Places::new(&files, survey.cwd), HashMap::new());
        let ranked = |issue: Issue| {
            let (class, path) = (Class::of(issue.rule)?, issue.location.path.clone());
            let folder = path.parent().map(ToOwned::to_owned);
            let config = configs.entry(folder).or_insert_with(|| Config::nearest(&files, &path));
            let finding = graded(&files, config, rules::optimize::finding(issue)?)?;
            let Class { category, impact, effort, .. } = class;
            let finding = places.report(finding, Vec::new());
            Some(Ranked { finding, category, impact, effort, quick_win: class.is_quick_win() })
        };
        let findings: Vec<Ranked> = issues.into_iter().filter_map(ranked).collect();
        Self { accepted: total - findings.len(), findings, not_checked, advisories: Vec::new() }
    }
}

impl OptimizeReport {
    pub(super) fn new(parts: Vec<Found>, depth: Depth) -> Self {
        let mut all = Found::default();
        for part in parts {
            all.findings.extend(part.findings);
            all.not_checked.extend(part.not_checked);
            all.advisories.extend(part.advisories);
            all.accepted += part.accepted;
        }
        let Found { mut findings, not_checked, advisories, accepted } = all;
        findings.sort_by_cached_key(|it| {
            (Class::of(&it.finding.rule).map(Class::rank), it.finding.rule.clone())
        });
        let of = |category| findings.iter().filter(|it| it.category == category).count();
        let summary = Summary {
            security: of(Category::Security),
            performance: of(Category::Performance),
            upkeep: of(Category::Upkeep),
            quick_wins: findings.iter().filter(|it| it.quick_win).count(),
            accepted,
        };
        Self { depth, findings, not_checked, advisories, summary, shared: Shared::default() }
    }
}
