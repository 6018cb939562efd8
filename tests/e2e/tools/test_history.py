"""The real tools stumble where a history finding says so, and no longer once it is fixed."""

import json
import os
import sqlite3
import subprocess
from contextlib import closing


def run(project, *command):
    return subprocess.run(command, cwd=project, capture_output=True, encoding="utf-8", check=False)


def git(project, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    assert run(project, "git", *identity, *arguments).returncode == 0


def merge_and_branch(project):
    git(project, "init", "-b", "main")
    git(project, "add", "-A")
    git(project, "commit", "-m", "start")
    git(project, "checkout", "-b", "work")


def rules(project, *flags):
    flags = ["--dialect", "sqlite", "--format", "json", *flags]
    report = json.loads(run(project, os.environ["FOREWARN"], "check", *flags).stdout)
    return sorted(finding["rule"] for finding in report["findings"])


def write(project, name, text):
    (project / name).parent.mkdir(parents=True, exist_ok=True)
    (project / name).write_text(text)


def has_table(project, name):
    with closing(sqlite3.connect(project / "app.db")) as database:
        return bool(
            database.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [name]).fetchall()
        )


def test_atlas_takes_a_refreshed_sum_and_a_renumbered_file(tmp_path):
    apply = ["atlas", "migrate", "apply", "--url", "sqlite://app.db"]
    write(tmp_path, "migrations/20250101000000_a.sql", "CREATE TABLE a (id integer);")
    write(tmp_path, "migrations/20250301000000_c.sql", "CREATE TABLE c (id integer);")
    run(tmp_path, "atlas", "migrate", "hash")
    assert run(tmp_path, *apply).returncode == 0
    merge_and_branch(tmp_path)

    write(tmp_path, "migrations/20250201000000_b.sql", "CREATE TABLE b (id integer);")
    assert rules(tmp_path) == ["out-of-order", "stale-checksum"]
    assert "checksum" in run(tmp_path, *apply).stderr
    assert rules(tmp_path, "--fix") == ["out-of-order"]
    assert "out of order" in run(tmp_path, *apply).stderr
    assert rules(tmp_path, "--fix-all") == []
    assert run(tmp_path, *apply).returncode == 0
    assert has_table(tmp_path, "b")


def test_drizzle_runs_what_its_mended_journal_lists(tmp_path):
    (tmp_path / "node_modules").symlink_to(os.environ["NODE_MODULES"])
    config = {"dialect": "sqlite", "dbCredentials": {"url": "app.db"}}
    write(tmp_path, "drizzle.config.ts", f"export default {json.dumps(config)};")

    def migrate(*times):
        entries = [
            {"idx": at, "version": "6", "when": when, "tag": f"000{at}_t", "breakpoints": True}
            for at, when in enumerate(times)
        ]
        if entries:
            journal = {"version": "7", "dialect": "sqlite", "entries": entries}
            write(tmp_path, "drizzle/meta/_journal.json", json.dumps(journal))
        assert run(tmp_path, "node_modules/.bin/drizzle-kit", "migrate").returncode == 0

    for number in range(3):
        write(tmp_path, f"drizzle/000{number}_t.sql", f"CREATE TABLE t{number} (id integer);")
    migrate(2000)
    migrate(2000, 1000)
    assert not has_table(tmp_path, "t1")
    assert rules(tmp_path) == ["out-of-order", "skipped-file"]
    assert rules(tmp_path, "--fix-all") == []
    migrate()
    assert has_table(tmp_path, "t1") and has_table(tmp_path, "t2")


def test_dbmate_takes_a_renumbered_duplicate(tmp_path):
    migrate = [os.environ["DBMATE"], "--url", "sqlite:app.db", "--no-dump-schema", "migrate"]
    text = "-- migrate:up\nCREATE TABLE {0} (id integer);\n-- migrate:down\nDROP TABLE {0};\n"
    write(tmp_path, "db/migrations/001_a.sql", text.format("a"))
    run(tmp_path, *migrate)
    merge_and_branch(tmp_path)

    write(tmp_path, "db/migrations/001_b.sql", text.format("b"))
    assert rules(tmp_path) == ["duplicate-version"]
    run(tmp_path, *migrate)
    assert not has_table(tmp_path, "b")
    assert rules(tmp_path, "--fix-all") == []
    assert run(tmp_path, *migrate).returncode == 0
    assert has_table(tmp_path, "b")
