import shutil
import subprocess
from pathlib import Path

from linting import block, statuses

FAULTY = (
    "\ufeff//! 😀\r\n"
    "pub fn pair(text: &str) -> (&str, bool) {\r\n"
    '    ("😀😀", text.len() == 0)\r\n'
    "}\r\n"
)


def manifest(name, edition=2021):
    return f'[package]\nname = "{name}"\nversion = "0.1.0"\nedition = "{edition}"\n'


def found(project, report, linter):
    own = [it for it in report["findings"] if it["linter"] == linter]
    return [(it["path"], it["rule"], project.marked(it)) for it in own]


def test_a_workspace_is_checked_once_and_fixed_outside_git(project):
    project.env |= {"CARGO_TERM_COLOR": "always"}
    project.write(
        {
            "Cargo.toml": manifest("app") + '[workspace]\nmembers = ["typed"]\n',
            "src/lib.rs": FAULTY,
            "tests/it.rs": '#[test]\r\nfn it() {\r\n    let (_, x) = ("😀",1);\r\n}\r\n',
            "tests/ui/sample.rs": "fn  broken(",
            "typed/Cargo.toml": manifest("typed"),
            "typed/src/lib.rs": 'pub fn f() {\n    assert_eq!(1, "a");\n}\n',
        }
    )
    report = project.lint()
    assert [it["name"] for it in report["linters"]] == ["cargo-fmt", "clippy"]
    assert found(project, report, "cargo-fmt") == [("tests/it.rs", "unformatted", "")]
    assert found(project, report, "clippy") == [
        ("src/lib.rs", "clippy::len_zero", "text.len() == 0"),
        ("tests/it.rs", "unused_variables", "x"),
        ("typed/src/lib.rs", "E0277", 'assert_eq!(1, "a")'),
    ]
    assert report["findings"][1]["url"].endswith("#len_zero")

    shutil.rmtree(project.root / ".git")
    project.write({"typed/src/lib.rs": "pub fn  f() {}\n"})
    member = project.root / "typed"
    project.root, top = member, project.root
    assert found(project, project.lint(), "cargo-fmt") == [("src/lib.rs", "unformatted", " ")]
    project.root = top
    assert statuses(project.lint("--fix")) == {"cargo-fmt": "passed", "clippy": "passed"}
    assert project.read("src/lib.rs") == FAULTY.replace("len() == 0", "is_empty()")
    assert not (project.root / "Cargo.lock").exists()


def test_the_editor_gets_clippys_fix_and_the_packages_own_formatting(project, editor):
    project.write({"Cargo.toml": manifest("app"), "src/lib.rs": FAULTY})
    project.write({"rustfmt.toml": "tab_spaces = 2\n"})
    editor.open("src/lib.rs")
    [diagnostic] = editor.diagnostics("src/lib.rs", "clippy")
    assert editor.marked("src/lib.rs", diagnostic) == "text.len() == 0"
    assert editor.fixed("src/lib.rs", diagnostic) == FAULTY[1:].replace("len() == 0", "is_empty()")
    # `async` does not parse in the edition that rustfmt assumes.
    editor.change("src/lib.rs", '//! 😀\r\nasync fn f() { g("😀"); }\r\n')
    assert editor.diagnostics("src/lib.rs", "cargo-fmt")[0]["code"] == "unformatted"
    assert editor.formatted("src/lib.rs") == '//! 😀\r\nasync fn f() {\r\n  g("😀");\r\n}\r\n'


def test_a_set_up_that_cannot_work_is_never_a_pass(project):
    project.write({"Cargo.toml": manifest("app"), "src/lib.rs": 'fn f() { "😀"; ) }\r\n'})
    report = project.lint()
    assert statuses(report) == {"cargo-fmt": "findings", "clippy": "findings"}

    project.write({"src/lib.rs": "\n", "build.rs": 'fn main() {\n    panic!("no protoc");\n}\n'})
    project.write({"rustfmt.toml": "max_width = \n"})
    report = project.lint()
    assert statuses(report) == {"cargo-fmt": "crashed", "clippy": "crashed"}
    assert "no protoc" in block(report, "clippy")["output"]

    project.write({"Cargo.lock": 'version = 3\n\n[[package]]\nname = "app"\nversion = "0.0.1"\n'})
    assert "Cargo.lock is out of date" in block(project.lint(), "clippy")["message"]


def test_a_missing_toolchain_or_component_is_named_and_not_downloaded(project, tmp_path):
    which = subprocess.run(["rustup", "which", "cargo"], capture_output=True, text=True, check=True)
    project.env.pop("RUSTUP_TOOLCHAIN", None)
    project.env |= {"RUSTUP_AUTO_INSTALL": "1", "RUSTUP_DIST_SERVER": tmp_path.as_uri()}
    project.write({"Cargo.toml": manifest("app"), "src/lib.rs": "\n", "rust-toolchain": "1.41.1\n"})
    for linter in project.lint()["linters"]:
        assert "rustup toolchain install" in linter["message"]

    bare = tmp_path / "bare"
    bare.mkdir()
    (bare / "cargo").symlink_to(which.stdout.strip())
    (bare / "rustc").symlink_to(Path(which.stdout.strip()).with_name("rustc"))
    project.env |= {"PATH": str(bare), "CARGO_HOME": str(tmp_path / "cargo")}
    report = project.lint()
    assert "rustup component add clippy" in block(report, "clippy")["message"]
    assert "rustup component add rustfmt" in block(report, "cargo-fmt")["message"]
