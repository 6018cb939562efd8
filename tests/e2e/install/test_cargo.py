import pytest
from using import FOREWARN, WITH_FOREWARN, check_init, run


@pytest.mark.parametrize("package", [[], ["forewarn"]])
def test_cargo_finds_the_package_in_a_repository(repository, tmp_path, package):
    # Asking for a program that it lacks stops cargo once it has chosen, before it compiles.
    source = ["--locked", "--git", repository.as_uri(), *package]
    place = ["--root", tmp_path, "--bin", "none"]
    said = run("cargo", "install", *source, *place, cwd=tmp_path, status=101)
    assert "Installing forewarn v" in said and "no bin target named `none`" in said


def test_init_names_a_program_that_is_on_path(shop):
    check_init(FOREWARN, shop, WITH_FOREWARN["PATH"])
