"""What Forewarn reads in Django's migrations, against what Django does to real databases."""

from __future__ import annotations

import json
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import pytest
from projects import Checked
from servers import MySql, Postgres, Server, Sqlite
from test_export import DESCRIPTIONS

FIXTURE = Path(__file__).parent / "fixtures/django"
Database = Callable[[str], Server]


class Project(Checked):
    """A copy of the fixture's apps, set up for one database."""

    def __init__(self, root: Path, server: Server, apps: list[str]) -> None:
        self.root, self.server = root, server
        shutil.copy(FIXTURE / "manage.py", root)
        for app in apps:
            if (FIXTURE / app).exists():
                shutil.copytree(FIXTURE / app, root / app)
            else:
                (root / app / "migrations").mkdir(parents=True)
                for name in ["__init__.py", "models.py", "migrations/__init__.py"]:
                    (root / app / name).touch()
        if isinstance(server, Postgres):
            engine, place = "postgresql", {"HOST": str(server.socket_dir), "USER": "postgres"}
        elif isinstance(server, MySql):
            engine, place = "mysql", {"HOST": str(server.socket), "USER": "root"}
        else:
            assert isinstance(server, Sqlite)
            engine, place = "sqlite3", {"NAME": str(server.file)}
        default = {"ENGINE": f"django.db.backends.{engine}", "NAME": "app", **place}
        installed = ["django.contrib.auth", "django.contrib.contenttypes", *apps]
        installed += ["django.contrib.postgres"] * (engine == "postgresql")
        (root / "settings.py").write_text(
            f"DATABASES = {json.dumps({'default': default}, indent=4)}\n"
            f"INSTALLED_APPS = {installed}\n"
            'DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"\n'
        )

    def try_migrate(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        command = [sys.executable, "manage.py", "migrate", *arguments]
        return subprocess.run(command, cwd=self.root, capture_output=True, text=True, check=False)

    def migrate(self, *arguments: str) -> str:
        done = self.try_migrate(*arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def write(self, name: str, after: str | None, operations: str, atomic: bool = True) -> str:
        path = f"blog/migrations/{name}.py"
        (self.root / path).write_text(
            "import uuid\n"
            "from django.contrib.postgres import operations as pg\n"
            "from django.db import migrations, models\n"
            "class Migration(migrations.Migration):\n"
            f"    atomic = {atomic}\n"
            f"    dependencies = {[('blog', after)] if after else []}\n"
            f"    operations = [{operations}]\n"
        )
        return path


def described(server: Server) -> set[str]:
    """Columns with their types and defaults, indexes and constraints."""
    # A collation's number differs between databases, and the export names no identity's sequence.
    query = DESCRIPTIONS[server.dialect].replace("attcollation", "attcollation::regcollation::text")
    query = query.replace("::text, attname)", "::text, attname) IS NULL")
    rows = map(str, server.run(query))
    return {it for it in rows if "sqlite_autoindex" not in it and "sqlite_sequence" not in it}


@pytest.mark.parametrize("dialect", ["postgresql", "mysql", "sqlite"])
def test_every_operation_leaves_the_schema_that_django_does(
    database: Database, dialect: str, tmp_path: Path
) -> None:
    server = database(dialect)
    apps = ["people", "shop"] + ["search"] * (dialect == "postgresql")
    project = Project(tmp_path, server, apps)
    findings = project.json("check", "--all")["findings"]
    assert [it for it in findings if it["kind"] in ("unanalysed", "history", "dialect")] == []
    # The history has nothing that an empty database refuses, in either direction.
    assert {it["rule"] for it in findings if it["kind"] == "fails"} <= {"rows-refused"}
    statements = project.json("explain", "--all")["statements"]
    assert [it["path"] for it in statements if it["outcome"] == "unknown"] == [
        "shop/migrations/0006_by_hand.py"
    ]

    stops = {"shop/migrations/0004_indexes.py": ["shop", "0004"], None: []}
    real = {}
    project.migrate("auth")
    for at, target in stops.items():
        output = project.migrate(*target)
        real[at] = described(server)
    assert "crm.0003_squashed_0004_phone_text" in output
    assert "crm.0001_initial" in project.migrate("crm", "zero")
    outside = described(server)

    # Our schema, made on the same engine, is described as Django's was.
    for at in stops:
        server.reset()
        project.migrate("auth")
        if dialect == "postgresql":
            server.run("CREATE COLLATION plain (locale = 'C')")
        where = ["--at", at] if at else []
        server.run(project.forewarn("schema", "--format", "sql", *where))
        ours = described(server)
        assert len(real[at] - outside) > 100
        assert ours == real[at], "\n".join(sorted(ours ^ real[at]))
    assert all(it["certain"] for it in project.json("schema")["tables"])


POST = """migrations.CreateModel("Post", [
    ("id", models.AutoField(primary_key=True)),
    ("title", models.CharField(max_length=20)),
    ("tags", models.ManyToManyField("self")),
])"""
INDEX = 'models.Index(fields=["title"], name="by_title")'
BOTH = "CREATE INDEX CONCURRENTLY a ON blog_post (title); SELECT 1"
# An operation, whether its migration is atomic, our rule, and a part of Django's error.
FAILURES = [
    ('migrations.AddField("post", "n", models.IntegerField())', True, "rows-refused", "null"),
    (
        'migrations.AddField("post", "k", models.UUIDField(default=uuid.uuid4, unique=True))',
        True,
        "rows-refused",
        "duplicated",
    ),
    (
        'migrations.AddField("post", "title", models.TextField(null=True))',
        True,
        "duplicate-object",
        "already exists",
    ),
    ('migrations.RemoveField("post", "titel")', True, "invalid-definition", "titel"),
    ('migrations.DeleteModel("Page")', True, "invalid-definition", "page"),
    ('migrations.RemoveIndex("post", "by_title")', True, "invalid-definition", "by_title"),
    (
        'migrations.AlterField("post", "tags", models.IntegerField())',
        True,
        "invalid-definition",
        "not compatible",
    ),
    (
        'migrations.AlterField("post", "id", models.UUIDField(primary_key=True))',
        True,
        "type-mismatch",
        "cannot cast",
    ),
    (f'pg.AddIndexConcurrently("post", {INDEX})', True, "transaction", "inside a transaction"),
    (f'migrations.RunSQL("{BOTH}")', False, "transaction", "inside a transaction"),
    ('migrations.RunSQL("UPDATE blog_posts SET id = 1")', True, "unknown-object", "not exist"),
]


def test_django_confirms_each_failure_that_we_foresee(database: Database, tmp_path: Path) -> None:
    server = database("postgresql")
    project = Project(tmp_path, server, ["blog"])
    project.write("0001_post", None, POST)
    project.migrate()
    server.run("INSERT INTO blog_post (title) VALUES ('a'), ('b')")
    for operation, atomic, rule, error in FAILURES:
        path = project.write("0002_next", "0001_post", operation, atomic)
        failures = [it for it in project.json("check", path)["findings"] if it["kind"] == "fails"]
        assert [(it["rule"], it["line"]) for it in failures][:1] == [(rule, 7)], operation
        done = project.try_migrate()
        assert done.returncode != 0, operation
        assert error in done.stderr.split("Traceback")[-1], operation

    # The advice for an index is quiet, and runs.
    path = project.write("0002_next", "0001_post", f'migrations.AddIndex("post", {INDEX})')
    [finding] = project.json("check", path)["findings"]
    assert "AddIndexConcurrently" in finding["help"]
    project.write("0002_next", "0001_post", f'pg.AddIndexConcurrently("post", {INDEX})', False)
    assert project.json("check", path)["findings"] == []
    assert "0002_next... OK" in project.migrate()


def test_django_applies_new_migrations(database: Database, tmp_path: Path) -> None:
    project = Project(tmp_path, database("sqlite"), ["people", "shop", "blog"])
    for folder in ["people", "shop/migrations", "blog"]:
        project.forewarn("new-migration", "Add notes", "--dir", folder)
    output = project.migrate()
    for name in ["crm.0006_add_notes", "shop.0009_add_notes", "blog.0001_add_notes"]:
        assert f"Applying {name}... OK" in output
