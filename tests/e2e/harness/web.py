"""A server on loopback for what is no model: a sign-in service, or a local server's list of models."""

import contextlib
import json
import threading
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from harness.sandbox import Sandbox
from harness.server import Request


def serve_json(piso: Sandbox, answer: Callable[[Request], tuple[int, Any]]) -> str:
    """`answer` gives the status and the body for a GET or a POST. Returns the server's address."""

    class Exchange(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            raw = self.rfile.read(int(self.headers["Content-Length"] or 0))
            status, body = answer(Request(self.path, self.headers, raw, self.client_address[1]))
            with contextlib.suppress(OSError):
                self.send_response_only(status)
                self.end_headers()
                self.wfile.write(json.dumps(body).encode())

        do_GET = do_POST

    http = ThreadingHTTPServer(("127.0.0.1", 0), Exchange)
    threading.Thread(target=http.serve_forever, kwargs={"poll_interval": 0.05}, daemon=True).start()
    piso.cleanup.callback(http.server_close)
    piso.cleanup.callback(http.shutdown)
    return f"http://127.0.0.1:{http.server_port}"
