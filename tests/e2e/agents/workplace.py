"""A repository with one merged migration, and a home folder that holds nothing."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

Json = Any
# Only a failing test waits this long.
PATIENCE = 180

FILES = {
    "forewarn.toml": '[[migrations]]\ndir = "migrations"\ntool = "plain"\ndialect = "postgresql"\n',
    "migrations/0001_orders.sql": "CREATE TABLE orders (id bigint PRIMARY KEY, note text);\n",
    "test_orders.py": (
        "import pathlib\nimport unittest\n\n\nclass Orders(unittest.TestCase):\n"
        "    def test_paid(self):\n"
        "        self.assertIn('DEFAULT', pathlib.Path('migrations/0002_paid.sql').read_text())\n"
    ),
    ".gitignore": "__pycache__\nnode_modules\n",
}


class Workplace:
    def __init__(self, scratch: Path) -> None:
        self.root, self.home = scratch / "my [shop] é", scratch / "home"
        self.home.mkdir()
        # All that a program started here inherits.
        self.env = {
            "PATH": os.pathsep.join([str(Path(os.environ["FOREWARN"]).parent), os.environ["PATH"]]),
            "HOME": str(self.home),
            "LANG": "C.UTF-8",
        }
        for name, text in FILES.items():
            self.write(name, text)
        self.run("git", "init", "--initial-branch=main")
        self.commit()

    def write(self, name: str, text: str) -> None:
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        (self.root / name).write_text(text, encoding="utf-8")

    def read(self, name: str) -> str | None:
        path = self.root / name
        return path.read_text(encoding="utf-8") if path.exists() else None

    def commit(self) -> None:
        self.run("git", "add", "--all")
        self.run("git", "-c", "user.name=t", "-c", "user.email=t@example.com", "commit", "-mstep")

    def run(self, *command: str, statuses: tuple[int, ...] = (0,)) -> str:
        """As the person, in a terminal of their own."""
        done = subprocess.run(
            command,
            cwd=self.root,
            env=self.env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=PATIENCE,
            check=False,
        )
        assert done.returncode in statuses, done.stdout + done.stderr
        return done.stdout

    def report(self, *arguments: str) -> Json:
        return json.loads(self.run("forewarn", *arguments, "--format", "json", statuses=(0, 1)))
