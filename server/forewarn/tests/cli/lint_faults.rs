//! Linters that go wrong, played by small scripts.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use serde_json::Value;

use crate::project::{Project, Run, assert_has, each};

const CONFIG: &str = "[[lint.commands]]\nname = 'broken'\ncommand = ['broken']\n\n\
                      [[lint.commands]]\nname = 'sound'\ncommand = ['git', '--version']\n";

fn install(project: &Project, name: &str, script: &str) {
    let path = format!("node_modules/.bin/{name}");
    // Written by another process: a file that one of our threads has open cannot be run.
    project.write("script", script);
    assert!(
        Command::new("cp")
            .args([project.path("script"), project.path(&path)])
            .status()
            .unwrap()
            .success()
    );
    fs::set_permissions(project.path(&path), Permissions::from_mode(0o755)).unwrap();
}

fn with_script(script: &str) -> Project {
    let project = Project::new(&[("forewarn.toml", CONFIG), ("node_modules/.bin/.keep", "")]);
    install(&project, "broken", script);
    project
}

/// The broken linter's block. The other one must have run all the same.
fn outcome(project: &Project, status: &str) -> Value {
    let mut command = project.forewarn("lint --format json");
    let run = Run::of(command.env("NPM_TOKEN", "hunter22"));
    let report: Value = serde_json::from_str(&run.stdout).unwrap();
    assert_eq!(each(&report["linters"], "status"), [status, "passed"], "{report}");
    assert!(status != "crashed" || run.status == 2);
    report["linters"][0].clone()
}

/// Waits until the processes whose ids the script wrote down are gone. They sleep for much longer.
fn assert_none_left(project: &Project) {
    let ids = project.read("ids");
    let is_alive = |id: &str| {
        let stat = fs::read_to_string(format!("/proc/{id}/stat")).unwrap_or_default();
        !stat.is_empty() && !stat.contains(") Z")
    };
    let is_clear = |_| {
        std::thread::sleep(std::time::Duration::from_millis(20));
        !ids.split_whitespace().any(is_alive)
    };
    assert!(!ids.trim().is_empty() && (0..1500).any(is_clear), "left running: {ids}");
}

#[test]
fn one_that_hangs_and_ignores_signals_is_ended_with_its_children() {
    let apart = if cfg!(target_os = "linux") { "setsid" } else { "" };
    let project = with_script(&format!(
        "#!/bin/sh\ntrap '' INT TERM\nsleep 300 &\nfirst=$!\n{apart} sleep 300 &\n\
         echo $$ $first $! >ids\nwait\n"
    ));
    project.write("forewarn.toml", format!("[lint]\ntimeout = 3\n{CONFIG}"));
    assert_has(outcome(&project, "crashed")["message"].as_str().unwrap(), "timed out after 3 s");
    assert_none_left(&project);
}

#[test]
fn a_flood_is_stopped_at_the_limit() {
    let project = with_script("#!/bin/sh\necho $$ >ids\nexec yes flood >&2\n");
    let block = outcome(&project, "crashed");
    assert_has(block["message"].as_str().unwrap(), "printed more than 64 MiB");
    assert!(block["output"].as_str().unwrap().len() < 200);
    assert_none_left(&project);
}

#[test]
fn children_do_not_outlive_one_that_passes() {
    let project = with_script("#!/bin/sh\nsleep 300 &\necho $! >ids\necho All is well.\n");
    outcome(&project, "passed");
    assert_none_left(&project);
}

#[test]
fn nonsense_and_death_are_crashes() {
    for (script, message) in [
        ("kill -SEGV $$", "was killed by signal 11"),
        ("echo 'forewarn.toml:1:1: half done'; exit 139", "exited with status 139"),
        ("printf '\\377\\000\\033[2J'", "something other than its report"),
        ("echo '{\"runs\": [{\"resu'", "something other than its report"),
        ("echo 'gone.py:1:1: not here'", "something other than its report"),
        ("echo words; exit 1", "status 1 and no readable report"),
    ] {
        let block = outcome(&with_script(&format!("#!/bin/sh\n{script}\n")), "crashed");
        assert_has(block["message"].as_str().unwrap(), message);
    }
}

#[test]
fn what_a_crash_said_is_clipped_and_masked() {
    let project = with_script(
        "#!/bin/sh\nexec >&2\nprintf '\\033[31mfirst\\033[0m %s\\n' $NPM_TOKEN\nseq 5000\n\
         printf '%0900d\\n' 0\necho last postgres://me:sesame@db/app\nexit 3\n",
    );
    let block = outcome(&project, "crashed");
    let output = block["output"].as_str().unwrap();
    assert!(output.starts_with("first ****\n1\n") && output.len() < 500, "{output}");
    assert!(output.ends_with("0…\nlast postgres://me:****@db/app"), "{output}");
}

#[test]
fn a_wrapper_without_its_program_is_unavailable() {
    for (script, message) in [
        ("#!/usr/bin/env no-such-node\n", "no-such-node"),
        ("#!/moved/venv/bin/python\n", "the interpreter on its first line is not there"),
        ("#!/bin/sh\necho 'pyenv: broken: command not found' >&2\nexit 127\n", "(pyenv: broken"),
    ] {
        let block = outcome(&with_script(script), "unavailable");
        assert_has(block["message"].as_str().unwrap(), message);
    }
}

#[test]
fn a_script_finds_the_projects_programs_and_may_call_forewarn_itself() {
    let project = with_script("#!/bin/sh\nexec helper\n");
    let forewarn = env!("CARGO_BIN_EXE_forewarn");
    // A second start fails, which also keeps a fault here from spreading.
    install(&project, "helper", &format!("#!/bin/sh\nmkdir once && '{forewarn}' lint\n"));
    outcome(&project, "passed");
}
