"""Draws a finding's panels. Importing this loads matplotlib."""

import math
import textwrap
from collections.abc import Sequence
from itertools import cycle
from typing import Any, NamedTuple

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

from xpsim.engine.table import grouped
from xpsim.engine.uncertainty import plus_minus
from xpsim.reports import plots
from xpsim.reports.plots import literal
from xpsim.reports.plots.lines import error_bars
from xpsim.studies.findings.catalogue import caption
from xpsim.studies.findings.file import Plot
from xpsim.studies.findings.points import Point, is_size, label
from xpsim.studies.findings.quantity import rounded
from xpsim.studies.findings.verdict import Verdict, varying_axes

_GIVEN = ("measured", "printed")
"""The metrics that come from a paper, and not from the simulation."""
_FIT = {True: ", took part in a fit", False: ", took part in no fit", None: ""}
_MARKERS = {True: "s", False: "D", None: "s"}
_GREY = "#333333"
_COLORS = (*plots.COLORS, "#999933", "#332288", "#44aa99", "#000000")

Legend = dict[str, Artist]


class Series(NamedTuple):
    """A simulated metric at the points along x."""

    name: str
    metric: str
    points: list[Point]
    given: str
    """The metric with their published values; empty if there is none."""


def draw(verdict: Verdict) -> Figure:
    """A panel for each plot that the finding's file describes."""
    count = len(verdict.panels)
    columns = 2 if count == 4 else min(count, 3)
    # A page shrinks three wide panels until their text is too small. A few lines need less room.
    narrow = columns == 3 and all(
        (plot.style, plot.x) == ("lines", "threads") and len(_series(plot, points)) <= 4
        for plot, points in verdict.panels
    )
    size = 1.4 + (3.5 if narrow else 5) * columns, 4.7 * math.ceil(count / columns)
    letters = 56 if narrow else 80
    drawing, panels = plots.canvas(count, columns, figsize=size)
    for axes, (plot, points) in zip(panels, verdict.panels, strict=True):
        _head(axes, plot.title, caption(plot.source) or verdict.citation, letters)
        if _label(plot, plot.x) not in ("case", "figure", "machine"):
            axes.set_xlabel(_label(plot, plot.x))
        if plot.style == "heatmap":
            _heatmap(axes, plot, points)
        else:
            style = _lines if plot.style == "lines" else _bars
            legends = style(axes, plot, _series(plot, points))
            _finish(axes, plot, legends, verdict.fitted, letters)
    return drawing


def _head(axes: Axes, title: str, source: str, letters: int) -> None:
    """`letters` is how many small ones fit across the panel."""
    lines = textwrap.wrap(source, letters, max_lines=3)
    axes.set_title(literal(textwrap.fill(title, letters * 3 // 4)), pad=8 + 10 * len(lines))
    style: dict[str, Any] = {"ha": "center", "va": "bottom", "fontsize": 8, "color": "#555555"}
    axes.text(0.5, 1.015, literal("\n".join(lines)), transform=axes.transAxes, **style)


def _label(plot: Plot, name: str) -> str:
    return literal(plot.labels.get(name) or label(name))


def _series(plot: Plot, points: Sequence[Point]) -> list[Series]:
    """One for each metric and each combination of the other axes."""
    others = [axis for axis in varying_axes(points) if axis != plot.x]
    groups = grouped(points, lambda point: ", ".join(_named(plot, point, axis) for axis in others))
    metrics = [metric for metric in plot.y if metric not in _GIVEN] or plot.y
    given = next((metric for metric in plot.y if metric not in metrics), "")
    return [
        Series(
            ", ".join(filter(None, [name, _label(plot, metric) if metrics[1:] else ""])),
            metric,
            members,
            given if metric == metrics[0] else "",
        )
        for name, members in groups.items()
        for metric in metrics
    ]


def _named(plot: Plot, point: Point, axis: str) -> str:
    text = point.text(axis)
    if text in ("true", "false"):
        return f"{_label(plot, axis)} {'on' if text == 'true' else 'off'}"
    if axis == "case" or is_size(axis) or isinstance(point.value(axis), str):
        return _value(plot, point, axis)
    return f"{_label(plot, axis)}: {literal(text)}"


def _value(plot: Plot, point: Point, axis: str) -> str:
    return literal(plot.labels.get(point.text(axis), point.text(axis)))


def _fitted(point: Point) -> bool | None:
    answer = (point.metrics or {}).get("fitted")
    return None if answer is None else bool(answer)


def _mark_errors(axes: Axes, series: Series, x: Sequence[Any], color: str) -> None:
    if series.metric not in _GIVEN:
        y = [point.number(series.metric) for point in series.points]
        error_bars(axes, x, y, [point.relative_error for point in series.points], color)


def _mark_given(axes: Axes, series: Series, x: Sequence[Any], color: str) -> Legend:
    """Draws the published values as hollow marks, whose shape says whether they were fitted."""
    legend: Legend = {}
    for place, point in zip(x, series.points, strict=True):
        if series.given and math.isfinite(value := point.number(series.given)):
            look: dict[str, Any] = {"linestyle": "", "marker": _MARKERS[_fitted(point)]}
            look |= {"markerfacecolor": "none", "markersize": 6, "markeredgewidth": 1.2}
            axes.plot([place], [value], color=color, zorder=3, **look)
            legend[series.given + _FIT[_fitted(point)]] = Line2D([], [], color=_GREY, **look)
    return legend


def _lines(axes: Axes, plot: Plot, series: Sequence[Series]) -> tuple[Legend, Legend]:
    points = [point for each in series for point in each.points]
    numeric = not any(isinstance(point.value(plot.x), str) for point in points)
    names: Legend = {}
    marks: Legend = {}
    for each, color in zip(series, cycle(_COLORS), strict=False):
        x: list[Any] = [
            p.number(plot.x) if numeric else _value(plot, p, plot.x) for p in each.points
        ]
        y = [point.number(each.metric) for point in each.points]
        (names[each.name],) = axes.plot(x, y, color=color, **plots.SIMULATED)
        _mark_errors(axes, each, x, color)
        marks |= _mark_given(axes, each, x, color)
    if numeric and is_size(plot.x):
        plots.size_axis(
            axes.xaxis, plots.size_ticks([int(point.number(plot.x)) for point in points])
        )
    elif numeric:
        axes.xaxis.set_major_locator(MaxNLocator(8, steps=[1, 2, 4, 5, 10], integer=True))
    return names, {"simulated": Line2D([], [], color=_GREY, **plots.SIMULATED)} | marks


def _bars(axes: Axes, plot: Plot, series: Sequence[Series]) -> tuple[Legend, Legend]:
    ticks = list(dict.fromkeys(_value(plot, p, plot.x) for each in series for p in each.points))
    width = 0.8 / len(series)
    names: Legend = {}
    marks: Legend = {}
    for index, (each, color) in enumerate(zip(series, cycle(_COLORS), strict=False)):
        x = [
            ticks.index(_value(plot, p, plot.x)) - 0.4 + (index + 0.5) * width for p in each.points
        ]
        y = [point.number(each.metric) for point in each.points]
        names[each.name] = axes.bar(x, y, width, color=color, alpha=0.75)[0]
        _mark_errors(axes, each, x, _GREY)
        marks |= _mark_given(axes, each, x, "black")
    axes.set_xticks(range(len(ticks)), ticks)
    if len(ticks) * max(map(len, ticks)) > 54:
        for tick in axes.get_xticklabels():
            tick.set(rotation=20, horizontalalignment="right")
    axes.grid(visible=False, axis="x")
    return names, {"simulated": Patch(color="#999999")} | marks


def _finish(
    axes: Axes, plot: Plot, legends: tuple[Legend, Legend], fitted: bool | None, letters: int
) -> None:
    """Draws the printed levels, and below the panel a legend of the series and of the marks."""
    names, marks = legends
    for (text, value), dashes in zip(plot.levels.items(), cycle(("--", ":", "-.")), strict=False):
        line = axes.axhline(value, color=_GREY, linestyle=dashes, linewidth=1)
        marks[f"printed{_FIT[fitted]}: {literal(text)}"] = line
    axes.set_ylabel(_label(plot, "y" if "y" in plot.labels else plot.y[0]))
    if plot.log:
        axes.set_yscale("log")
        axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axes.yaxis.set_major_formatter("{x:g}")
        axes.yaxis.set_minor_locator(NullLocator())
    else:
        axes.set_ylim(0, axes.get_ylim()[1] * 1.05)
    if "" in names:
        marks["simulated"] = names.pop("")
    if names and len(marks) == 1:
        marks = {}  # With nothing to tell them from, all series are plainly simulated.
    texts, handles = zip(*names.items(), *marks.items(), strict=True)
    slanted = any(tick.get_rotation() for tick in axes.get_xticklabels())
    axes.legend(
        handles,
        texts,
        fontsize=8,
        ncols=min(3, max(1, (letters + 10) // (6 + max(map(len, texts))))),
        loc="upper center",
        bbox_to_anchor=(0.5, 0),
        borderaxespad=9 if slanted else 4.5,
        columnspacing=1,
    )


def _heatmap(axes: Axes, plot: Plot, points: Sequence[Point]) -> None:
    (other,) = set(varying_axes(points)) - {plot.x}
    cells = {(point.text(other), point.text(plot.x)): point for point in points}
    rows, columns = (list(dict.fromkeys(key[side] for key in cells)) for side in (0, 1))
    grid = [[cells[row, column].number(plot.y[0]) for column in columns] for row in rows]
    image = axes.imshow(grid, origin="lower", aspect="auto", vmin=0, cmap="viridis")
    keys: dict[str, None] = {}
    interval = ""
    for (row, column), point in cells.items():
        value = point.number(plot.y[0])
        text = rounded(value)
        if plot.y[0] not in _GIVEN and (error := plus_minus(point.relative_error)):
            text += f"\n{error}"
            interval = "± its 95% interval"
        if plot.y[1:] and math.isfinite(measured := point.number("measured")):
            brackets = "[{}]" if _fitted(point) is False else "({})"
            text += "\n" + brackets.format(rounded(measured))
            keys[brackets.format(f"measured{_FIT[_fitted(point)]}")] = None
        color = "black" if value > 0.6 * image.get_clim()[1] else "white"
        place = columns.index(column), rows.index(row)
        axes.text(*place, text, ha="center", va="center", color=color, fontsize=7)
    axes.set_xticks(range(len(columns)), map(literal, columns), rotation=30 * (len(columns) > 6))
    axes.set_yticks(range(len(rows)), map(literal, rows))
    printed = [f"printed: {literal(text)}, {value:g}" for text, value in plot.levels.items()]
    key = " ".join(filter(None, ["simulated", interval, *keys]))
    axes.set_xlabel("\n".join([axes.get_xlabel(), key, *printed]))
    axes.set_ylabel(_label(plot, other))
    axes.grid(visible=False)
    axes.figure.colorbar(image, ax=axes, label=_label(plot, plot.y[0]))
