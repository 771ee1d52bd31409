"""What particular services demand of a request, and their own ways to report trouble."""

import json
import re

import pytest
from harness import DONE, Reply, calls, delta, says, sse, stream

CALL = {"index": 0, "id": "call_of_another_shape", "function": {"name": "bash", "arguments": '{"command": "true"}'}}


def serve_as(piso, model, provider, model_id="m", **fields):
    """piso knows a service by the provider's id, wherever it is."""
    models = [{"id": model_id, "reasoning": True, **fields}]
    definition = {"baseUrl": model.url, "api": "openai-completions", "apiKey": "key", "models": models}
    piso.config("models.json", {"providers": {provider: definition}})
    piso.settings(defaultProvider=provider, defaultModel=model_id, compaction={"keepRecentTokens": 20})


def replies_in(request):
    return [message for message in request.messages if message["role"] == "assistant"]


def test_deepseek_gets_reasoning_back_with_every_reply(piso, model):
    serve_as(piso, model, "deepseek")
    model.will(stream(delta(reasoning_content="hm"), delta(tool_calls=[CALL])), calls("bash", command="true"))
    piso.run("-p", "go")
    assert [reply["reasoning_content"] for reply in replies_in(model.last)] == ["hm", ""]


def test_groq_gets_its_reasoning_back(piso, model):
    serve_as(piso, model, "groq")
    model.will(stream(delta(reasoning="hm"), delta(tool_calls=[CALL])))
    piso.run("-p", "go")
    assert replies_in(model.last)[0]["reasoning"] == "hm"


def test_openrouter_gets_its_reasoning_details_back_joined(piso, model):
    serve_as(piso, model, "openrouter")
    detail = {"type": "reasoning.text", "index": 0}
    pieces = [delta(reasoning_details=[detail | it]) for it in ({"text": "h"}, {"text": "m"}, {"signature": "SIG"})]
    model.will(stream(*pieces, delta(tool_calls=[CALL])))
    piso.run("-p", "go")
    assert replies_in(model.last)[0]["reasoning_details"] == [detail | {"text": "hm", "signature": "SIG"}]


def test_gemini_gets_a_stand_in_signature_and_no_unknown_field(piso, model):
    serve_as(piso, model, "google")
    model.will(stream(delta(tool_calls=[CALL])))
    piso.run("-p", "go")
    assert replies_in(model.last)[0]["tool_calls"][0]["extra_content"]["google"]["thought_signature"]
    assert "store" not in model.last.body


@pytest.mark.parametrize(("provider", "model_id"), [("mistral", "m"), ("local", "Devstral-Small")])
def test_mistral_gets_ids_of_nine_characters_and_alternating_roles(piso, model, provider, model_id):
    serve_as(piso, model, provider, model_id)
    piso.config("cnife-agent-loop-reflection.json", {"reminderTurnsInterval": 1})
    model.will(stream(delta(tool_calls=[CALL])))
    piso.run("-p", "go")
    assert re.fullmatch("[a-zA-Z0-9]{9}", replies_in(model.last)[0]["tool_calls"][0]["id"])
    roles = [message["role"] for message in model.last.messages]
    assert roles == ["system", "user", "assistant", "tool", "assistant", "user"]


def test_a_call_that_groq_refuses_as_badly_generated_is_asked_again(piso, model):
    error = {"message": "Failed to call a function.", "code": "tool_use_failed", "failed_generation": "<function"}
    model.will(Reply([json.dumps({"error": error}).encode()], 400, "application/json"), "second try")
    assert piso.run("-p", "go").stdout == "second try\n"


def test_a_success_with_more_input_than_the_window_leads_to_a_compaction(piso, model):
    serve_as(piso, model, "zai", contextWindow=100_000)
    model.will("long " * 200, says("answer " * 30, prompt_tokens=101_000), "IN-SHORT")
    piso.run("-ne", "-p", "old topic", "new topic", "next")
    assert model.last.mentions("IN-SHORT")
    assert not model.last.mentions("old topic")


@pytest.mark.parametrize(
    "overflow",
    [
        Reply([delta("length"), sse({"choices": [], "usage": {"prompt_tokens": 128_000}}), DONE]),
        Reply([], 400, "text/plain"),
        Reply([], 413, "text/plain"),
    ],
    ids=["MiMo", "Cerebras 400", "Cerebras 413"],
)
def test_an_overflow_that_does_not_say_so_is_compacted(piso, model, overflow):
    serve_as(piso, model, "cerebras")
    model.will("long " * 200, overflow, "IN-SHORT", "fits now")
    assert piso.run("-ne", "-p", "old topic", "new topic").stdout == "fits now\n"
    assert model.last.mentions("IN-SHORT")
