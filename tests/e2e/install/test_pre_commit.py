from using import DROP, WITH_FOREWARN, commit, git, run


def test_the_hook_judges_the_staged_migrations_once(repository, shop):
    def hook(status, *options):
        command = ["pre-commit", "try-repo", repository, "forewarn", *options]
        return run(*command, cwd=shop, env=WITH_FOREWARN, status=status)

    (shop / "migrations/0005_drop.up.sql").write_text(DROP)
    for number in range(40):
        (shop / f"src/module{number}.py").write_text("")
    (shop / "src/report.sql").write_text("SELEC 1;\n")
    git(shop, "add", "src")
    assert "Nothing was judged" in hook(0)

    # Only the history tells that the column exists.
    (shop / "migrations/0006_again.up.sql").write_text("ALTER TABLE orders ADD COLUMN id int;\n")
    git(shop, "add", "migrations/0006_again.up.sql")
    said = hook(1)
    assert said.count("1 of 6") == 1
    assert "already" in said and "drop-column" not in said and "report.sql" not in said

    # An old migration's fault does not hold up a commit of other files.
    commit(shop)
    (shop / "src/module0.py").write_text("x = 1\n")
    git(shop, "add", "src")
    assert "Nothing was judged" in hook(0)

    git(shop, "switch", "-c", "feature")
    (shop / "migrations/0007_a.up.sql").write_text("ALTER TABLE users DROP COLUMN email;\n")
    (shop / "migrations/0008_b.up.sql").write_text("ALTER TABLE users ADD COLUMN memo text;\n")
    commit(shop)
    assert "2 of 8" in hook(1, "--all-files")
