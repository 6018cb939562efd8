"""What Forewarn reads in Alembic's revisions, against what Alembic does to real databases."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import textwrap
from collections.abc import Callable
from pathlib import Path

import pytest
from alembic import command
from alembic.config import Config
from projects import Checked, sqlalchemy_url
from servers import Server
from test_export import DESCRIPTIONS

FIXTURE = Path(__file__).parent / "fixtures/alembic"
Database = Callable[[str], Server]

ENVIRONMENT = """\
import sqlalchemy as sa
from alembic import context

target_metadata = sa.MetaData({metadata})
engine = sa.create_engine(context.config.get_main_option("sqlalchemy.url"), poolclass=sa.NullPool)
with engine.connect() as connection:
    context.configure(connection=connection, target_metadata=target_metadata)
    with context.begin_transaction():
        context.run_migrations()
"""
CONVENTION = """naming_convention={
    "ix": "index_%(column_0_N_label)s",
    "uq": "uq_%(table_name)s_%(column_0N_name)s",
    "ck": "ck_%(table_name)s_%(constraint_name)s",
    "fk": "fk_%(table_name)s_%(column_0_name)s_%(referred_table_name)s_%(referred_column_0_name)s",
    "pk": "pk_%(table_name)s",
}"""


class Project(Checked):
    """An Alembic environment, whose `alembic.ini` is all that tells Forewarn the engine."""

    def __init__(self, root: Path, server: Server, metadata: str = "", settings: str = "") -> None:
        self.root, self.server, self.versions = root, server, root / "db/versions"
        self.versions.mkdir(parents=True)
        (root / "db/env.py").write_text(ENVIRONMENT.format(metadata=metadata))
        (root / "alembic.ini").write_text(
            "[alembic]\nscript_location = %(here)s/db\npath_separator = os\n"
            f"sqlalchemy.url = {sqlalchemy_url(server)}\n{settings}"
        )

    def upgrade(self, revision: str = "head") -> None:
        command.upgrade(Config(self.root / "alembic.ini"), revision)

    def downgrade(self) -> None:
        command.downgrade(Config(self.root / "alembic.ini"), "base")

    def forewarn(self, *arguments: str) -> str:
        return super().forewarn(*arguments, "--db-version", self.server.version)

    def write(self, number: int, body: str) -> str:
        path = f"db/versions/{number:04}_step.py"
        (self.root / path).write_text(
            "import sqlalchemy as sa\nfrom alembic import op\n"
            "from sqlalchemy.dialects import postgresql\n"
            f"revision = '{number:04}'\n"
            f"down_revision = {f'{number - 1:04}' if number > 1 else None!r}\n"
            f"def upgrade():\n{textwrap.indent(textwrap.dedent(body), '    ')}\n"
        )
        return path

    def assert_same_schema(self) -> set[str]:
        """Empties the database, to build there the schema that Forewarn holds."""
        self.server.run("DROP TABLE alembic_version")
        real = described(self.server)
        assert all(it["certain"] for it in self.json("schema")["tables"])
        self.server.reset()
        self.server.run(self.forewarn("schema", "--format", "sql"))
        assert described(self.server) == real
        return real


def described(server: Server) -> set[str]:
    """Columns, types, defaults, indexes and constraints."""
    # SQLite keeps a type as it is spelt: `numeric(10, 2)`.
    rows = (str(it).replace(", ", ",") for it in server.run(DESCRIPTIONS[server.dialect]))
    return {it for it in rows if "sqlite_autoindex" not in it and "sqlite_sequence" not in it}


@pytest.mark.filterwarnings("ignore:Skipped unsupported reflection")
@pytest.mark.parametrize("metadata", ["", CONVENTION], ids=["plain", "convention"])
@pytest.mark.parametrize("dialect", ["postgresql", "mysql", "sqlite"])
def test_every_operation_leaves_the_schema_that_alembic_does(
    database: Database, dialect: str, metadata: str, tmp_path: Path
) -> None:
    project = Project(tmp_path, database(dialect), metadata)
    shutil.copytree(FIXTURE, project.versions, dirs_exist_ok=True)
    findings = project.json("check", "--all")["findings"]
    assert [it for it in findings if it["kind"] in ("unanalysed", "dialect")] == []
    assert [it for it in findings if it["kind"] == "fails"] == []
    statements = project.json("explain", "--all")["statements"]
    # The two are queries that SQLAlchemy builds.
    unknown = [it["path"] for it in statements if it["outcome"] == "unknown"]
    assert unknown == ["db/versions/columns.py"] * 2

    project.upgrade()
    project.downgrade()
    project.upgrade()
    assert len(project.assert_same_schema()) > 100


BEFORE = """
    op.create_table(
        "t",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("a", sa.String(9), index=True),
        sa.Column("n", sa.Integer),
        sa.Column("e", sa.Enum("x", name="kind")),
    )
    op.execute("INSERT INTO t (id, a, n) VALUES (1, '1', 1)")
"""
BATCH = "with op.batch_alter_table('t') as b:\n    "
OUTSIDE = "with op.get_context().autocommit_block():\n    "
CONCURRENT = "op.create_index('i', 't', ['n'], postgresql_concurrently=True)"
NEW_ENUM = "op.add_column('t', sa.Column('z', sa.Enum('y', name='other')))"
# The engine, what fails, and the same with the finding's advice taken.
FAILURES = [
    ("postgresql", CONCURRENT, OUTSIDE + CONCURRENT),
    ("postgresql", f"{OUTSIDE}pass\n{CONCURRENT}", f"{OUTSIDE}pass\n{OUTSIDE}{CONCURRENT}"),
    (
        "postgresql",
        "op.add_column('t', sa.Column('z', sa.Integer, nullable=False, default=0))",
        "op.add_column('t', sa.Column('z', sa.Integer, nullable=False, server_default='0'))",
    ),
    (
        "postgresql",
        "op.alter_column('t', 'a', type_=sa.Integer)",
        "op.alter_column('t', 'a', type_=sa.Integer, postgresql_using='a::integer')",
    ),
    (
        "postgresql",
        "op.create_table('u', sa.Column('e', sa.Enum('x', name='kind')))",
        "op.create_table('u', sa.Column('e', postgresql.ENUM(name='kind', create_type=False)))",
    ),
    (
        "postgresql",
        "op.add_column('t', sa.Column('z', sa.Boolean, server_default=False))",
        "op.add_column('t', sa.Column('z', sa.Boolean, server_default=sa.false()))",
    ),
    (
        "postgresql",
        "op.alter_column('t', 'n', server_default=0)",
        "op.alter_column('t', 'n', server_default='0')",
    ),
    ("postgresql", NEW_ENUM, f"sa.Enum('y', name='other').create(op.get_bind())\n{NEW_ENUM}"),
    ("postgresql", "op.drop_constraint(None, 't')", "op.drop_constraint('t_pkey', 't')"),
    (
        "postgresql",
        "op.create_index('i', 't', ['nope'])",
        "op.create_index('i', 't', ['n'])",
    ),
    (
        "postgresql",
        f"op.create_index('{'i' * 64}', 't', ['n'])",
        f"op.create_index(op.f('{'i' * 64}'), 't', ['n'])",
    ),
    (
        "postgresql",
        "op.execute(\"UPDATE t SET a = ' :1'\")",
        "op.execute(\"UPDATE t SET a = ' \\\\:1'\")",
    ),
    (
        "postgresql",
        f"{BATCH}b.add_column(sa.Column('z', sa.Integer))\n    op.execute('UPDATE t SET z = 1')",
        f"{BATCH}b.add_column(sa.Column('z', sa.Integer))\nop.execute('UPDATE t SET z = 1')",
    ),
    (
        "mysql",
        "op.alter_column('t', 'n', nullable=False)",
        "op.alter_column('t', 'n', nullable=False, existing_type=sa.Integer)",
    ),
    (
        "mysql",
        "op.add_column('t', sa.Column('z', sa.String))",
        "op.add_column('t', sa.Column('z', sa.String(255)))",
    ),
    ("mysql", "op.drop_index('ix_t_a')", "op.drop_index('ix_t_a', table_name='t')"),
    (
        "mysql",
        "op.create_unique_constraint('u', 't', ['n'])\nop.drop_constraint('u', 't')",
        "op.create_unique_constraint('u', 't', ['n'])\nop.drop_constraint('u', 't', 'unique')",
    ),
    (
        "sqlite",
        "op.create_unique_constraint('u', 't', ['n'])",
        f"{BATCH}b.create_unique_constraint('u', ['n'])",
    ),
    (
        "sqlite",
        "op.alter_column('t', 'n', type_=sa.Text)",
        f"{BATCH}b.alter_column('n', type_=sa.Text)",
    ),
    (
        "sqlite",
        f"{BATCH}b.create_foreign_key(None, 't', ['n'], ['id'])",
        f"{BATCH}b.create_foreign_key('k', 't', ['n'], ['id'])",
    ),
    (
        "sqlite",
        f"{BATCH}b.drop_column('a')",
        f"{BATCH}b.drop_column('a')\n    b.drop_index('ix_t_a')",
    ),
    ("sqlite", "op.create_index('i', 't', ['nope'])", "op.create_index('i', 't', ['n'])"),
    ("sqlite", f"{BATCH}b.drop_constraint('k')", f"{BATCH}b.drop_column('n')"),
    (
        "sqlite",
        f"{BATCH}b.drop_column('n')\n    b.add_column(sa.Column('z', sa.Text, nullable=False))",
        f"{BATCH}b.drop_column('n')\n    b.add_column(sa.Column('z', sa.Text))",
    ),
]


@pytest.mark.parametrize(("dialect", "failing", "mended"), FAILURES)
def test_alembic_fails_where_that_is_foretold_and_the_advice_works(
    database: Database, dialect: str, failing: str, mended: str, tmp_path: Path
) -> None:
    for name, body in {"failing": failing, "mended": mended}.items():
        project = Project(tmp_path / name, database(dialect))
        project.write(1, BEFORE)
        project.upgrade()
        path = project.write(2, body)
        failures = [it for it in project.json("check", path)["findings"] if it["kind"] == "fails"]
        if name == "failing":
            assert len(failures) == 1, failures
            with pytest.raises(Exception):  # noqa: B017  Alembic and each driver have their own.
                project.upgrade()
        else:
            assert failures == []
            project.upgrade()


def test_a_batch_loses_what_sqlalchemy_cannot_read_back(database: Database, tmp_path: Path) -> None:
    project = Project(tmp_path, database("sqlite"))
    project.write(
        1,
        """
        op.execute("CREATE TABLE t (id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, "
                   "a TEXT COLLATE NOCASE CHECK (a <> ''), b INTEGER, c INTEGER)")
        op.execute("CREATE INDEX by_lower ON t (lower(a))")
        op.execute("CREATE INDEX by_b ON t (b DESC)")
        op.execute("CREATE TRIGGER stamp AFTER INSERT ON t BEGIN SELECT 1; END")
        """,
    )
    path = project.write(2, BATCH + "b.alter_column('c', new_column_name='d')")
    findings = project.json("check", path)["findings"]
    [lost] = [it["message"] for it in findings if it["rule"] == "lost-in-rebuild"]
    assert "`by_lower`" in lost and "`stamp`" in lost
    with pytest.warns(match="expression-based index|Unnamed CHECK"):
        project.upgrade()
    project.assert_same_schema()


def test_a_new_revision_follows_the_project_and_is_applied(
    database: Database, tmp_path: Path
) -> None:
    template = "file_template = %%(year)d_%%(month).2d-%%(rev)s_%%(slug)s\n"
    project = Project(tmp_path, database("postgresql"), settings=template)
    project.write(1, BEFORE)
    project.forewarn("new-migration", "Add user's e-mail")
    [new] = project.versions.glob("20??_??-0002_add_users_e_mail.py")
    new.write_text(new.read_text().replace("pass", "op.drop_column('t', 'n')", 1))
    assert "drop-column" in [it["rule"] for it in project.json("check", str(new))["findings"]]
    project.upgrade()
    assert project.server.run("SELECT * FROM alembic_version") == [("0002",)]
    project.assert_same_schema()


def test_a_first_revision_comes_with_a_working_environment(
    database: Database, tmp_path: Path
) -> None:
    server = database("sqlite")
    environment = {**os.environ, "DATABASE_URL": sqlalchemy_url(server)}
    ours = [os.environ["FOREWARN"], "new-migration"]
    alembic = [sys.executable, "-m", "alembic"]
    for line in [
        [*ours, "first", "--tool", "alembic"],
        [*alembic, "revision", "-m", "second", "--rev-id", "by_alembic"],
        [*ours, "third"],
        [*alembic, "upgrade", "head"],
    ]:
        subprocess.run(line, cwd=tmp_path, env=environment, check=True)
    [third] = tmp_path.glob("alembic/versions/*_third.py")
    assert 'down_revision = "by_alembic"' in third.read_text()
    assert server.run("SELECT * FROM alembic_version") == [(third.name.split("_")[0],)]
