//! Findings about a history as a whole, and their fixes.

use crate::project::{Project, SAFE, assert_has, each};

const TABLE: &str = "CREATE TABLE orders (id bigint PRIMARY KEY);\n";
const OTHER: &str = "ALTER TABLE orders ADD COLUMN other text;\n";

fn project(tool: &str, files: &[(&str, &str)]) -> Project {
    let project = Project::new(files);
    let config =
        format!("[[migrations]]\ndir = \"db\"\ntool = \"{tool}\"\ndialect = \"postgresql\"\n");
    project.write("forewarn.toml", config);
    project
}

/// On a branch that left main with these files.
fn branched(tool: &str, files: &[(&str, &str)]) -> Project {
    let project = project(tool, files);
    project.commit();
    project.git("checkout -b work");
    project
}

fn main_gains(project: &Project, name: &str) {
    project.git("checkout main");
    project.write(name, OTHER);
    project.commit();
    project.git("checkout work");
}

#[track_caller]
fn found(project: &Project, args: &str) -> Vec<String> {
    let findings = &project.json(args)["findings"];
    let pairs = each(findings, "rule").into_iter().zip(each(findings, "path"));
    pairs.map(|(rule, path)| format!("{rule} {path}")).collect()
}

const NONE: [&str; 0] = [];

#[test]
fn a_shared_version_is_told_on_the_newcomer() {
    let project = branched("golang-migrate", &[("db/1_a.up.sql", TABLE), ("db/2_z.up.sql", OTHER)]);
    project.write("db/02_b.up.sql", SAFE);
    assert_eq!(found(&project, "check --all"), ["duplicate-version db/02_b.up.sql"]);
    assert_has(&project.run("check").stdout, "also that of `2_z.up.sql` on main");
    project.run("check --fix");
    assert_eq!(project.list("db"), ["02_b.up.sql", "1_a.up.sql", "2_z.up.sql"]);
    project.run("check --fix-all");
    assert_eq!(project.list("db"), ["1_a.up.sql", "2_z.up.sql", "3_b.up.sql"]);
}

#[test]
fn tools_that_go_by_the_whole_name_may_share_a_version() {
    let files =
        [("db/20250101000000_a/migration.sql", TABLE), ("db/20250101000000_b/migration.sql", SAFE)];
    assert_eq!(found(&project("prisma", &files), "check"), NONE);
    let files = [("db/V1__a.sql", TABLE), ("db/V1.0__b.sql", SAFE), ("db/V10__c.sql", OTHER)];
    assert_eq!(found(&project("flyway", &files), "check").len(), 1);
}

#[test]
fn the_latest_of_the_base_branch_counts_before_it_is_merged() {
    let project = branched("golang-migrate", &[("db/001_a.up.sql", TABLE)]);
    main_gains(&project, "db/002_theirs.up.sql");
    project.write("db/002_ours.up.sql", SAFE);
    project.write("db/002_ours.down.sql", "ALTER TABLE orders DROP COLUMN paid;");
    project.write("db/003_more.up.sql", "ALTER TABLE orders ALTER paid SET DEFAULT true;");
    assert_eq!(found(&project, "check"), ["duplicate-version db/002_ours.up.sql"]);
    assert_has(&project.run("check --fix-all").stdout, "Renumber it to 003, and the 1 after it");
    let names = ["001_a.up.sql", "003_ours.down.sql", "003_ours.up.sql", "004_more.up.sql"];
    assert_eq!(project.list("db"), names);
    assert_eq!(found(&project, "check"), NONE);
}

#[test]
fn a_late_migration_is_told_as_its_tool_treats_it() {
    let project = branched("flyway", &[("db/V1__a.sql", TABLE)]);
    main_gains(&project, "db/V5__theirs.sql");
    project.write("db/V2__ours.sql", SAFE);
    project.write("db/V2__ours.sql.conf", "executeInTransaction=false\n");
    assert_has(&project.run("check").stdout, "makes Flyway refuse it");
    project.write("flyway.conf", "flyway.outOfOrder=true\n");
    assert_eq!(found(&project, "check"), NONE);
    project.write("flyway.conf", "");
    project.run("check --fix-all");
    assert_eq!(project.list("db"), ["V1__a.sql", "V6__ours.sql", "V6__ours.sql.conf"]);

    let project = branched("prisma", &[("db/20250101000000_a/migration.sql", TABLE)]);
    main_gains(&project, "db/20250301000000_theirs/migration.sql");
    project.write("db/20250201000000_ours/migration.sql", SAFE);
    assert_eq!(found(&project, "check"), NONE);
    project.git("merge main");
    assert_eq!(found(&project, "check"), ["out-of-order db/20250201000000_ours/migration.sql"]);
    project.run("check --fix-all");
    assert!(project.list("db")[2].ends_with("_ours"));
}

#[test]
fn an_edit_counts_if_it_changes_what_is_sent_or_a_checksum() {
    let goose = |up: &str, down: &str| format!("-- +goose Up\n{up}\n-- +goose Down\n{down}\n");
    let project = branched("goose", &[("db/1_a.sql", &goose(TABLE, ""))]);
    project.write(
        "db/1_a.sql",
        goose(&format!("-- Why.\n{}", TABLE.to_lowercase()), "DROP TABLE orders;"),
    );
    assert_eq!(found(&project, "check"), NONE);
    project.write("db/1_a.sql", goose(&format!("{TABLE}{SAFE}"), "DROP TABLE orders;"));
    assert_eq!(found(&project, "check"), ["edited-migration db/1_a.sql"]);
    project.write(
        "db/1_a.sql",
        goose(&format!("{TABLE}-- forewarn-ignore edited-migration: unreleased\n{SAFE}"), ""),
    );
    assert_eq!(found(&project, "check"), NONE);

    let project = branched("flyway", &[("db/V1__a.sql", TABLE), ("db/R__v.sql", "SELECT 1;")]);
    project.write("db/V1__a.sql", format!("-- Why.\n{TABLE}"));
    project.write("db/R__v.sql", "SELECT 2;");
    assert_eq!(found(&project, "check"), ["edited-migration db/V1__a.sql"]);
}

#[test]
fn a_down_is_missed_only_where_others_have_one() {
    let project = project("golang-migrate", &[("db/1_a.up.sql", TABLE), ("db/2_b.up.sql", SAFE)]);
    assert_eq!(found(&project, "check"), NONE);
    project.write("db/1_a.down.sql", "DROP TABLE orders;");
    assert_eq!(found(&project, "check"), ["missing-down db/2_b.up.sql"]);
    project.write("db/2_b.down.sql", "-- Undo b.\n");
    assert_eq!(found(&project, "check"), ["missing-down db/2_b.up.sql"]);
    project.write("db/2_b.down.sql", "-- The column stays: older code ignores it.\n");
    assert_eq!(found(&project, "check"), NONE);
    project.write("db/2_b.down.sql", "");
    project.write("db/2_b.up.sql", "INSERT INTO orders VALUES (1);");
    assert_eq!(found(&project, "check"), NONE);
}

#[test]
fn a_down_is_not_missed_where_there_can_be_none() {
    let files = [
        ("db/1_a.up.sql", "CREATE TYPE mood AS ENUM ('ok');"),
        ("db/1_a.down.sql", "DROP TYPE mood;"),
        ("db/2_b.up.sql", "ALTER TYPE mood ADD VALUE 'sad';"),
    ];
    assert_eq!(found(&project("golang-migrate", &files), "check"), NONE);
    let files =
        [("db/1_a.go", "package db"), ("db/2_b.sql", "-- +goose Up\nCREATE TABLE t (id int);")];
    assert_eq!(found(&project("goose", &files), "check db/2_b.sql"), NONE);
}

#[test]
fn a_stale_sum_is_refreshed_unasked_only_for_new_files() {
    let project = project("atlas", &[]);
    project.run("new-migration first --dir db");
    let first = format!("db/{}", project.list("db")[0]);
    assert_eq!(found(&project, "check"), NONE);
    project.commit();
    project.write("db/30000101000000_b.sql", TABLE);
    assert_eq!(found(&project, "check"), ["stale-checksum db/30000101000000_b.sql"]);
    project.run("check --fix");
    assert_eq!(found(&project, "check"), NONE);
    project.write(&first, "-- Edited.\n");
    assert_eq!(found(&project, "check --fix"), [format!("stale-checksum {first}")]);
}

#[test]
fn drizzles_journal_must_list_each_file_in_time() {
    let journal = r#"{"entries": [{"idx": 0, "version": "7", "when": 200, "tag": "0000_a"},
        {"idx": 1, "version": "7", "when": 100, "tag": "0001_b"}]}"#;
    let files = [("db/0000_a.sql", TABLE), ("db/0001_b.sql", SAFE), ("db/0002_c.sql", OTHER)];
    let project = project("drizzle", &files);
    project.write("db/meta/_journal.json", journal);
    assert_eq!(
        found(&project, "check"),
        ["out-of-order db/0001_b.sql", "skipped-file db/0002_c.sql"]
    );
    assert_eq!(found(&project, "check --fix-all"), NONE);
    assert_has(&project.read("db/meta/_journal.json"), "\"tag\": \"0002_c\"");
}

#[test]
fn a_skipped_name_is_told_while_it_is_new() {
    let project = branched("golang-migrate", &[("db/1_a.up.sql", TABLE), ("db/2_old.sql", SAFE)]);
    project.write("db/3_new.sql", OTHER);
    project.write("db/schema.sql", TABLE);
    assert_eq!(found(&project, "check"), ["skipped-file db/3_new.sql"]);
    assert_eq!(found(&project, "check db/2_old.sql")[0], "skipped-file db/2_old.sql");
    assert_eq!(found(&project, "check --all").len(), 2);
}
