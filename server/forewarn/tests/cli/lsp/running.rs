//! Trust, consent, progress and cancelling. A script that notes its calls stands in for dbmate,
//! which the editors' end-to-end suites run for real.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::{Value, json};

use super::editor::Editor;
use super::uri;
use crate::project::{Project, assert_has, each};

const DBMATE: &str = r#"#!/bin/sh
case " $* " in
*" status "*) printf '[X] 1_notes.sql\n[ ] 2_tags.sql\n\nApplied: 1\nPending: 1\n'; echo status >>calls ;;
*" rollback "* | *" down "*) echo down >>calls ;;
*) echo up >>calls; echo $$ >pid; echo "Applying: 2_tags.sql"; [ ! -e hangs ] || exec sleep 600 ;;
esac
"#;

fn notes() -> Project {
    let migration = |table| {
        format!(
            "-- migrate:up\nCREATE TABLE {table} (a text);\n-- migrate:down\nDROP TABLE {table};\n"
        )
    };
    let notes = Project::new(&[
        (".env", "DATABASE_URL=sqlite:notes.db\n"),
        ("notes.db", ""),
        ("db/migrations/1_notes.sql", &migration("notes")),
        ("db/migrations/2_tags.sql", &migration("tags")),
        ("node_modules/.bin/dbmate", DBMATE),
    ]);
    let executable = fs::Permissions::from_mode(0o755);
    fs::set_permissions(notes.path("node_modules/.bin/dbmate"), executable).unwrap();
    notes
}

fn editor(project: &Project, window: Value, trusted: Option<bool>) -> Editor {
    let params = json!({
        "rootUri": uri(&project.path("")),
        "capabilities": {"window": window},
        "initializationOptions": {"trusted": trusted},
    });
    Editor::start(project, params)
}

fn prompts() -> Value {
    json!({"showMessage": {}})
}

fn calls(project: &Project) -> String {
    fs::read_to_string(project.path("calls")).unwrap_or_default()
}

/// Picks the action at an index, or dismisses the prompt. Gives its message.
fn answer(editor: &mut Editor, index: Option<usize>) -> String {
    let request = editor.receive("window/showMessageRequest");
    let actions = &request["params"]["actions"];
    assert_eq!(each(actions, "title")[0], "No");
    editor.reply(&request, index.map_or(Value::Null, |it| actions[it].clone()));
    request["params"]["message"].as_str().unwrap().to_owned()
}

fn error_of(editor: &mut Editor, id: u64) -> String {
    let response = editor.response(id);
    response["error"]["message"].as_str().unwrap_or_else(|| panic!("{response}")).to_owned()
}

fn refusal(editor: &mut Editor, command: &str, arguments: Value) -> String {
    let id = editor.begin_command(command, arguments);
    error_of(editor, id)
}

#[test]
fn the_question_of_trust_is_asked_until_answered_and_then_remembered() {
    let (notes, status) = (notes(), json!({"action": "status"}));
    let mut first = editor(&notes, prompts(), None);
    let id = first.begin_command("migrate", status.clone());
    assert_has(&answer(&mut first, None), "Trust /");
    assert_has(&error_of(&mut first, id), "is not trusted");
    assert_eq!(calls(&notes), "");

    let id = first.begin_command("migrate", status.clone());
    answer(&mut first, Some(1));
    first.result(id);
    let mut second = editor(&notes, prompts(), None);
    assert_eq!(second.command("migrate", status.clone())["data"]["outcome"], "done");

    notes.run("trust --revoke");
    assert_has(&refusal(&mut second, "migrate", status), "run `forewarn trust`");
    assert_eq!(calls(&notes), "status\nstatus\n");
}

#[test]
fn no_argument_grants_trust() {
    let notes = notes();
    let mut editor = editor(&notes, json!({}), None);
    for (command, arguments, cause) in [
        ("migrate", json!({}), "is not trusted"),
        ("migrate", json!({"choice": "Trust this folder"}), "lapsed"),
        ("migrate", json!({"trusted": true}), "unknown field"),
        ("trust", json!({}), "only a person"),
        ("trust", json!({"isTyped": true}), "unknown field"),
    ] {
        assert_has(&refusal(&mut editor, command, arguments), cause);
    }
    assert_eq!(editor.command("trust", json!({"list": true}))["data"]["folders"], json!([]));
    assert_eq!(calls(&notes), "");
}

#[test]
fn the_editors_own_trust_decides_for_its_workspace_alone() {
    let (notes, other) = (notes(), notes());
    symlink(other.path(""), notes.path("link")).unwrap();
    let mut trusting = editor(&notes, json!({}), Some(true));
    for arguments in [json!({"folder": other.path("")}), json!({"dir": "link/db/migrations"})] {
        assert_has(&refusal(&mut trusting, "migrate", arguments), "is not trusted");
    }
    notes.run("trust");
    let mut restricted = editor(&notes, prompts(), Some(false));
    assert_has(&refusal(&mut restricted, "migrate", json!({})), "workspace is not trusted");
    assert_eq!(calls(&notes) + &calls(&other), "");
}

#[test]
fn trust_in_a_subfolder_does_not_cover_code_above_it() {
    for above in ["Makefile", "bin/dbmate", ".env", "notes.txt"] {
        let notes = notes();
        fs::create_dir(notes.path("sub")).unwrap();
        for name in [".env", "db", "node_modules"] {
            fs::rename(notes.path(name), notes.path("sub").join(name)).unwrap();
        }
        notes.write(".git/HEAD", "");
        notes.write(above, "migrate-status: ; cd sub && dbmate status\n");
        if above == "bin/dbmate" {
            fs::rename(notes.path("sub/node_modules/.bin/dbmate"), notes.path(above)).unwrap();
        }
        let params = json!({
            "rootUri": uri(&notes.path("sub")),
            "capabilities": {},
            "initializationOptions": {"trusted": true},
        });
        let (mut editor, status) = (Editor::start(&notes, params), json!({"action": "status"}));
        if above == "notes.txt" {
            assert_eq!(editor.command("migrate", status)["data"]["outcome"], "done");
        } else {
            assert_has(&refusal(&mut editor, "migrate", status), "outside the trusted folder");
            assert!(!notes.path("sub/calls").exists());
        }
    }
}

#[test]
fn a_down_runs_only_on_a_yes_to_its_whole_plan() {
    let (notes, down) = (notes(), json!({"action": "down"}));
    let mut editor = editor(&notes, prompts(), Some(true));
    for choice in [Some(0), None] {
        let id = editor.begin_command("migrate", down.clone());
        let plan = answer(&mut editor, choice);
        ["dbmate", "1_notes", "notes.db"].iter().for_each(|part| assert_has(&plan, part));
        assert_eq!(editor.result(id)["declined"], true);
    }
    let stale = editor.command("migrate", json!({"action": "down", "confirm": "0123"}));
    assert_has(stale["message"].as_str().unwrap(), "not for this plan");
    let unasked = self::editor(&notes, json!({}), Some(true)).command("migrate", down.clone());
    assert_has(unasked["message"].as_str().unwrap(), "in a terminal");
    assert!(!calls(&notes).contains("down"));

    let id = editor.begin_command("migrate", down);
    answer(&mut editor, Some(1));
    assert_eq!(editor.result(id)["data"]["consent"], "given");
    assert_eq!(calls(&notes).matches("down").count(), 1);
}

/// Starts an `up` that never ends, and gives its request's id and its progress token.
fn hang(notes: &Project) -> (Editor, u64, Value) {
    notes.write("hangs", "");
    let mut editor = editor(notes, json!({"workDoneProgress": true}), Some(true));
    let id = editor.begin_command("migrate", json!({}));
    let create = editor.receive("window/workDoneProgress/create");
    editor.reply(&create, Value::Null);
    editor.wait_for(|it| it["params"]["value"]["message"] == "Applying: 2_tags.sql");
    (editor, id, create["params"]["token"].clone())
}

fn assert_stopped(notes: &Project) {
    let probe = format!("kill -0 {}", notes.read("pid").trim());
    let probed = std::process::Command::new("sh").args(["-c", &probe]).output().unwrap();
    assert!(!probed.status.success(), "the tool is still running");
}

#[test]
fn cancelling_the_progress_stops_the_tool_and_still_reports() {
    let notes = notes();
    let (mut editor, id, token) = hang(&notes);
    assert!(editor.command("check", json!({}))["data"]["findings"].is_array());
    editor.notify("window/workDoneProgress/cancel", json!({"token": token}));
    let report = editor.result(id);
    assert_eq!(report["data"]["outcome"], "cancelled");
    assert_has(report["markdown"].as_str().unwrap(), "Applying: 2_tags.sql");
    assert_stopped(&notes);
}

#[test]
fn cancelling_the_request_or_leaving_stops_the_tool() {
    let notes = notes();
    let (mut editor, id, _) = hang(&notes);
    editor.notify("$/cancelRequest", json!({"id": id}));
    assert_eq!(editor.response(id)["error"]["code"], -32800);
    editor.wait_for(|it| it["params"]["value"]["kind"] == "end");
    assert_stopped(&notes);

    let (mut editor, ..) = hang(&notes);
    editor.close_input();
    editor.exit_code();
    assert_stopped(&notes);
}
