"""Simulates rows. Rows with the same workload and machine share one simulation."""

import math
from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product
from operator import itemgetter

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

    `tolerant` is for fits: samples are rough, and a row that a candidate cannot run is NaN.
    """
    runs = {(r.server, each): r for r in rows for each in (r.benchmark, r.reference) if each}
    plans: dict[tuple[int, Server, Benchmark], Plan[Result | None]] = {}
    for number, ((server, benchmark), row) in product(range(len(candidates)), runs.items()):
        with suppress(InputError) if tolerant else nullcontext():
            setup = runner.setup(candidates[number].of(server))
            precision = max(setup.precision, row.least_precision)
            setup = replace(setup, precision=precision, rough=tolerant)
            run = partial(_sample, _name(row, setup.machine), tolerant)
            job = Job(
                benchmark.workload(setup.machine), setup, run, name=row.family, trial=tolerant
            )
            plans[number, server, benchmark] = Plan([job], itemgetter(0))
    results = dict(zip(plans, runner.carry_out(plans.values()), strict=True))

    def value(number: int, row: Row, benchmark: Benchmark) -> float:
        result = results.get((number, row.server, benchmark))
        return row.metric.extract(result, candidates[number].of(row.server)) if result else math.nan

    def predicted(number: int, row: Row) -> float:
        divisor = value(number, row, row.reference) if row.reference else 1
        return value(number, row, row.benchmark) / (divisor or math.nan)

    return [[predicted(number, row) for row in rows] for number in range(len(candidates))]


def _name(row: Row, machine: Machine) -> str:
    return f"{row.source}: {row.family} with {counted(row.threads, 'thread')} on {machine.name}"


def _sample(name: str, tolerant: bool, workload: Workload, setup: Setup) -> Result | None:
    try:
        return sample(workload, setup)
    except InputError as error:
        if tolerant:
            return None
        raise InputError(f"{name}: {error}") from None
