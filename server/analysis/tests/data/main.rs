//! Runs the cases in `cases/`. Each is a schema, a small project, and questions with their answers:
//!
//! ```text
//! === what the case shows
//! ### postgresql          the dialect, and then a line for each table: `users: id name`
//! --- a.py                a file, and its lines
//! ??? uses users name     or `uses users` for the table itself, or `inserts users`
//! a.py:3 name             the text that is pointed at, and then `possible` or `mapped` if so
//! ```

use std::path::Path;

use forewarn_analysis::data::{Table, Tables, Through, Usage};
use forewarn_analysis::{Codebase, FactCache};
use forewarn_base::{LineIndex, Location, MemorySnapshot, Snapshot};

const ROOT: &str = "/app";

fn tables(dialect: &str, lines: &str) -> Tables {
    let table = |line: &str| {
        let (name, columns) = line.split_once(':')?;
        Some(Table {
            name: name.into(),
            columns: columns.split_whitespace().map(Into::into).collect(),
        })
    };
    Tables::new(dialect.parse().ok(), lines.lines().filter_map(table))
}

fn answer(question: &str, usage: &Usage, files: &MemorySnapshot) -> Vec<String> {
    let place = |at: &Location| {
        let line = LineIndex::new(&files.text(&at.path).unwrap()).line(at.range.start);
        format!("{}:{line}", at.path.strip_prefix(ROOT).unwrap().display())
    };
    let mark = |is_so: bool, word| if is_so { word } else { "" };
    match question.split(' ').collect::<Vec<_>>()[..] {
        ["uses", table, ref column @ ..] => {
            Vec::from_iter(usage.uses_of(table, column.first().copied()).map(|it| {
                let (text, range) = (files.text(&it.location.path).unwrap(), it.location.range);
                let possible = mark(!it.is_certain, " possible");
                let mapped =
                    mark(matches!(it.through, Through::Access { is_mapped: true, .. }), " mapped");
                format!(
                    "{} {}{possible}{mapped}",
                    place(&it.location),
                    &text[range.start..range.end]
                )
            }))
        }
        ["inserts", table] => {
            Vec::from_iter(usage.inserts.iter().filter(|it| it.table == table).map(|it| {
                format!(
                    "{} ({}){}",
                    place(&it.location),
                    it.columns.join(" "),
                    mark(it.is_open, " open")
                )
            }))
        }
        _ => panic!("unknown question `{question}`"),
    }
}

fn facts(code: &Codebase) -> Vec<String> {
    code.index.files().map(|it| format!("{:?} {:?}", it.facts, it.targets)).collect()
}

/// What is wrong with a case's answers.
fn run(case: &str) -> Vec<String> {
    let mut sections: Vec<(&str, &str, String)> = Vec::new();
    for line in case.lines().skip(1) {
        match line.split_once(' ') {
            Some((mark @ ("###" | "---" | "???"), title)) => {
                sections.push((mark, title, String::new()))
            }
            _ => sections.last_mut().unwrap().2.extend([line, "\n"]),
        }
    }
    let of = |mark| sections.iter().filter(move |it| it.0 == mark).map(|it| (it.1, it.2.as_str()));
    let mut files = MemorySnapshot::default();
    of("---").for_each(|(name, text)| files.insert(Path::new(ROOT).join(name), text));
    let (dialect, schema) = of("###").next().expect("a schema");
    let code = Codebase::build(&files, Path::new(ROOT), None, &|| false).unwrap();
    let usage = Usage::of(&code, &tables(dialect, schema), &|_| true);
    let bytes = FactCache::open("this", &[]).refilled(&code).unwrap_or_default();
    let cache = FactCache::open("this", &bytes);
    let cached = Codebase::build_with(&cache, &files, Path::new(ROOT), None, &|| false).unwrap();
    let again = Usage::of(&cached, &tables(dialect, schema), &|_| true);
    assert_eq!((&again.uses, &again.inserts), (&usage.uses, &usage.inserts), "{case}");
    assert_eq!(facts(&cached), facts(&code), "{case}");
    assert!(of("???").count() > 0, "no question in: {case}");
    let wrong = |(question, expected): (&str, &str)| {
        let (title, found) =
            (case.lines().next().unwrap(), answer(question, &usage, &files).join("\n"));
        (found != expected.trim_end())
            .then(|| format!("=== {title}\n??? {question}\n{found}\n... but expected\n{expected}"))
    };
    of("???").filter_map(wrong).collect()
}

/// `CASES=prisma` runs the files whose names start so.
#[test]
fn every_case_gets_its_answer() {
    let start = std::env::var("CASES").unwrap_or_default();
    let dir = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/cases");
    let files = std::fs::read_dir(dir).unwrap().map(Result::unwrap);
    let chosen = files.filter(|it| it.file_name().to_string_lossy().starts_with(&start));
    let text: String =
        chosen.map(|it| format!("\n{}", std::fs::read_to_string(it.path()).unwrap())).collect();
    assert!(!text.is_empty());
    let wrong: Vec<String> = text.split("\n=== ").skip(1).flat_map(run).collect();
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

#[test]
fn the_first_model_brings_the_scripts_in_that_were_read_before_it() {
    let (root, mut files) = (Path::new(ROOT), MemorySnapshot::default());
    files.insert(root.join("a.ts"), "import { users } from './schema';\nusers.email;");
    files.insert(root.join("schema.ts"), "");
    let before = Codebase::build(&files, root, None, &|| false).unwrap();
    let schema = "import { pgTable, text } from 'drizzle-orm/pg-core';
        export const users = pgTable('users', { email: text() });";
    files.insert(root.join("schema.ts"), schema);
    assert!(before.with_edit(&files, &root.join("schema.ts")).is_none());
    let after = Codebase::build(&files, root, Some(&before), &|| false).unwrap();
    let usage = Usage::of(&after, &tables("postgresql", "users: email"), &|_| true);
    assert_eq!(answer("uses users email", &usage, &files), ["a.ts:2 email", "schema.ts:2 email"]);
}

#[test]
fn the_cache_has_only_the_same_text_at_the_same_path_from_the_same_build() {
    let (root, mut files) = (Path::new(ROOT), MemorySnapshot::default());
    let build = |files: &MemorySnapshot| Codebase::build(files, root, None, &|| false).unwrap();
    let secret = format!("KEY = 'ghp_{}'", "Zq81LmT4vXc7Rb20NdKe95HsWy36PjAu1FgO");
    for (name, text) in [("a.py", "A = 1"), ("b.py", "B = 1"), ("key.py", &secret)] {
        files.insert(root.join(name), text);
    }
    let bytes = FactCache::open("this", &[]).refilled(&build(&files)).unwrap();
    assert_eq!(FactCache::open("this", &bytes).refilled(&build(&files)), None);
    files.insert(root.join("b.py"), "B = 2");
    files.insert(root.join("c.py"), "A = 1");
    let (code, names) = (build(&files), ["a.py", "b.py", "c.py", "key.py"]);
    let held = |by| names.map(|it| FactCache::open(by, &bytes).has(&code, &root.join(it)));
    assert_eq!((held("this"), held("another")), ([true, false, false, false], [false; 4]));
}
