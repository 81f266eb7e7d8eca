"""The areas of a program's memory, and which of them go to the memory under study."""

import os
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from xpsim.formats.errors import InputError
from xpsim.formats.units import quoted

KINDS = ("heap", "static", "stack")
"""In the order of their numbers in the model. Files follow."""


@dataclass(frozen=True)
class Area:
    """A mapped file, or all of the heap, the static data or the stacks."""

    name: str
    """A file's path, or else its kind."""
    kind: str
    """ "file", "heap", "static" or "stack"."""
    moved: bool
    """Whether it is in the memory under study. Otherwise it is in DRAM."""
    read_bytes: int
    write_bytes: int
    start: int
    """Of its addresses in the trace."""
    size: int


def choose_areas(touched: Sequence[tuple[Any, ...]], move: Sequence[str]) -> tuple[Area, ...]:
    """The areas that the model lists. Without `move`, files move, or else heap and static data."""
    named = [
        ("file", os.fsdecode(name)) if number >= len(KINDS) else (KINDS[number],) * 2
        for number, name, *_ in touched
    ]
    if not move:
        move = ["files"] if any(kind == "file" for kind, _ in named) else ["heap", "static"]
    else:
        _warn_of_idle(move, named)
    areas = (
        Area(
            name,
            kind,
            any(_selects(word, kind, name) for word in move),
            totals["read_bytes"],
            totals["write_bytes"],
            start,
            size,
        )
        for (kind, name), (*_, start, size, totals) in zip(named, touched, strict=True)
    )
    return tuple(sorted(areas, key=lambda area: area.start))


def check_move(move: Sequence[str]) -> None:
    """Finds what it can before the program runs."""
    if isinstance(move, str) or not all(move):
        raise InputError(
            "expected a list of what to move: files, heap, static, stack, all, or a file's name"
        )


def _selects(word: str, kind: str, name: str) -> bool:
    if word in (*KINDS, "files", "all"):
        return word in ("all", "files" if kind == "file" else kind)
    paths = {word, os.path.realpath(word)}
    return kind == "file" and (
        name in paths
        or any(fnmatchcase(name, path) for path in paths)
        or fnmatchcase(Path(name).name, word)
    )


def _warn_of_idle(move: Sequence[str], named: Sequence[tuple[str, str]]) -> None:
    """An error would throw away a long run, whose other results may be of use."""
    for word in move:
        if not any(_selects(word, *area) for area in named):
            names = ", ".join(name for _, name in named)
            warnings.warn(
                f"--move {quoted(word)} names nothing that the program used; it used {names}",
                stacklevel=2,
            )
