"""Asks each of the machine's other fits what it makes of an exploration's designs."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from xpsim.engine.ensemble import ranges, span
from xpsim.engine.machine import Machine
from xpsim.engine.table import Row
from xpsim.studies.explore import analysis, finals
from xpsim.studies.explore.designs import Design, Designs
from xpsim.studies.explore.formula import Goal

SHIPPED = "shipped"


@dataclass(frozen=True)
class Opinion:
    """What one fit says of the recommended design."""

    fit: str
    verdict: Literal["holds", "ties", "loses"]
    """It would recommend it too; or another that is no better; or it beats or forbids it."""
    recommended: Row | None
    """Its own choice, by the axes that vary."""
    gain_percent: float
    """That of the design in question, over the unchanged machine under this fit."""


@dataclass(frozen=True)
class Agreement:
    """How far the recommendation holds over all fits, the shipped one among them."""

    holds: int
    """In how many fits the same design would be recommended."""
    gain_low_percent: float
    gain_high_percent: float
    fits: tuple[Opinion, ...]


def consult(
    designs: Designs, fits: Mapping[str, Machine], costs: Sequence[Goal]
) -> Agreement | None:
    """Adds the ranges to each design's row. Returns None if there is no recommendation."""
    others = {name: _repeated(designs, fit) for name, fit in fits.items()}
    for position, design in designs.done.items():
        twins = [design, *(e.done[position] for e in others.values() if position in e.done)]
        objective = designs.objective.formula.number
        design.row.update(ranges([t.row | {"objective": objective(t.columns)} for t in twins]))
    if not designs.allowed():
        return None
    choice = analysis.recommended(designs.allowed(), costs, designs.ties)
    for each in others.values():
        finals.settle(each, costs)
    every = [(SHIPPED, designs), *others.items()]
    opinions = tuple(_opinion(name, each, choice, costs) for name, each in every)
    holds = sum(opinion.verdict == "holds" for opinion in opinions)
    return Agreement(holds, *span(opinion.gain_percent for opinion in opinions), opinions)


def _repeated(designs: Designs, fit: Machine) -> Designs:
    """The same designs on another fit, each under the seeds that it had."""
    again = replace(designs, base=fit)
    again.tally = designs.tally
    again.run(designs.done)
    again.rerun([each for at, each in again.done.items() if designs.final(designs.done[at])])
    return again


def _opinion(name: str, designs: Designs, choice: Design, costs: Sequence[Goal]) -> Opinion:
    allowed, twin = designs.allowed(), designs.done.get(choice.position)
    gain = analysis.gain_over_unchanged(designs, twin) if twin else None
    percent = gain.percent if gain else math.nan
    if not allowed:
        return Opinion(name, "loses", None, percent)
    best = analysis.recommended(allowed, costs, designs.ties)
    values = {axis.name: best.row[axis.name] for axis in designs.axes if len(axis.values) > 1}
    if best is twin:
        return Opinion(name, "holds", values, percent)
    level = any(each is twin for each in analysis.tied(allowed, designs.ties))
    return Opinion(name, "ties" if level else "loses", values, percent)
