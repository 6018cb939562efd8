//! `propose`: what it answers, what it rejects, and when it writes.

use serde_json::{Value, json};

use crate::project::{Project, assert_has, each};

const USERS: &str = "CREATE TABLE users (\n  id bigserial PRIMARY KEY,\n  email varchar(200),\n  \
                     created_at timestamptz NOT NULL DEFAULT now()\n);\n\
                     CREATE INDEX index_users_on_email ON users (email);\n";

fn send(project: &Project, operations: Value, flags: &str) -> (i32, Value) {
    project.write("batch.json", json!({"version": 1, "operations": operations}).to_string());
    let run = project.run(format!("propose batch.json --format json {flags}").trim_end());
    (run.status, serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{}", run.stderr)))
}

/// Each error as its code, its path and any nearest name.
fn errors(project: &Project, operations: Value) -> Vec<String> {
    let (status, answer) = send(project, operations, "--write");
    assert_eq!((status, &answer["status"]), (1, &json!("rejected")), "{answer}");
    let spell = |it: &Value| {
        let parts = ["code", "path", "nearest", "rule"].map(|key| it[key].as_str());
        parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
    };
    answer["errors"].as_array().unwrap().iter().map(spell).collect()
}

fn up(project: &Project, operations: Value) -> String {
    let (status, answer) = send(project, operations, "");
    assert_eq!(status, 0, "{answer}");
    each(&answer["migrations"], "up").concat()
}

fn add(column: Value) -> Value {
    json!([{"op": "addColumn", "table": "users", "column": column}])
}

fn nick() -> Value {
    add(json!({"name": "nick", "type": "string"}))
}

#[test]
fn nothing_is_written_without_the_flag_or_this_plans_token() {
    let project = Project::with_history(&[USERS]);
    let (status, answer) = send(&project, nick(), "");
    assert_eq!((status, &answer["status"]), (0, &json!("proposed")));
    assert_eq!(each(&answer["diff"], "message"), ["column `users.nick` is added"]);
    assert_has(answer["migrations"][0]["down"].as_str().unwrap(), "DROP COLUMN IF EXISTS nick");
    let confirm = format!("--confirm {}", answer["token"].as_str().unwrap());
    let other = add(json!({"name": "nick", "type": "integer"}));
    assert_eq!(send(&project, other, &confirm).0, 1);
    assert_eq!(project.list("db"), ["1.sql"]);

    assert_eq!(send(&project, nick(), &confirm).1["status"], "written");
    let file = &answer["files"][0];
    assert_eq!(project.read(file["path"].as_str().unwrap()), file["text"]);
    assert_eq!(errors(&project, nick()), ["duplicate-name $.operations[0].column.name"]);
}

#[test]
fn a_batch_comes_from_a_pipe_too() {
    let project = Project::with_history(&[USERS]);
    project.write("batch.json", json!({"version": 1, "operations": nick()}).to_string());
    let input = std::fs::File::open(project.path("batch.json")).unwrap();
    let run = crate::project::Run::of(project.forewarn("propose - --write").stdin(input));
    assert_has(&run.stdout, "Wrote 1 migration");
    assert_has(&project.read("db/2_add_nick_to_users.sql"), "ADD COLUMN nick varchar(200);");
    assert_has(&project.error("propose absent.json"), "cannot read `absent.json`");
}

#[test]
fn every_mistake_is_told_at_once_and_only_once() {
    let project = Project::with_history(&[USERS]);
    let operations = json!([
        {"op": "addColum", "table": "users"},
        {"op": "createTable", "table": "tags", "colums": [], "timestamps": "yes"},
        {"op": "addIndex", "table": "tags", "columns": ["id"]},
        {"op": "addIndex", "table": "users", "columns": ["emial", "createdAt"]},
        {"op": "dropTable", "table": "user"},
        {"op": "addColumn", "table": "users", "column": {"name": "", "type": "strng"}},
        {"op": "dropColumn", "table": "users", "column": "email",
         "accept": [{"rule": "drop-colum", "reason": "a\nDROP TABLE users"}]},
        {"op": "seedRows", "table": "users", "rows": [{"id": "x", "no such": 1}]},
        {"op": "addForeignKey", "table": "users", "references": {"table": "users", "onDelete": "CASCADE"}},
    ]);
    let expected = [
        "unknown-operation $.operations[0].op addColumn",
        "unknown-field $.operations[1].colums columns",
        "wrong-type $.operations[1].timestamps",
        "unknown-column $.operations[3].columns[0] email",
        "unknown-column $.operations[3].columns[1] created_at",
        "unknown-table $.operations[4].table users",
        "invalid-name $.operations[5].column.name",
        "invalid-type $.operations[5].column.type string",
        "unknown-rule $.operations[6].accept[0].rule drop-column",
        "invalid-value $.operations[6].accept[0].reason",
        "finding $.operations[6] drop-column",
        "invalid-value $.operations[7].rows[0].id",
        "unknown-column $.operations[7].rows[0][\"no such\"]",
        "invalid-value $.operations[8].references.onDelete cascade",
        "missing-field $.operations[8].columns",
    ];
    assert_eq!(errors(&project, operations), expected);
    assert_eq!(project.list("db"), ["1.sql"]);
}

#[test]
fn the_envelope_and_the_sizes_are_checked() {
    let project = Project::with_history(&[USERS]);
    let many = json!({"version": 1, "operations": vec![&nick()[0]; 101]}).to_string();
    for (text, code, path) in [
        ("{", "invalid-json", "$"),
        (&"[".repeat(5000), "invalid-json", "$"),
        ("[]", "wrong-type", "$"),
        (r#"{"version": 2}"#, "unsupported-version", "$.version"),
        (r#"{"version": 1, "operations": []}"#, "invalid-value", "$.operations"),
        (&many, "too-large", "$.operations"),
        (&" ".repeat((1 << 20) + 1), "too-large", "$"),
    ] {
        project.write("batch.json", text);
        let answer = project.json("propose batch.json");
        assert_eq!(
            (each(&answer["errors"], "code"), each(&answer["errors"], "path")),
            (vec![code], vec![path])
        );
    }
    assert_eq!(project.json("propose --json-schema")["required"], json!(["version", "operations"]));
}

#[test]
fn no_field_lets_other_sql_in() {
    let project = Project::with_history(&[USERS]);
    let attempts = [
        "1; DROP TABLE users",
        "1), DROP COLUMN email, ADD CHECK (true",
        "1, DROP COLUMN email",
        "1 -- ",
        "1 /* ",
        "'1",
        "$$;$$",
        "E'\\'' || '",
        "1\n+1",
        "(SELECT 1)",
    ];
    for text in attempts {
        let column = add(json!({"name": "a", "type": "text", "defaultExpression": text}));
        let expected = ["invalid-expression $.operations[0].column.defaultExpression"];
        assert_eq!(errors(&project, column), expected, "{text}");
    }
    for text in
        ["text; DROP TABLE users", "text, DROP COLUMN email", "text NOT NULL", "string(1) UNIQUE"]
    {
        let column = add(json!({"name": "a", "type": text}));
        assert_eq!(
            errors(&project, column),
            ["invalid-type $.operations[0].column.type"],
            "{text}"
        );
    }
    for name in ["a\n-- migrate:down", "a--> statement-breakpoint", "${a}", &"a".repeat(64)] {
        let column = add(json!({"name": name, "type": "text"}));
        assert_eq!(
            errors(&project, column),
            ["invalid-name $.operations[0].column.name"],
            "{name}"
        );
    }
}

#[test]
fn a_finding_is_accepted_by_rule_and_reason_unless_the_engine_refuses() {
    let view = "CREATE VIEW ages AS SELECT created_at FROM users;\nDROP TABLE IF EXISTS old;";
    let project = Project::with_history(&[USERS, view]);
    let drop = |column: &str, rule: &str| {
        let accept = json!([{"rule": rule, "reason": "unused since 4.2"}]);
        json!([{"op": "dropColumn", "table": "users", "column": column, "accept": accept}])
    };
    assert_eq!(errors(&project, drop("email", "rename")), ["finding $.operations[0] drop-column"]);
    let refused = errors(&project, drop("created_at", "dependent-object"));
    assert_eq!(refused, ["finding $.operations[0] dependent-object"]);
    assert_eq!(send(&project, drop("email", "drop-column"), "--write").0, 0);
    let text = project.read("db/3_drop_email_from_users.sql");
    assert_has(&text, "-- forewarn-ignore drop-column: unused since 4.2\nALTER TABLE users DROP");
    assert_eq!(project.json("check db/3_drop_email_from_users.sql")["findings"], json!([]));
}

#[test]
fn new_tables_follow_the_old_ones_and_say_why() {
    let posts = json!([{"op": "createTable", "table": "posts", "columns": [
        {"name": "title", "type": "string"}, {"name": "user_id", "references": {"table": "users"}}]}]);
    let project = Project::with_history(&[USERS]);
    let (_, answer) = send(&project, posts.clone(), "");
    let expected = "CREATE TABLE posts (\n  id bigserial NOT NULL PRIMARY KEY,\n  title varchar(200),\n  \
        user_id bigint,\n  created_at timestamptz NOT NULL DEFAULT now(),\n  \
        CONSTRAINT posts_user_id_fkey FOREIGN KEY (user_id) REFERENCES users (id)\n);\n\
        CREATE INDEX index_posts_on_user_id ON posts (user_id);\n";
    assert_eq!(answer["migrations"][0]["up"], expected);
    let key = json!({"topic": "key", "habit": "`id bigint`, a serial", "count": 1, "of": 1, "path": "db/1.sql", "line": 2});
    assert_eq!(answer["conventions"][0], key);

    let lower = "create table \"users\" (\"id\" uuid primary key default gen_random_uuid());";
    let sql = up(&Project::with_history(&[lower]), posts.clone());
    assert_has(
        &sql,
        "create table \"posts\" (\n  \"id\" uuid not null default gen_random_uuid() primary",
    );

    let mysql = "CREATE TABLE `users` (`id` bigint unsigned AUTO_INCREMENT PRIMARY KEY) \
                 ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;";
    let project = Project::new(&[("migrations/1_a.up.sql", mysql)]);
    let sql = up(&project, posts);
    assert_has(&sql, "`user_id` bigint unsigned,");
    assert_has(&sql, ") ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin;");
}

#[test]
fn every_tool_gets_the_safe_form_in_files_that_pass_check() {
    let create = json!([{"op": "createTable", "table": "users", "columns": [{"name": "boss", "type": "bigint"}]}]);
    let link = json!([{"op": "addForeignKey", "table": "users", "columns": ["boss"], "references": {"table": "users"},
        "accept": [{"rule": "stored-values", "reason": "checked"}]}]);
    let tools = "golang-migrate dbmate goose flyway sqlx diesel prisma supabase atlas plain alembic rails knex";
    for tool in tools.split(' ') {
        let project = Project::new(&[("package.json", "{}")]);
        let target = format!("--tool {tool} --dialect postgresql");
        let flags = format!("--write {target}");
        let dir = send(&project, create.clone(), &flags).1["dir"].as_str().unwrap().to_owned();
        let (_, answer) = send(&project, link.clone(), &flags);
        assert_eq!(answer["status"], "written", "{tool}: {answer}");
        let ups = each(&answer["migrations"], "up");
        for (up, part) in ups.iter().zip(["NOT VALID", "VALIDATE", "CONCURRENTLY"]) {
            assert_has(up, part);
        }
        assert_eq!(ups.len(), 3, "{tool}");
        assert_eq!(
            project.json(&format!("check {dir} --all {target}"))["findings"],
            json!([]),
            "{tool}"
        );
    }
}

#[test]
fn the_model_that_must_change_is_named_with_its_file() {
    let sql = "CREATE TABLE users (id bigint PRIMARY KEY);";
    let prisma = "datasource db {\n  provider = \"postgresql\"\n}\nmodel Person {\n  id Int @id\n  @@map(\"users\")\n}\n";
    let drizzle = "import { pgTable } from 'drizzle-orm/pg-core';\nexport const people = pgTable(\n  'users', {});\n";
    let journal =
        r#"{"dialect": "postgresql", "entries": [{"idx": 0, "when": 1, "tag": "0000_a"}]}"#;
    let revision = format!(
        "from alembic import op\nrevision = 'a'\ndown_revision = None\ndef upgrade():\n    op.execute('{sql}')\ndef downgrade():\n    op.execute('DROP TABLE users')\n"
    );
    let alchemy = "import sqlalchemy\nclass Person(Base):\n    __tablename__ = 'users'\n";
    let migration = format!(
        "from django.db import migrations\nclass Migration(migrations.Migration):\n    operations = [migrations.RunSQL('{sql}')]\n"
    );
    let django = "from django.db import models\n\nclass Person(models.Model):\n    class Meta:\n        db_table = 'users'\n";
    let cases: [(&[_], u64, &str); 4] = [
        (
            &[("prisma/schema.prisma", prisma), ("prisma/migrations/1_a/migration.sql", sql)],
            4,
            "model `Person`",
        ),
        (
            &[
                ("src/db.ts", drizzle),
                ("drizzle/0000_a.sql", sql),
                ("drizzle/meta/_journal.json", journal),
            ],
            2,
            "table `people`",
        ),
        (
            &[("app/models.py", alchemy), ("alembic/versions/a_a.py", &revision)],
            2,
            "model `Person`",
        ),
        (
            &[
                ("shop/models.py", django),
                ("shop/migrations/0001_a.py", &migration),
                ("manage.py", ""),
            ],
            3,
            "model `Person`",
        ),
    ];
    for (files, line, model) in cases {
        let (_, answer) = send(&Project::new(files), nick(), "--dialect postgresql");
        let change = &answer["modelChanges"][0];
        assert_eq!(
            (&change["path"], &change["line"]),
            (&json!(files[0].0), &json!(line)),
            "{answer}"
        );
        assert_has(change["message"].as_str().unwrap(), &format!("In {model}, add the"));
    }
    assert_eq!(send(&Project::with_history(&[USERS]), nick(), "").1["modelChanges"], json!([]));
}
