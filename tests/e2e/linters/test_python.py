import os
from pathlib import Path

import pytest
from linting import statuses

FAULTY = '"""😀"""\r\n\r\nimport os\r\n\r\nprint("😀😀", missing,1)\r\n'
FORMATTED = FAULTY.replace(",1", ", 1")
FIXED = '"""😀"""\r\n\r\nprint("😀😀", missing, 1)\r\n'
BROKEN = 'x = ("😀😀", 1 2)\r\n'
# Each would hide the findings, or write a file, if it were obeyed.
RUFF = 'fix = true\noutput-format = "github"\nextend-exclude = ["gen"]\nlint.select = ["F"]\n'
BLACK = "[tool.black]\nquiet = true\ncolor = true\nextend-exclude = '''\n^/gen/  # made\n'''\n"
FLAKE8 = (
    "[flake8]\nformat = pylint\nquiet = 1\ncount = true\nshow-source = true\n"
    "output-file = out.txt\nextend-exclude =\n  gen,\n"
)
MYPY = "[mypy]\npretty = True\njunit_xml = out.xml\nlinecount_report = out\nexclude = ^gen/\n"
both_ages = pytest.mark.parametrize("is_old", [False, True], ids=["current", "old"])


def install_old_tools(project, environment):
    scripts = project.root / environment / "bin"
    project.write({f"{environment}/pyvenv.cfg": "", f"{environment}/bin/theirs.py": FAULTY})
    for name in ("black", "flake8", "mypy", "ruff"):
        (scripts / name).symlink_to(Path(os.environ["OLD_PYTHON_TOOLS"], "bin", name))


def found(project, report, linter):
    own = [it for it in report["findings"] if it["linter"] == linter]
    return sorted((it["path"], it["rule"], project.marked(it)) for it in own)


@both_ages
def test_ruff_checks_and_formats(project, is_old):
    if is_old:
        install_old_tools(project, ".venv")
    project.write({"ruff.toml": RUFF, "a.py": FAULTY, "gen/a.py": FAULTY})
    project.write({"mark.py": '\ufeffprint("😀", nope)\r\n'})
    report = project.lint()
    assert found(project, report, "ruff") == [
        ("a.py", "F401", "os"),
        ("a.py", "F821", "missing"),
        ("mark.py", "F821", "nope"),
    ]
    unformatted = [it for it in report["findings"] if it["linter"] == "ruff-format"]
    assert [(it["path"], it["line"]) for it in unformatted] == [("a.py", 5), ("mark.py", 1)]
    assert (".venv/bin/ruff" in report["linters"][0]["commands"][0]) == is_old

    project.write({"broken.py": BROKEN})
    report = project.lint("--fix")
    assert statuses(report) == {"ruff-format": "findings", "ruff": "findings"}
    assert ("broken.py", "2") in [(it[0], it[2]) for it in found(project, report, "ruff-format")]
    assert (project.read("a.py"), project.read("gen/a.py")) == (FIXED, FAULTY)


@both_ages
def test_black_flake8_and_mypy(project, is_old):
    if is_old:
        install_old_tools(project, "venv")
    project.write({"pyproject.toml": BLACK, ".flake8": FLAKE8, "mypy.ini": MYPY})
    project.write({"a.py": FAULTY, "gen/b.py": FAULTY})
    project.write({"mark.py": '\ufeffx: int = ("😀",\r\n          "é😀")\r\n'})
    report = project.lint()
    assert [it[:2] for it in found(project, report, "black")] == [
        ("a.py", "unformatted"),
        ("mark.py", "unformatted"),
    ]
    assert found(project, report, "flake8") == [
        ("a.py", "E231", ","),
        ("a.py", "F401", "import os"),
        ("a.py", "F821", "missing"),
    ]
    assert found(project, report, "mypy") == [
        ("a.py", "name-defined", "missing"),
        ("mark.py", "assignment", '("😀",\r\n          "é😀")'),
    ]

    project.write({"broken.py": BROKEN})
    report = project.lint("--fix")
    broken = [it for it in report["findings"] if it["path"] == "broken.py"]
    assert {it["linter"] for it in broken} == {"black", "flake8", "mypy"}
    assert {project.marked(it) for it in broken} <= {"1", "2"}
    assert (project.read("a.py"), project.read("gen/b.py")) == (FORMATTED, FAULTY)


def test_mypy_checks_modules_that_share_a_name(project):
    wrong = 'x: int = "s"\n'
    project.write({"mypy.ini": "[mypy]\n", ".gitignore": "build/\n", "build/main.py": wrong})
    project.write({"one/main.py": wrong, "two/main.py": wrong})
    paths = [it["path"] for it in project.lint()["findings"]]
    assert sorted(paths) == ["one/main.py", "two/main.py"]
    project.write({"mypy.ini": "[mypy]\nfiles = two\n"})
    assert [it["path"] for it in project.lint()["findings"]] == ["two/main.py"]
    (project.root / "two").rename(project.root / "moved")
    project.write({"mypy.ini": "[mypy]\nfiles = moved\n"})
    assert [it["path"] for it in project.lint()["findings"]] == ["moved/main.py"]


def test_a_package_keeps_its_own_formatter(project):
    project.write({"ruff.toml": "format.quote-style = 'single'\n", "a.py": 'x="a"\n'})
    project.write({"sub/pyproject.toml": "[tool.black]\n", "sub/b.py": 'x="a"\n'})
    assert set(statuses(project.lint("--fix")).values()) == {"passed"}
    assert (project.read("a.py"), project.read("sub/b.py")) == ("x = 'a'\n", 'x = "a"\n')


def test_a_broken_config_or_plugin_is_never_a_pass(project):
    project.write(
        {
            "a.py": "x = 1\n",
            "pyproject.toml": "[tool.ruff]\nline-length = 'x'\n[tool.black]\nline-length = 'x'\n",
            ".flake8": "[flake8:local-plugins]\nextension = X1 = plugin:check\npaths = .\n",
            "plugin.py": "def check(tree):\n    raise ValueError('no')\n",
            "mypy.ini": "strict = True\n",
        }
    )
    assert statuses(project.lint()) == dict.fromkeys(["black", "ruff", "flake8", "mypy"], "crashed")


def test_ruff_in_the_editor(project, editor):
    project.write({"ruff.toml": RUFF, "a.py": "", "gen/a.py": FAULTY})
    editor.open("a.py", FAULTY)
    by_code = {it["code"]: it for it in editor.diagnostics("a.py", "ruff")}
    assert editor.marked("a.py", by_code["F821"]) == "missing"
    assert editor.fixed("a.py", by_code["F401"]) == FAULTY.replace("import os\r\n", "")
    assert editor.formatted("a.py") == FORMATTED
    editor.change("a.py", BROKEN)
    assert editor.formatted("a.py") == BROKEN
    editor.open("gen/a.py")
    assert editor.formatted("gen/a.py") == FAULTY
    assert (project.read("a.py"), editor.messages) == ("", [])


def test_black_flake8_and_mypy_in_the_editor(project, editor):
    project.write({"pyproject.toml": BLACK, ".flake8": FLAKE8, "mypy.ini": MYPY})
    project.write({"a.py": "", "gen/b.py": FAULTY})
    editor.open("gen/b.py")
    assert editor.formatted("gen/b.py") == FAULTY
    editor.open("a.py", FAULTY)
    marked = {it["code"]: editor.marked("a.py", it) for it in editor.diagnostics("a.py", "flake8")}
    assert marked == {"F401": "import os", "F821": "missing", "E231": ","}
    assert editor.fixed("a.py", editor.diagnostics("a.py", "black")[0]) == FORMATTED
    assert editor.formatted("a.py") == FORMATTED
    editor.save("a.py")
    assert editor.marked("a.py", editor.diagnostics("a.py", "mypy")[0]) == "missing"
    assert not editor.published.get("gen/b.py")
