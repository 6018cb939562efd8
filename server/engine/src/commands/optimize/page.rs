//! `optimize` as text and Markdown: the first few findings of each rule, and a count of the rest.

use forewarn_analysis::optimize::rules::{Category, Level};
use forewarn_base::Related;

use super::report::{Found, OptimizeReport, Ranked, Summary};
use crate::commands::ReportedFinding;
use crate::page::Page;
use crate::rules;
use crate::survey::{Depth, Part};
use crate::words::{count, sentence};

pub(super) fn of(report: &OptimizeReport) -> Page {
    let mut page = Page::new("Optimize");
    if !report.findings.is_empty() || report.shared.breaches().is_empty() {
        page.paragraph(summary(&report.summary));
    }
    write_findings(&mut page, &report.findings, report.depth);
    report.shared.write(&mut page);
    write_not_checked(&mut page, &report.not_checked);
    page
}

impl Part for Found {
    fn write(&self, page: &mut Page) {
        page.paragraph(sentence(&count(self.findings.len(), "finding")));
        write_findings(page, &self.findings, Depth::Deep);
        write_not_checked(page, &self.not_checked);
    }
}

fn summary(&Summary { security, performance, upkeep, quick_wins, accepted }: &Summary) -> String {
    let found = match security + performance + upkeep {
        0 => "No findings.".to_owned(),
        total => format!(
            "{}: {security} on security, {performance} on performance and {upkeep} on upkeep, with {}.",
            count(total, "finding"),
            count(quick_wins, "quick win")
        ),
    };
    match accepted {
        0 => found,
        _ => format!("{found} The config or a comment accepts {accepted} more."),
    }
}

fn write_findings(page: &mut Page, findings: &[Ranked], depth: Depth) {
    let most = match depth {
        Depth::Quick => 3,
        Depth::Standard => 5,
        Depth::Deep => 15,
    };
    for group in findings.chunk_by(|a, b| a.finding.rule == b.finding.rule) {
        let (first, id) = (&group[0], &group[0].finding.rule);
        let title = rules::by_id(id).map_or(id.as_str(), |it| it.summary);
        page.heading(format!("{title} ({})", group.len())).paragraph(classes(first));
        let shown = &group[..group.len().min(most)];
        // A remedy that they all share is given once.
        let shared = first.finding.help.as_ref();
        let shared = shared.filter(|_| {
            shown.len() > 1 && shown.iter().all(|it| it.finding.help.as_ref() == shared)
        });
        page.nested_list(shown.iter().map(|it| item(&it.finding, shared.is_none())));
        if let Some(remedy) = shared {
            page.paragraph(format!("Remedy: {remedy}."));
        }
        if group.len() > most {
            page.paragraph(format!("{} more are in the JSON.", group.len() - most));
        }
    }
}

fn classes(it: &Ranked) -> String {
    let level = |level| match level {
        Level::Low => "low",
        Level::Medium => "medium",
        Level::High => "high",
    };
    let category = match it.category {
        Category::Security => "Security",
        Category::Performance => "Performance",
        Category::Upkeep => "Upkeep",
    };
    let (rule, impact, effort) = (&it.finding.rule, level(it.impact), level(it.effort));
    let mark = if it.quick_win { ": a quick win" } else { "" };
    format!("{category}, `{rule}`. Impact {impact}, effort {effort}{mark}.")
}

fn item(it: &ReportedFinding, has_remedy: bool) -> Vec<String> {
    let head = format!("`{}:{}`: {}", it.path, it.line, it.message);
    let reason = it.label.iter().map(|it| format!("Why: {it}."));
    let notes = it.related.iter().map(|note| {
        let place = format!("`{}:{}`", note.path, note.line);
        sentence(&Related::with_place(&note.message, &place, str::to_owned))
    });
    let remedy = it.help.iter().filter(|_| has_remedy).map(|it| format!("Remedy: {it}."));
    [head].into_iter().chain(reason).chain(notes).chain(remedy).collect()
}

fn write_not_checked(page: &mut Page, notes: &[String]) {
    if !notes.is_empty() {
        page.heading("Not checked").list(notes.iter().cloned());
    }
}
