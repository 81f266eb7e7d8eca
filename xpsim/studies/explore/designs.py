"""Turns positions in the space into simulated designs."""

import math
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from xpsim.engine.machine import Machine
from xpsim.engine.runner import Runner, Tally
from xpsim.engine.table import Row
from xpsim.formats.errors import InputError
from xpsim.formats.expression import Expression
from xpsim.formats.units import counted
from xpsim.studies.explore.formula import Columns, Goal, columns_of
from xpsim.studies.explore.space import Axis, Position
from xpsim.workloads.subject import Subject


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


def ranked(designs: Iterable[Design]) -> list[Design]:
    """The best first. Among equals, the one with the lower values."""
    return sorted(designs, key=lambda design: (-design.merit, design.position))


@dataclass
class Designs:
    """Simulates each design once, and remembers it."""

    base: Machine
    axes: Sequence[Axis]
    subject: Callable[[Row], Subject]
    """What a design runs, given its values on the axes that are not parameters."""
    objective: Goal
    conditions: Sequence[Expression]
    runner: Runner
    planned: int

    def __post_init__(self) -> None:
        self.done: dict[Position, Design] = {}
        self.impossible: dict[Position, str] = {}
        self.tally = Tally()

    def __contains__(self, position: Position) -> bool:
        return position in self.done or position in self.impossible

    def __len__(self) -> int:
        return len(self.done) + len(self.impossible)

    def run(self, positions: Iterable[Position]) -> None:
        """Simulates the new ones together."""
        before, keys = len(self), self.base.parameters()
        machines, plans = {}, []
        for position in dict.fromkeys(each for each in positions if each not in self):
            values = self._values(position)
            settings = {name: values.pop(name) for name in list(values) if name in keys}
            try:
                machine, subject = self.base.replace(settings), self.subject(values)
                plans.append(subject.outcomes(self.runner.setup(machine)).then(subject.summary))
                machines[position] = machine
            except InputError as error:
                self.impossible[position] = str(error)

        def progress(done: int, total: int) -> None:
            if self.runner.progress:
                self.runner.progress(before + done * len(plans) // total, self.planned)

        summaries = replace(self.runner, progress=progress).carry_out(plans, self.tally)
        for (position, machine), summary in zip(machines.items(), summaries, strict=True):
            row = {"machine": machine.name, **self._values(position), **summary}
            columns = columns_of(row, machine)
            merit = self.objective.merit(columns)
            allowed = math.isfinite(merit) and all(each.holds(columns) for each in self.conditions)
            self.done[position] = Design(position, row, columns, merit, allowed)

    def allowed(self) -> list[Design]:
        """Those that meet the conditions, the best first."""
        return ranked(design for design in self.done.values() if design.allowed)

    def finish(self) -> None:
        """Says what could not run."""
        if self.impossible:
            cause = next(iter(self.impossible.values()))
            if not self.done:
                raise InputError(cause)
            left_out = counted(len(self.impossible), "design")
            warnings.warn(f"left out {left_out} that cannot run, as in: {cause}", stacklevel=3)

    def _values(self, position: Position) -> Row:
        return {axis.name: axis.values[at] for axis, at in zip(self.axes, position, strict=True)}
