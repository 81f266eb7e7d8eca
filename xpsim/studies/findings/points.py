"""The points of a finding's runs, and how plots and the expressions in rules pick from them."""

import ast
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from xpsim.formats.errors import InputError
from xpsim.formats.expression import Expression, Names, numbers, pairs, single
from xpsim.formats.units import format_size, parse_size, quoted, suggestion

MAX_LENGTH = 600
MAX_DEPTH = 50
DEFAULT_METRIC = "bandwidth_gb_s"

_SIGNS = {ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">=", ast.Eq: "=", ast.NotEq: "!="}
_SIGNS |= {ast.In: "in", ast.NotIn: "not in", ast.Is: "is", ast.IsNot: "is not"}
_LABELS = {
    "bandwidth_gb_s": "bandwidth (GB/s)",
    "bandwidth_gib_s": "bandwidth (GiB/s)",
    "operations_m_s": "operations (M/s)",
    "operation_ns": "operation latency (ns)",
    "latency_ns": "latency (ns)",
    "write_amplification": "write amplification (×)",
    "read_amplification": "read amplification (×)",
    "size": "access size",
    "number_threads": "threads",
    "pmem_dimms": "DIMMs",
    "bus_mts": "MT/s",
    "cpu_prefetcher": "prefetcher",
}


@dataclass(frozen=True)
class Point:
    """One simulation of a run."""

    axes: Mapping[str, str]
    """Its value on each axis, as the file spells it."""
    metrics: Mapping[str, float | str] | None = None
    """None before it has run."""

    def value(self, name: str) -> float | str:
        """An axis or a metric."""
        if name in self.axes:
            return comparable(self.axes[name])
        if self.metrics is None:
            return math.nan
        if name not in self.metrics:
            raise InputError(f"no metric {quoted(name)}; {suggestion(name, self.metrics)}")
        return self.metrics[name]

    def number(self, name: str) -> float:
        """An axis or a metric that must be a number."""
        value = self.value(name)
        if isinstance(value, str):
            raise InputError(f"{name} is {quoted(value)}; expected a number")
        return value

    def text(self, axis: str) -> str:
        """Its value on an axis, to show."""
        value = self.value(axis)
        if is_size(axis) and not isinstance(value, str):
            return format_size(value)
        return self.axes[axis]


def is_size(axis: str) -> bool:
    """Whether an axis counts bytes."""
    return axis.endswith(("size", "region"))


def label(name: str) -> str:
    """An axis or a metric as a heading."""
    return _LABELS.get(name, name.replace("_", " "))


def comparable(value: object) -> float | str:
    """The same for 4096, "4096" and "4K", and for any letter case."""
    with suppress(InputError):
        return float(parse_size(str(value)))
    with suppress(ValueError):
        return float(str(value))
    return str(value).lower()


def select(points: Sequence[Point], wanted: Mapping[str, Any]) -> list[Point]:
    """The points that have the wanted value, or one of a list, on each named axis."""
    chosen = list(points)
    for axis, values in wanted.items():
        check_axis(points, axis)
        values = values if isinstance(values, list | tuple) else [values]
        if not values:
            raise InputError(f"expected at least one value for {axis}")
        present = {point.value(axis) for point in chosen}
        for value in values:
            if comparable(value) not in present:
                known = dict.fromkeys(point.axes[axis] for point in chosen)
                raise InputError(f"{axis} is never {value}; expected one of {', '.join(known)}")
        chosen = [point for point in chosen if point.value(axis) in map(comparable, values)]
    return chosen


def check_axis(points: Sequence[Point], axis: str) -> None:
    """Raises unless the points vary along it."""
    if axis not in points[0].axes:
        known = ", ".join(points[0].axes) or "none"
        raise InputError(f"no axis {quoted(axis)} in this run; its axes: {known}")


@dataclass(eq=False)
class _Run:
    """A metric at some points of a run. A call such as `run(threads=8)` keeps fewer of them."""

    points: Sequence[Point]
    metric: str

    def __iter__(self) -> Iterator[float]:
        return (point.number(self.metric) for point in self.points)

    def __call__(self, /, **wanted: Any) -> "_Run":
        return _Run(select(self.points, wanted), self.metric)


def _reduce(reduction: Callable[[list[float]], float], *arguments: Any) -> float:
    values = numbers([value for argument in arguments for value in numbers(argument)])
    return math.nan if any(map(math.isnan, values)) else reduction(values)


def _best(run: Any, axis: Any, /) -> float:
    if not isinstance(run, _Run):
        raise InputError('expected a run first, as in best(run, "axis")')
    return max(run.points, key=lambda point: point.number(run.metric)).number(str(axis))


def _near(left: Any, right: Any, share: Any, /) -> bool:
    share = single(share)
    return all(abs(a - b) <= share * abs(b) for a, b in pairs(numbers(left), numbers(right)))


_FUNCTIONS = {
    "max": partial(_reduce, max),
    "min": partial(_reduce, min),
    "sum": partial(_reduce, sum),
    "mean": partial(_reduce, lambda values: sum(values) / len(values)),
    "best": _best,
    "near": _near,
}
FUNCTIONS = (*_FUNCTIONS, "price")


def rounded(value: float) -> str:
    """Three significant digits, and no exponent for large numbers."""
    return f"{value:.0f}" if abs(value) >= 999.5 else f"{value:.3g}"


@dataclass(frozen=True)
class Scope:
    """What the names in an expression stand for."""

    runs: Mapping[str, Sequence[Point]]
    prices: Mapping[str, float]
    each: str = ""

    def number(self, text: str) -> float:
        """The value of an expression that gives one number."""
        expression, names = self._read(text)
        return expression.number(names)

    def test(self, text: str) -> tuple[bool, str]:
        """Whether a condition holds, and the condition with numbers in place of its terms."""
        expression, names = self._read(text)
        holds, shown = _test(expression, names, expression.tree)
        return bool(holds), shown

    def _read(self, text: str) -> tuple[Expression, Names]:
        expression = Expression(text, "", MAX_LENGTH, calls=True)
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
                names[name] = _Run(self.runs[run], metric or DEFAULT_METRIC)
            elif name not in names:
                raise InputError(
                    f"{name}: expected a number, a run ({', '.join(self.runs)}), "
                    f"a function ({', '.join(FUNCTIONS)}) or quoted text"
                )
        return expression, names

    def _price(self, name: Any, /) -> float:
        if str(name) not in self.prices:
            raise InputError(f"no price for {name}; expected it under `prices`")
        return self.prices[str(name)]


def _test(expression: Expression, names: Names, node: ast.expr) -> tuple[bool | None, str]:
    """The verdict is None if it rests on an undefined number, so that `not` cannot make it pass."""
    match node:
        case ast.BoolOp(op=op, values=parts):
            verdicts, texts = zip(*(_test(expression, names, part) for part in parts), strict=True)
            either = isinstance(op, ast.Or)
            verdict = either if either in verdicts else None if None in verdicts else not either
            return verdict, f"({' or '.join(texts)})" if either else " and ".join(texts)
        case ast.UnaryOp(op=ast.Not(), operand=operand):
            verdict, text = _test(expression, names, operand)
            return None if verdict is None else not verdict, f"not ({text})"
        case ast.Compare(left=left, ops=ops, comparators=others):
            terms = [expression.values(names, term) for term in (left, *others)]
            links = zip(ops, terms[1:], strict=True)
            text = _show(terms[0]) + "".join(f" {_SIGNS[type(op)]} {_show(x)}" for op, x in links)
        case ast.Call(func=ast.Name(id="near"), args=[_, _, _]):
            terms = [numbers(expression.values(names, term)) for term in node.args]
            text = f"{_show(terms[0])} within {terms[2][0]:.0%} of {_show(terms[1])}"
        case _:
            raise InputError(f"{ast.unparse(node)}: expected a comparison, or near(a, b, share)")
    holds = expression.holds(names, node)
    return holds if all(x == x for term in terms for x in term) else None, text


def _show(values: list[Any]) -> str:
    if len(values) > 6 and not any(isinstance(value, str) for value in values):
        return f"[{rounded(min(values))} to {rounded(max(values))}]"
    text = ", ".join(value if isinstance(value, str) else rounded(value) for value in values)
    return text if len(values) == 1 else f"[{text}]"
