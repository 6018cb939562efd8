//! Descendants that have left a program's group, as `timeout` and `setsid` do. Only Linux tells.

use std::fs;
use std::os::fd::OwnedFd;

use rustix::process::{Pid, PidfdFlags, Signal, pidfd_open, pidfd_send_signal};

/// Bounds the work on a program that forks without end.
const MOST: usize = 256;

/// Dropping it kills them. Each is held by a descriptor, so a reused id is never hit.
pub(super) struct Strays(Vec<OwnedFd>);

impl Strays {
    /// The leader must still be running: its orphans cannot be traced to it.
    pub fn under(leader: u32) -> Self {
        let (mut found, mut open) = (Vec::new(), children(leader));
        while let Some(id) = open.pop().filter(|_| found.len() < MOST) {
            let pid = i32::try_from(id).ok().and_then(Pid::from_raw);
            found.extend(pid.and_then(|pid| pidfd_open(pid, PidfdFlags::empty()).ok()));
            open.extend(children(id));
        }
        Self(found)
    }
}

impl Drop for Strays {
    fn drop(&mut self) {
        for process in &self.0 {
            let _ = pidfd_send_signal(process, Signal::KILL);
        }
    }
}

fn children(id: u32) -> Vec<u32> {
    let threads = fs::read_dir(format!("/proc/{id}/task")).into_iter().flatten().flatten();
    let lists = threads.filter_map(|it| fs::read_to_string(it.path().join("children")).ok());
    lists
        .collect::<Vec<String>>()
        .join(" ")
        .split_whitespace()
        .filter_map(|it| it.parse().ok())
        .collect()
}
