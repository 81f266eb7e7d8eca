"""What a fit returns."""

import math
from dataclasses import dataclass, field

from xpsim.engine.machine import Machine
from xpsim.engine.presentation import Plottable
from xpsim.studies.calibrate.objective import NO_ANSWER, Batch
from xpsim.studies.calibrate.search import Report, Search
from xpsim.studies.calibrate.sensitivity import Sensitivity, sensitivities


@dataclass(frozen=True)
class StageResult:
    """What a stage found. Errors are mean absolute percentages on a sample of its rows."""

    name: str
    rows: int
    error_before: float
    error_after: float
    parameters: tuple[Sensitivity, ...]


@dataclass(frozen=True)
class OtherFit:
    """A fit that was tried for the ensemble."""

    name: str
    description: str
    values: dict[str, dict[str, str]]
    """Those that differ from the best fit's, by part or machine."""
    error: float
    """The mean absolute percentage error on the sample of the last stage's `error_after`."""
    excess: float
    """By how much its loss exceeds that of the best fit."""
    kept: bool


@dataclass(frozen=True)
class Calibration(Plottable):
    """A finished fit. After a joint one, `machine` and `start` are the default machine's."""

    machine: Machine
    start: Machine
    stages: tuple[StageResult, ...]
    ensemble: tuple[OtherFit, ...] = ()
    assumed: dict[str, str] = field(default_factory=dict)
    """After a fit to a plain CSV, by key: each value that nobody stated, and where it is from."""
    cross_validated_error: float = math.nan
    """Likewise the mean absolute percentage error on rows, when the fit is made without them."""


def stage_result(search: Search, check: Batch, kept: int, report: Report) -> StageResult:
    """Sums up a search. The check's first candidate is the start, and `kept` is the result."""
    name, errors = search.stage.name, check.errors.tolist()
    report(f"{name}: error {errors[0]:.1f}% -> {errors[kept]:.1f}%")
    lost = zip(check.rows, check.logs[kept] == NO_ANSWER, strict=True)
    if families := sorted({row.family for row, is_lost in lost if is_lost}):
        report(
            f"{name}: rows that the model gives no value for were ignored: {', '.join(families)}"
        )
    rows = len(search.objective.rows)
    return StageResult(name, rows, errors[0], errors[kept], tuple(sensitivities(search)))
