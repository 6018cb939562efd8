//! `optimize`'s security findings, and that no secret gets into what it shows or saves.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::project::{Project, Run};

/// Put together here, so that the repository holds no token.
fn token() -> String {
    ["ghp", "_", "k3Zq8Wm1Xv7R", "t2Bn9Lc4Hs6J", "d0Fg5Yp8Qw3N"].concat()
}

fn places(report: &Value, rule: &str) -> Vec<String> {
    let found = report["findings"].as_array().unwrap().iter().filter(|it| it["rule"] == rule);
    found.map(|it| format!("{}:{}", it["path"].as_str().unwrap(), it["line"])).collect()
}

fn all_under(dir: &Path) -> String {
    let read = |path: &Path| match fs::read(path) {
        Ok(bytes) => String::from_utf8_lossy(&bytes).into_owned(),
        Err(_) => all_under(path),
    };
    fs::read_dir(dir).unwrap().map(|it| read(&it.unwrap().path())).collect()
}

#[test]
fn committed_secrets_are_placed_and_never_shown_or_saved() {
    let (project, line) = (Project::new(&[]), format!("TOKEN={}\n", token()));
    project.write("old.env", &line);
    project.commit();
    project.write(".gitignore", "*.env\n");
    project.write("local.env", &line);
    let code = format!("def f(key='{0}'):\n    os.system('a ' + request.args['{0}'])\n", token());
    project.write("app.py", &code);
    let report = project.json("optimize");
    assert_eq!(places(&report, "committed-secret"), ["app.py:1", "app.py:2", "old.env:1"]);
    assert_eq!(places(&report, "shell-injection"), ["app.py:2"]);
    let shown = ["text", "markdown", "json", "sarif", "github"]
        .map(|format| project.run(&format!("optimize --depth deep --format {format}")).stdout);
    for text in shown.into_iter().chain([all_under(&project.path(".forewarn"))]) {
        assert!(text.contains("a GitHub token") && !text.contains(&token()[4..16]));
    }
}

#[test]
fn code_and_templates_are_checked_but_not_tests() {
    let project = Project::new(&[]);
    let code = "def f(name):\n    db.execute(f\"SELECT 1 FROM t WHERE a = '{name}'\")\n";
    project.write("app.py", code);
    project.write("tests/test_app.py", code);
    project.write("templates/a.html", "<p>\n{{ post.body|safe }}</p>\n");
    let report = project.json("optimize");
    assert_eq!(places(&report, "sql-injection"), ["app.py:2"]);
    assert_eq!(places(&report, "raw-html"), ["templates/a.html:2"]);
}

#[test]
fn with_no_audit_tool_dependencies_are_not_checked() {
    let project = Project::new(&[]);
    project.write("requirements.txt", "a==1.0\n");
    let run = Run::of(project.forewarn("optimize").env("PATH", "").env_remove("VIRTUAL_ENV"));
    assert!(run.stdout.contains("advisories were not checked"), "{}{}", run.stdout, run.stderr);
    assert!(run.stdout.contains("pip-audit"));
}
