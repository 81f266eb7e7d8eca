"""The figures of the FAST'20 study that are no copies of its data and whose workload is known."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from xpsim.engine.machine import Machine
from xpsim.engine.workload import (
    GIB,
    LINE,
    MIB,
    Memory,
    Operation,
    Order,
    Range,
    Step,
    Threads,
    Workload,
)
from xpsim.measurements.lattester import (
    GB_S,
    MAX_THREADS,
    OPERATIONS,
    STEP_PER_THREAD,
    is_held_out,
)
from xpsim.measurements.loops import REGION, Loop, fast20, private, timed_latency
from xpsim.measurements.row import (
    BANDWIDTH,
    WRITE_AMPLIFICATION,
    Curve,
    Dropped,
    Metric,
    Row,
    identity,
    in_collapse_region,
)
from xpsim.measurements.table import read_table
from xpsim.workloads.operations import OPS

XPLINE = 256
GRAPH_GB_S = 1024 * GB_S
"""The graphs divide LATTester's throughput by 1024."""

_LATENCY = Metric("latency", "ns", timed_latency)
_READS: dict[str, Order] = {"read\\sequential": "sequential", "read\\random": "random"}


def read_idle_latency(path: Path, dropped: Dropped) -> Iterator[Row]:
    """Figure 2: one timed load and an mfence."""
    memories: dict[str, Memory] = {"dram": "dram", "optane": "pmem"}
    for record in read_table(path, ("", *memories)):
        if record.text("").lower().startswith("write"):
            dropped["FAST'20 figure 2: writes, whose timed loop is unknown"] += len(memories)
            continue
        order = record.choice("", _READS)
        for column, memory in memories.items():
            step = Step("load", LINE, Range(GIB, order, memory), fence="mfence")
            yield Row(
                id=identity("figure 2", order, memory),
                source=path.name.lower(),
                server=fast20(),
                benchmark=Loop(1, step, timed=True),
                family="IdleLatency Load",
                metric=_LATENCY,
                measured=record.number(column),
                threads=1,
                size=LINE,
                op="load",
                pattern=order,
                memory=memory,
                curve=Curve("", order, "threads", 1),
            )


def read_thread_counts(path: Path, dropped: Dropped) -> Iterator[Row]:
    """Figure 4: sequential 256 B accesses by 1 to 24 threads."""
    name = path.name.lower()
    columns = {"read": "Load", "write(ntstore)": "NTStore", "write(clwb)": "Store+Flush"}
    if name.endswith("_optane.csv"):  # This file's write columns are swapped.
        columns |= {"write(ntstore)": "Store+Flush", "write(clwb)": "NTStore"}
    for record in read_table(path, ("threads", *columns)):
        threads = record.whole("threads", 1, MAX_THREADS)
        for column, operation in columns.items():
            yield thread_count_row(name, operation, threads, record.number(column))


def thread_count_row(name: str, operation: str, threads: int, value: float) -> Row:
    """A point of figure 4, from the file of that name."""
    server = fast20(dimms=1 if name.endswith("_ni.csv") else 6)
    memory: Memory = "dram" if name.endswith("_dram.csv") else "pmem"
    op = OPERATIONS[operation]
    step = Step(size=XPLINE, range=private("sequential", memory), **OPS[op])
    return Row(
        id=identity(name, op, threads),
        source=name,
        server=server,
        benchmark=Loop(threads, step),
        family=f"StrideBW {operation}",
        metric=BANDWIDTH,
        measured=value * GRAPH_GB_S,
        step=STEP_PER_THREAD * threads * GB_S,
        held_out=is_held_out(threads, XPLINE),
        collapse=in_collapse_region(server, memory, op, threads, XPLINE),
        threads=threads,
        size=XPLINE,
        op=op,
        pattern="sequential",
        memory=memory,
        variant="figure 4",
        curve=Curve("figure 4", "256 B", "threads", threads),
    )


@dataclass(frozen=True)
class HalfLines:
    """Writes the first half of each XPLine of a region, then the second half of each."""

    region: int

    def workload(self, machine: Machine) -> Workload:
        """Each store is followed by a clflush, which is ordered like a clflushopt and an sfence."""
        starts = [line + half for half in (0, 128) for line in range(0, self.region, XPLINE)]
        steps = tuple(
            Step(
                "store",
                XPLINE // 2,
                None if index else Range(self.region, stride=self.region),
                offset=start - starts[index - 1] if index else 0,
                flush="clflushopt",
                flush_every=LINE,
                fence="sfence",
                fence_every=LINE,
            )
            for index, start in enumerate(starts)
        )
        return Workload((Threads(1, (Operation(steps),)),))


def read_buffer_probe(path: Path, dropped: Dropped) -> Iterator[Row]:
    """Figure 9: the write amplification that shows the write buffer's size."""
    for record in read_table(path, ("regionsize", "writeamp")):
        region = record.whole("regionsize", XPLINE, 2 * MIB)
        yield Row(
            id=identity("figure 9", region),
            source=path.name.lower(),
            server=fast20(dimms=1),
            benchmark=HalfLines(region),
            family="BufferProbe",
            metric=WRITE_AMPLIFICATION,
            measured=record.number("writeamp"),
            threads=1,
            size=XPLINE // 2,
            op="clflushopt",
            pattern="strided",
            curve=Curve("", "half lines", "region", region),
        )


def read_fence_intervals(path: Path, dropped: Dropped) -> Iterator[Row]:
    """Figure 13's non-temporal stores. Its other columns are copies from flush.csv."""
    for record in read_table(path, ("", "ntstore")):
        size = record.whole("", LINE, REGION)
        yield Row(
            id=identity("figure 13", size),
            source=path.name.lower(),
            server=fast20(dimms=1),
            benchmark=Loop(1, Step("ntstore", size, private("sequential"), fence="sfence")),
            family="FenceInterval NTStore",
            metric=BANDWIDTH,
            measured=record.number("ntstore") * GRAPH_GB_S,
            step=STEP_PER_THREAD * GB_S,
            held_out=is_held_out(1, size),
            threads=1,
            size=size,
            op="ntstore",
            pattern="sequential",
            curve=Curve("", "ntstore", "bytes per sfence", size),
        )
