//! Which pending migrations put stored data at stake.

use crate::project::{Project, assert_has};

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
