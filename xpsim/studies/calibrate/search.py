"""One stage's search by CMA-ES."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from xpsim.formats.errors import InputError
from xpsim.studies.calibrate.objective import Objective, Values
from xpsim.studies.calibrate.plan import Bounds, Stage

MIN_SPREAD_IN_STEPS = 0.3
"""Keeps trying an integer's neighbours, where a narrower search would freeze it."""


def require_cma() -> Any:
    """The `cma` package, which is an extra."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            import cma
    except ImportError:
        raise InputError("calibrate needs the cma package: pip install 'xpsim[fitting]'") from None
    return cma


def search(
    objective: Objective, history: list[list[float]], on_generation: Callable[[], None]
) -> list[Values]:
    """The candidates worth a last comparison: the search's mean, and its latest best.

    Each generation's losses are appended to `history`. The search is seeded, so those already
    there are replayed instead of simulated, which is all that resuming takes.
    """
    stage = objective.stage
    if not stage.generations:
        return []
    strategy = _strategy(stage, objective.start, objective.runner.seed)
    for generation in range(stage.generations):
        points = strategy.ask()
        candidates = [_values(stage, point) for point in points]
        if generation == len(history):
            current = objective.reseeded(1 + generation) if stage.resample else objective
            history.append(current.evaluate(candidates, current.draw()).losses.tolist())
            on_generation()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            strategy.tell(points, history[generation])
    best = candidates[int(np.argmin(history[stage.generations - 1]))]
    return [_values(stage, strategy.result.xfavorite), best]


def _strategy(stage: Stage, start: Values, seed: int) -> Any:
    origin = [bounds.position(start[bounds.key]) for bounds in stage.bounds]
    spreads = [_least_spread(bounds, start[bounds.key]) for bounds in stage.bounds]
    if len(origin) == 1:  # cma needs two dimensions; nothing reads the second.
        origin, spreads = [*origin, 0.5], [*spreads, 0]
    random = np.random.default_rng(seed % 2**64)
    options = {
        "bounds": [0, 1],
        "popsize": stage.population,
        "minstd": spreads,
        "randn": lambda *shape: random.standard_normal(shape),
        "seed": np.nan,
        "verbose": -9,
    }
    return require_cma().CMAEvolutionStrategy(np.clip(origin, 0.01, 0.99), stage.spread, options)


def _least_spread(bounds: Bounds, value: float) -> float:
    width = bounds.position(value + bounds.step) - bounds.position(value - bounds.step)
    return min(MIN_SPREAD_IN_STEPS * width / 2, 0.25)


def _values(stage: Stage, point: Any) -> Values:
    return {
        bounds.key: bounds.value(float(position))
        for bounds, position in zip(stage.bounds, point, strict=False)
    }
