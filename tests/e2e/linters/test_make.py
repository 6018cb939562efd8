"""A Makefile's `lint` and `fmt`, with the real make and ruff."""

import shutil

import pytest
from linting import block, statuses

FAULTY = '# 😀\r\nprint("😀", missing)\r\n'
CHECK = "ruff check --no-cache"


def test_findings_are_placed_through_cd_and_sub_makes(project):
    recipe = f"-cd a && {CHECK}\n\t-@$(MAKE) -C b lint\n\tmine check --no-cache -q c/main.py"
    project.write({f"{it}/main.py": FAULTY for it in "abc"})
    project.write(
        {
            "main.py": "",
            "Makefile": f"lint:\n\t{recipe}\n",
            "b/Makefile": f"lint:\n\t@{CHECK} --output-format=concise >&2\n",
        }
    )
    (project.root / ".venv/bin").mkdir(parents=True)
    (project.root / ".venv/bin/mine").symlink_to(shutil.which("ruff"))
    project.env |= {"FORCE_COLOR": "1", "MAKEFLAGS": "n"}
    report = project.lint()
    assert block(report, "make-lint")["commands"] == ["make lint"]
    found = [it for it in report["findings"] if it["linter"] == "make-lint"]
    assert [(it["path"], it["rule"], project.marked(it)) for it in found] == [
        (f"{it}/main.py", "F821", "missing") for it in "abc"
    ]


@pytest.mark.parametrize(
    ("makefile", "config", "reason"),
    [
        (f"FLAGS = --fix\nlint:\n\t{CHECK} $(FLAGS)\n", "", "--fix"),
        (f"lint:\n\t{CHECK} --fix --exclude $(A_TOKEN)\n", "", "--exclude ****"),
        (f"lint: fmt\n\t{CHECK} -q\nfmt:\n\tsh tidy.sh\n", "", f"{CHECK} --fix"),
        (f"lint:\n\t{CHECK}\n", "fix = true", "fix = true"),
    ],
)
def test_a_recipe_that_rewrites_runs_only_under_fix(project, makefile, config, reason):
    files = {"Makefile": makefile, "ruff.toml": config, "tidy.sh": f"{CHECK} --fix\n"}
    project.write(files | {"a.py": "import os\n"})
    project.env["A_TOKEN"] = "hunter22"
    report = project.lint()
    assert reason in block(report, "make-lint")["message"]
    assert [(it["linter"], it["rule"]) for it in report["findings"]] == [("ruff", "F401")]
    assert statuses(project.lint("--fix"))["make-lint"] == "passed"
    assert project.read("a.py") == ""


@pytest.mark.parametrize(("recipe", "left"), [(CHECK, ""), ("true", "import os\n")])
def test_the_linter_that_a_target_calls_still_fixes(project, recipe, left):
    project.write({"Makefile": f"lint:\n\t{recipe}\n", "ruff.toml": "", "a.py": "import os\n"})
    report = project.lint("--fix")
    assert (statuses(report)["make-lint"], statuses(report)["ruff"]) == ("passed", "skipped")
    assert project.read("a.py").strip() == left.strip()


@pytest.mark.parametrize(
    ("recipe", "other", "linter"),
    [(CHECK, "lint/notes.txt", "make-lint"), (f"no-such-launcher {CHECK}", "notes.txt", "ruff")],
)
def test_a_target_that_would_do_nothing_hides_nothing(project, recipe, other, linter):
    project.write({"Makefile": f"lint:\n\t{recipe}\n", "ruff.toml": "", "a.py": FAULTY, other: ""})
    found = [it for it in project.lint()["findings"] if it["rule"] == "F821"]
    assert [it["linter"] for it in found] == [linter]


def test_a_formatter_in_the_recipe_counts_once_and_what_follows_it_is_in_doubt(project):
    recipe = f"ruff format --no-cache --check\n\t{CHECK}"
    project.write({"Makefile": f"lint:\n\t{recipe}\n", "ruff.toml": "[format]", "a.py": "x=1\n"})
    report = project.lint()
    assert [it["linter"] for it in report["findings"]] == ["make-lint"]
    assert "may not have run all of ruff-format, ruff" in str(report["notes"])
    assert project.run("lint", "a.py", "--fix").returncode == 2
    assert project.lint("--fix")["fixed"] == ["a.py"]


def test_without_make_the_tools_run_themselves(project, tmp_path):
    project.write({"Makefile": f"lint:\n\t{CHECK}\n", "ruff.toml": "", "a.py": FAULTY})
    (tmp_path / "bin").mkdir()
    for name in ("git", "ruff"):
        (tmp_path / "bin" / name).symlink_to(shutil.which(name))
    project.env |= {"PATH": str(tmp_path / "bin"), "RUFF_OUTPUT_FILE": "report.txt"}
    report = project.lint()
    assert statuses(report)["make-lint"] == "unavailable"
    assert [it["rule"] for it in report["findings"] if it["linter"] == "ruff"] == ["F821"]


def test_format_runs_only_under_fix(project):
    project.write({"Makefile": "format:\n\truff format --no-cache\n", "a.py": "x=1\n"})
    assert block(project.lint(), "make-fmt")["commands"] == []
    assert block(project.lint("--fix"), "make-fmt")["commands"] == ["make format"]
    assert project.read("a.py") == "x = 1\n"

    project.write({"Makefile": f"fmt:\n\t{CHECK} --fix\n", "a.py": FAULTY})
    report = project.lint("--fix")
    assert statuses(report)["make-fmt"] == "findings"
    assert {project.marked(it) for it in report["findings"]} == {"missing"}


@pytest.mark.parametrize(
    ("recipe", "status", "said"),
    [
        ("\t@echo something is wrong; false", "findings", "something is wrong"),
        ("\t@echo it broke; exit 2", "crashed", "it broke"),
        ("\t@python -c 'raise KeyError'", "crashed", "KeyError"),
        ("\t@echo $$A_TOKEN is wrong; false", "findings", "**** is wrong"),
        ("\ttrue\nno separator", "crashed", "missing separator"),
        ("\tno-such-linter run", "unavailable", "`no-such-linter`"),
        ("\t@true && no-such-linter run", "unavailable", "`no-such-linter`"),
        ("\t@echo 'Makefile:1:1: warning: odd'; false", "findings", "`make lint` failed"),
    ],
)
def test_a_target_that_fails_is_never_a_pass(project, recipe, status, said):
    project.write({"Makefile": f"lint:\n{recipe}\n"})
    project.env["A_TOKEN"] = "hunter22"
    report = project.lint()
    assert statuses(report) == {"make-lint": status}
    assert said in str(report)


@pytest.mark.parametrize(
    ("recipe", "dirs"),
    [
        ("$(MAKE) -C a lint\n\tcd b && $(MAKE) lint", ["a", "b"]),
        ("for it in a b; do $(MAKE) -C $$it lint; done", ["a", "b"]),
        ("true\n\t$(MAKE) -C a lint", [".", "b"]),
    ],
)
def test_each_target_of_a_monorepo_runs_once(project, recipe, dirs):
    project.write({f"{it}/Makefile": "lint:\n\tfalse\n" for it in "ab"})
    project.write({"Makefile": f"lint:\n\t{recipe}\n"})
    assert [it["dir"] for it in project.lint()["linters"]] == dirs
