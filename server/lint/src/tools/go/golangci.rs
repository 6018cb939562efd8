//! `golangci-lint`, versions 1 and 2.

use std::collections::HashSet;
use std::path::Path;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use forewarn_base::{Severity, Snapshot};
use serde::Deserialize;

use super::golangci_config::Config;
use super::module;
use super::printed::{self, Sources};
use crate::{Call, Category, Declaration, Output, Problem, Reach, Run, Tool, Trouble};

const PROGRAM: &str = "golangci-lint";
/// No caps, and no failure because another copy is running.
const RUN: &[&str] = &[
    "run",
    "--max-issues-per-linter=0",
    "--max-same-issues=0",
    "--uniq-by-line=false",
    "--issues-exit-code=1",
    "--allow-parallel-runners",
];
const FORMATS: &[&str] =
    &["text", "tab", "html", "checkstyle", "code-climate", "junit-xml", "teamcity", "sarif"];
const NO_GO_FILES: i32 = 5;

pub(super) struct Golangci;

impl Tool for Golangci {
    fn declaration(&self) -> &Declaration {
        &Declaration {
            name: PROGRAM,
            category: Category::Lint,
            markers: &[".golangci.*", "go.mod"],
            extensions: &["go"],
            version: &[PROGRAM, "--version"],
            install: "follow https://golangci-lint.run/docs/welcome/install/",
            reads_buffers: false,
            fixes: true,
        }
    }

    /// It loads one module at a time, so a config above several gives each a run.
    fn recognise(&self, files: &dyn Snapshot, marker: &Path) -> Option<String> {
        let dir = marker.parent()?;
        let config = Config::around(files, dir)?;
        if marker.ends_with("go.mod") {
            let up = dir.ancestors().position(|it| config.path.parent() == Some(it))?;
            let name = config.path.file_name()?.to_string_lossy();
            return Some(format!("is under `{}{name}`", "../".repeat(up)));
        }
        let module =
            module::upwards(files, dir).into_iter().find(|it| files.exists(&it.join("go.mod")))?;
        // A run from the top of the module would not read a config in one of its folders.
        let is_used = module == dir || Config::around(files, module).is_none();
        (config.path == marker && is_used).then(|| "is there".into())
    }

    fn stands_in_for(&self) -> Option<&str> {
        Some("go-vet")
    }

    fn can_stand_in(&self, run: &Run<'_>) -> bool {
        let config = Config::around(run.files, &run.linter.dir).filter(Config::enables_vet);
        config.is_some_and(|it| usable_version(run, Some(&it)).is_ok())
    }

    fn check(&self, run: &Run<'_>, reach: &Reach) -> Result<Vec<Problem>, Trouble> {
        start(run, reach, "--fix=false")
    }

    fn fix(&self, run: &Run<'_>, reach: &Reach) -> Result<(), Trouble> {
        start(run, reach, "--fix").map(drop)
    }
}

/// The installed version, if it can read the config.
fn usable_version(run: &Run<'_>, config: Option<&Config>) -> Result<String, Trouble> {
    let output = run.call(Call::new(PROGRAM, &["--version"]).probe())?.expecting(&[0])?;
    let word = output.stdout.split_whitespace().skip_while(|it| *it != "version").nth(1);
    let version = word.ok_or_else(|| output.nonsense())?.trim_start_matches('v');
    let way_out = match config.and_then(Config::major) {
        Some(2) if version.starts_with("1.") => "version 2. Install that",
        Some(1) if version.starts_with("2.") => {
            "version 1. Install that, or run `golangci-lint migrate`"
        }
        _ => return Ok(version.into()),
    };
    Err(Trouble::Unavailable(format!(
        "Version {version} is installed, but the config is for {way_out}."
    )))
}

fn start(run: &Run<'_>, reach: &Reach, fix: &str) -> Result<Vec<Problem>, Trouble> {
    let dir = &run.linter.dir;
    let config = Config::around(run.files, dir);
    let setting = |section, key| config.as_ref().map_or("", |it| it.text(section, key));
    let version = usable_version(run, config.as_ref())?;
    let is_first = version.starts_with("1.");

    let mut call = Call::new(PROGRAM, RUN).args([fix]);
    if is_first {
        // Its default is one minute.
        call = call.args(["--out-format=json", "--timeout=1h"]);
    } else {
        let named =
            config.iter().flat_map(Config::formats).filter(|it| FORMATS.contains(&it.as_str()));
        call = call.args(["--output.json.path=stdout", "--show-stats=false"]);
        call = call.args(named.map(|it| format!("--output.{it}.path=")));
        call = call.args((!version.starts_with("2.0.")).then_some("--path-mode=abs"));
    }
    if setting("run", "modules-download-mode") == "mod" {
        call = call.args(["--modules-download-mode=readonly"]);
    }
    // Its shared cache answers with the paths of any other checkout that had the same code.
    call = call.env("GOLANGCI_LINT_CACHE", &run.programs.cache_dir()?.to_string_lossy());
    let output = module::load(run, call.args(module::patterns(run, reach)))?;

    // Versions without `--path-mode` print what the config asks for.
    let base = match (setting("run", "relative-path-mode"), is_first) {
        ("cfg", _) | ("", false) => config.as_ref().and_then(|it| it.path.parent()),
        ("gitroot", _) => module::upwards(run.files, dir).pop(),
        _ => None,
    };
    let reported = |printed: &str| {
        let path = Path::new(printed);
        let plain = path.strip_prefix(setting("output", "path-prefix")).ok();
        run.source(base.unwrap_or(dir).join(plain.filter(|_| path.is_relative()).unwrap_or(path)))
    };
    let problems = read(&output, &reported, &|path| run.source(path))?;
    // An error in another module is dropped later, yet it kept this one from being checked.
    if !problems.is_empty() && !problems.iter().any(|it| it.source.path.starts_with(dir)) {
        return Err(output.failure());
    }
    Ok(problems)
}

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
fn read(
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
    problems.retain(|it| {
        it.code.as_deref() != Some("typecheck")
            || seen.insert((it.source.path.clone(), it.range, it.message.clone()))
    });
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
