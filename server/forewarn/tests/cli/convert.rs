use serde_json::json;

use crate::project::{Project, assert_has};

pub const LOGIN: &str = "it('logs in', () => {\n  cy.visit('/')\n  cy.login()\n})\n";

#[test]
fn the_spec_goes_beside_the_old_file_and_over_none() {
    let project = Project::new(&[("e2e/login.cy.ts", LOGIN), ("e2e/login.spec.ts", "mine")]);
    assert_has(&project.run("convert e2e/login.cy.ts --dry-run").stdout, "await page.goto('/');");
    assert_eq!(project.list("e2e").len(), 2);

    let report = project.json("convert e2e/login.cy.ts");
    assert_eq!(report["path"], "e2e/login.playwright.spec.ts");
    assert_eq!(report["text"], project.read("e2e/login.playwright.spec.ts"));
    let counts = ["commands", "converted", "unconverted"].map(|it| report[it].clone());
    assert_eq!(counts, [json!(2), json!(1), json!(1)]);
    assert_eq!(report["marked"][0]["code"], "cy.login()");
    assert_eq!(project.read("e2e/login.spec.ts"), "mine");
    assert_eq!(project.read("e2e/login.cy.ts"), LOGIN);
}

#[test]
fn other_files_are_refused_with_the_reason() {
    let project = Project::new(&[("a/sum.js", "it('a', () => {})"), ("b.cy.js", "cy.get(]")]);
    assert_has(&project.error("convert a/sum.js"), "no Cypress or Selenium tests");
    assert_has(&project.error("convert b.cy.js"), "`b.cy.js:1` has a syntax error");
    assert_has(&project.error("convert gone.js"), "no such file");
    assert_has(&project.error("convert a"), "one test file");
}
