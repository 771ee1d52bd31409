"""The plugin sandbox. Every file, socket and server that a command is to be kept from is made by the test."""

import shutil
import socket
import subprocess

import pytest
from harness import TREE, calls, calls_all, is_running, says, wait_for
from harness.git import git, repository
from harness.probe import Probe, do
from harness.terminal import Terminal


@pytest.fixture(scope="module", autouse=True)
def namespaces():
    trial = subprocess.run(
        ["bwrap", "--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "true"], capture_output=True, text=True
    )
    if trial.returncode != 0:
        pytest.skip(f"this system lets no sandbox start: {trial.stderr.strip()}")


def results(piso, model, *replies, flags=("--sandbox",)):
    """The texts that the model gets for these calls."""
    model.will(*replies, says("done"))
    piso.run(*flags, "-p", "go")
    return model.last.texts("tool")


def bash(command):
    return calls("bash", command=command)


COMMIT = "git -c user.name=Agent -c user.email=agent@example.com commit -q"


@pytest.fixture
def outside(piso):
    return piso.write(piso.home / "notes.txt", "mine\n")


@pytest.mark.parametrize("user", ["as it is", "ordinary"])
def test_commands_read_the_home_and_write_only_the_project_and_a_temporary_folder(piso, model, outside, user):
    if user == "ordinary":
        piso.drop_privileges()
    first, second, read = results(
        piso,
        model,
        bash("cat ~/notes.txt; echo in > inside; echo kept > /tmp/scratch; echo out > ~/notes.txt; true"),
        bash("cat $TMPDIR/scratch"),
        calls("read", path="/tmp/scratch"),
    )
    assert first.startswith("mine\n")
    assert "The sandbox is the likely cause" in first
    assert second == read == "kept\n"
    assert (outside.read_text(), (piso.project / "inside").read_text()) == ("mine\n", "in\n")
    assert not list((piso.root / "tmp").iterdir())


def test_long_output_is_saved_where_the_tools_can_read_it(piso, model):
    def answer(request):
        texts = request.texts("tool")
        if len(texts) == 1:
            return calls("read", path=texts[0].split("Full output: ")[1].strip("]\n"), limit=2)
        return says("done") if texts else bash("seq 5000")

    model.always(answer)
    piso.run("--sandbox", "-p", "go")
    assert model.last.texts("tool")[1].startswith("1\n2\n")


def test_keys_are_hidden_from_commands_and_file_tools(piso, model):
    piso.env |= {
        "SOME_API_KEY": "secret-1",
        "DATABASE": "postgres://me:secret-2@db/x",
        "ODD": "secret-3-is-in-auth-json",
    }
    piso.env |= {"GIT_AUTHOR_NAME": "an ordinary value"}
    piso.config("auth.json", {"other": {"type": "api_key", "key": "secret-3-is-in-auth-json"}})
    piso.config("piso/auth.json", {"more": {"type": "api_key", "key": "secret-4"}})
    piso.write(piso.home / ".ssh/id", "secret-5")
    piso.write(piso.home / ".aws/credentials", "secret-6")
    piso.write(piso.home / "plain.txt", "secret-sounding, but not hidden")
    (piso.project / "link").symlink_to(piso.home / ".ssh/id")
    shell, *by_files, searched = results(
        piso,
        model,
        bash("env; cat /proc/*/environ link; grep -r secret- ~ | grep -v -e sessions/ -e plain.txt"),
        calls("read", path="link"),
        calls("read", path="~/.pi/agent/auth.json"),
        calls("ls", path="~/.aws"),
        calls("grep", pattern=r"secret-(\d|sounding)", path="~"),
        flags=["--sandbox", "--no-session", "-t", "bash,read,ls,grep"],
    )
    assert "an ordinary value" in shell
    assert "secret-" not in shell
    assert all(text.startswith("The sandbox hides") for text in by_files)
    assert searched.count("secret-") == 1


def test_there_is_no_network_and_no_socket_unless_the_config_allows_the_network(piso, model):
    tcp = piso.cleanup.enter_context(socket.create_server(("127.0.0.1", 0)))
    unix = piso.cleanup.enter_context(socket.create_server(str(piso.home / "agent.sock"), family=socket.AF_UNIX))
    connect = f'import socket; socket.socket(socket.AF_UNIX).connect("{unix.getsockname()}")'
    attempts = [
        f"echo > /dev/tcp/127.0.0.1/{tcp.getsockname()[1]} && echo through",
        f"/usr/bin/python3 -c '{connect}' && echo through",
    ]

    def get_through(*flags):
        return [text == "through\n" for text in results(piso, model, *map(bash, attempts), flags=flags)]

    assert get_through() == [True, True]
    assert get_through("--sandbox") == [False, False]
    assert all("sandbox" in text for text in model.last.texts("tool"))
    piso.config("sandbox.json", {"network": True})
    assert get_through("--sandbox") == [True, False]


def test_what_would_later_run_outside_cannot_be_changed_or_moved_aside(piso, model):
    repository(piso.project)
    git(piso.project, "config", "core.hooksPath", "tools/hooks")
    piso.write("tools/hooks/pre-push", "")
    repository(piso.write("vendor/lib/file", "").parent)
    config = (piso.project / ".git/config").read_text()
    changes = [
        "touch .git/hooks/pre-commit",
        "git config alias.x y",
        "mv .git aside",
        "touch tools/hooks/pre-commit",
        "mv tools aside",
        "touch vendor/lib/.git/hooks/pre-commit",
        "mkdir -p .pi/extensions",
        "rmdir .pi",
    ]
    texts = results(piso, model, *map(bash, changes), calls("write", path=".git/config", content=""))
    assert [change for change, text in zip(changes, texts, strict=False) if "sandbox" not in text] == []
    assert texts[-1].startswith("The sandbox allows no change to")
    assert (piso.project / ".git/config").read_text() == config


def test_a_git_folder_cannot_be_pointed_at_other_hooks(piso, model):
    repository(piso.project)
    model.will(bash("cp -r .git copy; echo ../copy > .git/commondir"), says("done"))
    assert "commondir" in piso.run("--sandbox", "-p", "go").stderr
    assert git(piso.project, "rev-parse", "--git-common-dir") == ".git\n"


@pytest.mark.parametrize(("trick", "back"), [("mv .git/HEAD .", "mv HEAD .git"), ("chmod 0 .git", "chmod 755 .git")])
def test_disguising_the_git_folder_does_not_lift_the_protection(piso, model, trick, back):
    repository(piso.project)
    piso.drop_privileges()
    texts = results(piso, model, bash(trick), bash(f"{back}; touch .git/hooks/planted"))
    (piso.project / ".git").chmod(0o755)
    assert "sandbox" in texts[1]
    assert not (piso.project / ".git/hooks/planted").exists()


def test_a_planted_git_file_does_not_open_another_repository(piso, model):
    other = piso.write(piso.home / "other/file", "").parent
    repository(other)
    piso.write(".git", f"gitdir: {other}/.git\n")
    results(piso, model, bash(f"touch {other}/.git/planted"))
    assert not (other / ".git/planted").exists()


def test_file_tools_obey_through_links_even_one_that_is_made_meanwhile(piso, model, outside):
    (piso.project / "dangling").symlink_to(piso.home / "new.txt")
    flip = f"for i in $(seq 300); do ln -sfn '{outside}' racing; rm racing; done"
    writes = [("write", {"path": "racing", "content": "out"})] * 10
    results(
        piso, model, calls("write", path="dangling", content="out"), calls_all(("bash", {"command": flip}), *writes)
    )
    assert "sandbox" in model.last.texts("tool")[0]
    assert outside.read_text() == "mine\n"
    assert not (piso.home / "new.txt").exists()


def test_the_file_tools_give_the_same_results_as_outside(piso, model):
    def work(*flags):
        steps = [
            calls("write", path="src/a.txt", content="größer\n"),
            calls("edit", path="src/a.txt", edits=[{"oldText": "ö", "newText": "o"}]),
            calls("read", path="src/a.txt"),
            calls("read", path="missing"),
            calls("grep", pattern="gro"),
            calls("find", pattern="*.txt"),
        ]
        return results(piso, model, *steps, flags=[*flags, "-t", "read,write,edit,grep,find"])

    assert work("--sandbox") == work()
    assert (piso.project / "src/a.txt").read_text() == "großer\n"


@pytest.mark.parametrize("options", [{}, {"passParentGates": False}])
def test_sub_agents_and_plugins_that_run_a_tool_are_confined(piso, model, outside, options):
    command = f"echo out > '{outside}'; touch ran"
    Probe(piso).command(
        "work",
        do("run_sub_agent", prompt="go", builtinTools=["bash", "write"], **options),
        do("run_builtin_tool", name="bash", arguments={"command": command + "-too"}),
    )
    model.will(bash(command), calls("write", path=str(outside), content="out"), says("done"))
    piso.run("--sandbox", "-p", "/work")
    assert outside.read_text() == "mine\n"
    assert {"ran", "ran-too"} <= {path.name for path in piso.project.iterdir()}
    assert all("sandbox" in text for text in model.last.texts("tool"))


def test_memory_still_learns(piso, model):
    piso.run("--sandbox", "--model", "mock", "-p", "I always prefer tabs over spaces.")
    piso.run("reflect", "--sandbox", "--model", "mock")
    assert "tabs" in piso.run("memory", "show").stdout


def test_the_user_decides_whether_one_command_runs_outside(piso, model, outside):
    def asks(text):
        return calls("bash_outside_sandbox", command=f"echo {text} >> ~/notes.txt", reason="It is outside.")

    assert "no user is here" in results(piso, model, asks("unattended"))[0]
    model.will(asks("declined"), asks("allowed"), bash("echo after >> ~/notes.txt"), says("finished"))
    terminal = Terminal(piso, "--sandbox", "go")
    terminal.see("Run this outside the sandbox?")
    terminal.press("Escape")
    terminal.see("did not let")
    terminal.see("echo allowed")
    terminal.answer("Run this outside the sandbox?", "y")
    terminal.see("finished")
    assert outside.read_text() == "mine\nallowed\n"
    wait_for(lambda: "sandbox" in terminal.screen().strip().splitlines()[-1], "the footer")


def test_the_config_adds_paths_and_an_untrusted_project_can_only_tighten(piso, model, outside):
    data = piso.write(piso.home / "data/file", "").parent
    piso.config("sandbox.json", {"writable": ["~/data"]})
    piso.write("private.txt", "secret")
    piso.write(".pi/sandbox.json", {"writable": ["~"], "hidden": ["private.txt"]})
    command = "touch ~/data/new; echo out > ~/notes.txt; cat private.txt"
    model.will(bash(command), says("done"))
    assert "not trusted" in piso.run("--sandbox", "-p", "go").stderr
    assert "private.txt: Permission denied" in model.last.texts("tool")[0]
    assert (data / "new").exists()
    assert outside.read_text() == "mine\n"

    piso.config("trust.json", {str(piso.project): True})
    results(piso, model, bash(command))
    assert outside.read_text() == "out\n"


def break_by(piso, cause):
    programs = piso.root / "programs"
    programs.mkdir()
    if cause == "apt install bubblewrap":
        planted = piso.write("bin/bwrap", "#!/bin/sh\necho confined\n")
        planted.chmod(0o755)
        piso.env["PATH"] = str(planted.parent)
    elif cause == "user namespaces":
        piso.write(programs / "bwrap", "#!/bin/sh\necho no permission >&2; exit 1\n").chmod(0o755)
        piso.env["PATH"] = f"{programs}:{piso.env['PATH']}"
    elif cause == "whole home folder":
        piso.env["HOME"], piso.env["PI_CODING_AGENT_DIR"] = str(piso.project), str(piso.agent_dir)
    else:
        piso.config(
            "sandbox.json",
            {"mend or delete": "{", "unknown key": {"hiden": []}, "patterns": {"hidden": ["*.pem"]}}[cause],
        )


@pytest.mark.parametrize(
    "cause",
    ["apt install bubblewrap", "user namespaces", "whole home folder", "mend or delete", "unknown key", "patterns"],
)
def test_it_fails_closed(piso, model, cause):
    break_by(piso, cause)
    model.will(bash("echo > ran"), calls("write", path="ran", content=""), says("done"))
    assert cause in piso.run("--sandbox", "-p", "go").stderr
    assert [cause in text for text in model.last.texts("tool")] == [True, True]
    assert not (piso.project / "ran").exists()


def test_nothing_runs_once_the_plugin_has_crashed(piso, model):
    copy = shutil.copy(TREE / "lib/piso/plugins/sandbox.so", piso.root)  # Away from its folder, it runs in a helper.
    client = piso.rpc("--sandbox", "-e", copy)
    client.call("get_state")
    subprocess.run(["pkill", "-KILL", "-P", str(client.process.pid), "-f", "piso-plugin-helper"], check=True)
    model.will(bash("echo > ran"), says("done"))
    client.prompt("go")
    assert "sandbox" in model.last.texts("tool")[0]
    assert not (piso.project / "ran").exists()


def test_it_is_off_until_it_is_enabled_and_then_required(piso, model, outside):
    assert "--sandbox" in piso.run("--help").stdout
    piso.run("-p", "go")
    assert not (piso.agent_dir / "sandbox.json").exists()
    piso.run("plugin", "enable", "sandbox")
    results(piso, model, bash("echo out > ~/notes.txt"), flags=["--no-extensions"])
    assert outside.read_text() == "mine\n"
    piso.run("plugin", "disable", "sandbox")
    results(piso, model, bash("echo out > ~/notes.txt"), flags=[])
    assert outside.read_text() == "out\n"


def test_a_required_plugin_loads_without_extensions_and_must_be_there(piso, model):
    probe = Probe(piso)
    probe.on("agent_start")
    piso.run("plugin", "require", "probe")
    piso.run("--no-extensions", "-p", "go")
    assert probe.inputs("agent_start")
    for damage in (lambda: probe.file.write_text("no plugin"), probe.file.unlink):
        damage()
        assert "piso plugin disable probe" in piso.run("-p", "go", code=1).stderr
    piso.run("plugin", "disable", "probe")
    piso.run("-p", "go")


def test_a_timeout_and_the_end_of_piso_end_the_processes(piso, model):
    def pids():
        return subprocess.run(["pgrep", "-f", f"^{piso.root.name} "], capture_output=True, text=True).stdout.split()

    sleep = f"(exec -a {piso.root.name} sleep 600)"
    model.will(calls("bash", command=sleep, timeout=0.2), bash(f"{sleep} &"), says("done"))
    client = piso.rpc("--sandbox")
    client.prompt("go")
    [left] = wait_for(pids)
    client.close()
    wait_for(lambda: not is_running(int(left)))


@pytest.mark.parametrize("place", ["a repository", "a subfolder", "a linked worktree"])
def test_ordinary_work(piso, model, place):
    top = piso.project
    repository(piso.project)
    if place == "a subfolder":
        piso.project = top / "part"
    elif place == "a linked worktree":
        git(piso.project, "worktree", "add", "-q", str(piso.root / "linked"))
        piso.project = piso.root / "linked"
    piso.write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.20)\nproject(a C)\nadd_executable(a a.c)\n")
    piso.write("a.c", "int main(void) { return 0; }\n")
    piso.write("test_a.py", "def test_a(tmp_path):\n    (tmp_path / 'a').write_text('a')\n")
    steps = [
        "cmake -B build -G Ninja && cmake --build build",
        "/usr/bin/python3 -m pytest",
        f"git add a.c && {COMMIT} -m work",
    ]
    texts = results(piso, model, *map(bash, steps))
    assert not [text for text in texts if "exited with code" in text or "sandbox" in text.replace("piso-sandbox", "")]
    assert git(piso.project, "log", "-1", "--format=%s") == "work\n"
