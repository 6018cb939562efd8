"""Runs a migration and then its generated down on a real engine."""

from __future__ import annotations

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dumps import dump
from servers import Refused, Server


@dataclass(frozen=True)
class Trip:
    """`left` is how the schema then differs from the first, or the engine's refusal."""

    report: dict[str, Any]
    left: list[str]
    refused: bool = False

    def __str__(self) -> str:
        return "\n".join([self.report["sql"], *self.left])


def generate_down(folder: Path, server: Server, *options: str) -> dict[str, Any]:
    """The command's JSON, for the newest migration in `folder`."""
    target = ["--dialect", server.dialect, "--db-version", server.version]
    command = [os.environ["FOREWARN"], "generate-down", str(folder), "--format", "json"]
    report: dict[str, Any] = json.loads(subprocess.check_output([*command, *target, *options]))
    return report


def round_trip(server: Server, folder: Path, history: str, rows: str, up: str) -> Trip:
    """`server` is empty, and so is `folder`."""
    (folder / "1_history.sql").write_text(history, "utf-8")
    (folder / "2_up.sql").write_text(up, "utf-8")
    report = generate_down(folder, server, "--tool", "plain")
    server.run(history)
    server.run(rows)
    before = dump(server)
    # LOCK needs a transaction, which two statements in one message share.
    server.run(f"{up} SELECT 1" if up.startswith("LOCK") else up)
    # With foreign keys on, a careless rebuild loses rows.
    strict = ["PRAGMA foreign_keys = ON;"] if server.dialect == "sqlite" else []
    try:
        if report["statements"]:
            server.run("\n".join([*strict, *report["statements"]]))
    except Refused as refusal:
        return Trip(report, [str(refusal)], refused=True)
    after = dump(server)
    lines = [f"- {it}" for it in before - after] + [f"+ {it}" for it in after - before]
    return Trip(report, sorted(lines, key=lambda it: it[2:]))
