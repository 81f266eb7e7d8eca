"""Mess's curves of DRAM latency against bandwidth, on a 16-core Cascade Lake."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from xpsim.engine.machine import Machine
from xpsim.engine.result import Result
from xpsim.engine.workload import LINE
from xpsim.formats.errors import InputError
from xpsim.measurements.loops import ITERATION
from xpsim.measurements.row import Curve, Dropped, Metric, Row, Server, identity
from xpsim.measurements.table import read_columns
from xpsim.workloads.mess import Mess

PATTERN = "*cascade_lake__xeon_5218/bwlat_*.txt"
CYCLES_PER_NS = 2.3
THREADS = 16
FITTED_READ_PERCENTS = (50, 75, 100)
FITTED_EVERY = 4
"""A fit sees every fourth point of those curves. So many close points would swamp it."""


def _traffic(result: Result, _: Machine) -> float:
    moved = result.counters["dram.read_bytes"] + result.counters["dram.write_bytes"]
    return moved / result.simulated_ns


_PEAK = Metric("peak_bandwidth", "GB/s", _traffic)


def read_curve(path: Path, dropped: Dropped) -> Iterator[Row]:
    """A row for each latency. The first line has no pauses, so its bandwidth is a result too."""
    match = re.fullmatch(r"bwlat_([5-9][0-9]|100)", path.stem.lower())
    if not match:
        raise InputError(f"{path}: expected a name from bwlat_50.txt to bwlat_100.txt")
    reads = int(match[1])
    panel = "only reads" if reads == 100 else f"{reads // 10}0 to {reads // 10}9% reads"
    for index, record in enumerate(read_columns(path, ("bandwidth", "latency"))):
        if record.text("bandwidth").startswith("-"):
            dropped["Mess: a negative bandwidth, left by smoothing"] += 1
            continue
        gb_s = record.number("bandwidth") / 1000
        if not 1e-6 <= gb_s <= 1000:
            raise record.error("bandwidth", "MB/s, from 0.001 to 1000000")
        row = Row(
            id=identity("mess", reads, index),
            server=Server("mess"),
            benchmark=Mess(THREADS, reads, gb_s if index else None),
            family="Mess",
            metric=ITERATION,
            measured=record.number("latency") / CYCLES_PER_NS,
            held_out=reads not in FITTED_READ_PERCENTS or index % FITTED_EVERY > 0,
            alone=False,
            threads=THREADS,
            size=LINE,
            op="load",
            pattern="chase",
            memory="dram",
            variant=f"{reads}% reads at {gb_s:.1f} GB/s",
            curve=Curve(panel, f"{reads}%", "GB/s", round(gb_s)),
        )
        yield row
        if not index:
            peak = Curve("", "no pauses", "percent of reads", reads)
            yield replace(row, id=identity(row.id), metric=_PEAK, measured=gb_s, curve=peak)
