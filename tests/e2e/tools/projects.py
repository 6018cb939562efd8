"""What the tests of every tool share: running Forewarn, and pointing a tool at a database."""

from __future__ import annotations

import json
import os
import subprocess
from pathlib import Path
from typing import Any

from servers import MySql, Postgres, Server, Sqlite


class Checked:
    """A project that Forewarn is run in."""

    root: Path

    def forewarn(self, *arguments: str) -> str:
        command = [os.environ["FOREWARN"], *arguments]
        done = subprocess.run(command, cwd=self.root, capture_output=True, text=True, check=False)
        assert done.returncode in (0, 1), done.stderr
        return done.stdout

    def json(self, *arguments: str) -> Any:
        return json.loads(self.forewarn(*arguments, "--format", "json"))


def url(server: Server, postgres: str, mysql: str) -> str:
    """Given the tool's scheme for each server."""
    if isinstance(server, Postgres):
        return f"{postgres}://postgres@/app?host={server.socket_dir}"
    if isinstance(server, MySql):
        return f"{mysql}://root@/app?unix_socket={server.socket}"
    assert isinstance(server, Sqlite)
    return f"sqlite:///{server.file}"


def sqlalchemy_url(server: Server) -> str:
    return url(server, "postgresql+psycopg", "mysql+pymysql")


def knex_settings(server: Server) -> str:
    """The object that a knexfile exports."""
    if isinstance(server, Postgres):
        client, place = "pg", {"host": str(server.socket_dir), "user": "postgres"}
    elif isinstance(server, MySql):
        client, place = "mysql2", {"socketPath": str(server.socket), "user": "root"}
    else:
        assert isinstance(server, Sqlite)
        client, place = "better-sqlite3", {"filename": str(server.file)}
    return json.dumps({"client": client, "connection": {"database": "app", **place}}, indent=2)
