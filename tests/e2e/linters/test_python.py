from linting import statuses

FAULTY = '"""😀"""\r\n\r\nprint("😀😀", missing)\r\n'


def test_ruff_marks_the_name_after_emoji_and_crlf(project):
    project.write({"ruff.toml": "fix = true\n", "a.py": FAULTY, "b.py": "import os\r\n"})
    report = project.lint()
    assert statuses(report)["ruff"] == "findings"
    found = {it["rule"]: project.marked(it) for it in report["findings"] if it["linter"] == "ruff"}
    assert found == {"F821": "missing", "F401": "os"}
