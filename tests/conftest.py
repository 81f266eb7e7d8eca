"""Fixtures for all tests."""

import os
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from xpsim.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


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
