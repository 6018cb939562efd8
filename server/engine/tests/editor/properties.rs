//! What holds after any edits, tried with fixed seeds.

use std::collections::BTreeMap;
use std::fs;

use fastrand::Rng;
use forewarn_base::Finding;
use forewarn_engine::{Engine, Monitor};

use super::{CONFIG, Editor};

/// `?` is one of a few tables, so that statements meet.
const STATEMENTS: [&str; 14] = [
    "CREATE TABLE ? (id integer PRIMARY KEY, note text);",
    "CREATE TABLE ? (id integer PRIMARY KEY, note text);",
    "ALTER TABLE ? ADD COLUMN total integer NOT NULL;",
    "ALTER TABLE ? ADD COLUMN other_id integer REFERENCES ? (id);",
    "ALTER TABLE ? ALTER COLUMN id TYPE bigint;",
    "ALTER TABLE ? DROP COLUMN note;",
    "ALTER TABLE ? RENAME COLUMN note TO remark;",
    "ALTER TABLE ? RENAME TO ?;",
    "CREATE INDEX ON ? (note);",
    "CREATE VIEW notes AS SELECT note FROM ?;",
    "DROP TABLE ?;",
    "ALTER TABLE ? ADD `é` int AUTO_INCREMENT;",
    "DO $$ BEGIN EXECUTE 'DROP TABLE ' || name; END $$;",
    "INSERT INTO ? (id, note) VALUES (1, 'half",
];

struct Unwatched;

impl Monitor for Unwatched {
    fn progress(&self, _message: &str) {}

    fn is_cancelled(&self) -> bool {
        false
    }
}

fn migration(random: &mut Rng) -> String {
    let mut text: String = (0..random.usize(1..4))
        .map(|_| format!("{}\n", random.choice(STATEMENTS).unwrap()))
        .collect();
    while text.contains('?') {
        text = text.replacen('?', random.choice(["orders", "users", "items"]).unwrap(), 1);
    }
    text
}

fn fresh_findings(editor: &Editor, open: &BTreeMap<String, String>, name: &str) -> Vec<Finding> {
    let engine = Engine::new();
    open.iter()
        .for_each(|(name, text)| engine.set_buffer(&editor.path(name), text.as_str().into()));
    engine.findings(&editor.path(name))
}

#[test]
fn incremental_results_equal_a_fresh_start() {
    let mut compared = 0;
    for seed in 0..6 {
        let (editor, random, mut open) =
            (Editor::new(), &mut Rng::with_seed(seed), BTreeMap::new());
        for step in 0..60 {
            let (name, text) = (format!("db/{}.sql", random.u8(1..7)), migration(random));
            match random.u8(..12) {
                0..6 => {
                    editor.edit(&name, &text);
                    open.insert(name, text);
                }
                6 => {
                    editor.engine.close_buffer(&editor.path(&name));
                    open.remove(&name);
                }
                7 | 8 => editor.save(&name, &text),
                9 => drop(fs::remove_file(editor.path(&name))),
                10 => {
                    let (dialect, version) = random
                        .choice([("postgresql", "12"), ("postgresql", "18"), ("mysql", "8.4")])
                        .unwrap();
                    editor.save(
                        "forewarn.toml",
                        &format!(
                            "{}db-version = \"{version}\"\n",
                            CONFIG.replace("postgresql", dialect)
                        ),
                    );
                }
                // The index's twin takes over the checkpoints.
                _ => drop(editor.engine.index(&[], true, &Unwatched)),
            }
            editor.engine.refresh();
            // Not all, so that some checkpoints are left behind.
            for name in open.keys().filter(|_| random.bool()) {
                let brief = |all: Vec<Finding>| {
                    Vec::from_iter(all.into_iter().map(|it| {
                        (it.rule, it.location, it.severity, it.message, it.label, it.related)
                    }))
                };
                let kept = brief(editor.engine.findings(&editor.path(name)));
                compared += kept.len();
                assert_eq!(
                    kept,
                    brief(fresh_findings(&editor, &open, name)),
                    "seed {seed}, step {step}, {name}"
                );
            }
        }
    }
    assert!(compared > 300, "{compared}");
}

#[test]
fn any_prefix_of_a_file_can_be_analysed() {
    let sql = STATEMENTS.map(|it| format!("SELECT 1; -- é\r\n{}", it.replace('?', "orders")));
    let python = "from alembic import op\nimport sqlalchemy as sa\nrevision = 'b'\ndown_revision = None\n\n\
        def upgrade():\n    op.create_table('é', sa.Column('id', sa.Integer(), nullable=False))\n    \
        op.execute(\"DROP TABLE a\")\n";
    let alembic = "[[migrations]]\ndir = \"db\"\ntool = \"alembic\"\ndialect = \"postgresql\"\n";
    let configs = ["postgresql", "mysql", "sqlite"].map(|it| CONFIG.replace("postgresql", it));
    let files = configs.iter().map(|it| (it.as_str(), "db/3.sql", &sql[1..]));
    for (config, name, texts) in files.chain([(alembic, "db/b_a.py", &[python.to_owned()][..])]) {
        let editor = Editor::new();
        editor.save("forewarn.toml", config);
        editor.save(name, &texts[0]);
        editor.edit(name, &texts[0]);
        let (path, mut has_told) = (editor.path(name), false);
        assert!(editor.engine.status(&path).is_some_and(|it| it.dir.is_some()), "{config}");
        for (text, end) in texts.iter().flat_map(|it| it.char_indices().map(move |at| (it, at.0))) {
            editor.edit(name, &text[..end]);
            for finding in editor.engine.findings(&path) {
                let range = finding.location.range;
                assert!(finding.rule != "internal-error", "{}: {}", finding.message, &text[..end]);
                assert!(text[..end].get(range.start..range.end).is_some(), "{finding:?}");
                has_told = true;
            }
            drop(editor.engine.hover(&path, end, &|_| String::new()));
            assert!(editor.engine.complete(&path, end).is_none_or(|it| it.range.end <= end));
        }
        assert!(has_told, "{config}");
    }
}

#[test]
fn each_migration_of_a_long_history_sees_the_schema_of_its_day() {
    let (editor, name) = (Editor::new(), |at: usize| format!("db/{}.sql", 100 + at));
    editor.save(&name(0), "CREATE TABLE chain (id int PRIMARY KEY, c0 int);");
    let step = |at: usize| format!("ALTER TABLE chain RENAME c{} TO c{at};", at - 1);
    (1..50).for_each(|at| editor.save(&name(at), &step(at)));
    editor.engine.refresh();
    // The last first, so that the catalogs of the others have been dropped.
    for at in [49, 5, 40, 16, 17, 33, 2, 48] {
        editor.edit(&name(at), &step(at));
        let findings = editor.engine.findings(&editor.path(&name(at)));
        assert_eq!(Vec::from_iter(findings.iter().map(|it| it.rule)), ["rename"], "{at}");
    }
}
