//! `check` follows a migration into the code.

use serde_json::Value;

use crate::project::{Project, assert_has, each};

const CREATE: &str = "CREATE TABLE users (id bigint PRIMARY KEY, email text, age int, nick text);\n\
                      CREATE TABLE shops (id bigint PRIMARY KEY, email text);";
const CODE: &str = "# users.email\n\
                    ONE = 'SELECT u.email, age FROM users u WHERE id = %s'\n\
                    TWO = 'SELECT email FROM shops'\n\
                    ADD = 'INSERT INTO users (id, age) VALUES (%s, %s)'\n";

pub fn project(change: &str) -> Project {
    let project = Project::new(&[
        ("forewarn.toml", "[[migrations]]\ndir = \"migrations\"\ndialect = \"postgresql\"\n"),
        ("migrations/0001_users.sql", CREATE),
        ("app/db.py", CODE),
    ]);
    project.commit();
    project.write("migrations/0002_change.sql", change);
    project
}

fn finding<'a>(report: &'a Value, rule: &str) -> &'a Value {
    let all = report["findings"].as_array().unwrap();
    all.iter().find(|it| it["rule"] == rule).unwrap_or_else(|| panic!("no {rule} in {report:#}"))
}

fn lines_in_code(finding: &Value) -> Vec<u64> {
    let related = finding["related"].as_array().unwrap().iter();
    related.filter(|it| it["path"] == "app/db.py").map(|it| it["line"].as_u64().unwrap()).collect()
}

#[test]
fn each_kind_of_change_lists_the_code_that_it_concerns() {
    for (change, rule, lines, is_stale) in [
        ("ALTER TABLE users RENAME email TO mail;", "rename", &[2][..], true),
        ("ALTER TABLE users DROP email;", "drop-column", &[2], true),
        ("ALTER TABLE users RENAME TO people;", "rename", &[2, 4], true),
        (
            "ALTER TABLE users RENAME TO people; ALTER TABLE people DROP email;",
            "drop-column",
            &[2],
            true,
        ),
        ("DROP TABLE shops;", "drop-table", &[3], true),
        ("ALTER TABLE users ALTER age TYPE bigint;", "table-rewrite", &[2, 4], false),
        ("ALTER TABLE users ADD plan text NOT NULL;", "rows-refused", &[4], true),
        ("ALTER TABLE users ALTER nick SET NOT NULL;", "stored-values", &[4], true),
    ] {
        let report = project(change).json("check");
        assert_eq!(lines_in_code(finding(&report, rule)), lines, "{change}");
        assert_eq!(
            each(&report["findings"], "rule").contains(&"stale-query"),
            is_stale,
            "{change}"
        );
    }
}

#[test]
fn the_stale_query_points_at_the_name_and_back_at_the_migration() {
    let project = project("ALTER TABLE users RENAME email TO mail;");
    let report = project.json("check");
    let stale = finding(&report, "stale-query");
    assert_eq!(
        (&stale["path"], &stale["line"], &stale["column"]),
        (&"app/db.py".into(), &2.into(), &17.into())
    );
    assert_eq!(stale["related"][0]["path"], "migrations/0002_change.sql");

    project.write("app/db.py", CODE.replace("# users.email", "# forewarn-ignore stale-query: old"));
    assert_eq!(each(&project.json("check")["findings"], "rule"), ["rename"]);
}

#[test]
fn an_unused_name_is_a_risk_to_deployed_code_alone() {
    let project = project("ALTER TABLE users RENAME nick TO alias;");
    let help = |project: &Project| finding(&project.json("check"), "rename")["help"].to_string();
    assert_has(&help(&project), "only already deployed code is at risk");
    project.write("app/more.py", "import peewee\n");
    assert_has(&help(&project), "queries with peewee is not read");
    project.write("app/Users.php", "<?php query('SELECT nick FROM users');");
    assert_has(&finding(&project.json("check"), "rename")["related"].to_string(), "Users.php");
}

#[test]
fn a_name_that_comes_back_or_is_another_databases_is_not_stale() {
    let project = project("ALTER TABLE users DROP email;");
    project.write("migrations/0003_back.sql", "ALTER TABLE users ADD email text;");
    assert_eq!(each(&project.json("check")["findings"], "rule"), ["drop-column"]);

    let project = self::project("ALTER TABLE users DROP email;");
    project.write("app/migrations/0001_own.up.sql", "CREATE TABLE users (id serial, email text);");
    assert_eq!(each(&project.json("check")["findings"], "rule"), ["drop-column"]);
}

#[test]
fn an_old_migration_is_not_held_against_the_code_unless_it_is_named() {
    let project = project("ALTER TABLE users DROP email;");
    project.write("migrations/0003_later.sql", "CREATE TABLE later (id int);");
    project.commit();
    assert_eq!(each(&project.json("check --all")["findings"], "rule"), ["drop-column"]);
    let named = project.json("check migrations/0002_change.sql");
    assert_eq!(each(&named["findings"], "rule"), ["drop-column", "stale-query"]);
}

#[test]
fn a_column_is_followed_through_later_renames() {
    let project = project("ALTER TABLE users RENAME email TO m;");
    project.write(
        "migrations/0003_more.sql",
        "ALTER TABLE users RENAME m TO mail; ALTER TABLE users RENAME TO people;",
    );
    project.write("app/db.py", "Q = 'SELECT email FROM people'");
    assert_eq!(finding(&project.json("check"), "stale-query")["help"], "use `mail`");
}

#[test]
fn an_example_with_a_manifest_keeps_its_tables_to_itself() {
    let project = Project::new(&[
        ("app/db.py", CODE),
        ("examples/blog/app.py", CODE),
        ("examples/blog/migrations/0001_users.sql", CREATE),
    ]);
    project.commit();
    project.write("examples/blog/migrations/0002_change.sql", "ALTER TABLE users DROP email;");
    let stale = |command| project.json(command).to_string().contains("app/db.py");
    assert!(stale("check"));
    project.write("examples/blog/requirements.txt", "psycopg\n");
    assert!(!stale("check") && !stale("review"));
    assert_has(&project.json("check").to_string(), "examples/blog/app.py");
}
