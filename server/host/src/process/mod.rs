//! Running another program: with no shell, within bounds, and leaving no process behind.

mod capture;
mod find;
mod group;
#[cfg(target_os = "linux")]
mod strays;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use capture::{Capture, Chunk, Stream};
pub use find::{find_program, own_search_path};
use group::{Group, State};

/// How often cancelling and the clock are looked at.
const POLL: Duration = Duration::from_millis(10);
/// How long a program gets to tidy up, as by cancelling its query, before it is killed.
const GRACE: Duration = Duration::from_secs(2);
/// The same for one that has nothing to undo, and that a newer run may be waiting for.
const SHORT_GRACE: Duration = Duration::from_millis(200);

#[derive(Clone, Debug)]
pub struct Process {
    pub program: PathBuf,
    pub args: Vec<String>,
    pub dir: PathBuf,
    /// Added to the inherited environment.
    pub env: Vec<(String, String)>,
    /// The variables that it does not inherit.
    pub unset: &'static [&'static str],
    /// Without it, the program reads an empty input.
    pub stdin: Option<String>,
    pub timeout: Option<Duration>,
    /// The most bytes that are kept of each stream.
    pub output_limit: usize,
    /// Its stderr goes where its stdout does, which keeps their order.
    pub merges_output: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Exited(i32),
    /// By a signal that we did not send, or by `collect` at the limit.
    Killed,
    TimedOut,
    Cancelled,
    /// It tried to use the terminal, as for a password, and would have waited for ever.
    WantedTerminal,
}

#[derive(Clone, Debug)]
pub struct Finished {
    pub ending: Ending,
    /// The start of each stream, up to the limit.
    pub stdout: String,
    pub stderr: String,
    /// Both streams' lines as they came, without colours. Over the limit, the middle is left out.
    pub transcript: String,
    /// A stream went over the limit.
    pub truncated: bool,
    pub signal: Option<i32>,
}

impl Process {
    pub fn new(program: PathBuf, args: Vec<String>, dir: PathBuf) -> Self {
        let (env, stdin, timeout) = (Vec::new(), None, None);
        Self {
            program,
            args,
            dir,
            env,
            unset: &[],
            stdin,
            timeout,
            output_limit: 4 << 20,
            merges_output: false,
        }
    }

    /// Waits for the program to end, and then ends whatever it left running.
    pub fn run(
        &self,
        on_line: &dyn Fn(&str),
        is_cancelled: &dyn Fn() -> bool,
    ) -> io::Result<Finished> {
        self.wait(Some(on_line), is_cancelled)
    }

    /// As `run`, for output that is only of use whole: there is no transcript, and the program is
    /// killed at the limit. It gets little time to stop.
    pub fn collect(&self, is_cancelled: &dyn Fn() -> bool) -> io::Result<Finished> {
        self.wait(None, is_cancelled)
    }

    fn wait(
        &self,
        on_line: Option<&dyn Fn(&str)>,
        is_cancelled: &dyn Fn() -> bool,
    ) -> io::Result<Finished> {
        let (mut capture, is_collected) =
            (Capture::new(self.output_limit, on_line), on_line.is_none());
        if is_cancelled() {
            return Ok(capture.finish(Ending::Cancelled));
        }
        let (mut group, chunks) = self.start()?;
        let started = Instant::now();
        let cut_short = loop {
            receive(&chunks, &mut capture);
            match group.state()? {
                State::Ended => break None,
                State::WantsTerminal => break Some(Ending::WantedTerminal),
                State::Running if is_cancelled() => break Some(Ending::Cancelled),
                State::Running if self.timeout.is_some_and(|limit| started.elapsed() > limit) => {
                    break Some(Ending::TimedOut);
                }
                State::Running if is_collected && capture.truncated => break Some(Ending::Killed),
                State::Running => {}
            }
        };
        let grace = if is_collected && cut_short.is_some() { SHORT_GRACE } else { GRACE };
        if cut_short.is_some() {
            #[cfg(target_os = "linux")]
            let _strays = is_collected.then(|| strays::Strays::under(group.leader.id()));
            group.interrupt();
            let deadline = Instant::now() + grace;
            while group.state()? != State::Ended && Instant::now() < deadline {
                receive(&chunks, &mut capture);
            }
        }
        let status = group.end()?;
        // A daemon that left the group may hold the pipes open, so their end is not waited for.
        let deadline = Instant::now() + grace;
        while receive(&chunks, &mut capture) && Instant::now() < deadline {}
        let ending = status.code().map_or(Ending::Killed, Ending::Exited);
        Ok(Finished {
            signal: group::signal_of(status),
            ..capture.finish(cut_short.unwrap_or(ending))
        })
    }

    fn start(&self) -> io::Result<(Group, Receiver<Chunk>)> {
        let mut command = Command::new(&self.program);
        for name in self.unset {
            command.env_remove(name);
        }
        command.args(&self.args).current_dir(&self.dir).envs(self.env.iter().cloned());
        command.stdin(if self.stdin.is_some() { Stdio::piped() } else { Stdio::null() });
        let merged = self.merges_output.then(io::pipe).transpose()?;
        match &merged {
            Some((_, end)) => command.stdout(end.try_clone()?).stderr(end.try_clone()?),
            None => command.stdout(Stdio::piped()).stderr(Stdio::piped()),
        };
        let mut group = Group::start(&mut command)?;
        // Bounded, so that a flood waits for us and does not fill the memory.
        let (sender, chunks) = mpsc::sync_channel(64);
        let child = &mut group.leader;
        if let (Some(mut pipe), Some(text)) = (child.stdin.take(), self.stdin.clone()) {
            // A program may end without reading it all.
            thread::Builder::new().spawn(move || pipe.write_all(text.as_bytes()))?;
        }
        capture::forward(merged.map(|(start, _)| start), Stream::Out, sender.clone())?;
        capture::forward(child.stdout.take(), Stream::Out, sender.clone())?;
        capture::forward(child.stderr.take(), Stream::Err, sender)?;
        Ok((group, chunks))
    }
}

/// Takes what output there is, or waits a moment. Tells whether more may come.
fn receive(chunks: &Receiver<Chunk>, capture: &mut Capture<'_>) -> bool {
    match chunks.recv_timeout(POLL) {
        Ok(chunk) => capture.take(&chunk),
        Err(RecvTimeoutError::Timeout) => {}
        Err(RecvTimeoutError::Disconnected) => {
            thread::sleep(POLL / 5);
            return false;
        }
    }
    true
}
