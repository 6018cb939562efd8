//! Runs the cases in `cases/`. Each is a small project, a question and its answer:
//!
//! ```text
//! === what the case shows
//! --- a.py           a file, and its lines
//! +++ a.py           the same file after a change; `+++ a.py deleted` takes it away
//! ??? changes        or `public names`, `imports`, `routes`, `tests`, `dependents a.py`,
//!                    `uses a.py Class.name`, `advice`
//! the answer's lines
//! ```

mod manifests;

use std::path::Path;
use std::sync::Arc;

use forewarn_base::{LineIndex, Location, MemorySnapshot, Related, Snapshot};
use forewarn_code::api::{Baseline, changes};
use forewarn_code::facts::as_unread;
use forewarn_code::{Index, Parsed, Source, Symbol, Target};

const ROOT: &str = "/app";

fn index(files: &[(&str, String)]) -> Index {
    let mut snapshot = MemorySnapshot::default();
    files.iter().for_each(|(name, text)| snapshot.insert(Path::new(ROOT).join(name), text));
    let read = |path: &Path| Source::read(&Parsed::new(path, &snapshot.text(path).unwrap())?);
    let paths = snapshot.files_under(Path::new(ROOT));
    Index::link(
        &snapshot,
        Path::new(ROOT),
        paths.iter().filter_map(|it| read(it)).map(Arc::new).collect(),
    )
}

fn name(path: &Path) -> String {
    path.strip_prefix(ROOT).unwrap().display().to_string()
}

fn place(index: &Index, at: &Location) -> String {
    let line = index.file(&at.path).map_or(0, |it| LineIndex::new(&it.text).line(at.range.start));
    format!("{}:{line}", name(&at.path))
}

fn answer(question: &str, old: Index, new: &Index) -> Vec<String> {
    let mut lines = Vec::new();
    match question.split(' ').collect::<Vec<_>>()[..] {
        ["changes"] => {
            let baseline = Baseline::new(old);
            for change in baseline.index.files().flat_map(|it| changes(&baseline, new, &it.path)) {
                let published = if change.is_published { " (published)" } else { "" };
                lines.push(format!(
                    "{} {}{published}",
                    place(new, &change.location),
                    change.message
                ));
                let line = |word, it: &Related| {
                    format!(
                        "  {word} {} {}",
                        place(new, &it.location),
                        it.message.trim_end_matches(" here")
                    )
                };
                lines.extend(change.broken.iter().map(|it| line("broken", it)));
                lines.extend(change.possible.iter().map(|it| line("possible", it)));
            }
        }
        ["public", "names"] => {
            let baseline = Baseline::new(old);
            let all = baseline.index.files().flat_map(|it| changes(&baseline, new, &it.path));
            lines.extend(all.filter_map(|it| it.public_name));
        }
        ["advice"] => {
            let baseline = Baseline::new(old);
            let all = baseline.index.files().flat_map(|it| changes(&baseline, new, &it.path));
            lines.extend(all.map(|it| it.advice));
        }
        ["imports"] => {
            for file in new.files() {
                for (import, target) in
                    file.imports().filter(|(it, _)| !it.is_implied && !it.specifier.is_empty())
                {
                    let target = match target {
                        Target::Module { files, .. } => {
                            files.iter().map(|it| name(it)).collect::<Vec<_>>().join(" ")
                        }
                        Target::External(package) => format!("package {package}"),
                        Target::Missing => "nothing".into(),
                    };
                    lines.push(format!("{} {target}", place(new, &file.location(import.range))));
                }
            }
            lines.dedup();
        }
        ["routes"] => {
            for (file, route) in
                new.files().flat_map(|file| file.facts.routes.iter().map(move |it| (file, it)))
            {
                let (at, handler) =
                    (place(new, &file.location(route.range)), route.handler.join("."));
                let guards =
                    Vec::from_iter(route.guards.iter().filter(|it| as_unread(it).is_none()));
                lines.push(format!("{at} {} {} -> {handler} {guards:?}", route.method, route.path));
            }
        }
        ["tests"] => {
            lines.extend(new.files().filter(|it| it.facts.is_test).map(|it| name(&it.path)))
        }
        ["dependents", path] => {
            let dependents = new.graph().dependents([Path::new(ROOT).join(path).as_path()]);
            lines.extend(
                dependents.iter().map(|(path, distance)| format!("{} {distance}", name(path))),
            );
        }
        ["uses", path, label] => {
            let file = new.file(&Path::new(ROOT).join(path)).unwrap();
            let mut symbols = (0..file.facts.definitions.len()).map(|index| Symbol { file, index });
            lines.extend(
                new.uses(symbols.find(|it| it.label() == label).unwrap())
                    .iter()
                    .map(|it| place(new, it)),
            );
        }
        _ => panic!("unknown question `{question}`"),
    }
    lines
}

/// What is wrong with a case's answers.
fn run(case: &str) -> Vec<String> {
    let mut sections: Vec<(&str, &str, String)> = Vec::new();
    for line in case.lines().skip(1) {
        match line.split_once(' ') {
            Some((mark @ ("---" | "+++" | "???"), title)) => {
                sections.push((mark, title, String::new()))
            }
            _ => sections.last_mut().unwrap().2.extend([line, "\n"]),
        }
    }
    let of = |mark| sections.iter().filter(move |it| it.0 == mark).map(|it| (it.1, it.2.clone()));
    let (old, mut new): (Vec<_>, Vec<_>) = (of("---").collect(), of("---").collect());
    for (name, text) in of("+++") {
        new.retain(|it| it.0 != name.trim_end_matches(" deleted"));
        new.extend((!name.ends_with(" deleted")).then_some((name, text)));
    }
    assert!(of("???").count() > 0, "no question in: {case}");
    let wrong = |(question, expected): (&str, String)| {
        let found = answer(question, index(&old), &index(&new)).join("\n");
        (found != expected.trim_end()).then(|| {
            format!(
                "=== {}\n??? {question}\n{found}\n... but expected\n{expected}",
                case.lines().next().unwrap()
            )
        })
    };
    of("???").filter_map(wrong).collect()
}

/// `CASES=python` runs the files whose names start so.
#[test]
fn every_case_gets_its_answer() {
    let start = std::env::var("CASES").unwrap_or_default();
    let dir = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/index/cases");
    let files = std::fs::read_dir(dir).unwrap().map(Result::unwrap);
    let chosen = files.filter(|it| it.file_name().to_string_lossy().starts_with(&start));
    let text: String =
        chosen.map(|it| format!("\n{}", std::fs::read_to_string(it.path()).unwrap())).collect();
    assert!(!text.is_empty());
    let wrong: Vec<String> = text.split("\n=== ").skip(1).flat_map(run).collect();
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}
