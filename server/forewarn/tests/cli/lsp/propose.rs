use serde_json::{Value, json};

use super::editor::Editor;
use super::shop;

#[test]
fn an_inline_batch_is_written_only_if_the_person_agrees() {
    let shop = shop();
    let mut editor = Editor::rich(&shop);
    let add =
        json!({"op": "addColumn", "table": "users", "column": {"name": "age", "type": "integer"}});
    let arguments = json!({"batch": {"version": 1, "operations": [add]}});
    for (button, status, files) in [("No", "proposed", 2), ("Write", "written", 3)] {
        let id = editor.begin_command("propose", arguments.clone());
        let question = editor.receive("window/showMessageRequest");
        assert!(question["params"]["message"].as_str().unwrap().contains("ADD COLUMN age integer"));
        editor.reply(&question, json!({"title": button}));
        if status == "written" {
            let request = editor.receive("window/showDocument");
            editor.reply(&request, json!({"success": true}));
        }
        assert_eq!(editor.result(id)["data"]["status"], status);
        assert_eq!(shop.list("migrations").len(), files);
    }
    let mut again: Value = arguments;
    again["dryRun"] = true.into();
    assert_eq!(editor.command("propose", again)["data"]["errors"][0]["code"], "duplicate-name");
}
