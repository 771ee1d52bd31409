"""The same tool round trip through pi and piso, for each provider. Every difference of the requests has a reason here.

Set PI to pi's program, with its `node` on PATH.
"""

import json
import os
import re
import shutil
from pathlib import Path

import pytest
from harness.formats import call_in_kind, text_in_kind

pytestmark = pytest.mark.peers

PI = shutil.which(os.environ.get("PI", ""))
CATALOG = json.loads((Path(__file__).parents[2] / "config/catalog/providers.json").read_text())

# A pattern for the place of a difference, and its reason.
REASONS = {
    r" headers\.(accept\S*|connection|content-length|sec-fetch-mode):": "Each has its own HTTP client.",
    r" headers\.(x-stainless-\S+|x-goog-api-client|anthropic-dangerous-\S+):|\?beta=true": "pi uses the vendors' SDKs.",
    r" headers\.(user-agent|http-referer|x-openrouter-\S+|x-opencode-client|x-billing-\S+):": "piso names itself.",
    r" body\.max_\w*tokens: \d{6,} -> \d{6,}$": "What the window leaves depends on the length of the system prompt.",
    r" body\.messages\.[13]\.content(\.0\.(text|type): .* -> null|: null -> .*)$": "Simple servers take only a string.",
    r" body\.messages\.2\.content\.0\.content": "piso sends the text of a result to Messages as a list of one block.",
    r"\.(is_error|prefix): false -> null|\.tool_calls\.0\.index: 0 -> null": "That is the field's default.",
    r" body\.store: false -> null": "Only OpenAI knows the field, and some servers refuse it.",
    r'\.input\.0\.role: "developer" -> "system"': "All take system; developer goes to OpenAI's address.",
    r"\.strict: |\.functionCallingConfig\.mode": "piso checks arguments itself, and strict modes refuse some schemas.",
    r"\.tools\.0\.cache_control\.": "The marker on the system prompt covers the tools too.",
    r"\.messages\.0\.content\.0\.cache_control\.": "piso also marks where the previous request wrote the cache.",
    r"\.eager_input_streaming: true": "Gateways may refuse it, so it goes only to Anthropic's address.",
    r"^(?!anthropic).* body\.thinking\.display:": "On a budget, a summary is the default.",
    r"^mistral \S+(tool_calls\.0\.|tool_call_)id:": "Ids get the nine characters that Mistral wants.",
    r"^mistral path:": "piso takes this baseUrl to include /v1, as its release 1.0 did.",
}
# With these, pi changes effort and tools by messages within the conversation, which keeps the cache. piso does not, and
# they are turned off so that the messages line up.
ONLY_IN_PI = ("supportsMidConvoEffort", "supportsMidConvoToolChanges", "supportsAdditionalTools")
# The text of these is each program's own, so only its presence is compared.
OWN_WORDS = r"\.description$|\.(parameters|input_schema|parametersJsonSchema)$|^body\.(system|systemInstruction)$"


def places(value, place):
    """Each plain value under its place, such as body.messages.1.role."""
    if re.search(OWN_WORDS, place):
        return {place: "own words"}
    if isinstance(value, dict) and value.get("role") in ("system", "developer"):
        value = value | {"content": "own words"}
    if not isinstance(value, dict | list):
        return {place: value}
    items = value.items() if isinstance(value, dict) else enumerate(value)
    return {inner: it for key, part in items for inner, it in places(part, f"{place}.{key}").items()}


def last_request(piso, server, provider, **program):
    server.will(lambda request: call_in_kind(request, "read", path="a.txt"), text_in_kind)
    model = f"{provider}/{CATALOG[provider]['preferredModel']}"
    piso.run("-ne", "--tools", "read", "--model", model, "--thinking", "high", "-p", "go", **program)
    headers = {name.lower(): value for name, value in server.last.headers.items()}
    text = json.dumps({"path": server.last.path, "headers": headers, "body": server.last.body})
    text = re.sub(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|call_[0-9a-f]{12}", "an id", text)
    return {
        place: value for part, content in json.loads(text).items() for place, value in places(content, part).items()
    }


@pytest.mark.skipif(PI is None, reason="PI does not name the program of an installed pi")
@pytest.mark.parametrize("provider", CATALOG)
def test_each_difference_has_a_reason(piso, provider):
    server = piso.start_server()
    path = "/v1beta" if provider == "google" else ""
    piso.config(
        "models.json",
        {"providers": {provider: {"baseUrl": server.url + path, "compat": dict.fromkeys(ONLY_IN_PI, False)}}},
    )
    variables = CATALOG[provider]["apiKeyVariable"]
    piso.env[variables if isinstance(variables, str) else variables[0]] = "the-key"
    piso.env |= {"PI_OFFLINE": "1", "CLOUDFLARE_ACCOUNT_ID": "account", "CLOUDFLARE_GATEWAY_ID": "gateway"}
    piso.write("a.txt", "content")

    theirs, ours = last_request(piso, server, provider, executable=PI), last_request(piso, server, provider)
    differences = {
        f"{provider} {place}: {json.dumps(theirs.get(place))} -> {json.dumps(ours.get(place))}"
        for place in theirs | ours
        if theirs.get(place) != ours.get(place)
    }
    unexplained = sorted(it for it in differences if not any(re.search(pattern, it) for pattern in REASONS))
    assert not unexplained, "\n".join(unexplained)
