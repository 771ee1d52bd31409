"""The built-in tools, on real files and processes."""

import contextlib
import os
import pty
import resource
import signal
import stat

import pytest
from harness import PATIENCE, calls, calls_all, is_running, wait_for


@pytest.fixture
def use(piso, model):
    """Has the model call one tool, and returns what it is told."""

    def call(tool, /, options=None, **arguments):
        model.will(calls(tool, **arguments))
        piso.run("--no-session", "-t", tool, "-p", "go", **(options or {}))
        return model.last.texts("tool")[0]

    return call


def replace(old, new):
    return [{"oldText": old, "newText": new}]


def pids_in(path, count):
    return wait_for(lambda: path.exists() and len(words := path.read_text().split()) == count and list(map(int, words)))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "latin-1"])
def test_edit_keeps_the_encoding_and_every_other_byte(piso, use, encoding):
    text = "café\r\nold ï\rthird\nno end"
    path = piso.write("f", text.encode(encoding))
    use("edit", path="f", edits=replace("old", "née"), **({"encoding": "LATIN1"} if encoding == "latin-1" else {}))
    assert path.read_bytes() == text.replace("old", "née").encode(encoding)


def test_edit_keeps_links_and_mode(piso, use):
    path = piso.write("real", "old")
    path.chmod(0o751)
    (piso.project / "soft").symlink_to("real")
    os.link(path, piso.project / "hard")
    use("edit", path="soft", edits=replace("old", "new"))
    assert (piso.project / "hard").read_text() == "new"
    assert (piso.project / "soft").is_symlink()
    assert stat.S_IMODE(path.stat().st_mode) == 0o751
    assert len(list(piso.project.iterdir())) == 3


def test_a_write_that_fails_halfway_leaves_the_file(piso, use):
    path = piso.write("f", "old" + "x" * 500_000)
    limit = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))}
    assert "too large" in use("edit", limit, path="f", edits=replace("old", "new"))
    assert path.read_text() == "old" + "x" * 500_000
    assert list(piso.project.iterdir()) == [path]


def test_parallel_edits_of_one_file_lose_nothing(piso, model):
    path = piso.write("f", "".join(f"<{number}>" for number in range(20)))
    model.will(calls_all(*[("edit", {"path": "f", "edits": replace(f"<{number}>", "+")}) for number in range(20)]))
    piso.run("-p", "go")
    assert path.read_text() == "+" * 20


def test_write_makes_folders_and_read_pages(piso, use):
    use("write", path="a/b/f", content="".join(f"line {number}\n" for number in range(1, 3001)))
    assert "offset=2001" in use("read", path="a/b/f")
    assert use("read", path="@a/b/f", offset="2999", limit=1).startswith("line 2999\n")


def test_read_refuses_what_is_not_text(piso, use):
    os.mkfifo(piso.project / "fifo")
    piso.write("binary", bytes(range(256)) * 9)
    piso.write("long", "x" * 2_000_000)
    assert "a binary file" in use("read", path="binary")
    assert "FIFO" in use("read", path="fifo")
    assert len(use("read", path="long")) < 1000


def test_bash_output_is_clean_and_bounded(piso, use):
    assert (
        use("bash", command=r"cat; printf 'a\377\0\033[31mb\033]2;x\a' >&2; exit 3")
        == "a\ufffd␀b\n\nCommand exited with code 3"
    )
    result = use("bash", command="yes | head -c 60000000; echo last")
    (log,) = (piso.root / "tmp").iterdir()
    assert "last" in result
    assert len(result) < 52_000
    assert str(log) in result
    assert log.stat().st_size < 20_000_000


def test_a_background_child_does_not_hold_the_call_and_ends_with_piso(piso, use):
    assert "Still running" in use("bash", command="while echo x; do sleep .05; done & echo $! >pids")
    wait_for(lambda: not is_running(pids_in(piso.project / "pids", 1)[0]))


def test_a_command_inherits_nothing_from_the_one_before(piso, model):
    commands = ["cd /; export LEFT=over; echo $PPID", "echo $PPID ${LEFT-none} $PWD; ls /proc/$$/fd; true"]

    def supervisor_of_both():
        """piso starts another one if the first is slow to report back, as on a busy machine."""
        model.will(*(calls("bash", command=command) for command in commands))
        piso.run("-p", "go")
        first, second = (text.strip() for text in model.last.texts("tool"))
        parent, _, inherited = second.partition(" ")
        assert inherited == f"none {piso.project}\n0\n1\n2"
        return parent == first and int(parent)

    assert not is_running(wait_for(supervisor_of_both, "a supervisor that serves two commands"))


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_a_command_runs_after_the_waiting_supervisor_was_killed(piso, ending):
    client = piso.rpc()
    supervisor = int(client.call("bash", command="echo $PPID")["output"])
    with contextlib.suppress(ProcessLookupError):  # On a busy machine piso may not have kept it.
        os.kill(supervisor, ending)
    wait_for(lambda: not is_running(supervisor))
    assert client.call("bash", command="echo again")["output"] == "again\n"


def test_a_timeout_spares_what_an_earlier_command_left_running(piso, model):
    model.will(
        calls("bash", command="true"),
        calls("bash", command="sleep 600 >/dev/null 2>&1 & echo $! >pid"),
        calls("bash", command="sleep 600", timeout=0.1),
        calls("bash", command="kill -0 $(cat pid) && echo alive"),
    )
    piso.run("-p", "go")
    assert model.last.texts("tool")[-1].strip() == "alive"


def test_a_timeout_ends_the_whole_tree(piso, use):
    assert "timed out" in use("bash", command="(sleep 600 & echo $! >pids; wait) & wait", timeout=4)
    assert not is_running(pids_in(piso.project / "pids", 1)[0])


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_a_running_command_ends_with_piso(piso, model, ending):
    model.will(calls("bash", command="sleep 600 & echo $! >pids; setsid sleep 600 & echo $! $$ >>pids; wait"))
    process = piso.start("-p", "go")
    pids = pids_in(piso.project / "pids", 3)
    process.send_signal(ending)
    assert process.wait(PATIENCE) == (-ending if ending == signal.SIGKILL else 128 + ending)
    wait_for(lambda: not any(map(is_running, pids)), "the command's processes to end")
    piso.run("-c", "-p", "again")
    assert ("interrupted" if ending == signal.SIGKILL else "aborted") in model.last.texts("tool")[0]


def test_grep_find_and_ls_leave_out_what_git_would(piso, use):
    for name in ("src/a.cpp", "build/b.cpp", ".git/c.cpp"):
        piso.write(name, "one\nNeedle\n")
    piso.write(".gitignore", "build/\n")
    assert use("grep", pattern="need.e", ignoreCase=True, context=1).split("\n")[:2] == [
        "src/a.cpp-1- one",
        "src/a.cpp:2: Needle",
    ]
    assert use("find", pattern="*.cpp").split() == ["src/a.cpp"]
    assert use("ls").split() == [".git/", ".gitignore", "build/", "src/"]


def test_grep_over_many_files_keeps_their_order_and_its_limit(piso, use):
    for number in range(1000):
        piso.write(f"many/{number:04}.txt", "hay\nneedle\n" if number % 7 == 0 else "hay\n")
    wanted = [f"many/{number:04}.txt:2: needle" for number in range(0, 1000, 7)]
    assert use("grep", pattern=r"ne+dle", limit=500).splitlines() == wanted
    limited = use("grep", pattern="needle", limit=50).splitlines()
    assert [line for line in limited if line.startswith("many/")] == wanted[:50]
    assert "50" in limited[-1]


def test_control_codes_in_an_answer_do_not_reach_a_terminal(piso, model):
    model.will("a\x1b[2Jb")
    ours, theirs = pty.openpty()
    assert piso.start("-p", "go", stdout=theirs).wait(PATIENCE) == 0
    assert os.read(ours, 100) == b"ab\r\n"


def test_read_guesses_no_encoding_but_takes_one(piso, use):
    piso.write("gbk", "汉字".encode("gbk"))
    assert "read it again with that as encoding" in use("read", path="gbk")
    assert use("read", path="gbk", encoding="GBK").startswith("汉字")
    assert "no encoding called KLINGON" in use("read", path="gbk", encoding="KLINGON")
    piso.write("marked", "text".encode("utf-16"))
    assert use("read", path="marked").startswith("text")
    piso.write("bare", "text".encode("utf-16-le"))
    assert "iconv -f UTF-16LE -t UTF-8" in use("read", path="bare")
