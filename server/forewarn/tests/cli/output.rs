//! How findings are printed.

use serde_json::{Value, json};

use crate::project::{ORDERS, Project, Run, WIDEN, assert_has};

#[test]
fn text_shows_the_source_the_evidence_and_the_way_out() {
    let text = Project::with_history(&[ORDERS, WIDEN]).run("check").stdout;
    assert!(text.starts_with("warning[table-rewrite]: "), "{text}");
    let snippet = " --> db/2.sql:2:20
  |
2 | ALTER TABLE orders ALTER COLUMN id TYPE bigint;
  |                    ^^^^^^^^^^^^^^^^^^^^^^^^^^^ ";
    for part in [snippet, "\nnote: ", "db/1.sql:2", "\nhelp: ", "\n1 warning.\n"] {
        assert_has(&text, part);
    }
}

#[test]
fn colour_is_off_in_a_pipe_and_under_no_color() {
    let project = Project::with_history(&[ORDERS, WIDEN]);
    let has_colour = |variables: &[&str]| {
        let variables = variables.iter().map(|name| (name, "1"));
        Run::of(project.forewarn("check").envs(variables)).stdout.contains('\x1B')
    };
    assert!(!has_colour(&[]));
    assert!(has_colour(&["CLICOLOR_FORCE"]));
    assert!(!has_colour(&["CLICOLOR_FORCE", "NO_COLOR"]));
}

#[test]
fn control_characters_from_files_are_never_printed() {
    let name = "\"a\x1B[2J\x07\u{9B}\u{202E}\"";
    let create = format!("CREATE TABLE t (id int, {name} int);");
    let project = Project::with_history(&[&create, &format!("ALTER TABLE t DROP {name};")]);
    let commands = [
        ("check", "text json markdown sarif github"),
        ("explain", "text json markdown"),
        ("schema db/1.sql", "text json markdown sql"),
    ];
    for (command, formats) in commands {
        for format in formats.split(' ') {
            let mut forced = project.forewarn(&format!("{command} --format {format}"));
            let text = Run::of(forced.env("CLICOLOR_FORCE", "1")).stdout;
            assert_has(&text, "2J");
            let leaks = text.contains("\x1B[2J") || text.contains(['\x07', '\u{9B}', '\u{202E}']);
            assert!(!leaks, "{command} --format {format}: {text:?}");
        }
    }
}

#[test]
fn a_command_offers_only_its_own_formats() {
    let project = Project::new(&[]);
    let script = project.run("completions bash").stdout;
    for (commands, formats) in [
        ("check lint review optimize", "text, json, markdown, sarif, github"),
        ("schema", "text, json, markdown, sql, mermaid"),
        ("generate-down", "text, json, markdown, sql"),
        ("explain new-migration doctor", "text, json, markdown"),
    ] {
        for command in commands.split(' ') {
            let help = project.run(&format!("{command} --help")).stdout;
            assert_has(&help, &format!("[possible values: {formats}]"));
        }
        assert_has(&script, &format!("-W \"{}\"", formats.replace(',', "")));
    }
    assert!(!project.run("lsp --help").stdout.contains("--format"));
    assert_has(&project.error("rules --format xml"), "[possible values: text, json, markdown]");
}

#[test]
fn the_format_may_stand_before_the_command_or_after_it() {
    let project = Project::new(&[]);
    for line in ["--format FORMAT rules", "rules --format FORMAT"] {
        let json = project.run(&line.replace("FORMAT", "json")).stdout;
        assert!(serde_json::from_str::<Value>(&json).is_ok(), "{line}: {json}");
        let refusal = project.error(&line.replace("FORMAT", "sql"));
        assert_has(&refusal, "has no format `sql`: use one of text, json, markdown\n");
    }
}

#[test]
fn a_reader_that_has_left_changes_nothing() {
    let project = Project::with_history(&[ORDERS, WIDEN]);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let run = Run::of(project.forewarn("check --fail-on warning").stdout(writer));
    assert_eq!((run.status, run.stderr.as_str()), (1, ""));
}

#[test]
fn sarif_and_github_escape_paths_in_their_own_ways() {
    let project = Project::with_history(&[ORDERS]);
    project.write("db/2 a,b%.sql", WIDEN);
    let sarif: Value = serde_json::from_str(&project.run("check --format sarif").stdout).unwrap();
    let run = &sarif["runs"][0];
    assert_eq!(run["tool"]["driver"]["rules"][0]["id"], run["results"][0]["ruleId"]);
    let place = json!({
        "artifactLocation": {"uri": "db/2%20a%2Cb%25.sql"},
        "region": {"startLine": 2, "startColumn": 20, "endLine": 2, "endColumn": 47},
    });
    assert_eq!(run["results"][0]["locations"][0]["physicalLocation"], place);

    let github = project.run("check --format github").stdout;
    let head = "::warning file=db/2 a%2Cb%25.sql,line=2,endLine=2,col=20,endColumn=47,title=";
    assert!(github.starts_with(head), "{github}");
    assert_has(github.lines().next().unwrap(), "%0Ahelp: ");
}
