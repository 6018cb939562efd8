//! Alembic's revisions. `tests/e2e/tools/test_alembic.py` holds the same against the real tool.

use forewarn_base::Direction;

use crate::{Outcome, replay};

const ENVIRONMENT: (&str, &str) = ("db/env.py", "context.configure(connection=connection)");
const FIRST: &str = r#"op.create_table("t",
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("a", sa.String(9)),
    sa.Column("n", sa.Integer, index=True, unique=True))"#;

fn revision(id: &str, parent: &str, body: &str) -> String {
    format!(
        "import sqlalchemy as sa\nfrom alembic import op\nfrom app import helpers\n\
         revision = '{id}'\ndown_revision = {parent}\ndef upgrade():\n    {}\n",
        body.replace('\n', "\n    ")
    )
}

fn run_with(dialect: &str, others: &[(&str, &str)], body: &str) -> Outcome {
    run_after(dialect, FIRST, others, body)
}

fn run_after(dialect: &str, first: &str, others: &[(&str, &str)], body: &str) -> Outcome {
    let (first, second) = (revision("b", "None", first), revision("a", "'b'", body));
    let revisions = [("db/versions/b.py", &*first), ("db/versions/a.py", &*second)];
    replay(dialect, &[&revisions, others].concat(), Direction::Up)
}

fn run(dialect: &str, body: &str) -> Outcome {
    run_with(dialect, &[ENVIRONMENT], body)
}

fn rules(outcome: &Outcome) -> Vec<&str> {
    outcome.findings.iter().map(|it| it.rule).collect()
}

#[test]
fn a_column_gets_each_engines_type() {
    let cases = [
        ("sa.DateTime(timezone=True)", ["TIMESTAMP WITH TIME ZONE", "DATETIME", "DATETIME"]),
        ("sa.Uuid", ["UUID", "CHAR(32)", "CHAR(32)"]),
        ("sa.Enum('a', 'bcd', name='e')", ["\"e\"", "ENUM('a', 'bcd')", "VARCHAR(3)"]),
        ("sa.Text().with_variant(sa.JSON, 'mysql')", ["TEXT", "JSON", "TEXT"]),
    ];
    for (ty, spellings) in cases {
        for (dialect, spelling) in ["postgresql", "mysql", "sqlite"].into_iter().zip(spellings) {
            let sql = run(dialect, &format!("op.add_column('t', sa.Column('z', {ty}))")).sql;
            assert!(sql.ends_with(&format!(" {spelling}")), "{sql}");
        }
    }
}

#[test]
fn an_index_is_advised_in_alembics_terms_and_the_advice_is_quiet() {
    let plain = run("postgresql", "op.create_index('i', 't', ['a'])");
    assert_eq!(plain.marks, ["blocking-index: op.create_index('i', 't', ['a'])"]);
    assert!(plain.findings[0].help.as_ref().unwrap().contains("`postgresql_concurrently=True`"));

    let call = "op.create_index('i', 't', ['a'], postgresql_concurrently=True)";
    let block = "with op.get_context().autocommit_block():\n    ";
    let add = "op.add_column('t', sa.Column('z', sa.Text))";
    assert_eq!(
        run("postgresql", &format!("{add}\n{block}{call}\nop.drop_index('i')")).marks,
        [""; 0]
    );
    let after = run("postgresql", &format!("{block}{add}\n{call}"));
    assert_eq!(rules(&after), ["transaction"]);
    assert!(after.findings[0].help.as_ref().unwrap().contains("autocommit_block()"));
}

#[test]
fn mysql_loses_what_the_existing_keywords_leave_out() {
    let column = "sa.Column('a', sa.String(9), nullable=False, server_default='x')";
    let first = format!("op.create_table('t', {column})");
    let widen = |rest: &str| format!("op.alter_column('t', 'a', type_=sa.String(20){rest})");
    let outcome = run_after("mysql", &first, &[ENVIRONMENT], &widen(""));
    assert_eq!(rules(&outcome), ["omitted-clause"]);
    assert_eq!(outcome.findings[0].message, "`t.a` loses `NOT NULL` and `DEFAULT 'x'`");
    assert!(outcome.findings[0].help.as_ref().unwrap().contains("existing_nullable"));
    let told = widen(", existing_nullable=False, existing_server_default='x'");
    assert_eq!(run_after("mysql", &first, &[ENVIRONMENT], &told).marks, [""; 0]);
}

#[test]
fn a_batch_puts_each_finding_on_its_call() {
    let batch = "with op.batch_alter_table('t') as b:\n    ";
    let body = "b.add_column(sa.Column('z', sa.Text))\n    b.drop_column('a')";
    for dialect in ["postgresql", "sqlite"] {
        let outcome = run(dialect, &format!("{batch}{body}"));
        assert_eq!(outcome.marks, ["drop-column: b.drop_column('a')"], "{dialect}");
    }
    assert!(
        !run("sqlite", &format!("{batch}b.add_column(sa.Column('z', sa.Text))"))
            .sql
            .contains("INSERT")
    );
}

#[test]
fn sqlite_ignores_the_switch_for_foreign_keys_after_a_write() {
    let child = "op.execute('CREATE TABLE c (t_id REFERENCES t (id) ON DELETE CASCADE)')";
    let (on, write) =
        ("op.execute('PRAGMA foreign_keys = ON')", "op.execute('UPDATE t SET n = 1')");
    let copy = "with op.batch_alter_table('t') as b:\n    b.alter_column('a', type_=sa.Text)";
    let cascades = |steps: [&str; 3]| {
        let outcome =
            run_after("sqlite", &format!("{FIRST}\n{child}"), &[ENVIRONMENT], &steps.join("\n"));
        rules(&outcome).contains(&"cascading-delete")
    };
    assert!(cascades([on, write, copy]));
    assert!(!cascades([write, on, copy]));
}

#[test]
fn the_naming_convention_is_followed_through_imports() {
    let environment = "from app.models import Base\ntarget_metadata = Base.metadata\n\
                       context.configure(target_metadata=target_metadata)";
    let base = "from sqlalchemy import MetaData, orm\nNAMES = {'pk': 'pk_%(table_name)s'}\n\
                class Base(orm.DeclarativeBase):\n    metadata = MetaData(naming_convention=NAMES)";
    let files = [
        ("db/env.py", environment),
        ("app/models/__init__.py", "from .base import Base"),
        ("app/models/base.py", base),
    ];
    let drop =
        |files, name| run_with("postgresql", files, &format!("op.drop_constraint('{name}', 't')"));
    assert_eq!(rules(&drop(&files[..], "pk_t")), [""; 0]);
    assert_eq!(rules(&drop(&files[..], "t_pkey")), ["unknown-object"]);
    assert_eq!(rules(&drop(&[ENVIRONMENT], "pk_t")), ["unknown-object"]);
    // The models are out of sight, so any name may be right.
    assert_eq!(rules(&drop(&files[..1], "pk_t")), ["not-modelled"]);
    let raw =
        run_with("postgresql", &files[..1], "op.execute('ALTER TABLE t DROP CONSTRAINT pk_t')");
    assert_eq!(rules(&raw), ["not-modelled"]);
}

#[test]
fn code_that_only_moves_rows_is_quiet_and_leaves_the_schema_certain() {
    let body = "session = sa.orm.Session(bind=op.get_bind())\n\
        for row in session.query(helpers.Thing):\n    \
            session.add(helpers.Other(name=helpers.slug(row.name)))\n    \
            op.get_bind().execute(sa.text('UPDATE t SET a = :a WHERE id = :id'), {'a': 1, 'id': row.id})\n    \
            print(row)\n\
        op.execute(sa.table('t').update().values(a='x'))\n\
        session.commit()";
    let outcome = run("postgresql", body);
    assert_eq!(outcome.marks, [""; 0]);
    assert!(outcome.after.table_outline("t").unwrap().is_certain);
}

#[test]
fn what_is_not_modelled_makes_only_what_it_names_uncertain() {
    for call in [
        "helpers.add_audit_columns('t')",
        "op.sync_enum_values('t')",
        "op.drop_column('t', helpers.NAME)",
    ] {
        let body = format!("op.create_table('u', sa.Column('a', helpers.Money()))\n{call}");
        let outcome = run("postgresql", &body);
        assert_eq!(outcome.marks, [format!("not-modelled: {call}")]);
        let is_certain = |name| outcome.after.table_outline(name).unwrap().is_certain;
        assert_eq!((is_certain("t"), is_certain("u")), (false, true), "{call}");
    }
}

#[test]
fn a_finding_in_raw_sql_points_into_the_string() {
    let outcome = run("postgresql", "op.execute(sa.text('ALTER TABLE t DROP COLUMN a'))");
    assert_eq!(outcome.marks, ["drop-column: DROP COLUMN a"]);
}

#[test]
fn a_downgrade_stops_at_what_alembic_refuses() {
    let text = revision("a", "None", FIRST)
        + "def downgrade():\n    op.drop_constraint(None, 't')\n    op.drop_table('nope')\n";
    let outcome =
        replay("postgresql", &[("db/versions/a.py", &text), ENVIRONMENT], Direction::Down);
    assert_eq!(outcome.marks, ["invalid-definition: op.drop_constraint(None, 't')"]);
}

#[test]
fn with_no_environment_only_a_name_that_a_convention_could_give_is_doubted() {
    let first = "op.create_table('t', sa.Column('id', sa.Integer, primary_key=True), sa.Column('a', sa.Integer),
    sa.CheckConstraint('a > 0', name='positive'), sa.CheckConstraint('a < 9', name=op.f('ck_t_small')))
op.create_index(op.f('ix_t_a'), 't', ['a'])";
    let drop = |body| run_after("postgresql", first, &[], body);
    for body in [
        "op.drop_constraint('nope', 't')",
        "op.drop_index('ix_t_b', table_name='t')",
        "op.drop_index('ix_t_a')\nop.drop_index('ix_t_a')",
        "op.execute('DROP INDEX ix_t_b')",
    ] {
        assert_eq!(rules(&drop(body)), ["unknown-object"], "{body}");
    }
    for body in [
        "op.drop_constraint('pk_t', 't')",
        "op.drop_constraint(op.f('ck_t_positive'), 't')",
        "op.drop_constraint('small', 't', type_='check')",
    ] {
        assert_eq!(rules(&drop(body)), ["not-modelled"], "{body}");
    }
    assert_eq!(rules(&run_with("postgresql", &[], "op.drop_index('t_n_idx')")), ["not-modelled"]);
}

#[test]
fn a_server_default_is_no_number_or_boolean() {
    for body in [
        "op.add_column('t', sa.Column('z', sa.Integer, server_default=0))",
        "op.add_column('t', sa.Column('z', sa.Boolean, server_default=False))",
        "op.alter_column('t', 'n', server_default=1)",
    ] {
        assert_eq!(rules(&run("postgresql", body))[0], "invalid-definition", "{body}");
    }
    let body = "op.alter_column('t', 'n', server_default=False, nullable=True)\n\
                op.add_column('t', sa.Column('z', sa.Integer, server_default=str(0)))";
    assert_eq!(run("postgresql", body).marks, [""; 0]);
}

#[test]
fn built_updates_and_deletes_are_judged() {
    let model = "class T(helpers.Base):\n    __tablename__ = 't'\n\
                 session = sa.orm.Session(bind=op.get_bind())\nt = sa.table('t')\n";
    let judged = |body: &str| run("postgresql", &format!("{model}{body}"));
    for body in ["session.query(T).delete()", "op.execute(sa.delete(T))", "op.execute(t.delete())"]
    {
        assert_eq!(judged(body).marks, [format!("delete-all: {body}")]);
    }
    for body in
        ["session.query(T).filter(T.a == 1).delete()", "op.execute(t.delete().where(t.c.a == 1))"]
    {
        assert_eq!(judged(body).marks, [""; 0], "{body}");
    }
    let fill = "op.execute(t.update().where(t.c.z.is_(None)).values(z=t.c.a))";
    let outcome = judged(&format!("op.add_column('t', sa.Column('z', sa.Text))\n{fill}"));
    assert_eq!(outcome.marks, [format!("lock-held: {fill}")]);
    assert!(outcome.sql.ends_with(r#"UPDATE "t" SET "z" = "a" WHERE "z" IS NULL"#));
}
