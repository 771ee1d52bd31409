"""The fixtures of the black-box tests. See harness/__init__.py for an example."""

from collections.abc import Iterator

import pytest

pytest.register_assert_rewrite("harness")

from harness import ModelServer, Sandbox  # noqa: E402
from harness.memory import Memory  # noqa: E402
from harness.probe import Probe  # noqa: E402


@pytest.fixture
def piso() -> Iterator[Sandbox]:
    """The program in a scratch home, agent dir and project, with no model configured."""
    with Sandbox() as sandbox:
        yield sandbox


@pytest.fixture
def model(piso: Sandbox) -> ModelServer:
    """A server that is piso's default model, `local/small`. It says "ok" until it is told otherwise."""
    server = piso.start_server()
    piso.use_model(server)
    return server


@pytest.fixture
def memory(piso: Sandbox, model: ModelServer) -> Memory:
    return Memory(piso, model)


@pytest.fixture(params=["helper", "in-process"])
def probe(piso: Sandbox, request: pytest.FixtureRequest) -> Probe:
    """A test that uses it runs twice: the same plugin must behave alike in both places."""
    piso.settings(inProcessPlugins=["probe"] if request.param == "in-process" else [])
    return Probe(piso)
