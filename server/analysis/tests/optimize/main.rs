//! Runs the cases in `cases/`, where each file is named after the rule that it tests:
//!
//! ```text
//! === what the case shows
//! ### users: id* email admin?    a table; `*` marks a column that an index serves, `?` a flag
//! --- a.py                       a file, and its lines
//! time.sleep(1) <<               a finding starts on this line, and on no unmarked one
//! ```

use std::collections::HashMap;
use std::path::Path;

use forewarn_analysis::Codebase;
use forewarn_analysis::data::{Table, Tables, Usage};
use forewarn_analysis::optimize::{
    Indexed, Issue, Scan, is_product, unindexed_filters, unused_exports,
};
use forewarn_base::{Dialect, LineIndex, Location, MemorySnapshot, Snapshot, TextRange};

const ROOT: &str = "/app";

fn issues(files: &MemorySnapshot, schema: &[&str]) -> Vec<Issue> {
    let (mut tables, mut indexed) = (Vec::new(), HashMap::new());
    for (name, columns) in schema.iter().filter_map(|it| it.split_once(": ")) {
        let marked = |mark: &str| {
            let chosen = columns.split(' ').filter(|it| it.ends_with(mark));
            chosen.map(|it| it.trim_end_matches(['*', '?']).into()).collect()
        };
        let at = Location { path: Path::new(ROOT).into(), range: TextRange::default() };
        tables.push(Table { name: name.into(), columns: marked("") });
        indexed.insert(name.into(), Indexed { served: marked("*"), flags: marked("?"), at });
    }
    let code = Codebase::build(files, Path::new(ROOT), None, &|| false).unwrap();
    let (is_blamed, dialect) = (|it: &Path| is_product(&code.index, it), Some(Dialect::Postgres));
    let usage = Usage::of(&code, &Tables::new(dialect, tables), &|_| true);
    let scan = Scan::of(&code, true, &is_blamed, &|| false);
    assert!(scan.failed.is_empty());
    let filters = unindexed_filters(&code, &usage, &indexed, dialect, &is_blamed);
    [scan.issues, filters, unused_exports(&code, files, &is_blamed, &|| false)].concat()
}

/// The lines on which a case's findings and its marks differ.
fn run(rule: &str, case: &str) -> Vec<String> {
    let (head, rest) = case.split_once("\n--- ").expect("a file");
    let schema: Vec<&str> = head.lines().filter_map(|it| it.strip_prefix("### ")).collect();
    let sections: Vec<(&str, &str)> =
        rest.split("\n--- ").map(|it| it.split_once('\n').unwrap_or((it, ""))).collect();
    let mut files = MemorySnapshot::default();
    for (name, text) in &sections {
        files.insert(Path::new(ROOT).join(name), &format!("{text}\n").replace(" <<\n", "\n"));
    }
    let place = |it: &Location| {
        (it.path.clone(), LineIndex::new(&files.text(&it.path).unwrap()).line(it.range.start))
    };
    let found = issues(&files, &schema);
    let found: Vec<_> =
        found.iter().filter(|it| it.rule == rule).map(|it| place(&it.location)).collect();
    let mut wrong = Vec::new();
    for (name, text) in sections {
        for (at, line) in text.lines().enumerate() {
            let here = (Path::new(ROOT).join(name).into(), at + 1);
            let count = found.iter().filter(|it| **it == here).count();
            if count != usize::from(line.ends_with(" <<")) {
                wrong.push(format!("{rule}: {count} at {name}:{}: {}", at + 1, line.trim()));
            }
        }
    }
    wrong
}

#[test]
fn every_marked_line_has_a_finding_and_no_other_has() {
    let dir = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/optimize/cases");
    let mut wrong = Vec::new();
    for path in std::fs::read_dir(dir).unwrap().map(|it| it.unwrap().path()) {
        let text = format!("\n{}", std::fs::read_to_string(&path).unwrap());
        assert!(text.contains(" <<\n"), "{path:?} expects nothing");
        let rule = path.file_stem().unwrap().to_str().unwrap();
        wrong.extend(text.split("\n=== ").skip(1).flat_map(|it| run(rule, it)));
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

#[test]
fn odd_text_neither_panics_nor_hides_a_finding() {
    let mut files = MemorySnapshot::default();
    let slow = "import time\r\nasync def é():\r\n    print('é'); time.sleep(1)\r\n";
    files.insert("/app/a.py", slow);
    files.insert("/app/b.js", &format!("function f() {{\n{}", "for (const é of a.b(\n".repeat(50)));
    files.insert("/app/c.js", &format!("function f() {{ a\n{} }}", ".map(x => x)\n".repeat(300)));
    let found = issues(&files, &[]);
    assert_eq!(Vec::from_iter(found.iter().map(|it| it.rule)), ["blocking-call"]);
    let range = found[0].location.range;
    assert_eq!(&slow[range.start..range.end], "time.sleep(1)");
}
