//! `[lint]` in `forewarn.toml`.

use serde_json::{Value, json};

use crate::project::{Project, Run, assert_has};

/// Each use of a linter, as its folder, whether it is on, and when an editor runs it.
fn uses(project: &Project, name: &str) -> Value {
    let report = project.json("doctor");
    let own = report["linters"].as_array().unwrap().iter().filter(|it| it["name"] == name);
    own.map(|it| json!([it["dir"], it["enabled"], it["editor"]])).collect()
}

#[test]
fn each_folder_follows_its_nearest_config() {
    let project = Project::new(&[
        ("forewarn.toml", "[lint]\ndisable = ['ruff']\nenable = ['prettier']\n"),
        ("a/ruff.toml", ""),
        ("b/ruff.toml", ""),
        ("b/forewarn.toml", "\u{FEFF}[lint]\r\ndisable-in-editors = ['Ruff']\r\n"),
        ("testdata/forewarn.toml", "[lint]\nenable = ['ruff']\n"),
    ]);
    assert_eq!(uses(&project, "ruff"), json!([["b", true, "never"], ["a", false, "never"]]));
    assert_eq!(uses(&project, "prettier"), json!([[".", true, "as-you-type"]]));
}

#[test]
fn each_mistake_names_its_line_and_the_way_out() {
    let entry = |rest: &str| format!("[[lint.commands]]\nname = 'own'\n{rest}");
    for (config, expected) in [
        ("[lint]\ndisable = ['rufff']".into(), ":2: unknown linter `rufff`: did you mean `ruff`?"),
        ("[lint]\ndisable = 'ruff'".into(), ":2: this takes a list"),
        ("[lint]\ndisabled = []".into(), ":2: unknown key `disabled`: did you mean `disable`?"),
        ("disable = []".into(), ":1: unknown key `disable` here: put it under `[lint]`"),
        ("[lint]\ntimeout = -1".into(), ":2: `timeout` is a number of seconds"),
        ("[lint]\ntimeout = 1e99".into(), ":2: `timeout` is a number of seconds"),
        ("[lint]\nenable = ['ruff']\ndisable = ['ruff']".into(), ":2: `ruff` is also in `disable`"),
        ("[lint.commands]\nname = 'a'".into(), ":1: start each command with `[[lint.commands]]`"),
        ("[[lint.commands]]\nname = 'ruff'".into(), ":2: `ruff` is a built-in linter"),
        (entry(""), ":1: this entry needs its command"),
        (entry("command = 'a -b'"), ":3: write the program and each argument in quotes"),
        (entry("command = ['a', '|', 'b']"), ":3: no shell reads this"),
        (entry("command = ['a', '{file}']"), ":1: this entry needs the files"),
        (entry("command = ['a']\nfiles = ['[']"), ":4: `[` is not a glob"),
        (entry("command = ['a']\ncategory = 'x'"), ":4: unknown value `x`: use format or lint"),
        (entry("command = ['a']\n").repeat(2), ":5: another command is called `own`"),
    ] {
        let error = Project::new(&[("forewarn.toml", &config)]).error("lint");
        assert_has(&error, &format!("forewarn.toml{expected}"));
        assert_eq!(error.lines().count(), 1, "{error}");
    }
}

#[test]
fn a_nested_config_takes_its_folder_out_of_a_command_from_above() {
    let command = "['git', 'grep', '-n', '--column', 'TODO', '--', '{files}']";
    let project = Project::new(&[
        (
            "forewarn.toml",
            &format!(
                "[[lint.commands]]\nname = 'todo'\ncommand = {command}\nfiles = ['*.txt', '!old/']\ncolumns = 'bytes'"
            ),
        ),
        ("docs/a b.txt", "😀 TODO\n"),
        ("docs/old/a.txt", "TODO\n"),
        ("legacy/a.txt", "TODO\n"),
        ("legacy/forewarn.toml", "[lint]\ndisable = ['todo']\n"),
    ]);
    project.commit();
    let report = project.json("lint");
    let place = |it: &Value| json!([it["path"], it["column"], it["endColumn"]]);
    let places: Value = report["findings"].as_array().unwrap().iter().map(place).collect();
    assert_eq!(places, json!([["docs/a b.txt", 3, 7]]));
}

#[test]
fn doctor_runs_no_command_and_lint_none_from_above_the_project() {
    let config = "[[lint.commands]]\nname = 'own'\ncommand = ['git', 'init', 'ran']\n";
    let makefile = "X := $(shell git init ran)\nlint:\n\tgit init ran\n";
    let project =
        Project::new(&[("forewarn.toml", config), ("Makefile", makefile), ("inner/a", "")]);
    assert_eq!(uses(&project, "own"), json!([[".", true, "on-save"]]));
    assert_eq!(uses(&project, "make-lint")[0][1], true);
    project.git("init inner");
    let run = Run::of(project.forewarn("lint").current_dir(project.path("inner")));
    assert_has(&(run.stdout + &run.stderr), "outside the project, so its commands are not run");
    assert!(!project.path("ran").exists() && !project.path("inner/ran").exists());
}

#[test]
fn the_home_folder_is_not_searched() {
    let project = Project::new(&[("ruff.toml", "")]);
    let report = project.json_in("..", "lint");
    assert_eq!(report["linters"], json!([]));
    assert_has(&report.to_string(), "holds many projects");
}
