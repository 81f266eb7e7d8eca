"""The command line as a whole."""

import os
import pty
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

import xpsim
from xpsim.cli import COMMANDS


def test_help_lists_every_command(cli):
    listed = cli("--help").stdout
    assert [name for name in COMMANDS if f"  {name} " not in listed] == []


def test_every_public_name_exists():
    assert all(getattr(xpsim, name).__name__ == name for name in xpsim.__all__)


def test_machines_are_listed_and_shown(cli):
    assert "fast20" in cli("machines").stdout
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


def test_a_terminal_without_unicode_gets_the_results(checkout):
    command = [sys.executable, "-m", "xpsim", "sweep", "--precision", "0.01"]
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    assert b"steady" in subprocess.check_output(command, cwd=checkout, env=environment)


def test_ctrl_c_stops_a_long_run_and_leaves_no_output(checkout, tmp_path):
    screen, terminal = pty.openpty()
    arguments = ["sweep", "--threads", "1-32", "--precision", "10000", "--csv", tmp_path / "s.csv"]
    with subprocess.Popen(
        [sys.executable, "-m", "xpsim", *arguments],
        cwd=checkout,
        env=os.environ | {"TERM": "xterm"},
        stderr=terminal,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        os.close(terminal)
        try:
            shown = b""
            while b"0:00:01" not in shown:  # The progress bar's clock: simulations are under way.
                shown += os.read(screen, 4096)
            process.send_signal(signal.SIGINT)
            assert process.wait(timeout=20) == 130
        finally:
            process.kill()
            os.close(screen)
    assert list(tmp_path.iterdir()) == []


def test_the_wheel_works_outside_the_checkout(checkout, tmp_path):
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
    assert (tmp_path / "xpsim/trace/librecorder.so").is_file()
