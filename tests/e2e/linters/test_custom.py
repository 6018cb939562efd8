"""Commands that the config adds: ruff's SARIF, and shellcheck's lines."""

from linting import statuses

SARIF = """
[[lint.commands]]
name = "sarif"
command = ["ruff", "check", "--isolated", "--no-cache", "--output-format=sarif", "{files}"]
fix = ["ruff", "check", "--isolated", "--no-cache", "--fix", "{files}"]
files = ["*.py"]
"""
SHELLCHECK = """
[[lint.commands]]
name = "shellcheck"
command = ["shellcheck", "--format=gcc", "--color=always", "{file}"]
files = ["*.sh"]
"""
PYTHON = '# 😀\r\nprint("😀"); import os\r\n'
SHELL = '#!/bin/sh\n\techo "😀" $name\n'


def marks(project, report):
    return {(it["path"], it["rule"], project.marked(it)) for it in report["findings"]}


def test_both_forms_are_read_and_the_fix_command_runs(project):
    files = {"src/a é%.py": PYTHON, "-run me.sh": SHELL, "fine.sh": "#!/bin/sh\n"}
    project.write(files | {"forewarn.toml": SARIF + SHELLCHECK})
    report = project.lint()
    assert {
        ("src/a é%.py", "F401", "os"),
        ("-run me.sh", "SC2154", "$"),
    } <= marks(project, report)
    by_rule = {it["rule"]: it for it in report["findings"]}
    assert by_rule["F401"]["url"] == "https://docs.astral.sh/ruff/rules/unused-import"
    assert (by_rule["SC2154"]["severity"], by_rule["SC2086"]["severity"]) == ("warning", "info")

    project.write({"src/a é%.py": "import os\r\n"})
    assert statuses(project.lint("--fix")) == {"sarif": "passed", "shellcheck": "findings"}
    assert project.read("src/a é%.py") == ""


def test_commands_that_read_stdin_check_the_unsaved_buffer(project, editor):
    sarif = SARIF.replace('sarif", "{files}"', 'sarif", "--stdin-filename={file}"')
    shellcheck = SHELLCHECK.replace("{file}", "-")
    config = f"{sarif}stdin = true\n{shellcheck}stdin = true\n"
    project.write({"forewarn.toml": config, "a.py": "", "a.sh": "#!/bin/sh\n"})
    editor.open("a.py", PYTHON)
    [unused] = [it for it in editor.diagnostics("a.py", "sarif") if it["code"] == "F401"]
    assert editor.marked("a.py", unused) == "os"
    assert editor.fixed("a.py", unused) == '# 😀\r\nprint("😀"); \r\n'
    editor.open("a.sh", SHELL)
    assert {editor.marked("a.sh", it) for it in editor.diagnostics("a.sh", "shellcheck")} == {"$"}
