"""Finds other fits that explain the rows about as well as the best: rivals, and random draws."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from xpsim.engine.fits import FitFile
from xpsim.engine.machine import ensemble_directory
from xpsim.formats.files import write_text
from xpsim.measurements.prediction import Machines
from xpsim.studies.calibrate.bounds import by_owner
from xpsim.studies.calibrate.joint import JointFit
from xpsim.studies.calibrate.objective import CHECK_SEED, Batch, Objective
from xpsim.studies.calibrate.plan import Rival
from xpsim.studies.calibrate.results import OtherFit
from xpsim.studies.calibrate.search import Search

LENGTHS = (1, 0.7, 0.5, 0.35)
"""A draw that fits too badly is shortened to these shares in turn."""


def other_fits(fit: JointFit, search: Search) -> list[OtherFit]:
    """The plan's rivals and draws, each checked by simulation. `search` found the best fit."""
    found = [_rival(fit, search.objective, rival) for rival in fit.plan.rivals]
    lengths = [*LENGTHS]
    for number in range(1, fit.plan.ensemble.draws + 1):
        # All draws have the same spread, so a length that was too long for one is not tried again.
        while not (drawn := _draw(fit, search, number, lengths[0])).kept and len(lengths) > 1:
            del lengths[0]
        found.append(drawn)
    return found


def write_ensemble(out: Path, fits: Sequence[OtherFit]) -> None:
    """Replaces the ensemble in `out` with those of the fits that are kept."""
    directory = out / ensemble_directory().name
    kept = {directory / f"{each.name}.json": each for each in fits if each.kept}
    for path, each in kept.items():
        file = FitFile(description=each.description, values=each.values)
        write_text(path, file.model_dump_json(indent=1) + "\n")
    for path in {*directory.glob("*.json")} - kept.keys():
        path.unlink()


def _rival(fit: JointFit, last: Objective, rival: Rival) -> OtherFit:
    """It must do well on its own rows too, which may be few among all."""
    other = fit.having(rival.fixed)
    objective = other.objective(rival.stage)
    search = Search(objective, objective.draw(), objective.start, objective.start)
    search.run(fit.report)
    other = other.having(by_owner(search.stage.bounds, search.values))
    checks = [_compare(fit, other, each) for each in (last, objective)]
    tolerance = fit.plan.ensemble.rival_tolerance
    return _judged(fit, other, rival.stage.name, rival.description, checks, tolerance)


def _draw(fit: JointFit, search: Search, number: int, length: float) -> OtherFit:
    """The curvature makes a draw long in the flat directions, and short in the steep ones."""
    linear = search.linear()
    random = np.random.default_rng([fit.runner.seed % 2**64, CHECK_SEED, number])
    move = np.linalg.cholesky(linear.covariance) @ random.standard_normal(len(linear.position))
    description = "Drawn along the directions in which the loss is flat"
    drawn = search.at(linear.position + length * move)
    # A flat valley bends. One step, with the prior moved to the draw, returns to its floor.
    settled = replace(search, values=drawn, anchor=drawn, caution=1)
    settled.step(cautions=[1])
    other = fit.having(by_owner(search.stage.bounds, settled.values))
    checks = [_compare(fit, other, search.objective)]
    return _judged(fit, other, f"draw-{number}", description, checks, fit.plan.ensemble.tolerance)


def _compare(best: JointFit, other: JointFit, objective: Objective) -> Batch:
    """Both fits on the sample with which a stage is checked."""
    checking = objective.reseeded(CHECK_SEED)
    candidates = [
        Machines({name: each.machine(name) for name in objective.machines}, objective.changes)
        for each in (best, other)
    ]
    return checking.simulate(candidates, checking.draw())


def _judged(
    best: JointFit, other: JointFit, name: str, what: str, checks: list[Batch], tolerance: float
) -> OtherFit:
    excess = max(float(check.losses[1] - check.losses[0]) for check in checks)
    differing = {
        owner: {
            key: text for key, text in own.items() if text != best.found.get(owner, {}).get(key)
        }
        for owner, own in other.found.items()
    }
    values = {owner: own for owner, own in differing.items() if own}
    kept = bool(values) and excess <= tolerance
    best.report(
        f"{name}: loss {excess:+.4f} against the best fit; {'kept' if kept else 'not kept'}"
    )
    return OtherFit(name, what, values, float(checks[0].errors[1]), excess, kept)
