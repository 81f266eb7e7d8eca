"""How much the data say about each fitted parameter, from the curvature of the loss."""

from dataclasses import dataclass

import numpy as np

from xpsim.studies.calibrate.bounds import Bounds
from xpsim.studies.calibrate.search import Search

CHANGE = 1.25
"""Effects are stated for a value multiplied and divided by this, or moved by a step if more."""
PINNED = 0.1
"""The data pin a value down if its standard error is below this share of its range."""
EDGE = 0.02


@dataclass(frozen=True)
class Sensitivity:
    """A fitted value, and what a change of it by a quarter does, in percent."""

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
    presses: str = ""
    """"lower" or "upper" if the rows would take it beyond that bound."""
    owner: str = ""
    """The part or machine whose value it is, in a joint fit."""
    before: float = 0


def sensitivities(search: Search) -> list[Sensitivity]:
    """For each free value, at the present values of the search."""
    linear, ranges = search.linear(), search.stage.bounds
    curvatures = np.diag(linear.curvature)
    errors = np.sqrt(np.diag(linear.covariance))
    likeness = np.abs(linear.covariance) / np.outer(errors, errors) - np.eye(len(ranges))
    # How far each value would go on its own if it had no bounds, in its standard errors.
    urges = -linear.loss(linear.position)[1] / curvatures / linear.leeway
    found = []
    for index, bounds in enumerate(ranges):
        value, position = search.values[bounds.name], linear.position[index]
        takers = {name for name, own in search.objective.taken.items() if bounds in own}
        slopes = linear.slopes.means[[row.server.machine in takers for row in search.rows], index]
        is_flag = bounds.step >= bounds.high - bounds.low
        side = "" if is_flag or EDGE < position < 1 - EDGE else ("lower", "upper")[round(position)]
        doubt = ""
        if linear.leeway[index] > PINNED:
            doubt = "its effect is within the noise"
        elif errors[index] > PINNED:
            doubt = f"trades off against {ranges[likeness[index].argmax()].name}"
        elif side:
            doubt = "at a bound"
        move = _quarter(bounds, value)
        found.append(
            Sensitivity(
                bounds.key,
                value,
                bounds.low,
                bounds.high,
                effect=100 * move * float(np.sqrt(slopes @ slopes / max(len(slopes), 1))),
                rise=100 * float(curvatures[index]) * move**2 / 2,
                doubt=doubt,
                presses=side if urges[index] * np.sign(position - 0.5) > 1 else "",
                owner=bounds.owner,
                before=search.objective.start[bounds.name],
            )
        )
    return found


def _quarter(bounds: Bounds, value: float) -> float:
    """That change of a value, as a share of its range."""
    if bounds.low > 0:
        share = float(np.log(CHANGE) / np.log(bounds.high / bounds.low))
    else:
        share = max(value * (CHANGE - 1) / (bounds.high - bounds.low), 0.05)
    return max(share, bounds.least_move(value))
