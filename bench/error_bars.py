"""Checks the error that a result states against what other seeds really show."""

import statistics
import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice

from bench.measure import Report, Target
from bench.points import Point, random_points
from xpsim.engine.runner import Runner
from xpsim.engine.simulation import free_cores, simulate

POINTS = 200
OTHER_SEEDS = 20
_Z_95 = 1.96


@dataclass(frozen=True)
class Trial:
    """One result, and the rates that the same point has under other seeds."""

    point: Point
    rate: float
    stated: float
    """The standard error, as a share of the rate."""
    has_caveat: bool
    cpu_s: float
    others: Sequence[float]

    @property
    def covers(self) -> bool:
        """Whether the stated 95% interval holds the mean of the other seeds."""
        return abs(statistics.mean(self.others) - self.rate) <= _Z_95 * self.stated * self.rate

    @property
    def scatter(self) -> float:
        """The other seeds' standard deviation over the stated error."""
        return statistics.stdev(self.others) / (self.stated * self.rate)


def try_points(count: int, other_seeds: int, precision: float = 1, seed: int = 1) -> list[Trial]:
    """Simulates that many random points, each under one seed and then under the others."""
    trial = partial(_trial, other_seeds=other_seeds, precision=precision)
    return Runner().map(trial, islice(random_points(seed), count))


def error_bars() -> Report:
    """Stated errors against other seeds, and what they cost."""
    return judge(try_points(POINTS, OTHER_SEEDS))


def judge(trials: Sequence[Trial]) -> Report:
    """The targets that the trials bear on."""
    worst = max(trials, key=lambda trial: trial.scatter)
    errors = [100 * trial.stated for trial in trials]
    costs = [trial.cpu_s for trial in trials]
    covered = Target(
        "Stated 95% intervals that hold the mean of the other seeds",
        100 * statistics.mean(trial.covers for trial in trials),
        "%",
        at_least=90,
    )
    targets = [
        covered,
        Target("Largest scatter over the stated error", worst.scatter, "×", at_most=2),
        Target("Median standard error", statistics.median(errors), "%", at_most=1),
        Target("Median cost", statistics.median(costs), " CPU-s", at_most=0.3),
    ]
    others = {
        "Median scatter over the stated error": (
            f"{statistics.median(trial.scatter for trial in trials):.2f}×"
        ),
        "Largest standard error": f"{max(errors):.1f}%",
        "Mean cost": f"{statistics.mean(costs):.2f} CPU-s",
        "Results with a caveat": f"{sum(trial.has_caveat for trial in trials)} of {len(trials)}",
        "The point with the largest scatter": str(worst.point),
    }
    rows = [target.row()[:2] for target in targets] + [list(row) for row in others.items()]
    return Report(["What", "Measured"], rows, covered, targets[1:])


def _trial(point: Point, other_seeds: int, precision: float) -> Trial:
    run = partial(simulate, point.workload(), point.machine(), precision=precision)
    free_cores.set(None)  # Other cores' work would escape this thread's clock.
    start = time.thread_time()
    result = run(seed=1)
    cpu_s = time.thread_time() - start
    others = [run(seed=2 + number).bandwidth_gb_s for number in range(other_seeds)]
    stated = result.relative_error
    return Trial(point, result.bandwidth_gb_s, stated, bool(result.caveats), cpu_s, others)
