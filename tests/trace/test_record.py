"""The recorder, on real programs. Its delays are real times, so no test replays them."""

import ctypes.util
import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import xpsim

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the recorder is for Linux")

WRITES = ("store", "ntstore")


def build(name, library, folder):
    if not (shutil.which("cc") and Path(f"/usr/include/lib{library}.h").exists()):
        pytest.skip(f"needs cc and lib{library}-dev")
    source = Path(__file__).parent / "programs" / f"{name}.c"
    subprocess.run(["cc", source, "-o", folder / name, f"-l{library}", "-pthread"], check=True)
    return folder / name


def read(trace):
    """Each line's thread, operation, address and size, without its delay."""
    rows = [line.partition("#")[0].split() for line in trace.read_text().splitlines()[1:]]
    return [
        (int(row[0]), row[1], *(int(word, 0) for word in row[2:] if not word.endswith("ns")))
        for row in rows
        if row
    ]


def times_written(trace, size):
    counts = np.zeros(size, int)
    for _, op, *place in read(trace):
        if op in WRITES:
            counts[place[0] : place[0] + place[1]] += 1
    return counts


def test_each_call_is_recorded_once_even_if_the_program_is_killed(cli, tmp_path):
    program = build("calls", "pmem", tmp_path)
    shown = cli("record", "-o", "t", "--", program, "first", "sec ond", status=128 + 9).stderr
    assert "ordinary loads" in shown and "3 threads" in shown
    assert f"# 0x10000000000 is the start of '{tmp_path}/sec ond'" in (tmp_path / "t").read_text()
    assert read(tmp_path / "t") == [
        *[(0, "store", 0, 255), (0, "clwb", 0, 255), (0, "sfence")],
        *[(0, "store", 0x1010, 48), (0, "clwb", 0x1010, 48), (0, "ntstore", 0x1040, 192)],
        *[(0, "store", 0x1100, 60), (0, "clwb", 0x1100, 60), (0, "sfence")],
        *[(0, "load", 0, 64), (0, "ntstore", 0x2000, 64), (0, "sfence")],
        *[(0, "store", 0x3040, 512), (0, "store", 0x3000, 64), (0, "clwb", 0x3000, 576)],
        (0, "sfence"),
        *[(1, "ntstore", 0x8000, 512), (1, "sfence")],
        *[(2, "store", 1 << 40, 1024), (2, "clwb", 1 << 40, 1024), (2, "sfence")],
    ]


def test_a_transaction_records_the_bytes_that_it_writes(tmp_path, capfd):
    command = [build("transaction", "pmemobj", tmp_path), tmp_path / "pool"]
    xpsim.record(command, tmp_path / "creation")
    before = np.fromfile(tmp_path / "pool", np.uint8)
    recording = xpsim.record(command, tmp_path / "t")
    start, size = map(int, capfd.readouterr().out.split()[-2:])
    written = times_written(tmp_path / "t", len(before))
    assert (written[start : start + size] == 1).all()
    assert written[start - 1] == written[start + size] == 0
    # The undo log has the old bytes too.
    assert 2 * size <= written.sum() == recording.write_bytes
    changed = before != np.fromfile(tmp_path / "pool", np.uint8)
    changed[:8192] = False  # libpmemobj keeps run-time pointers here, and never flushes them.
    assert changed.sum() >= size
    assert written[changed].all()
    replayed = xpsim.replay(tmp_path / "t", delays=False, crash_at_ns=1e12)
    assert (replayed.write_bytes, replayed.crash.lost) == (recording.write_bytes, ())


@pytest.mark.parametrize(
    "options",
    [
        ["--rw=write", "--bs=4k", "--direct=1", "--sync=1"],
        ["--rw=randwrite", "--bs=64", "--direct=0", "--sync=1", "--thread"],
    ],
)
def test_fio_records_the_bytes_that_it_reports(tmp_path, options):
    if not shutil.which("fio"):
        pytest.skip("needs fio")
    job = ["--name=job", "--ioengine=libpmem", "--size=1m", "--numjobs=2", *options]
    report = ["--output-format=json", f"--output={tmp_path}/fio.json", f"--directory={tmp_path}"]
    recording = xpsim.record(["fio", *job, *report], tmp_path / "t.gz")
    jobs = json.loads((tmp_path / "fio.json").read_text())["jobs"]
    assert recording.write_bytes == sum(job["write"]["io_bytes"] for job in jobs) == 2 << 20
    assert (recording.status, recording.threads, len(recording.files)) == (0, 2, 2)
    replayed = xpsim.replay(tmp_path / "t.gz", delays=False)
    assert replayed.write_bytes == replayed.counters["pmem.write_bytes"] == 2 << 20


def test_libpmem_is_found_when_a_plug_in_loads_it(tmp_path):
    if not ctypes.util.find_library("pmem"):
        pytest.skip("needs libpmem")
    script = (
        "from ctypes import *; CDLL('libpmem.so.1');"
        "CDLL(None).pmem_persist(create_string_buffer(100), c_size_t(100))"
    )
    recording = xpsim.record([sys.executable, "-c", script], tmp_path / "t")
    assert (recording.write_bytes, recording.flushes, recording.files) == (100, 1, ())


@pytest.mark.parametrize(
    ("program", "message"),
    [("./missing", "cannot run it"), ("true", "made no call to libpmem")],
)
def test_a_failed_recording_leaves_the_old_trace(cli, tmp_path, program, message):
    (tmp_path / "t").write_text("old")
    assert message in cli("record", "-o", "t", "--", program, status=2).stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
