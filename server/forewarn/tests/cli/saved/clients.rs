//! What psql, mysql, sqlite3 and template engines take out of a file before it runs.

use crate::project::{DROP, ORDERS, Project};

const MISTAKE: &str = "ALTER TABLE missing ADD a int;\n";

/// The rules of what is found in `text` and in a drop and a mistake after it.
fn found(dialect: &str, text: &str) -> Vec<String> {
    let second = format!("{text}\n{DROP}{MISTAKE}");
    let project = Project::new(&[("migrations/1.sql", ORDERS), ("migrations/2.sql", &second)]);
    let report = project.json(&format!("check --dialect {dialect}"));
    crate::project::each(&report["findings"], "rule").into_iter().map(String::from).collect()
}

#[test]
fn commands_data_and_placeholders_add_nothing_and_hide_nothing() {
    let procedure = "CREATE PROCEDURE p() BEGIN SELECT 1; END";
    for (dialect, text) in [
        ("postgresql", "\\restrict a'b\n\\connect app\n\\set ON_ERROR_STOP on\n\\echo it's"),
        ("postgresql", "COPY orders FROM stdin;\n1\tit's; DROP TABLE orders;\n\\.x\n\\."),
        ("postgresql", "\\copy orders FROM stdin\r\n1\tit's\r\n\\.\r"),
        ("postgresql", "\\copy orders from 'it''s.csv' csv"),
        ("postgresql", "SELECT 1\n\\g\nSELECT 1 AS n \\gset\nSELECT 1\\; SELECT\n2;"),
        ("postgresql", "\\if :fresh\nCREATE TABLE a (id int);\n\\endif"),
        ("postgresql", "CREATE TABLE :s.a (id int DEFAULT :n, b text DEFAULT :'b');"),
        ("postgresql", "CREATE TABLE ${schema}.a (id int DEFAULT ${n});\nALTER TABLE a ADD b int;"),
        ("postgresql", "CREATE TABLE {{ .prefix }}a (id int);\nGRANT ALL ON orders TO {{ role }};"),
        ("postgresql", "CREATE TABLE a (id int) ${options};"),
        ("postgresql", "{{ if .fresh }}\nCREATE TABLE a (id int);\n{{ end }}"),
        ("postgresql", "CREATE TABLE a (id int {% if strict %} NOT NULL {% endif %});"),
        ("postgresql", "SELECT 1;\n\u{1A}"),
        ("mysql", &format!("delimiter $$\r\n{procedure}$$\r\nDELIMITER ;")),
        ("mysql", &format!("DELIMITER '|'\n{procedure} |\nDELIMITER ;")),
        ("mysql", "use app\nSELECT 1\\G SELECT 2;"),
        ("mariadb", "/*M!999999\\- enable the sandbox mode */"),
        ("sqlite", ".bail on\n.mode csv"),
        ("sqlite", "CREATE TABLE 'a' ('id' int);\nINSERT INTO a (id) VALUES (1);"),
    ] {
        assert_eq!(found(dialect, text), ["drop-column", "unknown-object"], "{text}");
    }
}

#[test]
fn sql_from_elsewhere_is_reported_and_causes_no_false_failure() {
    for (dialect, text) in [
        ("postgresql", "\\i tables.sql"),
        ("postgresql", "\\ir '../my tables.sql'"),
        ("postgresql", "SELECT format('CREATE TABLE %I (id int)', 'missing') \\gexec"),
        ("postgresql", "${tables}"),
        ("mysql", "source tables.sql"),
        ("sqlite", ".read tables.sql"),
    ] {
        assert_eq!(found(dialect, text), ["not-modelled", "drop-column", "not-modelled"], "{text}");
    }
}

#[test]
fn the_arms_of_a_condition_do_not_collide() {
    let text = "\\if :a\nCREATE TABLE a (id int);\n\\else\nCREATE TABLE a (id bigint);\n\\endif";
    assert_eq!(found("postgresql", text), ["not-modelled", "drop-column", "unknown-object"]);
}
