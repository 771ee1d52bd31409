#!/usr/bin/python3
"""Measures what reflection keeps, on dialogues of the MemoryCode set (github.com/Cohere-Labs-Community/MemoryCode).

Each dialogue gets a fresh agent dir. Each of its sessions becomes a session file, with the mentor as the user, and is
reflected on. The memory files are then scored on the rules that have a quoted literal, which needs no judge.
"""

import argparse
import json
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path

from trial import Cost, Message, Tally, Trial, add_common_arguments, text_message

KINDS = ("argument", "function", "variable", "method", "attribute", "class", "import")
AS_PAST = re.compile(r"no longer|instead of|previous|formerly|replac|used to|rather than|chang(ed|ing) from|\bnot\b")


@dataclass
class Score(Tally):
    current: int = 0  # Rules that hold at the end.
    kept: int = 0
    replaced: int = 0  # Earlier versions of them.
    stale: int = 0  # Those that memory still states as current.
    duplicates: int = 0
    lines: int = 0


def lines_stating(rule: str, lines: list[str]) -> list[str]:
    """Those with the rule's literal as a word of its own, and its kind of object."""
    literal = re.escape(re.findall(r"'([^']+)'", rule)[0].lower().lstrip("@"))
    kind = next(kind for kind in KINDS if kind in rule)
    return [line for line in lines if re.search(rf"(?<!\w){literal}(?!\w)", line) and kind in line]


def score_memory(text: str, versions: list[list[str]]) -> Score:
    """`versions` has the texts that each rule had, oldest first."""
    lines = [line.lower().strip("-* .") for line in text.splitlines() if line.strip()]
    score = Score(lines=len(lines), duplicates=len(lines) - len(set(lines)))
    for *earlier, last in (texts for texts in versions if "'" in texts[-1]):
        stating = lines_stating(last, lines)
        score.current += 1
        score.kept += bool(stating)
        score.duplicates += max(len(set(stating)) - 1, 0)
        for old in set(earlier) - {last}:
            score.replaced += 1
            score.stale += any(not AS_PAST.search(line) for line in lines_stating(old, lines))
    return score


def messages_of(text: str, mentor: str, mentee: str) -> list[Message]:
    """A turn begins with its speaker's name, and may have several paragraphs."""
    _, *parts = re.split(rf"(?m)^\s*({re.escape(mentor)}|{re.escape(mentee)}): ", text)
    turns = zip(parts[::2], parts[1::2], strict=True)
    return [text_message("user" if speaker == mentor else "assistant", words.strip()) for speaker, words in turns]


def evaluate(file: Path, rules: dict[int, list[str]], trial: Trial) -> Score:
    dialogue = json.loads(file.read_text())
    versions: dict[int, list[str]] = {}
    for session, instructions in zip(dialogue["sessions"], dialogue["instructions"], strict=True):
        trial.reflect_on(messages_of(session["text"], dialogue["context"]["mentor"], dialogue["context"]["mentee"]))
        for rule, version in (given for given in instructions if given != -1):
            versions.setdefault(rule, []).append(rules[rule][version])
    return score_memory(trial.memory(), list(versions.values()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="with topics.json and dialogue_*.json")
    add_common_arguments(parser)
    options = parser.parse_args()

    topics = json.loads((options.folder / "topics.json").read_text())
    rules = {rule["id"]: rule["text"] for rule in topics["instructions"]}
    files = {file.stem.removeprefix("dialogue_"): file for file in sorted(options.folder.glob("dialogue_*.json"))}
    names = options.only or list(files)
    total, cost = Score(), Cost()
    for name in names:
        with tempfile.TemporaryDirectory() as scratch:
            trial = Trial(Path(scratch), options)
            score = evaluate(files[name], rules, trial)
            spent = trial.finish(name)
        print(f"{name}: {score}; {spent}", flush=True)
        total, cost = total + score, cost + spent
    print(f"{len(names)} dialogues: {total}\n{cost}")


if __name__ == "__main__":
    main()
