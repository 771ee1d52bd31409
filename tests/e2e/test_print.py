"""Print and JSON mode: input, output, exit codes and the flags that shape a request."""

import json
import signal
import subprocess
import threading
from pathlib import Path

import pytest
from harness import PATIENCE, calls, delta, fails, says, stream


def test_only_the_last_answer_is_printed(piso, model):
    model.will("one", calls("bash", command="true"), "two")
    finished = piso.run("-p", "first", "second")
    assert (finished.stdout, finished.stderr) == ("two\n", "")
    assert model.last.texts("user") == ["first", "second"]


def test_a_failure_ends_the_prompts_with_one_line(piso, model):
    model.will(fails(400, "no such parameter"))
    finished = piso.run("-p", "first", "second", code=1)
    assert finished.stdout == ""
    assert len(model.requests) == 1
    assert "no such parameter" in finished.stderr
    assert finished.stderr.count("\n") == 1


def test_each_retry_is_announced(piso, model):
    model.will(fails(500, "oops"), fails(503, "busy"), "whole")
    finished = piso.run("-p", "go")
    assert finished.stdout == "whole\n"
    assert ["retry 1 of 3" in finished.stderr, "retry 2 of 3" in finished.stderr] == [True, True]
    assert model.last.raw == model.requests[0].raw


def test_a_truncated_answer_is_printed_but_fails(piso, model):
    model.will(says("half", finish="length"))
    finished = piso.run("-p", "go", code=1)
    assert finished.stdout == "half\n"
    assert "truncated" in finished.stderr


def test_json_mode_begins_with_the_header_and_fails_with_the_run(piso, model):
    model.always(fails(401, "who are you"))
    records = piso.run("--mode", "json", "go", code=1).records
    assert [records[0]["type"], records[-1]["type"]] == ["session", "agent_settled"]


def test_json_mode_stops_when_its_reader_has_gone(piso, model):
    model.always(lambda _: calls("bash", command=f"echo {len(model.requests)}"))
    process = piso.start("--mode", "json", "go")
    process.stdout.close()
    assert process.wait(PATIENCE) == 1


def test_stdin_files_and_prompt_stay_apart(piso, model):
    piso.write("notes.txt", "from the file")
    piso.run("-p", "@notes.txt", "ask", stdin="piped")
    piped, file, prompt = model.last.texts("user")[0].split("\n\n")
    assert (piped, prompt) == ("piped", "ask")
    assert "from the file" in file


def test_a_silent_stdin_is_pointed_out_and_a_signal_ends_the_wait(piso, model):
    process = piso.start("-p", "go", stdin=subprocess.PIPE)
    assert b"stdin" in process.stderr.readline()
    process.send_signal(signal.SIGTERM)
    assert process.wait(PATIENCE) == 143
    assert not model.requests


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_keeps_the_partial_answer(piso, model, ending):
    model.will(stream(delta(content="so far"), threading.Event()))
    process = piso.start("--mode", "json", "go")
    while b"so far" not in process.stdout.readline():
        assert process.poll() is None
    process.send_signal(ending)
    assert process.wait(PATIENCE) == 128 + ending
    reply = piso.session_entries()[-1]["message"]
    assert (reply["stopReason"], reply["content"][0]["text"]) == ("aborted", "so far")


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["--frobnicate"], "--frobnicate"),
        (["@missing.txt"], "missing.txt"),
        (["--model", "nowhere/nothing"], "nowhere"),
        (["--thinking", "hard"], "hard"),
        (["--session", "feedface"], "feedface"),
        (["-r"], "--resume"),
    ],
)
def test_a_bad_command_line_is_refused_before_any_request(piso, model, arguments, named):
    assert named in piso.run(*arguments, "-p", "go", code=1).stderr
    assert not model.requests
    assert not piso.session_files()


def test_without_a_model_it_says_how_to_get_one(piso):
    assert "--model mock" in piso.run("-p", "go", code=1).stderr


@pytest.mark.parametrize(
    ("arguments", "default_tools", "expected"),
    [
        ([], None, "read bash edit write"),
        (["-t", "grep,read"], None, "read grep"),
        (["-t", "+ls,-bash"], None, "read edit write ls"),
        (["-xt", "*i*"], None, "read bash"),
        (["-nt"], None, ""),
        ([], ["read"], "read"),
        (["-t", "+find"], ["read"], "read find"),
    ],
)
def test_the_choice_of_tools(piso, model, arguments, default_tools, expected):
    if default_tools:
        piso.settings(defaultTools=default_tools)
    piso.run("-ne", *arguments, "-p", "go")
    assert model.last.tool_names == expected.split()


def test_a_tool_that_is_off_cannot_be_called(piso, model):
    model.will(calls("bash", command="touch ran"))
    piso.run("-t", "read", "-p", "go")
    assert not (piso.project / "ran").exists()
    assert "no tool named bash" in model.last.texts("tool")[0]


def test_the_system_prompt_comes_from_text_or_a_file(piso, model):
    piso.write("more.md", "Added from a file.")
    piso.run("--system-prompt", "Be terse.", "--append-system-prompt", "more.md", "-p", "go")
    assert model.last.system.startswith("Be terse.\n\nAdded from a file.")


def test_a_continued_session_keeps_its_model_and_its_prefix(piso, model):
    model.will(calls("bash", command="echo $PI_MODEL"))
    piso.run("--model", "large", "-p", "first")
    before = model.last
    piso.run("-c", "-p", "second")
    assert (model.last.body["model"], model.last.texts("tool")) == ("large", ["large\n"])
    assert json.dumps(model.last.messages).startswith(json.dumps(before.messages)[:-1])


def test_a_session_is_found_by_its_id_and_a_fork_leaves_it_alone(piso, model):
    piso.run("--session-id", "ticket-7", "-p", "first")
    piso.run("--session-id", "ticket-7", "-p", "second")
    (original,) = piso.session_files()
    stored = original.read_bytes()
    piso.run("--fork", "tick", "-p", "third")
    assert model.last.texts("user") == ["first", "second", "third"]
    assert original.read_bytes() == stored
    assert len(piso.session_files()) == 2


def test_a_key_flag_is_used_and_hidden_from_ps(piso, model):
    held = threading.Event()
    model.will(stream(held, delta(content="ok")))
    process = piso.start("--api-key", "sk-very-private", "-p", "go")
    assert model.wait_for_request().headers["Authorization"] == "Bearer sk-very-private"
    assert b"very-private" not in Path(f"/proc/{process.pid}/cmdline").read_bytes()
    held.set()
    assert process.wait(PATIENCE) == 0
    assert not [file for file in piso.home.rglob("*") if file.is_file() and b"very-private" in file.read_bytes()]


def test_models_are_listed(piso, model):
    rows = [line.split()[:2] for line in piso.run("--list-models", "LAR").stdout.splitlines()]
    assert rows == [["provider", "model"], ["local", "large"]]
