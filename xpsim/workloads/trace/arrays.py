"""Replays numpy arrays of accesses, one set for each thread, without copying them."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from xpsim import _core
from xpsim.engine.journeys import hand_over, wanted_stretch
from xpsim.engine.machine import DEFAULT_MACHINE, Machine
from xpsim.engine.simulation import as_machine
from xpsim.engine.workload import LINE, Memory
from xpsim.formats.errors import InputError
from xpsim.workloads.trace.files import MAX_THREADS, Placement, native_settings
from xpsim.workloads.trace.result import Replay, make_replay, under_every_fit

_FRACTIONAL = ("delay_ns", "instructions")


class Op(IntEnum):
    """What an access does. docs/reference/traces.md says which use their address and size."""

    LOAD = 0
    DEPENDENT_LOAD = 1
    """A load whose address needs all the data of the load before it."""
    STORE = 2
    NTSTORE = 3
    CLWB = 4
    CLFLUSHOPT = 5
    SFENCE = 6
    MFENCE = 7
    CLOCK = 8
    """Notes the time in Replay.clocks_ns, once earlier loads have their data."""
    CLFLUSH = 9
    ATOMIC = 10
    WORK = 11
    START = 12
    """Ends the warm-up: times and counters start once no thread can go on without that."""
    SIGNAL = 13
    WAIT = 14
    """Until the thread `address` has given `size` signals."""
    LOCK = 15
    READ_LOCK = 16
    UNLOCK = 17


@dataclass(frozen=True, eq=False)
class Accesses:
    """One thread's accesses in program order. Each field is an array, or one value for all."""

    address: ArrayLike
    op: ArrayLike = Op.LOAD
    size: ArrayLike = LINE
    delay_ns: ArrayLike = 0
    """Time for which the thread is busy before the access."""
    instructions: ArrayLike = 0
    """Other instructions that come before the access."""
    depends_on: ArrayLike = 0
    """If not 0, the address needs the data of the load that many loads back."""
    socket: int | None = None
    """Where the thread runs. None: on socket 0, unless that is full."""


def replay_arrays(
    threads: Sequence[Accesses],
    machine: Machine | str = DEFAULT_MACHINE,
    *,
    memory: Memory = "pmem",
    placements: Sequence[Placement] = (),
    crash_at_ns: float | None = None,
    seed: int = 1,
    ensemble: bool = False,
) -> Replay:
    """Runs each thread's accesses to their end, from cold caches.

    Addresses that no placement covers are in `memory`. Other Python threads run meanwhile, and
    must leave the arrays as they are. `ensemble` repeats the run on the machine's other fits.
    """
    if not 1 <= len(threads) <= MAX_THREADS:
        raise InputError(f"{len(threads)} threads; expected 1 to {MAX_THREADS}")
    machine = as_machine(machine)
    settings = native_settings(memory, placements, seed, crash_at_ns)
    columns = [_native(thread, f"thread {index}") for index, thread in enumerate(threads)]

    def run(fit: Machine) -> Replay:
        done = _core.replay_arrays(fit.native, columns, settings | {"journeys": wanted_stretch()})
        hand_over(done.pop("journeys"))
        return make_replay(done, fit, crash_at_ns)

    return under_every_fit(run, machine) if ensemble else run(machine)


def _native(accesses: Accesses, place: str) -> dict[str, Any]:
    if isinstance(accesses.socket, np.ndarray) or accesses.socket not in (None, 0, 1):
        raise InputError(f"{place}: socket is {accesses.socket!r}; expected 0, 1 or None")
    socket = None if accesses.socket is None else int(accesses.socket)
    return {**_columns(accesses, place), "socket": socket}


def _columns(accesses: Accesses, place: str) -> dict[str, NDArray[Any]]:
    """Views of equal length."""
    columns = {
        field.name: _column(getattr(accesses, field.name), field.name, place)
        for field in fields(accesses)
        if field.name != "socket"
    }
    lengths = {name: len(column) for name, column in columns.items() if column.ndim}
    if len(set(lengths.values())) > 1:
        found = ", ".join(f"{name} has {length}" for name, length in lengths.items())
        raise InputError(f"{place}: {found}; expected arrays of one length")
    length = max(lengths.values(), default=1)
    return {name: np.broadcast_to(column, length) for name, column in columns.items()}


def _column(values: ArrayLike, name: str, place: str) -> NDArray[Any]:
    column = np.asarray(values)
    if column.ndim > 1:
        raise InputError(f"{place}: {name} has {column.ndim} dimensions; expected 1")
    if not column.size:
        return np.empty(0, np.uint8)
    fractional = name in _FRACTIONAL
    readable = column.dtype.kind in "iu" or (fractional and column.dtype.char in "fd")
    if not readable or not column.dtype.isnative:
        expected = "integers, float32 or float64" if fractional else "integers"
        raise InputError(
            f"{place}: {name} holds {column.dtype}; expected {expected} in native byte order"
        )
    return column
