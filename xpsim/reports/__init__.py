"""Tables, plots and pages. They depend on results, and no result depends on them."""

from importlib import import_module
from pathlib import Path

# The module whose `write(result, path)` shows each class of result. They load slowly, so only the
# one that is needed is imported.
_WRITERS = {
    "Exploration": "plots.explore",
    "FioResults": "plots.fio",
    "LoadedLatency": "plots.loaded_latency",
    "PermaBenchResults": "plots.permabench",
    "Replay": "plots.replay",
    "SsbResults": "plots.ssb",
    "Sweep": "plots.sweep",
    "Validation": "pages.validation",
    "YcsbResults": "plots.ycsb",
}


def write(result: object, path: Path) -> None:
    """Writes the plot or page of a result."""
    name = next(kind.__name__ for kind in type(result).__mro__ if kind.__name__ in _WRITERS)
    import_module(f"{__name__}.{_WRITERS[name]}").write(result, path)
