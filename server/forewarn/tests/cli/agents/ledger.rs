//! `task`, with the hook and with commands that really run.
#![cfg(unix)]

use serde_json::{Value, json};

use super::Agent;
use crate::project::{Project, Run, assert_has, each};

fn project() -> Project {
    let project = Project::new(&[("a.py", "a = 1\n")]);
    project.script("smoke.sh", "echo \"checked $1\"; grep -q 1 a.py");
    project.commit();
    project
}

/// `args` are split at `|`.
fn task(project: &Project, args: &str) -> Run {
    Run::of(project.forewarn("task").args(args.split('|')))
}

#[track_caller]
fn ok(project: &Project, args: &str) -> String {
    let run = task(project, args);
    assert_eq!(run.status, 0, "{args}: {}{}", run.stdout, run.stderr);
    run.stdout
}

#[track_caller]
fn refused(project: &Project, args: &str) -> String {
    let run = task(project, args);
    assert_eq!(run.status, 1, "{args}: {}{}", run.stdout, run.stderr);
    run.stdout
}

fn steps(project: &Project) -> Value {
    project.json("task status")["task"]["steps"].take()
}

#[test]
fn with_no_task_nothing_is_written() {
    let project = project();
    assert_eq!(project.json("task status")["task"], Value::Null);
    assert_eq!(project.json("task signals")["signals"], json!([]));
    for args in ["task start 1", "task insert a", "task converge", "task close"] {
        assert_has(&project.error(args), "forewarn task new");
    }
    assert_has(&project.error(r#"task new a --step {"title":"b","dependsOn":1}"#), "cycle");
    assert_has(&project.error("task new a --kind edit"), "which is for `task insert`");
    assert_has(&project.error("task new"), "give a title");
    assert!(!project.path(".forewarn").exists());
}

#[test]
fn steps_wait_for_what_they_depend_on() {
    let project = project();
    ok(&project, "new|Coupons|--step|read: Totals|--step|Apply them|--in-order");
    ok(&project, "insert|Ask|--kind|delegate|--before|2|--blocks|2");
    assert_eq!(each(&steps(&project), "kind"), ["read", "delegate", "edit"]);
    assert_has(&refused(&project, "start|2"), "step 1 (Totals), step 3 (Ask)");
    assert_has(&project.error("task insert x --depends-on 2 --blocks 1"), "cycle");
    assert_has(&project.error("task done 9"), "no step 9");
    ok(&project, "start");
    ok(&project, "done");
    ok(&project, "block|3|--reason|Nobody is in");
    assert_has(&ok(&project, "signals"), "Step 3 (Ask) is blocked: Nobody is in");
    refused(&project, "done|2");
    refused(&project, "close");
    ok(&project, "drop|Ask");
    ok(&project, "done|--step|2");
    ok(&project, "close");
    assert_has(&project.error("task start 1 --task 1"), "task 1 is closed");
}

#[test]
fn a_command_that_we_run_is_proof_until_a_file_changes() {
    let project = project();
    ok(&project, "new|Fix|--step|verify: It works");
    assert_has(&refused(&project, "done|1|--proof|I ran it"), "Text is no proof");
    for command in ["echo|ok", "grep|a|a.py", "sh|-c|test -f a.py"] {
        assert_has(&refused(&project, &format!("done|1|--|{command}")), "only looks around");
    }
    assert_has(&project.error("task done 1 -- no-such-program"), "no program `no-such-program`");
    project.write("a.py", "a = 2\n");
    assert_has(&refused(&project, "done|1|--|./smoke.sh"), "failed, with exit code 1");

    project.write("a.py", "a = 11\n");
    let run = task(&project, "done|1|--format|json|--|./smoke.sh|$HOME;x");
    assert_eq!((run.status, run.stderr.as_str()), (0, "checked $HOME;x\n"));
    let report: Value = serde_json::from_str(&run.stdout).unwrap();
    let proof = &report["task"]["steps"][0]["proof"];
    assert!(proof["exitCode"] == 0 && proof["files"]["a.py"].is_string(), "{proof}");
    project.commit();
    project.write("a.py", "a = 11\n");
    assert_eq!(steps(&project)[0]["stale"], false);

    project.write("lib/b.py", "");
    assert_eq!(steps(&project)[0]["proof"]["changedSince"], json!(["lib/b.py"]));
    let below = project.json_in("lib", "task status");
    assert_eq!(below["task"]["steps"][0]["proof"]["changedSince"], json!(["b.py"]));
    assert_has(&ok(&project, "status"), "`lib/b.py` changed since");
    refused(&project, "close");
}

#[test]
fn a_run_that_the_hook_saw_is_proof() {
    let project = project();
    let agent = Agent::new(&project, "s");
    ok(&project, "new|Fix|--step|verify: Tests pass");
    ok(&project, "insert|Smoke|--command|./smoke.sh");
    agent.ran("ls", 0);
    agent.ran("pytest | tail", 0);
    assert_has(&refused(&project, "done|1"), "behind a pipe");
    agent.ran("pytest", 1);
    assert_has(&refused(&project, "done|1"), "`pytest` failed");
    agent.write("a.py", "a = 10\n");
    agent.ran("pytest > out.txt", 0);
    ok(&project, "done|1");
    assert_has(&refused(&project, "done|2"), "forewarn task done 2 -- ./smoke.sh");
    assert_has(&refused(&project, "done|2|--|sh|smoke.sh"), "names its command");
    ok(&project, "done|2|--|./smoke.sh");

    agent.write("a.py", "a = 12\n");
    assert_eq!(each(&project.json("task signals")["signals"], "kind"), ["stale-proof"; 2]);
    agent.ran("pytest && ./smoke.sh", 0);
    assert_eq!(each(&project.json("task signals")["signals"], "kind"), ["finished"]);
}

#[test]
fn a_named_command_is_known_behind_its_launcher() {
    let project = project();
    project.script("bin/uv", "exit 0");
    ok(&project, "new|Fix");
    for (id, command) in
        (1..).zip(["uv run pytest -q", "timeout 9 ./smoke.sh", "env CI=1 ./smoke.sh"])
    {
        ok(&project, &format!("insert|Check|--command|{command}"));
        ok(&project, &format!("done|{id}|--|{}", command.replace(' ', "|")));
    }
    assert_has(&task(&project, "insert|a|--command|cat a.py").stderr, "only looks around");
    assert_has(&task(&project, "insert|a|--command|python -c 'import a'").stderr, "in a script");
}

#[test]
fn converging_appends_each_remainder_once() {
    let project = project();
    ok(&project, "new|Fix");
    ok(&project, "insert|One|--accept|first");
    ok(&project, "insert|Check|--kind|verify|--depends-on|1");
    ok(&project, "insert|Two|--accept|second");
    ok(&project, "insert|Three|--accept|third");
    for args in ["done|1", "done|2|--|./smoke.sh", "done|3"] {
        ok(&project, args);
    }
    let (before, report) = (steps(&project), project.json("task converge"));
    let sorted = ["satisfied", "partial", "unsatisfied"].map(|it| each(&report[it], "criterion"));
    assert_eq!(sorted, [["first"], ["second"], ["third"]]);
    assert_eq!(report["appended"], json!([5, 6]));
    assert_eq!(steps(&project).as_array().unwrap()[..4], before.as_array().unwrap()[..]);
    assert_eq!(project.json("task converge")["appended"], json!([]));
}

#[test]
fn a_task_outlives_its_session() {
    let project = project();
    ok(&project, "new|Old|--step|a|--session|one");
    assert_eq!(project.json("task status")["task"]["title"], "Old");
    assert_has(&project.error("task start 1 --session two"), "--task 1");
    ok(&project, "start|1|--session|two|--task|1");
    assert_eq!(project.json("task status --session two")["task"]["id"], 1);
}

#[test]
fn commands_at_the_same_time_get_distinct_ids() {
    let project = project();
    ok(&project, "new|Crowd");
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| ok(&project, "insert|One"));
        }
    });
    let ids: Vec<Value> =
        steps(&project).as_array().unwrap().iter().map(|it| it["id"].clone()).collect();
    assert_eq!(ids, [1, 2, 3, 4, 5, 6, 7, 8]);
}

#[test]
fn titles_stay_text_and_keep_no_secret() {
    let project = project();
    ok(&project, "new|[a](b) <i> at postgres://u:hunter22@db/app|--step|Set API_TOKEN=hunter22");
    assert_has(&ok(&project, "status|--format|markdown"), r"\[a\](b) \<i\>");
    for name in project.list(".forewarn") {
        let bytes = std::fs::read(project.path(".forewarn").join(name)).unwrap();
        assert!(!String::from_utf8_lossy(&bytes).contains("hunter22"));
    }
}

#[test]
fn json_can_plan_but_cannot_start_a_program() {
    use forewarn_engine::{Command, Engine};
    let project = project();
    let steps_in =
        json!(["read: a", {"title": "b", "kind": "verify", "dependsOn": [1], "acceptance": "c"}]);
    for arguments in [
        json!({"action": "new", "title": "t", "steps": steps_in}),
        json!({"action": "done", "step": 1}),
    ] {
        let command = Command::from_json("forewarn.task", arguments).unwrap();
        Engine::new().run(&project.path(""), &command).unwrap();
    }
    assert_eq!(each(&steps(&project), "status"), ["done", "pending"]);
    for id in ["forewarn.task", "forewarn.pair"] {
        assert!(Command::from_json(id, json!({"argv": ["./smoke.sh"]})).is_err());
    }
}
