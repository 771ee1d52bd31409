"""The conformance suite, part one: each event, and what a reply to it does."""

import pytest
from harness import calls
from harness.probe import Probe, do

pytestmark = pytest.mark.threads

RUN = (
    "session_start resources_discover input before_agent_start agent_start turn_start context before_provider_request "
    "after_provider_response tool_execution_start tool_call tool_result tool_execution_end turn_end agent_end "
    "agent_settled session_shutdown"
).split()


def test_a_run_has_pis_order(piso, model, probe):
    for event in [*RUN, "message_start", "message_update", "message_end", "tool_execution_update"]:
        probe.on(event)
    until_reported = f"until grep -q 'partialResul[t]' '{piso.agent_dir}/probe.log'; do sleep .02; done"
    model.will(calls("bash", command=f"echo hi; {until_reported}"), "done")
    piso.run("-p", "go")
    assert list(dict.fromkeys(it["handler"] for it in probe.log if it.get("handler") in RUN)) == RUN
    assert [it["stopReason"] for it in probe.inputs("turn_end")] == ["toolUse", "stop"]
    for event in ("message_start", "message_end"):
        assert [it["message"]["role"] for it in probe.inputs(event)] == ["user", "assistant", "toolResult", "assistant"]
    updates = [it["assistantMessageEvent"] for it in probe.inputs("message_update")]
    assert {"type": "text_delta", "contentIndex": 0, "delta": "done"} in updates
    assert probe.inputs("tool_execution_update")[0]["partialResult"]["content"][0]["text"] == "hi\n"
    assert probe.inputs("after_provider_response")[0]["status"] == 200


def test_a_launcher_goes_in_front_of_commands_and_file_tools(piso, model, probe):
    piso.env["UNWANTED"] = "there"
    argv = ["sh", "-c", 'echo launched >> log; exec "$@"', "sh"]
    launcher = {"argv": argv, "unsetVariables": ["UNWANTED"], "signs": ["gone"], "note": "A note."}
    probe.on("tool_launch", reply={"launcher": launcher})
    model.will(calls("bash", command="echo ${UNWANTED-gone}"), calls("read", path="log"), "done")
    piso.run("-p", "go")
    assert model.last.texts("tool") == ["gone\n\n\nA note.", "launched\nlaunched\n"]
    assert [it.get("path") for it in probe.inputs("tool_launch")] == [None, str(piso.project / "log")]


def test_transforms_reach_the_request(piso, model, probe):
    probe.on("input", reply={"action": "transform", "text": "changed"})
    probe.on(
        "before_agent_start", reply={"systemPrompt": "SYSTEM", "messages": [{"customType": "x", "content": "added"}]}
    )
    probe.on("tool_call", reply={"input": {"command": "touch other"}})
    probe.on("tool_result", reply={"content": "patched"})
    model.will(calls("bash", command="touch original"))
    piso.run("-p", "go")
    assert model.last.texts() == ["SYSTEM", "changed", "added", "", "patched"]
    assert [path.name for path in piso.project.iterdir()] == ["other"]


def test_context_and_payload_change_one_request_only(piso, model, probe):
    probe.on("context", reply={"messages": [{"role": "user", "content": "instead"}]})
    probe.on("before_provider_request", reply={"payload": {"messages": [], "mine": 1}})
    piso.run("-p", "go")
    assert probe.inputs("before_provider_request")[0]["payload"]["messages"][-1]["content"] == "instead"
    assert model.last.body["mine"] == 1
    assert "instead" not in piso.session_files()[0].read_text()


def test_input_and_user_bash_can_be_taken_over(piso, model, probe):
    probe.on("input", reply={"action": "handled"})
    probe.on("user_bash", reply={"result": {"output": "elsewhere", "exitCode": 3}})
    client = piso.rpc()
    assert client.call("prompt", message="go")["disposition"] == "handled"
    assert client.call("bash", command="touch ran")["output"] == "elsewhere"
    assert not model.requests
    assert not (piso.project / "ran").exists()


@pytest.mark.parametrize("gate", [{"reply": {"block": True, "reason": "probe says no"}}, {"steps": ["throw"]}])
def test_the_first_refusal_wins_and_a_failed_gate_refuses(piso, model, probe, gate):
    probe.on("tool_call", *gate.get("steps", []), reply=gate.get("reply"))
    (later := Probe(piso, "second")).on("tool_call")
    model.will(calls("bash", command="touch ran"))
    piso.run("-p", "go")
    assert "probe" in model.last.texts("tool")[0]
    assert not (piso.project / "ran").exists()
    assert not later.inputs("tool_call")


def test_a_handler_that_throws_is_named_and_the_run_goes_on(piso, model, probe):
    probe.on("turn_end", "throw")
    (later := Probe(piso, "second")).on("turn_end")
    finished = piso.run("-p", "go")
    assert finished.stdout == "ok\n"
    assert "probe" in finished.stderr
    assert "thrown on purpose" in finished.stderr
    assert later.inputs("turn_end")


def test_a_steer_from_turn_end_rides_the_next_request_however_slow_input_is(piso, model, probe):
    probe.on("input", do("sleep", ms=100))
    probe.on(
        "tool_execution_end",
        do("send_user_message", text="steered"),
        do("send_message", customType="x", content="custom"),
    )
    model.will(calls("bash", command="true"))
    piso.run("-p", "go")
    assert model.requests[1].texts()[-2:] == ["steered", "custom"]
    assert [it["source"] for it in probe.inputs("input")] == ["interactive", "extension"]


def test_a_late_send_is_an_error_for_the_plugin_alone(piso, model, probe):
    probe.on("session_shutdown", do("send_user_message", text="late"))
    assert piso.run("-p", "go").stderr == ""
    assert "ended" in probe.errors[0]
    assert len(model.requests) == 1


def test_changes_of_session_can_be_cancelled(piso, model, probe):
    piso.settings(compaction={"keepRecentTokens": 1})
    for event in ("session_before_switch", "session_before_fork", "session_before_compact"):
        probe.on(event, reply={"cancel": True})
    client = piso.rpc()
    client.prompt("one")
    client.prompt("two")
    entry = client.call("get_fork_messages")["messages"][1]["entryId"]
    assert client.call("new_session")["cancelled"]
    assert client.call("fork", entryId=entry)["cancelled"]
    assert not client.request("compact")["success"]
    assert len(model.requests) == 2


def test_changes_of_model_name_and_context_are_told(piso, model, probe):
    piso.turn_reflection_off()
    piso.use_model(model, reasoning=True)
    piso.settings(compaction={"keepRecentTokens": 1})
    probe.on("session_before_compact", reply={"compaction": {"summary": "my summary"}})
    for event in ("session_compact", "model_select", "thinking_level_select", "session_info_changed"):
        probe.on(event)
    client = piso.rpc()
    client.prompt("one")
    client.prompt("two")
    client.call("compact")
    client.call("set_thinking_level", level="high")
    client.call("set_model", provider="local", modelId="large")
    client.call("set_session_name", name="named")
    assert probe.inputs("session_compact")[0]["compactionEntry"]["summary"] == "my summary"
    assert len(model.requests) == 2
    assert probe.inputs("thinking_level_select")[0]["level"] == "high"
    assert probe.inputs("session_info_changed")[0]["name"] == "named"
    assert [probe.inputs("model_select")[0][key]["id"] for key in ("previousModel", "model")] == ["small", "large"]


def test_a_plugin_brings_skills_and_templates(piso, model, probe):
    piso.write("s/a/SKILL.md", "---\nname: a\ndescription: from the plugin\n---\n")
    piso.write("p/greet.md", "Greet $1")
    probe.on("resources_discover", reply={"skillPaths": ["s"], "promptPaths": ["p"]})
    piso.run("-p", "/greet you")
    assert "from the plugin" in model.last.system
    assert model.last.texts("user") == ["Greet you"]


def test_unknown_names_are_errors_that_name_them(piso, model, probe):
    probe.at_init(do("subscribe", event="turn_ended", handler="x"), do("levitate"), do("clear_timer", id=99))
    piso.run("-p", "go")
    for name, error in zip(("turn_ended", "levitate", "99"), probe.errors, strict=True):
        assert name in error
