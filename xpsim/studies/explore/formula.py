"""Objectives, costs and conditions: expressions on a design's columns."""

from collections.abc import Mapping
from typing import Any

from xpsim.formats.expression import Expression

MAX_LENGTH = 500

Columns = Mapping[str, Any]


class Formula:
    """An expression in which letter case does not matter."""

    def __init__(self, text: str, place: str, example: Columns) -> None:
        """It is tried on the example's columns, so that a mistake shows before any long run."""
        self._expression = Expression(text.lower(), place, MAX_LENGTH)
        self.name = str(self._expression)
        self.number(example)

    def number(self, columns: Columns) -> float:
        """Its value, which is NaN if a figure in it does not apply."""
        return self._expression.number(_lower(columns))

    def holds(self, columns: Columns) -> bool:
        """Whether the condition holds."""
        return self._expression.holds(_lower(columns))


def _lower(columns: Columns) -> Columns:
    return {name: each.lower() if isinstance(each, str) else each for name, each in columns.items()}


class Goal:
    """A formula of which more is better, or less. A leading minus sign turns that around."""

    def __init__(self, text: str, place: str, example: Columns, *, more: bool) -> None:
        self.formula = Formula(text, place, example)
        self.more = more
        if self.formula.name.startswith("-") and self.formula.name[1:] in example:
            self.formula, self.more = Formula(self.formula.name[1:], place, example), not more
        self.name = self.formula.name

    def merit(self, columns: Columns) -> float:
        """Its value, with the sign that makes higher better."""
        return self.formula.number(columns) * (1 if self.more else -1)
