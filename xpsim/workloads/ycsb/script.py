"""Collects the accesses of all calls, one step of a store's algorithm at a time."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from xpsim.engine.simulation import poll
from xpsim.engine.workload import LINE, MIB, Memory
from xpsim.workloads.trace.arrays import Accesses, Op
from xpsim.workloads.trace.files import Placement
from xpsim.workloads.ycsb.client import Calls
from xpsim.workloads.ycsb.distributions import Integers

_PAGE = 2 * MIB
_STREAM = 64 * MIB
"""What one thread's log, or a file that it merges, holds before it wraps around."""


def round_up(size: Any, unit: int) -> Any:
    """To a multiple of the unit."""
    return -(-size // unit) * unit


class Script:
    """`who` always lists calls by their index. A call makes its accesses in the order of steps."""

    def __init__(self, calls: Calls, random: Generator, socket: int = 0) -> None:
        self.calls, self.random, self._socket = calls, random, socket
        self.placements: list[Placement] = []
        self.used: Counter[Memory] = Counter()
        """The bytes that the store takes in each memory."""
        self._steps: list[Sequence[Any]] = []

    def allocate(self, size: int, memory: Memory) -> int:
        """The address of a new region."""
        start, size = self.used.total(), round_up(size, _PAGE)
        self.placements.append(Placement(start, size, memory, self._socket))
        self.used[memory] += size
        return start

    def add(
        self,
        who: Integers,
        op: Op,
        address: ArrayLike = 0,
        size: ArrayLike = LINE,
        *,
        instructions: ArrayLike = 0,
        delay_ns: ArrayLike = 0,
    ) -> None:
        """One access for each entry of `who`."""
        poll()
        self._steps.append(np.broadcast_arrays(who, address, int(op), size, delay_ns, instructions))

    def persist(self, who: Integers, address: ArrayLike, size: ArrayLike, memory: Memory) -> None:
        """Stores in place. Outside DRAM and tiered memory, a flush and a fence follow."""
        self.add(who, Op.STORE, address, size)
        if memory not in ("dram", "tiered"):
            self.add(who, Op.CLWB, address, size)
            self.add(who, Op.SFENCE)

    def stream(self, who: Integers, size: ArrayLike, memory: Memory) -> Integers:
        """Addresses at which each thread goes on through a new region of its own."""
        threads, thread = int(self.calls.thread.max()) + 1, self.calls.thread[who]
        size = np.broadcast_to(size, who.shape)
        spacing = _STREAM + round_up(int(size.max(initial=0)), _PAGE)
        # Real threads have drifted apart, and so are not all on the same DIMM.
        starts = self.random.integers(_STREAM // LINE, size=threads) * LINE
        offset = np.empty(len(who), np.int64)
        for number, start in enumerate(starts):
            poll()
            own = size[thread == number]
            offset[thread == number] = (start + np.cumsum(own) - own) % _STREAM
        return np.asarray(self.allocate(threads * spacing, memory) + thread * spacing + offset)

    def append(self, who: Integers, size: ArrayLike, memory: Memory, delay_ns: float = 0) -> None:
        """Writes whole lines to the end of each thread's own log, and waits until they are safe."""
        size = round_up(size, LINE)
        self.add(who, Op.NTSTORE, self.stream(who, size, memory), size, delay_ns=delay_ns)
        self.add(who, Op.SFENCE)

    def threads(self) -> list[Accesses]:
        """Each thread's accesses in program order."""
        who, *columns = self._columns()
        thread = self.calls.thread[who]
        order = np.argsort(thread * len(self.calls.thread) + who, kind="stable")
        ends = np.cumsum(np.bincount(thread))[:-1]
        pieces = []
        for column in columns:
            poll()
            pieces.append(np.split(column[order], ends))
        return [Accesses(*own) for own in zip(*pieces, strict=True)]

    def lines(self) -> tuple[int, int]:
        """How many lines the steps touch, and about how many different ones they leave cached."""
        _, address, op, size, *_ = self._columns()
        lines = (address % LINE + size - 1) // LINE + 1
        cached = op <= Op.STORE
        _, firsts = np.unique(address[cached] // LINE, return_index=True)
        return int(lines.sum()), int(lines[cached][firsts].sum())

    def _columns(self) -> Iterator[Any]:
        for parts in zip(*self._steps, strict=True):
            poll()
            yield np.concatenate(parts)
