"""Finds the shipped machine, and its setup, that is nearest to a user's results."""

from collections.abc import Callable, Mapping, Sequence

from xpsim.engine.machine import Machine, Value
from xpsim.measurements.prediction import Machines
from xpsim.studies.calibrate.objective import Objective

DIMMS = (1, 2, 3, 4, 6, 8)
POWERS = (12.5, 15, 18)
CLEARLY_BETTER = 0.8
"""A setup has to cut the loss to this share to replace the machine's own, or noise would choose."""
MIN_GAIN = 0.002

Setup = dict[str, Value]
Choice = tuple[str, Setup]
"""A machine's name or path, and changes to it."""


def nearest(objective: Objective, names: Sequence[str], report: Callable[[str], None]) -> Choice:
    """Tries each machine, DIMM count and prefetcher setting, which result files do not state."""
    rows = objective.draw()
    stated = {*objective.changes, *rows[0].server.changes()}
    server = rows[0].server.machine
    # Slow DIMMs look like few DIMMs, so each setup is judged at its best power budget.
    powers: list[Setup] = [{}] if "pmem.power" in stated else [{"pmem.power": w} for w in POWERS]

    def loss(machine: Machine, setup: Setup) -> float:
        trials = [{server: setup | power} for power in powers]
        candidates = [Machines({server: machine}, objective.changes, trial) for trial in trials]
        return float(objective.simulate(candidates, rows).losses.min())

    found: list[tuple[float, Choice]] = []
    for name in names:
        machine, setup = Machine.load(name), Setup()
        lowest = loss(machine, setup)
        for key, values in _alternatives(machine).items():
            trials = [] if key in stated else [setup | {key: value} for value in values]
            losses = [loss(machine, trial) for trial in trials]
            if losses and min(losses) < CLEARLY_BETTER * lowest - MIN_GAIN:
                lowest = min(losses)
                setup = trials[losses.index(lowest)]
        words = [name, *(f"{key}={value}" for key, value in setup.items())]
        report(f"{', '.join(words)}: loss {lowest:.4f}")
        found.append((lowest, (name, setup)))
    return min(found, key=lambda entry: entry[0])[1]


def _alternatives(machine: Machine) -> Mapping[str, Sequence[Value]]:
    most = max(machine["bus.channels"], machine["pmem.dimms"])
    return {
        "pmem.dimms": [count for count in DIMMS if machine["pmem.dimms"] != count <= most],
        "cpu.prefetcher": ["false" if machine["cpu.prefetcher"] else "true"],
    }
