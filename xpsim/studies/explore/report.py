"""The result of an exploration."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from os import PathLike

from xpsim.engine.table import ResultTable, Row
from xpsim.engine.version import MODEL_VERSION
from xpsim.formats.writers import write_json
from xpsim.studies.explore.analysis import Effect
from xpsim.studies.explore.space import Axis

FORMAT = 1


@dataclass(frozen=True)
class Exploration(ResultTable):
    """A row for each design that ran: those that meet the conditions first, from the best down.

    A design may take many runs, so `results` is empty.
    """

    title: str
    objective: str
    maximized: bool
    costs: tuple[str, ...]
    within: float
    front: Sequence[Row] = field(repr=False)
    effects: Sequence[Effect] = field(repr=False)
    recommended: Row | None = field(repr=False)
    """None if no design meets the conditions."""
    by_size: Sequence[Row] = field(repr=False)
    """The recommendation for each access size, if that varies."""
    space: int
    """How many designs the axes make."""
    simulations: int
    stored: int
    """How many of the simulations came from the store."""
    seed: int
    precision: float
    _axes: Sequence[Axis] = field(repr=False)

    @property
    def axes(self) -> dict[str, list[object]]:
        """The columns that vary, with their values."""
        return {axis.name: list(axis.values) for axis in self._axes}

    @property
    def best(self) -> list[Row]:
        """The rows that meet the conditions."""
        return [row for row in self.rows if row["allowed"]]

    def to_json(self, path: str | PathLike[str]) -> None:
        """Writes the analysis and every row."""
        names = "title objective maximized costs within space seed precision axes"
        document = {"format": FORMAT, "model_version": MODEL_VERSION}
        document |= {name: getattr(self, name) for name in names.split()}
        document |= {name: getattr(self, name) for name in ("recommended", "by_size", "front")}
        document |= {"effects": [asdict(effect) for effect in self.effects], "designs": self.rows}
        write_json(path, document)
