"""Decides a rule's condition with a margin above the sampling error, and says why in words."""

import ast
import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from xpsim.formats.errors import InputError
from xpsim.formats.expression import Expression, Names, numbers, pairs, single
from xpsim.formats.units import format_size
from xpsim.studies.findings.points import label
from xpsim.studies.findings.quantity import (
    MARGIN,
    RATIO,
    Quantity,
    calculate,
    common_unit,
    quantity,
    rounded,
)

Relation = Callable[[Any, Any], bool]

_RELATIONS: dict[type, tuple[Relation, str]] = {
    ast.Lt: (operator.lt, "below"),
    ast.LtE: (operator.le, "at most"),
    ast.Gt: (operator.gt, "above"),
    ast.GtE: (operator.ge, "at least"),
    **dict.fromkeys((ast.Eq, ast.Is), (operator.eq, "equal to")),
    **dict.fromkeys((ast.NotEq, ast.IsNot), (operator.ne, "different from")),
    ast.In: (operator.eq, "among"),
    ast.NotIn: (operator.ne, "outside"),
}


@dataclass(frozen=True)
class Decision:
    """What the simulation says about a condition."""

    holds: bool | None
    """None if it lies within the sampling error or is undefined, so `not` cannot make it pass."""
    evidence: str
    gaps: tuple[Quantity, ...] = ()
    """How far each compared number is from its bound; below 0 on the side that fails."""


@dataclass(frozen=True)
class _Case:
    """One number, held against one or two bounds."""

    value: Quantity
    bounds: Sequence[tuple[Relation, Quantity]]
    words: str
    """What it is to be, with a `{}` for each of `shown`."""
    shown: Sequence[Quantity]

    @property
    def gaps(self) -> list[Quantity]:
        """Its distance from each bound; below 0 on the side that fails."""
        return [
            calculate(
                operator.sub, *sorted((self.value, bound), reverse=relation(self.value, bound))
            )
            for relation, bound in self.bounds
        ]

    @property
    def holds(self) -> bool | None:
        return _all(
            [
                relation(self.value, bound) if abs(gap) >= MARGIN * gap.error else None
                for (relation, bound), gap in zip(self.bounds, self.gaps, strict=True)
            ]
        )

    @property
    def room(self) -> float:
        """The least of its gaps, as a share of the number."""
        return min(self.gaps) / (abs(self.value) or 1)

    def sentence(self, unit: str | None) -> str:
        terms = [self.value, *self.shown]
        if any(map(math.isnan, terms)):
            return "a number is undefined, since it divides by zero or does not apply"
        unit = common_unit(terms) if unit is None else unit
        # A number must not look the same as a bound from which it differs.
        sides = {self.value, *(bound for _, bound in self.bounds)}
        digits = next(
            (n for n in range(3, 9) if len({rounded(x, n) for x in sides}) == len(sides)), 9
        )
        value, *shown = (_with_unit(term, unit, digits) for term in terms)
        value = f"the ratio {value}" if unit == RATIO else value
        wanted = self.words.format(*shown)
        if self.holds is not None:
            return f"{value} is {'' if self.holds else 'not '}{wanted}"
        error = max(gap.error for gap in self.gaps if abs(gap) < MARGIN * gap.error)
        margin = _with_unit(MARGIN * error, unit, 2)
        return f"{value} is not clearly {wanted}, given a sampling error of ±{margin}"


def decide(expression: Expression, names: Names, unit: str | None = None) -> Decision:
    """The decision on a whole condition. `unit` replaces the one that its metrics give."""

    def values(node: ast.expr) -> list[Any]:
        return expression.values(names, node)

    def part(node: ast.expr, named: bool = True) -> Decision:
        def about(term: ast.expr, cases: Sequence[_Case], named: bool = named) -> Decision:
            """Among several comparisons, each says which term it is about."""
            plain = not named or isinstance(term, ast.Constant)
            return _summed_up(cases, unit, "" if plain else f"for {ast.unparse(term)}, ")

        match node:
            case ast.BoolOp(op=ast.And(), values=parts):
                return _together(list(map(part, parts)))
            case ast.BoolOp(values=parts):
                both = _together([_negated(part(each)) for each in parts])
                return replace(_negated(both), evidence=f"One of these is enough. {both.evidence}")
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                inner = part(operand, named)
                return replace(
                    _negated(inner), evidence=f"{inner.evidence} The rule asks for the opposite."
                )
        holds = expression.holds(names, node)  # This also finds terms that do not go together.
        match node:
            case ast.Compare() if isinstance(values(node.left)[0], str):
                return Decision(holds, f"{ast.unparse(node)} is {str(holds).lower()}.")
            case ast.Compare(
                left=ast.Constant() as low,
                ops=[ast.Lt() | ast.LtE() as first, ast.Lt() | ast.LtE() as second],
                comparators=[value, ast.Constant() as high],
            ):
                above = operator.gt if isinstance(first, ast.Lt) else operator.ge
                below = _RELATIONS[type(second)][0]
                return about(
                    value, _between(values(value), values(low), values(high), above, below)
                )
            case ast.Compare(left=left, ops=signs, comparators=others):
                terms = list(map(values, (left, *others)))
                links = map(_compared, signs, terms, terms[1:])
                return _together(
                    [
                        about(term, cases, named or len(signs) > 1)
                        for term, cases in zip((left, *others), links, strict=False)
                    ]
                )
            case ast.Call(func=ast.Name(id="near"), args=[value, _, _] as arguments):
                return about(value, _near(*map(values, arguments)))
            case ast.Call(func=ast.Name(id="between"), args=[value, low, high]):
                return about(value, _between(values(value), values(low), values(high)))
        cause = "expected a comparison, between(a, low, high) or near(a, b, share)"
        raise InputError(f"{ast.unparse(node)}: {cause}")

    return part(expression.tree, named=False)


def near(values: Any, centres: Any, share: Any, /) -> bool:
    """Whether each value is clearly within that share of its centre."""
    return all(case.holds for case in _near(values, centres, share))


def between(values: Any, low: Any, high: Any, /) -> bool:
    """Whether each value is clearly within its bounds."""
    return all(case.holds for case in _between(values, low, high))


def within(value: Quantity, low: float, high: float) -> Decision:
    """The decision on whether one number is within its bounds."""
    return _summed_up(_between(value, low, high), None)


def _quantities(values: Any) -> list[Quantity]:
    return list(map(quantity, numbers(values)))


def _near(values: Any, centres: Any, shares: Any) -> list[_Case]:
    share, cases = single(shares), []
    for value, centre in pairs(_quantities(values), _quantities(centres)):
        step = math.copysign(1, centre) * share
        low, high = (calculate(operator.mul, centre, 1 + side) for side in (-step, step))
        words = f"within {rounded(100 * share)}% of {{}}"
        cases.append(_Case(value, [(operator.ge, low), (operator.le, high)], words, [centre]))
    return cases


def _between(
    values: Any, lows: Any, highs: Any, above: Relation = operator.ge, below: Relation = operator.le
) -> list[_Case]:
    bounds = pairs(_quantities(lows), _quantities(highs))
    return [
        _Case(value, [(above, low), (below, high)], "between {} and {}", [low, high])
        for value, (low, high) in pairs(_quantities(values), bounds)
    ]


def _compared(sign: ast.cmpop, left: Any, right: Any) -> list[_Case]:
    relation, words = _RELATIONS[type(sign)]
    values, bounds = _quantities(left), _quantities(right)
    if not isinstance(sign, ast.In | ast.NotIn):
        return [_Case(a, [(relation, b)], f"{words} {{}}", [b]) for a, b in pairs(values, bounds)]
    words += " " + ", ".join(["{}"] * len(bounds))
    return [
        _Case(value, [(relation, min(bounds, key=lambda bound: abs(bound - value)))], words, bounds)
        for value in values
    ]


def _summed_up(cases: Sequence[_Case], unit: str | None, opening: str = "") -> Decision:
    """All cases must hold. The evidence is the one that comes nearest to failing, or fails most."""
    outcomes = [case.holds for case in cases]
    holds = _all(outcomes)
    telling = min((case for case in cases if case.holds is holds), key=lambda case: case.room)
    text = telling.sentence(unit)
    if len(cases) > 1:
        place = _place(telling, cases)
        if count := shortfall(outcomes, "cases"):
            text = f"{count}. In the worst{place}, {text}"
        else:
            text = f"Each of {len(cases)} cases passes. In the closest{place}, {text}"
    text = opening + text
    gaps = tuple(gap for case in cases for gap in case.gaps)
    return Decision(holds, f"{text[0].upper()}{text[1:]}.", gaps)


def shortfall(outcomes: Sequence[bool | None], things: str) -> str:
    """Such as "2 of 9 rules fail, and 1 is unclear"; empty if all hold. None is unclear."""
    failed, unclear = outcomes.count(False), outcomes.count(None)
    whole, state = f"of {len(outcomes)} {things}", f"{'is' if unclear == 1 else 'are'} unclear"
    if not failed:
        return f"{unclear} {whole} {state}" if unclear else ""
    return f"{failed} {whole} fail{'s' * (failed == 1)}" + f", and {unclear} {state}" * bool(
        unclear
    )


def _place(case: _Case, cases: Sequence[_Case]) -> str:
    """The values on the axes that tell this case from the others."""
    own, *everyone = ([p for x in (c.value, *c.shown) for p in x.points] for c in (case, *cases))
    axes: dict[str, str] = {}
    for point, *peers in zip(own, *everyone, strict=False):
        for axis, value in point.axes.items():
            if any(peer.axes.get(axis) != value for peer in peers):
                text = point.text(axis)
                axes.setdefault(axis, text if axis == "case" else f"{label(axis)}: {text}")
    return f" ({', '.join(axes.values())})" if axes else ""


def _with_unit(value: float, unit: str | None, digits: int) -> str:
    if unit == "B" and digits <= 3 and 0 <= value < math.inf:
        return format_size(value)
    return rounded(value, digits) + {None: "", "": "", RATIO: "", "%": "%"}.get(unit, f" {unit}")


def _all(outcomes: Sequence[bool | None]) -> bool | None:
    return False if False in outcomes else None if None in outcomes else True


def _together(parts: Sequence[Decision]) -> Decision:
    evidence = " ".join(part.evidence for part in parts)
    gaps = tuple(gap for part in parts for gap in part.gaps)
    return Decision(_all([part.holds for part in parts]), evidence, gaps)


def _negated(decision: Decision) -> Decision:
    holds = None if decision.holds is None else not decision.holds
    gaps = tuple(calculate(operator.mul, gap, -1) for gap in decision.gaps)
    return Decision(holds, decision.evidence, gaps)
