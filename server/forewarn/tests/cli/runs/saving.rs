//! What is on disk after a run, and what becomes of it.

use std::fs;

use super::{QUERIES, files_under, only_run, shop};
use crate::project::{Run, assert_has};

#[test]
fn a_review_saves_each_phase_in_both_forms_and_has_hot_spots_when_deep() {
    let project = shop();
    let report = project.json("review --depth deep");
    let spot = serde_json::json!([{"path": "app/queries.py", "commits": 2, "lines": 2}]);
    assert_eq!(report["hotSpots"]["files"], spot);
    let saved = project.list(&format!(".forewarn/runs/{}", only_run(&project)));
    let names = ["code", "hot-spots", "index", "migrations", "report"];
    let names = names.iter().flat_map(|it| [format!("{it}.json"), format!("{it}.md")]);
    let rest = ["run.json", "scope.json", "scope.md"].map(String::from);
    assert_eq!(saved, Vec::from_iter(names.chain(rest)));
    let text = project.run("review --depth deep").stdout;
    assert_has(&text, "app/queries.py: 2 commits, 2 lines, and part of this change");
    assert!(project.json("review").get("hotSpots").is_none());
}

#[test]
fn only_the_newest_twenty_runs_are_kept() {
    let project = shop();
    (10..35).for_each(|day| project.write(&format!(".forewarn/runs/200001{day}/run.json"), "{}"));
    project.run("review");
    let kept = project.list(".forewarn/runs");
    assert_eq!((kept.len(), kept[0].as_str()), (20, "20000116"));
    assert!(kept[19].ends_with("-review"));
}

#[test]
fn a_manifest_that_cannot_be_used_is_explained_and_a_damaged_phase_is_redone() {
    let project = shop();
    let (whole, id) = (project.json("review"), only_run(&project));
    let file = |name: &str| format!(".forewarn/runs/{id}/{name}");
    let edited = project.read(&file("migrations.json")).replace("critical", "low");
    project.write(&file("migrations.json"), edited);
    project.write(&file("code.json"), "{");
    assert_eq!(project.json(&format!("resume {id}")), whole);

    let manifest = project.read(&file("run.json"));
    for (text, told) in [
        (manifest[..40].to_owned(), "its `run.json` is damaged"),
        ("[]".into(), "its `run.json` is damaged"),
        (manifest.replace("\"version\": 1", "\"version\": 2"), "it needs a newer Forewarn"),
        (
            r#"{"version":1,"command":"lint","arguments":{},"phases":{},"finished":false}"#.into(),
            "no report",
        ),
    ] {
        project.write(&file("run.json"), text);
        assert_has(&project.error(&format!("resume {id}")), told);
    }
    assert_has(&project.error("resume ../.."), "there is no run `../..`");
}

#[test]
fn a_project_that_cannot_be_written_still_gets_its_report() {
    let project = shop();
    let whole = project.run("review");
    fs::remove_dir_all(project.path(".forewarn")).unwrap();
    // Unlike permissions, this stops root too.
    project.write(".forewarn", "");
    project.write(".git/info/exclude", ".forewarn");
    let unsaved = project.run("review");
    assert_eq!((unsaved.status, unsaved.stdout), (whole.status, whole.stdout));
    assert_has(&unsaved.stderr, "This run is not saved");
}

#[test]
fn no_secret_reaches_an_output_or_the_disk() {
    let (project, body) = (shop(), "Zq81LmT4vXc7Rb20NdKe95HsWy36PjAu1FgO");
    let (token, url) = (format!("ghp_{body}"), format!("postgres://app:{body}@db.internal/shop"));
    let keyed = |key: &str| {
        format!("URL = \"{url}\"\n\n\n{}", QUERIES.replace("(db)", &format!("(db, key=\"{key}\")")))
    };
    project.write("app/queries.py", keyed(&token));
    project.write("app/keys.ts", format!("export const KEY = \"{token}\";\n"));
    project.write(".env", format!("DATABASE_URL={url}\n"));
    project.git("add app");
    project.git(&format!("commit -m {token}"));
    project.write("app/queries.py", keyed(&format!("{token}x")));
    project.write("db/3.sql", format!("ALTER TABLE orders ADD paid integer DEFAULT '{token}';"));
    let requirement = format!("drop orders.id with {token}");
    let plain = ["text", "json", "markdown"];
    let all = ["text", "json", "markdown", "sarif", "github"];
    let mut printed = String::new();
    for (command, requirement, formats) in [
        ("review", None, &all[..]),
        ("review", Some(&requirement), &plain),
        ("discover", None, &plain),
        ("optimize", None, &plain),
        ("plan", Some(&requirement), &plain),
    ] {
        for format in formats {
            let mut command =
                project.forewarn(&format!("{command} --depth deep --format {format}"));
            let run = Run::of(command.args(requirement));
            assert!(run.status < 2, "{}", run.stderr);
            printed.extend([run.stdout, run.stderr]);
        }
    }
    assert_has(&printed, "****");
    assert_eq!(printed.lines().find(|it| it.contains(body)), None);
    assert!(project.path(".forewarn/cache/facts").exists());
    for path in files_under(&project.path(".forewarn")) {
        assert!(!String::from_utf8_lossy(&fs::read(&path).unwrap()).contains(body), "{path:?}");
    }
}
