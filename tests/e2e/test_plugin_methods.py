"""The conformance suite, part two: the host's methods."""

import json
import re
from pathlib import Path

from harness import calls, says, wait_for
from harness.probe import Probe, do

ROOT = Path(__file__).parents[2]


def test_a_blocked_handler_is_reentered_and_cancelled(piso, model, probe):
    inner = {"name": "inner", "description": "-", "handler": probe.handler("inner", "await cancel", reply="stopped")}
    probe.tool("outer", do("run_sub_agent", prompt="work", tools=[inner]))
    model.will(calls("outer"), calls("inner"))
    client = piso.rpc()
    client.call("prompt", message="go")
    probe.wait_for("inner")
    client.call("abort")
    client.take("agent_settled")
    assert {"did": "await cancel"} in probe.log
    assert probe.results("run_sub_agent")[0]["status"] == "aborted"
    client.prompt("again")
    assert client.close() == 0
    assert not [it for it in client.records if it["type"] == "extension_error"]


def test_the_plugin_runs_where_the_settings_say(piso, model, probe):
    client = piso.rpc()
    client.call("get_state")
    assert (probe.log[0]["pid"] == client.process.pid) == bool(piso.settings()["inProcessPlugins"])


def test_a_sub_agent_is_confined_gated_and_billed(piso, model, probe):
    piso.write("AGENTS.md", "project rules")
    piso.write("inside/a.txt", "visible")
    probe.on("tool_call")
    probe.command(
        "go",
        do(
            "run_sub_agent",
            systemPrompt="S",
            prompt="P",
            model="large",
            scope={"root": "inside"},
            builtinTools=["read"],
        ),
    )
    model.will(calls("read", path="a.txt"), calls("read", path="../AGENTS.md"), says("report", prompt_tokens=90))
    client = piso.rpc()
    client.call("prompt", message="/go")
    assert (model.last.body["model"], model.last.system, model.last.tool_names) == ("large", "S", ["read"])
    assert model.last.texts("tool")[0] == "visible"
    assert "outside" in model.last.texts("tool")[1]
    assert probe.results("run_sub_agent")[0]["text"] == "report"
    assert len(probe.inputs("tool_call")) == 2
    assert client.call("get_session_stats")["tokens"]["total"] == 100


def test_a_confined_command_is_told_nothing_of_the_session(piso, model, probe):
    piso.write("inside/a.txt", "visible")
    probe.command("go", do("run_sub_agent", prompt="P", scope={"root": "inside"}, builtinTools=["bash"]))
    model.will(calls("bash", command='cat a.txt; echo " [$PI_SESSION_ID]"'), says("report"))
    piso.rpc().call("prompt", message="/go")
    assert model.last.texts("tool")[0].strip() == "visible []"


def test_state_in_the_session(piso, model, probe):
    probe.command("keep", do("append_entry", customType="mine", data={"n": 1}), do("set_session_name", name="kept"))
    piso.run("-p", "hello", "/keep")
    first = next(it["id"] for it in piso.session_entries() if it["type"] == "message")
    reads = ["get_session", "get_entries", "get_branch", "get_messages", "list_sessions", "get_context_usage"]
    reads += ["is_idle", "has_pending_messages"]
    probe.command(
        "look",
        do("get_custom_entries", customType="mine"),
        do("set_label", entryId=first, label="L"),
        do("get_label", entryId=first),
        do("read_session", file=str(piso.session_files()[0]), maxBytes=1),
        *map(do, reads),
    )
    piso.run("-c", "-p", "/look")
    session, entries, branch, messages, listed, usage, idle, pending = (probe.results(it)[0] for it in reads)
    assert probe.results("get_custom_entries")[0][0]["data"] == {"n": 1}
    assert probe.results("get_label") == ["L"]
    assert session["name"] == listed[0]["name"] == "kept"
    assert entries == branch
    assert len(messages) == 2
    assert usage["tokens"] > 0
    assert idle
    assert not pending
    assert [it["entry"] for it in probe.results("read_session")[0]["items"]] == entries[:1]


def test_variables_for_a_command_are_added_to_those_of_the_session(piso, model, probe):
    command = {"command": "echo $MINE $AI_AGENT"}
    probe.on("agent_start", do("run_builtin_tool", name="bash", arguments=command, env={"MINE": "mine"}))
    piso.run("-p", "go")
    assert probe.results("run_builtin_tool")[0]["content"][0]["text"].strip() == "mine piso"


def test_tools_can_be_wrapped_removed_and_switched(piso, model, probe):
    piso.write("a.txt", "content")
    probe.tool(
        "read",
        do("report_update", update="halfway"),
        do("run_builtin_tool", name="read", arguments={"path": "a.txt"}),
        reply="wrapped",
    )
    probe.tool("gone")
    probe.on(
        "session_start",
        do("unregister_tool", name="gone"),
        do("set_active_tools", names=["read", "ls"]),
        do("get_active_tools"),
        do("get_all_tools"),
        do("get_builtin_tool", name="edit"),
    )
    model.will(calls("read"))
    records = piso.run("--mode", "json", "go").records
    assert sorted(model.last.tool_names) == sorted(probe.results("get_active_tools")[0]) == ["ls", "read"]
    assert model.last.texts("tool") == ["wrapped"]
    assert probe.results("run_builtin_tool")[0]["content"][0]["text"] == "content"
    updates = [it["partialResult"] for it in records if it["type"] == "tool_execution_update"]
    assert [it["content"][0]["text"] for it in updates] == ["halfway"]
    names = {it["name"] for it in probe.results("get_all_tools")[0]}
    assert "grep" in names
    assert "gone" not in names
    assert "edits" in probe.results("get_builtin_tool")[0]["parameters"]["properties"]


def test_models_and_side_calls(piso, model, probe):
    piso.use_model(model, reasoning=True)
    probe.command(
        "go",
        do("set_thinking_level", level="low"),
        do("get_thinking_level"),
        do("list_models"),
        do("find_model", model="large"),
        do("complete", messages=[{"role": "user", "content": "aside"}]),
        do("set_model", model="large"),
        do("get_model"),
        do("estimate_tokens", text="x" * 400),
    )
    piso.run("-p", "/go")
    assert probe.results("get_thinking_level") == ["low"]
    assert probe.results("estimate_tokens") == [100]
    assert probe.results("get_model") == probe.results("find_model") == probe.results("list_models")[0][1:]
    assert probe.results("complete")[0]["content"][0]["text"] == "ok"
    assert not model.last.tool_names


def test_a_plugin_can_be_a_provider_or_answer_for_the_mock(piso, probe):
    answer = probe.handler("answer", reply={"content": "from the plugin"})
    probe.at_init(
        do("register_provider", id="mine", definition={"models": [{"id": "m"}]}, handler=answer),
        do("register_mock_responder", handler=answer),
    )
    probe.command("drop", do("unregister_provider", id="mine"), do("list_models"))
    assert [piso.run("--model", name, "-p", "go").stdout for name in ("mine/m", "mock")] == ["from the plugin\n"] * 2
    piso.run("-p", "/drop")
    assert probe.results("list_models") == [[]]


def test_the_prompt_flags_and_config(piso, model, probe):
    probe.at_init(
        do("register_flag", name="mood", takesValue=True),
        do("set_prompt_section", name="s", text="A SECTION"),
        do("read_config", name="own", defaults={"a": 1}),
        do("update_config", name="own", changes={"b": 2}),
        do("read_json_file", path=str(piso.agent_dir / "own.json")),
        do("log", text="a log line"),
    )
    probe.on("agent_start", do("get_flag", name="mood"), do("get_system_prompt"), do("get_commands"), do("get_info"))
    piso.run("--mood", "calm", "-p", "go")
    assert probe.results("get_flag") == ["calm"]
    assert probe.results("read_json_file") == [{"a": 1, "b": 2}]
    assert probe.results("get_system_prompt") == [model.last.system]
    assert "A SECTION" in model.last.system
    assert "memory" in [it["name"] for it in probe.results("get_commands")[0]]
    assert probe.results("get_info")[0]["mode"] == "print"
    assert "[probe] a log line" in (piso.agent_dir / "piso/logs/piso.log").read_text()


def test_exec_timers_and_channels(piso, model, probe):
    (listener := Probe(piso, "listener")).at_init(do("listen", channel="news", handler="hear"))
    tick = probe.handler(
        "tick", do("exec", argv=["printf", "%s", "$(a b)"]), do("publish", channel="news", data=7), do("shutdown")
    )
    probe.on("session_start", do("set_timer", ms=1, handler=tick))
    assert piso.rpc().process.wait(60) == 0
    assert probe.results("exec")[0]["stdout"] == "$(a b)"
    assert listener.inputs("hear")[0]["data"] == 7


def test_abort_compact_and_reload(piso, model, probe):
    piso.settings(compaction={"keepRecentTokens": 1})
    probe.on("tool_result", do("abort", reason="enough of this"))
    probe.command("tidy", do("compact"), do("reload"))
    model.will("one", calls("bash", command="true"))
    assert "enough of this" in piso.run("-p", "one", "two", code=1).stderr
    piso.turn_reflection_off()
    piso.run("-c", "-p", "/tidy")
    assert "compaction" in [it["type"] for it in piso.session_entries()]
    assert len(probe.inputs("init")) == 3


def test_a_subcommand_runs_in_the_background_with_the_model_and_flags(piso, model, probe):
    job = probe.handler(
        "job", do("get_model"), do("report_progress", progress="half"), do("print", text="printed\n"), reply=3
    )
    probe.at_init(do("register_subcommand", name="job", handler=job))
    probe.command(
        "start", do("start_background", arguments=["job", "word"], handler="news"), do("wait_background", id=1)
    )
    assert piso.run("--model", "large", "-p", "/start").stdout == ""
    assert probe.inputs("news") == [{"progress": "half"}, {"exitCode": 3}]
    assert probe.inputs("job")[0]["arguments"] == ["word"]
    assert probe.results("get_model")[0]["id"] == "large"
    assert piso.run("job", code=3).stdout == "printed\n"


def test_styled_lines_are_plain_without_a_terminal(piso, probe):
    lines = [[{"text": "one\x1b[2J", "color": "accent"}, " two"], []]
    handler = probe.handler("show", do("print", lines=lines), do("notify", lines=lines))
    probe.at_init(do("register_subcommand", name="show", handler=handler))
    finished = piso.run("show")
    assert (finished.stdout, finished.stderr) == ("one two\n\n", "piso: one two\n")


def test_credentials_are_redacted(piso, model, probe):
    probe.on("agent_end", do("redact_credentials", text="local-secret, flag-0123456789, other"))
    piso.run("-p", "--api-key", "flag-0123456789", "hi")
    assert probe.results("redact_credentials") == ["[redacted], [redacted], other"]


def test_a_subcommand_starts_the_frontend(piso, model, probe):
    probe.at_init(
        do(
            "register_subcommand",
            name="own",
            handler=probe.handler("own", do("start_frontend", sessionFile="own.jsonl")),
        )
    )
    assert piso.run("own", "-p", "go").stdout == "ok\n"
    assert "go" in (piso.project / "own.jsonl").read_text()


def test_dialogs_and_decorations_over_rpc(piso, model, probe):
    probe.command(
        "ui",
        do("select", title="T", options=["a", "b"]),
        do("confirm", title="T"),
        do("input", title="T"),
        do("editor", title="T"),
        do("notify", message="N"),
        do("set_status", key="k", text="S"),
        do("set_widget", key="k", lines=["W"]),
        do("set_title", title="T"),
        do("set_editor_text", text="E"),
    )
    client = piso.rpc()
    client.send("prompt", message="/ui")
    for method, answer in {
        "select": {"value": "b"},
        "confirm": {"confirmed": True},
        "input": {"cancelled": True},
        "editor": {"value": "text"},
    }.items():
        client.send("extension_ui_response", id=client.take("extension_ui_request", method=method)["id"], **answer)
    for method in ("notify", "setStatus", "setWidget", "setTitle", "set_editor_text"):
        client.take("extension_ui_request", method=method)
    wait_for(lambda: probe.results("editor"))
    assert [probe.results(it)[0] for it in ("select", "confirm", "input", "editor")] == ["b", True, None, "text"]


def test_one_value_of_a_json_file_is_set_or_removed(piso, model, probe):
    shared = piso.write("shared.json", {"kept": 1, "outer": {"gone": 2}})
    probe.command(
        "go",
        do("set_json_value", path="shared.json", keys=["outer", "new"], value=[3]),
        do("set_json_value", path="shared.json", keys=["outer", "gone"], value=None),
        do("set_json_value", path="shared.json", keys=["kept", "below"], value=4),
        do("set_json_value", path="secret.json", keys=["token"], value="t", private=True),
    )
    piso.rpc().call("prompt", message="/go")
    assert json.loads(shared.read_text()) == {"kept": 1, "outer": {"new": [3]}}
    assert ["kept is not an object" in error for error in probe.errors] == [True]
    assert (piso.project / "secret.json").stat().st_mode & 0o777 == 0o600


def test_secrets_are_resolved_and_then_redacted(piso, model, probe):
    piso.env["TRACKER"] = "a-long-tracker-token"
    probe.command(
        "go",
        do("resolve_secret", name="X-Api-Key", expression="${TRACKER}"),
        do("redact_credentials", text="it is a-long-tracker-token"),
        do("get_api_key", provider="local"),
    )
    piso.rpc().call("prompt", message="/go")
    assert probe.results("resolve_secret") == ["a-long-tracker-token"]
    assert probe.results("redact_credentials") == ["it is [redacted]"]
    assert probe.results("get_api_key") == ["local-secret"]


def test_a_command_can_be_withdrawn(piso, model, probe):
    probe.command("passing")
    probe.command("go", do("unregister_command", name="passing"))
    client = piso.rpc()
    client.call("prompt", message="/go")
    names = [command["name"] for command in client.call("get_commands")["commands"]]
    assert ("go" in names, "passing" in names) == (True, False)


def test_every_method_and_event_is_in_the_reference_and_in_a_test():
    methods = [
        name
        for path in ROOT.glob("host/plugins/methods/*.cpp")
        for name in re.findall(r'^    \{"([a-z_]+)", [a-z_]+,\s+"', path.read_text(), re.M)
    ]
    events = re.findall(r"PISO_EVENT\((\w+), (?:Plugins|Both)\)", (ROOT / "host/core/events.hpp").read_text())
    assert len(methods) > 90
    assert len(events) > 25
    reference = (ROOT / "docs/plugin-api.md").read_text()
    tests = "".join(path.read_text() for path in Path(__file__).parent.rglob("*.py"))
    for name in methods + events:
        assert f"`{name}`" in reference
        assert re.search(rf"\b{name}\b", tests)
