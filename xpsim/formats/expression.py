"""The one expression language of docs/reference/expressions.md. It computes, and runs no code.

simpleeval evaluates it. Each place that takes an expression says what its names stand for.
"""

import ast
import math
import operator
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any

import simpleeval

from xpsim.formats.errors import InputError
from xpsim.formats.units import quoted, suggestion

MAX_LENGTH = 2000

Names = Mapping[str, Any]
Operation = Callable[[float, float], float]
Step = Callable[[Operation, float, float], float]

_FLAGS = {"true": True, "false": False}
_ARITHMETIC: dict[type, Operation] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.Mod: operator.mod,
    ast.Pow: math.pow,
}
_SYNTAX = (
    *(ast.Constant, ast.Name, ast.Load, ast.List, ast.Tuple, ast.BinOp, *_ARITHMETIC),
    *(ast.UnaryOp, ast.USub, ast.Not, ast.BoolOp, ast.boolop, ast.Compare, ast.cmpop),
)


class Expression:
    """Text such as `pmem.dimms * pmem.power` or `latency_ns < 500 and op != 'clwb'`."""

    def __init__(
        self,
        text: str,
        place: str = "",
        max_length: int = MAX_LENGTH,
        *,
        calls: bool = False,
        loose: bool = False,
        step: Step | None = None,
    ) -> None:
        """Errors start with `place`, unless it is empty.

        With `calls`, a name may stand for a function. With `loose`, comparisons, `and`, `or` and
        `not` follow Python's rules, by which text is simply unequal to a number. `step`
        carries out each operation of arithmetic, for numbers that are more than a plain float.
        """
        self._text, self._place, self._loose = text, place, loose
        with self._reporting():
            if len(text) > max_length:
                raise InputError(
                    f"an expression of {len(text)} characters; the limit is {max_length}"
                )
            self.tree: ast.expr = _Dots().visit(ast.parse(" ".join(text.split()), mode="eval").body)
            nodes = list(ast.walk(self.tree))
            syntax = (*_SYNTAX, ast.Call, ast.keyword) if calls else _SYNTAX
            if not all(isinstance(node, syntax) for node in nodes):
                raise SyntaxError
            if not loose:
                _check_lists(nodes)
        self.names = list(dict.fromkeys(node.id for node in nodes if isinstance(node, ast.Name)))
        operators = _OPERATORS | _arithmetic(step)
        self._evaluator = simpleeval.EvalWithCompoundTypes(operators)
        if not loose:
            # simpleeval stops as soon as it knows the answer. These two go on, so that a trial on
            # an example finds a mistake in any part before a long run does.
            self._evaluator.nodes |= {ast.BoolOp: self._logic, ast.Compare: self._comparison}
            self._evaluator.operators = operators | {ast.Not: lambda value: single(value) == 0}

    def __str__(self) -> str:
        with self._reporting():
            return ast.unparse(self.tree)

    def number(self, names: Names) -> float:
        """Its one number, which is NaN if it is undefined."""
        with self._reporting():
            return single(self._value(names, self.tree), self.tree)

    def values(self, names: Names, part: ast.expr) -> list[Any]:
        """The numbers or texts that a part of its tree gives."""
        with self._reporting():
            return _items(self._value(names, part))

    def holds(self, names: Names, part: ast.expr | None = None) -> bool:
        """Whether the condition, or that part of its tree, holds."""
        with self._reporting():
            value = self._value(names, part or self.tree)
            return bool(value) and value == value if self._loose else _true(value)

    def _value(self, names: Names, node: ast.expr) -> Any:
        for name in self.names:
            if name not in names and name not in _FLAGS:
                alike = [known for known in names if ("." in known) == ("." in name)]
                hint = suggestion(name, alike or names).replace("one of", "quoted text, or one of")
                raise InputError(f"no column {quoted(name)}; {hint}")
        self._evaluator.names = self._evaluator.functions = {**_FLAGS, **names}
        return self._evaluate(node)

    def _evaluate(self, node: ast.expr) -> Any:
        return self._evaluator.eval(self._text, previously_parsed=node)

    def _logic(self, node: ast.BoolOp) -> bool:
        truths = [_true(self._evaluate(part)) for part in node.values]
        return all(truths) if isinstance(node.op, ast.And) else any(truths)

    def _comparison(self, node: ast.Compare) -> bool:
        values = [self._evaluate(term) for term in (node.left, *node.comparators)]
        if len({isinstance(item, str) for value in values for item in _items(value)}) > 1:
            raise InputError(f"{ast.unparse(node)} mixes text and numbers")
        return all(list(map(_compare, node.ops, values, values[1:])))

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        """Turns whatever goes wrong into one error that names the place."""
        try:
            yield
            return
        except InputError as error:
            cause = str(error)
        except OverflowError:
            cause = f"{quoted(self._text)} has a number that is too large"
        except (RecursionError, MemoryError):
            cause = f"{quoted(self._text)} is nested too deeply"
        except (SyntaxError, ValueError, TypeError, simpleeval.InvalidExpression) as error:
            cause = (
                f"{quoted(self._text)} mixes text and numbers"
                if self._loose and isinstance(error, TypeError)
                else f"cannot read {quoted(self._text)}; expected names, plain numbers and quoted "
                "text with + - * / % **, comparisons, in, and, or, not"
            )
        raise InputError(f"{self._place}: {cause}" if self._place else cause) from None


class _Dots(ast.NodeTransformer):
    """Makes `cxl.media.banks` one name, which has nothing to do with the name `cxl.media`."""

    def visit_Attribute(self, node: ast.Attribute) -> ast.Name:
        return ast.Name(ast.unparse(node), ast.Load())


def _check_lists(nodes: list[ast.AST]) -> None:
    """Allows a list only after `in` or as a keyword's value, so that `1,5` is not two numbers."""
    allowed: set[ast.AST] = set()
    for node in nodes:
        if isinstance(node, ast.keyword):
            allowed.update(ast.walk(node))
        elif isinstance(node, ast.Compare) and isinstance(node.ops[-1], ast.In | ast.NotIn):
            allowed.add(node.comparators[-1])
        elif isinstance(node, ast.List | ast.Tuple) and node not in allowed:
            raise InputError(f"{ast.unparse(node)} is a list; expected it only after `in`")


def numbers(value: Any, source: ast.expr | None = None) -> list[float]:
    """The one or more numbers of a value. An error names the `source` that gave it."""
    items = _items(value)
    for item in items:
        if isinstance(item, str):
            what = ast.unparse(source) if source else quoted(item)
            raise InputError(f"{what} is text; expected a number")
    return items


def single(value: Any, source: ast.expr | None = None) -> float:
    """The number of a value that must have only one."""
    first, *others = numbers(value, source)
    if others:
        what = ast.unparse(source) if source else "a term"
        raise InputError(f"{what} is {len(others) + 1} numbers; expected one")
    return first


def pairs(left: list[Any], right: list[Any]) -> list[tuple[Any, Any]]:
    """One value meets each of several; equally many meet in order."""
    if len(left) == 1 or len(right) == 1:
        return [(a, b) for a in left for b in right]
    if len(left) != len(right):
        raise InputError(f"{len(left)} numbers meet {len(right)}; expected equally many, or one")
    return list(zip(left, right, strict=True))


def _items(value: Any) -> list[Any]:
    several = isinstance(value, Iterable) and not isinstance(value, str | bytes)
    # Numbers are floats, so that no power can take long, however large it is.
    given = value if several else [value]
    items = [x if isinstance(x, str | float) else float(x * 1.0) for x in given]
    if not items:
        raise InputError("an empty list; expected at least one value")
    return items


def _true(value: Any) -> bool:
    """Neither zero nor an undefined number is true."""
    return abs(single(value)) > 0


def _compare(relation: ast.cmpop, left: Any, right: Any) -> bool:
    compare = _OPERATORS[type(relation)]
    if isinstance(relation, ast.In | ast.NotIn):
        pool = right if isinstance(right, str) else {x for x in _items(right) if x == x}
        return all(compare(item, pool) for item in _items(left))
    return all(compare(*pair) for pair in pairs(_items(left), _items(right)))


def _calculate(operation: Operation, left: Any, right: Any) -> Any:
    results = []
    for a, b in pairs(numbers(left), numbers(right)):
        try:
            results.append(math.nan if math.isnan(a) or math.isnan(b) else operation(a, b))
        except (ZeroDivisionError, ValueError):
            results.append(math.nan)
    return results if len(results) > 1 else results[0]


def _same(left: object, right: object) -> bool:
    """Python's own `is` would depend on where two equal values happen to be stored."""
    return type(left) is type(right) and left == right


def _arithmetic(step: Step | None) -> dict[type, Callable[..., Any]]:
    signs: dict[type, Callable[..., Any]] = {
        sign: partial(_calculate, partial(step, operation) if step else operation)
        for sign, operation in _ARITHMETIC.items()
    }
    return signs | {ast.USub: partial(signs[ast.Mult], -1)}


_OPERATORS = simpleeval.DEFAULT_OPERATORS | {
    ast.Is: _same,
    ast.IsNot: lambda left, right: not _same(left, right),
}
