"""One column of rows against another, as a line for each series."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from xpsim.engine.ensemble import ENDS
from xpsim.engine.table import Row, grouped
from xpsim.engine.uncertainty import SHOWN_ABOVE, interval
from xpsim.reports.plots import COLORS, literal, size_axis

BAND_ALPHA = 0.22
BAND_NOTE = "Bands span the fits that explain the measurements about equally well."

_LONGEST_TICK, _LONGEST_LEGEND = 32, 80
_DASHES = ("-", "--", "-.", ":")
_MARKERS = "os^Dvx+*"
"""They differ and are drawn hollow, so that series which lie on each other all show."""
_RATES = ("_gb_s", "_gib_s", "iops", "ops_per_second", "chain_avg_ns")
"""How the columns end that have the error of the rate. A chain's mean time is its inverse."""


def by_columns(rows: Iterable[Row], columns: Sequence[str]) -> dict[tuple[Any, ...], list[Row]]:
    """The rows by their values in these columns."""
    return grouped(rows, lambda row: tuple(map(row.get, columns)))


def draw_lines(
    panel: Axes, lines: Mapping[str, Sequence[Row]], x: str, y: str, *, sizes: bool, legend: bool
) -> None:
    """Draws each named series. `x` holds sizes, other numbers or text."""
    xs = [row[x] for rows in lines.values() for row in rows]
    text = isinstance(xs[0], str)
    for index, (name, rows) in enumerate(lines.items()):
        points = rows if text else sorted(rows, key=lambda row: row[x])
        across = [literal(_short(row[x], xs, _LONGEST_TICK)) if text else row[x] for row in points]
        up = [row.get(y, math.nan) for row in points]
        (line,) = panel.plot(
            across,
            up,
            label=literal(_short(name, list(lines), _LONGEST_LEGEND)),
            linestyle=_DASHES[index // len(COLORS) % len(_DASHES)],
            marker=_MARKERS[index % len(_MARKERS)],
            markerfacecolor="none",
        )
        band(panel, across, points, y, line.get_color())
        if y.endswith(_RATES):
            errors = [row["relative_error"] for row in points]
            error_bars(panel, across, up, errors, line.get_color())
    if text:  # A name keeps its place even where it has no figure.
        panel.set_xlim(-0.25, len(set(xs)) - 0.75)
    if sizes and min(xs) > 0:
        size_axis(panel.xaxis, xs)
    elif text and max(map(len, xs)) * len(set(xs)) > 45:
        panel.tick_params("x", labelrotation=90, labelsize=7)
    elif isinstance(xs[0], int):
        panel.xaxis.set_major_locator(MaxNLocator(steps=[1, 2, 4, 8], integer=True, min_n_ticks=1))
    panel.set_ylim(0, 1.05 * panel.get_ylim()[1])
    if legend and 1 < len(lines) <= len(COLORS) * len(_DASHES):
        if len(lines) > 5 or max(map(len, lines)) > 24:
            panel.legend(fontsize=7, loc="upper left", bbox_to_anchor=(1, 1))
        else:
            panel.legend()


def error_bars(
    panel: Axes,
    places: Sequence[Any],
    values: Sequence[float],
    errors: Sequence[float],
    color: Any,
    *,
    sideways: bool = False,
) -> None:
    """Draws the interval of each value from its relative standard error, and says what it is."""
    bars = [
        (place, value, abs(value) * interval(error))
        for place, value, error in zip(places, values, errors, strict=True)
        if interval(error) and math.isfinite(value)
    ]
    if bars:
        at, middle, reach = zip(*bars, strict=True)
        look: dict[str, Any] = {"fmt": "none", "ecolor": color, "elinewidth": 1, "capsize": 3}
        if sideways:
            panel.errorbar(middle, at, xerr=reach, **look)
        else:
            panel.errorbar(at, middle, yerr=reach, **look)
        footnote(
            panel,
            f"Error bars are 95% intervals (two standard errors), drawn where they exceed "
            f"±{SHOWN_ABOVE:.0%}.",
        )


def band(panel: Axes, places: Sequence[Any], rows: Sequence[Row], column: str, color: Any) -> None:
    """Shades the range of a column over the fits, if the rows have one."""
    if column in ENDS and any(ENDS[column][0] in row for row in rows):
        low, high = ([row.get(end, math.nan) for row in rows] for end in ENDS[column])
        if len(rows) > 1:
            panel.fill_between(places, low, high, color=color, alpha=BAND_ALPHA, linewidth=0)
        else:
            panel.vlines(places, low, high, color=color, alpha=BAND_ALPHA, linewidth=12)
        footnote(panel, BAND_NOTE)


def footnote(panel: Axes, sentence: str) -> None:
    """Adds a line under the panel's figure, unless it is there already."""
    lines = {*panel.figure.get_supxlabel().splitlines(), sentence}
    panel.figure.supxlabel("\n".join(sorted(lines)), fontsize=8)


def _short(name: str, names: Sequence[str], longest: int) -> str:
    """Cuts a long name, and numbers it if another one starts alike."""
    if len(name) <= longest:
        return name
    alike = [other for other in dict.fromkeys(names) if other.startswith(name[:longest])]
    return name[:longest] + "…" + (f" #{alike.index(name) + 1}" if len(alike) > 1 else "")
