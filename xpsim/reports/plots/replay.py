"""Draws a replay: its traffic over time, and where write amplification comes from."""

from collections.abc import Sequence

import numpy
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from xpsim.formats.units import format_size, time_unit
from xpsim.reports.plots import COLORS, canvas
from xpsim.reports.plots.lines import BAND_ALPHA, BAND_NOTE, footnote
from xpsim.workloads.trace.result import Replay


def draw(replay: Replay) -> Figure:
    """One panel for reads and one for writes, if there are any, and one for the hot ranges."""
    kinds = [
        kind
        for kind in ("read", "write")
        if any(getattr(interval, f"{kind}_gb_s") for interval in replay.timeline)
    ] or ["read"]
    rows = len(kinds) + bool(replay.hot_ranges)
    title = f"{replay.trace_format} trace on {replay.machine}"
    drawing, panels = canvas(rows, 1, title, figsize=(9, 0.5 + 2.6 * rows))
    for panel, kind in zip(panels, kinds, strict=False):
        _draw_timeline(panel, replay, kind)
    if replay.hot_ranges:
        _draw_ranges(panels[-1], replay)
    return drawing


def _draw_timeline(axes: Axes, replay: Replay, kind: str) -> None:
    fits = (replay, *replay.other_fits)
    end_ns = max((each.timeline[-1].end_ns for each in fits if each.timeline), default=1)
    unit, unit_ns = time_unit(end_ns)
    edges = [0, *(interval.end_ns / unit_ns for interval in replay.timeline)]
    for prefix, label, color in (("", "controllers", 0), ("media_", "Optane media", 1)):
        rates = [getattr(interval, f"{prefix}{kind}_gb_s") for interval in replay.timeline]
        if any(rates):
            axes.stairs(rates, edges, baseline=None, label=label, color=COLORS[color], lw=1.6)
            if replay.other_fits:
                _draw_band(axes, fits, f"{prefix}{kind}_gb_s", unit_ns, COLORS[color])
    if replay.crash and replay.crash.at_ns <= end_ns:
        axes.axvline(replay.crash.at_ns / unit_ns, color=COLORS[6], linestyle="--", label="crash")
    axes.set(xlabel=f"time ({unit})", ylabel=f"{kind}s (GB/s)", xlim=(0, end_ns / unit_ns))
    axes.set_ylim(0, axes.get_ylim()[1] * 1.05)
    if axes.get_legend_handles_labels()[0]:
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1))


def _draw_band(axes: Axes, fits: Sequence[Replay], rate: str, unit_ns: float, color: str) -> None:
    """The range of a rate at each time. A fit that has finished moves nothing any more."""
    ends = [[interval.end_ns for interval in fit.timeline] for fit in fits]
    times = numpy.unique(numpy.concatenate(ends))
    rates = [
        numpy.array([*(getattr(each, rate) for each in fit.timeline), 0])[
            numpy.searchsorted(own, times)
        ]
        for fit, own in zip(fits, ends, strict=True)
    ]
    low, high, edges = numpy.min(rates, axis=0), numpy.max(rates, axis=0), [0, *times / unit_ns]
    axes.stairs(high, edges, baseline=low, fill=True, color=color, alpha=BAND_ALPHA)
    footnote(axes, BAND_NOTE)


def _draw_ranges(axes: Axes, replay: Replay) -> None:
    ranges = replay.hot_ranges
    starts = [f"{hot.start:#x}" for hot in ranges]
    places = range(len(ranges))
    media = axes.barh(places, [hot.media_write_bytes / 1024 for hot in ranges], color=COLORS[1])
    written = axes.barh(places, [hot.write_bytes / 1024 for hot in ranges], color=COLORS[0])
    axes.bar_label(media, [f"{hot.write_amplification:.2f}×" for hot in ranges], padding=3, size=8)
    axes.set_yticks(places, starts, family="monospace", size=8)
    axes.set_ylim(max(len(ranges), 5) - 0.4, -0.6)
    axes.margins(x=0.08)
    axes.grid(axis="y", visible=False)
    axes.set_title(f"The {format_size(ranges[0].size)} ranges with the most write amplification")
    axes.set_xlabel("written (KiB)")
    axes.legend(
        [written, media], ["controllers", "Optane media"], loc="upper left", bbox_to_anchor=(1, 1)
    )
