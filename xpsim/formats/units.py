"""Sizes, counts and times, as users write them and as xpsim shows them."""

import difflib
import re
from collections.abc import Collection
from fractions import Fraction

from xpsim.formats.errors import InputError

_PREFIXES = ("", "K", "M", "G", "T")
_SIZE = re.compile(r"([0-9]{1,20}(?:\.[0-9]{1,20})?)\s*(?:([KMGT])(?:I?B)?|B)?", re.IGNORECASE)
_TIME_UNITS = {"ps": 1e-3, "ns": 1.0, "µs": 1e3, "ms": 1e6, "s": 1e9}
_TIME = re.compile(r"0|([0-9]{1,20}(?:\.[0-9]{1,20})?)\s*([pnµm]?s)")


def parse_size(text: str | int, place: str = "size") -> int:
    """Bytes from text such as 256, 4K, 4KiB or 1.5G, in powers of 1024. Errors name `place`."""
    if match := _SIZE.fullmatch(str(text).strip()):
        size = Fraction(match[1]) * (1 << 10 * _PREFIXES.index((match[2] or "").upper()))
        if size.denominator == 1 and size < 1 << 63:
            return int(size)
    raise InputError(f"{place}: {quoted(text)} is not a size; expected bytes such as 256, 4K or 2G")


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
    if match := _TIME.fullmatch(text.strip().lower().replace("μ", "µ").replace("u", "µ")):
        return float(match[1] or 0) * _TIME_UNITS[match[2] or "ns"]
    raise InputError(f"{place}: {quoted(text)} is not a time; expected a unit, as in 120ns or 5us")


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
    """Such as "1 thread" or "4 threads"."""
    return f"{count} {noun}{'' if count == 1 else 's'}"
