//! A Django project is one history, however it is named.

use serde_json::Value;

use crate::project::{Project, assert_has, each};

const MANAGE: &str =
    "import django\nos.environ.setdefault('DJANGO_SETTINGS_MODULE', 'site_.conf')\n";
const SETTINGS: &str = "DATABASES = {'default': {'ENGINE': 'django.db.backends.mysql'}}\n\
                        AUTH_USER_MODEL = 'crm.Member'\n";
const MEMBER: &str =
    "migrations.CreateModel('Member', [('id', models.UUIDField(primary_key=True))])";
const POST: &str = "migrations.CreateModel('Post', \
                    [('by', models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE))])";

fn migration(links: &str, operations: &str) -> String {
    format!(
        "from django.db import migrations, models\n\
         class Migration(migrations.Migration):\n    {links}\n    operations = [{operations}]\n"
    )
}

fn after(app: &str, name: &str) -> String {
    migration(&format!("dependencies = [('{app}', '{name}')]"), "")
}

fn site() -> Project {
    let needs_user = "dependencies = [migrations.swappable_dependency(settings.AUTH_USER_MODEL), ('auth', '0001_x')]";
    Project::new(&[
        ("manage.py", MANAGE),
        ("site_/conf.py", SETTINGS),
        ("people/apps.py", "class People(AppConfig):\n    label = 'crm'\n"),
        ("people/migrations/0001_a.py", &migration("", MEMBER)),
        ("people/migrations/0002_b.py", &after("crm", "0001_a")),
        ("blog/models.py", ""),
        ("blog/migrations/0001_a.py", &migration(needs_user, POST)),
        ("blog/migrations/0002_b.py", &after("blog", "0001_a")),
    ])
}

/// As "blog/0001".
fn judged(report: &Value) -> String {
    let [history] = report["histories"].as_array().unwrap().as_slice() else { panic!("{report}") };
    let short = |it: &Value| {
        it.as_str().unwrap().replace("/migrations", "").split('_').next().map(str::to_owned)
    };
    history["judged"].as_array().unwrap().iter().filter_map(short).collect::<Vec<_>>().join(" ")
}

#[test]
fn apps_are_one_history_under_the_projects_settings() {
    let project = site();
    let report = project.json("check --all");
    assert_eq!(judged(&report), "people/0001 blog/0001 blog/0002 people/0002");
    assert_eq!(report["histories"][0]["dialect"], "mysql");
    assert_eq!(each(&report["findings"], "rule"), [""; 0]);
    assert_has(&project.run("schema blog/migrations").stdout, "by_id  char(32) NOT NULL");
}

#[test]
fn run_before_and_squashes_decide_the_order() {
    let project = site();
    let first = "dependencies = [('crm', '0001_a')]\n    run_before = [('blog', '0001_a')]";
    project.write("people/migrations/0002_b.py", migration(first, ""));
    let squash = "replaces = [('blog', '0001_a'), ('blog', '0002_b')]";
    project.write("blog/migrations/0009_squashed_0002_b.py", migration(squash, POST));
    project.write("blog/migrations/0003_c.py", after("blog", "0002_b"));
    let report = project.json("check --all");
    assert_eq!(judged(&report), "people/0001 people/0002 blog/0009 blog/0003");
    assert_eq!(each(&report["findings"], "rule"), [""; 0]);
    assert_has(&project.run("check blog/migrations/0002_b.py").stdout, "replaces it");
}

#[test]
fn an_apps_folder_narrows_what_is_judged_and_blames_nothing_old() {
    let project = site();
    project.commit();
    assert_eq!(judged(&project.json("check blog")), "blog/0002");
    project.write("blog/migrations/0003_c.py", after("blog", "0002_b"));
    project.write("people/migrations/0003_c.py", after("crm", "0002_b"));
    assert_eq!(each(&project.json("check")["findings"], "rule"), [""; 0]);
    assert_eq!(judged(&project.json("check blog/migrations")), "blog/0003");
    assert_eq!(judged(&project.json("check blog people")), "blog/0003 people/0003");
    assert_eq!(judged(&project.json("check blog/migrations/0001_a.py")), "blog/0001");
}

#[test]
fn a_baseline_settles_only_what_it_depends_on() {
    let project = site();
    let config = "[[migrations]]\ndir = '.'\nbaseline = 'people/migrations/0002_b.py'\n";
    project.write("forewarn.toml", config);
    assert_eq!(judged(&project.json("check")), "blog/0001 blog/0002");
}

#[test]
fn a_new_migration_asks_for_its_app_and_follows_every_head() {
    let project = site();
    let question = project.error("new-migration x");
    assert_has(&question, "blog/migrations");
    assert_has(&question, "app crm");
    project.write("people/migrations/0002_other.py", after("crm", "0001_a"));
    let created = project.json_in("people", "new-migration x");
    assert_eq!(created["created"][0], "migrations/0003_x.py");
    let heads = r#"dependencies = [("crm", "0002_b"), ("crm", "0002_other")]"#;
    assert_has(&project.read("people/migrations/0003_x.py"), heads);
    project.write("shop/models.py", "");
    project.json("new-migration x --dir shop");
    assert_eq!(project.list("shop/migrations"), ["0001_x.py", "__init__.py"]);
}

#[test]
fn an_operation_that_sends_nothing_hides_no_wrong_reverse() {
    let options = "migrations.AlterModelOptions('post', {})";
    let rows =
        "migrations.RunSQL('UPDATE blog_post SET id = 1 WHERE id = 0', migrations.RunSQL.noop)";
    let on_purpose = "migrations.RunSQL('ALTER TABLE blog_post ADD c int', migrations.RunSQL.noop)";
    for (idle, back, rules) in [
        (options, "DROP a", &["incomplete-down"][..]),
        (rows, "DROP a", &["incomplete-down"]),
        (options, "DROP a, DROP b", &[]),
        (on_purpose, "DROP a, DROP b", &[]),
    ] {
        let sql = format!(
            "migrations.RunSQL('ALTER TABLE blog_post ADD a int, ADD b int', \
             'ALTER TABLE blog_post {back}')"
        );
        for operations in [format!("{idle}, {sql}"), format!("{sql}, {idle}")] {
            let next = migration("dependencies = [('blog', '0001_a')]", &operations);
            let project = Project::new(&[
                ("blog/migrations/0001_a.py", &migration("", POST)),
                ("blog/migrations/0002_b.py", &next),
            ]);
            let report = project.json("check --all --dialect postgresql");
            assert_eq!(each(&report["findings"], "rule"), rules, "{operations}");
        }
    }
}
