import shutil

import pytest
from using import ROOT, commit, git


@pytest.fixture
def shop(tmp_path):
    copy = tmp_path / "my [shop] é"
    shutil.copytree(ROOT / "examples/shop", copy)
    (copy / ".gitignore").write_text(".venv\nnode_modules\n")
    commit(copy)
    return copy


@pytest.fixture(scope="session")
def repository(tmp_path_factory):
    """The checkout as it is now, committed, for the installers that clone."""
    copy = tmp_path_factory.mktemp("source") / "forewarn"
    for name in git(ROOT, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split(
        "\0"
    ):
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    commit(copy)
    return copy
