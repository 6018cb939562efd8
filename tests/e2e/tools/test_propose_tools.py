"""The real tools run what `forewarn propose` writes in their layout, both ways."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pytest
from projects import knex_settings, sqlalchemy_url, url
from proposals import accepting, expected_hostile_rows, hostile_batch, hostile_rows, propose
from servers import MySql, Postgres, Server, Sqlite
from test_export import DESCRIPTIONS

FIXTURES = Path(__file__).parent / "fixtures"
USERS = {
    "op": "createTable",
    "table": "users",
    "columns": [{"name": "email", "type": "string"}, {"name": "age", "type": "integer"}],
}
# On PostgreSQL these take stages with and without a transaction, and on SQLite a rebuild.
STAGED = [
    {"op": "addIndex", "table": "users", "columns": ["email"]},
    {"op": "alterColumn", "table": "users", "column": "age", "nullable": False, "default": 1}
    | accepting("stored-values"),
]


@dataclass
class Tool:
    """The commands to migrate, and to go back to the first migration given how many follow it."""

    up: list[str]
    down: Callable[[int], list[list[str]]] | None


def alembic(root: Path, server: Server, patch: pytest.MonkeyPatch) -> Tool:
    patch.setenv("DATABASE_URL", sqlalchemy_url(server))
    run = [sys.executable, "-m", "alembic"]
    return Tool([*run, "upgrade", "head"], lambda count: [[*run, "downgrade", f"-{count}"]])


def django(root: Path, server: Server, patch: pytest.MonkeyPatch) -> Tool:
    from test_django import Project

    Project(root, server, ["blog"])
    run = [sys.executable, "manage.py", "migrate", "blog"]
    return Tool(run, lambda _: [[*run, "0001"]])


def rails(root: Path, server: Server, patch: pytest.MonkeyPatch) -> Tool:
    shutil.copytree(FIXTURES / "rails/app", root, dirs_exist_ok=True)
    shutil.rmtree(root / "db/migrate")
    if isinstance(server, Postgres):
        place = {"adapter": "postgresql", "host": str(server.socket_dir), "username": "postgres"}
    elif isinstance(server, MySql):
        place = {"adapter": "mysql2", "socket": str(server.socket), "username": "root"}
        place["encoding"] = "utf8mb4"
    else:
        assert isinstance(server, Sqlite)
        place = {"adapter": "sqlite3", "database": str(server.file)}
    lines = [f"  {key}: {value}\n" for key, value in ({"database": "app"} | place).items()]
    (root / "config/database.yml").write_text("development:\n" + "".join(lines))
    run = ["ruby", "bin/rails"]
    return Tool([*run, "db:migrate"], lambda count: [[*run, "db:rollback", f"STEP={count}"]])


def node(root: Path, program: str) -> str:
    (root / "node_modules").symlink_to(os.environ["NODE_MODULES"])
    (root / "package.json").write_text("{}")
    return f"node_modules/.bin/{program}"


def knex(root: Path, server: Server, patch: pytest.MonkeyPatch) -> Tool:
    (root / "knexfile.js").write_text(f"module.exports = {knex_settings(server)};\n")
    run = node(root, "knex")
    return Tool([run, "migrate:latest"], lambda _: [[run, "migrate:rollback"]])


def drizzle(root: Path, server: Server, patch: pytest.MonkeyPatch) -> Tool:
    address = url(server, "postgresql", "mysql").replace("@/", "@localhost/")
    settings = {"dialect": "postgresql", "out": "drizzle", "dbCredentials": {"url": address}}
    (root / "drizzle.config.js").write_text(f"module.exports = {json.dumps(settings)};\n")
    return Tool([node(root, "drizzle-kit"), "migrate"], None)


def atlas(root: Path, server: Server, patch: pytest.MonkeyPatch) -> Tool:
    address = url(server, "postgres", "mysql") + "&sslmode=disable&search_path=public"
    return Tool(["atlas", "migrate", "apply", "--url", address], None)


EVERYWHERE = [alembic, django, rails, knex]
CASES = [(it, engine) for it in EVERYWHERE for engine in ("postgresql", "mysql 8.4", "sqlite")]


@pytest.mark.parametrize(
    ("set_up", "engine"), [*CASES, (drizzle, "postgresql"), (atlas, "postgresql")]
)
def test_the_tool_runs_the_proposal(
    database: Callable[[str], Server],
    set_up: Callable[[Path, Server, pytest.MonkeyPatch], Tool],
    engine: str,
    tmp_path: Path,
    monkeypatch: pytest.MonkeyPatch,
) -> None:
    def run(command: list[str]) -> None:
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stdout + done.stderr

    def columns() -> set[tuple[object, ...]]:
        return {it for it in server.run(DESCRIPTIONS[server.dialect]) if "users" in str(it)}

    server = database(engine)
    tool = set_up(tmp_path, server, monkeypatch)
    options = ["--dialect", server.dialect, "--tool", set_up.__name__]
    propose(tmp_path, [USERS], *options)
    run(tool.up)
    server.run("INSERT INTO users (email, age) VALUES ('a@x', 30)")
    before = columns()

    operations = hostile_batch() + STAGED
    if set_up is drizzle:
        # It cannot leave its transaction, and so cannot build an index CONCURRENTLY.
        operations = [accepting("blocking-index") | it for it in operations]
    answer = propose(tmp_path, operations, *options)
    run(tool.up)
    assert server.run(hostile_rows(server.dialect)) == expected_hostile_rows()
    server.run("INSERT INTO users (email) VALUES ('b@x')")
    assert [int(it[0]) for it in server.run("SELECT age FROM users ORDER BY id")] == [30, 1]
    assert "users_email_idx" in str(columns())

    if tool.down:
        for command in tool.down(len(answer["migrations"])):
            run(command)
        assert columns() == before
        assert len(server.run("SELECT email FROM users")) == 2
