"""The loops of LATTester and LENS, and the server that ran them."""

from dataclasses import dataclass, replace
from typing import Any

from xpsim.engine.machine import Machine
from xpsim.engine.result import Result
from xpsim.engine.workload import GIB, Memory, Operation, Order, Range, Step, Threads, Workload
from xpsim.measurements.row import Row, Server
from xpsim.workloads import operations

REGION = 2 * GIB


def fast20(dimms: int = 6, power: float = 15) -> Server:
    """The server of the FAST'20 study."""
    return Server("fast20", dimms, power, mts=2666, prefetcher=False)


def private(order: Order, memory: Memory = "pmem", socket: int = 0, stride: int = 0) -> Range:
    """A region for each thread."""
    return Range(REGION, order, memory, socket, spacing=REGION, stride=stride)


@dataclass(frozen=True)
class Loop:
    """Threads that repeat some steps."""

    threads: int
    steps: tuple[Step, ...]
    kind: operations.Loop | None = "strided"
    """Which loop's instructions come with each step. None: no instructions."""
    timed: bool = False

    def workload(self, machine: Machine) -> Workload:
        """The workload, with the software costs of that machine's CPU."""
        cost = operations.loop_cost(machine, self.kind) if self.kind else {}
        operation = Operation(tuple(replace(step, **cost) for step in self.steps))
        return Workload((Threads(self.threads, (operation,), timed_every=int(self.timed)),))

    def row(self, **fields: Any) -> Row:
        """A measurement of this loop. `fields` are those of a Row that the loop does not tell."""
        addresses, step = self.steps[0].range, self.steps[-1]
        assert addresses, "the first step of an operation has a range"
        pattern: str = addresses.order
        if pattern == "shuffled":
            pattern = "chase" if step.dependent else "random"
        elif pattern == "sequential" and addresses.stride not in (0, step.size):
            pattern = "strided"
        return Row(
            benchmark=self,
            threads=self.threads,
            size=step.size,
            op=step.op if step.flush == "none" else step.flush,
            pattern=pattern,
            memory=addresses.memory,
            far=bool(addresses.socket),
            **fields,
        )


def timed_latency(
    result: Result, machine: Machine, percentile: float | None = None, group: int = 0
) -> float:
    """The mean or a percentile of a timed operation in ns, as the benchmark's clock shows it."""
    latency = result.groups[group].latencies[0]
    if latency is None:
        return float("nan")
    ns = latency.mean if percentile is None else latency.percentiles[percentile]
    return ns + machine["software.clock_read"]
