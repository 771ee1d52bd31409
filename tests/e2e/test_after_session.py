"""A session in the terminal is reflected on when it ends, or else at the next start."""

import json
import os
import signal
import threading
from pathlib import Path

import pytest
from harness import fails, is_running, wait_for
from harness.memory import learns, payload_of
from harness.terminal import Terminal

NOTICE = "When a session ends"


@pytest.fixture(autouse=True)
def by_default(memory):
    memory.configure(afterSession=True)
    memory.chat = lambda request: f"heard {request.texts('user')[-1][:20]}"


def say(terminal, text):
    terminal.enter(text)
    terminal.see(f"heard {text}")


def leave(terminal):
    terminal.press("C-d")
    terminal.see("exit code 0")
    screen = terminal.screen("-J")
    terminal.close()
    return screen


def session(piso, text, *arguments):
    terminal = Terminal(piso, *arguments)
    say(terminal, text)
    return leave(terminal)


def runs_of(piso):
    """The processes of this sandbox that a session has started in the background."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if (process / "cwd").readlink() == piso.project and (process / "exe").readlink() == piso.program:
                found.append(int(process.name))
        except OSError:
            continue
    return found


def wait_until_quiet(piso):
    wait_for(lambda: not runs_of(piso), "every piso to end")


def test_quitting_does_not_wait_for_the_run_and_the_next_start_shows_its_end(piso, memory):
    release = threading.Event()
    memory.reflector = lambda request: release.wait(60) and learns("Likes tea.")(request)
    session(piso, "one")
    wait_for(lambda: memory.reflections)
    terminal = Terminal(piso)
    terminal.see("reflecting…")
    release.set()
    terminal.see("+ Likes tea.")
    terminal.lose("reflecting…")
    assert "Likes tea." in memory.read()
    assert memory.reflected == ["one"]


def test_a_session_that_ends_during_a_run_gets_its_turn(piso, memory):
    release = threading.Event()
    memory.reflector = lambda request: release.wait(60) and learns("Likes tea.")(request)
    session(piso, "one")
    wait_for(lambda: memory.reflections)
    session(piso, "two")
    release.set()
    wait_until_quiet(piso)
    assert memory.reflected == ["one", "two"]


def test_a_new_session_ends_the_old_one_and_a_reload_does_not(piso, memory):
    terminal = Terminal(piso)
    say(terminal, "one")
    terminal.enter("/reload")
    terminal.see("eloaded")
    say(terminal, "two")
    assert not memory.reflections
    terminal.enter("/new")
    wait_for(lambda: memory.reflections)
    assert memory.reflected == ["one", "two"]


@pytest.mark.parametrize("end", [signal.SIGKILL, signal.SIGHUP])
def test_a_killed_terminal_is_caught_up_with_by_a_terminal_alone(piso, memory, end):
    terminal = Terminal(piso)
    say(terminal, "one")
    terminal.see(NOTICE)
    (process,) = runs_of(piso)
    os.kill(process, end)
    wait_for(lambda: not is_running(process), "piso to end")
    wait_until_quiet(piso)
    terminal.close()
    before = len(memory.reflections)
    piso.run("-p", "a script")
    client = piso.rpc()
    client.prompt("a client")
    assert client.close() == 0
    wait_until_quiet(piso)
    assert len(memory.reflections) == before
    leave(Terminal(piso))
    wait_until_quiet(piso)
    assert memory.reflected[0] == "one"


def test_a_run_that_failed_is_made_up_for_once_its_pause_is_over(piso, memory):
    working, memory.reflector = memory.reflector, lambda _: fails(400, "offline")
    session(piso, "one")
    wait_until_quiet(piso)
    memory.reflector = working
    leave(Terminal(piso))
    wait_until_quiet(piso)
    assert len(memory.reflections) == 1
    status = memory.home / "status.json"
    status.write_text(json.dumps(json.loads(status.read_text()) | {"nextTryAt": 0}))
    Terminal(piso)
    wait_for(lambda: memory.reflected == ["one", "one"])


def test_the_terminal_comes_first_within_the_limits(piso, model, memory):
    piso.run("--model", "mock", "-p", "said to the mock")
    piso.run("-p", "word " * 20_000)
    piso.use_model(model, contextWindow=16_000)
    leave(Terminal(piso))
    wait_until_quiet(piso)
    assert not memory.reflections, "nothing was typed"
    session(piso, "typed")
    wait_until_quiet(piso)
    assert [it["content"] for it in payload_of(memory.reflections[0])] == ["typed", "heard typed"]
    assert len(memory.reflections) == 3
    assert "said to the mock" not in memory.reflected
    leave(Terminal(piso))
    wait_until_quiet(piso)
    assert len(memory.reflections) == 3, "what scripts left is no reason for a run"


def test_the_notice_comes_once_even_after_that_of_the_triggers(piso, memory):
    piso.write(memory.home / "status.json", {"announced": True})
    first = session(piso, "one")
    assert all(part in " ".join(first.split()) for part in (NOTICE, "500000", "--trigger off"))
    assert NOTICE not in session(piso, "two")
    wait_until_quiet(piso)


@pytest.mark.parametrize("settings", [{"trigger": "off", "afterSession": True}, {"afterSession": False}])
def test_off_is_off(piso, memory, settings):
    memory.configure(**settings)
    assert NOTICE not in session(piso, "one")
    leave(Terminal(piso))
    wait_until_quiet(piso)
    assert not memory.reflections
