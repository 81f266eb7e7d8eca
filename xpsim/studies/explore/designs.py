"""Turns positions in the space into simulated designs."""

import math
import random
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from xpsim.engine.idle_keys import reaches_tiers, warn_of_idle_keys, warn_of_unused_tiers
from xpsim.engine.jobs import Plan
from xpsim.engine.machine import Machine
from xpsim.engine.runner import Runner, Tally
from xpsim.engine.table import Row
from xpsim.formats.errors import InputError
from xpsim.formats.expression import Expression
from xpsim.formats.units import counted
from xpsim.studies.explore import samples
from xpsim.studies.explore.formula import Columns, Goal, columns_of, verdicts
from xpsim.studies.explore.space import Axis, Position
from xpsim.studies.explore.ties import Estimate, Ties
from xpsim.workloads.subject import Outcome, Subject

FRESH_SEEDS = 4


@dataclass(frozen=True)
class Design:
    """A point of the space that has run."""

    position: Position
    distance: int
    """How many steps along the axes it lies from the machine as it is."""
    row: Row
    columns: Columns
    """What formulas see: the row, with every parameter as a number."""
    errors: Mapping[str, float]
    """The relative standard error of each column that was simulated."""
    merit: Estimate
    """The objective, with the sign that makes higher better."""
    allowed: bool
    """Whether it meets the conditions beyond doubt."""
    borderline: bool
    """Whether the error leaves that open."""
    _savings: dict[Goal, Estimate] = field(default_factory=dict)

    def saving(self, cost: Goal) -> Estimate:
        """A cost, with the sign that makes higher better."""
        if cost not in self._savings:
            self._savings[cost] = cost.merit(self.columns, self.errors)
        return self._savings[cost]


def ranked(designs: Iterable[Design]) -> list[Design]:
    """The highest merit first, however small the difference."""
    return sorted(designs, key=lambda design: (-design.merit.value, design.position))


@dataclass
class _Point:
    """What a design runs, and the figures under each of its seeds."""

    position: Position
    values: Row
    machine: Machine
    subject: Subject
    samples: list[Row] = field(default_factory=list)
    tiered: bool = False
    """Whether any of its accesses has reached tiered memory."""

    def plan(self, runner: Runner) -> Plan[Row]:
        return self.subject.outcomes(runner.setup(self.machine)).then(self._summary)

    def _summary(self, outcomes: Sequence[Outcome]) -> Row:
        self.tiered |= any(reaches_tiers(each.result.counters) for each in outcomes)
        return self.subject.summary(outcomes)


@dataclass
class Designs:
    """Simulates all designs under the runner's seed, and some again under common fresh ones."""

    base: Machine
    axes: Sequence[Axis]
    subject: Callable[[Row], Subject]
    """What a design runs, given its values on the axes that are not parameters."""
    objective: Goal
    conditions: Sequence[Expression]
    runner: Runner
    planned: int
    ties: Ties

    def __post_init__(self) -> None:
        self.done: dict[Position, Design] = {}
        self.impossible: dict[Position, str] = {}
        self.tally = Tally()
        chance = random.Random(f"finalists {self.runner.seed}")
        self.fresh_seeds = tuple(chance.getrandbits(31) for _ in range(FRESH_SEEDS))
        self._points: dict[Position, _Point] = {}
        self._scatter: dict[str, float] = {}

    def __contains__(self, position: Position) -> bool:
        return position in self.done or position in self.impossible

    def __len__(self) -> int:
        return len(self.done) + len(self.impossible)

    def run(self, positions: Iterable[Position]) -> None:
        """Simulates the new ones together."""
        before, points, plans = len(self), [], []
        for position in dict.fromkeys(each for each in positions if each not in self):
            try:
                point = self._point(position)
                plans.append(point.plan(self.runner))
                points.append(point)
            except InputError as error:
                self.impossible[position] = str(error)

        def progress(done: int, total: int) -> None:
            if self.runner.progress:
                self.runner.progress(before + done * len(plans) // total, self.planned)

        summaries = replace(self.runner, progress=progress).carry_out(plans, self.tally)
        for point, summary in zip(points, summaries, strict=True):
            point.samples = [summary]
            self._points[point.position], self.done[point.position] = point, self._judge(point)

    def rerun(self, designs: Iterable[Design]) -> bool:
        """Replaces the figures of those that are not final yet. Returns whether there were any.

        A design was picked for its first figures, so they hold its luck and are dropped.
        """
        points = {d.position: self._points[d.position] for d in designs if not self.final(d)}
        self._sample_afresh(list(points.values()))
        changed = points
        if points and not self._scatter:
            self._scatter = samples.usual_scatter(point.samples for point in points.values())
            changed = self._points
        self.done |= {position: self._judge(point) for position, point in changed.items()}
        return bool(points)

    def final(self, design: Design) -> bool:
        """Whether it was rerun, or runs to its end and so needs no rerun."""
        point = self._points[design.position]
        return len(point.samples) > 1 or not point.subject.sampled

    def unchanged(self, design: Design) -> Design | None:
        """The design's workload on the machine as it is, or None if it cannot run there.

        If that is not among the designs, it is simulated like a finalist, and not kept.
        """
        if known := self.known_unchanged(design):
            return known
        try:
            point = self._point(design.position, unchanged=True)
            if point.subject.sampled:
                self._sample_afresh([point])
            else:
                point.samples = self.runner.carry_out([point.plan(self.runner)], self.tally)
        except InputError:
            return None
        return self._judge(point)

    def known_unchanged(self, design: Design) -> Design | None:
        """The same, if it is among the designs."""
        home = self.homeward(design.position, range(len(self.axes)))
        if home not in self._points:
            return None
        given = self._point(home, unchanged=True).machine
        return self.done[home] if self._points[home].machine.identity == given.identity else None

    def homeward(self, position: Position, indices: Iterable[int]) -> Position:
        """The position with the parameters among these axes nearest to the machine as it is."""
        homes = {index: home for index in indices if (home := self.axes[index].home) is not None}
        return tuple(homes.get(index, at) for index, at in enumerate(position))

    def allowed(self) -> list[Design]:
        """Those that meet the conditions, the highest merit first."""
        return ranked(design for design in self.done.values() if design.allowed)

    def hopeful(self) -> list[Design]:
        """The same, with those that a rerun might show to meet them."""
        every = self.done.values()
        return ranked(d for d in every if d.allowed or (d.borderline and not self.final(d)))

    def finish(self, ensemble: bool) -> None:
        """Says what could not run, and which keys could not act."""
        machines = [point.machine for point in self._points.values()]
        warn_of_idle_keys(machines, ensemble)
        if machines and not any(point.tiered for point in self._points.values()):
            warn_of_unused_tiers(machines, [])
        if self.impossible:
            cause = next(iter(self.impossible.values()))
            if not self.done:
                raise InputError(cause)
            left_out = counted(len(self.impossible), "design")
            warnings.warn(f"left out {left_out} that cannot run, as in: {cause}", stacklevel=3)

    def _point(self, position: Position, unchanged: bool = False) -> _Point:
        values, settings, options = {}, {}, {}
        for axis, at in zip(self.axes, position, strict=True):
            values[axis.name] = axis.values[at]
            if axis.home is None:
                options[axis.name] = axis.values[at]
            elif unchanged and len(axis.values) > 1:
                values[axis.name] = self.base.settings()[axis.name]
            else:
                settings[axis.name] = axis.values[at]
        return _Point(position, values, self.base.replace(settings), self.subject(options))

    def _sample_afresh(self, points: Sequence[_Point]) -> None:
        runners = [replace(self.runner, seed=seed) for seed in self.fresh_seeds]
        plans = [point.plan(runner) for point in points for runner in runners]
        summaries = iter(self.runner.carry_out(plans, self.tally))
        for point in points:
            point.samples = [next(summaries) for _ in runners]

    def _judge(self, point: _Point) -> Design:
        row = {"machine": point.machine.name, **point.values, **samples.merged(point.samples)}
        errors = samples.relative_errors(point.samples, self._scatter)
        if point.subject.sampled:
            row["relative_error"] = errors[point.subject.judged_by[0]]
        row["seeds"] = len(point.samples)
        columns = columns_of(row, point.machine)
        merit = self.objective.merit(columns, errors)
        doubts = {name: self.ties.sigmas * error for name, error in errors.items()}
        seen = [{**columns, **columns_of(sample)} for sample in point.samples]
        found = [verdicts(each, columns, doubts, seen) for each in self.conditions]
        possible = math.isfinite(merit.value) and all(True in each for each in found)
        allowed = possible and not any(False in each for each in found)
        distance = sum(map(Axis.distance, self.axes, point.position))
        borderline = possible and not allowed
        return Design(point.position, distance, row, columns, errors, merit, allowed, borderline)
