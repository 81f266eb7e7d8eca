"""A trace file as the subject of a study."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from operator import itemgetter
from os import PathLike
from pathlib import Path
from typing import Any

from xpsim.engine.coverage import calibration_warnings
from xpsim.engine.jobs import Job, Plan, Setup
from xpsim.engine.result import Counters, Result
from xpsim.engine.table import ResultTable, reasons
from xpsim.engine.workload import MIB
from xpsim.formats.errors import InputError
from xpsim.workloads.subject import Outcome, Subject
from xpsim.workloads.trace.files import replay
from xpsim.workloads.trace.result import TOTALS, Replay, as_result


@dataclass(frozen=True)
class TraceResults(ResultTable):
    """The one row of a trace. Its plot and its JSON are those of `replay`."""

    replay: Replay

    def to_json(self, path: str | PathLike[str]) -> None:
        self.replay.to_json(path)

    def _presented(self) -> Replay:
        return self.replay

    def _with_ranges(self, others: Sequence["TraceResults"]) -> "TraceResults":
        whole = replace(self.replay, other_fits=tuple(each.replay for each in others))
        return replace(super()._with_ranges(others), replay=whole)


@dataclass(frozen=True)
class _File:
    """Its content names it in the store, wherever it lies. Its suffixes can choose its format."""

    path: Path = field(repr=False)
    digest: str
    suffixes: list[str]
    options: dict[str, Any]


@dataclass(frozen=True)
class _Speed:
    """What it takes to compare designs. The first release stored all but `caveats`."""

    bandwidth_gb_s: float
    simulated_ns: float
    counters: Counters
    caveats: tuple[str, ...] = field(default=(), kw_only=True)


@dataclass(frozen=True)
class _Whole(_Speed):
    replay: Replay


class Trace(Subject):
    """A trace, which runs to its end. The options are those of `replay`."""

    shown = ("bandwidth_gb_s", "simulated_ns", "latency_ns")
    sampled = False

    def __init__(self, path: Path, **options: object) -> None:
        self.name = path.name
        self._file = _File(
            path.absolute(), _digest(path), path.suffixes, dict(sorted(options.items()))
        )

    def outcomes(self, setup: Setup) -> Plan[list[Outcome]]:
        def finish(run: _Speed) -> list[Outcome]:
            result = Result((), run.counters, run.simulated_ns, 0, 0, math.nan, run.caveats)
            result = replace(result, asked_gb_s=run.bandwidth_gb_s)
            return [Outcome({"bandwidth_gb_s": run.bandwidth_gb_s}, result)]

        return self._plan(setup, _Speed).then(finish)

    def table(self, setup: Setup) -> Plan[TraceResults]:
        def finish(whole: _Whole) -> TraceResults:
            # A stored replay may come from a machine with the same values and another name.
            run = replace(whole.replay, machine=setup.machine.name)
            row = {name: getattr(run, name) for name in ("machine", *TOTALS, "bandwidth_gb_s")}
            result = as_result(run)
            return TraceResults([row | reasons(result)], [result], run, names=[self.name])

        return self._plan(setup, _Whole).then(finish)

    def _plan(self, setup: Setup, answer: type) -> Plan[Any]:
        # A trace is never sampled, so one stored replay serves every precision.
        job = Job(self._file, replace(setup, precision=1), _replay, answer, self.name)
        memory = self._file.options.get("memory", "pmem")
        return Plan([job], itemgetter(0), calibration_warnings(setup.machine, [memory]))


def _replay(file: _File, setup: Setup) -> _Whole:
    run = replay(file.path, setup.machine, seed=setup.seed, **file.options)
    if _digest(file.path) != file.digest:
        raise InputError(f"{file.path}: has changed since the command began; run it again")
    return _Whole(run.bandwidth_gb_s, run.simulated_ns, run.counters, run, caveats=run.caveats)


def _digest(path: Path) -> str:
    digest = hashlib.sha256()
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path}: expected a regular file; only `xpsim replay` reads a pipe")
        with path.open("rb") as file:
            while block := file.read(MIB):
                digest.update(block)
    except OSError as error:
        raise InputError(f"{path}: cannot read it: {error.strerror}") from None
    return digest.hexdigest()
