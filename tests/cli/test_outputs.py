"""No path, full disk, closed pipe or signal costs a result that was made, or gives a traceback."""

import contextvars
import json
import os
import signal
import stat
import subprocess
import sys
import threading
from pathlib import Path
from xml.etree import ElementTree

import pytest

import xpsim
from tests.accuracy.made_up import perma, run
from xpsim import _core
from xpsim.engine import signals
from xpsim.engine.simulation import cancelled
from xpsim.engine.store import Store
from xpsim.formats.files import write_text
from xpsim.workloads.kinds import subject_of
from xpsim.workloads.micro import Microbenchmark

linux = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc and /dev/full")
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

QUICK = ("--precision", "0.01")
COMMANDS = {
    "sweep": "--csv --json --plot --store",
    "run t.trace": "--csv --json --plot --store",
    "replay t.trace": "--json --plot",
    "explore --no-store --threads 1,2 --size 256 --op ntstore": "--csv --json --plot",
    "validate --data mine.json": "--csv --html --store",
    "calibrate --data mine.json": "--out",
    "reproduce idle.yaml": "--json --out --store",
}
FINDING = """format: 1
title: One thread reads
citation: None.
claim: It moves data.
mechanism: It is a test.
runs:
  micro: {kind: sweep, op: load, threads: [1, 2]}
rules:
  - {what: It moves data, holds: sum(micro) > 0}
plots:
  - {run: micro, x: threads}
"""
OUTPUTS = [(command, each) for command, options in COMMANDS.items() for each in options.split()]


@pytest.fixture(autouse=True)
def inputs(tmp_path):
    (tmp_path / "t.trace").write_text("LD 0x0\n")
    perma(tmp_path / "mine.json", random=[run(16)])
    (tmp_path / "idle.yaml").write_text(FINDING)
    (tmp_path / "folder").mkdir()
    (tmp_path / "loop").symlink_to("loop")


@pytest.fixture
def no_simulation(monkeypatch):
    for name in ("simulate", "replay_files"):
        monkeypatch.setattr(_core, name, lambda *_: pytest.fail("It simulated."))


def process(tmp_path, *arguments, **streams):
    command = [sys.executable, "-m", "xpsim", *arguments]
    return subprocess.run(command, cwd=tmp_path, text=True, **{"stderr": subprocess.PIPE} | streams)


@linux
@pytest.mark.parametrize(("command", "option"), OUTPUTS)
def test_an_output_with_nowhere_to_go_is_refused_before_the_run(
    cli, no_simulation, command, option
):
    before = sorted(Path().iterdir())
    # Even root cannot make a file in /proc.
    for path in ("", "/proc/a.png", "t.trace/a.png", "loop/a.png", "a" * 300 + ".png"):
        (line,) = cli(*command.split(), option, path, status=2).stderr.splitlines()
        assert line.startswith("error: ") and path in line
    assert sorted(Path().iterdir()) == before


@linux
@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["sweep", "--set", os.fsdecode(b"caf\xe9=1")], "caf"),
        (["sweep", "--csv", "new/"], "directory"),
        (["sweep", "--csv", "/dev/fd/999"], "cannot write it"),
        (["sweep", "--csv", "a", "--json", "./a"], "twice"),
        (["replay", "t.trace", "--json", "t.trace"], "twice"),
        (["run", "t.trace", "--csv", "t.trace"], "twice"),
        (["reproduce", "idle.yaml", "--json", "idle.yaml"], "twice"),
        (["sweep", "--machine", "mine.json", "--json", "mine.json"], "twice"),
        (["calibrate", "--data", "mine.json", "--out", "mine.json"], "twice"),
        (["validate", "--data", "mine.json", "--csv", "mine.json"], "twice"),
        (["validate", "--data", ""], "empty"),
        (["calibrate", "--data", "", "--out", "m.machine"], "empty"),
        (["run", ""], "empty"),
        (["sweep", ""], "empty"),
        (
            ["validate", "--data", "mine.json", "--update-baseline", "--baseline", "/proc/b"],
            "/proc/b",
        ),
        (["record", "-o", "", "--", "touch", "ran"], "empty"),
        (["record", "-o", "t.trace", "--", "touch", "ran", "t.trace"], "twice"),
        (["replay", ""], "empty"),
        (["record", "-o", "folder", "--", "touch", "ran"], "directory"),
        (["data", "fetch", "--into", "", "--sources", "missing.csv"], "empty"),
    ],
)
def test_so_are_these(cli, no_simulation, arguments, words):
    assert words in cli(*arguments, status=2).stderr
    assert not Path("ran").exists()


@linux
@pytest.mark.parametrize(
    ("command", "failing", "other"),
    [
        ("sweep", "--csv", "--json"),
        ("run t.trace", "--json", "--csv"),
        ("validate --data mine.json", "--csv", "--store"),
        ("validate --data mine.json --update-baseline", "--baseline", "--csv"),
        ("reproduce idle.yaml", "--json", "--out"),
    ],
)
def test_a_write_that_fails_late_costs_neither_table_nor_other_files(cli, command, failing, other):
    done = cli(*command.split(), failing, "/dev/full", other, "other", *QUICK, status=2)
    assert "───" in done.stdout and Path("other").exists()
    assert done.stderr.endswith("error: /dev/full: cannot write it: No space left on device\n")
    assert done.stderr.count("/dev/full") == 1


@pytest.mark.parametrize(
    "command", ["validate --data mine.json --csv out", "reproduce idle.yaml --run micro --json out"]
)
def test_files_are_written_though_the_reader_has_gone(cli, monkeypatch, command):
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "w") as pipe:
        monkeypatch.setattr(sys, "stdout", pipe)
        assert "error" not in cli(*command.split(), *QUICK).stderr
    assert Path("out").read_text()


def test_a_file_that_is_a_pipe_may_lose_its_reader_too(cli, monkeypatch):
    reader, writer = os.pipe()
    real = _core.simulate
    monkeypatch.setattr(_core, "simulate", lambda *each: (os.close(reader), real(*each))[1])
    assert "error" not in cli("sweep", "--csv", f"/dev/fd/{writer}", *QUICK).stderr
    os.close(writer)


def test_reproduce_writes_before_it_prints(cli, monkeypatch):
    seen = []
    files = [Path("out.json"), Path("xpsim-findings/index.html")]
    monkeypatch.setattr("xpsim.cli.output.say", lambda *_: seen.extend(map(Path.exists, files)))
    cli("reproduce", "idle.yaml", "--json", "out.json", *QUICK)
    assert seen and all(seen)


@linux
@pytest.mark.parametrize("arguments", [["sweep", *QUICK], ["--help"]])
def test_a_full_standard_output_is_one_line(tmp_path, arguments):
    with Path("/dev/full").open("w") as full:
        done = process(tmp_path, *arguments, stdout=full)
    assert done.returncode == 2
    assert done.stderr == "error: standard output: cannot write it: No space left on device\n"


@linux
def test_a_full_standard_error_costs_nothing(tmp_path):
    with Path("/dev/full").open("w") as full:
        arguments = ("sweep", "--set", "pmem.dimms=1", "--csv", "out", *QUICK)
        done = process(tmp_path, *arguments, stdout=subprocess.PIPE, stderr=full)
    assert done.returncode == 0 and "GB/s" in done.stdout and (tmp_path / "out").exists()


@pytest.mark.parametrize("mode", ["a", "w"])
def test_standard_output_is_continued_and_not_replaced(tmp_path, mode):
    with (tmp_path / "log.txt").open(mode) as log:
        print("earlier", file=log, flush=True)
        process(tmp_path, "sweep", "--csv", "/dev/stdout", *QUICK, stdout=log).check_returncode()
    earlier, header, _, *table = (tmp_path / "log.txt").read_text().splitlines()
    assert earlier == "earlier" and header.startswith("machine,") and "GB/s" in table[1]


def test_a_replaced_file_keeps_its_mode_and_its_links(tmp_path):
    (tmp_path / "private").touch(0o600)
    (tmp_path / "link").symlink_to("private")
    write_text(tmp_path / "link", "new")
    assert (tmp_path / "private").read_text() == "new"
    assert stat.S_IMODE((tmp_path / "private").stat().st_mode) == 0o600


@linux
def test_names_that_are_not_utf_8_are_read_and_written(cli):
    odd = os.fsdecode(b"caf\xe9")
    Path(f"{odd}.machine").write_text("format = 1\n")
    Path(f"{odd}.trace").write_text("LD 0x0\n")
    outputs = ("--csv", f"{odd}.csv", "--json", "o.json", "--plot", f"{odd}.svg")
    cli("sweep", f"{odd}.trace", "--machine", f"{odd}.machine", *outputs)
    assert "caf" in Path(f"{odd}.csv").read_text() and json.loads(Path("o.json").read_text())
    ElementTree.parse(f"{odd}.svg")


def test_a_control_character_in_a_name_leaves_the_svg_valid(cli):
    Path("c.yaml").write_text('"a\\e[31mred": {args: {memory_range: 1G}}\n')
    cli("run", "c.yaml", "--plot", "c.svg", *QUICK)
    ElementTree.parse("c.svg")
    assert "\\x1b[31mred" in Path("c.svg").read_text()


def test_a_path_names_a_machine_wherever_text_does(tmp_path):
    path, runner = tmp_path / "m.machine", xpsim.Runner(precision=0.01)
    path.write_text("format = 1\npmem.dimms = 1\n")
    workload = Microbenchmark("load").workload(xpsim.Machine.load())
    assert "dimm2.bytes" not in xpsim.simulate(workload, path, precision=0.01).counters.values
    assert xpsim.replay(tmp_path / "t.trace", path).machine == "m"
    assert xpsim.sweep(machine=path, runner=runner)["machine"][0] == "m"
    assert xpsim.reproduce(str(tmp_path / "idle.yaml"), machine=path, runner=runner)


@pytest.fixture
def listening():
    """Whatever started the tests may have told them to ignore these signals."""
    before = [signal.signal(number, signal.default_int_handler) for number in signals.STOPS]
    yield
    for number, handler in zip(signals.STOPS, before, strict=True):
        signal.signal(number, handler)


@pytest.mark.parametrize("number", signals.STOPS, ids=lambda number: number.name)
def test_a_signal_stops_a_run_and_keeps_its_finished_points(cli, listening, monkeypatch, number):
    real, put = _core.simulate, Store.put

    def simulate(machine, workload, seed, precision, *rest):
        precision = 10_000 if workload.groups[0].count > 1 else 0.01
        return real(machine, workload, seed, precision, *rest)

    monkeypatch.setattr(_core, "simulate", simulate)
    monkeypatch.setattr(Store, "put", lambda *a: (put(*a), signal.raise_signal(number)))
    arguments = ("--threads", "1,2", "--store", "points", "--csv", "out")
    done = cli("sweep", *arguments, status=128 + number)
    assert done.stderr == f"Stopped by {number.name}.\n"
    assert len(list(Path("points").rglob("*.json"))) == 1 and not Path("out").exists()
    assert signal.getsignal(number) is signal.default_int_handler


def test_a_signal_counts_once_if_it_comes_twice_and_never_if_it_is_ignored(listening, monkeypatch):
    monkeypatch.setattr(signals, "ECHO_SECONDS", 1e9)
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    heard = []
    with signals.on_stop(heard.append):
        for number in (signal.SIGHUP, signal.SIGTERM, signal.SIGTERM):
            signal.raise_signal(number)
    assert heard == [signal.SIGTERM]


@pytest.mark.parametrize(
    ("name", "text"),
    [("w.properties", "recordcount=1000\noperationcount=1000\n"), ("q.ssb", "query: 2.1\n")],
)
def test_a_stop_ends_the_preparation_of_a_workload_too(monkeypatch, tmp_path, name, text):
    monkeypatch.setattr(_core, "replay_arrays", lambda *_, **__: pytest.fail("It went on."))
    (tmp_path / name).write_text(text)
    setup = xpsim.Runner(precision=0.01).setup("apache-128")
    job, *_ = subject_of(tmp_path / name).table(setup).jobs
    stop, worker = threading.Event(), contextvars.copy_context()
    stop.set()
    worker.run(cancelled.set, stop)
    with pytest.raises(KeyboardInterrupt):
        worker.run(job)


# Ctrl-C comes while the first slow library is imported.
STARTING = """
import signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
slow = ("typer", "rich", "xpsim._core")
press = lambda event, args: event == "import" and args[0] in slow and signal.raise_signal(2)
sys.addaudithook(press)
from xpsim.cli import main
main()
"""


def test_ctrl_c_during_start_up_is_one_line():
    done = subprocess.run([sys.executable, "-c", STARTING, "sweep"], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (130, "Stopped by SIGINT.\n")


@pytest.mark.parametrize(
    ("benchmark", "changes"),
    [
        (Microbenchmark("load", "random", 16, region=16 << 30), {"ait.reach": "512M"}),
        (Microbenchmark("load", threads=32, size=64), {"pmem.interleave": "1G"}),
    ],
    ids=["filling the AIT", "spreading the threads"],
)
def test_a_warm_up_without_timing_listens_for_ctrl_c(benchmark, changes):
    # The timed part of these samples is too short to ask so often.
    machine, polls = xpsim.Machine.load(changes=changes), iter(range(50))
    with pytest.raises(StopIteration):
        _core.simulate(machine.native, benchmark.workload(machine), 1, 0.01, lambda: next(polls))
