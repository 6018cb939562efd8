//! Which pending migrations put stored data at stake.

use std::fs;

use crate::project::{Project, assert_has, each};

/// `orders` is applied, and these follow.
fn consent_for(pending: &[&str]) -> String {
    let project = Project::golang(3);
    for (at, sql) in pending.iter().enumerate() {
        project.write(&format!("db/{}_next.up.sql", at + 4), sql);
    }
    project.migrate("up").stdout
}

#[test]
fn a_statement_that_cannot_be_read_needs_consent_if_it_may_remove_data() {
    for sql in ["DROP TABLE orders (((;", "SELECT 1;\nDELETE\nFROM orders\nWHERE ) (;"] {
        assert_has(&consent_for(&[sql]), "`4_next` could not be analysed, and may lose data.");
    }
    let text = consent_for(&[
        "DROP INDEX IF EXISTS i;\nCREATE TABLE a (b int REFERENCES orders ON DELETE ) (;",
    ]);
    assert_has(&text, "Consent: not needed");
    assert_has(&text, "Not fully analysed");
}

#[test]
fn dropping_what_the_same_run_creates_loses_nothing() {
    assert_eq!(Project::golang(0).report("up", 0)["version"], "3");
    let (add, drop) = ("ALTER TABLE orders ADD a int;", "ALTER TABLE orders DROP a;");
    let (create, drop_table) = ("CREATE TABLE a (id int);", "DROP TABLE a;");
    for pending in [[add, drop], [create, drop_table], [create, "ALTER TABLE a DROP id;"]] {
        assert_has(&consent_for(&pending), "Consent: not needed");
    }
    for pending in [
        &[add, "UPDATE orders SET a = id WHERE paid;", drop][..],
        &[create, "INSERT INTO a SELECT id FROM orders;", drop_table],
        &["CREATE TABLE a AS SELECT * FROM orders;", drop_table],
        &["CREATE TABLE IF NOT EXISTS a (id int);", drop_table],
        &["ALTER TABLE orders RENAME TO a;", drop_table],
        &["ALTER TABLE orders RENAME paid TO a;", drop],
        &[add, "ALTER TABLE orders DROP a, DROP paid;"],
    ] {
        assert_has(&consent_for(pending), "Pending migrations lose data.");
    }
}

#[test]
fn with_no_status_all_that_the_base_branch_lacks_is_judged() {
    let project = Project::golang(1);
    project.stand_in("migrate", "echo unreadable");
    fs::rename(project.path("db/3_no_note.up.sql"), project.path("later")).unwrap();
    project.commit();
    fs::rename(project.path("later"), project.path("db/3_no_note.up.sql")).unwrap();
    project.write("db/4_more.up.sql", "ALTER TABLE orders ADD COLUMN more text;");
    let plan = &project.report("up", 1)["plan"];
    assert_eq!(each(&plan["migrations"], "name"), ["3_no_note", "4_more"]);
    assert_eq!(plan["losses"][0]["column"], "note");
}

#[test]
fn a_shared_version_is_told_before_the_tool_runs() {
    let project = Project::golang(2).without_the_drop();
    project.write("db/3_twin.up.sql", "ALTER TABLE orders ADD COLUMN twin text;");
    let findings = &project.report("up", 1)["plan"]["findings"];
    assert!(each(findings, "rule").contains(&"duplicate-version"));
    project.assert_only_asked_for_status();
}

#[test]
fn status_tells_of_a_version_that_has_no_file() {
    assert_has(&Project::golang(7).migrate("status").stdout, "`7`, which has no file here");
}
