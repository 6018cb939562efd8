//! `doctor`, with a script that stands in for ruff and notes that it was started.

use serde_json::{Value, json};

use crate::lsp::editor::Editor;
use crate::lsp::uri;
use crate::project::{Project, Run, assert_has, each};

const MIGRATION: &str = "-- migrate:up\nCREATE TABLE a (b text);\n-- migrate:down\nDROP TABLE a;\n";

fn shop() -> Project {
    let shop = Project::new(&[
        (".env", "DATABASE_URL=postgres://app:hunter22@localhost/shop\n"),
        ("compose.yaml", "services:\n  db:\n    image: postgres:17\n"),
        ("db/migrations/1_a.sql", MIGRATION),
        ("api/pyproject.toml", "[tool.ruff.lint]\n"),
        ("api/a.py", ""),
        ("web/package.json", r#"{"dependencies": {"vue": "3"}}"#),
        ("web/eslint.config.js", ""),
        ("web/a.js", ""),
    ]);
    shop.script("api/.venv/bin/ruff", ": >../started; echo ruff 0.9.1");
    shop.commit();
    shop
}

/// With git alone on `PATH`, so that nothing else is found there.
fn doctor(project: &Project, dir: &str, format: &str) -> String {
    let path = std::env::var_os("PATH").unwrap();
    let git = std::env::split_paths(&path).map(|it| it.join("git")).find(|it| it.is_file());
    project.script("../programs/git", &format!("exec '{}' \"$@\"", git.unwrap().display()));
    let mut command = project.forewarn(&format!("doctor --format {format}"));
    command.env("PATH", project.path("../programs")).env_remove("VIRTUAL_ENV");
    let run = Run::of(command.current_dir(project.path(dir)));
    assert_eq!(run.status, 0, "{}", run.stderr);
    assert!(!run.stdout.contains("hunter22"));
    run.stdout
}

fn linter<'a>(report: &'a Value, name: &str) -> &'a Value {
    report["linters"].as_array().unwrap().iter().find(|it| it["name"] == name).unwrap()
}

#[test]
fn lists_the_whole_project_with_its_evidence_and_what_is_missing() {
    let shop = shop();
    let report: Value = serde_json::from_str(&doctor(&shop, "api", "json")).unwrap();
    let history = &report["histories"][0];
    assert_eq!((&history["tool"], &history["dbVersion"]), (&json!("dbmate"), &json!("17")));
    assert_has(history["versionFrom"].as_str().unwrap(), "../compose.yaml:3");
    assert_eq!(report["git"]["base"], "main");
    assert_eq!(each(&report["packages"], "side"), ["backend", "frontend"]);
    let ruff = linter(&report, "ruff");
    assert_eq!((&ruff["version"], &ruff["program"]), (&json!("0.9.1"), &json!(".venv/bin/ruff")));
    assert_eq!(ruff["editor"], "as-you-type");
    assert_eq!(linter(&report, "eslint")["available"], false);
    assert_eq!(each(&report["problems"], "section"), ["histories", "linters"]);
    assert_eq!(report["trust"], json!({"trusted": false, "decision": null}));

    shop.run("trust");
    for format in ["text", "markdown"] {
        let text = doctor(&shop, "", format);
        for part in ["ruff 0.9.1 in `api`", "depends on `vue`", "Trusted", "2 problems."] {
            assert_has(&text, part);
        }
    }
}

#[test]
fn reports_a_config_s_mistakes_and_goes_on() {
    let shop = shop();
    shop.write("api/forewarn.toml", "rulez = 1\n");
    shop.write("forewarn.toml", "[lint]\ndisable = [\"eslint\"]\n");
    let report: Value = serde_json::from_str(&doctor(&shop, "", "json")).unwrap();
    assert_has(each(&report["problems"], "message")[0], "api/forewarn.toml:1");
    assert_eq!(linter(&report, "eslint")["enabled"], false);
    assert_eq!(linter(&report, "ruff")["version"], "0.9.1");
}

#[test]
fn an_editor_without_trust_gets_the_report_and_starts_nothing() {
    let shop = shop();
    for trusted in [Some(false), None, Some(true)] {
        let options = json!({"trusted": trusted});
        let root = uri(&shop.path(""));
        let params = json!({"rootUri": root, "capabilities": {}, "initializationOptions": options});
        let mut editor = Editor::start(&shop, params);
        let forged = editor.begin_command("doctor", json!({"caller": "Terminal"}));
        assert_has(editor.response(forged)["error"]["message"].as_str().unwrap(), "unknown field");

        let report = &editor.command("doctor", json!({}))["data"];
        let is_trusted = trusted == Some(true);
        assert_eq!(linter(report, "ruff")["version"], json!(is_trusted.then_some("0.9.1")));
        assert_eq!(linter(report, "ruff")["program"], "api/.venv/bin/ruff");
        assert_eq!(report["trust"]["trusted"], is_trusted);
        assert_eq!(shop.path("started").exists(), is_trusted);
    }
}
