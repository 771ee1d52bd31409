"""What both evaluations share: a fresh agent dir that reflects on sessions, and the account of what that cost."""

import argparse
import json
import re
import shutil
import subprocess
import time
from dataclasses import astuple, dataclass, fields
from pathlib import Path
from typing import Any, Self

Message = dict[str, Any]


@dataclass
class Tally:
    """Counts that add up field by field."""

    def __add__(self, other: Self) -> Self:
        return type(self)(*map(sum, zip(astuple(self), astuple(other), strict=True)))

    def __str__(self) -> str:
        return ", ".join(f"{field.name} {round(getattr(self, field.name))}" for field in fields(self))


@dataclass
class Cost(Tally):
    runs: int = 0
    failed: int = 0
    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0


def add_common_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--agent-dir", type=Path, required=True, help="its config files are copied; it is not changed")
    parser.add_argument("--model", help="as for piso; without it, the default model of the agent dir")
    parser.add_argument("--piso", type=Path, default=Path(__file__).parents[2] / "build/bin/piso")
    parser.add_argument("--only", nargs="+", metavar="NAME", help="leave out all other conversations")
    parser.add_argument("--keep", type=Path, help="a folder to keep the agent dirs in")


def text_message(role: str, text: str) -> Message:
    return {"role": role, "content": [{"type": "text", "text": text}]}


class Trial:
    def __init__(self, folder: Path, options: argparse.Namespace) -> None:
        self._folder, self._options = folder, options
        self._cost = Cost()
        for name in ("models.json", "auth.json", "settings.json", "sleeptime-reflection.json"):
            if (options.agent_dir / name).exists():
                shutil.copy(options.agent_dir / name, folder)

    def _piso(self, *arguments: str | Path) -> subprocess.CompletedProcess[str]:
        command = [self._options.piso, "--agent-dir", self._folder, *arguments]
        return subprocess.run(command, cwd=self._folder, capture_output=True, text=True)

    def reflect_on(self, messages: list[Message]) -> None:
        """As a session that has just ended."""
        path = self._folder / f"session-{self._cost.runs}.jsonl"
        records: list[Message] = [{"type": "session", "version": 3, "id": path.stem, "cwd": str(self._folder)}]
        start_ms = int(time.time() * 1000) - len(messages)
        for number, message in enumerate(messages, 1):
            links = {"id": f"{number:08x}", "parentId": records[-1]["id"] if number > 1 else None}
            records.append({"type": "message", **links, "message": message | {"timestamp": start_ms + number}})
        path.write_text("".join(json.dumps(record) + "\n" for record in records))

        began = time.monotonic()
        result = self._piso(
            "reflect", "--from", path, *(["--model", self._options.model] if self._options.model else [])
        )
        self._cost += Cost(runs=1, failed=result.returncode != 0, seconds=time.monotonic() - began)
        if result.returncode != 0:
            print("  " + (result.stdout + result.stderr).strip(), flush=True)

    def memory(self) -> str:
        """The bodies of all files but the index."""
        files = Path(self._piso("memory", "path").stdout.strip()).rglob("*.md")
        return "".join(
            re.sub(r"\A---\n.*?\n---\n", "", it.read_text(), flags=re.S) for it in files if it.name != "MEMORY.md"
        )

    def finish(self, name: str) -> Cost:
        cost = self._cost
        for log in self._folder.glob("sleeptime/agents/*~reflection/conversations/*/*.jsonl"):
            for line in log.read_text().splitlines():
                if usage := json.loads(line).get("message", {}).get("usage"):
                    sent = usage["input"] + usage["cacheRead"] + usage["cacheWrite"]
                    cost += Cost(requests=1, input_tokens=sent, output_tokens=usage["output"])
        if self._options.keep:
            shutil.copytree(self._folder, self._options.keep / name)
        return cost
