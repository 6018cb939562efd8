"""`forewarn migrate` with the real tools whose migrations are SQL, and with real make."""

import os
import pty
import signal
import subprocess

import pytest
from migrating import PASSWORD, Project, check_up_and_down, closed_port, columns, states

STEPS = [
    ("orders", "CREATE TABLE orders (id integer PRIMARY KEY);", "DROP TABLE orders;"),
    ("paid", "ALTER TABLE orders ADD paid boolean;", "ALTER TABLE orders DROP COLUMN paid;"),
    ("note", "ALTER TABLE orders ADD note text;", "ALTER TABLE orders DROP COLUMN note;"),
]
DRIZZLE = """export default {
  dialect: "postgresql",
  out: "./drizzle",
  dbCredentials: { url: process.env.DATABASE_URL! },
};
"""
ATLAS = 'env "local" {\n  url = getenv("DATABASE_URL")\n}\n'

pytest_plugins = ["served_postgres"]


def scaffolded(tmp_path, tool, url, dialect="postgresql"):
    project = Project(tmp_path, tool, dialect)
    project.write(".env", f"DATABASE_URL='{url.replace('postgresql:', 'postgres:')}'\n")
    project.write("forewarn.toml", "")
    if tool == "drizzle":
        project.link_node_modules()
        project.write("drizzle.config.ts", DRIZZLE)
    if tool == "atlas":
        project.write("atlas.hcl", ATLAS)
    for description, up, down in STEPS:
        project.scaffold(description, *([up, down] if tool == "dbmate" else [up]))
    return project


def test_dbmate(tmp_path, server, url):
    check_up_and_down(scaffolded(tmp_path, "dbmate", url), server)


def test_dbmate_on_sqlite(tmp_path, database):
    server = database("sqlite")
    check_up_and_down(scaffolded(tmp_path, "dbmate", f"sqlite:{server.file}", "sqlite"), server)


@pytest.mark.parametrize("tool", ["atlas", "drizzle", "supabase"])
def test_a_tool_without_a_down_goes_back_by_a_forward_migration(tmp_path, server, url, tool):
    project = scaffolded(tmp_path, tool, url)
    has_status = tool != "drizzle"
    assert states(project.migrate("status")) == ["pending" if has_status else "unknown"] * 3
    up = project.migrate("up")
    assert up["plan"]["assumed"] != has_status
    assert states(up) == ["applied" if has_status else "unknown"] * 3
    assert columns(server) == ["id", "paid", "note"]

    offer = project.migrate("down", status=1)
    assert len(project.migrate("status")["migrations"]) == 3
    project.migrate("down", "--confirm", offer["token"])
    asked = project.migrate("up", status=1)
    assert [it["column"] for it in asked["plan"]["losses"]] == ["note"]
    assert columns(server) == ["id", "paid", "note"]
    project.migrate("up", "--confirm", asked["token"])
    assert columns(server) == ["id", "paid"]


def test_a_makefile_brings_its_own_connection(tmp_path, server, url):
    project = scaffolded(tmp_path, "dbmate", "sqlite:other.db")
    project.write(
        "Makefile",
        f"DATABASE_URL ?= {url}\n"
        'DBMATE = dbmate --url "$(DATABASE_URL)"\n'
        "migrate-status:\n\t$(DBMATE) status\n"
        "migrate-up:\n\t$(DBMATE) migrate\n"
        "migrate-down:\n\t$(DBMATE) down\n",
    )
    check_up_and_down(project, server)
    up = project.migrate("up")
    assert up["command"] == "make migrate-up"
    assert "postgres:****@" in up["output"]
    assert not (project.root / "other.db").exists()

    project.write("Makefile", f'migrate:\n\tdbmate --url "{url}" drop\n')
    assert project.migrate("up", status=1)["outcome"] == "refused"
    assert columns(server) == ["id", "paid", "note"]


def test_a_migration_that_fails_is_a_failure_whatever_the_tool_prints(tmp_path, server, url):
    project = scaffolded(tmp_path, "dbmate", url)
    project.scaffold("divide", "SELECT 1 / 0;", "")
    report = project.migrate("up", status=2)
    assert (report["outcome"], states(report)) == ("failed", ["applied"] * 3 + ["pending"])
    assert "division by zero" in report["output"]


@pytest.mark.parametrize("tool", ["dbmate", "atlas", "drizzle", "supabase"])
def test_an_unreachable_database_gets_a_plain_message(tmp_path, tool):
    with closed_port() as port:
        url = f"postgres://app:{PASSWORD}@127.0.0.1:{port}/shop?sslmode=disable"
        printed = scaffolded(tmp_path, tool, url).forewarn("migrate", status=2)
    assert f"reach `shop` on `127.0.0.1:{port}`" in printed


class Terminal:
    """`forewarn migrate`, with a person at a pseudo-terminal."""

    def __init__(self, project, *arguments):
        self.ours, theirs = pty.openpty()
        self.shown = ""
        # `setsid --ctty` makes it the controlling terminal, so that Ctrl-C is a signal.
        command = ["setsid", "--ctty", os.environ["FOREWARN"], "migrate", *arguments]
        streams = dict.fromkeys(["stdin", "stdout", "stderr"], theirs)
        self.process = subprocess.Popen(
            command, cwd=project.root, env=project.environment, **streams
        )
        os.close(theirs)

    def wait_for(self, text):
        while text not in self.shown:
            self.shown += os.read(self.ours, 4096).decode()

    def finish(self, typed):
        os.write(self.ours, typed)
        with pytest.raises(OSError, match="Input/output error"):
            self.wait_for("what is never shown")
        os.close(self.ours)
        assert PASSWORD not in self.shown
        return self.process.wait()


def test_at_a_terminal_only_yes_runs_it(tmp_path, server, url):
    project = scaffolded(tmp_path, "dbmate", url)
    project.migrate("up")
    answers = {b"no\n": 1, b"\n": 1, b"\x04": 1, b"\x03": -signal.SIGINT, b"yes\n": 0}
    for typed, status in answers.items():
        assert columns(server) == ["id", "paid", "note"]
        terminal = Terminal(project, "down")
        terminal.wait_for("Type yes to go on: ")
        assert "drops column `orders.note`" in terminal.shown
        assert terminal.finish(typed) == status
    assert columns(server) == ["id", "paid"]


def test_ctrl_c_stops_a_migration_that_is_waiting(tmp_path, server, url):
    project = scaffolded(tmp_path, "dbmate", url)
    project.migrate("up")
    project.scaffold("late", "ALTER TABLE orders ADD late text;", "")
    with server.connect() as other, other.transaction():
        other.execute("LOCK orders")
        terminal = Terminal(project, "up")
        terminal.wait_for("Applying: ")
        assert terminal.finish(b"\x03") == 2
    assert "Cancelled." in terminal.shown
    assert columns(server) == ["id", "paid", "note"]
    # The database is dropped next, which no session may outlast.
    server.run(
        "SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity"
        " WHERE datname = 'app' AND pid <> pg_backend_pid()"
    )
