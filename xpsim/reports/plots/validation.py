"""Simulated against measured values."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from xpsim.reports.plots import COLORS, canvas, literal
from xpsim.studies.validate.report import Validation

_MARKERS = "o^s"


def draw(validation: Validation) -> Figure:
    """All its rows."""
    return scatter(validation.rows)


def scatter(rows: pd.DataFrame) -> Figure:
    """A panel for each unit. A point on the diagonal was simulated exactly as it was measured."""
    units = list(rows.groupby("unit"))
    count = max(len(units), 1)
    drawing, panels = canvas(count, min(count, 3))
    machines = sorted(set(rows["machine"]))
    for (unit, part), axes in zip(units, panels, strict=False):
        for machine, points in part.groupby("machine"):
            round_, color = divmod(machines.index(machine), len(COLORS))
            axes.scatter(
                points["measured"],
                points["simulated"],
                label=literal(machine),
                color=COLORS[color],
                marker=_MARKERS[round_ % len(_MARKERS)],
                s=8 if len(part) > 200 else 24,
                alpha=0.6,
                linewidths=0,
                zorder=1 + 1 / len(points),  # Machines with few rows stay visible.
            )
        ends = [part["measured"].min(), part["measured"].max()]
        axes.loglog(ends, ends, color="#555555", linewidth=0.8)
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(LogLocator(subs=(1, 2, 5) if ends[1] < 300 * ends[0] else (1,)))
            axis.set_major_formatter("{x:g}")
            axis.set_minor_formatter("")
        axes.set(xlabel=f"measured ({unit})", ylabel=f"simulated ({unit})")
        axes.legend(markerscale=2)
    return drawing
