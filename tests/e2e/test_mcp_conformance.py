"""The required client scenarios of MCP's conformance suite. Set MCP_CONFORMANCE to its program."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from harness import PATIENCE

SUITE = shutil.which(os.environ.get("MCP_CONFORMANCE", ""))
CLIENT = Path(__file__).parents[1] / "conformance/mcp-client"
pytestmark = [pytest.mark.peers, pytest.mark.skipif(SUITE is None, reason="MCP_CONFORMANCE does not name the suite")]

OF_BOTH = """tools_call auth/metadata-default auth/metadata-var1 auth/metadata-var2 auth/metadata-var3
    auth/scope-from-www-authenticate auth/scope-from-scopes-supported auth/scope-omitted-when-undefined
    auth/scope-step-up auth/scope-retry-limit auth/token-endpoint-auth-basic auth/token-endpoint-auth-post
    auth/token-endpoint-auth-none auth/pre-registration auth/basic-cimd"""
OF_REVISION = {
    "2025-11-25": "initialize sse-retry elicitation-sep1034-client-defaults",
    "2026-07-28": """request-metadata sep-2322-client-request-state http-standard-headers http-custom-headers
        http-invalid-tool-headers json-schema-ref-no-deref auth/resource-mismatch auth/offline-access-scope
        auth/offline-access-not-supported auth/authorization-server-migration auth/metadata-issuer-mismatch
        auth/iss-supported auth/iss-not-advertised auth/iss-supported-missing auth/iss-wrong-issuer
        auth/iss-unexpected auth/iss-normalized""",
}
SCENARIOS = [(revision, name) for revision, own in OF_REVISION.items() for name in f"{OF_BOTH} {own}".split()]
# Some scenarios name outside hosts, so each runs in a network namespace that has only loopback.
ON_LOOPBACK = ["unshare", "-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]


@pytest.mark.parametrize(("revision", "scenario"), SCENARIOS)
def test_scenario(piso, revision, scenario):
    (piso.project / "client").symlink_to(CLIENT)  # The suite splits its command at spaces.
    command = [
        *ON_LOOPBACK,
        SUITE,
        "client",
        "--command",
        "./client",
        "--spec-version",
        revision,
        "--scenario",
        scenario,
    ]
    environment = piso.env | {"PISO": str(piso.program)}
    options = {"cwd": piso.project, "env": environment, "capture_output": True, "text": True, "timeout": PATIENCE}
    # sse-retry times the reconnection, and takes piso's listening GET for it if that comes after the tool call.
    for _ in range(3 if scenario == "sse-retry" else 1):
        ran = subprocess.run(command, **options)
        if "OVERALL: PASSED" in ran.stdout + ran.stderr:
            return
    pytest.fail(ran.stdout + ran.stderr)
