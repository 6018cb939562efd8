//! What the code index adds in an editor.

use std::path::Path;

use serde_json::{Value, json};

use super::editor::Editor;
use super::uri;
use crate::impact::project;
use crate::project::{Project, assert_has};

const RENAME: &str = "ALTER TABLE users RENAME email TO mail;";
const AUTH: &str = "def log_in(user):\n    return user.is_known\n\n\ndef unused():\n    return 1\n";

fn ask(editor: &mut Editor, method: &str, path: &Path, line: u32, character: u32) -> Value {
    let position = json!({"line": line, "character": character});
    let context = json!({"includeDeclaration": false});
    editor.request(
        method,
        json!({"textDocument": {"uri": uri(path)}, "position": position, "context": context}),
    )
}

/// Asks again for as long as the server says that it is indexing.
fn hover(editor: &mut Editor, path: &Path, line: u32, character: u32, part: &str) -> String {
    let mut tries = (0..20).map(|_| ask(editor, "textDocument/hover", path, line, character));
    let found = tries.find(|it| !it.is_null() && !it.to_string().contains("still being indexed"));
    let text = found.expect("a hover")["contents"]["value"].as_str().unwrap().to_owned();
    assert_has(&text, part);
    text
}

fn with_callers() -> Project {
    let project = Project::new(&[
        ("auth.py", AUTH),
        ("main.py", "from auth import log_in\n\nlog_in(1)\n"),
        ("tests/test_auth.py", "import auth\n\nauth.log_in(2)\n"),
    ]);
    project.commit();
    project
}

#[test]
fn a_rename_lists_its_uses_and_the_query_is_marked_until_it_is_mended() {
    let project = project("");
    let [migration, code] = ["migrations/0002_change.sql", "app/db.py"].map(|it| project.path(it));
    let mut editor = Editor::plain(&project);
    editor.open(&code, &project.read("app/db.py"));
    editor.open(&migration, RENAME);
    editor.expect_rules(&code, &["stale-query"]);
    hover(&mut editor, &migration, 0, 20, "**Still used by:** app/db.py:2.");
    editor.wait_for(|it| it["params"]["diagnostics"].to_string().contains("is still used here"));

    editor.change(&code, json!([{"text": project.read("app/db.py").replace("u.email", "u.mail")}]));
    editor.expect_rules(&code, &[]);
    hover(&mut editor, &migration, 0, 20, "only already deployed code is at risk");
}

#[test]
fn references_work_from_a_definition_a_change_and_a_query() {
    let project = project(RENAME);
    project.write("app/new.py", "Q = 'SELECT mail FROM users'\n");
    let mut editor = Editor::plain(&project);
    for (name, line, character, expected) in [
        ("migrations/0001_users.sql", 0, 44, &["db.py:1", "new.py:0"][..]),
        ("migrations/0001_users.sql", 1, 44, &["db.py:2"]),
        ("migrations/0002_change.sql", 0, 26, &["db.py:1", "new.py:0"]),
        ("app/db.py", 1, 24, &["db.py:1", "db.py:3"]),
    ] {
        editor.open(&project.path(name), &project.read(name));
        let found =
            ask(&mut editor, "textDocument/references", &project.path(name), line, character);
        let place = |it: &Value| {
            format!(
                "{}:{}",
                it["uri"].as_str().unwrap().rsplit('/').next().unwrap(),
                it["range"]["start"]["line"]
            )
        };
        assert_eq!(Vec::from_iter(found.as_array().unwrap().iter().map(place)), expected, "{name}");
    }
}

#[test]
fn an_unsaved_api_change_warns_while_a_caller_is_broken() {
    let project = with_callers();
    let (mut editor, auth) = (Editor::plain(&project), project.path("auth.py"));
    editor.open(&auth, AUTH);
    hover(&mut editor, &auth, 0, 6, "`log_in` is used by 1 file and 1 test file: main.py:1");

    editor.change(&auth, json!([{"text": AUTH.replace("(user)", "(user, code)")}]));
    assert_eq!(editor.expect_rules(&auth, &["api-change"])[0]["severity"], 2);
    let text =
        hover(&mut editor, &auth, 0, 6, "- main.py:3: the call of `log_in` does not pass `code`");
    for part in ["def log_in(user)", "def log_in(user, code)", "Compatible: give `code` a default"]
    {
        assert_has(&text, part);
    }

    // The callers change on the disk alone.
    project.write("main.py", "from auth import log_in\n\nlog_in(1, 2)\n");
    project.write("tests/test_auth.py", "");
    editor.wait_for(|it| it["params"]["diagnostics"][0]["severity"] == 4);
    editor.change(&auth, json!([{"text": AUTH}]));
    editor.expect_rules(&auth, &[]);
}

#[test]
fn the_config_can_switch_api_changes_off() {
    let project = with_callers();
    let (mut editor, auth) = (Editor::plain(&project), project.path("auth.py"));
    editor.open(&auth, &AUTH.replace("log_in", "sign_in"));
    editor.expect_rules(&auth, &["api-change"]);
    project.write("forewarn.toml", "[rules]\napi-change = \"off\"\n");
    editor.expect_rules(&auth, &[]);
}

#[test]
fn a_major_bump_lists_its_importers() {
    let project =
        Project::new(&[("requirements.txt", "requests==2.31\n"), ("a.py", "import requests\n")]);
    project.commit();
    let (mut editor, manifest) = (Editor::plain(&project), project.path("requirements.txt"));
    editor.open(&manifest, "requests==3.0\n");
    editor.expect_rules(&manifest, &["major-bump"]);
    hover(&mut editor, &manifest, 0, 11, "Imported by: a.py:1.");
}

#[test]
fn an_import_across_a_boundary_is_marked_as_it_is_typed() {
    let config = "[[boundaries]]\nfrom = 'ui'\ndeny = 'requests'";
    let project = Project::new(&[("forewarn.toml", config), ("ui/a.py", "")]);
    let (mut editor, file) = (Editor::plain(&project), project.path("ui/a.py"));
    editor.open(&file, "import requests\n");
    editor.expect_rules(&file, &["import-boundary"]);
}

#[test]
fn an_editor_that_shows_no_reports_is_told_where_one_is_saved() {
    let project = Project::new(&[("a.py", AUTH)]);
    let mut editor = Editor::plain(&project);
    let report = editor.command("discover", json!({}));
    let told = report["message"].as_str().unwrap().to_owned();
    assert_has(&editor.receive("window/showMessage").to_string(), &told);
    let saved = told.trim_start_matches("The report is in ").trim_end_matches('.');
    assert_has(&project.read(saved), "](../../../a.py");
}
