"""Tables, plots and pages. They depend on results, and no result depends on them.

They load slowly, so only the module that is needed is imported.
"""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from xpsim.formats.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# The module whose `draw(result)` plots each class of result.
_PLOTS = {
    "Calibration": "plots.bars",
    "Exploration": "plots.explore",
    "FioResults": "plots.fio",
    "LoadedLatency": "plots.loaded_latency",
    "PermaBenchResults": "plots.permabench",
    "Profile": "plots.bars",
    "Recording": "plots.bars",
    "Replay": "plots.replay",
    "Result": "plots.bars",
    "SsbResults": "plots.ssb",
    "Sweep": "plots.sweep",
    "Validation": "plots.validation",
    "Verdict": "plots.finding",
    "YcsbResults": "plots.ycsb",
}


def plot(result: object, path: Path | None) -> "Figure | None":
    """Writes the plot of a result, or returns it if there is no path."""
    if isinstance(result, list):
        raise InputError(f"each of these {len(result)} results has its own plot, as in [0].plot()")
    name = next(kind.__name__ for kind in type(result).__mro__ if kind.__name__ in _PLOTS)
    plots = _module("plots")
    with plots.style():
        drawing: Figure = _module(_PLOTS[name]).draw(result)
    if path is None:
        return drawing
    plots.save(drawing, path)
    return None


def html(result: object) -> str:
    """The tables of a result, for a notebook."""
    return str(_module("notebook").html(result))


def write_page(validation: object, path: Path) -> None:
    """Writes the page of a validation."""
    _module("pages.validation").write(validation, path)


def _module(name: str) -> Any:
    return import_module(f"{__name__}.{name}")
