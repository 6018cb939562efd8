//! `review`, of the working tree and of a requirement.

use serde_json::{Value, json};

use crate::project::{Project, assert_has, each};

const AUTH: &str =
    "def authenticate(user):\n    return user.is_known\n\n\ndef spare():\n    return 1\n";
const VIEWS: &str = "import requests\nfrom flask import Flask\nfrom flask_login import login_required\n\
                     from auth import authenticate\n\napp = Flask(__name__)\n\n\
                     @app.get('/admin/<id>')\n@login_required\ndef admin(id):\n    \
                     return authenticate('SELECT email FROM users')\n";

fn shop() -> Project {
    let project = Project::new(&[
        ("forewarn.toml", "[[migrations]]\ndir = \"migrations\"\ndialect = \"postgresql\"\n"),
        (
            "migrations/0001_users.sql",
            "CREATE TABLE users (id int, email text, nick text);\nDROP TABLE IF EXISTS x;",
        ),
        ("requirements.txt", "requests==2.31.0\n"),
        ("auth.py", AUTH),
        ("views.py", VIEWS),
        ("main.py", "import views\n"),
        ("tests/test_main.py", "import main\n"),
    ]);
    project.commit();
    project
}

fn graded(report: &Value) -> Vec<String> {
    let all = report["breakingChanges"].as_array().unwrap().iter();
    all.map(|it| format!("{} {}", it["severity"], it["type"]).replace('"', "")).collect()
}

#[test]
fn the_gravest_change_decides_the_verdict_and_only_blocked_fails() {
    let new = "migrations/0002_new.sql";
    for (name, text, changes, verdict) in [
        ("notes.md", "x".into(), &[][..], "PROCEED"),
        ("auth.py", AUTH.replace("def spare():\n    return 1\n", ""), &["low api"], "PROCEED"),
        ("auth.py", AUTH.replace("authenticate", "validate"), &["critical api"], "BLOCKED"),
        ("auth.py", format!("{AUTH}def broken(:\n"), &[], "PROCEED_WITH_CAUTION"),
        ("views.py", VIEWS.replace("@login_required\n", ""), &["critical behavior"], "BLOCKED"),
        (
            "views.py",
            VIEWS.replace("/admin", "/staff"),
            &["high api"],
            "REQUIRE_STAKEHOLDER_REVIEW",
        ),
        (
            "requirements.txt",
            "requests==3.0.0\n".into(),
            &["medium dependency"],
            "PROCEED_WITH_CAUTION",
        ),
        (
            new,
            "ALTER TABLE users RENAME nick TO alias;".into(),
            &["medium data"],
            "PROCEED_WITH_CAUTION",
        ),
        (new, "ALTER TABLE users RENAME email TO mail;".into(), &["critical data"], "BLOCKED"),
        (new, "ALTER TABLE users DROP nick;".into(), &["high data"], "REQUIRE_STAKEHOLDER_REVIEW"),
        (
            new,
            "-- forewarn-ignore drop-column: ok\nALTER TABLE users DROP nick;".into(),
            &[],
            "PROCEED",
        ),
        (
            new,
            "-- forewarn-ignore drop-column: ok\nALTER TABLE users DROP email;".into(),
            &["critical data"],
            "BLOCKED",
        ),
        (new, "ALTER TABLE nobody DROP nick;".into(), &["critical data"], "BLOCKED"),
    ] {
        let project = shop();
        project.write(name, &text);
        let report = project.json("review");
        assert_eq!(
            (graded(&report), &report["verdict"]),
            (changes.iter().map(|it| it.to_string()).collect(), &json!(verdict)),
            "{text}"
        );
        assert_eq!(project.run("review").status, i32::from(verdict == "BLOCKED"), "{text}");
    }
}

#[test]
fn the_report_has_the_scope_the_places_and_a_checklist_at_each_depth() {
    let project = shop();
    project.write("auth.py", AUTH.replace("(user)", "(user, code)").replace("spare()", "spare(x)"));
    project.write("migrations/0002_new.sql", "ALTER TABLE users DROP nick;");
    let report = project.json("review");
    let scope = json!({
        "files": ["auth.py", "migrations/0002_new.sql"], "modules": [".", "migrations"],
        "directDependents": ["views.py"], "transitiveDependents": ["main.py"], "affectedTests": ["tests/test_main.py"],
    });
    assert_eq!(report["scope"], scope);
    assert_eq!(graded(&report), ["critical api", "high data", "low api"]);
    assert_eq!(report["breakingChanges"][0]["locations"][0]["line"], 11);
    assert_eq!(each(&report["findings"], "rule"), ["drop-column", "api-change", "api-change"]);
    assert_eq!(report["checklist"][0], "Update 1 use of `authenticate`.");
    assert!(report.get("rollback").is_none());

    let quick = project.json("review --depth quick");
    assert_eq!((graded(&quick).len(), &quick["scope"]["transitiveDependents"]), (2, &Value::Null));
    let deep = project.json("review --depth deep")["rollback"].to_string();
    assert_has(&deep, "Undo `migrations/0002_new.sql`, which has no rollback");
    assert_has(&deep, "Restore the backup");

    assert_has(&project.run("review --format markdown").stdout, "[`views.py:11`](views.py#L11)");
    let linked = project.run("review --format markdown --link-base https://example.com/blob/x/");
    assert_has(&linked.stdout, "(https://example.com/blob/x/views.py#L11)");
    let sarif: Value = serde_json::from_str(&project.run("review --format sarif").stdout).unwrap();
    assert_eq!(each(&sarif["runs"][0]["results"], "ruleId"), each(&report["findings"], "rule"));
}

#[test]
fn commits_deleted_files_and_subfolders_are_reviewed_since_a_revision() {
    let project = shop();
    project.git("rm -q auth.py");
    project.commit();
    assert_eq!(project.json("review")["verdict"], "PROCEED");
    let report = project.json_in("tests", "review --since HEAD~1");
    assert_eq!(
        (&report["verdict"], &report["breakingChanges"][0]["path"]),
        (&json!("BLOCKED"), &json!("../auth.py"))
    );
    assert_has(&project.error("review --since nowhere"), "git knows no commit `nowhere`");
    assert_has(&Project::new(&[("a.py", "")]).error("review"), "not a git repository");
}

#[test]
fn a_requirement_is_previewed_on_what_it_names() {
    let project = shop();
    for (requirement, recognised, changes, places) in [
        (
            "rename authenticate to validateCredentials",
            &["the function `authenticate`"][..],
            &["medium api"][..],
            2,
        ),
        ("drop users.email", &["the column `users.email`"], &["high data"], 1),
        ("Remove the nick column from users.", &["the column `users.nick`"], &["high data"], 0),
        ("drop the users nick column", &["the column `users.nick`"], &["high data"], 0),
        ("delete inactive users", &["the table `users`"], &["medium data"], 1),
        ("rename users.nick to email", &["the column `users.nick`"], &["high data"], 0),
        ("add an optional parameter to authenticate", &["the function `authenticate`"], &[], 0),
        ("add a column plan to users", &["the column `users.plan`"], &[], 0),
        ("remove GET /admin/:id", &["the route `GET /admin/<id>`"], &["high api"], 0),
        ("remove auth from /admin/{id}", &["the route `GET /admin/<id>`"], &["high behavior"], 0),
        ("upgrade requests to 3", &["the package `requests`"], &["medium dependency"], 1),
        ("make it all faster", &[], &[], 0),
    ] {
        let output = project.forewarn("review --format json").arg(requirement).output().unwrap();
        let report: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert!(output.status.success());
        assert_eq!(
            (&report["recognised"], json!(graded(&report))),
            (&json!(recognised), json!(changes)),
            "{requirement}"
        );
        assert_eq!(
            report["breakingChanges"][0]["locations"].as_array().map_or(0, Vec::len),
            places,
            "{requirement}"
        );
        assert_eq!(
            report["decidingFactors"].to_string().contains("was recognised in"),
            recognised.is_empty()
        );
    }
}

#[test]
fn a_name_that_is_not_known_is_a_deciding_factor() {
    let output = shop()
        .forewarn("review")
        .arg("drop users.nick and rename autenticate to x")
        .output()
        .unwrap();
    assert_has(&String::from_utf8_lossy(&output.stdout), "`autenticate` was not recognised");
}

#[test]
fn only_a_new_line_is_held_against_a_merged_migration() {
    let project = shop();
    project.write("migrations/0002_drop.sql", "ALTER TABLE users DROP email;");
    project.commit();
    project.write("views.py", format!("{VIEWS}# more\n"));
    assert_eq!(project.json("review")["verdict"], "PROCEED");
    project.write("new.py", "Q = 'SELECT id, email FROM users'\n");
    assert_eq!(graded(&project.json("review")), ["critical data"]);

    project.git("rm -q migrations/0002_drop.sql");
    assert_has(
        &project.json("review")["decidingFactors"].to_string(),
        "0002_drop.sql` was deleted",
    );
}

#[test]
fn what_a_sparse_checkout_leaves_out_is_not_deleted() {
    let project = shop();
    project.git("sparse-checkout set --no-cone /* !auth.py");
    assert_eq!(project.json("review")["scope"]["files"], json!([]));
}

#[test]
fn what_could_not_be_read_is_named() {
    let project = shop();
    project.write("package.json", "{,");
    project.write("Old.php", "<?php");
    let report = project.json("review");
    assert_has(&report["decidingFactors"].to_string(), "`package.json` is not well formed");
    assert_has(&report["notes"].to_string(), "1 changed file, such as `Old.php`");
}

#[test]
fn the_markdown_fits_in_a_comment() {
    let project = shop();
    let each = |line: &dyn Fn(usize) -> String| (0..200).map(line).collect::<String>();
    project.write("many.py", each(&|it| format!("def f{it}(): return {it}\n")));
    project.write(
        "user.py",
        format!("import many\n{}", each(&|it| format!("many.f{it}()\n")).repeat(4)),
    );
    project.commit();
    project.write("many.py", each(&|it| format!("def f{it}(a): return {it}\n")));
    let text = project.run("review --format markdown").stdout;
    assert!(text.len() < 65_536 && text.contains("more: `--format json` has them all"));
}

#[test]
fn a_deleted_file_breaks_those_who_import_what_it_passed_on() {
    let project = Project::new(&[
        ("core.ts", "export function pay() {}\nexport function other() {}\n"),
        ("barrel.ts", "export { pay as charge } from './core';\nexport default 1;\n"),
        ("named.ts", "import { charge as bill } from './barrel';\nbill();\n"),
        ("whole.ts", "import one from './barrel';\n"),
        ("apart.ts", "import { other } from './core';\n"),
    ]);
    project.commit();
    project.git("rm -q barrel.ts");
    let report = project.json("review");
    let changes = report["breakingChanges"].as_array().unwrap().iter();
    let broken: std::collections::BTreeSet<&str> =
        changes.flat_map(|it| each(&it["locations"], "path")).collect();
    assert_eq!(Vec::from_iter(broken), ["named.ts", "whole.ts"]);
}

#[test]
fn every_report_takes_the_options_on_the_database_and_a_resumed_one_keeps_them() {
    let project = Project::with_history(&["CREATE TABLE users (id int);"]);
    project.write("forewarn.toml", "[[migrations]]\ndir = \"db\"\n");
    project.commit();
    project.write("db/2.sql", "ALTER TABLE users ADD paid int DEFAULT 0;");
    let old = "--dialect postgresql --db-version 10 --tool plain";
    let report = project.json(&format!("review {old}"));
    assert_eq!(each(&report["findings"], "rule"), ["table-rewrite"]);
    project.write("db/2.sql", "ALTER TABLE users ADD paid int DEFAULT 1;");
    let resumed = project.json(&format!("resume {}", project.list(".forewarn/runs")[0]));
    assert_eq!(each(&resumed["findings"], "rule"), ["table-rewrite"]);
    assert_eq!(project.json("review --dialect postgresql --db-version 17")["findings"], json!([]));
    assert_has(&project.json("discover --dialect sqlite")["schema"].to_string(), "SQLite");
    for command in ["optimize", "plan users"] {
        assert_eq!(project.run(&format!("{command} {old}")).status, 0);
    }
}
