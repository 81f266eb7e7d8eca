"""Objectives, costs and conditions: arithmetic on a design's columns, which can run no code."""

import ast
import math
import operator
from collections.abc import Callable, Collection, Mapping
from typing import Any

from xpsim.formats.errors import InputError
from xpsim.formats.units import quoted
from xpsim.formats.yamlfile import suggestion

MAX_LENGTH = 500

_ARITHMETIC: dict[type, Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: lambda dividend, divisor: dividend / divisor if divisor else math.nan,
}
_COMPARISONS: dict[type, Callable[[Any, Any], bool]] = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}
_FLAGS = {"true": 1.0, "false": 0.0}

Columns = Mapping[str, Any]


class Formula:
    """Something like `pmem.dimms * pmem.power` or `latency_ns < 500 and op != 'clwb'`."""

    def __init__(self, text: str, place: str, example: Columns) -> None:
        """It is tried on the example's columns, so that a mistake shows before any long run."""
        self._place = place
        if len(text) > MAX_LENGTH:
            raise InputError(f"{place}: longer than the limit of {MAX_LENGTH} characters")
        try:
            self._tree = ast.parse(" ".join(text.lower().split()), mode="eval").body
            self.name = ast.unparse(self._tree)
            self._value(self._tree, example)
        except InputError:
            raise
        except (SyntaxError, ValueError, OverflowError, RecursionError, MemoryError):
            raise self._unreadable(text) from None

    def number(self, columns: Columns) -> float:
        """Its value, which is NaN if a figure in it does not apply."""
        return self._number(self._tree, columns)

    def holds(self, columns: Columns) -> bool:
        """Whether the condition holds."""
        value = self.number(columns)
        return value != 0 and not math.isnan(value)

    def _number(self, node: ast.expr, columns: Columns) -> float:
        value = self._value(node, columns)
        if isinstance(value, str):
            raise InputError(f"{self._place}: {ast.unparse(node)} is text; expected a number")
        return value

    def _value(self, node: ast.expr, columns: Columns) -> float | str:
        match node:
            case ast.Constant(value=str() as text):
                return text
            case ast.Constant(value=int() | float() as number):
                return float(number)
            case ast.Name() | ast.Attribute():
                return self._column(ast.unparse(node), columns)
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return -self._number(operand, columns)
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return float(self._number(operand, columns) == 0)
            case ast.BinOp(left=left, op=op, right=right) if type(op) in _ARITHMETIC:
                return _ARITHMETIC[type(op)](*(self._number(x, columns) for x in (left, right)))
            case ast.BoolOp(op=op, values=parts):
                truths = [abs(self._number(part, columns)) > 0 for part in parts]
                return float(all(truths) if isinstance(op, ast.And) else any(truths))
            case ast.Compare(ops=ops) if all(type(op) in _COMPARISONS for op in ops):
                terms = [self._value(term, columns) for term in (node.left, *node.comparators)]
                if len({isinstance(term, str) for term in terms}) > 1:
                    raise InputError(f"{self._place}: {ast.unparse(node)} mixes text and numbers")
                pairs = zip(ops, terms, terms[1:], strict=False)
                return float(all(_COMPARISONS[type(op)](left, right) for op, left, right in pairs))
        raise self._unreadable(ast.unparse(node))

    def _column(self, name: str, columns: Columns) -> float | str:
        value = columns.get(name, _FLAGS.get(name))
        if value is None:
            raise InputError(f"{self._place}: no column {quoted(name)}; {_hint(name, columns)}")
        return value.lower() if isinstance(value, str) else float(value)

    def _unreadable(self, text: str) -> InputError:
        return InputError(
            f"{self._place}: cannot read {quoted(text)}; expected columns and plain numbers with "
            "+ - * /, comparisons, and, or, not"
        )


def _hint(name: str, columns: Collection[str]) -> str:
    return suggestion(name, [column for column in columns if ("." in column) == ("." in name)])


class Goal:
    """A formula of which more is better, or less. A leading minus sign turns that around."""

    def __init__(self, text: str, place: str, example: Columns, *, more: bool) -> None:
        self.formula = Formula(text, place, example)
        self.formula.number(example)
        self.more = more
        if self.formula.name.startswith("-") and self.formula.name[1:] in example:
            self.formula, self.more = Formula(self.formula.name[1:], place, example), not more
        self.name = self.formula.name

    def merit(self, columns: Columns) -> float:
        """Its value, with the sign that makes higher better."""
        return self.formula.number(columns) * (1 if self.more else -1)
