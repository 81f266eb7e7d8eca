"""How far candidate values of the parameters are from the measurements."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from xpsim.engine.machine import Machine, Value
from xpsim.engine.runner import Runner
from xpsim.engine.simulation import MAX_PRECISION, MIN_PRECISION
from xpsim.engine.table import grouped
from xpsim.engine.version import MODEL_VERSION
from xpsim.measurements.prediction import Machines, predict
from xpsim.measurements.row import Row, identity
from xpsim.measurements.selection import sample
from xpsim.studies.calibrate.bounds import Bounds, Values
from xpsim.studies.calibrate.checkpoint import Checkpoint
from xpsim.studies.calibrate.stage import Stage

Array = NDArray[np.float64]

NOISE = 0.03
"""Below this log ratio the loss is quadratic: neither side repeats itself any better."""
OUTLIER = 0.7
"""Above this log ratio the loss flattens, so that what the model cannot do does not bend a fit."""
NO_ANSWER = 3.0
"""The log ratio of a row that a candidate cannot run."""
CLEAR_LEAD = 2.5
"""Standard errors by which new values must beat the old. A search also finds lucky ones."""
MOST_LUCK = 0.01
"""A larger lead always counts, however few rows there are."""
BALANCE = 0.8
"""Small families get more than their share of a sample, since the worst family matters too."""
CHECK_SEED = 100_000
"""Added to the seed for a check, so that no round has used it."""
SAVED_AFTER = 2000
"""Simulations, about, between two writes of the checkpoint."""


def row_loss(distances: Array) -> tuple[Array, Array]:
    """The loss of each distance, and that loss's slope divided by the distance."""
    length = np.hypot(distances, NOISE)
    growth = 1 + (length - NOISE) / OUTLIER
    return OUTLIER * np.log(growth), 1 / (length * growth)


@dataclass(frozen=True)
class Batch:
    """Candidates simulated on the same rows. Arrays have a line for each candidate."""

    rows: Sequence[Row]
    weights: Array
    logs: Array
    """log(simulated / measured), or near it where the measured value is below its floor."""

    @cached_property
    def _widths(self) -> Array:
        return np.asarray(np.log1p([row.step / row.scale for row in self.rows]))

    def distances(self, logs: Array) -> Array:
        """The log ratios to the rows' quantisation intervals, which are 0 inside them."""
        return np.asarray(logs - np.clip(logs, 0, self._widths))

    @property
    def _row_losses(self) -> Array:
        return row_loss(self.distances(self.logs))[0]

    @property
    def losses(self) -> Array:
        """A robust weighted mean of the distances; 0.05 is about 5% off."""
        return np.asarray(np.average(self._row_losses, axis=1, weights=self.weights))

    @property
    def clear_best(self) -> int:
        """The candidate with the least loss, or the first if that lead may be luck."""
        best = int(np.argmin(self.losses))
        gains = self._row_losses[0] - self._row_losses[best]
        shares = self.weights / self.weights.sum()
        lead = shares @ gains
        luck = CLEAR_LEAD * float(np.linalg.norm(shares * (gains - lead)))
        return best if lead > min(luck, MOST_LUCK) else 0

    @property
    def errors(self) -> Array:
        """The mean absolute percentage error."""
        return np.asarray(100 * np.abs(np.expm1(self.logs)).mean(axis=1))


@dataclass(frozen=True)
class Objective:
    """A stage's rows, and the machines that take a candidate's values."""

    stage: Stage
    rows: Sequence[Row]
    machines: Mapping[str, Machine]
    """By the name in the data."""
    start: Values
    changes: Mapping[str, Value]
    runner: Runner
    checkpoint: Checkpoint = field(default_factory=Checkpoint)

    def __post_init__(self) -> None:
        if any(row.held_out for row in self.rows):
            raise ValueError("held-out rows must not reach a fit")

    def staged(self) -> "Objective":
        """The same with the stage's precision and temporary values on top of the user's."""
        precision = self.stage.precision * self.runner.precision
        runner = replace(self.runner, precision=min(max(precision, MIN_PRECISION), MAX_PRECISION))
        return replace(self, runner=runner, changes={**self.changes, **self.stage.meanwhile})

    def reseeded(self, offset: int) -> "Objective":
        """The same with a later seed, for both its samples and its simulations."""
        return replace(self, runner=replace(self.runner, seed=self.runner.seed + offset))

    def draw(self, times: int = 1) -> list[Row]:
        """So many times the stage's sample, with all the rows that those simulations answer.

        Each machine gets its share, and what a machine has too few rows for goes to the others.
        """
        runs = grouped(self.rows, lambda row: (row.server, row.benchmark))
        firsts = grouped((rows[0] for rows in runs.values()), lambda row: row.server.machine)
        shares = {name: self.stage.shares.get(name, 1) for name in firsts}
        chosen: list[Row] = []
        for name in sorted(firsts, key=lambda name: len(firsts[name]) / shares[name]):
            count = (times * self.stage.sample - len(chosen)) * shares[name] / sum(shares.values())
            chosen += sample(firsts[name], round(count), self.runner.seed, BALANCE)
            del shares[name]
        return [row for first in chosen for row in runs[first.server, first.benchmark]]

    def check(self, candidates: Sequence[Values], times: int = 1) -> Batch:
        """Simulates the candidates on another sample and with another seed than the search."""
        other = self.reseeded(CHECK_SEED)
        return other.evaluate(candidates, other.draw(times))

    def evaluate(self, candidates: Sequence[Values], rows: Sequence[Row]) -> Batch:
        """Simulates every row for every candidate."""
        return self.simulate([self.machines_for(values) for values in candidates], rows)

    def simulate(self, machines: Sequence[Machines], rows: Sequence[Row]) -> Batch:
        """The same for whole machines. What the checkpoint has is not simulated again."""
        measured = [row.measured for row in rows]
        common = identity(
            [row.id for row in rows],
            measured,
            (self.runner.seed, self.runner.precision, MODEL_VERSION),
        )
        names = [_name(common, each) for each in machines]
        trials = self.checkpoint.trials
        new = {name: each for name, each in zip(names, machines, strict=True) if name not in trials}
        size = -(-SAVED_AFTER // len(rows))
        for part in ([*new][at : at + size] for at in range(0, len(new), size)):
            simulated = predict(rows, [new[name] for name in part], self.runner, tolerant=True)
            with np.errstate(divide="ignore", invalid="ignore"):
                logs = np.log1p((np.array(simulated) - measured) / [row.scale for row in rows])
            logs = np.where(np.isfinite(logs), logs, NO_ANSWER).round(5)
            self.checkpoint.add(dict(zip(part, logs.tolist(), strict=True)))
        weights = np.array([self.stage.weight(row.metric.name) for row in rows])
        return Batch(rows, weights, np.array([trials[name] for name in names]))

    def machines_for(self, values: Values) -> Machines:
        """Each machine tries those of the values that are its own."""
        trial = {
            name: {bounds.key: values[bounds.name] for bounds in ranges}
            for name, ranges in self.taken.items()
        }
        return Machines(self.machines, self.changes, trial)

    @cached_property
    def taken(self) -> dict[str, list[Bounds]]:
        """For each machine, the free values that are its own."""
        return {name: self._taken_by(machine) for name, machine in self.machines.items()}

    def _taken_by(self, machine: Machine) -> list[Bounds]:
        """A value without an owner goes to each machine that has it at the start."""
        ranges = self.stage.bounds
        own = [b for b in ranges if not b.owner and machine[b.key] == self.start[b.name]]
        for layer in machine.layers:
            own += [b for b in ranges if b.owner == layer.name and machine.takes(b.owner, b.key)]
        return [*{bounds.key: bounds for bounds in own}.values()]


def _name(common: str, machines: Machines) -> str:
    given = {name: machine.identity for name, machine in machines.given.items()}
    return identity(common, sorted(given.items()), machines.changes, sorted(machines.trial.items()))
