//! Starting a linter's programs, within bounds.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use forewarn_base::shell_word;
use forewarn_host::{
    Disk, Leftover, Process, absolute, cache_dir, find_program, keep_in_cache, own_search_path,
    real_path, relative,
};
use forewarn_lint::{Call, Linter, Output, Programs, Run, Trouble};
use forewarn_migrations::running::Secrets;

use super::faults::{self, OUTPUT_LIMIT};
use crate::digest::short_digest;
use crate::error::guard;
use crate::{Monitor, environment};

/// Set for a recipe or a configured command. One that calls `forewarn lint` is not started again.
pub(super) const IN_SCRIPT: &str = "FOREWARN_LINTING";

/// They make ruff write its report to a file, and ESLint add a table to its JSON.
const DIVERTING: &[&str] = &["RUFF_OUTPUT_FILE", "TIMING"];

pub(crate) struct Ran<T> {
    /// As they could be typed in the linter's folder.
    pub(crate) commands: Vec<String>,
    pub(crate) result: Result<T, Trouble>,
}

/// Lets `work` call the linter, on the disk as it is now. It holds none of the engine's locks.
/// A trouble's text is short, and has no secrets.
pub(crate) fn run<T>(
    linter: &Linter,
    monitor: &dyn Monitor,
    work: impl FnOnce(&Run<'_>) -> Result<T, Trouble>,
) -> Ran<T> {
    let launcher = Launcher { linter, monitor, commands: RefCell::default() };
    let result = guard(|| work(&Run::new(linter, &Disk::default(), &launcher)));
    let result = result.unwrap_or_else(|panic| {
        let how = "could not be read, because of a bug in Forewarn: please report it".into();
        Err(Trouble::Crashed { how, output: panic })
    });
    let result = result.map_err(|it| faults::shown(it, &environment::secrets()));
    // Only as they are written: a variable's value may also be a word of the command.
    let commands = launcher.commands.take().iter().map(|it| Secrets::default().mask(it)).collect();
    Ran { commands, result }
}

/// What a program printed, as short as a trouble's text and without secrets.
pub(crate) fn quoted(printed: &str) -> String {
    faults::clipped(printed, &environment::secrets())
}

/// Where a linter's program is, unless it names none. Nothing is started.
pub(crate) fn program_of(linter: &Linter) -> Result<Option<PathBuf>, Trouble> {
    let found =
        |name| find(name, &linter.dir, &linter.root).ok_or_else(|| faults::missing(linter, name));
    linter.tool.program().map(found).transpose()
}

fn find(name: &str, dir: &Path, root: &Path) -> Option<PathBuf> {
    match name.contains(std::path::is_separator) {
        true => Some(absolute(dir, Path::new(name))).filter(|it| it.exists()),
        false => find_program(&[name], dir, root),
    }
}

struct Launcher<'a> {
    linter: &'a Linter,
    monitor: &'a dyn Monitor,
    commands: RefCell<Vec<String>>,
}

impl Launcher<'_> {
    fn spelled(&self, call: &Call, program: Option<&Path>) -> String {
        let own = program.filter(|it| it.starts_with(&self.linter.root));
        let name = own.map_or(call.program.clone(), |it| relative(&self.linter.dir, it));
        let name = if own.is_some() && !name.contains('/') { format!("./{name}") } else { name };
        let env = call.env.iter().map(|(name, value)| format!("{name}={}", shell_word(value)));
        let words = [&name].into_iter().chain(&call.args).map(|it| shell_word(it));
        env.chain(words).collect::<Vec<String>>().join(" ")
    }

    fn env(&self, call: &Call, dir: &Path) -> Vec<(String, String)> {
        let mut env = call.env.clone();
        if call.is_script {
            env.extend(own_search_path(dir, &self.linter.root).map(|it| ("PATH".into(), it)));
            // A make that started us would pass on flags such as `-n` and `-i`.
            env.extend([(IN_SCRIPT.into(), "1".into()), ("MAKEFLAGS".into(), String::new())]);
        }
        env
    }
}

impl Programs for Launcher<'_> {
    fn run(&self, call: &Call) -> Result<Output, Trouble> {
        let dir = call.dir.as_ref().unwrap_or(&self.linter.dir);
        let program = find(&call.program, dir, &self.linter.root);
        if !call.is_probe {
            self.commands.borrow_mut().push(self.spelled(call, program.as_deref()));
        }
        let program = program.ok_or_else(|| faults::missing(self.linter, &call.program))?;
        let process = Process {
            env: self.env(call, dir),
            unset: if call.is_script { &[] } else { DIVERTING },
            stdin: call.stdin.as_deref().map(str::to_owned),
            timeout: Some(self.linter.timeout),
            output_limit: OUTPUT_LIMIT,
            merges_output: call.merges_output,
            ..Process::new(program, call.args.clone(), dir.clone())
        };
        let _leftover = call.leftover.as_deref().and_then(Leftover::expect);
        match process.collect(&|| self.monitor.is_cancelled()) {
            Ok(finished) => faults::output(self.linter, call, finished),
            Err(cause) => Err(faults::not_started(self.linter, &process, &cause)),
        }
    }

    fn cache_dir(&self) -> Result<PathBuf, Trouble> {
        let place = short_digest(&[self.linter.dir.as_os_str().as_encoded_bytes()]);
        cache_dir(&format!("{}-{place}", self.linter.name)).map_err(|cause| {
            Trouble::Unavailable(format!(
                "Its cache folder cannot be made: {cause}. Set XDG_CACHE_HOME."
            ))
        })
    }

    fn cache_file(&self, name: &str, text: &str) -> Result<PathBuf, Trouble> {
        let path = self.cache_dir()?.join(name);
        keep_in_cache(&path, text).map(|()| path).map_err(|cause| {
            Trouble::Unavailable(format!(
                "Its cache cannot be written: {cause}. Set XDG_CACHE_HOME."
            ))
        })
    }

    fn project_path(&self, path: &Path) -> PathBuf {
        let (root, path) = (&self.linter.root, absolute(&self.linter.dir, path));
        if path.starts_with(root) {
            return path;
        }
        real_path(&path).strip_prefix(real_path(root)).map_or(path, |rest| root.join(rest))
    }
}

#[cfg(test)]
mod tests {
    use forewarn_base::MemorySnapshot;

    use super::*;

    #[test]
    fn a_panic_in_a_parser_is_a_crash_of_that_linter() {
        let mut files = MemorySnapshot::default();
        files.insert("/app/ruff.toml", "");
        let linter = &forewarn_lint::detect(&files, Path::new("/app")).linters[0];
        let ran = run::<()>(linter, &crate::monitor::Unwatched, |_| panic!("out of range"));
        let Err(Trouble::Crashed { how, output }) = ran.result else { panic!("no crash") };
        assert!(how.contains("a bug in Forewarn") && output == "out of range");
    }
}
