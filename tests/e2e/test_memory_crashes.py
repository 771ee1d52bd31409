"""Nothing is lost and nothing repeated, whatever dies or races."""

import itertools
import shutil
import signal

import pytest
from harness import PATIENCE, calls_all, wait_for
from harness.crashes import killing_environment
from harness.memory import git, learns, payload_of

COPY_NUMBERS = itertools.count(10_000)


def copy_prompts(request):
    """A reflector that makes each repetition visible: a prompt becomes a line that is new every time."""
    lines = [f"{it['content']} in copy {next(COPY_NUMBERS)}" for it in payload_of(request) if it["role"] == "user"]
    finish = ("finish", {"summary": "copy", "changed": bool(lines)})
    if request.texts("assistant"):  # Its finish was put off, so that it could look at similar lines.
        return calls_all(finish)
    remembers = [("remember", {"file": file, "text": line}) for line in lines for file in ("human.md", "notes/copy.md")]
    return calls_all(*remembers, finish)


@pytest.mark.parametrize("start", ["a first run", "a reflection"])
def test_a_kill_at_every_step(piso, memory, start):
    memory.reflector = copy_prompts
    prompts = ["alpha", "beta"] if start == "a reflection" else []
    for prompt in prompts:
        piso.run("-p", prompt)
    pristine = shutil.copytree(piso.agent_dir, piso.root / "pristine")
    killing = killing_environment(piso)

    for step in itertools.count(1):
        if piso.run("reflect", code=None, env=killing(step)).code != -signal.SIGKILL:
            break
        piso.run("reflect")
        assert [memory.read().count(prompt) for prompt in prompts] == [1] * len(prompts), f"step {step}"
        memory.assert_tidy()
        shutil.rmtree(piso.agent_dir)
        shutil.copytree(pristine, piso.agent_dir)
    assert step > 30


def test_eight_sessions_write_and_reflect_at_once(piso, memory):
    memory.configure(trigger="step-count", stepCount=1)
    memory.reflector = copy_prompts
    memory.chat = lambda it: (
        "ok"
        if it.texts("tool")
        else calls_all(("remember", {"file": "human.md", "text": f"direct-{it.texts('user')[0][0]}"}))
    )
    prompts = [[f"{session}-said-{turn}" for turn in range(3)] for session in range(8)]
    assert [process.wait(PATIENCE) for process in [piso.start("-p", *own) for own in prompts]] == [0] * 8
    wait_for(lambda: "no_payload" in piso.run("reflect", code=None).stdout)
    human = memory.read()
    assert {human.count(it) for own in prompts for it in own} == {human.count(f"direct-{n}") for n in range(8)} == {1}
    memory.assert_tidy()


@pytest.mark.parametrize("torn", [b"", b'{"reflectedThr', b"\0" * 200])
def test_torn_records_repeat_nothing(piso, memory, torn):
    piso.run("-p", "nothing to keep")
    memory.reflect("no_changes")
    memory.reflector = copy_prompts
    piso.run("-p", "kept")
    memory.reflect("merged")
    for path in [
        *memory.home.glob("conversations/*/reflection-state.json"),
        *memory.home.glob("cache/*"),
        memory.home / "status.json",
    ]:
        path.write_bytes(torn)
    piso.run("-c", "-p", "new")
    memory.reflect("merged")
    assert memory.reflected == ["nothing to keep", "kept", "new"]


def test_stale_locks_are_swept(piso, memory):
    piso.run("-p", "go")
    for lock in ("index.lock", "refs/heads/main.lock"):
        (memory.folder / ".git" / lock).touch()
    memory.reflector = copy_prompts
    memory.reflect("merged")
    memory.assert_tidy()


@pytest.mark.parametrize("change", [("checkout", "HEAD~1", "--", "."), ("read-tree", "--reset", "-u", "HEAD~1")])
def test_a_staged_return_to_an_older_version_is_the_users_edit(piso, memory, change):
    memory.reflector = learns("A wrong line.")
    piso.run("-p", "go")
    memory.reflect("merged")
    git(memory.folder, *change)
    piso.run("-p", "more")
    memory.reflect("parent_dirty")
    piso.run("memory", "commit")
    assert "wrong" not in memory.read()
    memory.assert_tidy()


def test_an_edit_after_an_interrupted_checkout_is_kept_beside_the_commit(piso, memory):
    memory.commit("human.md", "- Stays.\n- Goes.\n")
    pristine = shutil.copytree(piso.agent_dir, piso.root / "pristine")
    killing = killing_environment(piso)
    for step in itertools.count(1):
        assert piso.run("memory", "forget", "Goes", code=None, env=killing(step)).code == -signal.SIGKILL
        if "Goes" not in memory.read():
            break
        shutil.rmtree(piso.agent_dir)
        shutil.copytree(pristine, piso.agent_dir)
    file = memory.folder / "human.md"
    assert "Goes" in file.read_text()
    file.write_text("- By hand.\n" + file.read_text())
    piso.run("memory", "commit")
    assert memory.read() == "- By hand.\n- Stays.\n"
    memory.assert_tidy()


@pytest.mark.parametrize("damage", ["split", "no checksum", "torn"])
def test_an_index_that_libgit2_cannot_read_is_replaced(piso, memory, damage):
    memory.commit("human.md", "- First.\n")
    index = memory.folder / ".git/index"
    if damage == "split":
        git(memory.folder, "-c", "core.splitIndex=true", "update-index", "--split-index")
    else:
        index.write_bytes(index.read_bytes()[:-20] + bytes(20) if damage == "no checksum" else b"DIRC")
    (memory.folder / "human.md").write_text("- Edited.\n")
    piso.run("memory", "commit")
    assert memory.read() == "- Edited.\n"
    memory.assert_tidy()


def test_a_memory_that_was_packed_or_deleted_still_loads(piso, model, memory):
    memory.commit("human.md", "- Packed.\n")
    git(memory.folder, "gc", "-q")
    piso.run("-p", "go")
    assert "Packed." in model.last.system
    shutil.rmtree(memory.home)
    assert piso.run("-c", "-p", "again").stderr == ""
    assert "Packed." not in model.last.system
