"""Runs a program under the tracer, and hands the model what that reports."""

import fcntl
import os
import resource
import shutil
import signal
import tempfile
import time
import warnings
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from threading import Event
from typing import Any, NamedTuple
from uuid import uuid4

from xpsim import _core
from xpsim.engine.signals import on_stop
from xpsim.engine.simulation import poll
from xpsim.formats.errors import InputError
from xpsim.formats.units import quoted
from xpsim.workloads.programs import valgrind
from xpsim.workloads.programs.areas import Area, check_move, choose_areas
from xpsim.workloads.programs.process import Program, ending

Command = Sequence[str | PathLike[str]]

MAX_COUNT = 10**18
MAX_LOG_LINES = 10
_PIPE_BYTES = 1 << 20
_MOST_STACK_BYTES = 1 << 30
_NAP_SECONDS = 0.001

_OPTIONS = (
    f"--tool={valgrind.TOOL} --command-line-only=yes --quiet --vgdb=no --trace-children=yes "
    "--fair-sched=yes --sigill-diagnostics=no --read-inline-info=yes --fullpath-after= "
    "--run-libc-freeres=no --run-cxx-freeres=no --max-threads=1100"
)
_ENVIRONMENT = {
    "PMEM_IS_PMEM_FORCE": "1",
    "PMEM2_FORCE_GRANULARITY": "CACHE_LINE",
    # libpmem puts fences into its copies only on CPUs without AVX-512, such as Valgrind's.
    "PMEM_WC_WORKAROUND": "0",
}


@dataclass(frozen=True)
class Part:
    """Which part of a run counts. What comes before it is a warm-up, unless `cold`."""

    function: str | None = None
    """From the first call of this function to its last return. `*` matches any text."""
    skip: int = 0
    """Instructions to pass over, from the start of the program or of that call."""
    length: int | None = None
    """The most instructions."""
    cold: bool = False

    def __post_init__(self) -> None:
        if self.function is not None and not self.function.strip():
            raise InputError("the function's name is empty")
        if not 0 <= self.skip <= MAX_COUNT:
            raise InputError(f"skip is {self.skip}; expected 0 to 10^18 instructions")
        if self.length is not None and not 1 <= self.length <= MAX_COUNT:
            raise InputError(f"length is {self.length}; expected 1 to 10^18 instructions")


class Site(NamedTuple):
    """A place in the code. A field that the binary does not tell is empty."""

    function: str = ""
    line: str = ""
    binary: str = ""

    @property
    def name(self) -> str:
        """Its function without a symbol's version, or else its binary."""
        return self.function.partition("@")[0] or f"({Path(self.binary).name or 'unknown'})"


@dataclass(frozen=True)
class Traced:
    """A run of a program, which the model keeps for as long as this lasts."""

    native: _core.Recording
    status: int
    instructions: int
    threads: int
    totals: dict[str, int]
    areas: tuple[Area, ...]
    files: tuple[str, ...]
    """All that it mapped, in the order of their addresses."""


def trace_program(
    command: Command,
    part: Part,
    move: Sequence[str],
    seats: int,
    environment: Mapping[str, str],
) -> Traced:
    """Runs it to its end. No more than `seats` of its threads may be alive at once."""
    if isinstance(command, str) or not command:
        raise InputError("expected a program and its arguments, as a list")
    check_move(move)
    words = [os.fspath(word) for word in command]
    if not shutil.which(words[0]):
        raise InputError(f"{words[0]}: cannot run it: there is no such executable file")
    variables = {**_ENVIRONMENT, **environment, **os.environ}
    variables["VALGRIND_LIB"] = str(valgrind.tool_folder())
    spool = os.fsencode(Path(tempfile.gettempdir(), f"xpsim-{uuid4().hex}"))
    native = _core.Recording(
        part.function is not None, part.skip, part.length or MAX_COUNT, not part.cold, seats, spool
    )
    with tempfile.TemporaryDirectory(prefix="xpsim-") as name:
        pipe = Path(name, "events")
        options = [*_OPTIONS.split(), f"--pipe={pipe}", f"--log-file={name.replace('%', '%%')}/%p"]
        options += [f"--main-stacksize={_stack_bytes()}"]
        options += [f"--function={part.function}"] * (part.function is not None)
        status = _run([str(valgrind.launcher()), *options, "--", *words], variables, pipe, native)
        logs = [log.read_text(errors="replace") for log in Path(name).glob("[0-9]*")]
    found = native.finish(poll)
    _check(words[0], status, found, native, part, "".join(logs))
    areas = choose_areas(found["areas"], move)
    counts = found["instructions"], found["threads"], found["totals"]
    return Traced(native, status, *counts, areas, tuple(map(os.fsdecode, found["files"])))


def sites_of(native: _core.Recording, number: int) -> tuple[Site, Site | None]:
    """A site, and the program's own that called it if it is in a library of the system."""
    site, caller = (
        Site(*text.decode(errors="replace").split("\0")[:3]) if text else None
        for text in native.site(number)
    )
    return site or Site(), caller


def _stack_bytes() -> int:
    """Valgrind on its own follows `ulimit -s` only up to 16 MiB."""
    limit, _ = resource.getrlimit(resource.RLIMIT_STACK)
    return _MOST_STACK_BYTES if limit == resource.RLIM_INFINITY else min(limit, _MOST_STACK_BYTES)


def _run(command: list[str], variables: dict[str, str], pipe: Path, into: _core.Recording) -> int:
    """Returns once the program and all its children have ended."""
    os.mkfifo(pipe)
    reading = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    with suppress(OSError):  # A smaller pipe is only slower.
        fcntl.fcntl(reading, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
    program, ended, abandoned = Program(), Event(), Event()
    with ThreadPoolExecutor(1) as pool, on_stop(program.stop):
        drained = pool.submit(_drain, reading, into, ended, abandoned)
        try:
            status = program.run(command, variables)
            ended.set()
            drained.result()
        finally:
            abandoned.set()
    return status


def _drain(pipe: int, into: _core.Recording, ended: Event, abandoned: Event) -> None:
    """Closing the pipe, as an error here does, ends every process that still writes to it."""
    with os.fdopen(pipe, "rb", buffering=0) as file:
        while not abandoned.is_set():
            last = ended.is_set()
            chunk = file.read(_PIPE_BYTES)  # None if it is empty, and b"" if nobody has it open.
            if chunk == b"" and last:
                return
            into.feed(chunk or b"")
            if len(chunk or b"") < _PIPE_BYTES // 8:
                time.sleep(_NAP_SECONDS)  # To be woken for each packet would take longer.


def _check(
    program: str, status: int, found: dict[str, Any], native: _core.Recording, part: Part, log: str
) -> None:
    if found["undecodable"]:
        site, _ = sites_of(native, found["undecodable"])
        problem = (
            f"{program}: Valgrind cannot run an instruction in {site.name}"
            f"{f' at {site.line}' if site.line else ''}. It knows no AVX-512, so compile without "
            "-march=native, or with -mno-avx512f"
        )
        if status == -signal.SIGILL:
            raise InputError(problem)
        warnings.warn(problem, stacklevel=2)  # A child died of it, or the program caught it.
    ended = f", and {ending(status)}" if status else ""
    if not found["called"]:
        raise InputError(
            f"{program} never called {quoted(part.function)}{ended}; expected a function that "
            "has a symbol and is not inlined, with its class and namespaces or * for them"
        )
    if not found["begun"]:
        raise InputError(
            f"{program} ran only {found['counted']:,} instructions{ended}; expected more than "
            f"the {part.skip:,} to skip"
        )
    log = log.partition("If you believe")[0]  # The rest advises an option of Valgrind's own.
    # Valgrind starts its lines with the number of the process, as in "==123== ".
    said = [line.partition(" ")[2] for line in log.splitlines()[:MAX_LOG_LINES]]
    if not found["instructions"]:
        cause = [f"{program}: nothing of it was traced{ended}", *filter(str.strip, said)]
        raise InputError("\n".join(cause))
    if status:
        message = [f"the program {ending(status)}", *filter(str.strip, said)]
        warnings.warn("\n".join(message), stacklevel=2)
