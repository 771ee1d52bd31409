"""git, as the user runs it in the project or in another folder."""

import subprocess


def git(piso, *arguments, folder=None):
    command = ["git", "-c", "user.name=Tester", "-c", "user.email=tester@example.com", *arguments]
    return subprocess.run(
        command, cwd=folder or piso.project, env=piso.env, check=True, capture_output=True, text=True
    ).stdout


def repository(piso, folder=None):
    git(piso, "init", "-q", folder=folder)
    git(piso, "commit", "-q", "--allow-empty", "-m", "first", folder=folder)
