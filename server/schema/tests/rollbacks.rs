//! Reversals, differences and `incomplete-down`.
//!
//! Each of `tests/cases/rollbacks/*.sql` has a history, then `-- rows`, and then migrations that
//! each start with `-- case: NAME`. The end-to-end tests run the same on the real engines, where
//! `-- keeps: QUERY => VALUE` must hold after the rollback.

use forewarn_base::{Dialect, Direction, Kind, Target};
use forewarn_schema::Reversal;
use serde_json::json;

use crate::{History, data_files};

const USERS: &str = "CREATE TYPE mood AS ENUM ('sad', 'ok');
    CREATE TABLE users (id int PRIMARY KEY, email varchar(80) NOT NULL DEFAULT '', mood mood DEFAULT 'ok',
      seen timestamptz DEFAULT now(), CONSTRAINT sane CHECK (id IN (1, 2)));
    CREATE INDEX by_email ON users (email);
    CREATE VIEW ids AS SELECT id FROM users WHERE id > 1;";

fn after(dialect: Dialect, history: &str) -> History {
    let mut replayed = History::on(Target::newest(dialect));
    replayed.replay(history);
    replayed
}

fn reverse(history: &mut History, up: &str) -> Reversal {
    history.with_step(up, |catalog, step| catalog.reverse(step))
}

/// What the down is faulted for: failing, or else not restoring.
fn faults(history: &History, up: &str, down: &str) -> Vec<String> {
    let mut next = history.clone();
    next.replay(up);
    next.direction = Direction::Down;
    next.with_step(down, |after, step| {
        let replayed = after.clone().replay(step);
        let failures = replayed.findings().into_iter().filter(|it| it.kind == Kind::Fails);
        let findings = failures.chain(replayed.incomplete_down(step, &history.catalog, after));
        findings
            .map(|it| it.message.replace("the down does not restore the schema: ", ""))
            .collect()
    })
}

#[test]
fn each_case_is_reversed_wholly_and_its_down_draws_no_finding() {
    let mut wrong = Vec::new();
    for (file, text) in data_files("../../tests/cases/rollbacks", "sql") {
        let (dialect, mut cases) =
            (file.replace(".sql", "").parse().unwrap(), text.split("-- case: "));
        let mut history = after(dialect, cases.next().unwrap());
        for (name, up) in cases.map(|it| it.split_once('\n').unwrap()) {
            let reversal = reverse(&mut history, up);
            let down = reversal.script(Some(dialect), history.execution);
            let found = [faults(&history, up, &down), reversal.irreversible].concat();
            if !found.is_empty() || reversal.statements.is_empty() {
                wrong.push(format!("{file}, {name}: {found:?}\n{down}"));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn the_reverse_runs_backwards_and_says_what_cannot_come_back() {
    let up = "CREATE TABLE posts (id int); ALTER TABLE users DROP COLUMN email;
        ALTER TYPE mood ADD VALUE 'glad'; UPDATE users SET seen = 'epoch'; INSERT INTO posts VALUES (1);
        ALTER TABLE users RENAME TO \"People\";";
    let reversal = reverse(&mut after(Dialect::Postgres, USERS), up);
    let expected = "\
-- Data lost: the values of `users.email`.
-- No reverse: `UPDATE users SET seen = '…'` changes data.
-- No reverse: the value `glad` stays in `mood`, as PostgreSQL cannot drop one from an enum.

ALTER TABLE \"People\" RENAME TO users;
ALTER TABLE users ADD COLUMN email varchar(80) NOT NULL DEFAULT '';
CREATE INDEX by_email ON users (email);
DROP TABLE IF EXISTS posts;
";
    assert_eq!(reversal.script(Some(Dialect::Postgres), Default::default()), expected);
}

#[test]
fn what_no_migration_defines_is_not_guessed() {
    let mut history = after(Dialect::Postgres, "ALTER TABLE old ADD COLUMN first int;");
    let up = "ALTER TABLE old ADD COLUMN b int; ALTER TABLE old RENAME c TO d; ALTER TABLE old DROP COLUMN e;
        DROP INDEX unseen; ALTER TABLE other RENAME TO another; DROP TABLE third;";
    let reversal = reverse(&mut history, up);
    let statements = [
        "ALTER TABLE another RENAME TO other;",
        "ALTER TABLE old RENAME COLUMN d TO c;",
        "ALTER TABLE old DROP COLUMN IF EXISTS b;",
    ];
    assert_eq!(reversal.statements, statements);
    assert_eq!(reversal.irreversible.len(), 3, "{reversal:#?}");
}

#[test]
fn a_sqlite_rebuild_that_would_delete_children_is_left_out_inside_a_transaction() {
    let tables = "CREATE TABLE a (id INTEGER PRIMARY KEY, n INT NOT NULL);
        CREATE TABLE b (a REFERENCES a ON DELETE CASCADE);";
    let (mut history, up) = (after(Dialect::Sqlite, tables), "ALTER TABLE a DROP COLUMN n;");
    history.execution.wrapped = true;
    let free = reverse(&mut history, up);
    assert!(free.needs_no_transaction);
    assert_eq!(free.statements[..2], ["PRAGMA foreign_keys = OFF;", "BEGIN;"]);
    let bound = history.with_step(up, |catalog, step| catalog.reverse_in_transaction(step));
    assert!(bound.statements.is_empty() && bound.irreversible[0].contains("foreign keys off"));
}

#[test]
fn a_rename_is_one_difference_whatever_uses_the_name() {
    let before = after(Dialect::Postgres, USERS);
    let mut next = before.clone();
    next.replay("ALTER TABLE users RENAME id TO key; ALTER TABLE users ALTER email TYPE text;");
    let expected = json!([
        {"change": "renamed", "object": "column", "table": "users", "name": "key", "before": "id",
         "after": "key", "message": "column `users.id` is renamed to `key`"},
        {"change": "changed", "object": "column", "table": "users", "name": "email", "property": "type",
         "before": "varchar(80)", "after": "text",
         "message": "column `users.email` changes its type from `varchar(80)` to `text`"},
    ]);
    assert_eq!(json!(before.catalog.differences(&next.catalog)), expected);
}

const DROP_EMAIL: &str = "ALTER TABLE users DROP COLUMN email;";
const ADD: &str = "ALTER TABLE users ADD a int, ADD b int;";
const REPLACE: &str =
    "CREATE OR REPLACE VIEW ids AS SELECT id FROM users; ALTER TABLE users ADD a int;";
const DROP_A: &str = "ALTER TABLE users DROP a;";

#[test]
fn an_incomplete_down_is_told_by_its_differences() {
    let history = after(Dialect::Postgres, USERS);
    for (up, down, told) in [
        (ADD, DROP_A, "column `users.b` is left behind"),
        (
            DROP_EMAIL,
            "ALTER TABLE users ADD email text;",
            "the type of column `users.email` is `text` instead of `varchar(80)`; \
             column `users.email` is nullable instead of NOT NULL; \
             the default of column `users.email` is none instead of `''`; \
             index `by_email` on `users` is missing",
        ),
        (
            "DROP INDEX by_email;",
            "CREATE INDEX i ON users (email);",
            "index `by_email` on `users` is named `i`",
        ),
        (
            REPLACE,
            DROP_A,
            "the definition of view `ids` is `SELECT id FROM users` instead of `SELECT id FROM users WHERE id > 1`",
        ),
        (
            "DROP VIEW ids;",
            "CREATE VIEW ids AS SELECT email FROM users;",
            "view `ids` lacks column `id` and has column `email` besides",
        ),
        ("CREATE TYPE t AS ENUM (); ALTER TABLE users ADD a t;", DROP_A, "enum `t` is left behind"),
    ] {
        assert_eq!(faults(&history, up, down), [told]);
    }
}

#[test]
fn a_down_that_differs_only_in_what_cannot_matter_or_be_known_is_not_faulted() {
    let history = after(Dialect::Postgres, USERS);
    for (up, down) in [
        (
            DROP_EMAIL,
            "ALTER TABLE users ADD email character varying(80) DEFAULT ''::varchar NOT NULL;
            CREATE INDEX by_email ON public.users USING btree (\"email\" ASC);",
        ),
        (
            "ALTER TABLE users DROP seen;",
            "ALTER TABLE users ADD seen timestamptz(6) DEFAULT CURRENT_TIMESTAMP;",
        ),
        (
            "ALTER TABLE users DROP CONSTRAINT sane;",
            "ALTER TABLE users ADD CONSTRAINT sane CHECK (id = ANY (ARRAY[1, 2]));",
        ),
        ("DROP VIEW ids;", "CREATE VIEW ids AS SELECT users.id FROM users WHERE (users.id > 1);"),
        (
            "ALTER TYPE mood ADD VALUE 'glad'; CREATE EXTENSION citext; ALTER TABLE users ADD a int;",
            DROP_A,
        ),
        (ADD, "-- Nothing.\n"),
        (ADD, "SELECT 1;"),
        (ADD, "DO $$ BEGIN RAISE EXCEPTION 'no'; END $$;"),
        (ADD, "-- This can't be undone in full.\nALTER TABLE users DROP a;"),
        (ADD, "DO $$ BEGIN EXECUTE format('ALTER TABLE users DROP %I', 'a'); END $$;"),
    ] {
        assert_eq!(faults(&history, up, down), [""; 0], "{down}");
    }
    let midway =
        after(Dialect::Postgres, "CREATE TABLE a (b int CONSTRAINT k REFERENCES unseen (id));");
    let (up, down) = (
        "ALTER TABLE a DROP CONSTRAINT k;",
        "ALTER TABLE a ADD CONSTRAINT k FOREIGN KEY (b) REFERENCES unseen;",
    );
    assert_eq!(faults(&midway, up, down), [""; 0]);
    let renamed =
        after(Dialect::Postgres, &format!("{USERS} ALTER TYPE mood RENAME VALUE 'ok' TO 'fine';"));
    let (up, down) =
        ("ALTER TABLE users DROP mood;", "ALTER TABLE users ADD mood mood DEFAULT 'fine';");
    assert_eq!(faults(&renamed, up, down), [""; 0]);
}

#[test]
fn a_changed_comment_is_restored_among_many() {
    let table = |at| format!("CREATE TABLE t{at} (id int); COMMENT ON TABLE t{at} IS 'old';");
    let mut history = after(Dialect::Postgres, &(0..150).map(table).collect::<String>());
    for at in 0..150 {
        let reversal = reverse(&mut history, &format!("COMMENT ON TABLE t{at} IS 'new';"));
        let down = reversal.script(Some(Dialect::Postgres), history.execution);
        assert_eq!(down.trim(), format!("COMMENT ON TABLE t{at} IS 'old';"));
    }
}
