"""What an author meets: mistakes that must be loud, session control, the screen, building, and the guide."""

import re
import shutil
import threading
from pathlib import Path

import pytest
from harness import calls, calls_all, delta, stream, wait_for
from harness.probe import Probe, built, do
from harness.terminal import Terminal

# ---- Mistakes


@pytest.mark.parametrize("verdict", [{"block": True}, {"cancel": True}, {"block": "yes"}, {"deny": True}, False])
def test_a_gate_never_fails_open(piso, model, verdict):
    Probe(piso).on("tool_call", reply=verdict)
    model.will(calls("write", path="made", content=""))
    piso.run("-p", "go")
    assert len(model.requests) == 2
    assert not (piso.project / "made").exists()


def test_a_guard_that_fails_withholds_the_result(piso, model):
    piso.write("file", "secret 123")
    model.will(calls("read", path="file"))
    assert "the redactor broke" in piso.run("-e", built(piso, "tests/sdk-user.so"), "-p", "go").stderr
    assert not model.last.mentions("secret 123")
    assert "secret 123" not in piso.session_files()[0].read_text()


def test_a_guard_that_fails_withholds_the_prompt(piso, model):
    (probe := Probe(piso)).at_init(do("subscribe", event="input", handler="check", failClosed=True))
    probe.handler("check", "throw")
    assert "thrown on purpose" in piso.run("-p", "go", code=None).stderr
    assert not model.requests


def test_slips_get_a_warning_and_the_rest_takes_effect(piso, model):
    Probe(piso).on(
        "session_start",
        do("set_active_tools", names=["read", "not_installed", "grepp"]),
        do("notify", message="N", severty="error"),
        do("set_widget", key="k", lines=[[{"text": "W", "color": "mauve"}]]),
    )
    warnings = piso.run("-p", "go").stderr
    assert model.last.tool_names == ["read"]
    assert "not_installed" not in warnings
    for warning in ("did you mean grep?", "no parameter severty; did you mean severity?", "no colour called mauve"):
        assert warning in warnings


def test_a_command_that_fails_fails_print_mode(piso, model, probe):
    probe.command("bad", "throw")
    assert piso.run("-p", "/bad", "never", code=1).stderr.count("thrown on purpose") == 1
    assert not model.requests


def test_a_side_call_takes_the_next_item_of_the_mocks_script(piso, probe):
    piso.write("script.json", ["first", "aside", "third"])
    probe.command("ask", do("complete", messages=[{"role": "user", "content": "?"}]))
    assert piso.run("--model", "mock/script.json", "-p", "one", "/ask", "two").stdout == "third\n"
    assert probe.results("complete")[0]["content"][0]["text"] == "aside"


# ---- The run and the session


def test_a_tool_can_end_the_run(piso, model, probe):
    probe.tool("final", reply={"content": "the result", "terminate": True})
    model.will(calls_all(("final", {}), ("ls", {})), calls("final"))
    piso.run("-t", "final,ls", "-p", "go")
    assert len(model.requests) == 2


def test_a_plugin_hears_what_the_server_sends(piso, model, probe):
    probe.on("provider_stream_event")
    piso.run("-p", "go")
    assert probe.inputs("provider_stream_event")[0]["data"]["choices"][0]["delta"]["content"] == "ok"


def test_a_command_can_change_the_session(piso, model, probe):
    piso.run("-p", "one", "two")
    (first,) = piso.session_files()
    two = [it["id"] for it in piso.session_entries() if it["type"] == "message"][2]
    probe.command("fresh", do("wait_for_idle"), do("new_session", parentSession=str(first)), do("get_session"))
    probe.command("back", do("switch_session", file=str(first)))
    probe.command("split", do("fork", entryId=two))
    probe.command("rewind", do("navigate_tree", entryId=two))
    piso.run("-c", "-p", "/fresh", "a", "/back", "b", "/split", "c", "/back", "/rewind", "d")
    assert [it.texts("user") for it in model.requests[2:]] == [["a"], ["one", "two", "b"], ["one", "c"], ["one", "d"]]
    assert probe.results("get_session")[0]["parentSession"] == str(first)
    assert probe.results("fork") == probe.results("navigate_tree") == [{"cancelled": False, "text": "two"}]


def test_a_handler_that_the_run_waits_for_cannot_change_the_session(piso, model, probe):
    probe.on("turn_end", do("new_session"))
    probe.tool("wait", do("wait_for_idle"))
    model.will(calls("wait"))
    piso.run("-p", "go")
    assert len(probe.errors) == 3
    assert all("only a command" in error for error in probe.errors)


# ---- The screen


def test_a_dialog_times_out_or_is_closed_over_rpc(piso, model, probe):
    probe.command("timed", do("confirm", title="T", timeoutMs=50))
    probe.command("named", do("input", title="T", id="mine"))
    probe.command("close", do("close_dialog", id="other"), do("close_dialog", id="mine"))
    client = piso.rpc()
    client.call("prompt", message="/timed")
    assert client.take("extension_ui_request", method="confirm")["timeout"] == 50
    asking = client.send("prompt", message="/named")
    client.take("extension_ui_request", method="input")
    client.call("prompt", message="/close")
    client.take("response", id=asking)
    assert [probe.results(it) for it in ("confirm", "input", "close_dialog")] == [[False], [None], [False, True]]


def test_components_dialogs_completions_keys_and_a_header(piso, model):
    """Through redraw, register_completer and register_key_filter."""
    terminal = Terminal(piso, "-e", built(piso, "tests/sdk-user.so"))
    terminal.see("MY HEADER")
    for command, shown in {"/count": "closed by itself", "/hurry": "too late"}.items():
        terminal.enter(command)
        terminal.see(shown)
    terminal.type("/drink t")
    terminal.see("→ tea")
    terminal.see("hot")
    terminal.press("Tab", "Enter")
    terminal.see("drinking tea")
    terminal.type("~ #")
    terminal.see("an issue")
    terminal.press("Tab", "Enter")
    assert model.wait_for_request().texts("user") == ["tilde #42"]


def test_decorations_show_and_go_with_their_plugin(piso, model):
    piso.settings(hideThinkingBlock=True)
    (probe := Probe(piso)).at_init(
        do("set_status", key="k", line=[{"text": "MY STATUS", "color": "red", "strikethrough": True}]),
        do("set_working_indicator", message="MY WORK", frames=["@"]),
        do("set_thinking_label", text="MY THOUGHTS"),
        do("set_theme", name="light"),
    )
    release = threading.Event()
    model.will(stream(delta(reasoning_content="hidden words"), release, delta(content="answered")))
    terminal = Terminal(piso, "go")
    for shown in ("MY STATUS", "@ MY WORK", "MY THOUGHTS"):
        terminal.see(shown)
    assert re.search(r"\x1b\[(0;)?9m.{0,10}MY STATUS", terminal.screen("-e"))
    release.set()
    terminal.see("answered")
    assert "hidden words" not in terminal.screen()
    probe.file.unlink()
    terminal.enter("/reload")
    terminal.lose("MY STATUS")


def test_a_plugin_can_lend_the_terminal_ask_for_a_secret_and_alert(piso, model):
    (probe := Probe(piso)).command(
        "go",
        do("exec", argv=["sh", "-c", "echo YOUR TURN; read x; echo $x > typed"], interactive=True),
        do("input", title="Password?", secret=True),
        do("alert", title="T;", message="all \x1bdone"),
    )
    terminal = Terminal(piso)
    raw = terminal.record()
    terminal.enter("/go")
    terminal.answer("YOUR TURN", "for the program")
    terminal.answer("Password?", "hunter2")
    wait_for(lambda: b"\x1b]777;notify;T,;all one\a" in raw.read_bytes(), "the alert")
    assert (piso.project / "typed").read_text() == "for the program\n"
    assert probe.results("input") == ["hunter2"]
    assert b"hunter2" not in raw.read_bytes()


# ---- Building

WITH_A_LIBRARY = """// libraries: m
#include <math.h>
#include <piso/abi.h>
#ifdef __OPTIMIZE__
#define KIND "optimised"
#else
#define KIND "quick"
#endif
volatile double x = 2;
static void* create(const piso_host* host) { return cbrt(x) > 1 ? (void*)host : 0; }
static piso_status invoke(void* self, uint64_t id, piso_text name, piso_text input, piso_sink out) { return PISO_OK; }
const piso_plugin piso_plugin_entry = {sizeof(piso_plugin), PISO_ABI_MAJOR, "1", KIND, create, invoke};
"""


def test_a_source_names_its_libraries_and_is_optimised_when_installed(piso, model):
    source = piso.write("own.c", WITH_A_LIBRARY.replace("\n", "\r\n"))
    assert "quick" in piso.run("plugin", "info", source).stdout
    piso.run("install", source)
    piso.run("update", "own")
    assert "optimised" in piso.run("plugin", "info", piso.agent_dir / "extensions/own.so").stdout
    for line, error in {"": "cbrt", "// libraries: -Wl,x": "not the name of a library"}.items():
        piso.write("own.c", WITH_A_LIBRARY.replace("// libraries: m", line))
        assert error in piso.run("-e", source, "-p", "go", code=1).stderr


def test_the_terminal_says_what_it_is_compiling(piso, model):
    terminal = Terminal(piso, "-e", piso.write("own.c", WITH_A_LIBRARY))
    terminal.see("Compiling own.c")


def test_a_missing_compiler_gets_advice(piso, model):
    piso.env["CC"] = str(piso.root / "no-compiler")
    assert "apt install" in piso.run("install", piso.write("own.c", WITH_A_LIBRARY), code=1).stderr


def test_a_published_file_replaces_its_earlier_version(piso, model):
    for name in ("counter-1.0-linux-x64.so", "counter-v1.1-linux-x64.so"):
        piso.run("install", shutil.copy(built(piso, "examples/turn-counter.so"), piso.project / name))
    assert [path.name for path in piso.agent_dir.glob("extensions/*.so")] == ["counter.so"]


def test_the_scaffold_can_be_published_as_it_is(piso):
    piso.run("plugin", "new", "greeter")
    folder = piso.project / "greeter"
    ignored = (folder / ".gitignore").read_text()
    shared = [path for path in folder.iterdir() if f"/{path.name}\n" not in ignored]
    assert "README.md" in [path.name for path in shared]
    assert not [path for path in shared if str(piso.program.parents[1]) in path.read_text()]


# ---- The guide


def test_the_model_can_follow_the_guide_to_a_plugin_of_its_own(piso, model):
    client = piso.rpc()
    client.prompt("hello")
    (line,) = [line for line in model.last.system.split("\n") if "piso-plugins" in line]
    guide = Path(line[line.index("/") :])
    for page in re.findall(r"\]\(([\w.-]+\.md)", guide.read_text()):
        assert (guide.parent / page).stat().st_size > 0
    source = re.search(r"```cpp\n(.*?)```", guide.read_text(), re.S)[1]

    model.will(calls("write", path=str(piso.agent_dir / "extensions/own.cpp"), content=source))
    client.prompt("/skill:piso-plugins write a plugin")
    assert model.last.mentions("PISO_PLUGIN")
    assert client.call("reload") == {"failures": []}
    model.will(calls("count_lines", text="a\nb\n"))
    client.prompt("use it")
    assert model.last.texts("tool")[-1] == "2"

    piso.run("--no-skills", "-p", "go")
    assert "piso-plugins" not in model.last.system
