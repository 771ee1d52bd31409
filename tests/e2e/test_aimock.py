"""Each wire format against a server that others wrote. Set AIMOCK to aimock's `llmock`, with its `node` on PATH."""

import os
import shutil
import socket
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
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    log = piso.root / "aimock.log"
    command = [AIMOCK, "--port", str(port), "--fixtures", piso.write("fixtures.json", {"fixtures": FIXTURES})]
    piso.cleanup.callback(subprocess.Popen(command, stdout=log.open("w")).kill)
    wait_for(lambda: "listening" in log.read_text())
    piso.config("models.json", {"providers": {provider: {"baseUrl": f"http://127.0.0.1:{port}{path}", "apiKey": "k"}}})
    piso.settings(defaultProvider=provider)
    assert piso.run("-p", "go").stdout == "完成 done\n"
    assert (piso.project / "f").read_text() == "made"
