"""The research log in Garson-hu/CXL: one to four Micron CZ120 cards in an AMD EPYC 9745."""

import statistics
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from xpsim.engine.machine import Machine
from xpsim.engine.result import Result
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
from xpsim.formats.units import counted
from xpsim.measurements.loops import ITERATION
from xpsim.measurements.row import BANDWIDTH, Curve, Dropped, Row, Server, identity
from xpsim.measurements.table import Record, read_table
from xpsim.workloads.operations import loop_cost

HELD_OUT_THREADS = (8, 64)
IDLE_NS = 279
"""The log's pointer chase on a pair of cards, with nothing beside it."""

_GB_PER_GIB = GIB / 1e9
_BLOCK = 256
"""A pair of cards is interleaved in blocks of this size."""
_PRIVATE = 512 * MIB
_MODES = {"read": "r", "write": "w", "mix31": "rw", "mix11": "rw", "mix13": "rw"}
"""Which processes each has."""
_PACKED = Server("cxl-dram", settings=(("cxl.devices", "2"), ("cluster.packed", "true")))
"""membench pins its threads to neighbouring cores, and its node 1 is a pair."""


@dataclass(frozen=True)
class Scans:
    """Groups of threads that each walk a part of their own: any chase, readers, then writers."""

    readers: int = 0
    writers: int = 0
    chases: bool = False
    memory: Memory = "cxl"
    one_card: bool = False
    """Whether they touch only every other block of a pair."""

    def workload(self, machine: Machine) -> Workload:
        """The workload, with the software costs of that machine's CPU."""
        size, stride = (_BLOCK, 2 * _BLOCK) if self.one_card else (4 * KIB, 0)
        scan = Range(_PRIVATE, memory=self.memory, base=_PRIVATE, spacing=_PRIVATE, stride=stride)
        read = Step("load", size, scan, **loop_cost(machine, "strided"))
        behind = replace(scan, base=(1 + self.readers) * _PRIVATE)
        write = replace(read, op="ntstore", range=behind, fence="sfence", fence_every=2 * MIB)
        chase = Step("load", LINE, Range(_PRIVATE, "shuffled", self.memory), dependent=True)
        groups = ((int(self.chases), chase), (self.readers, read), (self.writers, write))
        return Workload(tuple(Threads(n, (Operation((step,)),)) for n, step in groups if n))


def _group_bandwidth(group: int, result: Result, _: Machine) -> float:
    return result.groups[group].bandwidth_gb_s


_OF_PROCESS = {
    kind: BANDWIDTH._replace(extract=partial(_group_bandwidth, group))
    for kind, group in (("r", 0), ("w", -1))
}


def read_cards(path: Path, dropped: Dropped) -> Iterator[Row]:
    """For each run, the readers' and the writers' bandwidth on all pairs, as a mean of repeats."""
    runs: dict[tuple[int, str, int], dict[str, list[Record]]] = defaultdict(dict)
    columns = ("rep", "devices", "mode", "t", "proc", "threads", "bw_gib_s")
    for record in read_table(path, columns):
        cards = int(record.word("devices", ("1", "2", "4")))
        run = runs[cards, record.word("mode", _MODES), record.whole("t", 1, 128)]
        run.setdefault(record.word("proc", ("r0", "r1", "w0", "w1")), []).append(record)
    for (cards, mode, nominal), processes in runs.items():
        names = [f"{kind}{pair}" for kind in _MODES[mode] for pair in range(1 + cards // 4)]
        if sorted(processes) != names:
            place = next(iter(processes.values()))[0].place
            raise InputError(f"{place}: expected lines of {' and '.join(names)} for this run")
        threads, gib_s = dict.fromkeys("rw", 0), dict.fromkeys("rw", 0.0)
        for name, repeats in processes.items():
            threads[name[0]] += repeats[0].whole("threads", 1, 64)
            gib_s[name[0]] += statistics.fmean(each.number("bw_gib_s") for each in repeats)
        for kind in _MODES[mode]:
            curve = Curve(mode, counted(cards, "card"), "threads", nominal)
            yield Row(
                id=identity("CZ120 Cards", kind, *curve),
                server=Server("cxl-dram", settings=(("cxl.devices", str(max(cards, 2))),)),
                benchmark=Scans(threads["r"], threads["w"], one_card=cards == 1),
                family=f"CZ120 {'Readers' if kind == 'r' else 'Writers'}",
                metric=_OF_PROCESS[kind],
                measured=gib_s[kind] * _GB_PER_GIB,
                held_out=nominal in HELD_OUT_THREADS,
                alone=len(_MODES[mode]) == 1,
                threads=threads[kind],
                size=_BLOCK if cards == 1 else 4 * KIB,
                op="load" if kind == "r" else "ntstore",
                pattern="strided" if cards == 1 else "sequential",
                memory="cxl",
                variant=f"{mode}, {curve.words()}",
                curve=curve,
            )


def read_scans(path: Path, dropped: Dropped) -> Iterator[Row]:
    """membench's `stream-read`."""
    for record in _membench(path):
        record.word("mode", ["stream-read"])
        yield _scan_row(record, "CZ120 Scan", chases=False)


def read_loaded_latency(path: Path, dropped: Dropped) -> Iterator[Row]:
    """membench's `loaded-latency`: the bandwidth, and the chase's latency. The idle one too."""
    for record in _membench(path, "victim_latency_ns"):
        record.word("mode", ["loaded-latency"])
        row = _scan_row(record, "CZ120 Loaded", chases=True)
        ns = record.number("victim_latency_ns")
        yield row
        yield replace(
            row, id=identity(row.id), metric=ITERATION, measured=ns, size=LINE, pattern="chase"
        )
    yield Row(
        id=identity("CZ120 Idle"),
        server=_PACKED,
        benchmark=Scans(chases=True),
        family="CZ120 Idle",
        metric=ITERATION,
        measured=IDLE_NS,
        threads=1,
        size=LINE,
        op="load",
        pattern="chase",
        memory="cxl",
        curve=Curve("", "cxl", "threads", 1),
    )


def _membench(path: Path, *more: str) -> Iterator[Record]:
    return read_table(path, ("node", "mode", "threads", "total_bandwidth_gib_s", *more))


def _scan_row(record: Record, family: str, chases: bool) -> Row:
    memory: Memory = "cxl" if record.whole("node", 0, 1) else "dram"
    threads = record.whole("threads", 1 + chases, 256)
    return Row(
        id=identity(family, memory, threads),
        server=_PACKED,
        benchmark=Scans(threads - chases, chases=chases, memory=memory),
        family=family,
        metric=BANDWIDTH,
        measured=record.number("total_bandwidth_gib_s") * _GB_PER_GIB,
        held_out=threads in HELD_OUT_THREADS,
        alone=not chases,
        threads=threads,
        size=4 * KIB,
        op="load",
        pattern="sequential",
        memory=memory,
        curve=Curve("", memory, "threads", threads),
    )
