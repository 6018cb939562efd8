//! `tests/e2e/tools/test_knex.py` holds this SQL against the real tool.

use forewarn_base::Direction::{Down, Up};
use forewarn_base::Kind;

use super::{Outcome, replay};

const FIRST: &str = "exports.up = (knex) => knex.schema.createTable('users', (t) => {
  t.increments(); t.string('email').notNullable().unique(); t.integer('age');
}).createTable('posts', (t) => t.integer('user_id').unsigned().references('users.id').onDelete('CASCADE'));
exports.down = (knex) => knex.schema.dropTable('posts').dropTable('users');";

fn second(dialect: &str, name: &str, code: &str, others: &[(&str, &str)]) -> Outcome {
    let path = format!("migrations/{name}");
    replay(dialect, &[&[("migrations/1_a.js", FIRST), (&path, code)], others].concat(), Up)
}

fn migration(body: &str) -> String {
    format!("exports.up = async (knex) => {{ {body} }};\nexports.down = async () => {{}};")
}

fn up(dialect: &str, body: &str) -> Outcome {
    second(dialect, "2_b.js", &migration(body), &[])
}

fn alter(dialect: &str, body: &str) -> Outcome {
    up(dialect, &format!("await knex.schema.alterTable('users', (t) => {{ {body} }})"))
}

const DROP: &str = r#"DROP TABLE "posts""#;

#[test]
fn every_style_of_export_is_found() {
    let run = "(knex) => knex.schema.dropTable('posts')";
    let method = "async up(knex) { await knex.schema.dropTable('posts') }";
    for (name, code) in [
        ("2_b.js", format!("module.exports.up = {run}")),
        ("2_b.js", format!("const up = {run}; module.exports = {{ up }}")),
        ("2_b.js", format!("module.exports = {{ {method} }}")),
        ("2_b.js", format!("export const up = {run}")),
        ("2_b.js", format!("const a = {run}; export {{ a as up }}")),
        ("2_b.js", format!("export default {{ {method} }}")),
        ("2_b.ts", "export function up({ schema }: Knex): Promise<void> { return schema.dropTable('posts') }".into()),
    ] {
        assert_eq!(second("postgresql", name, &code, &[]).sql, DROP, "{code}");
    }
}

#[test]
fn a_builder_runs_once_something_waits_for_it() {
    let drop = "knex.schema.dropTable('posts')";
    for body in [
        format!("const it = {drop}; await it"),
        format!("{drop}.then(() => {{}})"),
        format!("return Promise.resolve().then(() => {drop})"),
        format!("await Promise.all([{drop}.then(() => 1)])"),
        format!("[1].forEach(async () => {drop})"),
        format!("return [1].reduce((all) => all.then(() => {drop}), Promise.resolve())"),
        format!("return Promise.each([1], () => {drop})"),
        format!("return new Promise((resolve) => {drop}.then(resolve))"),
        "await knex.transaction((trx) => trx.schema.dropTable('posts'))".to_owned(),
    ] {
        assert_eq!(up("postgresql", &body).sql, DROP, "{body}");
    }
    for body in [drop.to_owned(), format!("return [{drop}]"), format!("[1].forEach(() => {drop})")]
    {
        let outcome = up("postgresql", &body);
        assert_eq!(outcome.marks, [format!("not-modelled: {drop}")]);
        assert!(outcome.after.table_outline("posts").unwrap().is_certain);
    }
}

#[test]
fn builders_in_one_promise_take_turns() {
    let child = "knex.schema.createTable('b', (t) => t.integer('a').references('a.id'))";
    let parent = "knex.schema.createTable('a', (t) => t.increments())";
    let together =
        up("postgresql", &format!("await Promise.all([{child}.then(() => {{}}), {parent}])"));
    assert_eq!(together.marks, [""; 0]);
    let apart = up("postgresql", &format!("await {child}; await {parent}"));
    assert!(apart.findings[0].message.contains("table `a` does not exist"));
}

#[test]
fn columns_come_before_the_rest_whatever_the_order() {
    assert_eq!(
        alter(
            "mysql",
            "t.dropColumn('age'); t.index(['aB', 'email']); t.text('email').alter(); t.bigint('aB')"
        )
        .sql,
        "ALTER TABLE `users` ADD COLUMN `aB` bigint\nALTER TABLE `users` MODIFY `email` text\n\
         ALTER TABLE `users` DROP COLUMN `age`\n\
         ALTER TABLE `users` ADD INDEX `users_ab_email_index` (`aB`, `email`)"
    );
}

#[test]
fn findings_sit_on_the_call_that_causes_them() {
    assert_eq!(
        alter(
            "postgresql",
            "t.text('a'); t.text('b').notNullable(); t.dropColumn('age').index('email')"
        )
        .marks,
        [
            "rows-refused: t.text('b').notNullable()",
            "drop-column: t.dropColumn('age')",
            "blocking-index: index('email')"
        ]
    );
    let raw = up("postgresql", "const t = 'users'; await knex.raw(`ALTER TABLE ${t} DROP nope`)");
    assert_eq!(raw.marks, ["unknown-object: nope"]);
}

#[test]
fn alter_resets_what_it_is_not_told() {
    let nullable = alter("postgresql", "t.string('email', 300).alter()");
    assert!(!nullable.after.table_outline("users").unwrap().column("email").unwrap().not_null);
    let again = alter("postgresql", "t.string('email', 300).notNullable().alter()");
    assert_eq!(
        again.findings.iter().map(|it| it.rule).collect::<Vec<_>>(),
        ["blocking-constraint"]
    );
    assert!(again.findings[0].help.as_ref().unwrap().contains("alterNullable: false"));
    assert_eq!(
        alter("postgresql", "t.string('email', 300).alter({ alterNullable: false })").marks,
        [""; 0]
    );
}

#[test]
fn bindings_are_filled_in() {
    let sql = |call: &str| up("postgresql", &format!("await knex.raw({call})")).sql;
    assert_eq!(
        sql(r#"'UPDATE ?? SET age = ?, email = ?', ['public.users', 1, "'"]"#),
        r#"UPDATE "public"."users" SET age = 1, email = ''''"#
    );
    assert_eq!(
        sql("'SELECT :c:::text, :v::int FROM users', { c: 'age', v: 2 }"),
        r#"SELECT "age"::text, 2::int FROM users"#
    );
    assert_eq!(sql(r#""SELECT '{}'::jsonb \\? 'a'""#), "SELECT '{}'::jsonb ? 'a'");
}

#[test]
fn guards_and_branches_are_decided_where_they_can_be() {
    let drop = "await knex.schema.dropTable('posts')";
    for (body, runs) in [
        (format!("if (await knex.schema.hasColumn('users', 'age')) {drop}"), true),
        (format!("if (await knex.schema.hasTable('nope')) {drop}"), false),
        (format!("if (knex.client.config.client === 'postgresql') {drop}"), true),
        (format!("if (knex.client.dialect === 'mysql') {drop}"), false),
        (
            format!(
                "switch (knex.client.driverName) {{ case 'pg': case 'x': {drop}; break; default: throw 1 }}"
            ),
            true,
        ),
        (format!("for (const it of [1, 2].filter((it) => it > 1)) {drop}"), true),
        (format!("for (let i = 1; i <= 1; i++) {drop}"), true),
    ] {
        assert_eq!(up("postgresql", &body).sql, if runs { DROP } else { "" }, "{body}");
    }
    let unsure = up("postgresql", "if (process.env.X) await knex.schema.dropTable('nope')");
    assert!(unsure.findings.iter().all(|it| it.kind != Kind::Fails), "{:?}", unsure.marks);
}

#[test]
fn what_is_not_known_makes_only_its_table_uncertain() {
    let certain = |it: &Outcome| {
        ["users", "posts"].map(|name| it.after.table_outline(name).unwrap().is_certain)
    };
    for body in [
        "t.string(name())",
        "audit(t)",
        "t.text('a').notNullable().defaultTo(now())",
        "if (x) t.text('a')",
    ] {
        let outcome = alter("postgresql", body);
        assert_eq!(certain(&outcome), [false, true], "{body}");
        assert!(outcome.findings.iter().all(|it| it.rule == "not-modelled"), "{body}");
    }
    assert_eq!(certain(&up("postgresql", "await require('other').run(knex)")), [false, false]);
    let rows = up(
        "postgresql",
        "for (const it of await knex('users')) await knex('posts').where(it).del()",
    );
    assert_eq!((certain(&rows), rows.marks.len()), ([true, true], 0));
    assert_eq!(
        up("postgresql", "await knex('posts').del()").marks,
        ["delete-all: knex('posts').del()"]
    );
}

#[test]
fn relative_imports_are_followed_and_answer_at_their_call() {
    let files = [
        ("lib/index.ts", "export * from './names';\nexport * from './drop.js';"),
        ("lib/names.ts", "export enum Table { Posts = 'posts' }"),
        ("lib/drop.ts", "export const drop = (db, name) => db.raw(`DROP TABLE ${name}`);"),
    ];
    let code = "import { Table, drop } from '../lib';\nexport async function up(knex) { await drop(knex, Table.Posts) }";
    assert_eq!(
        second("postgresql", "2_b.ts", code, &files).marks,
        ["drop-table: drop(knex, Table.Posts)"]
    );
}

#[test]
fn the_transaction_follows_the_file_and_then_the_knexfile() {
    let rules = |config: &str, knexfile: &str, sql: &str| {
        let code = migration(&format!("await knex.raw('{sql}')")) + config;
        let outcome = second("postgresql", "2_b.js", &code, &[("knexfile.js", knexfile)]);
        outcome.findings.iter().map(|it| it.rule).collect::<Vec<_>>().join(" ")
    };
    let (index, off) =
        ("CREATE INDEX CONCURRENTLY ON users (age)", "exports.config = { transaction: false }");
    let disabled = "module.exports = { migrations: { disableTransactions: true } }";
    assert_eq!(rules("", "", index), "transaction");
    assert_eq!(rules(off, "", index), "");
    assert_eq!(rules("const config = { transaction: false }", "", index), "transaction");
    assert_eq!(rules("", disabled, index), "");
    assert_eq!(rules("exports.config = { transaction: true }", disabled, index), "transaction");
    assert_eq!(rules(off, "", &format!("SELECT 1; {index}")), "transaction");
}

#[test]
fn the_knexfile_names_tables_files_and_the_case_of_names() {
    let knexfile =
        "module.exports = { migrations: { tableName: 'log' }, ...knexSnakeCaseMappers() }";
    let code = migration(
        "await knex.raw('SELECT * FROM log_lock'); await knex.schema.table('users', (t) => t.text('s3Key'))",
    );
    let outcome = second(
        "postgresql",
        "2_b.js",
        &code,
        &[("knexfile.js", knexfile), ("migrations/3_c.mjs", "")],
    );
    assert_eq!(outcome.marks, [""; 0]);
    assert!(outcome.sql.ends_with(r#"ADD COLUMN "s3_key" text"#), "{}", outcome.sql);
}

#[test]
fn sqlite_keeps_foreign_keys_on_inside_a_transaction() {
    let rules = |client: &str, config: &str| {
        let code = migration(
            "await knex.schema.table('users', (t) => { t.setNullable('email'); t.dropColumn('age') })",
        ) + config;
        let knexfile = format!("module.exports = {{ client: '{client}' }}");
        let outcome = second("sqlite", "2_b.js", &code, &[("knexfile.js", &knexfile)]);
        outcome.findings.iter().map(|it| it.rule).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(rules("better-sqlite3", ""), "cascading-delete cascading-delete drop-column");
    assert_eq!(rules("better-sqlite3", "exports.config = { transaction: false }"), "drop-column");
    assert_eq!(rules("sqlite3", ""), "drop-column");
}

#[test]
fn down_is_read_too() {
    let outcome = replay("postgresql", &[("migrations/1_a.js", FIRST)], Down);
    assert_eq!(outcome.sql, "DROP TABLE \"posts\"\nDROP TABLE \"users\"");
    let wrong = FIRST.replace(".dropTable('posts')", "");
    let outcome = replay("postgresql", &[("migrations/1_a.js", &wrong)], Down);
    assert_eq!(outcome.marks, ["dependent-object: knex.schema.dropTable('users')"]);
}

#[test]
fn a_first_migration_that_points_at_an_unseen_table_starts_midway() {
    let next = migration("await knex.schema.table('beats', (t) => t.text('note'))");
    for dialect in ["postgresql", "mysql", "sqlite"] {
        for (parent, rule) in [("monitors", "not-modelled"), ("stats", "unknown-object")] {
            let first = migration(&format!(
                "await knex.schema.createTable('stats', (t) => {{
                    t.increments(); t.integer('of').unsigned().references('{parent}.id') }})"
            ));
            let files = [("migrations/1_a.js", &*first), ("migrations/2_b.js", &*next)];
            assert_eq!(replay(dialect, &files, Up).findings[0].rule, rule, "{dialect}");
        }
    }
}
