"""pmem2bench's result files: libpmem2's copy, on servers with series 200 and 300."""

import re
import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import pydantic

from xpsim.engine.machine import Machine
from xpsim.engine.workload import GIB, KIB, LINE, MIB, Order, Range, Workload
from xpsim.formats.errors import InputError
from xpsim.formats.units import format_size
from xpsim.formats.yamlfile import read_json
from xpsim.measurements.row import BANDWIDTH, OWN, Curve, Dropped, Row, Server, identity
from xpsim.workloads.lattester import Loop
from xpsim.workloads.libpmem2 import Copy, copy_step

PATTERN = "[rw]_*t_devdax_*_[123].json"
"""The last number counts the repeats."""
HELD_OUT_THREADS = 8
HELD_OUT_SIZES = (KIB, 16 * KIB)

_FOLDERS = {"2023.07.18-14.27.12": "chris90", "2023.07.18-16.02.41": "crow-256"}
_ANY_FOLDER = re.compile(r"2023\.[\d.]+-[\d.]+")
_STRAYS = {
    ("crow-256", "load", "random", 2 * KIB, 48),
    ("crow-256", "load", "sequential", 4 * KIB, 48),
    ("crow-256", "ntstore", "sequential", KIB, 8),
}
_FAMILIES: dict[Copy, str] = {"load": "Load", "ntstore": "NTStore", "clwb": "Store+Flush"}


class _Parameters(pydantic.BaseModel, frozen=True):
    threads: int = pydantic.Field(alias="nthreads", ge=1, le=1024)
    segments: Literal[1] = pydantic.Field(alias="nsegments")
    block: int = pydantic.Field(alias="blockSize", ge=LINE, le=MIB, multiple_of=LINE)
    total: int = pydantic.Field(alias="totalSize", ge=GIB, le=8192 * GIB)
    padding: int = pydantic.Field(alias="paddingSize", ge=0, le=GIB)
    access: Literal["read", "write"] = pydantic.Field(alias="accessType")
    pattern: Literal["sequential", "random"] = pydantic.Field(alias="accessPattern")
    non_temporal: bool = pydantic.Field(alias="nonTemporal")
    unflushed: bool = pydantic.Field(alias="noflush")


class _Results(pydantic.BaseModel, allow_inf_nan=False):
    success: Literal[True]
    byte_per_sec: pydantic.PositiveFloat


class _File(pydantic.BaseModel):
    params: _Parameters
    results: _Results


@dataclass(frozen=True)
class Copies:
    """Each thread copies every block of its own region once, in order or shuffled."""

    copy: Copy
    threads: int
    block: int
    region: Range

    def workload(self, machine: Machine) -> Workload:
        """The workload, with the software costs of that machine's CPU."""
        step = copy_step(self.copy, self.block, self.region)
        return Loop(self.threads, (step,), "pmem2").workload(machine)


def read_repeats(path: Path, dropped: Dropped) -> Iterator[Row]:
    """The median of a run's repeats. The first of their files gives the row."""
    stem, folder = path.stem[:-1], path.absolute().parent.name
    repeats = [path.with_stem(f"{stem}{repeat}") for repeat in (1, 2, 3)]
    repeats = [file for file in repeats if file.is_file()]
    if path != repeats[0]:
        return
    if folder not in _FOLDERS and _ANY_FOLDER.fullmatch(folder):
        dropped["pmem2bench: folders of earlier revisions of the program"] += 1
        return
    files = [read_json(file, _File, "a result of pmem2bench") for file in repeats]
    run, machine = files[0].params, _FOLDERS.get(folder, OWN)
    for file, repeat in zip(repeats, files, strict=True):
        if repeat.params != run:
            raise InputError(
                f"{file}: expected the same params as in {path.name}, which it repeats"
            )
    copy: Copy = "load" if run.access == "read" else "ntstore" if run.non_temporal else "clwb"
    if rule := _exclusion(machine, copy, run):
        dropped[f"pmem2bench: {rule}"] += 1
        return
    order: Order = "sequential" if run.pattern == "sequential" else "shuffled"
    size = run.total // run.threads
    region = Range(size, order, spacing=size + run.padding)
    yield Row(
        id=identity("pmem2bench", folder, stem.lower()),
        source="pmem2bench",
        server=Server(machine),
        benchmark=Copies(copy, run.threads, run.block, region),
        family=f"pmem2bench {_FAMILIES[copy]}",
        metric=BANDWIDTH,
        measured=statistics.median(file.results.byte_per_sec for file in files) / 1e9,
        held_out=run.threads == HELD_OUT_THREADS or run.block in HELD_OUT_SIZES,
        threads=run.threads,
        size=run.block,
        op=copy,
        pattern=run.pattern,
        variant=run.pattern,
        curve=Curve(run.pattern, format_size(run.block), "threads", run.threads),
    )


def _exclusion(machine: str, copy: Copy, run: _Parameters) -> str | None:
    """The rule that drops a run. None of them looks at a simulation."""
    if copy == "load" and run.non_temporal:
        return "non-temporal reads, which also time fenced writes to DRAM"
    if run.unflushed != (copy == "load"):
        return "writes that do not persist, or reads that do"
    if (machine, copy, run.pattern, run.block, run.threads) in _STRAYS:
        return "over 10% from the same run in the server's other folders"
    return None
