//! `queries/sql/cases.toml` against the code. The end-to-end suite holds it against the engines.

use std::collections::{BTreeMap, BTreeSet};

use forewarn_base::Dialect::{MySql, Postgres, Sqlite};
use forewarn_base::{Dialect, Target, TextRange};
use forewarn_sql::ast::{Statement, StatementKind};
use serde::Deserialize;

use super::search::{CONSTRUCTS, candidates, hits};
use super::source::Source;
use super::{Misfit, UserName, misfits};

#[derive(Deserialize)]
struct Cases {
    targets: Vec<String>,
    case: Vec<Case>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Case {
    sql: String,
    refused: Vec<String>,
    misleads: Vec<String>,
    fixed: BTreeMap<String, String>,
}

/// Releases that the end-to-end suite cannot install, so these follow their manuals.
const OLD_RELEASES: [(&str, &str); 3] = [
    ("mysql 5.7", "CREATE TABLE n (a int CHECK (a > 0))"),
    ("mysql 5.7", "CREATE TABLE n (a int DEFAULT (1 + 1))"),
    ("mysql 5.7", "WITH x AS (SELECT 1) SELECT * FROM x"),
];

fn cases() -> Cases {
    toml::from_str(include_str!("../../../../queries/sql/cases.toml")).unwrap()
}

fn target(name: &str) -> Target {
    let (dialect, version) = name.split_once(' ').unwrap();
    Target { dialect: dialect.parse().unwrap(), version: version.parse().unwrap() }
}

fn statements(text: &str, target: Target) -> Vec<Statement> {
    forewarn_sql::parse(text.into(), TextRange::of(text), Some(target.dialect)).statements
}

fn check(text: &str, target: Target) -> Vec<Misfit> {
    statements(text, target).iter().flat_map(|it| misfits(text, it, target)).collect()
}

fn only(text: &str, dialect: Dialect) -> Misfit {
    let mut found = check(text, Target::newest(dialect));
    assert_eq!(found.len(), 1, "{found:?}");
    found.remove(0)
}

/// Applies one fix after another, as a person would. None if a misfit is left.
fn fixed(text: &str, target: Target) -> Option<String> {
    let mut text = text.to_owned();
    for _ in 0..20 {
        let found = check(&text, target);
        if found.is_empty() {
            return Some(text);
        }
        let mut edits = found.into_iter().find_map(|it| it.fix)?.edits;
        edits.sort();
        for (range, new) in edits.iter().rev() {
            text.replace_range(range.start..range.end, new);
        }
    }
    panic!("the fixes never end: {text}");
}

#[test]
fn every_case_gets_its_verdict_and_its_fix() {
    let Cases { targets, case: cases } = cases();
    let mut wrong = Vec::new();
    for (case, name) in cases.iter().flat_map(|case| targets.iter().map(move |it| (case, it))) {
        let target = target(name);
        let means = |key: &String| key == name || key == target.dialect.id();
        let expected = (
            case.refused.iter().any(means),
            case.misleads.iter().any(means),
            case.fixed.iter().find(|(key, _)| means(key)).map(|(_, sql)| sql.clone()),
        );
        let found = check(&case.sql, target);
        let refused = found.iter().any(|it| it.refused);
        let fixed = fixed(&case.sql, target).filter(|it| *it != case.sql);
        let actual = (refused, !refused && !found.is_empty(), fixed);
        if actual != expected {
            wrong.push(format!("{name}: {}\n  {actual:?}\n  and not {expected:?}", case.sql));
        }
        for prose in found.iter().flat_map(|it| [&it.message, &it.local_form]) {
            let is_whole = prose.matches('`').count() % 2 == 0 && !prose.contains("``");
            assert!(is_whole && !prose.ends_with('.'), "{prose}");
        }
    }
    assert!(wrong.is_empty(), "(refused, misleads, fixed)\n{}", wrong.join("\n"));
}

/// Runs every query on every case, so this also shows that the outlines hide no match.
#[test]
fn every_construct_compiles_and_has_a_case() {
    let Cases { targets, case: cases } = cases();
    let pairs = cases.iter().flat_map(|case| targets.iter().map(|it| (it.as_str(), &*case.sql)));
    let mut unseen: BTreeSet<&str> = CONSTRUCTS.iter().map(|it| it.id).collect();
    assert_eq!(unseen.len(), CONSTRUCTS.len(), "two constructs share a name");
    for (name, sql) in pairs.chain(OLD_RELEASES) {
        let target = target(name);
        for statement in statements(sql, target) {
            let source = Source::new(sql, statement.range, target).unwrap();
            let (tree, likely) = (source.concrete.tree().unwrap(), candidates(&source));
            let applies = |lexical: bool| lexical || !tree.root_node().has_error();
            for construct in CONSTRUCTS.iter().filter(|it| applies(it.is_lexical)) {
                if !hits(construct, &tree, &source).is_empty() {
                    assert!(
                        likely.iter().any(|it| it.id == construct.id),
                        "{}: {sql}",
                        construct.id
                    );
                    unseen.remove(construct.id);
                }
            }
        }
    }
    assert!(unseen.is_empty(), "no case draws {unseen:?}");
    for construct in &*CONSTRUCTS {
        assert_eq!(construct.query().pattern_count(), construct.patterns.len(), "{}", construct.id);
    }
}

#[test]
fn everyday_statements_compile_no_query() {
    let sql =
        "CREATE TABLE n (id BIGINT PRIMARY KEY, a VARCHAR(50) NOT NULL DEFAULT 'x', b BOOLEAN,
            c TIMESTAMP DEFAULT CURRENT_TIMESTAMP, UNIQUE (a), FOREIGN KEY (id) REFERENCES u (id));
        ALTER TABLE n ADD COLUMN d INTEGER; ALTER TABLE n RENAME COLUMN d TO e;
        CREATE UNIQUE INDEX i ON n (a, b DESC); INSERT INTO n (id) SELECT id FROM u WHERE id > 0;
        UPDATE n SET a = lower(a) WHERE b IS NOT NULL; DROP TABLE IF EXISTS n";
    for target in Dialect::ALL.map(Target::newest) {
        for statement in statements(sql, target) {
            let likely = candidates(&Source::new(sql, statement.range, target).unwrap());
            let ids: Vec<&str> = likely.iter().map(|it| it.id).collect();
            assert!(ids.is_empty(), "{target}: {ids:?} for {}", &sql[statement.range]);
        }
    }
}

#[test]
fn a_misfit_names_its_place_its_origin_and_the_local_form() {
    let sql = "-- é\nSELECT 1;\nCREATE TABLE n (id int AUTO_INCREMENT)";
    let misfit = only(sql, Postgres);
    assert_eq!(&sql[misfit.range], "AUTO_INCREMENT");
    assert_eq!(misfit.message, "`AUTO_INCREMENT` is MySQL syntax, which PostgreSQL refuses");
    assert_eq!(misfit.local_form, "use an identity column: `GENERATED BY DEFAULT AS IDENTITY`");
    let old = check("ALTER TABLE t DROP COLUMN a", target("sqlite 3.34.1"));
    assert_eq!(old[0].message, "`DROP COLUMN` needs SQLite 3.35, and this is SQLite 3.34.1");
}

#[test]
fn a_type_or_function_may_be_the_users_own() {
    let defined = |sql| only(sql, Postgres).defined_by_user;
    assert_eq!(defined("ALTER TABLE t ADD a TINYINT(4)"), Some(UserName::Type("tinyint".into())));
    assert_eq!(defined("SELECT IfNull(1, 2)"), Some(UserName::Function("ifnull".into())));
    assert_eq!(defined("ALTER TABLE t ADD a int(11)"), None);
}

#[test]
fn what_is_not_sure_is_not_reported() {
    for (name, sql) in [
        ("postgresql 18", "SELECT compat.ifnull(1, 2), ifnull.f(1), 1::compat.datetime"),
        ("postgresql 18", "ALTER TABLE t RENAME key TO index"),
        ("mysql 9.6", "CREATE TABLE ${table} (id ${id_type}, ${columns})"),
        ("mysql 9.6", "SET sql_mode = 'ANSI_QUOTES'; DROP TABLE \"t\""),
        ("mysql 8.0", "CREATE TABLE n (a int DEFAULT (1 + 1) INVISIBLE CHECK (a > 0))"),
        ("sqlite 3", "ALTER TABLE t DROP COLUMN a"),
    ] {
        assert_eq!(check(sql, target(name)), [], "{sql}");
    }
}

#[test]
fn an_unreadable_statement_yields_only_what_one_token_proves() {
    let sql = "CREATE TABLE `n` (id int AUTO_INCREMENT, oops NOT NUL";
    assert!(matches!(
        statements(sql, Target::newest(Postgres))[0].kind,
        StatementKind::Unreadable(_)
    ));
    assert_eq!(&sql[only(sql, Postgres).range], "`n`");
}

#[test]
fn a_fix_keeps_quotes_and_line_ends() {
    let fix = |sql, dialect| fixed(sql, Target::newest(dialect)).unwrap();
    assert_eq!(fix("DROP TABLE `a\"b``c`", Postgres), "DROP TABLE \"a\"\"b`c\"");
    assert_eq!(fix("UPDATE t SET b = $x$a\\'$x$", MySql), "UPDATE t SET b = 'a\\\\'''");
    assert_eq!(fix("\r\nDROP TABLE a, b", Sqlite), "\r\nDROP TABLE a;\r\nDROP TABLE b");
}

#[test]
fn a_statement_cut_anywhere_gives_ranges_inside_it() {
    for (case, dialect) in cases().case.iter().zip(Dialect::ALL.into_iter().cycle()) {
        for token in forewarn_sql::lex(&case.sql, Some(dialect)) {
            let sql = &case.sql[..token.range().end];
            for misfit in check(sql, Target::newest(dialect)) {
                let edits = misfit.fix.iter().flat_map(|it| &it.edits).map(|(range, _)| *range);
                assert!(
                    edits.chain([misfit.range]).all(|it| TextRange::of(sql).contains(it)),
                    "{sql}"
                );
            }
        }
    }
}
