//! A program together with the processes that it starts.

use std::io;
use std::process::{Child, Command, ExitStatus};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    Running,
    #[cfg_attr(not(unix), expect(dead_code, reason = "only Unix stops a background reader"))]
    WantsTerminal,
    Ended,
}

/// Dropping it kills them all, so that not even a panic leaves one behind.
pub(super) struct Group {
    pub leader: Child,
    is_reaped: bool,
}

impl Group {
    pub fn start(command: &mut Command) -> io::Result<Self> {
        system::set_apart(command);
        Ok(Self { leader: command.spawn()?, is_reaped: false })
    }

    pub fn state(&mut self) -> io::Result<State> {
        system::state(&mut self.leader)
    }

    /// Asks them to stop, as Ctrl-C does.
    pub fn interrupt(&mut self) {
        system::interrupt(&mut self.leader);
    }

    /// Kills what is left, and tells how the leader ended.
    pub fn end(&mut self) -> io::Result<ExitStatus> {
        if !std::mem::replace(&mut self.is_reaped, true) {
            system::kill(&mut self.leader);
        }
        self.leader.wait()
    }
}

#[cfg(unix)]
pub(super) fn signal_of(status: ExitStatus) -> Option<i32> {
    std::os::unix::process::ExitStatusExt::signal(&status)
}

#[cfg(not(unix))]
pub(super) fn signal_of(_status: ExitStatus) -> Option<i32> {
    None
}

impl Drop for Group {
    fn drop(&mut self) {
        let _ = self.end();
    }
}

#[cfg(unix)]
mod system {
    use std::os::unix::process::CommandExt;

    use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, kill_process_group, waitid};

    use super::{Child, Command, State, io};

    pub fn set_apart(command: &mut Command) {
        command.process_group(0);
    }

    /// The leader is not reaped here: until it is, no other group can be given its id.
    pub fn state(leader: &mut Child) -> io::Result<State> {
        let changes = WaitIdOptions::EXITED | WaitIdOptions::STOPPED;
        let options = changes | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        let Some(status) = waitid(WaitId::Pid(Pid::from_child(leader)), options)? else {
            return Ok(State::Running);
        };
        let for_terminal = [Signal::TTIN.as_raw(), Signal::TTOU.as_raw()];
        Ok(match status.stopping_signal() {
            Some(signal) if for_terminal.contains(&signal) => State::WantsTerminal,
            Some(_) => State::Running,
            None => State::Ended,
        })
    }

    pub fn interrupt(leader: &mut Child) {
        for signal in [Signal::INT, Signal::CONT] {
            let _ = kill_process_group(Pid::from_child(leader), signal);
        }
    }

    pub fn kill(leader: &mut Child) {
        let _ = kill_process_group(Pid::from_child(leader), Signal::KILL);
        // It may have moved to another group.
        let _ = leader.kill();
    }
}

#[cfg(windows)]
mod system {
    use std::os::windows::process::CommandExt;
    use std::process::Stdio;

    use super::{Child, Command, State, io};

    const CREATE_NEW_PROCESS_GROUP: u32 = 0x0000_0200;
    const CREATE_NO_WINDOW: u32 = 0x0800_0000;

    pub fn set_apart(command: &mut Command) {
        command.creation_flags(CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW);
    }

    pub fn state(leader: &mut Child) -> io::Result<State> {
        Ok(leader.try_wait()?.map_or(State::Running, |_| State::Ended))
    }

    pub fn interrupt(leader: &mut Child) {
        kill(leader);
    }

    /// `taskkill` finds the others through the leader, so it must still be running.
    pub fn kill(leader: &mut Child) {
        if matches!(leader.try_wait(), Ok(None)) {
            let mut taskkill = Command::new("taskkill");
            taskkill.args(["/T", "/F", "/PID", &leader.id().to_string()]);
            taskkill.creation_flags(CREATE_NO_WINDOW).stdin(Stdio::null());
            let _ = taskkill.output();
            let _ = leader.kill();
        }
    }
}
