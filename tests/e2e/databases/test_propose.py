"""What `forewarn propose` writes runs under the real dbmate, on tables that have rows: up gives the
schema that it promised, and down gives back the one before."""

from __future__ import annotations

import os
import re
import subprocess
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from proposals import (
    Operation,
    accepting,
    expected_hostile_rows,
    forewarn,
    hostile_batch,
    hostile_rows,
    propose,
)
from servers import MySql, Postgres, Refused, Server, Sqlite

KEYS = {
    "postgresql": "serial PRIMARY KEY",
    "mysql": "int NOT NULL AUTO_INCREMENT PRIMARY KEY",
    "sqlite": "integer PRIMARY KEY AUTOINCREMENT",
}
SHOP = """
CREATE TABLE users (
  id {key},
  email varchar(200) NOT NULL,
  nick varchar(200) DEFAULT 'anon',
  age smallint,
  code varchar(10),
  created_at timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP,
  CONSTRAINT uq_users_email UNIQUE (email)
);
CREATE INDEX idx_users_nick ON users (nick);
CREATE TABLE posts (
  id {key},
  user_id int,
  editor_id int,
  title varchar(200),
  created_at timestamp NOT NULL DEFAULT CURRENT_TIMESTAMP,
  CONSTRAINT fk_posts_user_id FOREIGN KEY (user_id) REFERENCES users (id) ON DELETE CASCADE
);
CREATE INDEX idx_posts_user_id ON posts (user_id);
CREATE TABLE notes (id {key}, body text);
"""
ROWS = """
INSERT INTO users (email, nick, age, code) VALUES ('a@x', 'a', 30, '1'), ('b@x', 'b', 40, '2');
INSERT INTO posts (user_id, editor_id, title) VALUES (1, 2, 'one'), (2, 1, 'two');
INSERT INTO notes (body) VALUES ('n');
"""
KEPT = "SELECT email FROM users ORDER BY id; SELECT title FROM posts ORDER BY id"

COLUMNS = {
    "postgresql": """SELECT table_name, column_name, is_nullable, udt_name, character_maximum_length,
        column_default, is_identity FROM information_schema.columns WHERE table_schema = 'public'""",
    "mysql": """SELECT table_name, column_name, is_nullable, column_type, column_default, extra,
        collation_name FROM information_schema.columns WHERE table_schema = 'app'""",
    "sqlite": """SELECT t.name, c.name, CASE WHEN "notnull" OR pk THEN 'NO' ELSE 'YES' END,
        lower(c.type), dflt_value, pk FROM sqlite_master t, pragma_table_info(t.name) c
        WHERE t.type = 'table' AND t.name <> 'sqlite_sequence'""",
}
KEYS_AND_INDEXES = {
    "postgresql": """SELECT indexdef FROM pg_indexes WHERE schemaname = 'public';
        SELECT conname, pg_get_constraintdef(oid) FROM pg_constraint
        WHERE connamespace = 'public'::regnamespace AND contype <> 'n'""",
    "mysql": """SELECT table_name, index_name, seq_in_index, column_name, non_unique
        FROM information_schema.statistics WHERE table_schema = 'app';
        SELECT table_name, constraint_name, referenced_table_name, update_rule, delete_rule
        FROM information_schema.referential_constraints""",
    "sqlite": """SELECT t.name, CASE origin WHEN 'c' THEN i.name END, "unique", seqno, c.name
        FROM sqlite_master t, pragma_index_list(t.name) i, pragma_index_info(i.name) c;
        SELECT t.name, "table", "from", on_update, on_delete
        FROM sqlite_master t, pragma_foreign_key_list(t.name)""",
}


@dataclass
class Case:
    """After the way up, `runs` must give `gives`, and the engine must refuse each of `refused`."""

    operations: list[Operation]
    runs: str = "SELECT 1"
    gives: list[str] = field(default_factory=lambda: ["1"])
    refused: tuple[str, ...] = ()


def column(table: str, name: str, **fields: object) -> Operation:
    return {"op": "addColumn", "table": table, "column": {"name": name, **fields}}


def alter(name: str, *rules: str, **fields: object) -> Operation:
    return {"op": "alterColumn", "table": "users", "column": name, **fields, **accepting(*rules)}


TYPES = {
    "string": "s", "string(20)": "s", "text": "t", "smallint": 1, "integer": -2, "bigint": 2**40,
    "decimal(10,2)": "1.25", "float": 0.5, "boolean": True, "date": "2025-01-31", "time": "12:00:00",
    "timestamp": "2025-01-31 12:00:00", "uuid": "00000000-0000-4000-8000-000000000000",
    "json": {"a": [1, "b"]}, "binary": "0x00ff",
}  # fmt: skip
TYPED = [
    {"name": f"c{at}", "type": name, "default": value, "nullable": False}
    for at, (name, value) in enumerate(TYPES.items())
]
TAGS = {
    "op": "createTable",
    "table": "tags",
    "columns": [
        {"name": "name", "type": "string", "nullable": False, "unique": True},
        {"name": "parent_id", "references": {"table": "tags"}},
    ],
}
CASES = {
    "tables": Case(
        [
            TAGS,
            {"op": "createTable", "table": "typed", "columns": TYPED},
            {"op": "seedRows", "table": "tags", "rows": [{"id": 7, "name": "x"}]},
            {"op": "seedRows", "table": "typed", "rows": [{"c0": "given"}]},
            {"op": "manyToMany", "table": "posts", "to": "tags"},
            {"op": "manyToMany", "table": "users", "to": "users", "through": "follows"},
            {"op": "renameTable", "table": "notes", "to": "memos", **accepting("rename")},
        ],
        """INSERT INTO tags (name, parent_id) VALUES ('y', 7);
        INSERT INTO post_tags (post_id, tag_id) VALUES (1, 7);
        INSERT INTO follows (user_id, related_user_id) VALUES (1, 2);
        SELECT count(*) FROM tags WHERE id >= 7 AND created_at IS NOT NULL;
        SELECT c5 FROM typed WHERE c8; SELECT body FROM memos;
        DELETE FROM tags WHERE name = 'y'""",
        ["2", str(2**40), "n"],
        ("INSERT INTO tags (name) VALUES ('x')", "INSERT INTO post_tags VALUES (1, 99)"),
    ),
    "new columns": Case(
        [
            column("users", "active", type="boolean", nullable=False, default=True),
            column("users", "seen_at", type="timestamp", defaultExpression="now"),
            column("users", "token", type="uuid", nullable=False, defaultExpression="uuid"),
            column("users", "handle", type="string", unique=True),
            column("posts", "note_id", references={"table": "notes", "onDelete": "setNull"}),
        ],
        "SELECT count(DISTINCT token) FROM users WHERE active AND seen_at IS NOT NULL",
        ["2"],
        ("UPDATE users SET handle = 'same'", "UPDATE posts SET note_id = 99"),
    ),
    "altered columns": Case(
        [
            alter("age", "stored-values", nullable=False, default=18),
            alter("nick", default=None),
            alter("email", nullable=True, type="string(250)", **accepting("stored-values")),
            alter("age", "table-rewrite", "blocking-alter", "stored-values", type="bigint"),
            {"op": "renameColumn", "table": "users", "column": "code", "to": "pin"}
            | accepting("rename"),
        ],
        """INSERT INTO users (pin) VALUES ('3');
        SELECT age FROM users WHERE nick IS NULL AND email IS NULL; DELETE FROM users WHERE id > 2""",
        ["18"],
        ("UPDATE users SET age = NULL",),
    ),
    "new keys": Case(
        [
            {"op": "addIndex", "table": "posts", "columns": ["title", "created_at"]},
            {"op": "addForeignKey", "table": "posts", "columns": ["editor_id"]}
            | {"references": {"table": "users"}}
            | accepting("stored-values", "blocking-alter"),
            column("posts", "slug", type="string", default="s"),
            {"op": "addIndex", "table": "users", "columns": ["code"], "unique": True}
            | accepting("stored-values"),
        ],
        "SELECT count(*) FROM posts WHERE slug = 's'",
        ["2"],
        ("UPDATE posts SET editor_id = 99", "UPDATE users SET code = 'same'"),
    ),
    "dropped keys": Case(
        [
            {"op": "dropIndex", "table": "users", "name": "idx_users_nick"},
            {"op": "dropIndex", "table": "users", "columns": ["email"]},
            {"op": "dropForeignKey", "table": "posts", "columns": ["user_id"]},
        ],
        """INSERT INTO users (email) VALUES ('a@x'); INSERT INTO posts (user_id) VALUES (99);
        SELECT count(*) FROM users; DELETE FROM users WHERE id > 2; DELETE FROM posts WHERE id > 2""",
        ["3"],
    ),
    "drops": Case(
        [
            {"op": "dropColumn", "table": "users", "column": "nick", **accepting("drop-column")},
            {"op": "dropColumn", "table": "posts", "column": "user_id", **accepting("drop-column")},
            {"op": "dropTable", "table": "notes", **accepting("drop-table")},
        ],
        refused=("SELECT nick FROM users", "SELECT user_id FROM posts", "SELECT 1 FROM notes"),
    ),
    "seeds": Case(
        [{"op": "seedRows", "table": "users", "rows": [{"id": 9, "email": "c"}, {"email": "d"}]}],
        """INSERT INTO users (email) VALUES ('e');
        SELECT count(*) FROM users WHERE id >= 9; DELETE FROM users WHERE email = 'e'""",
        ["3"],
    ),
    "hostile": Case(hostile_batch()),
}


class Shop:
    """A dbmate project whose first migration is applied, with rows in its tables."""

    def __init__(self, server: Server, folder: Path) -> None:
        self.server, self.folder = server, folder
        self.family = "mysql" if server.dialect == "mariadb" else server.dialect
        self.options = ["--dialect", server.dialect, "--db-version", server.version]
        (folder / "db/migrations").mkdir(parents=True)
        # Forewarn reads here, too, that SQLite's foreign keys are on.
        (folder / ".env").write_text(f'DATABASE_URL="{self.url()}"\n')
        up = SHOP.format(key=KEYS[self.family])
        text = f"-- migrate:up\n{up}\n-- migrate:down\nDROP TABLE notes, posts, users;\n"
        (folder / "db/migrations/20240101000000_shop.sql").write_text(text)
        self.dbmate("migrate")
        self.run(ROWS)

    def url(self) -> str:
        if isinstance(self.server, Postgres):
            return f"postgres://postgres@/app?socket={self.server.socket_dir}&sslmode=disable"
        if isinstance(self.server, MySql):
            return f"mysql://root@/app?socket={self.server.socket}"
        assert isinstance(self.server, Sqlite)
        return f"sqlite:{self.server.file}?_foreign_keys=on"

    def dbmate(self, action: str) -> None:
        command = [os.environ["DBMATE"], "--url", self.url(), "--no-dump-schema", action]
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stdout + done.stderr

    def run(self, sql: str) -> list[tuple[str, ...]]:
        enforcing = "PRAGMA foreign_keys = ON;" if self.family == "sqlite" else ""
        return [tuple(map(str, row)) for row in self.server.run(enforcing + sql)]

    def columns(self) -> set[tuple[str, ...]]:
        return {it for it in self.run(COLUMNS[self.family]) if it[0] != "schema_migrations"}

    def schema(self) -> set[tuple[str, ...]]:
        return self.columns() | set(self.run(KEYS_AND_INDEXES[self.family]))

    def promised_columns(self) -> set[tuple[str, ...]]:
        tables = forewarn(self.folder, "schema", *self.options)["tables"]
        return {
            (table["name"], it["name"], "YES" if it["nullable"] else "NO")
            for table in tables
            for it in table["columns"]
        }


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("engine", ["postgresql", "mysql 8.4", "mariadb", "sqlite 3.40"])
def test_up_gives_the_promised_schema_and_down_restores_it(
    database: Callable[[str], Server], engine: str, name: str, tmp_path: Path
) -> None:
    shop, case = Shop(database(engine), tmp_path), CASES[name]
    before, rows = shop.schema(), shop.run(KEPT)
    answer = propose(tmp_path, case.operations, *shop.options)
    shop.dbmate("migrate")

    assert {it[:3] for it in shop.columns()} == shop.promised_columns()
    keys = str(shop.run(KEYS_AND_INDEXES[shop.family]))
    for it in answer["diff"]:
        # SQLite shows no names but those of indexes.
        is_shown = it["object"] == "index" or shop.family != "sqlite"
        if it["object"] in ("index", "unique", "foreign-key") and is_shown and name != "hostile":
            is_there = bool(re.search(rf"\b{it['name']}\b", keys))
            assert is_there == (it["change"] != "removed"), it
    assert [row[0] for row in shop.run(case.runs)] == case.gives
    for statement in case.refused:
        with pytest.raises(Refused):
            shop.run(statement)
    if name == "hostile":
        assert shop.run(hostile_rows(shop.family)) == expected_hostile_rows()

    for _ in answer["migrations"]:
        shop.dbmate("rollback")
    assert shop.schema() == before
    assert shop.run(KEPT) == rows


def test_postgresql_converts_values_and_takes_its_own_types(
    database: Callable[[str], Server], tmp_path: Path
) -> None:
    shop = Shop(database("postgresql"), tmp_path)
    rules = ("table-rewrite", "stored-values")
    operations = [
        alter("code", *rules, type="integer", using="code::integer * 10", default=5),
        column("users", "labels", type="text[]", default=["a", "b'c"]),
        column("users", "host", type="inet", defaultExpression="'10.0.0.0'::inet + 1"),
        {"op": "addIndex", "table": "users", "columns": ["code"], "where": "age > 35"},
    ]
    propose(tmp_path, operations, *shop.options)
    shop.dbmate("migrate")
    assert shop.run("SELECT code, labels[2], host FROM users WHERE id = 2") == [
        ("20", "b'c", "10.0.0.1")
    ]
    assert "WHERE (age > 35)" in str(shop.schema())
