use std::path::Path;

use forewarn_gate::{Action, Change, FileChange, Moment, Outcome, Replacement, Verdict};
use serde_json::json;

use super::*;

const CLAUDE: Protocol = claude_code::PROTOCOL;
const CODEX: Protocol = codex::PROTOCOL;
const CURSOR: Protocol = cursor::PROTOCOL;
const OPENCODE: Protocol = opencode::PROTOCOL;

fn read(protocol: &Protocol, event: &str, mut fields: Value) -> HookCall {
    fields["hook_event_name"] = event.into();
    (protocol.read)(&Payload::new(fields, Path::new("/app"))).unwrap()
}

fn action_at(protocol: &Protocol, event: &str, fields: Value) -> Action {
    match read(protocol, event, fields).moment {
        Moment::Before(call) | Moment::After(call, _) => call.action,
        other => panic!("{other:?}"),
    }
}

fn action(tool: &str, input: Value) -> Action {
    action_at(&CLAUDE, "PreToolUse", json!({"tool_name": tool, "tool_input": input}))
}

fn outcome(protocol: &Protocol, event: &str, mut fields: Value) -> Outcome {
    fields["tool_name"] = "Bash".into();
    fields["tool_input"] = json!({"command": "make"});
    let Moment::After(_, outcome) = read(protocol, event, fields).moment else { panic!() };
    outcome
}

fn changing(path: &str, change: Change) -> Action {
    Action::Change(vec![FileChange { path: path.into(), change }])
}

fn replacing(is_everywhere: bool) -> Action {
    let replacement = Replacement { old: "x".into(), new: "y".into(), is_everywhere };
    changing("/app/a", Change::Replace(vec![replacement]))
}

fn running(command: &str, dir: &str) -> Action {
    Action::Shell { command: command.into(), dir: dir.into(), is_powershell: false }
}

#[test]
fn each_spelling_of_an_edit_is_read() {
    let edit = json!({"old_string": "x", "new_string": "y"});
    assert_eq!(action("MultiEdit", json!({"file_path": "a", "edits": [edit]})), replacing(false));
    let camel =
        json!({"filePath": "b/../a", "oldString": "x", "newString": "y", "replaceAll": true});
    assert_eq!(action("edit", camel), replacing(true));
    let after = json!({"file_path": "/app/a", "edits": [edit]});
    assert_eq!(action_at(&CURSOR, "afterFileEdit", after), replacing(false));

    let emptied = changing("/app/a", Change::Write(String::new()));
    assert_eq!(action("Write", json!({"path": "a", "contents": ""})), emptied);
    assert_eq!(action("Write", json!(r#"{"file_path": "a", "content": ""}"#)), emptied);
    let patch = "*** Begin Patch\n*** Add File: a\n*** End Patch";
    for input in [json!(patch), json!({"patchText": patch}), json!({"command": ["x", patch]})] {
        assert_eq!(action("apply_patch", input), emptied);
    }

    let unknown = changing("/app/a", Change::Unknown);
    assert_eq!(action("NotebookEdit", json!({"notebook_path": "a", "new_source": "x"})), unknown);
    assert_eq!(action("Write", json!({"file_path": "a", "content": 7})), unknown);
    assert_eq!(action("Delete", json!({"path": "a"})), changing("/app/a", Change::Delete));
}

#[test]
fn a_command_keeps_its_words_and_its_folder() {
    let argv = json!({"command": ["bash", "-lc", "echo 'a' > b"], "workdir": "db"});
    assert_eq!(action("shell", argv), running(r"bash -lc 'echo '\''a'\'' > b'", "/app/db"));
    let bare = json!({"command": "ls", "cwd": "", "workspace_roots": ["/other", "/app"]});
    assert_eq!(action_at(&CURSOR, "beforeShellExecution", bare), running("ls", "/app"));
    let powershell = action("PowerShell", json!({"command": "ls"}));
    assert!(matches!(powershell, Action::Shell { is_powershell: true, .. }));
}

#[cfg(unix)]
#[test]
fn windows_paths_are_read_from_another_system() {
    let path = |cwd, name| Payload::new(json!({"cwd": cwd}), Path::new("/app")).path(name);
    assert_eq!(path(r"C:\shop", r"c:\shop\db\1.sql"), Path::new("/app/db/1.sql"));
    assert_eq!(path("/c:/shop/", r"\\?\C:\shop\é"), Path::new("/app/é"));
    assert_eq!(path(r"C:\shop", r"C:\shops\a"), Path::new("/C:/shops/a"));
    assert_eq!(path("/shop", r"db\1.sql"), Path::new("/shop/db/1.sql"));
}

#[test]
fn only_our_own_server_has_our_tools() {
    let ours = |command: &str| Action::Ours { command: command.into(), arguments: json!({}) };
    for tool in ["mcp__forewarn__", "mcp__plugin_db_forewarn__", "forewarn_"] {
        assert_eq!(action(&format!("{tool}new_migration"), json!({})), ours("new-migration"));
    }
    assert_eq!(action("mcp__files__write", json!({"path": "a"})), Action::Other);
    let from = |event, tool, server: Value| {
        action_at(&CURSOR, event, json!({"tool_name": tool, "tool_input": "{}", "command": server}))
    };
    assert_eq!(from("beforeMCPExecution", "check", json!("forewarn mcp")), ours("check"));
    assert_eq!(from("beforeMCPExecution", "write", json!("files")), Action::Other);
    assert_eq!(from("postToolUse", "MCP:skill", Value::Null), ours("skill"));
}

#[test]
fn a_read_is_whole_unless_lines_were_left_out() {
    let is_whole = |input: Value, mut fields: Value| {
        (fields["tool_name"], fields["tool_input"]) = ("Read".into(), input);
        fields["tool_input"]["file_path"] = "a".into();
        matches!(action_at(&CLAUDE, "PostToolUse", fields), Action::Read { is_whole: true, .. })
    };
    let lines = |read| json!({"tool_response": {"file": {"numLines": read, "totalLines": 9}}});
    assert!(is_whole(json!({}), json!({})) && is_whole(json!({"limit": 50}), lines(9)));
    assert!(is_whole(json!({"limit": 50}), json!({"metadata": {"truncated": false}})));
    assert!(!is_whole(json!({"limit": 5}), json!({})) && !is_whole(json!({}), lines(5)));
    assert!(!is_whole(json!({"offset": 5}), json!({})));
}

#[test]
fn a_command_has_passed_only_if_the_client_says_so() {
    use Outcome::*;
    let response = |value: Value| json!({"tool_response": value});
    for (protocol, event, fields, expected) in [
        (CLAUDE, "PostToolUse", response(json!({"interrupted": false})), Succeeded),
        (CLAUDE, "PostToolUse", response(json!({"interrupted": true})), Unknown),
        (CLAUDE, "PostToolUse", response(json!({"backgroundTaskId": "b"})), Unknown),
        (CLAUDE, "PostToolUse", response(json!({"returnCodeInterpretation": "x"})), Unknown),
        (CLAUDE, "PostToolUseFailure", json!({"error": "Exit code 3\nx"}), Failed(Some(3))),
        (CLAUDE, "PostToolUseFailure", json!({"error": "x\nExit code 0"}), Failed(None)),
        (CLAUDE, "PostToolUseFailure", json!({"is_interrupt": true}), Unknown),
        (CODEX, "PostToolUse", response(json!("Exit code: 0\n")), Unknown),
        (CODEX, "PostToolUse", response(json!({"exit_code": 0})), Succeeded),
        (
            CODEX,
            "PostToolUse",
            response(json!("Exit code: 2\nWall time: 1 seconds\nOutput:\nExit code: 0")),
            Failed(Some(2)),
        ),
        (CURSOR, "postToolUse", json!({"tool_output": r#"{"exitCode":1}"#}), Failed(Some(1))),
        (CURSOR, "afterShellExecution", json!({"command": "make", "output": "ok"}), Unknown),
        (CURSOR, "postToolUseFailure", json!({"failure_type": "timeout"}), Unknown),
        (OPENCODE, "tool.execute.after", json!({"metadata": {"exit": 0}}), Succeeded),
        (OPENCODE, "tool.execute.after", json!({"metadata": {"exit": null}}), Unknown),
        (OPENCODE, "tool.execute.after", json!({"status": "error"}), Failed(None)),
    ] {
        assert_eq!(outcome(&protocol, event, fields.clone()), expected, "{event} {fields}");
    }
}

#[test]
fn codex_has_the_exit_code_in_its_transcript() {
    let entry = |id, exit, length| {
        let item = json!({"id": id, "exit_code": exit, "aggregated_output": "é".repeat(length)});
        json!({"payload": {"item": item}})
    };
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, format!("{}\n{}\n{{", entry("c1", 3, 99_999), entry("c10", 0, 1)))
        .unwrap();
    let of = |id| {
        outcome(&CODEX, "PostToolUse", json!({"tool_use_id": id, "transcript_path": file.path()}))
    };
    let expected = [Outcome::Failed(Some(3)), Outcome::Succeeded, Outcome::Unknown];
    assert_eq!([of("c1"), of("c10"), of("c2")], expected);
}

#[test]
fn an_agent_is_never_taken_for_the_person() {
    for protocol in [CLAUDE, CODEX, CURSOR, OPENCODE] {
        let call = read(&protocol, "SomethingNew", json!({"session_id": " ", "cwd": 7}));
        assert!(!call.actor.is_person());
        assert_eq!((call.moment, call.abilities.takes_context), (Moment::Other, false));
    }
    let task = json!({"session_id": "s", "agent_id": "a", "agent_type": "db", "prompt": "go on"});
    let call = read(&CODEX, "UserPromptSubmit", task);
    assert_eq!((call.moment, call.agent_name.as_deref()), (Moment::Start, Some("db")));
    let child = json!({"conversation_id": "a", "parent_conversation_id": "s"});
    assert_eq!(read(&CURSOR, "subagentStart", child).actor, call.actor);
}

#[test]
fn a_question_is_a_refusal_wherever_nobody_would_be_asked() {
    let answer = Answer { verdict: Some(Verdict::Ask("Sure?".into())), ..Answer::default() };
    let decision = |protocol: Protocol, mode| {
        let call =
            read(&protocol, "PreToolUse", json!({"tool_name": "X", "permission_mode": mode}));
        (protocol.write)(&call, &answer).unwrap()["hookSpecificOutput"]["permissionDecision"]
            .clone()
    };
    assert_eq!([decision(CLAUDE, "default"), decision(CLAUDE, "acceptEdits")], ["ask", "ask"]);
    for mode in ["bypassPermissions", "dontAsk", "auto", "somethingNew"] {
        assert_eq!(decision(CLAUDE, mode), "deny", "{mode}");
    }
    assert_eq!(decision(CODEX, "default"), "deny");
}

#[test]
fn context_fits_and_never_makes_the_agent_go_on() {
    let answer = Answer { context: vec!["😀".repeat(6000)], ..Answer::default() };
    let start = (CLAUDE.write)(&read(&CLAUDE, "SessionStart", json!({})), &answer).unwrap();
    let context = start["hookSpecificOutput"]["additionalContext"].as_str().unwrap();
    assert!(context.encode_utf16().count() < 10_000 && context.contains("cut this short"));
    assert_eq!((CLAUDE.write)(&read(&CLAUDE, "Stop", json!({})), &answer), None);
}

#[test]
fn input_is_mended_where_it_can_be() {
    let text = b"\xEF\xBB\xBF{\"a\": \"\\ud83d \\\\ud83d \\ud83d\\ude00 \\ude00\xFF\"}";
    assert_eq!(input::parse(text).unwrap()["a"], "\u{FFFD} \\ud83d 😀 \u{FFFD}\u{FFFD}");
}
