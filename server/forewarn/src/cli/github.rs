//! Findings as GitHub Actions workflow commands, which show as annotations on a pull request.

use forewarn_base::Severity;
use forewarn_engine::Rendered;
use forewarn_engine::commands::{
    CheckReport, LintReport, LinterRun, LinterStatus, ReportedFinding, ReviewReport, Verdict,
};

use super::terminal::clean;
use super::{lint, text};

pub fn annotations(report: &CheckReport) -> String {
    let findings: String = report.findings.iter().map(annotation).collect();
    findings + &log(&text::summary(report))
}

pub fn annotations_of_review(report: &ReviewReport) -> String {
    let findings: String = report.findings.iter().map(annotation).collect();
    let factors = escape(&report.deciding_factors.join("\n"));
    let blocked =
        (report.verdict == Verdict::Blocked).then(|| format!("::error title=BLOCKED::{factors}\n"));
    findings + &blocked.unwrap_or_default() + &log(&clean(&report.text()))
}

pub fn annotations_of_report(report: &Rendered) -> String {
    let findings: String = report.findings.0.iter().map(annotation).collect();
    findings + &log(&clean(&report.text))
}

pub fn annotations_of_linters(report: &LintReport) -> String {
    let mut text: String = report.findings.iter().map(annotation).collect();
    text.extend(report.linters.iter().filter_map(trouble));
    text.extend(report.alarm().map(|it| format!("::warning::{}\n", escape(&it))));
    let heads: String = report.linters.iter().map(lint::head).collect();
    text + &log(&(heads + &lint::summary(report)))
}

/// The runner obeys a line that starts with `::` or holds `##[`, and a folder may have any name.
fn log(text: &str) -> String {
    let text = text.replace("##[", "## [");
    text.lines().filter(|it| !it.is_empty()).map(|it| format!("forewarn: {it}\n")).collect()
}

fn trouble(linter: &LinterRun) -> Option<String> {
    let level = match linter.status {
        LinterStatus::Crashed => "error",
        LinterStatus::Unavailable => "warning",
        _ => return None,
    };
    let title = property(&format!("{}: {}", linter.title(), linter.outcome()));
    Some(format!("::{level} title={title}::{}\n", escape(&linter.explanation()?)))
}

fn annotation(finding: &ReportedFinding) -> String {
    let ReportedFinding { line, column, end_line, end_column, .. } = finding;
    let level = match finding.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Info | Severity::Hint => "notice",
    };
    let (file, rule) = (property(&finding.path), property(&finding.full_rule()));
    // GitHub takes columns only within one line.
    let columns = if line == end_line {
        format!(",col={column},endColumn={end_column}")
    } else {
        String::new()
    };
    let message = escape(&finding.full_message());
    format!(
        "::{level} file={file},line={line},endLine={end_line}{columns},title={rule}::{message}\n"
    )
}

fn property(text: &str) -> String {
    escape(text).replace(':', "%3A").replace(',', "%2C")
}

fn escape(text: &str) -> String {
    clean(text).replace('%', "%25").replace('\n', "%0A")
}
