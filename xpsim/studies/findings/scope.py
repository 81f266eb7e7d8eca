"""What the names in a finding's expressions stand for."""

import ast
import math
import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from xpsim.formats.errors import InputError
from xpsim.formats.expression import Expression, Names, numbers
from xpsim.studies.findings.conditions import Decision, between, decide, near
from xpsim.studies.findings.points import Point, select
from xpsim.studies.findings.quantity import (
    MARGIN,
    Quantity,
    calculate,
    common_unit,
    quantity,
    read,
    total,
)

MAX_LENGTH = 600
MAX_DEPTH = 50
DEFAULT_METRIC = "bandwidth_gb_s"


@dataclass(eq=False)
class _Run:
    """A metric at some points of a run. A call such as `run(threads=8)` keeps fewer of them."""

    points: Sequence[Point]
    metric: str
    used: set[int]

    def __iter__(self) -> Iterator[Quantity]:
        self.used.update(map(id, self.points))
        return (read(point, self.metric) for point in self.points)

    def __call__(self, /, **wanted: Any) -> "_Run":
        return replace(self, points=select(self.points, wanted))


def _reduce(reduction: Callable[[list[Quantity]], Quantity], *arguments: Any) -> float:
    given = numbers([value for argument in arguments for value in numbers(argument)])
    if any(map(math.isnan, given)):
        return math.nan
    values = list(map(quantity, given))
    result = reduction(values)
    return Quantity(result, result.errors, common_unit(values))


def _best(run: Any, axis: Any, /) -> Quantity:
    """Its error reaches to the furthest value at which the metric may be just as high."""
    if not isinstance(run, _Run):
        raise InputError('expected a run first, as in best(run, "axis")')
    values = list(run)
    top = max(values)
    place = read(top.points[0], str(axis))
    leads = ((value.points[0], calculate(operator.sub, top, value)) for value in values)
    tied = [top.points[0], *(point for point, lead in leads if lead < MARGIN * lead.error)]
    reach = max(abs(point.number(str(axis)) - place) for point in tied)
    source = tuple(map(id, tied)), f"best {axis} by {run.metric}"
    return Quantity(place, {source: reach / MARGIN}, place.unit)


_FUNCTIONS = {
    "max": partial(_reduce, max),
    "min": partial(_reduce, min),
    "sum": partial(_reduce, total),
    "mean": partial(_reduce, lambda each: calculate(operator.truediv, total(each), len(each))),
    "best": _best,
    "near": near,
    "between": between,
}
FUNCTIONS = (*_FUNCTIONS, "price")


@dataclass(frozen=True)
class Scope:
    """What the names in an expression stand for."""

    runs: Mapping[str, Sequence[Point]]
    prices: Mapping[str, float]
    each: str = ""
    used: set[int] = field(default_factory=set)
    """Collects the `id` of each point whose numbers an expression reads."""

    def number(self, text: str) -> Quantity:
        """The value of an expression that gives one number."""
        expression, names = self._read(text)
        return quantity(expression.number(names))

    def test(self, text: str, unit: str | None = None) -> Decision:
        """Whether a condition holds, with the evidence in that unit or else in its own."""
        return decide(*self._read(text), unit)

    def _read(self, text: str) -> tuple[Expression, Names]:
        expression = Expression(text, "", MAX_LENGTH, calls=True, step=calculate)
        level: list[Any] = [expression.tree]
        for _ in range(MAX_DEPTH):
            constants = (node.value for node in level if isinstance(node, ast.Constant))
            if any(isinstance(value, int | float) and value > 1e300 for value in constants):
                raise InputError("a number that is too large")
            level = [child for node in level for child in ast.iter_child_nodes(node)]
        if level:
            raise InputError(f"an expression nested deeper than the limit of {MAX_DEPTH} levels")
        names = {**_FUNCTIONS, "price": self._price, "true": True, "false": False}
        names |= {"each": self.each} if self.each else {}
        for name in expression.names:
            run, _, metric = name.partition(".")
            if run in self.runs:
                names[name] = _Run(self.runs[run], metric or DEFAULT_METRIC, self.used)
            elif name not in names:
                raise InputError(
                    f"{name}: expected a number, a run ({', '.join(self.runs)}), "
                    f"a function ({', '.join(FUNCTIONS)}) or quoted text"
                )
        return expression, names

    def _price(self, name: Any, /) -> Quantity:
        if str(name) not in self.prices:
            raise InputError(f"no price for {name}; expected it under `prices`")
        return Quantity(self.prices[str(name)], unit=None)
