//! The time and memory of whole commands.

use std::io::Read;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Result, ensure};
use wait4::Wait4;

use super::projects::Project;
use super::{Bench, table};

/// For commands that take seconds.
const FEW_RUNS: usize = 5;

#[derive(Clone, Copy)]
struct Cost {
    milliseconds: f64,
    megabytes: f64,
}

impl Bench {
    pub(super) fn check(&self, project: &Project) -> Result<()> {
        let mut squawk = Command::new(&self.squawk);
        // Its fastest reporter.
        squawk.args(["--reporter", "gcc"]).args(&project.migrations).current_dir(&project.dir);
        let mut own = self.command("check --all", project);
        own.arg(&project.history);
        let [own, peer] = medians([(own, project), (squawk, project)], self.runs)?;
        table::compared("`check --all`", "ms", own.milliseconds, ("squawk", peer.milliseconds));
        table::compared("Its peak memory", "MB", own.megabytes, ("squawk", peer.megabytes));
        Ok(())
    }

    /// The second project has ten times as many of `what`.
    pub(super) fn growth(&self, args: &str, what: &str, projects: [&Project; 2]) -> Result<()> {
        let commands = projects.map(|it| (self.command(args, it), it));
        let [small, large] = medians(commands, self.runs.min(FEW_RUNS))?;
        let (measure, base) = (format!("`{args}`, ten times the {what}"), &projects[0].title);
        table::compared(&measure, "ms", large.milliseconds, (base, small.milliseconds));
        table::compared("Its peak memory", "MB", large.megabytes, (base, small.megabytes));
        Ok(())
    }

    pub(super) fn alone(&self, project: &Project) -> Result<()> {
        let check = self.command("check --all", project);
        let [cost] = medians([(check, project)], self.runs.min(FEW_RUNS))?;
        let [time, memory] = [cost.milliseconds, cost.megabytes].map(table::rounded);
        table::single(
            &format!("`check --all`, {}", project.title),
            &format!("{time} ms, {memory} MB"),
        );
        Ok(())
    }

    fn command(&self, args: &str, project: &Project) -> Command {
        let mut command = Command::new(&self.forewarn);
        command.args(args.split(' ')).current_dir(&project.dir).env("FOREWARN_OFFLINE", "1");
        command
    }
}

/// The commands take turns, so that a busy moment costs each alike. The first turn warms the disk's
/// cache, and does not count.
fn medians<const N: usize>(
    mut commands: [(Command, &Project); N],
    runs: usize,
) -> Result<[Cost; N]> {
    let mut costs = [(); N].map(|()| Vec::new());
    for _ in 0..=runs {
        for ((command, project), costs) in commands.iter_mut().zip(&mut costs) {
            project.forget_cache()?;
            costs.push(cost(command)?);
        }
    }
    Ok(costs.map(|all| {
        let median = |part: fn(&Cost) -> f64| table::median(all[1..].iter().map(part).collect());
        Cost { milliseconds: median(|it| it.milliseconds), megabytes: median(|it| it.megabytes) }
    }))
}

fn cost(command: &mut Command) -> Result<Cost> {
    let started = Instant::now();
    let mut child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn()?;
    let mut errors = String::new();
    if let Some(mut stderr) = child.stderr.take() {
        stderr.read_to_string(&mut errors)?;
    }
    let used = child.wait4()?;
    let milliseconds = started.elapsed().as_secs_f64() * 1000.0;
    // Both programs exit with 1 for findings.
    let program = command.get_program().display();
    ensure!(matches!(used.status.code(), Some(0 | 1)), "`{program}` failed: {errors}");
    Ok(Cost { milliseconds, megabytes: used.rusage.maxrss as f64 / 1e6 })
}
