"""The shell completions."""

import subprocess
from pathlib import Path

import pytest

PACKAGING = Path(__file__).parents[2] / "packaging"
BASH = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _piso "$1"; echo "${COMPREPLY[@]}"'
ZSH = 'words=("$@"); CURRENT=$#; compadd() { print -- ${(M)${(P)2}:#$words[CURRENT]*} }; f() { source $1 }; f $0'


@pytest.mark.parametrize(("shell", "script"), [("bash", BASH), ("zsh", ZSH)])
@pytest.mark.parametrize(
    ("line", "completed"),
    [
        ("ref", "reflect"),
        ("--no-ses", "--no-session"),
        ("memory fo", "forget"),
        ("reflect --fr", "--from"),
        ("--model local/l", "local/large"),
    ],
)
def test_completion(piso, model, shell, script, line, completed):
    command = [shell, "-c", script, PACKAGING / f"piso.{shell}", piso.program, *line.split()]
    offered = subprocess.run(command, env=piso.env, cwd=piso.project, capture_output=True, text=True).stdout
    assert offered.split() == [completed]
