//! Findings as SARIF 2.1.0, for code scanning.

use std::collections::BTreeMap;

use forewarn_base::Severity;
use forewarn_engine::Rendered;
use forewarn_engine::commands::{
    CheckReport, LintReport, LinterRun, LinterStatus, Note, ReportedFinding, ReviewReport,
    RuleEntry, RulesReport,
};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

const NOT_IN_URIS: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub fn log(report: &CheckReport) -> Value {
    let histories =
        report.coverage.histories.iter().map(|it| format!("{}: {}", it.dir, it.summary));
    let notices = histories.chain(report.coverage.notes.iter().cloned());
    own_run(&report.findings, notices, !report.coverage.hit_bug)
}

pub fn log_of_review(report: &ReviewReport) -> Value {
    let notices = report.deciding_factors.iter().chain(&report.notes).cloned();
    let mut log = own_run(&report.findings, notices, !report.hit_bug);
    log["runs"][0]["properties"] = json!({"verdict": report.verdict});
    log
}

pub fn log_of_report(report: &Rendered) -> Value {
    let (findings, notes) = &report.findings;
    own_run(findings, notes.iter().map(|it| format!("Not checked: {it}")), true)
}

fn own_run(
    findings: &[ReportedFinding],
    notices: impl Iterator<Item = String>,
    is_complete: bool,
) -> Value {
    let mut rules = RulesReport::defaults().rules;
    rules.retain(|rule| findings.iter().any(|finding| finding.rule == rule.id));
    let notices = notices.map(|text| json!({"level": "note", "message": message(&text)}));
    run(rules.iter().map(rule).collect(), findings, notices.collect(), is_complete)
}

/// One run, as code scanning takes one from each upload. A rule's id starts with its linter's name.
pub fn log_of_linters(report: &LintReport) -> Value {
    let urls: BTreeMap<String, &Option<String>> =
        report.findings.iter().map(|it| (it.full_rule(), &it.url)).collect();
    let rule = |(id, url): (String, &Option<String>)| match url {
        Some(url) => json!({"id": id, "helpUri": url}),
        None => json!({"id": id}),
    };
    let notice = |level, text: &str| json!({"level": level, "message": message(text)});
    let of_linter = |linter: &LinterRun| {
        let level = match linter.status {
            LinterStatus::Crashed => "error",
            LinterStatus::Unavailable => "warning",
            _ => "note",
        };
        let head = format!("{}: {}", linter.title(), linter.outcome());
        let lines = [vec![head], Vec::from_iter(linter.explanation()), linter.excerpt()];
        notice(level, &lines.concat().join("\n"))
    };
    let notices = report.linters.iter().map(of_linter);
    let notices = notices.chain(report.alarm().map(|it| notice("warning", &it)));
    let notices = notices.chain(report.notes.iter().map(|it| notice("note", it))).collect();
    run(urls.into_iter().map(rule).collect(), &report.findings, notices, report.is_complete())
}

fn run(rules: Value, findings: &[ReportedFinding], notices: Value, is_complete: bool) -> Value {
    json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "Forewarn",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": rules,
            }},
            "invocations": [{
                "executionSuccessful": is_complete,
                "toolExecutionNotifications": notices,
            }],
            "columnKind": "unicodeCodePoints",
            "results": Value::from_iter(findings.iter().map(result)),
        }],
    })
}

fn rule(rule: &RuleEntry) -> Value {
    json!({
        "id": rule.id,
        "shortDescription": {"text": rule.summary},
        "help": {"text": rule.docs, "markdown": rule.docs},
        "properties": {"tags": [rule.kind]},
    })
}

fn result(finding: &ReportedFinding) -> Value {
    let region = json!({
        "startLine": finding.line,
        "startColumn": finding.column,
        "endLine": finding.end_line,
        "endColumn": finding.end_column,
    });
    json!({
        "ruleId": finding.full_rule(),
        "level": match finding.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Info | Severity::Hint => "note",
        },
        "message": message(&finding.full_message()),
        "locations": [{"physicalLocation": place(&finding.path, region)}],
        "relatedLocations": Value::from_iter(finding.related.iter().enumerate().map(related)),
    })
}

fn related((id, note): (usize, &Note)) -> Value {
    let region = json!({"startLine": note.line, "startColumn": note.column});
    json!({"id": id, "physicalLocation": place(&note.path, region), "message": message(&note.message)})
}

fn place(path: &str, region: Value) -> Value {
    let uri = utf8_percent_encode(path, NOT_IN_URIS).to_string();
    json!({"artifactLocation": {"uri": uri}, "region": region})
}

/// In a SARIF message, `[text](target)` is a link.
fn message(text: &str) -> Value {
    json!({"text": text.replace("](", "] (")})
}
