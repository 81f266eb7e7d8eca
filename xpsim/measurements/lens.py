"""The LENS measurements that ship with VANS: one thread on the server of the FAST'20 study."""

import statistics
from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from xpsim.engine.machine import Machine
from xpsim.engine.result import Result
from xpsim.engine.workload import GIB, LINE, Range, Step
from xpsim.formats.errors import InputError
from xpsim.formats.units import format_size
from xpsim.measurements.loops import fast20, probe_row, row_of
from xpsim.measurements.row import Curve, Dropped, Metric, Row, by_lot, identity
from xpsim.measurements.table import read_table
from xpsim.measurements.wear import OVERWRITE
from xpsim.workloads.lattester import Lattester, Loop

CYCLES_PER_NS = 2.195
MAX_FOOTPRINT = 128 * GIB

_BLOCKS = {f"raw-chasing-separate-{LINE << power}": LINE << power for power in range(7)}
_CLOCKS = ("cycle_start", "cycle_write_end", "cycle_read_end")


def _ns_per_line(result: Result, _: Machine) -> float:
    return LINE / result.bandwidth_gb_s if result.bandwidth_gb_s else float("nan")


Phase = Literal["ntstore", "load"]
_METRICS = {
    "load": Metric("latency", "ns per line", _ns_per_line),
    "ntstore": Metric("write_latency", "ns per line", _ns_per_line),
}


def _chase(op: Phase, block: int, region: int, footprint: int) -> Loop:
    addresses = Range(footprint, "shuffled", window=region)
    step = Step(op, block, addresses, dependent=op == "load", fence="mfence", fence_every=region)
    return Loop(1, (step,))


def chase_probe_row(
    machine: str, family: str, op: Phase, region: int, footprint: int, ns: float
) -> Row:
    """A phase of the same chase in blocks of 64 B, which ShiftLab and NVLeak ran too."""
    return probe_row(
        machine,
        family,
        _METRICS[op],
        Curve("", format_size(LINE), "region", region),
        benchmark=_chase(op, LINE, region, footprint),
        measured=ns,
        op=op,
        pattern="chase" if op == "load" else "random",
        size=LINE,
    )


def read_pointer_chase(path: Path, dropped: Dropped) -> Iterator[Row]:
    """Two rows a line: regions are written block by block in a random order, then read so."""
    name = path.name.lower()
    for record in read_table(path, ("access_size", "count", "raw_type", *_CLOCKS)):
        block = _BLOCKS[record.word("raw_type", _BLOCKS)]
        region = record.whole("access_size", block, MAX_FOOTPRINT)
        if region % block:
            raise record.error("access_size", f"a multiple of the block, {block} bytes")
        footprint = region * record.whole("count", 1, MAX_FOOTPRINT // region)
        start = record.whole("cycle_start")
        written = record.whole("cycle_write_end", start + 1)
        read = record.whole("cycle_read_end", written + 1)
        phases: dict[Phase, int] = {"ntstore": written - start, "load": read - written}
        for op, cycles in phases.items():
            yield row_of(
                _chase(op, block, region, footprint),
                id=identity(name, start, op == "load"),
                server=fast20(dimms=1 if "noninterleaved" in name else 6),
                family="LENS Load" if op == "load" else "LENS NTStore",
                metric=_METRICS[op],
                measured=cycles / CYCLES_PER_NS / (footprint / LINE),
                held_out=by_lot("lens", block, region),
                variant=f"region {format_size(region)}",
                curve=Curve("", format_size(block), "region", region),
            )


def read_overwrites(path: Path, dropped: Dropped) -> Iterator[Row]:
    """The median time to rewrite 256 B. The file favours outliers, which biases all else."""
    cycles = [record.whole("cycle", 1) for record in read_table(path, ("rep", "cycle"))]
    if not cycles:
        raise InputError(f"{path}: no lines under the header; expected rep,cycle pairs")
    yield row_of(
        Lattester(task="Hotspot", region=256).loop(),
        id=identity("overwrite"),
        server=fast20(dimms=1),
        family="LENS Overwrite",
        metric=OVERWRITE,
        measured=statistics.median(cycles) / CYCLES_PER_NS,
        curve=Curve("", "median", "region", 256),
    )
