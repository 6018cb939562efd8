//! The TypeScript compiler, as a type checker.

mod config;
mod report;

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use forewarn_base::{Related, Severity, Snapshot, TextRange};

use self::config::Config;
use self::report::{Diagnostic, Place};
use super::install;
use super::lines::Lines;
use super::manifest::Manifest;
use crate::{Call, Category, Declaration, Output, Problem, Reach, Run, Source, Tool, Trouble};

const EXTENSIONS: &[&str] = &["ts", "tsx", "mts", "cts", "js", "jsx", "mjs", "cjs", "vue"];

const REFERENCES_SCRIPT: &str = include_str!("references.js");
/// The script's exit status when the project has no TypeScript that it can load.
const NO_API: i32 = 3;

/// Switches of the config that print more than the report, or conflict with `--noEmit`.
const SWITCHED_OFF: &[&str] = &[
    "diagnostics",
    "emitDeclarationOnly",
    "explainFiles",
    "extendedDiagnostics",
    "listEmittedFiles",
    "listFiles",
    "traceResolution",
];

const NO_FILES: &[&str] = &["TS18002", "TS18003"];
const NOT_FOUND: &[&str] = &["TS2307", "TS2688", "TS2792", "TS2875", "TS2882", "TS6053"];
const NOT_BUILT: &str = "TS6305";

pub(super) struct Tsc;

impl Tool for Tsc {
    fn declaration(&self) -> &Declaration {
        &Declaration {
            name: "tsc",
            category: Category::Types,
            markers: &[config::NAME],
            extensions: EXTENSIONS,
            version: &["tsc", "--version"],
            install: "run `npm install --save-dev typescript`",
            reads_buffers: false,
            fixes: false,
        }
    }

    fn recognise(&self, files: &dyn Snapshot, marker: &Path) -> Option<String> {
        config::recognise(files, marker)
    }

    fn version(&self, run: &Run<'_>) -> Result<Option<String>, Trouble> {
        install::version(run, compiler(run)?)
    }

    fn check(&self, run: &Run<'_>, _reach: &Reach) -> Result<Vec<Problem>, Trouble> {
        let dir = &run.linter.dir;
        let is_ours = |path: &Path| config::owner(run.files, path).is_some_and(|it| it == dir);
        let projects =
            Config::read(run.files, &dir.join(config::NAME)).projects(run.files, is_ours);
        let mut problems = Vec::new();
        for (number, project) in projects.iter().enumerate() {
            let found = read(run, compile(run, project, number)?)?;
            problems.extend(found.into_iter().filter_map(|it| problem(run, it)));
        }
        // Projects may share files.
        let mut seen = HashSet::new();
        problems.retain(|it| seen.insert(it.identity()));
        Ok(problems)
    }
}

/// Only vue-tsc can read a Vue project's components.
fn is_vue(run: &Run<'_>) -> bool {
    Manifest::around(run.files, &run.linter.dir).iter().any(|it| it.wants("vue-tsc").is_some())
}

fn compiler(run: &Run<'_>) -> Result<Call, Trouble> {
    let (program, package) =
        if is_vue(run) { ("vue-tsc", "vue-tsc") } else { ("tsc", "typescript") };
    install::program(run, program, package)
}

fn compile(run: &Run<'_>, project: &Config, number: usize) -> Result<Output, Trouble> {
    let (start, path) = (compiler(run)?, run.argument(&project.path));
    if !project.references().is_empty() && !is_vue(run) {
        let script = Call::new("node", &["--input-type=commonjs", "-", &path]);
        let output = run.call(Call { stdin: Some(REFERENCES_SCRIPT.into()), ..script })?;
        if output.status != NO_API {
            return Ok(output);
        }
    }
    // An incremental project writes its build state even under `--noEmit`.
    let cache = run.programs.cache_dir()?;
    let cached = |name: &str| cache.join(format!("{number}.{name}")).to_string_lossy().into_owned();
    let mut call = start.args(["--project", &path, "--noEmit", "--pretty"]);
    call = call.args(["--incremental", "--tsBuildInfoFile", &cached("tsbuildinfo")]);
    for option in SWITCHED_OFF.iter().filter(|it| project.sets(it)) {
        call = call.args([&format!("--{option}"), "false"]);
    }
    if project.sets("generateTrace") {
        call = call.args(["--generateTrace", &cached("trace")]);
    }
    run.call(call)
}

fn read(run: &Run<'_>, output: Output) -> Result<Vec<Diagnostic>, Trouble> {
    let output = Output { stdout: report::without_colour(&output.stdout), ..output };
    let output = output.expecting(&[0, 1, 2])?;
    let mut found = report::read(&output.stdout);
    if found.is_empty() && (output.status != 0 || !output.stdout.trim().is_empty()) {
        return Err(output.nonsense());
    }
    found.retain(|it| !NO_FILES.contains(&&*it.code));
    let not_found = found.iter().filter(|it| NOT_FOUND.contains(&&*it.code));
    let complaints: Vec<&str> = not_found.map(|it| it.remark.text.as_str()).collect();
    install::blame_missing_package(run, &complaints.join(" "))?;
    if found.iter().any(|it| it.code == NOT_BUILT) {
        let text = "A project that it references is not built. Build it with `tsc --build`.";
        return Err(Trouble::Unavailable(text.into()));
    }
    // After a fault in its config, tsc may not look at the types at all.
    if found.iter().any(is_about_the_config) {
        return Err(output.failure());
    }
    Ok(found)
}

fn is_about_the_config(diagnostic: &Diagnostic) -> bool {
    diagnostic.remark.place.as_ref().is_none_or(|place| {
        let name = place.path.rsplit('/').next().unwrap_or_default();
        let is_option_error =
            diagnostic.code.starts_with("TS5") || diagnostic.code.starts_with("TS6");
        name.ends_with(".json") && (name.contains("tsconfig") || is_option_error)
    })
}

fn problem(run: &Run<'_>, diagnostic: Diagnostic) -> Option<Problem> {
    let (source, range) = locate(run, &diagnostic.remark.place?);
    let note = |it: report::Remark| {
        let (source, range) = locate(run, &it.place?);
        Some(Related { location: source.location(range), message: it.text })
    };
    let problem = Problem {
        code: Some(diagnostic.code),
        severity: if diagnostic.is_error { Severity::Error } else { Severity::Warning },
        related: diagnostic.notes.into_iter().filter_map(note).collect(),
        ..Problem::error(&source, range, diagnostic.remark.text)
    };
    let is_elsewhere = !source.path.starts_with(&run.linter.dir);
    if !is_elsewhere || config::owner(run.files, &source.path).is_some() {
        return Some(problem);
    }
    // No other run would report a fault in a shared file that has no project of its own.
    let marker = run.source(config::NAME);
    let origin = Related { location: source.location(range), message: "the fault is here".into() };
    let related = [origin].into_iter().chain(problem.related).collect();
    Some(Problem { range: marker.line(1), source: marker, related, ..problem })
}

fn locate(run: &Run<'_>, place: &Place) -> (Arc<Source>, TextRange) {
    let source = run.source(&place.path);
    let lines = Lines::new(&source.text);
    let offset = |(line, column)| lines.offset(line, column);
    let start = offset(place.start);
    let end = place.end.map(offset).filter(|end| *end > start);
    let range = end.map_or_else(|| source.word_at(start), |end| TextRange::new(start, end));
    (source, range)
}
