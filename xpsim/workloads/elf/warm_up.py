"""How the time of a query changes from a cold start, while the caches fill."""

from dataclasses import dataclass, replace
from typing import Annotated, ClassVar

import numpy as np
import pydantic

from xpsim.engine.coverage import calibration_warnings
from xpsim.engine.jobs import Job, Plan, Setup
from xpsim.engine.result import Result
from xpsim.workloads.elf.study import Index, Query, build, searches
from xpsim.workloads.elf.timing import Stream, mean_and_error, run
from xpsim.workloads.subject import Outcome
from xpsim.workloads.trace.result import as_result

_MOST = {"exact": 200_000, "range": 50_000, "partial": 1000, "scan": 100}
"""Queries in a run. Each of these limits means one or two million reads."""


@dataclass(frozen=True)
class _Curve:
    query_ns: tuple[float, ...]
    result: Result


class WarmUp(Index):
    """The second half of the first `after` queries, in a run of `queries`."""

    judged_by: ClassVar = ("query_ns",)
    shown: ClassVar = judged_by

    query: Query
    queries: Annotated[int, pydantic.Field(ge=1)]
    after: Annotated[int, pydantic.Field(ge=1, repr=False)]
    """No part of the job's name, so that all points of a curve share one run."""

    @pydantic.model_validator(mode="after")
    def _within_the_run(self) -> "WarmUp":
        if self.queries > _MOST[self.query]:
            raise ValueError(f"queries is {self.queries}; the limit is {_MOST[self.query]}")
        if self.after > self.queries:
            raise ValueError(f"after is {self.after}; expected at most queries, {self.queries}")
        return self

    def outcomes(self, setup: Setup) -> Plan[list[Outcome]]:
        def finish(curves: list[_Curve]) -> list[Outcome]:
            mean, error = mean_and_error(np.array(curves[0].query_ns[self.after // 2 : self.after]))
            return [Outcome({"query_ns": mean}, replace(curves[0].result, relative_error=error))]

        # The run is simulated whole, so one serves every precision.
        job = Job(self, replace(setup, precision=1), _follow, _Curve)
        return Plan([job], finish, calibration_warnings(setup.machine, [self.memory]))


def _follow(point: WarmUp, setup: Setup) -> _Curve:
    seed = setup.seed % 2**64
    queries, _ = searches(point.rows, seed, point.query, point.queries)
    stream = Stream(queries, setup.machine, point.cache(build(point.rows, seed)[1]), untimed=0)
    parts = np.random.default_rng(seed).integers(point.subtrees, size=len(queries))
    replay = run([stream.among(parts)], setup.machine, point.memory, seed)
    return _Curve(tuple(np.diff(replay.clocks_ns[0]).tolist()), as_result(replay))
