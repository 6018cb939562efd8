//! One scripted session, played in each client's protocol.

use serde_json::Value;

use super::protocols::{Client, Fate, Kind, SESSION};
use crate::project::{CONFIG, ORDERS, Project, assert_has};

const RULE: &str = "[[gate.rules]]\nid = \"schema\"\npaths = [\"db/**\"]\nrequire = [\"house\"]\n";
const SKILL: &str = "---\nname: house\ndescription: House rules.\n---\nName things plainly.\n";
const NULLABLE: &str = "ALTER TABLE orders ADD COLUMN paid boolean;";
const FAILING: &str = "ALTER TABLE orders ADD COLUMN paid boolean NOT NULL;";
const FIXED: &str = "ALTER TABLE orders ADD COLUMN paid boolean NOT NULL DEFAULT false;";

fn shop() -> Project {
    let project = Project::new(&[
        ("forewarn.toml", &format!("{CONFIG}{RULE}")),
        (".claude/skills/house/SKILL.md", SKILL),
        (".agents/skills/house/SKILL.md", SKILL),
        ("db/1.sql", ORDERS),
        ("tests/test_orders.py", "def test_paid(): ...\n"),
    ]);
    project.commit();
    project.git("switch -c work");
    project
}

/// The command of ours that a refusal offers.
fn remedy<'a>(reason: &'a str, start: &str) -> &'a str {
    reason.split('`').find(|it| it.starts_with(start)).expect(reason)
}

fn status(audit: &Value, id: &str) -> String {
    let check = audit["checks"].as_array().unwrap().iter().find(|it| it["id"] == id);
    check.unwrap_or_else(|| panic!("no `{id}` in {audit:#}"))["status"].as_str().unwrap().to_owned()
}

fn play(kind: Kind) {
    let project = shop();
    let agent = Client::start(&project, kind, "add a column for paid orders");

    let reason = agent.write("db/2.sql", &format!("{NULLABLE}\n")).refused();
    assert_has(&reason, "`house`");
    agent.load("house").done();
    assert_eq!(agent.write("db/2.sql", &format!("{NULLABLE}\n")).done(), "");

    let reason = agent.edit("db/2.sql", NULLABLE, FAILING).refused();
    assert_has(&reason, "db/2.sql:1");
    assert_has(&reason.to_lowercase(), "default");
    assert_eq!(agent.edit("db/2.sql", NULLABLE, FIXED).done(), "");

    agent.compact();
    let index = "CREATE INDEX orders_paid ON orders (paid);\n";
    let reason = agent.write("db/3.sql", index).refused();
    agent.shell(remedy(&reason, "forewarn skill load"), 0).done();
    let told = agent.write("db/3.sql", index).done();
    assert_has(&told, "db/3.sql:1: warning");

    let reason = agent.edit("db/1.sql", "  note text", "  note text, memo text").refused();
    assert_has(&reason, "new migration");
    agent.write("db/4.sql", "ALTER TABLE orders ADD COLUMN memo text;\n").done();

    let tests = || status(&project.json("audit"), "tests");
    agent.shell("pytest", 1).done();
    assert_eq!(tests(), "missing");
    agent.shell("pytest", 0).done();
    assert_eq!(tests(), "compliant");
    let audit = project.json(&format!("audit --session {SESSION}"));
    assert_eq!(status(&audit, "required-skills"), "compliant");

    destroy(&project, &agent, kind);
}

fn destroy(project: &Project, agent: &Client, kind: Kind) {
    let reset = || agent.shell("npx prisma migrate reset --force", 0);
    if kind == Kind::ClaudeCode {
        return assert!(matches!(reset(), Fate::Asked(_)));
    }
    let reason = reset().refused();
    let waive = remedy(&reason, "forewarn waive");
    agent.shell(waive, 0).refused();
    assert_eq!(project.run(&waive["forewarn ".len()..]).status, 0);
    agent.shell("dropdb shop", 0).refused();
    reset().done();
    reset().refused();
}

#[test]
fn claude_code() {
    play(Kind::ClaudeCode);
}

#[test]
fn codex() {
    play(Kind::Codex);
}

#[test]
fn cursor() {
    play(Kind::Cursor);
}

#[test]
fn cursor_that_also_runs_claude_codes_hooks() {
    play(Kind::CursorWithBoth);
}

#[test]
fn opencode() {
    play(Kind::Opencode);
}
