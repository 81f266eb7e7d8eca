"""Replays trace files, and holds the settings that arrays of accesses share with them."""

import operator
import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any
from uuid import uuid4

from xpsim import _core
from xpsim.engine.journeys import hand_over, wanted_stretch
from xpsim.engine.machine import DEFAULT_MACHINE, Machine
from xpsim.engine.simulation import as_machine, poll
from xpsim.engine.workload import LINE, Memory
from xpsim.formats.errors import InputError
from xpsim.formats.units import quoted
from xpsim.workloads.micro import MEMORIES, choose
from xpsim.workloads.trace.result import Replay, make_replay, under_every_fit
from xpsim.workloads.trace.source import Source

MAX_NS = 1e14
MAX_THREADS = 1024

TracePath = str | PathLike[str]


@dataclass(frozen=True)
class Placement:
    """Puts `size` bytes of a trace's addresses, from `start`, in one memory of one socket."""

    start: int
    size: int
    memory: Memory = "dram"
    socket: int = 0


def trace_formats() -> dict[str, str]:
    """The shape of a line, by the name of its format."""
    return _core.trace_formats()


def replay(
    trace: TracePath | Sequence[TracePath],
    machine: Machine | str = DEFAULT_MACHINE,
    *,
    format: str | None = None,
    memory: Memory = "pmem",
    far: bool = False,
    placements: Sequence[Placement] = (),
    wrap: bool = False,
    cycle_ns: float | None = None,
    delays: bool = True,
    source_bytes: int | None = None,
    crash_at_ns: float | None = None,
    seed: int = 1,
    ensemble: bool = False,
    progress: Callable[[int, int], None] | None = None,
) -> Replay:
    """Runs a trace to its end: a plain or packed file, "-" for standard input, or one per core.

    See docs/reference/traces.md. `progress` is told the work done, and of how much.
    """
    paths = [trace] if isinstance(trace, str | PathLike) else list(trace)
    if not 1 <= len(paths) <= MAX_THREADS:
        raise InputError(f"{len(paths)} trace files; expected 1 to {MAX_THREADS}")
    if cycle_ns is not None and not 1e-6 <= cycle_ns <= 1e9:
        raise InputError(f"a cycle is {cycle_ns:g} ns; expected 0.001 ps to 1 s")
    if format is not None and format.lower() not in trace_formats():
        names = ", ".join(trace_formats())
        raise InputError(f"unknown trace format {quoted(format)}; expected one of {names}")
    if source_bytes is not None and not LINE <= source_bytes < 2**64:
        raise InputError(f"a source's region is {source_bytes} bytes; expected {LINE} or more")
    machine = as_machine(machine)
    settings = native_settings(memory, placements, seed, crash_at_ns) | {
        "socket": int(far),
        "wrap": bool(wrap),
        "delays": bool(delays),
        "source_bytes": int(source_bytes or 0),
    }
    report = progress or (lambda done, total: None)

    def run(fit: Machine) -> Replay:
        done = _replay(paths, fit, (format or "").lower(), cycle_ns or 0, settings, report)
        return make_replay(done, fit, crash_at_ns, delays)

    if not ensemble:
        return run(machine)
    for source in map(Source, paths):
        if source.pipe:
            raise InputError(
                f"{source.name}: expected a regular file, since --ensemble reads it for each fit"
            )
    return under_every_fit(run, machine)


def _replay(
    paths: Sequence[TracePath],
    machine: Machine,
    format: str,
    cycle_ns: float,
    settings: dict[str, Any],
    report: Callable[[int, int], None],
) -> dict[str, Any]:
    sources = [Source(path) for path in paths]
    size = sum(source.size for source in sources)

    def read(chunks: Iterator[bytes]) -> bytes:
        poll()
        report(sum(source.bytes_read for source in sources), size)
        return next(chunks, b"")

    def simulated(done: int, total: int) -> None:
        poll()
        if total:  # Otherwise the trace is simulated as it is read.
            report(done, total)

    with ExitStack() as stack:
        readers = [partial(read, stack.enter_context(closing(each.chunks()))) for each in sources]
        run = _core.replay_files(
            machine.native,
            [(source.name, reader) for source, reader in zip(sources, readers, strict=True)],
            format,
            cycle_ns,
            os.fsencode(Path(tempfile.gettempdir(), f"xpsim-{uuid4().hex}")),
            settings | {"poll": simulated, "journeys": wanted_stretch()},
        )
    hand_over(run.pop("journeys"))
    return run | {"heads": [source.head for source in sources]}


def native_settings(
    memory: Memory, placements: Sequence[Placement], seed: int, crash_at_ns: float | None
) -> dict[str, Any]:
    """Checks the settings and puts them as the model reads them."""
    if crash_at_ns is not None and not 0 <= crash_at_ns <= MAX_NS:
        raise InputError(f"the crash is at {crash_at_ns:g} ns; expected 0 to {MAX_NS:g} ns")
    return {
        "memory": _memory_number(memory),
        "placements": [_native_placement(placement) for placement in placements],
        "seed": seed % 2**64,
        "crash_at": None if crash_at_ns is None else round(crash_at_ns * 1000),
        "journeys": None,
        # Only the replay of a file changes the rest.
        "socket": 0,
        "wrap": False,
        "delays": True,
        "source_bytes": 0,
        "poll": lambda done, total: poll(),
    }


def _memory_number(memory: Memory) -> int:
    choose("memory", memory, MEMORIES)
    return MEMORIES.index(memory)


def _native_placement(placement: Placement) -> tuple[int, int, int, int]:
    start, size = operator.index(placement.start), operator.index(placement.size)
    if start < 0 or not 0 < size < 2**64 or start + size > 2**64:
        raise InputError(f"{placement}: expected a range of 64-bit addresses that is not empty")
    if placement.socket not in (0, 1):
        raise InputError(f"{placement}: expected socket 0 or 1")
    return start, size, _memory_number(placement.memory), int(placement.socket)
