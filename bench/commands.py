"""Benchmarks of whole commands, each in a process of its own."""

import statistics
import sys
from pathlib import Path

from bench.measure import Report, Target, run, run_xpsim
from xpsim.workloads.permabench.suite import read_suite

_STARTS = 9


def memory() -> Report:
    """Peak memory at a small and a huge simulated capacity."""
    rows, peaks = [], []
    for capacity, dimms, each, region in (("1 GiB", 1, "1G", "64M"), ("8 TiB", 16, "512G", "512G")):
        for op in ("load", "ntstore", "store"):
            usage = run_xpsim(
                *("sweep", "--op", op, "--pattern", "random", "--threads", 16, "--size", 64),
                *("--region", region, "--precision", 10, "--set", "bus.channels=16"),
                *("--set", f"pmem.dimms={dimms}", "--set", f"pmem.dimm_capacity={each}"),
            )
            peaks.append(usage.peak_mb)
            rows.append([capacity, op, usage.peak_mb])
    return Report(
        ["Simulated capacity", "Op", "Peak memory, MB"],
        rows,
        Target("Peak memory, up to 8 TiB of simulated capacity", max(peaks), " MB", at_most=200),
    )


def start_up() -> Report:
    """A one-point sweep, start-up included."""
    rows, walls = [], []
    for command in ("-c pass", "-m xpsim sweep", "-m xpsim sweep --op ntstore --threads 16"):
        runs = [run([sys.executable, *command.split()]) for _ in range(_STARTS)]
        walls.append(statistics.median(usage.wall_s for usage in runs))
        rows.append(
            [f"`python {command}`", walls[-1], statistics.median(usage.cpu_s for usage in runs)]
        )
    return Report(
        ["Command", "Wall time, s", "CPU time, s"],
        rows,
        Target("A one-point sweep, start-up included", max(walls), " s", at_most=0.5),
    )


def perma_bench(workloads: Path) -> Report:
    """PerMA-Bench's own workloads on two cores."""
    count = sum(len(benchmark.runs) for benchmark in read_suite(workloads))
    usage = run_xpsim("run", workloads.resolve(), "--machine", "apache-128", "--jobs", 2)
    return Report(
        ["Workloads", "Wall time, s", "CPU time, s", "Peak memory, MB"],
        [[count, usage.wall_s, usage.cpu_s, usage.peak_mb]],
        Target(f"{count} PerMA-Bench workloads on two cores", usage.wall_s, " s", at_most=30),
    )
