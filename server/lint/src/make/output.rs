//! What a recipe printed, which may be the reports of several tools in several folders.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use forewarn_base::{Severity, TextRange};
use regex::Regex;

use super::Recipe;
use crate::printed::lines::Reader;
use crate::{Output, Problem, Run, Trouble, plain};

/// "Entering directory" and "Leaving directory", in any language.
static FOLDER: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"^\S*make(?:\.exe)?(?:\[\d+\])?\s?: [^*]*?['`"«„“]\s?((?:[A-Z]:)?/.*?)\s?['"»“”][^/'"]*$"#,
    )
});
static CD: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"^\(?cd\s+["']?([^"';&]+?)["']?\s*(?:&&|;)"#));
/// Make's own remarks have the shape of findings.
static REMARK: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r":\d+: (?:\*\*\* |recipe for target |warning: (?:overriding|ignoring old) )")
});
static MISSING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?m)([^\s:]+): (?:(?:[Cc]ommand )?not found|No such file or directory)\r?$")
});
static NOT_STARTED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?m)^\S*make\S*: \*\*\* .* 127\r?$"));

/// By custom a check that finds something exits with 1, and one that breaks with more.
static OBJECTED: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^\S*make\S*: \*\*\* .* 1\r?$"));
/// An uncaught exception of Python or Node.js exits with 1 too.
static STACK_TRACE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?m)^Traceback \(most recent call last\)|^    at .*:\d+:\d+\)?\r?$")
});

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

pub(super) fn read(
    run: &Run<'_>,
    recipe: &Recipe,
    output: &Output,
) -> Result<Vec<Problem>, Trouble> {
    let (text, has_failed) = (plain(&output.stdout), output.status != 0);
    let mut problems = findings(run, recipe, &text, has_failed);
    if !has_failed {
        problems.iter_mut().for_each(|it| it.severity = it.severity.min(Severity::Warning));
    } else if problems.is_empty() && (!OBJECTED.is_match(&text) || STACK_TRACE.is_match(&text)) {
        return Err(trouble(output));
    } else if NOT_STARTED.is_match(&text) || problems.iter().all(|it| it.severity < Severity::Error)
    {
        // These findings do not explain the failure, which must not get lost behind them.
        let makefile = run.source(&run.linter.reason.path);
        let goal = recipe.targets.first().map_or("", String::as_str);
        let line = makefile.text.lines().position(|it| it.split(':').next() == Some(goal));
        let range = line.map_or(TextRange::default(), |at| makefile.line(at + 1));
        let help = Some(match problems.is_empty() {
            true => text.trim().to_owned(),
            false => "Run it to see all that it prints.".into(),
        });
        problems.push(Problem {
            help,
            ..Problem::error(&makefile, range, format!("`make {goal}` failed"))
        });
    }
    Ok(problems)
}

fn trouble(output: &Output) -> Trouble {
    let text = plain(&output.stdout);
    match MISSING.captures_iter(&text).last().filter(|_| NOT_STARTED.is_match(&text)) {
        Some(found) => Trouble::Unavailable(format!(
            "Its recipe needs `{}`, which is not installed. Install it, or the project's \
             dependencies.",
            &found[1]
        )),
        None => output.failure(),
    }
}

fn findings(run: &Run<'_>, recipe: &Recipe, text: &str, has_failed: bool) -> Vec<Problem> {
    let top = &run.linter.dir;
    let mut of_steps: Vec<&PathBuf> =
        recipe.steps.iter().filter_map(|it| it.dir.as_ref()).collect();
    of_steps.dedup();
    // `gofmt -l` prints only names.
    let lists_files = has_failed && recipe.steps.iter().any(|it| it.calls(&["gofmt"]));
    let (mut entered, mut changed_to) = (Vec::<PathBuf>::new(), None::<PathBuf>);
    let (mut reader, mut problems) = (Reader::new(None, has_failed), Vec::new());
    for line in text.lines().filter(|it| !REMARK.is_match(it)) {
        if let Some(found) = FOLDER.captures(line) {
            let dir = PathBuf::from(&found[1]);
            match entered.iter().rposition(|it| *it == dir) {
                Some(at) => drop(entered.remove(at)),
                None => entered.push(dir),
            }
            changed_to = None;
            continue;
        }
        let current = entered.last().unwrap_or(top);
        if let Some(found) = CD.captures(line) {
            changed_to = Some(current.join(&found[1]));
        } else if recipe.lines.iter().any(|it| it == line) {
            changed_to = None;
        }
        // A silent recipe does not tell where it is, but only one folder is likely to have the file.
        let is_likely =
            |dir: &&PathBuf| of_steps.is_empty() || !entered.is_empty() || of_steps.contains(dir);
        let likely = [current].into_iter().filter(is_likely).chain(of_steps.iter().copied());
        let dirs = changed_to.iter().chain(likely).chain([current, top]);
        let find = |name: &str| {
            let source = dirs.clone().find_map(|dir| run.existing(dir, name));
            source.filter(|it| is_own(&it.path, top))
        };
        let listed = || {
            let source =
                Some(line).filter(|it| lists_files && it.ends_with(".go")).and_then(find)?;
            Some(Problem::unformatted_at(&source, source.line(1)))
        };
        problems.extend(reader.read(line, &find).or_else(listed));
    }
    let mut unformatted = HashSet::new();
    problems.retain(|it| {
        it.code.as_deref() != Some(Problem::UNFORMATTED)
            || unformatted.insert(it.source.path.clone())
    });
    problems
}

/// A warning from a tool's own code names a file too.
fn is_own(path: &Path, top: &Path) -> bool {
    let is_installed = |part| part == "site-packages" || part == "node_modules";
    path.strip_prefix(top).is_ok_and(|rest| !rest.iter().any(is_installed))
}
