"""`optimize` with the real audit tools. Each reads a database made here, or asks a mock on loopback."""

import gzip
import json
import os
import shutil
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

MANIFEST = '{\n"name": "app",\n"dependencies": {"left-lib": "^1.0.0", "fine": "^1.0.0"}\n}\n'
PACKAGES = {
    "": json.loads(MANIFEST),
    "node_modules/fine": {"version": "1.0.0"},
    "node_modules/left-lib": {"version": "1.0.0"},
}
NPM = {
    "package.json": MANIFEST,
    "package-lock.json": json.dumps({"lockfileVersion": 3, "packages": PACKAGES}, indent=2),
}
PNPM_LOCK = """lockfileVersion: '9.0'
importers:
  .:
    dependencies:
      left-lib:
        specifier: ^1.0.0
        version: 1.0.0
packages:
  left-lib@1.0.0:
    resolution: {integrity: sha512-AA==}
snapshots:
  left-lib@1.0.0: {}
"""
CARGO_LOCK = """version = 3

[[package]]
name = "left-lib"
version = "1.0.0"
source = "registry+https://github.com/rust-lang/crates.io-index"
"""
FLAW = {
    "id": 1,
    "url": "https://advisories.invalid/GHSA-test-0001",
    "title": "Leaks",
    "severity": "high",
    "vulnerable_versions": "<1.2.0",
}


def osv_entry(ecosystem, name):
    ranges = [{"type": "ECOSYSTEM", "events": [{"introduced": "0"}, {"fixed": "1.2.0"}]}]
    return {
        "schema_version": "1.6.0",
        "id": "TEST-1",
        "modified": "2024-01-01T00:00:00Z",
        "summary": "Leaks",
        "database_specific": {"severity": "HIGH"},
        "affected": [{"package": {"ecosystem": ecosystem, "name": name}, "ranges": ranges}],
    }


class Service(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        body = gzip.decompress(body) if self.headers["Content-Encoding"] == "gzip" else body
        self.server.asked.append(body.decode())
        if self.path.endswith("/bulk"):
            self.answer({"left-lib": [FLAW]})
        elif self.path == "/osv":
            self.answer({"vulns": [osv_entry("PyPI", "left-lib")]} if b"left-lib" in body else {})
        else:
            found = {"module_name": "left-lib", "findings": [{"version": "1.0.0", "paths": []}]}
            counts = dict.fromkeys(["info", "low", "moderate", "critical"], 0) | {"high": 1}
            self.answer(
                {"advisories": {"1": FLAW | found}, "metadata": {"vulnerabilities": counts}}
            )

    def do_GET(self):
        versions = {it: {"name": "left-lib", "version": it} for it in ("1.0.0", "1.2.0")}
        self.answer({"name": "left-lib", "versions": versions, "dist-tags": {"latest": "1.2.0"}})

    def answer(self, value):
        body = json.dumps(value).encode()
        self.send_response(self.server.status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def service(project):
    """The only service that the tools know of."""
    server = HTTPServer(("127.0.0.1", 0), Service)
    server.asked, server.status = [], 200
    threading.Thread(target=server.serve_forever, daemon=True).start()
    address = f"http://127.0.0.1:{server.server_port}"
    for name in list(project.env):
        if name.lower().startswith("npm_config_") or name.lower().endswith("_proxy"):
            del project.env[name]
    del project.env["FOREWARN_OFFLINE"]
    project.env |= {
        "npm_config_registry": address,
        "PIP_AUDIT_VULNERABILITY_SERVICE": "osv",
        "PIP_AUDIT_OSV_URL": f"{address}/osv",
    }
    yield server
    server.shutdown()
    server.server_close()


def install(project, *names):
    """Leaves nothing on PATH but git, Node.js and these tools."""
    folder = project.root.parent / "bin"
    folder.mkdir()
    for name in ("git", "node", *names):
        (folder / name).symlink_to(shutil.which(name, path=os.environ["AUDIT_PATH"]))
    project.env["PATH"] = str(folder)


def audit(project, *args):
    """The findings, each with the text of its line, and what became of each list."""
    before = project.contents()
    done = project.run("optimize", "--format", "json", *args)
    assert done.stdout, done.stderr
    assert {k: v for k, v in project.contents().items() if ".forewarn" not in k.parts} == {
        k: v for k, v in before.items() if ".forewarn" not in k.parts
    }
    report = json.loads(done.stdout)
    found = [it for it in report["findings"] if it["rule"] == "vulnerable-dependency"]
    for it in found:
        it["text"] = project.read(it["path"]).splitlines()[it["line"] - 1].strip()
    return found, {it["path"]: it for it in report["advisories"]}


def test_osv_scanner_reads_a_local_database(project, tmp_path):
    install(project, "osv-scanner")
    for ecosystem in ("npm", "PyPI", "crates.io"):
        folder = tmp_path / "db" / "osv-scanner" / ecosystem
        folder.mkdir(parents=True)
        with zipfile.ZipFile(folder / "all.zip", "w") as archive:
            archive.writestr("TEST-1.json", json.dumps(osv_entry(ecosystem, "left-lib")))
    project.env["OSV_SCANNER_LOCAL_DB_CACHE_DIRECTORY"] = str(tmp_path / "db")
    project.write(NPM)
    project.write(
        {
            "api/requirements/prod.txt": "fine==1.0.0\nLeft_Lib==1.0.0\n",
            "api/requirements.txt": "left-lib==1.2.0\n",
            "broken/package-lock.json": "{",
            "Cargo.lock": CARGO_LOCK,
            "go.mod": "module app\n",
            "Gemfile": 'gem "rack"\n',
        }
    )
    found, lists = audit(project)
    assert {it["path"]: it["text"] for it in found} == {
        "package-lock.json": '"node_modules/left-lib": {',
        "api/requirements/prod.txt": "Left_Lib==1.0.0",
        "Cargo.lock": 'name = "left-lib"',
    }
    assert all("TEST-1 (high, fixed in 1.2.0): Leaks" in it["label"] for it in found)
    assert lists["api/requirements.txt"]["status"] == "checked"
    assert "`osv-scanner` failed" in lists["broken/package-lock.json"]["reason"]
    assert "no local database" in lists["go.mod"]["reason"]
    assert "no lock file" in lists["Gemfile"]["reason"]


@pytest.mark.parametrize(
    ("tool", "files", "line"),
    [
        ("npm", NPM, '"node_modules/left-lib": {'),
        ("pnpm", {"package.json": MANIFEST, "pnpm-lock.yaml": PNPM_LOCK}, "left-lib@1.0.0:"),
        ("pip-audit", {"requirements.txt": "fine==1.0.0\nleft-lib==1.0.0\n"}, "left-lib==1.0.0"),
    ],
)
def test_a_tool_asks_its_service_and_a_failure_is_no_clean_bill(
    project, service, tool, files, line
):
    install(project, tool)
    project.write(files)
    [finding], lists = audit(project)
    assert (finding["message"], finding["text"]) == ("`left-lib` 1.0.0 has an advisory", line)
    assert "Leaks" in finding["label"]
    assert [it["status"] for it in lists.values()] == ["checked"]
    service.status = 403
    found, lists = audit(project)
    assert found == []
    assert [it["status"] for it in lists.values()] == ["not-checked"]
    assert "not checked" in project.run("optimize").stdout.lower()


@pytest.mark.parametrize(
    ("env", "args", "reason"),
    [
        ({"FOREWARN_OFFLINE": "1"}, [], "FOREWARN_OFFLINE"),
        ({"npm_config_offline": "true"}, [], "`offline`"),
        ({}, ["--depth", "quick"], "quick"),
    ],
)
def test_nothing_is_sent_when_that_is_switched_off(project, service, env, args, reason):
    install(project, "npm")
    project.write(NPM)
    project.env |= env
    found, lists = audit(project, *args)
    assert (found, service.asked) == ([], [])
    assert reason in lists["package-lock.json"]["reason"]


def test_cargo_audit_reads_its_configured_database(project, service, tmp_path):
    install(project, "cargo-audit")
    entry = tmp_path / "db" / "crates" / "left-lib" / "RUSTSEC-2020-0001.md"
    entry.parent.mkdir(parents=True)
    entry.write_text(
        '```toml\n[advisory]\nid = "RUSTSEC-2020-0001"\npackage = "left-lib"\ndate = "2020-01-01"\n'
        '[versions]\npatched = [">= 1.2.0"]\n```\n\n# Leaks\n\nIt leaks.\n'
    )
    config = f'[database]\npath = "{tmp_path}/db"\nfetch = false\nstale = true\n[yanked]\nenabled = false\n'
    project.write({"Cargo.lock": CARGO_LOCK, ".cargo/audit.toml": config})
    [finding], _ = audit(project)
    assert finding["text"] == 'name = "left-lib"'
    assert "RUSTSEC-2020-0001 (fixed in >=1.2.0): Leaks" in finding["label"]


def test_a_missing_tool_is_named(project):
    install(project)
    project.write(NPM)
    assert "install `osv-scanner` or `npm`" in audit(project)[1]["package-lock.json"]["reason"]
