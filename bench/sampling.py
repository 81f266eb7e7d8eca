"""Compares samples with much longer ones."""

from bench.measure import Report, Target
from xpsim.engine.machine import Machine
from xpsim.engine.result import Result
from xpsim.engine.runner import Runner
from xpsim.engine.simulation import simulate
from xpsim.workloads.micro import Microbenchmark

SEQUENTIAL, RANDOM = "individual", "random"
_ORDERS = {SEQUENTIAL: "sequential", RANDOM: "random", "grouped": "grouped"}
_LONGER = 20

_SAMPLED = [
    (1, Microbenchmark("load", SEQUENTIAL, 4)),
    (1, Microbenchmark("load", RANDOM, 24)),
    (6, Microbenchmark("load", SEQUENTIAL, 6, 128)),
    (6, Microbenchmark("load", RANDOM, 16, 4096)),
    (6, Microbenchmark("load", "grouped", 18, 64)),
    (1, Microbenchmark("ntstore", SEQUENTIAL, 2)),
    (1, Microbenchmark("ntstore", SEQUENTIAL, 16, fence="none")),
    (6, Microbenchmark("ntstore", SEQUENTIAL, 32, 1024)),
    (6, Microbenchmark("ntstore", RANDOM, 4, 4096)),
    (6, Microbenchmark("ntstore", RANDOM, 8, 64)),
    (1, Microbenchmark("clwb", SEQUENTIAL, 8)),
    (6, Microbenchmark("clwb", RANDOM, 16)),
    (1, Microbenchmark("store", SEQUENTIAL, 4)),
    (6, Microbenchmark("store", SEQUENTIAL, 16, 4096)),
    (6, Microbenchmark("store", RANDOM, 8, 64)),
    (6, Microbenchmark("store", RANDOM, 8, 512)),
]


def sampling() -> Report:
    """Sampled runs against runs 20 times as long."""
    rows, errors = [], []
    for (dimms, each), (short, long) in zip(
        _SAMPLED, Runner().map(_short_and_long, _SAMPLED), strict=True
    ):
        times = long.simulated_accesses / short.simulated_accesses
        errors.append(100 * (short.bandwidth_gb_s / long.bandwidth_gb_s - 1))
        point = [each.op, _ORDERS[each.pattern], dimms, each.threads, each.size]
        rows.append([*point, round(times), f"{errors[-1]:+.2f}", 100 * short.relative_error])
    what = f"Sampled runs against runs {_LONGER} times as long, largest difference"
    return Report(
        [
            "Op",
            "Order",
            "DIMMs",
            "Threads",
            "Bytes",
            "Times as long",
            "Difference in GB/s, %",
            "Stated error, %",
        ],
        rows,
        Target(what, max(map(abs, errors)), "%", at_most=2),
    )


def _short_and_long(case: tuple[int, Microbenchmark]) -> tuple[Result, Result]:
    machine = Machine.load("apache-128", {"pmem.dimms": case[0]})
    workload = case[1].workload(machine)
    short = simulate(workload, machine)
    precision = float(_LONGER)
    while True:  # A run extends itself while it is unsteady, so precision does not fix its length.
        long = simulate(workload, machine, seed=2, precision=precision)
        times = long.simulated_accesses / short.simulated_accesses
        if round(times) >= _LONGER:
            return short, long
        precision *= 1.05 * _LONGER / times
