"""Reloads, aborts and changes of session, in the real program. tests/host/runtime steers the interleavings."""

import json
import os
import resource
import subprocess
import threading
from pathlib import Path

import pytest
from harness import TREE, Reply, calls, calls_all, is_running, wait_for
from harness.probe import Probe, do
from harness.terminal import Terminal

pytestmark = pytest.mark.threads


def provider_at(server, key):
    return {"baseUrl": f"{server.url}/v1", "api": "openai-completions", "apiKey": key, "models": [{"id": "m"}]}


def add_provider(piso, name, definition):
    models = json.loads((piso.agent_dir / "models.json").read_text())
    models["providers"][name] = definition
    piso.config("models.json", models)


def notices(client):
    return [it["message"] for it in client.records if it.get("method") == "notify"]


@pytest.mark.parametrize("way", ["switch", "-c"])
def test_the_key_of_the_command_line_stays_with_its_provider(piso, model, way):
    add_provider(piso, "other", provider_at(other := piso.start_server(), "its-own"))
    piso.run("--model", "other/m", "-p", "old")
    client = piso.rpc("--api-key", "for-local", *(["-c"] if way == "-c" else []))
    client.call("switch_session", sessionPath=str(piso.session_files()[0]))
    client.prompt("two")
    assert [it.headers["Authorization"] for it in other.requests] == ["Bearer its-own"] * 2
    client.call("set_model", provider="local", modelId="small")
    client.prompt("three")
    assert model.last.headers["Authorization"] == "Bearer for-local"


def test_an_abort_ends_a_keys_command(piso, model):
    add_provider(piso, "slow", provider_at(model, f"!touch {piso.root}/begun; sleep 600"))
    client = piso.rpc("--model", "slow/m")
    client.call("prompt", message="one")
    wait_for((piso.root / "begun").exists)
    client.call("abort")
    assert client.take("turn_end")["message"]["stopReason"] == "aborted"
    assert not model.requests


def test_rpc_has_the_built_in_commands_and_a_reload_applies_every_setting(piso, model):
    piso.settings(shellCommandPrefix="X=old")
    client = piso.rpc()
    assert client.call("bash", command="echo $X")["output"] == "old\n"
    piso.settings(shellCommandPrefix="X=new")
    assert client.call("reload") == {"failures": []}
    assert client.call("bash", command="echo $X")["output"] == "new\n"
    for command in ("/new", "/name second", "/model large", "/reload"):
        assert client.call("prompt", message=command) == {"disposition": "handled"}
    state = client.call("get_state")
    assert (state["sessionName"], state["model"]["id"], state["messageCount"]) == ("second", "large", 0)
    assert "/fork ENTRY-ID" in client.request("prompt", message="/fork")["error"]
    piso.run("-p", "/new")
    assert model.last.texts("user") == ["/new"]


def test_a_failed_reload_changes_nothing(piso, model, probe):
    probe.at_init(do("register_provider", id="own", definition=provider_at(model, "first")))
    client = piso.rpc("--model", "own/m")
    client.prompt("one")
    probe.at_init(
        do("register_provider", id="own", definition=provider_at(model, "second")),
        do("set_status", key="k", text="of the failed build"),
        do("send_user_message", text="of the failed build"),
        do("set_active_tools", names=[]),
        "throw",
    )
    assert "The earlier build of probe stays" in client.call("reload")["failures"][0]
    client.prompt("two")
    assert model.last.headers["Authorization"] == "Bearer first"
    assert "read" in model.last.tool_names
    assert "of the failed build" not in str(client.records)


def test_a_reload_leaks_no_descriptor_thread_or_helper(piso, model, probe):
    probe.at_init(do("set_timer", ms=600_000, handler="tick"), do("spawn_process", argv=["cat"]))
    client = piso.rpc()
    process = Path(f"/proc/{client.process.pid}")

    def resources_after(reloads):
        for _ in range(reloads):
            client.call("reload")
        client.prompt("go")
        return len(os.listdir(process / "fd")), len(os.listdir(process / "task"))

    before, after = resources_after(1), resources_after(8)
    assert all(more - fewer < 4 for fewer, more in zip(before, after, strict=True)), (before, after)
    assert len({it["pid"] for it in probe.log if "pid" in it and is_running(it["pid"])}) == 1


def test_an_instance_that_is_busy_at_a_reload_is_closed_when_it_is_done(piso, model):
    (probe := Probe(piso)).command("ask", do("confirm", title="T"), do("notify", message="finished"))
    client = piso.rpc()
    client.send("prompt", message="/ask")
    dialog = client.take("extension_ui_request", method="confirm")
    client.call("reload")
    old_helper = probe.log[0]["pid"]
    assert is_running(old_helper)
    client.send("extension_ui_response", id=dialog["id"], confirmed=True)
    client.take("extension_ui_request", message="finished")
    wait_for(lambda: not is_running(old_helper), "the old helper to end")


@pytest.mark.parametrize(("flags", "cause"), [([], "count()::n"), (["-Wl,-rpath,$ORIGIN"], "$ORIGIN")])
def test_a_reload_says_so_when_old_state_outlives_it(piso, model, flags, cause):
    source = """#include <piso/abi.h>
    inline int& count() { static int n = 1; return n; }
    extern "C" const piso_plugin piso_plugin_entry = {sizeof(piso_plugin), PISO_ABI_MAJOR, "1", "-",
      [](const piso_host*) -> void* { return &++count(); },
      [](void*, uint64_t, piso_text, piso_text, piso_sink) -> piso_status { return PISO_OK; }};"""
    command = ["g++", "-shared", "-fPIC", f"-I{TREE}/include", *flags, "-xc++", "-", "-o", piso.project / "own.so"]
    subprocess.run(command, input=source, text=True, check=True)
    client = piso.rpc("--in-process", "-e", "own.so")
    client.call("reload")
    (warning,) = notices(client)
    assert cause in warning
    assert "restart piso" in warning


def test_a_session_is_not_in_use_by_its_own_piso(piso, model):
    client = piso.rpc()
    client.prompt("hello")
    client.send("bash", command="touch begun; sleep 600")
    wait_for((piso.project / "begun").exists)
    client.call("new_session")
    client.call("switch_session", sessionPath=str(piso.session_files()[0]))
    client.prompt("back")
    assert model.last.texts("user") == ["hello", "back"]


def test_prompts_that_wait_go_back_to_the_editor_when_the_session_changes(piso, model):
    piso.turn_reflection_off()
    model.will(Reply([threading.Event()]))
    terminal = Terminal(piso, "one")
    model.wait_for_request()
    terminal.enter("not sent yet")
    terminal.enter("/new")
    terminal.see("New session")
    wait_for(lambda: "\nnot sent yet\n" in terminal.screen().partition("New session")[2], "the prompt in the editor")
    assert len(model.requests) == 1


@pytest.mark.skipif("ASAN_OPTIONS" in os.environ, reason="a sanitizer needs all of the address space")
def test_parallel_calls_make_do_with_the_threads_there_are(piso, model):
    def leave_room_for_few_stacks():
        resource.setrlimit(resource.RLIMIT_STACK, (8 << 20, 8 << 20))
        resource.setrlimit(resource.RLIMIT_AS, (400 << 20, 400 << 20))

    model.will(calls_all(*[("bash", {"command": f"echo {number}"}) for number in range(64)]))
    piso.run("-p", "go", preexec_fn=leave_room_for_few_stacks)
    assert model.last.texts("tool") == [f"{number}\n" for number in range(64)]


def test_piso_reads_back_the_deepest_arguments_that_it_takes(piso, model):
    model.will(calls("bash", command="echo deep", extra=json.loads("[" * 255 + "]" * 255)))
    piso.run("-p", "go")
    assert piso.run("-c", "-p", "again").stderr == ""
    assert model.last.texts("tool") == ["deep\n"]
    assert "[" * 255 in model.last.raw.decode()
