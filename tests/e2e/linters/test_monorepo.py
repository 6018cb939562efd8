"""Scopes, the order of fixes and Makefile targets, with real tools in one repository."""

import os
import pty
import subprocess

import pytest
from linting import PATIENCE, statuses

UNUSED = "import os\n\n\nx = 1\n"
UGLY = "const  a = 1\n"


@pytest.fixture
def monorepo(project):
    """One ruff at the top serves two backends. The frontend has Prettier."""
    project.write(
        {
            "ruff.toml": "[format]\n",
            ".gitignore": "node_modules\n",
            "api/pyproject.toml": "",
            "api/src/a.py": UNUSED,
            "jobs/pyproject.toml": "",
            "jobs/b.py": UNUSED,
            "web/package.json": '{\n  "dependencies": {\n    "react": "19"\n  }\n}\n',
            "web/.prettierrc": "{}\n",
            "web/c.js": UGLY,
        }
    )
    modules = os.path.join(os.environ["JAVASCRIPT_TOOLS"], "new", "node_modules")
    (project.root / "web/node_modules").symlink_to(modules)
    return project


def found(report):
    return {(it["linter"], it["path"]) for it in report["findings"]}


def test_a_scope_narrows_both_the_check_and_the_fix(monorepo):
    backend = monorepo.lint("backend")
    assert found(backend) == {("ruff", "api/src/a.py"), ("ruff", "jobs/b.py")}
    assert "prettier" not in statuses(backend)

    frontend = monorepo.lint("frontend", "--fix")
    assert (statuses(frontend), frontend["fixed"]) == ({"prettier": "passed"}, ["web/c.js"])

    # Removing the import leaves empty lines, which only a second run of the formatter removes.
    api = monorepo.lint("backend", "--package", "api", "--fix")
    assert (api["findings"], api["fixed"]) == ([], ["api/src/a.py"])
    assert (monorepo.read("api/src/a.py"), monorepo.read("jobs/b.py")) == ("x = 1\n", UNUSED)


def test_a_terminal_is_asked_which_backend(monorepo):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"2\n")
    done = subprocess.run(
        [os.environ["FOREWARN"], "lint", "backend"],
        cwd=monorepo.root,
        stdin=terminal,
        stderr=terminal,
        stdout=subprocess.PIPE,
        text=True,
        timeout=PATIENCE,
        check=False,
    )
    os.close(terminal)
    with open(keyboard, "rb", buffering=0) as screen:
        assert b"3. All of them" in screen.read(4096)
    assert done.returncode == 1
    assert "jobs/b.py:1:8" in done.stdout and "a.py" not in done.stdout


def test_targets_win_where_they_may_run(monorepo):
    lint = "lint:\n\truff check --no-cache --output-format concise .\n"
    monorepo.write({"Makefile": lint + "fmt:\n\truff format --no-cache .\n", "jobs/b.py": "x=1\n"})
    checked = monorepo.lint()
    assert statuses(checked) == {
        "make-fmt": "skipped",
        "ruff-format": "findings",
        "prettier": "findings",
        "make-lint": "findings",
        "ruff": "skipped",
    }
    assert ("make-lint", "api/src/a.py") in found(checked)

    narrowed = statuses(monorepo.lint("backend", "--package", "api"))
    assert (narrowed["make-lint"], narrowed["ruff"]) == ("skipped", "findings")

    fixed = monorepo.lint("--fix")
    assert (statuses(fixed)["make-fmt"], statuses(fixed)["ruff-format"]) == ("passed", "skipped")
    assert fixed["fixed"] == ["api/src/a.py", "jobs/b.py", "web/c.js"]
