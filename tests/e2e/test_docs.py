"""What the manual shows must work: its commands run, its examples compile, and its links lead somewhere."""

import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from harness import PATIENCE

ROOT = Path(__file__).parents[2]
PAGES = sorted([ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("plugins/*/README.md")])
# A block that needs the network, an account, a terminal or the checkout is not run.
NEEDS_MORE = re.compile(r"https?://|git[:@]|npx|npm:|scripts/|tests/|sudo|gdb|login|API_KEY|--install|localhost")
AROUND_A_FRAGMENT = """#include <piso/plugin.hpp>
using namespace piso::sdk;
struct Example { explicit Example(Host host) { FRAGMENT } };
PISO_PLUGIN(Example, "1.0", "An example")
"""
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)


def blocks(page, language):
    return [text for kind, text in FENCED.findall(page.read_text()) if kind == language]


def commands_of(page):
    return [block for block in blocks(page, "sh") if not NEEDS_MORE.search(block)]


def pages_with(find):
    return pytest.mark.parametrize(
        "page", [page for page in PAGES if find(page)], ids=lambda page: str(page.relative_to(ROOT))
    )


def run(piso, *command):
    environment = piso.env | {"PATH": f"{piso.program.parent}:{piso.env['PATH']}"}
    ran = subprocess.run(
        command,
        cwd=piso.project,
        env=environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        timeout=3 * PATIENCE,
    )
    assert ran.returncode == 0, f"{command[-1]}\n{ran.stdout}{ran.stderr}"
    return ran.stdout


@pages_with(commands_of)
def test_the_commands_of_a_page_run_in_their_order(piso, page):
    piso.settings(defaultProvider="mock", defaultModel="mock")
    for block in commands_of(page):
        run(piso, "bash", "-e", "-o", "pipefail", "-c", block)


@pages_with(lambda page: blocks(page, "python"))
def test_a_client_in_python_runs(piso, page):
    for block in blocks(page, "python"):
        assert run(piso, sys.executable, "-c", block)


@pages_with(lambda page: blocks(page, "cpp"))
def test_a_plugin_compiles_and_loads(piso, page):
    for block in blocks(page, "cpp"):
        source = piso.write(
            "example.cpp", block if "PISO_PLUGIN" in block else AROUND_A_FRAGMENT.replace("FRAGMENT", block)
        )
        assert piso.run("plugin", "info", source).stdout.startswith("example ")


@pages_with(lambda page: blocks(page, "json") + blocks(page, "jsonl"))
def test_json_is_valid(page):
    for block in blocks(page, "json") + blocks(page, "jsonl"):
        rest = block.replace("[…]", "[]").strip()
        while rest:
            value, end = json.JSONDecoder().raw_decode(rest)
            assert isinstance(value, dict | list)
            rest = rest[end:].strip()


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_links_lead_somewhere():
    broken = []
    for page in PAGES:
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", FENCED.sub("", page.read_text())):
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{page.name}: {file}#{anchor}")
    assert broken == []
