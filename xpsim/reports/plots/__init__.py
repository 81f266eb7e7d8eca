"""The look that all plots share. Importing this loads matplotlib, so import it late."""

import io
import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import NullLocator

from xpsim.formats.files import atomic_output, check_plot_path
from xpsim.formats.text import printable
from xpsim.formats.units import format_size

COLORS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#555555", "#882255")
"""Okabe and Ito's palette, which colour-blind readers can tell apart, with darker last entries."""

SIMULATED: dict[str, Any] = {"linestyle": "-", "marker": "o", "markersize": 3.5}
MEASURED: dict[str, Any] = {"linestyle": ":", "marker": "s", "markerfacecolor": "none"}

_STYLE: dict[Any, Any] = {
    "axes.axisbelow": True,
    "axes.grid": True,
    "axes.prop_cycle": cycler(color=COLORS),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 11,
    "figure.constrained_layout.use": True,
    "font.size": 10,
    "grid.color": "#e6e6e6",
    "legend.fontsize": 9,
    "legend.frameon": False,
    "lines.linewidth": 1.8,
    "savefig.dpi": 130,
    "svg.hashsalt": "xpsim",
}

# Without dates, the same plot is the same bytes.
_METADATA: dict[str, dict[str, Any]] = {".svg": {"Date": None}, ".pdf": {"CreationDate": None}}


class _Drawing(Figure):
    """A notebook shows a plain Figure only after pyplot has been used; it always shows this one."""

    def _repr_png_(self) -> bytes:
        image = io.BytesIO()
        with style():
            self.savefig(image, format="png", dpi=100)
        return image.getvalue()


def style() -> AbstractContextManager[None]:
    """Plots that are drawn within it have the common look."""
    return matplotlib.rc_context(_STYLE)


def canvas(count: int, columns: int, title: str = "", **options: Any) -> tuple[Figure, Any]:
    """An empty figure, and an array of its `count` panels, row by row."""
    rows = math.ceil(count / columns)
    drawing = _Drawing(figsize=options.pop("figsize", (1 + 4.6 * columns, 0.5 + 3.4 * rows)))
    if title:
        drawing.suptitle(literal(title))
    panels = drawing.subplots(rows, columns, squeeze=False, **options).ravel()
    for spare in panels[count:]:
        spare.remove()
    return drawing, panels[:count]


def save(drawing: Figure, path: Path) -> None:
    """Writes a PNG, SVG or PDF file."""
    check_plot_path(path)
    with style(), atomic_output(path) as temporary:
        drawing.savefig(temporary, metadata=_METADATA.get(path.suffix.lower()))


@contextmanager
def figure(path: Path, count: int, columns: int, title: str = "", **options: Any) -> Iterator[Any]:
    """Yields the panels of a `canvas`, and then saves it."""
    with style():
        drawing, panels = canvas(count, columns, title, **options)
        yield panels
    save(drawing, path)


def literal(text: object) -> str:
    """A user's text as a label: matplotlib would read `$` as maths and hide a leading `_`."""
    label = printable(str(text)).replace("$", r"\$")
    return " " + label if label.startswith("_") else label


def size_ticks(sizes: Sequence[int]) -> list[int]:
    """The powers of two in their range, which are evenly spaced; the sizes, if that is too few."""
    powers = [1 << n for n in range(max(sizes).bit_length()) if 1 << n >= min(sizes)]
    return powers if powers[1:] else list(sizes)


def size_axis(axis: Axis, sizes: Iterable[int]) -> None:
    """Makes an axis logarithmic, with ticks such as "4 KiB" at up to seven of the sizes."""
    ticks = sorted(set(sizes))
    ticks = ticks[:: (len(ticks) + 6) // 7]
    (axis.axes.set_xscale if axis is axis.axes.xaxis else axis.axes.set_yscale)("log", base=2)
    axis.set_ticks(ticks, [format_size(size) for size in ticks])
    axis.set_minor_locator(NullLocator())
