"""What the simulated designs say: what matters, the front, and what to choose."""

import math
import statistics
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from xpsim.studies.explore.designs import Design, Designs, ranked
from xpsim.studies.explore.formula import Goal
from xpsim.studies.explore.space import Lines


@dataclass(frozen=True)
class Effect:
    """How much one axis matters.

    With all else fixed, this is the gap in the objective between the axis's best value and its
    worst, in percent of the larger.
    """

    name: str
    mean_percent: float
    """Over the settings of the other axes. NaN if no two designs could be compared."""
    largest_percent: float
    best: Any
    """The value that most often wins, or None if none makes a difference."""
    rising: bool
    """Whether the axis's last value does better than its first."""


def effects(designs: Designs, lines: Lines, within: float) -> list[Effect]:
    """One for each axis that varies, the largest first."""
    found = []
    for index, (axis, its_lines) in enumerate(zip(designs.axes, lines, strict=True)):
        gaps, rise, wins = [], 0.0, Counter[Any]()
        for line in its_lines:
            ran = [designs.done[each] for each in line if each in designs.done]
            ran = [design for design in ran if math.isfinite(design.merit)]
            if len(ran) > 1:
                best, *_, worst = ranked(ran)
                scale = max(abs(best.merit), abs(worst.merit))
                gaps.append(100 * (best.merit - worst.merit) / scale if scale else 0.0)
                rise += ran[-1].merit - ran[0].merit
                wins[axis.values[best.position[index]]] += gaps[-1] > within
        winner = wins.most_common(1)[0][0] if wins.total() else None
        mean = statistics.fmean(gaps) if gaps else math.nan
        if len(axis.values) > 1:
            found.append(Effect(axis.name, mean, max(gaps, default=math.nan), winner, rise >= 0))
    return sorted(found, key=lambda each: -each.mean_percent if each.mean_percent > 0 else 0)


def front(designs: Iterable[Design], costs: Sequence[Goal], within: float) -> list[Design]:
    """The designs that none beats on the objective and all costs, the best objective first.

    A gain of up to `within` percent may be sampling noise, so it justifies no extra cost.
    """
    priced = [(tuple(cost.merit(each.columns) for cost in costs), each) for each in ranked(designs)]
    priced = [pair for pair in priced if all(map(math.isfinite, pair[0]))]
    priced.sort(key=lambda pair: (pair[1].merit, pair[0]), reverse=True)

    exact: list[tuple[tuple[float, ...], Design]] = []
    for savings, design in priced:
        if not any(_no_dearer(other, savings) for other, _ in exact):
            exact.append((savings, design))
    # Thin the front from the top: of the designs close to the best one left, keep the cheapest.
    kept = []
    while exact:
        best_savings, best = exact[0]
        rivals = [p for p in exact if _no_dearer(p[0], best_savings) and near(p[1], best, within)]
        savings = rivals[-1][0]
        equals = (each for other, each in priced if other == savings and near(each, best, within))
        design = min(equals, key=_access_size)
        kept.append(design)
        exact = [
            (other, each)
            for other, each in exact
            if not (_no_dearer(savings, other) and near(design, each, within))
        ]
    return ranked(kept)


def recommended(designs: Sequence[Design], costs: Sequence[Goal], within: float) -> Design:
    """Of the designs close to the best: the cheapest, and then that with the smallest accesses."""
    best = ranked(designs)[0]

    def thrift(design: Design) -> list[float]:
        savings = [cost.merit(design.columns) for cost in costs]
        savings = [-math.inf if math.isnan(saving) else saving for saving in savings]
        return [*savings, -_access_size(design)]

    return max(ranked(each for each in designs if near(each, best, within)), key=thrift)


def near(design: Design, other: Design, within: float) -> bool:
    """Whether the design's objective is at most `within` percent worse than the other's."""
    return design.merit >= other.merit - abs(other.merit) * within / 100


def _access_size(design: Design) -> int:
    return int(design.row.get("access_size", 0))


def _no_dearer(savings: Sequence[float], others: Sequence[float]) -> bool:
    return all(mine >= theirs for mine, theirs in zip(savings, others, strict=True))
