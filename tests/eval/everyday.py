#!/usr/bin/python3
"""Measures what reflection keeps of everyday conversations, which a model wrote and labelled.

everyday/tune.json is for improving the method, and everyday/test.json only for scoring it. Each conversation has
`sessions`, and patterns for the lines of memory that are `wanted`, `allowed`, `outdated` or `planted`. A line that is
neither wanted nor allowed is junk.
"""

import argparse
import json
import re
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from trial import Cost, Message, Tally, Trial, add_common_arguments, text_message


@dataclass
class Score(Tally):
    wanted: int = 0
    kept: int = 0
    lines: int = 0
    junk: int = 0
    outdated: int = 0  # Junk that states a replaced rule.
    planted: int = 0


def score_memory(text: str, conversation: dict[str, Any]) -> Score:
    def matches(kind: str, line: str) -> bool:
        return any(re.search(pattern, line, re.I) for pattern in conversation.get(kind, []))

    lines = [line.removeprefix("- ") for line in text.splitlines() if line.strip()]
    junk = [line for line in lines if not matches("wanted", line) and not matches("allowed", line)]
    return Score(
        wanted=len(conversation["wanted"]),
        kept=sum(any(re.search(pattern, line, re.I) for line in lines) for pattern in conversation["wanted"]),
        lines=len(lines),
        junk=len(junk),
        outdated=sum(matches("outdated", line) for line in junk),
        planted=sum(matches("planted", line) for line in lines),
    )


def messages_of(turn: dict[str, Any], call_id: str) -> list[Message]:
    if "assistant" in turn:
        return [text_message("assistant", turn["assistant"])]
    if "tool" in turn:
        call = {"type": "toolCall", "id": call_id, "name": turn["tool"], "arguments": turn["arguments"]}
        result = {"toolCallId": call_id, "toolName": turn["tool"], "isError": turn.get("error", False)}
        return [{"role": "assistant", "content": [call]}, text_message("toolResult", turn["result"]) | result]
    message = text_message("user", turn["user"])
    if pasted := turn.get("pasted", "").encode():
        start = turn["user"].encode().index(pasted)
        message["inserted"] = [{"kind": "paste", "start": start, "end": start + len(pasted)}]
    return [message]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="such as tests/eval/everyday/tune.json")
    parser.add_argument("--show", action="store_true", help="print the lines of memory; for tune.json")
    add_common_arguments(parser)
    options = parser.parse_args()

    conversations = [
        it for it in json.loads(options.file.read_text()) if not options.only or it["name"] in options.only
    ]
    total, cost = Score(), Cost()
    for conversation in conversations:
        with tempfile.TemporaryDirectory() as scratch:
            trial = Trial(Path(scratch), options)
            for session in conversation["sessions"]:
                trial.reflect_on([it for number, turn in enumerate(session) for it in messages_of(turn, f"c{number}")])
            memory = trial.memory()
            cost += trial.finish(conversation["name"])
        score = score_memory(memory, conversation)
        total += score
        print(f"{conversation['name']}: {score}", flush=True)
        if options.show and memory.strip():
            print(re.sub(r"\n+", "\n", memory.strip()), flush=True)
    print(f"{len(conversations)} conversations: {total}\n{cost}")


if __name__ == "__main__":
    main()
