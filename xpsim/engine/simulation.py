"""Runs one workload on one machine."""

import threading
import warnings
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from functools import partial
from os import PathLike

from xpsim import _core
from xpsim.engine.caveats import caveat_warnings, point_name
from xpsim.engine.coverage import Work, calibration_warnings
from xpsim.engine.journeys import hand_over, wanted_stretch
from xpsim.engine.machine import DEFAULT_MACHINE, Machine
from xpsim.engine.pauses import with_long_pauses
from xpsim.engine.result import Counters, GroupResult, Latency, Result
from xpsim.engine.workload import Workload
from xpsim.formats.errors import InputError

MIN_PRECISION, MAX_PRECISION = 0.01, 10_000

cancelled: ContextVar[threading.Event | None] = ContextVar("cancelled", default=None)
"""Ctrl-C reaches only the main thread, so a pool gives its workers an event to watch."""
free_cores: ContextVar[Callable[[], int] | None] = ContextVar("free_cores", default=None)
"""A pool tells its workers how many cores each sample may use at the moment. None: one."""


def as_machine(machine: Machine | str | PathLike[str]) -> Machine:
    """The machine itself, or the one of that name or file."""
    return machine if isinstance(machine, Machine) else Machine.load(machine)


def poll() -> None:
    """The model, and any long preparation for it, calls this often so that Ctrl-C can stop it."""
    event = cancelled.get()
    if event is not None and event.is_set():
        raise KeyboardInterrupt


def warn_if_alone(machine: Machine, work: Work) -> None:
    """Warns of what no calibration covers, except in a Runner, which warns once for all jobs."""
    if cancelled.get() is None:
        for warning in calibration_warnings(machine, work):
            warnings.warn(warning, stacklevel=3)


def warn_of_caveats(caveats: Sequence[str], machine: Machine, task: object, name: str = "") -> None:
    """The same for a result's caveats."""
    if caveats and cancelled.get() is None:
        for warning in caveat_warnings([(point_name(machine, task, name), caveats)], set()):
            warnings.warn(warning, stacklevel=3)


def check(workload: Workload, machine: Machine) -> None:
    """Raises the InputError that simulating would, at once."""
    _core.check(machine.native, workload)


def simulate(
    workload: Workload,
    machine: Machine | str | PathLike[str] = DEFAULT_MACHINE,
    *,
    seed: int = 1,
    precision: float = 1,
) -> Result:
    """Takes a sample of the workload's steady state. `precision` multiplies what is measured.

    Other Python threads run meanwhile.
    """
    if not MIN_PRECISION <= precision <= MAX_PRECISION:
        raise InputError(
            f"precision is {precision:g}; expected {MIN_PRECISION:g} to {MAX_PRECISION:g}"
        )
    machine = as_machine(machine)
    warn_if_alone(machine, workload)
    result = with_long_pauses(workload, partial(_sample, machine, seed, precision))
    warn_of_caveats(result.caveats, machine, workload)
    return result


def simulate_roughly(workload: Workload, machine: Machine, seed: int, precision: float) -> Result:
    """A quicker sample for the trials of a fit. Its stated error is too small."""
    return with_long_pauses(workload, partial(_sample, machine, seed, precision, rough=True))


def _sample(
    machine: Machine, seed: int, precision: float, workload: Workload, rough: bool = False
) -> Result:
    stretch, cores = wanted_stretch(sampled=True), free_cores.get()
    run = _core.simulate(
        machine.native, workload, seed % 2**64, precision, poll, rough, stretch, cores
    )
    hand_over(run.pop("journeys"))
    groups = tuple(
        GroupResult(
            tuple(group["thread_bytes_per_second"]),
            tuple(group["operations_per_second"]),
            tuple(latency and Latency(**latency) for latency in group["latencies"]),
        )
        for group in run.pop("groups")
    )
    return Result(groups, Counters(run.pop("counters")), **run)
