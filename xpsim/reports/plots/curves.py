"""Lays rows out as small charts, with the measured and the simulated values on the same axes."""

import math
import statistics
from collections.abc import Iterator
from operator import itemgetter
from typing import Any, NamedTuple

import pandas as pd
from matplotlib.ticker import MaxNLocator

from xpsim.engine.table import Row, grouped
from xpsim.formats.units import format_size
from xpsim.measurements.row import SIZE_AXES
from xpsim.reports.plots import COLORS
from xpsim.reports.tables import setup

LEFT, RIGHT, TOP, BOTTOM = 44, 326, 8, 178
"""The plotting area, inside a chart of 340 by 210."""


class Point(NamedTuple):
    """A measured value, up to the end of its interval."""

    x: float
    y: float
    upper: float
    held_out: bool
    tip: str


class Series(NamedTuple):
    """Measured points, and the simulated line through the same x."""

    name: str
    color: str
    points: list[Point]
    line: list[tuple[float, float]]


class Chart(NamedTuple):
    """Positions are in the chart's own pixels."""

    title: str
    axis: str
    error: float
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    series: list[Series]


def charts(rows: pd.DataFrame) -> Iterator[Chart]:
    """The charts of one machine's family."""
    lines: list[Any] = rows.sort_values(["size", "x"], kind="stable").to_dict("records")
    for line in lines:
        metric = f"{line['metric'].replace('_', ' ')} ({line['unit']})"
        line["title"] = ", ".join(filter(None, [metric, line["panel"], setup(line)]))
    panels = grouped(lines, itemgetter("title", "axis"))
    for title, axis in sorted(panels, key=lambda panel: (panel[0][:10] != "throughput", panel)):
        yield _chart(title, axis, panels[title, axis])


def _chart(title: str, axis: str, lines: list[Row]) -> Chart:
    scale = math.log2 if axis in SIZE_AXES else float
    low, high = (scale(pick(line["x"] for line in lines)) for pick in (min, max))
    values = [line[key] for line in lines for key in ("upper", "simulated")]
    highest = max(value for value in values if math.isfinite(value))
    y_values = MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(0, highest or 1)

    def across(x: float, lane: float = 0.5) -> float:
        """Where there is only one x, each series has a lane of its own."""
        share = (scale(x) - low) / (high - low) if high > low else lane
        return round(LEFT + 6 + share * (RIGHT - LEFT - 12), 1)

    def up(y: float) -> float:
        return round(BOTTOM - y / y_values[-1] * (BOTTOM - TOP), 1)

    def point(row: Row, lane: float) -> Point:
        tip = f"{row['series']}: measured {row['measured']:.4g}, simulated {row['simulated']:.4g}"
        y, upper = up(row["measured"]), up(row["upper"])
        return Point(across(row["x"], lane), y, upper, row["held_out"], tip)

    groups = grouped(lines, itemgetter("series"))
    series = []
    for index, (name, members) in enumerate(groups.items()):
        lane = (index + 0.5) / len(groups)
        points = [point(row, lane) for row in members]
        answered = [row for row in members if math.isfinite(row["simulated"])]
        path = [
            (across(x, lane), up(statistics.median(row["simulated"] for row in rows)))
            for x, rows in sorted(grouped(answered, itemgetter("x")).items())
        ]
        series.append(Series(name, _color(index, len(groups)), points, path))
    x_ticks: list[tuple[float, str]] = []
    sizes, xs = axis in SIZE_AXES, sorted({line["x"] for line in lines})
    room = 48 if sizes else 9 * max(2, len(str(xs[-1])))
    for x in [x for x in xs if x.bit_count() == 1 or not sizes] or xs:
        if not x_ticks or across(x) - x_ticks[-1][0] >= room:
            x_ticks.append((across(x), format_size(x) if sizes else str(x)))
    error = statistics.mean(abs(line["error_percent"]) for line in lines)
    return Chart(title, axis, error, x_ticks, [(up(y), f"{y:g}") for y in y_values], series)


def _color(index: int, count: int) -> str:
    return COLORS[index] if count <= len(COLORS) else f"hsl({280 - 280 * index // count},75%,40%)"
