"""Repeats a run on a machine's other equally good fits, and sums it up as ranges.

A list of answers always starts with that of the shipped fit, so every range contains it.
"""

import math
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from xpsim.engine.jobs import Plan, Setup, together
from xpsim.engine.machine import CalibrationWarning, Machine, other_values
from xpsim.formats.errors import InputError

Made = TypeVar("Made")

ENDS = {
    template.replace("_{}", ""): (template.format("low"), template.format("high"))
    for template in (
        *("bandwidth_{}_gb_s", "bandwidth_{}_gib_s", "ops_{}_per_second"),
        *("operations_{}_per_second", "runtime_{}_s"),
        *("latency_{}_ns", "chain_avg_{}_ns", "gain_{}_percent", "objective_{}"),
        *("energy_{}_nj_per_byte", "watts_{}", "lifetime_{}_years"),
    )
}
"""The columns that get a range, with those that hold its two ends."""


def other_fits(machine: Machine) -> dict[str, Machine]:
    """Its ensemble. Without one, a range of no width would claim a certainty that nobody has."""
    fits = machine.ensemble()
    if all(fit.identity == machine.identity for fit in fits.values()):
        cause = "none of them changes any of its values" if fits else "xpsim ships none"
        raise InputError(
            f"{machine.name} has no ensemble of other fits, since {cause}; leave out --ensemble"
        )
    if fixed := _unvaried(machine):
        warnings.warn(
            f"no other fit varies the fitted values of {', '.join(fixed)}, so the ranges leave "
            "out how unsure those are",
            CalibrationWarning,
            stacklevel=1,  # One place, so that the points of a sweep share one warning.
        )
    return fits


def _unvaried(machine: Machine) -> list[str]:
    """The machine's files that a fit of their own wrote, such as a CXL device's or a user's."""
    varied = {owner for fit in other_values().values() for owner in fit}
    return [
        layer.path.stem
        for layer in machine.layers
        if layer.name not in varied and any(note.startswith("fitted.") for note in layer.notes)
    ]


def over_fits(plan_for: Callable[[Setup], Plan[Made]], setup: Setup) -> Plan[list[Made]]:
    """What the plan makes under each fit. All share the seed, so their answers can be paired."""
    plans = [plan_for(setup)]
    for name, fit in other_fits(setup.machine).items():
        try:
            plans.append(plan_for(replace(setup, machine=fit)))
        except InputError as error:
            raise InputError(f"under the fit {name}, {error}") from None
    return together(plans)


def span(values: Iterable[float]) -> tuple[float, float]:
    """The least and the greatest of those that are defined."""
    defined = list(filter(math.isfinite, values))
    return min(defined, default=math.nan), max(defined, default=math.nan)


def ranges(rows: Sequence[dict[str, Any]]) -> dict[str, float]:
    """The columns with the ends of each range, from one point's row under each fit."""
    return {
        name: end
        for column, names in ENDS.items()
        if column in rows[0]
        for name, end in zip(names, span(row.get(column, math.nan) for row in rows), strict=True)
    }
