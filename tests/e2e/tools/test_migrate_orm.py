"""`forewarn migrate` with the real Knex, Alembic, Django and Rails."""

import shutil
from pathlib import Path

import pytest
from migrating import PASSWORD, Project, check_up_and_down, closed_port, columns

MANAGE = """import os, sys
from django.core.management import execute_from_command_line
os.environ.setdefault("DJANGO_SETTINGS_MODULE", "settings")
execute_from_command_line(sys.argv)
"""
SETTINGS = """import os, psycopg.conninfo
it = psycopg.conninfo.conninfo_to_dict(os.environ["DATABASE_URL"])
DATABASES = {"default": {
    "ENGINE": "django.db.backends.postgresql", "NAME": it["dbname"], "HOST": it["host"],
    "PORT": it.get("port", ""), "USER": it["user"], "PASSWORD": it["password"],
}}
INSTALLED_APPS = ["django.contrib.sessions", *filter(os.path.isdir, ["blog", "shop"])]
SECRET_KEY = "for tests"
"""

pytest_plugins = ["served_postgres"]


def knex(tmp_path, url):
    project = Project(tmp_path, "knex")
    project.link_node_modules()
    project.write(".env", f"DATABASE_URL='{url}'")
    # Only running it tells the database.
    project.write(
        "knexfile.js",
        "const url = () => process.env.DATABASE_URL;\n"
        "module.exports = { development: { client: 'pg', connection: url() } };\n",
    )
    change = "await knex.schema.{}Table('orders'{});".format
    project.scaffold("orders", change("create", ", (t) => t.increments()"), change("drop", ""))
    for name in ["paid", "note"]:
        up, down = (change("alter", f", (t) => t.{it}('{name}')") for it in ["text", "dropColumn"])
        project.scaffold(name, up, down)
    return project


def alembic(tmp_path, url):
    project = Project(tmp_path, "alembic")
    project.write(".env", f"DATABASE_URL='{url.replace('postgresql:', 'postgresql+psycopg:')}'")
    create = "op.create_table('orders', sa.Column('id', sa.Integer, primary_key=True))"
    project.scaffold("orders", create, "op.drop_table('orders')")
    for name in ["paid", "note"]:
        add = f"op.add_column('orders', sa.Column('{name}', sa.Text))"
        project.scaffold(name, add, f"op.drop_column('orders', '{name}')")
    return project


def django(tmp_path, url):
    project = Project(tmp_path, "django")
    project.write(".env", f"DATABASE_URL='{url}'")
    project.write("manage.py", MANAGE)
    project.write("settings.py", SETTINGS)
    project.write("shop/__init__.py", "")
    key = "[('id', models.AutoField(primary_key=True))]"
    operations = {"orders": f"CreateModel('Order', {key}, options={{'db_table': 'orders'}})"}
    for name in ["paid", "note"]:
        operations[name] = f"AddField('order', '{name}', models.TextField(null=True))"
    for name, operation in operations.items():
        path = project.scaffold(name, f"migrations.{operation}", folder="shop/migrations")
        path.write_text("from django.db import models\n" + path.read_text())
    return project


def rails(tmp_path, url):
    shutil.copytree(Path(__file__).with_name("fixtures") / "rails/app", tmp_path / "app")
    project = Project(tmp_path, "rails")
    shutil.rmtree(project.root / "db/migrate")
    project.write("config/database.yml", "development:\n  url: <%= ENV['DATABASE_URL'] %>\n")
    # Passed on, `VERSION` would make `db:migrate` apply nothing, or undo everything.
    project.write(".env", f"DATABASE_URL='{url}'\nVERSION=0\n")
    project.scaffold("create orders", "create_table :orders")
    for name in ["paid", "note"]:
        project.scaffold(f"add {name}", f"add_column :orders, :{name}, :text")
    return project


@pytest.mark.parametrize("tool", [knex, alembic, django, rails])
def test_status_up_and_down(tmp_path, server, url, tool):
    check_up_and_down(tool(tmp_path, url), server)


@pytest.mark.parametrize("tool", [knex, alembic, django, rails])
def test_an_unreachable_database_gets_a_plain_message(tmp_path, tool):
    with closed_port() as port:
        project = tool(tmp_path, f"postgresql://app:{PASSWORD}@127.0.0.1:{port}/shop")
        printed = project.forewarn("migrate", status=2)
    assert printed.startswith(f"error: cannot reach `shop` on `127.0.0.1:{port}`.")
    assert len(printed.splitlines()) == 1


def test_rails_undoes_exactly_that_many_around_one_never_applied(tmp_path, server, url):
    project = rails(tmp_path, url)
    skipped = next(project.root.glob("db/migrate/*_add_paid.rb"))
    aside = skipped.rename(tmp_path / skipped.name)
    project.migrate("up")
    aside.rename(skipped)
    asked = project.migrate("down", "2", status=1)
    down = project.migrate("down", "2", "--confirm", asked["token"])
    assert (down["summary"], columns(server)) == ("Undid 2 migrations.", [])


def test_alembic_is_asked_for_a_database_that_env_py_works_out(tmp_path, database):
    server = database("sqlite")
    project = alembic(tmp_path, "")
    script = project.root / "alembic/env.py"
    worked_out = f'"sqlite:///" + {str(server.file)!r}'
    script.write_text(script.read_text().replace('os.environ["DATABASE_URL"]', worked_out))
    up = project.migrate("up")
    assert (up["host"], up["consent"]) == ("local file", "not-needed")
    assert up["database"].endswith(str(server.file))
    assert columns(server) == ["id", "paid", "note"]


def test_django_undoes_what_was_applied_last_whichever_app_it_is_in(tmp_path, server, url):
    project = django(tmp_path, url)
    project.migrate("up")
    server.run("UPDATE django_migrations SET applied = applied - interval '1 day'")
    project.write("blog/__init__.py", "")
    operation = "migrations.RunSQL('CREATE TABLE posts ()', 'DROP TABLE posts')"
    project.scaffold("posts", operation, folder="blog/migrations")
    assert project.migrate("up")["version"] == "blog.0001_posts"
    asked = project.migrate("down", "2", status=1)
    assert asked["command"] == (
        "python manage.py migrate blog zero && python manage.py migrate shop 0002_paid"
    )
    project.migrate("down", "2", "--confirm", asked["token"])
    assert columns(server) == ["id", "paid"]
    assert server.run("SELECT to_regclass('posts'), to_regclass('django_session')::text") == [
        (None, "django_session")
    ]
