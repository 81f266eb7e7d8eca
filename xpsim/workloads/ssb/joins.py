"""Runs a query's joins over a sample of the fact table, and notes every access that they make."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from xpsim.engine.simulation import poll
from xpsim.engine.workload import MIB
from xpsim.workloads.ssb import tables
from xpsim.workloads.ssb.index import ENTRY, HEADER, POINTER, HashIndex, Numbers
from xpsim.workloads.ssb.queries import Filter, Query
from xpsim.workloads.ssb.tables import ROW
from xpsim.workloads.trace.arrays import Op

_KEYS = 12, 31
"""The offset and the size of a fact's four foreign keys."""
_PAGE = 2 * MIB


class Step(NamedTuple):
    """One access of the query's loop, as made for all the tuples that get so far."""

    tuples: Numbers
    op: Op
    area: str = ""
    """It lies in the tuple's own `fact`, in the `dimensions` or in the thread's `results`."""
    offset: Numbers | int = 0
    size: int = 1
    cost: str = ""
    """The instructions of a `tuple` or a `probe` come before it."""


class Database:
    """The dimensions and their indexes at full size, and a sample of the facts."""

    def __init__(self, scale_factor: int, tuples: int, seed: int) -> None:
        self.dimensions = tables.dimensions(scale_factor, seed)
        self.facts = tables.facts(self.dimensions, tuples, seed)
        self.tuples = tuples
        self.size = 0
        """Of the dimensions with their indexes, each of which starts on a page of its own."""
        self._probes, self._index_at, self._rows_at = {}, {}, {}
        for name, index in _indexes(scale_factor).items():
            # What a probe reads is the same in every query.
            self._probes[name] = index.probe(self.facts[name])
            self._index_at[name] = self._allocate(index.size)
            self._rows_at[name] = self._allocate(len(index.keys) * ROW)

    def _allocate(self, size: int) -> int:
        start, self.size = self.size, self.size + -(-size // _PAGE) * _PAGE
        return start

    def run(self, query: Query) -> list[Step]:
        """The loop's steps in program order. The last one stores the matches."""
        alive, steps = np.arange(self.tuples), []
        for rule in query.filters:
            steps.append(Step(alive, Op.DEPENDENT_LOAD, "fact", rule.offset, rule.size))
            alive = alive[_passes(self.facts, rule, alive)]
        steps.append(Step(alive, Op.DEPENDENT_LOAD, "fact", *_KEYS))
        # The core expects a fact to fail its filters, and starts on the next ones meanwhile.
        steps[0] = steps[0]._replace(op=Op.LOAD, cost="tuple")
        for name, filters in query.joins.items():
            poll()
            steps += self._probe(name, alive)
            for rule in filters:
                offsets = self._rows(name, alive) + rule.offset
                steps.append(Step(alive, Op.DEPENDENT_LOAD, "dimensions", offsets, rule.size))
                alive = alive[_passes(self.dimensions[name], rule, self._probes[name].row[alive])]
        steps.append(Step(alive, Op.LOAD, "fact", 0, ROW))
        for name in query.joins:
            steps.append(Step(alive, Op.LOAD, "dimensions", self._rows(name, alive), ROW))
        return [*steps, Step(alive, Op.STORE, "results", 0, query.record)]

    def _rows(self, name: str, alive: Numbers) -> Numbers:
        return self._rows_at[name] + self._probes[name].row[alive] * ROW

    def _probe(self, name: str, alive: Numbers) -> Iterator[Step]:
        _, pointer, bucket, neighbour, entry = (
            self._index_at[name] + offsets[alive] for offsets in self._probes[name]
        )
        yield Step(alive, Op.DEPENDENT_LOAD, "dimensions", pointer, POINTER, "probe")
        # Both headers need that pointer.
        yield Step(alive, Op.MFENCE)
        yield Step(alive, Op.LOAD, "dimensions", bucket, HEADER)
        yield Step(alive, Op.LOAD, "dimensions", neighbour, HEADER)
        # No branch predictor knows which fingerprint matches, so all later work waits for that.
        yield Step(alive, Op.MFENCE)
        yield Step(alive, Op.LOAD, "dimensions", entry, ENTRY)


@lru_cache(maxsize=1)
def _indexes(scale_factor: int) -> dict[str, HashIndex]:
    return {name: HashIndex(key) for name, key in tables.keys(scale_factor).items()}


def _passes(table: tables.Table, rule: Filter, rows: Numbers) -> Numbers:
    return np.flatnonzero(np.isin(table[rule.column][rows], rule.values))
