//! The ways in which a linter's program goes wrong, each as one short message.

use std::io::{self, ErrorKind};

use forewarn_host::{Ending, Finished, Process, relative};
use forewarn_lint::{Call, Linter, Output, Trouble, plain};
use forewarn_migrations::running::Secrets;

/// For each stream.
pub(super) const OUTPUT_LIMIT: usize = 64 << 20;
/// At each end of what a crashed program said: the cause may come first or last.
const LINES_SHOWN: usize = 10;
const LONGEST_LINE: usize = 300;
/// Secrets are sought beyond the cut, so that none is cut in half and missed.
const LONGEST_SEARCHED: usize = 8 << 10;

pub(super) fn missing(linter: &Linter, program: &str) -> Trouble {
    Trouble::Unavailable(format!("`{program}` is not installed. {}", way_out(linter)))
}

fn way_out(linter: &Linter) -> String {
    format!("To install it, {}.", linter.tool.declaration().install)
}

pub(super) fn not_started(linter: &Linter, process: &Process, cause: &io::Error) -> Trouble {
    let is_own = process.program.starts_with(&linter.root);
    let name = match is_own {
        true => relative(&linter.dir, &process.program),
        false => process.program.display().to_string(),
    };
    match cause.kind() {
        ErrorKind::NotFound if process.dir.is_dir() => Trouble::Unavailable(format!(
            "`{name}` cannot start, as the interpreter on its first line is not there. A virtual \
             environment that was moved must be made again. {}",
            way_out(linter)
        )),
        ErrorKind::PermissionDenied => Trouble::Unavailable(format!(
            "`{name}` may not be run. Make it executable, as with `chmod +x`."
        )),
        _ => Trouble::Crashed {
            how: format!("could not be started: {cause}"),
            output: String::new(),
        },
    }
}

pub(super) fn output(linter: &Linter, call: &Call, finished: Finished) -> Result<Output, Trouble> {
    let Finished { ending, stdout, stderr, truncated, signal, .. } = finished;
    let how = match ending {
        Ending::Cancelled => return Err(Trouble::Cancelled),
        _ if truncated => {
            format!("was stopped after it printed more than {} MiB", OUTPUT_LIMIT >> 20)
        }
        Ending::Exited(status) => {
            let output = Output { status, stdout, stderr };
            return unusable(linter, call, &output).map_or(Ok(output), Err);
        }
        Ending::Killed => match signal {
            Some(9) => "was killed by signal 9, perhaps for lack of memory".into(),
            Some(number) => format!("was killed by signal {number}"),
            None => "was killed".into(),
        },
        Ending::TimedOut => format!(
            "timed out after {} s and was stopped; `timeout` under `[lint]` in forewarn.toml allows more",
            linter.timeout.as_secs_f64()
        ),
        Ending::WantedTerminal => "waited for an answer at the terminal".into(),
    };
    Err(Trouble::Crashed { how, output: if call.merges_output { stdout } else { stderr } })
}

/// A shim or a script that is there, while what it should start is not.
fn unusable(linter: &Linter, call: &Call, output: &Output) -> Option<Trouble> {
    let lacks_module = format!("ModuleNotFoundError: No module named '{}'", call.program);
    let is_unusable = matches!(output.status, 126 | 127)
        || output.status == 1 && output.stderr.trim_end().ends_with(&lacks_module);
    if !is_unusable || !output.stdout.trim().is_empty() {
        return None;
    }
    let mut lines = output.stderr.lines().map(str::trim).filter(|it| !it.is_empty());
    let said = if output.status == 1 { lines.next_back() } else { lines.next() };
    let cause = said.map_or(format!("exit status {}", output.status), Into::into);
    Some(Trouble::Unavailable(format!(
        "`{}` is there but cannot run ({cause}). {}",
        call.program,
        way_out(linter)
    )))
}

pub(super) fn shown(trouble: Trouble, secrets: &Secrets) -> Trouble {
    match trouble {
        Trouble::Unavailable(why) => Trouble::Unavailable(line(&why, secrets, 3 * LONGEST_LINE)),
        Trouble::Crashed { how, output } => Trouble::Crashed {
            how: line(&how, secrets, 3 * LONGEST_LINE),
            output: clipped(output.trim(), secrets),
        },
        Trouble::Cancelled => Trouble::Cancelled,
    }
}

pub(super) fn clipped(text: &str, secrets: &Secrets) -> String {
    let show = |it: &str| line(it, secrets, LONGEST_LINE);
    let mut lines = text.lines();
    let mut shown: Vec<String> = lines.by_ref().take(LINES_SHOWN).map(show).collect();
    let last: Vec<&str> = lines.by_ref().rev().take(LINES_SHOWN).collect();
    if lines.next().is_some() {
        shown.push("…".into());
    }
    shown.extend(last.into_iter().rev().map(show));
    shown.join("\n")
}

pub(super) fn line(text: &str, secrets: &Secrets, longest: usize) -> String {
    let text = secrets.mask(&plain(&text[..text.floor_char_boundary(LONGEST_SEARCHED)]));
    let mut letters = text.chars().filter(|it| !it.is_control() || matches!(it, '\t' | '\n'));
    let start: String = letters.by_ref().take(longest).collect();
    if letters.next().is_some() { start + "…" } else { start }
}
