"""The plugin rewind. tests/plugins/rewind has the property test of its store."""

import itertools
import json
import os
import shutil
import signal

import pytest
from harness import calls, says
from harness.crashes import killing_environment
from harness.git import git, repository
from harness.probe import Probe, do
from harness.terminal import Terminal


@pytest.fixture(autouse=True)
def enabled(piso):
    piso.settings(enabledPlugins=["rewind"])


def work(piso, model, prompt, command):
    model.will(calls("bash", command=command), says("done"))
    return piso.run("-c", "-p", prompt)


def rewind(piso, arguments="1", **options):
    return piso.run("-c", "-p", f"/rewind {arguments}", **options).stderr


def files(folder):
    paths = [path for path in folder.rglob("*") if path.is_file() and ".git" not in path.relative_to(folder).parts]
    return {str(path.relative_to(folder)): path.read_text() for path in paths}


def prompts_known(piso, model):
    piso.run("-c", "-p", "next")
    return model.last.texts("user")[:-1]


def test_it_is_off_by_default(piso, model):
    piso.run("plugin", "disable", "rewind")
    piso.run("-p", "go")
    assert not (piso.agent_dir / "piso/rewind").exists()


@pytest.mark.parametrize("in_git", [True, False])
def test_files_and_conversation_go_back_and_ignored_files_stay(piso, model, in_git):
    piso.write(".gitignore", "*.o\n")
    piso.write("old.txt", "old")
    if in_git:
        repository(piso.project)
    work(piso, model, "first", "echo 1 > a")
    work(piso, model, "second", "echo 2 > a; rm old.txt; mkdir new; touch new/b; echo built > a.o")
    work(piso, model, "third", "echo 3 > a")
    listing = rewind(piso, "")
    assert "1  third · 1 file: a\n2  second · 3 files: a, new/b, old.txt\n3  first" in listing
    assert "changes to 3 files" in rewind(piso, "2")
    assert files(piso.project) == {".gitignore": "*.o\n", "old.txt": "old", "a": "1\n", "a.o": "built\n"}
    assert prompts_known(piso, model) == ["first"]


def test_the_files_or_the_conversation_alone(piso, model):
    work(piso, model, "first", "echo 1 > a")
    work(piso, model, "second", "echo 2 > a")
    rewind(piso, "1 conversation")
    assert files(piso.project) == {"a": "2\n"}
    rewind(piso, "1 files")
    assert files(piso.project) == {}
    first, told = prompts_known(piso, model)
    assert first == "first"
    assert "1 file: a" in told


def test_undo_and_redo_lose_no_change_by_hand(piso, model):
    work(piso, model, "first", "echo 1 > a")
    work(piso, model, "second", "echo 2 > a")
    piso.write("a", "by hand")
    rewind(piso)
    rewind(piso)
    piso.write("b", "by hand, later")
    rewind(piso, "undo")
    assert files(piso.project) == {"a": "1\n"}
    rewind(piso, "redo")
    assert files(piso.project) == {"b": "by hand, later"}
    rewind(piso, "undo")
    rewind(piso, "undo")
    assert files(piso.project) == {"a": "by hand"}
    assert prompts_known(piso, model) == ["first", "second"]


def test_the_users_repository_is_never_touched(piso, model):
    repository(piso.project)
    piso.write(".gitignore", "*.lock\n")
    piso.write("deps.lock", "tracked, though a rule matches")
    git(piso.project, "add", "-f", ".")

    def git_data():
        return {path: path.read_bytes() for path in (piso.project / ".git").rglob("*") if path.is_file()}

    before = git_data()
    work(piso, model, "go", "echo changed > deps.lock")
    rewind(piso)
    assert (piso.project / "deps.lock").read_text().startswith("tracked")
    assert git_data() == before


def test_a_change_of_the_ignore_rules_loses_nothing(piso, model):
    piso.write(".gitignore", ".env\n")
    piso.write(".env", "never recorded")
    piso.write("src/a", "old")
    before = files(piso.project)
    work(piso, model, "go", "echo src/ > .gitignore; echo new > src/a")
    rewind(piso)
    assert files(piso.project) == before
    rewind(piso, "undo")
    assert files(piso.project)["src/a"] == "new\n"


def test_a_repository_inside_the_project_has_its_own_rules(piso, model):
    piso.write(".gitignore", "*.txt\n")
    repository(piso.write("inner/a.txt", "old").parent)
    work(piso, model, "go", "echo new > inner/a.txt")
    rewind(piso)
    assert (piso.project / "inner/a.txt").read_text() == "old"


def test_what_is_left_out_is_said_and_never_removed(piso, model):
    piso.config("rewind.json", {"maxFileMegabytes": 1})
    piso.write(".gitignore", "*.o\n")
    piso.write("huge", "x" * 2_000_000)
    piso.write("grows", "small")
    piso.write("file", "a file")
    command = "echo tiny > huge; seq 300000 > grows; rm file; mkdir file; touch file/a.o"
    assert "huge (larger than 1 MB)" in work(piso, model, "go", command).stderr
    assert "Left as it is: file (the folder holds files that are not recorded)" in rewind(piso)
    assert files(piso.project) == {".gitignore": "*.o\n", "huge": "tiny\n", "grows": "small", "file/a.o": ""}
    rewind(piso, "undo")
    assert (piso.project / "grows").read_text().endswith("300000\n")


def test_old_records_and_abandoned_stores_are_pruned(piso, model):
    work(piso, model, "first", "echo 1 > a")
    [history] = piso.agent_dir.glob("piso/rewind/*/history.json")
    aged = json.loads(history.read_text())
    history.write_text(json.dumps(aged | {"records": dict.fromkeys(aged["records"], 1)}))
    abandoned = piso.config("piso/rewind/other/history.json", {})
    os.utime(abandoned, (1, 1))
    work(piso, model, "second", "echo 2 > a")
    assert "pruned" in rewind(piso, "2", code=1)
    assert files(piso.project) == {"a": "2\n"}
    assert not abandoned.parent.exists()


@pytest.mark.parametrize(
    ("arguments", "cause"), [("0", "usage"), ("1x", "usage"), ("2", "has 1 prompt"), ("undo", "no rewind")]
)
def test_a_bad_argument_changes_nothing(piso, model, arguments, cause):
    work(piso, model, "go", "echo 1 > a")
    assert cause in rewind(piso, arguments, code=1)
    assert files(piso.project) == {"a": "1\n"}


def test_an_undo_that_could_not_write_can_be_repeated(piso, model):
    work(piso, model, "go", "echo 1 > a")
    piso.write("a", "by hand")
    rewind(piso)
    piso.drop_privileges()
    piso.project.chmod(0o555)
    assert "Left as it is: a (cannot write" in rewind(piso, "undo")
    piso.project.chmod(0o755)
    rewind(piso, "undo")
    assert files(piso.project) == {"a": "by hand"}


def test_sessions_that_are_kept_in_the_project_are_not_rewound(piso, model):
    piso.settings(sessionDir="sessions")
    work(piso, model, "first", "echo 1 > a")
    work(piso, model, "second", "echo 2 > a")
    assert "changes to 1 file: a." in rewind(piso, "1 files")
    assert prompts_known(piso, model)[:2] == ["first", "second"]


def test_a_plugins_message_is_no_prompt(piso, model):
    Probe(piso).tool("nudge", do("send_user_message", text="from a plugin"))
    model.will(calls("write", path="a", content=""), calls("nudge"), says("done"))
    piso.run("-p", "go")
    assert "from a plugin" in model.last.texts("user")
    rewind(piso)
    assert files(piso.project) == {}


@pytest.mark.parametrize("way_out", ["finish", "undo"])
def test_a_rewind_that_is_killed_at_any_step_can_be_finished_or_undone(piso, model, way_out):
    for name in ("a", "b", "c/d"):
        piso.write(name, "old")
    old = files(piso.project)
    work(piso, model, "go", "echo new | tee a b e; rm -r c")
    new = files(piso.project)
    copies = {
        folder: shutil.copytree(folder, piso.root / f"copy of {folder.name}")
        for folder in (piso.project, piso.agent_dir)
    }
    killing = killing_environment(piso)
    cut_off = 0
    for step in itertools.count(1):
        for folder, copy in copies.items():
            shutil.rmtree(folder)
            shutil.copytree(copy, folder)
        if piso.run("-c", "-p", "/rewind 1", env=killing(step), code=None).code != -signal.SIGKILL:
            break
        if "was cut off" in rewind(piso, way_out, code=None):
            cut_off += 1
            assert files(piso.project) == (old if way_out == "finish" else new)
            assert prompts_known(piso, model) == ([] if way_out == "finish" else ["go"])
        else:
            assert files(piso.project) in (old, new)
    assert cut_off >= 4


def test_choosing_in_the_terminal_gives_the_prompt_back(piso, model):
    model.will(calls("write", path="a", content=""), says("finished"))
    terminal = Terminal(piso, "a wrong turn")
    terminal.see("finished")
    terminal.lose("Esc stops")
    terminal.enter("/rewind")
    terminal.answer("a wrong turn · 1 file: a")
    terminal.answer("Only the files")
    terminal.see("changes to 1 file: a")
    terminal.see("─\na wrong turn")
    assert files(piso.project) == {}
