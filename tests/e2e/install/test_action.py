"""The action's step, with the variables that action.yml and a runner give it."""

import json
import re

import pytest
import yaml
from using import DROP, FOREWARN, ROOT, WITH_FOREWARN, commit, git, run

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
STEP = ACTION["runs"]["steps"][0]


@pytest.fixture
def checkout(shop, tmp_path):
    """A pull request that adds a harmful migration, and after it a harmless one."""
    git(shop, "switch", "-c", "feature")
    (shop / "migrations/0005_drop.up.sql").write_text(DROP)
    (shop / "migrations/0006_note.up.sql").write_text("ALTER TABLE orders ADD COLUMN memo text;\n")
    commit(shop)
    git(tmp_path, "clone", shop, "work")
    return tmp_path / "work"


def step(workspace, status, inputs=None, env=WITH_FOREWARN, base="main"):
    values = {name: it["default"] for name, it in ACTION["inputs"].items()} | (inputs or {})
    temp = workspace.parent
    env = env | {
        name: values[re.fullmatch(r"\$\{\{ inputs\.(\S+) }}", value)[1]]
        for name, value in STEP["env"].items()
    }
    env |= {"GITHUB_ACTION_PATH": str(ROOT), "GITHUB_WORKSPACE": str(workspace)}
    env |= {"GITHUB_OUTPUT": str(temp / "output"), "GITHUB_STEP_SUMMARY": str(temp / "summary")}
    env |= {"GITHUB_BASE_REF": base, "RUNNER_TEMP": str(temp)}
    return run("bash", "-eo", "pipefail", "-c", STEP["run"], cwd=workspace, env=env, status=status)


def test_the_files_fit_githubs_schemas():
    run("check-jsonschema", "--builtin-schema=github-actions", "action.yml", cwd=ROOT)
    assert not any("${{" in it.get("run", "") for it in ACTION["runs"]["steps"])


def test_a_pull_request_gets_annotations_sarif_and_a_summary(checkout, tmp_path):
    log = step(checkout, 1)
    assert "::error file=migrations/0005_drop.up.sql,line=1," in log
    assert "file=migrations/0004" not in log
    name, path = (tmp_path / "output").read_text().strip().split("=", 1)
    assert name in ACTION["outputs"]
    with open(path) as sarif:
        assert "drop-column" in [it["ruleId"] for it in json.load(sarif)["runs"][0]["results"]]
    assert "# Migration check" in (tmp_path / "summary").read_text()


def test_the_inputs(checkout):
    assert "::error file=" in step(checkout, 0, {"fail-on": "never"})
    assert "file=migrations/0004" in step(checkout, 1, {"all": "true"})
    assert "::error" not in step(checkout, 0, {"since": "HEAD", "program": str(FOREWARN)}, env={})
    old = {"paths": "migrations/0002_order_status.up.sql\r\n\nmigrations/0004_wider_ids.up.sql\n"}
    step(checkout, 0, old, base="")
    step(checkout, 1, old | {"fail-on": "warning"}, base="")


@pytest.mark.parametrize("name", ["paths", "since", "all", "fail-on", "program"])
@pytest.mark.parametrize("text", ['"; touch made; $(touch made)', "--fix", "x\n::notice::made"])
def test_an_input_stays_text(checkout, name, text):
    log = step(checkout, 2, {name: text})
    (command,) = [line for line in log.splitlines() if line.startswith("::")]
    assert command.startswith("::error title=Forewarn::")
    assert git(checkout, "status", "--porcelain") == ""


def test_a_shallow_checkout_is_refused(checkout, shop, tmp_path):
    git(tmp_path, "clone", "--depth=1", shop.as_uri(), "shallow")
    assert "fetch-depth: 0" in step(tmp_path / "shallow", 2)
