"""Whole programs: against the sweeps that are like them, and against their own counts of bytes."""

import json
import shutil
from pathlib import Path

import pytest

import xpsim
from bench.profiles import pattern_rates


@pytest.mark.filterwarnings("ignore::xpsim.CalibrationWarning")
def test_a_chase_a_scan_and_a_log_agree_with_their_sweeps(program):
    counts = {"chase": 5000, "gather": 5000, "scan": 10_000, "log": 5000}
    patterns = program("patterns", static=True)
    rates = {kind: pattern_rates(patterns, kind, n, 0.2) for kind, n in counts.items()}
    for memory in ("dram", "pmem"):
        for kind in counts:
            profiled, swept = rates[kind][memory]
            assert profiled == pytest.approx(swept, rel=0.15), (kind, memory)
        assert rates["gather"][memory][0] > 5 * rates["chase"][memory][0]


@pytest.mark.skipif(not Path("/usr/include/libpmemobj.h").exists(), reason="needs libpmemobj-dev")
@pytest.mark.parametrize("function", ["look_up", "update"])
def test_a_hash_table_moves_the_bytes_that_it_counts(program, tmp_path, capfd, function):
    pool = str(tmp_path / "pool")
    done = xpsim.profile([program("hash_table"), pool, "500", "500"], function=function, cold=True)
    counted = {
        line.split()[0]: int(line.split()[2]) for line in capfd.readouterr().out.splitlines()
    }
    (area,) = (area for area in done.areas if area.moved)
    dram, pmem = done.runs
    assert area.name == pool
    if function == "update":
        assert area.write_bytes == counted["update"]
        assert pmem.replay.fences == 500 and pmem.replay.counters["media.write_bytes"] > 0
    else:
        assert (area.read_bytes, area.write_bytes) == (counted["look_up"], 0)
        assert pmem.simulated_ns > 2 * dram.simulated_ns


@pytest.mark.skipif(not shutil.which("fio"), reason="needs fio")
@pytest.mark.usefixtures("program")
def test_fio_moves_the_bytes_that_it_reports(tmp_path):
    pool, report = tmp_path / "pool", tmp_path / "report"
    job = "--name=j --ioengine=libpmem --rw=randrw --bs=4k --size=2m --direct=1 --sync=1"
    files = [f"--filename={pool}", f"--output={report}", "--output-format=json"]
    # From its first I/O to its last. Its start-up is most of its run.
    command = ["fio", *job.split(), *files]
    done = xpsim.profile(command, memories=["pmem"], function="td_io_queue", cold=True)
    (told,) = json.loads(report.read_text())["jobs"]
    (area,) = (area for area in done.areas if area.moved)
    assert (area.name, done.status) == (str(pool), 0)
    assert area.write_bytes == told["write"]["io_bytes"] > 0
    # fio reads with the C library's memcpy, which loads a few vectors at the ends twice.
    assert 0 <= area.read_bytes - told["read"]["io_bytes"] <= 128 * told["read"]["total_ios"]
    assert area.read_bytes > 0
