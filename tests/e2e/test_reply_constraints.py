"""Schemas, forced tools and the other options of `complete` and sub-agents, on the wire and when refused."""

import json
import threading

import pytest
from harness.probe import Probe, do
from harness.replies import Reply, calls, delta, fails, says, stream

SCHEMA = {
    "type": "object",
    "properties": {"why": {"type": "string", "maxLength": 80}, "answer": {"enum": ["yes", "no"]}},
    "required": ["why", "answer"],
}
VALUE = {"why": "because", "answer": "no"}
TOOLS = [{"name": name, "description": "-"} for name in ("first", "second")]


def question(**options):
    return do("complete", messages=[{"role": "user", "content": "Q"}], **options)


def ask(piso, *steps):
    probe = Probe(piso)
    probe.command("go", *steps)
    piso.rpc().call("prompt", message="/go")
    return probe


def value_of(reply):
    assert reply["stopReason"] == "stop", reply
    return json.loads(reply["content"][-1]["text"])


def other_model(piso, model, api, **fields):
    entry = {"baseUrl": model.url, "api": api, "apiKey": "k", "models": [{"id": "m", **fields}]}
    models = json.loads((piso.agent_dir / "models.json").read_text())
    piso.config("models.json", {"providers": {**models["providers"], "other": entry}})
    return "other/m"


def test_a_schema_is_sent_in_order_and_strict_and_a_fence_is_removed(piso, model):
    model.will(f"```json\n{json.dumps(VALUE)}\n```", "{}")
    optional = {**SCHEMA, "required": ["why"]}
    probe = ask(piso, question(replySchema=SCHEMA, temperature=0), question(replySchema=optional))
    assert value_of(probe.results("complete")[0]) == VALUE
    strict, loose = (request.body["response_format"]["json_schema"] for request in model.requests)
    assert strict == {"name": "reply", "strict": True, "schema": {**SCHEMA, "additionalProperties": False}}
    assert list(strict["schema"]["properties"]) == ["why", "answer"]
    assert loose == {"name": "reply", "strict": False, "schema": optional}
    assert [request.body.get("temperature") for request in model.requests] == [0, None]


def test_each_format_has_its_own_words(piso, model):
    model.always(fails(400, "no"))
    for api in ("openai-responses", "anthropic-messages"):
        name = other_model(piso, model, api)
        ask(piso, question(model=name, replySchema=SCHEMA), question(model=name, tools=TOOLS, forcedTool="second"))
    responses_schema, responses_tool, anthropic_schema, anthropic_tool = (request.body for request in model.requests)
    assert responses_schema["text"]["format"]["type"] == "json_schema"
    assert responses_schema["text"]["format"]["strict"]
    assert responses_tool["tool_choice"] == {"type": "function", "name": "second"}
    why = anthropic_schema["output_config"]["format"]["schema"]["properties"]["why"]
    assert why == {"type": "string", "description": "(maxLength: 80)"}
    assert anthropic_tool["tool_choice"] == {"type": "tool", "name": "second"}


def test_a_refused_schema_becomes_a_forced_tool_and_is_not_tried_again(piso, model):
    model.will(fails(400, "This response_format type is unavailable now"))
    model.always(lambda request: calls(request.tool_names[0], **VALUE))
    probe = ask(piso, question(replySchema=SCHEMA), question(replySchema=SCHEMA))
    assert [value_of(reply) for reply in probe.results("complete")] == [VALUE, VALUE]
    assert [request.body.get("tool_choice") for request in model.requests] == [None, "required", "required"]


def test_a_server_that_refuses_everything_gets_the_schema_in_the_prompt(piso, model):
    def server(request):
        refused = [name for name in ("response_format", "tool_choice", "temperature") if name in request.body]
        return fails(400, f"{refused[0]} is not supported") if refused else json.dumps(VALUE)

    model.always(server)
    probe = ask(piso, *[question(replySchema=SCHEMA, temperature=0.1)] * 2)
    assert [value_of(reply) for reply in probe.results("complete")] == [VALUE, VALUE]
    assert len(model.requests) == 5
    assert '"maxLength":80' in model.last.system


@pytest.mark.parametrize(
    ("options", "answer", "cause"),
    [
        ({"replySchema": SCHEMA}, fails(400, "the model is unknown"), "the model is unknown"),
        ({"replySchema": SCHEMA}, "Certainly!", "not JSON"),
        ({"tools": TOOLS, "forcedTool": "*"}, "I would rather talk.", "had to call a tool"),
        ({"timeoutMs": 1500}, Reply([threading.Event()]), "deadline of 1.5 s"),
    ],
)
def test_other_failures_are_reported_and_not_worked_around(piso, model, options, answer, cause):
    model.always(answer)
    [reply] = ask(piso, question(**options)).results("complete")
    assert reply["stopReason"] == "error"
    assert cause in reply["errorMessage"]
    assert len(model.requests) <= 1


def test_bad_options_are_errors(piso, model):
    probe = ask(piso, question(tools=TOOLS, forcedTool="third"), question(replySchema="object"))
    assert ["third" in probe.errors[0], "replySchema" in probe.errors[1]] == [True, True]
    assert not model.requests


def test_a_model_that_must_think_gets_room_and_no_temperature(piso, model):
    name = other_model(piso, model, "openai-completions", reasoning=True, thinkingLevelMap={"off": None})
    ask(piso, question(model=name, maxTokens=5, temperature=0))
    assert model.last.body["max_tokens"] == 8197
    assert "temperature" not in model.last.body


def test_a_model_that_thinks_unasked_gets_room_from_then_on(piso, model):
    model.will(stream(delta(reasoning_content="Let me"), finish="length"))
    probe = ask(piso, question(maxTokens=5), question(maxTokens=5))
    assert [reply["stopReason"] for reply in probe.results("complete")] == ["stop", "stop"]
    assert [request.body["max_tokens"] > 5 for request in model.requests] == [False, True, True]


def test_the_users_temperature_wins_and_examples_are_sent(piso, model):
    name = other_model(piso, model, "openai-completions", samplingParams={"temperature": 0.7})
    roles = ["user", "assistant", "user"]
    ask(piso, do("complete", model=name, temperature=0, messages=[{"role": r, "content": r} for r in roles]))
    assert (model.last.body["temperature"], model.last.texts()) == (0.7, roles)


def test_cost_can_be_left_out_of_the_session(piso, model):
    model.always(says("ok", prompt_tokens=90))
    probe = Probe(piso)
    probe.command("go", question(countCost=False), question())
    client = piso.rpc()
    client.call("prompt", message="/go")
    assert client.call("get_session_stats")["tokens"]["input"] == 90


def test_a_named_tool_binds_only_the_first_reply_of_a_sub_agent(piso, model):
    model.will(calls("ls"), json.dumps(VALUE))
    step = do("run_sub_agent", prompt="P", builtinTools=["read", "ls"], forcedTool="ls", replySchema=SCHEMA)
    [result] = ask(piso, step).results("run_sub_agent")
    assert json.loads(result["text"]) == VALUE
    sent = [(request.tool_names, request.body.get("tool_choice")) for request in model.requests]
    assert sent == [(["ls"], "required"), (["read", "ls"], None)]


def test_a_mock_responder_sees_what_is_wanted(piso):
    probe = Probe(piso)
    probe.at_init(do("register_mock_responder", handler=probe.handler("mock", reply={"content": json.dumps(VALUE)})))
    probe.command("go", question(model="mock", replySchema=SCHEMA))
    piso.rpc().call("prompt", message="/go")
    assert probe.inputs("mock")[0]["replySchema"] == SCHEMA
    assert value_of(probe.results("complete")[0]) == VALUE
