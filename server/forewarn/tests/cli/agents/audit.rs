//! The audit rests on records: no proof is no pass.

use serde_json::{Value, json};

use super::Agent;
use super::deciding::gated;
use super::init::run_with;
use crate::project::{DROP, ORDERS, Project, SAFE, WIDEN, assert_has};

fn check<'a>(audit: &'a Value, id: &str) -> &'a Value {
    audit["checks"].as_array().unwrap().iter().find(|it| it["id"] == id).unwrap()
}

/// The status and the proof of one check.
fn judged(project: &Project, id: &str) -> String {
    let check = check(&project.json("audit"), id).clone();
    format!("{}: {}", check["status"].as_str().unwrap(), check["proof"].as_str().unwrap())
}

fn started<'a>(project: &'a Project, prompt: &str) -> Agent<'a> {
    let agent = Agent::new(project, "s");
    agent.send("SessionStart", json!({"source": "startup"}));
    agent.send("UserPromptSubmit", json!({"prompt": prompt}));
    agent
}

#[test]
fn following_the_listed_fixes_makes_a_session_compliant() {
    let project = gated("");
    project.write("MEMORY.md", "# Notes\n");
    let agent = started(&project, "add a migration for a paid column");
    agent.load("house");
    agent.write("db/2.sql", WIDEN);
    let audit = project.json("audit");
    assert_eq!((&audit["score"], &audit["verdict"]), (&json!(38), &json!("needs-fixes")));
    assert_eq!(audit["categories"][0], "database-supabase");
    assert_eq!(audit["fixes"].as_array().unwrap().len(), 5);
    assert_has(&project.run("audit").stdout, "Run `forewarn review`");

    agent.write("db/2.sql", SAFE);
    project.run("task new Paid --step verify:Tests");
    agent.write("MEMORY.md", "# Notes\nOrders can be paid.\n");
    agent.ran("pytest -q", 0);
    assert_eq!(project.run("task done 1").status, 0);
    let audit = project.json("audit");
    assert_eq!((&audit["score"], &audit["fixes"]), (&json!(89), &json!([])));
    assert!(!project.run("audit").stdout.to_lowercase().contains("compliant"));
    project.run("review");
    assert_has(&project.run("audit").stdout, "Compliant: 100%, 9 of 9 checks.");
}

#[test]
fn a_run_counts_only_if_it_passed_on_the_files_as_they_are() {
    let project = gated("");
    let agent = started(&project, "fix the bug");
    agent.write("app.py", "a = 1\n");
    agent.ran("echo pytest passed", 0);
    assert_eq!(judged(&project, "tests"), "missing: No test run is on record.");
    agent.ran("pytest | tail -3", 0);
    assert_has(&judged(&project, "tests"), "unknown: ");
    agent.ran("pytest", 1);
    assert_has(&judged(&project, "tests"), "missing: `pytest` failed");
    agent.ran("pytest", 0);
    agent.write("README.md", "Prose.\n");
    project.commit();
    assert_has(&judged(&project, "tests"), "compliant: `pytest` passed (event ");
    project.write("app.py", "a = 2\n");
    assert_has(&judged(&project, "tests"), "`app.py` changed since");
}

#[test]
fn a_change_that_no_hook_saw_is_named_unless_it_was_there_before() {
    let project = gated("");
    project.write("old.py", "a = 1\n");
    let agent = started(&project, "add a feature");
    agent.write("seen.py", "a = 1\n");
    assert_eq!(project.run("new-migration paid").status, 0);
    assert_has(&judged(&project, "unseen-changes"), "compliant: ");
    project.write("sly.py", "a = 1\n");
    project.write("seen.py", "a = 2\n");
    project.commit();
    assert_has(&judged(&project, "unseen-changes"), "missing: `seen.py`, `sly.py` changed where");
}

#[test]
fn a_skill_loaded_after_the_edit_is_too_late() {
    let project = gated("[gate]\nmode = \"warn\"");
    let agent = started(&project, "add a migration");
    agent.write("db/2.sql", SAFE);
    agent.load("house");
    assert_eq!(judged(&project, "required-skills"), "missing: `db/2.sql` changed without `house`.");
}

#[test]
fn an_enforced_roadmap_is_held_against_the_records() {
    let project = gated("[gate]\nenforce-roadmaps = true");
    let agent = started(&project, "implement a new feature");
    for skill in ["plan", "implement"] {
        agent.load(skill);
    }
    assert_eq!(agent.write("app.py", "a = 1\n").decision(), "");
    assert_has(&judged(&project, "roadmap"), "missing: Not done: `verify` of ");
    agent.ran("pytest", 0);
    assert_has(&judged(&project, "roadmap"), "compliant: ");
}

#[test]
fn only_the_checks_for_the_work_apply() {
    let project = gated("");
    let agent = started(&project, "explain how the history works");
    assert_eq!(project.json("audit")["score"], Value::Null);
    agent.write("docs/history.md", "It is replayed.\n");
    let audit = project.json("audit");
    assert_eq!(audit["score"], 100);
    for id in ["ledger", "tests", "review", "security-scan", "open-findings"] {
        assert_eq!(check(&audit, id)["status"], "not-applicable", "{id}");
    }
    agent.write("src/auth.py", "a = 1\n");
    assert_has(&judged(&project, "security-scan"), "missing: ");
    agent.ran("bandit -r src", 0);
    assert_has(&judged(&project, "security-scan"), "compliant: ");
    agent.write("src/auth.py", "a = 2\n");
    assert_has(&project.run("audit").stdout, "Run `forewarn optimize`");
    project.run("optimize");
    assert_has(&judged(&project, "security-scan"), "compliant: ");
}

#[test]
fn the_latest_session_is_the_default() {
    let project = gated("");
    for session in ["first", "second"] {
        Agent::new(&project, session).write(&format!("{session}.py"), "a = 1\n");
    }
    assert_eq!(project.json("audit")["session"], "second");
    assert_eq!(project.json("audit --session first")["session"], "first");
    assert_eq!(project.json("audit --no-session")["session"], Value::Null);
    assert_has(&project.error("audit --session third"), "the latest are `second` and `first`");
}

#[cfg(unix)]
#[test]
fn with_no_agent_it_audits_the_branch() {
    let project = Project::with_history(&[ORDERS]);
    project.script("bin/pytest", "exit 0");
    project.commit();
    assert_has(&project.run("audit").stdout, "Nothing to audit");
    project.git("switch -c work");
    project.write("db/2.sql", DROP);
    project.commit();
    assert_has(&judged(&project, "open-findings"), "missing: Open: `db/2.sql:1`");
    assert_has(&judged(&project, "tests"), "unknown: ");
    project.write("db/2.sql", SAFE);
    project.run("review");
    assert_has(&project.run("audit -- bin/pytest").stdout, "Compliant: 100%, 3 of 3 checks.");
}

#[test]
fn what_init_installs_is_no_work_to_audit_until_it_is_edited() {
    let project = gated("");
    assert_eq!(run_with(&project, "init opencode --yes", true).status, 0);
    let audit = project.json("audit");
    assert_eq!(audit["verdict"], "nothing-to-audit", "{audit}");
    project.write(".opencode/plugins/forewarn.js", "export default {};\n");
    assert_eq!(project.json("audit")["categories"], json!(["code"]));
}
