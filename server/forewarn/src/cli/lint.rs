//! `lint`'s report for people at a terminal. Whatever a tool said is cleaned on its way.

use clap::builder::styling::Style;
use forewarn_base::Severity;
use forewarn_engine::commands::{LintReport, LinterRun, LinterStatus, ReportedFinding};

use super::terminal::{BOLD, DIM, ERROR, GOOD, WARNING, clean, line};
use super::text::notes;

/// Of a list of files, and of one finding's message.
const MOST_FILES: usize = 20;
const MOST_LINES: usize = 6;
const MOST_CHARACTERS: usize = 400;

pub fn render(report: &LintReport) -> String {
    let blocks = report.linters.iter().map(|it| block(report, it) + "\n");
    blocks.collect::<String>() + &summary(report)
}

/// A block without its findings.
pub fn head(linter: &LinterRun) -> String {
    let (style, mark) = look(Some(linter.status));
    let (title, outcome) = (line(&linter.title()), linter.outcome());
    let mut text =
        format!("{style}{mark}{style:#} {BOLD}{title}{BOLD:#}: {style}{outcome}{style:#}\n");
    text.extend(linter.commands.iter().map(|it| format!("  {DIM}$ {}{DIM:#}\n", line(it))));
    text.extend(linter.explanation().map(|it| format!("  {}\n", line(&it))));
    text.extend(linter.excerpt().iter().map(|it| format!("  {DIM}|{DIM:#} {}\n", line(it))));
    text
}

fn block(report: &LintReport, linter: &LinterRun) -> String {
    let (shown, more) = report.shown(linter);
    let width = shown.iter().map(|it| place(it).chars().count()).max().unwrap_or_default();
    let mut text = head(linter);
    text.extend(shown.iter().map(|it| finding(it, width)));
    if more > 0 {
        text += &format!("  {DIM}… and {more} more: `--show-all` lists them{DIM:#}\n");
    }
    text
}

fn place(finding: &ReportedFinding) -> String {
    format!("{}:{}:{}", line(&finding.path), finding.line, finding.column)
}

fn finding(finding: &ReportedFinding, width: usize) -> String {
    let style = match finding.severity {
        Severity::Error => ERROR,
        Severity::Warning => WARNING,
        Severity::Info | Severity::Hint => BOLD,
    };
    let message = clean(finding.message.trim());
    let mut lines = message.lines().map(|it| match it.char_indices().nth(MOST_CHARACTERS) {
        Some((at, _)) => format!("{}…", &it[..at]),
        None => it.to_owned(),
    });
    let (place, severity, first) = (place(finding), finding.severity.name(), lines.next());
    let mut text = format!("  {place:width$}  {style}{severity}{style:#}  ");
    text += &first.unwrap_or_default();
    if finding.linter.as_ref() != Some(&finding.rule) {
        text += &format!("  {DIM}{}{DIM:#}", line(&finding.rule));
    }
    text += "\n";
    text.extend(lines.by_ref().take(MOST_LINES).map(|it| format!("  {DIM}|{DIM:#} {it}\n")));
    text.extend(lines.next().map(|_| format!("  {DIM}| …{DIM:#}\n")));
    text
}

pub fn summary(report: &LintReport) -> String {
    let mut text = String::new();
    if let Some(fixed) = report.fixed.as_ref().filter(|it| !it.is_empty()) {
        text += &format!("{BOLD}Fixed{BOLD:#}\n{}\n", files(fixed));
    }
    if let Some(alarm) = report.alarm() {
        text += &format!("{ERROR}warning{ERROR:#}: {alarm}\n");
        text += &(files(&report.changed_during_check) + "\n");
    }
    if !report.linters.is_empty() {
        for (name, category) in report.summary.categories() {
            let (style, mark) = look(category.status);
            text += &format!("{style}{mark}{style:#} {name:6}  {}\n", category.words);
        }
        text += "\n";
    }
    text += &notes(&report.notes);
    text.extend(report.tip().map(|tip| format!("{DIM}tip: {tip}{DIM:#}\n")));
    format!("{text}{BOLD}{}{BOLD:#}\n", report.verdict())
}

fn files(paths: &[String]) -> String {
    let mut text: String =
        paths.iter().take(MOST_FILES).map(|it| format!("  {}\n", line(it))).collect();
    if paths.len() > MOST_FILES {
        let more = paths.len() - MOST_FILES;
        text += &format!("  {DIM}… and {more} more: `--format json` lists them{DIM:#}\n");
    }
    text
}

fn look(status: Option<LinterStatus>) -> (Style, char) {
    match status {
        Some(LinterStatus::Passed) => (GOOD, '✓'),
        Some(LinterStatus::Findings | LinterStatus::Crashed) => (ERROR, '✗'),
        Some(LinterStatus::Unavailable) => (WARNING, '!'),
        Some(LinterStatus::Skipped) | None => (DIM, '-'),
    }
}
