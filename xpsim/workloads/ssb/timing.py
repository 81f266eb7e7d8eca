"""Deals a sample's tuples to threads, and simulates them with warm caches."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pydantic
from numpy.typing import NDArray

from xpsim.engine.costs import BUFFER, HOT_BLOCK, HOT_BLOCK_LIFETIME, IDLE_ENERGY, LIFETIME
from xpsim.engine.jobs import Setup
from xpsim.engine.result import Counters, GroupResult, Result
from xpsim.engine.simulation import poll
from xpsim.engine.table import grouped
from xpsim.engine.workload import GIB, LINE, Memory
from xpsim.workloads.ssb.index import Numbers
from xpsim.workloads.ssb.sample import Sample
from xpsim.workloads.ssb.tables import ROW
from xpsim.workloads.ssb.threads import Group, seated
from xpsim.workloads.trace.arrays import Accesses, Op, replay_arrays
from xpsim.workloads.trace.files import Placement
from xpsim.workloads.trace.result import Replay

# Each socket has an address space of its own: the dimensions, the results, then the facts.
_RESULTS, _FACTS, _SOCKET = 4 * GIB, 8 * GIB, 1 << 44

BLOCKS = 12
"""A thread's tuples are timed in so many parts. In the first and the last, not all threads run."""

AVERAGE = re.compile(r"utilisation\d?$|occupancy|in_flight|waiting_|busy|_wait|\.open|\.leaving")
"""The counters that are averages over time. Apart from latencies, the others are totals."""
_IN_PROPORTION = (IDLE_ENERGY, LIFETIME, HOT_BLOCK_LIFETIME)
"""These grow with the time that is counted. The lives do so since a warm-up writes nothing."""
_FIXED = (BUFFER, HOT_BLOCK)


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
    machine, idle = seated(groups, setup.machine)
    on_first = sum(not thread.group.socket for thread in threads)
    places = [
        Placement(home * _SOCKET + start, size, memory, home)
        for home in sorted({group.home for group in groups})
        for start, size, memory in (
            (0, _FACTS, layout.dimensions),
            (_FACTS, _SOCKET - _FACTS, layout.memory),
        )
    ]

    def replay(programs: list[Accesses]) -> tuple[Replay, NDArray[np.float64]]:
        programs[on_first:on_first] = [Accesses([])] * idle
        done = replay_arrays(programs, machine, placements=places, seed=setup.seed)
        return done, np.array([clocks for clocks in done.clocks_ns if clocks])

    # Threads cannot wait for each other, so a first run finds out how long each has to pause.
    warm_up, ends = replay([_warming(thread.cached) for thread in threads])
    pauses = ends.max() - ends[:, 0]
    whole, clocks = replay(list(map(_program, threads, pauses)))

    blocks = np.diff(clocks[:, 2:-1]) / (each // BLOCKS)
    kinds = grouped(range(len(threads)), _kinds(threads, int(machine["cpu.cores"])).__getitem__)
    slowest = max((blocks[members] for members in kinds.values()), key=np.mean)
    rate = 1e9 / float(slowest.mean())
    counters = _since(warm_up, whole)
    return Result(
        (GroupResult((rate * ROW,) * len(threads), (rate * len(threads),), (None,)),),
        counters,
        whole.simulated_ns - warm_up.simulated_ns,
        whole.reads + whole.writes - warm_up.reads,
        warm_up.reads,
        _relative_error(slowest),
        whole.caveats,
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


def _warming(addresses: Numbers) -> Accesses:
    return Accesses(np.append(addresses, 0), np.append(np.full(len(addresses), Op.LOAD), Op.CLOCK))


def _program(thread: _Thread, pause_ns: float) -> Accesses:
    before, timed = _warming(thread.cached), thread.accesses
    count = len(thread.cached) + 1
    delays = np.zeros(count + np.size(timed.address))
    delays[count] = pause_ns
    return Accesses(
        np.append(before.address, timed.address),
        np.append(before.op, timed.op),
        np.append(np.full(count, LINE), timed.size),
        delays,
        np.append(np.zeros(count), timed.instructions),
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


def _since(start: Replay, whole: Replay) -> Counters:
    """The counters of what a replay did after its start. Percentiles cannot be told apart."""

    def later(name: str) -> float:
        part, _, figure = name.rpartition(".")
        if name.endswith(_IN_PROPORTION):
            return whole.counters[name] * (1 - start.simulated_ns / whole.simulated_ns)
        if name.endswith(_FIXED):
            return whole.counters[name]
        if figure == "latency":
            weights = [each.counters[f"{part}.count"] for each in (start, whole)]
        elif AVERAGE.search(name):
            weights = [start.simulated_ns, whole.simulated_ns]
        else:
            return math.nan if "latency" in figure else whole.counters[name] - start.counters[name]
        total = whole.counters[name] * weights[1] - start.counters[name] * weights[0]
        return max(0, total / (weights[1] - weights[0])) if weights[1] > weights[0] else 0

    return Counters({name: later(name) for name in whole.counters.values})
