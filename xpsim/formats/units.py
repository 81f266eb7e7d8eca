"""Sizes, counts and times, as users write them and as xpsim shows them.

The model reads units without Python too, so it alone knows what each means.
"""

import difflib
import re
from collections.abc import Collection
from fractions import Fraction

from xpsim import _core
from xpsim.formats.errors import InputError

_PREFIXES = ("", "K", "M", "G", "T")
_TIME_UNITS = {"ps": 1e-3, "ns": 1.0, "µs": 1e3, "ms": 1e6, "s": 1e9}
_QUANTITY = re.compile(r"([0-9]{1,20}(?:\.[0-9]{1,20})?)\s*(\S*)")


def parse_size(text: str | int, place: str = "size") -> int:
    """Bytes from text such as 256, 4K, 4KiB or 1.5G, in powers of 1024. Errors name `place`."""
    size = _quantity(str(text), "B")
    if size is not None and size.denominator == 1 and size < 1 << 63:
        return int(size)
    advice = _core.unit_advice(str(text).encode(errors="replace"))
    raise InputError(
        f"{place}: {quoted(text)} is not a size; expected bytes such as 256, 4K or 2G{advice}"
    )


def parse_count(text: str | int, place: str = "count") -> int:
    """A whole number that is not negative. Errors name `place`."""
    if not re.fullmatch(r"[0-9]{1,18}", str(text).strip()):
        raise InputError(f"{place}: {quoted(text)} is not a count; expected a whole number")
    return int(text)


def format_size(size: float) -> str:
    """A size with its unit, such as "256 B", "4 KiB" or "1.5 GiB"."""
    power = min(max(int(size).bit_length() - 1, 0) // 10, len(_PREFIXES) - 1)
    return f"{size / (1 << 10 * power):.4g} {_PREFIXES[power]}{'i' if power else ''}B"


def parse_time(text: str, place: str = "time") -> float:
    """Nanoseconds from text such as 750ps, 120ns or 1.5us. Errors name `place`."""
    ps = _quantity(text, "ps")
    if ps == 0 or (ps is not None and text.strip()[-1].isalpha()):
        return float(ps / 1000)
    raise InputError(f"{place}: {quoted(text)} is not a time; expected a unit, as in 120ns or 5us")


def _quantity(text: str, unit: str) -> Fraction | None:
    """The exact value in `unit`, so that a 64-bit address loses no digit."""
    if not (match := _QUANTITY.fullmatch(text.strip())):
        return None
    factor = _core.convert(1, match[2].encode(errors="replace"), unit)
    return None if factor is None else Fraction(match[1]) * Fraction(factor)


def time_unit(ns: float) -> tuple[str, float]:
    """The unit in which a time reads best, and its length in ns."""
    fitting = [item for item in _TIME_UNITS.items() if 1 <= item[1] <= max(ns, 1)]
    return fitting[-1]


def format_time(ns: float) -> str:
    """A time with its unit, such as "120 ns" or "1.5 µs"."""
    unit, length = time_unit(ns)
    return f"{ns / length:.4g} {unit}"


def quoted(text: object) -> str:
    """A user's text, shortened and quoted for a message."""
    text = str(text)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def suggestion(word: str, known: Collection[str]) -> str:
    """The end of an error about an unknown word."""
    close = difflib.get_close_matches(word.lower(), known, n=1)
    return f"did you mean {close[0]!r}?" if close else f"expected one of {', '.join(known)}"


def counted(count: int, noun: str) -> str:
    """Such as "1 thread" or "4,000 flushes"."""
    plural = "es" if noun.endswith("sh") else "s"
    return f"{count:,} {noun}{'' if count == 1 else plural}"
