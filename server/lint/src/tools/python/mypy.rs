//! mypy.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use forewarn_base::{Severity, Snapshot};

use super::folders::{self, installed, is_installed};
use super::mypy_report::{Message, messages};
use super::settings::{Settings, upwards};
use super::{evidence, importing};
use crate::{Call, Category, Declaration, Output, Problem, Reach, Run, Tool, Trouble};

/// Whatever the config says: one line a finding, all of them, and nothing installed or written.
const CHECK: &[&str] = &[
    "--show-error-end",
    "--show-column-numbers",
    "--show-error-codes",
    "--hide-error-context",
    "--no-pretty",
    "--no-color-output",
    "--error-summary",
    "--soft-error-limit=-1",
    "--no-install-types",
    "--interactive",
    "--junit-xml=",
];
/// The status when mypy stopped before it had checked everything.
const STOPPED: i32 = 2;
/// How often the sources are split to part modules of the same name.
const MOST_SPLITS: usize = 20;

pub(super) struct Mypy;

/// One run's share of the sources.
#[derive(Clone, Default)]
struct Part {
    /// Nothing if the config says what to check.
    target: Option<String>,
    excluded: Vec<String>,
    has_explicit_bases: bool,
}

impl Tool for Mypy {
    fn declaration(&self) -> &Declaration {
        &Declaration {
            name: "mypy",
            category: Category::Types,
            markers: evidence::MARKERS,
            extensions: &["py", "pyi"],
            version: &["mypy", "--version"],
            install: "run `pip install mypy` in the project's virtual environment",
            reads_buffers: false,
            fixes: false,
        }
    }

    fn recognise(&self, files: &dyn Snapshot, marker: &Path) -> Option<String> {
        evidence::uses(files, marker, "mypy")
    }

    fn check(&self, run: &Run<'_>, reach: &Reach) -> Result<Vec<Problem>, Trouble> {
        let settings = Settings::nearest(run.files, &run.linter.dir, "mypy");
        let checker = Checker { run, reach, settings, cache: run.programs.cache_dir()? };
        let mut waiting = vec![checker.whole()];
        let (mut problems, mut splits) = (Vec::new(), 0);
        while let Some(part) = waiting.pop() {
            let output = checker.call(&part)?;
            match part.retries(&output).filter(|_| splits < MOST_SPLITS) {
                Some(parts) => {
                    waiting.extend(parts);
                    splits += 1;
                }
                None => problems.extend(checker.read(&part, &output)?),
            }
        }
        if splits > 0 {
            // Several parts may import one module.
            let mut seen = HashSet::new();
            problems.retain(|it| seen.insert((it.source.location(it.range), it.message.clone())));
        }
        Ok(problems)
    }
}

struct Checker<'a> {
    run: &'a Run<'a>,
    reach: &'a Reach,
    settings: Option<Settings>,
    cache: PathBuf,
}

impl Checker<'_> {
    fn whole(&self) -> Part {
        let own = self.settings.as_ref().filter(|it| it.dir() == self.run.linter.dir);
        if own.is_some_and(|it| it.keys().any(|it| matches!(it, "files" | "packages" | "modules")))
        {
            return Part::default();
        }
        let mut excluded = folders::foreign(self.run);
        // mypy skips these by itself.
        excluded.retain(|it| !it.split('/').any(|it| it.starts_with('.') || it == "node_modules"));
        Part { target: Some(".".into()), excluded, has_explicit_bases: false }
    }

    /// The cache repeats the errors of a module that has moved, under its old path.
    fn call(&self, part: &Part) -> Result<Output, Trouble> {
        let call = self.command(part, "native");
        let output = self.run.call(call.clone())?;
        let is_gone = |it: &Message| !self.run.files.exists(&self.run.source(&it.file).path);
        if messages(&output.stdout).iter().any(is_gone) {
            return self.run.call(call.args(["--no-incremental"]));
        }
        Ok(output)
    }

    /// A change of parser empties a cache, and one that two parts share mixes up their modules.
    fn command(&self, part: &Part, parser: &str) -> Call {
        let cache =
            Path::new(parser).join(part.target.as_deref().unwrap_or(".configured")).join(".mypy");
        let cache: PathBuf = cache.components().collect();
        let in_cache =
            |flag: &str, name: &str| format!("--{flag}={}", self.cache.join(name).display());
        let keys = self.settings.iter().flat_map(Settings::keys);
        let reports = keys.filter(|it| it.ends_with("_report")).map(|it| it.replace('_', "-"));
        let exclusion = |path: &String| format!("--exclude=^{}(/|$)", regex::escape(path));
        importing("mypy", CHECK)
            .args([in_cache("cache-dir", &cache.to_string_lossy())])
            .args(reports.map(|it| in_cache(&it, &it)))
            .args(self.interpreter().map(|it| format!("--python-executable={it}")))
            .args(part.has_explicit_bases.then_some("--explicit-package-bases"))
            .args(part.excluded.iter().map(exclusion))
            .args(part.target.clone())
    }

    /// A mypy from outside the project's environment would find none of the packages in it.
    fn interpreter(&self) -> Option<String> {
        let Run { files, linter, .. } = *self.run;
        let is_set = |it: &str| matches!(it, "python_executable" | "no_site_packages");
        if self.settings.iter().flat_map(Settings::keys).any(is_set) {
            return None;
        }
        let mut levels =
            upwards(files, &linter.dir).into_iter().filter(|it| it.starts_with(&linter.root));
        let (dir, python) = levels.find_map(|dir| Some((dir, installed(files, dir, "python")?)))?;
        (!is_installed(files, dir, "mypy")).then(|| self.run.argument(&python))
    }

    fn read(&self, part: &Part, output: &Output) -> Result<Vec<Problem>, Trouble> {
        if output.status == STOPPED && output.stderr.contains("There are no .py[i] files in") {
            return Ok(Vec::new());
        }
        let mut problems = self.complaints(output)?;
        let mut found = messages(&output.stdout);
        let has_stopped = output.status == STOPPED;
        if has_stopped {
            found.extend(messages(&output.stderr));
        }
        let is_fault = |it: &Message| {
            // What stopped it must be seen, or the rest would pass unchecked.
            let is_seen = || it.is_in_source() && self.reach.holds(&self.run.source(&it.file).path);
            it.is_error() && (!has_stopped || is_seen())
        };
        let is_blank = output.stdout.trim().is_empty();
        match output.status {
            _ if output.stderr.contains("INTERNAL ERROR") => return Err(output.failure()),
            0 | 1 if !found.is_empty() => {}
            0 if is_blank || output.stdout.contains("Success: no issues") => {}
            0 => return Err(output.nonsense()),
            STOPPED if found.iter().any(is_fault) => {}
            _ => return Err(missing_plugin(&found).unwrap_or_else(|| output.failure())),
        }
        if !has_stopped {
            self.correct_columns(part, &mut found)?;
        }
        let problem = |it: Message| {
            let source = self.run.source(&it.file);
            it.problem(&source, has_stopped)
        };
        problems.extend(found.into_iter().map(problem));
        Ok(problems)
    }

    /// mypy goes on without a setting that it cannot read, and without all of a broken config.
    fn complaints(&self, output: &Output) -> Result<Vec<Problem>, Trouble> {
        let Some(settings) = &self.settings else { return Ok(Vec::new()) };
        let name = settings.path.file_name().unwrap_or_default().to_string_lossy();
        let start = format!("{name}: ");
        let said = output
            .stderr
            .lines()
            .filter_map(|it| it.trim_start_matches("../").strip_prefix(&start));
        let problem = |text: &str| {
            if !text.starts_with('[') {
                let how = format!("could not read {name}");
                return Err(Trouble::Crashed { how, output: output.stderr.trim().into() });
            }
            let source = self.run.source(&settings.path);
            Ok(Problem {
                severity: Severity::Warning,
                ..Problem::error(&source, source.line(1), text)
            })
        };
        said.filter(|it| !it.starts_with("note: ") && !it.starts_with("error: "))
            .map(problem)
            .collect()
    }

    /// The native parser, the default since 2.0, gives columns after non-ASCII text that cannot be
    /// mapped back. The other parser's are right, but it reads no syntax newer than its Python, so
    /// it is asked only for places.
    fn correct_columns(&self, part: &Part, found: &mut [Message]) -> Result<(), Trouble> {
        let is_doubtful = |it: &Message| it.follows_wide_text(&self.run.source(&it.file));
        if !found.iter().any(is_doubtful) {
            return Ok(());
        }
        let call = self.command(part, "python").args(["--no-native-parser", "--num-workers=0"]);
        let output = self.run.call(call.probe())?;
        if output.stderr.contains("unrecognized arguments") {
            return Ok(());
        }
        let mut exact = messages(&output.stdout);
        for message in found {
            let was_doubtful = is_doubtful(message);
            if !message.place_as_in(&mut exact) && was_doubtful {
                message.forget_columns();
            }
        }
        Ok(())
    }
}

fn missing_plugin(found: &[Message]) -> Option<Trouble> {
    let is_missing = |it: &&Message| {
        it.message.starts_with("Error importing plugin") && it.message.contains("No module named")
    };
    Some(Trouble::Unavailable(format!(
        "{}. Install mypy and the project's dependencies in its virtual environment.",
        found.iter().find(is_missing)?.message
    )))
}

impl Part {
    /// The runs to make instead, if mypy could not name the modules in a target of our choosing.
    fn retries(&self, output: &Output) -> Option<Vec<Self>> {
        self.target.as_ref().filter(|_| output.status == STOPPED)?;
        let said = format!("{}\n{}", output.stdout, output.stderr);
        let is_misnamed = ["Source file found twice", "is not a valid Python package name"];
        if !self.has_explicit_bases && is_misnamed.iter().any(|it| said.contains(it)) {
            return Some(vec![Self { has_explicit_bases: true, ..self.clone() }]);
        }
        let clash =
            messages(&said).into_iter().find(|it| it.message.starts_with("Duplicate module"))?;
        let other = clash.message.split_once("(also at \"")?.1.trim_end_matches("\")");
        let parts = |path: &str| -> Vec<String> {
            path.split(['/', '\\']).filter(|it| *it != ".").map(Into::into).collect()
        };
        let (one, other) = (parts(&clash.file), parts(other));
        let shared = one.iter().zip(&other).take_while(|(a, b)| a == b).count();
        // A folder is split off rather than a file beside the others.
        let moved = if one.len() > shared + 1 { one } else { other }.get(..=shared)?.join("/");
        let mut rest = self.clone();
        rest.excluded.push(moved.clone());
        Some(vec![Self { target: Some(format!("./{moved}")), ..self.clone() }, rest])
    }
}
