#!/usr/bin/env python3
"""Measures a hook call beside `node -e 0`, the least that a hook written for Node.js can cost.

    FOREWARN=target/release/forewarn tests/bench/hook.py

It copies examples/shop into a temporary git repository with a home folder of its own, runs `init`,
and plays a Claude Code session through the hook until it has EVENTS (5000) events. Then it starts
each case once a round, in a shuffled order, for RUNS (200) rounds. A time runs from the start of
the process to its end. It exits with 1 if a case that has a target misses it.
"""

import itertools
import json
import os
import random
import resource
import shutil
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

Json = dict[str, Any]

EXAMPLE = Path(__file__).resolve().parents[2] / "examples" / "shop"
TARGET = 0.25
NODE = "node -e 0"
MIGRATION = "migration"
SOURCE_FILES = 200
SOURCE = "".join(f"def step_{n}(order):\n    return order + {n}\n\n\n" for n in range(50))


class Cost(NamedTuple):
    """In milliseconds."""

    wall: float
    cpu: float


Costs = dict[str, Cost]


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def program(name: str) -> str:
    return os.path.abspath(shutil.which(name) or sys.exit(f"error: `{name}` was not found"))


class Session:
    def __init__(self, scratch: Path) -> None:
        self.forewarn, self.node = program(os.environ.get("FOREWARN", "forewarn")), program("node")
        self.root, self.calls = scratch / "shop", itertools.count()
        (scratch / "home" / ".claude").mkdir(parents=True)
        self.env = {"PATH": os.environ["PATH"], "HOME": str(scratch / "home")}
        shutil.copytree(EXAMPLE, self.root)
        for number in range(SOURCE_FILES):
            (self.root / f"src/part_{number}.py").write_text(f"COUNT = 0\n\n\n{SOURCE}")
        self.run(["git", "init", "--initial-branch=main"])
        self.run([self.forewarn, "init", "--yes"])
        self.run(["git", "add", "--all"])
        self.run(["git", "-c", "user.name=b", "-c", "user.email=b@example.com", "commit", "-mall"])
        self.hook("SessionStart", {"source": "startup"})
        self.call("skill", "Skill", {"skill": "safe-migrations"})

    def run(self, command: list[str], stdin: str = "") -> tuple[Cost, str]:
        cpu, start = cpu_seconds(), time.perf_counter()
        done = subprocess.run(
            command,
            cwd=self.root,
            env=self.env,
            input=stdin,
            capture_output=True,
            text=True,
            check=False,
        )
        cost = Cost((time.perf_counter() - start) * 1000, (cpu_seconds() - cpu) * 1000)
        if done.returncode != 0:
            sys.exit(f"error: {' '.join(command)} failed:\n{done.stdout}{done.stderr}")
        return cost, done.stdout

    def hook(self, event: str, fields: Json) -> Cost:
        payload = {"session_id": "bench", "cwd": str(self.root), "hook_event_name": event, **fields}
        cost, said = self.run([self.forewarn, "hook", "claude-code"], json.dumps(payload))
        # A refusal or a failure of our own would be a short cut.
        if "permissionDecision" in said or "systemMessage" in said:
            sys.exit(f"error: the hook did not simply let {event} pass: {said}")
        return cost

    def call(
        self, what: str, tool: str, arguments: Json, effect: Callable[[], object] = lambda: None
    ) -> Costs:
        fields = {"tool_name": tool, "tool_input": arguments, "tool_use_id": f"t{next(self.calls)}"}
        before = self.hook("PreToolUse", fields)
        effect()
        after = self.hook("PostToolUse", {**fields, "tool_response": {}})
        return {f"before {what}": before, f"after {what}": after}

    def edit(self) -> Costs:
        number = next(self.calls)
        path = self.root / f"src/part_{number % SOURCE_FILES}.py"
        text = path.read_text()
        old, new = text.partition("\n")[0], f"COUNT = {number}"
        arguments = {"file_path": str(path), "old_string": old, "new_string": new}
        return self.call(
            "an edit", "Edit", arguments, lambda: path.write_text(text.replace(old, new))
        )

    def shell(self) -> Costs:
        return self.call("a shell command", "Bash", {"command": "cd src && ls -l | head -n 20"})

    def migration(self) -> Costs:
        path = self.root / "migrations/0005_tags.up.sql"
        sql = f"ALTER TABLE orders ADD COLUMN tag_{next(self.calls)} text;\n"
        arguments = {"file_path": str(path), "content": sql}
        return self.call(
            f"an edit of a {MIGRATION}", "Write", arguments, lambda: path.write_text(sql)
        )

    def baseline(self) -> Costs:
        return {NODE: self.run([self.node, "-e", "0"])[0]}

    def work_until(self, events: int) -> None:
        while self.count_events() < events:
            self.hook("UserPromptSubmit", {"prompt": "Implement the next part of the checkout"})
            for _ in range(24):
                self.edit()
            self.call("a test", "Bash", {"command": "pytest -q"})

    def count_events(self) -> int:
        store = (self.root / ".forewarn/store.db").as_uri()
        with closing(sqlite3.connect(f"{store}?mode=ro", uri=True)) as connection:
            query = "SELECT count(*), count(*) FILTER (WHERE topic = 'lapses') FROM events"
            count, lapses = connection.execute(query).fetchone()
        if lapses:
            sys.exit("error: the hook recorded a failure or a bypass")
        return int(count)


def measure(session: Session, rounds: int) -> dict[str, list[Cost]]:
    cases = [session.baseline, session.edit, session.shell, session.migration]
    # The first round warms the disk's cache, and gives the table its order.
    costs: dict[str, list[Cost]] = defaultdict(list, {it: [] for case in cases for it in case()})
    shuffler = random.Random(0)
    for _ in range(rounds):
        for case in shuffler.sample(cases, len(cases)):
            for name, cost in case().items():
                costs[name].append(cost)
    return costs


def report(costs: dict[str, list[Cost]]) -> list[str]:
    """Gives the cases that miss the target."""
    node, missed = statistics.median(it.wall for it in costs[NODE]), []
    print("| Case | Median, ms | 95th percentile | CPU, median | Share of Node's |")
    print("|---|---|---|---|---|")
    for name, runs in costs.items():
        walls = sorted(it.wall for it in runs)
        wall, cpu = statistics.median(walls), statistics.median(it.cpu for it in runs)
        slow = walls[len(walls) * 95 // 100]
        print(f"| {name} | {wall:.1f} | {slow:.1f} | {cpu:.1f} | {wall / node:.2f} |")
        if name != NODE and MIGRATION not in name and wall >= node * TARGET:
            missed.append(name)
    return missed


def main() -> None:
    events, rounds = int(os.environ.get("EVENTS", "5000")), int(os.environ.get("RUNS", "200"))
    with tempfile.TemporaryDirectory() as scratch:
        session = Session(Path(scratch).resolve())
        session.work_until(events)
        first = session.count_events()
        costs = measure(session, rounds)
        version = session.run([session.node, "--version"])[1].strip()
        print(
            f"{rounds} rounds, from {first} to {session.count_events()} events. Node {version}.\n"
        )
    if missed := report(costs):
        sys.exit(f"Not under {TARGET} of `{NODE}`: {', '.join(missed)}")


if __name__ == "__main__":
    main()
