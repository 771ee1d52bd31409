"""A scripted model for the closed questions that reflection asks when its checks are on."""

import json
import re
from collections.abc import Callable
from typing import Any

from harness.server import Request

_OPENINGS = {
    "sort": "Classify each",
    "confirm": "what each message applies to",
    "restate": "write down what the agent should still know",
    "relate": "A coding agent's memory is listed",
    "compare": "Each pair has an old line",
    "discover": "ran a command that failed",
}


def question_in(request: Request) -> str | None:
    return next((name for name, words in _OPENINGS.items() if words in request.system[:300]), None)


def items_in(request: Request) -> list[str]:
    return re.split(r"(?m)^\d+\. ", request.texts("user")[-1])[1:]


class Answers:
    """Each attribute answers one item of the question with its name. Unless changed, they keep every sentence."""

    def __init__(self) -> None:
        self.sort: Callable[[str], str] = lambda _: "convention"
        self.confirm: Callable[[str], str] = lambda _: "yes"
        self.restate: Callable[[str], dict[str, Any]] = lambda sentence: {"lines": [sentence], "about": "user"}
        self.relate: Callable[[str], str] = lambda _: ""
        self.compare: Callable[[str], str] = lambda _: "independent"
        self.discover: Callable[[str], str] = lambda _: "lasting"

    def reply_to(self, request: Request) -> str:
        question = question_in(request)
        answers = [getattr(self, question)(item.strip()) for item in items_in(request)]
        if question == "confirm":
            answers = [{"applies_to": "something", "lasts": it} for it in answers]
        if question == "compare":
            answers = [{"old": "something", "new": "something", "relation": it} for it in answers]
        return json.dumps(dict(enumerate(answers, 1)))
