"""Chooses a plan and its stages, and runs them."""

import os
from collections.abc import Callable, Collection, Mapping, Sequence
from os import PathLike, fspath
from pathlib import Path

from xpsim.engine.machine import DEFAULT_MACHINE, Machine, Value
from xpsim.engine.runner import Runner
from xpsim.engine.table import PrintedTable
from xpsim.formats.errors import InputError
from xpsim.formats.units import quoted, suggestion
from xpsim.measurements.directory import read_measurements
from xpsim.measurements.perma import SERVERS
from xpsim.measurements.plain import is_plain
from xpsim.measurements.row import OWN, Dataset, Row
from xpsim.measurements.selection import select
from xpsim.studies.calibrate.checkpoint import resuming
from xpsim.studies.calibrate.ensemble import other_fits, write_ensemble
from xpsim.studies.calibrate.joint import JointFit
from xpsim.studies.calibrate.left_out import leave_out
from xpsim.studies.calibrate.own import OwnFit
from xpsim.studies.calibrate.plan import (
    JOINT_PLAN,
    OWN_PLAN,
    JointPlan,
    Plan,
    narrowed,
    read_plan,
    shipped_plans,
)
from xpsim.studies.calibrate.results import Calibration
from xpsim.studies.calibrate.single import SingleFit
from xpsim.studies.calibrate.stage import Stage

STARTS = ("neutral", "shipped")
ENSEMBLE = "ensemble"
"""What `stages` calls the work that follows a joint plan's last stage."""


def calibrate(
    data: str | PathLike[str] | Dataset,
    out: str | PathLike[str],
    *,
    machine: str | PathLike[str] | None = None,
    changes: Mapping[str, Value] | None = None,
    plan: str | PathLike[str] | None = None,
    stages: Collection[str] = (),
    start: str | None = None,
    only: Collection[str] = (),
    where: str = "",
    parts: Collection[str] = (),
    runner: Runner | None = None,
    report: Callable[[str], None] = lambda _: None,
) -> Calibration:
    """Fits a machine to the measurements in `data` and writes it to `out`.

    `machine` is where the search starts, `changes` are values that are known and stay fixed, and
    `stages`, `only` and `where` narrow the plan to some stages, values and rows. A joint plan
    fits all parts and platforms from the `start` "neutral" or "shipped", and `out` is a directory.
    For a plain CSV, `parts` names those that the server is known to have.
    Calling it again after an interruption resumes.
    """
    dataset = data if isinstance(data, Dataset) else read_measurements(data)
    first = None if machine is None else fspath(machine)
    own = all(map(is_plain, dataset.rows))
    if plan is None:
        plan = JOINT_PLAN if own else _default_plan(dataset.rows, first)
    chosen = read_plan(fspath(plan))
    known = {key.lower(): value for key, value in (changes or {}).items()}
    rows, out, runner = select(dataset.rows, where), Path(out), runner or Runner()
    if not rows:
        raise InputError(f"--where {quoted(where)}: no row meets it")
    if start not in (None, *STARTS):
        raise InputError(f"--start {quoted(start)}; expected {' or '.join(STARTS)}")

    if own and isinstance(chosen, JointPlan):
        if start:
            raise InputError("--start is for a joint fit, not for a plain CSV")
        _require(out, directory=False)
        (stage,) = narrowed(_named(chosen, stages, [chosen.own]) or [chosen.own], only)
        with resuming(out) as checkpoint:
            own_fit = OwnFit(rows, chosen, stage, known, runner, report, checkpoint)
            return own_fit.run(out, first, [part.lower() for part in parts])

    if parts:
        raise InputError("--part is for a plain CSV under a joint plan; name a --machine instead")
    if not isinstance(chosen, JointPlan):
        if start:
            raise InputError(f"--start needs a joint plan, such as --plan {JOINT_PLAN}")
        _require(out, directory=False)
        wanted = narrowed(_named(chosen, stages, chosen.stages) or chosen.stages, only)
        with resuming(out) as checkpoint:
            return SingleFit(rows, chosen, out, known, runner, report, checkpoint).run(
                first, wanted
            )

    if first:
        raise InputError(
            f"{chosen.name} fits all machines; choose rows with --where, not --machine"
        )
    _require(out, directory=True)
    warm = start == "shipped"
    named = _named(chosen, stages, [*chosen.stages, chosen.warm], ENSEMBLE)
    if stages and not named:
        raise InputError(f"the {ENSEMBLE} needs a stage before it, whose slopes it is drawn from")
    wanted = narrowed(named or ([chosen.warm] if warm else chosen.stages), only)
    whole = not (warm or stages or only or where or known)
    with resuming(out) as checkpoint:
        fit = JointFit(rows, chosen, known, runner, report, checkpoint)
        before = fit.machine(DEFAULT_MACHINE)
        # A plan without other fits must not empty the ensemble of the plan that has them.
        with_ensemble = ENSEMBLE in stages or (
            whole and bool(chosen.rivals or chosen.ensemble.draws)
        )
        for rival in chosen.rivals if with_ensemble else ():
            fit.having(rival.fixed).objective(rival.stage)  # Its faults should show before the fit.
        results, search = fit.run(wanted, warm)
        others = other_fits(fit, search) if with_ensemble else None
        origin = "from the shipped values" if warm else "from neutral starts"
        fit.write(out, results, origin, whole)
        if others is not None:
            write_ensemble(out, others)
    return Calibration(fit.machine(DEFAULT_MACHINE), before, results, tuple(others or ()))


def left_out_errors(
    data: Dataset,
    out: Path,
    patterns: Collection[str],
    plan: str,
    changes: Mapping[str, Value],
    runner: Runner,
    report: Callable[[str], None],
) -> PrintedTable:
    """The errors on each family and server that matches a pattern, when left out of a joint fit.

    The checkpoint lies beside `out`.
    """
    chosen = read_plan(plan)
    if not isinstance(chosen, JointPlan):
        raise InputError(f"--leave-out needs a joint plan, such as --plan {JOINT_PLAN}")
    _require(out, directory=False)
    with resuming(out) as checkpoint:
        fit = JointFit(data.rows, chosen, dict(changes), runner, report, checkpoint)
        return leave_out(fit, data.rows, patterns)


def _named(plan: Plan, wanted: Collection[str], stages: Sequence[Stage], *more: str) -> list[Stage]:
    names = [*(stage.name for stage in stages), *more]
    for name in wanted:
        if name not in names:
            raise InputError(f"no stage {quoted(name)} in {plan.name}; {suggestion(name, names)}")
    return [stage for stage in stages if stage.name in wanted]


def _require(out: Path, directory: bool) -> None:
    if os.path.exists(out) and out.is_dir() != directory:  # noqa: PTH110 (It never raises.)
        found, expected = ("file", "directory") if directory else ("directory", "file")
        raise InputError(f"{out}: is a {found}; expected the name of a {expected} to write")


def _default_plan(rows: Sequence[Row], machine: str | None) -> str:
    servers = {row.server.machine for row in rows}
    if OWN in servers or (len(servers) == 1 and servers <= SERVERS.keys()):
        return OWN_PLAN
    name = next(iter(servers)) if len(servers) == 1 else DEFAULT_MACHINE
    if machine is not None:
        start = Machine.load(machine)
        name = start.name if start.name in servers else start.notes.get("server", start.name)
    if name not in shipped_plans():
        raise InputError(f"no plan fits {quoted(name)}; name one with --plan")
    return name
