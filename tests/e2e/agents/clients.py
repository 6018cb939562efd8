"""The real clients, each with the scripted model. A test speaks for the model, one call at a time."""

import json
import os
import queue
import shutil
import signal
import socket
import subprocess
import time
from abc import ABC, abstractmethod
from dataclasses import replace
from pathlib import Path
from typing import Self

from model import Model, Turn, news
from workplace import PATIENCE, Json, Workplace


class Client(ABC):
    # As `init` and `hook` name it.
    name: str

    def __init__(self, workplace: Workplace) -> None:
        reachable = [name for _, name in socket.if_nameindex() if is_up(name)]
        assert reachable == ["lo"], "a client runs only where `run` puts it, with loopback alone"
        self.workplace, self.model = workplace, Model()
        self.env = workplace.env | {"PWD": str(workplace.root)}
        self.log = workplace.home / "client.log"
        self.process: subprocess.Popen[bytes] | None = None

    @abstractmethod
    def command(self, prompt: str) -> list[str]:
        """Also writes the settings that point the client at the model."""

    @abstractmethod
    def running(self, command: str) -> Turn: ...

    @abstractmethod
    def write(self, name: str, text: str) -> str: ...

    @abstractmethod
    def edit(self, name: str, old_line: str, new_line: str) -> str: ...

    @abstractmethod
    def load(self, skill: str) -> str: ...

    def start(self, prompt: str) -> str:
        with self.log.open("wb") as log:
            self.process = subprocess.Popen(
                self.command(prompt),
                cwd=self.workplace.root,
                env=self.env,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        return self.listen()

    def say(self, turn: Turn) -> str:
        """Returns what the model is told next."""
        self.reply.put(turn)
        return self.listen()

    def shell(self, command: str) -> str:
        return self.say(self.running(command))

    def compact(self) -> None:
        """Runs a command in a turn that is said to fill the model's context."""
        self.say(replace(self.running("true"), tokens=999_999))

    def finish(self) -> None:
        assert self.process
        self.reply.put(Turn())
        assert self.process.wait(PATIENCE) == 0, self.log.read_text()

    def listen(self) -> str:
        assert self.process
        deadline = time.monotonic() + PATIENCE
        while self.process.poll() is None and time.monotonic() < deadline:
            try:
                request, reply = self.model.requests.get(timeout=0.2)
            except queue.Empty:
                continue
            self.request: Json = request
            self.reply: queue.Queue[Turn] = reply
            return news(request)
        raise AssertionError(f"the model was not called:\n{self.log.read_text()}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self.process and self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
        self.model.shutdown()
        self.model.server_close()


def is_up(interface: str) -> bool:
    """A new namespace may list tunnels, which are down."""
    command = ["ip", "link", "show", "up", "dev", interface]
    return bool(subprocess.run(command, capture_output=True, check=True).stdout.strip())


class Opencode(Client):
    name = "opencode"

    def command(self, prompt: str) -> list[str]:
        installed = Path(os.environ["OPENCODE_PACKAGES"])
        settings = self.workplace.home / ".config/opencode"
        # Without these, it tries to install its plugin library into each folder.
        for folder in settings, self.workplace.root / ".opencode":
            (folder / "node_modules").mkdir(parents=True, exist_ok=True)
            shutil.copy(installed / "package-lock.json", folder)
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": self.model.url, "apiKey": "none"},
            "models": {"model": {"limit": {"context": 100_000, "output": 1000}}},
        }
        config = {
            "model": "scripted/model",
            "enabled_providers": ["scripted"],
            "provider": {"scripted": provider},
            "share": "disabled",
            "snapshot": False,
        }
        (settings / "opencode.json").write_text(json.dumps(config))
        for switch in "MODELS_FETCH", "AUTOUPDATE", "DEFAULT_PLUGINS", "LSP_DOWNLOAD":
            self.env[f"OPENCODE_DISABLE_{switch}"] = "1"
        return [os.environ["OPENCODE"], "run", "--title", "test", prompt]

    def running(self, command: str) -> Turn:
        return Turn("bash", {"command": command, "description": "a step"})

    def write(self, name: str, text: str) -> str:
        path = str(self.workplace.root / name)
        return self.say(Turn("write", {"filePath": path, "content": text}))

    def edit(self, name: str, old_line: str, new_line: str) -> str:
        edit = {"filePath": name, "oldString": old_line, "newString": new_line}
        return self.say(Turn("edit", edit))

    def load(self, skill: str) -> str:
        return self.say(Turn("skill", {"name": skill}))

    def delegate(self, agent: str) -> str:
        """The model speaks for the sub-agent from here until its last words."""
        return self.say(Turn("task", {"subagent_type": agent, "description": "x", "prompt": "go"}))


class Opencode2(Opencode):
    def command(self, prompt: str) -> list[str]:
        _, *arguments = super().command(prompt)
        # Or it leaves a server running.
        return [os.environ["OPENCODE_2"], *arguments, "--standalone"]

    def running(self, command: str) -> Turn:
        return Turn("shell", {"command": command})

    def write(self, name: str, text: str) -> str:
        return self.say(Turn("write", {"path": name, "content": text}))

    def edit(self, name: str, old_line: str, new_line: str) -> str:
        return self.say(Turn("edit", {"path": name, "oldString": old_line, "newString": new_line}))

    def load(self, skill: str) -> str:
        return self.say(Turn("skill", {"id": skill}))

    def compact(self) -> None:
        super().compact()
        # It asks for the summary with the tools on offer, and wants its first heading back.
        self.say(Turn(words=next(it for it in news(self.request).splitlines() if it[:3] == "## ")))

    def delegate(self, agent: str) -> str:
        return self.say(Turn("subagent", {"agent": agent, "description": "x", "prompt": "go"}))


class Codex(Client):
    name = "codex"

    def command(self, prompt: str) -> list[str]:
        settings = self.workplace.home / ".codex"
        settings.mkdir(exist_ok=True)
        (settings / "config.toml").write_text(
            f"""
            model = "gpt-5.5"
            model_provider = "scripted"
            approval_policy = "never"
            check_for_update_on_startup = false
            analytics.enabled = false
            projects."{self.workplace.root}".trust_level = "trusted"
            model_providers.scripted = {{ name = "scripted", base_url = "{self.model.url}" }}
            """
        )
        # The hooks are our own. A person would trust them in `/hooks`.
        trusting = "--dangerously-bypass-hook-trust"
        return [os.environ["CODEX"], "exec", trusting, "--sandbox", "workspace-write", prompt]

    def running(self, command: str) -> Turn:
        return Turn("exec_command", {"cmd": command, "login": False})

    def patch(self, section: str) -> str:
        return self.say(Turn("apply_patch", f"*** Begin Patch\n{section}*** End Patch\n"))

    def write(self, name: str, text: str) -> str:
        added = "".join(f"+{line}\n" for line in text.splitlines())
        return self.patch(f"*** Add File: {name}\n{added}")

    def edit(self, name: str, old_line: str, new_line: str) -> str:
        return self.patch(f"*** Update File: {name}\n@@\n-{old_line}\n+{new_line}\n")

    def load(self, skill: str) -> str:
        return self.shell(f"forewarn skill load {skill}")
