//! The engine as an editor uses it: one instance, with buffers and a disk that keep changing.

mod properties;

use std::fs;
use std::path::PathBuf;
use std::process;

use forewarn_base::{Location, Severity};
use forewarn_engine::{Command, Engine, Reply};
use serde_json::json;
use tempfile::TempDir;

const CONFIG: &str = "[[migrations]]\ndir = \"db\"\ntool = \"plain\"\ndialect = \"postgresql\"\n";
const ORDERS: &str = "CREATE TABLE orders (id integer, note text);";
const WIDEN: &str = "ALTER TABLE orders ALTER COLUMN id TYPE bigint;";

struct Editor {
    root: TempDir,
    engine: Engine,
}

impl Editor {
    fn new() -> Self {
        let editor = Self { root: TempDir::new().unwrap(), engine: Engine::new() };
        fs::create_dir(editor.path("db")).unwrap();
        editor.save("forewarn.toml", CONFIG);
        editor.save("db/1.sql", ORDERS);
        editor.save("db/2.sql", WIDEN);
        editor
    }

    fn path(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    fn save(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    fn edit(&self, name: &str, text: &str) {
        self.engine.set_buffer(&self.path(name), text.into());
    }

    fn rules(&self, name: &str) -> Vec<&'static str> {
        self.engine.findings(&self.path(name)).iter().map(|finding| finding.rule).collect()
    }

    fn severities(&self, name: &str) -> Vec<Severity> {
        self.engine.findings(&self.path(name)).iter().map(|finding| finding.severity).collect()
    }

    fn commit(&self) {
        self.git(&["init -b main", "add -A", "commit -m step"]);
    }

    fn git(&self, commands: &[&str]) {
        for args in commands {
            let mut git = process::Command::new("git");
            git.env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
            git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"]);
            let output = git.args(args.split(' ')).current_dir(self.root.path()).output().unwrap();
            assert!(output.status.success(), "{output:?}");
        }
    }
}

#[test]
fn an_unsaved_edit_reaches_later_migrations_until_it_is_closed() {
    let editor = Editor::new();
    editor.edit("db/2.sql", WIDEN);
    assert_eq!(editor.rules("db/2.sql"), ["table-rewrite"]);
    editor.edit("db/1.sql", &ORDERS.replace("integer", "bigint"));
    assert_eq!(editor.engine.affected_by(&editor.path("db/1.sql")), [editor.path("db/2.sql")]);
    assert!(editor.engine.affected_by(&editor.path("db/2.sql")).is_empty());
    assert!(editor.rules("db/2.sql").is_empty());
    editor.engine.close_buffer(&editor.path("db/1.sql"));
    assert_eq!(editor.rules("db/2.sql"), ["table-rewrite"]);
}

#[test]
fn after_any_edits_the_findings_equal_those_of_a_fresh_start() {
    let editor = Editor::new();
    let texts =
        [ORDERS, WIDEN, "DROP TABLE orders;", "ALTER TABLE orders DROP note;", "ALTER TA", ""];
    let names = ["db/1.sql", "db/2.sql", "db/3.sql", "db/4.sql"];
    let mut seed: usize = 7;
    let mut pick = |below: usize| {
        seed = (seed * 1103 + 12345) % 65521;
        seed % below
    };
    for _ in 0..200 {
        let (name, text) = (names[pick(names.len())], texts[pick(texts.len())]);
        match pick(4) {
            0 => editor.save(name, text),
            1 => editor.engine.close_buffer(&editor.path(name)),
            _ => editor.edit(name, text),
        }
        editor.engine.refresh();
        let fresh = Engine::new();
        for path in names.map(|name| editor.path(name)) {
            editor.engine.text(&path).into_iter().for_each(|text| fresh.set_buffer(&path, text));
        }
        let asked = editor.path(names[pick(names.len())]);
        assert_eq!(editor.engine.findings(&asked), fresh.findings(&asked));
    }
}

#[test]
fn a_poll_notices_the_disk_even_if_a_command_saw_it_first() {
    let editor = Editor::new();
    assert_eq!(editor.rules("db/2.sql"), ["table-rewrite"]);
    assert!(!editor.engine.refresh());
    fs::remove_file(editor.path("db/1.sql")).unwrap();
    editor.save("db/0.sql", &ORDERS.replace("integer", "bigint"));
    let command = Command::from_json("forewarn.rules", json!(null)).unwrap();
    editor.engine.run(editor.root.path(), &command).unwrap();
    assert!(editor.engine.refresh());
    assert!(editor.rules("db/2.sql").is_empty());
}

#[test]
fn what_the_base_branch_has_is_weighed_anew_as_buffers_come_and_go() {
    let editor = Editor::new();
    editor.commit();
    editor.save("db/3_theirs.sql", "SELECT 1;");
    editor.git(&["branch work", "add -A", "commit -m theirs", "checkout work"]);
    editor.edit("db/4_ours.sql", "SELECT 2;");
    assert!(editor.rules("db/4_ours.sql").is_empty());
    editor.edit("db/3_ours.sql", "SELECT 3;");
    assert_eq!(editor.rules("db/3_ours.sql"), ["duplicate-version"]);
    for (text, rules) in [("SELECT 4;", &["edited-migration"][..]), ("-- Why.", &[])] {
        editor.edit("db/1.sql", &format!("{ORDERS}\n{text}"));
        assert_eq!(editor.rules("db/1.sql"), rules);
    }
}

#[test]
fn an_old_unchanged_migration_has_hints_until_it_is_edited() {
    let editor = Editor::new();
    editor.commit();
    assert_eq!(editor.severities("db/2.sql"), [Severity::Warning]);
    editor.edit("db/3.sql", "");
    assert_eq!(editor.severities("db/2.sql"), [Severity::Hint]);
    let edited = format!("-- Edited.\n{WIDEN}");
    editor.edit("db/2.sql", &edited);
    assert_eq!(editor.severities("db/2.sql"), [Severity::Warning]);

    editor.save("db/2.sql", &edited);
    editor.engine.refresh();
    assert_eq!(editor.severities("db/2.sql"), [Severity::Warning]);
    editor.commit();
    assert!(editor.engine.refresh());
    assert_eq!(editor.severities("db/2.sql"), [Severity::Hint]);
}

#[test]
fn a_mistake_in_the_config_shows_there_and_on_migrations_while_the_rest_applies() {
    let editor = Editor::new();
    let text = format!("{CONFIG}basline = \"1\"\n");
    editor.edit("forewarn.toml", &text);
    let findings = editor.engine.findings(&editor.path("forewarn.toml"));
    assert_eq!(&text.as_str()[findings[0].location.range], "basline");
    assert_eq!(editor.rules("db/2.sql"), ["table-rewrite", "invalid-config"]);
    editor.edit("forewarn.toml", &format!("{CONFIG}baseline = \"2\"\n"));
    assert_eq!(editor.severities("db/2.sql"), [Severity::Hint]);
}

#[test]
fn other_sql_gets_dialect_findings_only_and_none_without_a_dialect() {
    let editor = Editor::new();
    editor.edit("report.sql", "DROP TABLE orders; CREATE TABLE a (id int AUTO_INCREMENT);");
    let findings = editor.engine.findings(&editor.path("report.sql"));
    let text = editor.engine.text(&editor.path("report.sql")).unwrap();
    let marked: Vec<&str> = findings.iter().map(|it| &(*text)[it.location.range]).collect();
    assert_eq!(marked, ["AUTO_INCREMENT"]);
    // Its ALTER COLUMN ... TYPE would still tell PostgreSQL.
    editor.save("db/2.sql", "");
    editor.save("forewarn.toml", "[[migrations]]\ndir = \"db\"\n");
    editor.edit("forewarn.toml", "[[migrations]]\ndir = \"db\"\n");
    assert!(editor.rules("report.sql").is_empty());
    assert_eq!(editor.engine.status(&editor.path("report.sql")), None);
}

#[test]
fn an_unknown_dialect_is_said_in_one_open_file() {
    let editor = Editor::new();
    editor.save("forewarn.toml", "[[migrations]]\ndir = \"db\"\n");
    editor.edit("db/1.sql", ORDERS);
    editor.edit("db/2.sql", "");
    assert_eq!(
        [editor.rules("db/1.sql"), editor.rules("db/2.sql")],
        [vec!["unknown-dialect"], vec![]]
    );
}

#[test]
fn hover_links_to_the_migration_that_made_a_column() {
    let editor = Editor::new();
    let place = |at: &Location| format!("<{}>", at.path.file_name().unwrap().display());
    let hover = editor.engine.hover(&editor.path("db/2.sql"), WIDEN.find("id ").unwrap(), &place);
    assert!(hover.unwrap().markdown.contains("<1.sql>"));
    let status = editor.engine.status(&editor.path("db/2.sql")).unwrap();
    assert_eq!(status.label, "plain, PostgreSQL 18 (assumed)");
}

#[test]
fn commands_take_json_and_see_unsaved_text() {
    let ids = ["check", "explain", "schema", "rules", "newMigration", "generateDown"];
    assert!(ids.iter().all(|name| Command::ids().contains(&format!("forewarn.{name}"))));
    let editor = Editor::new();
    editor.edit("db/3.sql", "DROP TABLE orders;");
    let arguments = json!({"paths": ["db/3.sql"], "dbVersion": 17, "failOn": "warning"});
    let command = Command::from_json("forewarn.check", arguments).unwrap();
    let Ok(Reply::Done(report)) = editor.engine.run(editor.root.path(), &command) else {
        panic!("no report");
    };
    assert_eq!(report.data()["findings"][0]["kind"], "data-loss");
    assert!(report.markdown().contains("`db`: plain, PostgreSQL 17; 1 of 3 judged"));

    let refusal = |id, arguments| Command::from_json(id, arguments).unwrap_err().to_string();
    assert!(refusal("forewarn.check", json!({"pths": []})).contains("unknown field `pths`"));
    assert!(refusal("forewarn.newMigration", json!({})).contains("missing field `description`"));
    assert!(refusal("forewarn.nothing", json!({})).contains("no command"));
}

#[test]
fn typing_in_code_costs_nothing_until_it_pauses() {
    let editor = Editor::new();
    editor.edit("db/2.sql", WIDEN);
    for text in ["i", "im", "imp"] {
        editor.edit("migrations/steps.py", text);
        assert!(editor.engine.affected_by(&editor.path("migrations/steps.py")).is_empty());
        assert!(!editor.engine.refresh());
    }
    assert!(editor.engine.refresh() && !editor.engine.refresh());
    editor.edit("app.py", "import a");
    editor.engine.refresh();
    editor.edit("app.py", "import b");
    assert!(!editor.engine.refresh() && !editor.engine.refresh());
    editor.save("app.py", "import b");
    assert!(editor.engine.refresh());
}
