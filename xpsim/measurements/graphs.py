"""The figures of the FAST'20 study that are no copies of its data and whose workload is known."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from xpsim.engine.workload import LINE, Memory
from xpsim.measurements.lattester import GB_S, MAX_THREADS, OPERATIONS, throughput_row, whole_lines
from xpsim.measurements.loops import fast20, row_of, timed_latency
from xpsim.measurements.row import AMPLIFICATION, Curve, Dropped, Metric, Row, by_lot, identity
from xpsim.measurements.table import read_table
from xpsim.workloads.lattester import MAX_PROBE, XPLINE, Lattester

GRAPH_GB_S = 1024 * GB_S
"""The graphs divide LATTester's throughput by 1024."""

_LATENCY = Metric("latency", "ns", timed_latency)
_READS: dict[str, Literal["sequential", "random"]] = {
    "read\\sequential": "sequential",
    "read\\random": "random",
}


def read_idle_latency(path: Path, dropped: Dropped) -> Iterator[Row]:
    """Figure 2: one timed load and an mfence."""
    memories: dict[str, Memory] = {"dram": "dram", "optane": "pmem"}
    for record in read_table(path, ("", *memories)):
        if record.text("").lower().startswith("write"):
            dropped["FAST'20 figure 2: writes, whose timed loop is unknown"] += len(memories)
            continue
        order = _READS[record.word("", _READS)]
        for column, memory in memories.items():
            run = Lattester(task="Latency", op="load", size=LINE, pattern=order, memory=memory)
            yield row_of(
                run.loop(),
                id=identity("figure 2", order, memory),
                server=fast20(),
                family="IdleLatency Load",
                metric=_LATENCY,
                measured=record.number(column),
                held_out=by_lot("figure 2", order, memory),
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
    memory: Memory = "dram" if name.endswith("_dram.csv") else "pmem"
    op = OPERATIONS[operation]
    return throughput_row(
        Lattester(task="StrideBW", op=op, threads=threads, memory=memory).loop(),
        id=identity(name, op, threads),
        server=fast20(dimms=1 if name.endswith("_ni.csv") else 6),
        family=f"StrideBW {operation}",
        measured=value * GRAPH_GB_S,
        variant="figure 4",
        curve=Curve("figure 4", "256 B", "threads", threads),
    )


def read_buffer_probe(path: Path, dropped: Dropped) -> Iterator[Row]:
    """Figure 9: the write amplification that shows the write buffer's size."""
    for record in read_table(path, ("regionsize", "writeamp")):
        region = whole_lines(record, "regionsize", XPLINE, MAX_PROBE)
        yield row_of(
            Lattester(task="BufferProbe", region=region).loop(),
            id=identity("figure 9", region),
            server=fast20(dimms=1),
            family="BufferProbe",
            metric=AMPLIFICATION["write"],
            measured=record.number("writeamp"),
            held_out=by_lot("figure 9", region),
            curve=Curve("", "half lines", "region", region),
        )


def read_fence_intervals(path: Path, dropped: Dropped) -> Iterator[Row]:
    """Figure 13's non-temporal stores. Its other columns are copies from flush.csv."""
    for record in read_table(path, ("", "ntstore")):
        size = whole_lines(record, "")
        yield throughput_row(
            Lattester(task="ClwbFence", fence_size=size).loop(),
            id=identity("figure 13", size),
            server=fast20(dimms=1),
            family="FenceInterval NTStore",
            measured=record.number("ntstore") * GRAPH_GB_S,
            curve=Curve("", "ntstore", "bytes per sfence", size),
        )
