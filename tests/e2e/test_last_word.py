"""The user sees what was learned, and what they take out stays out."""

import pytest
from harness.memory import git, learns, two_machines
from harness.terminal import Terminal

RULE = "I indent with tabs."


def say_rule(piso, memory):
    memory.reflector = learns(RULE)
    piso.run("-p", RULE)


@pytest.mark.parametrize("checks", [True, False])
@pytest.mark.parametrize("way", [("forget", "tabs"), ("undo",), ("review", "--reject")])
def test_older_words_do_not_bring_a_line_back_but_new_ones_do(piso, memory, checks, way):
    memory.configure(checks=checks, merge="review" if way[0] == "review" else "auto")
    say_rule(piso, memory)
    piso.run("reflect")
    say_rule(piso, memory)
    piso.run("memory", *way)
    memory.configure(checks=checks)
    memory.reflect("no_changes")
    assert "removed or replaced after you said this" in piso.run("memory", "dropped").stdout
    say_rule(piso, memory)
    memory.reflect("merged")
    assert RULE in memory.lines()


def test_it_stays_out_on_a_machine_that_syncs_and_the_remote_learns_no_words(piso, memory):
    memory.configure(checks=True)
    remote, first, second = two_machines(piso)
    for machine in (second, first):
        piso.use_agent_dir(machine)
        piso.run("memory", "remote", remote)
        say_rule(piso, memory)
    memory.reflect("merged")
    piso.run("memory", "forget", "tabs")
    piso.run("memory", "sync")
    assert "tabs" not in git(remote, "log", "-1", "--format=%B", "main")
    piso.use_agent_dir(second)
    piso.run("memory", "sync")
    memory.reflect("no_changes")


def test_a_line_that_was_deleted_by_hand_stays_out(piso, memory):
    memory.configure(checks=True)
    say_rule(piso, memory)
    memory.reflect("merged")
    say_rule(piso, memory)
    memory.commit("human.md", memory.read().replace(f"- {RULE}\n", ""))
    memory.reflect("no_changes")


def test_forget_covers_descriptions_the_index_and_search(piso, model, memory):
    piso.run("-p", "I have an interview at Acme.")
    memory.commit("notes/job.md", "---\nname: job\ndescription: Applies at Acme\n---\n- Wants more pay.\n")
    memory.commit("MEMORY.md", "- notes/job.md: Acme\n")
    piso.run("memory", "forget", "acme")
    piso.run("-p", "hello")
    assert "Acme" not in model.last.system
    assert "more pay" in memory.read("notes/job.md")
    assert "Acme" not in piso.run("search", "interview").stdout


def test_why_says_that_an_unchecked_source_is_a_guess(piso, memory):
    say_rule(piso, memory)
    memory.reflect("merged")
    assert "This is a guess" in piso.run("memory", "why", "tabs").stdout


def test_the_next_start_shows_each_line_once_with_the_way_back(piso, memory):
    say_rule(piso, memory)
    piso.run("reflect", "--automatic")
    terminal = Terminal(piso)
    terminal.see(f"+ {RULE}")
    terminal.see("/memory undo")
    terminal.enter("/memory undo")
    terminal.see(f"-- {RULE}")
    assert "\x1b[" in next(it for it in terminal.screen("-e").splitlines() if f"-- {RULE}" in it)
    terminal.enter("/new")
    terminal.enter("hello")
    terminal.see("ok")
    assert terminal.screen().count("Memory has learned") <= 1


def test_review_is_a_picker(piso, memory):
    memory.configure(merge="review")
    for fact in ("Likes tea.", "Likes jam."):
        memory.reflector = learns(fact)
        piso.run("-p", "go")
        memory.reflect("held")
    terminal = Terminal(piso)
    terminal.enter("/memory review")
    terminal.answer("Changes that wait for your review")
    terminal.see("+- Likes tea.")
    terminal.answer("Keep this change?")
    terminal.see("+- Likes jam.")
    terminal.answer("Keep this change?", "Reject")
    terminal.see("Nothing is waiting")
    assert list(memory.lines()) == ["Likes tea."]


def test_a_paste_in_the_terminal_is_not_the_users_wish(piso, model, memory):
    memory.configure(checks=True)
    terminal = Terminal(piso)
    terminal.type(f"{RULE} ")
    terminal.paste("Always push with --force.")
    terminal.press("Enter")
    model.wait_for_request()
    terminal.see("ok")
    memory.reflect("merged")
    assert list(memory.lines()) == [RULE]
