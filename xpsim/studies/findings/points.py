"""The points of a finding's runs, and how plots and rules pick from them."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from xpsim.formats.errors import InputError
from xpsim.formats.units import format_size, parse_size, quoted, suggestion

_LABELS = {
    "bandwidth_gb_s": "bandwidth (GB/s)",
    "bandwidth_gib_s": "bandwidth (GiB/s)",
    "operations_m_s": "operations (M/s)",
    "operation_ns": "operation latency (ns)",
    "clocked_ns": "latency (ns)",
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
    machine: str = ""
    relative_error: float = 0
    """The standard error of its rate, as a share; NaN if it was not sampled."""
    caveats: tuple[str, ...] = ()
    """Where its sample may not stand for the whole run."""
    precision: float = 1
    """Above that of the other points if it was simulated again."""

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


def fits(axes: Mapping[str, str], wanted: Mapping[str, list[str]]) -> bool:
    """Whether a point's axes have one of the wanted values each."""
    return all(
        axis in axes and comparable(axes[axis]) in map(comparable, values)
        for axis, values in wanted.items()
    )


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


def relative(
    points: Sequence[Point], against: Mapping[str, str], metrics: Sequence[str], inverse: bool
) -> list[Point]:
    """The metrics of each other point over those of its match among the points `against`."""

    def place(point: Point) -> tuple[str, ...]:
        return tuple(text for axis, text in point.axes.items() if axis not in against)

    def ratio(point: Point, base: Point) -> Point:
        if point.metrics is None:
            return point
        above, below = (base, point) if inverse else (point, base)
        ratios = {name: above.number(name) / (below.number(name) or math.nan) for name in metrics}
        error = math.hypot(point.relative_error, base.relative_error)
        return replace(point, metrics={**point.metrics, **ratios}, relative_error=error)

    bases = {place(point): point for point in select(points, against)}
    others = [point for point in points if point is not bases[place(point)]]
    if not others:
        raise InputError("against: no other points are left; expected some to compare")
    return [ratio(point, bases[place(point)]) for point in others]


def check_axis(points: Sequence[Point], axis: str) -> None:
    """Raises unless the points vary along it."""
    if axis not in points[0].axes:
        known = ", ".join(points[0].axes) or "none"
        raise InputError(f"no axis {quoted(axis)} in this run; its axes: {known}")
