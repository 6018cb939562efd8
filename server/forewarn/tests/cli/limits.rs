//! What `docs/limits.md` promises: large input works, and past a limit comes a clear refusal.

use std::process::Command;

use serde_json::{Value, json};

use crate::agents::{Agent, fed};
use crate::lsp::editor::Editor;
use crate::project::{DROP, ORDERS, Project, Run, assert_has, each};

fn numbered(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect()
}

/// `check` under a limit of the shell's `ulimit`, in KiB.
#[cfg(target_os = "linux")]
fn capped(project: &Project, cap: &str) -> Command {
    let inner = project.forewarn("check --format json");
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("ulimit {cap} && exec \"$@\""), "sh"]);
    shell.arg(inner.get_program()).args(inner.get_args()).current_dir(project.path(""));
    shell.env_clear().envs(inner.get_envs().filter_map(|(name, value)| Some((name, value?))));
    // As on a machine with many cores.
    shell.env("RAYON_NUM_THREADS", "64").env("MALLOC_ARENA_MAX", "512");
    shell
}

#[cfg(target_os = "linux")]
fn findings(check: &mut Command) -> Value {
    let run = Run::of(check);
    assert_eq!(run.status, 1, "{}", run.stderr);
    run.stdout.parse::<Value>().unwrap()["findings"].take()
}

#[test]
fn a_statement_past_a_limit_fails_the_check_and_hides_nothing_after_it() {
    let brackets = format!("SELECT {}1{};", "(".repeat(100_000), ")".repeat(100_000));
    let (ifs, ends) = ("IF true THEN ".repeat(40), "END IF; ".repeat(40));
    let blocks = format!("DO $$ BEGIN {ifs} DELETE FROM orders; {ends} END $$;");
    let wide = format!("CREATE TABLE wide ({}z int);", numbered(10_000, |n| format!("c{n} int, ")));
    for (sql, limit) in [(brackets, "400 levels"), (blocks, "32 of blocks"), (wide, "4096 columns")]
    {
        let project = Project::with_history(&[ORDERS, &format!("{sql}\n{DROP}")]);
        let found = &project.json("check")["findings"];
        assert_eq!(each(found, "rule"), ["unreadable-statement", "drop-column"], "{limit}");
        assert_eq!(found[0]["severity"], "error");
        assert_has(found[0]["message"].as_str().unwrap(), limit);
        assert_has(found[0]["help"].as_str().unwrap(), "split");
    }
}

#[test]
fn long_lines_strings_bodies_and_chains_are_read() {
    let views = numbered(2000, |n| format!("CREATE VIEW v{} AS SELECT id FROM v{n};", n + 1));
    let body = "INSERT INTO orders (id) VALUES (1);\n".repeat(3000);
    for sql in [
        format!("CREATE VIEW v0 AS SELECT id FROM orders; {views}"),
        format!("INSERT INTO orders VALUES (1, '{}');", "x".repeat(5 << 20)),
        format!("GRANT ALL ON orders TO {}app;", "${role}, ".repeat(20_000)),
        format!("CREATE PROCEDURE p() BEGIN ATOMIC\n{body}END;"),
    ] {
        let project = Project::with_history(&[ORDERS, &format!("{sql}\n{DROP}")]);
        let found = &project.json("check")["findings"];
        assert_eq!(each(found, "rule"), ["drop-column"], "{}", &sql[..40]);
    }
}

#[cfg(unix)]
#[test]
fn a_huge_file_a_pipe_and_a_looping_link_are_named_and_not_read() {
    let project = Project::with_history(&[ORDERS]);
    std::fs::File::create(project.path("db/2.sql")).unwrap().set_len(257 << 20).unwrap();
    assert!(Command::new("mkfifo").arg(project.path("db/3.sql")).status().unwrap().success());
    std::os::unix::fs::symlink("4.sql", project.path("db/4.sql")).unwrap();
    let found = &project.json("check")["findings"];
    assert_eq!(each(found, "rule"), ["unreadable-file"; 3]);
    let causes =
        ["limit of 256 MiB for one file; split it", "not a regular file", "symbolic links"];
    each(found, "message").into_iter().zip(causes).for_each(|(it, cause)| assert_has(it, cause));
    assert_eq!(each(found, "severity"), ["error", "warning", "warning"]);
}

#[test]
fn deep_settings_and_code_end_in_a_message() {
    let deep = format!("{}{}", "[".repeat(5000), "]".repeat(5000));
    let project = Project::new(&[
        ("package.json", &format!("{{\"a\": {deep}}}")),
        ("compose.yaml", &format!("a: {deep}")),
        (".claude/skills/a/SKILL.md", &format!("---\nname: a\ndescription: {deep}\n---\n")),
        ("db/migrate/1_a.rb", &format!("class A < ActiveRecord::Migration[7.1]\nX = {deep}\nend")),
    ]);
    let report = project.json("check --dialect postgresql");
    assert!(each(&report["findings"], "rule").contains(&"unreadable-file"), "{report}");
    assert_has(&project.run("discover --depth quick").stdout, "could not be read");
    assert!(each(&project.json("skill list")["skills"], "name").contains(&"a"));
    project.write("forewarn.toml", format!("a = {deep}"));
    assert_has(&project.error("check"), "forewarn.toml:1");
}

#[test]
fn the_hook_says_what_it_could_not_check() {
    let project = Project::with_history(&[ORDERS]);
    let agent = Agent::new(&project, "s");
    let said = agent.write("db/2.sql", &format!("SELECT {}1{};", "(".repeat(900), ")".repeat(900)));
    assert_eq!(said.decision(), "deny");
    assert_has(said.reason(), "400 levels");
    let command = format!("{}rm -r db{}", "( ".repeat(900), " )".repeat(900));
    let said = agent.before("Bash", json!({"command": command}));
    assert_has(said.0["systemMessage"].as_str().unwrap(), "24 levels of nesting");
}

#[test]
fn an_mcp_message_past_the_limit_is_refused_under_its_id_and_the_next_is_served() {
    let client = json!({"name": "test", "version": "1"});
    let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client});
    let lines = [
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}).to_string(),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}).to_string(),
        format!(
            r#"{{"jsonrpc": "2.0", "method": "ping", "a": "{}", "id": 2}}"#,
            "x".repeat(33 << 20)
        ),
        json!({"jsonrpc": "2.0", "id": 3, "method": "ping"}).to_string(),
    ];
    let run = fed(&mut Project::new(&[]).forewarn("mcp"), (lines.join("\n") + "\n").as_bytes());
    let replies: Vec<Value> = run.stdout.lines().map(|it| it.parse().unwrap()).collect();
    let reply = |id: u32| replies.iter().find(|it| it["id"] == id).unwrap();
    assert_has(reply(2)["error"]["message"].as_str().unwrap(), "limit of 32 MiB");
    assert_eq!(reply(3)["result"], json!({}));
}

#[test]
fn an_lsp_message_past_the_limit_is_refused_and_the_next_is_served() {
    let mut editor = Editor::plain(&Project::new(&[]));
    editor.send_bytes(&vec![b' '; 257 << 20]);
    let refusal = editor.wait_for(|message| message["error"]["code"] == -32700);
    assert_has(refusal["error"]["message"].as_str().unwrap(), "limit of 256 MiB");
    assert_eq!(editor.request("shutdown", Value::Null), Value::Null);
}

#[cfg(target_os = "linux")]
#[test]
fn an_ordinary_check_works_under_memory_caps() {
    let project = Project::with_history(&[ORDERS, DROP]);
    project.write("app.py", "db.execute('SELECT note FROM orders')\n");
    for cap in ["-v 1000000", "-v 2000000", "-d 500000"] {
        let found = findings(&mut capped(&project, cap));
        assert_eq!(found[0]["rule"], "drop-column", "{cap}");
        assert_has(&found.to_string(), "app.py");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn half_a_million_rows_hide_no_fault_and_fit_in_a_gigabyte() {
    const ROWS: usize = 500_000;
    let row = |n| if n == 456_789 { "(NULL),\n".to_owned() } else { format!("({n}),\n") };
    let data = format!("INSERT INTO orders (id) VALUES\n{}({ROWS});\n{DROP}", numbered(ROWS, row));
    let found = findings(&mut capped(&Project::with_history(&[ORDERS, &data]), "-v 1000000"));
    assert_eq!(each(&found, "kind"), ["fails", "data-loss"]);
    assert_has(found[0]["message"].as_str().unwrap(), "NULL");
    assert_eq!(found[1]["line"], ROWS + 3);
}
