"""The conformance suite, part three: how plugins wait, for their own work, for programs and for servers."""

import threading
from pathlib import Path

import pytest
from harness import Reply, calls, calls_all, is_running, wait_for
from harness.probe import Probe, built, do

pytestmark = pytest.mark.threads


@pytest.fixture(params=[[], ["--in-process"]], ids=["helper", "in-process"])
def sdk_user(piso, request):
    return ["-e", built(piso, "tests/sdk-user.so"), *request.param]


def test_calls_that_give_up_the_lock_run_side_by_side(piso, model, sdk_user):
    """Each waits in `unlocked`, which is release_lock and acquire_lock, until all three are there."""
    model.will(calls_all(*[("meet", {})] * 3))
    piso.run(*sdk_user, "-p", "go")
    assert sorted(model.last.texts("tool")) == ["1", "2", "3"]


def test_a_sequential_tool_puts_all_calls_of_its_reply_in_order(piso, model, probe):
    steps = probe.handler("note", do("exec", argv=["sh", "-c", "echo note >> order"]), reply="noted")
    probe.at_init(do("register_tool", name="note", description="-", executionMode="sequential", handler=steps))
    slow, last = ({"command": command} for command in ("sleep .3; echo slow >> order", "echo last >> order"))
    model.will(calls_all(("bash", slow), ("note", {}), ("bash", last)))
    piso.run("-p", "go")
    assert (piso.project / "order").read_text().split() == ["slow", "note", "last"]


def test_a_busy_command_holds_up_a_run_only_until_the_limit(piso, model):
    piso.settings(pluginTimeoutMs=5000)  # The limit also covers the start of a helper on a busy machine.
    (probe := Probe(piso)).command("busy", "await cancel")
    probe.on("turn_start")
    probe.on("turn_end")
    client = piso.rpc("-ne", "-e", probe.file)
    client.send("prompt", message="/busy")
    probe.wait_for("busy")
    client.prompt("go")
    (error,) = [it["error"] for it in client.records if it["type"] == "extension_error"]
    assert "busy with another handler" in error


def test_a_program_takes_and_gives_more_than_its_pipes_hold(piso, model, sdk_user):
    """Through spawn_process, write_process, read_process and close_process."""
    model.will(calls("echo", text="汉字", times=100_000))
    piso.run(*sdk_user, "-p", "go")
    assert model.last.texts("tool") == ["the same, exit code 3"]


def test_a_program_lives_between_handlers_and_ends_with_its_plugin(piso, model, probe):
    probe.command("start", do("spawn_process", argv=["sh", "-c", "read x; echo $$; exec sleep 600"]))
    probe.command("talk", do("read_process", id=1, timeoutMs=1), do("write_process", id=1, text="\n"))
    probe.command("listen", do("read_process", id=1))
    client = piso.rpc()
    for command in ("/start", "/talk", "/listen"):
        client.call("prompt", message=command)
    nothing, answer = probe.results("read_process")
    assert nothing == {"stdout": "", "stderr": "", "exitCode": None}
    assert is_running(pid := int(answer["stdout"]))
    client.call("reload")
    assert not Path(f"/proc/{pid}").exists()
    client.call("prompt", message="/listen")
    assert probe.errors == ["there is no program 1, or it has been closed"]


def test_http_has_any_method_headers_and_status(piso, probe):
    (server := piso.start_server()).will(Reply([b"no ", b"tea"], 418, "text/plain", {"X-Why": "pot"}))
    probe.command("go", do("http_request", url=f"{server.url}/a?b", method="POST", headers={"X-Key": "k"}, body="{}"))
    piso.run("-p", "/go")
    (response,) = probe.results("http_request")
    assert (response["status"], response["body"], response["headers"]["x-why"]) == (418, "no tea", "pot")
    assert (server.last.path, server.last.headers["X-Key"], server.last.raw) == ("/a?b", "k", b"{}")


def test_a_redirect_to_another_server_leaves_the_headers_behind(piso, probe):
    first, second = piso.start_server(), piso.start_server()
    first.will(Reply([], 302, headers={"Location": "/moved"}), Reply([], 302, headers={"Location": second.url}))
    second.will(Reply([b"here"]))
    probe.command("go", do("http_request", url=first.url, headers={"X-Key": "k"}))
    piso.run("-p", "/go")
    assert probe.results("http_request")[0]["body"] == "here"
    assert [it.headers["X-Key"] for it in first.requests + second.requests] == ["k", "k", None]


def test_http_goes_through_the_proxy_of_the_settings(piso, probe):
    server, proxy = piso.start_server(), piso.start_server()
    piso.settings(httpProxy=proxy.url)
    probe.command("go", do("http_request", url=f"{server.url}/page"))
    piso.run("-p", "/go")
    assert (proxy.last.path, server.requests) == (f"{server.url}/page", [])


def test_http_streams_and_ends_at_an_abort_or_a_timeout(piso, model, probe):
    (server := piso.start_server()).always(Reply([b"first", threading.Event()]))
    probe.tool("fetch", do("http_request", url=server.url, handler=probe.handler("piece")))
    probe.command("wrong", do("http_request", url=server.url, timeoutMs=50), do("http_request", url="no address"))
    model.will(calls("fetch"))
    client = piso.rpc()
    client.call("prompt", message="go")
    assert probe.wait_for("piece")["body"] == "first"
    client.call("abort")
    client.call("prompt", message="/wrong")
    wait_for(lambda: len(probe.errors) == 3)
    assert probe.errors == [
        "the request was stopped",
        "the request took longer than 50 ms",
        "no address is not an http(s) address",
    ]
