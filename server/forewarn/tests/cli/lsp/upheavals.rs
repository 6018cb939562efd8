//! The server lives through what happens around it, and its answers stay right.

use std::fs;

use serde_json::{Value, json};

use super::editor::Editor;
use super::{CREATE_USERS, USERS, WIDEN, WIDEN_ID, shop, uri};
use crate::project::{Project, assert_has, each};

const REWRITE: &[&str] = &["table-rewrite"];

fn started(mut editor: Editor, root: &std::path::Path) -> Editor {
    editor.request("initialize", json!({"rootUri": uri(root), "capabilities": {}}));
    editor.notify("initialized", json!({}));
    editor.open(&root.join(WIDEN), WIDEN_ID);
    editor.expect_rules(&root.join(WIDEN), REWRITE);
    editor
}

fn opened(shop: &Project) -> Editor {
    started(Editor::spawn(shop), &shop.path(""))
}

#[test]
fn each_request_in_a_burst_of_edits_and_cancellations_is_answered() {
    let shop = shop();
    let (mut editor, file) = (opened(&shop), shop.path(WIDEN));
    let place =
        json!({"textDocument": {"uri": uri(&file)}, "position": {"line": 0, "character": 3}});
    let mut ids = Vec::new();
    for length in 0..WIDEN_ID.len() {
        editor.change(&file, json!([{"text": WIDEN_ID[..length]}]));
        let hover = editor.begin("textDocument/hover", place.clone());
        for id in [hover, editor.begin_command("check", json!({}))] {
            editor.notify("$/cancelRequest", json!({"id": id}));
            ids.push(id);
        }
    }
    editor.notify("$/cancelRequest", json!({"id": "never sent"}));
    for id in ids {
        let response = editor.response(id);
        assert!(response["error"].is_null() || response["error"]["code"] == -32800, "{response}");
    }
    editor.change(&file, json!([{"text": "ALTER TABLE users DROP COLUMN email;"}]));
    editor.expect_rules(&file, &["drop-column"]);
}

#[test]
fn a_branch_switch_brings_that_branchs_schema() {
    let shop = shop();
    fs::remove_file(shop.path(WIDEN)).unwrap();
    shop.commit();
    shop.git("switch -c wide");
    shop.write(USERS, CREATE_USERS.replace("integer", "bigint"));
    shop.commit();
    shop.git("switch main");
    let mut editor = opened(&shop);
    for (branch, rules) in [("wide", &[][..]), ("main", REWRITE)] {
        shop.git(&format!("switch {branch}"));
        editor.expect_rules(&shop.path(WIDEN), rules);
    }
}

#[test]
fn deleted_folders_are_missed_and_found_again() {
    for gone in ["migrations", ""] {
        let shop = shop();
        let compose = shop.read("compose.yaml");
        let mut editor = opened(&shop);
        fs::remove_dir_all(shop.path(gone)).unwrap();
        let is_lost = |it: &Value| it["message"].as_str().unwrap().contains("no migration creates");
        while !editor.published(&shop.path(WIDEN))["diagnostics"]
            .as_array()
            .unwrap()
            .iter()
            .any(is_lost)
        {}
        shop.write("compose.yaml", compose);
        shop.write(USERS, CREATE_USERS.replace("email", "mail"));
        editor.change(&shop.path(WIDEN), json!([{"text": "ALTER TABLE users DROP COLUMN mail;"}]));
        editor.expect_rules(&shop.path(WIDEN), &["drop-column"]);
    }
}

#[test]
fn without_the_git_program_all_is_judged() {
    let shop = shop();
    shop.commit();
    let mut server = shop.forewarn("lsp");
    server.env("PATH", shop.path("nothing"));
    let report = started(Editor::of(server), &shop.path("")).command("check", json!({}));
    assert_eq!(each(&report["data"]["findings"], "rule"), REWRITE);
    assert_has(report["markdown"].as_str().unwrap(), "git");
}

#[test]
fn a_shallow_clone_says_what_it_could_not_compare() {
    let shop = shop();
    shop.commit();
    shop.git("switch -c work");
    shop.write("README.md", "");
    shop.commit();
    shop.git("switch main");
    shop.git("clone --no-local --depth 1 --branch work . ../clone");
    let root = shop.path("").parent().unwrap().join("clone");
    let report = started(Editor::spawn(&shop), &root).command("check", json!({}));
    assert_eq!(each(&report["data"]["findings"], "rule"), REWRITE);
    assert_has(report["markdown"].as_str().unwrap(), "shallow clone has no default branch");
}

#[cfg(unix)]
#[test]
fn on_a_read_only_disk_it_judges_and_says_why_it_cannot_write() {
    use std::os::unix::fs::MetadataExt;
    use std::os::unix::process::CommandExt;
    use std::process::Command;

    const NOBODY: u32 = 65534;
    let shop = shop();
    let home = shop.path("").parent().unwrap().to_owned();
    let run = |command: &mut Command| assert!(command.status().unwrap().success());
    let mut server = shop.forewarn("lsp");
    // Modes do not bind root, and another user may not reach the program where it is.
    if home.metadata().unwrap().uid() == 0 {
        run(Command::new("cp").arg(server.get_program()).arg(home.join("server")));
        server = Command::new(home.join("server"));
        server.arg("lsp").env_clear().env("HOME", &home).env("FOREWARN_OFFLINE", "1");
        server.uid(NOBODY).gid(NOBODY);
    }
    run(Command::new("chmod").args(["-R", "a+rX,a-w"]).arg(&home));
    let mut editor = started(Editor::of(server), &shop.path(""));
    let id = editor.begin_command("newMigration", json!({"description": "tags"}));
    assert_has(&editor.response(id).to_string(), "Permission denied");
    assert_eq!(each(&editor.command("check", json!({}))["data"]["findings"], "rule"), REWRITE);
    run(Command::new("chmod").args(["-R", "u+w"]).arg(&home));
}

#[test]
fn a_buffer_whose_lines_end_in_cr_keeps_its_sections() {
    let goose = |up: &str| format!("-- +goose Up\n{up}-- +goose Down\n");
    let shop = shop();
    fs::remove_dir_all(shop.path("migrations")).unwrap();
    shop.write("migrations/1_a.sql", goose(CREATE_USERS) + "DROP TABLE users;\n");
    let (mut editor, file) = (Editor::plain(&shop), shop.path("migrations/2_b.sql"));
    let text = goose(WIDEN_ID) + &WIDEN_ID.replace("bigint", "integer");
    editor.open(&file, &text.replace('\n', "\r"));
    assert_eq!(editor.expect_rules(&file, REWRITE)[0]["range"]["start"]["line"], 1);
}
