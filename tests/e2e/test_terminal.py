"""The interactive session, as a user sees it."""

import contextlib
import json
import os
import re
import signal
import stat
import threading
import time
from pathlib import Path

import pytest
from harness import calls, delta, fails, is_running, says, stream, wait_for
from harness.memory import learns
from harness.probe import Probe, do
from harness.terminal import Terminal

pytestmark = pytest.mark.threads


def pid_of(terminal):
    shell = terminal.ask("pane_pid")
    return int(Path(f"/proc/{shell}/task/{shell}/children").read_text())


def converse(terminal, model, prompt):
    answer = f"answer-{len(model.requests)}"
    model.will(answer)
    terminal.enter(prompt)
    terminal.see(answer)
    terminal.lose("Esc stops")


def test_wide_text_pastes_and_the_external_editor(piso, model):
    piso.env["EDITOR"] = "sed -i s/^/edited-/"
    terminal = Terminal(piso)
    terminal.type("你好👨‍👩‍👧")
    terminal.press("BSpace", "Left")
    wait_for(lambda: terminal.ask("cursor_x") == "2")
    terminal.press("C-g")
    terminal.see("edited-你好")
    terminal.paste("line\n" * 50)
    terminal.see("[paste #1: 50 lines]")
    terminal.enter("end")
    assert model.wait_for_request().texts("user") == ["edited-你好" + "line\n" * 50 + "end"]


def test_steers_follow_ups_and_escape(piso, model):
    release = threading.Event()
    model.will(
        stream(delta(content="thinking aloud"), release),
        "steered",
        calls("bash", command="echo $$ >pid; echo live; exec sleep 600"),
    )
    terminal = Terminal(piso, "go")
    terminal.see("thinking aloud")
    terminal.type("later")
    terminal.press("M-Enter")
    terminal.enter("now")
    terminal.see("steer: now")
    release.set()
    terminal.see("│ live")
    assert [request.texts()[-1] for request in model.requests] == ["go", "now", "later"]
    terminal.enter("queued")
    terminal.see("steer: queued")
    terminal.press("Escape")
    terminal.see("Stopped.")
    assert not is_running(int((piso.project / "pid").read_text()))
    terminal.press("Enter")
    assert model.wait_for_request(4).texts()[-1] == "queued"


@pytest.mark.parametrize("columns", [20, 80])
def test_scrollback_has_each_line_once_through_resizes(piso, model, columns):
    release = threading.Event()
    rows = [delta(content=f"- 行 r{number:03}\n") for number in range(120)]
    model.will(stream(*rows[:60], release, *rows[60:]))
    terminal = Terminal(piso, "go", columns=columns)
    terminal.see("r059")
    terminal.resize(45)
    release.set()
    terminal.see("r119")
    # tmux tells a program of a second resize up to 250 ms late, so no frame may be due meanwhile.
    terminal.see("When a session ends")
    terminal.lose("Esc stops")
    terminal.resize(columns)
    wait_for(lambda: terminal.screen("-J").count("small") == 1, "one footer")
    screen = terminal.screen("-J")
    assert [screen.count(f"r{number:03}") for number in range(120)] == [1] * 120


def test_cards_are_folded(piso, model):
    piso.write("a.py", "x = 1\n")
    model.will(
        calls("edit", path="a.py", edits=[{"oldText": "1", "newText": "2"}]),
        calls("bash", command="seq 101 130"),
        "finished",
    )
    terminal = Terminal(piso, "go")
    terminal.see("finished")
    assert "+1 x = 2" in terminal.screen()
    assert "25 earlier lines" in terminal.screen()
    assert "│ 101" not in terminal.screen()


def test_no_text_drives_the_terminal_and_no_color_is_honoured(piso, model):
    piso.env["NO_COLOR"] = "1"
    model.will(calls("bash", command=r"printf '\033]2;HACK\a'"), "`code` \x1b]2;HACK\a\x1b[2J\x1b[31m end")
    terminal = Terminal(piso, "go \x1b]2;HACK\a")
    terminal.see(" end")
    assert "HACK" not in terminal.ask("pane_title")
    assert "\x1b[31" not in terminal.screen("-e")
    assert "38;" not in terminal.screen("-e")


def test_shell_commands_and_file_completion(piso, model):
    piso.write("src/calculator.cpp", "")
    terminal = Terminal(piso)
    terminal.enter("!echo public$((1+1))")
    terminal.enter("!!echo private$((1+1))")
    terminal.see("private2")
    terminal.type("read @calc")
    terminal.see("@src/calculator.cpp")
    terminal.press("Tab", "Enter")
    request = model.wait_for_request()
    assert request.mentions("public2")
    assert not request.mentions("private")
    assert request.texts()[-1] == "read @src/calculator.cpp"


def test_a_retry_counts_down_and_escape_gives_up(piso, model):
    model.will(fails(429, "slow down", {"Retry-After": "50"}))
    terminal = Terminal(piso, "go")
    terminal.see("Retry 1/3 in")
    terminal.press("Escape")
    terminal.lose("Retry 1/3 in")
    assert "slow down" in terminal.screen()
    assert len(model.requests) == 1


def test_the_session_commands(piso, model):
    piso.turn_reflection_off()
    piso.settings(compaction={"keepRecentTokens": 1})
    (probe := Probe(piso)).on("session_before_tree", reply={"summary": {"summary": "what was left"}})
    probe.on("session_tree")
    terminal = Terminal(piso)
    converse(terminal, model, "one")
    converse(terminal, model, "two")
    terminal.enter("/name first try")
    terminal.enter("/tree")
    terminal.answer("Go on from", "you two")
    terminal.answer("What of the branch", "Summarize")
    terminal.see("Back at an earlier point")
    probe.wait_for("session_tree")
    wait_for(lambda: "\ntwo\n" in terminal.screen())
    converse(terminal, model, " again")
    assert model.last.texts()[-1] == "two again"
    assert model.last.mentions("what was left")
    assert not model.last.mentions("answer-1")
    terminal.enter("/new")
    terminal.see("New session")
    terminal.enter("/resume")
    terminal.answer("Sessions of this folder", "first")
    terminal.see("Resumed session")
    for command, shown in {
        "/session": "3 prompts",
        "/export out.html": "Exported to",
        "/copy": "clipboard",
        "/compact": "Compacted from",
        "/help": "Ctrl+O",
    }.items():
        terminal.enter(command)
        terminal.see(shown)
    terminal.enter("/fork")
    terminal.answer("A new session from")
    terminal.see("Forked session")
    assert len(piso.session_files()) == 2


def test_models_and_thinking(piso, model):
    piso.use_model(model, reasoning=True)
    terminal = Terminal(piso)
    terminal.enter("/thinking")
    terminal.answer("Thinking level", "high")
    terminal.see("small · high")
    terminal.press("C-l")
    terminal.see("local/large")
    terminal.type("large")
    terminal.press("C-s")
    terminal.see("now the default")
    converse(terminal, model, "go")
    assert model.last.body["model"] == piso.settings()["defaultModel"] == "large"


def test_a_first_start_leads_to_a_model_and_names_pis_extensions_once(piso):
    piso.config("extensions/old.ts", "")
    terminal = Terminal(piso)
    terminal.answer("No model is set up", "API key")
    terminal.answer("Provider", "anthropic")
    terminal.see("API key for anthropic")
    terminal.type("my-secret-key")
    terminal.see("•" * 13)
    terminal.press("Enter")
    terminal.answer("anthropic/claude")
    terminal.see("now the default")
    auth = piso.agent_dir / "auth.json"
    assert json.loads(auth.read_text())["anthropic"]["key"] == "my-secret-key"
    assert stat.S_IMODE(auth.stat().st_mode) == 0o600
    assert "my-secret" not in terminal.screen()
    assert "old.ts" in terminal.screen("-J")
    assert "old.ts" in (piso.agent_dir / "piso/announced.txt").read_text()


def test_trust_is_asked_for_and_saved(piso, model):
    piso.write(".pi/APPEND_SYSTEM.md", "project text")
    terminal = Terminal(piso, "go")
    terminal.answer("Trust it")
    assert "project text" in model.wait_for_request().system
    assert json.loads((piso.agent_dir / "trust.json").read_text()) == {str(piso.project): True}


@pytest.mark.parametrize("ending", ["C-d", "C-z", signal.SIGTERM, signal.SIGABRT])
def test_the_terminal_is_given_back(piso, model, ending):
    terminal = Terminal(piso)
    terminal.see("Loaded")
    terminal.press(ending) if isinstance(ending, str) else os.kill(pid_of(terminal), ending)
    terminal.see("exit code")
    modes = os.popen(f"stty -a -F {terminal.ask('pane_tty')}").read().split()
    assert "isig" in modes
    assert "opost" in modes
    assert terminal.ask("cursor_flag") == terminal.ask("wrap_flag") == "1"
    if ending == "C-z":
        terminal.enter("fg")
        terminal.see("small")
        converse(terminal, model, "go")


def test_a_resize_may_be_noticed_by_any_thread_while_piso_ends(piso, model):
    """ThreadSanitizer changes the exit code if the end does not wait for the signal's handler."""
    terminal = Terminal(piso)
    terminal.see("Loaded")
    pid = pid_of(terminal)
    other_thread = next(int(it.name) for it in Path(f"/proc/{pid}/task").iterdir() if int(it.name) != pid)

    def resize_until_it_ends():
        with contextlib.suppress(ProcessLookupError):
            while is_running(pid):
                os.kill(other_thread, signal.SIGWINCH)  # Linux prefers the thread whose id is named.

    threading.Thread(target=resize_until_it_ends, daemon=True).start()
    terminal.press("C-d")
    terminal.see("exit code 0")


@pytest.mark.skipif("TSAN_OPTIONS" in os.environ, reason="ThreadSanitizer has a thread of its own that ticks")
def test_an_idle_session_does_not_wake(piso, model):
    terminal = Terminal(piso)
    converse(terminal, model, "go")

    tasks = Path(f"/proc/{pid_of(terminal)}/task")

    def switches():
        return {
            task.name: re.findall(r"ctxt_switches:\s*(\d+)", (task / "status").read_text()) for task in tasks.iterdir()
        }

    def every_thread_rests():
        before = switches()
        time.sleep(2.5)  # Longer than any tick that a clock or a poll would have.
        return switches() == before

    terminal.lose("Esc stops")
    wait_for(every_thread_rests, "all threads to rest")


def test_a_plugins_dialogs_decorations_renderers_and_shortcut(piso, model):
    probe = Probe(piso)
    steps = [
        do("get_editor_text"),
        do("confirm", title="Sure?"),
        do("input", title="Name?"),
        do(
            "show_component",
            render=probe.handler("draw", reply=["MY VIEW"]),
            key=probe.handler("key", reply={"done": True}),
        ),
        do("set_status", key="k", text="MY STATUS"),
        do("set_widget", key="k", lines=["MY WIDGET"]),
        do("set_title", title="MY TITLE"),
        do("append_entry", customType="mine"),
        do("send_message", customType="mine", content="plain"),
        do("set_editor_text", text="MY TEXT"),
    ]
    probe.at_init(do("register_shortcut", key="Ctrl+R", handler=probe.handler("shortcut", *steps)))
    for kind in ("entry", "message"):
        probe.at_init(
            do("register_renderer", kind=kind, name="mine", handler=probe.handler(kind, reply=[f"MY {kind}"]))
        )
    terminal = Terminal(piso)
    terminal.type("draft")
    terminal.press("C-r")
    terminal.answer("Sure?")
    terminal.answer("Name?", "typed")
    terminal.answer("MY VIEW")
    for shown in ("MY STATUS", "MY WIDGET", "MY entry", "MY message", "MY TEXT"):
        terminal.see(shown)
    answers = [probe.results(it)[0] for it in ("get_editor_text", "confirm", "input", "show_component")]
    assert answers == ["draft", True, "typed", True]
    assert terminal.ask("pane_title") == "MY TITLE"


def test_a_short_window_still_shows_what_a_dialog_asks(piso, model):
    Probe(piso).command("ask", do("confirm", title="Delete all?", message="For good."))
    terminal = Terminal(piso, "/ask", columns=22, rows=6)
    terminal.see("→ Yes")
    assert "Delete all?\nFor good." in terminal.screen()


def test_escape_gets_past_a_stuck_plugin(piso, model):
    (probe := Probe(piso)).tool("stuck", "hang")
    model.will(calls("stuck"))
    terminal = Terminal(piso, "go")
    probe.wait_for("stuck")
    terminal.press("Escape")
    terminal.see("Stopped.")
    converse(terminal, model, "again")


def test_a_reflection_shows_as_a_status_and_then_one_line(piso, model, memory):
    release = threading.Event()
    memory.reflector = lambda request: release.wait(60) and learns("Likes tea.")(request)
    model.will(says("hello"))
    terminal = Terminal(piso, "go")
    terminal.see("hello")
    terminal.enter("/reflect")
    terminal.see("reflecting…")
    release.set()
    terminal.see("+ Likes tea.")
    terminal.lose("reflecting…")
    terminal.enter("/memory show human")
    terminal.see("- Likes tea.")
    terminal.enter("/sleeptime step-count 9")
    terminal.see('"stepCount": 9')


def test_keybindings_replace_the_usual_keys_and_are_reloaded(piso, model):
    own = {"tui.input.submit": "ctrl+s", "tui.input.newLine": "enter", "app.model.select": ["Ctrl+K"]}
    piso.config("keybindings.json", own | {"tui.editor.deleteToLineStart": [], "tui.select.down": "ctrl+j"})
    terminal = Terminal(piso)
    terminal.enter("one")
    terminal.type("two")
    terminal.press("C-u", "C-l", "C-k")
    terminal.see("Enter picks")
    terminal.press("C-j", "Enter")
    terminal.see("Model: local/large")
    terminal.press("C-s")
    assert model.wait_for_request().texts("user") == ["one\ntwo"]
    piso.config("keybindings.json", {"app.exit": 7})
    terminal.type("/reload")
    terminal.press("C-s")
    terminal.see("keybindings.json: app.exit must")
    terminal.see("Reloaded")
    converse(terminal, model, "usual again")


def test_an_image_is_pasted_as_a_path(piso, model):
    piso.write("bin/xclip", "#!/bin/sh\nprintf '\\211PNG picture'").chmod(0o755)
    piso.env["PATH"] = f"{piso.project}/bin:{piso.env['PATH']}"
    terminal = Terminal(piso, columns=200)
    terminal.press("C-v")
    terminal.see(".png")
    terminal.press("Enter")
    assert Path(model.wait_for_request().texts("user")[0].removeprefix("@")).read_bytes() == b"\x89PNG picture"


def test_resume_picks_a_session_at_the_start(piso, model):
    for prompt in ("about herons", "about storks"):
        piso.run("-p", prompt)
    terminal = Terminal(piso, "-r")
    terminal.answer("Sessions of this folder", "herons")
    terminal.lose("Enter picks")
    converse(terminal, model, "more")
    assert model.last.texts("user") == ["about herons", "more"]


@pytest.mark.parametrize(("theme", "accent"), [("light", 25), ("dark", 74)])
def test_each_theme_has_its_own_colours(piso, model, theme, accent):
    assert f"38;5;{accent}m" in Terminal(piso, "--use-theme", theme).screen("-e")
