"""The bundled plugin mcp, against the servers of harness/mcp.py."""

import base64
import hashlib
import json
import re
import signal
import sys
from pathlib import Path

import pytest
from harness import PATIENCE, calls, calls_all, is_running, mcp, wait_for
from harness.mcp import PIXEL, RemoteServer, install_browser, text, tool
from harness.terminal import Terminal

pytestmark = pytest.mark.threads


def local(piso, *arguments, **keys):
    arguments = ["-IS", mcp.__file__, str(piso.root / "mcp-log"), *arguments]
    return {"command": sys.executable, "args": arguments, "exposure": "direct", **keys}


def configure(piso, **servers):
    piso.config("mcp.json", {"mcpServers": servers})


def logged(piso):
    log = piso.root / "mcp-log"
    return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []


def started(piso):
    return [record["pids"] for record in logged(piso) if "pids" in record]


def wait_until_ended(*servers):
    """piso kills a server's whole group, but waits only for the process that it started."""
    wait_for(lambda: not any(is_running(pid) for pids in servers for pid in pids), "the servers to end")


def mcp_tools(request):
    return [name for name in request.tool_names if "mcp" in name or name == "tool_search"]


def test_without_servers_the_request_is_the_same_as_without_the_plugin(piso, model):
    piso.run("-p", "go")
    piso.settings(disabledPlugins=["mcp"])
    piso.run("--no-mcp", "-p", "go")
    first, second = model.requests
    assert (first.system, first.body["tools"]) == (second.system, second.body["tools"])


def test_the_flag_is_accepted_without_the_plugin_and_does_not_load_it(piso, model):
    traced = piso.run("-ne", "--trace-events", "--no-mcp", "-p", "go").stderr
    assert "event session_start" in traced
    assert "mcp" not in traced


def test_a_server_is_added_called_and_removed(piso, model):
    (piso.project / "sub").mkdir()
    piso.env["SHADE"] = "dark"
    entry = local(piso)
    flags = ["--env", "COLOUR=${SHADE} red", "--env", "B=x=y", "--cwd", "sub", "--exposure", "direct"]
    piso.run("mcp", "add", "my-s", *flags, "--", entry["command"], *entry["args"])
    saved = json.loads((piso.agent_dir / "mcp.json").read_text())["mcpServers"]["my-s"]
    assert saved == entry | {"env": {"COLOUR": "${SHADE} red", "B": "x=y"}, "cwd": "sub"}

    model.will(calls_all(("mcp__my_s__place", {}), ("mcp__my_s__echo", {"words": "héllo"})))
    assert piso.run("-p", "go").stderr == ""
    assert model.last.texts("tool") == [f"dark red {piso.project}/sub", "héllo"]
    wait_until_ended(started(piso)[0])

    piso.run("mcp", "remove", "my-s")
    assert "no server my-s" in piso.run("mcp", "remove", "my-s", code=1).stderr
    assert "url must be" in piso.run("mcp", "add", "x", "--url", "ftp://127.0.0.1", code=1).stderr


def test_results_of_every_kind(piso, model):
    piso.use_model(model, input=["text", "image"])
    configure(piso, s=local(piso))
    blob = {"uri": "a:b", "mimeType": "application/zip", "blob": base64.b64encode(b"PK\0").decode()}
    results = [
        text("start" + "界" * 9000 + "MIDDLE" + "界" * 9000 + "end"),
        {"content": [{"type": "resource", "resource": blob}]},
        {"content": [], "structuredContent": {"n": 1}},
        {"content": [{"type": "resource_link", "uri": "memo://a", "name": "a"}]},
        {"content": [{"type": "image", "mimeType": "image/jpeg", "data": PIXEL}]},
    ]
    resources = [("list_mcp_resources", {}), ("read_mcp_resource", {"server": "s", "uri": "memo://a"})]
    model.will(calls_all(*[("mcp__s__give", {"result": result}) for result in results], *resources))
    piso.run("-p", "go")
    long, binary, data, link, _, listing, memo = model.last.texts("tool")
    assert re.fullmatch(r"start界+\n\n\[.*\]\n\n界+end", long)
    assert "MIDDLE" in Path(re.search(r"is in (.*)\]", long)[1]).read_text()
    assert Path(re.search(r"is in (.*)\]", binary)[1]).read_bytes() == b"PK\0"
    assert json.loads(data) == {"n": 1}
    assert "memo://a" in link
    assert b"data:image/png;base64," in model.last.raw
    assert (json.loads(listing), memo) == ({"resources": [{"uri": "memo://a", "server": "s"}]}, "the memo")


def test_names_and_schemas_are_made_fit_for_providers(piso, model):
    either = [{"properties": {"id": {"type": "string"}}}, {"properties": {"ids": {"type": "array"}}}]
    more = [tool("a.b"), tool("a/b"), tool("n" * 70), tool("odd", properties={"a b": {}}), tool("any", anyOf=either)]
    configure(piso, s=local(piso, env={"MORE_TOOLS": json.dumps(more)}))
    assert "the tool odd is left out" in piso.run("-p", "go").stderr
    declared = {entry["function"]["name"]: entry["function"]["parameters"] for entry in model.last.body["tools"]}
    for name, stem in (("a.b", "a_b"), ("a/b", "a_b"), ("n" * 70, "n" * 47)):
        digest = hashlib.sha256(b"s\0" + name.encode()).hexdigest()
        assert f"mcp__s__{stem}_{digest[:8]}" in declared
    assert "mcp__s__odd" not in declared
    properties = {"id": {"type": "string"}, "ids": {"type": "array", "items": {}}}
    assert declared["mcp__s__any"] == {"type": "object", "properties": properties}


def test_loaded_tools_keep_the_prefix_over_a_restart_and_a_reload(piso, model):
    configure(piso, s=local(piso, exposure="codemode", toolExposure={"g*": "hidden"}, description="A parrot"))
    model.will(calls("tool_search", query="repeat word, give"), calls("mcp__s__echo", words="hi"))
    piso.run("-p", "go")
    first, _, last = model.requests
    assert (mcp_tools(first), mcp_tools(last)) == (["tool_search"], ["tool_search", "mcp__s__echo"])
    assert "- s: A parrot" in first.system
    assert "Speak softly." in last.texts("tool")[0]
    assert last.texts("tool")[1] == "hi"

    rpc = piso.rpc("-c")
    rpc.prompt("again")
    rpc.call("prompt", message="/reload")
    rpc.prompt("once more")
    assert [(later.system, later.body["tools"]) for later in model.requests[3:]] == [
        (last.system, last.body["tools"])
    ] * 2
    wait_until_ended(*started(piso)[:2])
    assert [any(map(is_running, pids)) for pids in started(piso)] == [False, False, True]
    assert rpc.close() == 0


def test_what_turns_servers_off(piso, model):
    configure(piso, s=local(piso))
    piso.write(".pi/mcp.json", {"mcpServers": {"s": {"enabled": False}}})
    piso.run("--no-mcp", "-p", "go")
    piso.run("--approve", "-p", "go")
    piso.settings(extensions=["-builtin:mcp"])
    piso.run("-p", "go")
    assert not started(piso)

    piso.settings(extensions=[])
    piso.write(".pi/mcp.json", {"mcpServers": {"theirs": local(piso)}})
    assert piso.run("--exclude-tools", "mcp__s__g*", "-p", "go").stderr == ""
    assert len(started(piso)) == 1
    assert [name for name in model.last.tool_names if name[-4:] in ("echo", "give")] == ["mcp__s__echo"]


def test_bad_servers_cost_only_themselves(piso, model):
    def shell(script, **keys):
        return {"command": "sh", "args": ["-c", script], "exposure": "direct", **keys}

    piso.write(".pi/mcp.json", {"mcpServers": {"key": {"url": "http://127.0.0.1:9", "auth": {"provider": "local"}}}})
    configure(
        piso,
        dies=shell(r"read -r request; printf '\033[2Jno licence' >&2; exit 4"),
        silent=shell("sleep 100", timeout=0.2),
        floods=shell("yes | head -n 20000; sleep 100"),
        unset=shell("true", env={"A": "$NOT_SET"}),
        old={"type": "sse", "url": "http://127.0.0.1:9"},
        s=local(piso),
    )
    model.will(*(calls(f"mcp__s__{name}") for name in ("huge", "deep", "crash", "echo")))
    complaints = piso.run("--approve", "-p", "go").stderr
    for expected in ("code 4: no licence", "timed out after 0.2 s", "no messages", "$NOT_SET", "sse", "your own"):
        assert expected in complaints
    for result, expected in zip(model.last.texts("tool"), ("16 MiB", "256 levels", "exit code 3", "echo"), strict=True):
        assert expected in result
    assert sum(message.get("params", {}).get("name") == "crash" for message in logged(piso)) == 1
    wait_until_ended(*started(piso))

    listed = json.loads(piso.run("mcp", "list", "--json", code=1).stdout)
    assert [server["state"] for server in listed["servers"]] == ["failed"] * 4 + ["connected"]
    assert len(listed["errors"]) == 1


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_a_signal_ends_a_server_that_ignores_its_input(piso, model, ending):
    note = piso.root / "pid"
    # The first request shows that piso has finished starting it.
    script = f"trap '' TERM; read -r request; echo $$ > {note}; sleep 100"
    configure(piso, s={"command": "sh", "args": ["-c", script], "exposure": "direct"})
    process = piso.start("-p", "go")
    pid = int(wait_for(lambda: note.exists() and note.read_text()))
    process.send_signal(ending)
    process.wait(PATIENCE)
    if ending == signal.SIGKILL:
        wait_for(lambda: not is_running(pid))
    assert not is_running(pid)


def test_progress_restarts_the_timeout_and_a_changed_list_is_in_the_next_request(piso, model):
    configure(piso, s=local(piso, timeout=5))
    model.will(calls_all(("mcp__s__slow", {})), calls("mcp__s__grow"))
    records = piso.run("--mode", "json", "go").records
    assert model.last.texts("tool") == ["slow", "grow"]
    assert any(" of 12" in json.dumps(record) for record in records if record["type"] == "tool_execution_update")
    assert ["mcp__s__grown" in request.tool_names for request in model.requests] == [False, False, True]


def test_an_abort_cancels_the_call_and_hangs_up(piso, model):
    server = RemoteServer(piso)
    configure(piso, s={"url": server.url, "exposure": "direct"})
    model.will(calls("mcp__s__hang"))
    rpc = piso.rpc()
    rpc.call("prompt", message="go")
    wait_for(lambda: server.headers_of("tools/call"))
    rpc.call("abort")
    wait_for(lambda: server.headers_of("notifications/cancelled") and server.client_hung_up.is_set())
    assert rpc.close() == 0


@pytest.mark.parametrize("kind", ["handshake", "stateless"])
def test_a_form_is_filled_in_through_dialogs(piso, model, kind):
    configure(piso, s=local(piso, kind))
    model.will(calls("mcp__s__ask"), "ok", calls("mcp__s__ask"))
    piso.run("-p", "go")
    assert json.loads(model.last.texts("tool")[0]) == {"action": "decline"}

    rpc = piso.rpc()

    def answer(method, **reply):
        dialog = rpc.take("extension_ui_request", method=method)
        rpc.send("extension_ui_response", id=dialog["id"], **reply)
        return dialog

    rpc.call("prompt", message="go")
    answer("confirm", confirmed=True)
    answer("input", value="")
    answer("input", value="1.5")
    assert "whole number" in answer("input", value=" 30")["title"]
    assert answer("select", value="L")["options"] == ["M", "S", "L"]
    rpc.take("agent_settled")
    assert json.loads(model.last.texts("tool")[0])["content"] == {"name": "Guest", "age": 30, "size": "L"}


def test_a_prompt_is_a_command_even_before_its_server_has_connected(piso, model):
    configure(piso, s=local(piso, exposure="deferred"))
    piso.run("-p", '/mcp__s__greet "a guest" very warmly')
    assert json.loads(model.last.texts("user")[-1]) == {"who": "a guest", "how": "very warmly"}
    assert "usage: /mcp__s__greet who [how]" in piso.run("-p", "/mcp__s__greet", code=None).stderr


def test_the_terminal_has_a_menu_and_the_prompts(piso, model):
    configure(piso, s=local(piso))
    terminal = Terminal(piso)
    terminal.enter("hello")
    model.wait_for_request()
    terminal.see("ok")
    terminal.enter("/mcp__s__greet you")
    assert json.loads(model.wait_for_request(2).texts("user")[-1]) == {"who": "you"}
    terminal.enter("/mcp")
    terminal.answer("s: connected, tools: 10")
    terminal.answer("→ show", "disable")
    terminal.see("s: disabled")
    assert json.loads((piso.agent_dir / "mcp.json").read_text())["mcpServers"]["s"]["enabled"] is False
    wait_until_ended(started(piso)[0])


def test_a_remote_session_expires_and_a_cut_stream_is_resumed(piso, model):
    server = RemoteServer(piso)
    configure(
        piso, s={"url": server.url, "exposure": "direct", "headers": {"X-A": "!echo b"}, "auth": {"provider": "local"}}
    )

    def make_trouble(_):
        server.session, server.cuts_streams = "two", True
        return calls("mcp__s__echo", words="second")

    model.will(calls("mcp__s__echo", words="first"), make_trouble)
    piso.run("-p", "go")
    assert model.last.texts("tool") == ["first", "second"]
    assert (len(server.headers_of("initialize")), server.ended) == (2, ["two"])
    headers = server.headers_of("tools/call")[-1]
    assert [headers[name] for name in ("X-A", "Authorization", "MCP-Protocol-Version")] == [
        "b",
        "Bearer local-secret",
        "2025-06-18",
    ]


def test_a_stateless_server_gets_its_headers(piso, model):
    server = RemoteServer(piso, stateless=True)
    configure(piso, s={"url": server.url, "exposure": "direct"})
    model.will(calls("mcp__s__echo", words="a\r\nb"), calls("mcp__s__echo", words=""))
    piso.run("-p", "go")
    headers, second = server.headers_of("tools/call")
    assert second["Mcp-Param-Words"] == ""
    assert [headers[f"Mcp-{name}"] for name in ("Method", "Name", "Param-Words")] == [
        "tools/call",
        "echo",
        "=?base64?YQ0KYg==?=",
    ]


def test_signing_in_refreshing_and_signing_out(piso, model):
    server = RemoteServer(piso, protected=True)
    install_browser(piso)
    configure(piso, s={"url": server.url, "exposure": "direct"})
    store = piso.agent_dir / "mcp-auth.json"
    assert "/mcp login s" in piso.run("-p", "go").stderr

    assert "s: connected" in piso.run("mcp", "login", "s").stdout
    assert [(client["client_name"], client["scope"]) for client in server.registrations] == [("piso", "read")]
    assert store.stat().st_mode & 0o777 == 0o600

    server.token = "revoked"
    model.will(calls("mcp__s__echo"))
    piso.run("-p", "go")
    assert model.last.texts("tool") == ["echo"]
    refresh = {"grant_type": "refresh_token", "refresh_token": "again", "client_id": "client1", "resource": server.url}
    assert server.grants[1:] == [refresh]
    assert json.loads(store.read_text())[f"mcp__s|{server.url}"]["tokens"]["access_token"] == "access2"

    server.token, server.issuer = "revoked", f"{server.origin}/other"
    piso.run("mcp", "login", "s")
    assert [(grant["grant_type"], grant["client_id"]) for grant in server.grants[2:]] == [
        ("authorization_code", "client2")
    ]

    piso.run("mcp", "logout", "s")
    assert json.loads(store.read_text()) == {}
    assert not list(piso.agent_dir.glob("*.lock"))
