"""Finding, building, installing and reloading plugins, and surviving them."""

import os
import re
import signal
import subprocess

import pytest
from harness import PATIENCE, TREE, calls, is_running, wait_for
from harness.memory import git
from harness.probe import Probe, built, do

pytestmark = pytest.mark.threads

C_PLUGIN = """#include <piso/abi.h>
#include "name.h"
static void* create(const piso_host* host) { return (void*)host; }
static piso_status invoke(void* self, uint64_t id, piso_text handler, piso_text input, piso_sink result) {
  const piso_host* host = self;
  static const char json[] = "{\\"name\\": \\"" NAME "\\", \\"description\\": \\"-\\", \\"handler\\": \\"h\\"}";
  return host->call(host->context, (piso_text){"register_tool", 13}, (piso_text){json, sizeof json - 1}, result);
}
const piso_plugin piso_plugin_entry = {sizeof(piso_plugin), PISO_ABI_MAJOR, "1.2", "Tiny", create, invoke};
"""


def write_plugin(piso, tool, source=C_PLUGIN):
    piso.write("tiny/name.h", f'#define NAME "{tool}"\n')
    return piso.write("tiny/tiny.c", source)


def tools_of(piso, model, *arguments):
    piso.run(*arguments, "-p", "go")
    return model.last.tool_names


@pytest.mark.parametrize("fault", ["abort", "segfault", "hang"])
def test_a_dead_gate_refuses_until_a_reload_brings_it_back(piso, model, fault):
    if fault == "hang":
        piso.settings(pluginTimeoutMs=5000)  # The limit also covers the start of a helper on a busy machine.
    (probe := Probe(piso)).on("tool_call", fault)
    Probe(piso, "other").command("again", do("reload"))
    model.will(calls("bash", command="touch ran"), calls("bash", command="touch ran"), "went on")
    client = piso.rpc()
    client.prompt("go")
    client.take("extension_error", plugin="probe")
    assert client.call("get_last_assistant_text")["text"] == "went on"
    assert ["probe" in text for text in model.last.texts("tool")] == [True, True]
    assert not (piso.project / "ran").exists()
    probe.handler("tool_call")
    client.call("prompt", message="/again")
    model.will(calls("bash", command="touch ran"))
    client.prompt("once more")
    assert (piso.project / "ran").exists()


@pytest.mark.parametrize("place", [[], ["--in-process"]])
def test_a_signal_gets_past_a_stuck_handler(piso, model, place):
    (probe := Probe(piso)).on("turn_end", "hang")
    process = piso.start(*place, "-p", "go")
    probe.wait_for("turn_end")
    process.send_signal(signal.SIGTERM)
    assert process.wait(PATIENCE) == 143
    wait_for(lambda: not is_running(probe.log[0]["pid"]), "the helper to end")


def test_a_helper_ends_with_a_killed_piso_and_prints_only_to_the_log(piso, model):
    (probe := Probe(piso)).on("turn_end", "print")
    client = piso.rpc()
    client.prompt("go")
    wait_for(lambda: "stray output" in "".join(it.read_text() for it in piso.agent_dir.glob("piso/logs/*")))
    os.kill(client.process.pid, signal.SIGKILL)
    wait_for(lambda: not is_running(probe.log[0]["pid"]), "the helper to end")
    assert "stray" not in str(client.records) + client.stderr


def test_a_plugin_that_fails_to_start_stops_piso(piso, model):
    Probe(piso).at_init("throw")
    error = piso.run("-p", "go", code=1).stderr
    assert "probe.so" in error
    assert "thrown on purpose" in error
    assert "-ne" in error
    assert not model.requests


def test_what_is_no_plugin_is_fatal_if_named_and_a_warning_if_found(piso, model):
    def compile_to(name, source):
        command = ["cc", "-shared", "-fPIC", f"-I{TREE}/include", '-DNAME="t"', "-xc", "-", "-o", piso.project / name]
        subprocess.run(command, input=source.replace('#include "name.h"', ""), text=True, check=True)

    compile_to("future.so", C_PLUGIN.replace("PISO_ABI_MAJOR", "2"))
    compile_to("unlinked.so", "void absent(void);\n" + C_PLUGIN.replace("return (void*)host;", "absent(); return 0;"))
    compile_to("library.so", "int f(void) { return 0; }")
    piso.write("cut.so", built(piso, "tests/probe.so").read_bytes()[:5000])
    piso.write("pi.ts", "export default 1")
    for name in ("future.so", "unlinked.so", "library.so", "cut.so", "pi.ts", "missing.so"):
        assert name in piso.run("-e", name, "-p", "go", code=1).stderr
        assert not model.requests
    piso.project.rename(piso.agent_dir / "extensions")
    piso.project.mkdir()
    warnings = piso.run("-p", "go").stderr
    assert warnings.count(".so: ") >= 4
    assert "pi.ts" not in warnings


def test_of_two_tools_with_one_name_the_later_wins_with_a_warning(piso, model):
    for name in ("first", "second"):
        Probe(piso, name).tool("same", reply=name)
    model.will(calls("same"))
    warning = piso.run("-p", "go").stderr
    assert model.last.texts("tool") == ["second"]
    assert all(word in warning for word in ("same", "first", "second"))


def test_a_projects_plugins_open_only_once_it_is_trusted(piso, model):
    probe = Probe(piso)
    (piso.project / ".pi").mkdir()
    probe.file.parent.rename(piso.project / ".pi/extensions")
    for arguments in (["-p", "go"], ["--help"], ["list"], ["update"]):
        piso.run(*arguments)
    assert not probe.log
    piso.run("--approve", "-p", "go")
    assert probe.log


def test_a_source_file_is_built_again_only_when_it_or_its_header_changes(piso, model):
    source = write_plugin(piso, "one")
    assert "one" in tools_of(piso, model, "-e", source)
    (binary,) = piso.agent_dir.glob("piso/cache/plugins/*/*.so")
    built_at = binary.stat().st_mtime_ns
    assert "one" in tools_of(piso, model, "-e", source)
    assert binary.stat().st_mtime_ns == built_at
    assert "two" in tools_of(piso, model, "-e", write_plugin(piso, "two"))
    assert "tiny.c:1:" in piso.run("-e", write_plugin(piso, "x", "#error no"), "-p", "go", code=1).stderr


def test_a_reload_swaps_code_keeps_the_prefix_and_survives_a_bad_build(piso, model):
    Probe(piso).command("again", do("reload"))
    client = piso.rpc("-e", write_plugin(piso, "one"), "--in-process")

    def reload_and_ask():
        client.call("prompt", message="/again")
        client.prompt("go")
        return model.last

    before, unchanged = reload_and_ask(), reload_and_ask()
    assert unchanged.raw.startswith(before.raw[: before.raw.rindex(b"]")])
    write_plugin(piso, "two")
    assert "two" in reload_and_ask().tool_names
    write_plugin(piso, "three", "broken")
    assert "two" in reload_and_ask().tool_names
    assert len(model.last.texts("user")) == 4


def test_install_update_and_remove_from_git(piso, model):
    repository = write_plugin(piso, "one").parent
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "one"], ["tag", "v1"]):
        git(repository, *command)
    piso.run("install", f"git:file://{repository}")
    write_plugin(piso, "two")
    git(repository, "commit", "-qam", "two")
    assert "one" in tools_of(piso, model)
    piso.run("update")
    assert "two" in tools_of(piso, model)
    piso.run("remove", "tiny")
    assert "trusted" in piso.run("install", f"git:{repository}@v1", "-l").stdout
    assert "one" in tools_of(piso, model, "--approve")
    assert not {"one", "two"} & set(tools_of(piso, model))
    assert "extensions" not in piso.settings()
    assert "add -l" in piso.run("remove", "tiny", code=1).stderr


def test_the_scaffold_builds_passes_its_test_and_installs(piso, model):
    piso.run("plugin", "new", "greeter")
    for command in ("cmake -S greeter -B b", "cmake --build b -j2", "ctest --test-dir b --no-tests=error"):
        subprocess.run(command.split(), cwd=piso.project, env=piso.env, check=True, capture_output=True)
    info = piso.run("plugin", "info", "b/greeter.so").stdout
    assert "greeter 0.1.0" in info
    assert "agent_end" in info
    piso.run("install", "b/greeter.so")
    model.will(calls("greeter", name="you"))
    assert re.search(r"event agent_end: .*greeter \d", piso.run("--trace-events", "-p", "go").stderr)
    assert model.last.texts("tool") == ["Hello, you!"]
    assert "exists" in piso.run("plugin", "new", "greeter", code=1).stderr


def test_a_bundled_plugin_can_be_disabled(piso, model):
    piso.run("plugin", "disable", "advisor")
    assert "advisor" not in tools_of(piso, model)
    assert "disabled" in piso.run("list").stdout
    piso.run("plugin", "enable", "advisor")
    assert "advisor" in tools_of(piso, model)
    assert "nobody" in piso.run("plugin", "disable", "nobody", code=1).stderr
