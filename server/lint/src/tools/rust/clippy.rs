//! `cargo clippy`.

use std::collections::HashSet;
use std::path::Path;

use forewarn_base::{Severity, Snapshot};
use serde::Deserialize;

use super::cargo::{self, Metadata};
use super::diagnostic::{Diagnostic, Places};
use crate::{Category, Declaration, Output, Problem, Reach, Run, Tool, Trouble};

const FAILED: i32 = 101;
const FIX: &[&str] = &["--fix", "--allow-dirty", "--allow-staged", "--allow-no-vcs"];

/// How Cargo's error starts when it cannot get as far as the code, and the way out.
const OBSTACLES: &[(&[&str], &str)] = &[
    (
        &["the lock file", "cannot update the lock file"],
        "Cargo.lock is out of date, and a check does not rewrite it. Run `cargo check`.",
    ),
    (
        &["failed to download", "failed to get `", "no matching package named"],
        "The dependencies could not be fetched. Run `cargo fetch`.",
    ),
];

pub(super) struct Clippy;

impl Tool for Clippy {
    fn declaration(&self) -> &Declaration {
        &Declaration {
            name: "clippy",
            category: Category::Lint,
            markers: &["Cargo.toml"],
            extensions: &["rs"],
            version: &["cargo", "clippy", "--version"],
            install: "get Rust from https://rustup.rs and run `rustup component add clippy`",
            reads_buffers: false,
            fixes: true,
        }
    }

    fn recognise(&self, files: &dyn Snapshot, marker: &Path) -> Option<String> {
        cargo::recognise(files, marker)
    }

    fn owner<'a>(&self, files: &dyn Snapshot, marker: &'a Path) -> Option<&'a Path> {
        cargo::owner(files, marker)
    }

    fn check(&self, run: &Run<'_>, reach: &Reach) -> Result<Vec<Problem>, Trouble> {
        let metadata = Metadata::of(run)?;
        let Some(output) = start(run, &metadata, reach, &[])? else { return Ok(Vec::new()) };
        let places = Places {
            source: &|path| run.source(metadata.workspace_root.join(path)),
            dir: &run.linter.dir,
        };
        read(&output, &places)
    }

    fn fix(&self, run: &Run<'_>, reach: &Reach) -> Result<(), Trouble> {
        let output = start(run, &Metadata::of(run)?, reach, FIX)?;
        output.map_or(Ok(()), |it| it.expecting(&[0, FAILED]).map(drop))
    }

    fn version(&self, run: &Run<'_>) -> Result<Option<String>, Trouble> {
        cargo::version(run, "clippy")
    }
}

fn start(
    run: &Run<'_>,
    metadata: &Metadata,
    reach: &Reach,
    more: &[&str],
) -> Result<Option<Output>, Trouble> {
    let Some(mut packages) = metadata.selection(reach) else { return Ok(None) };
    if packages.is_empty() {
        packages.push("--workspace".into());
    }
    let lock = metadata.workspace_root.join("Cargo.lock");
    let call = cargo::call("cargo", &["clippy"])
        .args(more.iter().copied())
        .args(packages)
        .args(["--all-targets", "--message-format=json", "--color=never"])
        .args(run.files.exists(&lock).then_some("--locked"))
        .without_leaving(&lock);
    let mut output = run.call(call.clone().args(["--keep-going"]))?;
    // Cargo has had the flag since 1.74.
    if output.stdout.is_empty() && output.stderr.contains("--keep-going") {
        output = run.call(call)?;
    }
    let output = cargo::installed(run, output)?;
    let cause = output.stderr.lines().find_map(|it| it.strip_prefix("error: ")).unwrap_or_default();
    match OBSTACLES.iter().find(|(starts, _)| starts.iter().any(|it| cause.starts_with(it))) {
        Some((_, way_out)) => Err(Trouble::Unavailable(format!("{way_out} Cargo says: {cause}"))),
        None => Ok(Some(output)),
    }
}

#[derive(Deserialize)]
struct Event {
    reason: String,
    manifest_path: Option<String>,
    message: Option<Diagnostic>,
}

fn read(output: &Output, places: &Places<'_>) -> Result<Vec<Problem>, Trouble> {
    // Macros and build scripts may print lines of their own.
    let events = output.stdout.lines().filter(|it| it.starts_with("{\"reason\":"));
    let events: Vec<Event> = events
        .map(serde_json::from_str)
        .collect::<Result<_, _>>()
        .map_err(|_| output.nonsense())?;
    let failure = || {
        let errors = events.iter().filter_map(|it| it.message.as_ref()?.error_text());
        Output { status: output.status, stdout: errors.collect(), stderr: output.stderr.clone() }
            .failure()
    };
    if !events.iter().any(|it| it.reason == "build-finished") {
        return Err(if output.status == 0 { output.nonsense() } else { failure() });
    }
    let mut problems = Vec::new();
    for event in &events {
        let Some(message) = &event.message else { continue };
        if message.is_crash() {
            return Err(failure());
        }
        problems.extend(
            message.problem(places, event.manifest_path.as_deref().unwrap_or("Cargo.toml")),
        );
    }
    // Code is compiled once alone and once with its tests.
    let mut seen = HashSet::new();
    problems.retain(|it| {
        let related: Vec<_> =
            it.related.iter().map(|it| (it.location.path.clone(), it.location.range)).collect();
        seen.insert((
            it.source.path.clone(),
            it.range,
            it.code.clone(),
            it.message.clone(),
            related,
        ))
    });
    let is_own_error =
        |it: &Problem| it.severity == Severity::Error && it.source.path.starts_with(places.dir);
    let is_explained =
        output.status == 0 || output.status == FAILED && problems.iter().any(is_own_error);
    if !is_explained || output.stderr.contains("error: failed to run custom build command") {
        return Err(failure());
    }
    Ok(problems)
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::Source;

    const FINISHED: &str = r#"{"reason":"build-finished","success":true}"#;

    fn read_from(status: i32, lines: &[&str]) -> Result<Vec<Problem>, Trouble> {
        let source = |path: &str| Arc::new(Source::new(&Path::new("/p").join(path), "ab".into()));
        let output = Output { status, stdout: lines.join("\n"), stderr: String::new() };
        read(&output, &Places { source: &source, dir: Path::new("/p") })
    }

    fn message(level: &str, text: &str, file: &str) -> String {
        let span =
            format!(r#"{{"file_name":"{file}","byte_start":0,"byte_end":1,"is_primary":true}}"#);
        let spans = if file.is_empty() { "" } else { &span };
        format!(
            r#"{{"reason":"compiler-message","message":{{"level":"{level}","message":"{text}","spans":[{spans}],"children":[]}}}}"#
        )
    }

    #[test]
    fn a_message_counts_once_and_a_tally_never() {
        let (error, tally) = (
            message("error", "bad", "a.rs"),
            message("error", "aborting due to 1 previous error", ""),
        );
        let found = read_from(FAILED, &[&error, "a macro's own line", &error, &tally, FINISHED]);
        assert_eq!(found.unwrap().len(), 1);
    }

    #[test]
    fn a_failure_that_is_not_in_the_projects_code_is_a_crash() {
        for line in [
            message("warning", "unused", "a.rs"),
            message("error", "bad", "/registry/dependency.rs"),
            message("error", "linker `cc` not found", ""),
            message("error", "error reading Clippy's configuration file: x", "clippy.toml"),
        ] {
            assert!(read_from(FAILED, &[&line, FINISHED]).is_err(), "{line}");
        }
        assert!(read_from(0, &["hello"]).is_err());
    }
}
