"""`xpsim loaded-latency`."""

import csv
from itertools import pairwise
from pathlib import Path

import pytest

import xpsim
from xpsim.formats.mess import write_mess_curves
from xpsim.workloads.mess import Mess

SMALL = {"pmem.dimms": 1, "cache.size": "256K", "cache.l2_size": "64K", "ait.reach": "1M"}
OPTIONS = ("--machine", "fast20", *(f"--set={key}={value}" for key, value in SMALL.items()))
QUICK = (*OPTIONS, "--threads", 3, "--precision", 0.01)

pytestmark = pytest.mark.filterwarnings(
    "ignore::xpsim.CalibrationWarning", "ignore::xpsim.CaveatWarning"
)


def curves(reads, changes=None, **options):
    machine = xpsim.Machine.load("fast20", SMALL | (changes or {}))
    runner = xpsim.Runner(precision=0.05)
    return xpsim.loaded_latency(reads, machine=machine, runner=runner, **options)


def test_a_curve_rises_from_the_idle_chase_to_the_peak():
    idle, half, peak = curves(100, points=3, threads=6).rows
    assert idle["bandwidth_gb_s"] == pytest.approx(64 / idle["latency_ns"], rel=0.03)
    paced = half["bandwidth_gb_s"] - 64 / half["latency_ns"]
    assert paced == pytest.approx(half["load_percent"] / 100 * peak["bandwidth_gb_s"], rel=0.05)
    assert idle["latency_ns"] < half["latency_ns"] < peak["latency_ns"]
    assert all(0 < row["relative_error"] < 0.2 for row in (idle, half, peak))


@pytest.mark.parametrize(("percent", "non_temporal"), [(80, False), (20, False), (60, True)])
def test_the_memory_sees_the_mix_and_the_rate_that_were_asked_for(percent, non_temporal):
    machine = xpsim.Machine.load("fast20", SMALL)
    mess = Mess(5, percent, 4.0, non_temporal=non_temporal).workload(machine)
    result = xpsim.simulate(xpsim.Workload(mess.groups[1:]), machine, precision=0.05)
    read, written = (result.counters[f"dram.{way}_bytes"] for way in ("read", "write"))
    assert 100 * read / (read + written) == pytest.approx(percent, abs=2)
    assert (read + written) / result.simulated_ns == pytest.approx(4, rel=0.06)


def test_the_chase_is_in_the_memory_that_is_named():
    def idle(changes=None, **options):
        return curves(100, changes, points=2, threads=2, **options).rows[0]["latency_ns"]

    near = idle(memory="dram")
    assert idle(memory="dram", far=True) > near + 20
    assert idle({"cxl.devices": 1}, memory="cxl") > near + 20


def test_the_default_region_shrinks_to_fit():
    found = curves(100, {"dram.capacity": "1G"}, points=2, threads=2, memory="dram")
    assert found.rows[0]["region"] == 256 << 20


def test_the_command_writes_every_file(cli):
    files = ("--csv", "c.csv", "--json", "c.json", "--plot", "c.svg", "--mess", "mess")
    done = cli("loaded-latency", *QUICK, "--reads", "100,0", "--points", 2, *files)
    rows = list(csv.DictReader(Path("c.csv").read_text().splitlines()))
    assert [row["read_percent"] for row in rows] == ["100", "100", "0", "0"]
    assert "latency ns" in done.stdout and "100% reads" in Path("c.svg").read_text()
    assert {path.name for path in Path("mess").iterdir()} == {
        f"bwlat_{percent}.txt" for percent in range(0, 101, 2)
    }
    mb_s, ns = map(float, Path("mess/bwlat_0.txt").read_text().splitlines()[0].split())
    assert mb_s == pytest.approx(1000 * float(rows[-1]["bandwidth_gb_s"]), abs=1)
    assert ns == pytest.approx(float(rows[-1]["latency_ns"]), abs=0.01)


def test_mess_curves_fall_in_bandwidth_and_are_interpolated(tmp_path):
    collapsing = [(1, 100), (4, 200), (3, 900)]
    write_mess_curves(tmp_path, {0: collapsing, 100: [(1, 100), (8, 120), (13, 300)]})
    assert (tmp_path / "bwlat_0.txt").read_text() == "4000 200.00\n1000 100.00\n"
    assert (tmp_path / "bwlat_50.txt").read_text() == "8000 600.00\n6000 160.00\n1000 100.00\n"
    for path in tmp_path.iterdir():
        rates = [int(line.split()[0]) for line in path.read_text().splitlines()]
        assert all(one > other for one, other in pairwise(rates))


def test_an_ensemble_gives_each_point_its_ranges(monkeypatch):
    def fits(machine):
        return {"slow": machine.replace({"dram.latency": machine["dram.latency"] + 40})}

    monkeypatch.setattr(xpsim.Machine, "ensemble", fits)
    idle, peak = curves(100, points=2, threads=2, memory="dram", ensemble=True).rows
    assert idle["latency_low_ns"] == idle["latency_ns"]
    assert idle["latency_high_ns"] == pytest.approx(idle["latency_ns"] + 40, rel=0.03)
    assert peak["bandwidth_low_gb_s"] < peak["bandwidth_high_gb_s"] == peak["bandwidth_gb_s"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("--reads", "101"), "reads is 101; expected 0 to 100"),
        (("--reads", "50,,x"), "--reads: '' is not a count"),
        (("--reads", "100,50", "--mess", "out"), "expected 0 and 100 among the reads"),
        (("--points", 1), "points is 1; expected 2 to 100"),
        (("--threads", 1), "threads is 1; expected 2 to"),
        (("--threads", 500), "500 threads, but a socket"),
        (("--region", "100"), "region is 100; expected a multiple of 64 from 1 MiB on"),
        (("--region", "1T"), "but the machine has"),
        (("--memory", "tape"), "memory is 'tape'"),
        (("--memory", "cxl"), "the machine has no CXL memory"),
    ],
)
def test_bad_options_are_refused(cli, options, message):
    assert message in cli("loaded-latency", *OPTIONS, *options, status=2).stderr
