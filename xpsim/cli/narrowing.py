"""Fits a table into a terminal without cutting a word or a figure in two."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

_GAP = 2
_SHORT = 16
"""A cell up to this long, such as "563.8 ns" or "media power", stays on one line."""


@dataclass(frozen=True)
class Column:
    """The texts of one column."""

    heading: str
    cells: Sequence[str]

    @cached_property
    def full_width(self) -> int:
        return max(map(len, (self.heading, *self.cells)))

    @cached_property
    def least_width(self) -> int:
        words = [len(word) for text in (self.heading, *self.cells) for word in text.split()]
        return max([1, *words, *(min(len(cell), _SHORT) for cell in self.cells)])


def fitted(columns: Sequence[Column], width: int) -> list[list[Column]]:
    """The table with its long texts wrapped. If that is too little, it comes in several parts."""
    count = len(_parts(columns, width))
    # The narrowest split into as many parts is the most even one, and leaves no column alone.
    splits = (_parts(columns, room) for room in range(1, width + 1))
    parts = next(each for each in splits if len(each) == count) if count > 1 else [list(columns)]
    return [_wrapped(part, width) for part in parts]


def _parts(columns: Sequence[Column], width: int) -> list[list[Column]]:
    # The first column tells the rows apart, so each part repeats it.
    key = list(columns[:1]) if columns[0].cells[1:] else []
    parts: list[list[Column]] = [[]]
    for column in columns:
        least = sum(each.least_width + _GAP for each in parts[-1]) + column.least_width
        if least > width and len(parts[-1]) > len(key):
            parts.append(list(key))
        parts[-1].append(column)
    return parts


def _wrapped(columns: Sequence[Column], width: int) -> list[Column]:
    """Takes the excess from the widest columns that can spare it."""
    widths = [column.full_width for column in columns]
    least = [column.least_width for column in columns]
    for _ in range(sum(widths) + _GAP * (len(widths) - 1) - width):
        if spare := [index for index, each in enumerate(widths) if each > least[index]]:
            widths[max(spare, key=widths.__getitem__)] -= 1
    return [
        Column(_fill(column.heading, room), [_fill(cell, room) for cell in column.cells])
        for column, room in zip(columns, widths, strict=True)
    ]


def _fill(text: str, width: int) -> str:
    return text if len(text) <= width else textwrap.fill(text, width, break_on_hyphens=False)
