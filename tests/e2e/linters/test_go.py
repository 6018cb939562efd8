from linting import block, statuses

MODULE = "module example.com/app\n\ngo 1.24\n"
FAULTY = (
    "\ufeffpackage app // 😀\r\n\r\n"
    "func Name(n int) (string, string) {\r\n"
    '\treturn "😀😀", string(n)\r\n'
    "}\r\n\r\n"
    "func Same(n int) {\r\n"
    '\t_ = "😀"; n = n\r\n'
    "}\r\n"
)
UNFORMATTED = "package  app\n"
SELF_ASSIGNED = "package app\n\nfunc F(n int) {\n\tn = n\n}\n"


def found(project, report, linter):
    own = [it for it in report["findings"] if it["linter"] == linter]
    return [(it["path"], it["line"], project.marked(it)) for it in own]


def test_gofmt_and_vet_check_and_fix_only_the_projects_own_files(project):
    foreign = {
        "testdata/broken.go": "package (",
        "testdata/a.go": UNFORMATTED,
        "_old/a.go": UNFORMATTED,
        "sub/vendor/x/a.go": UNFORMATTED,
    }
    project.write(foreign | {"go.mod": MODULE, "a.go": FAULTY, "a_test.go": "package app\n"})
    project.write({"typed/t.go": 'package typed\r\n\r\nvar _ = "😀" + missing\r\n'})
    project.write({"syntax/s.go": 'package syntax\r\n\r\nfunc f() { _ = "😀" ) }\r\n'})
    report = project.lint()
    assert found(project, report, "go-vet") == [
        ("a.go", 4, "string"),
        ("a.go", 8, "n"),
        ("syntax/s.go", 3, ")"),
        ("typed/t.go", 3, "missing"),
    ]
    assert [it[:2] for it in found(project, report, "gofmt")] == [
        ("a.go", 1),
        ("syntax/s.go", 3),
        ("typed/t.go", 1),
    ]

    project.write({"a.go": SELF_ASSIGNED.replace("\n", "\r\n")})
    assert "a.go" not in [it["path"] for it in project.lint("--fix")["findings"]]
    assert project.read("a.go") == "package app\n\nfunc F(n int) {\n}\n"
    assert {name: project.read(name) for name in foreign} == foreign


def test_the_editor_gets_vets_fix_and_gofmts_text(project, editor):
    project.write({"go.mod": MODULE, "a.go": FAULTY})
    editor.open("a.go")
    diagnostics = {it["code"]: it for it in editor.diagnostics("a.go", "go-vet")}
    assert editor.marked("a.go", diagnostics["stringintconv"]) == "string"
    assert '\t_ = "😀"; \r\n}' in editor.fixed("a.go", diagnostics["assign"])
    editor.change("a.go", 'package app\n\nvar _ = "😀"+"a"\n')
    assert editor.diagnostics("a.go", "gofmt")[0]["code"] == "unformatted"
    assert editor.formatted("a.go") == 'package app\n\nvar _ = "😀" + "a"\n'


def test_golangci_lint_serves_each_module_without_caps_doubles_or_writes(project, editor):
    config = """version: "2"
linters: {default: none, enable: [govet, misspell]}
issues: {fix: true}
run: {issues-exit-code: 0}
output:
  path-prefix: elsewhere
  formats: {json: {path: report.json}, html: {path: report.html}, text: {path: stdout}}
"""
    many = "package app\n\n" + "// 😀 recieve langauge\r\n" * 30
    project.write({".golangci.yml": config, "go.work": "go 1.24\n\nuse ./api\n"})
    project.write({"api/go.mod": MODULE, "api/a.go": FAULTY, "api/many.go": many})
    # go.work leaves this module out, and a shared cache would give its twin's paths.
    for twin in ("one", "two"):
        project.write({f"{twin}/go.mod": MODULE, f"{twin}/a.go": SELF_ASSIGNED})
    report = project.lint()
    marks = found(project, report, "golangci-lint")
    assert [it for it in marks if it[0] != "api/many.go"] == [
        ("api/a.go", 4, "string"),
        ("api/a.go", 8, "n"),
        ("one/a.go", 4, "n"),
        ("two/a.go", 4, "n"),
    ]
    assert [it[2] for it in marks if it[0] == "api/many.go"] == ["recieve", "langauge"] * 30
    assert {it["status"] for it in report["linters"] if it["name"] == "go-vet"} == {"skipped"}

    editor.open("api/a.go")
    diagnostics = editor.diagnostics("api/a.go", "golangci-lint")
    assign = next(it for it in diagnostics if it["message"].startswith("assign"))
    assert '\t_ = "😀"; \r\n}' in editor.fixed("api/a.go", assign)
    editor.close()

    project.lint("--fix", "--package", "one")
    assert "n = n" not in project.read("one/a.go")
    assert project.read("two/a.go") == SELF_ASSIGNED
    assert not list(project.root.rglob("report.*"))


def test_a_set_up_that_cannot_work_is_never_a_pass(project):
    project.write({"go.mod": MODULE, "a.go": SELF_ASSIGNED, ".golangci.yml": "linters: {}\n"})
    report = project.lint()
    assert "golangci-lint migrate" in block(report, "golangci-lint")["message"]
    assert statuses(report)["go-vet"] == "findings"

    project.write({".golangci.yml": 'version: "2"\nlinters: {enable: [no-such-linter]}\n'})
    assert "no-such-linter" in block(project.lint(), "golangci-lint")["output"]
    (project.root / ".golangci.yml").unlink()

    project.env |= {"GOTOOLCHAIN": "auto", "GOFLAGS": "-mod=mod"}
    project.write({"go.mod": MODULE.replace("1.24", "1.99")})
    assert "needs a newer Go" in block(project.lint(), "go-vet")["message"]

    # With -mod=mod, Go would add the `require` line.
    project.write({"go.mod": MODULE + "\nreplace example.com/lib => ./_lib\n"})
    project.write({"_lib/go.mod": MODULE.replace("app", "lib"), "_lib/l.go": "package lib\n"})
    project.write({"a.go": 'package app\n\nimport _ "example.com/lib"\n'})
    assert "replaced but not required" in project.lint()["findings"][0]["message"]
