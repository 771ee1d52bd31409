"""Memory's repository among other programs, machines and users."""

import os
import re
import subprocess
from pathlib import Path

import pytest
from harness import calls
from harness.memory import git, learns, reflector

SKILL = "---\nname: deploy\ndescription: Deploys\n---\nRun ./go\n"
NOBODY = 65534

only_as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can give files to another user")


@pytest.fixture
def other(piso, memory):
    """A clone of the remote that memory is synced with."""
    remote = piso.root / "remote.git"
    git(piso.root, "init", "-q", "--bare", "-b", "main", remote)
    piso.run("memory", "remote", remote)
    piso.run("memory", "sync")
    git(piso.root, "clone", "-q", remote, "other")
    return piso.root / "other"


def push(clone, file, text, address="tester@example.com"):
    (clone / file).write_text(text)
    git(clone, "add", "-A")
    git(clone, "-c", f"user.email={address}", "commit", "-qm", "news")
    git(clone, "push", "-q")


def test_sync_takes_files_that_piso_would_not_have_written(piso, memory, other):
    push(other, "tools.md", "- I use fish.\n" * 2000)
    memory.commit("own.md", "- No front matter.\n")
    piso.run("memory", "sync")
    git(other, "pull", "-q", "--ff-only")
    assert "fish" in memory.read("tools.md")
    assert (other / "own.md").read_text() == "- No front matter.\n"
    memory.assert_tidy()


def test_sync_gives_release_1_0_the_front_matter_that_it_needs(piso, memory, other):
    push(other, "human.md", memory.read() + "- From 1.0.\n", address="piso@localhost")
    memory.commit("own.md", "- No front matter.\n")
    memory.commit("skills/a/SKILL.md", "---\ndescription: Half of it\n---\nSteps\n")
    assert "own.md, skills/a/SKILL.md" in piso.run("memory", "sync").stdout
    git(other, "pull", "-q", "--ff-only")
    assert re.fullmatch(r"---\nname: own\ndescription: .+\n---\n\n- No front matter.\n", (other / "own.md").read_text())
    assert memory.read("skills/a/SKILL.md") == '---\nname: "a"\ndescription: Half of it\n---\nSteps\n'
    assert piso.run("memory", "sync").stdout == "In sync.\n"
    memory.assert_tidy()


def test_sync_names_a_link_and_keeps_it_once_git_has_merged_it(piso, memory, other):
    (other / "me.md").symlink_to("human.md")
    push(other, "news.md", "- News.\n")
    assert "me.md, which is a link" in piso.run("memory", "sync", code=1).stderr
    git(memory.folder, "merge", "-q", "origin/main")
    push(other, "more.md", "- More.\n")
    memory.commit("own.md", "- Own.\n")
    piso.run("memory", "sync")
    git(other, "pull", "-q", "--ff-only")
    assert (other / "me.md").is_symlink()
    memory.assert_tidy()


def test_sync_sweeps_the_lock_of_a_killed_fetch(piso, memory, other):
    push(other, "news.md", "- News.\n")
    lock = memory.folder / ".git/refs/remotes/origin/main.lock"
    lock.touch()
    os.utime(lock, (1, 1))
    piso.run("memory", "sync")
    assert memory.read("news.md") == "- News.\n"


def exported_skill(piso, model):
    piso.run("-p", "/skill:deploy")
    return Path(re.search(r'location="(.*)/SKILL.md"', model.last.texts("user")[0])[1])


def test_a_program_in_a_skill_keeps_its_run_bit(piso, model, memory, other):
    piso.write(memory.folder / "skills/deploy/SKILL.md", SKILL)
    program = piso.write(memory.folder / "skills/deploy/go", "echo deployed\n")
    program.chmod(0o755)
    piso.run("memory", "commit")
    piso.run("memory", "undo")
    piso.run("memory", "undo", "main")
    push(other, "news.md", "- News.\n")
    piso.run("memory", "sync")
    git(other, "pull", "-q", "--ff-only")
    copies = (program, other / "skills/deploy/go", exported_skill(piso, model) / "go")
    assert [os.access(it, os.X_OK) for it in copies] == [True] * 3
    assert not os.access(exported_skill(piso, model) / "SKILL.md", os.X_OK)


def test_a_script_that_the_reflector_writes_can_be_run(piso, model, memory):
    memory.reflector = reflector(
        calls("write", path="skills/deploy/SKILL.md", content=SKILL),
        calls("write", path="skills/deploy/go", content="#!/bin/sh\necho deployed\n"),
    )
    piso.run("-p", "go")
    memory.reflect("merged")
    assert subprocess.check_output([exported_skill(piso, model) / "go"]) == b"deployed\n"


def test_commands_that_only_read_work_on_a_read_only_agent_dir(piso, model, memory):
    git(piso.project, "init", "-q")
    git(piso.project, "commit", "-q", "--allow-empty", "-m", "start")
    memory.reflector = learns("Likes tea.")
    piso.run("-p", "I like tea")
    memory.reflect("merged")
    memory.commit("skills/deploy/SKILL.md", SKILL)
    piso.drop_privileges()
    subprocess.run(["chmod", "-R", "a-w", piso.agent_dir], check=True)
    piso.cleanup.callback(subprocess.run, ["chmod", "-R", "u+w", piso.agent_dir], check=True)

    for command, expected in {
        "status": str(memory.folder),
        "path": str(memory.folder),
        "tree": "human.md",
        "show": "Likes tea.",
        "log": "a lesson",
        "diff": "+Run ./go",
        "why tea": "I like tea",
        "remote": "no remote",
        "projects": "(here)",
    }.items():
        assert expected in piso.run("memory", *command.split()).stdout, command
    assert "Likes tea." in Path(piso.run("memory", "view").stdout.strip()).read_text()
    assert piso.run("--no-session", "-p", "/skill:deploy").stderr == ""
    assert model.last.mentions("Likes tea.")
    assert model.last.mentions("Run ./go")
    assert "Permission denied" in piso.run("memory", "forget", "tea", code=1).stderr


@only_as_root
def test_root_uses_another_users_memory_and_leaves_it_theirs(piso, memory):
    piso.run("memory", "path")
    subprocess.run(["chown", "-R", f"{NOBODY}:{NOBODY}", piso.agent_dir], check=True)
    memory.reflector = learns("Likes tea.")
    piso.run("-p", "I like tea")
    memory.reflect("merged")
    assert "Likes tea." in piso.run("memory", "show").stdout
    assert [it for it in memory.home.rglob("*") if it.lstat().st_uid != NOBODY] == []


@only_as_root
def test_memory_that_root_has_taken_names_its_owner(piso, memory):
    piso.run("memory", "path")
    piso.drop_privileges()
    subprocess.run(["chown", "-R", "0:0", memory.home], check=True)
    for command in ("show", "status", "commit"):
        assert "another user (uid 0) owns" in piso.run("memory", command, code=1).stderr, command
