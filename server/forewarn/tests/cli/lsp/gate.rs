//! The gate as the person meets it in an editor, beside real hook processes.

use std::path::Path;

use serde_json::{Value, json};

use super::editor::{Editor, range};
use super::uri;
use crate::agents::{Agent, fed};
use crate::project::{Project, assert_has, each};

const RULES: &str = r#"
[[gate.rules]]
id = "docs"
description = "Docs follow the house style"
paths = ["docs/**"]
require = ["house-style", "safe-migrations", "not-installed"]

[[gate.rules]]
id = "colours"
paths = ["**/*.css"]
content = ["color:"]
require = ["house-style"]
"#;
const SKILL: &str = ".claude/skills/house-style/SKILL.md";
const STYLE: &str = "---\nname: house-style\ndescription: How we write\n---\n\nKeep it short.\n";
const GUIDE: &str = "docs/guide.md";
const MISSING: &str = "missing-skill";
const REFUSED: &str = "agent-refused";

fn gated() -> Project {
    Project::new(&[("forewarn.toml", RULES), (SKILL, STYLE), (GUIDE, "# Guidé\r\n\r\nText.\r\n")])
}

fn open(editor: &mut Editor, project: &Project, name: &str) -> std::path::PathBuf {
    editor.open(&project.path(name), &project.read(name));
    project.path(name)
}

fn actions(editor: &mut Editor, path: &Path, line: u32, trigger: u8) -> Value {
    let context = json!({"diagnostics": [], "triggerKind": trigger});
    let params =
        json!({"textDocument": {"uri": uri(path)}, "range": range(line, 0, 0), "context": context});
    editor.request("textDocument/codeAction", params)
}

fn run_action(editor: &mut Editor, path: &Path, title: &str) -> u64 {
    let all = actions(editor, path, 0, 1);
    let action = all.as_array().unwrap().iter().find(|it| it["title"] == title);
    editor.begin("workspace/executeCommand", action.expect(title)["command"].clone())
}

fn is_gated(editor: &mut Editor, path: &Path) -> bool {
    editor.request("forewarn/gated", json!({"uri": uri(path)})) == true
}

/// Codex cannot ask the person, so what is theirs to confirm is refused.
fn is_reset_refused(project: &Project) -> bool {
    let call = json!({
        "session_id": "s", "cwd": project.path(""), "hook_event_name": "PreToolUse",
        "tool_name": "Bash", "tool_input": {"command": "npx prisma migrate reset"},
    });
    fed(&mut project.forewarn("hook codex"), call.to_string().as_bytes()).stdout.contains("deny")
}

#[test]
fn unmet_requirements_are_one_warning_that_loading_clears() {
    let project = gated();
    let mut editor = Editor::rich(&project);
    let guide = open(&mut editor, &project, GUIDE);
    let found = &editor.expect_rules(&guide, &[MISSING])[0];
    assert_eq!((&found["severity"], &found["range"]), (&json!(2), &range(0, 0, 7)));
    for part in ["`docs`", "Docs follow the house style", "`house-style`", "`safe-migrations`"] {
        assert_has(found["message"].as_str().unwrap(), part);
    }
    let titles = ["Load required skill: house-style", "Load required skill: safe-migrations"];
    assert_eq!(each(&actions(&mut editor, &guide, 2, 1), "title"), titles);
    assert_eq!(actions(&mut editor, &guide, 2, 2), json!([]));
    assert!(!project.path(".forewarn").exists());

    // The second is bundled, and has no file in the project.
    for (title, text) in titles.into_iter().zip(["Keep it short.", "name: safe-migrations"]) {
        let id = run_action(&mut editor, &guide, title);
        let shown = editor.receive("window/showDocument");
        let file = shown["params"]["uri"].as_str().unwrap().parse();
        let file: tower_lsp_server::ls_types::Uri = file.unwrap();
        assert_has(&std::fs::read_to_string(file.to_file_path().unwrap()).unwrap(), text);
        editor.reply(&shown, json!({"success": true}));
        editor.result(id);
    }
    editor.expect_rules(&guide, &[]);
}

#[test]
fn it_follows_the_store_the_skills_and_the_config() {
    let project = gated();
    let mut editor = Editor::plain(&project);
    let guide = open(&mut editor, &project, GUIDE);
    editor.expect_rules(&guide, &[MISSING]);
    assert_eq!(project.run("skill load house-style safe-migrations").status, 0);
    editor.expect_rules(&guide, &[]);

    project.write(SKILL, STYLE.replace("short", "very short"));
    // A file system's own clock may lag behind the load's.
    let skill = std::fs::File::options().write(true).open(project.path(SKILL)).unwrap();
    skill.set_modified(std::time::SystemTime::now()).unwrap();
    let found = editor.expect_rules(&guide, &[MISSING]);
    assert!(!found[0]["message"].as_str().unwrap().contains("safe-migrations"));

    for (config, severity) in [
        ("[gate]\nmode = \"audit\"\n", None),
        ("[rules]\nmissing-skill = \"error\"\n", Some(2)),
        ("[kinds]\ngate = \"off\"\n", None),
        ("[kinds]\ngate = \"hint\"\n", Some(4)),
    ] {
        project.write("forewarn.toml", format!("{config}{RULES}"));
        let found = editor.expect_rules(&guide, &Vec::from_iter(severity.map(|_| MISSING)));
        assert_eq!(found[0]["severity"], json!(severity), "{config}");
    }
}

#[test]
fn an_agents_load_is_not_the_persons() {
    let project = gated();
    assert_eq!(project.run("skill load house-style safe-migrations --session s").status, 0);
    let mut editor = Editor::plain(&project);
    let guide = open(&mut editor, &project, GUIDE);
    assert_eq!(editor.published(&guide)["diagnostics"][0]["code"], MISSING);
}

#[test]
fn a_content_rule_weighs_what_is_not_committed() {
    let (project, old) = (gated(), "a {\n  color: red;\n}\n");
    project.write("site.css", old);
    project.commit();
    let mut editor = Editor::plain(&project);
    let css = open(&mut editor, &project, "site.css");
    assert_eq!(editor.published(&css)["diagnostics"], json!([]));
    let new = format!("{old}b {{\n  color: blue;\n}}\n");
    editor.change(&css, json!([{"text": new}]));
    editor.expect_rules(&css, &[MISSING]);

    editor.save(&css, &new);
    editor.close(&css);
    editor.expect_rules(&css, &[]);
    editor.open(&css, &new);
    editor.expect_rules(&css, &[MISSING]);
    project.commit();
    editor.expect_rules(&css, &[]);
}

#[test]
fn with_no_rules_or_a_bypass_there_is_nothing() {
    let project = gated();
    let mut bypassed = project.forewarn("lsp");
    bypassed.env("FOREWARN_GATE", "off");
    let mut editor = Editor::of(bypassed);
    editor.request("initialize", json!({"capabilities": {}}));
    let guide = open(&mut editor, &project, GUIDE);
    assert_eq!(editor.published(&guide)["diagnostics"], json!([]));

    project.write("forewarn.toml", "");
    let options = json!({"followsGate": true});
    let params = json!({"rootUri": uri(&project.path("")), "capabilities": {}, "initializationOptions": options});
    let mut editor = Editor::start(&project, params);
    open(&mut editor, &project, GUIDE);
    assert_eq!(editor.published(&guide)["diagnostics"], json!([]));
    assert!(!is_gated(&mut editor, &guide));

    project.write("forewarn.toml", RULES);
    editor.receive("forewarn/gateChanged");
    let names = [GUIDE, "new.css", "README.md"];
    assert_eq!(names.map(|it| is_gated(&mut editor, &project.path(it))), [true, true, false]);
    assert!(!project.path(".forewarn").exists());
}

#[test]
fn a_refusal_shows_once_on_a_file_that_does_not_exist_until_it_is_waived() {
    let project = gated();
    let (mut editor, agent) = (Editor::plain(&project), Agent::new(&project, "s"));
    for text in ["One", "Two", "Three"] {
        assert_eq!(agent.write("docs/new.md", text).decision(), "deny");
    }
    // Once this one shows, the tries before it have been read.
    assert_eq!(agent.write(GUIDE, "Four").decision(), "deny");
    editor.expect_rules(&project.path(GUIDE), &[REFUSED]);
    let new = project.path("docs/new.md");
    let found = editor.expect_rules(&new, &[REFUSED]);
    assert_has(found[0]["message"].as_str().unwrap(), "`house-style`");

    editor.open(&new, "");
    editor.expect_rules(&new, &[MISSING, REFUSED]);
    assert_eq!(actions(&mut editor, &new, 0, 1).as_array().unwrap().len(), 3);
    let id = run_action(&mut editor, &new, "Waive the agent's refusal");
    assert_has(editor.result(id)["message"].as_str().unwrap(), "Waived");
    editor.expect_rules(&new, &[MISSING]);
    assert_eq!(agent.write("docs/new.md", "Five").decision(), "");
}

#[test]
fn the_persons_load_clears_a_refusal_only_once_it_is_delivered() {
    let project = gated();
    let (mut editor, agent) = (Editor::plain(&project), Agent::new(&project, "s"));
    let css = project.path("site.css");
    assert_eq!(agent.write("site.css", "a { color: red }").decision(), "deny");
    editor.expect_rules(&css, &[REFUSED]);
    let id = run_action(&mut editor, &css, "Load required skill: house-style");
    editor.result(id);
    editor.wait_for(|it| it.to_string().contains("reaches the agent with its next hook"));

    assert_has(agent.before("Bash", json!({"command": "ls"})).context(), "Keep it short.");
    editor.expect_rules(&css, &[]);
}

#[test]
fn a_refused_command_is_one_message_whose_button_waives_it() {
    let project = gated();
    assert!(is_reset_refused(&project) && is_reset_refused(&project));
    let mut editor = Editor::rich(&project);
    let asked = editor.receive("window/showMessageRequest");
    let titles = each(&asked["params"]["actions"], "title");
    assert_eq!(titles, ["Dismiss", "Waive the agent's refusal"]);

    // Nothing waits for the answer.
    let guide = open(&mut editor, &project, GUIDE);
    editor.expect_rules(&guide, &[MISSING]);
    assert_eq!(editor.unread("window/showMessageRequest"), 0);
    editor.reply(&asked, json!({"title": titles[1]}));
    assert_has(
        editor.receive("window/showMessage")["params"]["message"].as_str().unwrap(),
        "Waived",
    );
    assert!(!is_reset_refused(&project));

    assert!(is_reset_refused(&project));
    let told = Editor::plain(&project).receive("window/showMessage");
    assert_has(told["params"]["message"].as_str().unwrap(), "forewarn waive ");
}
