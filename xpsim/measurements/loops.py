"""The loops of LATTester and LENS, and the server that ran them."""

from dataclasses import dataclass, replace

from xpsim.engine.machine import Machine
from xpsim.engine.result import Result
from xpsim.engine.workload import GIB, Memory, Operation, Order, Range, Step, Threads, Workload
from xpsim.measurements.row import Server
from xpsim.workloads import software

REGION = 2 * GIB


def fast20(dimms: int = 6, power: float = 15) -> Server:
    """The server of the FAST'20 study."""
    return Server("fast20", dimms, power, mts=2666, prefetcher=False)


def private(order: Order, memory: Memory = "pmem", socket: int = 0, stride: int = 0) -> Range:
    """A region for each thread."""
    return Range(REGION, order, memory, socket, spacing=REGION, stride=stride)


@dataclass(frozen=True)
class Loop:
    """Threads that repeat one step."""

    threads: int
    step: Step
    kind: software.Loop = "strided"
    timed: bool = False

    def workload(self, machine: Machine) -> Workload:
        """The workload, with the software costs of that machine's CPU."""
        step = replace(self.step, **software.loop_cost(machine, self.kind))
        return Workload(
            (Threads(self.threads, (Operation((step,)),), timed_every=int(self.timed)),)
        )


def timed_latency(
    result: Result, machine: Machine, percentile: float | None = None, group: int = 0
) -> float:
    """The mean or a percentile of a timed operation in ns, as the benchmark's clock shows it."""
    latency = result.groups[group].latencies[0]
    if latency is None:
        return float("nan")
    ns = latency.mean if percentile is None else latency.percentiles[percentile]
    return ns + software.clock_read_ns(machine)
