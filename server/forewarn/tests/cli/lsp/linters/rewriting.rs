//! Quick fixes, fix-all and formatting.

use super::super::editor::range;
use super::*;
use crate::project::{assert_has, each};

const FORMAT: &str = "#!/bin/sh\ntext=$(cat)\ncase $text in *crash*) echo oops >&2; exit 9 ;; esac\n\
                     printf '%s\\n' \"$text\" | sed 's/x=1/x = 1/'\n";

fn actions(editor: &mut Editor, file: &Path, line: u32, mut context: Value) -> Value {
    context["diagnostics"] = json!([]);
    let params =
        json!({"textDocument": {"uri": uri(file)}, "range": range(line, 0, 0), "context": context});
    editor.request("textDocument/codeAction", params)
}

#[test]
fn fixes_are_for_this_text_alone_and_fix_all_repeats_the_safe_ones() {
    let project = with_ruff();
    let resolves = json!({"codeAction": {"resolveSupport": {"properties": ["edit"]}}});
    let mut editor = editor(&project, json!({"textDocument": resolves}), json!({"trusted": true}));
    let file = project.path("a.py");
    let edits = |action: &Value| action["edit"]["changes"][uri(&file)].clone();
    editor.open(&file, "\u{FEFF}badbad1\nbad risky\n");
    expect_lines(&mut editor, &file, &[0, 1]);

    let unasked = actions(&mut editor, &file, 1, json!({"triggerKind": 2}));
    assert_eq!(each(&unasked, "title"), ["Remove it (ruff, needs review)"]);
    let asked = actions(&mut editor, &file, 0, json!({"triggerKind": 1}));
    assert_eq!(each(&asked, "kind"), ["quickfix", "source.fixAll.forewarn"]);
    assert_eq!(edits(&asked[0]), json!([{"range": range(0, 1, 4), "newText": ""}]));
    assert_eq!(log(&project, "calls").len(), 1);

    let all = json!([{"range": range(0, 1, 7), "newText": ""}]);
    assert_eq!(edits(&editor.request("codeAction/resolve", asked[1].clone())), all);
    let on_save = json!({"only": ["source.fixAll"], "triggerKind": 2});
    assert_eq!(edits(&actions(&mut editor, &file, 0, on_save)[0]), all);

    retype(&mut editor, &file, "hang\nbadbad1\nbad risky\n");
    expect_lines(&mut editor, &file, &[1, 2]);
    assert_eq!(actions(&mut editor, &file, 1, json!({})), json!([]));
    editor.close(&file);
    log(&project, "sleepers").iter().for_each(|it| expect_gone(it));
}

#[test]
fn only_a_file_with_a_formatter_is_claimed_and_formatted() {
    let project = Project::new(&[("ruff.toml", "[format]\n"), ("[id]/a.py", "")]);
    project.write("forewarn.toml", "[lint]\ndisable-in-editors = [\"ruff\"]\n");
    install(&project, "ruff", FORMAT);
    let capabilities = json!({"textDocument": {"formatting": {"dynamicRegistration": true}}});
    let mut editor = editor(&project, capabilities, json!({"trusted": true}));
    let (file, other) = (project.path("[id]/a.py"), project.path("a.sql"));
    let format = |editor: &mut Editor, file: &Path| {
        let options = json!({"tabSize": 4, "insertSpaces": true});
        let params = json!({"textDocument": {"uri": uri(file)}, "options": options});
        let id = editor.begin("textDocument/formatting", params);
        editor.response(id)
    };
    editor.open(&other, "x=1\n");
    editor.open(&file, "x=1\n");
    let claims = editor.receive("client/registerCapability")["params"]["registrations"].take();
    assert_eq!(each(&claims, "method"), ["textDocument/formatting"]);
    assert_has(&claims[0]["registerOptions"].to_string(), "/app/?id?/a.py");
    assert_eq!(editor.expect_rules(&file, &["unformatted"])[0]["severity"], 4);
    let edits = json!([{"range": range(0, 1, 2), "newText": " = "}]);
    assert_eq!(format(&mut editor, &file)["result"], edits);
    assert_eq!(format(&mut editor, &other)["result"], Value::Null);

    retype(&mut editor, &file, "crash\n");
    assert_has(
        &format(&mut editor, &file)["error"].to_string(),
        "ruff-format exited with status 9",
    );
    editor.close(&file);
    editor.receive("client/unregisterCapability");
}
