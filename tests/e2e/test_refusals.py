"""No refusal wedges a session: piso asks again without the cause, says so, and goes on."""

import itertools
import json
import time

import pytest
from harness import Reply, calls, delta, fails, says, stream
from harness.formats import PNG, output_text, responses, text_in_kind


def limits(model):
    return [request.body["max_tokens"] for request in model.requests]


@pytest.mark.parametrize(
    ("status", "words", "allowed"),
    [
        (400, "max_tokens: 16384 > 8192, which is the maximum allowed number of output tokens for m-20241022", 8192),
        (402, "This request requires more credits, or fewer max_tokens. You can only afford 3284.", 3284),
        (413, "Request too large on tokens per minute (TPM): Limit 8000, Requested 18000", 8000),
        (400, "This model's maximum context length is 8192 tokens. You requested 900 + 16384 in the completion", 4096),
    ],
)
def test_a_refused_limit_is_lowered_and_stays_so(piso, model, status, words, allowed):
    model.always(lambda request: "ok" if request.body["max_tokens"] <= allowed else fails(status, words))
    finished = piso.run("-p", "one", "two")
    assert limits(model) == [16384, allowed, allowed]
    assert f"at most {allowed} tokens" in finished.stderr


def test_a_refusal_that_no_limit_cures_ends_in_the_servers_words(piso, model):
    model.always(fails(413, "Request too large on tokens per minute (TPM): Limit 8000, Requested 99000"))
    assert "Limit 8000" in piso.run("-p", "go", code=1).stderr.splitlines()[-1]
    assert limits(model) == [16384, 8000, 4000, 2000, 1024]


def test_the_limit_leaves_room_for_thinking_that_is_sent_back(piso, model):
    piso.use_model(model, contextWindow=262_144, maxTokens=262_144, reasoning=True)
    model.will(stream(delta(reasoning_content="hm " * 30_000), delta(content="ok")))
    piso.run("-p", "one", "two")
    assert [len(it.raw) // 3 + it.body["max_tokens"] <= 262_144 for it in model.requests] == [True, True]


def test_a_refused_image_is_left_out_and_a_later_one_is_sent(piso, model):
    piso.use_model(model, input=["text", "image"])
    piso.write("a.png", PNG)
    refusal = fails(400, "At least one of the image dimensions exceed max allowed size: 8000 pixels")
    model.will(calls("read", path="a.png"), refusal, calls("read", path="a.png"))
    assert "without the images" in piso.run("-p", "look").stderr
    assert [request.raw.count(b"base64,") for request in model.requests] == [0, 1, 0, 1]
    assert model.last.mentions("the server refused")


def webp(form, width, height):
    header = {
        "VP8X": bytes(4) + (width - 1).to_bytes(3, "little") + (height - 1).to_bytes(3, "little"),
        "VP8 ": bytes(3) + b"\x9d\x01\x2a" + width.to_bytes(2, "little") + height.to_bytes(2, "little"),
        "VP8L": b"\x2f" + (width - 1 | height - 1 << 14).to_bytes(9, "little"),
    }[form]
    return b"RIFF\x16\0\0\0WEBP" + form.encode() + b"\x0a\0\0\0" + header


@pytest.mark.parametrize("form", ["VP8X", "VP8 ", "VP8L"])
def test_a_webp_that_servers_would_refuse_is_not_sent(piso, model, form):
    piso.use_model(model, input=["text", "image"])
    piso.write("tall.webp", webp(form, 1280, 9000))
    piso.write("fit.webp", webp(form, 2000, 2000))
    model.will(calls("read", path="tall.webp"), calls("read", path="fit.webp"))
    piso.run("-p", "look")
    assert "1280x9000" in model.last.texts("tool")[0]
    assert model.last.raw.count(b"image/webp;base64,") == 1


def test_too_many_images_cost_only_the_earlier_ones(piso, model):
    piso.use_model(model, input=["text", "image"])
    piso.write("a.png", PNG)
    model.will(calls("read", path="a.png"), calls("read", path="a.png"), fails(400, "Too many images"))
    piso.run("-p", "look")
    assert [request.raw.count(b"base64,") for request in model.requests] == [0, 1, 2, 1]


@pytest.mark.parametrize(
    ("field", "words"),
    [
        ("stream_options", "stream_options: Extra inputs are not permitted"),
        ("reasoning_effort", "Unrecognized request argument supplied: reasoning_effort"),
        ("reasoning_effort", "Model grok does not support parameter reasoningEffort."),
        ("reasoning_effort", '"llama3" does not support thinking'),
        ("top_k", "Unsupported parameter: 'top_k'"),
        ("max_tokens", "Unsupported parameter: 'max_tokens' is not supported. Use 'max_completion_tokens' instead."),
    ],
)
def test_a_refused_field_is_left_out(piso, model, field, words):
    piso.use_model(model, reasoning=True, samplingParams={"top_k": 20})
    model.always(lambda request: fails(400, words) if field in request.body else "ok")
    assert "Asking again" in piso.run("-p", "one", "two").stderr
    assert [field in request.body for request in model.requests] == [True, False, False]
    assert {"max_tokens", "max_completion_tokens"} & set(model.last.body)


def test_routing_is_never_given_up(piso, model):
    piso.use_model(model, compat={"openRouterRouting": {"zdr": True}})
    model.always(fails(400, "provider.zdr is not supported by this provider"))
    piso.run("-p", "go", code=1)
    assert len(model.requests) == 1


def test_what_was_given_up_in_vain_comes_back(piso, model):
    model.will(fails(400, "unsupported: stream_options"), fails(400, "no such model"))
    client = piso.rpc()
    client.prompt("one")
    client.prompt("two")
    assert ["stream_options" in request.body for request in model.requests] == [True, False, True]


def test_an_unverified_organisation_does_without_summaries(piso, model):
    piso.use_model(model, "openai-responses", reasoning=True)
    model.will(fails(400, "Your organization must be verified to generate reasoning summaries."), text_in_kind)
    piso.run("-p", "go")
    assert model.last.body["reasoning"] == {"effort": "medium"}


def test_reasoning_that_another_account_encrypted_is_left_out(piso, model):
    piso.use_model(model, "openai-responses", reasoning=True)
    reasoning = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "OLD"}
    model.will(responses(reasoning, output_text("one")), fails(400, "invalid_encrypted_content"), text_in_kind)
    piso.run("-p", "one", "two")
    assert [b"OLD" in request.raw for request in model.requests] == [False, True, False]


def test_a_proxys_error_page_costs_no_image(piso, model):
    piso.use_model(model, input=["text", "image"])
    piso.write("a.png", PNG)
    model.will(Reply([b"<title>Bad Gateway</title><style>background-image: none</style>"], 502, "text/html"))
    piso.run("-p", "@a.png", "look")
    assert model.last.raw == model.requests[0].raw


def test_a_proxy_in_openai_base_url_gets_chat_until_it_asks_for_responses(piso):
    server = piso.start_server()
    piso.env["OPENAI_BASE_URL"] = f"{server.url}/v1"
    server.always(text_in_kind)
    piso.run("-p", "a proxy that has only chat")
    server.will(fails(400, "Function tools with reasoning_effort are not supported for gpt in /v1/chat/completions"))
    piso.run("-p", "one", "two")
    assert [it.path for it in server.requests] == ["/v1/chat/completions"] * 2 + ["/v1/responses"] * 2
    assert server.last.body["reasoning"]["effort"] == "medium"


def test_a_wrong_guess_at_the_format_does_not_hide_the_first_error(piso):
    server = piso.start_server()
    piso.env["OPENAI_BASE_URL"] = server.url
    server.will(fails(404, "model nope not found"), fails(404, "no such page"))
    assert "nope not found" in piso.run("--model", "nope", "-p", "go", code=1).stderr.splitlines()[-1]


def keep_alives():
    while True:
        time.sleep(0.02)
        yield b": ping\n\n"


def test_keep_alives_hold_off_the_timeout_but_not_for_ever(piso, model):
    piso.settings(httpIdleTimeoutMs=1000)
    model.will(Reply(itertools.chain(itertools.islice(keep_alives(), 90), says("late").pieces)), Reply(keep_alives()))
    assert piso.run("-p", "go").stdout == "late\n"
    assert "only keep-alives for 12 s" in piso.run("-p", "go", code=1).stderr
    assert len(model.requests) == 2


def test_a_wait_of_hours_is_told_instead_of_kept(piso, model):
    model.always(fails(429, "later", {"Retry-After": "7200"}))
    assert "wait 120 minutes" in piso.run("-p", "go", code=1).stderr
    assert len(model.requests) == 1


@pytest.mark.parametrize("reason", ["max_messages", "steered"])
def test_an_incomplete_response_names_its_reason(piso, model, reason):
    piso.use_model(model, "openai-responses")
    model.always(responses(output_text("half"), status="incomplete", incomplete_details={"reason": reason}))
    assert reason in piso.run("-p", "go", code=1).stderr


def test_the_debug_log_has_each_attempt_and_neither_key_nor_conversation(piso, model):
    piso.env["PISO_DEBUG"] = "1"
    model.will(fails(503, "busy with local-secret"), says("ok", prompt_tokens=77))
    piso.run("-p", "private words")
    log = (piso.agent_dir / "piso/logs/piso.log").read_text()
    assert log.count(f"POST {model.url}/v1/chat/completions") == 2
    for expected in ("HTTP 503 after", "calls for a retry", json.dumps("max_tokens"), "77 tokens in"):
        assert expected in log
    assert "local-secret" not in log
    assert "private words" not in log


def test_a_model_that_is_always_slow_is_said_to_be_so_once(piso, model):
    piso.settings(httpIdleTimeoutMs=1000)
    model.always(lambda _: Reply(itertools.chain(itertools.islice(keep_alives(), 50), says("late").pieces)))
    assert piso.run("-p", "one", "two").stderr.count("Still waiting") == 1
