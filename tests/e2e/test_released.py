"""What each release stored must open whole. A folder of released/ is an agent dir as that release left it."""

import shutil
import subprocess
from pathlib import Path

import pytest
from harness.answers import items_in
from harness.memory import git

RELEASES = sorted((Path(__file__).parent / "released").iterdir())


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def old_session(request, piso, memory):
    shutil.copytree(request.param, piso.agent_dir, dirs_exist_ok=True)
    for record in memory.home.glob("conversations/*/conversation.json"):
        record.write_text(record.read_text().replace("@AGENT_DIR@", str(piso.agent_dir)))
    git(memory.home, "init", "-q", "-b", "main", "memory")
    history = (request.param / "memory.fast-export").read_bytes()
    subprocess.run(["git", "fast-import", "--quiet"], cwd=memory.folder, input=history, check=True)
    git(memory.folder, "reset", "-q", "--hard")
    return piso.agent_dir / "session.jsonl"


def test_the_session_goes_on_with_its_memory(piso, model, old_session):
    assert piso.run("--model", "local/small", "--session", old_session, "-p", "more").stderr == ""
    assert model.last.texts("user")[0] == "I always use pnpm."
    assert len(model.last.texts("assistant")) == 4
    assert model.last.mentions("- I always use pnpm.")


@pytest.mark.parametrize("with_state_files", [True, False])
def test_reflection_goes_on_where_it_was(piso, memory, old_session, with_state_files):
    if not with_state_files:
        next(memory.home.glob("conversations/*/reflection-state.json")).unlink()
    memory.answers.sort = lambda _: "chat"
    memory.reflect("no_changes")
    assert [items_in(question) for question in memory.questions] == [["This is not yet reflected."]]


def test_sources_held_changes_and_settings_are_kept(piso, old_session):
    why = piso.run("memory", "why", "pnpm").stdout
    assert "guess" in why
    assert "    I always use pnpm." in why
    assert "+- I prefer tabs." in piso.run("memory", "review").stdout
    assert "step-count, every 50" in piso.run("memory", "status").stdout
