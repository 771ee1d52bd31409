"""Seeing, tracing, changing and sharing memory."""

import stat

import pytest
from harness import calls
from harness.memory import git, learns, reflector, two_machines


def learn(piso, memory, fact, prompt="go", result="merged", file="human.md"):
    memory.reflector = learns(fact, file)
    piso.run("-p", prompt)
    memory.reflect(result)


def test_why_diff_undo_and_forget(piso, memory):
    piso.run("-p", "unrelated")
    learn(piso, memory, "包管理器用 pnpm", "以后包管理器都换掉")
    learn(piso, memory, "Likes tea.")
    why = piso.run("memory", "why", "PNPM").stdout
    assert "以后包管理器都换掉" in why
    assert git(memory.folder, "rev-parse", "--short=7", "HEAD~1").strip() in why
    assert "+- Likes tea." in piso.run("memory", "diff").stdout
    piso.run("memory", "forget", "tea")
    states = []
    for _ in range(3):
        states.append([word in memory.read() for word in ("pnpm", "tea")])
        piso.run("memory", "undo")
    assert states == [[True, False], [True, True], [True, False]]
    assert "pnpm" not in memory.read()
    assert "nothing to undo" in piso.run("memory", "undo", code=1).stderr
    memory.reflect("no_payload")
    memory.assert_tidy()


def test_the_agents_own_remember_is_shown_traced_and_checked(piso, model, memory):
    model.will(
        calls("remember", file="human.md", text="Born in May."),
        calls("remember", file="human.md", text="ghp_" + "x1" * 20),
    )
    piso.run("-p", "please note my birthday")
    assert "- Born in May." in model.last.texts("tool")[0]
    assert "ghp_" not in memory.read()
    assert "please note my birthday" in piso.run("memory", "why", "May").stdout


def test_review_holds_runs_and_remembers(piso, model, memory):
    memory.configure(merge="review")
    learn(piso, memory, "Rejected.", result="held")
    assert "+- Rejected." in piso.run("memory", "review").stdout
    piso.run("memory", "review", "--reject")
    next(memory.home.glob("conversations/*/reflection-state.json")).unlink()
    memory.reflect("no_payload")
    model.will(calls("remember", file="human.md", text="Direct."))
    learn(piso, memory, "Reflected.", result="held")
    assert "- " not in memory.read()
    piso.run("memory", "review", "--accept")
    assert memory.read().endswith("- Direct.\n- Reflected.\n")
    assert "Nothing" in piso.run("memory", "review").stdout


def test_a_mistake_in_the_config_does_not_turn_review_off(piso, memory):
    memory.configure(merge="review", stepCount="10")
    learn(piso, memory, "Unseen.", result="held")


def test_a_wrong_file_is_neither_overwritten_nor_taken_for_a_session(piso, memory):
    notes = piso.write("notes.md", "precious")
    piso.run("memory", "view", notes, code=1)
    assert "no session" in memory.reflect("failed", "--from", notes)
    assert notes.read_text() == "precious"
    assert "of its own" in piso.run("chat", "--session", notes, "-p", "go", code=1).stderr


def test_a_slip_in_the_agents_name_makes_no_agent(piso, memory):
    piso.run("--agent", "work", "-p", "go")
    assert "only agent-default, work" in piso.run("memory", "--agent", "wrok", "show", code=1).stderr
    assert not (memory.home.parent / "wrok").exists()


def test_a_wipe_is_held(piso, memory):
    memory.commit("facts.md", "".join(f"- {number}\n" for number in range(12)))
    memory.reflector = reflector(calls("write", path="facts.md", content="- 1\n"))
    piso.run("-p", "go")
    assert "11 of the 12 lines" in memory.reflect("held")
    assert "- 11" in memory.read("facts.md")


def test_edit_commits_what_is_valid_and_keeps_what_is_not(piso, memory):
    piso.env["EDITOR"] = "echo '- By hand.' >>"
    piso.run("memory", "edit", "my notes")
    assert memory.read("my notes.md") == "- By hand.\n"
    piso.env["EDITOR"] = "seq 9000 >>"
    assert "20000" in piso.run("memory", "edit", code=1).stderr
    assert "9000" in (memory.folder / "human.md").read_text()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("head", ["", "--- \nname: x\ndescription: y\n--- \n"])
def test_files_as_people_save_them(piso, model, memory, encoding, head):
    memory.commit("偏好.md", (head + "- 喝茶\n").replace("\n", "\r\n").encode(encoding))
    learn(piso, memory, "早起", file="偏好.md")
    piso.run("-p", "go")
    assert "<偏好>\n- 喝茶\n- 早起\n</偏好>" in model.last.system


@pytest.mark.parametrize(("encoding", "cause"), [("latin-1", "line 1"), ("utf-16-le", "iconv -f UTF-16LE")])
def test_an_unknown_encoding_is_named(piso, memory, encoding, cause):
    memory.commit("old.md", "café".encode(encoding))
    warning = piso.run("-p", "go").stderr
    assert "old.md" in warning
    assert cause in warning


def test_a_projects_notes_load_in_its_clones_only_and_skills_everywhere(piso, model, memory):
    for name, url in {
        "a": "https://me:secret@host/team/app.git",
        "b": "git@host:team/app",
        "c": "git@host:other/app",
    }.items():
        git(piso.project, "init", "-q", name)
        git(piso.project / name, "remote", "add", "origin", url)
    folder = piso.run("memory", "status", cwd=piso.project / "a").stdout.partition("project ")[2].split()[0]
    memory.commit(f"{folder}/notes.md", "- Port 5433.")
    memory.commit("skills/deploy/SKILL.md", "---\nname: deploy\ndescription: how to ship\n---\nSteps")
    memory.commit("notes/long.md", "---\nname: long\ndescription: on demand\n---\nThe details")
    for name, knows in (("b", True), ("c", False)):
        piso.run("-p", "/skill:deploy", cwd=piso.project / name)
        assert ("Port 5433." in model.last.system) == knows
        assert "Steps" in model.last.texts("user")[0]
    assert "notes/long.md: on demand" in model.last.system
    assert "The details" not in model.last.system


def test_search_and_recall(piso, model, memory):
    for prompt in ("数据库端口是 5433", 'the "Heron" cluster OR NOT'):
        piso.run("-p", prompt)
    assert "5433" in piso.run("search", "端口").stdout
    assert "端口" not in piso.run("search", '"heron" OR').stdout
    piso.run("-p", " ".join(f"z{a}{b}" for a in "abcdefghij" for b in "abcdefghij") + " 结尾")
    found = [word for word in ("结尾", "尾", "Z", "zA 结", "没有") if "user" in piso.run("search", word).stdout]
    assert found == ["结尾", "尾", "Z", "zA 结"]
    (memory.home / "search.sqlite").write_bytes(b"damaged" * 999)
    model.will(calls("recall", query="heron cluster"))
    piso.run("-p", "which heron cluster?")
    assert "OR NOT" in model.last.texts("tool")[0]
    assert "which" not in model.last.texts("tool")[0]
    piso.session_files()[0].unlink()
    assert piso.run("search", "端口").stdout == ""


def test_the_page_keeps_text_as_text_and_all_is_private(piso, memory):
    learn(piso, memory, "<script>alert(1)</script>")
    page = (memory.home / piso.run("memory", "view").stdout.strip()).read_text()
    assert "<script" not in page
    assert "<ins>+- &lt;script&gt;" in page
    assert "a lesson" in page
    assert stat.S_IMODE(memory.home.stat().st_mode) == 0o700


def test_the_users_git_config_changes_nothing(piso, memory):
    (piso.home / "ignore").write_text("*")
    (piso.home / ".gitconfig").write_text(
        f"[core]\nautocrlf=true\nexcludesFile={piso.home}/ignore\n[commit]\ngpgsign=true\n[broken"
    )
    learn(piso, memory, "Fact.", file="new.md")
    assert b"\r" not in (memory.folder / "new.md").read_bytes()


def test_sync_merges_separate_beginnings_follows_a_run_and_reports_a_conflict(piso, memory):
    remote, first, second = two_machines(piso)
    for machine in (first, second):
        piso.use_agent_dir(machine)
        piso.run("memory", "remote", remote)
        learn(piso, memory, f"From {machine.name}.")
    assert git(remote, "show", "main:human.md").endswith("- From second.\n- From agent.\n")
    piso.use_agent_dir(first)
    piso.run("memory", "sync")
    memory.commit("human.md", memory.read().replace("second", "one side"))
    piso.run("memory", "sync")
    piso.use_agent_dir(second)
    memory.commit("human.md", memory.read().replace("second", "the other"))
    assert "conflict" in piso.run("memory", "sync", code=1).stderr
    assert "conflict" in piso.run("memory", "status").stdout
    assert "the other" in memory.read()
    assert "one side" in git(remote, "show", "main:human.md")
    memory.assert_tidy()
