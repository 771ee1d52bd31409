"""A model on loopback that answers as it is told and remembers what it was asked."""

import collections
import contextlib
import json
import ssl
import subprocess
import threading
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from email.message import Message
from functools import cached_property
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from harness.replies import Reply, fails, says
from harness.waiting import wait_for


def _plain_text(content: Any) -> str:
    if isinstance(content, list):
        return "".join(_plain_text(part.get("text", part.get("content"))) for part in content)
    return content or ""


@dataclass
class Request:
    path: str
    headers: Message  # Names match in any case; a missing one is None.
    raw: bytes
    client_port: int  # The same for requests that share a connection.

    @cached_property
    def body(self) -> dict[str, Any]:
        return json.loads(self.raw.decode())

    @property
    def messages(self) -> list[dict[str, Any]]:
        return self.body.get("messages", [])

    @property
    def tool_names(self) -> list[str]:
        return [tool.get("name") or tool["function"]["name"] for tool in self.body.get("tools", [])]

    def texts(self, role: str | None = None) -> list[str]:
        """The text of each message, or of each with that role."""
        return [_plain_text(message.get("content")) for message in self.messages if role in (None, message["role"])]

    @property
    def system(self) -> str:
        return _plain_text(self.body.get("system")) + "".join(self.texts("system") + self.texts("developer"))

    def mentions(self, text: str) -> bool:
        return any(text in part for part in [self.system, *self.texts()])


Answer = Reply | str | Callable[[Request], Reply | str]


def _check_pairing(messages: list[dict[str, Any]]) -> None:
    """Real services insist that the calls of a reply are answered at once, each exactly once."""
    unanswered: list[str] = []
    for message in messages:
        if message["role"] == "tool":
            assert message["tool_call_id"] in unanswered, f"a result without a call: {message}"
            unanswered.remove(message["tool_call_id"])
        else:
            assert not unanswered, f"calls without results: {unanswered}"
            unanswered = [call["id"] for call in message.get("tool_calls") or []]
    assert not unanswered, f"calls without results: {unanswered}"


class ModelServer:
    """An answer is a Reply, a text to say, or a function from the Request to either."""

    def __init__(self) -> None:
        self.requests: list[Request] = []
        self.errors: list[str] = []  # Malformed requests and failed scripts. Any of them fails the test.
        self.closed = threading.Event()
        self._planned: collections.deque[Answer] = collections.deque()
        self._standing: Answer = "ok"
        self._lock = threading.Lock()
        self.http = ThreadingHTTPServer(("127.0.0.1", 0), lambda *connection: _Exchange(self, *connection))
        self.url = f"http://127.0.0.1:{self.http.server_port}"
        threading.Thread(target=self.http.serve_forever, kwargs={"poll_interval": 0.05}, daemon=True).start()

    def use_tls(self, pem: Path) -> None:
        """From now on, speaks HTTPS with a new self-signed certificate, which is written to `pem`."""
        request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
        request += " -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
        subprocess.run([*request.split(), "-keyout", pem, "-out", pem], check=True, capture_output=True)
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(pem)
        self.http.socket = context.wrap_socket(self.http.socket, server_side=True)
        self.url = self.url.replace("http", "https")

    def will(self, *answers: Answer) -> None:
        """Queues answers for the next requests, one each."""
        self._planned.extend(answers)

    def always(self, answer: Answer) -> None:
        """What to answer once the queue is empty."""
        self._standing = answer

    @property
    def last(self) -> Request:
        return self.requests[-1]

    def wait_for_request(self, number: int = 1) -> Request:
        """Counts from 1."""
        wait_for(lambda: len(self.requests) >= number, f"request {number}")
        return self.requests[number - 1]

    def reply_to(self, request: Request) -> Reply:
        with self._lock:
            self.requests.append(request)
            answer = self._planned.popleft() if self._planned else self._standing
        try:
            _check_pairing(request.messages)
            reply = answer(request) if callable(answer) else answer
        except Exception as error:
            self.errors.append(traceback.format_exc())
            return fails(400, f"the test's server failed: {error}")
        return says(reply) if isinstance(reply, str) else reply

    def close(self) -> None:
        self.closed.set()
        self.http.shutdown()
        self.http.server_close()


class _Exchange(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def __init__(self, model: ModelServer, *connection: Any) -> None:
        self.model = model
        with contextlib.suppress(OSError):  # piso may hang up, or be killed, at any point.
            super().__init__(*connection)

    def do_GET(self) -> None:
        self._send(self.model.reply_to(Request(self.path, self.headers, b"{}", self.client_address[1])))

    def do_POST(self) -> None:
        length = int(self.headers["Content-Length"])
        body = self.rfile.read(length)
        if len(body) < length:
            raise ConnectionResetError
        self._send(self.model.reply_to(Request(self.path, self.headers, body, self.client_address[1])))

    def _send(self, reply: Reply) -> None:
        framed = reply.status is not None
        if reply.status is not None:
            self.send_response_only(reply.status)
            for header in {"Content-Type": reply.content_type, "Transfer-Encoding": "chunked", **reply.headers}.items():
                self.send_header(*header)
            self.end_headers()
        for piece in reply.pieces:
            if isinstance(piece, threading.Event):
                while not (piece.wait(0.05) or self.model.closed.is_set()):
                    pass
            elif piece:
                self.wfile.write(f"{len(piece):x}\r\n".encode() + piece + b"\r\n" if framed else piece)
        if framed and not reply.hang_up:
            self.wfile.write(b"0\r\n\r\n")
        else:
            self.close_connection = True
