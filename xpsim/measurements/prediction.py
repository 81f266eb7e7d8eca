"""Simulates rows. Rows with the same workload and machine share one simulation."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from xpsim.engine.machine import DEFAULT_MACHINE, Machine, Value
from xpsim.engine.runner import Runner
from xpsim.engine.simulation import check, simulate
from xpsim.formats.errors import InputError
from xpsim.formats.units import counted
from xpsim.measurements.row import OWN, Benchmark, Metric, Row, Server


@dataclass
class Machines:
    """The machine that stands for each server."""

    given: Mapping[str, Machine] = field(default_factory=dict)
    """By the name in the data. Any other is the shipped machine of that name."""
    changes: Mapping[str, Value] = field(default_factory=dict)
    """These hold over a row's own setup."""
    trial: Mapping[str, Mapping[str, Value]] = field(default_factory=dict)
    """Values that a fit tries, by the name in the data. A row's own setup holds over these."""
    _made: dict[Server, Machine] = field(default_factory=dict, init=False)

    def of(self, server: Server) -> Machine:
        """The machine, set up as the server was."""
        if server not in self._made:
            name = DEFAULT_MACHINE if server.machine == OWN else server.machine
            machine = self.given.get(server.machine) or Machine.load(name)
            trial = self.trial.get(server.machine, {})
            self._made[server] = machine.replace({**trial, **server.changes(), **self.changes})
        return self._made[server]


@dataclass(frozen=True)
class _Task:
    benchmark: Benchmark
    machine: Machine
    metrics: list[Metric]
    seed: int
    precision: float
    name: str
    tolerant: bool


def check_rows(rows: Iterable[Row], machines: Machines) -> None:
    """Raises an error for the first row that its machine cannot run, without simulating any."""
    for row in {(row.server, row.benchmark): row for row in rows}.values():
        machine = machines.of(row.server)
        try:
            check(row.benchmark.workload(machine), machine)
        except InputError as error:
            raise InputError(f"{_name(row, machine)}: {error}") from None


def predict(
    rows: Sequence[Row], candidates: Sequence[Machines], runner: Runner, tolerant: bool = False
) -> list[list[float]]:
    """For each candidate, the simulated value of each row, all from one call of the runner.

    With `tolerant`, a row that a candidate cannot run is NaN instead of an error.
    """
    divisors = {
        index: replace(row, benchmark=row.reference)
        for index, row in enumerate(rows)
        if row.reference is not None
    }
    values = _simulate([*rows, *divisors.values()], candidates, runner, tolerant)
    for answers in values:
        for index in reversed(divisors):
            answers[index] /= answers.pop() or math.nan
    return values


def _simulate(
    rows: Sequence[Row], candidates: Sequence[Machines], runner: Runner, tolerant: bool
) -> list[list[float]]:
    runs: dict[tuple[Server, Benchmark], list[int]] = {}
    for index, row in enumerate(rows):
        runs.setdefault((row.server, row.benchmark), []).append(index)
    tasks, places = [], []
    values = [[math.nan] * len(rows) for _ in candidates]
    for candidate, answers in zip(candidates, values, strict=True):
        for (server, benchmark), indices in runs.items():
            try:
                machine = candidate.of(server)
            except InputError:
                if tolerant:
                    continue
                raise
            name = _name(rows[indices[0]], machine)
            metrics = [rows[index].metric for index in indices]
            tasks.append(
                _Task(benchmark, machine, metrics, runner.seed, runner.precision, name, tolerant)
            )
            places.append((answers, indices))
    for (answers, indices), found in zip(places, runner.map(_run, tasks), strict=True):
        for index, value in zip(indices, found, strict=True):
            answers[index] = value
    return values


def _name(row: Row, machine: Machine) -> str:
    return f"{row.source}: {row.family} with {counted(row.threads, 'thread')} on {machine.name}"


def _run(task: _Task) -> list[float]:
    try:
        workload = task.benchmark.workload(task.machine)
        result = simulate(workload, task.machine, seed=task.seed, precision=task.precision)
    except InputError as error:
        if task.tolerant:
            return [math.nan] * len(task.metrics)
        raise InputError(f"{task.name}: {error}") from None
    return [metric.extract(result, task.machine) for metric in task.metrics]
