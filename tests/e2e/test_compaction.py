"""Compaction at the threshold and on overflow."""

import pytest
from harness import calls_all, fails, says

OVERFLOW = "This model's maximum context length is 4096 tokens."


@pytest.fixture(autouse=True)
def small_tail(piso, model):
    piso.settings(compaction={"keepRecentTokens": 50})


def run(piso, *prompts, code=0):
    return piso.run("-ne", "-c", "-p", *prompts, code=code)


def summaries(model):
    return [request for request in model.requests if not request.tool_names]


@pytest.mark.parametrize(("tokens", "compactions"), [(111_500, 0), (111_700, 1)])
def test_the_threshold_is_the_window_less_the_reserve(piso, model, tokens, compactions):
    model.will("noted", says("answer " * 60, prompt_tokens=tokens), "IN-SHORT")
    assert run(piso, "old topic", "new topic").stdout.startswith("answer")
    assert [entry["type"] for entry in piso.session_entries()].count("compaction") == compactions


def test_a_tool_loop_is_compacted_between_turns_and_goes_on(piso, model):
    long_output = ("bash", {"command": "seq 200"})
    model.will(calls_all(long_output), calls_all(long_output, prompt_tokens=120_000), "IN-SHORT", "finished")
    assert run(piso, "the task").stdout == "finished\n"
    assert summaries(model)[0].mentions("the task")
    assert model.last.mentions("IN-SHORT")
    assert not model.last.mentions("the task")
    assert len(model.last.texts("tool")) == 1


def test_an_overflow_is_compacted_and_asked_again(piso, model):
    model.will("long " * 200, fails(400, OVERFLOW), "IN-SHORT", "fits now")
    finished = run(piso, "old topic", "new topic")
    assert (finished.stdout, finished.stderr) == ("fits now\n", "")
    assert model.last.mentions("IN-SHORT")
    assert model.last.texts()[-1] == "new topic"


def test_a_prompt_that_was_too_large_does_not_block_the_session(piso, model):
    model.always(lambda request: fails(400, OVERFLOW) if len(request.raw) > 40_000 else "fits")
    assert "context window" in run(piso, "word " * 20_000, code=1).stderr
    assert run(piso, "a short one").stdout == "fits\n"


def test_a_failed_summary_is_reported_and_loses_nothing(piso, model):
    model.will("noted", says("answer " * 60, prompt_tokens=120_000), fails(400, "summaries are off"))
    finished = run(piso, "old topic", "new topic")
    assert "summaries are off" in finished.stderr
    assert finished.stdout.startswith("answer")
    assert "compaction" not in [entry["type"] for entry in piso.session_entries()]


def test_compaction_can_be_turned_off(piso, model):
    piso.settings(compaction={"enabled": False})
    model.will("long " * 200, fails(400, OVERFLOW))
    run(piso, "old topic", "new topic", code=1)
    assert not summaries(model)
