"""Each wire format against a server that others wrote. Set AIMOCK to aimock's `llmock`, with its `node` on PATH."""

import os
import re
import shutil
import subprocess

import pytest
from harness import wait_for

pytestmark = pytest.mark.peers

AIMOCK = shutil.which(os.environ.get("AIMOCK", ""))
FIXTURES = [
    {"match": {"hasToolResult": True}, "response": {"content": "完成 done"}},
    {
        "match": {"userMessage": "go"},
        "response": {"toolCalls": [{"name": "write", "arguments": '{"path": "f", "content": "made"}'}]},
    },
]


@pytest.mark.skipif(AIMOCK is None, reason="AIMOCK does not name the program of an installed aimock")
@pytest.mark.parametrize(
    ("provider", "path"),
    [("groq", "/v1"), ("openai", "/v1"), ("anthropic", ""), ("google", "/v1beta"), ("azure", "/openai/v1")],
)
def test_a_tool_loop(piso, provider, path):
    log = piso.root / "aimock.log"
    command = [AIMOCK, "--port", "0", "--fixtures", piso.write("fixtures.json", {"fixtures": FIXTURES})]
    piso.cleanup.callback(subprocess.Popen(command, stdout=log.open("w")).kill)
    url = wait_for(lambda: re.search(r"listening on (http://[\d.]+:\d+)\s", log.read_text()))[1]
    piso.config("models.json", {"providers": {provider: {"baseUrl": url + path, "apiKey": "k"}}})
    piso.settings(defaultProvider=provider)
    assert piso.run("-p", "go").stdout == "完成 done\n"
    assert (piso.project / "f").read_text() == "made"
