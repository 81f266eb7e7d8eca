"""PolyBench in Memory Mode, from the workbook of Scientific-Computing-Lab/StoringStorage."""

from collections.abc import Iterator
from pathlib import Path

from xpsim.engine.workload import GIB, LINE
from xpsim.formats.errors import InputError
from xpsim.measurements.row import Curve, Dropped, Metric, Row, Server, identity
from xpsim.measurements.sheet import read_sheet
from xpsim.measurements.table import Record
from xpsim.workloads.polybench import KERNELS, Kernel

DRAM = 96 * GIB
HELD_OUT_EVERY = 16_000
"""The sizes go up in steps of 8,000, so this is every second one."""

_SHEET = "PolyBench"
_COLUMNS = ("benchmark", "value of each size parameter", "optane dcpmm (g flop / sec)")


def read_polybench(path: Path, dropped: Dropped) -> Iterator[Row]:
    """A row for each size of each kernel whose loops are known."""
    name, size, rate = _COLUMNS
    kernel = ""
    for record in _records(path):
        kernel = record.text(name) or kernel  # Only a kernel's first line names it.
        if kernel not in KERNELS:
            dropped["PolyBench: kernels whose loops xpsim does not describe"] += 1
            continue
        run = Kernel(kernel, record.whole(size, 1000, 1_000_000))
        curve = Curve("", kernel, "percent of DRAM", round(100 * run.footprint / DRAM))
        yield Row(
            id=identity("polybench", kernel, run.n),
            server=Server("polybench"),
            benchmark=run,
            family=f"PolyBench {kernel}",
            metric=Metric("flops", "Gflop/s", run.gflops),
            measured=record.number(rate),
            held_out=run.n % HELD_OUT_EVERY == 0,
            threads=1,
            size=LINE,
            op="load" if all(sweep.stores is None for sweep in KERNELS[kernel]) else "store",
            pattern="sequential",
            variant=f"{curve.x}% of DRAM",
            curve=curve,
        )


def _records(path: Path) -> Iterator[Record]:
    header = None
    for number, line in enumerate(read_sheet(path, _SHEET), 1):
        if header and any(line):
            yield Record(dict(zip(header, line, strict=False)), f"{path}: {_SHEET}, row {number}")
        elif set(_COLUMNS) <= set(line):
            header = line
    if not header:
        raise InputError(f"{path}: {_SHEET}: expected a header with {', '.join(_COLUMNS)}")
