"""Measurements of Optane on the other socket. Too little is known of how they were taken to trust
their values, so each row is the ratio of a far bandwidth to the near one."""

from collections.abc import Iterator
from pathlib import Path
from typing import get_args

from xpsim.engine.workload import GIB, KIB, LINE, Memory, Range, Step
from xpsim.formats.errors import InputError
from xpsim.measurements.loops import fast20, row_of
from xpsim.measurements.row import BANDWIDTH, Curve, Dropped, Metric, Row, Server, by_lot, identity
from xpsim.measurements.sheet import Cells, read_sheet
from xpsim.measurements.table import Record, read_table
from xpsim.workloads.lattester import Lattester, Loop, Mix

FAR_OVER_NEAR = Metric("far_over_near", "ratio", BANDWIDTH.extract)

_MIXES: dict[str, Mix] = {mix: mix for mix in get_args(Mix)}


def read_mixes(path: Path, dropped: Dropped) -> Iterator[Row]:
    """FAST'20 figure 17: mixes of reads and writes by 1 and 4 threads.

    One near thread reads half again as fast as in any other figure, so the prefetchers were on.
    """
    columns = {threads: (f"optane-{threads}", f"optane-remote-{threads}") for threads in (1, 4)}
    for record in read_table(path, ("", *columns[1], *columns[4])):
        mix = _MIXES[record.word("", _MIXES)]
        for threads, (near, far) in columns.items():
            yield row_of(
                Lattester(task="Mix", mix=mix, threads=threads, far=True).loop(),
                id=identity("figure 17", mix, threads),
                server=fast20()._replace(prefetcher=True),
                reference=Lattester(task="Mix", mix=mix, threads=threads).loop(),
                family="Remote Mix",
                metric=FAR_OVER_NEAR,
                measured=record.number(far) / record.number(near),
                held_out=by_lot("figure 17", mix, threads),
                variant=mix,
                curve=Curve("", mix, "threads", threads),
            )


_SHEET = "I4"
_MEMORIES: tuple[Memory, ...] = ("pmem", "dram")
_FIO_CALL_NS = 160
"""What fio spends on a block: the local DRAM control takes 195 ns for each block of 64 B."""


def read_pmidiobench(path: Path, dropped: Dropped) -> Iterator[Row]:
    """PMIdioBench's sheet I4: fio's stores and flushes, to near and to far memory."""
    cells = read_sheet(path, _SHEET)
    for memory in _MEMORIES:
        near, far = (
            _bandwidths(path, cells, f"{memory} store + clwb {place} numa b/w (in")
            for place in ("local", "remote")
        )
        if near.keys() != far.keys():
            raise InputError(f"{path}: {_SHEET}: the local and remote tables have different points")
        kept = [(threads, size) for pattern, threads, size in far if pattern == "seqw"]
        dropped["PMIdioBench: random jobs, which were half sequential"] += len(far) - len(kept)
        for threads, size in kept:
            yield row_of(
                _fio(threads, size, memory, socket=1),
                id=identity("pmidiobench", memory, threads, size),
                server=Server("apache-128"),
                reference=_fio(threads, size, memory, socket=0),
                family="Remote Store+Flush",
                metric=FAR_OVER_NEAR,
                measured=far["seqw", threads, size] / near["seqw", threads, size],
                held_out=by_lot("pmidiobench", memory, threads, size),
                curve=Curve("", f"{size} B", "threads", threads),
            )


def _fio(threads: int, size: int, memory: Memory, socket: int) -> Loop:
    files = Range(GIB, "sequential", memory, socket, spacing=GIB)
    return Loop(threads, (Step("store", size, files, flush="clwb", delay_ns=_FIO_CALL_NS),))


def _bandwidths(path: Path, cells: Cells, title: str) -> dict[tuple[str, int, int], float]:
    """Under a title come two tables: a pattern, a line of headings, sizes, and rows by threads."""
    titles = [
        (row, column)
        for row, line in enumerate(cells)
        for column, cell in enumerate(line)
        if cell.startswith(title)
    ]
    if len(titles) != 1:
        raise InputError(f'{path}: {_SHEET}: expected one title that starts with "{title}"')
    row, column = titles[0]

    def record(number: int) -> Record:
        line = cells[number][column:] if number < len(cells) else []
        named = {f"column {index}": cell for index, cell in enumerate(line, column + 1)}
        return Record(named, f"{path}: {_SHEET}, row {number + 1}")

    first, *others = (f"column {column + index}" for index in range(1, 9))
    found = {}
    for pattern in ("seqw", "randw"):
        record(row + 1).word(first, [pattern])
        sizes = {name: record(row + 3).whole(name, LINE, 64 * KIB) for name in others}
        row += 4
        while (line := record(row)).text(first):
            threads = line.whole(first, 1, 1024)
            for name, size in sizes.items():
                found[pattern, threads, size] = line.number(name)
            row += 1
    return found
