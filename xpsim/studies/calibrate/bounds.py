"""A value that is to be fitted: its range, its scale, and how a plan states them."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from xpsim.engine import plugins
from xpsim.engine.machine import parameters
from xpsim.formats.errors import InputError
from xpsim.formats.units import quoted, suggestion
from xpsim.formats.yamlfile import Node

Values = dict[str, float]
"""By the name of their bounds."""


def plain(value: float) -> float:
    """A whole number as an int, since a parameter that is a count refuses "6.0"."""
    return int(value) if value == int(value) else value


@dataclass(frozen=True)
class Bounds:
    """A parameter's range in its declared unit. The search sees it as 0 to 1."""

    key: str
    low: float
    high: float
    step: float = 0
    """Values are multiples of this. 0: any value."""
    owner: str = ""
    """The shipped part or machine whose value it is. Empty in a plan for one machine."""
    start: float | None = None
    """The neutral start, if that is not the middle of the range."""

    @property
    def name(self) -> str:
        """What tells it from the other values of a fit, such as "ice-lake:cpu.flush_issue"."""
        return f"{self.owner}:{self.key}" if self.owner else self.key

    @property
    def neutral(self) -> float:
        """Where a fit starts that knows nothing of the shipped values."""
        return self.value(0.5) if self.start is None else plain(self.start)

    def position(self, value: float) -> float:
        """Where the value lies. The scale is logarithmic unless the range includes 0."""
        value = self.inside(value)
        if self.low > 0:
            return math.log(value / self.low) / math.log(self.high / self.low)
        return (value - self.low) / (self.high - self.low)

    def value(self, position: float) -> float:
        """The allowed value nearest to a position."""
        if self.low > 0:
            return self.nearest(self.low * (self.high / self.low) ** position)
        return self.nearest(self.low + position * (self.high - self.low))

    def nearest(self, value: float) -> float:
        """The nearest allowed value: a multiple of the step, or one of four digits."""
        if self.step:
            return self.inside(float(f"{round(value / self.step) * self.step:.13g}"))
        return self.inside(float(f"{value:.4g}"))

    def inside(self, value: float) -> float:
        """The value, or the bound that it exceeds."""
        return plain(min(max(value, self.low), self.high))

    def least_move(self, value: float) -> float:
        """The change of position that reaches both neighbours of a value with a step."""
        here = self.position(value)
        return max(self.position(value + self.step) - here, here - self.position(value - self.step))

    def around(self, value: float) -> "Bounds":
        """These bounds, widened to hold the value."""
        return replace(self, low=min(self.low, value), high=max(self.high, value))


def as_text(key: str, value: float) -> str:
    """The value with its unit, as a machine file has it."""
    native = plugins.defaults(plugins.loaded()).copy()
    native.set(key, str(plain(value)))
    return native.text(key)


def as_number(key: str, text: str) -> float:
    """The reverse: the value in the declared unit."""
    native = plugins.defaults(plugins.loaded()).copy()
    native.set(key, text)
    return float(native.get(key))


def by_owner(ranges: Iterable[Bounds], values: Values) -> dict[str, dict[str, str]]:
    """The values as the lines of each part's or machine's file."""
    fit: dict[str, dict[str, str]] = {}
    for bounds in ranges:
        fit.setdefault(bounds.owner, {})[bounds.key] = as_text(bounds.key, values[bounds.name])
    return fit


def read_ranges(node: Node, what: str) -> list[Bounds]:
    """Lines of `KEY: [low, high]`, `[low, high, step]` or `{within: [low, high], start: X}`."""
    return [_bounds(key.lower(), item) for key, item in node.mapping(what).items()]


def read_value(key: str, node: Node) -> float:
    """It is read as a machine file's value is, but need not suit the other parameters."""
    text = node.text(key)
    try:
        return as_number(key, text)
    except InputError as error:
        raise node.error(str(error)) from None


def _bounds(key: str, node: Node) -> Bounds:
    if key not in parameters():
        raise node.error(f"no parameter {quoted(key)}; {suggestion(key, parameters())}")
    kind = parameters()[key].kind
    if kind == "choice":
        raise node.error(f"{key} is no number, so it cannot be fitted")
    entries = node.mapping(key, ("within", "start")) if isinstance(node.value, dict) else {}
    items = entries.get("within", node).sequence(key)
    if len(items) not in (2, 3):
        raise node.error(f"expected [low, high] or [low, high, step] for {key}")
    low, high = (read_value(key, item) for item in items[:2])
    step = 1.0 if kind in ("count", "size", "flag") else 0.0
    if len(items) == 3:
        text = items[2].text(key)
        if not re.fullmatch(r"[0-9]{1,15}(\.[0-9]{1,9})?", text) or not (step := float(text)):
            raise items[2].error(f"expected the step of {key} as a positive number without a unit")
    if not low < high:
        raise node.error(f"expected the lower bound of {key} first")
    start = read_value(key, entries["start"]) if "start" in entries else None
    if start is not None and not low <= start <= high:
        raise entries["start"].error(f"expected the start of {key} within its bounds")
    return Bounds(key, low, high, step, start=start)
