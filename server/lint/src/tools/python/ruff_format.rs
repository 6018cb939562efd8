//! `ruff format`.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use forewarn_base::{Snapshot, TextRange};
use regex::{Captures, Regex};

use super::{evidence, notebook, rewrite, ruff_report};
use crate::{
    Call, Category, Declaration, Output, Patch, Problem, Reach, Run, Source, Tool, Trouble, Unit,
};

/// A source that does not parse. A config that does not is a "Cause:" instead.
static UNREADABLE: LazyLock<Regex> = LazyLock::new(|| {
    let place = r"(?<path>.+?)(?::(?:cell )?(?<cell>\d+))??(?::(?<line>\d+):(?<column>\d+))?";
    Regex::new(&format!(r"(?m)^error: Failed to (?:parse|read|format) {place}: (?<text>.+)$"))
        .expect("the pattern is valid")
});

pub(super) struct RuffFormat;

impl Tool for RuffFormat {
    fn declaration(&self) -> &Declaration {
        &Declaration {
            name: "ruff-format",
            category: Category::Format,
            markers: evidence::MARKERS,
            extensions: &["py", "pyi"],
            version: &["ruff", "--version"],
            install: "run `pip install ruff` in the project's virtual environment",
            reads_buffers: true,
            fixes: true,
        }
    }

    fn recognise(&self, files: &dyn Snapshot, marker: &Path) -> Option<String> {
        evidence::formats_with_ruff(files, marker)
    }

    fn check(&self, run: &Run<'_>, _reach: &Reach) -> Result<Vec<Problem>, Trouble> {
        let source = |path: &str| run.source(path);
        let output = run.call(command().args(["--check", "--output-format=json", "."]))?;
        // Older versions refuse the flag, or ignore it outside their preview mode.
        if output.stderr.contains("--output-format") && !output.stdout.starts_with('[') {
            return read_diff(&run.call(command().args(["--diff", "."]))?, source);
        }
        let problems = ruff_report::read(&output.expecting(&[0, 1, 2])?, source, false)?;
        Ok(problems.into_iter().map(in_our_words).collect())
    }

    fn format(&self, run: &Run<'_>, buffer: &Arc<Source>) -> Result<Option<String>, Trouble> {
        let name = run.argument(&buffer.path);
        let output = run.call(command().args(["--stdin-filename", &name, "-"]).reading(buffer))?;
        if output.status == 2 && UNREADABLE.is_match(&output.stderr) {
            return Ok(None);
        }
        // Older versions print nothing for a file that is excluded.
        Ok(Some(output.expecting(&[0])?.stdout).filter(|it| !it.is_empty()))
    }

    fn fix(&self, run: &Run<'_>, reach: &Reach) -> Result<(), Trouble> {
        rewrite(run, reach, &command(), |it| it.status == 0 || UNREADABLE.is_match(&it.stderr))
    }
}

fn command() -> Call {
    Call::new("ruff", &["format", "--no-cache", "--force-exclude"]).env("NO_COLOR", "1")
}

/// ruff gives one edit, from the first change to the last.
fn in_our_words(problem: Problem) -> Problem {
    if problem.code.as_deref() != Some(Problem::UNFORMATTED) {
        return problem;
    }
    let source = &problem.source;
    let edits = problem.fixes.first().map_or(&[][..], |it| &it.edits);
    let fixable = match edits {
        [edit] => {
            let TextRange { start, end } = edit.location.range;
            let new = [&source.text[..start], &edit.text, &source.text[end..]].concat();
            Problem::unformatted(source, &new)
        }
        _ => None,
    };
    fixable.unwrap_or_else(|| Problem::unformatted_at(source, source.word_at(problem.range.start)))
}

pub(super) fn read_diff(
    output: &Output,
    source: impl Fn(&str) -> Arc<Source>,
) -> Result<Vec<Problem>, Trouble> {
    let whole_file = |name: &str| {
        let path = name.rsplit_once(":cell ").map_or(name, |(notebook, _)| notebook);
        Problem::unformatted_at(&source(path), TextRange::new(0, 0))
    };
    let problem = |patch: &Patch<'_>| match patch.name.contains(":cell ") {
        true => whole_file(patch.name),
        false => patch.problem(&source(patch.name)),
    };
    let names = output.stdout.lines().filter_map(|it| it.strip_prefix("+++ "));
    let mut problems: Vec<Problem> = match Patch::split(&output.stdout) {
        Some(patches) => patches.iter().map(problem).collect(),
        // ruff also ends a line of its diff at a lone CR, which spoils the counts.
        None if output.stdout.starts_with("--- ") => names.map(whole_file).collect(),
        None => return Err(output.nonsense()),
    };
    problems.dedup_by(|one, other| one.source.path == other.source.path);
    let unreadable = |found: Captures<'_>| {
        let source = source(&found["path"]);
        let number = |name: &str| found.name(name).and_then(|it| it.as_str().parse().ok());
        let (line, column) = (number("line").unwrap_or(1), number("column").unwrap_or(1));
        let start = match number("cell") {
            Some(cell) => notebook::offset(&source.text, cell, line, column).unwrap_or(0),
            None => source.offset(line, column, Unit::CodePoints),
        };
        Problem::error(&source, source.word_at(start), found["text"].trim_end())
    };
    problems.extend(UNREADABLE.captures_iter(&output.stderr).map(unreadable));
    if problems.is_empty() && output.status != 0 {
        return Err(output.failure());
    }
    Ok(problems)
}
