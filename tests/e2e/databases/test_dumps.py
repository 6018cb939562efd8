"""What an engine's own dump program writes serves as a first migration."""

from __future__ import annotations

import json
import os
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pytest
from servers import MySql, Postgres, Server, Sqlite

HERE = Path(__file__).parent
DUMPS = [
    ("postgresql 12", ""),
    ("postgresql", "--schema-only"),
    ("postgresql", ""),
    ("postgresql", "--clean"),
    ("postgresql", "--clean --if-exists"),
    ("postgresql", "--create --clean"),
    ("postgresql", "--inserts"),
    ("postgresql", "--column-inserts --quote-all-identifiers --disable-triggers --statistics"),
    ("mysql", "--routines --events"),
    ("mysql", "--no-data"),
    ("mysql", "--databases --add-drop-database --add-drop-trigger --complete-insert --hex-blob"),
    ("sqlite 3.40", ".dump"),
    ("sqlite", ".dump"),
]
COLUMNS = {
    "postgresql": """
        SELECT c.oid::regclass::text, attname FROM pg_class c JOIN pg_attribute ON attrelid = c.oid
        WHERE relkind IN ('r', 'p') AND attnum > 0 AND NOT attisdropped
          AND relnamespace::regnamespace::text IN ('public', 'audit')""",
    "mysql": """
        SELECT table_name, column_name FROM information_schema.columns
        JOIN information_schema.tables USING (table_schema, table_name)
        WHERE table_schema = 'app' AND table_type = 'BASE TABLE'""",
    "sqlite": """
        SELECT t.name, c.name FROM sqlite_master t, pragma_table_xinfo(t.name) c
        WHERE t.type = 'table' AND t.name NOT LIKE 'sqlite%' AND t.name NOT LIKE 'search%'""",
}
NEXT = """ALTER TABLE orders DROP COLUMN note;
ALTER TABLE orders DROP COLUMN missing;
ALTER TABLE odrers ADD COLUMN paid integer;
"""


def dump(server: Server, options: str) -> bytes:
    tools = Path(os.environ["FOREWARN_TOOLS"])
    command: list[str | Path]
    if isinstance(server, Postgres):
        program = tools / f"postgresql-{server.version}/bin/pg_dump"
        command = [
            program,
            "-h",
            server.socket_dir,
            "-p5432",
            "-Upostgres",
            *options.split(),
            "app",
        ]
    elif isinstance(server, MySql):
        program = tools / "mysql-client/bin/mysqldump"
        command = [program, "--no-defaults", "-S", server.socket, "-uroot", *options.split(), "app"]
    else:
        assert isinstance(server, Sqlite)
        command = [server.program, "-init", "/dev/null", server.file, options]
    return subprocess.check_output(command)


@pytest.mark.parametrize(("engine", "options"), DUMPS)
def test_a_dump_is_quiet_and_leaves_a_certain_schema(
    database: Callable[[str], Server], engine: str, options: str, tmp_path: Path
) -> None:
    server = database(engine)
    for folder in ["histories", "dumped"]:
        for part in (HERE / f"{folder}/{server.dialect}.sql").read_text("utf-8").split("-- next\n"):
            server.run(part)
    (tmp_path / "m").mkdir()
    (tmp_path / "m/1_dump.sql").write_bytes(dump(server, options))

    def forewarn(*arguments: str) -> Any:
        target = ["--tool", "plain", "--dialect", server.dialect, "--db-version", server.version]
        command = [os.environ["FOREWARN"], *arguments, "m", "--format", "json", *target]
        run = subprocess.run(command, check=False, cwd=tmp_path, capture_output=True)
        return json.loads(run.stdout)

    tables = [it for it in forewarn("schema")["tables"] if not it["name"].startswith("search")]
    columns = {(table["name"], it["name"]) for table in tables for it in table["columns"]}
    assert columns == set(server.run(COLUMNS[server.dialect]))

    (tmp_path / "m/2_next.sql").write_text(NEXT, "utf-8")
    findings = forewarn("check", "--all")["findings"]
    # Dropping the whole database is no noise, whatever the file then brings back.
    if "--create" in options or "--add-drop-database" in options:
        assert findings.pop(0)["message"].startswith("drops the database `app`")
    assert [(it["path"], it["line"], it["rule"]) for it in findings] == [
        ("m/2_next.sql", 1, "drop-column"),
        ("m/2_next.sql", 2, "unknown-object"),
        ("m/2_next.sql", 3, "unknown-object"),
    ]
