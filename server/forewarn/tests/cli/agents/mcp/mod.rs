//! `forewarn mcp`, over its real standard input and output.

#[cfg(unix)]
mod programs;

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};

use super::fed;
use crate::project::{CONFIG, DROP, ORDERS, Project, assert_has, each};

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(120);

struct Client {
    server: Child,
    lines: Receiver<String>,
    last_id: u32,
}

fn greeting() -> Value {
    let client = json!({"name": "test", "version": "1"});
    json!({"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client})
}

fn message(id: u32, method: &str, params: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params})
}

impl Client {
    fn new(project: &Project) -> Self {
        Self::of(&mut project.forewarn("mcp"))
    }

    fn of(command: &mut Command) -> Self {
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (output, (sender, lines)) = (BufReader::new(server.stdout.take().unwrap()), channel());
        std::thread::spawn(move || output.lines().try_for_each(|it| sender.send(it.unwrap())));
        let mut client = Self { server, lines, last_id: 0 };
        let reply = client.ask("initialize", greeting());
        assert_eq!(reply["result"]["serverInfo"]["name"], "forewarn");
        client.write(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        client
    }

    fn write(&mut self, line: impl std::fmt::Display) {
        writeln!(self.server.stdin.as_ref().unwrap(), "{line}").unwrap();
    }

    fn send(&mut self, method: &str, params: Value) -> u32 {
        self.last_id += 1;
        self.write(message(self.last_id, method, params));
        self.last_id
    }

    /// Each line on the way must be a message too.
    fn wait_for(&self, is_it: impl Fn(&Value) -> bool) -> Value {
        loop {
            let message: Value = self.lines.recv_timeout(PATIENCE).unwrap().parse().unwrap();
            assert_eq!(message["jsonrpc"], "2.0");
            if is_it(&message) {
                return message;
            }
        }
    }

    fn ask(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        self.wait_for(|it| it["id"] == id)
    }

    fn call(&mut self, name: &str, arguments: Value) -> Value {
        self.ask("tools/call", json!({"name": name, "arguments": arguments}))["result"].take()
    }

    #[track_caller]
    fn data(&mut self, name: &str, arguments: Value) -> Value {
        let mut result = self.call(name, arguments);
        assert_eq!(result["isError"], false, "{result}");
        result["structuredContent"].take()
    }

    #[track_caller]
    fn error(&mut self, name: &str, arguments: Value) -> String {
        let result = self.call(name, arguments);
        assert_eq!(result["isError"], true, "{result}");
        text(&result).to_owned()
    }

    fn end(&mut self) -> Option<i32> {
        self.server.stdin.take();
        self.server.wait().unwrap().code()
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.end();
    }
}

fn text(result: &Value) -> &str {
    result["content"][0]["text"].as_str().unwrap()
}

#[test]
fn lists_the_commands_with_flat_schemas_and_honest_hints() {
    let project = Project::new(&[]);
    let listed = Client::new(&project).ask("tools/list", json!({}));
    let tools = listed["result"]["tools"].as_array().unwrap();
    for tool in tools {
        let schema = &tool["inputSchema"];
        assert!(schema["type"] == "object" && schema["oneOf"].is_null(), "{tool}");
        assert_eq!(project.run(&format!("{} --help", tool["name"].as_str().unwrap())).status, 0);
    }
    let hints = |name: &str| {
        let tool = tools.iter().find(|it| it["name"] == name).unwrap();
        ["readOnlyHint", "destructiveHint", "openWorldHint"]
            .map(|it| tool["annotations"][it] == true)
    };
    assert_eq!(hints("explain"), [true, false, false]);
    assert_eq!(hints("new-migration"), [false, false, false]);
    assert_eq!(hints("check"), [false, true, false], "it has `fix`");
    assert_eq!(hints("lint"), [false, true, true]);
}

#[test]
fn a_result_is_the_command_lines_markdown_and_json_of_the_disk_as_it_is_now() {
    let project = Project::with_history(&[ORDERS]);
    let mut client = Client::new(&project);
    assert_eq!(client.data("check", json!({}))["findings"], json!([]));
    project.write("db/2.sql", DROP);
    for name in ["check", "explain", "schema", "rules"] {
        let result = client.call(name, json!({}));
        assert_eq!(result["structuredContent"], project.json(name), "{name}");
        assert_eq!(text(&result), project.run(&format!("{name} --format markdown")).stdout);
        assert_eq!(result["isError"], false, "findings are an answer");
    }
    assert!(!project.path(".forewarn").exists());
}

#[test]
fn a_bad_call_says_which_argument_is_wrong_and_the_next_is_served() {
    let project = Project::with_history(&[ORDERS]);
    let mut client = Client::new(&project);
    let wrong_type = client.error("check", json!({"all": "yes", "fix": false}));
    assert_has(&wrong_type, "bad argument `all` for `check`: invalid type");
    let unknown = client.error("check", json!({"path": "db"}));
    assert_has(&unknown, "unknown field `path`. It takes `paths`, `all`");
    assert_has(&client.error("new-migration", json!({})), "missing field `description`");
    assert_has(&client.error("explain", json!({"path": "nowhere"})), "nowhere");
    let reply = client.ask("tools/call", json!({"name": "lsp"}));
    assert_has(reply["error"]["message"].as_str().unwrap(), "no tool `lsp`: use one of check");
    client.write("{not json");
    client.write("[".repeat(100_000));
    assert_eq!(each(&client.data("schema", json!({}))["tables"], "name"), ["orders"]);
    assert_eq!(client.end(), Some(0));
}

#[test]
fn a_question_names_the_argument_that_answers_it() {
    let project = Project::with_history(&[ORDERS]);
    project.write("forewarn.toml", [CONFIG, &CONFIG.replace("\"db\"", "\"other\"")].concat());
    project.write("other/1.sql", ORDERS);
    let mut client = Client::new(&project);
    let asked = client.call("new-migration", json!({"description": "add tags"}));
    assert_has(text(&asked), "Call again with `dir` set to one of:\n\n- \"db\"");
    assert_eq!(each(&asked["structuredContent"]["question"]["choices"], "value"), ["db", "other"]);
    client.data("new-migration", json!({"description": "add tags", "dir": "other"}));
    assert_eq!((project.list("db").len(), project.list("other").len()), (1, 2));
}

#[test]
fn a_proposal_is_written_only_once_it_is_confirmed() {
    let project = Project::with_history(&[ORDERS]);
    let column = json!({"name": "paid", "type": "boolean"});
    let operation = json!({"op": "addColumn", "table": "orders", "column": column});
    let batch = json!({"version": 1, "description": "add paid", "operations": [operation]});
    let mut client = Client::new(&project);
    let planned = client.call("propose", json!({"batch": batch}));
    let token = planned["structuredContent"]["token"].as_str().unwrap();
    assert_has(text(&planned), &format!("call again with `confirm` set to \"{token}\""));
    let stale = client.call("propose", json!({"batch": batch, "confirm": "0-0"}));
    assert_has(text(&stale), "That token is not for this plan");
    // Standard input is the protocol's.
    assert_has(&client.error("propose", json!({"path": "-"})), "cannot read `-`");
    assert_eq!(project.list("db").len(), 1);
    client.data("propose", json!({"batch": batch, "confirm": token}));
    assert_eq!(project.list("db").len(), 2);
}

#[test]
fn the_skills_are_prompts_and_getting_one_loads_it() {
    let project = Project::with_history(&[ORDERS]);
    let mut client = Client::new(&project);
    let names = |client: &mut Client| {
        each(&client.ask("prompts/list", json!({}))["result"]["prompts"], "name").join(" ")
    };
    assert!(
        names(&mut client).contains("safe-migrations") && !names(&mut client).contains("house")
    );
    let skill = "---\nname: house\ndescription: Our style\n---\nName keys `id`.\n";
    project.write(".claude/skills/house/SKILL.md", skill);
    assert_has(&names(&mut client), "house");
    let got = client.ask("prompts/get", json!({"name": "house"}));
    assert_has(
        got["result"]["messages"][0]["content"]["text"].as_str().unwrap(),
        "Name keys `id`.",
    );
    let listed = project.json("skill list");
    let loaded = listed["skills"].as_array().unwrap().iter().filter(|it| it["loaded"] == true);
    assert_eq!(each(&loaded.cloned().collect(), "name"), ["house"]);
    let missing = client.ask("prompts/get", json!({"name": "hose"}));
    assert_has(missing["error"]["message"].as_str().unwrap(), "the nearest is `house`");
}

#[test]
fn calls_that_are_piped_in_run_in_order_and_the_end_of_input_is_no_failure() {
    let project = Project::with_history(&[ORDERS]);
    let silent = project.run("mcp");
    assert_eq!((silent.status, &*silent.stdout, &*silent.stderr), (0, "", ""));
    assert_has(&project.error("mcp nowhere"), "`nowhere` is not a folder");

    let call =
        |id| json!({"name": "new-migration", "arguments": {"description": format!("n{id}")}});
    let calls = (2..6).map(|id| message(id, "tools/call", call(id)));
    let input: String = [message(1, "initialize", greeting())]
        .into_iter()
        .chain(calls)
        .map(|it| format!("{it}\r\n"))
        .collect();
    let run = fed(project.forewarn("mcp app").current_dir(project.path("..")), input.as_bytes());
    assert_eq!((run.status, run.stdout.lines().count()), (0, 5), "{}", run.stderr);
    assert_eq!(project.list("db"), ["1.sql", "2_n2.sql", "3_n3.sql", "4_n4.sql", "5_n5.sql"]);
}
