use super::files::{Role, role};
use super::*;
use crate::{Actor, Edited, Event, Ground, Purpose, Record, Run, Stage};

#[derive(Default)]
struct Log(Vec<Record>);

fn spot(path: &str, line: usize) -> Spot {
    Spot { rule: "r".into(), path: path.into(), line }
}

impl Log {
    fn in_mode(mode: Mode, findings: &[Spot]) -> Self {
        let mut log = Self::default();
        log.enter("", Entry::Began { mode, findings: findings.into() });
        log
    }

    fn add(&mut self, session: &str, event: Event) {
        let (id, actor) = (self.0.len() as i64 + 1, Actor::of(Some(session)));
        self.0.push(Record { id, at: 0, actor, event });
    }

    fn enter(&mut self, session: &str, entry: Entry) {
        self.add(session, Event::Pairing(entry));
    }

    fn ran(&mut self, purpose: Purpose, exit: Option<i32>) {
        let run = Run { command: "pytest".into(), purposes: vec![purpose], exit, ..Run::default() };
        self.add("s", Event::Ran(run));
    }

    /// Makes the edit if nothing objects, and tells whether it did.
    fn edits(&mut self, path: &str, lines: usize) -> bool {
        let passes = objections(&self.0, &[(path, lines)]).is_empty();
        if passes {
            let edit = Edited { path: path.into(), lines, stage: Stage::Made, ..Edited::default() };
            self.add("s", Event::Edited(edit));
        }
        passes
    }

    fn begin(&mut self, mode: Mode) {
        if let Some(entry) = begin(Pairing::latest(&self.0).as_ref(), mode, vec![]) {
            self.enter("", entry);
        }
    }
}

#[test]
fn the_driver_checks_in_every_fifty_lines_and_may_then_make_one_large_edit() {
    let mut log = Log::in_mode(Mode::Driver, &[]);
    assert!(log.edits("a.py", 30) && log.edits("b.md", 20));
    assert!(!log.edits("a.py", 0));
    log.begin(Mode::Driver);
    assert!(!log.edits("a.py", 1), "naming the mode again is no check-in");
    log.enter("s", Entry::CheckedIn);
    assert!(log.edits("a.py", 400) && !log.edits("a.py", 1));
    log.enter("", Entry::Paused);
    assert!(log.edits("a.py", 400));
    log.enter("", Entry::Resumed);
    assert!(log.edits("a.py", 50));
}

#[test]
fn the_navigator_asks_about_each_file() {
    let asked = objections(&Log::in_mode(Mode::Navigator, &[]).0, &[("a.py", 1), ("README.md", 1)]);
    assert_eq!(asked.iter().map(|it| it.ground).collect::<Vec<Ground>>(), [Ground::Navigator; 2]);
}

#[test]
fn tdd_wants_red_first_and_leaves_refactoring_free() {
    let mut log = Log::in_mode(Mode::Tdd, &[]);
    assert!(log.edits("tests/test_a.py", 5) && log.edits("README.md", 5));
    for exit in [Some(0), None, Some(127), Some(5)] {
        log.ran(Purpose::Test, exit);
    }
    log.ran(Purpose::Lint, Some(1));
    assert!(!log.edits("a.py", 5));
    log.ran(Purpose::Test, Some(1));
    assert!(log.edits("a.py", 5) && log.edits("tests/test_a.py", 1) && log.edits("a.py", 5));
    log.ran(Purpose::Test, Some(0));
    assert!(log.edits("a.py", 500) && log.edits("b.py", 500));
    assert!(log.edits("tests/test_a.py", 5) && !log.edits("a.py", 5));
    log.ran(Purpose::Test, Some(0));
    assert!(log.edits("a.py", 5));
    log.begin(Mode::Tdd);
    assert!(!log.edits("a.py", 5));
}

#[test]
fn debug_wants_any_failing_run_once() {
    let mut log = Log::in_mode(Mode::Debug, &[]);
    assert!(log.edits("scratch/repro.sh", 5));
    log.ran(Purpose::Other, Some(0));
    assert!(!log.edits("a.py", 5));
    log.ran(Purpose::Other, Some(139));
    log.ran(Purpose::Test, Some(0));
    assert!(log.edits("tests/test_a.py", 5) && log.edits("a.py", 5));
}

#[test]
fn a_review_keeps_edits_to_the_finding_at_hand() {
    let mut log = Log::in_mode(Mode::Review, &[spot("a", 1), spot("b", 1), spot("c", 1)]);
    assert!(log.edits("a", 1) && !log.edits("b", 1));
    log.enter("", Entry::Settled { choice: Choice::Fix });
    assert!(log.edits("a", 1) && log.edits("b", 1) && !log.edits("c", 1));
    log.enter("", Entry::Settled { choice: Choice::Skip });
    log.begin(Mode::Review);
    assert!(!log.edits("a", 1) && !log.edits("b", 1) && log.edits("c", 1));
    log.enter("", Entry::Settled { choice: Choice::Accept });
    assert!(log.edits("z", 1));
}

#[test]
fn a_finding_that_only_moved_is_not_gone() {
    let pairing =
        Pairing::latest(&Log::in_mode(Mode::Review, &[spot("a", 1), spot("a", 5)]).0).unwrap();
    assert!(!pairing.is_gone(0, &[spot("a", 3), spot("a", 7)]));
    assert!(pairing.is_gone(0, &[spot("a", 4)]));
    assert!(!pairing.is_gone(0, &[spot("a", 1)]));
}

#[test]
fn a_sessions_pairing_holds_no_other_but_the_person_can_end_it() {
    let mut log = Log::default();
    log.enter("s", Entry::Began { mode: Mode::Tdd, findings: vec![] });
    let seen = |log: &Log| ["s", "other", ""].map(|it| active(&seen_by(&log.0, it)));
    assert_eq!(seen(&log), [Some(Mode::Tdd), None, Some(Mode::Tdd)]);
    log.enter("", Entry::Ended);
    assert_eq!(seen(&log), [None; 3]);
    log.enter("", Entry::Began { mode: Mode::Driver, findings: vec![] });
    log.enter("s", Entry::Ended);
    assert_eq!(seen(&log), [None, Some(Mode::Driver), Some(Mode::Driver)]);
}

#[test]
fn files_are_told_apart_by_their_paths() {
    let roles = [
        (
            Role::Source,
            "a.py src/latest.py src/contest.ts db/1.sql src/debug.py Größe.java src/config.rs src/api_spec_reader.py",
        ),
        (
            Role::Test,
            "test_a.py a_test.go a.spec.ts src/tests.rs OrderTest.java App.Tests/A.cs spec/a.rb conftest.py",
        ),
        (
            Role::Free,
            "README.md Cargo.toml vite.config.ts .eslintrc.js docs/conf.py Makefile repro.py tmp/a.py debug_a.py a.css",
        ),
    ];
    for (expected, paths) in roles {
        paths.split(' ').for_each(|path| assert_eq!(role(path), expected, "{path}"));
    }
}

#[test]
fn only_what_loosens_the_mode_is_an_escape() {
    let escapes =
        |line: &str, active| is_escape(&Vec::from_iter(line.split(' ').map(String::from)), active);
    for line in [
        "pair pause",
        "--format json pair --session s done",
        "pair --decision x resume",
        "pair tdd",
        "pair next skip",
        "pair --session=s done",
    ] {
        assert!(escapes(line, Some(Mode::Driver)) && !escapes(line, None), "{line}");
    }
    for line in [
        "pair",
        "pair status",
        "pair driver",
        "pair decision done",
        "task done",
        "pair done --help",
        "pair run -- pair done",
    ] {
        assert!(!escapes(line, Some(Mode::Driver)), "{line}");
    }
}
