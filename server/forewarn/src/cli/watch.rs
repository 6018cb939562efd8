//! Progress at the terminal, and Ctrl-C.

use std::io::{IsTerminal, stderr};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use forewarn_engine::Monitor;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use super::terminal::{DIM, line, tell};

#[cfg(unix)]
const SIGNALS: &[i32] =
    &[SIGINT, SIGTERM, signal_hook::consts::SIGHUP, signal_hook::consts::SIGQUIT];
#[cfg(not(unix))]
const SIGNALS: &[i32] = &[SIGINT, SIGTERM];

pub struct Watch {
    shows_progress: bool,
    is_cancelled: Arc<AtomicBool>,
    /// While no tool can be running, as at a prompt, a signal ends the process as usual.
    is_idle: Arc<AtomicBool>,
}

impl Watch {
    /// A tool has a process group of its own, which the terminal's signals do not reach. So a
    /// command that starts one catches them, and stops it. Any other long one catches the first,
    /// to say how it can be resumed.
    pub fn new(starts_programs: bool, takes_long: bool) -> Result<Self, String> {
        let (is_cancelled, is_idle) = (Arc::default(), Arc::new(AtomicBool::new(true)));
        for &signal in SIGNALS.iter().filter(|_| starts_programs || takes_long) {
            let is_second =
                if starts_programs { Arc::default() } else { Arc::clone(&is_cancelled) };
            flag::register_conditional_default(signal, Arc::clone(&is_idle))
                .and_then(|_| flag::register_conditional_default(signal, is_second))
                .and_then(|_| flag::register(signal, Arc::clone(&is_cancelled)))
                .map_err(|cause| format!("Ctrl-C cannot be caught: {cause}"))?;
        }
        Ok(Self { shows_progress: stderr().is_terminal(), is_cancelled, is_idle })
    }

    pub fn during<T>(&self, work: impl FnOnce(&Self) -> T) -> T {
        self.is_idle.store(false, Ordering::SeqCst);
        let result = work(self);
        self.is_idle.store(true, Ordering::SeqCst);
        result
    }
}

impl Monitor for Watch {
    fn progress(&self, message: &str) {
        if self.shows_progress {
            tell(&format!("{DIM}{}{DIM:#}\n", line(message)));
        }
    }

    fn output(&self, text: &str) {
        tell(&format!("{}\n", line(text)));
    }

    fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(Ordering::SeqCst)
    }
}
