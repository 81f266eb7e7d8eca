"""The result of an exploration."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from os import PathLike

from xpsim.engine.table import ResultTable, Row
from xpsim.engine.version import MODEL_VERSION
from xpsim.formats.writers import write_json
from xpsim.studies.explore.agreement import Agreement
from xpsim.studies.explore.analysis import Effect, Gain
from xpsim.studies.explore.space import Axis

FORMAT = 1


def error_columns(costs: int) -> list[str]:
    """The columns with the relative standard errors of the objective and of each cost."""
    return ["objective_error", *(f"cost{number + 1}_error" for number in range(costs))]


@dataclass(frozen=True)
class Exploration(ResultTable):
    """A row for each design that ran: those that meet the conditions first, from the best down.

    Designs that tie for the best stand from the cheapest up. A design may take many runs, so
    `results` is empty.
    """

    title: str
    objective: str
    maximized: bool
    costs: tuple[str, ...]
    within: float
    front: Sequence[Row] = field(repr=False)
    """The rows on the trade-off front."""
    effects: Sequence[Effect] = field(repr=False)
    """How much each axis matters."""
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
    fresh_seeds: tuple[int, ...] = ()
    """Those under which the finalists ran again."""
    resolution: float = math.nan
    """By how many percent the recommended design could trail the leader and still tie with it."""
    gain: Gain | None = None
    """That of the recommended design. None if no parameter varies, or nothing can be compared."""
    ensemble: Agreement | None = None
    """What the other fits say of the recommended design, if they were asked."""

    @property
    def axes(self) -> dict[str, list[object]]:
        """The columns that vary, with their values."""
        return {axis.name: list(axis.values) for axis in self._axes}

    @property
    def best(self) -> list[Row]:
        """The rows that meet the conditions."""
        return [row for row in self.rows if row["allowed"]]

    @property
    def tied(self) -> list[Row]:
        """Those of them that no other beats on the objective. A clear winner is alone here."""
        return [row for row in self.rows if row["tied"]]

    @property
    def borderline(self) -> list[Row]:
        """The rows of which the error leaves open whether they meet the conditions."""
        return [row for row in self.rows if row["borderline"]]

    def error(self, row: Row, goal: str) -> float:
        """The relative standard error of the objective, or of one of the costs, in that row."""
        column = error_columns(len(self.costs))[(self.objective, *self.costs).index(goal)]
        return float(row[column])

    def to_json(self, path: str | PathLike[str]) -> None:
        """Writes the analysis and every row."""
        names = "title objective maximized costs within resolution space seed fresh_seeds"
        document = {"format": FORMAT, "model_version": MODEL_VERSION}
        document |= {name: getattr(self, name) for name in (*names.split(), "precision", "axes")}
        document |= {"gain": self.gain and asdict(self.gain)}
        document |= {"ensemble": asdict(self.ensemble)} if self.ensemble else {}
        document |= {name: getattr(self, name) for name in ("recommended", "by_size", "front")}
        document |= {"effects": [asdict(effect) for effect in self.effects], "designs": self.rows}
        write_json(path, document)
