"""What Forewarn reads in Rails' migrations, against what Rails does to real databases."""

from __future__ import annotations

import json
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

import pytest
from projects import Checked
from servers import MySql, Postgres, Server, Sqlite
from test_export import DESCRIPTIONS

FIXTURE = Path(__file__).parent / "fixtures/rails"
DIALECTS = ["postgresql", "mysql", "sqlite"]
Database = Callable[[str], Server]

# Tries each migration by itself, up and then down, on the tables that the first leaves.
TRY_EACH = """
require "./config/environment"
ActiveRecord::Migration.verbose = false
db = ActiveRecord::Base.connection
ARGV.each do |folder|
  db.disable_referential_integrity { db.tables.each { |it| db.drop_table(it, force: :cascade) } }
  db.schema_cache.clear!
  context = ActiveRecord::MigrationContext.new("#{folder}/db/migrate", db.schema_migration)
  failed = %i[migrate rollback].find do |step|
    context.send(step) && false
  rescue StandardError, NotImplementedError
    true
  end
  puts(failed || "nothing")
end
"""


class Project(Checked):
    """A copy of the fixture's application, set up for one database."""

    def __init__(self, root: Path, server: Server) -> None:
        self.root, self.server = root, server
        shutil.copytree(FIXTURE / "app", root, dirs_exist_ok=True)
        if isinstance(server, Postgres):
            place = {"adapter": "postgresql", "host": server.socket_dir, "username": "postgres"}
        elif isinstance(server, MySql):
            place = {"adapter": "mysql2", "socket": server.socket, "username": "root"}
        else:
            assert isinstance(server, Sqlite)
            place = {"adapter": "sqlite3", "database": server.file}
        lines = [f"  {key}: {value}\n" for key, value in {"database": "app", **place}.items()]
        (root / "config/database.yml").write_text("development:\n" + "".join(lines))

    def run(self, *command: str) -> str:
        done = subprocess.run(command, cwd=self.root, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def rails(self, *arguments: str) -> str:
        return self.run("ruby", "bin/rails", *arguments)

    def findings(self, *arguments: str) -> list[dict]:
        return json.loads(self.forewarn("check", *arguments, "--format", "json"))["findings"]

    def write(self, number: int, change: str, top: str = "", folder: str = "db/migrate") -> str:
        """The class is named after the folder too, so that one process can load several."""
        name = f"step{number}{''.join(filter(str.isalnum, folder))}"
        path = Path(folder, f"{20250101000000 + number}_{name}.rb")
        (self.root / folder).mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(
            f"class {name.capitalize()} < ActiveRecord::Migration[6.1]\n"
            f"  {top}\n  def change\n    {change}\n  end\nend\n"
        )
        return str(path)


def described(server: Server) -> set[str]:
    """Columns, types, defaults, indexes and constraints of the project's own tables."""
    query = DESCRIPTIONS[server.dialect].replace("'audit'", "'archive'")
    # Each copy of a SQLite table spells out DEFAULT NULL, and reorders the foreign keys.
    query = query.replace("dflt_value", "nullif(dflt_value, 'NULL')").replace(" seq,", "")
    others = ["schema_migrations", "ar_internal_metadata", "sqlite_autoindex", "sqlite_sequence"]
    # MySQL respells a check's strings when it alters the table.
    rows = (str(it).replace("_utf8mb3", "_utf8mb4") for it in server.run(query))
    return {it for it in rows if not any(name in it for name in others)}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_every_operation_leaves_the_schema_that_rails_does(
    database: Database, dialect: str, tmp_path: Path
) -> None:
    server = database(dialect)
    project = Project(tmp_path, server)
    shutil.copytree(FIXTURE / "history", tmp_path / "db/migrate", dirs_exist_ok=True)
    findings = project.findings("--all")
    assert [it for it in findings if it["kind"] in ("unanalysed", "dialect")] == []
    # The history has nothing that an empty database refuses, in either direction.
    assert [it for it in findings if it["kind"] == "fails" and it["rule"] != "rows-refused"] == []
    statements = json.loads(project.forewarn("explain", "--all", "--format", "json"))["statements"]
    unknown = {it["reason"] for it in statements if it["outcome"] == "unknown"}
    assert unknown == {"it runs application code, which is taken to change only rows"}

    real = {}
    for stop in ["20240102000000", "20240105000000", "20240113000000"]:
        project.rails("db:migrate", f"VERSION={stop}")
        real[next((tmp_path / "db/migrate").glob(f"{stop}_*"))] = described(server)
    project.rails("db:migrate", "VERSION=0")
    assert [it for it in described(server) if "sqlite_" not in it] == []

    for at, schema in real.items():
        assert len(schema) > 60
        server.reset()
        server.run(project.forewarn("schema", "--at", str(at), "--format", "sql"))
        assert sorted(described(server) ^ schema) == []


START = """create_table(:users) { |t| t.string :email, index: true; t.integer :age }
    create_table(:posts) { |t| t.references :user, foreign_key: true; t.integer :editor_id }"""
# Each is a `change` that follows it. Most fail on some engine, on the way up or down.
TRIALS = [
    "add_index :users, :age, algorithm: :concurrently",
    f"add_index :users, :age, name: '{'i' * 64}'",
    "add_index :users, :email",
    "add_index :users, :email, if_not_exists: true",
    "add_column :users, :email, :string",
    "add_column :users, :rank, :integer, limit: 11",
    "add_column :users, :price, :decimal, scale: 2",
    "add_column :users, :bio, :text, default: 'none'",
    "add_reference :posts, :author, foreign_key: true",
    "add_foreign_key :posts, :users, column: :editor_id",
    "add_foreign_key :posts, :users, name: 'again', on_delete: :destroy",
    "remove_foreign_key :users, :posts",
    "remove_index :users, :age",
    "remove_index :posts, :user_id",
    "remove_index :users, name: 'index_users_on_email'",
    "remove_column :users, :age",
    "remove_column :users, :age, :integer",
    "remove_column :users, :agee, :integer",
    "rename_column :users, :mail, :address",
    "change_column :users, :email, :integer",
    "change_column_null :users, :name, false",
    "change_column_default :users, :age, 1",
    "change_column_default :users, :age, from: nil, to: 1",
    "change_table_comment :users, from: nil, to: 'People'",
    "execute 'UPDATE users SET age = 1'",
    "drop_table :posts",
    "drop_table(:users) { |t| t.string :email }",
]


@pytest.mark.parametrize("dialect", DIALECTS)
def test_rails_fails_where_we_say_and_nowhere_else(
    database: Database, dialect: str, tmp_path: Path
) -> None:
    project = Project(tmp_path, database(dialect))
    folders = [f"trial{number}" for number in range(len(TRIALS))]
    said = []
    for folder, change in zip(folders, TRIALS, strict=True):
        project.write(1, START, folder=f"{folder}/db/migrate")
        path = project.write(2, change, folder=f"{folder}/db/migrate")
        explained = json.loads(project.forewarn("explain", path, "--format", "json"))["statements"]
        fails_up = any(it["outcome"] == "fails" for it in explained)
        rules = {it["rule"] for it in project.findings(path) if it["kind"] == "fails"}
        fails = rules - {"rows-refused"}
        said.append((change, "migrate" if fails_up else "rollback" if fails else "nothing"))
    seen = project.run("ruby", "-e", TRY_EACH, *folders).split()
    assert said == list(zip(TRIALS, seen, strict=True))
    assert set(seen) == {"migrate", "rollback", "nothing"}


def test_the_advice_works_in_rails(database: Database, tmp_path: Path) -> None:
    server = database("postgresql")
    project = Project(tmp_path, server)
    [index] = project.findings(project.write(1, "add_index :users, :email"))
    assert "`algorithm: :concurrently`" in index["help"]
    assert "`disable_ddl_transaction!`" in index["help"]
    change = "add_index :users, :email, algorithm: :concurrently"
    assert project.findings(project.write(1, change, top="disable_ddl_transaction!")) == []

    check = "add_check_constraint :users, \"email <> ''\", name: 'has_email'"
    [scan] = [it for it in project.findings(project.write(2, check)) if it["kind"] == "blocks"]
    assert "`validate: false`" in scan["help"]
    assert project.findings(project.write(2, f"{check}, validate: false")) == []
    validate = "validate_check_constraint :users, name: 'has_email'"
    assert {it["kind"] for it in project.findings(project.write(3, validate))} <= {"may-fail"}
    project.rails("db:migrate")
    assert server.run("SELECT convalidated FROM pg_constraint WHERE conname = 'has_email'") == [
        (True,)
    ]


@pytest.mark.parametrize("top", ["", "disable_ddl_transaction!"])
def test_copying_a_sqlite_table_deletes_its_children(
    database: Database, top: str, tmp_path: Path
) -> None:
    server = database("sqlite")
    project = Project(tmp_path, server)
    project.write(
        1, "create_table(:posts) { |t| t.references :user, foreign_key: { on_delete: :cascade } }"
    )
    project.rails("db:migrate")
    server.run("INSERT INTO users VALUES (1, 'a', 0, 0); INSERT INTO posts VALUES (1, 1)")
    path = project.write(2, "change_column_null :users, :email, true", top=top)
    assert "cascading-delete" in [it["rule"] for it in project.findings(path)]
    project.rails("db:migrate")
    assert server.run("SELECT id FROM posts") == []


def test_a_model_fills_under_the_lock_and_empties_its_table(
    database: Database, tmp_path: Path
) -> None:
    server = database("postgresql")
    project = Project(tmp_path, server)
    project.rails("db:migrate")
    server.run("INSERT INTO users VALUES (1, 'a', now(), now())")
    model = "class User < ActiveRecord::Base; end"
    fill = "add_column :users, :plan, :string\n    User.update_all(plan: 'free')"
    assert [it["rule"] for it in project.findings(project.write(1, fill, model))] == ["lock-held"]
    project.rails("db:migrate")
    assert server.run("SELECT plan FROM users") == [("free",)]
    empty = project.write(2, "User.delete_all", model)
    assert [it["rule"] for it in project.findings(empty)] == ["delete-all"]
    project.rails("db:migrate")
    assert server.run("SELECT id FROM users") == []


def test_plurals_are_those_of_rails(database: Database, tmp_path: Path) -> None:
    words = """address alias analysis axis basis box buffalo bus cache category child company crisis
        database datum day half hero hive human index knife matrix medium money mouse move movie news
        octopus ox person photo query quiz quota sales_person series shoe soliloquy staff status
        testis tomato user_equipment vertex watch wish woman zombie""".split()  # noqa: SIM905
    project = Project(tmp_path, database("sqlite"))
    script = "ARGV.each { |it| puts it.pluralize, it.pluralize.singularize }"
    forms = project.run("ruby", "-ractive_support/inflector", "-e", script, *words).split()
    lines = [
        f"create_table :{word}_links do |t| t.references :{word}, foreign_key: true end"
        for word in words
    ]
    lines += [f"create_join_table :{plural}, :zzs, table_name: :{plural}" for plural in forms[::2]]
    project.write(1, "\n".join(lines))
    tables = {
        it["name"]: it
        for it in json.loads(project.forewarn("schema", "--format", "json"))["tables"]
    }
    for word, plural, singular in zip(words, forms[::2], forms[1::2], strict=True):
        keys = " ".join(it["definition"] for it in tables[f"{word}_links"]["constraints"])
        assert f"REFERENCES {plural} " in keys.replace('"', "")
        assert tables[plural]["columns"][0]["name"] == f"{singular}_id"


@pytest.mark.parametrize("dialect", ["postgresql", "sqlite"])
def test_rails_applies_a_new_migration(database: Database, dialect: str, tmp_path: Path) -> None:
    server = database(dialect)
    project = Project(tmp_path, server)
    project.forewarn("new-migration", "Add the user's 2nd phone")
    _, path = sorted((tmp_path / "db/migrate").iterdir())
    path.write_text(
        path.read_text().replace("def change", "def change\n    add_column :users, :phone, :string")
    )
    assert project.findings(str(path)) == []
    project.rails("db:migrate")
    assert server.run("SELECT phone FROM users") == []
    assert server.run("SELECT max(version) FROM schema_migrations") == [(path.name.split("_")[0],)]
