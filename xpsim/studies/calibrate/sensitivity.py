"""How much the data say about each fitted parameter."""

from dataclasses import dataclass, replace

import numpy as np

from xpsim.studies.calibrate.objective import NO_ANSWER, Array, Objective, Values
from xpsim.studies.calibrate.plan import Bounds

CHANGE = 1.25
"""Each parameter is multiplied and divided by this, or moved by one step if that is more."""
MIN_EFFECT = 0.005
MIN_EFFECT_OVER_NOISE = 3
OTHER_SEEDS = (1, 2, 3)
MIN_RISE = 0.0005
MAX_COST_OF_RESTORING = 0.002
MAX_LIKENESS = 0.95
"""Two parameters whose effects on the rows have a larger cosine can stand in for each other."""


@dataclass(frozen=True)
class Sensitivity:
    """What a change of one parameter by a quarter does, in percent."""

    key: str
    value: float
    low: float
    high: float
    effect: float
    """The root mean square change of the simulated values."""
    rise: float
    """The rise of the loss, averaged over both directions."""
    doubt: str
    """Why the data do not pin the value down; empty if they do."""


def sensitivities(objective: Objective, values: Values) -> list[Sensitivity]:
    """Moves one parameter at a time, and compares its effect with that of other seeds."""
    ranges, rows = objective.stage.bounds, objective.draw()
    moved = [
        values | {bounds.key: value}
        for bounds in ranges
        for value in _neighbours(bounds, values[bounds.key])
    ]
    batch = objective.evaluate([values, *moved], rows)
    repeats = [objective.reseeded(more).evaluate([values], rows).logs[0] for more in OTHER_SEEDS]
    noise = np.ptp([batch.logs[0], *repeats], axis=0)
    # A neighbour that is no valid machine says nothing.
    logs = np.where(batch.logs == NO_ANSWER, batch.logs[0], batch.logs)
    effects = logs[2::2] - logs[1::2]
    losses = np.where((batch.logs == NO_ANSWER).all(axis=1), batch.losses[0], batch.losses)
    rises = (losses[1::2] + losses[2::2]) / 2 - losses[0]
    sizes = _rms(effects)
    # Each row has its own noise: a few unsteady ones must not hide what the others say.
    felt = _rms(effects * (np.abs(effects) > MIN_EFFECT_OVER_NOISE * noise)) >= MIN_EFFECT
    alike = np.abs(effects @ effects.T) / len(rows) > MAX_LIKENESS * np.outer(sizes, sizes)
    np.fill_diagonal(alike, False)
    found = []
    for index, bounds in enumerate(ranges):
        value = values[bounds.key]
        twins = [ranges[other].key for other in np.flatnonzero(alike[index] & felt)]
        doubt = ""
        if not felt[index]:
            doubt = "its effect is within the noise"
        elif twins:
            doubt = f"trades off against {twins[0]}"
        elif not 0.02 < bounds.position(value) < 0.98:
            doubt = "at a bound"
        elif rises[index] < MIN_RISE:
            doubt = "other values fit as well"
        effect, rise = 100 * float(sizes[index]) / 2, 100 * float(rises[index])
        found.append(Sensitivity(bounds.key, value, bounds.low, bounds.high, effect, rise, doubt))
    return found


def without_drift(
    objective: Objective, found: list[Sensitivity], start: Values
) -> list[Sensitivity]:
    """A search moves even parameters that no row feels. These go back, unless that fits worse."""
    values = {item.key: item.value for item in found}
    back = values | {item.key: start[item.key] for item in found if item.effect < 100 * MIN_EFFECT}
    if back != values:
        moved, restored = objective.evaluate([values, back], objective.draw()).losses
        values = back if restored < moved + MAX_COST_OF_RESTORING else values
    return [replace(item, value=values[item.key]) for item in found]


def _neighbours(bounds: Bounds, value: float) -> tuple[float, float]:
    least = bounds.step or (0 if bounds.low > 0 else (bounds.high - bounds.low) / 20)
    below, above = min(value / CHANGE, value - least), max(value * CHANGE, value + least)
    return bounds.nearest(below), bounds.nearest(above)


def _rms(lines: Array) -> Array:
    return np.asarray(np.sqrt(np.mean(np.square(lines), axis=1)))
