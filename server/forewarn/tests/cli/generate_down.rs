use serde_json::json;

use crate::project::{DROP, ORDERS, Project, assert_has};

const RESTORE: &str = "ALTER TABLE orders ADD COLUMN note text;\n";
const LOST: &str = "-- Data lost: the values of `orders.note`.\n\n";

fn project(tool: &str, files: &[(&str, &str)]) -> Project {
    let config =
        format!("[[migrations]]\ndir = \"db\"\ntool = \"{tool}\"\ndialect = \"postgresql\"\n");
    Project::new(&[&[("forewarn.toml", config.as_str())], files].concat())
}

fn pairs(down: &str) -> Project {
    let files = [("db/1_a.up.sql", ORDERS), ("db/2_b.up.sql", DROP), ("db/2_b.down.sql", down)];
    project("golang-migrate", &files)
}

#[test]
fn it_prints_the_newest_or_the_named_and_writes_only_when_asked() {
    let project = pairs("-- Undo b.\n");
    let told = "\n-- `--write` updates `db/2_b.down.sql`.\n";
    assert_eq!(project.run("generate-down").stdout, format!("{LOST}{RESTORE}{told}"));
    assert_eq!(project.read("db/2_b.down.sql"), "-- Undo b.\n");
    for _ in 0..2 {
        assert_eq!(project.run("generate-down --write").status, 0);
        assert_eq!(project.read("db/2_b.down.sql"), format!("-- Undo b.\n\n{LOST}{RESTORE}"));
    }
    let report = project.json("generate-down db/1_a.up.sql --write");
    assert_eq!(report["created"], json!(["db/1_a.down.sql"]));
    assert_eq!(project.read("db/1_a.down.sql"), "DROP TABLE IF EXISTS orders;\n");
}

#[test]
fn a_down_with_statements_is_faulted_and_replaced_only_on_request() {
    let wrong = "ALTER TABLE orders ADD COLUMN note integer;\n";
    let project = pairs(wrong);
    assert_has(&project.run("check").stdout, "`orders.note` is `integer` instead of `text`");
    let refused = project.run("generate-down --write");
    assert_eq!((refused.status, project.read("db/2_b.down.sql")), (1, wrong.to_owned()));
    assert_has(&refused.stdout, "--write --replace");
    assert_eq!(project.run("generate-down --write --replace").status, 0);
    assert!(!project.run("check").stdout.contains("incomplete-down"));
}

#[test]
fn a_section_is_added_in_the_tools_way_and_the_files_line_ends() {
    let function = "CREATE FUNCTION f() RETURNS int LANGUAGE plpgsql AS $$ BEGIN RETURN 1; END $$;";
    let first = format!("-- +goose Up\n{function}\n");
    let project = project(
        "goose",
        &[("db/1_a.sql", &first), ("db/2_b.sql", "-- +goose Up\r\nDROP FUNCTION f;")],
    );
    project.run("generate-down --write");
    let expected = format!(
        "-- +goose Up\nDROP FUNCTION f;\n\n-- +goose Down\n-- +goose StatementBegin\n{function}\n-- +goose StatementEnd\n"
    );
    assert_eq!(project.read("db/2_b.sql"), expected.replace('\n', "\r\n"));
}

#[test]
fn a_tool_without_downs_gets_a_new_migration_and_the_model_change() {
    let model = "model Order {\n  id Int @id\n  @@map(\"orders\")\n}\n";
    let files = [
        ("db/1_a/migration.sql", ORDERS),
        ("db/2_b/migration.sql", DROP),
        ("schema.prisma", model),
    ];
    let project = project("prisma", &files);
    let report = project.json("generate-down --write");
    assert_eq!(report["placement"], "new-migration");
    assert_has(&project.read("db/3_revert_b/migration.sql"), RESTORE);
    assert_has(&report["modelChanges"][0].to_string(), "`note`");
}

#[test]
fn a_migration_that_later_ones_build_on_is_not_reversed_by_a_new_one() {
    let view = "CREATE VIEW notes AS SELECT note FROM orders;";
    let project = project("supabase", &[("db/1_a.sql", ORDERS), ("db/2_b.sql", view)]);
    let run = project.run("generate-down db/1_a.sql --write");
    assert_eq!((run.status, project.list("db").len()), (2, 2));
    assert_has(&run.stderr, "reverse those first");
}

#[test]
fn an_unknown_dialect_is_an_error_with_the_way_out() {
    let project = Project::new(&[("migrations/1_a.up.sql", "CREATE TABLE t (a int);")]);
    let run = project.run("generate-down");
    assert_eq!(run.status, 2);
    assert_has(&run.stderr, "--dialect");
}

#[test]
fn knex_gets_a_down_that_is_declared_like_its_up() {
    let up = "function (db) {\n  return db.schema.createTable('t', (t) => t.integer('a'));\n}";
    let body = "{\n  await db.raw(\"DROP TABLE IF EXISTS t\");\n}";
    for (old, new) in [
        (
            format!("exports.up = {up};\n"),
            format!("exports.up = {up};\n\nexports.down = async function (db) {body};\n"),
        ),
        (
            format!("exports.up = {up};\nexports.down = () => {{}};\n"),
            format!("exports.up = {up};\nexports.down = async function (db) {body};\n"),
        ),
    ] {
        let project = project("knex", &[("db/1_t.js", &old)]);
        assert_eq!(project.run("generate-down --write").status, 0);
        assert_eq!(project.read("db/1_t.js"), new);
    }
}

#[test]
fn rails_gets_a_down_unless_it_reverses_change_by_itself() {
    let class = |body: &str| format!("class Step < ActiveRecord::Migration[7.1]\n{body}end\n");
    let up = "  def up\n    create_table :t\n  end\n";
    let down = "  def down\n    execute <<~'SQL'\n      DROP TABLE IF EXISTS t\n    SQL\n  end\n";
    let change = up.replace("def up", "def change");
    for (old, new, placement) in [
        (up.to_owned(), format!("{up}\n{down}"), "down"),
        (format!("{up}  def down; end\n"), format!("{up}{down}"), "down"),
        (change.clone(), change, "automatic"),
    ] {
        let project = project("rails", &[("db/20250101000000_step.rb", &class(&old))]);
        assert_eq!(project.json("generate-down --write")["placement"], placement);
        assert_eq!(project.read("db/20250101000000_step.rb"), class(&new));
    }
}
