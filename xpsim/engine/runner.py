"""Runs many simulations at once, on this computer's cores or on a cluster."""

import os
import threading
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import closing
from dataclasses import dataclass
from os import PathLike
from typing import TypeVar

from xpsim.engine.coverage import warn_outside_calibration
from xpsim.engine.machine import Machine
from xpsim.engine.result import Result
from xpsim.engine.simulation import cancelled, simulate
from xpsim.engine.workload import Workload
from xpsim.formats.errors import InputError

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
    """None: every core that the process may use, or that the cluster has."""
    progress: Progress | None = None
    scheduler: str | None = None
    """The address of a Dask scheduler, or the path of its scheduler file. None: this computer."""
    store: str | PathLike[str] | None = None
    """The directory in which `simulate` keeps finished points. None: none are kept."""

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise InputError(f"jobs is {self.jobs}; expected 1 or more")

    def __getstate__(self) -> dict[str, object]:
        """A task may take its runner to a cluster, but the progress bar stays here."""
        return {**vars(self), "progress": None}

    def simulate(self, points: Iterable[tuple[Workload, Machine]]) -> list[Result]:
        """The result of each point, in order. Warns of those that no calibration covers."""
        points = list(points)
        warn_outside_calibration(points)
        return run_points(self, simulate, points, Result)[0]

    def map(self, function: Callable[[Item], Answer], items: Iterable[Item]) -> list[Answer]:
        """Calls the function on each item. An error or Ctrl-C stops them all at once."""
        return _complete(self, function, list(items), {}, lambda index, answer: None)


def run_points(
    runner: Runner,
    function: Callable[..., Answer],
    points: Sequence[tuple[object, Machine]],
    kind: type[Answer],
) -> tuple[list[Answer], int]:
    """Calls a function like `simulate` on each point that the runner's store lacks.

    Returns every point's answer, a dataclass of that kind, and how many came from the store.
    """
    seed, precision = runner.seed, runner.precision

    def run(point: tuple[object, Machine]) -> Answer:
        return function(*point, seed=seed, precision=precision)

    if runner.store is None:
        return runner.map(run, points), 0
    from xpsim.engine.store import Store, point_key

    store = Store(runner.store, kind)
    keys = [point_key(*point, seed, precision) for point in points]
    known = {index: found for index, key in enumerate(keys) if (found := store.get(key))}
    answers = _complete(runner, run, points, known, lambda at, answer: store.put(keys[at], answer))
    return answers, len(known)


def _complete(
    runner: Runner,
    function: Callable[[Item], Answer],
    items: Sequence[Item],
    known: dict[int, Answer],
    keep: Callable[[int, Answer], None],
) -> list[Answer]:
    answers = dict(known)
    missing = {index: item for index, item in enumerate(items) if index not in known}
    if runner.scheduler is None or not missing:
        arrivals = _on_threads(function, missing, runner.jobs or _usable_cores())
    else:
        from xpsim.engine.cluster import on_cluster

        arrivals = on_cluster(function, missing, runner.scheduler, runner.jobs)
    with closing(arrivals):
        for index, answer in arrivals:
            answers[index] = answer
            keep(index, answer)
            if runner.progress:
                runner.progress(len(answers), len(items))
    return [answers[index] for index in range(len(items))]


def _on_threads(
    function: Callable[[Item], Answer], items: dict[int, Item], threads: int
) -> Generator[tuple[int, Answer], None, None]:
    stop = threading.Event()
    with ThreadPoolExecutor(threads, initializer=cancelled.set, initargs=(stop,)) as pool:
        try:
            futures = {pool.submit(function, item): index for index, item in items.items()}
            for future in as_completed(futures):
                yield futures[future], future.result()
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)


def _usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
