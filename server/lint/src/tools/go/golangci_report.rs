//! The JSON that golangci-lint prints.

use std::collections::HashSet;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use forewarn_base::Severity;
use serde::Deserialize;

use super::module;
use super::printed::{self, Sources};
use crate::{Output, Problem, Trouble};

const NO_GO_FILES: i32 = 5;

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Report {
    #[serde(deserialize_with = "Option::deserialize")]
    issues: Option<Vec<Issue>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Issue {
    from_linter: String,
    text: String,
    #[serde(default)]
    severity: String,
    pos: Position,
    suggested_fixes: Option<Vec<Suggestion>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Position {
    filename: String,
    line: usize,
    column: usize,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Suggestion {
    message: String,
    text_edits: Option<Vec<Replacement>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Replacement {
    pos: usize,
    end: usize,
    /// In Base64.
    new_text: Option<String>,
}

/// Paths in the report and in the compiler's messages start from different folders.
pub(super) fn read(
    output: &Output,
    reported: Sources<'_>,
    compiled: Sources<'_>,
) -> Result<Vec<Problem>, Trouble> {
    if output.status != 0
        && let Some(obstacle) = module::obstacle(&output.stderr)
    {
        return Err(obstacle);
    }
    match output.status {
        0 | 1 => {}
        NO_GO_FILES => return Ok(Vec::new()),
        _ if output.stderr.contains("used to build golangci-lint is lower") => {
            let cause = "It was built with an older Go than the module needs. Install a newer one.";
            return Err(Trouble::Unavailable(cause.into()));
        }
        _ => return Err(output.failure()),
    }
    // Version 1 may print statistics after it.
    let report = output.stdout.lines().find_map(|it| serde_json::from_str::<Report>(it).ok());
    let issues = report.ok_or_else(|| output.nonsense())?.issues.unwrap_or_default();
    if output.status != 0 && issues.is_empty() {
        return Err(output.failure());
    }
    let mut problems = Vec::new();
    for issue in issues {
        let mut errors = Vec::new();
        if issue.from_linter == "typecheck" {
            module::obstacle(&issue.text).map_or(Ok(()), Err)?;
            // All that the compiler said of a package comes as one issue, on its first line.
            if issue.text.starts_with(": # ") {
                errors = printed::errors(&issue.text, compiled);
            }
        }
        if errors.is_empty() {
            problems.push(problem(issue, reported));
        }
        problems
            .extend(errors.into_iter().map(|it| Problem { code: Some("typecheck".into()), ..it }));
    }
    let mut seen = HashSet::new();
    problems.retain(|it| it.code.as_deref() != Some("typecheck") || seen.insert(it.identity()));
    Ok(problems)
}

fn problem(issue: Issue, sources: Sources<'_>) -> Problem {
    let source = sources(&issue.pos.filename);
    let edit = |it: Replacement| {
        let text = BASE64_STANDARD.decode(it.new_text.unwrap_or_default()).ok()?;
        Some((it.pos, it.end.max(it.pos), String::from_utf8(text).ok()?))
    };
    let fix = |(rank, it): (usize, Suggestion)| {
        let edits: Vec<_> = it.text_edits?.into_iter().map(edit).collect::<Option<_>>()?;
        printed::fix(&source, rank, &it.message, edits)
    };
    let page = match issue.from_linter.as_str() {
        "typecheck" => "welcome/faq/#why-do-you-have-typecheck-errors".into(),
        name @ ("gci" | "gofmt" | "gofumpt" | "goimports" | "golines" | "swaggo") => {
            format!("formatters/configuration/#{name}")
        }
        name => format!("linters/configuration/#{name}"),
    };
    Problem {
        severity: match issue.severity.to_lowercase().as_str() {
            "warning" | "warn" | "medium" | "minor" => Severity::Warning,
            "info" | "notice" | "note" | "low" => Severity::Info,
            _ => Severity::Error,
        },
        url: Some(format!("https://golangci-lint.run/docs/{page}")),
        code: Some(issue.from_linter),
        fixes: issue.suggested_fixes.into_iter().flatten().enumerate().filter_map(fix).collect(),
        ..Problem::error(
            &source,
            printed::range(&source, issue.pos.line, issue.pos.column),
            issue.text,
        )
    }
}

#[cfg(test)]
mod tests {
    use super::super::printed::tests::holding;
    use super::*;

    const TEXT: &str = "package a\r\n\r\nvar _ = \"😀\" + missing\r\n";

    fn read_from(status: i32, stdout: &str) -> Result<Vec<Problem>, Trouble> {
        let output = Output { status, stdout: stdout.into(), stderr: String::new() };
        read(&output, &holding(TEXT), &holding(TEXT))
    }

    #[test]
    fn the_compilers_errors_move_from_the_first_line_to_their_own() {
        let report = r#"{"Issues":[{"FromLinter":"typecheck","Text":": # a\n./a.go:3:18: undefined: missing","Pos":{"Filename":"a.go","Line":1,"Column":0}}]}"#;
        let [found] = &read_from(1, report).unwrap()[..] else { panic!("not one") };
        assert_eq!((&TEXT[found.range], &*found.message), ("missing", "undefined: missing"));
    }

    #[test]
    fn only_an_empty_report_or_no_files_is_a_pass() {
        for (status, stdout) in [(0, "{\"Issues\":null}\n0 issues.\n"), (NO_GO_FILES, "")] {
            assert!(read_from(status, stdout).unwrap().is_empty());
        }
        for (status, stdout) in [(0, "{}"), (0, ""), (1, "{\"Issues\":[]}"), (7, "{\"Issues\":[]}")]
        {
            assert!(read_from(status, stdout).is_err(), "{status} {stdout}");
        }
    }
}
