//! Reports for people at a terminal.

use forewarn_engine::Report;
use forewarn_engine::commands::{
    CheckReport, Coverage, ExplainReport, ExplainedStatement, GenerateDownReport, HistorySummary,
    RuleEntry, RulesReport, SchemaReport,
};

use super::snippet;
use super::terminal::{BOLD, DIM, clean, line};

pub fn render(report: &Report) -> String {
    match report {
        Report::Check(report) => check(report),
        Report::Migrate(report) => clean(&report.text()),
        Report::Review(report) => clean(&report.text()),
        Report::Rendered(report) => clean(&report.text),
        Report::Lint(report) => super::lint::render(report),
        Report::Doctor(report) => super::doctor::render(report),
        Report::Explain(report) => explain(report),
        Report::Schema(report) => schema(report),
        Report::Trust(report) => notes(&report.sentences()),
        Report::Propose(report) => clean(&report.text()),
        Report::JsonSchema(schema) => super::terminal::json(schema),
        Report::GenerateDown(report) => generated_down(report),
        Report::Rules(report) => rules(report),
        Report::NewMigration(report) => notes(&report.sentences()),
    }
}

fn check(report: &CheckReport) -> String {
    let findings = report.findings.iter().map(|finding| snippet::render(finding) + "\n\n");
    findings.collect::<String>() + &summary(report)
}

/// What was judged and why, and how many findings there are.
pub fn summary(report: &CheckReport) -> String {
    let judged = if report.is_idle { String::new() } else { coverage(&report.coverage) };
    let above = judged + &notes(&report.on_fixes);
    format!("{above}{BOLD}{}{BOLD:#}\n", report.verdict())
}

pub fn notes(sentences: &[String]) -> String {
    sentences.iter().map(|sentence| line(sentence) + "\n").collect()
}

fn coverage(coverage: &Coverage) -> String {
    let tips = coverage.tips().into_iter().map(|tip| format!("{DIM}tip: {tip}{DIM:#}\n"));
    histories(&coverage.histories) + &notes(&coverage.notes) + &tips.collect::<String>()
}

/// A table for each reason, so that a monorepo's histories give theirs once.
fn histories(histories: &[HistorySummary]) -> String {
    let mut sorted: Vec<&HistorySummary> = histories.iter().collect();
    sorted.sort_by_key(|history| &history.heading);
    let mut text = String::new();
    for group in sorted.chunk_by(|a, b| a.heading == b.heading) {
        let width = |cell: fn(&HistorySummary) -> &str| {
            group.iter().map(|history| cell(history).chars().count()).max().unwrap_or_default()
        };
        let (dirs, firsts) = (width(|it| &it.dir), width(|it| &it.cells[0]));
        text += &format!("{}:\n", line(&group[0].heading));
        for HistorySummary { dir, cells: [first, second], .. } in group {
            text += &(line(&format!("  {dir:dirs$}  {first:firsts$}  {second}")) + "\n");
        }
    }
    text
}

fn explain(report: &ExplainReport) -> String {
    let mut text = String::new();
    for statements in report.by_file() {
        text += &format!("{BOLD}{}{BOLD:#}\n", line(&statements[0].path));
        for ExplainedStatement { line: number, excerpt, explanation, .. } in statements {
            text += &format!("{DIM}{number:>4} | {}{DIM:#}\n", line(excerpt));
            text.extend(explanation.summary.iter().map(|it| format!("       {}\n", line(it))));
        }
        text += "\n";
    }
    text + &coverage(&report.coverage)
}

fn schema(report: &SchemaReport) -> String {
    let objects = clean(report.catalog.to_text().trim_end());
    let objects = if objects.is_empty() { "The schema is empty." } else { &objects };
    let after = report.at.as_ref().map(|at| format!("; after {at}")).unwrap_or_default();
    let about = line(&format!("{}: {}{after}", report.dir, report.summary));
    format!("{objects}\n\n{about}\n{}", notes(&report.notes))
}

/// Until it is written, all of it is SQL, so that it can be piped.
fn generated_down(report: &GenerateDownReport) -> String {
    let mark = if report.written { "" } else { "-- " };
    let sentences: Vec<String> =
        report.sentences().iter().map(|it| format!("{mark}{it}")).collect();
    format!("{}\n{}", clean(&report.sql), notes(&sentences)).trim_start().to_owned()
}

fn rules(report: &RulesReport) -> String {
    if let [RuleEntry { id, kind, severity, summary, docs }] = &report.rules[..] {
        let kind = kind.name();
        return format!("{BOLD}{id}{BOLD:#} ({kind}, {severity}): {summary}\n\n{}", docs.trim());
    }
    let width = report.rules.iter().map(|rule| rule.id.len()).max().unwrap_or_default();
    let mut text = String::new();
    for rules in report.rules.chunk_by(|a, b| a.kind == b.kind) {
        text += &format!("{BOLD}{}{BOLD:#}\n", rules[0].kind.name());
        for RuleEntry { id, severity, summary, .. } in rules {
            text += &format!("  {id:width$}  {severity:7}  {summary}\n");
        }
    }
    text + "\n`forewarn rules ID` describes one."
}
