//! Linting as you edit. Scripts stand in for the linters, so that they can hang and crash on cue.
//! The end-to-end suites run the real ones.

mod faults;
mod results;
mod rewriting;
mod trust;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::editor::Editor;
use super::uri;
use crate::project::Project;

/// As `ruff check`, it reports each line that starts with `bad`, and its fix takes one `bad` away.
const RUFF: &str = r#"#!/bin/sh
[ "$1" != --version ] || { echo version >>calls.log; echo ruff 0.1.0; exit; }
echo ruff >>calls.log
text=$(cat)
case $text in
*hang*) sleep 600 & echo $! >>sleepers.log; wait ;;
*crash*) echo "the plugin broke" >&2; exit 2 ;;
*nonsense*) echo "<html>"; exit ;;
*flood*) exec yes ;;
*dies*) kill -9 $$ ;;
esac
printf '%s\n' "$text" | awk 'BEGIN { printf "[" } END { print "]" } /^bad/ {
  span = "\"location\":{\"row\":" NR ",\"column\":1},\"end_location\":{\"row\":" NR ",\"column\":4}"
  printf "%s{\"filename\":\"a.py\",\"code\":\"B1\",\"message\":\"bad\",%s,", comma, span
  printf "\"url\":\"https://example.com/B1\",\"fix\":{\"message\":\"Remove it\","
  printf "\"applicability\":\"%s\",", /risky/ ? "unsafe" : "safe"
  printf "\"edits\":[{\"content\":\"\",%s}]}}", span
  comma = ","
}'
"#;

/// Reads the saved files, and reports each line that has `wrong`.
const TYPES: &str = r#"#!/bin/sh
echo types >>calls.log
if grep -qs stall ./*.txt; then sleep 600 & echo $! >>sleepers.log; wait; fi
! grep -Hn wrong ./*.txt | sed 's/^\([^:]*:[0-9]*\):.*/\1:1: it is wrong/' | grep .
"#;

const TYPES_CONFIG: &str =
    "[[lint.commands]]\nname = \"types\"\ncommand = [\"types\"]\nfiles = [\"*.txt\"]\n";

fn install(project: &Project, name: &str, script: &str) {
    let (path, staged) = (project.path(&format!(".venv/bin/{name}")), ".venv/bin/staged");
    project.write(staged, script);
    fs::set_permissions(project.path(staged), fs::Permissions::from_mode(0o755)).unwrap();
    fs::rename(project.path(staged), path).unwrap();
}

fn with_ruff() -> Project {
    let project = Project::new(&[("ruff.toml", ""), (".gitignore", "*.log\n"), ("a.py", "")]);
    project.write("forewarn.toml", "[lint]\ndisable = [\"ruff-format\"]\n");
    install(&project, "ruff", RUFF);
    project
}

fn with_types(files: &[(&str, &str)]) -> Project {
    let project = Project::new(files);
    project.write("forewarn.toml", TYPES_CONFIG);
    install(&project, "types", TYPES);
    project
}

fn editor(project: &Project, capabilities: Value, options: Value) -> Editor {
    let root = uri(&project.path(""));
    let params =
        json!({"rootUri": root, "capabilities": capabilities, "initializationOptions": options});
    Editor::start(project, params)
}

fn trusting(project: &Project) -> Editor {
    editor(project, json!({}), json!({"trusted": true}))
}

fn retype(editor: &mut Editor, path: &Path, text: &str) -> u64 {
    editor.change(path, json!([{"text": text}]))
}

/// Waits until the file's diagnostics are on exactly these lines, and gives what was published.
fn expect_lines(editor: &mut Editor, path: &Path, lines: &[u64]) -> Value {
    loop {
        let published = editor.published(path);
        let all = published["diagnostics"].as_array().unwrap();
        if all.iter().map(|it| &it["range"]["start"]["line"]).eq(lines) {
            return published;
        }
    }
}

fn linters(editor: &mut Editor, path: &Path) -> Value {
    editor.request("forewarn/linters", json!({"uri": uri(path)}))
}

fn message(editor: &mut Editor) -> String {
    editor.receive("window/showMessage")["params"]["message"].as_str().unwrap().to_owned()
}

fn log(project: &Project, name: &str) -> Vec<String> {
    let text = fs::read_to_string(project.path(&format!("{name}.log"))).unwrap_or_default();
    text.lines().map(str::to_owned).collect()
}

fn eventually(what: &str, is_so: impl Fn() -> bool) {
    let started = Instant::now();
    while !is_so() {
        assert!(started.elapsed() < Duration::from_secs(90), "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// The process that the linter left sleeping when it hung for the `count`th time.
fn sleeper(project: &Project, count: usize) -> String {
    eventually("the linter to hang", || log(project, "sleepers").len() >= count);
    log(project, "sleepers").swap_remove(count - 1)
}

fn signal(name: &str, process: &str) -> bool {
    let mut kill = Command::new("sh");
    kill.args(["-c", &format!("kill -{name} {process}")]).stderr(Stdio::null());
    kill.status().unwrap().success()
}

fn expect_gone(process: &str) {
    // In a container, nobody may reap an orphan.
    let status = || fs::read_to_string(format!("/proc/{process}/stat")).unwrap_or_default();
    eventually("the linter to end", || !signal("0", process) || status().contains(") Z "));
}
