//! `pair`, as the hook keeps it. Each refusal is followed by its remedy.

use serde_json::json;

use super::Agent;
use crate::project::{DROP, ORDERS, Project, WIDEN, assert_has, each};

fn pairing(mode: &str) -> Project {
    let project = Project::new(&[("a.py", "a = 1\n")]);
    project.commit();
    assert_eq!(project.json(&format!("pair {mode}"))["mode"], mode);
    project
}

fn lines(count: usize) -> String {
    "x = 1\n".repeat(count)
}

#[test]
fn with_no_pairing_nothing_is_written() {
    let project = Project::new(&[]);
    assert_eq!(project.json("pair status")["status"], "none");
    for args in ["pair pause", "pair resume", "pair done", "pair next", "pair decision a"] {
        assert_has(&project.error(args), "no pairing is going on");
    }
    assert!(!project.path(".forewarn").exists());
}

#[test]
fn the_driver_stops_until_the_person_is_heard() {
    let project = pairing("driver");
    let agent = Agent::new(&project, "s");
    assert_eq!(agent.write("b.py", &lines(30)).decision(), "");
    let stopped = agent.write("c.py", &lines(80));
    assert_eq!(stopped.decision(), "deny");
    assert_has(stopped.reason(), "check-in");
    assert_has(agent.send("UserPromptSubmit", json!({"prompt": "Go on"})).context(), "driver");
    assert_eq!(agent.write("c.py", &lines(80)).decision(), "");
    assert_eq!(agent.write("d.py", &lines(1)).decision(), "deny");
    project.json("pair resume");
    assert_eq!(agent.write("d.py", &lines(1)).decision(), "");

    project.json("pair navigator --decision Round-once");
    project.json("pair follow-up Index-it --session s");
    let summary = project.json("pair done");
    assert_eq!(summary["modes"], json!(["driver", "navigator"]));
    assert_eq!(summary["checkIns"], 2);
    assert_eq!(summary["files"], json!(["b.py", "c.py", "d.py"]));
    assert_eq!([&summary["decisions"][0], &summary["followUps"][0]], ["Round-once", "Index-it"]);
    assert_eq!(agent.write("e.py", &lines(80)).decision(), "");
}

#[test]
fn the_navigator_confirms_each_edit_and_any_way_out() {
    let project = pairing("navigator");
    let agent = Agent::new(&project, "s");
    assert_eq!(agent.write("notes.md", "a").decision(), "ask");
    let shell = |command: &str| agent.before("Bash", json!({"command": command}));
    for command in
        ["echo 1 > a.py", "forewarn pair pause", "forewarn pair done", "forewarn pair tdd"]
    {
        assert_eq!(shell(command).decision(), "ask", "{command}");
    }
    assert_eq!(shell("forewarn pair status").decision(), "");
    project.json("pair pause");
    assert_eq!(agent.write("notes.md", "a").decision(), "");
    project.json("pair resume");
    assert_eq!(agent.write("notes.md", "b").decision(), "ask");
}

#[test]
fn tdd_goes_red_green_and_refactors() {
    let project = pairing("tdd");
    let agent = Agent::new(&project, "s");
    agent.ran("pytest", 0);
    assert_has(agent.write("a.py", "a = 2\n").reason(), "Write a test that fails");
    assert_eq!(agent.write("tests/test_a.py", "assert a == 2\n").decision(), "");
    agent.ran("pytest", 1);
    assert_eq!(agent.write("a.py", "a = 2\n").decision(), "");
    agent.ran("pytest", 0);
    assert_eq!(agent.write("a.py", "a = 1 + 1\n").decision(), "");

    agent.write("tests/test_b.py", "assert b\n");
    assert_has(agent.write("a.py", "b = 1\n").reason(), "has not run since");
    agent.ran("pytest", 1);
    assert_eq!(agent.write("a.py", "b = 1\n").decision(), "");
}

#[test]
fn debug_wants_a_reproduction() {
    let project = pairing("debug");
    let agent = Agent::new(&project, "s");
    assert_has(agent.write("a.py", "a = 2\n").reason(), "scratch/repro.sh");
    assert_eq!(agent.write("scratch/repro.sh", "grep -q 2 a.py\n").decision(), "");
    agent.ran("grep bug a.py", 1);
    assert_eq!(agent.write("a.py", "a = 2\n").decision(), "deny");
    agent.ran("sh scratch/repro.sh", 1);
    assert_eq!(agent.write("a.py", "a = 2\n").decision(), "");
}

#[cfg(unix)]
#[test]
fn a_failure_can_be_recorded_without_the_hook() {
    for (mode, program) in [("debug", "pytest"), ("tdd", "pytest"), ("tdd", "./go.sh")] {
        let project = pairing(mode);
        project.script("bin/pytest", "exit 1");
        project.script("go.sh", "bin/pytest");
        let agent = Agent::new(&project, "s");
        assert_has(agent.write("a.py", "a = 2\n").reason(), "forewarn pair run -- COMMAND");
        assert_has(&project.run(&format!("pair run -- {program}")).stdout, "exit code 1");
        assert_eq!(agent.write("a.py", "a = 2\n").decision(), "");
    }
}

#[test]
fn a_review_goes_through_the_findings_one_at_a_time() {
    let project = Project::with_history(&[ORDERS]);
    project.commit();
    project.write("db/2.sql", WIDEN);
    project.write("db/3.sql", DROP);
    let report = project.json("pair review");
    assert_eq!(each(&report["findings"], "path"), ["db/3.sql", "db/2.sql"]);
    assert_has(report["current"]["message"].as_str().unwrap(), "note");

    let agent = Agent::new(&project, "s");
    assert_has(agent.write("a.py", "").reason(), "Keep to `db/3.sql`");
    assert_eq!(project.json("pair next fix")["current"]["rule"], "table-rewrite");
    assert_eq!(agent.write("db/3.sql", "SELECT 1;\n").decision(), "");
    assert_has(&project.error("pair next maybe"), "accept, fix or skip");
    project.json("pair next skip");
    assert_eq!(agent.write("a.py", "").decision(), "");
    assert_has(&project.error("pair next"), "no finding is left");
    let summary = project.json("pair done");
    assert_eq!(each(&summary["findings"], "choice"), ["fixed", "skip"]);
    assert_eq!(summary["followUps"], json!(["Skipped `table-rewrite` at `db/2.sql:2`"]));
}

#[test]
fn a_review_of_nothing_holds_nobody() {
    let project = pairing("review");
    assert_eq!(Agent::new(&project, "s").write("a.py", "").decision(), "");
    assert_eq!(Project::new(&[]).json("pair review")["findings"], json!([]));
}
