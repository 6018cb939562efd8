use serde_json::json;

use super::actions::actions;
use super::editor::{Editor, range};
use super::uri;
use crate::convert::LOGIN;
use crate::project::{Project, assert_has};

#[test]
fn the_action_goes_by_the_buffer_then_opens_the_spec_and_tells_the_count() {
    let project = Project::new(&[("login.cy.ts", "// Nothing yet.\n"), ("emptied.cy.ts", LOGIN)]);
    let mut editor = Editor::rich(&project);
    let mut offered = |name: &str, text: &str| {
        editor.open(&project.path(name), text);
        actions(&mut editor, &uri(&project.path(name)), range(0, 0, 0), json!({}))
    };
    assert!(offered("emptied.cy.ts", "it('adds', () => {})").is_empty());
    let found = offered("login.cy.ts", LOGIN);
    assert_eq!((found.len(), &found[0]["title"]), (1, &json!("Convert to Playwright")));

    let id = editor.begin("workspace/executeCommand", found[0]["command"].clone());
    let shown = editor.receive("window/showDocument");
    assert_eq!(shown["params"]["uri"], uri(&project.path("login.spec.ts")));
    editor.reply(&shown, json!({"success": true}));
    assert_eq!(editor.result(id)["data"]["unconverted"], 1);
    let told = editor.receive("window/showMessage");
    assert_has(told["params"]["message"].as_str().unwrap(), "1 of 2 commands, and 1 marked line");
    assert_has(&project.read("login.spec.ts"), "await page.goto('/');");
}
