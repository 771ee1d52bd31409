"""Each wire format against a server that others wrote. Set AIMOCK to aimock's `llmock`, with its `node` on PATH."""

import os
import shutil
import socket
import subprocess
from types import SimpleNamespace

import pytest
from harness import wait_for

AIMOCK = shutil.which(os.environ.get("AIMOCK", ""))
FIXTURES = [
    {"match": {"hasToolResult": True}, "response": {"content": "完成 done"}},
    {
        "match": {"userMessage": "go"},
        "response": {"toolCalls": [{"name": "write", "arguments": '{"path": "f", "content": "made"}'}]},
    },
]


@pytest.mark.skipif(AIMOCK is None, reason="AIMOCK does not name the program of an installed aimock")
@pytest.mark.parametrize("api", ["openai-completions", "openai-responses", "anthropic-messages"])
def test_a_tool_loop(piso, api):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    log = piso.root / "aimock.log"
    command = [AIMOCK, "--port", str(port), "--fixtures", piso.write("fixtures.json", {"fixtures": FIXTURES})]
    piso.cleanup.callback(subprocess.Popen(command, stdout=log.open("w")).kill)
    wait_for(lambda: "listening" in log.read_text())
    piso.use_model(SimpleNamespace(url=f"http://127.0.0.1:{port}"), api)
    assert piso.run("-p", "go").stdout == "完成 done\n"
    assert (piso.project / "f").read_text() == "made"
