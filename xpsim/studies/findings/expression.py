"""The arithmetic in which a finding states its figures and rules; docs/findings.md defines it.

It has Python's syntax, but is interpreted here and can do nothing except compute with results.
"""

import ast
import math
import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from xpsim.formats.errors import InputError
from xpsim.studies.findings.points import Point, select

MAX_LENGTH = 600
MAX_DEPTH = 50
DEFAULT_METRIC = "bandwidth_gb_s"


def _divide(dividend: float, divisor: float) -> float:
    return dividend / divisor if divisor else math.nan


_ARITHMETIC: dict[type, Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: _divide,
}
_COMPARISONS: dict[type, tuple[str, Callable[[float, float], bool]]] = {
    ast.Lt: ("<", operator.lt),
    ast.LtE: ("<=", operator.le),
    ast.Gt: (">", operator.gt),
    ast.GtE: (">=", operator.ge),
    ast.Eq: ("=", operator.eq),
}
_REDUCTIONS: dict[str, Callable[[Sequence[float]], float]] = {
    "max": max,
    "min": min,
    "sum": sum,
    "mean": lambda values: sum(values) / len(values),
}
FUNCTIONS = (*_REDUCTIONS, "best", "near", "price")


def rounded(value: float) -> str:
    """Three significant digits, and no exponent for large numbers."""
    return f"{value:.0f}" if abs(value) >= 999.5 else f"{value:.3g}"


@dataclass(frozen=True)
class Scope:
    """What the names in an expression stand for."""

    runs: Mapping[str, Sequence[Point]]
    prices: Mapping[str, float]
    each: Any = None

    def number(self, text: str) -> float:
        """The value of an expression that gives one number."""
        return self._single(_parse(text))

    def test(self, text: str) -> tuple[bool, str]:
        """Whether a condition holds, and the condition with numbers in place of its terms."""
        return self._test(_parse(text))

    def _test(self, node: ast.expr) -> tuple[bool, str]:
        match node:
            case ast.BoolOp(op=op, values=parts):
                verdicts, texts = zip(*map(self._test, parts), strict=True)
                if isinstance(op, ast.And):
                    return all(verdicts), " and ".join(texts)
                return any(verdicts), f"({' or '.join(texts)})"
            case ast.Compare(ops=ops) if all(type(op) in _COMPARISONS for op in ops):
                terms = [self._values(term) for term in (node.left, *node.comparators)]
                holds, text = True, _show(terms[0])
                for relation, left, right in zip(ops, terms, terms[1:], strict=False):
                    sign, compare = _COMPARISONS[type(relation)]
                    holds &= all(compare(*pair) for pair in _pairs(left, right))
                    text += f" {sign} {_show(right)}"
                return holds, text
            case ast.Call(func=ast.Name(id="near"), args=[first, second, third], keywords=[]):
                left, right, share = self._values(first), self._values(second), self._single(third)
                holds = all(abs(a - b) <= share * abs(b) for a, b in _pairs(left, right))
                return holds, f"{_show(left)} within {share:.0%} of {_show(right)}"
        raise InputError(f"{ast.unparse(node)}: expected a comparison, or near(a, b, share)")

    def _single(self, node: ast.expr) -> float:
        values = self._values(node)
        if len(values) != 1:
            raise InputError(f"{ast.unparse(node)} is {len(values)} numbers; expected one")
        return values[0]

    def _values(self, node: ast.expr) -> list[float]:
        match node:
            case ast.Constant(value=int() | float() as number):
                if abs(number) > 1e300:
                    raise InputError("a number that is too large")
                return [float(number)]
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return [-value for value in self._values(operand)]
            case ast.BinOp(left=left, op=op, right=right) if type(op) in _ARITHMETIC:
                pairs = _pairs(self._values(left), self._values(right))
                return [_ARITHMETIC[type(op)](*pair) for pair in pairs]
            case ast.Call(func=ast.Name(id=name), args=[_, *_], keywords=[]) if name in _REDUCTIONS:
                values = [value for argument in node.args for value in self._values(argument)]
                return [math.nan if any(map(math.isnan, values)) else _REDUCTIONS[name](values)]
            case ast.Call(func=ast.Name(id="best"), args=[selection, axis], keywords=[]):
                points, metric = self._selection(selection)
                peak = max(points, key=lambda point: point.number(metric))
                return [peak.number(str(self._literal(axis)))]
            case ast.Call(func=ast.Name(id="price"), args=[item], keywords=[]):
                name = str(self._literal(item))
                if name not in self.prices:
                    raise InputError(f"no price for {name}; expected it under `prices`")
                return [self.prices[name]]
        points, metric = self._selection(node)
        return [point.number(metric) for point in points]

    def _selection(self, node: ast.expr) -> tuple[list[Point], str]:
        """Reads `run.metric(axis=value, ...)`, of which the last two parts are optional."""
        head, wanted = node, {}
        if isinstance(node, ast.Call) and not node.args:
            head = node.func
            wanted = {str(word.arg): self._literal(word.value) for word in node.keywords}
        match head:
            case ast.Name(id=run) if run in self.runs:
                return select(self.runs[run], wanted), DEFAULT_METRIC
            case ast.Attribute(value=ast.Name(id=run), attr=metric) if run in self.runs:
                return select(self.runs[run], wanted), metric
        raise InputError(
            f"{ast.unparse(node)}: expected a number, a run ({', '.join(self.runs)}) "
            f"or a function ({', '.join(FUNCTIONS)})"
        )

    def _literal(self, node: ast.expr) -> Any:
        match node:
            case ast.Constant(value=str() | int() | float() as value):
                return value
            case ast.Name(id="each") if self.each is not None:
                return self.each
            case ast.Name(id="true" | "false" as flag):
                return flag == "true"
            case ast.List(elts=items):
                return [self._literal(item) for item in items]
        raise InputError(f"{ast.unparse(node)}: expected a number, quoted text or a list")


def _parse(text: str) -> ast.expr:
    if len(text) > MAX_LENGTH:
        raise InputError(f"an expression of {len(text)} characters; the limit is {MAX_LENGTH}")
    try:
        tree = ast.parse(" ".join(text.split()), mode="eval").body
    except (SyntaxError, ValueError, MemoryError, RecursionError):
        raise InputError(f"cannot read the expression `{text}`") from None
    level: list[ast.AST] = [tree]
    for _ in range(MAX_DEPTH):
        level = [child for node in level for child in ast.iter_child_nodes(node)]
    if level:
        raise InputError(f"an expression nested deeper than the limit of {MAX_DEPTH} levels")
    return tree


def _pairs(left: list[float], right: list[float]) -> list[tuple[float, float]]:
    """One number meets each of several; equally many meet in order."""
    if len(left) == 1 or len(right) == 1:
        return [(a, b) for a in left for b in right]
    if len(left) != len(right):
        raise InputError(f"{len(left)} numbers meet {len(right)}; expected equally many, or one")
    return list(zip(left, right, strict=True))


def _show(values: list[float]) -> str:
    if len(values) > 6:
        return f"[{rounded(min(values))} to {rounded(max(values))}]"
    text = ", ".join(map(rounded, values))
    return text if len(values) == 1 else f"[{text}]"
