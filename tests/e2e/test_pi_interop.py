"""piso beside the real pi, on one agent dir. Set PI to pi's program, with its `node` on PATH."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import PATIENCE, RpcClient, calls

PI = shutil.which(os.environ.get("PI", ""))
pytestmark = [
    pytest.mark.peers,
    pytest.mark.skipif(PI is None, reason="PI does not name the program of an installed pi"),
]


@pytest.fixture
def pi(piso):
    """Starts pi's RPC mode in piso's sandbox."""

    def start(*arguments):
        process = piso.start("--mode", "rpc", *arguments, stdin=subprocess.PIPE, executable=PI)
        return RpcClient(process)

    piso.env["PI_OFFLINE"] = "1"
    return start


def exchange(client, prompt):
    client.prompt(prompt)
    assert (client.close(), client.stderr) == (0, "")


def history(request):
    return [
        text for text, message in zip(request.texts(), request.messages, strict=True) if message["role"] != "system"
    ]


def test_a_session_passes_back_and_forth(piso, pi, model):
    piso.write("a.txt", "content")
    expected = []
    for turn, start in enumerate([pi, piso.rpc, pi, piso.rpc]):
        model.will(calls("read", path="a.txt"), f"reply {turn}")
        exchange(start("-c"), f"prompt {turn}")
        expected += [f"prompt {turn}", "", "content"]
        assert history(model.last) == expected
        expected += [f"reply {turn}"]
    assert len(piso.session_files()) == 1


@pytest.mark.parametrize("compactor", ["pi", "piso"])
def test_both_see_the_same_conversation_after_a_compaction(piso, pi, model, compactor):
    piso.turn_reflection_off()
    piso.settings(compaction={"keepRecentTokens": 100})
    first, second = (pi, piso.rpc) if compactor == "pi" else (piso.rpc, pi)
    exchange(second(), "old " * 500)
    client = first("-c")
    client.prompt("kept " * 500)
    model.always("the gist")
    client.call("compact")
    model.always("ok")
    exchange(client, "after")
    seen_by_first = history(model.last)

    exchange(second("-c"), "the other")
    assert "the gist" in history(model.last)[0]
    assert not model.last.mentions("old old")
    assert history(model.last)[1:] == [*seen_by_first[1:], "ok", "the other"]
    assert "read" in model.last.tool_names
    assert model.last.system


def test_pi_takes_over_the_name_model_and_thinking_level(piso, pi, model):
    piso.use_model(model, reasoning=True)
    client = piso.rpc("--thinking", "high", "--name", "from piso")
    client.call("bash", command="echo $((6 * 7))")
    exchange(client, "go")

    client = pi("-c")
    state = client.call("get_state")
    assert (state["sessionName"], state["model"]["id"], state["thinkingLevel"]) == ("from piso", "small", "high")
    exchange(client, "go on")
    assert model.last.mentions("42")


def test_each_keeps_the_settings_of_the_other(piso, pi, model):
    piso.settings(disabledPlugins=["advisor"], tuiMode="regular")
    piso.config("extensions/hello.ts", "export default function () {}")
    for start, command in [(piso.rpc, "set_steering_mode"), (pi, "set_follow_up_mode")]:
        client = start()
        client.call(command, mode="all")
        exchange(client, "go")

    for start in (piso.rpc, pi):
        state = start().call("get_state")
        assert state["steeringMode"] == state["followUpMode"] == "all"
    assert {"disabledPlugins": ["advisor"], "tuiMode": "regular"}.items() <= piso.settings().items()
    assert not {"agents", "commands", "hooks", "tools"} & {path.name for path in piso.agent_dir.iterdir()}


# pi's client can only start a Node script, so this one stands in for pi's and hands its streams to piso.
LAUNCHER = """
const piso = require("node:child_process").spawn(process.env.PISO, process.argv.slice(2), {stdio: "inherit"});
process.on("SIGTERM", () => piso.kill());
piso.on("exit", (code) => process.exit(code));
"""

DRIVER = """
const {RpcClient} = await import(process.argv[2]);
const client = new RpcClient({cliPath: process.argv[3], provider: "local", model: "small"});
await client.start();
const events = await client.promptAndWait("one");
await client.setModel("local", "large");
await client.promptAndWait("two");
const seen = {
  events: events.map((event) => event.type),
  text: await client.getLastAssistantText(),
  replies: (await client.getSessionStats()).assistantMessages,
  forked: (await client.fork((await client.getForkMessages())[1].entryId)).text,
  output: (await client.bash("echo hi")).output,
  model: (await client.getState()).model.provider,
  error: await client.setModel("local", "nope").catch((error) => error.message),
};
await client.stop();
console.log(JSON.stringify(seen));
"""


def test_pis_own_client_drives_piso(piso, model):
    model.will("reply one", "reply two")
    package = next(folder for folder in Path(PI).resolve().parents if (folder / "docs/rpc.md").exists())
    client = package / "dist/modes/rpc/rpc-client.js"
    command = ["node", piso.write("driver.mjs", DRIVER), client, piso.write("launcher.cjs", LAUNCHER)]
    environment = piso.env | {"PISO": str(piso.program)}
    seen = json.loads(subprocess.check_output(command, cwd=piso.project, env=environment, timeout=PATIENCE))

    assert seen.pop("events")[-3:] == ["turn_end", "agent_end", "agent_settled"]
    assert seen == {
        "text": "reply two",
        "replies": 2,
        "forked": "two",
        "output": "hi\n",
        "model": "local",
        "error": "Model not found: local/nope",
    }
    assert [request.body["model"] for request in model.requests] == ["small", "large"]
