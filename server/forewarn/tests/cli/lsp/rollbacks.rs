use serde_json::{Value, json};

use super::actions::actions;
use super::editor::{Editor, range};
use super::uri;
use crate::project::{DROP, ORDERS, Project, assert_has};

const UP: &str = "db/2_b.up.sql";
const DOWN: &str = "db/2_b.down.sql";
const RESTORE: &str = "ALTER TABLE orders ADD COLUMN note text;";

fn project() -> Project {
    let config = "[[migrations]]\ndir = \"db\"\ndialect = \"postgresql\"\n";
    Project::new(&[("forewarn.toml", config), ("db/1_a.up.sql", ORDERS), (UP, DROP)])
}

fn offered(editor: &mut Editor, project: &Project, name: &str, text: &str) -> Vec<Value> {
    editor.open(&project.path(name), text);
    let mut found = actions(editor, &uri(&project.path(name)), range(0, 0, 0), json!({}));
    found.retain(|it| it["title"].as_str().unwrap().starts_with("Generate down migration"));
    found
}

#[test]
fn a_missing_down_is_written_by_the_action_which_then_goes_away() {
    let project = project();
    let mut editor = Editor::plain(&project);
    let found = offered(&mut editor, &project, UP, DROP);
    editor.request("workspace/executeCommand", found[0]["command"].clone());
    assert_has(&project.read(DOWN), RESTORE);
    assert!(offered(&mut Editor::plain(&project), &project, UP, DROP).is_empty());
}

#[test]
fn an_open_down_that_is_empty_or_incomplete_is_edited() {
    for (text, kind) in
        [("", "refactor.generateDown"), ("ALTER TABLE orders ADD note int;\n", "quickfix")]
    {
        let project = project();
        project.write(DOWN, text);
        let found = offered(&mut Editor::plain(&project), &project, DOWN, text);
        assert_eq!((found.len(), &found[0]["kind"]), (1, &json!(kind)));
        assert_has(&found[0]["edit"].to_string(), RESTORE);
        assert_eq!(project.read(DOWN), text);
    }
}
