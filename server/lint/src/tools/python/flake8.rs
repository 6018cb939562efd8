//! flake8.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use forewarn_base::{Snapshot, TextRange};
use globset::Glob;
use regex::{Captures, Regex};

use super::settings::Settings;
use super::{evidence, folders, importing};
use crate::{
    Call, Category, Declaration, Output, Problem, Reach, Run, Source, Tool, Trouble, Unit,
};

/// The config may ask for another format, or for a file.
const CHECK: &[&str] = &["--format=default", "--no-show-source", "--output-file="];
/// The plugins that read tokens or lines. The others read the syntax tree, which counts bytes.
const COUNT_CODE_POINTS: &[&str] = &["C81", "E", "ISC001", "ISC002", "Q", "T10", "W"];

static LINE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?<path>.+?):(?<line>\d+):(?<column>-?\d+): (?<code>\S+) ?(?<text>.*)$")
        .expect("the pattern is valid")
});

pub(super) struct Flake8;

impl Tool for Flake8 {
    fn declaration(&self) -> &Declaration {
        &Declaration {
            name: "flake8",
            category: Category::Lint,
            markers: evidence::MARKERS,
            extensions: &["py"],
            version: &["flake8", "--version"],
            install: "run `pip install flake8` in the project's virtual environment",
            reads_buffers: true,
            fixes: false,
        }
    }

    fn recognise(&self, files: &dyn Snapshot, marker: &Path) -> Option<String> {
        evidence::uses(files, marker, "flake8")
    }

    fn check(&self, run: &Run<'_>, _reach: &Reach) -> Result<Vec<Problem>, Trouble> {
        let settings = Settings::nearest(run.files, &run.linter.dir, "flake8");
        let foreign = folders::foreign(run);
        let mut call = command(run, settings.as_ref())?;
        if !foreign.is_empty() {
            // The flag replaces the config's list.
            let own = settings.iter().flat_map(|settings| {
                let patterns = settings.list("extend_exclude").into_iter();
                patterns.map(|it| seen_from(&run.linter.dir, settings.dir(), it))
            });
            let patterns: Vec<String> =
                own.chain(foreign.iter().map(|it| pattern(run, it))).collect();
            call = call.args([format!("--extend-exclude={}", patterns.join(","))]);
        }
        read(&run.call(call.args(["."]))?, |path| run.source(path))
    }

    fn check_buffer(&self, run: &Run<'_>, buffer: &Arc<Source>) -> Result<Vec<Problem>, Trouble> {
        let settings = Settings::nearest(run.files, &run.linter.dir, "flake8");
        if settings.as_ref().is_some_and(|it| excludes(it, &buffer.path)) {
            return Ok(Vec::new());
        }
        let name = run.argument(&buffer.path);
        let call = command(run, settings.as_ref())?.args(["--stdin-display-name", &name, "-"]);
        read(&run.call(call.reading(buffer))?, |_| buffer.clone())
    }
}

fn command(run: &Run<'_>, settings: Option<&Settings>) -> Result<Call, Trouble> {
    let call = importing("flake8", CHECK);
    if settings.is_none_or(|it| it.get("quiet").is_none()) {
        return Ok(call);
    }
    // No flag undoes `quiet`, which hides the findings.
    let loud = run.programs.cache_file("loud.cfg", "[flake8]\nquiet = 0\n")?;
    Ok(call.args([format!("--append-config={}", loud.display())]))
}

/// A pattern with a slash is relative to its config, but on the command line to the current folder.
fn seen_from(dir: &Path, config_dir: &Path, pattern: &str) -> String {
    let depth = dir.strip_prefix(config_dir).map_or(0, |it| it.iter().count());
    let is_relative = pattern.contains('/') && !pattern.starts_with('/');
    format!("{}{pattern}", "../".repeat(if is_relative { depth } else { 0 }))
}

/// A pattern for one folder. flake8 splits at spaces and commas, and takes the path of the current
/// folder as part of a relative pattern, so that one with brackets in it would match nothing.
fn pattern(run: &Run<'_>, folder: &str) -> String {
    let dir = run.linter.dir.to_string_lossy();
    let anchored = match run.linter.dir.file_name().filter(|_| dir.contains('[')) {
        Some(name) => format!("/*{}/{folder}", name.to_string_lossy()),
        None => format!("./{folder}"),
    };
    anchored.replace(|it: char| it.is_whitespace() || matches!(it, ',' | '['), "?")
}

/// For stdin flake8 tries its patterns on the file alone, and not on the folders above it.
fn excludes(settings: &Settings, path: &Path) -> bool {
    let inside = path.strip_prefix(settings.dir()).unwrap_or(path);
    let patterns = [settings.list("exclude"), settings.list("extend_exclude")].concat();
    patterns.into_iter().any(|pattern| {
        let bare = pattern.trim_start_matches("./").trim_end_matches('/');
        Glob::new(bare).map(|it| it.compile_matcher()).is_ok_and(|glob| {
            let is_named = !pattern.contains('/') && inside.iter().any(|it| glob.is_match(it));
            is_named || inside.ancestors().any(|it| glob.is_match(it))
        })
    })
}

pub(super) fn read(
    output: &Output,
    source: impl Fn(&str) -> Arc<Source>,
) -> Result<Vec<Problem>, Trouble> {
    if !matches!(output.status, 0 | 1) || output.stderr.contains("Traceback (most recent call") {
        return Err(output.failure());
    }
    let found = output.stdout.lines().filter_map(|line| LINE.captures(line));
    let problems: Vec<Problem> = found.map(|it| problem(&it, &source(&it["path"]))).collect();
    // `count` and `benchmark` add lines that start with a number.
    let is_figure =
        |line: &str| line.is_empty() || line.starts_with(|it: char| it.is_ascii_digit());
    match output.status {
        _ if !problems.is_empty() => Ok(problems),
        0 if output.stdout.lines().all(is_figure) => Ok(problems),
        0 => Err(output.nonsense()),
        _ => Err(output.failure()),
    }
}

fn problem(found: &Captures<'_>, source: &Arc<Source>) -> Problem {
    let number = |name: &str| found[name].parse::<usize>().unwrap_or(1);
    let (code, line) = (&found["code"], number("line"));
    // Python counts a syntax error's column from 1, and flake8 adds another.
    let column = number("column").saturating_sub(usize::from(code == "E999"));
    let family = code.trim_end_matches(|it: char| it.is_ascii_digit());
    let is_of = |start: &&str| code.starts_with(start) && start.starts_with(family);
    let unit = if COUNT_CODE_POINTS.iter().any(is_of) { Unit::CodePoints } else { Unit::Bytes };
    let start = source.offset(line, column, unit);
    let range = match code {
        "E501" | "F401" | "W291" | "W293" | "W505" => TextRange::new(start, source.line(line).end),
        _ => source.word_at(start),
    };
    let url = match family {
        _ if code == "E999" || family == "F" => {
            Some("https://flake8.pycqa.org/en/latest/user/error-codes.html")
        }
        "E" | "W" => Some("https://pycodestyle.pycqa.org/en/latest/intro.html#error-codes"),
        _ => None,
    };
    let problem = Problem::error(source, range, &found["text"]);
    Problem { code: Some(code.into()), url: url.map(Into::into), ..problem }
}
