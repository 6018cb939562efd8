"""The config's JSON Schema under a real validator, beside the program's own verdict."""

import re

import pytest
from using import FOREWARN, ROOT, run

SCHEMA = ROOT / "docs/forewarn.schema.json"
VALIDATE = ["check-jsonschema", "--schemafile", SCHEMA]
MISTAKES = [
    "colour = 1",
    "version = 2",
    "[[migrations]]\ndir = 'db'\ndialekt = 'mysql'",
    "[[migrations]]\ndir = 'db'\ndialect = 'oracle'",
    "[[migrations]]\ntool = 'goose'",
    "[migrations]\ndir = 'db'",
    "[rules]\ntable-rewrit = 'off'",
    "[rules]\ntable-rewrite = 'loud'",
    "[kinds]\nrename = 'off'",
    "[lint]\ntimeout = 0",
    "[lint]\nenable = ['make-lint']",
    "[[lint.commands]]\nname = 'a'\ncommand = 'a -b'",
    "[[lint.commands]]\nname = 'a'\ncommand = ['a']\nshell = true",
    "[[boundaries]]\nfrom = 'src'",
    "[[boundaries]]\nfrom = 'src'\ndeny = 'db'\nto = 'x'",
    "[gate]\nenabled = true",
    "[[gate.rules]]\npaths = 'src'",
    "[[gate.rules]]\nrequire = 'a'\nfiles = 'src'",
    "[[gate.categories]]\nid = 'a'\nkeywords = [{ term = 'a', wait = 1 }]",
    "[[gate.categories]]\nid = 'a'\n[[gate.categories.steps]]\nrequire = 'a'\nname = 'b'",
]


def test_it_is_a_valid_schema():
    run("check-jsonschema", "--check-metaschema", SCHEMA, cwd=ROOT)


def test_it_accepts_every_config_in_the_docs_and_what_init_writes(shop, tmp_path):
    run(FOREWARN, "init", "--yes", "codex", cwd=shop)
    configs = [shop / "forewarn.toml", *ROOT.glob("examples/**/forewarn.toml")]
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for at, block in enumerate(re.findall(r"```toml\n(.*?)```", page.read_text(), re.DOTALL)):
            if not re.match(r"# (?!.*forewarn).*\.toml\n", block):
                configs.append(tmp_path / f"{page.stem}-{at}.toml")
                configs[-1].write_text(block)
    assert len(configs) > 10
    run(*VALIDATE, *configs, cwd=shop)


@pytest.mark.parametrize("text", MISTAKES)
def test_it_rejects_what_the_program_does(text, tmp_path):
    (tmp_path / "forewarn.toml").write_text(text)
    assert "forewarn.toml:" in run(FOREWARN, "check", cwd=tmp_path, status=2)
    assert "Schema validation errors" in run(*VALIDATE, "forewarn.toml", cwd=tmp_path, status=1)
