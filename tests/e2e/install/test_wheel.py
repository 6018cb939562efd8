"""The wheel from real pip and maturin, around $FOREWARN. test_source.py lets it compile."""

import json
import shlex
import shutil

from using import FOREWARN, check_wheel, run


def test_the_wheel_installs_and_runs(repository, shop, tmp_path):
    metadata = run("cargo", "metadata", "--format-version=1", "--no-deps", "-q", cwd=repository)
    (package,) = [it for it in json.loads(metadata)["packages"] if it["name"] == "forewarn"]
    built = shutil.copy(FOREWARN, str(tmp_path))
    message = {
        "reason": "compiler-artifact",
        "package_id": package["id"],
        "manifest_path": package["manifest_path"],
        "target": next(it for it in package["targets"] if it["kind"] == ["bin"]),
        "profile": {
            "opt_level": "0",
            "debug_assertions": True,
            "overflow_checks": True,
            "test": False,
        },
        "features": [],
        "filenames": [built],
        "executable": built,
        "fresh": True,
    }
    cargo = tmp_path / "cargo"
    answer = shlex.quote(json.dumps(message))
    cargo.write_text(f'#!/bin/sh\n[ "$1" = rustc ] || exec cargo "$@"\nprintf "%s\\n" {answer}\n')
    cargo.chmod(0o755)
    build = ["pip", "wheel", "--no-index", "--no-build-isolation", "--wheel-dir", tmp_path / "dist"]
    run(*build, ".", cwd=repository, env={"CARGO": str(cargo)})
    check_wheel(tmp_path / "dist", shop)
