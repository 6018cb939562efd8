//! Whatever goes wrong in `hook`, the client's call goes through, and the failure is on the record.

use serde_json::json;

use super::{Agent, fed};
use crate::project::{ORDERS, Project, assert_has};

/// What the audit says of a session in which the hook failed.
fn audited(project: &Project) -> String {
    project.json("audit --session s").to_string()
}

fn begun() -> Project {
    let project = Project::with_history(&[ORDERS]);
    project.commit();
    Agent::new(&project, "s").send("SessionStart", json!({}));
    project
}

#[test]
fn bad_input_is_told_and_recorded_but_not_quoted() {
    let unread = r#"{"session_id": "s", "hook_event_name": "PreToolUse", "tool_name": "Write",
                     "tool_input": {"where": "hunter2"}}"#;
    for (input, cause) in [
        (String::new(), "is empty"),
        ("{\"hunter2".into(), "is not JSON"),
        ("[".repeat(100_000), "is not JSON"),
        ("\"hunter2\"".into(), "is not a JSON object"),
        ("{}".into(), "names no event"),
        (unread.into(), "the tool `Write`"),
        (" ".repeat(33 << 20), "larger than 32 MiB"),
    ] {
        let project = begun();
        let run = fed(&mut project.forewarn("hook claude-code"), input.as_bytes());
        assert_eq!((run.status, run.stdout.as_str()), (0, ""), "{cause}");
        assert_has(&run.stderr, cause);
        let audit = audited(&project);
        assert_has(&audit, cause);
        assert!(!(audit + &run.stderr).contains("hunter2"), "{cause}");
    }
}

#[test]
fn a_usage_error_does_not_exit_as_a_refusal_would() {
    let project = begun();
    for (args, named) in [
        ("hook", "<CLIENT>"),
        ("hook gemini", "claude-code"),
        ("hook codex --stale-flag", "--stale-flag"),
        ("--stale-flag hook codex", "--stale-flag"),
    ] {
        let run = fed(&mut project.forewarn(args), br#"{"session_id": "s"}"#);
        assert_eq!((run.status, run.stdout.as_str()), (1, ""), "{args}");
        assert_has(&run.stderr, named);
    }
    assert_has(&audited(&project), "command line");
}

#[test]
fn help_and_the_common_option_work() {
    let project = begun();
    assert_has(&project.run("hook --help").stdout, "opencode");
    assert_has(&project.run("--help").stdout, "hook");
    for args in ["--format json hook codex", "hook codex --format=json"] {
        let run = fed(&mut project.forewarn(args), br#"{"hook_event_name": "Stop"}"#);
        assert_eq!((run.status, run.stdout + &run.stderr), (0, String::new()), "{args}");
    }
}
