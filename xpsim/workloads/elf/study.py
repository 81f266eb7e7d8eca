"""The experiment of Jibril et al., scaled down: data, queries and placements."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
import pydantic
from numpy.typing import NDArray

from xpsim.engine.coverage import calibration_warnings
from xpsim.engine.jobs import Job, Plan, Setup
from xpsim.engine.machine import Machine
from xpsim.engine.table import Row
from xpsim.engine.workload import Memory
from xpsim.workloads.elf.caching import (
    LfuCache,
    LlaCache,
    LruCache,
    NaiveCache,
    StaticCache,
    TwoQueueCache,
)
from xpsim.workloads.elf.index import Elf, Read
from xpsim.workloads.elf.timing import time_queries, warm
from xpsim.workloads.subject import Outcome, Subject
from xpsim.workloads.trace.result import as_result

Query = Literal["exact", "range", "partial", "scan"]

COLUMNS = 10
CARDINALITY = 100
ZIPF_THETA = 0.5
STATIC_LEVELS = 4
WILDCARDS = [2, 5, 8]

_QUERIES = {"exact": (10_000, 30_000), "range": (3000, 8000), "partial": (80, 200), "scan": (12, 0)}
"""How many are simulated at precision 1, and how many fill a dynamic cache before."""
_MOST_WARMING = 200_000
_CHECKED = 8
_DYNAMIC = {
    "naive": NaiveCache,
    "lru": LruCache,
    "lfu": LfuCache,
    "2q": TwoQueueCache,
    "lla": LlaCache,
}
_building = threading.Lock()


def generate(rows: int, seed: int) -> NDArray[np.uint8]:
    """Uniform values, but one value in the first column: one subtree of a larger index."""
    table = np.random.default_rng(seed).integers(0, CARDINALITY, (rows, COLUMNS), np.uint8)
    table[:, 0] = 0
    return table


def draw(
    table: NDArray[np.uint8], query: Query, count: int, seed: int
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The lower and upper bounds of queries around tuples of a Zipf distribution."""
    ranks = np.cumsum(np.arange(1, len(table) + 1) ** -ZIPF_THETA)
    chosen = np.searchsorted(ranks, np.random.default_rng([seed, 1]).random(count) * ranks[-1])
    lower = table[chosen].astype(np.int64)
    upper = lower + (query in ("range", "partial"))  # Two values are 2% of a column.
    # A scan covers all that lies below one value of the second column.
    free = {"partial": WILDCARDS, "scan": list(range(2, COLUMNS))}.get(query, [])
    lower[:, free], upper[:, free] = 0, CARDINALITY - 1
    return lower, upper


def scan(table: NDArray[np.uint8], lower: NDArray[np.int64], upper: NDArray[np.int64]) -> list[int]:
    """The rows within the bounds, found without the index."""
    rows = np.arange(len(table))
    for column in reversed(range(table.shape[1])):
        values = table[rows, column]
        rows = rows[(lower[column] <= values) & (values <= upper[column])]
    return list(rows.tolist())


class Index(pydantic.BaseModel, Subject, extra="forbid"):
    """An index, and where it lies."""

    placement: Literal["dram", "pmem", "cxl", "static", "naive", "lru", "lfu", "2q", "lla"]
    rows: Annotated[int, pydantic.Field(ge=1, le=4_000_000)] = 1_000_000
    subtrees: Annotated[int, pydantic.Field(ge=1, le=50)] = 1
    cached_lists: Annotated[int, pydantic.Field(ge=1)] = 10_000
    levels: Annotated[int, pydantic.Field(ge=1, le=COLUMNS)] = STATIC_LEVELS

    @pydantic.model_validator(mode="after")
    def _without_unused(self) -> "Index":
        """Points that differ only in what their placement ignores then share a simulation."""
        self.cached_lists = self.cached_lists if self.placement in _DYNAMIC else 1
        self.levels = self.levels if self.placement == "static" else 1
        return self

    @property
    def memory(self) -> Memory:
        """That of the whole index."""
        return self.placement if self.placement == "dram" or self.placement == "cxl" else "pmem"

    def cache(self, elf: Elf) -> NaiveCache | None:
        """As it is before the first query."""
        if self.placement in _DYNAMIC:
            return _DYNAMIC[self.placement](elf, self.cached_lists)
        return StaticCache(elf, self.levels) if self.placement == "static" else None


class Queries(Index):
    """One kind of query on one placement, once all caches are warm."""

    judged_by: ClassVar = ("query_ns", "reads_from_cache")
    shown: ClassVar = judged_by

    query: Query

    def outcomes(self, setup: Setup) -> Plan[list[Outcome]]:
        job = Job(self, setup, _measure, Outcome)
        return Plan([job], list, calibration_warnings(setup.machine, [self.memory]))


def kind(arguments: Mapping[str, Any]) -> Callable[[Machine, int, float], Row]:
    """A function from a machine, a seed and a precision to the figures of those queries."""
    point = Queries.model_validate(arguments)
    return lambda *setup: _measure(point, Setup(*setup)).figures


def _measure(point: Queries, setup: Setup) -> Outcome:
    simulated, warming = _QUERIES[point.query]
    count = min(max(round(simulated * setup.precision), 2), 100 * simulated)
    seed = setup.seed % 2**64
    if point.placement not in _DYNAMIC:
        warming = 0
    elif point.query == "exact":  # The paper's warm-up of these fills any cache.
        warming = min(max(warming, 2 * point.cached_lists), _MOST_WARMING)
    elf = build(point.rows, seed)[1]
    queries, wrong = searches(point.rows, seed, point.query, count + warming)
    if cache := point.cache(elf):
        warm(cache, queries[count:])
    timing = time_queries(
        queries[:count],
        setup.machine,
        memory=point.memory,
        cache=cache,
        subtrees=point.subtrees,
        seed=seed,
    )
    cached = sum(elf.lists[node][1] for node in cache.copies) if cache else 0
    figures = {
        "query_ns": timing.query_ns,
        "reads_from_cache": timing.dram_share,
        "index_in_cache": cached / len(elf.array),
        "wrong_answers": wrong,
    }
    result = replace(as_result(timing.replay), relative_error=timing.relative_error)
    return Outcome(figures, result)


def build(rows: int, seed: int) -> tuple[NDArray[np.uint8], Elf]:
    """The table and its index, which all points share."""
    with _building:
        return _index(rows, seed)[:2]


def searches(rows: int, seed: int, query: Query, count: int) -> tuple[list[list[Read]], int]:
    """What each query reads, and how many of the first few disagree with a scan of the table."""
    with _building:
        table, elf, known = _index(rows, seed)
        reads, wrong = known.setdefault(query, ([], []))
        if len(reads) < count:  # A longer draw starts with the shorter one.
            lower, upper = draw(table, query, count, seed)
            for low, high in zip(lower[len(reads) :], upper[len(reads) :], strict=True):
                found, read = elf.search(low.tolist(), high.tolist())
                reads.append(read)
                if len(wrong) < _CHECKED:
                    wrong.append(sorted(found) != scan(table, low, high))
        return reads[:count], sum(wrong[:count])


@lru_cache(maxsize=1)
def _index(
    rows: int, seed: int
) -> tuple[NDArray[np.uint8], Elf, dict[Query, tuple[list[list[Read]], list[bool]]]]:
    table = generate(rows, seed)
    return table, Elf(table), {}
