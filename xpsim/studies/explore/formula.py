"""Objectives, costs and conditions: expressions on a design's columns."""

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from xpsim.engine.machine import Machine
from xpsim.formats.expression import Expression
from xpsim.studies.explore.ties import Estimate

MAX_LENGTH = 500
FOR_EVER = 1e12
"""The years that formulas see for an endless life, so that such designs can still be ranked."""

Columns = Mapping[str, Any]


def columns_of(row: Columns, machine: Machine | None = None) -> Columns:
    """What formulas see: the row, each parameter in its declared unit, and text in lower case."""
    columns = dict(row)
    if columns.get("lifetime_years") == math.inf:
        columns["lifetime_years"] = FOR_EVER
    if machine:
        for key, parameter in machine.parameters().items():
            columns[key] = machine.text(key) if parameter.kind == "choice" else machine[key]
    return {name: each.lower() if isinstance(each, str) else each for name, each in columns.items()}


def formula(text: str, place: str, example: Columns) -> Expression:
    """Tries it on the example's columns, so that a mistake shows before any long run."""
    expression = Expression(text.lower(), place, MAX_LENGTH)
    expression.number(example)
    return expression


class Goal:
    """A formula of which more is better, or less. A leading minus sign turns that around."""

    def __init__(self, text: str, place: str, example: Columns, *, more: bool) -> None:
        self.formula, self.more = formula(text, place, example), more
        if (name := str(self.formula)).startswith("-") and name[1:] in example:
            self.formula, self.more = formula(name[1:], place, example), not more
        self.name = str(self.formula)

    def merit(self, columns: Columns, errors: Mapping[str, float]) -> Estimate:
        """Its value, with the sign that makes higher better, from columns with relative errors.

        The figures of one sample may err together, so what their errors do is simply added.
        """
        value = self.formula.number(columns)
        moves = [abs(self.formula.number(c) - value) for c in _moved(self.formula, columns, errors)]
        error = sum(filter(math.isfinite, moves)) / 2  # Each column was moved both ways.
        return Estimate(value if self.more else -value, error, simulated=bool(moves))


def verdicts(
    condition: Expression, columns: Columns, doubts: Mapping[str, float], seen: Iterable[Columns]
) -> set[bool]:
    """Whether it holds: in each sample seen, and with each column off by its share in `doubts`."""
    return set(map(condition.holds, (columns, *seen, *_moved(condition, columns, doubts))))


def _moved(formula: Expression, columns: Columns, shares: Mapping[str, float]) -> Iterator[Columns]:
    """The columns, with one of those that the formula names raised or lowered by its share."""
    for name in formula.names:
        if name in shares:
            for factor in (1 - shares[name], 1 + shares[name]):
                yield {**columns, name: columns[name] * factor}
