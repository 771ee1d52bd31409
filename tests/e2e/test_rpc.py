"""Every command of `--mode rpc`, its framing, and how it ends."""

import json
import signal
import subprocess
import threading
from pathlib import Path

import pytest
from harness import PATIENCE, delta, fails, is_running, says, stream

pytestmark = pytest.mark.threads

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="


@pytest.fixture
def rpc(piso, model):
    piso.use_model(model, reasoning=True, input=["text", "image"])
    return piso.rpc()


def hold_a_run(rpc, model):
    """Starts a run whose reply streams until the returned event is set."""
    release = threading.Event()
    model.will(stream(delta(content="held"), release))
    rpc.call("prompt", message="work")
    rpc.take("message_update")
    return release


def test_a_prompt_is_answered_before_its_events(rpc, model):
    model.will("line\u2028separator")
    records = rpc.prompt("look", images=[{"type": "image", "data": PIXEL, "mimeType": "image/png"}])
    kinds = [record["type"] for record in records]
    assert kinds.index("response") < kinds.index("agent_start") < kinds.index("message_update")
    assert records[kinds.index("response")]["data"] == {"disposition": "started"}
    assert b"data:image/png;base64," in model.last.raw
    assert rpc.call("get_last_assistant_text") == {"text": "line\u2028separator"}
    assert [message["role"] for message in rpc.call("get_messages")["messages"]][-2:] == ["user", "assistant"]
    assert (rpc.close(), rpc.stderr) == (0, "")


def test_input_during_a_run_is_queued(rpc, model):
    release = hold_a_run(rpc, model)
    assert not rpc.request("prompt", message="refused")["success"]
    assert rpc.call("follow_up", message="last") == {"disposition": "queued"}
    assert rpc.call("steer", message="first") == {"disposition": "queued"}
    assert rpc.call("prompt", message="second", streamingBehavior="steer") == {"disposition": "queued"}
    state = rpc.call("get_state")
    assert (state["isStreaming"], state["pendingMessageCount"]) == (True, 3)
    release.set()
    rpc.take("agent_settled")
    assert [request.texts("user")[-1] for request in model.requests] == ["work", "first", "second", "last"]


@pytest.mark.parametrize(
    ("command", "setter", "key"),
    [("steer", "set_steering_mode", "steeringMode"), ("follow_up", "set_follow_up_mode", "followUpMode")],
)
def test_a_queue_can_be_delivered_all_at_once(piso, rpc, model, command, setter, key):
    rpc.call(setter, mode="all")
    release = hold_a_run(rpc, model)
    rpc.call(command, message="a")
    rpc.call(command, message="b")
    release.set()
    rpc.take("agent_settled")
    assert [request.texts("user") for request in model.requests] == [["work"], ["work", "a", "b"]]
    assert rpc.call("get_state")[key] == piso.settings()[key] == "all"


def test_clear_queue_and_abort(rpc, model):
    hold_a_run(rpc, model)
    rpc.call("steer", message="a")
    rpc.call("follow_up", message="b")
    assert rpc.call("clear_queue") == {"steering": ["a"], "followUp": ["b"]}
    rpc.call("abort")
    assert not rpc.call("get_state")["isStreaming"]
    assert rpc.take("agent_settled")["aborted"]
    assert len(model.requests) == 1


def test_models(rpc, model):
    assert [each["id"] for each in rpc.call("get_available_models")["models"]] == ["small", "large"]
    assert rpc.request("set_model", provider="local", modelId="nope")["error"] == "Model not found: local/nope"
    assert rpc.call("set_model", provider="local", modelId="large")["id"] == "large"
    rpc.prompt("go")
    assert model.last.body["model"] == "large"
    cycled = rpc.call("cycle_model")
    assert (cycled["model"]["id"], cycled["isScoped"]) == ("small", False)
    assert "local-secret" not in json.dumps(rpc.records)


def test_thinking(rpc, model):
    assert rpc.call("get_available_thinking_levels") == {"levels": ["off", "minimal", "low", "medium", "high"]}
    rpc.call("set_thinking_level", level="minimal")
    assert rpc.call("cycle_thinking_level") == {"level": "low"}
    rpc.prompt("go")
    assert model.last.body["reasoning_effort"] == rpc.call("get_state")["thinkingLevel"] == "low"

    rpc.call("set_model", provider="local", modelId="large")
    assert rpc.call("get_available_thinking_levels") == {"levels": ["off"]}
    assert rpc.request("cycle_thinking_level")["data"] is None


def test_retries_can_be_given_up_and_turned_off(piso, model):
    piso.settings(retry={"baseDelayMs": 50_000})
    model.always(fails(500, "overloaded"))
    rpc = piso.rpc()
    rpc.call("prompt", message="go")
    rpc.take("auto_retry_start")
    rpc.call("abort_retry")
    rpc.take("agent_settled")

    rpc.call("set_auto_retry", enabled=False)
    rpc.prompt("again")
    assert len(model.requests) == 2
    assert piso.settings()["retry"] == {"baseDelayMs": 50_000, "enabled": False}
    assert rpc.call("get_last_assistant_text").get("text") is None


@pytest.fixture
def long_session(piso, model):
    piso.turn_reflection_off()
    piso.settings(compaction={"keepRecentTokens": 100})
    rpc = piso.rpc()
    rpc.prompt("old " * 500)
    rpc.prompt("new " * 500)
    return rpc


def test_compact(long_session, model):
    rpc = long_session
    model.always("the gist")
    result = rpc.call("compact", customInstructions="mind the tests")
    assert "the gist" in result["summary"]
    assert result["firstKeptEntryId"]
    assert any(request.mentions("mind the tests") for request in model.requests)
    assert rpc.call("get_session_stats")["contextUsage"]["tokens"] is None
    rpc.prompt("go on")
    assert model.last.mentions("the gist")
    assert not model.last.mentions("old old")

    rpc.call("set_auto_compaction", enabled=False)
    assert rpc.call("get_state")["autoCompactionEnabled"] is False


def test_abort_gets_past_a_compaction(long_session, model):
    rpc = long_session
    model.always(stream(threading.Event()))
    compaction = rpc.send("compact")
    rpc.take("compaction_start")
    assert rpc.call("get_state")["isCompacting"]
    rpc.call("abort")
    assert not rpc.take("response", id=compaction)["success"]


def test_bash_streams_and_joins_the_conversation(rpc, model):
    response = rpc.request("bash", command="echo $((6 * 7)); exit 3")
    assert response["data"] == {"output": "42\n", "exitCode": 3, "cancelled": False, "truncated": False}
    assert rpc.take("bash_execution_update", id=response["id"])["delta"] == "42\n"
    rpc.call("bash", command="echo private", excludeFromContext=True)
    rpc.prompt("go")
    assert model.last.mentions("42\n")
    assert not model.last.mentions("private")


def test_abort_bash_ends_only_what_is_running(rpc):
    sleeper = rpc.send("bash", command="sleep 600")
    rpc.call("abort_bash")
    assert rpc.take("response", id=sleeper)["data"]["cancelled"]
    assert rpc.call("bash", command="echo next")["output"] == "next\n"


def test_new_session_and_switch_session(piso, rpc, model):
    rpc.prompt("one")
    first = rpc.call("get_state")["sessionFile"]
    assert rpc.call("new_session", parentSession=first) == {"cancelled": False}
    rpc.prompt("two")
    assert model.last.texts("user") == ["two"]
    assert piso.session_entries()[0]["parentSession"] == first

    assert rpc.call("switch_session", sessionPath=first) == {"cancelled": False}
    assert not rpc.request("switch_session", sessionPath=str(piso.write("notes.txt", "no session")))["success"]
    rpc.prompt("three")
    assert model.last.texts("user") == ["one", "three"]


def test_fork_and_clone(piso, rpc, model):
    rpc.prompt("one")
    rpc.prompt("two")
    offered = rpc.call("get_fork_messages")["messages"]
    assert [message["text"] for message in offered] == ["one", "two"]
    assert rpc.call("fork", entryId=offered[1]["entryId"]) == {"text": "two", "cancelled": False}
    assert rpc.call("clone") == {"cancelled": False}
    rpc.prompt("three")
    assert model.last.texts("user") == ["one", "three"]
    assert len(piso.session_files()) == 3


def test_entries_and_tree(piso, rpc):
    rpc.prompt("one")
    cursor = rpc.call("get_entries")["leafId"]
    rpc.prompt("two")
    stored = piso.session_entries()[1:]
    ids = [entry["id"] for entry in stored]
    assert rpc.call("get_entries") == {"entries": stored, "leafId": ids[-1]}
    assert rpc.call("get_entries", since=cursor)["entries"] == stored[ids.index(cursor) + 1 :]

    nodes = rpc.call("get_tree")["tree"]
    for entry in stored:
        assert [node["entry"] for node in nodes] == [entry]
        nodes = nodes[0]["children"]
    assert nodes == []


def test_stats_name_and_export(piso, rpc, model):
    model.will(says("the answer", prompt_tokens=1000))
    rpc.prompt("go")
    stats = rpc.call("get_session_stats")
    assert (stats["userMessages"], stats["assistantMessages"], stats["toolCalls"]) == (1, 1, 0)
    assert stats["tokens"] == {"input": 1000, "output": 10, "cacheRead": 0, "cacheWrite": 0, "total": 1010}
    assert stats["contextUsage"]["percent"] == pytest.approx(100 * 1010 / 128_000)

    rpc.call("set_session_name", name=" my work ")
    assert rpc.call("get_state")["sessionName"] == "my work"
    assert rpc.call("export_html", outputPath="page.html") == {"path": str(piso.project / "page.html")}
    assert "the answer" in Path(rpc.call("export_html")["path"]).read_text()


def test_get_commands(piso, model):
    template = piso.config("prompts/fix.md", "---\ndescription: Fix it\n---\nFix $1")
    piso.config("skills/ship/SKILL.md", "---\nname: ship\ndescription: Ship it\n---\nSteps")
    commands = {command["name"]: command for command in piso.rpc().call("get_commands")["commands"]}
    assert (commands["fix"]["source"], commands["fix"]["description"]) == ("prompt", "Fix it")
    assert {"path": str(template), "scope": "user"}.items() <= commands["fix"]["sourceInfo"].items()
    assert commands["skill:ship"]["source"] == "skill"


def test_a_bad_command_is_refused_by_name_and_changes_nothing(piso, rpc, model):
    settings = piso.settings()
    for command, fields, cause in [
        ("dance", {}, "Unknown command: dance"),
        ("prompt", {"message": 5}, "message"),
        ("prompt", {"message": "a", "images": "b"}, "images"),
        ("prompt", {"message": "a", "streamingBehavior": "now"}, "streamingBehavior"),
        ("set_auto_retry", {"enabled": "false"}, "enabled"),
        ("set_steering_mode", {"mode": "some"}, "some"),
        ("set_thinking_level", {"level": "deep"}, "deep"),
        ("set_session_name", {"name": " "}, "empty"),
        ("fork", {"entryId": "nowhere"}, "nowhere"),
        ("get_entries", {"since": "nowhere"}, "nowhere"),
        ("switch_session", {"sessionPath": "missing.jsonl"}, "missing.jsonl"),
    ]:
        response = rpc.request(command, **fields)
        assert (response["command"], response["success"]) == (command, False)
        assert cause in response["error"]
    assert piso.settings() == settings
    assert not model.requests


def test_a_bad_line_costs_only_itself(rpc):
    for line, cause in [(b"{", "invalid JSON"), (b"[]", "object"), (b"[" * 9999, "nested"), (b"x" * 2**26, "32 MiB")]:
        rpc.write(line + b"\n")
        assert cause in rpc.take("response", command="parse", success=False)["error"]
    rpc.write(b'\r\n{"type": "get_state", "id": 7}\r\n')
    assert rpc.take("response", id=7)["success"]


def test_a_script_of_commands_is_answered_whole(piso, model):
    script = [{"type": "set_session_name", "name": "scripted"}, *[{"type": "get_state", "id": n} for n in range(200)]]
    records = piso.run("--mode", "rpc", stdin="\n".join(map(json.dumps, script))).records
    states = {record["id"]: record["data"] for record in records if record.get("command") == "get_state"}
    assert sorted(states) == list(range(200))
    assert states[199]["sessionName"] == "scripted"


@pytest.mark.parametrize("by_signal", [False, True])
def test_the_end_stops_the_run_and_the_shell(rpc, model, by_signal):
    rpc.send("bash", command="echo $$; exec sleep 600")
    shell = int(rpc.take("bash_execution_update")["delta"])
    hold_a_run(rpc, model)
    if by_signal:
        rpc.process.send_signal(signal.SIGTERM)
        assert rpc.process.wait(PATIENCE) == 143
    else:
        assert rpc.close() == 0
    assert not is_running(shell)


def test_piso_ends_when_nobody_reads(piso, model):
    process = piso.start("--mode", "rpc", stdin=subprocess.PIPE)
    process.stdout.close()
    process.stdin.write(b'{"type": "get_state"}\n')
    process.stdin.flush()
    assert process.wait(PATIENCE) == 1
