"""Runs many simulations at once, on this computer's cores or on a cluster."""

import os
import threading
import warnings
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from contextvars import copy_context
from dataclasses import dataclass, field
from os import PathLike
from typing import Any, TypeVar

from xpsim import _core
from xpsim.engine.caveats import caveat_warnings, point_name
from xpsim.engine.jobs import Job, Plan, Setup, sampling, together
from xpsim.engine.journeys import wanted_stretch
from xpsim.engine.machine import Machine
from xpsim.engine.result import Result
from xpsim.engine.simulation import as_machine, cancelled, free_cores
from xpsim.engine.workload import Workload
from xpsim.formats.errors import InputError

Item = TypeVar("Item")
Answer = TypeVar("Answer")

Progress = Callable[[int, int], None]
"""Is told how many tasks are done, and of how many."""


@dataclass
class Tally:
    """What a runner has done for one study, which may call it many times."""

    simulations: int = 0
    stored: int = 0
    """How many of the simulations came from the store."""
    warned: set[str] = field(default_factory=set)
    """The warnings that it has issued. None is issued twice."""


@dataclass(frozen=True)
class Runner:
    """How simulations are run: the options that every simulating command shares."""

    seed: int = 1
    precision: float = 1
    """It multiplies the length of samples."""
    jobs: int | None = None
    """None: every core that the process may use, or that the cluster has."""
    progress: Progress | None = None
    """It is called with the work done, and with all the work."""
    scheduler: str | None = None
    """The address of a Dask scheduler, or the path of its scheduler file. None: this computer."""
    store: str | PathLike[str] | None = None
    """The directory in which finished simulations are kept. None: none are kept."""

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise InputError(f"jobs is {self.jobs}; expected 1 or more")

    def __getstate__(self) -> dict[str, object]:
        """A task may take its runner to a cluster, but the progress bar stays here."""
        return {**vars(self), "progress": None}

    def setup(self, machine: Machine | str) -> Setup:
        """That machine with this runner's seed and precision."""
        machine = as_machine(machine)
        if machine.plugins:  # A policy that cannot be made is no fault of the workload.
            _core.assemble(machine.native)
        return Setup(machine, self.seed, self.precision)

    def simulate(self, points: Iterable[tuple[Workload, Machine]]) -> list[Result]:
        """The result of each point, in order. Warns of those that no calibration covers."""
        plans = [sampling([workload], self.setup(machine)) for workload, machine in points]
        return [result for (result,) in self.carry_out(plans)]

    def map(self, function: Callable[[Item], Answer], items: Iterable[Item]) -> list[Answer]:
        """Calls the function on each item. An error or Ctrl-C stops them all at once."""
        answers = dict(self._arrivals(function, dict(enumerate(items))))
        return [answers[index] for index in sorted(answers)]

    def carry_out(self, plans: Iterable[Plan[Answer]], tally: Tally | None = None) -> list[Answer]:
        """What each plan makes, in order. The jobs of all plans run together."""
        tally = tally or Tally()
        made: list[Answer] | Plan[list[Answer]] = together(list(plans))
        while isinstance(made, Plan):
            for warning in made.warnings:
                if str(warning) not in tally.warned:
                    tally.warned.add(str(warning))
                    warnings.warn(warning, stacklevel=3)
            answers = self._answers(made.jobs, tally)
            doubtful = [
                (point_name(job.setup.machine, job.task, job.name), answer.caveats)
                for job, answer in zip(made.jobs, answers, strict=True)
                if getattr(answer, "caveats", ()) and not job.trial
            ]
            for warning in caveat_warnings(doubtful, tally.warned):
                warnings.warn(warning, stacklevel=3)
            made = made.finish(answers)
        return made

    def _answers(self, jobs: Sequence[Job], tally: Tally) -> list[Any]:
        """Equal jobs run once, and those that the store has do not run at all."""
        keys = [(job.key(), job.answer) for job in jobs]
        distinct = dict(zip(keys, jobs, strict=True))
        store = None
        if self.store is not None:
            from xpsim.engine.store import Store

            store = Store(self.store)
        known: dict[Any, Any] = {k: found for k in distinct if store and (found := store.get(*k))}
        tally.simulations += len(jobs)
        tally.stored += sum(key in known for key in keys)
        if wanted_stretch() and (real := [key for key, job in distinct.items() if not job.trial]):
            known[real[0]] = _recorded(distinct[real[0]], len(real))
        missing = {key: job for key, job in distinct.items() if key not in known}
        with closing(self._arrivals(Job.__call__, missing, len(known))) as arrivals:
            for key, answer in arrivals:
                known[key] = answer
                if store and answer is not None:
                    store.put(key[0], answer)
        return [known[key] for key in keys]

    def _arrivals(
        self, function: Callable[[Item], Answer], items: dict[Any, Item], done_before: int = 0
    ) -> Generator[tuple[Any, Answer], None, None]:
        """Yields each item's key with its answer, as they arrive, and reports the progress."""
        if not items:
            return
        if self.scheduler is None:
            arrivals = _on_threads(function, items, self.jobs or _usable_cores())
        else:
            from xpsim.engine.cluster import on_cluster

            arrivals = on_cluster(function, items, self.scheduler, self.jobs)
        with closing(arrivals):
            for done, arrival in enumerate(arrivals, done_before + 1):
                yield arrival
                if self.progress:
                    self.progress(done, done_before + len(items))


def _recorded(job: Job, count: int) -> object:
    """Runs the job in this thread, for neither the store nor a worker has journeys to give."""
    if count > 1:
        name = point_name(job.setup.machine, job.task, job.name)
        warnings.warn(f"the journeys are those of the first of {count} runs: {name}", stacklevel=1)
    context = copy_context()
    context.run(cancelled.set, threading.Event())  # As in a worker, it leaves warnings to us.
    return context.run(job)


def _on_threads(
    function: Callable[[Item], Answer], items: dict[Any, Item], threads: int
) -> Generator[tuple[Any, Answer], None, None]:
    stop = threading.Event()
    unfinished = len(items)

    def prepare() -> None:
        cancelled.set(stop)
        # Cores that have no item left go to the replications of the others.
        free_cores.set(lambda: max(1, threads // unfinished))

    with ThreadPoolExecutor(threads, initializer=prepare) as pool:
        try:
            futures = {pool.submit(function, item): key for key, item in items.items()}
            for future in as_completed(futures):
                unfinished -= 1
                yield futures[future], future.result()
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)


def _usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
