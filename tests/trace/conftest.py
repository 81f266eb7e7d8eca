import runpy
from types import SimpleNamespace

import pytest

import xpsim


@pytest.fixture(scope="session")
def generator(checkout):
    return SimpleNamespace(**runpy.run_path(str(checkout / "traces" / "generate.py")))


@pytest.fixture
def run(tmp_path):
    """Replays text or bytes from a file named t."""

    def replay(content, machine="apache-128", **options):
        path = tmp_path / "t"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return xpsim.replay(path, machine, **options)

    return replay
