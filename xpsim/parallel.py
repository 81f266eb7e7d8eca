"""Runs many simulations at once."""

import os
import threading
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from typing import TypeVar

from xpsim.coverage import warn_outside_calibration
from xpsim.errors import InputError
from xpsim.machine import Machine
from xpsim.result import Result
from xpsim.simulation import cancelled, simulate
from xpsim.workload import Workload

Item = TypeVar("Item")
Answer = TypeVar("Answer")

Progress = Callable[[int, int], None]
"""Is told how many tasks are done, and of how many."""


@dataclass(frozen=True)
class Runner:
    """How simulations are run: the options that every simulating command shares."""

    seed: int = 1
    precision: float = 1
    jobs: int | None = None
    """None: every core that the process may use."""
    progress: Progress | None = None

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise InputError(f"jobs is {self.jobs}; expected 1 or more")

    def simulate(self, points: Iterable[tuple[Workload, Machine]]) -> list[Result]:
        """The result of each point, in order. Warns of those that no calibration covers."""
        points = list(points)
        warn_outside_calibration(points)
        return self.map(_simulate, [(*point, self.seed, self.precision) for point in points])

    def map(self, function: Callable[[Item], Answer], items: Iterable[Item]) -> list[Answer]:
        """Calls the function on each item. An error or Ctrl-C stops them all at once."""
        stop = threading.Event()
        workers = self.jobs or _usable_cores()
        with ThreadPoolExecutor(workers, initializer=cancelled.set, initargs=(stop,)) as pool:
            try:
                futures = [pool.submit(function, item) for item in items]
                for done, future in enumerate(as_completed(futures), 1):
                    future.result()
                    if self.progress:
                        self.progress(done, len(futures))
            except BaseException:
                stop.set()
                pool.shutdown(cancel_futures=True)
                raise
        return [future.result() for future in futures]


def _simulate(task: tuple[Workload, Machine, int, float]) -> Result:
    workload, machine, seed, precision = task
    return simulate(workload, machine, seed=seed, precision=precision)


def _usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
