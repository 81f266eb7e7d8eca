"""Objectives, costs and conditions: expressions on a design's columns."""

from collections.abc import Mapping
from typing import Any

from xpsim.engine.machine import Machine
from xpsim.formats.expression import Expression

MAX_LENGTH = 500

Columns = Mapping[str, Any]


def columns_of(row: Columns, machine: Machine) -> Columns:
    """What formulas see: the row, each parameter in its declared unit, and text in lower case."""
    columns = dict(row)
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

    def merit(self, columns: Columns) -> float:
        """Its value, with the sign that makes higher better."""
        return self.formula.number(columns) * (1 if self.more else -1)
