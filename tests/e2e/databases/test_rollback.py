"""Generated downs restore the schema on the real engines, and run under each tool."""

from pathlib import Path

import pytest
from dumps import dump
from roundtrip import generate_down, round_trip
from runners import TOOLS


def cases(dialect):
    """See the head of `server/schema/tests/rollbacks.rs` for the files' format."""
    file = "mysql" if dialect == "mariadb" else dialect
    text = (Path(__file__).parents[2] / f"cases/rollbacks/{file}.sql").read_text("utf-8")
    shared, *rest = text.split("-- case: ")
    history, rows = shared.split("-- rows\n")
    for name, up in (it.split("\n", 1) for it in rest):
        yield pytest.param(dialect, history, rows, up, id=f"{dialect}: {name}")


CASES = [it for name in ("postgresql", "mysql", "mariadb", "sqlite") for it in cases(name)]


@pytest.mark.parametrize(("dialect", "history", "rows", "up"), CASES)
def test_a_whole_migration_is_undone(database, tmp_path, dialect, history, rows, up):
    server = database(dialect)
    trip = round_trip(server, tmp_path, history, rows, up)
    assert not trip.left, str(trip)
    for line in up.splitlines():
        if line.startswith("-- keeps: "):
            query, value = line.removeprefix("-- keeps: ").split(" => ")
            assert [str(it) for (it,) in server.run(query)] == [value], str(trip)


TABLE = "CREATE TABLE users (id int PRIMARY KEY, email text NOT NULL UNIQUE, age int);"
CHANGES = {
    "several": "ALTER TABLE users DROP COLUMN email;\n--> statement-breakpoint\n"
    "CREATE TABLE posts (author int REFERENCES users);",
    "concurrently": "CREATE INDEX CONCURRENTLY by_age ON users (age);",
}


def leave_transaction(tool, path):
    """Tell a tool to open no transaction around a migration."""
    text = path.read_text()
    first = {
        "goose": "-- +goose NO TRANSACTION\n",
        "sqlx": "-- no-transaction\n",
        "atlas": "-- atlas:txmode none\n\n",
    }
    text = text.replace("-- migrate:up", "-- migrate:up transaction:false")
    path.write_text(first.get(tool.name, "") + text)
    if tool.name == "diesel":
        path.with_name("metadata.toml").write_text("run_in_transaction = false\n")


def own_schema(server):
    return {it for it in dump(server) if "schema_migrations" not in it}


@pytest.mark.parametrize(
    ("tool", "change"),
    # Drizzle cannot leave its transaction.
    [
        (it, name)
        for it in TOOLS
        for name in CHANGES
        if (it.name, name) != ("drizzle", "concurrently")
    ],
    ids=lambda it: getattr(it, "name", it),
)
def test_the_written_down_runs_under_its_tool(database, tmp_path, tool, change):
    server, folder = database("postgresql"), tmp_path / "migrations"
    rows = "INSERT INTO users VALUES (1, 'a', 1), (2, 'b', 2);"
    tool.write(folder, "0001_users", f"{TABLE}\n--> statement-breakpoint\n{rows}", "SELECT 1;")
    tool.apply(server, folder)
    before = own_schema(server)
    tool.write(folder, "0002_change", CHANGES[change], "")
    if change == "concurrently":
        leave_transaction(tool, tool.files(folder)[-1])

    report = generate_down(folder, server, "--tool", tool.name, "--write")
    assert report["written"]
    assert ("CONCURRENTLY" in report["sql"]) == (change == "concurrently")
    server.reset()
    # A plain folder's down file is one more to run, as is a reversing migration.
    if tool.name == "plain":
        (folder / "0002_change.down.sql").rename(folder / "0003_down.sql")
    tool.apply(server, folder)
    if tool.down or tool.markers:
        assert own_schema(server) != before
        tool.roll_back(server, folder)
    assert own_schema(server) == before
    assert server.run("SELECT count(*) FROM users") == [(2,)]
