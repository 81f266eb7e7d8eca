"""The rows of the probes that rewrite one XPLine until wear levelling stalls the DIMM."""

import statistics
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import pairwise
from pathlib import Path

from xpsim.engine.machine import Machine
from xpsim.engine.result import Result
from xpsim.formats.errors import InputError
from xpsim.measurements.loops import probe_row, timed_latency
from xpsim.measurements.row import Curve, Metric, Row
from xpsim.workloads.lattester import XPLINE, Loop

STALL_NS = 20_000
"""A longer iteration is a stall. They take 50 µs, and all others under a tenth of that."""
_LEAST_PRECISION = 8
"""About twenty stalls then fall into a sample."""


def _interval(result: Result, _: Machine) -> float:
    iterations = result.groups[0].operations_per_second[0] * result.simulated_ns / 1e9
    return iterations / max(result.counters["wear.stalls"], 1)


OVERWRITE = Metric("write_latency", "ns", partial(timed_latency, percentile=50))
STALL = Metric("stall", "ns", partial(timed_latency, percentile=100))
INTERVAL = Metric("stall_interval", "iterations", _interval)
"""A sample without a stall counts as one interval."""


def wear_row(
    machine: str, family: str, loop: Loop, series: str, metric: Metric, value: float
) -> Row:
    """One figure of such a probe."""
    return probe_row(
        machine,
        family,
        metric,
        Curve("", series, "region", XPLINE),
        benchmark=loop,
        measured=value,
        least_precision=_LEAST_PRECISION,
        op=loop.steps[0].op,
        pattern="sequential",
        size=XPLINE,
    )


def wear_figures(path: Path, times: Mapping[int, float]) -> Iterator[tuple[Metric, float]]:
    """The medians of an iteration, a stall and their interval, from the ns of each iteration."""
    stalls = sorted(iteration for iteration, ns in times.items() if ns > STALL_NS)
    if len(stalls) < 2:
        raise InputError(f"{path}: expected at least two iterations of over {STALL_NS} ns")
    yield OVERWRITE, statistics.median(times.values())
    yield STALL, statistics.median(times[iteration] for iteration in stalls)
    yield INTERVAL, statistics.median(later - earlier for earlier, later in pairwise(stalls))
