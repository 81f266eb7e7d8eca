"""`xpsim sweep` and the API behind it."""

import csv
from pathlib import Path

import pytest

import xpsim
from xpsim.workloads.micro import Microbenchmark

QUICK = ("--precision", "0.05")
RUNNER = xpsim.Runner(precision=0.05)


def rows(path):
    return list(csv.DictReader(Path(path).read_text().splitlines()))


def test_every_point_has_a_row_that_says_why(cli):
    grid = ("--op", "ntstore", "--threads", "1-2", "--size", "64,4k", "--set", "pmem.dimms=1,6")
    done = cli("sweep", *grid, "--csv", "new/s.csv", "--plot", "s.png", *QUICK)
    table = rows("new/s.csv")
    assert [(row["pmem.dimms"], row["access_size"], row["threads"]) for row in table] == [
        (dimms, size, threads) for dimms in "16" for size in ("64", "4096") for threads in "12"
    ]
    for row in table:
        assert min(float(row[key]) for key in ("bandwidth_gb_s", "latency_ns")) > 0
        assert float(row["write_amplification"]) > 0.5
        assert row["read_amplification"] == ""
        assert row["bottleneck"] in done.stdout
    assert Path("s.png").read_bytes().startswith(b"\x89PNG")


def test_a_seed_repeats_exactly_however_many_jobs_run(cli):
    for name, seed, jobs in (("a", 5, 1), ("b", 5, 3), ("c", 6, 1)):
        grid = ("--pattern", "random", "--threads", "1,2,8")
        cli("sweep", *grid, "--seed", seed, "--jobs", jobs, "--csv", name, *QUICK)
    assert rows("a") == rows("b") != rows("c")


@pytest.mark.parametrize(
    ("op", "default", "forced"),
    [
        ("load", "none", "mfence"),
        ("store", "none", "sfence"),
        ("ntstore", "sfence", "sfence"),
        ("clwb", "sfence", "sfence"),
        ("clflushopt", "sfence", "sfence"),
    ],
)
def test_only_persisting_writes_are_fenced_by_default(op, default, forced):
    workloads = [
        Microbenchmark(op, fence=fence).workload(xpsim.Machine.load())
        for fence in (None, "access", "none")
    ]
    fences = [each.groups[0].operations[0].steps[0].fence for each in workloads]
    assert fences == [default, forced, "none"]


def test_a_chase_has_one_load_in_flight_and_misses_the_caches():
    grid = {"size": 64, "region": ["8K", "256M"]}
    result = xpsim.sweep("load", "chase", **grid, machine="fast20", runner=RUNNER)
    near, far = result["latency_ns"]
    assert 100 < near < far
    assert result["access_time_ns"] == pytest.approx([near, far], rel=0.1)


def test_columns_come_as_arrays_grids_and_frames():
    result = xpsim.sweep("load", threads=[1, 2, 4, 2], size=[64, "1K"], runner=RUNNER)
    assert result.axes == {"access_size": [64, 1024], "threads": [1, 2, 4]}
    frame = result.to_frame().set_index(["access_size", "threads"])
    assert result.grid("bandwidth_gb_s")[1, 2] == frame.bandwidth_gb_s[1024, 4]
    with pytest.raises(KeyError):
        result["bandwith"]


@pytest.mark.parametrize(
    "grid",
    [(), ("--op", "load,clwb", "--pattern", "grouped,random"), ("--set", "pmem.power=12W,18W")],
)
def test_any_grid_can_be_plotted(cli, grid):
    cli("sweep", *grid, "--plot", "s.svg", *QUICK)
    assert "bandwidth (GB/s)" in Path("s.svg").read_text()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--op write", ["'write'", "ntstore"]),
        ("--op store --pattern chase", ["chase", "load"]),
        ("--size 4X", ["--size", "'4X'"]),
        ("--size 100", ["size", "multiple of 64"]),
        ("--size 64,,128", ["--size"]),
        ("--size 4K --region 1K", ["region"]),
        ("--region 2T", ["2 TiB region"]),
        ("--threads 0", ["--threads"]),
        ("--threads 1-999999999", ["--threads"]),
        ("--threads 1,500", ["500", "threads"]),
        ("--threads 1-1000 --size " + ",".join(f"{n}K" for n in range(1, 200)), ["limit"]),
        ("--set pmem.dims=1", ["pmem.dims", "pmem.dimms"]),
        ("--set pmem.dimms", ["KEY=VALUE"]),
        ("--set pmem.dimms=0", ["pmem.dimms"]),
        ("--set controller.wpq=0", ["controller.wpq", "expected"]),
        ("--machine apache", ["apache-128"]),
        ("--precision nan", ["precision"]),
        ("--jobs 0", ["--jobs"]),
        ("--plot s.txt", [".png"]),
        ("--csv .", ["directory"]),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_input_exits_2_with_the_cause(cli, arguments, words):
    done = cli("sweep", *arguments.split(), status=2)
    assert [word for word in words if word not in done.stderr] == [], done.stderr
    assert done.stdout == ""
