"""Replays trace files."""

import os
import tempfile
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from functools import partial
from os import PathLike
from pathlib import Path
from uuid import uuid4

from xpsim import _core
from xpsim.engine.machine import DEFAULT_MACHINE, Machine
from xpsim.engine.simulation import as_machine, poll
from xpsim.engine.workload import LINE, Memory
from xpsim.formats.errors import InputError
from xpsim.formats.units import quoted
from xpsim.workloads.trace.result import Replay, make_replay
from xpsim.workloads.trace.settings import MAX_THREADS, Placement, native_settings
from xpsim.workloads.trace.source import Source

TracePath = str | PathLike[str]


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
    progress: Callable[[int, int], None] | None = None,
) -> Replay:
    """Runs a trace to its end: a file, plain or gzip, "-" for standard input, or a file per core.

    docs/traces.md describes the arguments. `progress` is told the work done, and of how much.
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
    with ExitStack() as stack:
        sources = [stack.enter_context(closing(Source(path))) for path in paths]
        size = sum(source.size() for source in sources)
        report = progress or (lambda done, total: None)

        def read(source: Source) -> bytes:
            poll()
            report(sum(each.bytes_read for each in sources), size)
            return source.read()

        def simulated(done: int, total: int) -> None:
            poll()
            if total:  # Otherwise the trace is simulated as it is read.
                report(done, total)

        settings = native_settings(memory, placements, seed, crash_at_ns) | {
            "socket": int(far),
            "wrap": bool(wrap),
            "delays": bool(delays),
            "source_bytes": int(source_bytes or 0),
            "poll": simulated,
        }
        run = _core.replay_files(
            machine.native,
            [(source.name, partial(read, source)) for source in sources],
            (format or "").lower(),
            cycle_ns or 0,
            os.fsencode(Path(tempfile.gettempdir(), f"xpsim-{uuid4().hex}")),
            settings,
        )
    return make_replay(run, machine, crash_at_ns, delays)
