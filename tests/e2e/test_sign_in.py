"""Signing in, against a service on loopback that enforces the rules which OpenAI and OpenRouter document."""

import base64
import hashlib
import json
import re
import signal
import socket
import stat
import subprocess
import threading
import time
import urllib.error
import urllib.request
from urllib.parse import parse_qsl, urlencode, urlsplit

import pytest
from harness import PATIENCE, wait_for
from harness.formats import text_in_kind
from harness.probe import do
from harness.terminal import Terminal
from harness.web import serve_json

RESOURCE = "https://api.openai.com/v1"
PLAN_SCOPE = "chatgpt.tokens.use.direct"


def base64url(data):
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()


class Service:
    def __init__(self, piso):
        self.piso = piso
        self.url = serve_json(piso, self.answer)
        self.asked = {}
        self.issued = 0
        self.refreshes = 0
        self.claims = {}
        self.scope = f"openid {PLAN_SCOPE}"
        self.before_refresh = lambda: None
        self.file = piso.agent_dir / "piso/auth.json"
        self.model = piso.start_server()
        self.model.always(text_in_kind)
        piso.env |= {"PISO_SIGN_IN_URL": self.url, "PISO_SIGN_IN_PORT": "0"}
        piso.config("models.json", {"providers": {it: {"baseUrl": self.model.url} for it in ("openai", "openrouter")}})
        piso.settings(retry={"baseDelayMs": 1})

    def consent(self, page, **answer):
        """What the page does: it returns the address to which the browser is sent."""
        assert page.startswith(self.url)
        self.asked = dict(parse_qsl(urlsplit(page).query))
        assert self.asked["code_challenge_method"] == "S256"
        answer = answer or {"code": "a/b+c"}
        if "callback_url" in self.asked:
            return f"{self.asked['callback_url']}?{urlencode(answer)}"
        assert re.fullmatch(r"http://127\.0\.0\.1:\d+/auth/callback", self.asked["redirect_uri"])
        assert re.fullmatch("urn:uuid:[-0-9a-f]{36}", self.asked["ext_agent_host_id"])
        assert (self.asked["agent_name_hint"], self.asked["resource"]) == ("piso", RESOURCE)
        assert {"openid", "offline_access", PLAN_SCOPE} <= set(self.asked["scope"].split())
        return f"{self.asked['redirect_uri']}?{urlencode(answer | {'state': self.asked['state'], 'client_id': 'own'})}"

    def proves(self, form):
        challenge = base64url(hashlib.sha256(form["code_verifier"].encode()).digest())
        return form["code"] == "a/b+c" and challenge == self.asked["code_challenge"]

    def answer(self, request):
        if request.path == "/api/v1/auth/keys":
            return (200, {"key": "sk-or-$lasting"}) if self.proves(request.body) else (403, {})
        form = dict(parse_qsl(request.raw.decode()))
        if form["grant_type"] == "refresh_token":
            self.refreshes += 1
            is_valid = form["refresh_token"] == f"refresh-token-{self.issued}"
            if (failure := self.before_refresh()) is not None:
                return failure
        else:
            is_valid = self.proves(form) and form["redirect_uri"] == self.asked["redirect_uri"]
        if not is_valid or (form["client_id"], form["resource"]) != ("own", RESOURCE):
            return 400, {"error": "invalid_grant"}
        self.issued += 1
        claims = {"iss": self.url, "aud": ["own"], "nonce": self.asked["nonce"], "exp": int(time.time()) + 60}
        tokens = {"access_token": f"access-token-{self.issued}", "refresh_token": f"refresh-token-{self.issued}"}
        id_token = f"e30.{base64url(json.dumps(claims | self.claims).encode())}.c2ln"
        return 200, tokens | {"id_token": id_token, "expires_in": 3600, "scope": self.scope}

    def begin(self, provider="openai", **options):
        process = self.piso.start("auth", "login", provider, **options)
        return process, next(line for line in process.stdout if line.startswith(b"http")).decode().strip()

    def sign_in(self, provider="openai", **answer):
        """Returns the exit code and stderr."""
        process, page = self.begin(provider)
        browse(self.consent(page, **answer))
        stderr = process.communicate(timeout=PATIENCE)[1].decode()
        return process.returncode, stderr

    def expire(self):
        entries = json.loads(self.file.read_text())
        entries["openai"]["expires"] = 1
        self.file.write_text(json.dumps(entries))

    def hold_refresh(self):
        release = threading.Event()
        self.before_refresh = lambda: release.wait(PATIENCE) and None
        return release

    def bearer(self):
        return self.model.last.headers["authorization"].removeprefix("Bearer ")


def browse(address):
    try:
        return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address, timeout=PATIENCE).status
    except urllib.error.HTTPError as error:
        return error.code


@pytest.fixture
def service(piso):
    return Service(piso)


@pytest.fixture
def expired(service):
    assert service.sign_in()[0] == 0
    service.expire()
    return service


def test_chatgpt_from_sign_in_to_logout(piso, service):
    pis = piso.config("auth.json", {"openai": {"type": "oauth", "access": "of-pi", "clientId": "of-pi"}})
    before = pis.read_text()
    assert "/login openai" in piso.run("--model", "openai/gpt-4o", "-p", "go", code=1).stderr
    assert service.sign_in()[0] == 0
    assert service.asked["client_id"] == "dynamic_agent_client"
    assert stat.S_IMODE(service.file.stat().st_mode) == 0o600

    piso.run("--model", "openai/gpt-4o", "-p", "go")
    body = service.model.last.body
    assert (service.bearer(), body["input"][0]["role"], body["store"]) == ("access-token-1", "developer", False)
    assert "max_output_tokens" not in body
    piso.run("-p", "with the default model")
    assert "tools" not in service.model.last.body
    assert service.model.last.body["input"][0]["type"] == "additional_tools"

    installation = service.asked["ext_agent_host_id"]
    assert service.sign_in()[0] == 0
    assert (service.asked["client_id"], service.asked["ext_agent_host_id"]) == ("own", installation)
    piso.run("auth", "logout", "openai")
    assert "token" not in service.file.read_text()
    assert pis.read_text() == before


def test_openrouter_gives_a_key(piso, service):
    assert service.sign_in("openrouter")[0] == 0
    piso.run("-p", "go")
    assert service.bearer() == "sk-or-$lasting"


def test_a_pasted_address_works_even_when_the_port_is_taken(piso, service):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        piso.env["PISO_SIGN_IN_PORT"] = str(taken.getsockname()[1])
        process, page = service.begin(stdin=subprocess.PIPE)
        stdout, _ = process.communicate(f"a/b+c\n '{service.consent(page)}' \r\n".encode(), PATIENCE)
    assert (process.returncode, service.issued) == (0, 1), stdout


def test_an_answer_to_another_sign_in_is_passed_over(piso, service):
    process, page = service.begin()
    address = service.consent(page)
    with socket.create_connection(("127.0.0.1", urlsplit(address).port)):  # A browser's spare connection.
        assert browse(address.replace("state=", "state=0")) == 404
        assert browse(address) == 200
    assert process.wait(PATIENCE) == 0


@pytest.mark.parametrize(
    ("claims", "cause"),
    [
        ({"nonce": "x"}, "another sign-in"),
        ({"aud": "x"}, "another client"),
        ({"iss": "x"}, "issuer"),
        ({"exp": 1}, "expired"),
    ],
)
def test_a_wrong_id_token_stores_nothing(service, claims, cause):
    service.claims = claims
    assert cause in service.sign_in()[1]
    assert not service.file.exists()


def test_a_refusal_by_the_user_or_the_plan_is_told(service):
    assert "access_denied" in service.sign_in(error="access_denied")[1]
    service.scope = "openid"
    assert "ChatGPT plan" in service.sign_in()[1]
    assert not service.file.exists()


def test_two_processes_refresh_once(piso, expired):
    release = expired.hold_refresh()
    both = [piso.start("-ne", "-p", "go") for _ in range(2)]
    wait_for(lambda: expired.refreshes)
    time.sleep(0.5)
    release.set()
    assert [process.wait(PATIENCE) for process in both] == [0, 0]
    assert (expired.refreshes, expired.bearer()) == (1, "access-token-2")


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_refresh_outlives_piso(piso, expired, ending):
    release = expired.hold_refresh()
    process = piso.start("-ne", "-p", "go")
    wait_for(lambda: expired.refreshes)
    process.send_signal(ending)
    process.wait(PATIENCE)
    release.set()
    wait_for(lambda: "refresh-token-2" in expired.file.read_text())


def test_a_new_token_is_kept_until_it_can_be_written(piso, expired):
    piso.drop_privileges()
    piso.settings(retry={"enabled": False})
    folder = expired.file.parent
    folder.chmod(0o500)
    assert "auth.json" in piso.run("-ne", "-p", "go", code=1).stderr
    assert expired.refreshes == 0

    folder.chmod(0o700)
    expired.before_refresh = lambda: folder.chmod(0o500)
    assert "goes on trying" in piso.run("-ne", "-p", "go", code=1).stderr
    folder.chmod(0o700)
    piso.run("-ne", "-p", "go")
    assert (expired.refreshes, expired.bearer()) == (1, "access-token-2")


def test_a_busy_service_is_asked_again_and_a_revoked_token_never_falls_back_to_a_key(piso, expired):
    piso.env["OPENAI_API_KEY"] = "billed"
    answers = iter([(503, {}), (400, {"error": "invalid_grant"})])
    expired.before_refresh = lambda: next(answers)
    for _ in range(2):
        assert "/login openai" in piso.run("-p", "go", code=1).stderr
    assert (expired.refreshes, expired.model.requests) == (2, [])


def test_the_token_does_not_go_to_the_server_of_openai_base_url(piso, service):
    service.sign_in()
    piso.config("models.json", {})
    piso.env["OPENAI_BASE_URL"] = service.model.url
    piso.run("-p", "go")
    assert service.model.last.headers["authorization"] is None


def test_a_key_is_saved_checked_and_removed(piso):
    piso.run("auth", "check", "--provider", "groq", code=1)
    piso.run("auth", "login", "groq", "--api-key", stdin="\ufeffthe-key\r\n")
    assert json.loads(piso.run("auth", "check", "groq", "--json").stdout)["source"] == "auth.json"
    piso.run("auth", "login", "cloudflare-workers-ai", stdin="other-key\naccount\n")
    assert json.loads((piso.agent_dir / "auth.json").read_text()) == {
        "groq": {"type": "api_key", "key": "the-key"},
        "cloudflare-workers-ai": {"type": "api_key", "key": "other-key", "env": {"CLOUDFLARE_ACCOUNT_ID": "account"}},
    }
    piso.env["GROQ_API_KEY"] = "k"
    assert "still has a key from $GROQ_API_KEY" in piso.run("auth", "logout", "groq").stdout
    assert "sk-mine" not in piso.run("auth", "login", "sk-mine", code=1).stderr


def test_a_plugin_has_the_same_flow(piso, model, probe):
    probe.command("connect", do("authorize", url=f"{model.url}/page?tenant=1", parameters={"client_id": "its own"}))
    process = piso.start("-p", "/connect")
    page = next(line for line in process.stderr if line.startswith(b"http")).decode().strip()
    asked = dict(parse_qsl(urlsplit(page).query))
    browse(f"{asked['redirect_uri']}?code=granted&state={asked['state']}")
    assert process.wait(PATIENCE) == 0
    (result,) = probe.results("authorize")
    assert (asked["tenant"], asked["client_id"], result["query"]["code"]) == ("1", "its own", "granted")
    assert asked["code_challenge"] == base64url(hashlib.sha256(result["codeVerifier"].encode()).digest())


def test_login_and_logout_in_the_terminal(piso, service):
    terminal = Terminal(piso, columns=600)
    terminal.answer("No model is set up", "OpenRouter")
    terminal.see("paste the address")
    browse(service.consent(re.search(r"http://\S+/auth\?\S+", terminal.screen("-J")).group()))
    terminal.answer("openrouter/")
    terminal.see("now the default")
    terminal.enter("/logout")
    terminal.answer("Log out of")
    terminal.see("Removed openrouter")
    assert "lasting" not in service.file.read_text()
