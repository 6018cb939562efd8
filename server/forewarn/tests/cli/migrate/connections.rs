//! Where the connection comes from.

use std::fs;

use serde_json::Value;

use super::{LOCAL, REMOTE};
use crate::project::{ORDERS, Project, Run, assert_has};

const COMPOSE: &str = "
x-db: &db
  image: postgres:17
services:
  cache: {image: redis, ports: ['6379:6379']}
  db:
    <<: *db
    environment: [POSTGRES_USER=app, POSTGRES_PASSWORD=hunter22, 'POSTGRES_DB=${NAME:-composed}']
    ports: ['127.0.0.1:5544:5432']
";

fn place(report: &Value) -> String {
    ["host", "database", "connectionSource"]
        .map(|key| report[key].as_str().unwrap_or("?"))
        .join(" ")
}

#[test]
fn the_places_are_tried_in_order_and_nothing_is_guessed() {
    let project = Project::golang(1);
    project.write("compose.yaml", COMPOSE);
    project.write("Makefile", "HOST = made\nDATABASE_URL ?= postgres://$(HOST)/shop\n");
    project.write(".env.example", format!("DATABASE_URL={LOCAL}"));
    let mut command = project.migrate_command("status");
    assert_has(
        &Run::of(command.env("DATABASE_URL", REMOTE)).stdout,
        "`db.invalid`, from DATABASE_URL in the environment",
    );
    let found = || place(&project.report("status", 0));
    assert_eq!(found(), "made shop DATABASE_URL in Makefile");
    project.write("Makefile", "");
    assert_eq!(found(), "localhost:5433 shop DATABASE_URL in .env");
    project.write(".env", "DB_HOST=parts\nDB_NAME=shop\nDB_PASSWORD=hunter22\n");
    assert_eq!(found(), "parts shop DB_HOST in .env");
    project.write(".env", "");
    project.calls();
    assert_eq!(found(), "localhost:5544 composed compose.yaml");
    assert_has(&project.calls()[0], " postgresql://app:hunter22@localhost:5544/composed?");

    project.write("compose.yaml", COMPOSE.replace("127.0.0.1:5544:", ""));
    let run = project.migrate("up");
    assert_eq!(run.status, 2);
    assert_has(&run.stderr, "found no connection");
    assert_has(&run.stderr, "(read: .env, Makefile, compose.yaml)");
    assert_eq!(project.calls(), [""; 0]);
}

#[test]
fn an_unreachable_database_and_a_missing_tool_get_plain_messages() {
    let project = Project::golang(1);
    project.stand_in("migrate", "echo 'error: dial tcp: connect: connection refused' >&2; exit 1");
    let run = project.migrate("up");
    assert_eq!(run.status, 2);
    assert_has(&run.stderr, "error: cannot reach `shop` on `localhost:5433`.");
    project.assert_only_asked_for_status();
    fs::remove_file(project.path("../programs/migrate")).unwrap();
    assert_has(&project.migrate("up").stderr, "`migrate` is not installed");
}

#[test]
fn a_tools_own_config_comes_first_and_code_that_cannot_be_read_is_not_taken_as_local() {
    let knex = ("migrations/1_a.js", "exports.up = (knex) => {}; exports.down = () => {};");
    let rails = ("db/migrate/1_a.rb", "class A < ActiveRecord::Migration[7.0]\nend");
    let drizzle = ("drizzle/0000_a.sql", ORDERS);
    let atlas = ("migrations/1_a.sql", ORDERS);
    let flyway = ("sql/V1__a.sql", ORDERS);
    let cases = [
        (
            knex,
            "knexfile.js",
            "module.exports = { production: { connection: 'postgres://p/p' },\n development: { // the usual\n connection: { host: process.env.H || 'h', database: 'd' } } }",
            "h d knexfile.js",
        ),
        (
            knex,
            "knexfile.js",
            "module.exports = { connection: process.env.DATABASE_URL }",
            "localhost:5433 shop DATABASE_URL in .env",
        ),
        (knex, "knexfile.js", "module.exports = { connection: load() }", "? ? knexfile.js"),
        (
            rails,
            "config/database.yml",
            "base: &base\n  url: <%= ENV.fetch('U') { 'postgres://h/d' } %>\ndevelopment:\n  <<: *base",
            "h d config/database.yml",
        ),
        (
            rails,
            "config/database.yml",
            "development:\n  host: h\n  database: d",
            "localhost:5433 shop DATABASE_URL in .env",
        ),
        (
            drizzle,
            "drizzle.config.ts",
            "const url = 'postgres://h/d';\nexport default { dbCredentials: { url } }",
            "h d drizzle.config.ts",
        ),
        (
            drizzle,
            "drizzle.config.ts",
            "export default { dbCredentials: { url: ci ? a : b } }",
            "? ? drizzle.config.ts",
        ),
        (
            atlas,
            "atlas.hcl",
            "env \"prod\" {\n url = \"postgres://p/p\"\n}\nenv \"local\" {\n exclude = [\"a\", \"b\"]\n url = \"postgres://h/d\"\n}",
            "h d atlas.hcl",
        ),
        (
            flyway,
            "flyway.toml",
            "[environments.p]\nurl = 'jdbc:postgresql://p/p'\n[environments.default]\nurl = 'jdbc:postgresql://h/d'",
            "h d flyway.toml",
        ),
    ];
    for (migration, name, config, expected) in cases {
        let project =
            Project::new(&[migration, (name, config), (".env", &format!("DATABASE_URL={LOCAL}"))]);
        ["knex", "node", "rails", "drizzle-kit", "atlas", "flyway"]
            .iter()
            .for_each(|it| project.stand_in(it, ""));
        assert_eq!(place(&project.report("status", 0)), expected, "{config}");
        let is_local = expected.starts_with("localhost");
        assert_eq!(project.report("up", i32::from(!is_local))["plan"]["assumed"], true);
    }
}

#[test]
fn of_several_histories_one_must_be_named() {
    let project = Project::golang(1);
    project.write("other/1_a.up.sql", ORDERS);
    assert_has(&project.migrate("status").stderr, "Answer with `--dir`");
    assert_eq!(project.calls(), [""; 0]);
    assert_eq!(project.report("status --dir db", 0)["dir"], "db");
}
