"""What Forewarn reads in Knex's migrations, against what Knex does to real databases."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

import pytest
from projects import Checked, knex_settings
from servers import Server
from test_export import DESCRIPTIONS

FIXTURE = Path(__file__).parent / "fixtures/knex"
Database = Callable[[str], Server]
NO_TRANSACTION = "exports.config = { transaction: false };"


class Project(Checked):
    """A folder with a knexfile for one database."""

    def __init__(self, root: Path, server: Server, is_module: bool = False) -> None:
        self.root = root
        (root / "migrations").mkdir(parents=True, exist_ok=True)
        (root / "node_modules").symlink_to(os.environ["NODE_MODULES"])
        start = "export default" if is_module else "module.exports ="
        (root / "knexfile.js").write_text(f"{start} {knex_settings(server)};\n")
        (root / "package.json").write_text(json.dumps({"type": "module"} if is_module else {}))

    def try_knex(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        # The flag is for TypeScript's enums.
        node = ["node", "--no-warnings", "--experimental-transform-types"]
        return subprocess.run(
            [*node, "node_modules/knex/bin/cli.js", *arguments],
            cwd=self.root,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )

    def knex(self, *arguments: str) -> str:
        done = self.try_knex(*arguments)
        assert done.returncode == 0, done.stdout
        return done.stdout

    def write(self, name: str, body: str, end: str = "") -> list[dict]:
        """Write a migration, and give its findings but for those about its empty way down."""
        path = f"migrations/{name}.js"
        down = "exports.down = async () => {};"
        (self.root / path).write_text(f"exports.up = async (knex) => {{\n{body}\n}};\n{down}{end}")
        return [it for it in self.json("check", path)["findings"] if it["kind"] != "history"]


def described(server: Server) -> set[str]:
    """Columns, types, defaults, indexes and constraints of the project's own tables."""
    # Knex has its own case and spacing, and a default of NULL is as good as none.
    query = DESCRIPTIONS[server.dialect].replace("replace(sql,", "replace(upper(sql),")
    query = query.replace("dflt_value", "nullif(replace(dflt_value, ' ', ''), 'null')")
    default = "pg_get_expr(adbin, adrelid)"
    query = query.replace(default, f"nullif({default}, 'NULL::character varying')")
    rows = map(str, server.run(query))
    return {it for it in rows if "knex_migrations" not in it and "sqlite_" not in it}


@pytest.mark.parametrize("dialect", ["postgresql", "mysql", "sqlite"])
def test_every_operation_leaves_the_schema_that_knex_does(
    database: Database, dialect: str, tmp_path: Path
) -> None:
    server = database(dialect)
    shutil.copytree(FIXTURE, tmp_path, dirs_exist_ok=True)
    project = Project(tmp_path, server)
    findings = project.json("check", "--all")["findings"]
    unanalysed = [it["message"] for it in findings if it["kind"] in ("unanalysed", "dialect")]
    assert unanalysed == ["Knex never runs it, as it is neither awaited nor returned"] * 2
    # The history has nothing that an empty database refuses, in either direction.
    assert {it["rule"] for it in findings if it["kind"] == "fails"} <= {"rows-refused"}

    project.knex("migrate:up")
    project.knex("migrate:up")
    real = {"migrations/02_keys.js": described(server)}
    project.knex("migrate:latest")
    real["migrations/09_typed.ts"] = described(server)
    project.knex("migrate:rollback", "--all")
    assert described(server) == set()

    # Our schema, made on the same engine, is described as Knex's was.
    for at, theirs in real.items():
        server.reset()
        server.run(project.forewarn("schema", "--format", "sql", "--at", at))
        ours = described(server)
        assert len(theirs) > 90
        assert ours == theirs, f"only ours: {ours - theirs}; only Knex's: {theirs - ours}"
    assert all(it["certain"] for it in project.json("schema")["tables"])


FIRST = """await knex.schema
  .createTable("users", (t) => {
    t.increments();
    t.string("email").notNullable().index();
    t.integer("age");
    t.enu("mood", ["up"]).defaultTo("up");
    t.string("motto").defaultTo("it's");
    t.timestamp("seen").defaultTo(knex.fn.now());
  })
  .createTable("posts", (t) => {
    t.integer("user_id").unsigned().references("users.id").onDelete("CASCADE");
  });
await knex("users").insert({ id: 1, email: "a" });
await knex("posts").insert({ user_id: 1 });"""


def on_users(calls: str) -> str:
    return f'await knex.schema.alterTable("users", (t) => {{ {calls} }});'


INDEX = "CREATE INDEX CONCURRENTLY by_age ON users (age)"
# A migration, what follows it in the file, our rule, and a part of Knex's error.
FAILURES = {
    "postgresql": [
        (on_users('t.text("n").notNullable()'), "", "rows-refused", "null values"),
        (on_users('t.dropColumn("age"); t.text("age")'), "", "duplicate-object", "already exists"),
        (on_users('t.dropUnique("email")'), "", "unknown-object", "users_email_unique"),
        (on_users('t.uuid("age").alter()'), "", "type-mismatch", "cannot cast"),
        (on_users('t.enu("email", ["a"]).alter()'), "", "invalid-definition", "syntax error"),
        (on_users('t.check("age > 0")'), "", "invalid-definition", "syntax error"),
        (on_users('t.text("n").onDelete("CASCADE")'), "", "invalid-definition", "not a function"),
        (on_users('t.engine("InnoDB")'), "", "invalid-definition", "only supports"),
        ('await knex.schema.dropTable("users");', "", "dependent-object", "depend on it"),
        (f'await knex.raw("{INDEX}");', "", "transaction", "inside a transaction"),
        (f'await knex.raw("SELECT 1; {INDEX}");', NO_TRANSACTION, "transaction", "inside a"),
        ("", "exports.down = undefined;", "invalid-definition", "both an up and down"),
    ],
    "mysql": [
        (on_users('t.integer("n").references("users.id")'), "", "type-mismatch", "incompatible"),
        (on_users('t.text("m").index()'), "", "type-mismatch", "without a key length"),
        (on_users('t.renameColumn("seen", "at")'), "", "type-mismatch", "Invalid default"),
        (on_users('t.dropNullable("motto")'), "", "invalid-definition", "SQL syntax"),
        (on_users('t.dropNullable("mood")'), "", "invalid-definition", "SQL syntax"),
        (on_users('t.dropForeignIfExists("age")'), "", "invalid-definition", "not supported"),
    ],
    "sqlite": [
        (on_users('t.text("n").notNullable()'), "", "rows-refused", "NOT NULL"),
        (on_users('t.setNullable("nope")'), "", "unknown-object", "does not exist"),
        (on_users('t.primary(["email"])'), "", "duplicate-object", "more than one primary"),
        ('await knex.schema.createSchema("a");', "", "invalid-definition", "not supported"),
    ],
}


@pytest.mark.parametrize("dialect", FAILURES)
def test_knex_confirms_each_failure_that_we_foresee(
    database: Database, dialect: str, tmp_path: Path
) -> None:
    project = Project(tmp_path, database(dialect))
    assert project.write("1_first", FIRST) == []
    project.knex("migrate:latest")
    foreseen = []
    for body, end, _, error in FAILURES[dialect]:
        findings = project.write("2_next", body, end)
        foreseen.append([it["rule"] for it in findings if it["kind"] == "fails"])
        done = project.try_knex("migrate:latest")
        assert done.returncode != 0, body
        assert error in done.stdout, body
    assert foreseen == [[it[2]] for it in FAILURES[dialect]]


def test_the_advice_for_an_index_is_quiet_and_runs(database: Database, tmp_path: Path) -> None:
    project = Project(tmp_path, database("postgresql"))
    project.write("1_first", FIRST)
    [finding] = project.write("2_next", on_users('t.index("age")'))
    assert "`knex.raw`" in finding["help"] and "transaction: false" in finding["help"]
    assert project.write("2_next", f'await knex.raw("{INDEX}");', NO_TRANSACTION) == []
    assert "2 migrations" in project.knex("migrate:latest")


@pytest.mark.parametrize("end", ["", NO_TRANSACTION])
def test_a_sqlite_rebuild_deletes_children_only_in_a_transaction(
    database: Database, end: str, tmp_path: Path
) -> None:
    server = database("sqlite")
    project = Project(tmp_path, server)
    project.write("1_first", FIRST)
    findings = project.write("2_next", on_users('t.setNullable("email")'), end)
    project.knex("migrate:latest")
    outcome = [it["rule"] for it in findings], server.run("SELECT count(*) FROM posts")
    assert outcome == (([], [("1",)]) if end else (["cascading-delete"], [("0",)]))


@pytest.mark.parametrize(
    ("is_module", "older", "extension"),
    [(False, None, ".js"), (True, None, ".js"), (True, "1_a.cjs", ".cjs"), (True, "1_a.ts", ".ts")],
)
def test_knex_applies_new_migrations(
    database: Database, is_module: bool, older: str | None, extension: str, tmp_path: Path
) -> None:
    project = Project(tmp_path, database("sqlite"), is_module)
    if older:
        start = "export const " if extension == ".ts" else "exports."
        text = "".join(f"{start}{name} = async (knex) => {{}};\n" for name in ["up", "down"])
        (tmp_path / "migrations" / older).write_text(text)
    project.forewarn("new-migration", "Add notes", *([] if older else ["--tool", "knex"]))
    [new] = (tmp_path / "migrations").glob("*_add_notes.*")
    assert new.suffix == extension
    assert project.json("check", "--all")["findings"] == []
    project.knex("migrate:latest")
    assert new.name in project.knex("migrate:down")
