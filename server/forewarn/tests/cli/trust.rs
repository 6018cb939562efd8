//! `forewarn trust`, with a home folder of the test's own.

use serde_json::{Value, json};

use crate::project::{ORDERS, Project, Run, assert_has};

const LIST: &str = "../.config/forewarn/trust.json";

fn entry(project: &Project, name: &str, trusted: bool) -> Value {
    json!({"path": project.path(name).canonicalize().unwrap(), "trusted": trusted})
}

#[test]
fn grants_the_whole_project_lists_and_revokes() {
    let app = Project::with_history(&[ORDERS]);
    assert_has(&app.run("trust --list").stdout, "No folder is trusted");
    assert_eq!(app.json_in("db", "trust")["changed"], entry(&app, "", true));
    let stored: Value = serde_json::from_str(&app.read(LIST)).unwrap();
    assert_eq!(stored["version"], 1);
    assert_eq!(app.list(""), ["db", "forewarn.toml"]);

    app.run("trust db");
    let both = json!([entry(&app, "", true), entry(&app, "db", true)]);
    assert_eq!(app.json("trust --list")["folders"], both);
    assert_eq!(app.json("trust --revoke")["folders"], json!([entry(&app, "", false)]));
}

#[test]
fn a_list_that_cannot_be_used_is_named_and_kept() {
    let app = Project::with_history(&[ORDERS]);
    assert_has(&app.error("trust nowhere"), "there is no folder `nowhere`");
    for (stored, complaint) in [("{", "mend or delete it"), (r#"{"version": 2}"#, "newer")] {
        app.write(LIST, stored);
        assert_has(&app.error("trust"), complaint);
        assert_eq!(app.read(LIST), stored);
    }
}

#[test]
fn the_list_is_never_kept_inside_the_project() {
    let app = Project::with_history(&[ORDERS]);
    let inside = Run::of(app.forewarn("trust").env("XDG_CONFIG_HOME", app.path("config")));
    assert_has(&inside.stderr, "is inside the project");
    Run::of(app.forewarn("trust").env("XDG_CONFIG_HOME", "config"));
    assert!(app.path(LIST).is_file() && !app.path("config").exists());
}
