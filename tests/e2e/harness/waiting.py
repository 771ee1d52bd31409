"""Tests wait for conditions, never for a length of time."""

import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")

PATIENCE = float(os.environ.get("PISO_PATIENCE", 90))  # In seconds. Only a failing test waits this long.


def wait_for(probe: Callable[[], T], what: str = "the condition", timeout: float = PATIENCE) -> T:
    """Returns the first true value that `probe` gives."""
    give_up = time.monotonic() + timeout
    while time.monotonic() < give_up:
        if found := probe():
            return found
        time.sleep(0.03)
    raise AssertionError(f"gave up waiting for {what}")


def is_running(pid: int) -> bool:
    """False for a zombie too, as a container may have nobody to reap it."""
    try:
        return "\nState:\tZ" not in Path(f"/proc/{pid}/status").read_text()
    except OSError:
        return False
