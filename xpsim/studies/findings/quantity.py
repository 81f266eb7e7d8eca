"""Numbers that carry their sampling error and their unit through a finding's expressions."""

import math
import operator
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

from xpsim.studies.findings.points import Point, is_size

MARGIN = 2
"""A comparison counts only if it is decided by this many standard errors."""

RATIO = "×"
_UNITS = {
    "_gb_s": "GB/s",
    "_gib_s": "GiB/s",
    "_m_s": "M/s",
    "iops": "IOPS",
    "_ns": "ns",
    "_latency": "ns",
    "_bytes": "B",
    "_amplification": RATIO,
}
"""By the end of a metric's name."""

Source = tuple[tuple[int, ...], str]
"""Where an error comes from: the `id` of each point, and what is read from them."""


class Quantity(float):
    """A simulated number, or one that is computed from such numbers."""

    errors: Mapping[Source, float]
    """How far one standard error of each simulated number moves this one.

    They are kept apart so that they cancel where a number occurs twice, as in `x / max(x, y)`.
    """
    unit: str | None
    """Empty for a plain factor, and None if it is unknown."""
    points: tuple[Point, ...]
    """Those that it stands for. The maximum or the sum of several stands for none."""

    def __new__(
        cls,
        value: float,
        errors: Mapping[Source, float] | None = None,
        unit: str | None = "",
        points: tuple[Point, ...] = (),
    ) -> "Quantity":
        self = super().__new__(cls, value)
        self.errors, self.unit, self.points = errors or {}, unit, points
        return self

    @property
    def error(self) -> float:
        """Its standard error, if the simulated numbers scatter independently."""
        return math.hypot(*self.errors.values())


def quantity(value: float) -> Quantity:
    """A plain number is exact."""
    return value if isinstance(value, Quantity) else Quantity(value)


def read(point: Point, name: str) -> Quantity:
    """An axis or a metric of a point. Each simulated metric has the error of the point's rate."""
    value = point.number(name)
    if name in point.axes:
        return Quantity(value, {}, "B" if is_size(name) else "", (point,))
    unit = next((unit for end, unit in _UNITS.items() if name.endswith(end)), None)
    error = 0 if name == "measured" else value * point.relative_error
    # A trace is not sampled, and so has an undefined error.
    return Quantity(value, {((id(point),), name): error} if abs(error) > 0 else {}, unit, (point,))


def calculate(operation: Callable[[float, float], float], left: float, right: float) -> Quantity:
    """One step of arithmetic. Each error is carried by doing the step again, that far off."""
    a, b = quantity(left), quantity(right)
    value = operation(a, b)
    errors = {
        source: operation(a + a.errors.get(source, 0), b + b.errors.get(source, 0)) - value
        for source in {**a.errors, **b.errors}
        if math.isfinite(value)
    }
    return Quantity(value, errors, _unit(operation, a.unit, b.unit), a.points + b.points)


def total(values: Sequence[Quantity]) -> Quantity:
    """The sum."""
    errors: dict[Source, float] = {}
    for value in values:
        for source, error in value.errors.items():
            errors[source] = errors.get(source, 0) + error
    return Quantity(sum(values), errors, common_unit(values))


def doubts(gaps: Iterable[Quantity]) -> list[int]:
    """The `id` of the points whose errors may put a gap on either side of 0, the largest first."""
    shares: dict[int, float] = defaultdict(float)
    for gap in gaps:
        if abs(gap) < MARGIN * gap.error:
            for (points, _), error in gap.errors.items():
                for point in points:
                    shares[point] += abs(error) / gap.error
    return sorted(filter(shares.__getitem__, shares), key=lambda point: -shares[point])


def common_unit(values: Sequence[Quantity]) -> str | None:
    """That of numbers which are added or compared, and so ought to have the same."""
    return _of_sum([value.unit for value in values])


def _of_sum(units: Sequence[str | None]) -> str | None:
    known = set(filter(None, units))
    return known.pop() if len(known) == 1 else None if known or None in units else ""


def _unit(operation: object, left: str | None, right: str | None) -> str | None:
    if operation in (operator.add, operator.sub):
        return _of_sum([left, right])
    if operation is operator.truediv and left and left == right:
        return RATIO
    if operation is operator.truediv and (left, right) == ("B", "ns"):
        return "GB/s"
    if operation in (operator.mul, operator.truediv) and right in ("", RATIO):
        return right if left == "" else left
    return right if operation is operator.mul and left in ("", RATIO) else None


def rounded(value: float, digits: int = 3) -> str:
    """So many significant digits, and no exponent for large numbers."""
    return f"{value:.0f}" if abs(value) >= 10**digits - 0.5 else f"{value:.{digits}g}"
