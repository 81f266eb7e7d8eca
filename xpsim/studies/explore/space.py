"""The axes of a design space. Each has a finite list of values, and a design picks one of each."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from xpsim.engine.machine import Machine, Value
from xpsim.engine.workload import LINE
from xpsim.formats.errors import InputError
from xpsim.formats.units import format_size, parse_count, parse_size, quoted
from xpsim.studies.sweep import listed

MAX_STEPS = 1000
WIDE = 4
"""A range whose ends differ by this factor is spread by ratios, not by differences."""

Values = Value | Iterable[Value]
Position = tuple[int, ...]
"""A design: the index of its value on each axis."""
Line = tuple[Position, ...]
"""Designs that differ on one axis alone, and span it."""
Lines = list[list[Line]]
"""For each axis."""


@dataclass(frozen=True)
class Axis:
    """A machine parameter or a workload option, with the values to try."""

    name: str
    values: tuple[Any, ...]
    """As the rows of a result have them."""
    numbers: tuple[float, ...] = ()
    """The same as rising numbers; empty for flags and choices."""
    unit: str = ""
    ranged: bool = False
    home: int | None = None
    """For a parameter, the index of the value that is nearest to the machine's own."""

    def distance(self, at: int) -> int:
        """How many steps that index lies from `home`. Choices are all one step apart."""
        if self.home is None:
            return 0
        return abs(at - self.home) if self.numbers else int(at != self.home)

    def label(self, value: object) -> str:
        """One of its values, for people."""
        sized = self.unit == "B" and isinstance(value, int)
        return format_size(value) if sized else str(value)  # type: ignore[arg-type]


def parameter_axis(machine: Machine, key: str, given: Values) -> Axis:
    """Each value is checked alone here. Whether it fits the others depends on the design."""
    scratch = machine.native.copy()

    def number(value: object) -> float:
        scratch.set(key, str(value))
        return scratch.get(key)

    def text(value: object) -> str:
        number(value)
        return "inherit" if scratch.inherits(key) else scratch.text(key)

    words = _words(key, given)
    number(words[0].partition("..")[0])  # The model words the error for an unknown key.
    parameter = machine.parameters()[key]
    if parameter.kind in ("flag", "choice", "weights") or "inherit" in map(str.lower, words):
        choices = tuple(dict.fromkeys(map(text, words)))
        own = [each for each in (machine.settings()[key], machine.text(key)) if each in choices]
        return Axis(key, choices, home=choices.index(own[0]) if own else 0)
    numbers, ranged = _numbers(key, words, number, parameter.kind)
    unit = "B" if parameter.kind == "size" else parameter.unit
    home = numbers.index(min(numbers, key=lambda each: abs(each - machine[key])))
    return Axis(key, tuple(map(text, numbers)), numbers, unit, ranged, home)


def number_axis(name: str, given: Values, *, sizes: bool) -> Axis:
    """Thread counts or sizes."""
    parse, kind = (parse_size, "size") if sizes else (parse_count, "count")
    numbers, ranged = _numbers(name, _words(name, given), lambda word: parse(word, name), kind)
    return Axis(name, tuple(map(int, numbers)), numbers, "B" if sizes else "", ranged)


def word_axis(name: str, given: Values) -> Axis:
    """Choices such as the instruction."""
    return Axis(name, tuple(dict.fromkeys(word.lower() for word in _words(name, given))))


def size_of(axes: Sequence[Axis]) -> int:
    """How many designs the axes make."""
    return math.prod(len(axis.values) for axis in axes)


def _words(name: str, given: Values) -> list[str]:
    return [word.strip() for value in listed(name, given) for word in str(value).split(",")]


def _numbers(
    name: str, words: Sequence[str], parse: Callable[[str], float], kind: str
) -> tuple[tuple[float, ...], bool]:
    """The numbers in rising order, and whether any came from a range."""
    numbers: set[float] = set()
    for word in words:
        if ".." not in word:
            numbers.add(parse(word))
            continue
        ends, colon, count = word.partition(":")
        low, high = map(parse, ends.split("..", 1))
        steps = parse_count(count, name) if colon else None
        if low >= high or "..." in word or not (steps is None or 2 <= steps <= MAX_STEPS):
            raise InputError(
                f"{name}: {quoted(word)} is not a range; expected LOW..HIGH, or LOW..HIGH:STEPS "
                f"with 2 to {MAX_STEPS} steps"
            )
        inner = _even(low, high, steps, kind) if steps else _round(low, high, kind)
        numbers |= {low, high, *(value for value in inner if low < value < high)}
    return tuple(sorted(numbers)), any(".." in word for word in words)


def _round(low: float, high: float, kind: str) -> list[float]:
    """Round numbers that cover the range: those that an architect would try."""
    whole = kind in ("count", "size")
    digits: tuple[float, ...]
    values: list[float]
    if kind == "count" and high - low <= 32:
        return list(range(int(low), int(high)))
    if not 0 < WIDE * low <= high:
        base, digits = (2, (1, 2)) if whole else (10, (1, 2, 2.5, 5, 10))
        least = (high - low) / 20
        if not least > 1e-12 * high > 0:
            return []
        scale = base ** math.floor(math.log(least, base))
        step = max(min(each * scale for each in digits if each * scale >= least * 0.999), whole)
        values = [count * step for count in range(int(low / step), int(high / step) + 1)]
    else:
        base, digits = (2, (1, 1.5)) if whole else (10, (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8))
        if kind == "size" and math.frexp(low)[0] == math.frexp(high)[0] == 0.5:
            digits = (1,)
        powers = range(math.floor(math.log(low, base)), math.ceil(math.log(high, base)) + 1)
        values = [each * float(base) ** power for power in powers for each in digits]
    if whole:
        return [value for value in values if value % (LINE if kind == "size" else 1) == 0]
    return [float(f"{value:.14g}") for value in values]


def _even(low: float, high: float, steps: int, kind: str) -> list[float]:
    shares = [step / (steps - 1) for step in range(1, steps - 1)]
    if 0 < WIDE * low <= high:
        inner = [low ** (1 - share) * high**share for share in shares]
    else:
        inner = [low + (high - low) * share for share in shares]
    return [
        _rounded(value, value - before, kind)
        for before, value in zip([low, *inner], inner, strict=False)
    ]


def _rounded(value: float, gap: float, kind: str) -> float:
    """With no more digits than tell it from its neighbour."""
    if kind == "count":
        return round(value)
    if not gap > 0:
        return value
    if kind == "size":
        grain = max(LINE, 1 << int(gap / 2).bit_length() >> 1)
        return round(value / grain) * grain
    return round(value, -math.floor(math.log10(gap) - 0.5))
