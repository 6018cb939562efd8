//! Which findings a migration draws: `findings/*.sql`.
//!
//! A file starts with a migration that all its cases share. A case starts with
//! `-- case: NAME | OPTIONS`, and `-- next` starts another migration of it. Only its last migration
//! is judged. Each line that draws findings ends with `-- => rule, rule`; others must draw none.

use std::collections::BTreeSet;

use forewarn_base::{Direction, Kind, LineIndex, Target};
use forewarn_schema::Environment;

use crate::{History, data_files};

/// Options are a dialect (PostgreSQL if none), a version, and the words matched below.
fn judge(shared: &str, options: &[&str], migrations: &[&str]) -> Vec<forewarn_base::Finding> {
    let has = |word| options.contains(&word);
    let mut target = Target::newest(
        options.iter().find_map(|it| it.parse().ok()).unwrap_or(forewarn_base::Dialect::Postgres),
    );
    target.version = options.iter().find_map(|it| it.parse().ok()).unwrap_or(target.version);
    let target = Some(target).filter(|_| !has("unknown"));
    let mut history = History::new(&Environment {
        target,
        supabase: has("supabase"),
        tool_tables: vec!["schema_migrations".into()],
        has_repeatables: has("repeatables"),
        ..Environment::default()
    });
    let (last, earlier) = migrations.split_last().unwrap();
    for text in [shared].iter().filter(|_| !has("fresh")).chain(earlier) {
        history.replay(text);
    }
    (history.execution.wrapped, history.execution.sent_whole) = (has("wrapped"), has("whole"));
    history.execution.sqlite.foreign_keys =
        (has("keys-on") || has("keys-off")).then(|| has("keys-on"));
    history.execution.sqlite.strict_quotes = has("strict-quotes");
    history.direction = if has("down") { Direction::Down } else { Direction::Up };
    let mut findings = history.replay(last).findings();
    findings.retain(|it| (it.kind == Kind::Style) == has("style"));
    findings
}

#[test]
fn each_case_draws_exactly_its_findings_and_every_rule_has_one() {
    let (mut wrong, mut fired) = (Vec::new(), BTreeSet::new());
    for (file, text) in data_files("tests/findings", "sql") {
        let mut cases = text.split("-- case: ");
        let shared = cases.next().unwrap();
        for (header, body) in cases.map(|it| it.split_once('\n').unwrap()) {
            let options: Vec<&str> =
                header.split('|').nth(1).unwrap_or_default().split_whitespace().collect();
            let migrations: Vec<&str> = body.split("-- next\n").collect();
            let (last, findings) =
                (migrations[migrations.len() - 1], judge(shared, &options, &migrations));
            let lines = LineIndex::new(last);
            for (at, line) in last.lines().enumerate() {
                let drawn: Vec<_> = findings
                    .iter()
                    .filter(|it| lines.line(it.location.range.start) == at + 1)
                    .collect();
                let rules: Vec<&str> = drawn.iter().map(|it| it.rule).collect();
                if rules.join(", ") != line.split_once("-- => ").map_or("", |it| it.1) {
                    let said: Vec<_> = drawn.iter().map(|it| (it.rule, &it.message)).collect();
                    wrong.push(format!("{file}, {header}:\n  {line}\n  drew {said:?}"));
                }
                fired.extend(rules);
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    // It takes a migration and its down: see `rollbacks.rs`.
    fired.insert("incomplete-down");
    assert_eq!(fired, forewarn_schema::rules().map(|it| it.id).collect());
}
