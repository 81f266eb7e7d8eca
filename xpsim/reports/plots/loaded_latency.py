"""Latency against bandwidth, with a line for each share of reads."""

from collections.abc import Sequence
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from xpsim.engine.ensemble import ENDS
from xpsim.engine.table import Row
from xpsim.reports.plots import COLORS, SIMULATED, canvas
from xpsim.reports.plots.lines import BAND_ALPHA, BAND_NOTE, error_bars, footnote
from xpsim.studies.loaded_latency import LoadedLatency

_X, _Y = "bandwidth_gb_s", "latency_ns"
_LOGARITHMIC_FROM = 10
"""The longest latency over the shortest. On a linear axis the light loads would then look alike."""


def draw(result: LoadedLatency) -> Figure:
    """A line follows the rising load, so it turns back where more load moves less."""
    curves = result.curves()
    shades = ScalarMappable(Normalize(0, 100), matplotlib.colormaps["viridis_r"])
    many = len(curves) > len(COLORS)
    drawing, (panel,) = canvas(1, 1, result.title, figsize=(7, 4.6))
    for index, (percent, rows) in enumerate(curves.items()):
        color = shades.cmap(percent / 100) if many else COLORS[index]
        across, up = ([row[column] for row in rows] for column in (_X, _Y))
        panel.plot(across, up, color=color, label=f"{percent}% reads", **SIMULATED)
        error_bars(panel, across, up, [row["relative_error"] for row in rows], color)
        if ENDS[_X][0] in rows[0]:
            _band(panel, rows, color)
    panel.set(xlabel="bandwidth (GB/s)", ylabel="latency of a pointer chase (ns)")
    panel.set_xlim(left=0)
    if result[_Y].max() > _LOGARITHMIC_FROM * result[_Y].min():
        panel.set_yscale("log")
        panel.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        panel.yaxis.set_major_formatter(StrMethodFormatter("{x:.0f}"))
        panel.yaxis.set_minor_formatter(NullFormatter())
    else:
        panel.set_ylim(bottom=0)
    if many:
        panel.figure.colorbar(shades, ax=panel, label="reads (%)")
    else:
        panel.legend()
    return drawing


def _band(panel: Axes, rows: Sequence[Row], color: Any) -> None:
    """From the least bandwidth with the longest latency to the most with the shortest."""
    (least, most), (shortest, longest) = ENDS[_X], ENDS[_Y]
    outline = [(row[least], row[longest]) for row in rows]
    outline += [(rows[-1][most], rows[-1][longest])]
    outline += [(row[most], row[shortest]) for row in reversed(rows)]
    panel.fill(*zip(*outline, strict=True), color=color, alpha=BAND_ALPHA, linewidth=0)
    footnote(panel, BAND_NOTE)
