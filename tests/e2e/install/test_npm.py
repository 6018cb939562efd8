import json
import signal
import subprocess
import tarfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from using import FOREWARN, ROOT, check_init, check_the_example, run

PACK = ["node", ROOT / "packaging/npm/pack.mjs"]
INSTALL = ["npm", "install", "--save-dev", "--no-audit", "--no-fund", "--no-update-notifier"]
PLATFORM = run("node", "-p", "`${process.platform}-${process.arch}`", cwd=ROOT).strip()
# What the launcher has before Node.js 22.15, and on Windows.
NO_EXECVE = "--import=data:text/javascript,process.execve=undefined"
STAND_IN = "#!/bin/sh\ntrap 'exit 7' INT\nprintf '<%s>' \"$@\"\necho\nread -r line\necho \"$line\" >&2\nexit 3\n"


def pack(folder, programs):
    pairs = [f"{platform}={program}" for platform, program in programs.items()]
    return run(*PACK, folder, *pairs, cwd=folder).splitlines()


def install(project, *arguments):
    (project / "package.json").write_text("{}")
    run(*INSTALL, *arguments, cwd=project)
    return project / "node_modules/.bin/forewarn"


@pytest.fixture
def stand_in(tmp_path):
    (tmp_path / "program").write_text(STAND_IN)
    return tmp_path / "program"


def test_the_packages_install_offline_and_run(shop, tmp_path):
    program = install(shop, "--offline", *pack(tmp_path, {PLATFORM: FOREWARN}))
    check_the_example(program, shop)
    assert run("npx", "--no", "--", "forewarn", "--version", cwd=shop).startswith("forewarn ")
    check_init(program, shop)


def test_a_registry_gives_only_this_platforms_package(shop, stand_in, tmp_path):
    archives = pack(tmp_path, dict.fromkeys([PLATFORM, "darwin-arm64", "win32-x64"], stand_in))
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        url = f"http://127.0.0.1:{server.server_port}"
        for archive in map(Path, archives):
            with tarfile.open(archive) as files:
                manifest = json.load(files.extractfile("package/package.json"))
            assert "scripts" not in manifest
            name, version = manifest["name"], manifest["version"]
            versions = {version: {**manifest, "dist": {"tarball": f"{url}/{archive.name}"}}}
            listing = {"name": name, "dist-tags": {"latest": version}, "versions": versions}
            (tmp_path / name).write_text(json.dumps(listing))
        threading.Thread(target=server.serve_forever, daemon=True).start()
        program = install(shop, "--registry", url, "--noproxy=127.0.0.1", "forewarn")
        server.shutdown()
    installed = sorted(it.name for it in (shop / "node_modules").glob("forewarn*"))
    assert installed == ["forewarn", f"forewarn-{PLATFORM}"]
    assert "<check>" in run(program, "check", cwd=shop, status=3)


@pytest.mark.parametrize("options", [[], [NO_EXECVE]])
def test_arguments_streams_status_and_signals_pass_through(shop, stand_in, tmp_path, options):
    launcher = ["node", *options, install(shop, "--offline", *pack(tmp_path, {PLATFORM: stand_in}))]
    said = run(*launcher, "a b", "$HOME", "", cwd=shop, stdin="é\n", status=3)
    assert said == "<a b><$HOME><>\né\n"
    for sent, status in [(signal.SIGINT, 7), (signal.SIGTERM, -signal.SIGTERM)]:
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        with subprocess.Popen(launcher, **pipes) as child:
            child.stdout.readline()
            child.send_signal(sent)
            assert child.wait(60) == status
            # The pipe ends only if the program has too.
            assert child.stdout.read() == b""


def test_a_missing_program_is_explained(shop, stand_in, tmp_path):
    program = install(shop, "--offline", *pack(tmp_path, {PLATFORM: stand_in}))
    elsewhere = (
        "--import=data:text/javascript,Object.defineProperty(process,'arch',{value:'s390x'})"
    )
    said = run("node", elsewhere, program, cwd=shop, status=2)
    assert f"no program for linux-s390x, only for {PLATFORM}" in said
    (shop / f"node_modules/forewarn-{PLATFORM}/forewarn").unlink()
    assert f"the package forewarn-{PLATFORM}" in run(program, "check", cwd=shop, status=2)
    run(program, "hook", "claude-code", cwd=shop, status=1)
    assert "not PLATFORM=PROGRAM" in run(*PACK, tmp_path, "linux=x", cwd=shop, status=2)
