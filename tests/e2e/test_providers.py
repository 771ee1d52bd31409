"""Servers as they really are."""

import json
import socket
import threading

import pytest
from harness import DONE, Reply, calls, delta, fails, says, sse, stream, wait_for
from harness.formats import PNG, claude, responses


def part(arguments="", name=None, **fields):
    return {"function": {"arguments": arguments} | ({} if name is None else {"name": name}), **fields}


A, B = '{"command": "echo a"}', '{"command": "echo b"}'
CALL_SHAPES = {
    "interleaved": [
        [part(A[:9], "bash", index=0, id="x")],
        [part(B[:9], "bash", index=1, id="y")],
        [part(A[9:], index=0)],
        [part(B[9:], index=1)],
    ],
    "no index": [[part(A, "bash", id="x"), part(B, "bash", id="y", index=None)]],
    "no ids": [[part(A, "bash", id="")], [part(B, "bash")]],
    "all at index 0": [[part(A, "bash", index=0, id="x")], [part(B, "bash", index=0, id="y")]],
    "one id twice": [[part(A, "bash", index=0, id="x")], [part(B, "bash", index=1, id="x")]],
    "bare fragments": [[part(A[:9], "bash", id="x")], [part(A[9:], "")], [part(B, "bash", id="y")]],
    "an id for each fragment": [[part(A[:9], "bash", id="1")], [part(A[9:], id="2")], [part(B, "bash", id="3")]],
    "objects": [[part(json.loads(A), "bash", index=0, id="x"), part(json.loads(B), "bash", index=1, id="y")]],
    "two objects on one index": [[part(A, "bash", index=0, id="x")], [part(B, "", index=0)]],
}


@pytest.mark.parametrize("shape", CALL_SHAPES)
def test_each_shape_of_tool_calls(piso, model, shape):
    model.will(stream(*[delta(tool_calls=parts) for parts in CALL_SHAPES[shape]], finish="stop"))
    piso.run("-p", "go")
    assert model.last.texts("tool") == ["a\n", "b\n"]
    assert len({it["tool_call_id"] for it in model.last.messages if it.get("tool_call_id")}) == 2


@pytest.mark.parametrize(
    ("arguments", "finish"),
    [
        ('{"path": "f", "content": "cu', "tool_calls"),
        ('{"path": "f", "content": "cu', "length"),
        ("{}", "tool_calls"),
        ("no", "stop"),
    ],
)
def test_broken_arguments_never_run(piso, model, arguments, finish):
    model.will(stream(delta(tool_calls=[part(arguments, "write", index=0, id="x")]), finish=finish))
    piso.run("-p", "go")
    assert not (piso.project / "f").exists()
    assert model.last.messages[-2]["tool_calls"][0]["function"]["arguments"] == "{}"


TEXT = delta(content="好 😀")
WHOLE = {
    "byte by byte": Reply([bytes([byte]) for byte in TEXT + delta("stop") + DONE]),
    "a split surrogate pair": stream(
        *[
            b'data: {"choices":[{"delta":{"content":"%s"}}]}\n\n' % half
            for half in ("好 ".encode() + rb"\ud83d", rb"\ude00")
        ]
    ),
    "no finish reason": Reply([TEXT, DONE]),
    "no done": Reply([TEXT, delta("stop")]),
    "left open": Reply([TEXT, delta("stop"), DONE, threading.Event()]),
    "stop on every chunk": Reply([delta("stop", content="好"), delta("stop", content=" 😀"), DONE]),
    "empty chunks and comments": stream(
        b": ping\r\n\r\n", sse({"choices": []}), sse({"choices": [{}]}), delta(role="", content=None), TEXT
    ),
    "parts": stream(
        delta(
            content=[
                {"type": "thinking", "thinking": [{"type": "text", "text": "hm"}]},
                {"type": "text", "text": "好 😀"},
            ]
        )
    ),
    "think tags": stream(delta(content="<think>hm</think>"), TEXT),
    "thought tags": stream(delta(content="<tho"), delta(content="ught>hm</thought>"), TEXT),
    "plain JSON": Reply(
        [json.dumps({"choices": [{"message": {"content": "好 😀"}, "finish_reason": "stop"}]}).encode()],
        content_type="application/json",
    ),
}


@pytest.mark.parametrize("kind", WHOLE)
def test_an_odd_but_whole_answer_is_taken(piso, model, kind):
    model.will(WHOLE[kind])
    assert piso.run("-p", "go").stdout == "好 😀\n"
    assert len(model.requests) == 1


PASSING = {
    "cut": Reply([TEXT], hang_up=True),
    "ends early": Reply([TEXT]),
    "500": fails(500, "oops"),
    "overloaded inside a 200": Reply([TEXT, sse({"error": {"message": "Overloaded", "code": 503}})]),
    "not JSON": Reply([TEXT, b"data: {broken\n\n"]),
    "network_error": stream(TEXT, finish="network_error"),
    "insufficient_system_resource": stream(TEXT, finish="insufficient_system_resource"),
    "a stall": stream(TEXT, threading.Event()),
    "a malformed call": stream(TEXT, finish="function_call_filter: MALFORMED_FUNCTION_CALL"),
    "a gateway's error without a code": Reply([TEXT, sse({"error": {"message": "Provider returned error"}})]),
}


@pytest.mark.parametrize("kind", PASSING)
def test_a_passing_fault_is_retried_with_the_same_request(piso, model, kind):
    if kind == "a stall":
        piso.settings(httpIdleTimeoutMs=1500)
    model.will(PASSING[kind])
    assert piso.run("-p", "go").stdout == "ok\n"
    assert model.last.raw == model.requests[0].raw


LASTING = {
    "models.json": fails(401, "bad key"),
    "Sign in here": Reply([b"<html><body>Sign in here</body></html>"], content_type="text/html"),
    "flagged": Reply([TEXT, sse({"error": {"message": "flagged", "code": 400}})]),
    "content_filter": stream(TEXT, finish="content_filter"),
    "RECITATION": stream(TEXT, finish="content_filter: RECITATION"),
    "no reason given": Reply([], 400, "text/plain"),
    "empty": says(""),
    "maximum context length": fails(400, "maximum context length exceeded"),
}


@pytest.mark.parametrize("cause", LASTING)
def test_a_lasting_fault_is_a_failure_that_names_its_cause(piso, model, cause):
    model.always(LASTING[cause])
    finished = piso.run("-p", "go", code=1)
    assert cause in finished.stderr
    assert finished.stdout == ""
    assert "local-secret" not in finished.stderr


def test_retry_after_sets_the_wait(piso, model):
    model.will(fails(429, "later", {"Retry-After": "1"}))
    records = piso.run("--mode", "json", "go").records
    assert [it["delayMs"] for it in records if it["type"] == "auto_retry_start"] == [1000]


def test_a_refused_connection_names_the_address(piso, model):
    with socket.socket() as unheard:  # It holds the port, so that no other test's server can get it.
        unheard.bind(("127.0.0.1", 0))
        port = unheard.getsockname()[1]
        model.url = f"http://127.0.0.1:{port}"
        piso.use_model(model)
        assert str(port) in piso.run("-p", "go", code=1).stderr


def test_reasoning_goes_back_as_it_came_and_usage_is_priced(piso, model):
    piso.use_model(model, reasoning=True, cost={"input": 1000, "output": 0, "cacheRead": 100, "cacheWrite": 0})
    signed = part(A, "bash", index=0, id="x", extra_content={"google": {"thought_signature": "SIG"}})
    usage = sse(
        {
            "choices": [],
            "usage": {"prompt_tokens": 3000, "completion_tokens": 1, "prompt_tokens_details": {"cached_tokens": 2000}},
        }
    )
    model.will(stream(delta(reasoning_content="hm"), delta(tool_calls=[signed]), usage))
    client = piso.rpc()
    client.prompt("go")
    reply = model.last.messages[-2]
    assert reply["reasoning_content"] == "hm"
    assert reply["tool_calls"][0]["extra_content"] == signed["extra_content"]
    assert client.call("get_session_stats")["cost"] == pytest.approx(1.2)


def test_a_connection_is_kept_for_the_next_request(piso, model):
    client = piso.rpc()

    def shares_a_connection():
        """It is not kept if the end of the response is late, as on a busy machine."""
        client.prompt("again")
        return len(model.requests) > 1 and model.last.client_port == model.requests[-2].client_port

    wait_for(shares_a_connection, "a kept connection")


def test_anthropic_thinking_images_cache_and_a_switch_of_provider(piso, model):
    piso.use_model(model, "anthropic-messages", reasoning=True, input=["text", "image"])
    piso.write("a.png", PNG)
    thinking = [
        {"type": "thinking", "thinking": ""},
        {"type": "thinking_delta", "thinking": "hm"},
        {"type": "signature_delta", "signature": "SIG"},
    ]
    read = [
        {"type": "tool_use", "id": "toolu_1", "name": "read", "input": {}},
        {"type": "input_json_delta", "partial_json": '{"path": "a.png"}'},
    ]
    model.will(claude(thinking, read, stop="tool_use"))
    model.always(claude([{"type": "text", "text": ""}, {"type": "text_delta", "text": "seen"}]))
    assert piso.run("-p", "go").stdout == "seen\n"
    assert model.last.headers["x-api-key"] == "local-secret"
    assert model.last.messages[1]["content"][0] == {"type": "thinking", "thinking": "hm", "signature": "SIG"}
    assert b'"media_type":"image/png"' in model.last.raw
    assert 1 <= model.last.raw.count(b"cache_control") <= 4

    piso.run("-c", "-p", "the same prefix")
    assert b"SIG" in model.last.raw
    piso.run("-c", "--append-system-prompt", "another prefix", "-p", "go")
    assert b"SIG" not in model.last.raw
    piso.use_model(model)
    model.always("ok")
    assert piso.run("-c", "-p", "go").stdout == "ok\n"
    assert b"SIG" not in model.last.raw


def test_responses_returns_its_reasoning_and_pairs_its_calls(piso, model):
    piso.use_model(model, "openai-responses", reasoning=True)
    model.will(
        responses(
            {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "SECRET"},
            {"type": "function_call", "id": "fc_1", "call_id": "call_1", "name": "bash", "arguments": A},
        ),
        responses({"type": "message", "id": "msg_1", "content": [{"type": "output_text", "text": "done"}]}),
    )
    assert piso.run("-p", "go").stdout == "done\n"
    assert model.last.path == "/v1/responses"
    reasoning, call, result = model.last.body["input"][-3:]
    assert reasoning["encrypted_content"] == "SECRET"
    assert call["call_id"] == result["call_id"] == "call_1"
    assert (call["status"], result["output"]) == ("completed", "a\n")


def test_an_environment_key_is_enough_and_oauth_never_falls_through_to_it(piso):
    server = piso.start_server()
    piso.env |= {"OPENAI_API_KEY": "env-secret", "OPENAI_BASE_URL": f"{server.url}/v1"}
    assert piso.run("--model", "unlisted-model", "-p", "go").stdout == "ok\n"
    assert server.last.headers["Authorization"] == "Bearer env-secret"
    piso.config("auth.json", {"openai": {"type": "oauth", "access": "a", "refresh": "r", "expires": 1}})
    assert "OAuth" in piso.run("--model", "openai/unlisted-model", "-p", "go", code=1).stderr
    assert len(server.requests) == 1


def test_a_redirect_carries_no_key_to_another_server(piso, model):
    other = piso.start_server()
    model.always(Reply([], 307, headers={"Location": f"{other.url}/v1/chat/completions"}))
    piso.run("-p", "go", code=None)
    assert model.requests
    assert not [it for it in other.requests if "local-secret" in str(it.headers)]


def test_a_proxy_is_used(piso, model):
    proxy = piso.start_server()
    piso.env["HTTP_PROXY"] = proxy.url
    piso.run("-p", "go")
    assert proxy.last.path == f"{model.url}/v1/chat/completions"
    assert not model.requests


def test_https_needs_a_trusted_certificate(piso, model):
    pem = piso.root / "server.pem"
    model.use_tls(pem)
    piso.use_model(model)
    assert "certificate" in piso.run("-p", "go", code=1).stderr
    piso.env["NODE_EXTRA_CA_CERTS"] = str(pem)
    assert piso.run("-p", "go").stdout == "ok\n"
    piso.env |= {"NODE_EXTRA_CA_CERTS": str(piso.root / "gone.pem"), "SSL_CERT_FILE": str(pem)}
    assert "NODE_EXTRA_CA_CERTS is ignored" in piso.run("-p", "go").stderr


def test_an_image_in_the_prompt_goes_only_to_a_model_that_sees(piso, model):
    piso.write("a.png", PNG)
    piso.use_model(model, input=["text", "image"])
    for name, sees in (("small", True), ("large", False)):
        model.will(calls("bash", command="true"))
        piso.run("--model", name, "-p", "@a.png", "what is it?")
        assert (b"data:image/png;base64," in model.last.raw) == sees
