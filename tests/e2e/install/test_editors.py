import json
import os
import zipfile

import pytest
from using import FOREWARN, HERE, ROOT, WITH_FOREWARN, git, run

BUNDLE = ["node", ROOT / "editors/vscode/bundle.mjs"]


def test_the_vsix_needs_no_program_on_path(tmp_path):
    assert "is not forewarn" in run(*BUNDLE, "/bin/true", cwd=tmp_path, status=2)
    run(*BUNDLE, FOREWARN, cwd=tmp_path)
    (vsix,) = tmp_path.glob("forewarn-linux-*.vsix")
    with zipfile.ZipFile(vsix) as files:
        assert b'TargetPlatform="linux-' in files.read("extension.vsixmanifest")
        assert files.getinfo("extension/dist/server/forewarn").external_attr >> 16 & 0o111
    run("node", "--test", HERE / "vsix.test.ts", cwd=HERE, env={"VSIX": str(vsix)})


def check_neovim(init, shop, home):
    (home / "nvim").mkdir(exist_ok=True)
    (home / "nvim/init.lua").write_text(init)
    env = WITH_FOREWARN | {f"XDG_{it}_HOME": str(home) for it in ["CONFIG", "DATA", "STATE"]}
    script = f"autocmd VimEnter * lua vim.schedule(loadfile([[{HERE / 'managed.lua'}]]))"
    migration = "migrations/0004_wider_ids.up.sql"
    # The first start installs the plugin, and the second finds it there.
    for _ in range(2):
        said = run("nvim", "--headless", "--cmd", script, migration, cwd=shop, env=env)
        assert "table-rewrite" in said and "rror" not in said, said
        assert "command: 2\nservers: 1\nhelp: forewarn.txt" in said, said


def test_vim_pack_installs_the_repository(repository, shop, tmp_path):
    url = json.dumps(repository.as_uri())
    check_neovim(f"vim.pack.add({{ {url} }}, {{ confirm = false }})", shop, tmp_path)


@pytest.mark.parametrize(("kind", "init"), [("start", ""), ("opt", "vim.cmd.packadd('forewarn')")])
def test_a_clone_is_a_package(repository, shop, tmp_path, kind, init):
    git(tmp_path, "clone", repository, f"nvim/site/pack/mine/{kind}/forewarn")
    check_neovim(init, shop, tmp_path)


@pytest.mark.skipif("LAZY_NVIM" not in os.environ, reason="LAZY_NVIM names no copy of lazy.nvim")
def test_lazy_installs_the_repository(repository, shop, tmp_path):
    lazy, url = json.dumps(os.environ["LAZY_NVIM"]), json.dumps(repository.as_uri())
    init = f"vim.opt.rtp:prepend({lazy})\nrequire('lazy').setup({{ {{ url = {url} }} }})"
    check_neovim(init, shop, tmp_path)


def test_our_queries_do_not_pass_for_neovims():
    """The root is on the runtime path, where Neovim and its plugins look for these names."""
    theirs = {"highlights", "injections", "folds", "indents", "locals", "textobjects", "context"}
    assert not theirs & {it.stem for it in ROOT.glob("queries/*/*.scm")}
