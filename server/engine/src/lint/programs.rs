//! Starting a linter's programs, within bounds.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use forewarn_base::shell_word;
use forewarn_host::{
    Disk, Ending, Leftover, Process, absolute, cache_dir, find_program, real_path, relative,
};
use forewarn_lint::{Call, Linter, Output, Programs, Run, Trouble};

use crate::Monitor;
use crate::digest::short_digest;

const OUTPUT_LIMIT: usize = 64 << 20;

pub(crate) struct Ran<T> {
    /// As they could be typed in the linter's folder.
    pub(crate) commands: Vec<String>,
    pub(crate) result: Result<T, Trouble>,
}

/// Lets `work` call the linter, on the disk as it is now. It holds none of the engine's locks.
pub(crate) fn run<T>(
    linter: &Linter,
    monitor: &dyn Monitor,
    work: impl FnOnce(&Run<'_>) -> Result<T, Trouble>,
) -> Ran<T> {
    let launcher = Launcher { linter, monitor, commands: RefCell::default() };
    let result = work(&Run::new(linter, &Disk::default(), &launcher));
    Ran { commands: launcher.commands.into_inner(), result }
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
        let env = call.env.iter().map(|(name, value)| format!("{name}={}", shell_word(value)));
        let words = [&name].into_iter().chain(&call.args).map(|it| shell_word(it));
        env.chain(words).collect::<Vec<String>>().join(" ")
    }
}

impl Programs for Launcher<'_> {
    fn run(&self, call: &Call) -> Result<Output, Trouble> {
        let dir = call.dir.as_ref().unwrap_or(&self.linter.dir);
        let program = find_program(&[&call.program], dir, &self.linter.root);
        if !call.is_probe {
            self.commands.borrow_mut().push(self.spelled(call, program.as_deref()));
        }
        let program = program.ok_or_else(|| {
            let install = self.linter.tool.declaration().install;
            Trouble::Unavailable(format!(
                "`{}` is not installed. To install it, {install}.",
                call.program
            ))
        })?;
        let process = Process {
            env: call.env.clone(),
            stdin: call.stdin.as_deref().map(str::to_owned),
            timeout: Some(self.linter.timeout),
            output_limit: OUTPUT_LIMIT,
            ..Process::new(program, call.args.clone(), dir.clone())
        };
        let _leftover = call.leftover.as_deref().and_then(Leftover::expect);
        let finished = process.run(&|_| {}, &|| self.monitor.is_cancelled()).map_err(|cause| {
            Trouble::Crashed {
                how: format!("could not be started: {cause}"),
                output: String::new(),
            }
        })?;
        let how = match finished.ending {
            Ending::Cancelled => return Err(Trouble::Cancelled),
            _ if finished.truncated => format!("printed more than {} MiB", OUTPUT_LIMIT >> 20),
            Ending::Exited(status) => {
                return Ok(Output { status, stdout: finished.stdout, stderr: finished.stderr });
            }
            Ending::Killed => "was killed".into(),
            Ending::TimedOut => {
                format!("was stopped after {} seconds", self.linter.timeout.as_secs())
            }
            Ending::WantedTerminal => "waited for an answer at the terminal".into(),
        };
        Err(Trouble::Crashed { how, output: finished.stderr })
    }

    fn cache_dir(&self) -> Result<PathBuf, Trouble> {
        let place = short_digest(&[self.linter.dir.as_os_str().as_encoded_bytes()]);
        cache_dir(&format!("{}-{place}", self.linter.name)).map_err(|cause| {
            Trouble::Unavailable(format!(
                "Its cache folder cannot be made: {cause}. Set XDG_CACHE_HOME."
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
