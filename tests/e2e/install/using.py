"""What a user does with an installed Forewarn, on a machine that has no other."""

import json
import os
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
HERE = Path(__file__).resolve().parent
FOREWARN = Path(os.environ["FOREWARN"])
BARE_PATH = os.pathsep.join(
    it for it in os.environ["PATH"].split(os.pathsep) if not Path(it, "forewarn").exists()
)
WITH_FOREWARN = {"PATH": f"{FOREWARN.parent}{os.pathsep}{BARE_PATH}"}
DROP = "ALTER TABLE orders DROP COLUMN status;\n"


def run(
    *command: str | Path,
    cwd: Path,
    status: int = 0,
    env: Mapping[str, str] | None = None,
    stdin: str = "",
) -> str:
    """Gives both output streams, once the command has ended with `status`."""
    done = subprocess.run(
        command,
        cwd=cwd,
        env={**os.environ, "PATH": BARE_PATH, **(env or {})},
        input=stdin,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=3600,
        check=False,
    )
    assert done.returncode == status, f"{command} gave {done.returncode}:\n{done.stdout}"
    return done.stdout


def git(folder: Path, *arguments: str | Path) -> str:
    person = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    return run("git", *person, *arguments, cwd=folder)


def commit(folder: Path) -> None:
    if not (folder / ".git").exists():
        git(folder, "init", "-b", "main")
    git(folder, "add", "-A")
    git(folder, "commit", "-m", "step")


def check_the_example(program: Path, shop: Path) -> None:
    report = run(program, "check", "--fail-on=warning", "--format=json", cwd=shop, status=1)
    assert "table-rewrite" in [it["rule"] for it in json.loads(report)["findings"]]
    assert "no file or folder `a b`" in run(program, "check", "a b", cwd=shop, status=2)


def check_init(program: Path, shop: Path, path: str = BARE_PATH) -> None:
    """What `init` writes must start from an agent's PATH, which is not the one that `init` had."""
    own = {"PATH": f"{program.parent}{os.pathsep}{BARE_PATH}"}
    run(program, "init", "--yes", "claude-code", "codex", "cursor", "opencode", cwd=shop, env=own)
    agent = {"PATH": path, "CLAUDE_PROJECT_DIR": str(shop)}
    migration = {"file_path": str(shop / "migrations/0005_drop.up.sql"), "content": DROP}
    hooks = [
        (".claude/settings.json", "PreToolUse", shop / "src"),
        (".codex/hooks.json", "PreToolUse", shop / "src"),
        (".cursor/hooks.json", "preToolUse", shop),
    ]
    for file, event, cwd in hooks:
        entry = json.loads((shop / file).read_text())["hooks"][event][0]
        command = entry.get("hooks", [entry])[0]["command"]
        call = {"hook_event_name": event, "session_id": file, "conversation_id": file}
        call |= {"cwd": str(cwd), "tool_name": "Write"}
        payload = json.dumps({**call, "tool_input": migration})
        answer = run("sh", "-c", command, cwd=cwd, env=agent, stdin=payload)
        assert "deny" in answer and "safe-migrations" in answer, (command, answer)

    shutil.copy(shop / ".opencode/plugins/forewarn.js", shop / ".opencode/plugins/copy.mjs")
    refusal = run("node", HERE / "opencode.mjs", json.dumps(migration), cwd=shop, env=agent)
    assert "safe-migrations" in refusal

    server = json.loads((shop / ".mcp.json").read_text())["mcpServers"]["forewarn"]
    assert "Model Context" in run(server["command"], *server["args"], "-h", cwd=shop, env=agent)
    assert "not on PATH, where the hooks" not in run(program, "doctor", cwd=shop, env=agent)
    run(FOREWARN, "init", "--undo", "--yes", cwd=shop)
    assert not any((shop / it).exists() for it in [".claude", ".codex", ".cursor", ".mcp.json"])


def check_wheel(folder: Path, shop: Path) -> None:
    (wheel,) = folder.glob("forewarn-*-py3-none-*.whl")
    run("python3", "-m", "venv", ".venv", cwd=shop)
    run(shop / ".venv/bin/pip", "install", "--no-index", wheel, cwd=shop)
    check_the_example(shop / ".venv/bin/forewarn", shop)
    check_init(shop / ".venv/bin/forewarn", shop)
