"""A scratch home, agent dir and project in which piso runs with nothing of the real environment."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from harness.rpc import RpcClient
from harness.server import ModelServer
from harness.waiting import PATIENCE

PROGRAM = Path(os.environ.get("PISO") or Path(__file__).parents[3] / "build/bin/piso").resolve()
TREE = PROGRAM.parents[1]  # The build tree or the installed one: both have lib/piso/plugins.

_INHERITED = ("PATH", "ASAN_OPTIONS", "LSAN_OPTIONS", "TSAN_OPTIONS", "UBSAN_OPTIONS")
_NOBODY = 65534


@dataclass
class Finished:
    code: int
    stdout: str
    stderr: str

    @property
    def records(self) -> list[dict[str, Any]]:
        """The output of `--mode json`."""
        return _json_lines(self.stdout)


def _json_lines(text: str) -> list[dict[str, Any]]:
    return [json.loads(line) for line in text.split("\n") if line]


def _put(path: Path, content: Any) -> Path:
    text = content if isinstance(content, str | bytes) else json.dumps(content, indent=2, ensure_ascii=False)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    return path


class Sandbox:
    def __init__(self) -> None:
        self.cleanup = contextlib.ExitStack()
        self.root = Path(tempfile.mkdtemp(prefix="piso-e2e-")).resolve()
        self.cleanup.callback(shutil.rmtree, self.root, ignore_errors=True)
        self.home = self.root / "home"
        self.agent_dir = self.home / ".pi/agent"
        self.project = self.root / "a project"
        for folder in (self.agent_dir, self.project, self.root / "tmp"):
            folder.mkdir(parents=True)
        self.program = PROGRAM
        self.env = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        self.env |= {"HOME": str(self.home), "TMPDIR": str(self.root / "tmp"), "LANG": "C.UTF-8", "TZ": "UTC"}
        self._servers: list[ModelServer] = []
        self._identity: dict[str, Any] = {}

    def __enter__(self) -> "Sandbox":
        return self

    def __exit__(self, *_: object) -> None:
        self.cleanup.close()
        assert not [error for server in self._servers for error in server.errors]

    def write(self, name: str | Path, content: Any) -> Path:
        """A file of the project: text, bytes, or anything else as JSON."""
        return _put(self.project / name, content)

    def config(self, name: str | Path, content: Any) -> Path:
        """The same for a file of the agent dir."""
        return _put(self.agent_dir / name, content)

    def settings(self, **changes: Any) -> dict[str, Any]:
        """Sets top-level keys of settings.json, and returns all that it holds."""
        path = self.agent_dir / "settings.json"
        merged = (json.loads(path.read_text()) if path.exists() else {}) | changes
        if changes:
            _put(path, merged)
        return merged

    def turn_reflection_off(self) -> None:
        """By default a compaction or the end of a session starts a reflection, which would ask the test's model."""
        self.config("sleeptime-reflection.json", {"trigger": "off"})

    def use_agent_dir(self, folder: Path) -> None:
        self.agent_dir = folder
        self.env["PI_CODING_AGENT_DIR"] = str(folder)

    def start_server(self) -> ModelServer:
        server = ModelServer()
        self._servers.append(server)
        self.cleanup.callback(server.close)
        return server

    def use_model(self, server: ModelServer, api: str = "openai-completions", **fields: Any) -> None:
        """Makes the server the provider `local`, with the models `large` and, as the default, `small` with `fields`."""
        base_url = server.url if api == "anthropic-messages" else f"{server.url}/v1"
        models = [{"id": "small", **fields}, {"id": "large"}]
        local = {"baseUrl": base_url, "api": api, "apiKey": "local-secret", "models": models}
        self.config("models.json", {"providers": {"local": local}})
        self.settings(defaultProvider="local", defaultModel="small", retry={"baseDelayMs": 1})

    def drop_privileges(self) -> None:
        """Later runs are those of an ordinary user who owns the sandbox, since root ignores permissions."""
        if os.geteuid() != 0:
            return
        tree = self.root / "tree"  # The checkout may be in a folder that only root can enter.
        for part in ("bin", "lib/piso"):
            if (TREE / part).exists():
                shutil.copytree(TREE / part, tree / part)
        self.program = tree / "bin/piso"
        for path in [self.root, *self.root.rglob("*")]:
            os.chown(path, _NOBODY, _NOBODY, follow_symlinks=False)
        self._identity = {"user": _NOBODY, "group": _NOBODY, "extra_groups": []}

    def start(self, *arguments: str | Path, **options: Any) -> subprocess.Popen[bytes]:
        """Starts piso in a process group that is killed after the test. `options` are those of Popen."""
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        options = {"cwd": self.project, "env": self.env, "start_new_session": True} | streams | self._identity | options
        process = subprocess.Popen([self.program, *arguments], **options)
        self.cleanup.callback(self.kill, process)
        return process

    @staticmethod
    def kill(process: subprocess.Popen[bytes]) -> None:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def run(self, *arguments: str | Path, stdin: str | None = None, code: int | None = 0, **options: Any) -> Finished:
        """Runs piso to its end, and checks the exit code unless `code` is None."""
        process = self.start(*arguments, stdin=subprocess.DEVNULL if stdin is None else subprocess.PIPE, **options)
        stdout, stderr = process.communicate((stdin or "").encode() or None, PATIENCE)
        finished = Finished(process.returncode, stdout.decode(), stderr.decode(errors="replace"))
        assert code in (None, finished.code), f"exit code {finished.code}\n{finished.stderr}{finished.stdout[-2000:]}"
        return finished

    def rpc(self, *arguments: str | Path) -> RpcClient:
        return RpcClient(self.start("--mode", "rpc", *arguments, stdin=subprocess.PIPE))

    def session_files(self) -> list[Path]:
        """The oldest first."""
        return sorted(self.agent_dir.glob("sessions/*/*.jsonl"), key=lambda path: path.name)

    def session_entries(self) -> list[dict[str, Any]]:
        """The lines of the latest session, header included."""
        return _json_lines(self.session_files()[-1].read_text())
