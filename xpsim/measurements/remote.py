"""Measurements of Optane on the other socket. Too little is known of how they were taken to trust
their values, so each row is the ratio of a far bandwidth to the near one."""

import warnings
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from xpsim.engine.machine import Machine
from xpsim.engine.workload import (
    GIB,
    KIB,
    LINE,
    MIB,
    Memory,
    Operation,
    Range,
    Step,
    Threads,
    Workload,
)
from xpsim.formats.errors import InputError
from xpsim.measurements.loops import Loop, fast20, private
from xpsim.measurements.row import BANDWIDTH, Curve, Dropped, Metric, Row, Server, identity
from xpsim.measurements.table import Record, read_table
from xpsim.workloads.operations import OPS
from xpsim.workloads.software import loop_cost

FAR_OVER_NEAR = Metric("far_over_near", "ratio", BANDWIDTH.extract)

_MIXES = {
    "R": ("load",),
    "R:W (4:1)": ("load", "load", "load", "store"),
    "R:W (3:1)": ("load", "load", "store"),
    "R:W (2:1)": ("load", "store"),
    "R:W (1:1)": ("store",),
    "W": ("ntstore",),
}
"""Streams that give these ratios at the controller, where a plain store is a read and a write."""


@dataclass(frozen=True)
class Streams:
    """Each thread advances through a region for each operation, a line at a time."""

    threads: int
    ops: tuple[str, ...]
    socket: int

    def workload(self, machine: Machine) -> Workload:
        """The workload, with the software costs of that machine's CPU."""
        region = private("sequential", socket=self.socket)
        steps = tuple(
            Step(
                size=LINE,
                range=replace(region, base=index * self.threads * region.spacing),
                **OPS[op],
                **loop_cost(machine, "strided"),
            )
            for index, op in enumerate(self.ops)
        )
        return Workload((Threads(self.threads, (Operation(steps),)),))


def read_mixes(path: Path, dropped: Dropped) -> Iterator[Row]:
    """FAST'20 figure 17: mixes of reads and writes by 1 and 4 threads."""
    columns = {threads: (f"optane-{threads}", f"optane-remote-{threads}") for threads in (1, 4)}
    for record in read_table(path, ("", *columns[1], *columns[4])):
        mix = record.choice("", {name: name for name in _MIXES})
        for threads, (near, far) in columns.items():
            yield Row(
                id=identity("figure 17", mix, threads),
                source=path.name.lower(),
                server=fast20(),
                benchmark=Streams(threads, _MIXES[mix], socket=1),
                reference=Streams(threads, _MIXES[mix], socket=0),
                family="Remote Mix",
                metric=FAR_OVER_NEAR,
                measured=record.number(far) / record.number(near),
                threads=threads,
                size=LINE,
                op=_MIXES[mix][-1],
                pattern="sequential",
                far=True,
                variant=mix,
                curve=Curve("", mix, "threads", threads),
            )


_SHEET = "I4"
_MOST_ROWS, _MOST_COLUMNS, _MOST_BYTES = 1000, 100, 16 * MIB
_MEMORIES: dict[str, Memory] = {"pmem": "pmem", "dram": "dram"}
_FIO_CALL_NS = 160
"""What fio spends on a block: the local DRAM control takes 195 ns for each block of 64 B."""

_Cells = Sequence[Sequence[Any]]


def read_pmidiobench(path: Path, dropped: Dropped) -> Iterator[Row]:
    """PMIdioBench's sheet I4: fio's stores and flushes, to near and to far memory."""
    cells = _read_sheet(path)
    for name, memory in _MEMORIES.items():
        near, far = (
            dict(_bandwidths(path, cells, f"{name} store + clwb {place} numa b/w (in"))
            for place in ("local", "remote")
        )
        if near.keys() != far.keys():
            raise InputError(f"{path}: {_SHEET}: the local and remote tables have different points")
        dropped["PMIdioBench: random jobs, which were half sequential"] += sum(
            pattern != "seqw" for pattern, _, _ in far
        )
        for (pattern, threads, size), value in far.items():
            if pattern == "seqw":
                yield _fio_row(path, memory, threads, size, value / near[pattern, threads, size])


def _fio_row(path: Path, memory: Memory, threads: int, size: int, ratio: float) -> Row:
    def loop(socket: int) -> Loop:
        files = Range(GIB, "sequential", memory, socket, spacing=GIB)
        return Loop(threads, Step("store", size, files, flush="clwb", delay_ns=_FIO_CALL_NS))

    return Row(
        id=identity("pmidiobench", memory, threads, size),
        source=path.name.lower(),
        server=Server("apache-128"),
        benchmark=loop(1),
        reference=loop(0),
        family="Remote Store+Flush",
        metric=FAR_OVER_NEAR,
        measured=ratio,
        threads=threads,
        size=size,
        op="clwb",
        pattern="sequential",
        memory=memory,
        far=True,
        curve=Curve("", f"{size} B", "threads", threads),
    )


def _read_sheet(path: Path) -> _Cells:
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > _MOST_BYTES:
                raise InputError(f"{path}: larger than the limit of {_MOST_BYTES >> 20} MiB")
        with path.open("rb") as file, warnings.catch_warnings():
            warnings.simplefilter("ignore")  # About styles and charts.
            sheet = openpyxl.load_workbook(file, read_only=True, data_only=True)[_SHEET]
            rows = sheet.iter_rows(max_row=_MOST_ROWS, max_col=_MOST_COLUMNS, values_only=True)
            return list(rows)
    except InputError:
        raise
    except Exception:  # A damaged workbook fails in the zip, XML or cell reader, each in its way.
        raise InputError(f"{path}: expected an Excel workbook with a sheet {_SHEET}") from None


def _bandwidths(
    path: Path, cells: _Cells, title: str
) -> Iterator[tuple[tuple[str, int, int], float]]:
    """Under a title come two tables: a pattern, a line of headings, sizes, and rows by threads."""
    titles = [
        (row, column)
        for row, line in enumerate(cells)
        for column, cell in enumerate(line)
        if _text(cell).startswith(title)
    ]
    if len(titles) != 1:
        raise InputError(f'{path}: {_SHEET}: expected one title that starts with "{title}"')
    row, column = titles[0]

    def record(number: int) -> Record:
        line = cells[number][column:] if number < len(cells) else ()
        named = {f"column {index}": _text(cell) for index, cell in enumerate(line, column + 1)}
        return Record(named, f"{path}: {_SHEET}, row {number + 1}", decimal_comma=False)

    first, *others = (f"column {column + index}" for index in range(1, 9))
    for pattern in ("seqw", "randw"):
        record(row + 1).choice(first, {pattern: None})
        sizes = {name: record(row + 3).whole(name, LINE, 64 * KIB) for name in others}
        row += 4
        while (line := record(row)).text(first):
            for name, size in sizes.items():
                yield (pattern, line.whole(first, 1, 1024), size), line.number(name)
            row += 1


def _text(cell: object) -> str:
    return "" if cell is None else " ".join(str(cell).lower().split())
