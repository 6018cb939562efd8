"""A project with known faults, and the two ways to lint it: the command line and an editor."""

import json
import os
import queue
import re
import subprocess
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

Json = Any
# Only a failing test waits this long.
PATIENCE = 300
LINE_END = re.compile(r"\r\n|\r|\n")


class Project:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.env = dict(os.environ)
        root.mkdir(parents=True)
        subprocess.run(["git", "init", "--quiet"], cwd=root, check=True)

    def write(self, files: dict[str, str]) -> None:
        """Line ends are written as they are given."""
        for name, text in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode())

    def read(self, name: str) -> str:
        return (self.root / name).read_bytes().decode()

    def contents(self) -> dict[Path, bytes]:
        """Every file but those of git, installed packages and cargo's output."""
        found: dict[Path, bytes] = {}
        for folder, folders, names in os.walk(self.root):
            folders[:] = [it for it in folders if it not in (".git", "node_modules", "target")]
            found |= {Path(folder, it): Path(folder, it).read_bytes() for it in names}
        return found

    def run(self, *args: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [os.environ["FOREWARN"], *args],
            cwd=self.root,
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
            check=False,
        )

    def lint(self, *args: str) -> Json:
        """The JSON report. Without `--fix`, no file may change, appear or go."""
        before = self.contents()
        done = self.run("lint", "--format", "json", *args)
        assert done.stdout, done.stderr
        assert "--fix" in args or self.contents() == before
        return json.loads(done.stdout)

    def marked(self, finding: Json) -> str:
        """The text that a finding of the command line covers."""
        text = self.read(finding["path"]).removeprefix("\ufeff")
        starts = line_starts(text)
        start = starts[finding["line"] - 1] + finding["column"] - 1
        return text[start : starts[finding["endLine"] - 1] + finding["endColumn"] - 1]


def statuses(report: Json) -> dict[str, str]:
    return {linter["name"]: linter["status"] for linter in report["linters"]}


def block(report: Json, name: str) -> Json:
    return next(linter for linter in report["linters"] if linter["name"] == name)


def line_starts(text: str) -> list[int]:
    return [0] + [end.end() for end in LINE_END.finditer(text)]


def span(text: str, range_: Json) -> slice:
    """An LSP range, whose columns count UTF-16 units."""

    def index(position: Json) -> int:
        start: int = line_starts(text)[position["line"]]
        units = text[start:].encode("utf-16-le")[: 2 * position["character"]]
        return start + len(units.decode("utf-16-le"))

    return slice(index(range_["start"]), index(range_["end"]))


def edited(text: str, edits: list[Json]) -> str:
    placed = [(span(text, edit["range"]), edit["newText"]) for edit in edits]
    for place, new in sorted(placed, key=lambda it: it[0].start)[::-1]:
        text = text[: place.start] + new + text[place.stop :]
    return text


class Editor:
    """A small LSP client. The server starts when the first file is opened."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.texts: dict[str, str] = {}
        self.published: dict[str, list[Json]] = {}
        self.messages: list[str] = []
        self.server: subprocess.Popen[bytes] | None = None
        self.inbox: queue.Queue[Json] = queue.Queue()
        self.count = 0

    def open(self, name: str, text: str | None = None) -> None:
        """With `text`, the buffer differs from the saved file."""
        if self.server is None:
            self.start()
        self.texts[name] = self.project.read(name).removeprefix("\ufeff") if text is None else text
        item = {"uri": self.uri(name), "languageId": "", "version": 0, "text": self.texts[name]}
        self.notify("textDocument/didOpen", {"textDocument": item})

    def change(self, name: str, text: str) -> None:
        self.texts[name] = text
        self.count += 1
        file = {"uri": self.uri(name), "version": self.count}
        self.published.pop(name, None)
        params = {"textDocument": file, "contentChanges": [{"text": text}]}
        self.notify("textDocument/didChange", params)

    def save(self, name: str) -> None:
        self.project.write({name: self.texts[name]})
        self.notify("textDocument/didSave", {"textDocument": {"uri": self.uri(name)}})

    def diagnostics(self, name: str, source: str) -> list[Json]:
        """Waits until that linter has reported something in the file."""

        def found() -> list[Json]:
            return [it for it in self.published.get(name, []) if it["source"] == source]

        self.wait(lambda _: bool(found()))
        return found()

    def marked(self, name: str, diagnostic: Json) -> str:
        return self.texts[name][span(self.texts[name], diagnostic["range"])]

    def fixed(self, name: str, diagnostic: Json) -> str:
        """The buffer after the diagnostic's first quick fix."""
        context = {"diagnostics": [diagnostic], "only": ["quickfix"]}
        file = {"uri": self.uri(name)}
        params = {"textDocument": file, "range": diagnostic["range"], "context": context}
        actions = self.request("textDocument/codeAction", params)
        own = [it for it in actions if diagnostic in it.get("diagnostics", [])]
        return edited(self.texts[name], own[0]["edit"]["changes"][file["uri"]])

    def formatted(self, name: str) -> str:
        options = {"tabSize": 4, "insertSpaces": True}
        params = {"textDocument": {"uri": self.uri(name)}, "options": options}
        return edited(self.texts[name], self.request("textDocument/formatting", params) or [])

    def uri(self, name: str) -> str:
        return (self.project.root / name).as_uri()

    def start(self) -> None:
        self.server = subprocess.Popen(
            [os.environ["FOREWARN"], "lsp"],
            env=self.project.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        threading.Thread(target=self.listen, daemon=True).start()
        root, options = self.project.root.as_uri(), {"trusted": True}
        params = {"rootUri": root, "capabilities": {}, "initializationOptions": options}
        self.request("initialize", params)
        self.notify("initialized", {})

    def close(self) -> None:
        if self.server and self.server.stdin:
            self.server.stdin.close()
            self.server.wait(PATIENCE)

    def listen(self) -> None:
        assert self.server and self.server.stdout
        while header := self.server.stdout.readline():
            self.server.stdout.readline()
            self.inbox.put(json.loads(self.server.stdout.read(int(header.split(b":")[1]))))

    def send(self, message: Json) -> None:
        assert self.server and self.server.stdin
        body = json.dumps({"jsonrpc": "2.0"} | message).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.server.stdin.flush()

    def notify(self, method: str, params: Json) -> None:
        self.send({"method": method, "params": params})

    def request(self, method: str, params: Json) -> Json:
        self.count += 1
        self.send({"id": self.count, "method": method, "params": params})
        reply = self.wait(lambda it: "method" not in it and it.get("id") == self.count)
        assert "error" not in reply, reply
        return reply["result"]

    def wait(self, is_done: Callable[[Json], bool]) -> Json:
        message: Json = {}
        while not is_done(message):
            try:
                message = self.inbox.get(timeout=PATIENCE)
            except queue.Empty:
                raise AssertionError((self.published, self.messages)) from None
            self.take(message)
        return message

    def take(self, message: Json) -> None:
        method, params = message.get("method"), message.get("params")
        if method == "textDocument/publishDiagnostics":
            for name in filter(lambda it: self.uri(it) == params["uri"], self.texts):
                self.published[name] = params["diagnostics"]
        elif method == "window/showMessage":
            self.messages.append(params["message"])
        elif method and "id" in message:
            self.send({"id": message["id"], "result": None})
