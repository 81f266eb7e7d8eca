"""Sizes and counts, as users write them and as xpsim shows them."""

import re
from fractions import Fraction

from xpsim.errors import InputError

_PREFIXES = ("", "K", "M", "G", "T")
_SIZE = re.compile(r"([0-9]{1,20}(?:\.[0-9]{1,20})?)\s*(?:([KMGT])(?:I?B)?|B)?", re.IGNORECASE)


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


def quoted(text: object) -> str:
    """A user's text, shortened and quoted for a message."""
    text = str(text)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def counted(count: int, noun: str) -> str:
    """Such as "1 thread" or "4 threads"."""
    return f"{count} {noun}{'' if count == 1 else 's'}"
