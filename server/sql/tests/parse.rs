//! Scripts in, statements out.

use forewarn_base::Dialect::{self, MySql, Postgres, Sqlite};
use forewarn_base::TextRange;
use forewarn_sql::ast::*;

fn parse(dialect: Dialect, text: &str) -> Vec<Statement> {
    forewarn_sql::parse(text.into(), TextRange::of(text), Some(dialect)).statements
}

/// Each statement's text, with `?` in front if it is unreadable.
fn pieces(dialect: Dialect, text: &str) -> Vec<String> {
    let mark =
        |it: &Statement| if matches!(it.kind, StatementKind::Unreadable(_)) { "?" } else { "" };
    parse(dialect, text).iter().map(|it| format!("{}{}", mark(it), &text[it.range])).collect()
}

fn columns(dialect: Dialect, text: &str) -> Vec<String> {
    let StatementKind::CreateTable(table) = parse(dialect, text).remove(0).kind else {
        panic!("{text}")
    };
    let describe = |element: &Element| match element {
        Element::Column(it) => {
            format!("{} {}", it.name.text, it.ty.as_ref().map_or("-", |ty| &ty.spelling))
        }
        _ => "constraint".to_owned(),
    };
    table.elements.iter().map(describe).collect()
}

const SAMPLES: [(Dialect, &str); 3] = [
    (Postgres, include_str!("samples/postgresql.sql")),
    (MySql, include_str!("samples/mysql.sql")),
    (Sqlite, include_str!("samples/sqlite.sql")),
];

#[test]
fn every_sample_is_one_readable_statement() {
    for (dialect, text) in SAMPLES {
        let expected: Vec<&str> = text.lines().map(|line| line.trim_end_matches(';')).collect();
        assert_eq!(pieces(dialect, text), expected);
    }
}

#[test]
fn a_statement_cut_anywhere_never_hides_the_next() {
    let next = "ALTER TABLE later ADD COLUMN note text DEFAULT 'a'";
    for (dialect, text) in SAMPLES {
        for line in text.lines() {
            for token in forewarn_sql::lex(line, Some(dialect)) {
                for cut in [line.ceil_char_boundary(token.start + 1), token.range().end] {
                    let script = format!("{}\n{next};\n", &line[..cut]);
                    assert_eq!(
                        pieces(dialect, &script).last().map(String::as_str),
                        Some(next),
                        "{script}"
                    );
                }
            }
        }
    }
}

#[test]
fn semicolons_in_quotes_and_comments_end_nothing() {
    let text = "select ';', $a$;$a$, E'\\';' /* ; /* ; */ ; */ -- ;\n; select \";\"";
    assert_eq!(pieces(Postgres, text), ["select ';', $a$;$a$, E'\\';'", "select \";\""]);
    assert_eq!(pieces(Postgres, "select '\\'; select 2"), ["select '\\'", "select 2"]);
    assert_eq!(pieces(MySql, "select '\\';' # ;\n; select `;`"), ["select '\\';'", "select `;`"]);
}

#[test]
fn tools_and_clients_cut_files_their_own_way() {
    assert_eq!(
        pieces(Postgres, "select 1\n-- +goose StatementEnd\nselect 2"),
        ["select 1", "select 2"]
    );
    let psql = "\\set x 1\nCOPY t (a) FROM stdin;\nit's; data\n\\.\nselect 1;";
    assert_eq!(pieces(Postgres, psql), ["COPY t (a) FROM stdin", "select 1"]);
    let routine = "CREATE PROCEDURE p() BEGIN SELECT 1; END";
    for delimiter in ["$$", "//", ";;", "\n$"] {
        let text = format!("DELIMITER {delimiter}\n{routine}{delimiter}\nDELIMITER;\nCALL p();");
        assert_eq!(pieces(MySql, &text), [routine, "CALL p()"], "{text}");
    }
    assert_eq!(pieces(MySql, "/*!40101 SET NAMES utf8 */;"), ["SET NAMES utf8"]);
}

#[test]
fn an_unreadable_statement_says_where_reading_stopped() {
    for (text, problem, at) in [
        ("CREATE TABLE t (a int NOT NUL, b int)", Problem::Unexpected, "NUL"),
        ("CREATE TABEL t (a int)", Problem::Unexpected, "TABEL"),
        ("CREATE TABLE t (a int,)", Problem::Unexpected, ")"),
        ("ALTER TABLE t ADD", Problem::Unfinished, "ADD"),
        ("CREATE TABLE t (a\u{a0}int)", Problem::OddSpace, "a\u{a0}int"),
        ("SELECT 'oops", Problem::Unclosed, "'oops"),
        ("DROP TABLE a\nDROP TABLE b;", Problem::MissingSemicolon, "a"),
    ] {
        let StatementKind::Unreadable(found) = parse(Postgres, text).remove(0).kind else {
            panic!("{text}")
        };
        assert_eq!((found.problem, &text[found.at]), (problem, at));
    }
}

#[test]
fn deep_nesting_is_refused_and_long_chains_are_read() {
    let deep = format!("select {}1{}", "(".repeat(5000), ")".repeat(5000));
    assert!(
        matches!(&parse(Postgres, &deep)[0].kind, StatementKind::Unreadable(it) if it.problem == Problem::TooDeep)
    );
    let bodies =
        format!("{}select 1; {}", "create procedure p() begin ".repeat(2000), "end; ".repeat(2000));
    assert_eq!(parse(MySql, &bodies).len(), 1);
    let long = format!("select 1{}", " + 1 or true".repeat(20_000));
    assert!(matches!(parse(Postgres, &long)[0].kind, StatementKind::Query(_)));
}

#[test]
fn keywords_of_one_engine_are_names_on_another() {
    let text = "CREATE TABLE T (key varchar(9), \"Index\" int, index int, exclude bool, binary comment, interval interval)";
    let expected = [
        "key varchar",
        "Index int",
        "index int",
        "exclude bool",
        "binary comment",
        "interval interval",
    ];
    assert_eq!(columns(Postgres, text), expected);
    assert_eq!(
        columns(MySql, "CREATE TABLE t (Id binary(16), KEY by_id (Id))"),
        ["Id binary", "constraint"]
    );
    assert_eq!(
        columns(Sqlite, "CREATE TABLE t (a, [b c] NOT NULL, d unsigned big int)"),
        ["a -", "b c -", "d unsigned big int"]
    );
}

#[test]
fn operators_bind_by_precedence() {
    let text = "DELETE FROM t WHERE a BETWEEN 1 AND 2 + 3 AND b IS NOT NULL OR NOT c";
    let StatementKind::Query(query) = parse(Postgres, text).remove(0).kind else { panic!() };
    let QueryBody::Modify(delete) = query.body else { panic!() };
    let texts = |expr: &Expr| expr.children().map(|it| &text[it.range]).collect::<Vec<_>>();
    let or = delete.filter.unwrap();
    let and = or.children().next().unwrap();
    assert_eq!(texts(&or), ["a BETWEEN 1 AND 2 + 3 AND b IS NOT NULL", "NOT c"]);
    assert_eq!(texts(and), ["a BETWEEN 1 AND 2 + 3", "b IS NOT NULL"]);
    assert_eq!(texts(and.children().next().unwrap()), ["a", "1", "2 + 3"]);
}

#[test]
fn a_do_block_keeps_its_branches_and_handlers() {
    let text =
        "DO $$ BEGIN IF NOT EXISTS (SELECT 1 FROM pg_type) THEN DROP TABLE a; ELSE RETURN; END IF;
        EXCEPTION WHEN duplicate_object THEN NULL; END $$";
    let StatementKind::Do(outer) = parse(Postgres, text).remove(0).kind else { panic!() };
    let [BlockStep::Block(block)] = outer.steps.as_slice() else { panic!("{outer:?}") };
    assert_eq!(block.catches, ["duplicate_object"]);
    let BlockStep::If(branches) = &block.steps[0] else { panic!("{block:?}") };
    assert!(matches!((&branches[0].guard, &branches[1].guard), (Guard::If(_), Guard::Else)));
    assert!(
        matches!(&branches[0].block.steps[0], BlockStep::Sql(it) if &text[it.range] == "DROP TABLE a")
    );
}

fn rows(count: usize) -> impl Iterator<Item = String> {
    (0..count).map(|at| match at {
        3000 => "(7000, NULL, 'new')".to_owned(),
        4000 => "(7000, 'name 7000', 'nwe')".to_owned(),
        4500 => "(7000, 'name 7000')".to_owned(),
        _ => format!("({0}, 'name {0}', 'new')", 7000 + at % 1000),
    })
}

#[test]
fn rows_like_earlier_ones_are_passed_over_and_odd_ones_are_read() {
    let text = format!(
        "INSERT INTO t VALUES {} ON CONFLICT DO NOTHING",
        Vec::from_iter(rows(5000)).join(", ")
    );
    let [statement] = &parse(Postgres, &text)[..] else { panic!("not one statement") };
    assert_eq!(statement.range, TextRange::of(&text));
    let StatementKind::Query(query) = &statement.kind else { panic!("{:?}", statement.kind) };
    let QueryBody::Insert(insert) = &query.body else { panic!("no insert") };
    let QueryBody::Values(read) = &insert.rows.as_ref().unwrap().body else { panic!("no rows") };
    let ends: Vec<&str> = read[1000..]
        .iter()
        .map(|it| &text[it[1].range.start..it[it.len() - 1].range.end])
        .collect();
    assert_eq!(ends, ["NULL, 'new'", "'name 7000', 'nwe'", "'name 7000'", "'name 7999', 'new'"]);
    assert!(insert.conflict.is_some());
}

#[test]
fn a_run_of_like_inserts_is_one_statement() {
    let inserts: String = rows(4200).map(|it| format!("INSERT INTO t VALUES {it};\n")).collect();
    let last = "INSERT INTO t VALUES (7000, 'name 7000', 'new')";
    let text = format!("{inserts}{last} RETURNING a;\nDROP TABLE u;\n{last};\n{last};");
    let lines = pieces(Postgres, &text).split_off(1000).into_iter().map(|it| it.lines().count());
    assert_eq!(Vec::from_iter(lines), [2000, 1, 999, 1, 199, 1, 1, 1, 1]);
}

#[test]
fn a_slip_between_rows_of_bulk_data_is_found() {
    let good = vec!["(1, 'a')"; 2000].join(", ");
    for slip in [" ", ",, ", ", (1, 'a',), ", ", (1 'a'), ", ", (1, 'a')), "] {
        let text = format!("INSERT INTO t VALUES {good}{slip}{good}");
        assert!(matches!(parse(Postgres, &text)[0].kind, StatementKind::Unreadable(_)), "{slip}");
    }
}
