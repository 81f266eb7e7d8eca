"""Simulates rows. Rows with the same workload and machine share one simulation."""

import math
from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field, replace
from functools import partial

from xpsim.engine.jobs import Job, Plan, Setup, sample
from xpsim.engine.machine import DEFAULT_MACHINE, Machine, Value
from xpsim.engine.result import Result
from xpsim.engine.runner import Runner
from xpsim.engine.simulation import check
from xpsim.engine.workload import Workload
from xpsim.formats.errors import InputError
from xpsim.formats.units import counted
from xpsim.measurements.row import OWN, Benchmark, Row, Server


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
    values = [[math.nan] * len(rows) for _ in candidates]
    plans, places = [], []
    for candidate, answers in zip(candidates, values, strict=True):
        for (server, _), indices in runs.items():
            with suppress(InputError) if tolerant else nullcontext():
                setup = runner.setup(candidate.of(server))
                plans.append(_plan([rows[index] for index in indices], setup, tolerant))
                places.append((answers, indices))
    for (answers, indices), found in zip(places, runner.carry_out(plans), strict=True):
        for index, value in zip(indices, found, strict=True):
            answers[index] = value
    return values


def _plan(rows: Sequence[Row], setup: Setup, tolerant: bool) -> Plan[list[float]]:
    """The values of rows that have one benchmark."""
    run = partial(_sample, _name(rows[0], setup.machine), tolerant)
    return Plan(
        [Job(rows[0].benchmark.workload(setup.machine), setup, run)],
        lambda results: [
            row.metric.extract(results[0], setup.machine) if results[0] else math.nan
            for row in rows
        ],
    )


def _name(row: Row, machine: Machine) -> str:
    return f"{row.source}: {row.family} with {counted(row.threads, 'thread')} on {machine.name}"


def _sample(name: str, tolerant: bool, workload: Workload, setup: Setup) -> Result | None:
    try:
        return sample(workload, setup)
    except InputError as error:
        if tolerant:
            return None
        raise InputError(f"{name}: {error}") from None
