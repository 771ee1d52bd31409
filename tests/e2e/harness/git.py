"""git, as a user runs it."""

import subprocess
from pathlib import Path


def git(folder: Path, *arguments: str | Path) -> str:
    command = ["git", "-c", "user.name=Tester", "-c", "user.email=tester@example.com", *arguments]
    environment = {"PATH": "/usr/bin:/bin", "GIT_CONFIG_NOSYSTEM": "1"}
    return subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True, text=True).stdout


def repository(folder: Path) -> None:
    git(folder, "init", "-q")
    git(folder, "commit", "-q", "--allow-empty", "-m", "first")
