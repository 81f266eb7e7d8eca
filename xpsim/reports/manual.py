"""Regenerates the tables and plots of docs/accuracy.md from the CSV of a full validation.

Usage: python -m xpsim.reports.manual ROWS.csv docs/accuracy.md
"""

import re
import sys
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from xpsim.engine.table import PrintedTable
from xpsim.formats.files import read_text, write_text
from xpsim.formats.units import counted, format_size
from xpsim.reports import plots, tables
from xpsim.reports.blocks import with_blocks
from xpsim.reports.plots.validation import scatter
from xpsim.studies.validate import scores


class Panel(NamedTuple):
    """The rows of a plot, as a pandas query, and the column that tells its curves apart."""

    title: str
    rows: str
    by: str


_FIGURE_4 = "variant == 'figure 4' and memory == 'pmem'"
_PERMA = "memory == 'pmem' and prefetcher and dimms > 1 and mts in (2666, 3200)"
_BANDWIDTH = f"{_PERMA} and metric == 'throughput'"
_CHAIN = f"{_PERMA} and family == 'operation_latency' and variant == 'rp_256,wp_256_cache'"
_ONE_DIMM = "dimms == 1 and power == 15 and family == 'RandBW NTStore' and size <= 256"
FIGURES = {
    "fast20": [
        Panel("Sequential 256 B, one DIMM", f"{_FIGURE_4} and dimms == 1", "op"),
        Panel("Sequential 256 B, six DIMMs", f"{_FIGURE_4} and dimms == 6", "op"),
        Panel("Random ntstore, one DIMM", f"{_ONE_DIMM} and metric != 'throughput'", "series"),
        Panel("Pointer chase", "family == 'LENS Load' and size == 64", "dimms"),
    ],
    "perma-bench": [
        Panel(
            "Sequential 4 KiB reads",
            f"{_BANDWIDTH} and family == 'sequential_reads' and size == 4096",
            "machine",
        ),
        Panel(
            "Random 256 B ntstore",
            f"{_BANDWIDTH} and family == 'random_writes' and size == 256 and op == 'ntstore'",
            "machine",
        ),
        Panel("Read and persist 256 B", f"{_CHAIN} and metric == 'latency'", "machine"),
        Panel("Read and persist 256 B", f"{_CHAIN} and metric == 'p99_latency'", "machine"),
    ],
}


def regenerate(rows: pd.DataFrame, page: Path) -> None:
    """Replaces the page's tables and plots."""
    throughput = rows[rows["metric"] == "throughput"]
    # The manual states the errors, and leaves their targets and verdicts to `xpsim validate`.
    scored = tables.targets(scores.targets(rows))
    parts = {
        "targets": PrintedTable("", scored.columns[:-2], [row[:-2] for row in scored.rows]),
        "machines": tables.errors(scores.summary(throughput, ["machine", "memory"]), ""),
        "families": tables.errors(scores.summary(rows, ["family", "metric"]), ""),
    }
    text = with_blocks(read_text(page), {name: markdown(table) for name, table in parts.items()})
    write_text(
        page, re.sub(r"from [\d,]+ measured values", f"from {len(rows):,} measured values", text)
    )
    images = page.parent / "images"
    with plots.style():
        plots.save(scatter(throughput[throughput["held_out"]]), images / "accuracy-held-out.png")
    for name, panels in FIGURES.items():
        title = "Lines are simulated; squares are measured"
        with plots.figure(images / f"accuracy-{name}.png", len(panels), 2, title) as grid:
            for panel, axes in zip(panels, grid, strict=True):
                _curves(axes, panel, rows.query(panel.rows))


def markdown(table: PrintedTable) -> str:
    """The table as the manual writes it."""
    lines = [table.columns, ["---"] * len(table.columns), *table.rows]
    return "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)


def _curves(axes: Any, panel: Panel, rows: pd.DataFrame) -> None:
    axes.set_title(panel.title)
    if rows.empty:
        return
    groups = rows.sort_values(["size", panel.by]).groupby(panel.by, sort=False)
    for color, (name, part) in zip(plots.COLORS, groups, strict=False):
        medians = part.groupby("x")[["measured", "simulated"]].median()
        label = counted(int(str(name)), "DIMM") if panel.by == "dimms" else name
        axes.plot(medians["measured"], color=color, **plots.MEASURED | {"linestyle": "", "ms": 4})
        axes.plot(medians["simulated"], color=color, label=label)
    first = rows.iloc[0]
    axes.set(xlabel=first["axis"], ylabel=f"{first['metric'].replace('_', ' ')} ({first['unit']})")
    if first["axis"] != "threads":
        axes.set_xscale("log", base=2)
        ticks = [1 << power for power in range(10, 31, 5)]
        axes.set_xticks(ticks, [format_size(tick) for tick in ticks])
    axes.set_ylim(bottom=0)
    axes.legend()


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    regenerate(pd.read_csv(sys.argv[1]), Path(sys.argv[2]))
