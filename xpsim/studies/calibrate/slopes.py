"""How each row answers to each value, found by regression on trials that move all values at once.

A row feels only a few of its machine's values, and rows of one kind feel much the same ones. The
regression learns which (automatic relevance determination), so it needs fewer trials than values.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from xpsim.engine.table import grouped
from xpsim.measurements.row import Row
from xpsim.studies.calibrate.objective import NO_ANSWER, Array, Objective

MEMORY = 0.06
"""Trials count half once the values have moved this far from them, as a root mean square."""
USUAL_SLOPE = 0.3
USUAL_NOISE = 0.01
ITERATIONS = 12
SIGNIFICANT = 3
"""A value is felt if some row's slope is this many of its standard errors."""


@dataclass(frozen=True)
class Probes:
    """One round's trials, a line for each. Positions run from 0 to 1 over each value's range."""

    positions: Array
    logs: Array


@dataclass(frozen=True)
class Slopes:
    """How the log ratios change with the positions. Lines are rows, and columns are values."""

    means: Array
    variances: Array


def regress(
    objective: Objective, rows: Sequence[Row], history: Sequence[Probes], at: Array
) -> Slopes:
    """The slopes at a position. Those of the values that a row's machine lacks are exactly 0."""
    ranges = objective.stage.bounds
    keys = [*dict.fromkeys(bounds.key for bounds in ranges)]
    # A machine has one value of each key, so the regression has a column for each key.
    products = np.zeros((len(rows), len(keys) + 1, len(keys) + 1))
    counts = np.zeros(len(rows))
    machines = []
    for name, members in grouped(range(len(rows)), lambda at: rows[at].server.machine).items():
        own = np.array([[each.key == key for each in ranges] for key in keys])
        own &= [each in objective.taken[name] for each in ranges]
        machines.append((members, own))
        for probes in history:
            moved = own @ (probes.positions.mean(axis=0) - at)
            weight = 1 / (1 + moved @ moved / max(own.sum(), 1) / MEMORY**2)
            product, count = _products(probes.positions @ own.T, probes.logs[:, members])
            products[members] += weight * product
            counts[members] += weight * count
    kinds = grouped(range(len(rows)), lambda at: _kind(rows[at]))
    by_key = _solve(products, counts, [*kinds.values()])
    means, variances = np.zeros((2, len(rows), len(ranges)))
    for members, own in machines:
        means[members], variances[members] = (each[members] @ own for each in by_key)
    felt = (means**2 > SIGNIFICANT**2 * variances).any(axis=0)
    return Slopes(means * felt, variances * felt)


def _kind(row: Row) -> tuple[object, ...]:
    return row.op, row.memory, row.metric.name, row.far


def _products(positions: Array, logs: Array) -> tuple[Array, NDArray[np.int64]]:
    """For each row, the sums of products of the positions and, last, its logs, about their means.

    Each round has its own mean, since it has its own seed. Trials without an answer are left out.
    """
    answered = (logs != NO_ANSWER).T[:, :, None]
    columns = np.dstack([np.broadcast_to(positions, (len(answered), *positions.shape)), logs.T])
    counts = np.maximum(answered.sum(axis=1, keepdims=True), 1)
    columns = (columns - (columns * answered).sum(axis=1, keepdims=True) / counts) * answered
    return columns.swapaxes(1, 2) @ columns, counts.ravel() - 1


def _solve(products: Array, counts: Array, kinds: Sequence[list[int]]) -> tuple[Array, Array]:
    """Ridge regression, in turn with new estimates of each slope's size and each row's noise."""
    xx, xy, yy = products[:, :-1, :-1], products[:, :-1, -1], products[:, -1, -1]
    expected = np.full(xy.shape, USUAL_SLOPE**2)
    noise = np.full(len(xy), USUAL_NOISE**2)
    for _ in range(ITERATIONS):
        precision = xx / noise[:, None, None] + np.eye(xy.shape[1]) / expected[:, None]
        covariance = np.linalg.inv(precision)
        means = np.einsum("rij,rj->ri", covariance, xy) / noise[:, None]
        variances = np.einsum("rii->ri", covariance)
        known = np.maximum(1 - variances / expected, 0)
        fitted = np.einsum("rij,rj->ri", xx, means)
        left = np.maximum(yy - (means * (2 * xy - fitted)).sum(axis=1), 0)
        noise = (left + USUAL_NOISE**2) / (np.maximum(counts - known.sum(axis=1), 0) + 1)
        expected = means**2 + variances
        for members in kinds:
            usual = (means[members] ** 2).sum(axis=0) / (known[members].sum(axis=0) + 1e-6)
            expected[members] = (expected[members] + usual) / 2
    return means, variances
