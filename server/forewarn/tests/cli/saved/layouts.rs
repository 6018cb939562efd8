//! Each tool's layout, in each form.

use serde_json::{Value, json};

use super::{FORMS, places, tables};
use crate::project::{DROP, ORDERS, Project};

const COMPOSE: &str = "# café\nservices:\n  db:\n    image: postgres:15\n";
const FIRST: &str = "-- café\ncreate table orders (\n  id integer primary key,\n  note text\n);\n";
const SECOND: &str = "-- 5 €\n/* é */ alter table orders drop column note;\n";
const UNDO_FIRST: &str = "drop table orders;\n";
const UNDO_SECOND: &str = "alter table orders add column note text;\n";

const JOURNAL: &str = "{\n\"dialect\": \"postgresql\",\n\"entries\": [{\"tag\": \"0000_a\"}, {\"tag\": \"0001_b\"}]\n}\n";
const ALEMBIC: [&str; 2] = [
    "# café\nfrom alembic import op\nimport sqlalchemy as sa\nrevision = 'a'\ndown_revision = None\n\
     def upgrade():\n    op.create_table('orders', sa.Column('id', sa.Integer), sa.Column('note', sa.Text))\n",
    "# café\nfrom alembic import op\nrevision = 'b'\ndown_revision = 'a'\n\
     def upgrade():\n    op.drop_column('orders', 'note')\n",
];
const DJANGO: [&str; 2] = [
    "# café\nfrom django.db import migrations, models\nclass Migration(migrations.Migration):\n    \
     operations = [migrations.CreateModel('Order', [('id', models.AutoField(primary_key=True)), \
     ('note', models.TextField())], {'db_table': 'orders'})]\n",
    "# café\nfrom django.db import migrations\nclass Migration(migrations.Migration):\n    \
     dependencies = [('shop', '0001_a')]\n    operations = [migrations.RemoveField('order', 'note')]\n",
];
const RAILS: [&str; 2] = [
    "# café\nclass A < ActiveRecord::Migration[7.1]\n  def change\n    \
     create_table(:orders) { |t| t.text :note }\n  end\nend\n",
    "# café\nclass B < ActiveRecord::Migration[7.1]\n  def change\n    \
     remove_column :orders, :note, :text\n  end\nend\n",
];
const KNEX: [&str; 2] = [
    "// café\nexports.up = (k) => k.schema.createTable('orders', (t) => { t.increments(); t.text('note'); });\n\
     exports.down = (k) => k.schema.dropTable('orders');\n",
    "// café\nexports.up = (k) => k.schema.alterTable('orders', (t) =>\n  t.dropColumn('note'));\n\
     exports.down = (k) => k.schema.alterTable('orders', (t) => t.text('note'));\n",
];

type Files = Vec<(String, String)>;

/// Each tool, the place of its one finding, and its files.
#[rustfmt::skip]
fn layouts() -> Vec<(&'static str, &'static str, Files)> {
    let files = |files: &[(&str, &str)]| -> Files {
        files.iter().chain(&[("compose.yaml", COMPOSE)]).map(|it| (it.0.into(), it.1.into())).collect()
    };
    let marked = |up: &str, down: &str| files(&[
        ("db/migrations/1_a.sql", &format!("-- {up}\n{FIRST}-- {down}\n{UNDO_FIRST}")),
        ("db/migrations/2_b.sql", &format!("-- {up}\n{SECOND}-- {down}\n{UNDO_SECOND}")),
    ]);
    let paired = |separator: &str| files(&[
        (&format!("migrations/1_a{separator}up.sql"), FIRST),
        (&format!("migrations/1_a{separator}down.sql"), UNDO_FIRST),
        (&format!("migrations/2_b{separator}up.sql"), SECOND),
        (&format!("migrations/2_b{separator}down.sql"), UNDO_SECOND),
    ]);
    let beside = |sign: (&str, &str), first: &str, second: &str| files(&[sign, (first, FIRST), (second, SECOND)]);
    let cargo = ("Cargo.toml", "# café\n[package]\nname = \"a\"\n[dependencies]\nsqlx = \"0.8\"\n");
    let atlas = ("atlas.hcl", "# café\nenv \"a\" {\n  migration {\n    dir = \"file://migrations\"\n  }\n}\n");
    let prisma = ("prisma/migrations/migration_lock.toml", "# café\nprovider = \"postgresql\"\n");
    let flyway = ("flyway.conf", "# café\nflyway.url=jdbc:postgresql://db/shop\n");
    let supabase = ("supabase/config.toml", "# café\n[db]\nmajor_version = 15\n");
    vec![
        ("plain", "2:28", paired("_")),
        ("golang-migrate", "2:28", paired(".")),
        ("diesel", "2:28", paired("/")),
        ("goose", "3:28", marked("+goose Up", "+goose Down")),
        ("dbmate", "3:28", marked("migrate:up", "migrate:down")),
        ("flyway", "2:28", beside(flyway, "sql/V1__a.sql", "sql/V2__b.sql")),
        ("sqlx", "2:28", beside(cargo, "migrations/1_a.sql", "migrations/2_b.sql")),
        ("atlas", "2:28", beside(atlas, "migrations/1_a.sql", "migrations/2_b.sql")),
        ("prisma", "2:28", beside(prisma, "prisma/migrations/1_a/migration.sql", "prisma/migrations/2_b/migration.sql")),
        ("drizzle", "2:28", beside(("drizzle/meta/_journal.json", JOURNAL), "drizzle/0000_a.sql", "drizzle/0001_b.sql")),
        ("supabase", "2:28", beside(supabase, "supabase/migrations/1_a.sql", "supabase/migrations/2_b.sql")),
        ("alembic", "6:5", files(&[("alembic/env.py", "from alembic import context\n"), ("alembic/versions/a.py", ALEMBIC[0]), ("alembic/versions/b.py", ALEMBIC[1])])),
        ("django", "5:19", files(&[("manage.py", "import django\n"), ("shop/migrations/0001_a.py", DJANGO[0]), ("shop/migrations/0002_b.py", DJANGO[1])])),
        ("rails", "4:5", files(&[("db/migrate/1_a.rb", RAILS[0]), ("db/migrate/2_b.rb", RAILS[1])])),
        ("knex", "3:3", files(&[("knexfile.js", "// café\nmodule.exports = { client: 'pg' };\n"), ("migrations/1_a.js", KNEX[0]), ("migrations/2_b.js", KNEX[1])])),
    ]
}

/// `save` gives each file's name and bytes.
fn assert_read_alike(form: &str, save: impl Fn(&str, &str) -> (String, Vec<u8>)) {
    for (tool, place, files) in layouts() {
        let project = Project::new(&[]);
        let saved = files.iter().map(|(name, text)| save(name, text));
        saved.for_each(|(name, bytes)| project.write(&name, bytes));
        let report = project.json("check --all");
        let history = &report["histories"][0];
        assert_eq!(
            json!([history["tool"], history["dbVersion"], places(&report), tables(&project)]),
            json!([tool, "15", [format!("drop-column {place}")], [["orders", ["id"]]]]),
            "{form}"
        );
    }
}

#[test]
fn every_encoding_and_line_end() {
    assert_read_alike("clean", |name, text| (name.into(), text.into()));
    for (form, save) in FORMS {
        assert_read_alike(form, |name, text| (name.into(), save(text)));
    }
}

#[test]
fn capitals_in_keywords_markers_and_endings() {
    assert_read_alike("capitals", |name, text| {
        let endings = ["up.sql", "down.sql", "migration.sql", ".sql"];
        match endings.iter().find(|it| name.ends_with(**it)) {
            Some(it) => (name.replace(it, &it.to_uppercase()), text.to_uppercase().into()),
            None => (name.into(), text.into()),
        }
    });
}

#[test]
fn no_last_semicolon_and_a_folder_with_odd_characters() {
    assert_read_alike("odd", |name, text| {
        let text = if name.ends_with(".sql") { &text.replace(";\n", "\n") } else { text };
        (format!("my [café] {{a}}/{name}"), text.trim_end().into())
    });
}

#[cfg(unix)]
#[test]
fn linked_files_and_folders_are_followed_and_loops_are_not() {
    use std::os::unix::fs::symlink;
    let project = Project::new(&[("../kept/1_a.sql", ORDERS), ("../drop it.sql", DROP)]);
    symlink("../kept", project.path("migrations")).unwrap();
    symlink("../drop it.sql", project.path("../kept/2_b.sql")).unwrap();
    symlink(".", project.path("../kept/again")).unwrap();
    symlink("loop", project.path("loop")).unwrap();
    let report = project.json("check --dialect postgresql");
    assert_eq!(places(&report), ["drop-column 1:20"]);
    assert_eq!(report["findings"][0]["path"], Value::from("migrations/2_b.sql"));
}

#[test]
fn a_fix_saves_its_files_as_the_migration_is_saved() {
    let (first, second) = ("migrations/1_a.sql", "migrations/2_b.sql");
    let text = "-- +goose Up\n-- 5 €\nALTER TABLE orders ADD \"café\" float DEFAULT random();\n";
    let fixed = |second_bytes: Vec<u8>| {
        let project = Project::new(&[("compose.yaml", COMPOSE)]);
        project.write(first, format!("-- +goose Up\n{ORDERS}"));
        project.write(second, second_bytes);
        let fixed = project.json("check --fix-all")["fixed"].take();
        let paths = [second, fixed["created"][0].as_str().unwrap()];
        paths.map(|it| std::fs::read(project.path(it)).unwrap())
    };
    let [changed, created] = fixed(text.into()).map(|it| String::from_utf8(it).unwrap());
    assert!(changed.contains("SET DEFAULT random()") && created.contains("\"café\" IS NULL"));
    for (form, save) in FORMS {
        let new = if form == "BOM" { created.clone().into() } else { save(&created) };
        assert_eq!(fixed(save(text)), [save(&changed), new], "{form}");
    }
}
