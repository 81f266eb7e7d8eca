"""Lets a result show itself without depending on the code that draws."""

from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, overload

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Presenter:
    """The package plugs the functions of `reports` in here when it is loaded."""

    plot: ClassVar[Callable[[object, Path | None], "Figure | None"]]
    html: ClassVar[Callable[[object], str]]
    write_page: ClassVar[Callable[[Any, Path], None]]


class Displayed:
    """A result that a notebook shows as tables."""

    def _presented(self) -> object:
        """The object whose tables and plot stand for this one."""
        return self

    def _repr_html_(self) -> str:
        return Presenter.html(self._presented())


class Plottable(Displayed):
    """A result that also has a plot."""

    @overload
    def plot(self, path: None = None) -> "Figure": ...

    @overload
    def plot(self, path: str | PathLike[str]) -> None: ...

    def plot(self, path: str | PathLike[str] | None = None) -> "Figure | None":
        """Writes the plot as a PNG, SVG or PDF file. Without a path, returns it as a figure."""
        return Presenter.plot(self._presented(), None if path is None else Path(path))
