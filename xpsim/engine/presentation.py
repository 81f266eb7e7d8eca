"""Lets a result draw itself without depending on the code that draws."""

from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import ClassVar


class Presenter:
    """The package plugs `reports.write` in here when it is loaded."""

    write: ClassVar[Callable[[object, Path], None]]
    """Writes the plot or page of a result."""


class Plottable:
    """A result that has a plot."""

    def plot(self, path: str | PathLike[str]) -> None:
        """Draws what `--plot` does, as a PNG, SVG or PDF file."""
        Presenter.write(self, Path(path))
