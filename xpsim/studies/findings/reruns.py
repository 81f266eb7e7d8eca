"""Picks the points to simulate again where the sampling error leaves a verdict open."""

from xpsim.studies.findings.quantity import doubts
from xpsim.studies.findings.verdict import FIGURES_TO_REPRODUCE, Verdict

FACTORS = (4, 16)
"""The precision of each round, as a multiple of the user's. Each halves the error."""
HIGHEST_PRECISION = 100
MOST_POINTS = 8
"""Of one finding in one round."""


def precisions(first: float) -> list[float]:
    """That of each round after a run at `first`."""
    return [first * factor for factor in FACTORS if first * factor <= HIGHEST_PRECISION]


def deciding(verdict: Verdict) -> list[int]:
    """The `id` of the points whose error could change the verdict, the weightiest first."""
    waiting = [rule for rule in verdict.rules if not rule.holds]
    if verdict.holds is None or not all(rule.within_error for rule in waiting):
        return []
    gaps = [gap for rule in waiting for gap in rule.gaps]
    unclear = [figure for figure in verdict.figures if not figure.clear]
    lacking = FIGURES_TO_REPRODUCE * len(verdict.figures) - verdict.figures_met
    if 0 < lacking <= len(unclear):
        gaps += [gap for figure in unclear for gap in figure.gaps]
    return doubts(gaps)[:MOST_POINTS]
