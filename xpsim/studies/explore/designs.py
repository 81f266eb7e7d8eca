"""Turns positions in the space into simulated designs."""

import math
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from xpsim.engine.coverage import warn_outside_calibration
from xpsim.engine.machine import Machine, parameters
from xpsim.engine.runner import Runner
from xpsim.engine.table import Row
from xpsim.engine.workload import Workload
from xpsim.formats.errors import InputError
from xpsim.formats.units import counted
from xpsim.studies.explore.formula import Columns, Formula, Goal
from xpsim.studies.explore.space import Axis, Position
from xpsim.studies.explore.subjects import Subject, checked_runs, figures, measure


@dataclass(frozen=True)
class Design:
    """A point of the space that has run."""

    position: Position
    row: Row
    columns: Columns
    """What formulas see: the row, with every parameter as a number."""
    merit: float
    """The objective, with the sign that makes higher better."""
    allowed: bool


def machine_columns(machine: Machine) -> dict[str, Any]:
    """Each parameter in its declared unit, and a choice as its word."""
    return {
        key: machine.text(key) if parameter.kind == "choice" else machine[key]
        for key, parameter in parameters().items()
    }


@dataclass
class Designs:
    """Simulates each design once, and remembers it."""

    base: Machine
    axes: Sequence[Axis]
    subject: Subject
    objective: Goal
    conditions: Sequence[Formula]
    runner: Runner
    planned: int

    def __post_init__(self) -> None:
        self.done: dict[Position, Design] = {}
        self.impossible: dict[Position, str] = {}
        self.stored = 0
        self._runs: list[tuple[Any, Machine]] = []

    def __contains__(self, position: Position) -> bool:
        return position in self.done or position in self.impossible

    def __len__(self) -> int:
        return len(self.done) + len(self.impossible)

    @property
    def simulations(self) -> int:
        """How many the designs took, with those that came from the store."""
        return len(self._runs)

    def run(self, positions: Iterable[Position]) -> None:
        """Simulates the new ones together."""
        before = len(self) * self.subject.count
        plans = {}
        for position in dict.fromkeys(each for each in positions if each not in self):
            values = self._values(position)
            settings = {name: values.pop(name) for name in list(values) if name in parameters()}
            try:
                machine = self.base.replace(settings)
                plans[position] = machine, checked_runs(self.subject, machine, values)
            except InputError as error:
                self.impossible[position] = str(error)

        def progress(done: int, _: int) -> None:
            if self.runner.progress:
                self.runner.progress(before + done, self.planned * self.subject.count)

        points = [(run, machine) for machine, runs in plans.values() for run in runs]
        outcomes, stored = measure(replace(self.runner, progress=progress), points)
        self.stored += stored
        self._runs += points
        remaining = iter(outcomes)
        for position, (machine, runs) in plans.items():
            row = {"machine": machine.name, **self._values(position)}
            row |= figures([next(remaining) for _ in runs])
            columns = row | machine_columns(machine)
            merit = self.objective.merit(columns)
            allowed = math.isfinite(merit) and all(each.holds(columns) for each in self.conditions)
            self.done[position] = Design(position, row, columns, merit, allowed)

    def finish(self) -> None:
        """Says what could not run, and what no calibration covers."""
        if self.impossible:
            cause = next(iter(self.impossible.values()))
            if not self.done:
                raise InputError(cause)
            left_out = counted(len(self.impossible), "design")
            warnings.warn(f"left out {left_out} that cannot run, as in: {cause}", stacklevel=3)
        warn_outside_calibration(
            (run if isinstance(run, Workload) else None, machine) for run, machine in self._runs
        )

    def _values(self, position: Position) -> dict[str, Any]:
        return {axis.name: axis.values[at] for axis, at in zip(self.axes, position, strict=True)}
