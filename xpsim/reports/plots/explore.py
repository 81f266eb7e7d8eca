"""Draws an exploration."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from xpsim.engine.table import Row
from xpsim.reports.plots import COLORS, SIMULATED, canvas, literal, size_axis, size_ticks
from xpsim.reports.plots.lines import band, by_columns, error_bars, footnote
from xpsim.studies.explore.report import Exploration
from xpsim.studies.explore.space import WIDE, Axis

MAX_AXES = 7
MAX_LINES = 10
_LABELS = {"bandwidth_gb_s": "bandwidth (GB/s)", "latency_ns": "latency (ns)"}


def draw(result: Exploration) -> Figure:
    """A panel for the front, one for the effects, and one for each axis that matters most."""
    axes = {axis.name: axis for axis in result._axes}
    shown = [effect.name for effect in result.effects][:MAX_AXES]
    count = 2 + len(shown)
    drawing, (front, effects, *panels) = canvas(count, 2 if count == 4 else 3, result.title)
    _front(front, result, axes)
    _effects(effects, result)
    for panel, name in zip(panels, shown, strict=True):
        _along(panel, result, axes, name)
    return drawing


def _front(panel: Axes, result: Exploration, axes: Mapping[str, Axis]) -> None:
    cost = result.costs[0]
    _cloud(panel, result, axes, cost)
    points = sorted(_points(result.front, result, axes, cost))
    # With more costs than this one, the front is a surface and has no order here.
    dash = "-" if len(result.costs) == 1 else ""
    if points:
        panel.plot(*zip(*points, strict=True), "o" + dash, ms=5, label="front", color=COLORS[0])
        _bars(panel, result.front, result, axes, cost)
        xs, ys = zip(*_points(result.front, result, axes, cost), strict=True)
        errors = [result.error(row, cost) for row in result.front]
        error_bars(panel, ys, xs, errors, COLORS[0], sideways=True)
    if result.tied[1:]:
        xs, ys = zip(*_points(result.tied, result, axes, cost), strict=True)
        panel.plot(xs, ys, "o", ms=8, mfc="none", color=COLORS[2], label="tied for the best")
    if result.gain:
        panel.axhline(result.gain.base, ls=":", lw=1, color=COLORS[6], label="machine as it is")
    if result.recommended:
        ((x, y),) = _points([result.recommended], result, axes, cost)
        panel.plot(x, y, "*", markersize=14, color=COLORS[1], label="recommended")
    panel.set_title("Trade-off front")
    panel.legend()


def _effects(panel: Axes, result: Exploration) -> None:
    effects = result.effects[:15][::-1]
    names = [literal(effect.name) for effect in effects]
    largest = [effect.largest_percent for effect in effects]
    panel.barh(names, largest, 0.6, color="#c6dbef", label="at most")
    panel.barh(names, [each.mean_percent for each in effects], 0.6, color=COLORS[0], label="mean")
    for place, effect in enumerate(effects):
        if effect.tied:
            panel.annotate("tie", (0, place), (4, 0), textcoords="offset points", va="center")
        elif effect.mean_percent > 0:
            error = effect.error_percent / effect.mean_percent
            error_bars(panel, [place], [effect.mean_percent], [error], "black", sideways=True)
    panel.set(title="What matters", xlabel="gap between its best and worst value (%)")
    panel.set_xlim(0, max(panel.get_xlim()[1], 10))
    panel.set_ylim(-1.1, len(effects) - 0.5)
    panel.grid(False, axis="y")
    panel.legend(loc="lower right", ncols=2)


def _along(panel: Axes, result: Exploration, axes: Mapping[str, Axis], name: str) -> None:
    _cloud(panel, result, axes, name)
    others = [other for other in axes if other != name]
    lines = by_columns(result.rows, others)
    if len(result.rows) > len(lines) * (len(axes[name].values) + 1) / 2:
        centre = result.recommended or result.rows[0]
        shown, title = [lines[tuple(centre[each] for each in others)]], "the rest as recommended"
    else:  # Only some designs ran, so show the lines that reach both ends of the axis.
        ends = {axes[name].values[0], axes[name].values[-1]}
        shown = [rows for rows in lines.values() if ends <= {row[name] for row in rows}]
        title = "a line holds the rest fixed"
    tried = {x for x, _ in _points(result.rows, result, axes, name)}
    for rows in shown[:MAX_LINES]:
        points = sorted(_points(rows, result, axes, name))
        panel.plot(*zip(*points, strict=True), "o", color=COLORS[0], ms=SIMULATED["markersize"])
        for start, end in pairwise(points):
            # A solid line across values that did not run would pass for the shape of the curve.
            skips = any(start[0] < x < end[0] for x in tried)
            look: dict[str, Any] = {"linestyle": ":", "linewidth": 0.8} if skips else {}
            panel.plot(*zip(start, end, strict=True), color=COLORS[0], **look)
            if skips:
                footnote(panel, "A dotted blue line skips values at which its design did not run.")
        _bars(panel, rows, result, axes, name)
    panel.set_title(literal(f"{name}; {title}" if others else name))


def _bars(
    panel: Axes, rows: Sequence[Row], result: Exploration, axes: Mapping[str, Axis], name: str
) -> None:
    xs, ys = zip(*_points(rows, result, axes, name), strict=True)
    error_bars(panel, xs, ys, [row["objective_error"] for row in rows], COLORS[0])
    order = sorted(range(len(rows)), key=xs.__getitem__)
    band(panel, [xs[at] for at in order], [rows[at] for at in order], "objective", COLORS[0])
    if panel.dataLim.y1 > panel.get_ylim()[1]:
        panel.set_ylim(top=1.05 * panel.dataLim.y1)


def _cloud(panel: Axes, result: Exploration, axes: Mapping[str, Axis], name: str) -> None:
    excluded = [row for row in result.rows if not (row["allowed"] or row["borderline"])]
    for rows, marker, label in (
        (result.best, ".", "design"),
        (result.borderline, "+", "meets the conditions only within the error"),
        (excluded, "x", "fails a condition"),
    ):
        if points := _points(rows, result, axes, name):
            xs, ys = zip(*points, strict=True)
            panel.plot(xs, ys, marker, color="#b5b5b5", markersize=4, label=label)
    panel.set_xlabel(literal(_LABELS.get(name, name)))
    panel.set_ylabel(literal(_LABELS.get(result.objective, result.objective)))
    low, high = panel.get_ylim()
    if panel.dataLim.y0 >= 0 and high > 0:
        panel.set_ylim(0, high + 0.08 * low)
    if name in axes:
        _ticks(panel, axes[name])
    elif name == "buffer_bytes" and (sizes := [row[name] for row in result.rows if row[name] > 0]):
        size_axis(panel.xaxis, size_ticks([*map(int, sizes)]))


def _ticks(panel: Axes, axis: Axis) -> None:
    numbers = axis.numbers or range(len(axis.values))
    places = [float(number) for number in numbers]
    if not axis.numbers:
        panel.set_xlim(-0.5, len(numbers) - 0.5)
    elif 0 < WIDE * numbers[0] <= numbers[-1]:
        panel.set_xscale("log")
        panel.xaxis.set_minor_locator(NullLocator())
        places = [math.log(number) for number in numbers]
    ticks = [0]
    for index, place in enumerate(places):
        if place - places[ticks[-1]] > (places[-1] - places[0]) / (11 if places[9:] else 14):
            ticks.append(index)
    labels = [literal(axis.label(axis.values[index])) for index in ticks]
    panel.set_xticks([numbers[index] for index in ticks], labels)
    panel.tick_params("x", labelsize=8.5)


def _points(
    rows: Sequence[Row], result: Exploration, axes: Mapping[str, Axis], name: str
) -> list[tuple[float, float]]:
    def numbers(column: str) -> list[float]:
        if (axis := axes.get(column)) is None:
            return [row[column] for row in rows]
        places = dict(zip(axis.values, axis.numbers or range(len(axis.values)), strict=True))
        return [places[row[column]] for row in rows]

    return list(zip(numbers(name), numbers(result.objective), strict=True))
