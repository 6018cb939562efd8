"""The real tools run what `forewarn generate-down --write` gives them."""

import json
import os
import re
import subprocess

import pytest
from dumps import dump
from proposals import propose
from test_propose_tools import alembic, atlas, drizzle, knex, rails

USERS = {
    "op": "createTable",
    "table": "users",
    "columns": [
        {"name": "email", "type": "string", "nullable": False},
        {"name": "note", "type": "string", "default": "a :b? #{c}"},
    ],
}
SQL = "ALTER TABLE users DROP COLUMN email, DROP COLUMN note, ADD COLUMN age integer;"
# Where the tool's empty migration takes the change, and the change.
CHANGES = {
    alembic: (
        r"(def upgrade.*\n)",
        r"""\1    op.drop_column("users", "email")
    op.drop_column("users", "note")
    op.add_column("users", sa.Column("age", sa.Integer))
""",
    ),
    knex: (
        r"(exports.up.*\n)",
        r"""\1  await knex.schema.alterTable("users", (t) => {
    t.dropColumns("email", "note");
    t.integer("age");
  });
""",
    ),
    rails: (
        r"def change\n",
        """def up
    remove_columns :users, :email, :note
    add_column :users, :age, :integer
""",
    ),
    drizzle: (r"\Z", SQL),
    atlas: (r"\Z", SQL),
}
ENGINES = ["postgresql", "mysql 8.4", "sqlite"]
CASES = [(it, engine) for it in (alembic, knex, rails) for engine in ENGINES]


@pytest.mark.parametrize(
    ("set_up", "engine"), [*CASES, (drizzle, "postgresql"), (atlas, "postgresql")]
)
def test_the_tool_runs_the_generated_down(database, set_up, engine, tmp_path, monkeypatch):
    def run(*command):
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def forewarn(*arguments):
        return json.loads(run(os.environ["FOREWARN"], *arguments, *options, "--format", "json"))

    server = database(engine)
    tool = set_up(tmp_path, server, monkeypatch)
    options = ["--dialect", server.dialect, "--tool", set_up.__name__]
    propose(tmp_path, [USERS], *options)
    run(*tool.up)
    server.run("INSERT INTO users (email) VALUES ('a@x')")
    before = dump(server)

    path = tmp_path / forewarn("new-migration", "change")["created"][0]
    path.write_text(re.sub(*CHANGES[set_up], path.read_text(), count=1))
    if set_up is atlas:
        run("atlas", "migrate", "hash")
    run(*tool.up)
    assert dump(server) != before

    report = forewarn("generate-down", "--write")
    assert (report["written"], report["irreversible"]) == (True, [])
    assert len(report["lost"]) == 2
    for command in tool.down(1) if tool.down else [tool.up]:
        run(*command)
    assert dump(server) == before, report["sql"]
    assert server.run("SELECT note FROM users") == [("a :b? #{c}",)]
