"""Fits the few values of a server's platform to a few rows, with its parts left as they are."""

import statistics
from collections.abc import Iterable, Sequence

from xpsim.engine.machine import Machine
from xpsim.measurements.row import Row
from xpsim.studies.calibrate.bounds import Bounds, Values
from xpsim.studies.calibrate.objective import Objective
from xpsim.studies.calibrate.search import Report, Search


def cpu_of(machine: Machine) -> str:
    """The part that gives it its cores, or no text if none does."""
    return next((each.name for each in machine.layers[::-1] if "cpu.window" in each.keys), "")


def usual_platform(machine: Machine, others: Iterable[Machine], ranges: Sequence[Bounds]) -> Values:
    """The mean platform of the others that have its CPU, or of all of them if none has."""
    others = list(others)
    peers = [each for each in others if cpu_of(each) == cpu_of(machine)] or others or [machine]
    return {b.key: b.value(statistics.fmean(b.position(p[b.key]) for p in peers)) for b in ranges}


def fit_platform(objective: Objective, rows: Sequence[Row], report: Report) -> Search:
    """The finished search from the objective's start, towards which its prior pulls too."""
    search = Search(objective, rows, objective.start, anchor=objective.start)
    search.run(report)
    return search


def fitted_machine(search: Search) -> Machine:
    """The one machine of a search, with the values that it has found."""
    (machine,) = search.objective.machines.values()
    return machine.replace(search.values)
