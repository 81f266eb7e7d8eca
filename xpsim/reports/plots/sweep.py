"""A sweep as lines, and as a heat map over threads and access size."""

import math
import warnings
from collections.abc import Sequence
from typing import Any

import numpy
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from xpsim.engine.table import Row
from xpsim.engine.uncertainty import plus_minus
from xpsim.formats.units import format_size
from xpsim.reports.plots import canvas, literal
from xpsim.reports.plots.lines import by_columns, draw_lines
from xpsim.studies.sweep import SIZE_COLUMNS, Sweep, label

MAX_ROWS = 12
"""Of panels in one figure."""

_LABELS = {
    "access_size": "access size",
    "bandwidth_gb_s": "bandwidth (GB/s)",
    "chain_avg_ns": "mean latency of a chain (ns)",
    "iops": "I/Os a second",
    "ops_per_second": "chains a second",
    "p99_ns": "p99 completion latency (ns)",
    "simulated_ns": "time (ns)",
    "latency_ns": "mean latency (ns)",
    "read_amplification": "read amplification (media / controller bytes)",
    "region": "region per thread",
    "write_amplification": "write amplification (media / controller bytes)",
}


def draw(sweep: Sweep) -> Figure:
    """One row of panels, or with a heat map one for each combination of the other axes."""
    *others, x = sweep.axes or ["threads" if "access_time_ns" in sweep.rows[0] else "machine"]
    heat = others[-1:] == ["access_size"] and x == "threads"
    series, facet_axes = (others[-1:], others[:-1]) if heat else (others, [])
    facets = by_columns(sweep.rows, facet_axes)
    if len(facets) > MAX_ROWS:
        warnings.warn(f"the plot shows {MAX_ROWS} of {len(facets)} heat maps", stacklevel=2)
    amplifications = [
        column
        for column in ("write_amplification", "read_amplification")
        if not all(math.isnan(row[column]) for row in sweep.rows)
    ]
    first, *rest = sweep.shown
    metrics = [first, *amplifications[:1], *rest][: 2 if heat else None]

    columns = len(metrics) + heat
    drawing, panels = canvas(min(len(facets), MAX_ROWS) * columns, columns, sweep.title)
    for axes, rows in zip(panels.reshape(-1, columns), facets.values(), strict=False):
        lines = {_name(part[0], series): part for part in by_columns(rows, series).values()}
        for panel, metric in zip(axes, metrics, strict=False):
            draw_lines(panel, lines, x, metric, sizes=x in SIZE_COLUMNS, legend=panel is axes[0])
            ylabel = _LABELS.get(metric, metric).replace(" (media", "\n(media")
            panel.set(xlabel=literal(_LABELS.get(x, x)), ylabel=ylabel)
        axes[0].set_title(literal(_name(rows[0], facet_axes)), loc="left")
        if heat:
            _heat_map(axes[-1], rows)
    return drawing


def _name(row: Row, columns: Sequence[str]) -> str:
    return ", ".join(label(column, row[column]) for column in columns)


def _heat_map(panel: Axes, rows: Sequence[Row]) -> None:
    values = {(row["threads"], row["access_size"]): row["bandwidth_gb_s"] for row in rows}
    errors = {(row["threads"], row["access_size"]): row["relative_error"] for row in rows}
    threads, sizes = (sorted(set(axis)) for axis in zip(*values, strict=True))
    cells: Any = numpy.array([[values[count, size] for size in sizes] for count in threads])
    image = panel.imshow(cells, origin="lower", aspect="auto", cmap="viridis", vmin=0)
    panel.figure.colorbar(image, ax=panel, label=_LABELS["bandwidth_gb_s"])
    across, up = math.ceil(len(sizes) / 12), math.ceil(len(threads) / 12)
    panel.set_xticks(range(0, len(sizes), across), map(format_size, sizes[::across]), rotation=45)
    panel.set_yticks(range(0, len(threads), up), map(str, threads[::up]))
    panel.set(xlabel="access size", ylabel="threads")
    panel.grid(False)
    if len(sizes) <= 10 and len(threads) <= 16:
        for (y, x), value in numpy.ndenumerate(cells):
            color = "black" if value > 0.6 * cells.max() else "white"
            # Only tall cells have room for a second line. The lines beside the map have bars.
            error = plus_minus(errors[threads[y], sizes[x]]) if len(threads) <= 8 else ""
            text = f"{value:.1f}\n{error}".strip()
            panel.text(x, y, text, ha="center", va="center", fontsize=8, color=color)
