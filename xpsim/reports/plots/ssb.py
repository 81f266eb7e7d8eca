"""The plot of a file of Star Schema queries."""

from matplotlib.figure import Figure

from xpsim.reports.plots import canvas
from xpsim.reports.plots.lines import error_bars
from xpsim.workloads.ssb.file import SsbResults


def draw(results: SsbResults) -> Figure:
    """A bar for the time of each row."""
    places = range(len(results.rows))
    times, errors = (results[column].tolist() for column in ("runtime_s", "relative_error"))
    title = "Star Schema Benchmark in {memory} on {machine}".format_map(results.rows[0])
    drawing, (panel,) = canvas(1, 1, title, figsize=(8, min(1.8 + 0.3 * len(places), 60)))
    panel.barh(places, times, 0.6)
    error_bars(panel, places, times, errors, "black", sideways=True)
    panel.set_yticks(places, results.names)
    panel.invert_yaxis()
    panel.set_xlabel("time of the query (s)")
    return drawing
