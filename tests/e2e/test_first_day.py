"""`piso auth local` and `piso doctor`."""

import json

import pytest
from harness.terminal import Terminal
from harness.web import serve_json


def listing(owner, *ids, **fields):
    return {"data": [{"id": it, "owned_by": owner, **fields} for it in ids]}


SHOWN = {
    "loaded": {"capabilities": ["completion", "thinking"]},
    "tuned": {"capabilities": ["completion", "vision"], "parameters": 'stop   "x"\nnum_ctx      65536'},
    "cold": {"capabilities": ["completion"], "model_info": {"llama.context_length": 131072}},
    "embed": {"capabilities": ["embedding"]},
}
SERVERS = {
    "vllm": ({"/v1/models": listing("vllm", "a", max_model_len=20000)}, {"a": 20000}),
    "llama-cpp": (
        {
            "/v1/models": listing("llamacpp", "a", meta={"n_ctx_train": 65536}),
            "/props": {"default_generation_settings": {"n_ctx": 8192}},
        },
        {"a": 8192},
    ),
    "ollama": (
        {
            "/v1/models": listing("library", *SHOWN),
            "/api/ps": {"models": [{"name": "loaded", "context_length": 32768}]},
        },
        {"loaded": 32768, "tuned": 65536, "cold": 4096},
    ),
    "lm-studio": (
        {
            "/v1/models": listing("organization_owner", "a", "e"),
            "/api/v0/models": {
                "data": [
                    {"id": "a", "type": "vlm", "max_context_length": 131072, "loaded_context_length": 16384},
                    {"id": "e", "type": "embeddings"},
                ]
            },
        },
        {"a": 16384},
    ),
}


def serve(piso, kind, key=None):
    def answer(request):
        pages = SERVERS[kind][0]
        if key and request.headers["authorization"] != f"Bearer {key}":
            return 401, {}
        if request.path == "/api/show":
            return 200, SHOWN[request.body["model"]]
        return (200, pages[request.path]) if request.path in pages else (404, {"error": "no"})

    return serve_json(piso, answer)


def saved(piso):
    return json.loads((piso.agent_dir / "models.json").read_text())["providers"]


@pytest.mark.parametrize("kind", SERVERS)
def test_a_server_is_saved_with_the_windows_that_it_runs(piso, kind):
    url = serve(piso, kind)
    said = piso.run("auth", "local", url.removeprefix("http://")).stdout
    entry = saved(piso)[kind]
    assert entry["baseUrl"] == f"{url}/v1"
    assert {it["id"]: it["contextWindow"] for it in entry["models"]} == SERVERS[kind][1]
    assert ("not confirmed" in said) == (kind == "ollama")
    assert piso.settings()["defaultProvider"] == kind


def test_adding_it_again_keeps_what_the_user_wrote(piso, model):
    url = serve(piso, "ollama")
    mine = [{"id": "cold", "contextWindow": 9000}, {"id": "loaded", "contextWindow": 1, "samplingParams": {"top_k": 1}}]
    piso.config("models.json", {"providers": saved(piso) | {"box": {"baseUrl": f"{url}/v1/", "models": mine}}})
    piso.run("auth", "local", f"{url}/v1/")
    assert list(saved(piso)) == ["local", "box"]
    assert saved(piso)["box"]["models"][:2] == [mine[0], mine[1] | {"contextWindow": 32768, "reasoning": True}]
    assert piso.settings()["defaultProvider"] == "local"


def test_a_servers_key_is_asked_for_and_kept_out_of_models_json(piso):
    url = serve(piso, "vllm", key="the-key")
    assert "refuses the key" in piso.run("auth", "local", url, stdin="wrong\n", code=1).stderr
    piso.run("auth", "local", url, "gpu", stdin="the-key\n")
    assert saved(piso)["gpu"]["apiKey"] == "none"
    assert json.loads((piso.agent_dir / "auth.json").read_text())["gpu"]["key"] == "the-key"


def test_what_is_no_model_server_is_not_saved(piso):
    assert "no list of models" in piso.run("auth", "local", serve_json(piso, lambda _: (200, "hi")), code=1).stderr
    assert "localhost:11434" in piso.run("auth", "local", "two words", code=1).stderr
    assert not (piso.agent_dir / "models.json").exists()


def test_the_first_start_adds_a_server(piso):
    terminal = Terminal(piso)
    terminal.answer("No model is set up", "local server")
    terminal.answer("Address of the server", serve(piso, "vllm"))
    terminal.answer("Enter picks")
    terminal.see("vllm/a, now the default")


def test_the_doctor_names_each_source_and_no_secret(piso, model):
    piso.settings(cacheWarming="idle", lastChangelogVersion="1")
    report = piso.run("doctor").stdout
    for expected in (
        f"local/small (from {piso.agent_dir}/settings.json)",
        f"{model.url}, in the format openai-completions",
        "credential   from models.json",
        "only for pi  the setting cacheWarming\n",
        "loop-guard",
        "piso memory status",
    ):
        assert expected in report
    assert "local-secret" not in report
    assert not model.requests


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("settings.json", '{"retry": 5}', "retry must be an object"),
        ("auth.json", '{"local": {"type": "api_key", "key": "!exit 3"}}', "exit code 3"),
        ("auth.json", '{"local": {"type": "api_key", "key": "sk-0123456789abcdef}}', "auth.json"),
        ("settings.json", '{"defaultProvider": "amazon-bedrock"}', "Bedrock API key"),
        ("extensions/broken.so", "not a plugin", "broken"),
    ],
)
def test_the_doctor_goes_on_past_a_fault_and_names_it(piso, model, file, content, cause):
    piso.config(file, content).chmod(0o600)
    report = piso.run("doctor", code=1).stdout
    assert cause in report.partition("Problems:")[2]
    assert "0123456789" not in report
