//! Runs the cases in `cases/`. Each is a small project, and questions with their answers:
//!
//! ```text
//! === what the case shows
//! --- a.py                a file, and its lines
//! ??? cycles              a part of the report; `paths users:id,name` names its tables too
//! a.py:1 b.py:1           a line for each item
//! ```

use std::path::Path;

use forewarn_analysis::Codebase;
use forewarn_analysis::data::{Table, Tables, Usage};
use forewarn_analysis::discover::{self, Cycle, Cycles, Manifests, Modules, Tree};
use forewarn_base::{Dialect, MemorySnapshot};

const ROOT: &str = "/work";

fn lines<T>(items: impl IntoIterator<Item = T>, line: impl Fn(T) -> String) -> Vec<String> {
    items.into_iter().map(|it| line(it).trim_end().to_owned()).collect()
}

fn answer(question: &str, tree: &Tree<'_>, code: &Codebase) -> Vec<String> {
    let (question, arguments) = question.split_once(' ').unwrap_or((question, ""));
    let ring = |it: Cycle| lines(it.ring, |it| it.to_string()).join(" ");
    let entries = || discover::entry_points(tree, code);
    match question {
        "languages" => lines(discover::languages(tree), |it| {
            format!("{} {} {}", it.name, it.percent, it.files)
        }),
        "frameworks" => lines(Manifests::of(tree).frameworks(), |it| {
            let (version, lock) =
                (it.version.unwrap_or("?".into()), it.lock_file.unwrap_or_default());
            format!("{} {version}{} {} {lock}", it.name, if it.exact { "!" } else { "" }, it.place)
        }),
        "packages" => lines(Manifests::of(tree).packages(), |it| {
            format!("{} {} {}", it.name, it.path, it.depends_on.join(" "))
        }),
        "build" => lines(discover::build_files(tree), |it| format!("{} {}", it.kind, it.path)),
        "commands" => lines(discover::commands(tree), |it| format!("{} {}", it.place, it.command)),
        "entries" => lines(entries(), |it| format!("{} {}", it.kind, it.place)),
        "tiers" => {
            lines(discover::tiers(tree, code, &entries()), |it| format!("{} {}", it.tier, it.path))
        }
        "routes" => lines(discover::routes(tree, code), |it| {
            format!("{} {} {} {}", it.method, it.route, it.place, it.guards.join(" "))
        }),
        "cycles" => lines(Cycles::of(tree, code).direct, ring),
        "deferred" => lines(Cycles::of(tree, code).deferred, ring),
        "layers" => lines(Modules::of(tree, code).layers, |it| it.join(" ")),
        "diagram" => {
            lines(Modules::of(tree, code).diagram.unwrap_or_default().lines(), str::to_owned)
        }
        "conventions" => lines(discover::conventions(tree, code), |it| {
            format!("{} {}/{}", it.description, it.count, it.total)
        }),
        "patterns" => lines(discover::patterns(tree, code), |it| {
            format!("{} {} {}", it.name, it.count, it.example)
        }),
        "risks" => {
            let cycles = discover::cycle_risks(&Cycles::of(tree, code).direct);
            let all = [
                cycles,
                discover::code_risks(tree, code),
                discover::lock_risks(tree, &Manifests::of(tree)),
            ];
            lines(all.concat(), |it| format!("{} {}", it.kind, it.place))
        }
        "paths" => {
            let tables =
                arguments.split(' ').filter_map(|it| it.split_once(':')).map(|(name, columns)| {
                    Table {
                        name: name.into(),
                        columns: columns.split(',').map(Into::into).collect(),
                    }
                });
            let usage = Usage::of(
                code,
                &Tables::new("postgresql".parse::<Dialect>().ok(), tables),
                &|_| true,
            );
            lines(discover::paths(tree, code, &usage, &|| false), |it| {
                lines(it.hops, |it| format!("{} {}", it.name, it.place)).join(" > ")
            })
        }
        _ => panic!("unknown question `{question}`"),
    }
}

/// What is wrong with a case's answers.
fn run(case: &str) -> Vec<String> {
    let mut sections: Vec<(&str, &str, String)> = Vec::new();
    for line in case.lines().skip(1) {
        match line.split_once(' ') {
            Some((mark @ ("---" | "???"), title)) => sections.push((mark, title, String::new())),
            _ => sections.last_mut().unwrap().2.extend([line, "\n"]),
        }
    }
    let of = |mark| sections.iter().filter(move |it| it.0 == mark).map(|it| (it.1, it.2.as_str()));
    let (mut files, root) = (MemorySnapshot::default(), Path::new(ROOT));
    of("---").for_each(|(name, text)| files.insert(root.join(name), text));
    let (tree, code) =
        (Tree::new(&files, root, root), Codebase::build(&files, root, None, &|| false).unwrap());
    assert!(of("???").count() > 0, "no question in: {case}");
    let wrong = |(question, expected): (&str, &str)| {
        let (title, found) =
            (case.lines().next().unwrap(), answer(question, &tree, &code).join("\n"));
        (found != expected.trim_end())
            .then(|| format!("=== {title}\n??? {question}\n{found}\n... but expected\n{expected}"))
    };
    of("???").filter_map(wrong).collect()
}

#[test]
fn every_case_gets_its_answer() {
    let files =
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/discover/cases")).unwrap();
    let text: String = files
        .map(|it| format!("\n{}", std::fs::read_to_string(it.unwrap().path()).unwrap()))
        .collect();
    assert!(!text.is_empty());
    let wrong: Vec<String> = text.split("\n=== ").skip(1).flat_map(run).collect();
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

#[test]
fn only_the_products_own_file_is_too_large() {
    let (mut files, root) = (MemorySnapshot::default(), Path::new(ROOT));
    for name in ["big.py", "tests/test_big.py", "migrations/0001.py", "examples/big.py"] {
        files.insert(root.join(name), &"a = 1\n".repeat(1001));
    }
    files.insert(root.join("fine.py"), &"a = 1\n".repeat(1000));
    let code = Codebase::build(&files, root, None, &|| false).unwrap();
    assert_eq!(answer("risks", &Tree::new(&files, root, root), &code), ["large-file big.py:1"]);
}

#[test]
fn a_folder_that_holds_most_files_is_divided_however_many_parts_it_has() {
    let (mut files, root) = (MemorySnapshot::default(), Path::new(ROOT));
    let parts = (0..30).map(|it| format!("internal/part{it}/a.py"));
    for name in parts.chain(["a/a.py", "b/a.py", "c/a.py", "internal/part9/b.py"].map(Into::into)) {
        files.insert(root.join(name), "a = 1\n");
    }
    let code = Codebase::build(&files, root, None, &|| false).unwrap();
    let modules = Modules::of(&Tree::new(&files, root, root), &code).modules;
    let size = |name| modules.iter().find(|it| it.name == name).map(|it| it.files);
    assert_eq!((size("internal/part9"), size("internal")), (Some(2), Some(11)));
}
