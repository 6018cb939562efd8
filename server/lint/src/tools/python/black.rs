//! black.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use forewarn_base::{Snapshot, TextRange, with_line_ends_of};
use regex::{Captures, Regex};

use super::settings::Settings;
use super::{evidence, rewrite};
use crate::{
    Call, Category, Declaration, Output, Patch, Problem, Reach, Run, Source, Tool, Trouble, Unit,
};

/// Always a diff: the config may ask for one, and it must not be taken for the new text.
const CHECK: &[&str] = &["--check", "--diff", "--no-color"];
/// The status when some file could not be formatted.
const FAILED: i32 = 123;
/// What black skips unless the config has an `exclude`.
const DEFAULT_EXCLUDE: &str = r"/(\.(direnv|eggs|git|hg|nox|svn|tox|venv|vscode)|__pypackages__|_build|buck-out|build|dist|venv)/";

/// The wordings of a file that could not be formatted: the newer one for syntax, then the rest.
static FAILURES: LazyLock<[Regex; 2]> = LazyLock::new(|| {
    let at = r"(?<line>\d+):(?<column>\d+)";
    [
        format!(r"(?m)^error: (?<text>cannot parse[^:\n]*): (?<path>.+):{at}\r?$"),
        format!(r"(?m)^error: cannot format (?<path>.+?): (?<text>.+?)(?:: {at}:.*)?\r?$"),
    ]
    .map(|it| Regex::new(&it).expect("the pattern is valid"))
});

pub(super) struct Black;

impl Tool for Black {
    fn declaration(&self) -> &Declaration {
        &Declaration {
            name: "black",
            category: Category::Format,
            markers: evidence::MARKERS,
            extensions: &["py", "pyi"],
            version: &["black", "--version"],
            install: "run `pip install black` in the project's virtual environment",
            reads_buffers: true,
            fixes: true,
        }
    }

    fn recognise(&self, files: &dyn Snapshot, marker: &Path) -> Option<String> {
        evidence::formats_with_black(files, marker)
    }

    fn check(&self, run: &Run<'_>, _reach: &Reach) -> Result<Vec<Problem>, Trouble> {
        let output = usable(run.call(Call::new("black", CHECK).args(["."]))?)?;
        read(&output, |path| run.source(path))
    }

    fn format(&self, run: &Run<'_>, buffer: &Arc<Source>) -> Result<Option<String>, Trouble> {
        let settings = Settings::nearest(run.files, &run.linter.dir, "black");
        let (excluded, name) = (exclusions(settings.as_ref()), run.argument(&buffer.path));
        let args = ["--force-exclude", &excluded, "--stdin-filename", &name, "-"];
        let output = usable(run.call(Call::new("black", CHECK).args(args).reading(buffer))?)?;
        if output.status == FAILED && has_failures(&output) {
            return Ok(None);
        }
        // It repeats a file that is excluded.
        if output.status == 0 && (output.stdout.is_empty() || output.stdout == *buffer.text) {
            return Ok(None);
        }
        match Patch::split(&output.stdout).as_deref() {
            Some([patch]) => formatted(patch, buffer).map(Some).ok_or_else(|| output.nonsense()),
            Some([]) if output.stderr.contains("would reformat") => {
                Ok(Some(with_first_line_end(&buffer.text, &buffer.text)))
            }
            _ => Err(output.nonsense()),
        }
    }

    fn fix(&self, run: &Run<'_>, reach: &Reach) -> Result<(), Trouble> {
        rewrite(run, reach, &Call::new("black", &[]), |it| it.status == 0 || has_failures(it))
    }
}

fn usable(output: Output) -> Result<Output, Trouble> {
    match output.stderr.lines().find_map(|it| it.split_once("The required version")) {
        Some((_, rest)) => Err(Trouble::Unavailable(format!(
            "The required version{}. Install that version of black in the project's virtual \
             environment.",
            rest.trim_end_matches('!')
        ))),
        None => output.expecting(&[0, 1, FAILED]),
    }
}

fn has_failures(output: &Output) -> bool {
    FAILURES.iter().any(|it| it.is_match(&output.stderr))
}

/// A file on stdin is held only to `force-exclude`, so that is given the other patterns too.
fn exclusions(settings: Option<&Settings>) -> String {
    let pattern = |key: &str| settings?.text(key);
    let patterns = [
        pattern("exclude").or(Some(DEFAULT_EXCLUDE)),
        pattern("extend_exclude"),
        pattern("force_exclude"),
    ];
    // black reads a pattern of several lines in verbose mode.
    let group = |pattern: &str| match pattern.trim_start().strip_prefix("(?x)") {
        Some(rest) => format!("(?x:{rest}\n)"),
        None if pattern.contains('\n') => format!("(?x:{pattern}\n)"),
        None => format!("(?-x:{pattern})"),
    };
    let given = patterns.into_iter().flatten().filter(|it| !it.is_empty());
    given.map(group).reduce(|all, next| format!("{all}|{next}")).unwrap_or_else(|| "^$".into())
}

fn formatted(patch: &Patch<'_>, source: &Source) -> Option<String> {
    Some(with_first_line_end(&source.text, &patch.apply(&source.text)?))
}

/// black ends every line as the first one ends, which its diff does not show.
fn with_first_line_end(old: &str, new: &str) -> String {
    with_line_ends_of(old, &new.replace("\r\n", "\n"))
}

pub(super) fn read(
    output: &Output,
    source: impl Fn(&str) -> Arc<Source>,
) -> Result<Vec<Problem>, Trouble> {
    let whole_file = |path: &str| Problem::unformatted_at(&source(path), TextRange::new(0, 0));
    let named: Vec<&str> =
        output.stderr.lines().filter_map(|it| it.strip_prefix("would reformat ")).collect();
    let patches = match Patch::split(&output.stdout) {
        Some(patches) => patches,
        None if named.is_empty() => return Err(output.nonsense()),
        // The diff of a file whose lines end in a lone CR is one long line.
        None => Vec::new(),
    };
    let problem = |patch: &Patch<'_>| match patch.name.rsplit_once(":cell_") {
        Some((notebook, _)) => whole_file(notebook),
        None => {
            let source = source(patch.name);
            let fixable =
                formatted(patch, &source).and_then(|it| Problem::unformatted(&source, &it));
            fixable.unwrap_or_else(|| patch.problem(&source))
        }
    };
    let mut problems: Vec<Problem> =
        patches.iter().map(problem).chain(named.into_iter().map(whole_file)).collect();
    problems.sort_by(|one, other| one.source.path.cmp(&other.source.path));
    problems.dedup_by(|one, other| one.source.path == other.source.path);

    let failure = |found: Captures<'_>| {
        let source = source(&found["path"]);
        let number = |name: &str| found.name(name).and_then(|it| it.as_str().parse::<usize>().ok());
        let column = number("column").unwrap_or(0).saturating_add(1);
        let start = source.offset(number("line").unwrap_or(1), column, Unit::CodePoints);
        Problem::error(&source, source.word_at(start), &found["text"])
    };
    problems.extend(FAILURES.iter().flat_map(|it| it.captures_iter(&output.stderr)).map(failure));
    let has_died =
        output.stderr.contains("Traceback (most recent call last)") && !has_failures(output);
    if has_died || problems.is_empty() && output.status != 0 {
        return Err(output.failure());
    }
    Ok(problems)
}
