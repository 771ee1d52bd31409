"""Each way in which the tests of 1.0 must change for today's piso, with the reason.

A change replaces one expectation or one step, so that the rest of its test still runs.
"""

from dataclasses import dataclass


@dataclass
class Difference:
    reason: str
    file: str
    old: str
    new: str


DIFFERENCES = [
    # Memory
    Difference(
        "1.0 let the model write anything into memory. Its tests script that reflector, which needs the checks off, "
        "and they count reflections, so none may start after a session.",
        "harness/memory.py",
        'self._piso.config("sleeptime-reflection.json", settings)',
        'self._piso.config("sleeptime-reflection.json", {"checks": False, "afterSession": False} | settings)',
    ),
    Difference(
        "The same, for the tests that set no config.",
        "harness/memory.py",
        "self._piso, self._model = piso, model\n",
        "self._piso, self._model = piso, model\n        self.configure()\n",
    ),
    Difference(
        "The same, for the tests whose config is that of the stored agent dir.",
        "test_released.py",
        "    if not with_state_files:\n",
        '    memory.configure(merge="review")\n    if not with_state_files:\n',
    ),
    Difference(
        "A broken config has the checks on, so the scripted reflector is not asked. A rule that the checks admit "
        "must still wait for review.",
        "test_memory_commands.py",
        'stepCount="10")\n    learn(piso, memory, "Unseen.", result="held")',
        'stepCount="10")\n    piso.run("--model", "mock", "-p", "I always use pnpm.")\n'
        '    memory.reflect("held", "--model", "mock")',
    ),
    Difference(
        "A broken config has the checks on, so it is mended before the scripted reflector reads what has waited.",
        "test_reflection.py",
        '    assert memory.reflected == ["one"]\n    memory.reflect("no_changes")',
        '    assert memory.reflected == ["one"]\n    memory.configure()\n    memory.reflect("no_changes")',
    ),
    Difference(
        "1.0 took an older version that the user had staged for a crash of its own, and overwrote it.",
        "test_memory_crashes.py",
        '    git(memory.folder, "read-tree", "--reset", "-u", "HEAD~1")\n',
        "",
    ),
    Difference(
        "1.0 gave its guess at a line's source as a fact.",
        "test_released.py",
        '"from what you said"',
        '"most like what you said"',
    ),
    Difference(
        "The status showed internal names to people. `piso sleeptime` still has them for scripts.",
        "test_reflection.py",
        '"merged" in status_of(piso)',
        '"it learned something" in status_of(piso)',
    ),
    Difference("The status is in plain words.", "test_reflection.py", '"2 message(s)"', '"2 messages"'),
    Difference("The status is in plain words.", "test_released.py", '"step-count, every 50"', '"every 50"'),
    Difference(
        "1.0 showed the model's summary, and not the lines that it had stored.",
        "test_terminal.py",
        '"Learned: a lesson"',
        '"+ Likes tea."',
    ),
    # The reminder
    Difference(
        "1.0 sent the reminder in Chinese to a user who wrote English.",
        "test_bundled_and_examples.py",
        '"目标"',
        '"goal"',
    ),
    Difference(
        "1.0 sent the reminder in the user's name, and its demo picks it out by that role.",
        "../../scripts/demo",
        r"\(user\|toolResult\)",
        r"\(user\|custom\|toolResult\)",
    ),
    # Providers
    Difference(
        "1.0 kept from Groq the reasoning that its API takes back, and that pi sends.",
        "test_provider_dialects.py",
        '== {"role", "content", "tool_calls"}',
        '== {"role", "content", "tool_calls", "reasoning"}',
    ),
    Difference(
        "1.0 took any server's empty 400 for an overflow, and compacted for nothing. Only Cerebras means that.",
        "test_provider_dialects.py",
        "is_compacted(piso, model, overflow):\n",
        "is_compacted(piso, model, overflow):\n"
        '    if overflow.status == 400 and not overflow.pieces:\n        serve_as(piso, model, "cerebras")\n',
    ),
    Difference(
        "1.0 gave up on a model that was thinking behind keep-alives. They now have a longer limit of their own.",
        "test_providers.py",
        '    "a stall under pings": Reply(itertools.chain([TEXT], pings())),\n',
        "",
    ),
    # Tools and the terminal
    Difference(
        "1.0 took every 8-bit file for Latin-1, which wrote wrong bytes into one in GBK, for example.",
        "test_tools.py",
        'edits=replace("old", "née"))',
        'edits=replace("old", "née"), **({"encoding": "ISO-8859-1"} if encoding == "latin-1" else {}))',
    ),
    Difference(
        "Folded output could not be read again, so Ctrl+O now opens a pager. The first line is a page further up.",
        "test_terminal.py",
        '    terminal.press("C-o")\n    terminal.see("│ 101")',
        '    terminal.press("C-o")\n    terminal.see("q leaves")\n    terminal.press("g")\n    terminal.see("│ 101")',
    ),
]
