"""What the model server can answer. The builders speak chat completions; a bare Reply sends any bytes."""

import json
import threading
import uuid
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

DONE = b"data: [DONE]\n\n"


@dataclass
class Reply:
    """Each piece of bytes is one write. At an Event the server pauses until the test sets it, or ends."""

    pieces: Iterable[bytes | threading.Event]
    status: int | None = 200  # None: the pieces are the whole response, status line and all.
    content_type: str = "text/event-stream"
    headers: dict[str, str] = field(default_factory=dict)
    hang_up: bool = False  # Close the connection in the middle of the body.


def sse(data: Any, event: str = "") -> bytes:
    name = f"event: {event}\n" if event else ""
    return f"{name}data: {json.dumps(data, ensure_ascii=False)}\n\n".encode()


def delta(finish: str | None = None, **fields: Any) -> bytes:
    """One chunk, such as delta(content="Hel") or delta("stop")."""
    return sse({"object": "chat.completion.chunk", "choices": [{"index": 0, "delta": fields, "finish_reason": finish}]})


def stream(*pieces: bytes | threading.Event, finish: str = "stop", prompt_tokens: int | None = None) -> Reply:
    """The pieces and a proper end. Usage is reported only if `prompt_tokens` is given."""
    usage = {"prompt_tokens": prompt_tokens, "completion_tokens": 10}
    report = [] if prompt_tokens is None else [sse({"choices": [], "usage": usage})]
    return Reply([*pieces, delta(finish), *report, DONE])


def says(text: str, finish: str = "stop", prompt_tokens: int | None = None) -> Reply:
    return stream(delta(role="assistant", content=text), finish=finish, prompt_tokens=prompt_tokens)


def calls_all(*wanted: tuple[str, dict[str, Any]], prompt_tokens: int | None = None) -> Reply:
    """One reply with a tool call for each (name, arguments)."""
    tool_calls = [
        {
            "index": index,
            "id": f"call_{uuid.uuid4().hex[:12]}",
            "type": "function",
            "function": {"name": name, "arguments": json.dumps(arguments)},
        }
        for index, (name, arguments) in enumerate(wanted)
    ]
    return stream(delta(role="assistant", tool_calls=tool_calls), finish="tool_calls", prompt_tokens=prompt_tokens)


def calls(tool: str, /, **arguments: Any) -> Reply:
    return calls_all((tool, arguments))


def fails(status: int, message: str, headers: dict[str, str] | None = None) -> Reply:
    return Reply([json.dumps({"error": {"message": message}}).encode()], status, "application/json", headers or {})
