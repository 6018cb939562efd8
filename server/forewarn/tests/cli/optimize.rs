//! `optimize`. Its detectors of code have their cases in `analysis/tests/optimize`.

use serde_json::{Value, json};

use crate::project::{Project, assert_has, each};

const SCHEMA: &str = "CREATE TABLE users (id bigint PRIMARY KEY, email text);
CREATE TABLE orders (id bigint PRIMARY KEY, user_id bigint REFERENCES users (id));
CREATE INDEX users_id ON users (id);
";
pub const SLOW: &str = "import time

async def names(cur, emails):
    time.sleep(1)
    for email in emails:
        cur.execute(\"SELECT id FROM users WHERE email = %s\", [email])
";

fn project(dialect: &str, schema: &str) -> Project {
    let config = format!("[[migrations]]\ndir = \"migrations\"\ndialect = \"{dialect}\"\n");
    Project::new(&[("forewarn.toml", &config), ("migrations/1_a.up.sql", schema)])
}

fn lines_of(report: &Value, rule: &str) -> Vec<u64> {
    let all = report["findings"].as_array().unwrap().iter().filter(|it| it["rule"] == rule);
    let mut lines: Vec<u64> = all.map(|it| it["line"].as_u64().unwrap()).collect();
    lines.sort_unstable();
    lines
}

/// Each line that ends in `-- !` must have a finding of the rule, and no other.
fn assert_marked(dialect: &str, rule: &str, schema: &str) {
    let marked = schema.lines().zip(1..).filter(|it| it.0.ends_with("-- !")).map(|it| it.1);
    let report = project(dialect, schema).json("optimize");
    assert_eq!(lines_of(&report, rule), Vec::from_iter(marked), "{report:#}");
}

#[test]
fn findings_are_ranked_by_impact_over_effort_and_stay_out_of_check() {
    let project = project("postgresql", SCHEMA);
    project.write("app.py", SLOW);
    let report = project.json("optimize");
    let rules = ["blocking-call", "missing-foreign-key-index", "unindexed-filter"];
    let rules = [&rules[..], &["query-in-loop", "redundant-index"]].concat();
    assert_eq!(each(&report["findings"], "rule"), rules);
    let keys = ["path", "line", "column", "endColumn", "category", "impact", "effort", "quickWin"];
    assert_eq!(
        json!(keys.map(|it| &report["findings"][0][it])),
        json!(["app.py", 4, 5, 18, "performance", "high", "low", true])
    );
    assert_eq!(report["findings"][3]["quickWin"], false);
    assert_eq!(project.json("check --all")["findings"], json!([]));
    assert_has(&project.run("optimize --format markdown").stdout, "[`app.py:4`](app.py#L4)");
    assert_has(&project.run("optimize --format github").stdout, "::warning file=app.py,line=4,");
    assert_has(&project.run("optimize --format sarif").stdout, "\"ruleId\": \"blocking-call\"");
}

#[test]
fn it_fails_only_when_asked_and_the_config_and_comments_grade_findings() {
    let project = Project::new(&[("app.py", SLOW), ("forewarn.toml", "")]);
    let status = |args: &str| project.run(args).status;
    assert_eq!([status("optimize"), status("optimize --fail-on error")], [0, 0]);
    assert_eq!(status("optimize --fail-on warning"), 1);
    project.write("forewarn.toml", "[rules]\nblocking-call = \"error\"\nquery-in-loop = \"off\"\n");
    assert_eq!([status("optimize"), status("optimize --fail-on error")], [0, 1]);
    project.write("app.py", SLOW.replace("(1)", "(1)  # forewarn-ignore blocking-call: brief"));
    let report = project.json("optimize");
    assert_eq!((&report["findings"], &report["summary"]["accepted"]), (&json!([]), &json!(2)));
    assert_has(&report["notChecked"].to_string(), "no migrations were found");
}

#[test]
fn text_shows_the_first_few_of_a_rule_and_counts_the_rest() {
    let code = format!("import time\nasync def a():\n{}", "    time.sleep(1)\n".repeat(8));
    let project = Project::new(&[("app.py", &code), ("forewarn.toml", "")]);
    assert_has(&project.run("optimize").stdout, "3 more are in the JSON");
    assert_has(&project.run("optimize --depth quick").stdout, "5 more are in the JSON");
    assert_eq!(lines_of(&project.json("optimize --depth quick"), "blocking-call").len(), 8);
}

#[test]
fn a_foreign_key_needs_an_index_that_starts_with_it() {
    let schema = "CREATE TABLE p (id int PRIMARY KEY);
        CREATE TABLE a (id int PRIMARY KEY, p int, FOREIGN KEY (p) REFERENCES p (id)); -- !
        CREATE TABLE b (p int PRIMARY KEY, FOREIGN KEY (p) REFERENCES p (id));
        CREATE TABLE c (x int, p int, UNIQUE (x, p), FOREIGN KEY (p) REFERENCES p (id)); -- !
        CREATE TABLE d (x int, p int, FOREIGN KEY (p) REFERENCES p (id));
        CREATE INDEX d_p ON d (p, x);";
    assert_marked("postgresql", "missing-foreign-key-index", schema);
    assert_marked("sqlite", "missing-foreign-key-index", schema);
    assert_marked("mysql", "missing-foreign-key-index", &schema.replace("-- !", ""));
}

#[test]
fn a_table_that_unmodelled_sql_may_have_changed_is_named_and_not_blamed() {
    let unknown = "DO $$ BEGIN EXECUTE format('CREATE INDEX ON orders (%I)', f()); END $$;";
    let report = project("postgresql", &format!("{SCHEMA}{unknown}")).json("optimize");
    assert_eq!(lines_of(&report, "missing-foreign-key-index"), [0; 0]);
    assert_has(&report["notChecked"].to_string(), "`orders`");
}

#[test]
fn an_index_is_redundant_only_if_another_does_all_that_it_does() {
    let schema = "CREATE TABLE t (a int, b int, c text, d int UNIQUE, e int, f int);
        CREATE INDEX ab ON t (a, b);
        CREATE INDEX ab_again ON t USING btree (a, b); -- !
        CREATE INDEX a ON t (a); -- !
        CREATE UNIQUE INDEX a_unique ON t (a) WHERE b > 0;
        CREATE INDEX ba ON t (b, a);
        CREATE UNIQUE INDEX b ON t (b);
        CREATE INDEX ab_down ON t (a, b DESC);
        CREATE INDEX a_hash ON t USING hash (a);
        CREATE INDEX a_with ON t (a) INCLUDE (c);
        CREATE INDEX c ON t (c);
        CREATE INDEX c_like ON t (c text_pattern_ops);
        CREATE INDEX c_lower ON t (lower(c));
        CREATE INDEX c_lower_again ON t (LOWER(c)); -- !
        CREATE UNIQUE INDEX d ON t (d); -- !
        CREATE INDEX de ON t (d, e);
        CREATE INDEX e ON t (e);
        CREATE INDEX ef ON t (e, f) WHERE f > 0;";
    assert_marked("postgresql", "redundant-index", schema);
    let schema = "CREATE TABLE t (id int PRIMARY KEY, a varchar(99), b int);
        CREATE INDEX a ON t (a);
        CREATE FULLTEXT INDEX words ON t (a);
        CREATE INDEX short ON t (a(9), b);
        CREATE INDEX id ON t (id); -- !";
    assert_marked("mysql", "redundant-index", schema);
}

#[test]
fn links_copied_folders_and_what_git_attributes_call_generated_are_not_blamed() {
    let attributes = "client.py linguist-generated=true\ncopied/** linguist-vendored\n";
    let project = Project::new(&[(".gitattributes", attributes)]);
    project.write("taken/LICENSE.txt", "MIT");
    ["app.py", "client.py", "copied/a.py", "taken/lib/a.py"]
        .iter()
        .for_each(|it| project.write(it, SLOW));
    #[cfg(unix)]
    std::os::unix::fs::symlink("app.py", project.path("link.py")).unwrap();
    project.commit();
    assert_eq!(each(&project.json("optimize")["findings"], "path"), ["app.py", "app.py"]);
}

#[test]
fn an_index_that_django_makes_by_itself_is_not_called_redundant() {
    let migration = "from django.db import migrations, models

class Migration(migrations.Migration):
    operations = [
        migrations.CreateModel('Tag', [('id', models.AutoField(primary_key=True))]),
        migrations.CreateModel('Post', [
            ('id', models.AutoField(primary_key=True)),
            ('tags', models.ManyToManyField(to='blog.tag')),
        ]),
        migrations.AddIndex('tag', models.Index(fields=['id'], name='tag_id_idx')),
    ]
";
    let project = Project::new(&[
        ("manage.py", ""),
        (
            "blog/settings.py",
            "DATABASES = {'default': {'ENGINE': 'django.db.backends.postgresql'}}",
        ),
        ("blog/migrations/__init__.py", ""),
        ("blog/migrations/0001_initial.py", migration),
    ]);
    assert_eq!(lines_of(&project.json("optimize"), "redundant-index"), [10]);
}
