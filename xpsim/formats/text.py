"""Users' text, made safe to show."""

import math
import re

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Spells out the characters that a terminal would obey, or that XML and UTF-8 forbid."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def figure(value: object) -> str:
    """A cell's text: floats to three digits or as whole numbers, and "-" for None and NaN."""
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return "-"
    if isinstance(value, float):
        return f"{value:.0f}" if abs(value) >= 99.95 or not value else f"{value:#.3g}"
    return str(value)
