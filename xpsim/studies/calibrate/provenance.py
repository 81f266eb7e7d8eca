"""The notes by which a machine file records its fit."""

from collections.abc import Collection, Sequence

from xpsim._version import __version__
from xpsim.engine.coverage import coverage_notes
from xpsim.engine.machine import parameters
from xpsim.measurements.prediction import Machines
from xpsim.measurements.row import Row, identity
from xpsim.studies.calibrate.plan import Plan
from xpsim.studies.calibrate.results import StageResult
from xpsim.studies.calibrate.sensitivity import CHANGE, Sensitivity

NAMED_SOURCES = 16


def fit_note(plan: Plan, rows: Collection[Row]) -> str:
    """Which rows the plan fits."""
    files = sorted({row.source.partition(":")[0] for row in rows})
    sources = ", ".join(files) if len(files) <= NAMED_SOURCES else f"{len(files)} files"
    digest = identity(sorted((row.id, row.measured) for row in rows))
    return (
        f"with the plan {plan.name} of xpsim {__version__}, "
        f"to {len(rows)} rows of {sources} (digest {digest})"
    )


def data_notes(plan: Plan, rows: Collection[Row], machines: Machines) -> dict[str, str]:
    """The same, and what those rows cover."""
    runs = {(row.benchmark, machines.of(row.server)) for row in rows}
    covered = coverage_notes((benchmark.workload(machine), machine) for benchmark, machine in runs)
    return {"fit": fit_note(plan, rows), **covered}


def stage_notes(plan: Plan, results: Sequence[StageResult], seed: int) -> dict[str, str]:
    """What each stage did, and how well the data pin each parameter down."""
    stages = {stage.name: stage for stage in plan.stages}
    notes = {}
    for result in results:
        name, stage = f"{plan.name}.{result.name}", stages[result.name]
        notes[f"stage.{name}"] = (
            f"{result.rows} rows, {stage.rounds} rounds of {stage.probes} probes on "
            f"{stage.sample} simulations, seed {seed}; error {result.error_before:.1f}% before, "
            f"{result.error_after:.1f}% after"
        )
        notes |= {f"fitted.{item.key}": parameter_note(item, name) for item in result.parameters}
    return notes


def parameter_note(item: Sensitivity, stage: str) -> str:
    """Where a value was fitted, and how well the data pin it down."""
    unit = f" {parameters()[item.key].unit}".rstrip()
    return (
        f"{stage}, within {item.low:.12g} to {item.high:.12g}{unit}; "
        f"{CHANGE - 1:.0%} more or less moves results by {item.effect:.1f}%"
        + (f"; NOT PINNED DOWN: {item.doubt}" if item.doubt else "")
        + (f"; PRESSES against its {item.presses} bound" if item.presses else "")
    )
