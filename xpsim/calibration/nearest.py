"""Finds the shipped machine, and its setup, that is nearest to a user's results."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

import numpy as np

from xpsim.calibration.objective import Objective
from xpsim.errors import InputError
from xpsim.machine import Machine, Value
from xpsim.measurements.prediction import Machines

_SETUPS: dict[str, Sequence[Value]] = {
    "pmem.dimms": (1, 2, 3, 4, 6, 8),
    "cpu.prefetcher": ("true", "false"),
}
"""What result files do not state, and a search of real numbers would not find."""

Choice = tuple[str, dict[str, Value]]
"""A machine's name or path, and changes to it."""


def nearest(
    objective: Objective, names: Sequence[str], seed: int, report: Callable[[str], None]
) -> Choice:
    """Tries each machine with each value of one setting at a time. What is stated stays."""
    rows = objective.draw(objective.stage.sample, seed)
    stated = {*objective.changes, *rows[0].server.changes()}
    server = rows[0].server.machine
    machines = {name: Machine.load(name) for name in names}

    def losses(choices: Sequence[Choice]) -> list[float]:
        candidates = [
            Machines({server: machines[name]}, objective.changes, {server: changes})
            for name, changes in choices
        ]
        return list(objective.simulate(candidates, rows, seed).losses)

    best: list[Choice] = [(name, {}) for name in names]
    lowest = losses(best)
    for key, values in _SETUPS.items():
        for index, (name, changes) in enumerate(best if key not in stated else []):
            choices = _others(machines[name], changes, key, values)
            found = losses([(name, choice) for choice in choices])
            # Another setup has to be clearly better, or noise would choose it.
            if found and min(found) < 0.9 * lowest[index] - 0.002:
                best[index], lowest[index] = (name, choices[int(np.argmin(found))]), min(found)
    for (name, changes), loss in zip(best, lowest, strict=True):
        setup = "".join(f", {key}={value}" for key, value in changes.items())
        report(f"{name}{setup}: loss {loss:.4f}")
    return best[int(np.argmin(lowest))]


def _others(
    machine: Machine, changes: Mapping[str, Value], key: str, values: Sequence[Value]
) -> list[dict[str, Value]]:
    others = []
    for value in values:
        with suppress(InputError):
            if machine.replace({key: value})[key] != machine[key]:
                others.append({**changes, key: value})
    return others
