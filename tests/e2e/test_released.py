"""What each release stored must open whole. A folder of released/ is an agent dir as that release left it."""

import json
import os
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
    memory.answers.sort = lambda _: "remark"
    memory.reflect("no_changes")
    assert [items_in(question) for question in memory.questions] == [["This is not yet reflected."]]


def test_sources_held_changes_and_settings_are_kept(request, piso, old_session):
    why = piso.run("memory", "why", "pnpm").stdout
    assert ("guess" in why) == (request.node.callspec.id == "1.0")  # 1.0 did not note the source of a line.
    assert "    I always use pnpm." in why
    assert "+- I prefer tabs." in piso.run("memory", "review").stdout
    assert "after every 50 replies" in piso.run("memory", "status").stdout


def record_of(memory):
    (record,) = memory.home.glob("conversations/*/conversation.json")
    return record


def in_folder_of_sessions(piso, memory, session, folder):
    """Puts it where a session lies by default. The record holds the path as text, as the release wrote it."""
    file = piso.agent_dir / "sessions" / folder / session.name
    file.parent.mkdir(parents=True)
    record = json.loads(record_of(memory).read_text())
    record["file"] = os.fsencode(session.rename(file)).decode(errors="replace")
    record_of(memory).write_text(json.dumps(record))


@pytest.mark.parametrize("transfer", [shutil.move, shutil.copytree])
@pytest.mark.parametrize("folder", ["--tmp-project--", os.fsdecode(b"--caf\xe9--")], ids=["ascii", "latin-1"])
def test_the_backlog_is_found_in_an_agent_dir_that_has_moved_since(piso, memory, old_session, transfer, folder):
    memory.configure()
    in_folder_of_sessions(piso, memory, old_session, folder)
    piso.use_agent_dir(transfer(piso.agent_dir, piso.home / "elsewhere"))
    assert "2 messages in 1 conversation" in piso.run("memory", "status").stdout
    assert "not yet reflected" in piso.run("search", "yet").stdout
    piso.run("--model", "local/small", "--session", piso.session_files()[0], "-p", "Said in the new place.")
    memory.reflect("no_changes")
    assert memory.reflected == ["This is not yet reflected.", "Said in the new place."]


def test_a_record_gets_a_relative_path_when_it_is_next_read(memory, old_session):
    memory.configure()
    memory.reflect("no_changes")
    assert json.loads(record_of(memory).read_text())["file"] == old_session.name
    memory.reflect("no_payload")


def test_a_backlog_that_the_release_had_lost_sight_of_is_read(memory, old_session):
    memory.configure()
    shutil.rmtree(memory.home / "unreflected", ignore_errors=True)
    memory.reflect("no_changes")
    assert memory.reflected == ["This is not yet reflected."]


def test_a_message_that_was_read_in_part_goes_on_from_there(memory, old_session):
    memory.configure()
    text = old_session.read_bytes()
    start = text.rindex(b"\n", 0, text.index(b"This is not yet")) + 1
    part = {"reflectedThroughMessageId": json.loads(text[start:].splitlines()[0])["id"], "position": start}
    state = record_of(memory).with_name("reflection-state.json")
    state.write_text(json.dumps(json.loads(state.read_text()) | part | {"offset": len("This is "), "serial": 7}))
    memory.reflect("no_changes")
    assert memory.reflected == ["not yet reflected."]


def test_the_records_of_rewind_can_be_restored(piso, model):
    """The store is named after the project's path, so it is moved to where that of this project belongs."""
    release = Path(__file__).parent / "released/1.1"
    piso.settings(enabledPlugins=["rewind"])
    piso.run("--no-session", "-p", "go")
    (store,) = piso.agent_dir.glob("piso/rewind/*")
    shutil.copytree(release / "piso/rewind/project", store, dirs_exist_ok=True)
    session = shutil.copy(release / "session.jsonl", piso.agent_dir)
    piso.run("--model", "local/small", "--session", session, "-p", "/rewind 1 files")
    assert (piso.project / "src/a.txt").read_text() == "recorded by 1.1\n"
