import json
import os
import shutil
from pathlib import Path

import pytest
from linting import Project, statuses

TOOLS = Path(os.environ["JAVASCRIPT_TOOLS"])
# JavaScript takes U+2028 for a line end, and editors do not.
START = "\ufeff/* 😀\u2028 */\r\n\t/* 😀😀 */ "
FAULTY = START + "let kept = missing;\r\nexport default kept;\r\n"
RULES = {"no-undef": 2, "prefer-const": 1}
FLAT = f"globalThis.console.log('hi'); export default [{{rules: {RULES}}}];\n"
ESLINTRC = {"parserOptions": {"ecmaVersion": 2022, "sourceType": "module"}, "rules": RULES}


def install(project, versions):
    """Links the packages one by one, so that a test can add its own."""
    modules = project.root / "node_modules"
    modules.mkdir()
    for package in (TOOLS / versions / "node_modules").iterdir():
        (modules / package.name).symlink_to(package)
    project.write({".gitignore": "node_modules\n"})


def found(project, report):
    return {(it["path"], it["rule"], project.marked(it)) for it in report["findings"]}


def places(report):
    return {(it["name"], it["dir"]): it["status"] for it in report["linters"]}


@pytest.mark.parametrize(
    ("versions", "config"),
    [
        ("old", {".eslintrc.json": json.dumps(ESLINTRC)}),
        ("middle", {"package.json": json.dumps({"eslintConfig": ESLINTRC})}),
        ("new", {"eslint.config.mjs": FLAT}),
    ],
)
def test_eslint_marks_and_fixes_with_each_kind_of_config(project, versions, config):
    install(project, versions)
    project.write(config | {"a.js": FAULTY, "bad.js": START + "a b\r\n", ".eslintcache": "mine"})
    report = project.lint()
    assert found(project, report) == {
        ("a.js", "no-undef", "missing"),
        ("a.js", "prefer-const", "kept"),
        ("bad.js", "eslint", "b"),
    }
    const = next(it for it in report["findings"] if it["rule"] == "prefer-const")
    assert (const["severity"], const["url"].rsplit("/")[-1]) == ("warning", "prefer-const")
    project.lint("--fix")
    assert project.read("a.js") == FAULTY.replace("let", "const")


def test_an_eslintrc_covers_the_scripts_extensions_and_leaves_other_runs_their_folders(project):
    install(project, "old")
    script = {"scripts": {"lint": "eslint --ext .js,.jsx src"}}
    project.write({".eslintrc": json.dumps(ESLINTRC), "package.json": json.dumps(script)})
    project.write({".gitignore": "node_modules\ndist\n", "dist/a.js": FAULTY, "src/a.jsx": FAULTY})
    project.write({"src/.eslintrc": '{"rules": {"no-undef": 0}}', "[web]/a.js": FAULTY})
    project.write({"[web]/eslint.config.mjs": "export default [];\n"})
    report = project.lint("--fix")
    assert places(report) == {("eslint", "."): "passed", ("eslint", "[web]"): "passed"}
    fixed = [it for it in ("dist/a.js", "src/a.jsx", "[web]/a.js") if project.read(it) != FAULTY]
    assert fixed == ["src/a.jsx"]


def test_a_hoisted_eslint_serves_the_members_that_want_its_version(tmp_path):
    project = Project(tmp_path / "plain")
    install(project, "old")
    config = ESLINTRC | {"overrides": [{"files": "*.es6"}]}
    config["parserOptions"] = config["parserOptions"] | {"ecmaFeatures": {"jsx": True}}
    for name, version in {"a": "^8", "b": "^7"}.items():
        manifest = {"eslintConfig": config, "devDependencies": {"eslint": version}}
        project.write({f"{name}/package.json": json.dumps(manifest)})
    project.write({"a/a.jsx": FAULTY, "a/a.es6": FAULTY, "a/a.ts": "let a: number;"})
    report = project.lint()
    assert places(report) == {("eslint", "a"): "findings", ("eslint", "b"): "unavailable"}
    assert {it["path"] for it in report["findings"]} == {"a/a.jsx", "a/a.es6"}


@pytest.mark.parametrize("versions", ["old", "new"])
def test_prettier_keeps_to_the_ignore_files_of_a_monorepo(project, versions):
    install(project, versions)
    project.write({".prettierrc": "endOfLine: crlf\r\n", ".prettierignore": "web/out\n*.json\n"})
    project.write({"a.js": '// 😀\r\nf("😀😀",   b);\r\n', "bad.ts": START + "a = );\r\n"})
    project.write({"web/package.json": '{ "devDependencies": { "prettier": "*" } }\r\n'})
    project.write({"web/a.css": "a{}", "web/out/a.css": "a{}", "notes.xyz": "a  b"})
    report = project.lint()
    assert found(project, report) == {
        ("a.js", "unformatted", "  "),
        ("bad.ts", "prettier", ")"),
        ("web/a.css", "unformatted", "{}"),
    }
    assert [it["path"] for it in project.lint("--fix")["findings"]] == ["bad.ts"]
    assert project.read("a.js") == '// 😀\r\nf("😀😀", b);\r\n'
    assert project.read("web/out/a.css") == "a{}"


@pytest.mark.parametrize("versions", ["old", "new"])
def test_tsc_follows_references_that_are_not_built_and_writes_nothing(project, versions):
    install(project, versions)
    (project.root / "node_modules/lib").symlink_to("../lib")
    options = '"compilerOptions": {"composite": true, "outDir": "dist", "listFiles": true,},'
    project.write(
        {
            "tsconfig.json": '{"files": [], "references": [{"path": "./tsconfig.app.json"}]}',
            "tsconfig.app.json": '{"include": ["src"], "references": [{"path": "lib"}]}',
            "src/a.ts": START + 'import { f } from "lib"; f({\r\n  a: "😀",\r\n});\r\n',
            "lib/package.json": '{"name": "lib", "types": "dist/index.d.ts"}',
            "lib/tsconfig.json": f"// A comment\n{{{options}}}",
            "lib/index.ts": START + "export function f(a: string) { return a.missing; }\r\n",
        }
    )
    assert found(project, project.lint()) == {
        ("src/a.ts", "TS2345", '{\r\n  a: "😀",\r\n}'),
        ("lib/index.ts", "TS2339", "missing"),
    }


def test_a_broken_config_is_a_crash_and_one_of_another_version_is_unavailable(project):
    install(project, "new")
    project.write({"a.ts": "", ".prettierrc": "{", "eslint.config.mjs": "throw Error('oops')"})
    project.write({"tsconfig.json": '{"compilerOptions": {"strikt": true}}'})
    project.write({"old/.eslintrc": "{}", "old/package.json": '{"scripts": {"a": "eslint ."}}'})
    assert set(places(project.lint()).values()) == {"crashed"}
    (project.root / "eslint.config.mjs").unlink()
    project.write({"old/a.js": ""})
    assert statuses(project.lint())["eslint"] == "unavailable"


def test_global_copies_do_not_judge_a_project_that_is_not_installed(project):
    project.env["PATH"] = f"{TOOLS}/new/node_modules/.bin:{Path(shutil.which('node')).parent}"
    wanted = {"prettier": "^2", "@scope/rules": "1", "react": "19"}
    project.write({"package.json": json.dumps({"devDependencies": wanted}), "pnpm-lock.yaml": ""})
    project.write({"eslint.config.mjs": "export { default } from '@scope/rules/all';\n"})
    project.write({"tsconfig.json": "{}", "a.ts": "export { useState } from 'react';\n"})
    report = project.lint()
    assert statuses(report) == dict.fromkeys(["prettier", "eslint", "tsc"], "unavailable")
    assert all("`pnpm install`" in it["message"] for it in report["linters"])


def test_an_editor_gets_ranges_a_quick_fix_and_formatting(project, editor):
    install(project, "new")
    project.write({"eslint.config.mjs": FLAT, ".prettierrc": "endOfLine: crlf\n", "a.js": ""})
    project.write({"tsconfig.json": "{}", "b.ts": START + "missing;\r\n"})
    text = FAULTY.removeprefix("\ufeff")
    editor.open("a.js", text)
    by_code = {it["code"]: it for it in editor.diagnostics("a.js", "eslint")}
    assert editor.marked("a.js", by_code["no-undef"]) == "missing"
    assert editor.fixed("a.js", by_code["prefer-const"]) == text.replace("let", "const")
    editor.change("a.js", "f( '😀' )\r\n")
    assert editor.formatted("a.js") == 'f("😀");\r\n'
    editor.open("b.ts")
    editor.save("b.ts")
    assert editor.marked("b.ts", editor.diagnostics("b.ts", "tsc")[0]) == "missing"
