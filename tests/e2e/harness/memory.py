"""An agent's memory, with a scripted reflector behind the sandbox's model."""

import json
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from harness.answers import Answers, question_in
from harness.git import git
from harness.replies import Reply, calls
from harness.sandbox import Sandbox
from harness.server import ModelServer, Request

Script = Callable[[Request], Reply | str]


def reflector(*replies: Reply | Callable[[], Reply], changed: bool = True) -> Script:
    """Gives these replies, and then finishes."""

    def script(request: Request) -> Reply:
        reply = [*replies, calls("finish", summary="a lesson", changed=changed)][
            min(len(request.texts("assistant")), len(replies))
        ]
        return reply() if callable(reply) else reply

    return script


def learns(text: str, file: str = "human.md") -> Script:
    return reflector(calls("remember", file=file, text=text))


def payload_of(request: Request) -> list[dict[str, Any]]:
    return [json.loads(line) for line in request.texts("user")[0].split("\n") if line.startswith("{")]


def two_machines(piso: Sandbox) -> tuple[Path, Path, Path]:
    """An empty remote, the agent dir, and a copy of it."""
    remote = piso.root / "remote.git"
    git(piso.root, "init", "-q", "--bare", remote)
    return remote, piso.agent_dir, shutil.copytree(piso.agent_dir, piso.root / "second")


class Memory:
    def __init__(self, piso: Sandbox, model: ModelServer) -> None:
        self._piso, self._model = piso, model
        self.reflector: Script = reflector(changed=False)
        self.chat: Script = lambda _: "ok"
        self.answers = Answers()
        self.configure()
        model.always(self._reply_to)

    def _reply_to(self, request: Request) -> Reply | str:
        if question_in(request):
            return self.answers.reply_to(request)
        return (self.reflector if "finish" in request.tool_names else self.chat)(request)

    @property
    def home(self) -> Path:
        return self._piso.agent_dir / "sleeptime/agents/agent-default"

    @property
    def folder(self) -> Path:
        return self.home / "memory"

    @property
    def reflections(self) -> list[Request]:
        """The first request of each."""
        return [it for it in self._model.requests if "finish" in it.tool_names and not it.texts("assistant")]

    @property
    def questions(self) -> list[Request]:
        return [it for it in self._model.requests if question_in(it)]

    @property
    def reflected(self) -> list[str]:
        """What the user said, in all payloads."""
        return [it["content"] for request in self.reflections for it in payload_of(request) if it["role"] == "user"]

    def configure(self, **settings: Any) -> None:
        """Unless a test says otherwise, any scripted line is taken, and the end of a session starts no run."""
        self._piso.config("sleeptime-reflection.json", {"checks": False, "afterSession": False} | settings)

    def read(self, file: str = "human.md") -> str:
        return git(self.folder, "show", f"main:{file}")

    def lines(self) -> dict[str, str]:
        """The file of each bullet, but for those of the index."""
        files = [it for it in git(self.folder, "ls-files").split("\n") if it and it != "MEMORY.md"]
        return {line[2:]: file for file in files for line in self.read(file).splitlines() if line.startswith("- ")}

    def commit(self, file: str, content: str | bytes) -> None:
        """As the user, with plain git."""
        self._piso.run("memory", "path")
        self._piso.write(self.folder / file, content)
        git(self.folder, "add", "-A")
        git(self.folder, "commit", "-qm", "by hand")

    def reflect(self, result: str, *arguments: str | Path) -> str:
        output = self._piso.run(
            "reflect", *arguments, code=int(result not in ("merged", "no_changes", "held", "no_payload"))
        ).stdout
        assert output.splitlines()[-1].startswith(result), output
        return output

    def assert_tidy(self) -> None:
        assert not list(self.home.glob("memory-worktrees/*"))
        assert not list(self.folder.glob(".git/worktrees/*"))
        assert git(self.folder, "status", "--porcelain") == ""
        assert git(self.folder, "branch") == "* main\n"
        git(self.folder, "fsck", "--strict")
