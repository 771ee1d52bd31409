"""Runs the real piso against a scripted model, as a user would.

def test_a_tool_result_goes_back(piso, model):
    model.will(calls("bash", command="echo hi"), says("finished"))
    assert piso.run("-p", "go").stdout == "finished\\n"
    assert model.last.texts("tool") == ["hi\\n"]
"""

from harness.replies import DONE, Reply, calls, calls_all, delta, fails, says, sse, stream
from harness.rpc import RpcClient
from harness.sandbox import PROGRAM, TREE, Finished, Sandbox
from harness.server import ModelServer, Request
from harness.waiting import PATIENCE, is_running, wait_for

__all__ = [
    "DONE",
    "PATIENCE",
    "PROGRAM",
    "TREE",
    "Finished",
    "ModelServer",
    "Reply",
    "Request",
    "RpcClient",
    "Sandbox",
    "calls",
    "calls_all",
    "delta",
    "fails",
    "is_running",
    "says",
    "sse",
    "stream",
    "wait_for",
]
