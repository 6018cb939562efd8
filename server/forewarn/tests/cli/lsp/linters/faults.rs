//! Linters that hang, flood, print nonsense or die.

use super::*;
use crate::project::assert_has;

#[test]
fn each_fault_is_told_once_and_leaves_no_result() {
    let project = with_ruff();
    let (mut editor, file) = (trusting(&project), project.path("a.py"));
    editor.open(&file, "bad\n");
    expect_lines(&mut editor, &file, &[0]);
    for (fault, told) in [
        ("crash", "It said: the plugin broke"),
        ("nonsense", "printed something other than its report"),
        ("dies", "was killed"),
        ("flood", "printed more than"),
    ] {
        retype(&mut editor, &file, &format!("bad\n{fault}\n"));
        let message = message(&mut editor);
        assert!(message.starts_with("ruff ") && message.len() < 500, "{message}");
        assert_has(&message, told);
    }
    expect_lines(&mut editor, &file, &[]);
    for text in ["crash 1", "crash 2"] {
        let calls = log(&project, "calls").len();
        retype(&mut editor, &file, text);
        eventually("another run", || log(&project, "calls").len() > calls);
    }
    retype(&mut editor, &file, "\nbad\n");
    expect_lines(&mut editor, &file, &[1]);
    assert_eq!(editor.unread("window/showMessage"), 0);
}

#[test]
fn a_slow_run_shows_progress_and_only_a_few_run_at_once() {
    let project = with_ruff();
    let capabilities = json!({"window": {"workDoneProgress": true}});
    let mut editor = editor(&project, capabilities, json!({"trusted": true}));
    let files: Vec<_> = (0..9).map(|it| project.path(&format!("{it}.py"))).collect();
    files.iter().for_each(|file| editor.open(file, "hang\n"));
    let create = editor.receive("window/workDoneProgress/create");
    editor.reply(&create, Value::Null);
    assert_eq!(editor.receive("$/progress")["params"]["value"]["message"], "Running ruff");
    sleeper(&project, 4);
    assert_eq!(log(&project, "calls").len(), 4);
    files.iter().for_each(|file| editor.close(file));
    assert_eq!(editor.receive("$/progress")["params"]["value"]["kind"], "end");
    editor.close_input();
    editor.exit_code();
    log(&project, "sleepers").iter().for_each(|it| expect_gone(it));
}

#[test]
fn no_process_outlives_the_file_or_the_server() {
    let endings: [fn(&mut Editor, &Path); 4] = [
        |editor, file| editor.close(file),
        |editor, _| drop(editor.request("shutdown", Value::Null)),
        |editor, _| editor.close_input(),
        |editor, _| assert!(signal("TERM", &editor.process_id().to_string())),
    ];
    for end in endings {
        let project = with_ruff();
        let (mut editor, file) = (trusting(&project), project.path("a.py"));
        editor.open(&file, "hang\n");
        let hung = sleeper(&project, 1);
        end(&mut editor, &file);
        expect_gone(&hung);
    }
}
