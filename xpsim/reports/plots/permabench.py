"""PerMA-Bench results: a panel for each benchmark."""

import math
import warnings

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from xpsim.engine.ensemble import ENDS
from xpsim.reports.plots import canvas, literal
from xpsim.reports.plots.lines import by_columns, draw_lines
from xpsim.workloads.permabench.report import PermaBenchResults, Section, label
from xpsim.workloads.permabench.suite import SIZE_KEYS

MAX_PANELS = 60

_METRICS = {
    "chain_avg_ns": "mean latency of a chain (ns)",
    "bandwidth_gib_s": "bandwidth (GiB/s)",
    "ops_per_second": "chains (million/s)",
}


def draw(results: PermaBenchResults) -> Figure:
    """Latency where a benchmark samples it, else throughput; over threads where they vary."""
    sections = [half for halves in results.sections for half in halves]
    if len(sections) > MAX_PANELS:
        warnings.warn(f"the plot shows {MAX_PANELS} of {len(sections)} benchmarks", stacklevel=2)
    sections = sections[:MAX_PANELS]
    columns = min(len(sections), 3)
    size = (7 * columns, 0.5 + 3.4 * math.ceil(len(sections) / columns))
    title = sections[0].rows[0]["machine"]
    drawing, panels = canvas(len(sections), columns, title, figsize=size)
    for panel, section in zip(panels, sections, strict=True):
        _draw(panel, section)
    return drawing


def _draw(panel: Axes, section: Section) -> None:
    own = [axis for axis in section.axes if not axis.startswith("other.")]
    x = own[0] if own and "number_threads" not in own else "number_threads"
    series = [axis for axis in section.axes if axis != x]
    rates = ("ops_per_second", *ENDS["ops_per_second"])
    rows = [row | {key: row[key] / 1e6 for key in rates if key in row} for row in section.rows]
    y = next(metric for metric in _METRICS if metric in rows[0])
    lines = {label(part[0], series): part for part in by_columns(rows, series).values()}
    draw_lines(panel, lines, x, y, sizes=x in SIZE_KEYS, legend=True)
    panel.set(
        title=literal(section.title),
        xlabel=x.removeprefix("number_").replace("_", " "),
        ylabel=_METRICS[y],
    )
