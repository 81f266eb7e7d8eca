"""Range queries whose threads each take the next subtree below the root.

A wide query reads most of the index, so only slices of it are simulated. A slice lies below one
value of the first column, and below all or one of the query's values of the second.
"""

import math
from dataclasses import replace
from typing import Annotated, ClassVar, Literal

import numpy as np
import pydantic

from xpsim.engine.coverage import calibration_warnings
from xpsim.engine.jobs import Job, Plan, Setup
from xpsim.workloads.elf.index import Read
from xpsim.workloads.elf.study import CARDINALITY, WILDCARDS, Index, build, draw, scan
from xpsim.workloads.elf.timing import Stream, mean_and_error, run
from xpsim.workloads.subject import Outcome
from xpsim.workloads.trace.result import as_result

THREAD_NS = 15_000
"""The assumed time to start one thread for a query, and to collect its rows."""

_READS = 40_000
"""What each thread simulates at precision 1."""
_MOST_READS = 400_000
_FEWEST_SLICES = 4
_NARROW = 10
"""Up to this many values, a slice has all that the query wants of the second column."""


class Parallel(Index):
    """Queries that cover `percent` of the values of each column that is not left open."""

    judged_by: ClassVar = ("query_ns",)
    shown: ClassVar = judged_by

    placement: Literal["dram", "pmem", "cxl", "static"]
    """The paper's dynamic caches have no locks, and so serve only one thread."""
    query: Literal["range", "partial"] = "range"
    percent: Annotated[int, pydantic.Field(ge=1, le=100)]
    threads: Annotated[int, pydantic.Field(ge=1)] = 1

    @pydantic.model_validator(mode="after")
    def _a_subtree_each(self) -> "Parallel":
        if self.threads > self.subtrees:
            raise ValueError(f"threads is {self.threads}; expected at most subtrees")
        return self

    def outcomes(self, setup: Setup) -> Plan[list[Outcome]]:
        job = Job(self, setup, _measure, Outcome)
        return Plan([job], list, calibration_warnings(setup.machine, [self.memory]))


def _measure(point: Parallel, setup: Setup) -> Outcome:
    seed, values = setup.seed % 2**64, point.percent * CARDINALITY // 100
    width = values if values <= _NARROW else 1
    slices, wrong = _slices(point, values, width, setup)
    stream = Stream(
        slices, setup.machine, point.cache(build(point.rows, seed)[1]), len(slices) // 2
    )
    # All threads run the same slices, but never in the same subtree.
    parts = np.random.default_rng(seed).integers(point.subtrees, size=len(slices))
    busy = min(point.threads, values)
    threads = [stream.among((parts + thread) % point.subtrees) for thread in range(busy)]
    replay = run(threads, setup.machine, point.memory, seed)
    slice_ns, error = mean_and_error(np.diff(replay.clocks_ns).mean(axis=0))
    search_ns = math.ceil(values / busy) * values / width * slice_ns
    query_ns = search_ns + THREAD_NS * point.threads * (point.threads > 1)
    result = replace(as_result(replay), relative_error=error * search_ns / query_ns)
    return Outcome({"query_ns": query_ns, "wrong_answers": wrong}, result)


def _slices(point: Parallel, values: int, width: int, setup: Setup) -> tuple[list[list[Read]], int]:
    """What each slice reads, and whether the first disagrees with a scan of the table."""
    seed = setup.seed % 2**64
    table, elf = build(point.rows, seed)
    left = min(round(_READS * setup.precision), _MOST_READS)
    spans = np.array([1, width, *[values] * (elf.columns - 2)])
    if point.query == "partial":
        spans[WILDCARDS] = CARDINALITY
    lower = np.minimum(draw(table, "exact", left + _FEWEST_SLICES, seed)[0], CARDINALITY - spans)
    slices: list[list[Read]] = []
    wrong = False
    while left > 0 or len(slices) < _FEWEST_SLICES:
        low, high = lower[len(slices)], lower[len(slices)] + spans - 1
        found, reads = elf.search(low.tolist(), high.tolist())
        wrong |= not slices and sorted(found) != scan(table, low, high)
        slices.append(reads)
        left -= len(reads)
    return slices, int(wrong)
