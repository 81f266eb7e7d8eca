"""What files and arrays have in common: where their addresses are, and when power fails."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from xpsim.engine.simulation import poll
from xpsim.engine.workload import Memory
from xpsim.formats.errors import InputError
from xpsim.workloads.micro import MEMORIES, choose

MAX_NS = 1e14
MAX_THREADS = 1024


@dataclass(frozen=True)
class Placement:
    """Puts `size` bytes of a trace's addresses, from `start`, in one memory of one socket."""

    start: int
    size: int
    memory: Memory = "dram"
    socket: int = 0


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
