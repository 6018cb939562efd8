#!/usr/bin/env python3
"""Measures whether indexing a project's code holds up a migration's diagnostics.

    FOREWARN=target/release/forewarn tests/bench/first_diagnostic.py PROJECT MIGRATION SOURCE_FILE

MIGRATION must rename or drop a column that the code uses. SOURCE_FILE must be committed, and
export a function. Nothing is written to the project: edits stay in the server's buffers, and the
project without its code is a temporary copy. Each figure is the median of RUNS (5) fresh servers,
with the least and the most. Memory is read from /proc, so it needs Linux.
"""

import json
import os
import queue
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

Json = dict[str, Any]
Figures = dict[str, float]

PATIENCE_SECONDS = 120
SOURCES = ("*.[jt]s", "*.[cm][jt]s", "*.[jt]sx", "*.py", "*.go", "*.rs", "*.rb", "*.java")
FUNCTION = re.compile(
    r"^(?:export (?:async )?(?:function|const)|def|func|pub fn) (\w+)", re.MULTILINE
)


class Server:
    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        assert process.stdin and process.stdout
        self.pid, self.input = process.pid, process.stdin
        self.messages: queue.Queue[tuple[float, Json]] = queue.Queue()
        self.versions: dict[Path, int] = {}
        threading.Thread(target=self.listen, args=(process.stdout,), daemon=True).start()

    def listen(self, output: IO[bytes]) -> None:
        length = 0
        while line := output.readline():
            if line.lower().startswith(b"content-length:"):
                length = int(line.split(b":")[1])
            elif not line.strip():
                body = output.read(length)
                self.messages.put((time.perf_counter(), json.loads(body)))

    def send(self, **message: object) -> float:
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        sent = time.perf_counter()
        self.input.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.input.flush()
        return sent

    def show(self, path: Path, text: str) -> float:
        """Opens or changes a file, and tells when."""
        self.versions[path] = self.versions.get(path, 0) + 1
        document = {"uri": path.as_uri(), "version": self.versions[path]}
        if self.versions[path] == 1:
            opened = {**document, "languageId": path.suffix[1:], "text": text}
            return self.send(method="textDocument/didOpen", params={"textDocument": opened})
        change = {"textDocument": document, "contentChanges": [{"text": text}]}
        return self.send(method="textDocument/didChange", params=change)

    def wait(self, what: str, is_it: Callable[[Json], bool]) -> float:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            try:
                came, message = self.messages.get(timeout=max(0, deadline - time.monotonic()))
            except queue.Empty:
                sys.exit(f"the server sent no {what} in {PATIENCE_SECONDS} s")
            if "id" in message and "method" in message:
                self.send(id=message["id"], result=None)
            elif is_it(message):
                return came

    def published(
        self, path: Path, what: str = "diagnostics", has: Callable[[Json], bool] | None = None
    ) -> float:
        """When diagnostics came for the file's present text."""

        def is_it(message: Json) -> bool:
            params = message.get("params", {})
            return (
                message.get("method") == "textDocument/publishDiagnostics"
                and (params["uri"], params.get("version")) == (path.as_uri(), self.versions[path])
                and (has is None or any(map(has, params["diagnostics"])))
            )

        return self.wait(f"{what} for {path}", is_it)

    def megabytes(self, field: str) -> float:
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(status.split(f"{field}:")[1].split()[0]) / 1024


@contextmanager
def started(project: Path) -> Iterator[Server]:
    command = [os.environ.get("FOREWARN", "forewarn"), "lsp"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        try:
            server = Server(process)
            capabilities = {"textDocument": {"publishDiagnostics": {"relatedInformation": True}}}
            params = {"rootUri": project.as_uri(), "capabilities": capabilities}
            server.send(id=1, method="initialize", params=params)
            server.wait("answer to initialize", lambda it: it.get("id") == 1)
            server.send(method="initialized", params={})
            yield server
        finally:
            process.kill()


def has_uses(diagnostic: Json) -> bool:
    return any("used here" in it["message"] for it in diagnostic.get("relatedInformation") or [])


def without_code(project: Path, migration: Path) -> Figures:
    with started(project) as server:
        sent = server.show(migration, migration.read_text())
        return {"first diagnostic, no code (ms)": (server.published(migration) - sent) * 1000}


def with_code(project: Path, migration: Path, source: Path) -> Figures:
    text = source.read_text()
    function = FUNCTION.search(text) or sys.exit(f"{source} exports no function: choose another")
    with started(project) as server:
        sent = server.show(migration, migration.read_text())
        first = server.published(migration)
        uses = server.published(migration, "uses", has_uses)
        server.show(source, text)
        times = []
        for letters in ("x", "xx", "xxx", "xxxx"):
            typed = server.show(source, text[: function.end()] + letters + text[function.end() :])
            came = server.published(source, "api-change", lambda it: it["code"] == "api-change")
            times.append((came - typed) * 1000)
        return {
            "first diagnostic, all code (ms)": (first - sent) * 1000,
            "uses (ms)": (uses - sent) * 1000,
            "api-change, first keystroke (ms)": times[0],
            "api-change, later keystrokes (ms)": statistics.median(times[1:]),
            "resident memory (MB)": server.megabytes("VmRSS"),
            "peak memory (MB)": server.megabytes("VmHWM"),
        }


def while_indexing(project: Path, migration: Path, source: Path) -> Figures:
    text = migration.read_text()
    with started(project) as server:
        server.show(source, source.read_text())
        server.published(source)
        time.sleep(0.2)
        sent = server.show(migration, text)
        first = server.published(migration)
        # A new line at the top moves every diagnostic, so that they must be sent again.
        typed = server.show(migration, "\n" + text)
        edited = server.published(migration)
        return {
            "first diagnostic, while indexing (ms)": (first - sent) * 1000,
            "edit, while indexing (ms)": (edited - typed) * 1000,
        }


def main() -> None:
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    project, migration, source = (Path(it).resolve() for it in sys.argv[1:])
    for path in (migration, source):
        if not path.is_file() or not path.is_relative_to(project):
            sys.exit(f"{path} is no file in {project}")
    figures: dict[str, list[float]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        bare = Path(scratch).resolve() / project.name
        code = shutil.ignore_patterns("node_modules", *SOURCES)
        shutil.copytree(project, bare, symlinks=True, ignore=code)
        for _ in range(int(os.environ.get("RUNS", "5"))):
            run = without_code(bare, bare / migration.relative_to(project))
            run |= with_code(project, migration, source)
            run |= while_indexing(project, migration, source)
            for name, value in run.items():
                figures[name].append(value)
    for name, values in figures.items():
        print(f"{name:40}{statistics.median(values):7.0f}  ({min(values):.0f}-{max(values):.0f})")


if __name__ == "__main__":
    main()
