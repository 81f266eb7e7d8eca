"""Puts the sampling error into tables, in the same way for every study."""

from collections.abc import Iterable, Mapping

from xpsim.engine.table import PrintedTable
from xpsim.engine.uncertainty import SHOWN_ABOVE, interval, plus_minus


def with_intervals(table: PrintedTable, errors: Mapping[int, Iterable[float]]) -> PrintedTable:
    """`errors` has the relative standard errors of columns, by index. Small ones add no column."""
    header, *rows = (list(row) for row in (table.columns, *table.rows))
    for index in sorted(errors, reverse=True):
        if any(intervals := list(map(plus_minus, errors[index]))):
            for row, text in zip((header, *rows), ("95%", *intervals), strict=True):
                row.insert(index + 1, text)
    return PrintedTable(table.title, header, rows)


def legend(errors: Iterable[float], of: str) -> str:
    """What the intervals of these errors are; empty if none is shown."""
    return any(map(interval, errors)) * (
        f"± is the 95% interval of {of} (two standard errors), shown where it exceeds "
        f"{SHOWN_ABOVE:.0%}. A higher --precision narrows it."
    )
