"""The ways that compile. PROFILE=release builds as a user does, and takes much longer."""

import os

import pytest
from using import check_the_example, check_wheel, run


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    target = tmp_path_factory.mktemp("target")
    return ["--profile", os.environ.get("PROFILE", "dev"), "--target-dir", target]


def test_cargo_installs_from_git(repository, build, shop, tmp_path):
    source = ["--locked", "--git", repository.as_uri(), "forewarn"]
    run("cargo", "install", *source, *build, "--root", tmp_path, cwd=tmp_path)
    assert os.listdir(tmp_path / "bin") == ["forewarn"]
    check_the_example(tmp_path / "bin/forewarn", shop)


def test_maturin_builds_the_wheel(repository, build, shop, tmp_path):
    run("maturin", "build", *build, "--out", tmp_path / "dist", cwd=repository)
    check_wheel(tmp_path / "dist", shop)
