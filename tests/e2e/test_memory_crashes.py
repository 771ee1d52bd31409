"""Nothing is lost and nothing repeated, whatever dies or races."""

import itertools
import shutil
import signal
import subprocess
from pathlib import Path

import pytest
from harness import PATIENCE, calls_all, wait_for
from harness.memory import git, payload_of


def copy_prompts(request):
    """A reflector that makes each repetition visible: a prompt becomes a line that is new every time."""
    lines = [f"{it['content']} on port {request.client_port}" for it in payload_of(request) if it["role"] == "user"]
    remembers = [("remember", {"file": file, "text": line}) for line in lines for file in ("human.md", "notes/copy.md")]
    return calls_all(*remembers, ("finish", {"summary": "copy", "changed": bool(lines)}))


@pytest.mark.parametrize("start", ["a first run", "a reflection"])
def test_a_kill_at_every_step(piso, memory, start):
    shim = piso.root / "kill.so"
    subprocess.run(["cc", "-shared", "-fPIC", Path(__file__).with_name("kill_at_step.c"), "-o", shim], check=True)
    memory.reflector = copy_prompts
    prompts = ["alpha", "beta"] if start == "a reflection" else []
    for prompt in prompts:
        piso.run("-p", prompt)
    pristine = shutil.copytree(piso.agent_dir, piso.root / "pristine")
    preload = {"LD_PRELOAD": str(shim), "ASAN_OPTIONS": piso.env.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"}

    for step in itertools.count(1):
        if piso.run("reflect", code=None, env=piso.env | preload | {"KILL_AT_STEP": str(step)}).code != -signal.SIGKILL:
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


def test_stale_locks_and_a_checkout_behind_its_ref_are_swept(piso, memory):
    piso.run("-p", "go")
    memory.commit("new.md", "committed")
    git(memory.folder, "read-tree", "--reset", "-u", "HEAD~1")
    for lock in ("index.lock", "refs/heads/main.lock"):
        (memory.folder / ".git" / lock).touch()
    memory.reflector = copy_prompts
    memory.reflect("merged")
    assert (memory.folder / "new.md").read_text() == "committed"
    memory.assert_tidy()


def test_a_memory_that_was_packed_or_deleted_still_loads(piso, model, memory):
    memory.commit("human.md", "- Packed.\n")
    git(memory.folder, "gc", "-q")
    piso.run("-p", "go")
    assert "Packed." in model.last.system
    shutil.rmtree(memory.home)
    assert piso.run("-c", "-p", "again").stderr == ""
    assert "Packed." not in model.last.system
