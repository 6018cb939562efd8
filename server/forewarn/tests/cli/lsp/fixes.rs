use serde_json::{Value, json};

use super::actions::actions;
use super::editor::{Editor, range};
use super::{WIDEN, shop, uri};
use crate::project::{Project, assert_has};

const CHECK: &str = "ALTER TABLE users ADD CONSTRAINT positive CHECK (id > 0);\n";
const NEW: &str = "migrations/0003_validate_positive.up.sql";

/// An editor with `text` unsaved, and the one fix that it is offered.
fn offered(shop: &Project, text: &str) -> (Editor, Value) {
    let mut editor = Editor::rich(shop);
    editor.open(&shop.path(WIDEN), text);
    let only = json!({"only": ["quickfix"]});
    let mut found = actions(&mut editor, &uri(&shop.path(WIDEN)), range(0, 0, 0), only);
    found.retain(|action| action["isPreferred"] == true);
    assert_eq!(found.len(), 1, "{found:#?}");
    (editor, found.remove(0))
}

#[test]
fn a_fix_within_the_file_is_an_edit() {
    let (_, action) = offered(&shop(), "CREATE INDEX ON users (email);\n");
    let edit = &action["edit"]["documentChanges"][0]["edits"][0];
    assert_eq!(edit["newText"], "CREATE INDEX CONCURRENTLY ON users (email);\n");
}

#[test]
fn the_server_writes_new_files_and_takes_them_back_if_the_editor_declines() {
    for applied in [true, false] {
        let shop = shop();
        let (mut editor, action) = offered(&shop, CHECK);
        let id = editor.begin("workspace/executeCommand", action["command"].clone());
        let request = editor.receive("workspace/applyEdit");
        assert_has(&request["params"]["edit"].to_string(), "CHECK (id > 0) NOT VALID;");
        assert_has(&shop.read(NEW), "VALIDATE CONSTRAINT positive;");
        editor.reply(&request, json!({"applied": applied}));
        assert_eq!(editor.response(id)["error"].is_null(), applied);
        assert_eq!(shop.path(NEW).exists(), applied);
    }
}

#[test]
fn a_fix_for_text_that_has_changed_does_nothing() {
    let shop = shop();
    let (mut editor, action) = offered(&shop, CHECK);
    editor.change(&shop.path(WIDEN), json!([{"text": CHECK.replace('0', "1")}]));
    let id = editor.begin("workspace/executeCommand", action["command"].clone());
    assert_has(&editor.response(id)["error"].to_string(), "ask for the fix again");
    assert!(!shop.path(NEW).exists());
}

#[test]
fn renumbering_is_left_to_an_editor_that_can_rename() {
    let (shop, twin) = (shop(), "migrations/0002_zone.up.sql");
    let text = "ALTER TABLE users ADD COLUMN zone text;\n";
    shop.write(twin, text);
    let offered = |operations: Value| {
        let edits = json!({"documentChanges": true, "resourceOperations": operations});
        let mut editor =
            Editor::start(&shop, json!({"capabilities": {"workspace": {"workspaceEdit": edits}}}));
        editor.open(&shop.path(twin), text);
        editor.expect_rules(&shop.path(twin), &["duplicate-version"]);
        actions(&mut editor, &uri(&shop.path(twin)), range(0, 0, 0), json!({"only": ["quickfix"]}))
    };
    let rename = &offered(json!(["rename"]))[0]["edit"]["documentChanges"][0];
    assert_eq!(rename["newUri"], uri(&shop.path("migrations/0003_zone.up.sql")));
    assert!(offered(json!([])).is_empty());
}
