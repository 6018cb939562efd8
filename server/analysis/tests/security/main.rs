//! Runs the cases in `cases/`. Each is a file, after a line `--- NAME`. A line that must have a
//! finding ends in `  !! RULE: PART OF THE MESSAGE`, and no other line may have one.

use std::path::Path;
use std::sync::Arc;

use forewarn_analysis::optimize::{Issue, security};
use forewarn_base::LineIndex;
use forewarn_code::Parsed;

fn issues(name: &str, text: &str) -> Vec<Issue> {
    let (path, text) = (Path::new(name), Arc::from(text));
    match Parsed::new(path, &text) {
        Some(file) => security::in_file(&file),
        None => security::in_template(path, &text),
    }
}

fn wrong_lines(case: &str, line_end: &str) -> Vec<String> {
    let (name, case) = case.split_once('\n').unwrap();
    let lines: Vec<(&str, &str)> =
        case.lines().map(|it| it.split_once("  !! ").unwrap_or((it, ""))).collect();
    let text: String = lines.iter().flat_map(|it| [it.0, line_end]).collect();
    let (found, index) = (issues(name, &text), LineIndex::new(&text));
    let wrong = |(line, (code, expected)): (usize, &(&str, &str))| {
        let here = found.iter().filter(|it| index.line(it.location.range.start) == line + 1);
        let here: Vec<&Issue> = here.collect();
        let is_right = match (expected.split_once(": "), &here[..]) {
            (Some((rule, part)), [it]) => it.rule.contains(rule) && it.message.contains(part),
            (None, []) => true,
            _ => false,
        };
        let messages: Vec<&String> = here.iter().map(|it| &it.message).collect();
        (!is_right).then(|| format!("{name}: {code}\n  {messages:?}, but expected [{expected}]"))
    };
    lines.iter().enumerate().filter_map(wrong).collect()
}

#[test]
fn every_case_has_its_findings_and_no_others() {
    let dir = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/security/cases");
    let files = std::fs::read_dir(dir).unwrap().map(|it| it.unwrap().path());
    let text: String =
        files.map(|it| format!("\n{}", std::fs::read_to_string(it).unwrap())).collect();
    assert!(text.contains("  !! "));
    for line_end in ["\n", "\r\n"] {
        let cases = text.split("\n--- ").skip(1);
        let wrong: Vec<String> = cases.flat_map(|it| wrong_lines(it, line_end)).collect();
        assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
    }
}

#[test]
fn a_finding_points_to_where_the_value_enters_and_is_put_in() {
    let text =
        "def f():\n  é = request.args['a']\n  q = 'SELECT 1 FROM t WHERE ' + é\n  db.execute(q)\n";
    let [issue] = &issues("a.py", text)[..] else { panic!("not one finding") };
    let places: Vec<&str> = issue.related.iter().map(|it| &text[it.location.range]).collect();
    assert_eq!(places, ["é", "request.args"]);
}

#[test]
fn deep_and_long_expressions_end() {
    let nested = format!("db.query({}a{})", "(".repeat(5000), ")".repeat(5000));
    assert_eq!(issues("a.js", &nested), []);
    let sum = format!("db.query('SELECT 1 FROM t '{} + req.query.a)", " + 'x'".repeat(5000));
    assert_eq!(issues("a.js", &sum).len(), 1);
    let doubled = format!("q = req.query.a;{} db.query(q)", "if (a) q = q + q;".repeat(200));
    assert!(issues("a.js", &doubled).len() <= 1);
}
