"""The three small bundled plugins, the SDK's examples and the demo, in the real program."""

import subprocess
import threading
from pathlib import Path

import pytest
from harness import Reply, calls, calls_all, says
from harness.memory import git
from harness.probe import built
from harness.terminal import Terminal


def example(piso, name):
    return ["-e", built(piso, f"examples/{name}.so")]


def test_the_reminder_comes_after_ten_turns(piso, model):
    model.will(*[calls("bash", command=f"echo {number}") for number in range(12)])
    assert piso.run("-p", "go").stderr == ""
    assert [number for number, it in enumerate(model.requests) if "goal" in it.texts()[-1]] == [10]
    assert [entry["customType"] for entry in piso.session_entries() if entry["type"] == "custom_message"] == [
        "reminder"
    ]


def test_an_empty_reply_to_the_reminder_is_asked_for_once_in_other_words(piso, model):
    piso.config("cnife-agent-loop-reflection.json", {"reminderTurnsInterval": 1})
    model.will(calls("ls"), "", calls("ls"), calls("ls"), "", "")
    assert "empty" in piso.run("-p", "go", code=1).stderr
    _, asked, asked_again, later, *rest = (request.texts() for request in model.requests)
    assert asked_again == [*asked, "Please continue."] == later[: len(asked_again)]
    assert len(rest) == 2


def test_a_broken_plugin_config_is_named_and_left_alone(piso, model):
    path = piso.config("cnife-agent-loop-reflection.json", '{"reminderTurnsInterval": "3"}')
    warning = piso.run("-p", "go").stderr
    assert path.name in warning
    assert "reminderTurnsInterval" in warning
    assert path.read_text().endswith('"3"}')


def test_the_advisor_is_asked_without_tools_and_billed(piso, model):
    piso.config("advisor.json", {"model": "local/large"})
    model.will(calls("advisor"), says("PLAN: rest", prompt_tokens=490))
    client = piso.rpc()
    client.prompt("the goal")
    assert model.requests[1].mentions("the goal")
    assert not model.requests[1].tool_names
    assert model.last.texts("tool") == ["PLAN: rest"]
    assert client.call("get_session_stats")["tokens"]["total"] == 500


def test_a_loop_is_stopped(piso, model):
    model.always(lambda _: calls("bash", command="false"))
    assert "it was a loop" in piso.run("-p", "go", code=1).stderr
    assert len(model.requests) == 8


def test_the_two_gates(piso, model):
    piso.write("data/a", "")
    model.will(
        calls("bash", command="rm -r data"),
        calls("write", path="x/../.env", content=""),
        calls("write", path="fine", content=""),
    )
    piso.run(*example(piso, "permission-gate"), *example(piso, "protected-paths"), "-p", "go")
    assert sorted(path.name for path in piso.project.iterdir()) == ["data", "fine"]


def test_todo_survives_a_restart(piso, model):
    for arguments, item in (([], "a"), (["-c"], "b")):
        model.will(calls("todo", add=item))
        piso.run(*example(piso, "todo"), *arguments, "-p", "go")
    assert model.last.texts("tool")[-1] == '["a","b"]'


def test_git_checkpoint(piso, model):
    file = piso.write("a.txt", "before")
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "-"]):
        git(piso.project, *command)
    model.will(calls("write", path="a.txt", content="after"))
    client = piso.rpc(*example(piso, "git-checkpoint"))
    client.prompt("go")
    client.send("prompt", message="/rewind")
    client.send("extension_ui_response", id=client.take("extension_ui_request", method="confirm")["id"], confirmed=True)
    client.take("extension_ui_request", message="Restored.")
    assert file.read_text() == "before"


def test_custom_compaction(piso, model):
    piso.turn_reflection_off()
    piso.settings(compaction={"keepRecentTokens": 1})
    client = piso.rpc(*example(piso, "custom-compaction"))
    client.prompt("one")
    client.prompt("two")
    assert client.call("compact")["summary"].startswith("The user said: one")
    assert len(model.requests) == 2


def test_question(piso, model):
    model.will(calls("question", question="Which?", options=["tea", "coffee"]), "noted")
    terminal = Terminal(piso, *example(piso, "question"), "go")
    terminal.see("2) coffee")
    terminal.type("2")
    terminal.see("noted")
    terminal.see("asks Which?")
    assert model.last.texts("tool") == ["The user chose: coffee"]


def test_sub_agent(piso, model):
    model.will(calls("explore", question="where?"), calls("ls"), "nowhere")
    piso.run(*example(piso, "sub-agent"), "-p", "go")
    assert "bash" not in model.requests[1].tool_names
    assert model.last.texts("tool") == ["nowhere"]


def test_plan_mode(piso, model):
    model.will(calls("write", path="early", content=""), "1. Write it.")
    assert piso.run(*example(piso, "plan-mode"), "--plan", "-p", "go").stderr == ""
    assert sorted(model.last.tool_names) == ["find", "grep", "ls", "read"]
    assert model.last.mentions("numbered plan")

    model.will("1. Write it well.", calls("write", path="late", content=""), "written")
    client = piso.rpc(*example(piso, "plan-mode"), "-c")
    client.call("reload")
    client.call("prompt", message="better")
    dialog = client.take("extension_ui_request", method="confirm")
    assert "write" not in model.last.tool_names
    client.send("extension_ui_response", id=dialog["id"], confirmed=True)
    model.wait_for_request(5)
    assert [path.name for path in piso.project.iterdir()] == ["late"]


def test_handoff(piso, model):
    piso.turn_reflection_off()
    model.will("the parser is done", "Carry on with the tests.")
    terminal = Terminal(piso, *example(piso, "handoff"), "write a parser")
    terminal.see("the parser is done")
    terminal.enter("/handoff test it")
    terminal.see("Carry on with the tests.")
    assert model.last.mentions("the parser is done")
    assert model.last.mentions("test it")
    terminal.press("Enter")
    assert model.wait_for_request(3).texts("user") == ["Carry on with the tests."]
    assert piso.session_entries()[0]["parentSession"] == str(piso.session_files()[0])


def test_custom_footer(piso, model):
    model.will(says("hello", prompt_tokens=32))
    terminal = Terminal(piso, *example(piso, "custom-footer"), "go")
    terminal.see("42 tokens")
    assert "a project" not in terminal.screen()
    terminal.enter("/footer")
    terminal.see("a project")
    terminal.lose("42 tokens")


def test_web_fetch(piso, model):
    pages = {
        "/page": Reply(["héllo".encode()], content_type="text/html"),
        "/endless": Reply([b"x" * 60_000, threading.Event()], content_type="text/plain"),
        "/image": Reply([b"\x89PNG"], content_type="image/png"),
        "/gone": Reply([], 404),
    }
    (site := piso.start_server()).always(lambda request: pages[request.path])
    model.will(calls_all(*[("web_fetch", {"url": site.url + path}) for path in pages]))
    piso.run(*example(piso, "web-fetch"), "-p", "go")
    page, endless, image, gone = model.last.texts("tool")
    assert page == "héllo"
    assert endless.startswith("x" * 50_000)
    assert len(endless) < 52_000
    assert "image/png" in image
    assert "404" in gone


@pytest.mark.parametrize("file", ["examples/turn-counter.so", "tests/built-for-v1.so", "tests/built-for-v1-1.so"])
def test_plain_c_against_todays_header_and_each_released_one(piso, model, file):
    assert "Turns so far: 2" in piso.run("-e", built(piso, file), "-p", "one", "two", "/turns").stderr


def test_rust(piso, model):
    if not built(piso, "examples/rust-clock.so").exists():
        pytest.skip("cargo is not installed")
    model.will(calls("clock"))
    piso.run(*example(piso, "rust-clock"), "-p", "go")
    assert int(model.last.texts("tool")[0]) > 1_700_000_000


def test_the_demo(piso):
    demo = Path(__file__).parents[2] / "scripts/demo"
    output = subprocess.run(
        [demo], env=piso.env | {"PISO": str(piso.program)}, check=True, capture_output=True, text=True
    ).stdout
    assert output.index("step 10") < output.index("reminder: ") < output.index("step 11")
    assert "tabs" in output.partition("My memory says")[2]
