"""Turns what searches read into arrays of accesses, and simulates them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from xpsim.engine.machine import Machine
from xpsim.engine.result import Counters
from xpsim.engine.workload import GIB, LINE, MIB, Memory
from xpsim.workloads.elf.caching import NaiveCache
from xpsim.workloads.elf.index import WORD, Read
from xpsim.workloads.trace.arrays import Accesses, Op, replay_arrays
from xpsim.workloads.trace.files import Placement
from xpsim.workloads.trace.result import Replay

# The address space: the index, then the cache's copies, hash table, recency list and past misses.
_COPIES, _TABLE, _RECENCY, _MISSED, _END = (n * 16 * GIB for n in range(1, 6))
_SLOT = 32
_SUBTREE = 256 * MIB + 65 * LINE
"""From one subtree to the next in each of those: not a power of two, or all would share sets."""

# Assumed costs of the search's own code, which can run only once its data has arrived.
_NS_PER_WORD = 0.3
"""Two cycles for each (value, pointer) pair."""
_NS_PER_READ = 7
"""A mispredicted branch at the end of the scan, and a call."""
_NS_PER_PROBE = 5
"""A hash and a comparison."""

_LOAD, _STORE, _CLOCK = int(Op.DEPENDENT_LOAD), int(Op.STORE), int(Op.CLOCK)

_Access = tuple[int, int, int, float]
"""The address, the size, the operation, and the time that its data then keeps the thread busy."""
_TICK: _Access = (0, 1, _CLOCK, 0)


@dataclass(frozen=True)
class Timing:
    """The mean over the timed queries."""

    query_ns: float
    dram_share: float
    """The share of reads from nodes that a copy in DRAM served."""
    counters: Counters
    replay: Replay = field(repr=False)
    """Of all queries, also those that only warmed the caches."""
    relative_error: float = 0
    """The standard error of `query_ns` over other draws of queries, as a share of it."""


def time_queries(
    queries: Sequence[Sequence[Read]],
    machine: Machine,
    *,
    memory: Memory = "pmem",
    cache: NaiveCache | None = None,
    subtrees: int = 1,
    seed: int = 1,
) -> Timing:
    """Runs the queries on one thread. The first half only warms the CPU's caches.

    With several `subtrees`, the index stands for each part of one that many times larger, and each
    query goes to one part at random.
    """
    thread = Stream(queries, machine, cache, untimed=len(queries) // 2)
    parts = np.random.default_rng(seed % 2**64).integers(subtrees, size=len(queries))
    replay = run([thread.among(parts)], machine, memory, seed)
    mean, error = mean_and_error(np.diff(replay.clocks_ns[0]))
    return Timing(mean, thread.dram_share, replay.counters, replay, error)


class Stream:
    """The accesses of queries, with a clock before and after all but the `untimed` first."""

    def __init__(
        self,
        queries: Sequence[Sequence[Read]],
        machine: Machine,
        cache: NaiveCache | None,
        untimed: int,
    ) -> None:
        pieces = [list(_accesses(query, cache)) for query in queries]
        pieces[untimed].insert(0, _TICK)
        for piece in pieces[untimed:]:
            piece.append(_TICK)
        self._lengths = [len(piece) for piece in pieces]
        self._accesses = _arrays(pieces, machine)
        address, op = np.asarray(self._accesses.address), self._accesses.op
        self.dram_share = float(np.mean(address[(op == _LOAD) & (address < _TABLE)] >= _COPIES))

    def among(self, parts: NDArray[np.int64]) -> Accesses:
        """Each query goes to the subtree of that number."""
        moved = np.asarray(self._accesses.address) + np.repeat(parts * _SUBTREE, self._lengths)
        return replace(self._accesses, address=moved)


def run(threads: Sequence[Accesses], machine: Machine, memory: Memory, seed: int) -> Replay:
    """With the index in that memory, and its cache in DRAM."""
    cache = Placement(_COPIES, _END - _COPIES, "dram")
    return replay_arrays(threads, machine, memory=memory, placements=[cache], seed=seed)


def mean_and_error(times: NDArray[np.float64]) -> tuple[float, float]:
    """The mean, and its standard error as a share of it."""
    mean = float(times.mean())
    # One query says nothing of the others, which may be off by as much as it takes.
    return mean, float(times.std(ddof=1) / len(times) ** 0.5 / mean) if len(times) > 1 else 1.0


def _arrays(pieces: Sequence[Sequence[_Access]], machine: Machine) -> Accesses:
    address, size, op, busy = (
        np.fromiter(map(itemgetter(at), chain.from_iterable(pieces)), kind)
        for at, kind in enumerate((np.int64, np.int64, np.uint8, np.float64))
    )
    # Instructions before a dependent load wait for the earlier data; a delay would overlap it.
    instructions = np.zeros(len(busy))
    rate = machine["cpu.instruction_rate"] * machine["cpu.turbo_clock"] / 4
    instructions[op != _CLOCK] = np.roll(busy[op != _CLOCK], 1) * rate
    return Accesses(address, op, size, instructions=instructions)


def warm(cache: NaiveCache, queries: Iterable[Sequence[Read]]) -> None:
    """Lets a cache see queries that are not simulated."""
    for query in queries:
        for read in query:
            if _probes(read, cache):
                cache.visit(read.node)


def _probes(read: Read, cache: NaiveCache) -> bool:
    return 0 <= read.level < cache.levels and (read.skip == 0 or read.level == 0)


def _accesses(query: Sequence[Read], cache: NaiveCache | None) -> Iterator[_Access]:
    for read in query:
        start = read.node * WORD
        if cache:
            if _probes(read, cache):
                yield from _look_up(read.node, cache)
            if read.node in cache.copies:
                start = _COPIES + cache.copies[read.node] * WORD
        busy = _NS_PER_READ + read.words * _NS_PER_WORD
        yield start + read.skip * WORD, read.words * WORD, _LOAD, busy


def _look_up(node: int, cache: NaiveCache) -> Iterator[_Access]:
    scattered = node * 0x9E3779B97F4A7C15 >> 32
    slot = _TABLE + scattered % (2 * cache.capacity) * _SLOT  # The table is half full.
    yield slot, _SLOT, _LOAD, _NS_PER_PROBE
    if cache.remembers and node not in cache.copies:
        yield slot - _TABLE + _MISSED, _SLOT, _LOAD, _NS_PER_PROBE
        yield slot - _TABLE + _MISSED, _SLOT, _STORE, 0
    if cache.visit(node):
        size = cache.elf.lists[node][1] * WORD
        yield node * WORD, size, _LOAD, 0
        yield _COPIES + cache.copies[node] * WORD, size, _STORE, 0
        yield slot, _SLOT, _STORE, 0
    if cache.reorders:
        entry = _RECENCY + scattered % cache.capacity * _SLOT
        yield entry, _SLOT, _LOAD, 0
        yield entry, _SLOT, _STORE, 0
