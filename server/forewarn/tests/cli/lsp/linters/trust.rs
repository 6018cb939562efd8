//! Nothing is started in a project that is not trusted.

use super::*;
use crate::project::assert_has;

fn prompting(project: &Project) -> Editor {
    editor(project, json!({"window": {"showMessage": {}}}), json!({}))
}

#[test]
fn one_question_serves_every_file_and_is_remembered() {
    let project = with_ruff();
    let [a, b] = ["a.py", "b.py"].map(|it| project.path(it));
    let mut first = prompting(&project);
    first.open(&a, "bad\n");
    first.open(&b, "bad\n");
    let question = first.receive("window/showMessageRequest");
    assert_has(&question["params"]["message"].to_string(), "such as ruff");
    assert!(log(&project, "calls").is_empty());
    first.reply(&question, question["params"]["actions"][1].clone());
    expect_lines(&mut first, &a, &[0]);
    expect_lines(&mut first, &b, &[0]);
    assert_eq!(first.unread("window/showMessageRequest"), 0);

    let mut second = prompting(&project);
    second.open(&a, "bad\n");
    expect_lines(&mut second, &a, &[0]);
}

#[test]
fn the_trust_command_takes_effect_without_a_restart() {
    let project = with_ruff();
    let (mut editor, [a, b]) =
        (Editor::plain(&project), ["a.py", "b.py"].map(|it| project.path(it)));
    editor.open(&a, "bad\n");
    assert_has(&message(&mut editor), "run `forewarn trust`");
    editor.command("doctor", json!({}));
    assert!(log(&project, "calls").is_empty());

    project.run("trust");
    expect_lines(&mut editor, &a, &[0]);
    editor.command("doctor", json!({}));
    assert_eq!(log(&project, "calls"), ["ruff", "version"]);
    editor.open(&b, "hang\n");
    let hung = sleeper(&project, 1);
    project.run("trust --revoke");
    expect_lines(&mut editor, &a, &[]);
    expect_gone(&hung);
}

#[test]
fn an_editor_that_does_not_trust_outranks_the_list() {
    let project = with_ruff();
    project.write("forewarn.toml", "[lint]\nenable = [\"ruff-format\"]\n");
    project.run("trust");
    let mut editor = editor(&project, json!({}), json!({"trusted": false}));
    let path = project.path("a.py");
    editor.open(&path, "bad\n");
    let file = json!({"uri": uri(&path)});
    let options = json!({"tabSize": 4, "insertSpaces": true});
    let id =
        editor.begin("textDocument/formatting", json!({"textDocument": file, "options": options}));
    assert_has(&editor.response(id)["error"].to_string(), "not trusted");
    let context = json!({"only": ["source.fixAll"], "diagnostics": []});
    let range = super::super::editor::range(0, 0, 0);
    let params = json!({"textDocument": file, "range": range, "context": context});
    assert_eq!(editor.request("textDocument/codeAction", params), json!([]));
    let id = editor.begin_command("lint", json!({}));
    assert_has(&editor.response(id)["error"].to_string(), "not trusted");
    assert_eq!(editor.command("doctor", json!({}))["data"]["trust"]["trusted"], false);
    assert!(log(&project, "calls").is_empty());
}

#[test]
fn an_editor_that_cannot_ask_lints_every_candidate() {
    let project = with_ruff();
    for name in ["one", "two"] {
        project.write(&format!("{name}/pyproject.toml"), format!("[project]\nname = \"{name}\"\n"));
        project.write(&format!("{name}/a.py"), "");
    }
    let result = trusting(&project).command("lint", json!({"scope": "backend"}));
    assert_has(&result["data"]["notes"].to_string(), "`one`, `two`");
}

#[test]
fn a_revoked_subfolder_stops_the_linters_that_would_enter_it() {
    let project = with_ruff();
    project.write("sub/a.py", "bad\n");
    project.run("trust");
    let (mut editor, file) = (Editor::plain(&project), project.path("sub/a.py"));
    editor.open(&file, "bad\n");
    expect_lines(&mut editor, &file, &[0]);
    project.run("trust --revoke sub");
    expect_lines(&mut editor, &file, &[]);
    let id = editor.begin_command("lint", json!({}));
    assert_has(&editor.response(id)["error"].to_string(), "sub is not trusted");
    editor.command("doctor", json!({}));
    assert_eq!(log(&project, "calls"), ["ruff"]);
}
