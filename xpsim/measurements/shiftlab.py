"""ShiftLab's probes of one DIMM, from Systems-ShiftLab/optane_sec23_ae."""

import statistics
from collections.abc import Iterator
from pathlib import Path

from xpsim.engine.workload import GIB, LINE
from xpsim.formats.errors import InputError
from xpsim.measurements.lattester import whole_lines
from xpsim.measurements.lens import chase_probe_row
from xpsim.measurements.loops import ITERATION, probe_row
from xpsim.measurements.row import Curve, Dropped, Row
from xpsim.measurements.table import read_columns, read_table
from xpsim.measurements.wear import INTERVAL, STALL, wear_figures, wear_row
from xpsim.workloads.probes import ChaseBeside, flushed_overwrites

MACHINE = "shiftlab"
CYCLES_PER_NS = 2.1
_FOOTPRINT = 2 * GIB
"""Of all regions of a chase together. It is not stated; this is about that of NVLeak's."""

NEIGHBOURS = {
    "rw_cont_read.csv": (ChaseBeside("none"), 0),
    "rw_cont_read_read.csv": (ChaseBeside("reader"), 100),
    **{
        f"rw_cont_read_write_{duty}.csv": (ChaseBeside("writer", duty / 100), duty)
        for duty in (10, 30, 50, 100)
    },
}
"""For each file, what ran and the neighbour's duty in percent."""
DISTRIBUTIONS = {
    "wearlevel_write_gap_dist.csv": (False, INTERVAL, 1),
    "wearlevel_writeread_gap_dist.csv": (True, INTERVAL, 1),
    "wearlevel_write_lat_dist.csv": (False, STALL, CYCLES_PER_NS),
}
"""For each file: whether its loop reads, its metric, and what to divide its values by."""


def read_hierarchy(path: Path, dropped: Dropped) -> Iterator[Row]:
    """The time of a dependent load, by the size of the regions that it chases through."""
    for record in read_table(path, ("region_size", "average_latency")):
        region, ns = (
            whole_lines(record, "region_size"),
            record.number("average_latency") / CYCLES_PER_NS,
        )
        yield chase_probe_row(
            MACHINE, "ShiftLab Load", "load", region, _FOOTPRINT // region * region, ns
        )


def read_contention(path: Path, dropped: Dropped) -> Iterator[Row]:
    """The median time of a dependent load beside a neighbour. Some last values are cut short."""
    chase, duty = NEIGHBOURS[path.name.lower()]
    dropped["ShiftLab: the last value of a rw_cont file (the others stay)"] += 1
    yield probe_row(
        MACHINE,
        "ShiftLab Neighbour",
        ITERATION,
        Curve("", "reader" if chase.neighbour == "reader" else "writer", "duty in percent", duty),
        benchmark=chase,
        measured=statistics.median(_values(path)[:-1]) / CYCLES_PER_NS,
        alone=chase.neighbour == "none",
        op="load",
        pattern="chase",
        size=LINE,
    )


def read_distribution(path: Path, dropped: Dropped) -> Iterator[Row]:
    """The median of many stalls, or of the intervals between them."""
    reads, metric, divisor = DISTRIBUTIONS[path.name.lower()]
    loop, series = flushed_overwrites(reads), "writes and reads" if reads else "writes"
    value = statistics.median(_values(path)) / divisor
    yield wear_row(MACHINE, "ShiftLab Wear", loop, series, metric, value)


def read_timeline(path: Path, dropped: Dropped) -> Iterator[Row]:
    """Every 1,000th iteration of the same writes, and each one that stalled."""
    records = read_table(path, ("iteration", "latency"))
    times = {each.whole("iteration"): each.number("latency") / CYCLES_PER_NS for each in records}
    for figure in wear_figures(path, times):
        yield wear_row(MACHINE, "ShiftLab Wear", flushed_overwrites(False), "timeline", *figure)


def drop_first_stalls(path: Path, dropped: Dropped) -> list[Row]:
    """These count the iterations up to one stall after a prepared start, which no sample has."""
    rule = "ShiftLab: counts up to a first stall, which are no steady state"
    dropped[rule] += sum(1 for _ in read_table(path, ("offset",)))
    return []


def _values(path: Path) -> list[float]:
    values = [record.number("value") for record in read_columns(path, ("value",))]
    if len(values) < 2:
        raise InputError(f"{path}: expected at least two lines with a number each")
    return values
