"""The notes by which a machine file records its fit."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from xpsim._version import __version__
from xpsim.engine.coverage import coverage_notes
from xpsim.engine.machine import parameters
from xpsim.measurements.prediction import Machines
from xpsim.measurements.row import Row, identity
from xpsim.studies.calibrate.plan import Plan
from xpsim.studies.calibrate.sensitivity import CHANGE, Sensitivity


@dataclass(frozen=True)
class StageResult:
    """What a stage found. Errors are mean absolute percentages on a sample of its rows."""

    name: str
    rows: int
    error_before: float
    error_after: float
    parameters: tuple[Sensitivity, ...]


def data_notes(plan: Plan, rows: Collection[Row], machines: Machines) -> dict[str, str]:
    """Which rows the plan fits, and what they cover."""
    sources = ", ".join(sorted({row.source for row in rows}))
    digest = identity(sorted((row.id, row.measured) for row in rows))
    runs = {(row.benchmark, machines.of(row.server)) for row in rows}
    return {
        "fit": f"with the plan {plan.name} of xpsim {__version__}, to {len(rows)} rows of "
        f"{sources} (digest {digest})",
        **coverage_notes((benchmark.workload(machine), machine) for benchmark, machine in runs),
    }


def stage_notes(plan: Plan, results: Sequence[StageResult], seed: int) -> dict[str, str]:
    """What each stage did, and how well the data pin each parameter down."""
    stages = {stage.name: stage for stage in plan.stages}
    notes = {}
    for result in results:
        name, stage = f"{plan.name}.{result.name}", stages[result.name]
        notes[f"stage.{name}"] = (
            f"{result.rows} rows, {stage.generations} generations of {stage.population} on "
            f"{stage.sample} simulations, seed {seed}; error {result.error_before:.1f}% before, "
            f"{result.error_after:.1f}% after"
        )
        notes |= {f"fitted.{item.key}": _parameter(item, name) for item in result.parameters}
    return notes


def _parameter(item: Sensitivity, stage: str) -> str:
    unit = f" {parameters()[item.key].unit}".rstrip()
    return (
        f"{stage}, within {item.low:.12g} to {item.high:.12g}{unit}; "
        f"{CHANGE - 1:.0%} more or less moves results by {item.effect:.1f}%"
        + (f"; NOT PINNED DOWN: {item.doubt}" if item.doubt else "")
    )
