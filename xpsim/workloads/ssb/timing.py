"""Deals a sample's tuples to threads, and simulates them with warm caches."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pydantic
from numpy.typing import NDArray

from xpsim.engine.jobs import Setup
from xpsim.engine.result import GroupResult, Result
from xpsim.engine.simulation import poll
from xpsim.engine.table import grouped
from xpsim.engine.workload import GIB, LINE, Memory
from xpsim.workloads.ssb.index import Numbers
from xpsim.workloads.ssb.sample import Sample
from xpsim.workloads.ssb.tables import ROW
from xpsim.workloads.ssb.threads import Group
from xpsim.workloads.trace.arrays import Accesses, Op, replay_arrays
from xpsim.workloads.trace.files import Placement

# Each socket has an address space of its own: the dimensions, the results, then the facts.
_RESULTS, _FACTS, _SOCKET = 4 * GIB, 8 * GIB, 1 << 44

BLOCKS = 12
"""A thread's tuples are timed in so many parts. In the first and the last, not all threads run."""


class Costs(pydantic.BaseModel, extra="forbid"):
    """The software's own work, as the number of instructions that take as long."""

    tuple: float
    probe: float


class Layout(NamedTuple):
    """What a socket that holds data has."""

    tuples: int
    memory: Memory
    dimensions: Memory
    """The memory of the dimensions, their indexes and the results."""


class _Thread(NamedTuple):
    group: Group
    cached: Numbers
    """The addresses that it loads before the timing starts."""
    accesses: Accesses


def time_sample(
    sample: Sample, groups: list[Group], layout: Layout, costs: Costs, setup: Setup
) -> Result:
    """The result has one group: the slowest threads, as if all were like them."""
    each = sample.tuples // sum(group.threads for group in groups) // BLOCKS * BLOCKS
    threads = list(_threads(sample, groups, layout, costs, each, setup))
    places = [
        Placement(home * _SOCKET + start, size, memory, home)
        for home in sorted({group.home for group in groups})
        for start, size, memory in (
            (0, _FACTS, layout.dimensions),
            (_FACTS, _SOCKET - _FACTS, layout.memory),
        )
    ]
    programs = list(map(_program, threads))
    replay = replay_arrays(programs, setup.machine, placements=places, seed=setup.seed)

    blocks = np.diff(np.array(replay.clocks_ns)[:, 1:-1]) / (each // BLOCKS)
    cores = int(setup.machine["cpu.cores"])
    kinds = grouped(range(len(threads)), _kinds(threads, cores).__getitem__)
    slowest = max((blocks[members] for members in kinds.values()), key=np.mean)
    rate = 1e9 / float(slowest.mean())
    return Result(
        (GroupResult((rate * ROW,) * len(threads), (rate * len(threads),), (None,)),),
        replay.counters,
        replay.simulated_ns,
        replay.reads + replay.writes,
        sum(len(thread.cached) for thread in threads),
        _relative_error(slowest),
        replay.caveats,
    )


def _threads(
    sample: Sample, groups: list[Group], layout: Layout, costs: Costs, each: int, setup: Setup
) -> Iterator[_Thread]:
    random = np.random.default_rng([setup.seed % 2**64, 2])
    bounds = np.searchsorted(sample.accesses["tuple"], np.arange(0, sample.tuples + 1, each))
    cache = int(setup.machine["cache.size"])
    number = 0
    chunks = dict.fromkeys((0, 1), 0)
    for group in groups:
        base = group.home * _SOCKET
        sharers = sum(other.threads for other in groups if other.socket == group.socket)
        first, end = number * each, (number + group.threads) * each
        cached = sample.cached(first, end, cache * group.threads / sharers)
        chunk = layout.tuples // sum(other.threads for other in groups if other.home == group.home)
        for turn in range(group.threads):
            poll()
            accesses = sample.accesses[bounds[number] : bounds[number + 1]]
            # Each thread scans a chunk of its own, and real threads drift apart.
            start = chunks[group.home] * chunk + int(random.integers(chunk - each + 1))
            results = _RESULTS + number * each * ROW
            timed = _timed(accesses, base, _FACTS + start * ROW, results, each, costs)
            yield _Thread(group, base + cached[turn :: group.threads], timed)
            chunks[group.home] += 1
            number += 1


def _timed(
    accesses: NDArray[np.void], base: int, facts: int, results: int, count: int, costs: Costs
) -> Accesses:
    """One thread's tuples, with a clock before and after each block."""
    position = accesses["tuple"] - accesses["tuple"][0]
    address = base + accesses["offset"] + (accesses["area"] == b"f") * (facts + position * ROW)
    stores = np.flatnonzero(accesses["area"] == b"r")
    address[stores] += results + np.arange(len(stores)) * accesses["size"][stores]
    instructions = (accesses["cost"] == b"t") * costs.tuple
    instructions += (accesses["cost"] == b"p") * costs.probe
    clocks = np.searchsorted(position, np.arange(BLOCKS + 1) * (count // BLOCKS))
    return Accesses(
        np.insert(address, clocks, 0),
        np.insert(accesses["op"], clocks, Op.CLOCK),
        np.insert(accesses["size"], clocks, 1),
        instructions=np.insert(instructions, clocks, 0),
    )


def _program(thread: _Thread) -> Accesses:
    """Its warm-up, and then its tuples."""
    count, timed = len(thread.cached), thread.accesses
    return Accesses(
        np.concatenate([thread.cached, [0], timed.address]),
        np.concatenate([np.full(count, Op.LOAD), [Op.START], timed.op]),
        np.append(np.full(count + 1, LINE), timed.size),
        instructions=np.append(np.zeros(count + 1), timed.instructions),
        socket=thread.group.socket,
    )


def _kinds(threads: Sequence[_Thread], cores: int) -> list[tuple[bool, int]]:
    """Threads are equally fast if their data is as far, and as many share their core."""
    kinds = []
    for seats in grouped(threads, lambda thread: thread.group.socket).values():
        for seat, thread in enumerate(seats):
            far = thread.group.socket != thread.group.home
            kinds.append((far, len(range(seat % cores, len(seats), cores))))
    return kinds


def _relative_error(blocks: NDArray[np.float64]) -> float:
    """The blocks of one thread may err together, and so may those of one moment."""
    views = blocks.ravel(), blocks.mean(axis=0), blocks.mean(axis=1)
    errors = [view.std(ddof=1) / math.sqrt(len(view)) for view in views if len(view) > 1]
    return float(max(errors) / blocks.mean())
