//! The reading of shell commands. The commands in `cases/` are data, and are never run.
//!
//! A case is `$ COMMAND` or `PS> COMMAND`, then `=> ` and what is expected, joined by ` & `.
//! Changes and objections are always compared. Reads, runs and stored commands are compared where
//! the case names one, or says `reads nothing` or `runs nothing`. After a run's purposes, `+` says
//! that success proves it and `-` that failure does. `CASES=sql` picks files by their names.

#[cfg(target_os = "linux")]
mod bash;
mod robustness;

use std::fs;
use std::path::{Path, PathBuf};

use forewarn_base::MemorySnapshot;
use forewarn_gate::shell::{Reading, Surroundings, describe, read};
use forewarn_gate::{Applied, Ground, Outcome, Purpose};

const ROOT: &str = "/app";

struct Case {
    command: String,
    is_powershell: bool,
    expected: Vec<String>,
}

fn cases_in(text: &str) -> Vec<Case> {
    let mut cases = Vec::new();
    let mut lines = text.lines();
    while let Some(line) = lines.next() {
        let Some((prompt @ ("$" | "PS>"), first)) = line.split_once(' ') else { continue };
        let mut text = first.to_owned();
        while !text.contains("  => ") && !text.contains("\n=> ") {
            text.extend(["\n", lines.next().expect("a case ends with `=>`")]);
        }
        let (command, expected) = text.rsplit_once("=> ").unwrap();
        let expected = expected.split(" & ").map(str::to_owned).collect();
        let command = command.trim_end().to_owned();
        cases.push(Case { command, is_powershell: prompt != "$", expected });
    }
    cases
}

fn case_files() -> Vec<(PathBuf, Vec<Case>)> {
    let dir = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/shell/cases");
    let mut paths: Vec<PathBuf> = fs::read_dir(dir).unwrap().map(|it| it.unwrap().path()).collect();
    paths.sort();
    paths.into_iter().map(|it| (it.clone(), cases_in(&fs::read_to_string(it).unwrap()))).collect()
}

fn project_files() -> impl Iterator<Item = (&'static str, &'static str)> {
    include_str!("project.txt").split("=== ").filter_map(|it| it.split_once('\n'))
}

fn project(root: &Path) -> MemorySnapshot {
    let mut files = MemorySnapshot::default();
    project_files().for_each(|(name, text)| files.insert(root.join(name), text));
    files
}

fn reading_of(command: &str, is_powershell: bool, files: &MemorySnapshot) -> Reading {
    let (dir, home) = (Path::new(ROOT), Some(Path::new("/home/me")));
    read(command, &Surroundings { dir, home, files, is_powershell })
}

fn seen(case: &Case, files: &MemorySnapshot) -> Vec<String> {
    let reading = reading_of(&case.command, case.is_powershell, files);
    let name = |path: &Path| path.strip_prefix(ROOT).unwrap_or(path).display().to_string();
    let names = |start: &str| case.expected.iter().any(|it| it.starts_with(start));
    let mut seen = Vec::from_iter(reading.is_cut_short.then(|| "cut short".to_owned()));
    for change in &reading.changes {
        let path = name(&change.path);
        seen.push(match change.applied(files) {
            Applied::Text(_) if case.expected.contains(&format!("write {path}")) => {
                format!("write {path}")
            }
            Applied::Text(text) => format!("write {path} {text:?}"),
            Applied::Gone => format!("delete {path}"),
            Applied::Unknown => format!("unknown {path}"),
        });
    }
    for objection in &reading.objections {
        seen.push(if objection.ground == Ground::Destroys { "destroys" } else { "asks" }.into());
    }
    seen.dedup();
    seen.extend(reading.loads.iter().map(|it| format!("load {it}")));
    for (path, is_whole) in reading.reads.iter().filter(|_| names("read")) {
        seen.push(format!("read {}{}", name(path), if *is_whole { " whole" } else { "" }));
    }
    let (passed, failed) =
        (reading.runs(Outcome::Succeeded), reading.runs(Outcome::Failed(Some(3))));
    for (run, failed) in passed.iter().zip(failed) {
        let purposes = serde_json::to_string(&run.purposes).unwrap().replace(['[', '"', ']'], "");
        let marks = [(run.exit == Some(0), "+"), (failed.exit == Some(3), "-")];
        let marks: String = marks.iter().filter(|it| it.0).map(|it| it.1).collect();
        seen.extend(names("run").then(|| format!("run {purposes} {marks}").trim_end().to_owned()));
        seen.extend(names("stored").then(|| format!("stored {}", run.command)));
    }
    seen
}

#[test]
fn commands_are_read_as_their_cases_say() {
    let (files, only) = (project(Path::new(ROOT)), std::env::var("CASES").unwrap_or_default());
    let (mut count, mut wrong) = (0, Vec::new());
    for (path, cases) in case_files() {
        for case in
            cases.iter().filter(|_| path.file_name().unwrap().to_string_lossy().contains(&only))
        {
            let (mut seen, mut expected) = (seen(case, &files), case.expected.clone());
            expected.retain(|it| !matches!(&it[..], "nothing" | "reads nothing" | "runs nothing"));
            seen.sort();
            expected.sort();
            count += 1;
            if seen != expected {
                wrong.push(format!(
                    "$ {}\n  expected {}\n  but read {}",
                    case.command,
                    expected.join(" & "),
                    seen.join(" & ")
                ));
            }
        }
    }
    println!("{count} cases");
    assert!(
        count > 0 && wrong.is_empty(),
        "{} of {count} differ:\n{}",
        wrong.len(),
        wrong.join("\n")
    );
}

#[test]
fn a_reason_quotes_no_argument() {
    let files = project(Path::new(ROOT));
    let command = "psql postgres://a:hunter2@db/x -c 'DROP TABLE hunter2'; npm run db:reset:hunter2; \
                   dropdb hunter2; forewarn migrate down --confirm hunter2";
    let objections = reading_of(command, false, &files).objections;
    assert_eq!(objections.len(), 4);
    assert!(objections.iter().all(|it| !it.reason.contains("hunter2")), "{objections:?}");
}

#[test]
fn an_edit_in_place_adds_only_the_lines_that_it_changes() {
    let files = project(Path::new(ROOT));
    let reading = reading_of("sed -i s/two/2/ notes.md", false, &files);
    assert_eq!(reading.changes[0].new_text().as_deref(), Some("2\n"));
}

#[test]
fn our_own_calls_are_listed_with_their_arguments() {
    let reading = reading_of(
        "cd src && npx forewarn pair done --session $ID",
        false,
        &project(Path::new(ROOT)),
    );
    assert_eq!(reading.ours, [["pair", "done", "--session", "…"]]);
}

#[test]
fn an_outcome_that_is_not_known_gives_no_exit_code() {
    let reading = reading_of("pytest", false, &MemorySnapshot::default());
    assert_eq!(reading.runs(Outcome::Unknown)[0].exit, None);
    assert_eq!(reading.runs(Outcome::Failed(None))[0].exit, Some(1));
}

#[test]
fn a_command_that_we_start_is_described() {
    let described = |argv: &[&str]| {
        let run = describe(&argv.iter().map(|it| it.to_string()).collect::<Vec<_>>());
        (run.command, run.purposes)
    };
    assert_eq!(
        described(&["env", "KEY=abc", "pytest", "-x"]),
        ("env KEY=… pytest -x".into(), vec![Purpose::Test])
    );
    assert_eq!(
        described(&["sh", "-c", "cd api && go test ./..."]),
        ("sh -c … (go test ./...)".into(), vec![Purpose::Test])
    );
    assert_eq!(described(&["sh", "-c", "pytest || true"]).1, []);
    assert_eq!(described(&["grep", "-q", "done", "notes.md"]).1, [Purpose::Other]);
    assert_eq!(described(&["echo", "all is well"]), ("echo …".into(), vec![]));
}
