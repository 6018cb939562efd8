//! What an MCP client may and may not have started. The programs are small scripts.

use std::time::Duration;

use serde_json::json;

use super::Client;
use crate::project::{DROP, ORDERS, Project, assert_has, each};

/// golang-migrate at version 1, which notes its action and opens no socket.
const MIGRATE: &str = r#"shift 4; echo "$1" >>"$HOME/calls"; echo 1 >&2"#;

fn with_pending_drop() -> (Project, Client) {
    let project = Project::new(&[
        (".env", "DATABASE_URL=postgres://app:hunter22@localhost/shop\n"),
        ("db/1_orders.up.sql", ORDERS),
        ("db/1_orders.down.sql", "DROP TABLE orders;"),
        ("db/2_no_note.up.sql", DROP),
        ("db/2_no_note.down.sql", "ALTER TABLE orders ADD COLUMN note text;"),
    ]);
    project.script("../programs/migrate", MIGRATE);
    let home = project.path("").parent().unwrap().to_owned();
    let mut server = project.forewarn("mcp");
    // None of the user's variables, which might name a real database.
    server.env_clear().env("PATH", format!("{}/programs:/usr/bin:/bin", home.display()));
    let client = Client::of(server.env("HOME", home));
    (project, client)
}

fn with_linter(script: &str) -> Project {
    let config = "[[lint.commands]]\nname = 'own'\ncommand = ['own']\n";
    let project = Project::new(&[("forewarn.toml", config)]);
    project.script("node_modules/.bin/own", script);
    project
}

#[test]
fn what_is_the_persons_is_refused_even_in_a_trusted_project() {
    let (project, mut client) = with_pending_drop();
    assert_has(&client.error("trust", json!({})), "for the person");
    assert_has(&project.run("trust --list").stdout, "No folder is trusted");
    project.run("trust");
    for arguments in [
        json!({}),
        json!({"action": "up"}),
        json!({"action": "down", "count": 1}),
        json!({"action": "status", "confirm": "0123abcd"}),
    ] {
        assert_has(&client.error("migrate", arguments), "takes only the `action` \"status\"");
    }
    assert!(!project.path("../calls").exists());
}

#[test]
fn no_waiver_is_given_no_setting_changed_and_no_named_program_started() {
    let project = Project::with_history(&[ORDERS]);
    project.script("prove", "touch ran");
    project.run("trust");
    let mut client = Client::new(&project);
    for (name, arguments) in
        [("waive", json!({"id": 1})), ("init", json!({})), ("init", json!({"yes": true}))]
    {
        assert_has(&client.error(name, arguments), "for the person");
    }
    let steps = json!([{"title": "Test", "kind": "verify", "command": "./prove"}]);
    client.data("task", json!({"action": "new", "title": "Tags", "steps": steps}));
    client.call("task", json!({"action": "done", "subject": "1"}));
    assert_has(&client.error("pair", json!({"action": "run"})), "no program can be started");
    for name in ["task", "pair", "audit"] {
        assert_has(&client.error(name, json!({"argv": ["./prove"]})), "unknown field `argv`");
    }
    assert_eq!(project.list(""), [".forewarn", "db", "forewarn.toml", "prove"]);
}

#[test]
fn the_status_needs_trust_and_holds_no_token_or_secret() {
    let (project, mut client) = with_pending_drop();
    let status = json!({"action": "status"});
    assert_has(&client.error("migrate", status.clone()), "the person can run `forewarn trust`");
    assert!(!project.path("../calls").exists());
    project.run("trust");
    let result = client.call("migrate", status);
    let data = &result["structuredContent"];
    assert_eq!(each(&data["migrations"], "state"), ["applied", "pending"], "{result}");
    assert!(data["token"].is_null() && !result.to_string().contains("hunter22"), "{result}");
    assert_eq!(project.read("../calls"), "version\n");
}

#[test]
fn a_linter_needs_trust_and_gets_neither_of_the_protocols_streams() {
    let project = with_linter("echo noise; cat >input");
    let mut client = Client::new(&project);
    assert_has(&client.error("lint", json!({})), "is not trusted");
    client.call("doctor", json!({}));
    assert!(!project.path("input").exists());
    project.run("trust");
    assert_eq!(each(&client.data("lint", json!({}))["linters"], "status"), ["passed"]);
    assert_eq!(project.read("input"), "");
    project.run("trust --revoke");
    assert_has(&client.error("lint", json!({})), "is not trusted");
}

fn wait_until(is_so: impl Fn() -> bool) {
    let look = |_| {
        std::thread::sleep(Duration::from_millis(20));
        is_so()
    };
    assert!((0..3000).any(look));
}

#[test]
fn a_long_call_shows_progress_holds_up_no_other_and_can_be_stopped() {
    for how in ["cancel", "leave", "signal"] {
        let project = with_linter("echo $$ >id.new; mv id.new id; exec sleep 600");
        project.run("trust");
        let mut client = Client::new(&project);
        let id =
            client.send("tools/call", json!({"name": "lint", "_meta": {"progressToken": "p"}}));
        let progress = client.wait_for(|it| it["method"] == "notifications/progress");
        assert!(
            progress["params"]["progressToken"] == "p" && progress["params"]["message"].is_string()
        );
        wait_until(|| project.path("id").exists());
        client.data("rules", json!({}));
        let signal = |name: &str, id: &str| {
            let script = format!("kill -{name} {id}");
            std::process::Command::new("sh")
                .args(["-c", &script])
                .output()
                .unwrap()
                .status
                .success()
        };
        match how {
            "cancel" => client.write(json!({
                "jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": id}
            })),
            "leave" => assert_eq!(client.end(), Some(0)),
            _ => assert!(signal("TERM", &client.server.id().to_string())),
        }
        wait_until(|| !signal("0", project.read("id").trim()));
        if how == "cancel" {
            client.data("rules", json!({}));
        }
        assert_eq!(client.end(), Some(0));
    }
}
