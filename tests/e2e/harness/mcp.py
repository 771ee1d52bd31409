"""An MCP server for tests. As a program it serves stdio: mcp.py LOG [stateless]. RemoteServer serves HTTP and OAuth."""

import base64
import hashlib
import json
import os
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

STATELESS = "2026-07-28"
PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
FORM = {
    "message": "Who is it for?",
    "requestedSchema": {
        "required": ["age"],
        "properties": {
            "name": {"type": "string", "default": "Guest"},
            "age": {"type": "integer", "minimum": 1},
            "size": {"type": "string", "enum": ["S", "M", "L"], "default": "M"},
        },
    },
}


def text(value):
    return {"content": [{"type": "text", "text": value}]}


def tool(name, description="", **schema):
    return {"name": name, "description": description, "inputSchema": schema}


class Logic:
    """Turns each message from the client into those that the server sends."""

    def __init__(self, stateless):
        self.stateless = stateless
        self.asker = None
        self.tools = [
            tool("echo", "Repeats words", properties={"words": {"type": "string", "x-mcp-header": "Words"}}),
            tool("give", "Returns the result that it is given", properties={"result": {}}),
            *(tool(name) for name in ("place", "slow", "hang", "crash", "grow", "ask", "huge", "deep")),
            *json.loads(os.environ.get("MORE_TOOLS", "[]")),
        ]

    def handle(self, message):
        method, params = message.get("method"), message.get("params", {})
        if "id" not in message:
            return
        reply = {"jsonrpc": "2.0", "id": message["id"]}
        if method is None:
            yield reply | {"id": self.asker, "result": text(json.dumps(message["result"]))}
        elif self.stateless and "io.modelcontextprotocol/protocolVersion" not in params.get("_meta", {}):
            yield reply | {"error": {"code": -32022, "message": "too old", "data": {"supported": [STATELESS]}}}
        elif method == "tools/call":
            yield from self.call(reply, params)
        else:
            yield reply | {"result": self.describe(method, params)}

    def describe(self, method, params):
        if method == "tools/list":
            return {"tools": self.tools[2:]} if "cursor" in params else {"tools": self.tools[:2], "nextCursor": "2"}
        if method == "prompts/list":
            return {"prompts": [{"name": "greet", "arguments": [{"name": "who", "required": True}, {"name": "how"}]}]}
        if method == "prompts/get":
            return {"messages": [{"role": "user", "content": text(json.dumps(params["arguments"]))["content"][0]}]}
        if method == "resources/list":
            return {"resources": [{"uri": "memo://a"}, {"uri": "ui://panel"}]}
        if method == "resources/read":
            return {"contents": [{"uri": params["uri"], "text": "the memo"}]}
        capabilities = {"tools": {}, "prompts": {}, "resources": {}}
        return {"protocolVersion": "2025-06-18", "capabilities": capabilities, "instructions": "Speak softly."}

    def call(self, reply, params):
        name, arguments, note = params["name"], params["arguments"], {"jsonrpc": "2.0"}
        question = {"method": "elicitation/create", "params": FORM}
        result = arguments.get("result") or text(arguments.get("words", name))
        if name == "crash":
            os._exit(3)
        elif name == "hang":
            return
        elif name == "place":
            result = text(f"{os.environ['COLOUR']} {os.getcwd()}")
        elif name == "huge":
            result = text("x" * (17 << 20))
        elif name == "deep":
            result = {"structuredContent": json.loads("[" * 300 + "]" * 300)}
        elif name == "grow":
            self.tools.append(tool("grown"))
            yield note | {"method": "notifications/tools/list_changed"}
        elif name == "slow":
            for step in range(12):
                progress = {"progressToken": params["_meta"]["progressToken"], "progress": step, "total": 12}
                yield note | {"method": "notifications/progress", "params": progress}
                time.sleep(0.5)
        elif name == "ask" and not self.stateless:
            self.asker = reply["id"]
            yield note | {"id": "q"} | question
            return
        elif name == "ask" and params.get("requestState") == "asked":
            result = text(json.dumps(params["inputResponses"]["q"]))
        elif name == "ask":
            result = {"resultType": "input_required", "inputRequests": {"q": question}, "requestState": "asked"}
        yield reply | {"result": result}


def serve_stdio(log, kind=""):
    helper = subprocess.Popen(["sleep", "100"], stdin=subprocess.DEVNULL)
    logic = Logic(kind == "stateless")
    print("a banner that is no message", flush=True)
    with open(log, "a", buffering=1) as file:
        print(json.dumps({"pids": [os.getpid(), helper.pid]}), file=file)
        for line in sys.stdin:
            file.write(line)
            for message in logic.handle(json.loads(line)):
                print(json.dumps(message), flush=True)


class RemoteServer(ThreadingHTTPServer):
    """With `protected`, it is also the issuer of its own tokens."""

    daemon_threads = True

    def __init__(self, piso, stateless=False, protected=False):
        super().__init__(("127.0.0.1", 0), _Exchange)
        self.logic, self.protected = Logic(stateless), protected
        self.origin = f"http://127.0.0.1:{self.server_address[1]}"
        self.url, self.issuer = f"{self.origin}/mcp", self.origin
        self.session, self.token, self.challenge, self.unsent = "one", None, None, b""
        self.seen, self.grants, self.registrations, self.ended = [], [], [], []
        self.cuts_streams = False
        self.client_hung_up = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        piso.cleanup.callback(self.server_close)
        piso.cleanup.callback(self.shutdown)

    def headers_of(self, method):
        return [headers for headers, message in self.seen if message.get("method") == method]


class _Exchange(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def send(self, status, body=b"", **headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    def do_DELETE(self):
        self.server.ended.append(self.headers["Mcp-Session-Id"])
        self.send(200)

    def do_GET(self):
        server, query = self.server, dict(parse_qsl(urlsplit(self.path).query))
        if self.path == "/about":
            self.send(200, {"resource": server.url, "authorization_servers": [server.issuer]})
        elif self.path.startswith("/.well-known/oauth-authorization-server"):
            endpoints = {f"{name}_endpoint": f"{server.origin}/{name}" for name in ("authorization", "token")}
            self.send(200, {"issuer": server.issuer, "registration_endpoint": f"{server.origin}/new", **endpoints})
        elif self.path.startswith("/authorization"):
            server.challenge = query["code_challenge"]
            self.send(302, Location=f"{query['redirect_uri']}?{urlencode({'code': 'c', 'state': query['state']})}")
        elif self.headers["Last-Event-ID"] == "7":
            self.send(200, server.unsent, Content_Type="text/event-stream")
        else:
            self.send(405)

    def do_POST(self):
        server, body = self.server, self.rfile.read(int(self.headers["Content-Length"])).decode()
        if self.path == "/new":
            server.registrations.append(json.loads(body))
            self.send(201, json.loads(body) | {"client_id": f"client{len(server.registrations)}"})
        elif self.path == "/token":
            self.grant(dict(parse_qsl(body)))
        elif server.protected and self.headers["Authorization"] != f"Bearer {server.token}":
            self.send(401, WWW_Authenticate=f'Bearer scope="read", resource_metadata="{server.origin}/about"')
        else:
            self.answer(json.loads(body))

    def grant(self, form):
        digest = hashlib.sha256(form.get("code_verifier", "").encode()).digest()
        if "code" in form and base64.urlsafe_b64encode(digest).decode().rstrip("=") != self.server.challenge:
            return self.send(400, {"error": "invalid_grant"})
        self.server.grants.append(form)
        self.server.token = f"access{len(self.server.grants)}"
        self.send(200, {"access_token": self.server.token, "refresh_token": "again", "expires_in": 3600})

    def answer(self, message):
        server, method = self.server, message.get("method")
        server.seen.append((self.headers, message))
        if not server.logic.stateless and method != "initialize" and self.headers["Mcp-Session-Id"] != server.session:
            return self.send(404)
        replies = list(server.logic.handle(message))
        if method == "tools/call":
            server.unsent = b"".join(f"data: {json.dumps(reply)}\r\n\r\n".encode() for reply in replies)
            events = b"id: 7\nretry: 10\ndata:\n\n" if server.cuts_streams else server.unsent
            try:
                self.send(200, events, Content_Type="text/event-stream")
                if not replies and self.rfile.read(1) == b"":
                    server.client_hung_up.set()
            except ConnectionError:  # It hung up before it had read the headers.
                server.client_hung_up.set()
        elif not replies:
            self.send(202)
        elif server.logic.stateless:
            self.send(400 if "error" in replies[0] else 200, replies[0])
        else:
            self.send(200, replies[0], Mcp_Session_Id=server.session)


def install_browser(piso):
    """A browser that follows the redirects of a sign-in, as long as they stay on this machine."""
    browser = piso.root / "browser"
    browser.write_text(f"""#!{sys.executable}
import http.client, sys, urllib.parse
url = urllib.parse.urlsplit(sys.argv[1])
while url.hostname in ("localhost", "127.0.0.1"):
    connection = http.client.HTTPConnection(url.netloc, timeout=30)
    connection.request("GET", url.path + "?" + url.query)
    url = urllib.parse.urlsplit(connection.getresponse().getheader("Location", ""))
""")
    browser.chmod(0o755)
    piso.env["BROWSER"] = str(browser)


if __name__ == "__main__":
    serve_stdio(*sys.argv[1:])
