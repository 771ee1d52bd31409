"""Typing in the terminal: slips, mentions, the user's own keys, and the commands that open a list."""

import json
import re

import pytest
from harness import wait_for
from harness.probe import Probe, do
from harness.terminal import Terminal


def saved(piso, name):
    path = piso.agent_dir / name
    return json.loads(path.read_text()) if path.exists() else {}


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("/modle large", "Did you mean /model?"),
        ("/nwe", "Did you mean /new?"),
        ("/xyzzy", "/help lists"),
        ("/rewind", "piso plugin enable rewind"),
    ],
)
def test_a_mistyped_command_stays_in_the_editor_until_the_user_insists(piso, model, typed, advice):
    terminal = Terminal(piso, columns=200)
    terminal.enter(typed)
    terminal.see(advice)
    wait_for(lambda: typed in terminal.screen().splitlines(), "the text in the editor")
    assert not model.requests
    terminal.press("Enter")
    assert model.wait_for_request().texts("user") == [typed]


@pytest.mark.parametrize("typed", ["/etc/hosts is wrong", "/tmp is full", "/checkout returns 500"])
def test_a_prompt_may_begin_with_a_slash(piso, model, typed):
    Terminal(piso).enter(typed)
    assert model.wait_for_request().texts("user") == [typed]


def test_a_plugin_may_still_take_a_slash_word_as_input(piso, model):
    Probe(piso).on("input", reply={"action": "transform", "text": "the plugin's words"})
    Terminal(piso).enter("/xyzzy")
    assert model.wait_for_request().texts("user") == ["the plugin's words"]


def test_a_template_is_offered_with_the_hint_for_its_arguments(piso, model):
    piso.config("prompts/review.md", "---\ndescription: Look for bugs\nargument-hint: <file>\n---\nReview $1")
    terminal = Terminal(piso)
    terminal.type("/revi")
    terminal.see("<file> · Look for bugs")


def test_a_name_that_was_typed_during_the_start_is_completed_once_the_command_is_there(piso, model):
    probe = Probe(piso)
    hold = do("exec", argv=["sh", "-c", "until [ -e go ]; do sleep .05; done"])
    register = do("register_command", name="latecomer", description="Came late", handler=probe.handler("late"))
    probe.on("session_start", hold, register)
    terminal = Terminal(piso)
    terminal.type("/latec")
    terminal.see("/latec")
    piso.write("go", "")
    terminal.see("Came late")


def test_a_mention_finds_a_deep_file_behind_many_others(piso, model):
    for number in range(500):
        piso.write(f"a/{number}.txt", "")
    piso.write("z/y/x/w/needle.c", "")
    terminal = Terminal(piso)
    terminal.type("@needle")
    terminal.see("@z/y/x/w/needle.c")


def test_a_key_of_the_users_outranks_its_usual_meaning(piso, model):
    piso.config("keybindings.json", {"tui.editor.historyPrevious": "ctrl+p", "tui.editor.cursorLineStart": "ctrl+c"})
    terminal = Terminal(piso)
    terminal.enter("first")
    model.wait_for_request()
    terminal.press("C-p", "C-c")
    terminal.enter("the ")
    assert model.wait_for_request(2).texts("user") == ["first", "the first"]


def test_settings_are_changed_and_saved(piso, model):
    terminal = Terminal(piso)
    terminal.enter("/settings")
    terminal.answer("Enter changes", "steering")
    wait_for(lambda: saved(piso, "settings.json").get("steeringMode") == "all")
    terminal.see("Steering mode  all")
    assert saved(piso, "settings.json")["defaultModel"] == "small"


def test_a_model_with_a_dot_in_its_name_gets_a_thinking_level_of_its_own(piso, model):
    piso.use_model(model, id="big-1.5", reasoning=True)
    piso.settings(modelThinkingLevels={"local/big-1.5": "medium", "other/model": "low"})
    terminal = Terminal(piso, "--model", "local/big-1.5")
    terminal.enter("/settings")
    terminal.answer("Enter changes", "level of big")
    terminal.see("big-1.5  high")
    assert saved(piso, "settings.json")["modelThinkingLevels"] == {"local/big-1.5": "high", "other/model": "low"}
    terminal.press("Enter")
    terminal.see("big-1.5  the default")
    assert saved(piso, "settings.json")["modelThinkingLevels"] == {"other/model": "low"}


def test_settings_shape_the_menu_and_the_tree(piso, model):
    piso.config("skills/tidy/SKILL.md", "---\nname: tidy\ndescription: Sweeps the floor\n---\nSweep.")
    piso.settings(
        enableSkillCommands=False,
        autocompleteMaxVisible=9,
        treeFilterMode="user-only",
        branchSummary={"skipPrompt": True},
    )
    model.will("first answer")
    terminal = Terminal(piso, "/skill:tidy")
    terminal.see("first answer")
    terminal.lose("Esc stops")
    assert "Sweep." in model.last.texts("user")[0]
    terminal.type("/")
    wait_for(lambda: len(re.findall(r"^(?:→ |  )/\w+  ", terminal.screen(), re.MULTILINE)) == 9)
    terminal.type("skill:ti")
    terminal.see("/skill:ti\n")
    assert "Sweeps the floor" not in terminal.screen()
    terminal.press("C-u")
    terminal.enter("/tree")
    terminal.answer("Go on from (your prompts)")
    terminal.see("Back at an earlier point")


def test_trust_in_the_parent_replaces_the_decision_for_the_project(piso, model):
    piso.config("trust.json", {str(piso.project): False})
    terminal = Terminal(piso, columns=200)
    terminal.enter("/trust")
    terminal.answer("Saved: not trusted", "all in")
    terminal.see("Saved: this project is trusted")
    assert saved(piso, "trust.json") == {str(piso.project.parent): True}


def test_the_cycle_of_models_is_chosen_and_saved(piso, model):
    terminal = Terminal(piso)
    terminal.enter("/scoped-models")
    terminal.see("Ctrl+S saves")
    terminal.press("C-x")
    terminal.enter("local/large")
    terminal.press("C-s")
    terminal.see("Saved a cycle of 1 model")
    assert saved(piso, "settings.json")["enabledModels"] == ["local/large"]


def test_sessions_are_renamed_and_deleted_in_their_list(piso, model):
    piso.config("keybindings.json", {"app.session.rename": "f2"})
    piso.run("-p", "an old question")
    [file] = piso.session_files()
    terminal = Terminal(piso, "--resume")
    terminal.see("F2 renames")
    terminal.press("F2")
    terminal.answer("The session's name", "better name")
    terminal.see("→ better name")
    assert "better name" in file.read_text()
    terminal.press("C-d")
    terminal.answer("for good?")
    terminal.see("→ better name")
    assert file.exists()
    terminal.press("C-d")
    terminal.answer("for good?", "Delete")
    terminal.see("nothing matches")
    assert not file.exists()


def test_the_tree_is_filtered_folded_and_labeled(piso, model):
    model.will("first answer", "second answer")
    piso.run("-p", "one", "two")
    terminal = Terminal(piso, "-c")
    terminal.enter("/tree")
    terminal.see("agent: second answer")
    terminal.press("C-u")
    terminal.lose("agent: second answer")
    terminal.press("L")
    terminal.answer("The entry's label", "milestone")
    terminal.see("milestone · here")
    terminal.press("M-Left", "M-Left")
    terminal.see("⊞ you: one")
    terminal.lose("you: two")
    terminal.press("C-l")
    terminal.see("→ you: two")
