"""Sessions on disk: continuing them, and what kills, damage and a failing disk do to them."""

import json
import resource
import signal
import threading

import pytest
from harness import PATIENCE, calls, calls_all, delta, stream, wait_for


@pytest.fixture
def session(piso, model):
    """The file of a session with two exchanges."""
    model.will("reply one", "reply two")
    piso.run("-p", "prompt one", "prompt two")
    return piso.session_files()[0]


def conversation(request):
    return [text for text in request.texts() if text.startswith(("prompt ", "reply "))]


def line_with(content, text):
    return next(line for line in content.splitlines(keepends=True) if text in line)


WHOLE = ["prompt one", "reply one", "prompt two", "reply two"]


def test_the_file_is_one_chain_in_pis_format_and_holds_no_key(piso, session):
    header, *entries = piso.session_entries()
    assert (header["type"], header["version"], header["cwd"]) == ("session", 3, str(piso.project))
    assert session.name.endswith(f"_{header['id']}.jsonl")
    assert [entry["parentId"] for entry in entries] == [None] + [entry["id"] for entry in entries[:-1]]
    assert "local-secret" not in session.read_text()
    assert session.stat().st_mode & 0o077 == 0


def test_a_session_is_found_by_folder_file_or_id(piso, model, session):
    session_id = piso.session_entries()[0]["id"]
    for how in (["-c"], ["--session", session], ["--session", session_id[:13]], ["--session-id", session_id]):
        assert piso.run(*how, "-p", "go").stderr == ""
        assert conversation(model.last) == WHOLE
    assert piso.session_files() == [session]


def test_a_fork_leaves_the_original_alone(piso, model, session):
    before = session.read_bytes()
    piso.run("--fork", session, "-p", "go")
    assert conversation(model.last) == WHOLE
    assert session.read_bytes() == before
    assert piso.session_entries()[0]["parentSession"] == str(session)


def cycle(content):
    last_id = json.loads(content.splitlines()[-1])["id"]
    return content.replace(b'"parentId":null', f'"parentId":"{last_id}"'.encode())


DAMAGE = {
    "bom": (lambda old: b"\xef\xbb\xbf" + old, WHOLE, ""),
    "crlf": (lambda old: old.replace(b"\n", b"\r\n"), WHOLE, ""),
    "utf16": (lambda old: old.decode().encode("utf-16"), WHOLE, "converted"),
    "torn": (lambda old: old[: old.index(b"reply two")], WHOLE[:3], "damaged"),
    "nuls": (lambda old: old + bytes(4096), WHOLE, "damaged"),
    "junk": (lambda old: old.replace(b"\n", b"\nnull\n\xff\x00\n", 3), WHOLE, "lines 2, 3"),
    "lost": (lambda old: old.replace(line_with(old, b"reply one"), b"#\n"), [WHOLE[0], *WHOLE[2:]], "parent is lost"),
    "header": (lambda old: old[9:], WHOLE, "header is damaged"),
    "cycle": (cycle, WHOLE, "cycle"),
}


@pytest.mark.parametrize(("spoil", "kept", "warning"), DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_session_goes_on_with_all_that_is_intact(piso, model, session, spoil, kept, warning):
    session.write_bytes(spoil(session.read_bytes()))
    model.will("reply three")
    said = piso.run("-c", "-p", "prompt three").stderr
    assert warning in said
    assert said.count("\n") == bool(warning)

    piso.run("-c", "-p", "go")
    assert conversation(model.last) == [*kept, "prompt three", "reply three"]
    assert piso.session_files() == [session]


@pytest.mark.parametrize(
    ("right", "wrong"), [('"role":"user"', '"role":"User"'), ('"type":"message"', '"type":"mesage"')]
)
def test_a_misspelt_type_or_role_is_named(piso, session, right, wrong):
    (file,) = piso.session_files()
    file.write_text(file.read_text().replace(right, wrong, 1))
    assert "misspelt" in piso.run("-c", "-p", "go").stderr


def test_an_unreadable_latest_session_is_not_passed_over(piso, model, session):
    session.write_bytes(b"\x01\x02 nothing is left\n")
    assert session.name in piso.run("-c", "-p", "go", code=1).stderr
    assert len(model.requests) == 2


def test_a_kill_while_streaming_keeps_the_prompt_and_frees_the_lock(piso, model, session):
    model.will(stream(delta(content="reply cut"), threading.Event()))
    process = piso.start("-c", "-p", "prompt three")
    model.wait_for_request(3)
    piso.kill(process)

    piso.run("-c", "-p", "go")
    assert conversation(model.last) == [*WHOLE, "prompt three"]


@pytest.mark.parametrize(
    "end", [signal.SIGKILL, signal.SIGINT, signal.SIGTERM, signal.SIGHUP], ids=lambda end: end.name
)
def test_a_finished_result_is_kept_though_its_sibling_never_ends(piso, model, end):
    model.will(calls_all(("bash", {"command": "sleep 600"}), ("bash", {"command": "echo $((6 * 7))-done"})))
    process = piso.start("-p", "go")
    wait_for(lambda: any("42-done" in file.read_text() for file in piso.session_files()), "the finished result")
    process.send_signal(end)
    assert process.wait(PATIENCE) in (-end, 128 + end)

    piso.run("-c", "-p", "go on")
    unfinished, finished = sorted(model.last.texts("tool"), key=lambda text: "42-done" in text)
    assert "42-done" in finished
    assert "interrupted" in unfinished.lower() or "abort" in unfinished.lower()


def test_a_second_writer_is_refused_and_can_fork(piso, model, session):
    first = piso.rpc("-c")
    first.call("get_state")
    assert "in use" in piso.run("-c", "-p", "go", code=1).stderr
    piso.run("--fork", session, "-p", "go")
    assert conversation(model.last) == WHOLE


def test_a_session_deleted_during_a_run_is_written_again(piso, model, session):
    model.will(calls("bash", command=f"rm -r '{session.parent}'"), "reply three")
    assert "written again" in piso.run("-c", "-p", "prompt three").stderr
    piso.run("-c", "-p", "go")
    assert conversation(model.last) == [*WHOLE, "prompt three", "reply three"]


def test_a_full_disk_still_gives_the_answer_and_leaves_a_whole_file(piso, model, session):
    room = session.stat().st_size + 2000
    model.will("reply " + "long " * 2000)
    finished = piso.run(
        "-c",
        "-p",
        "prompt three",
        code=None,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    assert finished.stdout.startswith("reply long")
    assert "could not be saved" in finished.stderr

    assert piso.run("-c", "-p", "go").stderr == ""
    assert conversation(model.last) == [*WHOLE, "prompt three"]


@pytest.mark.parametrize("flags", [[], ["-c"]])
def test_a_read_only_session_stops_before_any_request(piso, model, session, flags):
    piso.drop_privileges()
    session.chmod(0o400)
    session.parent.chmod(0o500)
    piso.cleanup.callback(session.parent.chmod, 0o700)
    said = piso.run(*flags, "-p", "go", code=1).stderr
    assert str(session.parent) in said
    assert "--no-session" in said
    assert len(model.requests) == 2
    piso.run("--no-session", "-p", "go")


def test_an_export_keeps_text_as_text(piso, model):
    model.will("<img src=x onerror=alert(1)> **bold**")
    piso.run("-p", "<script>alert(1)</script>")
    piso.run("--export", piso.session_files()[0], "page.html")
    page = (piso.project / "page.html").read_text()
    assert "&lt;script&gt;alert(1)" in page
    assert "<strong>bold</strong>" in page
    assert "<script" not in page
    assert "<img" not in page
