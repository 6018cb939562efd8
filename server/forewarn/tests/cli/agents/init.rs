//! `init`, its undoing, and what `doctor` then says.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use forewarn_engine::Command;
use serde_json::{Value, json};

use super::{Agent, fed};
use crate::project::{ORDERS, Project, Run, SAFE, assert_has, each};

const SETTINGS: &str = ".claude/settings.json";

/// With no client on `PATH`, and with or without `forewarn`.
pub fn run_with(project: &Project, args: &str, is_on_path: bool) -> Run {
    let own = Path::new(env!("CARGO_BIN_EXE_forewarn")).parent().unwrap();
    Run::of(project.forewarn(args).env("PATH", if is_on_path { own } else { Path::new("") }))
}

#[track_caller]
fn run(project: &Project, args: &str) -> Value {
    let run = run_with(project, &format!("{args} --format json"), true);
    assert_eq!(run.status, 0, "{}", run.stderr);
    serde_json::from_str(&run.stdout).unwrap()
}

/// Every file and folder of the project and of the home around it.
fn everything(project: &Project) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    let (mut found, mut dirs) = (BTreeMap::new(), vec![project.path("..")]);
    while let Some(dir) = dirs.pop() {
        for path in fs::read_dir(dir).unwrap().map(|it| it.unwrap().path()) {
            dirs.extend((path.is_dir() && !path.is_symlink()).then(|| path.clone()));
            found.insert(path.clone(), fs::read(path).ok());
        }
    }
    found
}

fn lived_in() -> Project {
    let project = Project::with_history(&[ORDERS]);
    project.write(SETTINGS, "\u{FEFF}{\r\n\t\"env\": {\"TOKEN\": \"hunter2\"} // Mine.\r\n}");
    project.write(".mcp.json", r#"{"mcpServers":{"db":{"command":"db","env":{"A":"hunter2"}}}}"#);
    project.write(".codex/config.toml", "model = \"m\" # hunter2");
    project.write("opencode.jsonc", "{\n    // Mine.\n    \"share\": \"disabled\",\n}\n");
    project.write(".cursor/hooks.json", r#"{"version": 1, "hooks": {"stop": [{"command": "a"}]}}"#);
    project
}

#[test]
fn the_plan_comes_first_and_shows_nothing_of_the_users() {
    let project = lived_in();
    let before = everything(&project);
    let plan = run_with(&project, "init", false);
    assert_eq!(plan.status, 1);
    for part in [SETTINGS, "forewarn hook codex", "paths = [\"db/**\"]", "not on PATH", "`/hooks`"]
    {
        assert_has(&plan.stdout, part);
    }
    assert_has(&plan.stdout, "create 9 skills in `.agents/skills`");
    let dry = run(&project, "init --dry-run");
    assert!(!plan.stdout.contains("hunter2") && !dry.to_string().contains("hunter2"));
    assert!(!dry["notes"].to_string().contains("PATH"));
    assert_eq!(run_with(&project, "init --confirm 0", true).status, 1);
    assert_eq!(everything(&project), before);
    let done = run(&project, &format!("init --confirm {}", dry["token"].as_str().unwrap()));
    assert_eq!((&done["status"], &done["changes"]), (&json!("written"), &dry["changes"]));
    assert!(project.read(SETTINGS).starts_with("\u{FEFF}{\r\n\t\"env\""));
    assert!(!project.path("opencode.json").exists());
}

#[test]
fn it_is_idempotent_and_is_undone_byte_for_byte() {
    let hollow =
        Project::new(&[(".mcp.json", "{ }"), ("forewarn.toml", ""), ("opencode.json", "")]);
    [".claude/skills", ".codex", ".cursor"]
        .into_iter()
        .for_each(|it| fs::create_dir_all(hollow.path(it)).unwrap());
    for (project, needs_record) in [(Project::new(&[]), false), (lived_in(), false), (hollow, true)]
    {
        let before = everything(&project);
        assert_eq!(run(&project, "init --yes")["clients"].as_array().unwrap().len(), 4);
        assert_eq!(project.path(".forewarn").exists(), needs_record);
        let after = everything(&project);
        assert_eq!(run(&project, "init")["status"], "unchanged");
        assert_eq!(everything(&project), after);
        assert_eq!(run_with(&project, "init --undo", true).status, 1);
        run(&project, "init --undo --yes");
        assert_eq!(everything(&project), before);
        assert_eq!(run(&project, "init --undo")["status"], "unchanged");
    }
}

#[test]
fn undoing_keeps_later_edits_and_what_other_clients_need() {
    let project = Project::new(&[]);
    run(&project, "init claude-code codex --client cursor -y");
    project.write(SETTINGS, project.read(SETTINGS).replacen('{', "{\n  \"model\": \"m\",", 1));
    let edited = project.read(".claude/skills/pair/SKILL.md").replace("# Pair", "# Our way");
    project.write(".claude/skills/pair/SKILL.md", &edited);
    project.write(".claude/skills/task/notes.md", "Mine.");
    run(&project, "init --undo --yes claude-code,codex");
    assert_eq!(project.read(SETTINGS), "{\n  \"model\": \"m\"\n}\n");
    assert_eq!(project.list(".claude/skills"), ["pair", "task"]);
    assert_eq!(project.read(".claude/skills/pair/SKILL.md"), edited);
    assert_eq!(project.list(""), [".agents", ".claude", ".cursor", "forewarn.toml"]);
    run(&project, "init --undo --yes cursor");
    assert_eq!(project.list(""), [".claude"]);
}

#[test]
fn clients_are_detected_in_the_project_and_at_home_where_nothing_is_written() {
    let project = Project::new(&[(".cursorrules", ""), ("../.codex/config.toml", "")]);
    assert_eq!(run(&project, "init --yes")["clients"], json!(["codex", "cursor"]));
    assert_eq!(project.list(".."), [".codex", "app"]);
    assert_eq!(project.list("../.codex"), ["config.toml"]);
    assert!(!project.path(".claude").exists());
    let at_home = Run::of(project.forewarn("init --yes").current_dir(project.path("..")));
    assert_has(&at_home.stderr, "run `init` in one of them");
    assert_has(&project.error("init vim"), "claude-code, codex, cursor, opencode");
}

#[test]
fn a_malformed_file_stops_it_with_nothing_written() {
    for (name, text, cause) in [
        ("opencode.json", "{\n\"a\": }", "line 2"),
        (".cursor/hooks.json", "{\"hooks\": 1}", "`hooks` is not an object"),
        ("forewarn.toml", "\n\n[gate", "line 3"),
        (".cursor", "", "where a folder is needed"),
        (".mcp.json/x", "", "not a regular file"),
    ] {
        let project = Project::new(&[(name, text)]);
        let before = everything(&project);
        let error = project.error("init --yes claude-code cursor opencode");
        [name.trim_end_matches("/x"), cause, "Nothing was written"]
            .into_iter()
            .for_each(|it| assert_has(&error, it));
        assert_eq!(everything(&project), before);
    }
    let project = Project::new(&[(".forewarn/init.json", r#"{"version": 2, "files": 0}"#)]);
    assert_has(&project.error("init --undo --yes"), "needs a newer Forewarn");
}

#[cfg(unix)]
#[test]
fn links_are_followed_inside_the_project_and_never_out_of_it() {
    let project = Project::new(&[(".mcp.json", "{\"a\": 1}"), ("../mine/settings.json", "{}")]);
    [".claude", ".cursor", ".agents/skills"]
        .into_iter()
        .for_each(|it| fs::create_dir_all(project.path(it)).unwrap());
    let link = |to: &str, name: &str| std::os::unix::fs::symlink(to, project.path(name)).unwrap();
    link("../.agents/skills", ".claude/skills");
    link("../.mcp.json", ".cursor/mcp.json");
    let before = everything(&project);
    run(&project, "init --yes claude-code cursor");
    assert!(project.path(".cursor/mcp.json").is_symlink());
    run(&project, "init --undo --yes claude-code");
    assert_eq!(project.list(".agents/skills").len(), 9);
    run(&project, "init --undo --yes");
    assert_eq!(everything(&project), before);
    link("../../mine/settings.json", SETTINGS);
    assert_has(&project.error("init --yes claude-code"), "out of the project");
    assert_eq!(project.read("../mine/settings.json"), "{}");
}

#[test]
fn the_projects_own_skill_gets_no_rival() {
    let own = "---\nname: audit\ndescription: Ours.\n---\n";
    let project = Project::new(&[(".claude/skills/audit/SKILL.md", own)]);
    assert_has(&run(&project, "init --yes codex")["notes"].to_string(), "`audit` is not installed");
    let installed = project.list(".agents/skills").join(" ");
    assert_eq!(
        installed,
        "analyse clarify converge forewarn-plan implement pair safe-migrations task"
    );
}

#[test]
fn the_rule_fits_the_histories() {
    let django =
        "from django.db import migrations\nclass Migration(migrations.Migration):\n    pass\n";
    for (files, paths) in [
        (&[][..], r#"["**/migrations/**"]"#),
        (
            &[("a/db/migration/V1__a.sql", ORDERS), ("b[1]/migrations/1_a.up.sql", ORDERS)],
            r#"["a/db/migration/**", "b?1?/migrations/**"]"#,
        ),
        (
            &[("manage.py", ""), ("shop/migrations/0001_initial.py", django)],
            r#"["**/migrations/*.py"]"#,
        ),
    ] {
        let project = Project::new(files);
        run(&project, "init --yes claude-code");
        assert_has(&project.read("forewarn.toml"), &format!("paths = {paths}\n"));
    }
}

#[test]
fn the_hook_enforces_the_rule_and_guards_the_settings() {
    let project = Project::with_history(&[ORDERS]);
    run(&project, "init --yes");
    let agent = Agent::new(&project, "s");
    assert_has(agent.write("db/2.sql", SAFE).reason(), "safe-migrations");
    agent.load("safe-migrations");
    assert_eq!(agent.write("db/2.sql", SAFE).decision(), "");
    for name in
        [SETTINGS, ".cursor/hooks.json", ".opencode/plugins/forewarn.js", "../.codex/hooks.json"]
    {
        assert_eq!(agent.write(name, "{}").decision(), "ask", "{name}");
    }
    assert_eq!(agent.write(".claude/commands/ship.md", "Ship.").decision(), "");
}

#[test]
fn json_cannot_consent() {
    for arguments in [json!({"yes": true}), json!({"confirm": "0"})] {
        assert!(Command::from_json("forewarn.init", arguments).is_err());
    }
    let arguments = json!({"clients": ["codex"], "undo": true, "dryRun": true});
    assert!(Command::from_json("forewarn.init", arguments).is_ok());
}

#[test]
fn doctor_tells_silent_hooks_from_live_ones() {
    let project = Project::new(&[]);
    let problems = || {
        let report = run(&project, "doctor");
        let own =
            report["problems"].as_array().unwrap().iter().filter(|it| it["section"] == "agents");
        each(&own.cloned().collect(), "message").join("\n")
    };
    assert_eq!(problems(), "");
    run(&project, "init --yes claude-code codex");
    assert_has(&problems(), "have never fired");
    assert!(!project.path(".forewarn").exists());
    Agent::new(&project, "s").send("SessionStart", json!({"source": "startup"}));
    assert_eq!(problems(), "");
    let text = run_with(&project, "doctor", false).stdout;
    for part in ["`SessionStart` from claude-code", "never fired: Codex waits", "not on PATH"] {
        assert_has(&text, part);
    }
    let clients = &run(&project, "doctor")["agents"]["clients"];
    assert_eq!(
        (&clients[0]["lastHook"]["event"], &clients[2]["wired"]),
        (&json!("SessionStart"), &json!(false))
    );
    fed(&mut project.forewarn("hook claude-code"), b"{");
    project.write(SETTINGS, project.read(SETTINGS).replace("\"PreToolUse\"", "\"Stop\""));
    project.write(".claude/settings.local.json", r#"{"disableAllHooks": true}"#);
    project.write(".claude/skills/bare/SKILL.md", "# Bare");
    for part in ["went unchecked", "No hook on PreToolUse", "disableAllHooks", "no front matter"] {
        assert_has(&problems(), part);
    }
}
