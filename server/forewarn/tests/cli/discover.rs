//! `discover`.

use serde_json::json;

use crate::project::{ORDERS, Project, assert_has, each};

const APP: &str = "import express from 'express';\nimport { all } from './db/orders.js';\n\
    const app = express();\napp.get('/orders', (req, res) => res.json(all()));\napp.listen(80);\n";
const QUERIES: &str =
    "import '../app.js';\nexport const all = () => db.query('SELECT id FROM orders');\n";

fn shop() -> Project {
    let project = Project::with_history(&[ORDERS]);
    project.write("package.json", r#"{"dependencies": {"express": "^4.18.0"}}"#);
    project.write("src/app.js", APP);
    project.write("src/db/orders.js", QUERIES);
    project
}

#[test]
fn a_project_outside_git_is_described_with_its_places() {
    let project = shop();
    let report = project.json("discover");
    let (app, orders) = ("src/app.js", "src/db/orders.js");
    assert_eq!(report["imports"], json!({app: [orders], orders: [app]}));
    assert_eq!(report["cycles"], json!([[app, orders]]));
    assert_eq!(each(&report["frameworks"], "version"), ["^4.18.0"]);
    assert_eq!(each(&report["schema"]["tables"], "path"), ["db/1.sql"]);
    assert_eq!(each(&report["paths"][0]["hops"], "name"), ["GET /orders", "all", "orders"]);
    assert_eq!(each(&report["risks"], "kind"), ["import-cycle", "no-tests", "no-lock-file"]);
    let markdown = project.run("discover --format markdown").stdout;
    assert_has(&markdown, "`GET /orders`: [`src/app.js:4`](src/app.js#L4)");
    assert_has(&markdown, "```mermaid\ngraph TD");
}

#[test]
fn a_quick_report_keeps_the_graph_and_says_what_it_left_out() {
    let project = shop();
    let quick = project.json("discover --depth quick");
    assert_eq!(quick["imports"], project.json("discover --depth deep")["imports"]);
    assert_eq!(quick["paths"], json!([]));
    assert_eq!(each(&quick["undetermined"], "topic"), ["depth"]);
}

#[test]
fn paths_are_spelt_from_the_working_folder() {
    let report = shop().json_in("src/db", "discover");
    assert_eq!(report["imports"]["orders.js"], json!(["../app.js"]));
}

#[test]
fn an_empty_folder_has_a_report_of_one_line() {
    let run = Project::new(&[]).run("discover");
    assert_eq!((run.status, run.stdout.as_str()), (0, "No source file was found.\n"));
}

#[test]
fn with_no_migrations_the_tables_are_a_schema_files_or_else_the_models() {
    let model = "model Order {\n  id Int @id\n  note String\n  @@map(\"sales\")\n}\n";
    let project = Project::new(&[("prisma/schema.prisma", model), ("src/app.js", APP)]);
    let report = project.json("discover");
    assert_eq!(each(&report["schema"]["tables"], "name"), ["sales"]);
    assert_eq!(report["schema"]["tables"][0]["certain"], false);
    project.write("db/schema.sql", ORDERS);
    project.write("src/db/orders.js", QUERIES);
    let report = project.json("discover");
    assert_eq!(each(&report["schema"]["tables"], "path"), ["db/schema.sql"]);
    assert_eq!(each(&report["paths"], "table"), ["orders"]);
}

#[test]
fn a_secret_is_the_first_risk_and_its_value_is_not_shown() {
    let (project, token) = (shop(), ["ghp", "R8kVt2Lq9ZxW4mNc7Yb3Hs6Jd1Fg5Pa0UeXo"].join("_"));
    project.write("src/keys.js", format!("\nexport const github = '{token}';\n"));
    let report = project.json("discover");
    let first = ["severity", "kind", "path", "line"].map(|key| &report["risks"][0][key]);
    assert_eq!(json!(first), json!(["high", "committed-secret", "src/keys.js", 2]));
    assert!(!report.to_string().contains(&token));
}

#[test]
fn a_breach_of_a_boundary_is_a_risk_that_the_page_tells_once() {
    let project = shop();
    let boundary = "[[boundaries]]\nfrom = [\"src/db/**\"]\ndeny = [\"src/app.js\"]\n";
    project.write("forewarn.toml", project.read("forewarn.toml") + boundary);
    let first = &project.json("discover")["risks"][0];
    assert_eq!([&first["kind"], &first["path"]], ["import-boundary", "src/db/orders.js"]);
    assert_eq!(project.run("discover").stdout.matches("may not import").count(), 1);
}

#[test]
fn a_rocket_route_whose_mount_is_not_followed_has_an_unknown_prefix() {
    let main = "use rocket::get;\n#[get(\"/sync\")]\nfn sync() {}\n\
        fn main() { rocket::build().mount(\"/api\", gathered()); }\n";
    let report = Project::new(&[("src/main.rs", main)]).json("discover");
    assert_eq!(each(&report["routes"], "route"), ["/…/sync"]);
}

/// Each table's name, columns, references and line.
fn outline(report: &serde_json::Value) -> serde_json::Value {
    let tables = report["schema"]["tables"].as_array().unwrap().iter();
    tables.map(|it| json!([it["name"], it["columns"], it["references"], it["line"]])).collect()
}

#[test]
fn the_dump_of_rails_stands_for_migrations_that_start_midway() {
    let dump = r#"ActiveRecord::Schema[7.1].define(version: 2) do
  create_table "users", force: :cascade do |t|
    t.string "email", default: "none"
    t.index ["email"], name: "by_email"
  end
  create_table "votes", id: false do |t|
    t.bigint "user_id"
  end
  add_foreign_key "votes", "users"
end
"#;
    let migration = "class AddEmail < ActiveRecord::Migration[7.1]\n  def change\n    \
        add_column :users, :email, :string\n  end\nend\n";
    let expected = json!([["users", ["id", "email"], [], 2], ["votes", ["user_id"], ["users"], 6]]);
    let project = Project::new(&[("db/schema.rb", dump)]);
    assert_eq!(outline(&project.json("discover")), expected);
    project.write("db/migrate/20240101000000_add_email.rb", migration);
    let report = project.json("discover");
    assert_eq!(outline(&report), expected);
    assert_eq!(each(&report["schema"]["histories"], "dir"), ["db/migrate"]);
}

#[test]
fn the_changelogs_of_liquibase_are_read_in_the_order_of_their_numbers() {
    let first = r#"<databaseChangeLog><changeSet id="1">
<createTable tableName="users"><column name="id"/><column name="mail"/><column name="age"/></createTable>
<createTable tableName="old"><column name="id"/></createTable>
<!-- <createTable tableName="never"/> -->
<rollback><dropTable tableName="users"/></rollback>
</changeSet></databaseChangeLog>"#;
    let second = r#"<databaseChangeLog><changeSet id="2">
<renameColumn tableName="users" oldColumnName="mail" newColumnName="email"/>
<dropColumn tableName="users" columnName="age"/><dropTable tableName="old"/>
<addColumn tableName="users"><column name="boss"><constraints references="users(id)"/></column></addColumn>
<createIndex tableName="users"><column name="lower(email)"/></createIndex>
</changeSet></databaseChangeLog>"#;
    let report = Project::new(&[("log/4.9.xml", first), ("log/4.10.xml", second)]).json("discover");
    assert_eq!(outline(&report), json!([["users", ["id", "email", "boss"], ["users"], 2]]));
    assert_eq!(report["schema"]["supposedFrom"], "liquibase");
}

#[test]
fn a_program_that_runs_its_own_statements_has_their_tables() {
    let setup = "// \"CREATE TABLE never (id int)\"\n\
        db.exec(`\n  CREATE TABLE orders (id int);\n  CREATE TABLE old (a json DEFAULT '{}');\n`);\n\
        db.exec('ALTER TABLE orders ADD COLUMN note text; DROP TABLE old');\n\
        db.exec(`CREATE TABLE part_${n} (id int)`);\n";
    let files = [("src/app.js", APP), ("src/db/orders.js", QUERIES), ("src/db/setup.js", setup)];
    let report = Project::new(&files).json("discover");
    assert_eq!(outline(&report), json!([["orders", ["id", "note"], [], 3]]));
    assert_eq!(each(&report["paths"], "table"), ["orders"]);
}

#[test]
fn the_main_group_of_dependencies_is_not_for_development() {
    let groups = "[dependency-groups]\nmain = [\n  \"Django==5.2\",\n]\ndev = [\"pytest==9.0\"]\n";
    let report = Project::new(&[("pyproject.toml", groups)]).json("discover");
    assert_eq!([0, 1].map(|it| &report["frameworks"][it]["dev"]), [false, true]);
}

#[test]
fn a_lock_file_counts_though_git_is_told_to_ignore_it() {
    let project = shop();
    project.write(".gitignore", "yarn.lock\n");
    project.write("yarn.lock", "express@^4.18.0:\n  version \"4.19.2\"\n");
    assert_eq!(each(&project.json("discover")["frameworks"], "version"), ["4.19.2"]);
}

#[test]
fn a_view_is_not_counted_as_a_table() {
    let project = Project::with_history(&[
        "CREATE TABLE sales (id bigint PRIMARY KEY);",
        "CREATE VIEW recent AS SELECT id FROM sales;",
    ]);
    let text = project.run("discover").stdout;
    assert_has(&text, "1 table, 1 view");
    assert_has(&text, "a view of 1 column");
}
