//! Loads, deliveries, modes and waivers, as the hook keeps them.

use serde_json::json;

use super::{Agent, fed};
use crate::project::{CONFIG, DROP, ORDERS, Project, SAFE, WIDEN, assert_has};

const RULE: &str = "[[gate.rules]]\nid = \"schema\"\npaths = [\"db/**\"]\nrequire = [\"house\"]\n";
const SKILL: &str =
    "---\nname: house\ndescription: House rules.\n---\nName tables in the plural.\n";

pub fn gated(settings: &str) -> Project {
    let project = Project::new(&[
        ("forewarn.toml", &format!("{CONFIG}{settings}\n{RULE}")),
        (".claude/skills/house/SKILL.md", SKILL),
        ("db/1.sql", ORDERS),
    ]);
    project.commit();
    project
}

fn sub_agent<'a>(project: &'a Project, id: &str, name: &str) -> Agent<'a> {
    let mut agent = Agent::new(project, "s");
    (agent.common["agent_id"], agent.common["agent_type"]) = (id.into(), name.into());
    agent
}

/// The arguments of the command of ours that a reason offers.
pub fn offered<'a>(reason: &'a str, command: &str) -> &'a str {
    let commands = reason.split('`').filter_map(|it| it.strip_prefix("forewarn "));
    commands.into_iter().find(|it| it.starts_with(command)).expect(reason)
}

#[test]
fn a_load_holds_for_its_session_and_agent_until_compaction() {
    let project = gated("");
    let agent = Agent::new(&project, "s");
    assert_has(agent.write("db/2.sql", SAFE).reason(), "house");
    agent.load("house");
    assert!(agent.write("db/2.sql", SAFE).0.is_null());
    assert_eq!(Agent::new(&project, "other").write("db/2.sql", SAFE).decision(), "deny");
    assert_eq!(sub_agent(&project, "a1", "worker").write("db/2.sql", SAFE).decision(), "deny");
    agent.send("SessionStart", json!({"source": "compact"}));
    assert_eq!(agent.write("db/2.sql", SAFE).decision(), "deny");
}

#[test]
fn each_way_of_loading_counts_and_a_glimpse_does_not() {
    let project = gated("");
    let file = project.path(".claude/skills/house/SKILL.md");
    let passes = |session: &str, load: &dyn Fn(&Agent<'_>)| {
        let agent = Agent::new(&project, session);
        load(&agent);
        agent.write("db/2.sql", SAFE).decision().is_empty()
    };
    assert!(passes("read", &|it| drop(it.after("Read", json!({"file_path": file})))));
    assert!(passes("cat", &|it| drop(it.ran("cat .claude/skills/house/SKILL.md", 0))));
    assert!(passes("typed", &|it| drop(
        it.send("UserPromptExpansion", json!({"command_name": "house"}))
    )));
    assert!(passes("mcp", &|it| drop(
        it.after("mcp__forewarn__skill", json!({"action": "load", "name": "house"}))
    )));
    assert!(passes("offered", &|it| {
        let said = it.write("db/2.sql", SAFE);
        assert_has(&project.run(offered(said.reason(), "skill load")).stdout, "in the plural");
    }));
    assert!(!passes("glimpse", &|it| drop(
        it.after("Read", json!({"file_path": file, "limit": 2}))
    )));
    assert!(!passes("failed", &|it| drop(it.ran("forewarn skill load house", 127))));
}

#[test]
fn a_call_of_the_skill_tool_counts_where_its_end_is_never_reported() {
    let project = gated("");
    let house = json!({"skill": "house"});
    let agent = Agent::new(&project, "before-only");
    agent.before("Skill", house.clone());
    assert!(agent.write("db/2.sql", SAFE).0.is_null());

    let agent = Agent::new(&project, "failed");
    agent.before("Skill", house.clone());
    agent.send("PostToolUseFailure", json!({"tool_name": "Skill", "tool_input": house}));
    assert_eq!(agent.write("db/2.sql", SAFE).decision(), "deny");

    let agent = Agent::new(&project, "reports-ends");
    agent.load("plan");
    agent.before("Skill", house);
    assert_eq!(agent.write("db/2.sql", SAFE).decision(), "deny");
}

#[test]
fn a_sub_agent_starts_with_the_skills_that_its_definition_lists() {
    let project = gated("");
    project.write(".claude/agents/dba.md", "---\nname: dba\nskills:\n  - house\n---\nWork.\n");
    assert!(sub_agent(&project, "a1", "dba").write("db/2.sql", SAFE).0.is_null());
}

#[test]
fn the_persons_load_counts_for_the_agent_only_once_delivered() {
    let project = gated("");
    let agent = Agent::new(&project, "s");
    project.run("skill load house");
    assert_eq!(project.json("gate db/2.sql --session s")["allow"], false);
    let said = agent.write("db/2.sql", SAFE);
    assert_eq!(said.decision(), "deny");
    assert_has(said.reason(), "Name tables in the plural.");
    assert!(agent.write("db/2.sql", SAFE).0.is_null());
}

#[test]
fn a_load_reaches_the_next_hook_and_whoever_was_refused_for_want_of_it() {
    let project = gated("");
    let (waiting, first, late) =
        (Agent::new(&project, "a"), Agent::new(&project, "b"), Agent::new(&project, "c"));
    waiting.write("db/2.sql", SAFE);
    project.run("skill load house");
    assert_has(first.ran("ls", 0).context(), "Name tables in the plural.");
    assert_eq!(first.ran("ls", 0).context(), "");
    assert_eq!(late.ran("ls", 0).context(), "");
    assert_has(waiting.ran("ls", 0).context(), "Name tables in the plural.");
}

#[test]
fn a_waiver_covers_what_was_refused_and_nothing_else() {
    let project = gated("");
    let agent = Agent::new(&project, "s");
    agent.load("house");
    let said = agent.write("db/2.sql", DROP);
    assert_eq!(project.json("waive")["open"][0]["objections"][0]["path"], "db/2.sql");
    assert_has(&project.run(offered(said.reason(), "waive")).stdout, "Waived");
    assert_eq!(project.json("waive")["open"], json!([]));
    assert_eq!(agent.write("db/2.sql", "DROP TABLE orders;\n").decision(), "deny");
    let other = Agent::new(&project, "other");
    other.load("house");
    assert_eq!(other.write("db/2.sql", DROP).decision(), "deny");
    assert_eq!(agent.write("db/2.sql", DROP).decision(), "");
    assert_has(&project.error("waive 9999"), "no refusal 9999");
}

#[test]
fn a_remedied_refusal_no_longer_stands() {
    let project = gated("");
    let agent = Agent::new(&project, "s");
    let standing = || project.json("waive")["open"].as_array().unwrap().len();
    agent.write("db/2.sql", SAFE);
    agent.write("db/2.sql", SAFE);
    assert_eq!(standing(), 1);
    agent.load("house");
    assert_eq!(standing(), 0);
    agent.write("db/2.sql", DROP);
    agent.write("db/2.sql", SAFE);
    assert_eq!(standing(), 0);
}

#[test]
fn warn_mode_tells_and_audit_mode_only_records() {
    let project = gated("[gate]\nmode = \"warn\"");
    let said = Agent::new(&project, "s").write("db/2.sql", DROP);
    assert_eq!(said.decision(), "");
    assert_has(said.context(), "house");
    assert_has(said.context(), "db/2.sql:1");
    let project = gated("[gate]\nmode = \"audit\"");
    assert!(Agent::new(&project, "s").write("db/2.sql", DROP).0.is_null());
    assert!(Agent::new(&project, "s").write("db/2.sql", WIDEN).0.is_null());
    assert_has(&project.run("audit").stdout, "house");
}

#[test]
fn a_client_that_drops_a_warning_before_the_call_gets_it_after() {
    let project = gated("[gate]\nmode = \"warn\"");
    let send = |event: &str| {
        let input = json!({"conversation_id": "s", "cursor_version": "2", "cwd": project.path(""),
            "hook_event_name": event, "tool_name": "Write", "tool_use_id": "t",
            "tool_input": {"file_path": project.path("db/2.sql"), "content": DROP}});
        fed(&mut project.forewarn("hook cursor"), input.to_string().as_bytes()).stdout
    };
    assert!(!send("preToolUse").contains("deny"));
    project.write("db/2.sql", DROP);
    let said = send("postToolUse");
    assert_has(&said, "forewarn skill load house");
    assert_has(&said, "db/2.sql:1: error");
}

#[test]
fn a_mistake_in_the_config_is_told_once_and_the_other_rules_hold() {
    let project = gated("[[gate.rules]]\nid = \"typo\"\npahts = [\"src/**\"]\n");
    let agent = Agent::new(&project, "s");
    assert_has(agent.write("src/a.py", "").0["systemMessage"].as_str().unwrap(), "`pahts`");
    assert!(agent.write("src/a.py", "").0.is_null());
    assert_eq!(agent.write("db/2.sql", SAFE).decision(), "deny");
}

#[test]
fn a_bypass_lets_all_through_on_the_record() {
    let project = gated("");
    let input = json!({"session_id": "s", "cwd": project.path(""), "hook_event_name": "PreToolUse",
        "tool_name": "Write", "tool_input": {"file_path": project.path("db/2.sql"), "content": DROP}});
    let run = fed(
        project.forewarn("hook claude-code").env("NOVAHIZ_GATE", "Off"),
        input.to_string().as_bytes(),
    );
    assert_eq!((run.status, run.stdout.as_str()), (0, ""));
    assert_has(&project.run("audit").stdout, "NOVAHIZ_GATE");
}

#[test]
fn our_own_failure_never_blocks() {
    let project = gated("");
    project.write(".forewarn", "not a folder");
    let said = Agent::new(&project, "s").write("db/2.sql", DROP);
    assert_eq!(said.decision(), "");
    assert_has(said.0["systemMessage"].as_str().unwrap(), "unchecked");
}

#[test]
fn the_store_keeps_no_prompt_content_or_secret() {
    let project = gated("");
    let agent = Agent::new(&project, "s");
    agent.send("UserPromptSubmit", json!({"prompt": "fix the bug, my word is zanzibar"}));
    agent.write("src/a.py", "KEY = 'zanzibar'\n");
    agent.write("db/2.sql", "-- zanzibar\nALTER TABLE orders DROP COLUMN zanzibar;\n");
    agent.before("Bash", json!({"command": "PGPASSWORD=zanzibar psql -c 'DROP TABLE zanzibar'"}));
    agent.ran("API_KEY=zanzibar pytest --password zanzibar --db postgres://me:zanzibar@db/x", 0);
    let mut stored = String::new();
    for name in project.list(".forewarn") {
        stored += &String::from_utf8_lossy(
            &std::fs::read(project.path(&format!(".forewarn/{name}"))).unwrap(),
        );
    }
    assert_has(&stored, "pytest");
    assert!(!stored.contains("zanzibar"));
}

#[test]
fn a_migration_that_our_own_command_writes_needs_the_skill_too() {
    let project = gated("");
    let agent = Agent::new(&project, "s");
    let shell = |command: &str| ("Bash", json!({"command": command}));
    let writing = [
        ("mcp__forewarn__new_migration", json!({"description": "tags"})),
        ("mcp__forewarn__propose", json!({"batch": {}, "write": true})),
        ("mcp__forewarn__propose", json!({"batch": {}, "confirm": "a1", "dir": "db"})),
        shell("forewarn --format json new-migration tags"),
        shell("cd db && forewarn propose --write ../batch.json --dir ."),
    ];
    let others = [
        ("mcp__forewarn__propose", json!({"batch": {}})),
        shell("forewarn propose batch.json"),
        shell("forewarn new-migration --help"),
        shell("forewarn new-migration tags --dir \"$ELSEWHERE\""),
    ];
    for (tool, input) in writing.clone() {
        assert_has(agent.before(tool, input).reason(), "requires the skill `house`");
    }
    let passes = |(tool, input): (&str, _)| assert_eq!(agent.before(tool, input).decision(), "");
    others.into_iter().for_each(passes);
    agent.load("house");
    writing.into_iter().for_each(passes);
    assert_eq!(project.list("db"), ["1.sql"]);
}

#[test]
fn gate_takes_the_mode_from_the_working_folder_as_the_hook_does() {
    let project = gated("");
    project.write("db/inner/forewarn.toml", "[gate]\nmode = \"warn\"\n");
    let mut agent = Agent::new(&project, "s");
    assert_eq!(agent.write("db/inner/a.txt", "").decision(), "deny");
    assert_eq!(project.run("gate db/inner/a.txt").status, 1);
    agent.common["cwd"] = json!(project.path("db/inner"));
    assert_eq!(agent.write("db/inner/a.txt", "").decision(), "");
    assert_eq!(project.json_in("db/inner", "gate a.txt")["mode"], "warn");
}

#[test]
fn for_gate_a_new_text_ends_the_persons_load_and_not_an_agents() {
    let project = gated("");
    project.run("skill load house --session s");
    project.run("skill load house");
    let statuses =
        || ["", " --session s"].map(|it| project.run(&format!("gate db/2.sql{it}")).status);
    assert_eq!(statuses(), [0, 0]);
    let file =
        std::fs::File::options().write(true).open(project.path(".claude/skills/house/SKILL.md"));
    file.unwrap().set_modified(std::time::SystemTime::now()).unwrap();
    assert_eq!(statuses(), [1, 0]);
}
