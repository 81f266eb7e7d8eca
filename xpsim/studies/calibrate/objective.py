"""How far candidate values of the parameters are from the measurements."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from xpsim.engine.machine import Machine, Value
from xpsim.engine.runner import Runner
from xpsim.engine.table import grouped
from xpsim.measurements.prediction import Machines, predict
from xpsim.measurements.row import Row
from xpsim.measurements.selection import sample
from xpsim.studies.calibrate.plan import Stage

Values = dict[str, float]
Array = NDArray[np.float64]

NOISE = 0.02
"""Below this log ratio the loss is quadratic: the hardware repeats itself no better."""
OUTLIER = 0.7
"""Above this log ratio the loss flattens, so that what the model cannot do does not bend a fit."""
NO_ANSWER = 3.0
"""The log ratio of a row that a candidate cannot run."""
CLEAR_LEAD = 2.5
"""Standard errors by which new values must beat the old. A search also finds lucky ones."""
MOST_LUCK = 0.01
"""A larger lead always counts, however few rows there are."""
BALANCE = 0.5
"""Small families get more than their share of a sample, since the worst family matters too."""


@dataclass(frozen=True)
class Batch:
    """Candidates simulated on the same rows. Arrays have a line for each candidate."""

    rows: Sequence[Row]
    weights: Array
    logs: Array
    """log(simulated / measured), or near it where the measured value is below its floor."""

    @property
    def _row_losses(self) -> Array:
        """By the log ratio to the quantisation interval, which is 0 inside it."""
        widths = np.log1p([row.step / row.scale for row in self.rows])
        distances = self.logs - np.clip(self.logs, 0, widths)
        smooth = np.hypot(distances, NOISE) - NOISE
        return np.asarray(OUTLIER * np.log1p(smooth / OUTLIER))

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

    def __post_init__(self) -> None:
        if any(row.held_out for row in self.rows):
            raise ValueError("held-out rows must not reach a fit")

    def reseeded(self, offset: int) -> "Objective":
        """The same with a later seed, for both its samples and its simulations."""
        return replace(self, runner=replace(self.runner, seed=self.runner.seed + offset))

    def draw(self, times: int = 1) -> list[Row]:
        """So many times the stage's sample, with all the rows that those simulations answer."""
        runs = grouped(self.rows, lambda row: (row.server, row.benchmark))
        count = times * self.stage.sample
        chosen = sample((rows[0] for rows in runs.values()), count, self.runner.seed, BALANCE)
        return [row for first in chosen for row in runs[first.server, first.benchmark]]

    def evaluate(self, candidates: Sequence[Values], rows: Sequence[Row]) -> Batch:
        """Simulates every row for every candidate, in one call of the runner."""
        return self.simulate([self.machines_for(values) for values in candidates], rows)

    def simulate(self, machines: Sequence[Machines], rows: Sequence[Row]) -> Batch:
        """The same for whole machines."""
        simulated = np.array(predict(rows, machines, self.runner, tolerant=True))
        with np.errstate(divide="ignore", invalid="ignore"):
            misses = simulated - [row.measured for row in rows]
            logs = np.log1p(misses / [row.scale for row in rows])
        logs = np.where(np.isfinite(logs), logs, NO_ANSWER)
        return Batch(rows, np.array([self.stage.weight(row.metric.name) for row in rows]), logs)

    def machines_for(self, values: Values) -> Machines:
        """Each machine tries these values, but for those in which it differs from the start."""
        fitted = {
            name: {key: value for key, value in values.items() if machine[key] == self.start[key]}
            for name, machine in self.machines.items()
        }
        return Machines(self.machines, self.changes, fitted)
