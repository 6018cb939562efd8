//! A case is `=== FILE: title`, the old file, `---`, and then what the new one holds, in order.
//! There, `! ` starts what it must not hold, and `? LINE ` a part of the reason for a mark.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use forewarn_convert::{Conversion, Refusal, convert, detect, mappings, spec_names};

fn files(dir: &str) -> Vec<(PathBuf, String)> {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(dir)).unwrap();
    let paths = entries.map(|it| it.unwrap().path());
    paths.map(|it| (it.clone(), fs::read_to_string(it).unwrap().replace("\r\n", "\n"))).collect()
}

fn converted(name: &str, text: &str) -> Result<Conversion, Refusal> {
    convert(Path::new(name), &text.into())
}

fn fault(new: &Conversion, expected: &str) -> Option<String> {
    let (mut rest, mut marks) = (new.text.as_str(), new.marks.iter());
    for line in expected.lines().filter(|it| !it.is_empty()) {
        let holds = if let Some(absent) = line.strip_prefix("! ") {
            !new.text.contains(absent)
        } else if let Some((at, reason)) = line.strip_prefix("? ").and_then(|it| it.split_once(' '))
        {
            marks.next().is_some_and(|mark| {
                let marked = new.text.lines().nth(mark.new_line - 1).unwrap();
                mark.line.to_string() == at
                    && mark.reason.contains(reason)
                    && marked.contains("throw")
            })
        } else {
            rest.split_once(line).map(|it| rest = it.1).is_some()
        };
        if !holds {
            return Some(line.into());
        }
    }
    marks.next().map(|it| format!("{it:?}"))
}

#[test]
fn cases() {
    let mut faults = Vec::new();
    for (_, text) in files("tests/cases") {
        for case in text.split("=== ").skip(1) {
            let (title, rest) = case.split_once('\n').unwrap();
            let (old, expected) = rest.split_once("---\n").unwrap();
            let new = converted(title.split_once(':').unwrap().0, old);
            let new = new.unwrap_or_else(|it| panic!("{title}: {it:?}"));
            faults
                .extend(fault(&new, expected).map(|it| format!("{title}\nat: {it}\n{}", new.text)));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn the_specs_that_run_under_playwright_use_every_mapping() {
    let folders = ["cypress/e2e", "selenium", "only"];
    let specs =
        folders.iter().flat_map(|it| files(&format!("../../tests/e2e/fixtures/playwright/{it}")));
    let used: BTreeSet<String> =
        specs.flat_map(|(path, text)| convert(&path, &text.into()).unwrap().mappings).collect();
    let unused: Vec<String> = mappings().into_iter().filter(|it| !used.contains(it)).collect();
    assert!(unused.is_empty(), "{unused:#?}");
}

#[test]
fn look_alikes_are_not_offered() {
    for (name, text) in [
        ("a.cy.js", "it('a', () => { /* cy.visit('/') */ log('cy.get(1)') })"),
        ("commands.js", "Cypress.Commands.add('a', () => cy.visit('/'))"),
        ("graph.test.js", "const cy = graph(); it('a', () => cy.nodes())"),
        (
            "a.spec.ts",
            "import { By } from '@angular/platform-browser'; it('a', () => query(By.css('a')))",
        ),
        ("a.spec.ts", "import { test } from '@playwright/test'; test('a', () => cy.get('a'))"),
        ("a.py", "it('a', cy.visit('/'))"),
    ] {
        assert_eq!(detect(Path::new(name), &text.into()), None, "{text}");
    }
}

#[test]
fn broken_and_very_deep_files_are_refused() {
    let broken = converted("a.js", "it('a', () => {\n  cy.visit('/' +)\n})");
    assert_eq!(broken.unwrap_err(), Refusal::Syntax { line: 2 });
    let nested = |n| {
        format!("it('a', () => {{ {}cy.reload(){} }})", "cy.then(() => {".repeat(n), "})".repeat(n))
    };
    assert_eq!(converted("a.js", &nested(5000)).unwrap_err(), Refusal::TooDeep);
    assert_eq!(converted("a.js", &nested(45)).unwrap().commands, 46);
}

#[test]
fn line_ends_are_kept() {
    let old = "it('é', () => {\r\n  // note\r\n  cy.get('a').type('😀{enter}')\r\n  cy.x(\r\n1)\r\n})\r\n";
    let new = converted("a.cy.js", old).unwrap().text;
    assert!(!new.replace("\r\n", "").contains(['\r', '\n']), "{new:?}");
    assert_eq!(new.matches("// note").count(), 1);
}

#[test]
fn the_new_name_is_one_that_playwright_finds() {
    let names = |old: &str| spec_names(Path::new(old)).take(3).collect::<Vec<PathBuf>>();
    let all = ["a/login.spec.ts", "a/login.playwright.spec.ts", "a/login.playwright-2.spec.ts"];
    assert_eq!(names("a/login.cy.ts"), all.map(PathBuf::from));
    assert_eq!(names("login_spec.js")[0], Path::new("login.spec.js"));
}
