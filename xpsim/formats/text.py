"""Users' text, made safe to show."""

import re

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Spells out the characters that a terminal would obey, or that XML and UTF-8 forbid."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)
