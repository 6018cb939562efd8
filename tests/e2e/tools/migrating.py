"""A scratch project in which `forewarn migrate` runs a real tool."""

from __future__ import annotations

import json
import os
import re
import select
import socket
import socketserver
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from servers import Postgres, Server

PASSWORD = "hunter22"


@contextmanager
def served(server: Server) -> Iterator[str]:
    """A URL for PostgreSQL on a loopback port of ours, as not every driver can use its socket.

    The server trusts everyone, so the password is only there to be masked.
    """
    assert isinstance(server, Postgres)
    path = str(server.socket_dir / ".s.PGSQL.5432")

    class Relay(socketserver.BaseRequestHandler):
        def handle(self) -> None:
            with socket.socket(socket.AF_UNIX) as inner, suppress(ConnectionError):
                inner.connect(path)
                self.request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                peers = {inner: self.request, self.request: inner}
                while data := (ready := select.select(peers, [], [])[0][0]).recv(65536):
                    peers[ready].sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as relay:
        threading.Thread(target=relay.serve_forever, args=[0.01]).start()
        try:
            port = relay.server_address[1]
            yield f"postgresql://postgres:{PASSWORD}@127.0.0.1:{port}/app?sslmode=disable"
        finally:
            relay.shutdown()


def columns(server: Server) -> list[str]:
    """Those of `orders`, in their order. Empty if there is no such table."""
    query = "SELECT name FROM pragma_table_info('orders')"
    if isinstance(server, Postgres):
        query = (
            "SELECT column_name FROM information_schema.columns"
            " WHERE table_name = 'orders' ORDER BY ordinal_position"
        )
    return [name for (name,) in server.run(query)]


@contextmanager
def closed_port() -> Iterator[int]:
    """A loopback port that is ours, and on which nothing listens."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield reserved.getsockname()[1]


class Project:
    """Its commands see none of the variables that might name a real database."""

    def __init__(self, root: Path, tool: str, dialect: str = "postgresql") -> None:
        self.root = root / "app"
        self.root.mkdir(exist_ok=True)
        self.tool = tool
        self.dialect = dialect
        kept = ["PATH", "LANG", "PYTHONDONTWRITEBYTECODE", "ATLAS_NO_ANON_TELEMETRY"]
        self.environment = {name: os.environ[name] for name in kept if name in os.environ}
        self.environment["PATH"] += os.pathsep + str(Path(os.environ["DBMATE"]).parent)
        self.environment |= {"HOME": str(root), "DOCKER_HOST": f"unix://{root}/none.sock"}

    def write(self, name: str, text: str) -> None:
        """Create or replace a file."""
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(text)

    def link_node_modules(self) -> None:
        """Give it the installed npm packages as its own."""
        self.write("package.json", "{}")
        (self.root / "node_modules").symlink_to(os.environ["NODE_MODULES"])

    def run(self, *command: str) -> subprocess.CompletedProcess[str]:
        """Run a program, with nobody at the terminal."""
        return subprocess.run(
            command,
            cwd=self.root,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            check=False,
        )

    def forewarn(self, *arguments: str, status: int = 0) -> str:
        """All that it prints, which never has the password."""
        done = self.run(os.environ["FOREWARN"], *arguments)
        assert done.returncode == status, done.stdout + done.stderr
        assert PASSWORD not in done.stdout + done.stderr
        return done.stdout + done.stderr

    def migrate(self, *arguments: str, status: int = 0) -> Any:
        """The JSON of `forewarn migrate`."""
        return json.loads(self.forewarn("migrate", *arguments, "--format=json", status=status))

    def scaffold(self, description: str, *bodies: str, folder: str = "") -> Path:
        """Create a migration with `new-migration`, and put in its up and then its down."""
        flags = [f"--tool={self.tool}", f"--dialect={self.dialect}", "--format=json"]
        flags += [f"--dir={folder}"] if folder else []
        created = json.loads(self.forewarn("new-migration", description, *flags))["created"]
        path: Path = self.root / created[0]
        gaps = {
            "dbmate": r"(?<=-- migrate:up\n)|(?<=-- migrate:down\n)",
            "knex": r"(?<=\(knex\) \{\n)",
            "alembic": r"\bpass\b",
            "django": r"(?<=operations = \[)",
            "rails": r"(?<=def change\n)",
        }
        rest = iter(bodies)
        gap = gaps.get(self.tool, r"\Z")
        path.write_text(re.sub(gap, lambda _: next(rest) + "\n", path.read_text()))
        assert next(rest, None) is None, path.read_text()
        if self.tool == "atlas":
            assert self.run("atlas", "migrate", "hash").returncode == 0
        return path


def states(report: Any) -> list[str]:
    """Those of the project's own migrations."""
    return [it["state"] for it in report["migrations"] if it["path"]]


def check_up_and_down(project: Project, server: Server) -> None:
    """The history creates `orders`, and then adds `paid` and `note` to it."""
    status = project.migrate("status")
    assert (states(status), status["version"], status["local"]) == (["pending"] * 3, None, True)

    up = project.migrate()
    assert (up["consent"], states(up)) == ("not-needed", ["applied"] * 3)
    assert up["output"].strip() or project.tool == "alembic"
    assert columns(server) == ["id", "paid", "note"]

    asked = project.migrate("down", "2", status=1)
    names = [it["name"] for it in status["migrations"] if it["path"]]
    assert [it["name"] for it in asked["plan"]["migrations"]] == [names[2], names[1]]
    lost = [(it["table"], it["column"]) for it in asked["plan"]["losses"]]
    assert lost == [("orders", "note"), ("orders", "paid")]
    assert project.migrate("down", "--confirm", asked["token"], status=1)["consent"] == "mismatched"
    assert columns(server) == ["id", "paid", "note"]

    down = project.migrate("down", "2", "--confirm", asked["token"])
    assert (down["summary"], down["notes"]) == ("Undid 2 migrations.", [])
    assert states(down) == ["applied", "pending", "pending"]
    assert down["version"] in names[0]
    assert columns(server) == ["id"]
