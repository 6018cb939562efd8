use std::path::Path;
use std::sync::Arc;

use forewarn_base::{MemorySnapshot, Safety, Severity};

use super::{black, flake8, mypy_report, ruff_format, ruff_report};
use crate::{Output, Problem, Source, detect};

/// As "name" in the root, or else "folder:name".
fn detected(project: &[(&str, &str)]) -> String {
    let mut files = MemorySnapshot::default();
    for (name, text) in [("a.py", ""), ("sub/b.py", ""), ("docs/conf.py", "")].iter().chain(project)
    {
        files.insert(Path::new("/p").join(name), text);
    }
    let linters = detect(&files, Path::new("/p")).linters;
    let names = linters.iter().map(|it| format!("{}:{}", it.dir.display(), it.name));
    names.collect::<Vec<_>>().join(" ").replace("/p:", "").replace("/p/", "")
}

#[test]
fn a_tool_is_found_by_its_section_or_as_a_development_dependency() {
    for (name, text, expected) in [
        ("pyproject.toml", "[tool.ruff.lint]", "ruff-format ruff"),
        ("pyproject.toml", "[tool]\nmypy.strict = true", "mypy"),
        ("pyproject.toml", "[[tool.mypy.overrides]]", "mypy"),
        ("pyproject.toml", "[tool.black]\nbroken =", "black"),
        ("pyproject.toml", "# [tool.ruff]\n[tool.flake8]\n[tool.isort]\nprofile = 'black'", ""),
        ("pyproject.toml", "[project]\ndependencies = ['black']", ""),
        ("pyproject.toml", "[dependency-groups]\nx = ['mypy>=1', 'flake8-bugbear']", "mypy"),
        ("pyproject.toml", "[tool.poetry.group.x.dependencies]\nblack = '*'", "black"),
        ("setup.cfg", "[metadata]\nx =\n  [mypy]\n[flake8]\r\n", "flake8"),
        ("setup.cfg", "[options.extras_require]\ndev =\n  mypy\n", "mypy"),
        ("tox.ini", "[flake8:local-plugins]", "flake8"),
        ("Pipfile", "[dev-packages]\nflake8 = '*'", "flake8"),
        ("requirements-dev.txt", "black[d]==24.1\nmypy-extensions", "black"),
        ("requirements.txt", "black==1\n    # via generator\nmypy==1\n    # via -r a.in", "mypy"),
        ("docs/requirements.txt", "black", ""),
    ] {
        assert_eq!(detected(&[(name, text)]), expected, "{text}");
    }
    assert_eq!(detected(&[("setup.py", ""), ("requirements/dev.txt", "flake8")]), "flake8");
    assert_eq!(detected(&[("setup.py", ""), ("venv/bin/ruff", "")]), "ruff");
    assert_eq!(detected(&[("mypy.ini", ""), ("venv/bin/ruff", "")]), "mypy");
}

#[test]
fn a_hook_counts_unless_it_has_settings_that_a_plain_run_would_lack() {
    for (hooks, expected) in [
        ("{id: ruff-check, args: [--fix]}", "ruff"),
        ("{id: ruff}, {id: ruff-format}", "ruff-format ruff"),
        ("{id: ruff-format}, {id: mypy}", "ruff-format"),
        ("{id: black}, {id: flake8, args: [--max-line-length=120]}", "black"),
        ("{id: black, files: ^sub/}", ""),
    ] {
        let config = format!("repos: [{{repo: x, hooks: [{hooks}]}}]");
        assert_eq!(detected(&[(".pre-commit-config.yaml", &config)]), expected, "{hooks}");
    }
}

#[test]
fn a_folder_has_one_formatter_at_most() {
    let task = ("Makefile", "style:\n\truff format .\n");
    for (pyproject, other, expected) in [
        ("[tool.ruff]\n[tool.black]", None, "black ruff"),
        ("[tool.ruff]\n[tool.black]", Some(task), "ruff-format ruff"),
        ("[tool.ruff]\n[tool.yapf]", None, "ruff"),
        ("[tool.ruff]\n[tool.mypy]", None, "ruff-format ruff mypy"),
        ("[tool.ruff]", Some(("requirements.txt", "black")), "black ruff"),
        ("[tool.ruff.format]", Some(("requirements.txt", "black")), "ruff-format ruff"),
        ("[tool.black]", Some(("sub/ruff.toml", "")), "black sub:ruff"),
    ] {
        let project: Vec<_> = [("pyproject.toml", pyproject)].into_iter().chain(other).collect();
        assert_eq!(detected(&project), expected, "{project:?}");
    }
}

#[test]
fn a_member_of_a_workspace_is_left_to_the_settings_above_it() {
    let member = ("sub/pyproject.toml", "[dependency-groups]\ndev = ['mypy']");
    assert_eq!(detected(&[("mypy.ini", ""), member]), "mypy");
    let outer = ("ruff.toml", "extend-exclude = ['sub']");
    assert_eq!(detected(&[outer, ("sub/ruff.toml", "")]), "ruff-format ruff");
}

fn output(status: i32, stdout: &str, stderr: &str) -> Output {
    Output { status, stdout: stdout.into(), stderr: stderr.into() }
}

fn saved(text: &str) -> impl Fn(&str) -> Arc<Source> {
    move |path| Arc::new(Source::new(Path::new(path), text.into()))
}

fn marked(problems: &[Problem]) -> Vec<&str> {
    problems.iter().map(|it| &it.source.text[it.range.start..it.range.end]).collect()
}

#[test]
fn nonsense_or_a_failure_without_findings_is_never_a_pass() {
    for (status, stdout) in [(0, "hello\n"), (1, "hello\n"), (1, ""), (1, "[]"), (123, "")] {
        let (output, source) = (output(status, stdout, ""), saved(""));
        assert!(ruff_report::read(&output, &source, false).is_err());
        assert!(ruff_format::read_diff(&output, &source).is_err());
        assert!(black::read(&output, &source).is_err());
        assert!(flake8::read(&output, &source).is_err());
    }
}

#[test]
fn only_the_fixes_that_ruff_would_apply_are_safe() {
    let span = r#""location": {"row": 1, "column": 1}, "end_location": {"row": 1, "column": 2}"#;
    for (applicability, applies_unsafe, expected) in [
        ("safe", false, Some(Safety::Safe)),
        ("unsafe", false, Some(Safety::NeedsReview)),
        ("unsafe", true, Some(Safety::Safe)),
        ("displayonly", true, None),
    ] {
        let report = format!(
            r#"[{{"filename": "a.py", "message": "m", "severity": "warning", {span}, "fix":
                {{"applicability": "{applicability}", "edits": [{{"content": "", {span}}}]}}}}]"#
        );
        let found = ruff_report::read(&output(1, &report, ""), saved("x"), applies_unsafe).unwrap();
        assert_eq!(found[0].severity, Severity::Warning);
        assert_eq!(found[0].fixes.first().map(|it| it.safety), expected);
    }
}

#[test]
fn a_place_in_a_cell_is_found_through_the_escapes_of_the_notebook() {
    let notebook = r#"{"cells": [{"source": "a"},
        {"source": ["import os\n", "print(\"\ud83d\ude00é\", nope)"]}]}"#;
    let report = r#"[{"filename": "n.ipynb", "cell": 2, "message": "m",
        "location": {"row": 2, "column": 13}, "end_location": {"row": 2, "column": 17}}]"#;
    let found = ruff_report::read(&output(1, report, ""), saved(notebook), false).unwrap();
    assert_eq!(marked(&found), ["nope"]);
}

#[test]
fn a_syntax_error_is_placed_in_each_formatters_wordings() {
    let source = saved("x = ('😀😀', 1 2)\n");
    for said in [
        "error: cannot parse: /p/a.py:1:13\n    x = ('😀😀', 1 2)\nParseError: bad input\n",
        "error: cannot format /p/a.py: Cannot parse: 1:13: x = ('😀😀', 1 2)\n",
        "error: cannot format /p/a.py: Cannot parse for target version Python 3.9: 1:13: x\n",
    ] {
        assert_eq!(marked(&black::read(&output(123, "", said), &source).unwrap()), ["2"]);
    }
    let said = "error: Failed to parse a.py:1:14: Expected `,`, found int\n";
    assert_eq!(marked(&ruff_format::read_diff(&output(2, "", said), &source).unwrap()), ["2"]);
    let config = "ruff failed\n  Cause: Failed to parse /p/ruff.toml\n";
    assert!(ruff_format::read_diff(&output(2, "", config), &source).is_err());
}

#[test]
fn a_file_whose_lines_end_in_a_lone_cr_is_still_reported() {
    let diff = "--- a.py\n+++ a.py\n@@ -1,2 +1,2 @@\n-x=1\r-y=2\r+x = 1\r+y = 2\r\n";
    let found = ruff_format::read_diff(&output(1, diff, ""), saved("x=1\ry=2\r")).unwrap();
    assert_eq!(found.iter().map(|it| &*it.source.path).collect::<Vec<_>>(), [Path::new("a.py")]);
}

#[test]
fn flake8s_columns_are_in_the_unit_of_each_plugin() {
    let report = "./a.py:1:19: F821 undefined name 'missing'\n\
                  ./a.py:1:20: E231 missing whitespace after ','\n\
                  ./a.py:1:19: EM101 of a plugin that reads the tree\n3\n";
    let found = flake8::read(&output(1, report, ""), saved("print('😀😀', missing,1)")).unwrap();
    assert_eq!(marked(&found), ["missing", ",", "missing"]);
}

#[test]
fn mypys_notes_join_the_error_at_their_place() {
    let report = "C:\\a.py:1:5:2:2: error: Bad  [arg-type]\n\
                  C:\\a.py:1:5:2:2: note: First\nC:\\a.py:1:5:2:2: note: Second\n\
                  C:\\a.py:2: note: Alone\nFound 1 error in 1 file (checked 1 source file)\n";
    let source = saved("x = (1,\r\n ) # why\r\n")("a.py");
    let messages = mypy_report::messages(report).into_iter();
    let found: Vec<Problem> = messages.map(|it| it.problem(&source, false)).collect();
    assert_eq!(marked(&found), ["(1,\r\n )", ") # why"]);
    assert_eq!(found[0].help.as_deref(), Some("First\nSecond"));
    assert_eq!((found[0].code.as_deref(), found[1].severity), (Some("arg-type"), Severity::Info));
}
