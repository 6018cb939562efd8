//! A command that the config adds.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use globset::{GlobBuilder, GlobMatcher};

use crate::printed::lines::Reader;
use crate::printed::sarif::Log;
use crate::{
    Call, Category, Declaration, Output, Problem, Reach, Run, Source, Tool, Trouble, Unit, plain,
};

/// In a command's words: one run for each file.
pub const ONE_FILE: &str = "{file}";
/// As one of a command's words: as many files as a command line holds.
pub const ALL_FILES: &str = "{files}";
const MOST_ARGUMENT_BYTES: usize = if cfg!(windows) { 6_000 } else { 100_000 };
/// What tools call the text on their input.
const STDIN_NAMES: [&str; 6] = ["-", "stdin", "<stdin>", "(stdin)", "/dev/stdin", "<text>"];

/// One `[[lint.commands]]` entry.
#[derive(Clone, Debug)]
pub struct Command {
    pub name: String,
    /// The config's folder, where it runs.
    pub dir: PathBuf,
    pub check: Vec<String>,
    /// Empty if it has none.
    pub fix: Vec<String>,
    /// Without any, it covers every file.
    pub files: Vec<Pattern>,
    pub reads_stdin: bool,
    pub category: Category,
    pub unit: Option<Unit>,
}

/// A glob as in `.gitignore`: without a slash, it fits a name at any depth.
#[derive(Clone, Debug)]
pub struct Pattern {
    glob: GlobMatcher,
    excludes: bool,
}

impl std::str::FromStr for Pattern {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let body = text.strip_prefix('!').unwrap_or(text).trim_end_matches('/');
        let glob = match body.contains('/') {
            true => body.trim_start_matches("./").trim_start_matches('/').to_owned(),
            false => format!("**/{body}"),
        };
        let glob = GlobBuilder::new(&glob).literal_separator(true).build();
        let glob = glob.map_err(|cause| format!("`{text}` is not a glob: {}", cause.kind()))?;
        Ok(Self { glob: glob.compile_matcher(), excludes: text.starts_with('!') })
    }
}

pub(crate) struct Custom {
    command: Command,
    declaration: Declaration,
}

impl Custom {
    pub(crate) fn new(command: Command) -> Self {
        let declaration = Declaration {
            name: "command",
            category: command.category,
            markers: &[],
            extensions: &[],
            // Nothing tells how to ask it, and only `lint` may run what a config names.
            version: &[],
            install: "follow its own manual, or else correct `command` in forewarn.toml",
            reads_buffers: command.reads_stdin,
            fixes: !command.fix.is_empty(),
        };
        Self { command, declaration }
    }

    fn paths(&self, run: &Run<'_>, reach: &Reach) -> Vec<PathBuf> {
        let mut paths = run.files.files_under(&self.command.dir);
        paths.retain(|it| self.covers(it) && reach.holds(it));
        paths
    }

    /// `input` is the text that it was given.
    fn read(
        &self,
        run: &Run<'_>,
        output: &Output,
        input: Option<&Arc<Source>>,
    ) -> Result<Vec<Problem>, Trouble> {
        let as_input = |name: &str| {
            input.filter(|it| STDIN_NAMES.contains(&name) || run.path(name) == *it.path).cloned()
        };
        let (problems, is_explained) = if let Some(log) = Log::within(&output.stdout) {
            if log.tells_of_failure() && !log.has_results() {
                return Err(output.crash("reported that it could not do its job".into()));
            }
            let open = |name: Option<&str>| match name {
                Some(name) => as_input(name).unwrap_or_else(|| run.source(name)),
                None => input.cloned().unwrap_or_else(|| run.source(&run.linter.reason.path)),
            };
            (log.problems(self.command.unit, &open), log.has_results())
        } else {
            let find =
                |name: &str| as_input(name).or_else(|| run.existing(&self.command.dir, name));
            let unit = self.command.unit.unwrap_or(Unit::CodePoints);
            let mut reader = Reader::new(Some(unit), output.status != 0);
            let streams = [plain(&output.stdout), plain(&output.stderr)];
            let lines = streams.iter().flat_map(|it| it.lines());
            let problems: Vec<Problem> = lines.filter_map(|it| reader.read(it, &find)).collect();
            if problems.is_empty() && is_other_report(&streams[0]) {
                return Err(output.nonsense());
            }
            (problems, false)
        };
        // What lies outside the project is dropped later, and must not leave a pass behind.
        let is_inside = |it: &Problem| it.source.path.starts_with(&run.linter.dir);
        match problems.iter().any(is_inside) {
            // That is how a shell tells of a signal.
            _ if matches!(output.status, 129..=143) => Err(output.failure()),
            false if !problems.is_empty() => {
                Err(output.crash("named only files outside its folder".into()))
            }
            false if output.status != 0 && !is_explained => Err(output.crash(format!(
                "exited with status {} and no readable report: it must print SARIF or \
                 `file:line:column: message`",
                output.status
            ))),
            _ => Ok(problems),
        }
    }
}

/// "All checks passed" is a pass. Findings in a form that we cannot read are not.
fn is_other_report(stdout: &str) -> bool {
    let text = stdout.trim();
    let is_list = text.strip_prefix('[').is_some_and(|it| it.trim_start().starts_with('{'));
    let is_place = |line: &str| {
        let parts: Vec<&str> = line.splitn(4, ':').collect();
        matches!(parts[..], [file, line, column, _]
            if file.contains('.') && [line, column].iter().all(|it| it.parse::<u32>().is_ok()))
    };
    is_list
        || text.starts_with(['{', '<']) && text != "{}"
        || text.contains(['\0', char::REPLACEMENT_CHARACTER])
        || text.lines().any(is_place)
}

fn call(words: &[String], names: &[String]) -> Call {
    let filled = |word: &String| match names {
        _ if word == ALL_FILES => names.to_vec(),
        [name] => vec![word.replace(ONE_FILE, name)],
        _ => vec![word.clone()],
    };
    let mut words = words.iter().flat_map(filled);
    Call::new(&words.next().unwrap_or_default(), &[]).args(words).script()
}

/// Whether a command is told which files to work on.
pub fn names_files(words: &[String]) -> bool {
    words.iter().any(|it| it == ALL_FILES || it.contains(ONE_FILE))
}

fn calls(run: &Run<'_>, words: &[String], paths: &[PathBuf]) -> Vec<Call> {
    let names: Vec<String> = paths.iter().map(|it| run.argument(it)).collect();
    let size = if words.iter().any(|it| it.contains(ONE_FILE)) {
        1
    } else if names_files(words) {
        MOST_ARGUMENT_BYTES / names.iter().map(|it| it.len() + 1).max().unwrap_or(1)
    } else {
        names.len()
    };
    names.chunks(size.max(1)).map(|names| call(words, names)).collect()
}

impl Tool for Custom {
    fn declaration(&self) -> &Declaration {
        &self.declaration
    }

    fn name(&self) -> &str {
        &self.command.name
    }

    fn program(&self) -> Option<&str> {
        self.command.check.first().map(String::as_str)
    }

    fn covers(&self, path: &Path) -> bool {
        let Ok(path) = path.strip_prefix(&self.command.dir) else { return false };
        let patterns = &self.command.files;
        let last = patterns.iter().rfind(|it| path.ancestors().any(|up| it.glob.is_match(up)));
        last.map_or(patterns.iter().all(|it| it.excludes), |it| !it.excludes)
    }

    fn check(&self, run: &Run<'_>, reach: &Reach) -> Result<Vec<Problem>, Trouble> {
        let (paths, mut problems) = (self.paths(run, reach), Vec::new());
        if self.command.reads_stdin {
            for path in paths {
                if let Err(cause) = run.files.text(&path) {
                    let how = format!("could not be given `{}`: {cause}", run.argument(&path));
                    return Err(Trouble::Crashed { how, output: String::new() });
                }
                problems.extend(self.check_buffer(run, &run.source(path))?);
            }
            return Ok(problems);
        }
        for call in calls(run, &self.command.check, &paths) {
            problems.extend(self.read(run, &run.call(call)?, None)?);
        }
        Ok(problems)
    }

    fn can_format(&self) -> bool {
        false
    }

    fn check_buffer(&self, run: &Run<'_>, buffer: &Arc<Source>) -> Result<Vec<Problem>, Trouble> {
        let call = call(&self.command.check, &[run.argument(&buffer.path)]).reading(buffer);
        self.read(run, &run.call(call)?, Some(buffer))
    }

    fn fix(&self, run: &Run<'_>, reach: &Reach) -> Result<(), Trouble> {
        let words = &self.command.fix;
        // One that takes no files cannot be kept to a part of its folder.
        if words.is_empty() || !names_files(words) && !reach.holds(&self.command.dir) {
            return Ok(());
        }
        let calls = calls(run, words, &self.paths(run, reach));
        calls.into_iter().try_for_each(|call| run.call(call)?.expecting(&[0, 1]).map(drop))
    }
}
