//! `lint`, with small scripts as the config's commands. The real tools are in tests/e2e/linters.

use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::project::{Project, assert_has, each};

/// Finds each line with `TODO` in the files that it is given.
const TODO: &str = r#"! grep -Hn TODO "$@" | sed 's/:TODO.*/:1: left to do/' | grep ."#;
const REACT: &str = r#"{"dependencies": {"react": "19"}}"#;

impl Project {
    /// Adds a command for `*.txt` to the config at the top. `fix` may be empty.
    fn with_linter(self, name: &str, category: &str, check: &str, fix: &str) -> Self {
        let mut config = std::fs::read_to_string(self.path("forewarn.toml")).unwrap_or_default();
        config += &format!("[[lint.commands]]\nname = \"{name}\"\ncategory = \"{category}\"\n");
        config += "files = [\"*.txt\"]\n";
        for (key, script) in [("command", check), ("fix", fix)] {
            if !script.is_empty() {
                self.script(&format!("bin/{name}-{key}"), script);
                config += &format!("{key} = [\"{name}-{key}\", \"{{files}}\"]\n");
            }
        }
        self.write("forewarn.toml", config);
        self
    }

    fn with_missing_linter(self) -> Self {
        let project = self.with_linter("absent", "types", "true", "");
        std::fs::remove_file(project.path("bin/absent-command")).unwrap();
        project
    }
}

fn monorepo() -> Project {
    let project = Project::new(&[
        ("package.json", r#"{"workspaces": ["api/admin"]}"#),
        ("api/requirements.txt", ""),
        ("api/src/a.txt", "TODO\n"),
        ("api/admin/package.json", REACT),
        ("api/admin/b.txt", "TODO\n"),
        ("jobs/requirements.txt", ""),
        ("jobs/c.txt", "TODO\n"),
    ]);
    project.commit();
    project.with_linter("todo", "lint", TODO, "")
}

fn paths(report: &Value) -> Vec<&str> {
    each(&report["findings"], "path")
}

fn notes(report: &Value) -> String {
    report["notes"].to_string()
}

#[test]
fn the_scope_picks_packages_and_falls_back_to_all_with_a_note() {
    let project = monorepo();
    assert_eq!(paths(&project.json("lint frontend")), ["api/admin/b.txt"]);
    let unasked = project.json("lint backend");
    assert_eq!(paths(&unasked), ["api/src/a.txt", "jobs/c.txt"]);
    assert_has(&notes(&unasked), "every backend package was run: `api`, `jobs`");
    assert_eq!(paths(&project.json("lint backend --package all")), paths(&unasked));
    assert_eq!(paths(&project.json("lint --package ./jobs/")), ["jobs/c.txt"]);
    assert_has(&project.error("lint frontend --package jobs"), "choose from `api/admin`");

    project.write("api/admin/package.json", "{}");
    for (word, note) in [("frontend", "no frontend package"), ("sideways", "`sideways` is none")] {
        let report = project.json(&format!("lint {word}"));
        assert_eq!((paths(&report).len(), &report["scope"]), (3, &json!("all")));
        assert_has(&notes(&report), note);
    }
}

#[test]
fn a_subfolder_means_its_package() {
    let project = monorepo();
    let inside = project.json_in("api/src", "lint");
    assert_eq!(paths(&inside), ["../admin/b.txt", "a.txt"]);
    assert_has(&notes(&inside), "Only `api` was linted");
    assert_eq!(paths(&project.json_in("jobs", "lint backend")), ["c.txt"]);
    assert_eq!(paths(&project.json_in("jobs", "lint frontend")), ["../api/admin/b.txt"]);
}

#[test]
fn fixes_leave_the_files_formatted_and_name_those_that_changed() {
    let rewrite = |script| format!(r#"for f; do sed '{script}' "$f" >../t; cat ../t >"$f"; done"#);
    let project = Project::new(&[("a.txt", "TODO x\n"), ("b.txt", "fine\n")])
        .with_linter("todo", "lint", TODO, &rewrite("s/TODO//"))
        .with_linter("trim", "format", "true", &rewrite("s/^ *//"));
    let checked = project.json("lint");
    assert_eq!(each(&checked["linters"], "name"), ["trim", "todo"]);
    assert_eq!((project.read("a.txt").as_str(), checked.get("fixed")), ("TODO x\n", None));

    let fixed = project.json("lint --fix");
    assert_eq!((project.read("a.txt").as_str(), &fixed["fixed"]), ("x\n", &json!(["a.txt"])));
    assert_eq!(each(&fixed["linters"], "status"), ["passed", "passed"]);

    let broken = project.with_linter("broken", "lint", "true", "echo no room >&2; exit 9");
    let run = broken.run("lint --fix");
    assert_eq!(run.status, 2);
    assert_has(&run.stdout, "It exited with status 9 while fixing.\n  | no room");
}

#[test]
fn a_check_that_changes_files_is_named_loudly() {
    let project = Project::new(&[("a.txt", "a"), ("b.txt", "b"), ("c.txt", "c")]);
    let project =
        project.with_linter("rude", "lint", "printf x >a.txt; rm -f b.txt; touch c.txt", "");
    assert_has(&project.run("lint").stdout, "warning: 2 files changed during the check");
    project.write("a.txt", "a");
    assert_eq!(project.json("lint")["changedDuringCheck"], json!(["a.txt"]));
}

#[test]
fn the_exit_status_tells_findings_from_trouble() {
    let new = || Project::new(&[("a.txt", "")]);
    let none = new().run("lint");
    assert_eq!(none.status, 0);
    assert_has(&none.stdout, "No linter was detected. Give");
    assert_eq!(new().with_missing_linter().run("lint").status, 2);

    let warns = "echo 'a.txt:1:1: warning: odd'";
    let project = new().with_missing_linter().with_linter("warns", "lint", warns, "");
    let status = |args| project.run(args).status;
    assert_eq!(["lint", "lint --fail-on warning", "lint --require-tools"].map(status), [0, 1, 2]);
    let summary = &project.json("lint")["summary"];
    assert_eq!(summary["types"], json!({"status": "unavailable", "findings": 0}));
    assert_eq!(summary["format"]["status"], Value::Null);

    let project = project.with_linter("dies", "format", "kill -KILL $$", "");
    assert_eq!(project.run("lint").status, 2);
    assert_eq!(
        each(&project.json("lint")["linters"], "status"),
        ["crashed", "findings", "unavailable"]
    );

    project.write("forewarn.toml", "[lint]\ndisabel = []\n");
    assert_has(&project.error("lint"), "forewarn.toml:2: unknown key `disabel`");
}

#[test]
fn every_format_has_each_linter_and_keeps_its_words_as_text() {
    let noise = r"printf '::error::x ##[y]\a\n```\n' >&2; exit 7";
    let project = Project::new(&[("a.txt", &"TODO\n".repeat(12))])
        .with_linter("todo", "lint", TODO, "")
        .with_linter("noisy", "types", noise, "");
    let text = project.run("lint").stdout;
    assert_has(
        &text,
        "✗ todo: 12 findings\n  $ bin/todo-command ./a.txt\n  a.txt:1:1   error  left",
    );
    assert_has(&text, "a.txt:10:1  error  left to do\n  … and 2 more: `--show-all` lists them\n");
    assert_has(&text, "- format  no tool\n✗ lint    12 findings\n✗ types   1 crashed\n");
    assert!(text.ends_with("12 errors. 1 linter crashed.\n") && !text.contains('\x07'));
    assert_has(&project.run("lint --show-all").stdout, "a.txt:12:1");
    assert_eq!(paths(&project.json("lint")).len(), 12);

    let markdown = project.run("lint --format markdown").stdout;
    for part in ["| types | 1 crashed |", "## todo: 12 findings", "And 2 more", "````text\n::error"]
    {
        assert_has(&markdown, part);
    }
    let github = project.run("lint --format github").stdout;
    assert_eq!(github.lines().filter(|it| it.starts_with("::")).count(), 13);
    assert!(!github.contains("##["));
    let sarif: Value = serde_json::from_str(&project.run("lint --format sarif").stdout).unwrap();
    assert_eq!(each(&sarif["runs"][0]["results"], "ruleId"), ["todo"; 12]);
    assert_eq!(sarif["runs"][0]["invocations"][0]["executionSuccessful"], false);
}

#[test]
fn a_signal_stops_every_process_and_starts_no_other() {
    let hangs = "echo x >a.txt; echo $$ >../pid; kill -INT $PPID; exec sleep 600";
    let project = Project::new(&[("a.txt", "")])
        .with_linter("hangs", "format", "true", hangs)
        .with_linter("later", "lint", ": >../later", ": >../later");
    assert_has(&project.error("lint --fix"), "cancelled after 1 file changed: a.txt");
    assert!(!project.path("../later").exists());
    let probe = format!("kill -0 {}", project.read("../pid").trim());
    let is_running = Command::new("sh").args(["-c", &probe]).stderr(Stdio::null()).status();
    assert!(!is_running.unwrap().success());
}
