"""The command line as a whole."""

import os
import pty
import subprocess
import sys
import zipfile
from contextlib import suppress
from pathlib import Path

import pytest

from xpsim.cli import COMMANDS


def test_help_lists_every_command(cli):
    listed = cli("--help").stdout
    assert [name for name in COMMANDS if f"  {name} " not in listed] == []


def test_help_cuts_no_summary_short(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    assert "..." not in cli("--help").stdout.partition("Commands:")[2]


def test_machines_are_listed_and_shown(cli):
    listed = cli("machines").stdout
    assert "fast20" in listed and "flash-slc" in listed  # No machine has that part.
    Path("my.machine").write_text("format = 1\nbase = fast20\nnote.a = [red]x\npmem.dimms = 2\n")
    shown = cli("machines", "my.machine").stdout
    assert "[red]x" in shown
    assert ["pmem.dimms", "2"] in [line.split()[:2] for line in shown.splitlines()]


def test_a_misspelt_key_of_a_machine_file_is_named_with_its_line(cli):
    Path("my.machine").write_text("format = 1\npmem.dims = 2\n")
    assert "my.machine:2" in cli("sweep", "--machine", "my.machine", status=2).stderr


def test_a_sweep_loads_no_heavy_library(checkout):
    command = [sys.executable, "-X", "importtime", "-m", "xpsim", "sweep", "--precision", "0.01"]
    done = subprocess.run(command, cwd=checkout, capture_output=True, text=True, check=True)
    loaded = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "typer" in loaded
    assert not loaded & {"numpy", "pandas", "matplotlib", "yaml", "jinja2", "distributed"}
    assert not loaded & {"ruamel.yaml", "scipy", "pooch", "charset_normalizer", "simpleeval"}


def test_a_terminal_without_unicode_gets_the_results(checkout):
    command = [sys.executable, "-m", "xpsim", "sweep", "--precision", "0.01"]
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    assert b"standard error" in subprocess.check_output(command, cwd=checkout, env=environment)


# The program presses Ctrl-C itself, at the first sign of life from inside the model.
INTERRUPTED = """
import os, signal, threading
from xpsim import _core, cli

real, first = _core.simulate, threading.Lock()

def simulate(*arguments):
    def poll():
        if first.acquire(blocking=False):
            os.kill(os.getpid(), signal.SIGINT)
        arguments[-1]()

    real(*arguments[:-1], poll)
    os._exit(99)  # Ctrl-C did not stop this simulation.

_core.simulate = simulate
signal.signal(signal.SIGINT, signal.default_int_handler)
cli.main()
"""


def test_ctrl_c_stops_a_long_run_and_leaves_no_output(checkout, tmp_path):
    screen, terminal = pty.openpty()
    arguments = ["sweep", "--threads", "1-32", "--precision", "10000", "--csv", tmp_path / "s.csv"]
    with subprocess.Popen(
        [sys.executable, "-c", INTERRUPTED, *arguments],
        cwd=checkout,
        env=os.environ | {"TERM": "xterm"},
        stderr=terminal,
    ) as process:
        os.close(terminal)
        shown = b""
        with suppress(OSError):  # Linux reports the end of a terminal's output as an error.
            while more := os.read(screen, 4096):
                shown += more
        os.close(screen)
    assert process.returncode == 130
    assert b"Simulating" in shown and b"Traceback" not in shown
    assert list(tmp_path.iterdir()) == []


def test_the_wheel_works_outside_the_checkout(checkout, tmp_path, building, monkeypatch):
    pytest.importorskip("hatchling")
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=checkout, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path)

    def python(*arguments):
        return subprocess.check_output([sys.executable, *arguments], cwd=tmp_path, text=True)

    folder = python("-c", "import xpsim.engine.machine as m; print(m.shipped_directory())")
    assert Path(folder.strip()).is_relative_to(tmp_path.resolve())
    assert "GB/s" in python("-m", "xpsim", "sweep", "--precision", "0.01")
    assert "write-collapse" in python("-m", "xpsim", "reproduce", "--list")
    assert any((tmp_path / "xpsim/data/traces").iterdir())
    assert (tmp_path / "xpsim/workloads/programs/librecorder.so").is_file()

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    example = "xpsim/data/examples/policies/xpline_first.cpp"
    policy = ("--plugin", example, "--set", "controller.scheduler=xpline-first")
    assert "GB/s" in python("-m", "xpsim", "sweep", "--op", "ntstore", *policy)
