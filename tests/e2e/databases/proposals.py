"""Sends batches to `forewarn propose`, and holds what the tests of it share."""

from __future__ import annotations

import json
import os
import subprocess
from pathlib import Path
from typing import Any

Operation = dict[str, Any]

# Each would end a string, a line or a section, or be filled in, somewhere on the way to the engine.
HOSTILE_VALUES = [
    "'); DROP TABLE users; -- ",
    "a\\'; DROP TABLE users; /* \\",
    "one\n-- migrate:down\nDROP TABLE users;\r\nSQL\n--> statement-breakpoint",
    '""" `${x}` #{x} {{ x }} %s %(x)s 100% :name \\:name ::cast ? \\? $1 $$',
    "é 日本 😀 \t\x1b\x7f\u2028 ",
    "",
]
HOSTILE_TABLE = "x\"`'); DROP TABLE users; -- ? :a %s"
HOSTILE_COLUMNS = ["order", "Mixed Case", "a\"b`c'd", "é日本#{x}"]


def accepting(*rules: str) -> Operation:
    """The field that accepts these rules."""
    return {"accept": [{"rule": it, "reason": "checked; it is fine"} for it in rules]}


def hostile_batch() -> list[Operation]:
    """Makes `HOSTILE_TABLE`, with a row for each of `HOSTILE_VALUES`, and links `users` to it."""
    first, *others = HOSTILE_COLUMNS
    columns = [{"name": it, "type": "string", "default": HOSTILE_VALUES[3]} for it in others]
    rows = [{"id": at, first: it} for at, it in enumerate(HOSTILE_VALUES, 1)]
    pointer = {"name": "select", "references": {"table": HOSTILE_TABLE}}
    return [
        {
            "op": "createTable",
            "table": HOSTILE_TABLE,
            "columns": [{"name": first, "type": "text"}, *columns],
        },
        {"op": "seedRows", "table": HOSTILE_TABLE, "rows": rows},
        {"op": "addIndex", "table": HOSTILE_TABLE, "columns": others[:2]},
        {"op": "addColumn", "table": "users", "column": pointer},
    ]


def hostile_rows(dialect: str) -> str:
    """The query for what `hostile_batch` stored, in hexadecimal so that no client changes it."""
    mark = "`" if dialect in ("mysql", "mariadb") else '"'
    table, *columns = (
        mark + it.replace(mark, mark * 2) + mark for it in [HOSTILE_TABLE, *HOSTILE_COLUMNS[:2]]
    )
    spell = "upper(encode(convert_to({}, 'UTF8'), 'hex'))" if dialect == "postgresql" else "hex({})"
    return f"SELECT {', '.join(map(spell.format, columns))} FROM {table} ORDER BY id"


def expected_hostile_rows() -> list[tuple[str, str]]:
    """What `hostile_rows` must give."""
    default = HOSTILE_VALUES[3].encode().hex().upper()
    return [(it.encode().hex().upper(), default) for it in HOSTILE_VALUES]


def forewarn(project: Path, *arguments: str, given: str = "") -> Any:
    """The JSON of a command that must succeed."""
    command = [os.environ["FOREWARN"], *arguments, "--format", "json"]
    done = subprocess.run(
        command, cwd=project, input=given, capture_output=True, encoding="utf-8", check=False
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout)


def propose(project: Path, operations: list[Operation], *options: str) -> Any:
    """Write a batch's migrations, and see that `check` has nothing to say about them."""
    batch = json.dumps({"version": 1, "operations": operations})
    answer = forewarn(project, "propose", "-", "--write", *options, given=batch)
    assert answer["status"] == "written"
    paths = [it["path"] for it in answer["files"] if it["path"].endswith(("sql", "py", "rb", "js"))]
    assert forewarn(project, "check", *paths, *options)["findings"] == []
    return answer
