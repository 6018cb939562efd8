//! Real processes, started through `sh`.
#![cfg(unix)]

use std::cell::RefCell;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::time::Duration;

use forewarn_host::{Ending, Finished, Process, find_program};
use tempfile::TempDir;

fn script(text: &str) -> Process {
    Process::new("sh".into(), vec!["-c".into(), text.into()], std::env::temp_dir())
}

fn run(process: &Process) -> Finished {
    process.run(&|_| {}, &|| false).unwrap()
}

/// Waits until the process is gone, or is a zombie that nobody has reaped yet.
fn assert_ends(pid: &str) {
    let is_over = || {
        let state = run(&script(&format!("ps -o stat= -p {}", pid.trim()))).stdout;
        state.trim().is_empty() || state.trim().starts_with('Z')
    };
    assert!((0..2000).any(|_| is_over()), "{pid} is still running");
}

#[test]
fn arguments_input_and_variables_reach_the_program_as_they_are() {
    let mut process = script(r#"cat; echo "$0 $WORD"; printf oops >&2; exit 3"#);
    process.args.push("$(a) 'b'".into());
    process.env.push(("WORD".into(), "é".into()));
    process.stdin = Some("x".repeat(1 << 20));
    let finished = run(&process);
    assert_eq!(finished.ending, Ending::Exited(3));
    assert_eq!(finished.stdout, "x".repeat(1 << 20) + "$(a) 'b' é\n");
    assert_eq!((finished.stderr.as_str(), finished.truncated), ("oops", false));
}

#[test]
fn cancelling_ends_even_the_children_that_ignore_it() {
    let lines = RefCell::new(Vec::new());
    let process = script("trap '' INT TERM; sleep 600 & echo $!; wait");
    let on_line = |line: &str| lines.borrow_mut().push(line.to_owned());
    let finished = process.run(&on_line, &|| !lines.borrow().is_empty()).unwrap();
    assert_eq!(finished.ending, Ending::Cancelled);
    assert_ends(&lines.borrow()[0]);
}

#[test]
fn a_program_that_ends_takes_its_leftovers_along() {
    let finished = run(&script("sleep 600 & echo $!"));
    assert_eq!(finished.ending, Ending::Exited(0));
    assert_ends(&finished.stdout);
}

#[test]
fn a_hang_a_crash_and_a_wait_for_the_terminal_are_told_apart() {
    let hang = Process { timeout: Some(Duration::from_millis(50)), ..script("sleep 600") };
    assert_eq!(run(&hang).ending, Ending::TimedOut);
    assert_eq!(run(&script("kill -KILL $$")).ending, Ending::Killed);
    assert_eq!(run(&script("kill -TTIN $$")).ending, Ending::WantedTerminal);
}

#[test]
fn a_flood_keeps_its_start_and_its_end() {
    let flood = script("echo first; yes | head -n 100000; printf '1%%\\r\\033[31mlast\\033[0m'");
    let finished = run(&Process { output_limit: 100, ..flood });
    assert!(finished.truncated);
    assert_eq!(finished.stdout.len(), 100);
    let text = finished.transcript;
    assert!(
        text.starts_with("first\n") && text.ends_with("\nlast\n") && text.len() < 150,
        "{text}"
    );
    assert!(text.contains(" lines left out]"));
}

#[test]
fn the_projects_copy_comes_before_the_installed_one() {
    let top = TempDir::new().unwrap();
    let install = |name: &str, mode| {
        let path = top.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, "").unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(mode)).unwrap();
        Some(path)
    };
    let dir = top.path().join("api");
    let find = |top: &Path| find_program(&["sh"], &dir, top);
    install("api/bin/sh", 0o644);
    assert!(!find(top.path()).unwrap().starts_with(top.path()));
    assert_eq!(install("node_modules/.bin/sh", 0o755), find(top.path()));
    assert!(!find(&dir).unwrap().starts_with(top.path()));
    assert_eq!(install("api/.venv/bin/sh", 0o755), find(top.path()));
    assert_eq!(find_program(&["no-such-program"], &dir, &dir), None);
}
