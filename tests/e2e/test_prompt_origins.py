"""A user message records which of its bytes the user did not type."""

import json

from harness import wait_for
from harness.probe import Probe, do
from harness.terminal import Terminal


def inserted(piso):
    """For each user message, the kind and the text of each range."""
    messages = [entry["message"] for entry in piso.session_entries() if entry.get("message", {}).get("role") == "user"]
    return [
        [
            (part["kind"], message["content"][0]["text"].encode()[part["start"] : part["end"]].decode())
            for part in message.get("inserted", [])
        ]
        for message in messages
    ]


def test_stdin_and_files_are_marked_but_no_provider_learns_of_it(piso, model):
    notes = piso.write("notes.md", "größer")
    piso.run("-p", "@notes.md", "my words", "more", stdin="pipé\n")
    assert inserted(piso) == [[("stdin", "pipé"), ("file", f'<file name="{notes}">\ngrößer\n</file>')], []]
    assert "inserted" not in json.dumps(model.requests[-1].body)


def test_skills_and_templates_are_marked_but_not_their_arguments(piso, model):
    piso.config("prompts/fix.md", "Fix $1 now.")
    piso.config("skills/pdf/SKILL.md", "---\nname: pdf\ndescription: PDFs\n---\nSteps.")
    piso.run("-p", "/fix this", "/skill:pdf mine")
    template, [(kind, skill)] = inserted(piso)
    assert template == [("template", "Fix "), ("template", " now.")]
    assert kind == "skill"
    assert skill.endswith("Steps.\n</skill>")


def test_what_an_input_handler_adds_is_marked(piso, model):
    Probe(piso).on("input", reply={"action": "transform", "text": "Be brief: hello (really)"})
    piso.run("-p", "hello")
    assert inserted(piso) == [[("plugin", "Be brief: "), ("plugin", " (really)")]]


def test_pastes_and_a_plugins_editor_text_are_marked_also_after_a_fork(piso, model):
    Probe(piso).command("draft", do("set_editor_text", text="drafted"))
    terminal = Terminal(piso)
    terminal.enter("/draft")
    terminal.see("drafted")
    terminal.type(" and ")
    terminal.paste("pasted")
    model.will("first answer")
    terminal.enter(" too")
    terminal.see("first answer")
    terminal.lose("Esc stops")
    expected = [[("plugin", "drafted"), ("paste", "pasted")]]
    terminal.enter("/fork")
    terminal.answer("just before")
    terminal.see("Forked session")
    wait_for(lambda: terminal.screen().count("drafted and pasted too") == 2, "the prompt in the editor")
    terminal.enter("!")
    wait_for(lambda: len(piso.session_files()) == 2 and inserted(piso), "the second prompt")
    assert inserted(piso) == expected
