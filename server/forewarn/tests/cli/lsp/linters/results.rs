//! What runs when, and what is shown of it.

use super::super::editor::range;
use super::*;
use crate::project::each;

#[test]
fn the_unsaved_text_is_linted_and_nothing_of_an_older_text_is_sent() {
    let project = with_ruff();
    let (mut editor, file) = (trusting(&project), project.path("a.py"));
    editor.open(&file, "ok\nbad\n");
    let found = &expect_lines(&mut editor, &file, &[1])["diagnostics"][0];
    assert_eq!((&found["source"], &found["code"]), (&json!("ruff"), &json!("B1")));
    assert_eq!(found["codeDescription"]["href"], "https://example.com/B1");
    assert_eq!(found["range"], range(1, 0, 3));

    retype(&mut editor, &file, "bad hang\n");
    let hung = sleeper(&project, 1);
    let version = retype(&mut editor, &file, "\n\n\nbad!\n");
    expect_gone(&hung);
    loop {
        let published = editor.published(&file);
        if published["diagnostics"] != json!([]) {
            assert_eq!(published["version"], version);
            assert_eq!(published["diagnostics"][0]["range"], range(3, 0, 3));
            break;
        }
    }
    editor.close(&file);
    expect_lines(&mut editor, &file, &[]);
}

#[test]
fn a_burst_of_edits_is_not_linted_one_by_one() {
    let project = with_ruff();
    let (mut editor, file) = (trusting(&project), project.path("a.py"));
    editor.open(&file, "");
    for count in 0..200 {
        retype(&mut editor, &file, &format!("{count}\n"));
    }
    retype(&mut editor, &file, "bad\n");
    expect_lines(&mut editor, &file, &[0]);
    assert!(log(&project, "calls").len() < 20);
}

#[test]
fn results_of_saved_files_follow_edits_reach_closed_files_and_are_cleared() {
    let project = with_types(&[
        ("a.txt", "wrong\nok\nwrong\n"),
        ("b.txt", "wrong\n"),
        ("c.txt", "wrong\n"),
        ("d.txt", ""),
    ]);
    let [a, b, c, d] = ["a.txt", "b.txt", "c.txt", "d.txt"].map(|it| project.path(it));
    let mut editor = trusting(&project);
    editor.open(&a, "wrong\nok\nwrong\n");
    expect_lines(&mut editor, &a, &[0, 2]);
    expect_lines(&mut editor, &b, &[0]);
    expect_lines(&mut editor, &c, &[0]);

    editor.open(&d, "");
    let edited = "wrong still\nok\nnew\nwrong\n";
    retype(&mut editor, &a, edited);
    expect_lines(&mut editor, &a, &[3]);
    assert_eq!(log(&project, "calls"), ["types"]);
    editor.save(&a, edited);
    expect_lines(&mut editor, &a, &[0, 3]);

    fs::remove_file(&b).unwrap();
    project.write("c.txt", "ok\nwrong at last\n");
    expect_lines(&mut editor, &b, &[]);
    expect_lines(&mut editor, &c, &[1]);

    editor.save(&d, "stall\n");
    let hung = sleeper(&project, 1);
    project.write("c.txt", "ok\nwrong at last\nwrong\n");
    editor.save(&d, "");
    expect_gone(&hung);
    expect_lines(&mut editor, &c, &[1, 2]);

    editor.save(&project.path("forewarn.toml"), "");
    expect_lines(&mut editor, &c, &[]);
}

#[test]
fn a_migration_is_judged_while_its_linter_hangs_and_then_has_both() {
    let revision = "from alembic import op\nrevision = 'a'\ndown_revision = None\n\n\
                    def upgrade():\n    op.execute('DROP TABLE missing')\n";
    let project = with_ruff();
    project.write("alembic.ini", "[alembic]\nscript_location = db\nsqlalchemy.url = sqlite://\n");
    project.write("db/env.py", "from alembic import context\n");
    project.write("db/versions/a.py", revision);
    let (mut editor, file) = (trusting(&project), project.path("db/versions/a.py"));
    editor.open(&file, &format!("{revision}hang\n"));
    let hung = sleeper(&project, 1);
    let own = editor.published(&file)["diagnostics"].take();
    assert!(each(&own, "source").contains(&"forewarn"), "{own}");
    let at = json!({"textDocument": {"uri": uri(&file)}, "position": {"line": 5, "character": 18}});
    assert!(editor.request("textDocument/hover", at).is_object());
    assert!(signal("0", &hung));

    retype(&mut editor, &file, &format!("{revision}bad\n"));
    while each(&editor.published(&file)["diagnostics"], "source")
        != [each(&own, "source"), vec!["ruff"]].concat()
    {}
}

#[test]
fn foreign_files_and_makefiles_are_left_alone_and_a_linter_can_be_switched_off() {
    let project = with_ruff();
    project.write(".gitignore", "*.log\nbuilt/\n");
    project.write("Makefile", "lint:\n\techo make >>calls.log\n");
    let mut editor = trusting(&project);
    for name in ["built/a.py", "node_modules/a.py", "../outside.py", "README.md"] {
        project.write(name, "bad\n");
        let path = fs::canonicalize(project.path(name)).unwrap();
        assert_eq!(linters(&mut editor, &path), json!([]), "{name}");
        editor.open(&path, "bad\n");
    }
    let unsaved = project.path("new.py");
    editor.open(&unsaved, "bad\n");
    expect_lines(&mut editor, &unsaved, &[0]);
    assert_eq!(log(&project, "calls"), ["ruff"]);

    for (names, lines) in [(json!(["ruff"]), &[][..]), (json!([]), &[0])] {
        let settings = json!({"settings": {"forewarn": {"disabledLinters": names}}});
        editor.notify("workspace/didChangeConfiguration", settings);
        expect_lines(&mut editor, &unsaved, lines);
    }
    let options = json!({"trusted": true, "disabledLinters": ["*"]});
    assert_eq!(linters(&mut super::editor(&project, json!({}), options), &unsaved), json!([]));
}

#[test]
fn a_new_config_and_a_new_program_are_noticed() {
    let project = with_ruff();
    fs::remove_file(project.path("ruff.toml")).unwrap();
    let (mut editor, file) = (trusting(&project), project.path("a.py"));
    editor.open(&file, "bad\n");
    assert_eq!(linters(&mut editor, &file), json!([]));
    project.write("ruff.toml", "");
    expect_lines(&mut editor, &file, &[0]);
    install(&project, "ruff", "#!/bin/sh\necho []\n");
    editor.save(&project.path("ruff.toml"), "line-length = 100\n");
    expect_lines(&mut editor, &file, &[]);

    let project = with_types(&[("a.txt", "wrong\n")]);
    fs::remove_file(project.path(".venv/bin/types")).unwrap();
    let (mut editor, file) = (trusting(&project), project.path("a.txt"));
    editor.open(&file, "wrong\n");
    assert!(message(&mut editor).starts_with("types cannot run."));
    install(&project, "types", TYPES);
    expect_lines(&mut editor, &file, &[0]);
}

#[test]
fn the_lint_command_names_a_buffer_that_it_did_not_read() {
    let project = with_types(&[("a.txt", "fine\n")]);
    let mut editor = trusting(&project);
    editor.open(&project.path("a.txt"), "wrong\n");
    let report = editor.command("lint", json!({}));
    assert_eq!(report["data"]["findings"], json!([]));
    assert_eq!(report["data"]["notes"][0], "`a.txt` has unsaved changes, which were not linted.");
}

#[test]
fn a_result_that_a_save_outdated_goes_with_the_last_buffer() {
    let project = with_types(&[("a.txt", ""), ("b.txt", "wrong\n")]);
    let (mut editor, [a, b]) = (trusting(&project), ["a.txt", "b.txt"].map(|it| project.path(it)));
    editor.open(&a, "");
    expect_lines(&mut editor, &b, &[0]);
    editor.save(&a, "stall\n");
    sleeper(&project, 1);
    editor.close(&a);
    expect_lines(&mut editor, &b, &[]);
}

#[test]
fn a_clean_file_that_changed_while_closed_is_linted_when_opened() {
    let project = with_types(&[("a.txt", "wrong\n"), ("b.txt", "")]);
    let (mut editor, [a, b]) = (trusting(&project), ["a.txt", "b.txt"].map(|it| project.path(it)));
    editor.open(&a, "wrong\n");
    expect_lines(&mut editor, &a, &[0]);
    project.write("b.txt", "wrong\n");
    // The file system's clock is coarser than ours.
    let later = std::time::SystemTime::now() + Duration::from_secs(1);
    fs::File::options().write(true).open(&b).unwrap().set_modified(later).unwrap();
    editor.open(&b, "wrong\n");
    expect_lines(&mut editor, &b, &[0]);
}
