"""Draws a replay: its traffic over time, and where write amplification comes from."""

from pathlib import Path

from matplotlib.axes import Axes

from xpsim.formats.units import format_size, time_unit
from xpsim.reports.plots import COLORS, figure
from xpsim.workloads.trace.result import Replay


def write(replay: Replay, path: Path) -> None:
    """One panel for reads and one for writes, if there are any, and one for the hot ranges."""
    kinds = [
        kind
        for kind in ("read", "write")
        if any(getattr(interval, f"{kind}_gb_s") for interval in replay.timeline)
    ] or ["read"]
    rows = len(kinds) + bool(replay.hot_ranges)
    title = f"{replay.trace_format} trace on {replay.machine}"
    with figure(path, rows, 1, title, figsize=(9, 0.5 + 2.6 * rows)) as panels:
        for panel, kind in zip(panels, kinds, strict=False):
            _draw_timeline(panel, replay, kind)
        if replay.hot_ranges:
            _draw_ranges(panels[-1], replay)


def _draw_timeline(axes: Axes, replay: Replay, kind: str) -> None:
    end_ns = replay.timeline[-1].end_ns if replay.timeline else 1
    unit, unit_ns = time_unit(end_ns)
    edges = [0, *(interval.end_ns / unit_ns for interval in replay.timeline)]
    for prefix, label, color in (("", "controllers", 0), ("media_", "Optane media", 1)):
        rates = [getattr(interval, f"{prefix}{kind}_gb_s") for interval in replay.timeline]
        if any(rates):
            axes.stairs(rates, edges, baseline=None, label=label, color=COLORS[color], lw=1.6)
    if replay.crash and replay.crash.at_ns <= end_ns:
        axes.axvline(replay.crash.at_ns / unit_ns, color=COLORS[6], linestyle="--", label="crash")
    axes.set(xlabel=f"time ({unit})", ylabel=f"{kind}s (GB/s)", xlim=(0, end_ns / unit_ns))
    axes.set_ylim(0, axes.get_ylim()[1] * 1.05)
    if axes.get_legend_handles_labels()[0]:
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1))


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
