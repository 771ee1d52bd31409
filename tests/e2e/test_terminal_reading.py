"""Reading in the terminal: the pager, calls that are still streaming, and copying."""

import json
import re
import threading

import pytest
from harness import calls, delta, stream, wait_for
from harness.terminal import Terminal

pytestmark = pytest.mark.threads


def test_the_pager_has_everything_and_leaves_the_screen_as_it_was(piso, model):
    piso.settings(hideThinkingBlock=True)
    model.will(
        calls("bash", command="seq 1001 1200"),
        stream(delta(reasoning_content="a secret plan"), delta(content="finished")),
    )
    terminal = Terminal(piso, "count them")
    terminal.see("finished")
    terminal.lose("Esc stops")
    terminal.type("a draft")
    terminal.see("a draft")
    before = terminal.screen().split("a draft")[0]
    assert "secret plan" not in before
    assert "│ 1100" not in before
    terminal.press("C-o")
    terminal.see("a secret plan")
    terminal.enter("/1100")
    terminal.see("│ 1100")
    terminal.type("g")
    terminal.see("│ 1001")
    terminal.enter("/nowhere")
    terminal.see("No match")
    terminal.type("q")
    terminal.see("a draft")
    assert terminal.screen().split("a draft")[0] == before


def test_the_pager_follows_a_run_and_escape_only_leaves_it(piso, model):
    more, end = threading.Event(), threading.Event()
    model.will(
        stream(delta(content="first part\n\n"), more, delta(content="second part\n\n"), end, delta(content="last"))
    )
    terminal = Terminal(piso, "go")
    terminal.see("first part")
    terminal.press("C-o")
    terminal.see("q leaves")
    more.set()
    terminal.see("second part")
    terminal.resize(50)
    terminal.press("Escape")
    terminal.lose("q leaves")
    end.set()
    terminal.see("last")
    assert [terminal.screen().count(text) for text in ("first part", "second part", "Stopped")] == [1, 1, 0]


def test_the_pager_has_what_a_resumed_session_had_compacted(piso, model):
    piso.turn_reflection_off()
    piso.settings(compaction={"keepRecentTokens": 1})
    model.will("oldest answer", "newer answer", "a summary", "a summary")
    piso.run("-p", "oldest question", "newer question")
    client = piso.rpc("-c")
    client.call("compact")
    client.close()
    terminal = Terminal(piso, "-c")
    terminal.see("Compacted from")
    assert "oldest answer" not in terminal.screen()
    terminal.press("C-o")
    terminal.see("oldest answer")
    assert terminal.screen().count("oldest question") == 1


def test_a_signal_gives_the_usual_screen_back(piso, model):
    terminal = Terminal(piso)
    terminal.press("C-o")
    wait_for(lambda: terminal.ask("alternate_on") == "1")
    terminal.press("C-z")
    terminal.see("Stopped")
    assert terminal.ask("alternate_on") == "0"
    terminal.enter("fg")
    terminal.see("q leaves")


def test_an_edit_is_seen_as_it_streams_and_then_only_once(piso, model):
    piso.write("a.txt", "before\n")
    arguments = json.dumps({"path": "a.txt", "edits": [{"oldText": "before", "newText": "after\nthe rest"}]})
    head, tail = arguments.split("the rest")
    release = threading.Event()
    opening = {"index": 0, "id": "call_1", "function": {"name": "edit", "arguments": head}}
    closing = {"index": 0, "function": {"arguments": "the rest" + tail}}
    model.will(
        stream(delta(tool_calls=[opening]), release, delta(tool_calls=[closing]), finish="tool_calls"), "finished"
    )
    terminal = Terminal(piso, "go")
    terminal.see("edit a.txt\n│ -before\n│ +after")
    release.set()
    terminal.see("finished")
    assert terminal.screen().count("edit a.txt") == 1


def test_a_wide_line_of_code_is_one_line_for_the_terminal(piso, model):
    line = "echo " + "0123456789" * 12
    release = threading.Event()
    model.will(stream(delta(content=f"```sh\n{line}"), release, delta(content="\n```\nfinished")))
    terminal = Terminal(piso, "go", columns=50)
    terminal.see("echo 0123")
    release.set()
    terminal.see("finished")
    assert line in terminal.screen("-J").splitlines()


def test_copy_uses_a_clipboard_tool_and_says_when_there_is_none(piso, model):
    tool = piso.write("bin/wl-copy", f"#!/bin/sh\ncat >{piso.root}/clipboard")
    tool.chmod(0o755)
    piso.env |= {"PATH": f"{tool.parent}:{piso.env['PATH']}", "WAYLAND_DISPLAY": "none"}
    model.will("```make\nall:\n\ttrue\n```\nfinished")
    terminal = Terminal(piso, "go", columns=200)
    terminal.see("finished")
    terminal.lose("Esc stops")
    terminal.enter("/copy")
    terminal.see("Copied to the clipboard with wl-copy")
    assert (piso.root / "clipboard").read_text() == "```make\nall:\n\ttrue\n```\nfinished"
    tool.write_text("#!/bin/sh\nexit 1")
    terminal.enter("/copy")
    terminal.see("wl-copy failed, so the terminal was asked")


@pytest.mark.parametrize("margin", ["", "   "])
def test_the_tabs_of_code_reach_the_terminal(piso, model, margin):
    code = "".join(f"{margin}{line}\n" for line in ("```make", "all:", "\ttrue\t# done", "```"))
    model.will(("1. Write this:\n" if margin else "") + code + "\nfinished")
    terminal = Terminal(piso)
    output = terminal.record()
    terminal.enter("go")
    terminal.see("finished")
    wait_for(
        lambda: "\r\ttrue\t# done" in re.sub(r"\x1b\[[\d;?]*[A-Za-z]", "", output.read_bytes().decode(errors="replace"))
    )
