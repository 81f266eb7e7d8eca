"""The rows of simple loops: those of LATTester and LENS, and the probes of a DIMM."""

from typing import Any

from xpsim.engine.machine import Machine
from xpsim.engine.result import Result
from xpsim.measurements.row import Curve, Metric, Row, Server, by_lot, identity
from xpsim.workloads.lattester import Loop


def fast20(dimms: int = 6, power: float = 15) -> Server:
    """The server of the FAST'20 study."""
    return Server("fast20", dimms, power, mts=2666, prefetcher=False)


def row_of(loop: Loop, **fields: Any) -> Row:
    """A measurement of a loop. `fields` are those of a Row that the loop does not tell."""
    addresses, step = loop.steps[0].range, loop.steps[-1]
    assert addresses, "the first step of an operation has a range"
    pattern: str = addresses.order
    if pattern == "shuffled":
        pattern = "chase" if step.dependent else "random"
    elif pattern == "sequential" and addresses.stride not in (0, step.size):
        pattern = "strided"
    return Row(
        benchmark=loop,
        threads=loop.threads,
        size=step.size,
        op=step.op if step.flush == "none" else step.flush,
        pattern=pattern,
        memory=addresses.memory,
        far=bool(addresses.socket),
        **fields,
    )


def probe_row(machine: str, family: str, metric: Metric, curve: Curve, **fields: Any) -> Row:
    """A point of a probe, in which one thread is timed on one DIMM."""
    point = (family, metric.name, fields.get("memory", "pmem"), curve.series, curve.x)
    return Row(
        id=identity(*point),
        server=Server(machine, dimms=1),
        family=family,
        metric=metric,
        held_out=by_lot(*point),
        probe=True,
        threads=1,
        variant=curve.words(),
        curve=curve,
        **fields,
    )


def _iteration_ns(result: Result, _: Machine) -> float:
    rate = result.groups[0].operations_per_second[0]
    return 1e9 / rate if rate else float("nan")


ITERATION = Metric("latency", "ns", _iteration_ns)
"""The mean time for which the first thread stays in an operation, without clock reads."""


def timed_latency(
    result: Result, machine: Machine, percentile: float | None = None, group: int = 0
) -> float:
    """The mean or a percentile of a timed operation in ns, as the benchmark's clock shows it."""
    latency = result.groups[group].latencies[0]
    if latency is None:
        return float("nan")
    ns = latency.mean if percentile is None else latency.percentiles[percentile]
    return ns + machine["software.clock_read"]
