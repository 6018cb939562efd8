//! Starting the tool, with its output masked on its way to the user.

use std::path::PathBuf;
use std::time::Duration;

use forewarn_host::{Ending, Finished, Process, find_program, relative};
use forewarn_migrations::running::{Invocation, Runner, connection_trouble};

use super::Request;
use crate::{Error, Monitor};

/// For commands that only read. A migration may take any time.
pub(super) const PATIENCE: Duration = Duration::from_secs(180);

pub(super) struct Programs<'a> {
    pub runner: Runner,
    monitor: &'a dyn Monitor,
}

/// Commands that were run until one failed. The output is not masked yet.
pub(super) struct Ran {
    pub ending: Ending,
    /// The last one that was started, masked.
    pub command: String,
    pub stdout: String,
    pub lines: String,
}

impl Ran {
    pub fn exit_code(&self) -> Option<i32> {
        if let Ending::Exited(code) = self.ending { Some(code) } else { None }
    }
}

impl<'a> Programs<'a> {
    /// Asks the project's code for its database, if its config did not tell.
    pub fn connect(request: &Request<'a>, runner: Runner) -> Self {
        let mut programs = Self { runner, monitor: request.monitor };
        if let Some(probe) = programs.runner.probe() {
            programs.monitor.progress("Reading the project's database settings");
            // Its answer has the password. If it fails, so will the tool, which then says why.
            if let Ok(finished) = programs.start(&probe, Some(PATIENCE), &|_| {}) {
                programs.runner = programs.runner.take_probe(&finished.stdout);
            }
        }
        programs
    }

    fn find(&self, call: &Invocation) -> Result<PathBuf, Error> {
        find_program(call.programs, &call.dir, &self.runner.root).ok_or_else(|| {
            Error(format!(
                "`{}` is not installed: it is not in the project's node_modules/.bin, virtual \
                 environment or bin folder, nor on PATH. Install it; Forewarn downloads nothing.",
                call.programs[0]
            ))
        })
    }

    pub fn is_installed(&self, call: &Invocation) -> bool {
        self.find(call).is_ok()
    }

    /// As it could be typed in its folder.
    pub fn spelled(&self, calls: &[Invocation]) -> Result<String, Error> {
        let spell = |call: &Invocation| {
            let program = self.find(call)?;
            let name = match program.starts_with(&self.runner.root) {
                true => relative(&call.dir, &program),
                false => program.file_name().unwrap_or_default().to_string_lossy().into_owned(),
            };
            Ok(call.spelled(&name, &self.runner.secrets))
        };
        Ok(calls.iter().map(spell).collect::<Result<Vec<_>, Error>>()?.join(" && "))
    }

    pub fn run_all(&self, calls: &[Invocation], timeout: Option<Duration>) -> Result<Ran, Error> {
        let [command, stdout, lines] = Default::default();
        let mut ran = Ran { ending: Ending::Exited(0), command, stdout, lines };
        let show = |line: &str| {
            if !line.trim().is_empty() {
                self.monitor.progress(&self.runner.secrets.mask(line));
            }
        };
        for call in calls {
            ran.command = self.spelled(std::slice::from_ref(call))?;
            show(&format!("Running {}", ran.command));
            // What a status prints is in the report, if it matters.
            let finished =
                self.start(call, timeout, if timeout.is_none() { &show } else { &|_| {} })?;
            ran.stdout += &finished.stdout;
            ran.lines += &finished.transcript;
            ran.ending = finished.ending;
            if ran.ending != Ending::Exited(0) {
                break;
            }
        }
        Ok(ran)
    }

    fn start(
        &self,
        call: &Invocation,
        timeout: Option<Duration>,
        on_line: &dyn Fn(&str),
    ) -> Result<Finished, Error> {
        let process = Process::new(self.find(call)?, call.args.clone(), call.dir.clone());
        let process = Process { env: call.env.clone(), timeout, ..process };
        process.run(on_line, &|| self.monitor.is_cancelled()).map_err(|cause| {
            Error(format!("`{}` could not be started: {cause}", process.program.display()))
        })
    }

    pub fn trouble(&self, ran: &Ran) -> Option<String> {
        connection_trouble(&ran.lines, self.runner.connection())
    }

    /// Why a command did not succeed.
    pub fn failure(&self, ran: &Ran) -> String {
        let how = match ran.ending {
            Ending::Exited(_) if ran.lines.to_lowercase().contains("[y/n]") => {
                "asked a question, which cannot be answered here: give the recipe a count, or run it yourself".into()
            }
            Ending::Exited(code) => format!("failed with exit status {code}"),
            Ending::Killed => "was killed".into(),
            Ending::Cancelled => "was cancelled".into(),
            Ending::TimedOut => format!("gave no answer in {} seconds", PATIENCE.as_secs()),
            Ending::WantedTerminal => {
                "waited for an answer at the terminal, which it cannot have here".into()
            }
        };
        self.trouble(ran).unwrap_or_else(|| format!("`{}` {how}.", ran.command))
    }
}
