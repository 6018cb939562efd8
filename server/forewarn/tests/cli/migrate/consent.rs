//! What needs consent, and that nothing runs without it.

use std::process::{Command, Stdio};

use serde_json::json;

use super::{LOCAL, MIGRATE, REMOTE};
use crate::project::{Project, assert_has, each};

#[test]
fn a_harmless_up_runs_at_once_after_status() {
    let project = Project::golang(1).without_the_drop();
    let run = project.migrate("");
    assert_eq!(run.status, 0, "{}", run.stderr);
    let expected = "\
Tool: golang-migrate in `db`, up
Database: `shop` on `localhost:5433`, from DATABASE_URL in .env
Consent: not needed

Command:
  migrate -path db -database 'postgres://app:****@localhost:5433/shop' up

Migrations to apply:
  `2_paid`
  `3_no_note`

Output:
  all up

Applied 2 migrations.
Version now: `3`
";
    assert_eq!(run.stdout, expected);
    let call = |verb| format!("migrate -path db -database {LOCAL} {verb}");
    assert_eq!(project.calls(), ["version", "up", "version"].map(call));
    assert_eq!(project.report("up", 0)["outcome"], "nothing-to-do");
    project.assert_only_asked_for_status();
}

#[test]
fn an_up_that_loses_data_waits_for_its_token_even_if_the_finding_is_ignored() {
    let project = Project::golang(1);
    project.write("forewarn.toml", "[rules]\ndrop-column = \"off\"\n");
    let asked = project.report("up", 1);
    assert_eq!(each(&asked["plan"]["migrations"], "name"), ["2_paid", "3_no_note"]);
    let loss = &asked["plan"]["losses"][0];
    assert_eq!((&loss["table"], &loss["column"]), (&json!("orders"), &json!("note")));
    let text = project.migrate("up").stdout;
    assert_has(&text, "db/3_no_note.up.sql:1: ");
    assert_has(&text, &format!("--confirm {}", asked["token"].as_str().unwrap()));
    project.assert_only_asked_for_status();
    let done = project.confirmed("up");
    assert_eq!((&done["consent"], &done["version"]), (&json!("given"), &json!("3")));
}

#[test]
fn only_pending_migrations_count_and_one_that_will_fail_needs_consent() {
    let project = Project::golang(3);
    project.write("db/4_more.up.sql", "CREATE TABLE more (id int);");
    assert_eq!(project.report("up", 0)["version"], "4");
    project.write("db/5_typo.up.sql", "ALTER TABLE ordres ADD COLUMN a int;");
    assert_eq!(project.report("up", 1)["plan"]["findings"][0]["kind"], "fails");
}

#[test]
fn a_host_that_is_not_local_needs_consent_but_its_status_does_not() {
    let project = Project::golang(1).without_the_drop();
    project.write(".env", format!("DATABASE_URL={REMOTE}"));
    assert_eq!(project.report("status", 0)["local"], false);
    assert_eq!(project.report("up", 1)["summary"], "The host `db.invalid` is not local.");
    project.assert_only_asked_for_status();
    assert_eq!(project.confirmed("up")["version"], "3");
}

#[test]
fn down_names_what_it_loses_and_undoes_exactly_that_many() {
    let project = Project::golang(2);
    let text = project.migrate("down 2").stdout;
    assert_has(&text, "Migrations to undo:\n  `2_paid`\n  `1_orders`\n");
    assert_has(&text, "`2_paid` drops column `orders.paid`");
    assert_has(&text, "`1_orders` drops table `orders`");
    assert_has(&project.migrate("down 3").stdout, "Only 2 migrations can be undone");
    assert_eq!([project.migrate("down 0").status, project.migrate("up 2").status], [2, 2]);
    project.assert_only_asked_for_status();
    assert_eq!(project.confirmed("down")["version"], "1");
    assert!(project.calls().iter().any(|call| call.ends_with(" down 1")));
}

#[test]
fn a_token_is_for_one_plan_alone() {
    type Change = fn(&Project) -> &'static str;
    let changes: [Change; 6] = [
        |_| "down 2",
        |_| "up",
        |it| ("down", it.write("version", "1")).0,
        |it| ("down", it.write("db/2_paid.down.sql", "DROP TABLE orders;")).0,
        |it| ("down", it.write(".env", format!("DATABASE_URL={REMOTE}"))).0,
        |it| ("down", it.write(".env", format!("DATABASE_URL={LOCAL}2"))).0,
    ];
    for change in changes {
        let project = Project::golang(2).without_the_drop();
        let asked = project.report("down", 1);
        let args = format!("{} --confirm {}", change(&project), asked["token"].as_str().unwrap());
        assert_eq!(project.report(&args, 1)["consent"], "mismatched");
        project.assert_only_asked_for_status();
    }
}

#[test]
fn a_dirty_database_or_a_missing_down_is_refused() {
    let project = Project::golang(3);
    std::fs::remove_file(project.path("db/3_no_note.down.sql")).unwrap();
    assert_has(project.report("down", 1)["summary"].as_str().unwrap(), "has no down file");
    project.stand_in("migrate", "echo '2 (dirty)' >&2");
    assert_has(project.report("up", 1)["summary"].as_str().unwrap(), "`2_paid` failed midway");
    project.assert_only_asked_for_status();
}

#[test]
fn a_failure_has_the_tools_output_without_the_password() {
    let project = Project::golang(1).without_the_drop();
    let fails = "[ \"$5\" = up ] && { echo \"Applied. no: $4, hunter22\"; exit 7; }";
    project.stand_in("migrate", &format!("{fails}\n{MIGRATE}"));
    let report = project.report("up", 2);
    assert_eq!((&report["outcome"], &report["exitCode"]), (&json!("failed"), &json!(7)));
    assert_eq!(report["output"], "Applied. no: postgres://app:****@localhost:5433/shop, ****\n");
    assert_eq!(report["version"], "1");
}

#[test]
fn a_signal_cancels_the_tool_and_leaves_no_process() {
    let project = Project::golang(1).without_the_drop();
    let hangs = "[ \"$5\" = up ] && { echo $$ >pid; kill -INT $PPID; exec sleep 600; }";
    project.stand_in("migrate", &format!("{hangs}\n{MIGRATE}"));
    assert_eq!(project.report("up", 2)["outcome"], "cancelled");
    let probe = format!("kill -0 {}", project.read("pid").trim());
    let is_running = Command::new("sh").args(["-c", &probe]).stderr(Stdio::null()).status();
    assert!(!is_running.unwrap().success());
}
