"""The loss as it would be if each row's log ratio were linear in the values' positions."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import minimize

from xpsim.studies.calibrate.objective import NO_ANSWER, Array, Batch, row_loss
from xpsim.studies.calibrate.slopes import Slopes

USUAL_ERROR = 0.08
"""How far a row of a good fit is off. It sets how much the rows count against the prior."""


@dataclass(frozen=True)
class Linear:
    """The rows at one position, their slopes there, and the prior."""

    position: Array
    batch: Batch
    """Its only candidate is the position."""
    slopes: Slopes
    anchor: Array
    """The position towards which the prior pulls."""
    prior_width: float

    @cached_property
    def shares(self) -> Array:
        """Each row's part in the loss. One without an answer cannot say where to go."""
        weights = self.batch.weights
        return np.asarray(weights / weights.sum() * (self.batch.logs[0] != NO_ANSWER))

    @cached_property
    def resolution(self) -> float:
        """The difference in loss that so many rows can just tell from chance."""
        weights = self.batch.weights
        return float(USUAL_ERROR * (weights @ weights) / weights.sum() ** 2)

    def prior(self, position: Array) -> float:
        """What the prior adds to the loss."""
        return (
            self.resolution * float(np.sum(((position - self.anchor) / self.prior_width) ** 2)) / 2
        )

    @cached_property
    def stiffness(self) -> Array:
        """The weight of each row in the least squares that equal the robust loss here."""
        return np.asarray(self.shares * row_loss(self.batch.distances(self.batch.logs[0]))[1])

    @cached_property
    def curvature(self) -> Array:
        """The second derivatives of the loss with the prior."""
        slopes = self.slopes.means
        prior = self.resolution / self.prior_width**2 * np.eye(len(self.position))
        return np.asarray(slopes.T * self.stiffness @ slopes + prior)

    @cached_property
    def leeway(self) -> Array:
        """The standard error that each position would have if all the others were known."""
        return np.asarray(np.sqrt(self.resolution / np.diag(self.curvature)))

    @cached_property
    def covariance(self) -> Array:
        """How far the positions could be from here, together, for all that the rows say."""
        return np.asarray(self.resolution * np.linalg.inv(self.curvature))

    def loss(self, position: Array) -> tuple[float, Array]:
        """The loss with the prior, and its gradient."""
        logs = self.batch.logs[0] + self.slopes.means @ (position - self.position)
        distances = self.batch.distances(logs)
        losses, stiffness = row_loss(distances)
        pull = self.resolution / self.prior_width**2 * (position - self.anchor)
        gradient = (self.shares * stiffness * distances) @ self.slopes.means + pull
        return float(self.shares @ losses) + self.prior(position), gradient

    def best(self, damping: Array, low: Array, high: Array) -> Array:
        """Where the loss is least between two corners, if each move costs its damping."""
        # In these units all values are about equally stiff, which the solver needs to converge.
        unit = np.sqrt(self.resolution / (np.diag(self.curvature) + damping))

        def cost(scaled: Array) -> tuple[float, Array]:
            move = scaled * unit
            loss, gradient = self.loss(self.position + move)
            loss, gradient = loss + float(damping @ move**2) / 2, gradient + damping * move
            return loss / self.resolution, gradient * unit / self.resolution

        box = np.array([low - self.position, high - self.position]).T / unit[:, None]
        found = minimize(cost, np.clip(0, *box.T), jac=True, method="L-BFGS-B", bounds=box)
        return np.asarray(self.position + found.x * unit)
