"""Fixtures for all tests."""

import fcntl
import os
import pkgutil
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import xpsim
from xpsim.cli import main
from xpsim.engine.plugins import with_plugins

# A test's own list of health checks would replace this one, so this also allows `tmp_path`.
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")


def pytest_runtest_setup(item):
    """Hypothesis draws some values from the constants of the modules that are loaded.

    With all of them loaded, its examples do not depend on which tests a worker ran before.
    """
    if item.get_closest_marker("hypothesis"):
        for module in pkgutil.walk_packages(xpsim.__path__, "xpsim."):
            if module.name.rpartition(".")[2] not in ("__main__", "librecorder"):
                with suppress(xpsim.InputError):  # It needs an extra that is not installed.
                    import_module(module.name)


@pytest.fixture(autouse=True)
def forget_plugins():
    """A plugin that one test loads must not be known to the next."""
    with with_plugins([]):
        yield


@dataclass
class Outcome:
    status: int
    stdout: str
    stderr: str


@pytest.fixture
def cli(capfd, monkeypatch, tmp_path):
    """Runs the command line in this process, in tmp_path, and checks its exit status."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("FORCE_COLOR", raising=False)

    def run(*arguments, status=0):
        capfd.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        outcome = Outcome(stop.value.code or 0, *capfd.readouterr())
        assert status in (None, outcome.status), outcome
        return outcome

    return run


@pytest.fixture(scope="session")
def checkout():
    return Path(__file__).resolve().parent.parent


@pytest.fixture
def building(checkout):
    """Keeps the other test workers from building in the checkout during this test."""
    (checkout / "build").mkdir(exist_ok=True)
    with (checkout / "build" / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def _folder(variable, holds):
    if not os.environ.get(variable):
        pytest.skip(f"{variable} is not set to a folder with {holds}")
    return Path(os.environ[variable]).resolve()


@pytest.fixture(scope="session")
def measurements():
    return _folder("XPSIM_DATA", "the measurements that `xpsim data fetch` downloads")


@pytest.fixture(scope="session")
def samples():
    return _folder("XPSIM_SAMPLES", "PerMA-Bench's workloads/ folder")
