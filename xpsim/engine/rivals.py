"""The fits of the ensemble that choose other policies, which a user's changes may not suit."""

import warnings
from collections.abc import Collection, Sequence

from xpsim.engine.machine import Fit, Machine, other_values


def rival_choices(machine: Machine) -> dict[str, Fit]:
    """By the name of each fit that chooses a policy of one of its parts, those choices alone."""
    owners = {layer.name for layer in machine.layers}
    choosers = {key for key, each in machine.parameters().items() if each.kind == "choice"}
    rivals: dict[str, dict[str, dict[str, str]]] = {}
    for name, fit in other_values().items():
        for owner in owners & fit.keys():
            for key in choosers & fit[owner].keys():
                rivals.setdefault(name, {}).setdefault(owner, {})[key] = str(fit[owner][key])
    return dict(rivals)


def warn_of_overruled_rivals(machines: Sequence[Machine], rivals: dict[str, Fit]) -> None:
    """A rival's values explain the measurements only together with its own policy."""
    overruled: dict[str, list[str]] = {}
    for name, choices in rivals.items():
        variants = [machine.refitted(choices) for machine in machines]
        for key, policy in (item for values in choices.values() for item in values.items()):
            # A CXL device follows the host's choice until it has its own.
            for place in {key, f"cxl.{key}"} & {key, *machines[0].changed}:
                if any(each.text(place) != policy for each in variants):
                    overruled.setdefault(place, []).append(name)
    for key, names in overruled.items():
        warnings.warn(
            f"{key} overrules the policy of {fit_names(names)}, whose values were found with "
            "another; the ranges include these mixtures, which no measurement backs",
            stacklevel=4,
        )


def fit_names(names: Collection[str]) -> str:
    """Such as "the fits a and b"."""
    return f"the fit{'s' * (len(names) > 1)} {' and '.join(names)}"
