"""Config files as people save them."""

import json

import pytest

VARIANTS = {
    "a BOM and CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "comments and a trailing comma": lambda text: f"/* a */ // b\n{text[:-2]},\n}}".encode(),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_json_file_is_read_leniently(piso, model, variant):
    piso.settings(defaultTools=["read"])
    piso.config("sleeptime-reflection.json", {"stepCount": 7})
    for path in piso.agent_dir.glob("*.json"):
        path.write_bytes(VARIANTS[variant](path.read_text()))
    assert piso.run("-p", "go").stderr == ""
    assert "bash" not in model.last.tool_names
    assert json.loads(piso.run("sleeptime").stdout)["stepCount"] == 7


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_so_is_markdown(piso, model, encoding):
    piso.config("skills/s/SKILL.md", "---\r\nname: s\r\ndescription: 技能\r\n---\r\n".encode(encoding))
    piso.write("AGENTS.md", "规则".encode(encoding))
    assert piso.run("-p", "go").stderr == ""
    assert "技能" in model.last.system
    assert "规则" in model.last.system


@pytest.mark.parametrize(
    ("content", "place"),
    [
        ('{"defaultTools": "read"}', "defaultTools"),
        ('{"retry": {"enabled": "false"}}', "retry.enabled"),
        ('{"compaction": {"reserveTokens": "lots"}}', "compaction.reserveTokens"),
        ("[]", "object"),
        ('{\n"a": }', "line 2"),
        pytest.param("[" * 100_000, "deep", id="deep"),
        pytest.param(" " * 5_000_000, "larger", id="huge"),
    ],
)
def test_broken_settings_stop_the_run_with_one_line(piso, model, content, place):
    piso.config("settings.json", content)
    (line,) = piso.run("--model", "local/small", "-p", "go", code=1).stderr.splitlines()
    assert "settings.json" in line
    assert place in line
    assert not model.requests


def test_a_misspelt_key_and_a_broken_unused_provider_only_warn(piso, model):
    piso.settings(defaultTool=["read"])
    models = json.loads((piso.agent_dir / "models.json").read_text())
    piso.config("models.json", {"providers": models["providers"] | {"other": {"models": 5}}})
    warnings = piso.run("-p", "go").stderr
    assert "defaultTools" in warnings
    assert "other.models" in warnings


def test_a_slip_in_default_tools_is_named_and_a_tool_of_pis_is_not(piso, model):
    piso.settings(defaultTools=["read", "wirte", "powershell"])
    warnings = piso.run("-p", "go").stderr
    assert "did you mean write?" in warnings
    assert "powershell" not in warnings


def test_a_read_only_agent_dir_works_without_a_session(piso, model):
    piso.drop_privileges()
    piso.agent_dir.chmod(0o555)
    piso.cleanup.callback(piso.agent_dir.chmod, 0o755)
    finished = piso.run("--no-session", "-p", "go")
    assert (finished.stdout, finished.stderr) == ("ok\n", "")


def test_a_projects_settings_count_only_when_it_is_trusted(piso, model):
    piso.write(".pi/settings.json", {"defaultModel": "large"})
    for flags in ([], ["--approve"]):
        piso.run(*flags, "-p", "go")
    assert [request.body["model"] for request in model.requests] == ["small", "large"]
