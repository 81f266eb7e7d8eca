"""What the simulated designs say: what matters, the front, and what to choose.

Nothing here depends on a difference that `Ties` does not confirm, so a tie has one answer for
every seed.
"""

import math
import statistics
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from operator import attrgetter
from typing import Any

from xpsim.engine.table import grouped
from xpsim.studies.explore.designs import Design, Designs, ranked
from xpsim.studies.explore.formula import Goal
from xpsim.studies.explore.space import Lines
from xpsim.studies.explore.ties import Ties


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
    """Whether the axis's last value does no worse than its first."""
    error_percent: float = 0
    """The standard error of a gap, in percentage points."""
    tied: bool = False
    """Whether all its values tie, wherever they were compared. The gaps are then 0."""


@dataclass(frozen=True)
class Gain:
    """How much better the objective is than on the machine as it is, with the same workload."""

    base: float
    """The objective on that machine."""
    percent: float
    error_percent: float
    """The standard error, in percentage points."""
    tied: bool


def effects(designs: Designs, lines: Lines) -> list[Effect]:
    """One for each axis that varies, the largest first."""
    found = []
    for index, (axis, its_lines) in enumerate(zip(designs.axes, lines, strict=True)):
        ran = ([designs.done[each] for each in line if each in designs.done] for line in its_lines)
        rated = ([each for each in line if math.isfinite(each.merit.value)] for line in ran)
        if len(axis.values) > 1:
            found.append(_effect(designs, index, [line for line in rated if len(line) > 1]))
    return sorted(found, key=lambda each: -each.mean_percent if each.mean_percent > 0 else 0)


def _effect(designs: Designs, index: int, lines: Sequence[Sequence[Design]]) -> Effect:
    axis, ties = designs.axes[index], designs.ties
    if not lines:
        return Effect(axis.name, math.nan, math.nan, None, True, math.nan)
    gaps, errors, rise, wins = [], [], 0.0, Counter[Any]()
    for line in lines:
        best, *_, worst = (design.merit for design in ranked(line))
        scale = max(abs(best.value), abs(worst.value)) / 100 or math.inf
        gaps.append((best.value - worst.value) / scale)
        errors.append(math.hypot(best.error, worst.error) / scale)
        if len(winners := tied(line, ties)) < len(line):
            wins[axis.values[min(winners, key=_plainness).position[index]]] += 1
        if len(tied([line[0], line[-1]], ties)) == 1:
            rise += line[-1].merit.value - line[0].merit.value
    error = statistics.fmean(errors)
    if not wins:
        return Effect(axis.name, 0.0, 0.0, None, True, error, tied=True)
    ((winner, _),) = wins.most_common(1)
    return Effect(axis.name, statistics.fmean(gaps), max(gaps), winner, rise >= 0, error)


def tied(designs: Sequence[Design], ties: Ties) -> list[Design]:
    """Those that none beats on the objective."""
    return ties.unbeaten(designs, attrgetter("merit"))


def recommended(designs: Sequence[Design], costs: Sequence[Goal], ties: Ties) -> Design:
    """Of the designs that tie for the best: the cheapest, and of those the plainest."""
    left = tied(designs, ties)
    for cost in costs:
        left = ties.unbeaten(left, partial(Design.saving, cost=cost))
    return min(left, key=_plainness)


def in_order(designs: Sequence[Design], costs: Sequence[Goal], ties: Ties) -> list[Design]:
    """The recommended design, those that tie with it from the cheapest up, and then the rest."""

    def thrift(design: Design) -> tuple[object, ...]:
        exact = (each.value for each in map(design.saving, costs) if not each.simulated)
        return [math.inf if math.isnan(each) else -each for each in exact], _plainness(design)

    if not designs:
        return []
    order = [recommended(designs, costs, ties), *sorted(tied(designs, ties), key=thrift)]
    return list({design.position: design for design in (*order, *ranked(designs))}.values())


def front(designs: Iterable[Design], costs: Sequence[Goal], ties: Ties) -> list[Design]:
    """The recommended design, then the one to recommend of all that are cheaper, and so on."""
    left = [d for d in designs if all(math.isfinite(d.saving(cost).value) for cost in costs)]
    kept = []
    while left:
        kept.append(choice := recommended(left, costs, ties))
        left = [d for d in left if any(ties.beats(d.saving(c), choice.saving(c)) for c in costs)]
    return kept


def by_size(designs: Iterable[Design]) -> list[list[Design]]:
    """The designs of each access size, from the smallest up. None if there is only one size."""
    sizes = grouped(designs, _access_size)
    return [sizes[size] for size in sorted(sizes)] if len(sizes) > 1 else []


def gain_over_unchanged(designs: Designs, design: Design) -> Gain | None:
    """None if no parameter varies, or the machine as it is cannot run the design's workload."""
    if not any(axis.home is not None and len(axis.values) > 1 for axis in designs.axes):
        return None
    base = designs.unchanged(design)
    return gain(design, base, designs.objective, designs.ties) if base else None


def gain(design: Design, base: Design, objective: Goal, ties: Ties) -> Gain | None:
    """None if the base has no objective to compare with."""
    new, old = design.merit, base.merit
    if not (old.value and math.isfinite(old.value)):
        return None
    ratio = new.value / old.value
    error = 0 if design is base else math.hypot(new.error, ratio * old.error)
    percent, error_percent = (
        100 * each / abs(old.value) for each in (new.value - old.value, error)
    )
    level = len(tied([design, base], ties)) == 2
    return Gain(objective.formula.number(base.columns), percent, error_percent, level)


def _plainness(design: Design) -> tuple[object, ...]:
    """The smallest accesses first, then the nearest to the machine as it is, then low values."""
    return _access_size(design), design.distance, design.position


def _access_size(design: Design) -> int:
    return int(design.row.get("access_size", 0))
