//! The findings of `optimize` that show in open files.

use serde_json::json;

use super::editor::Editor;
use crate::optimize::SLOW;
use crate::project::Project;

#[test]
fn precise_findings_show_in_an_open_file_until_they_are_mended_or_accepted() {
    let project = Project::new(&[("app.py", ""), ("forewarn.toml", "")]);
    let (mut editor, path) = (Editor::plain(&project), project.path("app.py"));
    editor.open(&path, SLOW);
    let shown = editor.expect_rules(&path, &["query-in-loop", "blocking-call"]);
    assert_eq!(shown[1]["range"]["start"], json!({"line": 3, "character": 4}));

    let mended = SLOW.replace("time.sleep", "await asyncio.sleep");
    editor.change(&path, json!([{"text": mended}]));
    editor.expect_rules(&path, &["query-in-loop"]);
    let accepted = mended.replace("emails:", "emails:  # forewarn-ignore query-in-loop: few");
    editor.change(&path, json!([{"text": accepted}]));
    editor.expect_rules(&path, &[]);
}
