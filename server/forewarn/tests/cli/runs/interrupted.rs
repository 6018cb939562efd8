//! A run that ends in any phase resumes to the same report.

use std::process::{Child, Stdio};
use std::sync::Mutex;

use forewarn_engine::{Command, Engine, Monitor, Reply};
use serde_json::{Value, json};

use super::{QUERIES, forget_runs, only_run, shop};
use crate::project::{Project, Run, assert_has};

/// Each command, and its requirement.
const REPORTS: [(&str, Option<&str>); 5] = [
    ("review", None),
    ("review", Some("drop orders.id")),
    ("discover", None),
    ("optimize", None),
    ("plan", Some("show the notes of orders on a page")),
];

/// Notes each step, and cancels once `last` of them have begun.
struct Steps {
    seen: Mutex<Vec<String>>,
    last: usize,
}

impl Monitor for Steps {
    fn progress(&self, message: &str) {
        self.seen.lock().unwrap().extend((!message.starts_with("Saved")).then(|| message.into()));
    }

    fn is_cancelled(&self) -> bool {
        self.seen.lock().unwrap().len() >= self.last
    }
}

type Outcome = Result<(Value, String), String>;

fn run(project: &Project, (name, arguments): (&str, Value), last: usize) -> (Outcome, Vec<String>) {
    let command = Command::from_json(&format!("forewarn.{name}"), arguments).unwrap();
    let steps = Steps { seen: Mutex::default(), last };
    let outcome = match Engine::new().run_monitored(&project.path(""), &command, &steps) {
        Ok(Reply::Done(report)) => Ok((report.data(), report.markdown())),
        Ok(_) => panic!("{name} asked a question"),
        Err(error) => Err(error.to_string()),
    };
    (outcome, steps.seen.into_inner().unwrap())
}

fn deep((name, requirement): (&'static str, Option<&str>)) -> (&'static str, Value) {
    let mut arguments = json!({"depth": "deep"});
    requirement.into_iter().for_each(|it| arguments["requirement"] = it.into());
    (name, arguments)
}

fn resume(project: &Project) -> (Outcome, Vec<String>) {
    run(project, ("resume", json!({"id": only_run(project)})), usize::MAX)
}

/// None before the run has begun.
fn saved_phases(project: &Project) -> Option<Vec<String>> {
    let folder = std::fs::read_dir(project.path(".forewarn/runs")).ok()?.next()?.ok()?;
    let manifest = std::fs::read(folder.path().join("run.json")).ok()?;
    let manifest: Value = serde_json::from_slice(&manifest).expect("it is whole at all times");
    Some(manifest["phases"].as_object()?.keys().cloned().collect())
}

#[test]
fn cancelled_at_each_step_it_resumes_without_redoing_what_was_saved() {
    for report in REPORTS {
        let project = shop();
        let (whole, steps) = run(&project, deep(report), usize::MAX);
        assert!(whole.is_ok(), "{whole:?}");
        assert_eq!(resume(&project), (whole.clone(), Vec::new()), "{report:?}");
        let mut phases_at_stops = Vec::new();
        let all_phases = saved_phases(&project).unwrap().len();
        for last in 1..=steps.len() {
            forget_runs(&project);
            let error = run(&project, deep(report), last).0.unwrap_err();
            assert_has(&error, &format!("`forewarn resume {}`", only_run(&project)));
            let saved = saved_phases(&project).unwrap();
            phases_at_stops.push(saved.len());
            let (resumed, redone) = resume(&project);
            assert_eq!(resumed, whole, "{report:?} at {}", steps[last - 1]);
            assert_eq!(redone.contains(&steps[0]), saved.is_empty(), "{report:?}: {redone:?}");
        }
        phases_at_stops.dedup();
        assert_eq!(phases_at_stops, Vec::from_iter(0..all_phases), "{report:?}");
    }
}

#[test]
fn after_a_change_it_gives_what_a_fresh_run_gives() {
    let changes: [&dyn Fn(&Project); 6] = [
        &|it| it.write("AGENTS.md", "- Show the notes of orders as text.\n"),
        &|it| it.write("AGENTS.md", "- Keep each page short.\n"),
        &|it| it.write("app/queries.py", format!("import os\n\n\n{QUERIES}")),
        &|it| it.write("db/2.sql", "CREATE TABLE notes (order_id integer REFERENCES orders);"),
        &|it| std::fs::remove_file(it.path("app/views.py")).unwrap(),
        &|it| it.commit(),
    ];
    for report in REPORTS {
        let project = shop();
        let mut seen = vec![run(&project, deep(report), usize::MAX).0.unwrap()];
        for change in changes {
            change(&project);
            let resumed = resume(&project).0.unwrap();
            forget_runs(&project);
            assert_eq!(resumed, run(&project, deep(report), usize::MAX).0.unwrap(), "{report:?}");
            seen.push(resumed);
        }
        seen.dedup();
        assert!(seen.len() > 2, "{report:?}");
    }
}

#[test]
fn a_review_is_redone_when_its_base_has_moved() {
    let project = shop();
    project.commit();
    project.git("tag start");
    let before = project.json("review --since start");
    project.git("tag -f start HEAD~1");
    let resumed = project.json(&format!("resume {}", only_run(&project)));
    assert_ne!(resumed, before);
    assert_eq!(resumed, project.json("review --since start"));
}

/// It is running, or has ended, with so many phases saved.
fn started(project: &Project, (name, requirement): (&str, Option<&str>), phases: usize) -> Child {
    let mut command = project.forewarn(&format!("{name} --depth deep --format json"));
    command.args(requirement).stdout(Stdio::null()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    while saved_phases(project).is_none_or(|it| it.len() < phases)
        && child.try_wait().unwrap().is_none()
    {
        std::thread::yield_now();
    }
    child
}

#[test]
fn killed_after_each_phase_it_resumes_to_the_same_report() {
    for report in REPORTS {
        let project = shop();
        started(&project, report, 0).wait().unwrap();
        let saved =
            |name: &str| project.read(&format!(".forewarn/runs/{}/{name}", only_run(&project)));
        let whole = (saved("report.json"), saved("report.md"));
        for phases in 0..=saved_phases(&project).unwrap().len() {
            std::fs::remove_dir_all(project.path(".forewarn")).unwrap();
            let mut child = started(&project, report, phases);
            child.kill().unwrap();
            child.wait().unwrap();
            let printed = project.json(&format!("resume {}", only_run(&project)));
            assert_eq!(printed, serde_json::from_str::<Value>(&whole.0).unwrap(), "{report:?}");
            assert_eq!((saved("report.json"), saved("report.md")), whole, "{report:?}");
        }
    }
}

#[cfg(unix)]
#[test]
fn ctrl_c_says_how_to_resume() {
    let project = shop();
    // Git, which a review asks once it has begun, stands in for the terminal.
    let interrupt = r#"[ -d .forewarn/runs ] && mkdir ../sent 2>/dev/null && kill -INT $PPID"#;
    project.script("../bin/git", &format!("{interrupt}\nPATH=${{PATH#*:}} exec git \"$@\""));
    let path = format!("{}:{}", project.path("../bin").display(), std::env::var("PATH").unwrap());
    let run = Run::of(project.forewarn("review").env("PATH", path));
    assert_eq!(run.status, 2);
    assert_has(&run.stderr, &format!("`forewarn resume {}`", only_run(&project)));
    assert_has(&project.run("resume").stdout, ", interrupted");
}

#[test]
fn an_edit_to_prose_does_not_have_the_code_read_again() {
    let project = shop();
    for (report, spared) in [
        (REPORTS[0], "Comparing the code"),
        (REPORTS[1], "Indexing the code"),
        (REPORTS[3], "Advisories"),
        (REPORTS[4], "Previewing the risks"),
    ] {
        project.write("README.md", "One.");
        assert!(run(&project, deep(report), usize::MAX).1.contains(&spared.into()));
        project.write("README.md", "Two.");
        let (resumed, redone) = resume(&project);
        assert!(!redone.contains(&spared.into()), "{report:?}: {redone:?}");
        forget_runs(&project);
        assert_eq!(resumed, run(&project, deep(report), usize::MAX).0, "{report:?}");
        forget_runs(&project);
    }
}
