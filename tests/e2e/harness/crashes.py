"""Kills piso at a chosen step."""

import subprocess
from pathlib import Path


def killing_environment(piso):
    """For a number, the environment in which piso is killed before that step of its changes to the file system."""
    shim = piso.root / "kill.so"
    subprocess.run(["cc", "-shared", "-fPIC", Path(__file__).with_name("kill_at_step.c"), "-o", shim], check=True)
    preload = {"LD_PRELOAD": str(shim), "ASAN_OPTIONS": piso.env.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"}
    return lambda step: piso.env | preload | {"KILL_AT_STEP": str(step)}
