import pytest
from linting import Editor, Project


@pytest.fixture
def project(tmp_path):
    """An empty repository, in a folder whose name a shell or a glob would misread."""
    return Project(tmp_path / "my [app] é")


@pytest.fixture
def editor(project):
    """The language server in a trusted `project`."""
    editor = Editor(project)
    yield editor
    editor.close()
