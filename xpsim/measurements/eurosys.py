"""The probes of Persistent-Memory-Study (EuroSys 2022), as a model read them off its plots."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

from xpsim.engine.workload import KIB, LINE, MIB, Fence, Memory
from xpsim.formats.units import counted
from xpsim.measurements.loops import ITERATION, probe_row
from xpsim.measurements.row import AMPLIFICATION, Curve, Dropped, Row
from xpsim.measurements.table import Record, read_table
from xpsim.workloads.lattester import XPLINE
from xpsim.workloads.probes import FlushPasses, partial_writes, read_after_persist

CYCLES_PER_NS = 2.1
"""The clock is not stated. This is that of both other servers on which such probes ran."""

_LINES = {f"lines_{lines}": lines for lines in (1, 2, 3, 4)}
_PERSISTS: dict[str, tuple[Literal["clwb", "ntstore"], Fence, Memory]] = {
    "clwb_mfence": ("clwb", "mfence", "pmem"),
    "clwb_sfence": ("clwb", "sfence", "pmem"),
    "ntstore_sfence": ("ntstore", "sfence", "pmem"),
    "dram_clwb_mfence": ("clwb", "mfence", "dram"),
    "dram_clwb_sfence": ("clwb", "sfence", "dram"),
}
_PROBES = ("read_amplification", "write_amplification", "read_after_persist")


def read_probes(path: Path, dropped: Dropped) -> Iterator[Row]:
    """A row for each line."""
    for record in read_table(path, ("probe", "variant", "x", "value")):
        probe = record.word("probe", _PROBES)
        fields = _latency(record) if probe == "read_after_persist" else _buffer(record, probe)
        yield probe_row("eurosys22", **fields)


def _buffer(record: Record, probe: str) -> dict[str, Any]:
    lines, region = _LINES[record.word("variant", _LINES)], record.number("x") * KIB
    if region % XPLINE or region > MIB:
        raise record.error("x", "KiB in steps of 0.25, up to 1024")
    reads = probe == "read_amplification"
    return {
        "benchmark": (FlushPasses if reads else partial_writes)(int(region), lines),
        "family": f"EuroSys {'Read' if reads else 'Write'}Buffer",
        "metric": AMPLIFICATION["read" if reads else "write"],
        "measured": record.number("value", zero=True),
        "op": "clflush",
        "pattern": "strided",
        "size": LINE if reads else lines * LINE,
        "curve": Curve("", f"{counted(lines, 'line')} of 4", "region", int(region)),
    }


def _latency(record: Record) -> dict[str, Any]:
    op, fence, memory = _PERSISTS[record.word("variant", _PERSISTS)]
    distance = record.whole("x", 0, 127)
    return {
        "benchmark": read_after_persist(op, fence, distance, memory),
        "family": "EuroSys ReadAfterPersist",
        "metric": ITERATION,
        "measured": record.number("value") / CYCLES_PER_NS,
        "op": op,
        "pattern": "sequential",
        "size": LINE,
        "memory": memory,
        "curve": Curve("", f"{op} and {fence}", "lines behind", distance),
    }
