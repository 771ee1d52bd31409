"""Scripts the plugin of tests/plugins/probe, and reads its log."""

import json
import shutil
from pathlib import Path
from typing import Any

from harness.sandbox import Sandbox
from harness.waiting import wait_for

BUILD = Path(__file__).parents[3] / "build"
Step = str | dict[str, Any]


def built(piso: Sandbox, name: str) -> Path:
    """A file that only a build tree has, also when the program under test is an installed one."""
    beside = piso.program.parents[1] / name
    return beside if beside.exists() else BUILD / name


def do(method: str, /, **parameters: Any) -> Step:
    return {"call": method, "with": parameters}


class Probe:
    def __init__(self, piso: Sandbox, name: str = "probe") -> None:
        """It is installed in the agent dir's `extensions`."""
        self._piso, self._name = piso, name
        self._script: dict[str, Any] = {"init": {"steps": []}}
        self.file = piso.config(f"extensions/{name}.so", b"")
        shutil.copy(built(piso, "tests/probe.so"), self.file)
        self.at_init()

    def at_init(self, *steps: Step) -> None:
        self._script["init"]["steps"] += steps
        self._piso.config(f"{self._name}.json", self._script)

    def handler(self, name: str, *steps: Step, reply: Any = None, quiet: bool = False) -> str:
        self._script[name] = {"steps": steps, "reply": reply, "quiet": quiet}
        self.at_init()
        return name

    def on(self, event: str, *steps: Step, **options: Any) -> None:
        self.at_init(do("subscribe", event=event, handler=self.handler(event, *steps, **options)))

    def tool(self, name: str, *steps: Step, reply: Any = "done") -> None:
        self.at_init(do("register_tool", name=name, description="-", handler=self.handler(name, *steps, reply=reply)))

    def command(self, name: str, *steps: Step) -> None:
        self.at_init(do("register_command", name=name, handler=self.handler(name, *steps)))

    @property
    def log(self) -> list[dict[str, Any]]:
        path = self._piso.agent_dir / f"{self._name}.log"
        return [json.loads(line) for line in path.read_text().split("\n")[:-1]] if path.exists() else []

    def inputs(self, handler: str) -> list[Any]:
        return [record["input"] for record in self.log if record.get("handler") == handler]

    def results(self, method: str) -> list[Any]:
        """Each must be a success."""
        records = [record for record in self.log if record.get("call") == method]
        assert not [record for record in records if "error" in record]
        return [record["result"] for record in records]

    @property
    def errors(self) -> list[str]:
        return [record["error"] for record in self.log if "error" in record]

    def wait_for(self, handler: str) -> Any:
        return wait_for(lambda: self.inputs(handler), f"the handler {handler}")[-1]
