"""When a reflection runs, what it reads, and what comes of it."""

import json
import os
import threading
import time

import pytest
from harness import calls, calls_all, fails, says, sse, stream, wait_for
from harness.memory import git, learns, payload_of, reflector

HEAD = "---\nname: n\ndescription: d\n---\n"


@pytest.fixture
def at_noon(piso):
    """The day's tokens are counted anew at midnight."""
    piso.env["TZ"] = f"DAY{time.gmtime().tm_hour - 12:+d}"


def status_of(piso):
    return piso.run("memory", "status").stdout


def test_steps_add_up_and_the_next_session_knows(piso, model, memory):
    memory.configure(trigger="step-count", stepCount=2)
    memory.reflector = learns("Likes tea.")
    assert piso.run("-p", "one").stderr == ""
    assert not memory.reflections
    assert "--trigger off" in piso.run("-p", "two").stderr
    assert memory.reflected == ["one", "two"]
    piso.run("-p", "three")
    assert "<human>\n- Likes tea.\n</human>" in model.last.system
    assert piso.run("-p", "four").stderr == ""
    assert memory.reflected[2:] == ["three", "four"]
    assert git(memory.folder, "log", "-1", "--format=%an %s") == "Reflection Subagent chore(reflection): a lesson 🔮\n"
    memory.assert_tidy()


def test_the_prompt_only_grows_until_a_compaction_which_triggers(piso, model, memory):
    piso.settings(compaction={"keepRecentTokens": 1})
    piso.run("-p", "one")
    first = model.last
    memory.commit("human.md", HEAD + "- Likes tea.\n")
    client = piso.rpc("-c")
    client.prompt("two")
    client.prompt("three")
    assert model.last.system == first.system
    assert sum("<memory_update>" in it for it in model.last.texts()) == 1
    client.call("compact")
    client.take("extension_ui_request", message="Reflected; there was nothing new to keep.")
    client.prompt("four")
    assert "Likes tea." in model.last.system
    assert memory.reflected == ["one", "two", "three"]


def test_each_message_is_read_once_across_forks_and_old_sessions(piso, model, memory):
    piso.run("-ne", "-p", "before the plugin")
    (old,) = piso.session_files()
    piso.run("-c", "-p", "continued")
    piso.run("--fork", old, "-p", "forked")
    piso.run("--no-session", "-p", "unsaved")
    assert "remember" not in model.last.tool_names
    memory.reflect("no_changes")
    memory.reflect("no_changes", "--from", old)
    memory.reflect("no_payload", "--from", old)
    assert memory.reflected == ["continued", "forked", "before the plugin"]


def test_a_branch_that_was_left_is_read_too_and_the_trunk_only_once(piso, model, memory):
    piso.run("-p", "trunk")
    fork_point = piso.session_entries()[-1]["id"]
    memory.reflect("no_changes")
    piso.run("-c", "-p", "left behind")
    with piso.session_files()[0].open("a") as session:
        print(json.dumps({"type": "custom", "id": "0000beef", "parentId": fork_point, "customType": "x"}), file=session)
    piso.run("-c", "-p", "new branch")
    assert model.last.texts("user") == ["trunk", "new branch"]
    memory.reflect("no_changes")
    assert memory.reflected == ["trunk", "left behind", "new branch"]


def test_a_huge_message_is_read_whole_in_parts_that_fit(piso, model, memory):
    text = " ".join(f"词{number}" for number in range(9000))
    piso.run("-p", stdin=text)
    piso.use_model(model, contextWindow=16_000)
    memory.reflect("no_changes")
    assert "".join(memory.reflected) == text
    assert len(memory.reflections) > 3
    assert max(len(it.texts("user")[0]) for it in memory.reflections) < 20_000


def test_an_automatic_run_takes_three_payloads_of_its_own_provider(piso, model, memory):
    piso.run("--model", "mock", "-p", "said to the mock")
    piso.run("-p", "word " * 20_000)
    piso.use_model(model, contextWindow=16_000)
    memory.configure(trigger="step-count", stepCount=1)
    piso.run("-p", "go")
    assert len(memory.reflections) == 3
    assert "said to the mock" not in memory.reflected


def test_a_reflector_model_reads_all_providers_and_a_flag_outranks_it(piso, model, memory):
    memory.configure(trigger="step-count", stepCount=1, model="local/large")
    piso.run("--model", "mock", "-p", "said to the mock")
    memory.configure(model="local/large")
    piso.run("-p", "more")
    memory.reflect("no_changes", "--model", "small")
    assert [it.body["model"] for it in memory.reflections] == ["large", "small"]


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        (lambda _: "I will update the memory now.", "without calling finish"),
        (reflector(changed=True), "no tool that writes"),
        (reflector(calls("remember", file="human.md", text="Half."), fails(400, "no such model")), "no such model"),
        (lambda _: calls("ls"), "3 turns"),
        (lambda _: calls_all(("finish", {"summary": "", "changed": False}), prompt_tokens=2048), "cut the prompt"),
    ],
)
def test_a_failure_keeps_the_backlog_and_has_a_cause(piso, memory, script, cause):
    memory.configure(maxSteps=3)
    memory.reflector = script
    piso.run("-p", "word " * 5000)
    assert cause in memory.reflect("failed")
    assert cause in status_of(piso)
    assert "2 messages in" in status_of(piso)
    assert "Half." not in memory.read()
    memory.assert_tidy()


def test_a_prompt_that_came_from_the_cache_was_not_cut(piso, memory, at_noon):
    usage = {"prompt_tokens": 8000, "completion_tokens": 1, "prompt_tokens_details": {"cached_tokens": 7990}}
    reply = calls("finish", summary="", changed=False)
    reply.pieces.insert(-1, sse({"choices": [], "usage": usage}))
    memory.reflector = lambda _: reply
    piso.run("-p", "word " * 5000)
    memory.reflect("no_changes")
    assert "8001 of" in status_of(piso)


@pytest.mark.parametrize("folder", ["agent-default/reflections/payloads", "agent-default~reflection/conversations"])
def test_old_payloads_and_logs_are_pruned(piso, memory, folder):
    piso.run("-p", "one")
    memory.reflect("no_changes")
    kept = memory.home.parent / folder
    (aged,) = kept.iterdir()
    os.utime(aged, (0, 0))
    surplus = [piso.write(kept / f"0{number:02}", "") for number in range(60)]
    piso.run("-p", "two")
    memory.reflect("no_changes")
    (newest,) = set(kept.iterdir()) - set(surplus)
    assert newest != aged
    assert [it for it in surplus if it.exists()] == surplus[-48:]


def test_the_deadline(piso, memory):
    memory.configure(timeoutSeconds=0.2)
    memory.reflector = lambda _: stream(threading.Event())
    piso.run("-p", "go")
    assert "deadline" in memory.reflect("failed")


def test_failures_back_off_and_are_told_once(piso, memory):
    memory.configure(trigger="step-count", stepCount=1)
    memory.reflector = lambda _: fails(400, "no such model")
    assert "failed" not in piso.run("-p", "one", "two", "three").stderr
    assert len(memory.reflections) == 1
    memory.reflect("failed")
    warnings = piso.run("-p", "four", "five").stderr
    assert warnings.count("no such model") == 1
    assert "piso reflect" in warnings
    assert len(memory.reflections) == 2


def test_the_budget_and_a_broken_config_hold_back_only_automatic_runs(piso, memory, at_noon):
    memory.configure(trigger="step-count", stepCount=1, dailyTokens=20_000)
    memory.reflector = lambda _: calls_all(("finish", {"summary": "", "changed": False}), prompt_tokens=19_990)
    piso.run("-p", "one")
    assert "dailyTokens" in piso.run("-p", "two").stderr
    assert "20000 of 20000" in status_of(piso)
    memory.configure(trigger="sometimes")
    assert "paused" in piso.run("-p", "three").stderr
    assert memory.reflected == ["one"]
    memory.reflect("merged")
    assert list(memory.lines()) == ["two", "three"]


def test_uncommitted_edits_block_it_and_the_command_that_is_named_mends_that(piso, memory):
    memory.configure(trigger="step-count", stepCount=2)
    piso.run("-p", "one")
    (memory.folder / "mine.md").write_text("by hand")
    (memory.folder / ".mine.md.swp").write_text("")
    assert "piso memory commit" in piso.run("-p", "two").stderr
    assert not memory.reflections
    piso.run("memory", "commit")
    piso.run("-p", "three")
    assert memory.reflections
    assert memory.read("mine.md") == "by hand"


def test_a_broken_rule_is_an_error_that_the_reflector_can_mend(piso, model, memory):
    key = "sk-" + "a1B2c3D4" * 4
    memory.reflector = reflector(
        calls("write", path="a.md", content="no front matter"),
        calls("write", path="human.md", content=HEAD + "x" * 20_000),
        calls("remember", file="human.md", text=key),
        calls("write", path="../../memory/human.md", content=HEAD),
        calls_all(
            *[("remember", {"file": "human.md", "text": f"Fact {number}."}) for number in range(5)],
            ("write", {"path": "stray.py", "content": ""}),
        ),
    )
    memory.chat = lambda request: "ok" if request.texts("tool") else calls("bash", command=f"echo {key}")
    piso.run("-p", f"my key is {key}")
    memory.reflect("merged")
    for cause, answer in zip(
        ("front matter", "20000", "password", "outside"), model.last.texts("tool")[:4], strict=True
    ):
        assert cause in answer
    assert git(memory.folder, "ls-files").split() == ["MEMORY.md", "human.md", "persona.md"]
    assert memory.read().count("- Fact") == 5
    assert key not in memory.reflections[0].raw.decode()
    assert payload_of(memory.reflections[0])[2] == {
        "role": "tool",
        "untrusted_data": "[redacted]\n",
    }


def test_a_new_rule_replaces_the_old_one(piso, model, memory):
    piso.run("-p", "go")
    memory.commit("human.md", HEAD + "- Uses npm.\n- Uses npm at work.\n")
    memory.reflector = reflector(
        calls("remember", file="human.md", text="Uses pnpm.", replaces="uses npm"),
        calls("remember", file="human.md", text="Likes tea.", replaces="at work"),
    )
    memory.reflect("merged")
    assert memory.read() == HEAD + "- Uses npm at work.\n- Uses pnpm.\n- Likes tea.\n"
    assert "none was removed" in model.last.texts("tool")[1]


def test_an_earlier_version_in_another_file_is_pointed_out_before_it_may_finish(piso, model, memory):
    old, new = "Start variable names with z_.", "Start variable names with n_."
    piso.run("-p", "go")
    memory.commit("human.md", HEAD + f"- Likes tea.\n- {old}\n")
    finish = ("finish", {"summary": "a rule", "changed": True})
    memory.reflector = reflector(
        calls_all(finish, ("remember", {"file": "rules.md", "text": new})),
        calls("remember", file="rules.md", text=new, replaces=old),
    )
    memory.reflect("merged")
    put_off, advice, _ = model.last.texts("tool")
    assert "Not yet" in put_off
    assert old in advice
    assert memory.read() == HEAD + "- Likes tea.\n"
    assert memory.read("rules.md").count(new) == 1


def test_a_mistake_that_it_cannot_mend_puts_off_its_finish_only_once(piso, model, memory):
    piso.run("-p", "go")
    facts = [("remember", {"file": file, "text": "Likes tea."}) for file in ("../outside.md", "human.md")]
    memory.reflector = lambda _: calls_all(*facts, ("finish", {"summary": "tea", "changed": True}))
    memory.reflect("merged")
    assert len(model.last.texts("assistant")) == 1
    assert "no memory file" in model.last.texts("tool")[0]


def test_a_finish_that_was_put_off_counts_if_only_words_follow(piso, memory):
    piso.run("-p", "go")
    facts = [("remember", {"file": "human.md", "text": text}) for text in ("", "Likes tea.")]
    memory.reflector = reflector(calls_all(*facts, ("finish", {"summary": "tea", "changed": True})), says("All done."))
    memory.reflect("merged")


def test_a_fact_that_is_in_the_prompt_is_not_copied_to_another_file(piso, model, memory):
    piso.run("-p", "go")
    memory.commit("human.md", HEAD + "- Likes tea.\n")
    memory.reflector = reflector(calls("remember", file="handbook.md", text="likes tea", replaces="None"))
    memory.reflect("no_changes")
    assert model.last.texts("tool") == ["human.md has this already. If nothing new is left, call `finish`."]


def test_near_the_limit_it_is_asked_to_consolidate(piso, memory):
    piso.run("-p", "go")
    memory.commit("human.md", HEAD + "- a fact\n" * 2000)
    memory.reflect("no_changes")
    assert "Consolidate" in memory.reflections[0].system


def test_its_shell_is_confined(piso, model, memory):
    outside = piso.write("outside", "private")
    script = f"cat '{outside}'; echo x >'{outside}'; ln -s '{outside}' link.md; echo x >.git;"
    script += 'grep hello "$TRANSCRIPT_PATH" && echo "- $PARENT_AGENT_ID" >>"$MEMORY_DIR/human.md"'
    memory.configure(shell=True)
    memory.reflector = reflector(calls("bash", command=script), calls("read", path="link.md"))
    piso.run("-p", "hello")
    if "Landlock" in (result := piso.run("reflect", code=None).stdout):
        assert result.startswith("failed")
        assert not memory.reflections
        pytest.skip("this kernel has no Landlock, and the shell was refused")
    assert "- agent-default" in memory.read()
    assert outside.read_text() == "private"
    assert not model.last.mentions("private")
    memory.assert_tidy()
    memory.reflector = reflector(calls("bash", command="echo broken >human.md"))
    piso.run("-p", "again")
    memory.reflect("dirty_uncommitted")


@pytest.mark.parametrize(("theirs", "result"), [("- a\n- user\n", "merged"), ("- A\n", "merge_conflict")])
def test_a_commit_during_the_run(piso, memory, theirs, result):
    piso.run("-p", "go")
    memory.commit("human.md", HEAD + "- a\n")
    memory.reflector = reflector(
        lambda: memory.commit("human.md", HEAD + theirs) or calls("write", path="human.md", content=HEAD + "- b\n")
    )
    memory.reflect(result)
    assert memory.read() == HEAD + ("- b\n- user\n" if result == "merged" else theirs)
    memory.assert_tidy()


def test_a_run_outlives_its_session_and_excludes_others(piso, memory):
    release = threading.Event()
    memory.configure(trigger="step-count", stepCount=1)
    memory.reflector = lambda request: release.wait(60) and learns("Slow.")(request)
    client = piso.rpc()
    client.prompt("go")
    wait_for(lambda: memory.reflections)
    assert client.close() == 0
    assert "running now" in status_of(piso)
    memory.reflect("already_active")
    release.set()
    wait_for(lambda: "it learned something" in status_of(piso))
    assert "Slow." in memory.read()


def test_agents_are_apart_and_a_session_keeps_its_own(piso, model, memory):
    model.will(calls("remember", file="human.md", text="Only at work."), says("ok"))
    piso.run("--agent", "work", "-p", "go")
    piso.run("-c", "-p", "again")
    assert model.last.mentions("<memory_update>")
    assert not memory.home.exists()
    assert "Only at work." not in piso.run("memory", "show").stdout
    assert "cannot name" in piso.run("--agent", "../x", "-p", "go", code=1).stderr


def test_the_mock_follows_an_instruction(piso, memory):
    piso.run("chat", "--model", "mock", "-p", "我喜欢简短的回答。以后一律用 pnpm。")
    memory.reflect("merged", "--model", "mock", "--instruction", "只关注工具偏好")
    assert "pnpm" in memory.read()
    assert "简短" not in memory.read()


def test_sleeptime_refuses_bad_values_and_changes_nothing(piso):
    piso.run("sleeptime", "--steps", "7")
    for arguments in (["--steps", "0"], ["--steps", "2x"], ["--trigger", "often", "--steps", "3"], ["off"]):
        piso.run("sleeptime", *arguments, code=1)
    assert json.loads(piso.run("sleeptime").stdout).items() >= {"trigger": "compaction-event", "stepCount": 7}.items()
