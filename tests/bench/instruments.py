"""A model that answers at once, and ways to time piso."""

import contextlib
import fcntl
import itertools
import os
import pty
import re
import statistics
import struct
import subprocess
import termios
import time
from collections.abc import Callable, Iterator

from harness import ModelServer, Reply, Request, Sandbox

Figures = dict[str, float]  # By unit.


class InstantModel(ModelServer):
    """Neither parses nor keeps requests."""

    def __init__(self, box: Sandbox, answer: Callable[[int], Reply]) -> None:
        super().__init__()
        self._answer, self._numbers = answer, itertools.count()
        box.cleanup.callback(self.close)
        box.use_model(self, contextWindow=10**9)

    def reply_to(self, request: Request) -> Reply:
        return self._answer(next(self._numbers))


def cost_of(box: Sandbox, *arguments: object) -> Figures:
    return cost_of_command(box, box.program, *arguments)


def with_floor(box: Sandbox, arguments: list[str], floor: list[object]) -> Callable[[], Figures]:
    """Measures the agent, and then a command that does only the part of the work that no agent can avoid."""

    def measure() -> Figures:
        cost, least = cost_of(box, *arguments), cost_of_command(box, *floor)
        return cost | {"ms floor": least["ms"], "MiB floor": least["MiB"]}

    return measure


def cost_of_command(box: Sandbox, *words: object) -> Figures:
    """Of the whole process, with the children that it waits for. A direct child would inherit Python's peak."""
    peak = box.root / "peak"
    command = ["/usr/bin/time", "-f%M", "-o", peak, *words]
    with (box.root / "output").open("w+") as output:
        started = time.perf_counter()
        child = subprocess.Popen(
            command, cwd=box.project, env=box.env, stdin=subprocess.DEVNULL, stdout=output, stderr=output
        )
        _, status, usage = os.wait4(child.pid, 0)
        wall = time.perf_counter() - started
    assert status == 0, (box.root / "output").read_text()[-500:]
    return {"ms": wall * 1e3, "ms CPU": (usage.ru_utime + usage.ru_stime) * 1e3, "MiB": int(peak.read_text()) / 1024}


def handler_time(trace: str, event: str, plugin: str = r"[\w-]+") -> float:
    """The median, in ms, that an event spent in the plugins, from the output of --trace-events."""
    lines = re.findall(rf"^event {event}:.*", trace, re.M)
    return statistics.median(sum(map(float, re.findall(rf" {plugin} ([\d.]+) ms", line))) for line in lines)


@contextlib.contextmanager
def on_terminal(box: Sandbox, *arguments: object) -> Iterator[Callable[[str, str], float]]:
    """Gives a function that types a text, and returns the ms until another appears."""
    ours, theirs = pty.openpty()
    fcntl.ioctl(ours, termios.TIOCSWINSZ, struct.pack("4H", 40, 100, 0, 0))
    clock = [time.perf_counter()]
    process = box.start(*arguments, stdin=theirs, stdout=theirs, stderr=theirs)
    os.close(theirs)

    def exchange(typed: str, awaited: str) -> float:
        started, seen = clock.pop() if clock else time.perf_counter(), b""
        os.write(ours, typed.encode())
        while awaited.encode() not in seen:
            seen = seen[-100:] + os.read(ours, 1 << 16)
        return (time.perf_counter() - started) * 1e3

    yield exchange
    box.kill(process)
    os.close(ours)
