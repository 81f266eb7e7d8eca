"""The accesses of the tuples that are simulated, and how long ago each line was last used.

Some 300,000 tuples pass before a socket's caches are full, which is too many to simulate. So their
joins run without timing, and show which of the sample's lines the caches would hold by then.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from xpsim.engine.simulation import poll
from xpsim.engine.workload import LINE
from xpsim.workloads.ssb.index import Numbers
from xpsim.workloads.ssb.joins import Database, Step
from xpsim.workloads.ssb.queries import Query
from xpsim.workloads.ssb.tables import ROW

ACCESS = np.dtype(
    [
        ("tuple", np.int64),
        ("op", np.uint8),
        ("area", "S1"),
        ("cost", "S1"),
        ("offset", np.int64),
        ("size", np.int32),
    ]
)
"""The fields of a Step, with one letter for each name. Tuples count from the sample's first."""

_NEVER = 1 << 30


@dataclass(frozen=True)
class Sample:
    """Ages and times count tuples."""

    accesses: NDArray[np.void]
    """In program order."""
    tuples: int
    selectivity: float
    """The share of matches, also among the tuples before the sample."""
    reads: Numbers
    """For each line that the sample reads in the dimensions: its tuple, its number and its age."""
    filled: Numbers
    """By age: how many distinct lines the tuples up to that age have used."""

    def cached(self, first: int, end: int, cache_bytes: float) -> Numbers:
        """The lines that those tuples find in a cache which keeps what was used most recently.

        They are offsets in the dimensions, and the least recently used comes first.
        """
        reach = np.searchsorted(self.filled, cache_bytes / LINE)
        tuples, lines, ages = self.reads
        hits = (first <= tuples) & (tuples < end) & (tuples - first + ages < reach)
        kept, places = np.unique(lines[hits], return_index=True)
        oldest_first: Numbers = kept[np.argsort(-ages[hits][places], kind="stable")]
        return oldest_first * LINE


def history_for(cache_bytes: float) -> int:
    """So many tuples fill that cache with their own rows alone."""
    return int(cache_bytes) // ROW


def take_sample(database: Database, query: Query, history: int) -> Sample:
    """The database's first `history` tuples only fill the caches."""
    steps = database.run(query)
    age = np.full(database.size // LINE, _NEVER, np.int32)
    reads = []
    for step in (step for step in steps if step.area == "dimensions"):
        split = np.searchsorted(step.tuples, history)
        for lines in _lines(step):
            poll()
            np.minimum.at(age, lines[:split], (history - 1 - step.tuples[:split]).astype(np.int32))
            reads.append(np.stack([step.tuples[split:] - history, lines[split:]]))
    tuples, lines = np.concatenate(reads, axis=1)
    # The prefetcher brings the whole of each fact, even if the query reads only one of its lines.
    new_lines = np.bincount(age[age != _NEVER], minlength=history) + ROW // LINE
    accesses = np.concatenate([_accesses(step, history) for step in steps])
    return Sample(
        accesses[np.argsort(accesses["tuple"], kind="stable")],
        database.tuples - history,
        len(steps[-1].tuples) / database.tuples,
        np.stack([tuples, lines, age[lines]]),
        np.cumsum(new_lines),
    )


def _lines(step: Step) -> list[Numbers]:
    """No access is longer than a row, so it has two lines at most."""
    first, last = (np.asarray(step.offset + end) // LINE for end in (0, step.size - 1))
    return [first] if np.array_equal(first, last) else [first, last]


def _accesses(step: Step, history: int) -> NDArray[np.void]:
    split = np.searchsorted(step.tuples, history)
    accesses = np.empty(len(step.tuples) - split, ACCESS)
    accesses["tuple"] = step.tuples[split:] - history
    accesses["offset"] = np.broadcast_to(step.offset, len(step.tuples))[split:]
    for name in "op", "area", "cost", "size":
        accesses[name] = getattr(step, name)
    return accesses
