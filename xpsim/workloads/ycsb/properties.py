"""Reads properties as YCSB does: from a Java properties file, then from `-p NAME=VALUE`."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import javaproperties

from xpsim.engine.workload import KIB
from xpsim.formats.errors import InputError
from xpsim.formats.files import read_text
from xpsim.formats.units import quoted

MAX_BYTES = 1024 * KIB
MAX_LINE = 8 * KIB


class Property(NamedTuple):
    """A value, and where it was given."""

    value: str
    place: str


def read_properties(path: Path) -> dict[str, Property]:
    """The last value of each name."""
    text, properties, line = read_text(path, MAX_BYTES), {}, 1
    # The library's time grows with the square of a line's length.
    for number, joined in enumerate(text.replace("\\\n", "").split("\n"), 1):
        if len(joined) > MAX_LINE:
            raise InputError(f"{path}:{number}: longer than the limit of {MAX_LINE} characters")
    try:
        for element in javaproperties.parse(text):
            if isinstance(element, javaproperties.KeyValue):
                properties[element.key] = Property(element.value.strip(), f"{path}:{line}")
            line += element.source.count("\n")
    except javaproperties.InvalidUEscapeError as error:
        raise InputError(
            f"{path}:{line}: {quoted(error.escape)} is no character; expected four hex digits "
            "after \\u, or a doubled backslash"
        ) from None
    return properties


def from_options(options: Iterable[str]) -> dict[str, Property]:
    """Those of the command line."""
    properties = {}
    for option in options:
        name, equals, value = option.partition("=")
        if not equals or not name.strip():
            raise InputError(f"-p {quoted(option)}: expected NAME=VALUE, as in threadcount=8")
        properties[name.strip()] = Property(value.strip(), "-p")
    return properties
