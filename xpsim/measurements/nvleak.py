"""NVLeak's probes of one DIMM (USENIX Security 2023)."""

import statistics
from collections.abc import Iterator
from pathlib import Path

import pydantic

from xpsim.engine.machine import Machine
from xpsim.engine.result import Result
from xpsim.engine.workload import GIB, LINE, MIB
from xpsim.formats.errors import InputError
from xpsim.formats.units import format_size
from xpsim.formats.yamlfile import read_json
from xpsim.measurements.lattester import whole_lines
from xpsim.measurements.lens import MAX_FOOTPRINT, chase_probe_row
from xpsim.measurements.loops import probe_row
from xpsim.measurements.row import Curve, Dropped, Metric, Row
from xpsim.measurements.table import read_table
from xpsim.measurements.wear import wear_figures, wear_row
from xpsim.workloads.lattester import XPLINE
from xpsim.workloads.probes import StridedChase, uncached_overwrites

MACHINE = "nvleak"
CYCLES_PER_NS = 2.1

_CLOCKS = ("cycle_write_start", "cycle_read_start", "cycle_read_end")


def read_pointer_chase(path: Path, dropped: Dropped) -> Iterator[Row]:
    """Figure 2, with two rows a line: regions are written in a random order, then read so."""
    for record in read_table(path, ("region_size", "block_size", "count", *_CLOCKS)):
        record.whole("block_size", LINE, LINE)
        region = whole_lines(record, "region_size")
        footprint = region * record.whole("count", 1, MAX_FOOTPRINT // region)
        start = record.whole("cycle_write_start")
        written = record.whole("cycle_read_start", start + 1)
        read = record.whole("cycle_read_end", written + 1)
        per_line = CYCLES_PER_NS * footprint / LINE
        store, load = (written - start) / per_line, (read - written) / per_line
        yield chase_probe_row(MACHINE, "NVLeak NTStore", "ntstore", region, footprint, store)
        yield chase_probe_row(MACHINE, "NVLeak Load", "load", region, footprint, load)


class _Rounds(pydantic.BaseModel):
    region_size: int = pydantic.Field(ge=LINE, le=16 * MIB, multiple_of=LINE)
    stride_size: int = pydantic.Field(ge=XPLINE, le=GIB, multiple_of=XPLINE)
    per_repeat: dict[str, pydantic.PositiveInt]


class _Run(pydantic.BaseModel):
    result: _Rounds


def _flushed_load_ns(result: Result, _: Machine) -> float:
    latency = result.groups[0].latencies[-1]
    return latency.mean if latency else float("nan")


_FLUSHED_LOAD = Metric("latency", "ns", _flushed_load_ns)


def read_strides(path: Path, dropped: Dropped) -> Iterator[Row]:
    """Figure 4: the mean time of a flushed load, over all rounds but the first."""
    runs = read_json(path, pydantic.RootModel[list[_Run]], "NVLeak's figure 4").root
    for number, run in enumerate((each.result for each in runs), 1):
        rounds = [
            cycles
            for name, cycles in run.per_repeat.items()
            if name.startswith("lat_ld_") and name != "lat_ld_0"
        ]
        if not rounds:
            raise InputError(f"{path}: run {number}: expected lat_ld_1 and on under per_repeat")
        lines, stride = run.region_size // LINE, run.stride_size
        yield probe_row(
            MACHINE,
            "NVLeak Strides",
            _FLUSHED_LOAD,
            Curve("", f"stride {format_size(stride)}", "region", run.region_size),
            benchmark=StridedChase(lines, stride),
            measured=statistics.mean(rounds) / lines / CYCLES_PER_NS,
            op="load",
            pattern="chase",
            size=LINE,
        )


def read_overwrites(path: Path, dropped: Dropped) -> Iterator[Row]:
    """Figure 5: consecutive iterations that rewrite one XPLine."""
    records = read_table(path, ("iter", "lat"))
    times = {record.whole("iter"): record.number("lat") / CYCLES_PER_NS for record in records}
    for figure in wear_figures(path, times):
        yield wear_row(MACHINE, "NVLeak Wear", uncached_overwrites(), "uncached", *figure)
