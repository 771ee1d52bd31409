"""Replies in the formats other than chat completions."""

import json
import zlib
from typing import Any

from harness.replies import Reply, calls, says, sse
from harness.server import Request

Object = dict[str, Any]


def _png_chunk(kind: bytes, data: bytes) -> bytes:
    return len(data).to_bytes(4, "big") + kind + data + zlib.crc32(kind + data).to_bytes(4, "big")


PNG = b"\x89PNG\r\n\x1a\n" + _png_chunk(b"IHDR", bytes.fromhex("00000001 00000001 08 00 00 00 00"))
PNG += _png_chunk(b"IDAT", zlib.compress(b"\0\0")) + _png_chunk(b"IEND", b"")


def claude(*blocks: list[Object], stop: str = "end_turn") -> Reply:
    """Each block is its start and then its deltas."""
    events: list[Object] = [
        {"type": "message_start", "message": {"id": "m", "usage": {"input_tokens": 5}}},
        {"type": "ping"},
    ]
    for index, (start, *deltas) in enumerate(blocks):
        events.append({"type": "content_block_start", "index": index, "content_block": start})
        events += [{"type": "content_block_delta", "index": index, "delta": it} for it in deltas]
        events.append({"type": "content_block_stop", "index": index})
    events += [{"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {}}, {"type": "message_stop"}]
    return Reply([sse(event, event["type"]) for event in events])


def responses(*items: Object, **ending: Any) -> Reply:
    events: list[Object] = [
        {"type": f"response.output_item.{step}", "output_index": index, "item": item}
        for index, item in enumerate(items)
        for step in ("added", "done")
    ]
    response: Object = {"status": "completed", "output": list(items)} | ending
    return Reply([sse(event) for event in [*events, {"type": f"response.{response['status']}", "response": response}]])


def output_text(text: str) -> Object:
    return {"type": "message", "id": "msg_1", "content": [{"type": "output_text", "text": text}]}


def gemini(*parts: Object, finish: str = "STOP", **usage: int) -> Reply:
    """A chunk for each part."""
    chunks: list[Object] = [{"candidates": [{"content": {"role": "model", "parts": [part]}}]} for part in parts]
    chunks.append({"candidates": [{"finishReason": finish}], "usageMetadata": usage})
    return Reply([sse(chunk) for chunk in chunks])


def text_in_kind(request: Request, text: str = "ok") -> Reply:
    """A reply in the format of the request."""
    if "/messages" in request.path:
        return claude([{"type": "text", "text": ""}, {"type": "text_delta", "text": text}])
    if "/responses" in request.path:
        return responses(output_text(text))
    return gemini({"text": text}) if ":stream" in request.path else says(text)


def call_in_kind(request: Request, tool: str, **arguments: Any) -> Reply:
    text = json.dumps(arguments)
    if "/messages" in request.path:
        use = {"type": "tool_use", "id": "toolu_1", "name": tool, "input": {}}
        return claude([use, {"type": "input_json_delta", "partial_json": text}], stop="tool_use")
    if "/responses" in request.path:
        return responses({"type": "function_call", "id": "fc_1", "call_id": "call_1", "name": tool, "arguments": text})
    if ":stream" in request.path:
        return gemini({"functionCall": {"id": "call_1", "name": tool, "args": arguments}, "thoughtSignature": "U0lH"})
    return calls(tool, **arguments)
