"""Each message is reflected, or waits, or is skipped for a reason that `piso memory status` names."""

import json
import os
import re
import shutil
import subprocess

import pytest
from harness import calls, fails
from harness.memory import git, reflector
from harness.probe import Probe, do


def status_of(piso):
    return piso.run("memory", "status").stdout


def old_session_text(path, version, count):
    entries = [{"type": "session", "id": "old", "timestamp": "2025-01-01T00:00:00.000Z", "cwd": str(path.parent)}]
    entries[0] |= {"version": version} if version > 1 else {}
    for number in range(count):
        links = {"id": f"e{number}", "parentId": f"e{number - 1}" if number else None} if version > 1 else {}
        entries.append({"type": "message", **links, "message": {"role": "user", "content": f"note {number}"}})
    return "".join(json.dumps(entry, separators=(",", ":")) + "\n" for entry in entries)


@pytest.mark.parametrize("transfer", [shutil.move, shutil.copytree])
def test_an_agent_dir_in_another_place_goes_on_with_its_own_files(piso, memory, transfer):
    piso.run("-p", "read before")
    memory.reflect("no_changes")
    piso.run("-c", "-p", "a zebra")
    piso.run("chat", "-p", "standing")
    piso.run("search", "zebra")
    piso.use_agent_dir(transfer(piso.agent_dir, piso.home / "elsewhere"))
    piso.run("-c", "-p", "another zebra")
    memory.reflect("no_changes")
    assert memory.reflected == ["read before", "a zebra", "standing", "another zebra"]
    assert piso.run("search", "zebra").stdout.count("zebra") == 2


def test_a_folder_of_sessions_that_was_renamed_is_found(piso, memory):
    piso.run("-p", "a zebra")
    folder = piso.session_files()[0].parent
    folder.rename(folder.with_name("--renamed--"))
    memory.reflect("no_changes")
    assert memory.reflected == ["a zebra"]


@pytest.mark.parametrize("name", [b"caf\xe9", "项目".encode()])
@pytest.mark.parametrize("is_session_folder", [False, True])
def test_a_folder_whose_name_is_not_ascii(piso, memory, name, is_session_folder):
    folder = piso.root / os.fsdecode(name)
    folder.mkdir()
    flags = ["--session-dir", "."] if is_session_folder else []
    piso.run(*flags, "-p", "a zebra", cwd=folder)
    memory.reflect("no_changes")
    piso.run(*flags, "-c", "-p", "more", cwd=folder)
    memory.reflect("no_changes")
    assert memory.reflected == ["a zebra", "more"]
    assert "a zebra" in piso.run("search", "zebra").stdout
    assert json.loads(next(memory.home.glob("conversations/*/conversation.json")).read_text())


def test_another_providers_messages_wait_and_are_named(piso, memory):
    memory.configure(trigger="step-count", stepCount=1)
    piso.run("sleeptime", "--trigger", "off")
    piso.run("chat", "--model", "mock", "-p", "to the mock")
    piso.run("sleeptime", "--trigger", "step-count")
    piso.run("chat", "--model", "local/small", "-p", "one")
    piso.run("chat", "-p", "two")
    assert memory.reflected == ["one", "two"]
    assert "2 waiting for the provider mock" in status_of(piso)
    memory.reflect("waiting", "--automatic")
    assert "paused" not in status_of(piso)
    next(memory.home.glob("conversations/*/reflection-state.json")).unlink()
    memory.reflect("no_changes")
    assert memory.reflected == ["one", "two", "to the mock"]
    assert re.search("unread +nothing", status_of(piso))


def test_a_session_id_that_is_used_again(piso, memory):
    for generation in ("old", "newer"):
        piso.run("--session-id", "daily", "-p", f"{generation} 1", f"{generation} 2")
        memory.reflect("no_changes")
        piso.session_files()[0].unlink()
    assert memory.reflected == ["old 1", "old 2", "newer 1", "newer 2"]


def test_one_session_id_in_two_projects(piso, memory):
    other = piso.write("other/file", "").parent
    for turn in ("first", "second"):
        piso.run("--session-id", "daily", "-p", f"{turn} here")
        piso.run("--session-id", "daily", "-p", f"{turn} there", cwd=other)
        piso.use_agent_dir(piso.agent_dir.rename(piso.home / turn))
    memory.reflect("no_changes")
    assert memory.reflected == ["first here", "first there", "second here", "second there"]


@pytest.mark.parametrize(("version", "encoding"), [(1, "utf-8"), (2, "utf-8"), (3, "utf-16"), (3, "utf-8-sig")])
def test_a_session_of_any_format_is_read_to_its_end(piso, memory, version, encoding):
    file = piso.project / "old.jsonl"
    file.write_text(old_session_text(file, version, 400), encoding)
    memory.reflect("no_changes", "--from", file)
    piso.run("--session", file, "-p", "continued")
    memory.reflect("no_changes")
    assert memory.reflected == [*(f"note {number}" for number in range(400)), "continued"]


@pytest.mark.parametrize("edit", ["a line taken out", "CRLF"])
def test_a_session_that_was_edited_before_its_first_reflection(piso, memory, edit):
    piso.run("-ne", "-p", "the past " * 50, "more of it")
    piso.run("-c", "-p", "new")
    (file,) = piso.session_files()
    lines = file.read_bytes().splitlines(keepends=True)
    crlf = [it.replace(b"\n", b"\r\n") for it in lines]
    file.write_bytes(b"".join(crlf if edit == "CRLF" else [it for it in lines if b"the past" not in it]))
    memory.reflect("no_changes")
    assert memory.reflected == ["new"]


def test_what_cannot_be_read_is_named_and_stops_nothing(piso, memory):
    for name in ("damaged", "torn", "garbled", "deleted", "sound"):
        piso.run("--session-id", name, "-p", f"{name} 1", f"{name} 2")
    damaged, torn, garbled, deleted, _ = piso.session_files()
    damaged.write_text(damaged.read_text().replace('damaged 1"', "damaged 1"))
    torn.write_text(torn.read_text()[:-40])
    garbled.write_bytes(garbled.read_text().encode("utf-16")[:-1])
    deleted.unlink()
    warnings = piso.run("reflect").stderr
    assert memory.reflected == ["damaged 2", "torn 1", "torn 2", "sound 1", "sound 2"]
    piso.run("--session-id", "damaged", "-p", "later")
    memory.reflect("no_changes")
    status = status_of(piso)
    for named in ("1 damaged line in session damaged", "1 damaged line in session torn", "session garbled cannot"):
        assert named in warnings
        assert named in status
    assert "1 session whose file is deleted" in status


def test_a_session_file_that_was_emptied_and_used_again(piso, memory):
    piso.run("-p", "one")
    (file,) = piso.session_files()
    file.write_text("")
    assert "its session file is empty" in status_of(piso)
    piso.run("--session", file, "-p", "two")
    assert piso.run("reflect").stderr == ""
    assert memory.reflected == ["two"]
    assert "1 session whose file is deleted" in status_of(piso)


def test_a_session_that_was_restored_from_a_backup(piso, memory):
    piso.run("-p", "one")
    (file,) = piso.session_files()
    backup = file.read_bytes()
    piso.run("-c", "-p", "two", "three")
    memory.reflect("no_changes")
    file.write_bytes(backup)
    piso.run("-c", "-p", "four")
    memory.reflect("no_changes")
    assert memory.reflected == ["one", "two", "three", "four"]


@pytest.mark.parametrize("is_continued", [False, True])
@pytest.mark.parametrize("session", [["-c"], ["--fork"], ["chat"]], ids=str)
def test_an_emptied_record_is_rebuilt(piso, memory, session, is_continued):
    piso.run("-ne", "-p", "the past")
    piso.run(*session, *(piso.session_files() if session == ["--fork"] else []), "-p", "one")
    next(memory.home.glob("conversations/*/conversation.json")).write_text("")
    if is_continued:
        piso.run("chat" if session == ["chat"] else "-c", "-p", "two")
    memory.reflect("no_changes")
    assert memory.reflected == ["one", "two"][: 1 + is_continued]


def test_an_emptied_record_whose_session_is_not_found_is_named(piso, memory):
    piso.run("--session", piso.project / "own.jsonl", "-p", "one")
    next(memory.home.glob("conversations/*/conversation.json")).write_text("")
    assert "its record is damaged" in status_of(piso)


def test_a_refused_message_is_set_aside_only_after_others_got_through(piso, memory):
    keeps_nothing = memory.reflector
    memory.reflector = lambda it: fails(400, "against the policy") if it.mentions("BAD") else keeps_nothing(it)
    piso.run("-p", "BAD")
    for _ in range(6):
        assert "set aside" not in memory.reflect("failed")
    piso.run("-p", "good")
    assert "set aside" in memory.reflect("failed")
    memory.reflect("no_changes")
    assert "set aside" in piso.run("reflect").stderr
    assert re.search("skipped +1 message of session .* set aside", status_of(piso))
    memory.reflector = keeps_nothing
    memory.reflect("no_changes", "--retry")
    assert memory.reflected[-1] == "BAD"
    assert "set aside" not in status_of(piso)


@pytest.mark.parametrize("between", ["ok", "I like coffee."], ids=["costs no request", "costs one"])
def test_with_checks_a_refused_sentence_is_set_aside_and_an_outage_skips_nothing(piso, memory, between):
    memory.configure(checks=True)
    answer, refused = memory.answers.reply_to, [""]
    memory.answers.reply_to = lambda it: fails(400, "no") if it.mentions(refused[0]) else answer(it)
    piso.run("-p", "I like tea.", "I like BAD things.", between, "I like water.")
    for _ in range(8):
        assert "set aside" not in memory.reflect("failed")
    refused[0] = "BAD"
    runs = [piso.run("reflect", code=None).stdout for _ in range(8)]
    assert sum("set aside" in it for it in runs) == 1
    assert runs[-1].startswith("no_payload")
    assert {"I like tea.", "I like water."} <= set(memory.lines())
    assert re.search("skipped +1 message of session .* set aside", status_of(piso))


def test_what_an_automatic_run_has_set_aside_is_said_once(piso, memory):
    keeps_nothing = memory.reflector
    memory.reflector = lambda it: fails(400, "against the policy") if it.mentions("BAD") else keeps_nothing(it)
    piso.run("-p", "BAD", "good")
    while "set aside" not in memory.reflect("failed", "--automatic"):
        assert len(memory.reflections) < 10
    memory.reflect("no_changes")
    memory.configure(trigger="step-count", stepCount=1)
    assert ["set aside" in piso.run("-p", "more").stderr for _ in range(2)] == [True, False]


def test_steps_survive_a_reload_in_the_middle_of_a_run(piso, memory):
    memory.configure(trigger="step-count", stepCount=4)
    Probe(piso).tool("again", do("reload"))
    replies = [calls("bash", command="echo 1"), calls("bash", command="echo 2"), calls("again"), "done"]
    memory.chat = lambda request: replies[len(request.texts("assistant"))]
    piso.run("-p", "go")
    assert memory.reflected == ["go"]


def test_a_copy_that_syncs_does_not_move_the_originals_watermark(piso, memory):
    memory.reflector = lambda it: reflector(calls("remember", file=f"notes/{it.client_port}.md", text="A."))(it)
    git(piso.root, "init", "-q", "--bare", "-b", "main", "remote.git")
    piso.run("memory", "remote", piso.root / "remote.git")
    piso.run("chat", "-p", "shared")
    original, copy = piso.agent_dir, shutil.copytree(piso.agent_dir, piso.home / "copy")
    piso.run("chat", "-p", "on the original")
    piso.use_agent_dir(copy)
    piso.run("chat", "-p", "on the copy", "and more")
    memory.reflect("merged")
    piso.use_agent_dir(original)
    piso.run("memory", "sync")
    memory.reflect("merged")
    assert memory.reflected[-1] == "on the original"


def test_status_and_search_work_on_a_read_only_agent_dir(piso, memory):
    piso.run("-p", "an indexed zebra")
    piso.run("search", "zebra")
    piso.run("-p", "a new zebra")
    piso.drop_privileges()
    subprocess.run(["chmod", "-R", "a-w", piso.agent_dir], check=True)
    piso.cleanup.callback(subprocess.run, ["chmod", "-R", "u+w", piso.agent_dir])
    assert "4 messages in 2 conversations" in status_of(piso)
    assert piso.run("search", "zebra").stdout.count("zebra") == 2
    assert json.loads(piso.run("sleeptime").stdout)


def test_status_has_no_internal_names(piso, memory):
    memory.configure(afterSession=True)
    piso.run("-p", "one")
    memory.reflect("no_changes")
    status = status_of(piso).replace(str(piso.root), "")  # The folder's name is random.
    assert "when a session in the terminal ends, and after each compaction" in status
    assert "it found nothing new to keep" in status
    assert not re.search(r"no_|compaction-event|payload|watermark|\(s\)", status)
