"""The plot of a fio job file."""

from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from xpsim.engine.ensemble import ENDS
from xpsim.reports.plots import canvas, literal
from xpsim.reports.plots.lines import BAND_ALPHA, BAND_NOTE, error_bars, footnote
from xpsim.workloads.fio.subject import PERCENTILES, FioResults


def draw(results: FioResults) -> Figure:
    """A bar of bandwidth for each row, and beside it the latency percentiles."""
    rows = results.rows
    size = (10, min(1.8 + 0.35 * len(rows), 60))
    drawing, (rates, latencies) = canvas(2, 2, sharey=True, figsize=size)
    places = range(len(rows))
    speeds, errors = ([row[key] for row in rows] for key in ("bandwidth_gb_s", "relative_error"))
    rates.barh(places, speeds, 0.6)
    if ENDS["bandwidth_gb_s"][0] in rows[0]:
        low, high = ([row[end] for row in rows] for end in ENDS["bandwidth_gb_s"])
        rates.hlines(places, low, high, color="black", alpha=1.5 * BAND_ALPHA, linewidth=8)
        footnote(rates, BAND_NOTE)
    error_bars(rates, places, speeds, errors, "black", sideways=True)
    rates.set_yticks(places, [literal(f"{r['job'][:40]}, {r['direction']}") for r in rows])
    rates.invert_yaxis()
    rates.set_xlabel("bandwidth (GB/s)")
    for column, percent in PERCENTILES.items():
        latencies.plot([row[column] for row in rows], places, "o", label=f"p{percent:g}")
    latencies.set(xscale="log", xlabel="completion latency (ns)")
    left, right = latencies.get_xlim()
    latencies.set_xlim(left / 1.3, right * 1.3)
    latencies.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if right < 50 * left else (1,)))
    latencies.xaxis.set_major_formatter("{x:.0f}")
    latencies.xaxis.set_minor_formatter("")
    rates.figure.legend(loc="outside upper right", ncols=len(PERCENTILES))
    return drawing
