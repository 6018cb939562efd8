//! Running a command that was typed after `--`, and recording how it ended.

use std::path::{Path, PathBuf};

use forewarn_gate::shell::{self, Surroundings};
use forewarn_gate::{Actor, Event, Outcome, Run};
use forewarn_host::{Disk, Ending, Process, Store, find_program, tree_now};

use super::Site;
use crate::{Error, Monitor};

/// Spelled as the hook would spell it, so that either can prove a step that names the command.
pub(crate) fn described(argv: &[String], cwd: &Path) -> Run {
    let quoted = argv.iter().map(|it| format!("'{}'", it.replace('\'', r"'\''")));
    let files = &Disk::default();
    let surroundings = Surroundings { dir: cwd, home: None, files, is_powershell: false };
    let reading = shell::read(&quoted.collect::<Vec<String>>().join(" "), &surroundings);
    match &reading.invocations[..] {
        [one] if one.shares_success && one.shares_failure => {
            reading.runs(Outcome::Unknown).remove(0)
        }
        [] => Run { purposes: Vec::new(), ..shell::describe(argv) },
        _ => shell::describe(argv),
    }
}

impl Site {
    /// Gives the record's id, and the run. No shell is involved.
    pub(crate) fn run_recorded(
        &self,
        store: &Store,
        actor: &Actor,
        argv: &[String],
        cwd: &Path,
        monitor: &dyn Monitor,
    ) -> Result<(i64, Run), Error> {
        let run = described(argv, cwd);
        let command = &run.command;
        let mut process = Process::new(self.program(&argv[0], cwd)?, argv[1..].into(), cwd.into());
        process.merges_output = true;
        let secrets = crate::environment::secrets();
        let finished = process
            .run(&|line| monitor.output(&secrets.mask(line)), &|| monitor.is_cancelled())
            .map_err(|cause| Error(format!("`{command}` could not be started: {cause}")))?;
        let exit = match finished.ending {
            Ending::Exited(code) => code,
            // As a shell reports it.
            Ending::Killed => 128 + finished.signal.unwrap_or(0),
            Ending::WantedTerminal => {
                return Err(Error(format!("`{command}` wanted the terminal: make it ask nothing")));
            }
            Ending::Cancelled | Ending::TimedOut => {
                return Err(Error("cancelled, so no run was recorded".into()));
            }
        };
        let run = Run { exit: Some(exit), tree: Some(tree_now(&self.root, None)), ..run };
        Ok((store.append(actor, &Event::Ran(run.clone()))?, run))
    }

    fn program(&self, name: &str, cwd: &Path) -> Result<PathBuf, Error> {
        if name.contains(std::path::is_separator) && cwd.join(name).exists() {
            return Ok(cwd.join(name));
        }
        find_program(&[name], cwd, &self.root).ok_or_else(|| {
            // What is no plain name may be a whole command line, with a secret in it.
            Error(match name.contains([' ', '=']) {
                true => "no shell reads the command: give a program, then each argument by itself"
                    .into(),
                false => format!("there is no program `{name}`, in the project or on PATH"),
            })
        })
    }
}
