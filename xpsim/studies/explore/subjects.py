"""What an exploration runs on each design: a microbenchmark, workloads or a trace."""

import hashlib
import math
import statistics
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

from xpsim.engine.explanation import explain
from xpsim.engine.machine import Machine
from xpsim.engine.result import Counters, Result
from xpsim.engine.runner import Runner, run_points
from xpsim.engine.simulation import MIN_PRECISION, check, simulate
from xpsim.engine.table import Row
from xpsim.engine.workload import MIB, Workload
from xpsim.formats.errors import InputError
from xpsim.formats.units import counted
from xpsim.workloads.micro import Microbenchmark

Source = Workload | Sequence[Workload] | Callable[[Machine], Workload] | str | PathLike[str]
Choice = Mapping[str, Any]
"""A design's workload options, by column."""


@dataclass(frozen=True)
class Outcome:
    """What a design's row needs of one run, sampled or replayed."""

    bandwidth_gb_s: float
    simulated_ns: float
    counters: Counters


@dataclass(frozen=True)
class TraceFile:
    """Its content names it in the store, wherever it lies."""

    path: Path = field(repr=False)
    digest: str
    options: dict[str, Any]


@dataclass(frozen=True)
class Subject:
    """Gives the runs of a design."""

    name: str
    runs: Callable[[Machine, Choice], Sequence[Workload] | Sequence[TraceFile]]
    count: int = 1


def microbenchmark(far: bool) -> Subject:
    """The workloads of `xpsim sweep`."""

    def runs(machine: Machine, choice: Choice) -> list[Workload]:
        options = dict(choice)
        size = options.pop("access_size")
        return [Microbenchmark(size=size, far=far, **options).workload(machine)]

    return Subject("far" if far else "", runs)


def subject_of(source: Source, memory: Any, far: bool, format: str | None) -> Subject:
    """Workloads as they are, or those of a file."""
    if isinstance(source, str | PathLike):
        path = Path(source)
        if format is None and path.suffix.lower() in (".fio", ".job", ".ini"):
            raise InputError(f"{path}: expected a trace or PerMA-Bench workloads, not a fio job")
        if format is not None or not (path.suffix.lower() in (".yaml", ".yml") or path.is_dir()):
            options = {"memory": memory, "far": far, "format": format}
            trace = TraceFile(path.absolute(), _digest(path), options)
            return Subject(path.name, lambda machine, choice: [trace])
        if far:
            raise InputError(f"{path}: far applies to microbenchmarks and traces only")
        return _permabench(path, memory)
    if far or format is not None or memory != "pmem":
        raise InputError("memory, far and format do not apply to a Workload")
    if callable(source):
        return Subject("", lambda machine, choice: [source(machine)])
    workloads = [source] if isinstance(source, Workload) else list(source)
    if not workloads:
        raise InputError("there are no workloads; expected at least one")
    return Subject("", lambda machine, choice: workloads, len(workloads))


def checked_runs(subject: Subject, machine: Machine, choice: Choice) -> Sequence[Any]:
    """Raises an InputError if the design cannot run them."""
    runs = subject.runs(machine, choice)
    for run in runs:
        if isinstance(run, Workload):
            check(run, machine)
    return runs


def measure(runner: Runner, points: Sequence[tuple[Any, Machine]]) -> tuple[list[Outcome], int]:
    """The outcome of each run, and how many the store had."""
    if points and isinstance(points[0][0], TraceFile):
        return run_points(runner, _replay, points, Outcome)
    results, stored = run_points(runner, simulate, points, Result)
    return [_outcome(result) for result in results], stored


def _outcome(result: Result) -> Outcome:
    return Outcome(result.bandwidth_gb_s, result.simulated_ns, result.counters)


def figures(outcomes: Sequence[Outcome]) -> Row:
    """A design's columns. Of several runs, bandwidth and times are geometric means."""
    whys = [explain(outcome.counters) for outcome in outcomes]
    rows = [
        {"bandwidth_gb_s": outcome.bandwidth_gb_s, **why.figures}
        | {"simulated_ns": outcome.simulated_ns}
        for outcome, why in zip(outcomes, whys, strict=True)
    ]
    ((bottleneck, times),) = Counter(why.bottleneck for why in whys).most_common(1)
    sentence = f"It limits {times} of the {len(whys)} runs." if whys[1:] else whys[0].sentence
    means = {name: _mean(name, [row.get(name, math.nan) for row in rows]) for name in rows[0]}
    return means | {"bottleneck": bottleneck, "explanation": sentence}


def example_figures() -> Row:
    """The columns that every design will have."""
    machine = Machine.load()
    workload = Microbenchmark("load", region=MIB // 64).workload(machine)
    return figures([_outcome(simulate(workload, machine, precision=MIN_PRECISION))])


def _mean(name: str, values: list[float]) -> float:
    values = [value for value in values if not math.isnan(value)]
    if len(values) < 2:
        return values[0] if values else math.nan
    if name.endswith(("_gb_s", "_ns")):
        return statistics.geometric_mean(values) if min(values) > 0 else 0.0
    return statistics.fmean(values)


def _permabench(path: Path, memory: Any) -> Subject:
    from xpsim.workloads.permabench import read_suite, to_workload

    runs = [configs for benchmark in read_suite(path, memory) for configs in benchmark.runs]
    name = path.name + (f" (means of {counted(len(runs), 'run')})" if runs[1:] else "")
    return Subject(name, lambda machine, _: [to_workload(run, machine) for run in runs], len(runs))


def _digest(path: Path) -> str:
    digest = hashlib.sha256()
    try:
        if path.exists() and not path.is_file():
            raise InputError(f"{path}: expected a regular file, since each design reads it again")
        with path.open("rb") as file:
            while block := file.read(MIB):
                digest.update(block)
    except OSError as error:
        raise InputError(f"{path}: cannot read it: {error.strerror}") from None
    return digest.hexdigest()


def _replay(trace: TraceFile, machine: Machine, *, seed: int, precision: float) -> Outcome:
    from xpsim.workloads.trace.files import replay

    run = replay(trace.path, machine, seed=seed, **trace.options)
    if _digest(trace.path) != trace.digest:
        raise InputError(f"{trace.path}: is not the file that the exploration began with")
    return Outcome(run.bandwidth_gb_s, run.simulated_ns, run.counters)
