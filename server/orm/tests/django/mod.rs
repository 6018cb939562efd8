//! Django's operations. The SQL here is what Django 5.2 was seen to send.

use forewarn_base::Direction::{self, Down, Up};

use crate::{Outcome, replay};

const FIRST: &str = r#"
    migrations.CreateModel("Author", [("id", models.AutoField(primary_key=True))]),
    migrations.CreateModel("Post", [
        ("id", models.AutoField(primary_key=True)),
        ("title", models.CharField(max_length=20)),
        ("colour", paint.ColourField(null=True)),
        ("author", models.ForeignKey("blog.Author", models.CASCADE)),
    ]),
"#;

fn file(top: &str, class: &str, operations: &str) -> String {
    format!(
        "from django.conf import settings\nfrom django.contrib.postgres import operations as pg\n\
         from django.db import migrations, models\n{top}\n\
         class Migration(migrations.Migration):\n    {class}\n    operations = [{operations}]\n"
    )
}

fn second(dialect: &str, direction: Direction, [top, class, operations]: [&str; 3]) -> Outcome {
    let class = format!("dependencies = [('blog', '0001_a')]\n    {class}");
    let files = [
        ("blog/migrations/0001_a.py", &*file("", "", FIRST)),
        ("blog/migrations/0002_b.py", &*file(top, &class, operations)),
    ];
    replay(dialect, &files, direction)
}

fn up(operations: &str) -> Outcome {
    second("postgresql", Up, ["", "", operations])
}

fn rules(outcome: &Outcome) -> Vec<&str> {
    outcome.findings.iter().map(|it| it.rule).collect()
}

fn is_certain(outcome: &Outcome, table: &str) -> bool {
    outcome.after.table_outline(table).unwrap().is_certain
}

#[test]
fn a_default_does_not_stay_but_a_db_default_does() {
    let add = r#"migrations.AddField("post", "n", models.IntegerField(default=3))"#;
    let outcome = up(add);
    assert_eq!(
        outcome.sql,
        "ALTER TABLE \"blog_post\" ADD COLUMN \"n\" integer DEFAULT 3 NOT NULL\n\
         ALTER TABLE \"blog_post\" ALTER COLUMN \"n\" DROP DEFAULT"
    );
    assert_eq!(outcome.marks, [format!("required-column: {add}")]);
    assert!(outcome.findings[0].help.as_ref().unwrap().contains("db_default"));
    assert_eq!(rules(&up(&add.replace("default", "db_default"))), [""; 0]);
}

#[test]
fn generated_names_carry_djangos_hash() {
    let create = r#"migrations.CreateModel("Order", [
        ("code", models.SlugField()),
        ("customer", models.ForeignKey("crm.Customer", models.CASCADE)),
    ], {"db_table": "shop_order"})"#;
    let outcome = up(create);
    for name in
        ["shop_order_code_15db80c4_like", "shop_order_customer_id_f638df20_fk_crm_customer_id"]
    {
        assert!(outcome.sql.contains(name), "{}", outcome.sql);
    }
    assert_eq!(rules(&outcome), [""; 0]);
}

#[test]
fn an_alter_field_for_python_alone_is_quiet_on_every_engine() {
    let operations = r#"
        migrations.AlterField("post", "title", models.CharField(max_length=20, help_text="x")),
        migrations.AlterField("post", "author", models.ForeignKey(
            to="blog.author", on_delete=models.PROTECT, related_name="posts", db_index=True)),
        migrations.AlterField("post", "colour", paint.ColourField(null=True, blank=True)),"#;
    for dialect in ["postgresql", "mysql", "sqlite"] {
        let outcome = second(dialect, Up, ["", "", operations]);
        assert!(!outcome.sql.contains("blog_post"), "{}", outcome.sql);
        assert_eq!(rules(&outcome), [""; 0]);
    }
}

#[test]
fn a_wider_key_takes_its_foreign_keys_along() {
    let outcome =
        up(r#"migrations.AlterField("author", "id", models.BigAutoField(primary_key=True))"#);
    assert_eq!(rules(&outcome), ["table-rewrite", "table-rewrite", "blocking-constraint"]);
    let post = outcome.after.table_outline("blog_post").unwrap();
    assert_eq!(post.column("author_id").unwrap().ty, "bigint");
}

#[test]
fn a_custom_field_keeps_its_column_and_nothing_is_claimed_of_its_type() {
    for dialect in ["postgresql", "mysql", "sqlite"] {
        let alter = r#"migrations.AlterField("post", "title", paint.NameField())"#;
        let outcome = second(dialect, Up, ["", "", alter]);
        assert!(rules(&outcome).iter().all(|it| *it == "not-modelled"), "{:?}", outcome.findings);
        let post = outcome.after.table_outline("blog_post").unwrap();
        assert!(post.is_certain);
        assert_eq!(
            [&post.column("title").unwrap().ty, &post.column("colour").unwrap().ty],
            ["", ""]
        );
    }
}

#[test]
fn an_unknown_operation_puts_only_its_model_in_doubt() {
    let outcome = up(r#"other.Shard(model_name="post"), migrations.RemoveField("post", "shard")"#);
    assert_eq!(rules(&outcome), ["not-modelled"; 2]);
    assert!(!is_certain(&outcome, "blog_post") && is_certain(&outcome, "blog_author"));
    assert_eq!(rules(&up(r#"migrations.RemoveField("post", "shard")"#)), ["invalid-definition"]);
}

#[test]
fn an_index_on_an_unread_expression_still_blocks() {
    let outcome = up(r#"migrations.AddIndex("post", models.Index(other.Host("title"), name="h"))"#);
    assert!(
        rules(&outcome).starts_with(&["not-modelled", "blocking-index"]),
        "{:?}",
        outcome.marks
    );
}

#[test]
fn other_apps_tables_are_never_missing_but_the_projects_own_are() {
    let outcome = up(r#"
        migrations.CreateModel("Like", [
            ("user", models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)),
            ("tags", models.ManyToManyField("taggit.Tag")),
        ]),
        migrations.RunSQL("UPDATE oauth_token SET n = 1 FROM auth_group WHERE n = 0")"#);
    assert_eq!(rules(&outcome), [""; 0]);
    let like = outcome.after.table_outline("blog_like").unwrap();
    assert_eq!(like.column("user_id").unwrap().ty, "integer");
    let typo = up(r#"migrations.RunSQL("UPDATE blog_posts SET id = 1")"#);
    assert_eq!(typo.marks, ["unknown-object: blog_posts"]);
}

#[test]
fn concurrently_needs_atomic_off_and_a_string_of_its_own() {
    let add = r#"pg.AddIndexConcurrently("post", models.Index(fields=["title"], name="t"))"#;
    let bare = |operations| second("postgresql", Up, ["", "atomic = False", operations]);
    assert_eq!(rules(&up(add)), ["transaction"]);
    assert_eq!(rules(&bare(add)), [""; 0]);
    let whole =
        r#"migrations.RunSQL("SELECT 1; CREATE INDEX CONCURRENTLY t ON blog_post (title)")"#;
    assert_eq!(rules(&bare(whole)), ["transaction"]);
    let list =
        r#"migrations.RunSQL(["SELECT 1", "CREATE INDEX CONCURRENTLY t ON blog_post (title)"])"#;
    assert_eq!(rules(&bare(list)), [""; 0]);
}

#[test]
fn run_python_is_quiet_unless_it_may_change_the_schema() {
    let run = |body: &str| {
        let top = format!(
            "def go(apps, schema_editor):\n    Post = apps.get_model('blog', 'Post')\n    {body}"
        );
        second("postgresql", Up, [&top, "", "migrations.RunPython(go)"])
    };
    assert_eq!(rules(&run("Post.objects.update(title='x')")), [""; 0]);
    let drop = "schema_editor.execute('ALTER TABLE blog_post DROP COLUMN title')";
    assert_eq!(rules(&run(drop)), ["drop-column"]);
    let elsewhere = format!("if schema_editor.connection.vendor == 'mysql': {drop}");
    assert_eq!(rules(&run(&elsewhere)), [""; 0]);
    let outcome = run("schema_editor.remove_field(Post, Post._meta.get_field('title'))");
    assert_eq!(rules(&outcome), ["not-modelled"]);
    assert!(!is_certain(&outcome, "blog_post") && is_certain(&outcome, "blog_author"));
}

#[test]
fn the_way_back_reverses_each_operation_from_the_last() {
    let operations = r#"
        migrations.RenameField("post", "title", "name"),
        migrations.AlterField("post", "name", models.CharField(max_length=30)),
        migrations.RunSQL("SELECT 1", [("SELECT %s, '%%'", ["it's"])]),"#;
    assert_eq!(
        second("postgresql", Down, ["", "", operations]).sql,
        "SELECT 'it''s', '%'\n\
         ALTER TABLE \"blog_post\" ALTER COLUMN \"name\" TYPE varchar(20)\n\
         ALTER TABLE \"blog_post\" RENAME COLUMN \"name\" TO \"title\""
    );
    let remove = second("postgresql", Down, ["", "", r#"migrations.RemoveField("post", "title")"#]);
    assert_eq!(rules(&remove), ["rows-refused"]);
}

#[test]
fn sqlites_remake_loses_only_what_the_model_does_not_know() {
    let alter = r#"migrations.AlterField("post", "title", models.TextField())"#;
    assert_eq!(rules(&second("sqlite", Up, ["", "", alter])), [""; 0]);
    let both = format!(r#"migrations.RunSQL("CREATE INDEX mine ON blog_post (title)"), {alter}"#);
    assert_eq!(second("sqlite", Up, ["", "", &both]).marks, [format!("lost-in-rebuild: {alter}")]);
}

#[test]
fn a_second_initial_migration_works_on_new_tables() {
    let add = r#"migrations.AddField("post", "editor", models.ForeignKey("blog.Author", models.CASCADE))"#;
    assert_eq!(rules(&second("postgresql", Up, ["", "initial = True", add])), [""; 0]);
    assert!(rules(&up(add)).contains(&"rows-refused"));
}

#[test]
fn sqlites_remake_tells_each_column_that_inserts_now_need() {
    let add =
        |name| format!("migrations.AddField('post', '{name}', models.IntegerField(default=3))");
    let both = format!("{}, {}", add("a"), add("b"));
    let outcome = second("sqlite", Up, ["", "", &both]);
    assert_eq!(outcome.marks, ["a", "b"].map(|it| format!("required-column: {}", add(it))));
    assert!(outcome.findings[0].help.as_ref().unwrap().contains("db_default"));
    let mended = "migrations.AlterField('post', 'a', models.IntegerField(db_default=3))";
    for safe in [both.replace("default", "db_default"), format!("{}, {mended}", add("a"))] {
        assert_eq!(rules(&second("sqlite", Up, ["", "", &safe])), [""; 0], "{safe}");
    }
}

#[test]
fn run_python_that_empties_a_table_is_told() {
    let run = |body: &str, direction| {
        let top =
            format!("def go(apps, editor):\n    Post = apps.get_model('blog', 'Post')\n    {body}");
        second("postgresql", direction, [&top, "", "migrations.RunPython(go, go)"])
    };
    for body in ["Post.objects.all().delete()", "Post.objects.using('default').delete()"] {
        assert_eq!(run(body, Up).marks, [format!("delete-all: {body}")]);
        assert_eq!(rules(&run(body, Down)), [""; 0]);
    }
    for body in ["editor.execute('DELETE FROM blog_post')", "editor.execute('TRUNCATE blog_post')"]
    {
        assert_eq!(rules(&run(body, Up)), ["delete-all"], "{body}");
    }
    for body in [
        "Post.objects.filter(title='').delete()",
        "Post.objects.exclude(title='').all().delete()",
        "for post in Post.objects.all(): post.delete()",
        "rows = Post.objects.all()\n    if limit(): rows = rows.filter(title='')\n    rows.delete()",
        "editor.execute('DELETE FROM blog_post WHERE id = 1')",
    ] {
        assert_eq!(rules(&run(body, Up)), [""; 0], "{body}");
    }
}

#[test]
fn filling_nulls_is_not_told_beside_the_scan_for_them() {
    let column = "migrations.AddField('post', 'n', models.IntegerField(null=True))";
    let tighten = "migrations.AlterField('post', 'n', models.IntegerField(default=0))";
    let after = |earlier: &str| {
        let first = file("", "", &format!("{FIRST} {earlier}"));
        let next = file("", "dependencies = [('blog', '0001_a')]", tighten);
        let files = [("blog/migrations/0001_a.py", &*first), ("blog/migrations/0002_b.py", &*next)];
        replay("postgresql", &files, Up)
    };
    assert_eq!(rules(&after(column)), ["blocking-constraint", "required-column"]);
    let check = "models.CheckConstraint(condition=models.Q(n__isnull=False), name='c')";
    let checked = after(&format!("{column}, migrations.AddConstraint('post', {check})"));
    assert_eq!(rules(&checked)[0], "lock-held");
    assert!(checked.findings[0].help.as_ref().unwrap().contains("leave the default out"));
}

#[test]
fn the_user_model_is_found_without_the_settings() {
    let user = "migrations.CreateModel('Member', [('id', models.UUIDField(primary_key=True)),
        ('password', models.TextField()), ('last_login', models.DateTimeField())])";
    let post = "migrations.CreateModel('Post', [
        ('by', models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE))])";
    let needs = "dependencies = [migrations.swappable_dependency(settings.AUTH_USER_MODEL)]";
    let (user, post) = (file("", "", user), file("", needs, post));
    for (settings, ty) in [
        (("notes.txt", ""), "uuid"),
        (("settings.py", "AUTH_USER_MODEL = env('USER_MODEL')"), "uuid"),
        (("settings.py", "DEBUG = True"), "integer"),
    ] {
        let files = [
            ("people/migrations/0001_a.py", &*user),
            ("blog/migrations/0001_a.py", &*post),
            ("manage.py", "import django"),
            settings,
        ];
        let table = replay("postgresql", &files, Up).after.table_outline("blog_post").unwrap();
        assert_eq!(table.column("by_id").unwrap().ty, ty, "{settings:?}");
    }
}

#[test]
fn a_removed_id_is_not_the_one_that_django_implies() {
    let operations = ["", "", r#"migrations.RemoveField("post", "id")"#];
    assert!(second("postgresql", Up, operations).sql.contains("DROP COLUMN \"id\""));
    assert!(second("postgresql", Down, operations).sql.contains("ADD COLUMN \"id\""));
}
