//! `new-migration`. Each tool's conventions are tested where they are planned.

use serde_json::json;

use crate::project::{ORDERS, Project, Run, assert_has, each};

fn with_pairs(dirs: &[&str]) -> Project {
    let project = Project::new(&[]);
    for dir in dirs {
        project.write(&format!("{dir}/0001_orders.up.sql"), ORDERS);
        project.write(&format!("{dir}/0001_orders.down.sql"), "DROP TABLE orders;");
    }
    project
}

#[test]
fn it_continues_the_folder_and_says_how_to_apply_it() {
    let project = with_pairs(&["migrations"]);
    let report = project.json("new-migration Add-coupons! --dialect postgresql");
    let created = ["migrations/0002_add_coupons.up.sql", "migrations/0002_add_coupons.down.sql"];
    assert_eq!(report["created"], json!(created));
    assert_eq!(json!([report["tool"], report["dialect"]]), json!(["golang-migrate", "postgresql"]));
    assert_has(report["applyCommand"].as_str().unwrap(), "migrate");
    assert_has(&project.read(created[0]), "PostgreSQL");
    assert_eq!(project.json("check --dialect postgresql")["findings"], json!([]));
    assert_has(&project.run("new-migration again").stdout, "migrations/0003_again.up.sql");
}

#[test]
fn with_several_folders_it_writes_nothing_until_told_which() {
    let project = with_pairs(&["a/migrations", "b/migrations"]);
    assert_has(&project.error("new-migration x"), "Answer with `--dir`:\n  a/migrations (");
    assert_eq!(project.json("new-migration x --dir b/migrations")["dir"], "b/migrations");
    assert_eq!([project.list("a/migrations").len(), project.list("b/migrations").len()], [2, 4]);
}

#[test]
fn with_no_tool_it_offers_those_that_fit_and_goes_on_with_the_answer() {
    let project = Project::new(&[("go.mod", "module shop\n")]);
    let question = project.error("new-migration x");
    for part in ["Answer with `--tool`", "golang-migrate", "dbmate", "goose"] {
        assert_has(&question, part);
    }
    assert_eq!(project.list(""), ["go.mod"]);
    let report = project.json("new-migration x --tool goose");
    assert_has(&project.read(report["created"][0].as_str().unwrap()), "-- +goose Up");
    assert_eq!(each(&project.json("check")["histories"], "tool"), ["goose"]);
}

#[test]
fn a_side_file_is_updated_with_the_migration_or_nothing_is_written() {
    let entry = json!({"idx": 0, "version": "7", "when": 1, "tag": "0000_a", "breakpoints": true});
    let journal = json!({"version": "7", "dialect": "postgresql", "entries": [entry]}).to_string();
    let name = "drizzle/meta/_journal.json";
    let project = Project::new(&[("drizzle/0000_a.sql", ORDERS), (name, &journal)]);
    let writable = project.path(name).metadata().unwrap().permissions();
    let mut read_only = writable.clone();
    read_only.set_readonly(true);

    std::fs::set_permissions(project.path(name), read_only).unwrap();
    assert_has(&project.error("new-migration b"), "it is read-only. Nothing was changed.");
    assert_eq!(project.list("drizzle"), ["0000_a.sql", "meta"]);

    std::fs::set_permissions(project.path(name), writable).unwrap();
    assert_eq!(project.json("new-migration b")["updated"], json!([name]));
    assert_has(&project.read(name), "0001_b");
}

#[test]
fn a_bad_format_is_refused_before_anything_is_written() {
    let project = with_pairs(&["migrations"]);
    assert_has(&project.error("new-migration x --format sarif"), "no format `sarif`");
    assert_eq!(project.list("migrations").len(), 2);
}

#[test]
fn outside_git_it_never_writes_into_a_neighbouring_project() {
    let project = with_pairs(&["other/migrations"]);
    project.write("mine/README.md", "");
    let run = Run::of(project.forewarn("new-migration x").current_dir(project.path("mine")));
    assert_has(&run.stderr, "Which tool will run this one?");
    assert_eq!(project.list("other/migrations").len(), 2);
}
