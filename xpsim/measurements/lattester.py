"""LATTester's bandwidth.csv, alignment.csv and flush.csv, from the FAST'20 study."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from xpsim.engine.workload import GIB, KIB, LINE, MIB, Memory, Order, Range, Step
from xpsim.formats.units import counted, format_size
from xpsim.measurements.loops import REGION, Loop, fast20, private
from xpsim.measurements.row import (
    BANDWIDTH,
    READ_AMPLIFICATION,
    WRITE_AMPLIFICATION,
    Curve,
    Dropped,
    Row,
    Server,
    identity,
    in_collapse_region,
)
from xpsim.measurements.table import Record, read_table
from xpsim.workloads import software
from xpsim.workloads.operations import OPS

TICK_SECONDS = 1.024
"""LATTester counts MiB per tick of an untimed 1,000 ms sleep, which lasts this long."""
GB_S = MIB / TICK_SECONDS / 1e9
"""One MiB per tick."""
STEP_PER_THREAD = 12.8
"""Threads report their progress in batches, so a throughput is rounded down by up to this."""
MAX_THREADS = 24
MIN_WRITE_EFFICIENCY = 0.15

OPERATIONS = {"Load": "load", "NTStore": "ntstore", "Store": "store", "Store+Flush": "clwb"}
_NAMES = {op: name for name, op in OPERATIONS.items()}
_MEDIA: dict[str, tuple[Memory, int]] = {
    "lpmem": ("pmem", 0),
    "rpmem": ("pmem", 1),
    "ldram": ("dram", 0),
    "rdram": ("dram", 1),
}
_ALLOCATIONS = {
    "0": ("shared region", Range(16 * GIB, "random")),
    "1": ("private regions", private("random")),
    "2": ("one DIMM a thread", Range(12 * GIB, "random", page_step=6)),
    "3": ("one controller a thread", Range(16 * GIB, "random", page_step=2)),
    "4": ("two DIMMs a thread", Range(12 * GIB, "random", page_step=3)),
    "5": ("separate DIMMs, any of them", Range(24 * GIB, "random")),
    "6": ("separate DIMMs, one a thread", Range(12 * GIB, "random", page_step=6)),
}
_PATTERNS: dict[str, Order] = {"0": "sequential", "1": "random"}
_COLUMNS = ("__key__", "task_type", "media", "avgpower", "tag", "threads", "access_size")
_TASK_COLUMNS = {
    "bandwidth.csv": ("operation", "interleaving", "stride_size"),
    "alignment.csv": ("operation", "alloc_type"),
    "flush.csv": ("op", "interleaving", "clwb_size", "fence_size"),
}


class _Run(NamedTuple):
    """What every task's lines state."""

    threads: int
    size: int
    memory: Memory
    socket: int


def is_held_out(threads: int, size: int) -> bool:
    """Whether no fit may see a LATTester row."""
    return threads == 6 or size in (KIB, 16 * KIB, 64 * KIB)


def read_lattester(path: Path, dropped: Dropped) -> Iterator[Row]:
    """A row for each throughput, and for each amplification that the DIMMs' counters gave."""
    name = path.name.lower()
    for record in read_table(path, (*_COLUMNS, *_TASK_COLUMNS[name], "throughput")):
        if rule := _exclusion(record, name):
            dropped[f"LATTester: {rule}"] += 1
            continue
        row = _throughput(record, name)
        yield row
        column, metric = ("ewr", WRITE_AMPLIFICATION)
        if row.op == "load":
            column, metric = ("err", READ_AMPLIFICATION)
        if row.memory == "pmem" and record.text(column):
            efficiency = record.number(column, zero=True)
            if efficiency < MIN_WRITE_EFFICIENCY:
                dropped[f"LATTester: {column} under {MIN_WRITE_EFFICIENCY} (that value only)"] += 1
                continue
            name_of_value = identity(row.id, column)
            yield replace(row, id=name_of_value, metric=metric, measured=1 / efficiency, step=0)


def _exclusion(record: Record, name: str) -> str | None:
    """The first rule that drops the line. None of them looks at a simulation."""
    throughput, size = record.number("throughput", zero=True), record.whole("access_size")
    tag = record.text("tag")[:6].lower()
    strided = record.text("task_type").lower() == "stridebw"
    stride = record.whole("stride_size") if strided else size
    if throughput == 0:
        return "throughput of 0"
    if stride < size:
        return "overlapping accesses, which hit the caches"
    if record.whole("avgpower") == 10_000:
        return "labelled 10 W, but as fast as 15 W"
    if tag == "434f7d":
        return "labelled Store+Flush, but equal to Store (tag 434f7d)"
    if tag in ("f6b56f", "bd388e", "ae21c6"):
        return "evidently fenced (tags f6b56f, bd388e, ae21c6)"
    if tag == "728062" and record.text("alloc_type") == "6":
        return "faster than six DIMMs can write (tag 728062, alloc_type 6)"
    if record.choice("media", _MEDIA)[0] == "pmem" and size <= KIB <= stride and size < stride:
        return "small accesses at long strides, whose repeats disagree"
    if name == "bandwidth.csv" and throughput < 50 * record.whole("threads"):
        return "rounded down by over 25%"
    return None


def _throughput(record: Record, name: str) -> Row:
    threads = record.whole("threads", 1, MAX_THREADS)
    run = _Run(threads, _bytes(record, "access_size"), *record.choice("media", _MEDIA))
    tasks = {
        "bandwidth.csv": {"StrideBW": _stride, "RandBW": _random},
        "alignment.csv": {"AlignBW": _aligned},
        "flush.csv": {"ClwbFence": _flushed},
    }
    fields = record.choice("task_type", tasks[name])(record, run)
    server = _server(record, name, run.memory)
    if not record.text("__key__"):
        raise record.error("__key__", "a name that no other line has")
    return Row(
        id=identity(name, record.text("__key__").lower()),
        source=name,
        server=server,
        metric=BANDWIDTH,
        measured=record.number("throughput") * GB_S,
        step=STEP_PER_THREAD * threads * GB_S,
        held_out=is_held_out(threads, run.size),
        collapse=in_collapse_region(server, run.memory, fields["op"], threads, run.size),
        threads=threads,
        size=run.size,
        memory=run.memory,
        far=bool(run.socket),
        **fields,
    )


def _server(record: Record, name: str, memory: Memory) -> Server:
    server = fast20()
    if memory == "pmem":
        dimms = 6 if name == "alignment.csv" else record.choice("interleaving", {"0": 1, "1": 6})
        server = fast20(dimms, record.whole("avgpower", 5_000, 30_000) / 1000)
    prefetching = record.text("prefetching") and record.whole("prefetching")
    return server._replace(prefetcher=bool(prefetching))


def _bytes(record: Record, column: str) -> int:
    size = record.whole(column, LINE, REGION)
    if size % LINE:
        raise record.error(column, f"a multiple of {LINE} bytes")
    return size


def _stride(record: Record, run: _Run) -> dict[str, Any]:
    stride = _bytes(record, "stride_size")
    addresses = private("sequential", run.memory, run.socket, stride)
    if stride == run.size:
        return _loop(record, run, "StrideBW", "strided", addresses, "sequential")
    variant = f"stride {format_size(stride)}"
    return _loop(record, run, "StrideBW", "strided", addresses, "strided", variant)


def _random(record: Record, run: _Run) -> dict[str, Any]:
    # A mask aligns the addresses, so other sizes than powers of two start on any page.
    stride = 4 * KIB if run.size > 4 * KIB and run.size.bit_count() > 1 else 0
    addresses = private("random", run.memory, run.socket, stride)
    return _loop(record, run, "RandBW", "random", addresses, "random")


def _aligned(record: Record, run: _Run) -> dict[str, Any]:
    variant, addresses = record.choice("alloc_type", _ALLOCATIONS)
    addresses = replace(addresses, memory=run.memory, socket=run.socket)
    return _loop(record, run, "AlignBW", "called", addresses, "random", variant)


def _loop(
    record: Record,
    run: _Run,
    task: str,
    kind: software.Loop,
    addresses: Range,
    pattern: str,
    variant: str = "",
) -> dict[str, Any]:
    op = record.choice("operation", OPERATIONS)
    return {
        "benchmark": Loop(run.threads, Step(size=run.size, range=addresses, **OPS[op]), kind),
        "family": f"{task} {_NAMES[op]}",
        "op": op,
        "pattern": pattern,
        "variant": variant,
        "curve": Curve(variant, format_size(run.size), "threads", run.threads),
    }


def _flushed(record: Record, run: _Run) -> dict[str, Any]:
    order = record.choice("op", _PATTERNS)
    flush, fence = _bytes(record, "clwb_size"), _bytes(record, "fence_size")
    addresses = private(order, run.memory, run.socket)
    step = Step(
        "store",
        run.size,
        addresses,
        flush="clwb",
        flush_every=flush,
        fence="sfence",
        fence_every=fence,
    )
    panel = f"{order}, {counted(run.threads, 'thread')}"
    return {
        "benchmark": Loop(run.threads, step, "random" if order == "random" else "strided"),
        "family": "ClwbFence",
        "op": "clwb",
        "pattern": order,
        "variant": f"clwb per {format_size(flush)}, sfence per {format_size(fence)}",
        "curve": Curve(panel, f"clwb per {format_size(flush)}", "bytes per sfence", fence),
    }
