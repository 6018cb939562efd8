//! What `check` finds, and its exit status.

use serde_json::json;

use crate::project::{DROP, ORDERS, Project, Run, SAFE, WIDEN, assert_has, each};

#[test]
fn a_finding_has_its_rule_place_and_evidence() {
    let report = Project::with_history(&[ORDERS, WIDEN]).json("check");
    assert_eq!(each(&report["findings"], "rule"), ["table-rewrite"]);
    let finding = &report["findings"][0];
    let values = ["kind", "severity", "path", "line", "column", "endLine", "endColumn"];
    let values = values.map(|key| &finding[key]);
    assert_eq!(json!(values), json!(["blocks", "warning", "db/2.sql", 2, 20, 2, 47]));
    assert_eq!(finding["related"][0]["path"], "db/1.sql");
    assert_eq!(finding["related"][0]["line"], 2);
    assert_eq!(
        report["summary"],
        json!({"errors": 0, "warnings": 1, "infos": 0, "accepted": 0, "failed": false})
    );
}

#[test]
fn the_exit_status_follows_the_worst_finding_and_fail_on() {
    let cases = [
        (SAFE, None, [0, 0]),
        (WIDEN, Some("table-rewrite"), [0, 1]),
        ("CREATE INDEX ON orders (note);", Some("blocking-index"), [0, 1]),
        ("ALTER TABLE orders RENAME note TO memo;", Some("rename"), [0, 1]),
        (DROP, Some("drop-column"), [1, 1]),
        ("ALTER TABLE odrers ADD paid boolean;", Some("unknown-object"), [1, 1]),
    ];
    for (sql, rule, statuses) in cases {
        let project = Project::with_history(&[ORDERS, sql]);
        assert_eq!(each(&project.json("check")["findings"], "rule"), rule.as_slice(), "{sql}");
        let seen = ["check", "check --fail-on warning"].map(|args| project.run(args).status);
        assert_eq!(seen, statuses, "{sql}");
    }
}

#[test]
fn a_rollback_is_judged_on_the_schema_after_its_up_and_leaves_no_trace() {
    let goose = |up: &str, down: &str| format!("-- +goose Up\n{up}-- +goose Down\n{down}");
    let project = Project::new(&[
        ("migrations/1_a.sql", &goose(ORDERS, "DROP TABLE orders;\n")),
        ("migrations/2_b.sql", &goose(SAFE, "ALTER TABLE orders DROP COLUMN payed;\n")),
    ]);
    let findings = &project.json("check --dialect postgresql")["findings"];
    assert_eq!(each(findings, "rule"), ["unknown-object"]);
    assert_eq!(json!([findings[0]["path"], findings[0]["line"]]), json!(["migrations/2_b.sql", 4]));
}

#[test]
fn an_unreadable_file_is_reported_and_causes_no_false_failure() {
    let project = Project::with_history(&["", SAFE]);
    project.write("db/1.sql", b"\x1F\x8B\x08\0\0\0");
    assert_eq!(
        each(&project.json("check")["findings"], "rule"),
        ["unreadable-file", "not-modelled"]
    );
    let later = project.json("check db/2.sql");
    assert_eq!(each(&later["findings"], "severity"), ["info"]);
    assert_has(later["notes"][0].as_str().unwrap(), "`db/1.sql` was not analysed: it is not text");
}

#[test]
fn a_migration_in_go_is_reported_as_unanalysed() {
    let project = Project::new(&[
        ("migrations/1_a.sql", "-- +goose Up\nCREATE TABLE a (id int);\n"),
        ("migrations/2_b.go", "package migrations\nfunc init() { goose.AddMigration(up, nil) }\n"),
    ]);
    let findings = &project.json("check --dialect postgresql")["findings"];
    assert_eq!(each(findings, "rule"), ["code-migration"]);
    assert_eq!(each(findings, "kind"), ["unanalysed"]);
}

#[test]
fn utf16_and_cr_give_the_same_findings() {
    let project = Project::with_history(&[ORDERS, WIDEN]);
    let clean = project.run("check").stdout;
    let saved = format!("\u{FEFF}{}", WIDEN.replace('\n', "\r\n"));
    project.write("db/2.sql", saved.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>());
    project.write("db/1.sql", ORDERS.replace('\n', "\r"));
    assert_eq!(project.run("check").stdout, clean);
}

#[test]
fn an_unknown_dialect_is_said_once_with_what_settles_it() {
    let project = Project::new(&[("migrations/1_a.sql", ORDERS), ("migrations/2_b.sql", SAFE)]);
    let report = project.json("check");
    assert_eq!(each(&report["findings"], "rule"), ["unknown-dialect"]);
    assert_has(report["findings"][0]["help"].as_str().unwrap(), "--dialect");
    assert_eq!(report["histories"][0]["dialect"], json!(null));
}

#[test]
fn an_engine_that_is_not_modelled_is_mentioned_and_draws_no_findings() {
    let project =
        Project::new(&[("clickhouse/migrations/1_a.up.sql", "DROP TABLE a ON CLUSTER c;")]);
    for args in ["check", "check clickhouse/migrations/1_a.up.sql"] {
        let run = project.run(args);
        assert_eq!(run.status, 0);
        assert_has(
            &run.stdout,
            "Not analysed:\n  clickhouse/migrations  golang-migrate  ClickHouse",
        );
        assert_has(&run.stdout, "Nothing was judged.");
    }
}

#[test]
fn a_history_whose_numbers_start_midway_may_use_older_tables() {
    for (first, kind) in [(1, "fails"), (42, "unanalysed")] {
        let (create, alter) =
            (format!("migrations/{first}_a.sql"), format!("migrations/{}_b.sql", first + 1));
        let project = Project::new(&[
            (&create, "CREATE TABLE tags (id int);"),
            (&alter, "ALTER TABLE users ADD note text;"),
        ]);
        assert_eq!(each(&project.json("check --dialect postgresql")["findings"], "kind"), [kind]);
    }
}

#[test]
fn nesting_is_analysed_up_to_a_limit_and_refused_past_it() {
    let nested = |depth| format!("SELECT {}1{};", "abs(".repeat(depth), ")".repeat(depth));
    let project = Project::with_history(&[&nested(190), &nested(190), &nested(500)]);
    assert_eq!(each(&project.json("check --all")["findings"], "rule"), ["unreadable-statement"]);
}

#[test]
fn dbmate_takes_no_commit_inside_its_transaction() {
    for (option, rules) in [("", json!(["transaction"])), (" transaction:false", json!([]))] {
        let text = format!(
            "-- migrate:up{option}\nBEGIN;\nCREATE TABLE a (id int);\nCOMMIT;\n-- migrate:down\n"
        );
        let report =
            Project::new(&[("db/migrations/1_a.sql", &text)]).json("check --dialect postgresql");
        assert_eq!(json!(each(&report["findings"], "rule")), rules);
    }
}

#[test]
fn goose_needs_its_markers_around_a_body() {
    let body = "DO $$ BEGIN\n  PERFORM 1;\nEND $$;";
    let text =
        format!("-- +goose Up\n-- +goose StatementBegin\n{body}\n-- +goose StatementEnd\n{body}\n");
    let report = Project::new(&[("migrations/1_a.sql", &text)]).json("check --dialect postgresql");
    assert_eq!(each(&report["findings"], "rule"), ["transaction"]);
    assert_eq!(report["findings"][0]["line"], 7);
}

#[test]
fn a_named_file_in_no_history_is_judged_without_a_schema() {
    let project = Project::new(&[("fix.sql", DROP)]);
    let report = project.json("check fix.sql --dialect postgresql");
    assert_eq!(each(&report["findings"], "kind"), ["unanalysed", "data-loss"]);
}

#[test]
fn paths_are_relative_to_the_working_folder() {
    let project = Project::with_history(&[ORDERS, WIDEN]);
    project.write("src/main.go", "");
    assert_eq!(project.json_in("src", "check")["findings"][0]["path"], "../db/2.sql");
    assert_eq!(project.json_in("db", "check ./2.sql")["findings"][0]["path"], "2.sql");
}

#[test]
fn outside_git_the_project_is_seen_from_inside_and_when_it_is_the_home_folder() {
    let project = Project::new(&[
        (".env", "DATABASE_URL=mysql://db/shop\n"),
        ("db/migrations/1_a.sql", ORDERS),
    ]);
    for (dir, args) in [("", "check db/migrations/1_a.sql"), ("db/migrations", "check")] {
        for home in ["", ".."] {
            let mut check = project.forewarn(args);
            check.current_dir(project.path(dir)).env("HOME", project.path(home));
            assert_has(&Run::of(&mut check).stdout, "plain, MySQL");
        }
    }
}

#[test]
fn bad_arguments_name_their_cause() {
    let project = Project::with_history(&[ORDERS]);
    project.write("src/main.go", "");
    let cases = [
        ("check db/9.sql", "there is no file or folder `db/9.sql`"),
        ("check src", "found no migrations in `src`"),
        ("check src/main.go", "neither a migration nor a SQL file"),
        ("check --dialect oracle", "use postgresql, mysql, mariadb or sqlite"),
        ("check --db-version latest", "is not a version"),
        ("check --tool liquibase", "unknown tool `liquibase`"),
        ("check --all --since main", "cannot be used with"),
        ("check --since main", "not a git repository"),
        ("check --format mermaid", "use one of text, json, markdown, sarif, github"),
    ];
    for (args, cause) in cases {
        assert_has(&project.error(args), cause);
    }
}

#[test]
fn a_project_without_migrations_passes_and_says_so() {
    let run = Project::new(&[]).run("check");
    assert_eq!(run.status, 0);
    assert_has(&run.stdout, "Found no migrations");
}

#[test]
fn the_origin_of_a_renamed_column_gives_its_first_name() {
    let (rename, drop) =
        ("ALTER TABLE orders RENAME note TO memo;", "ALTER TABLE orders DROP memo;");
    let report = Project::with_history(&[ORDERS, rename, drop]).json("check db/3.sql");
    assert_eq!(report["findings"][0]["related"][0]["message"], "`orders.memo` was added as `note`");
}

#[test]
fn a_version_outside_the_model_is_said_to_be() {
    let project = Project::with_history(&[ORDERS, SAFE]);
    let notes = |flags: &str| project.json(&format!("check {flags}"))["notes"].to_string();
    for version in ["9.6", "11", "19"] {
        assert_has(&notes(&format!("--db-version {version}")), "models PostgreSQL 12 to 18, so");
    }
    assert_has(&notes("--dialect mysql --db-version 5.7"), "models MySQL 8 to 9, so MySQL 5.7 may");
    for flags in ["--db-version 12", "--db-version 18.1", "--dialect sqlite --db-version 3.20"] {
        assert_eq!(notes(flags), "[]");
    }
}
