"""scripts/check-layers, on small trees."""

import subprocess
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[2] / "scripts/check-layers"
CLEAN_TREE = {
    "host/CMakeLists.txt": "set(PISO_LAYERS base agent)",
    "host/base/text.hpp": "#include <string>",
    "host/base/files.hpp": '#include "base/text.hpp"',
    "host/agent/loop.hpp": '#include "base/files.hpp"\n#include <piso/abi.h>',
    "sdk/piso/abi.h": "",
    "plugins/one/one.hpp": "#include <piso/abi.h>",
    "plugins/two/two.cpp": "",
}


def check(root, changes):
    for name, text in (CLEAN_TREE | changes).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return subprocess.run([sys.executable, SCRIPT, root], capture_output=True, text=True)


def test_a_clean_tree_passes(tmp_path):
    result = check(tmp_path, {})
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize(
    ("file", "include", "complaint"),
    [
        ("host/base/ids.cpp", '"agent/loop.hpp"', "host/base/ids.cpp may not include host/agent/loop.hpp"),
        ("host/agent/loop.cpp", '"plugins/one/one.hpp"', "may not include plugins/one/one.hpp"),
        ("plugins/two/two.cpp", "<base/text.hpp>", "may not include host/base/text.hpp"),
        ("plugins/two/two.cpp", '"../../host/base/text.hpp"', "may not include host/base/text.hpp"),
        ("plugins/two/two.cpp", '"../one/one.hpp"', "may not include plugins/one/one.hpp"),
        ("sdk/piso/abi.h", '"base/text.hpp"', "sdk/piso/abi.h may not include"),
        ("host/base/text.hpp", '"base/files.hpp"', "a cycle"),
        ("host/misc/stray.cpp", "<string>", "none of the layers"),
    ],
)
def test_a_breach_is_named(tmp_path, file, include, complaint):
    result = check(tmp_path, {file: f"#include {include}"})
    assert result.returncode == 1
    assert complaint in result.stderr
