"""One stage's search, by the Levenberg-Marquardt method on slopes that regression finds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import filterfalse

import numpy as np

from xpsim.measurements.row import Row
from xpsim.studies.calibrate.bounds import Values
from xpsim.studies.calibrate.linear import Linear
from xpsim.studies.calibrate.objective import Array, Objective
from xpsim.studies.calibrate.slopes import Probes, regress

PROBE = 0.07
"""A probe moves each value by at least this share of its range, to stand out from the noise."""
LONGEST_MOVE = 0.3
CAUTIONS = (0.25, 1, 4)
"""Each round tries a step with each of these multiples of its damping."""
MOST_CAUTION = 64
STIFFNESS_DAMPING = 0.05
"""A value that the rows feel strongly leaves the linear range sooner, so it is damped more."""

Report = Callable[[str], None]


@dataclass
class Search:
    """Where a search is, and what it has learnt on the way. Its rows stay the same throughout."""

    objective: Objective
    rows: Sequence[Row]
    values: Values
    anchor: Values
    """The values towards which a weak prior pulls."""
    history: list[Probes] = field(default_factory=list)
    caution: float = 1
    leeway: Array | float = 0
    """A value that the rows hardly feel is probed further, as it may sit on a plateau."""

    def __post_init__(self) -> None:
        self.stage = self.objective.stage
        self.values = {b.name: b.inside(self.values[b.name]) for b in self.stage.bounds}

    def run(self, report: Report) -> None:
        """Takes the stage's rounds."""
        stage = self.stage
        for number in range(1, stage.rounds + 1):
            self.probe()
            loss = self.step()
            report(f"{stage.name}: round {number} of {stage.rounds}, loss {loss:.4f}")
        if not self.history:
            self.probe()

    def probe(self) -> None:
        """Simulates trials around the present values. Each value is higher in half of them."""
        stage = self.stage
        count = stage.probes if self.history else stage.survey or 2 * stage.probes
        random = np.random.default_rng([self.objective.runner.seed % 2**64, len(self.history)])
        signs = random.permuted(np.resize([1, -1], (len(stage.bounds), count)), axis=1).T
        sizes = np.maximum(self.leeway, self._least_moves()).clip(PROBE)
        trials = [self.at(self.position(self.values) + sizes * each) for each in signs]
        logs = self._seeded(len(self.history)).evaluate(trials, self.rows).logs
        self.history.append(Probes(np.array([self.position(each) for each in trials]), logs))

    def linear(self) -> Linear:
        """The linear model at the present values."""
        position = self.position(self.values)
        batch = self._seeded(len(self.history) - 1).evaluate([self.values], self.rows)
        slopes = regress(self.objective, self.rows, self.history, position)
        return Linear(position, batch, slopes, self.position(self.anchor), self.stage.prior)

    def step(self, cautions: Sequence[float] = CAUTIONS) -> float:
        """Simulates a step for each caution, takes the best if it helps, and returns the loss."""
        linear = self.linear()
        self.leeway = linear.leeway
        doubt = linear.stiffness @ linear.slopes.variances
        damping = doubt + STIFFNESS_DAMPING * np.diag(linear.curvature)
        damping += linear.resolution / self.stage.spread**2
        reach = np.maximum(LONGEST_MOVE, self._least_moves())
        steps = [self._best(linear, damping * self.caution * each, reach) for each in cautions]
        trials = [self.values, *steps]
        losses = self._seeded(len(self.history) - 1).evaluate(trials, self.rows).losses
        best = int(np.argmin(losses + [linear.prior(self.position(each)) for each in trials]))
        self.values = trials[best]
        caution = self.caution * cautions[best - 1]  # If none helps, this is the last and largest.
        self.caution = min(max(caution, 1 / MOST_CAUTION), MOST_CAUTION)
        return float(losses[best])

    def jump(self) -> None:
        """Goes to where the linear model is best, however far that is and whatever it costs."""
        nothing = np.zeros(len(self.values))
        self.values = self._best(self.linear(), nothing, nothing + 1)

    def without(self, gone: Callable[[Row], bool]) -> "Search":
        """A copy that has never seen some of the rows, though it starts from the same values."""
        kept = [not gone(row) for row in self.rows]
        return replace(
            self,
            objective=replace(self.objective, rows=[*filterfalse(gone, self.objective.rows)]),
            rows=[*filterfalse(gone, self.rows)],
            history=[Probes(each.positions, each.logs[:, kept]) for each in self.history],
        )

    def position(self, values: Values) -> Array:
        """Where each value lies in its range."""
        return np.array([bounds.position(values[bounds.name]) for bounds in self.stage.bounds])

    def at(self, position: Array) -> Values:
        """The allowed values nearest to a position."""
        pairs = zip(self.stage.bounds, position.tolist(), strict=True)
        return {bounds.name: bounds.value(place) for bounds, place in pairs}

    def _best(self, linear: Linear, damping: Array, reach: Array) -> Values:
        """Counts and flags are rounded first, so that the other values can make up for that."""
        low, high = np.clip([linear.position - reach, linear.position + reach], 0, 1)
        rounded = self.position(self.at(linear.best(damping, low, high)))
        whole = self._least_moves() > 0
        low, high = np.where(whole, rounded, [low, high])
        return self.at(rounded if whole.all() else linear.best(damping, low, high))

    def _least_moves(self) -> Array:
        return np.array([each.least_move(self.values[each.name]) for each in self.stage.bounds])

    def _seeded(self, number: int) -> Objective:
        return self.objective.reseeded(number) if self.stage.resample else self.objective
