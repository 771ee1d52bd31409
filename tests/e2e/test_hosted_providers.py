"""The providers of the catalog, each moved to loopback by its baseUrl."""

import json

import pytest
from harness import Reply, fails, says, sse
from harness.formats import PNG, call_in_kind, gemini, text_in_kind

BASH = {"functionCall": {"name": "bash", "args": {"command": "echo a"}}}


def move(piso, provider, path="", key="the-key", **entry):
    server = piso.start_server()
    server.always(text_in_kind)
    piso.config("models.json", {"providers": {provider: {"baseUrl": server.url + path, **entry}}})
    piso.config("auth.json", {provider: {"type": "api_key", "key": key}} if key else {})
    piso.settings(defaultProvider=provider, retry={"baseDelayMs": 1})
    return server


def test_gemini_gets_its_signatures_back_on_the_same_parts(piso):
    server = move(piso, "google", "/v1beta")
    thought = [{"thought": True, "text": "h"}, {"thought": True, "text": "m"}]
    usage = {"promptTokenCount": 100, "cachedContentTokenCount": 60, "candidatesTokenCount": 3, "thoughtsTokenCount": 4}
    server.will(gemini(*thought, BASH | {"thoughtSignature": "U0lH"}, BASH, **usage))
    server.will(gemini({"text": "done"}, {"text": "", "thoughtSignature": "RU5E"}))
    piso.run("-p", "one", "two")
    assert server.last.path == "/v1beta/models/gemini-4-argon:streamGenerateContent?alt=sse"
    assert server.last.headers["x-goog-api-key"] == "the-key"
    assert server.last.body["generationConfig"]["thinkingConfig"] == {
        "includeThoughts": True,
        "thinkingLevel": "MEDIUM",
    }
    _, calls, results, answer, _ = (item["parts"] for item in server.last.body["contents"])
    assert calls[0] == {"thought": True, "text": "hm"}
    assert [part.get("thoughtSignature") for part in calls[1:]] == ["U0lH", None]
    assert [it["functionResponse"]["id"] for it in results] == [it["functionCall"]["id"] for it in calls[1:]]
    assert results[0]["functionResponse"]["response"] == {"output": "a\n"}
    assert answer == [{"text": "done", "thoughtSignature": "RU5E"}]
    counted = next(it["message"]["usage"] for it in piso.session_entries() if "usage" in it.get("message", {}))
    assert (counted["input"], counted["cacheRead"], counted["output"]) == (40, 60, 7)

    piso.run("-c", "--model", "gemini-3.8-flash", "-p", "another model")
    assert server.last.body["contents"][1]["parts"][0]["thoughtSignature"] == "skip_thought_signature_validator"
    assert b"U0lH" not in server.last.raw


@pytest.mark.parametrize(("model", "is_inside"), [("gemini-4-argon", True), ("gemini-2.5-flash", False)])
def test_gemini_gets_the_image_of_a_result_where_it_can_take_it(piso, model, is_inside):
    server = move(piso, "google", "/v1beta")
    piso.write("a.png", PNG)
    server.will(lambda request: call_in_kind(request, "read", path="a.png"))
    piso.run("--model", model, "-p", "look")
    last = server.last.body["contents"][-1]["parts"][-1]
    assert (last["functionResponse"]["parts"][0] if is_inside else last)["inlineData"]["mimeType"] == "image/png"


@pytest.mark.parametrize("reason", ["RECITATION", "SAFETY", "OTHER", "MISSING_THOUGHT_SIGNATURE"])
def test_an_answer_that_gemini_stops_is_no_success(piso, reason):
    server = move(piso, "google", "/v1beta")
    server.will(gemini({"text": "half"}, finish=reason), Reply([sse({"promptFeedback": {"blockReason": reason}})]))
    for _ in range(2):
        assert reason in piso.run("-p", "go", code=1).stderr


def test_a_malformed_call_of_gemini_is_asked_for_again(piso):
    server = move(piso, "google", "/v1beta")
    server.will(gemini({"text": "I will edit it."}, finish="MALFORMED_FUNCTION_CALL"))
    assert piso.run("-p", "go").stdout == "ok\n"


def test_another_address_for_google_gets_chat_and_then_the_native_format(piso):
    server = move(piso, "google", "/proxy")
    piso.run("--model", "gemini-4-neon:xhigh", "-p", "go")
    assert (server.last.path, server.last.body["reasoning_effort"]) == ("/proxy/chat/completions", "high")
    server.will(fails(404, "no such page"))
    piso.run("-p", "go")
    assert server.last.path.startswith("/proxy/models/")


def test_azure_takes_its_address_and_deployments_from_variables(piso):
    server = piso.start_server()
    server.always(text_in_kind)
    piso.env |= {"AZURE_OPENAI_API_KEY": "the-key", "AZURE_OPENAI_DEPLOYMENT_NAME_MAP": "a=b, gpt-6.2-sol = ours"}
    assert "AZURE_OPENAI_BASE_URL" in piso.run("--model", "azure/gpt-6.2-sol", "-p", "go", code=1).stderr
    piso.env["AZURE_OPENAI_BASE_URL"] = f"{server.url}/openai/v1/"
    piso.run("-p", "go")
    assert (server.last.path, server.last.body["model"]) == ("/openai/v1/responses?api-version=v1", "ours")
    assert (server.last.headers["api-key"], server.last.headers["authorization"]) == ("the-key", None)


def test_cloudflares_gateway_gets_the_key_in_its_own_header_alone(piso):
    server = move(piso, "cloudflare-ai-gateway", "/{CLOUDFLARE_ACCOUNT_ID}")
    piso.env["CLOUDFLARE_ACCOUNT_ID"] = "abc"
    piso.run("-p", "go")
    assert server.last.path == "/abc/chat/completions"
    assert (server.last.headers["cf-aig-authorization"], server.last.headers["authorization"]) == (
        "Bearer the-key",
        None,
    )


def test_anthropics_bearer_token_goes_alone(piso):
    server = move(piso, "anthropic", key="")
    piso.env["ANTHROPIC_AUTH_TOKEN"] = "token"
    piso.run("-p", "go")
    assert (server.last.headers["authorization"], server.last.headers["x-api-key"]) == ("Bearer token", None)


@pytest.mark.parametrize(
    ("provider", "place"),
    [("xai", "prompt_cache_key"), ("mistral", "prompt_cache_key"), ("openrouter", "x-session-id")],
)
def test_the_session_is_named_for_the_cache(piso, provider, place):
    server = move(piso, provider)
    piso.run("-p", "go")
    assert (server.last.headers[place] or server.last.body[place]) == piso.session_entries()[0]["id"]


def test_a_long_cache_and_the_users_thinking_budget(piso):
    server = move(piso, "anthropic")
    piso.env["PI_CACHE_RETENTION"] = "long"
    piso.settings(thinkingBudgets={"high": 4000})
    piso.run("--model", "claude-haiku-4-5:high", "-p", "go")
    assert server.last.body["thinking"]["budget_tokens"] == 4000
    assert server.last.raw.count(b'"ttl":"1h"') == server.last.raw.count(b"cache_control") == 2


def test_anthropic_gets_the_image_of_a_failed_call_after_the_results(piso):
    server = move(piso, "anthropic")
    piso.write("a.png", PNG)
    server.will(lambda request: call_in_kind(request, "read", path="a.png"))
    piso.run("-p", "look")
    file = piso.session_files()[0]
    file.write_text(file.read_text().replace('"isError":false', '"isError":true'))
    piso.run("-c", "-p", "again")
    result, _, image = server.last.messages[2]["content"]
    assert (result["is_error"], [it["type"] for it in result["content"]], image["type"]) == (True, ["text"], "image")


def variable(name, **more):
    return {"$var": f"thinking.{name}", **more}


TEMPLATE = {"on": variable("enabled"), "how": variable("effort", omitWhenOff=True), "n": variable("budget"), "x": 1}


@pytest.mark.parametrize(
    ("compat", "level", "sent"),
    [
        (
            {"thinkingFormat": "chat-template", "chatTemplateKwargs": TEMPLATE},
            "low",
            {"chat_template_kwargs": {"on": True, "how": "low", "n": 2048, "x": 1}},
        ),
        (
            {"thinkingFormat": "baseten", "chatTemplateArgs": TEMPLATE},
            "off",
            {"chat_template_args": {"on": False, "x": 1}},
        ),
        ({"thinkingFormat": "zai"}, "low", {"thinking": {"type": "enabled", "clear_thinking": False}}),
        ({"supportsThinkingTokenBudget": True}, "medium", {"thinking_token_budget": 8192, "temperature": 1}),
        ({"vllmPriority": 3, "zaiToolStream": True}, "high", {"priority": 3, "tool_stream": True, "temperature": 0.6}),
    ],
)
def test_pis_switches_for_local_servers(piso, model, compat, level, sent):
    sampling = {"samplingParams": {"temperature": 1}, "samplingParamsByThinkingLevel": {"high": {"temperature": 0.6}}}
    piso.use_model(model, reasoning=True, compat=compat, **sampling)
    assert piso.run("--thinking", level, "-p", "go").stderr == ""
    assert {key: model.last.body.get(key) for key in sent} == sent


def test_a_switch_without_effect_is_named(piso, model):
    piso.use_model(model, compat={"supportsToolSearch": True, "supportsStrictMode": False, "thinkingFormat": "new"})
    assert 'ignores compat.supportsToolSearch, compat.thinkingFormat "new"\n' in piso.run("-p", "go").stderr


def test_a_sessions_model_is_not_swapped_for_a_like_one(piso):
    server = move(piso, "anthropic")
    piso.settings(defaultModel="claude-opus")
    piso.run("-p", "one")
    piso.run("-c", "-p", "two")
    assert [it.body["model"] for it in server.requests] == ["claude-opus"] * 2
    assert server.last.body["thinking"]["type"] == "adaptive"


def test_a_long_prompt_is_priced_by_its_tier(piso, model):
    piso.use_model(model, contextWindow=10**6, cost={"input": 1, "tiers": [{"inputTokensAbove": 100_000, "input": 5}]})
    model.will(says("a", prompt_tokens=100_000), says("b", prompt_tokens=200_000))
    records = piso.run("--mode", "json", "one", "two").records
    costs = [it["message"]["usage"]["cost"]["input"] for it in records if it["type"] == "turn_end"]
    assert costs == pytest.approx([0.1, 1.0])


def test_pis_newer_lists_are_read(piso):
    server = move(piso, "groq")
    fresh = {"id": "brand-new", "type": "chat", "contextWindow": 50_000, "maxTokens": 777}
    piso.config("models-store.json", json.dumps({"groq": {"lastModified": 4e12, "models": [fresh]}}))
    assert piso.run("--model", "brand-new", "-p", "go").stderr == ""
    assert server.last.body["max_completion_tokens"] == 777
