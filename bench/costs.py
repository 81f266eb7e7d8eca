"""What simulations cost here, and in the first release."""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass
from itertools import product
from pathlib import Path
from typing import NamedTuple

from bench import baseline
from bench.measure import CHECKOUT, DRIVERS, Report, Target
from xpsim.formats.errors import InputError

_ORDERS = {"individual": "sequential", "random": "random"}
_PRECISION = 10
_REPEATS = 3
_LARGE = {"pmem.dimms": 16, "cpu.cores": 64, "bus.channels": 16}


@dataclass(frozen=True)
class Case:
    """One simulation on `apache-128`."""

    benchmark: Mapping[str, object]
    changes: Mapping[str, object]
    precision: float


class Cost(NamedTuple):
    """The accesses are those that were simulated with timing."""

    cpu_s: float
    accesses: float

    @property
    def ns_per_access(self) -> float:
        return 1e9 * self.cpu_s / self.accesses


def speed() -> Report:
    """Simulated 64 B accesses per CPU-second."""
    rows, rates = [], []
    with _both() as cost_of:
        for op, pattern, (dimms, threads) in product(
            ("load", "ntstore", "clwb"), _ORDERS, ((1, 4), (6, 16))
        ):
            case = Case(_pattern(op, pattern, threads), {"pmem.dimms": dimms}, _PRECISION)
            ours, theirs = (1e3 / cost.ns_per_access for cost in cost_of(case))
            rates.append((ours, theirs))
            rows.append([op, _ORDERS[pattern], dimms, threads, ours, theirs, ours / theirs])
    ours, theirs = map(min, zip(*rates, strict=True))
    what = f"Accesses per CPU-second with cores, slowest pattern, over {baseline.NAME}'s"
    rate = "Million accesses per CPU-s"
    return Report(
        ["Op", "Order", "DIMMs", "Threads", rate, f"In {baseline.NAME}", "Ratio"],
        rows,
        Target(what, ours / theirs, "×", at_least=1.3),
    )


def scaling() -> Report:
    """Cost per access on a large machine against a small one."""
    rows, ratios = [], []
    with _both() as cost_of:
        for op, pattern in product(("load", "ntstore"), _ORDERS):
            small, large = (
                [cost.ns_per_access for cost in cost_of(Case(benchmark, changes, _PRECISION))]
                for benchmark, changes in (
                    (_pattern(op, pattern, 4), {"pmem.dimms": 1}),
                    (_pattern(op, pattern, 64), _LARGE),
                )
            )
            ratios.append(large[0] / small[0])
            rows.append([op, _ORDERS[pattern], small[0], large[0], ratios[-1], large[1] / small[1]])
    what = "Cost per access at 64 threads and 16 DIMMs over 4 threads and 1 DIMM, worst pattern"
    sizes = ["4 threads, 1 DIMM: CPU-ns", "64 threads, 16 DIMMs: CPU-ns"]
    return Report(
        ["Op", "Order", *sizes, "Ratio", f"Ratio in {baseline.NAME}"],
        rows,
        Target(what, max(ratios), "×", at_most=1.5),
    )


def fixed_cost() -> Report:
    """The shortest run of random stores, nearly all of which is spent on filling the caches."""
    rows, ratios = [], []
    with _both() as cost_of:
        for threads in (1, 4, 16):
            stores = {"op": "store", "pattern": "random", "threads": threads, "size": 64}
            ours, theirs = (1e3 * cost.cpu_s for cost in cost_of(Case(stores, {}, 0.01)))
            ratios.append(ours / theirs)
            rows.append([threads, ours, theirs, ratios[-1]])
    what = f"A run's fixed cost over {baseline.NAME}'s, worst case"
    return Report(
        ["Threads", "CPU-ms", f"In {baseline.NAME}", "Ratio"],
        rows,
        Target(what, max(ratios), "×", at_most=0.333),
    )


def _pattern(op: str, pattern: str, threads: int) -> dict[str, object]:
    """Random accesses are single lines, which cost the model most."""
    size = 64 if pattern == "random" else 256
    return {"op": op, "pattern": pattern, "threads": threads, "size": size, "region": 1 << 30}


@contextmanager
def _both() -> Iterator[Callable[[Case], list[Cost]]]:
    """Gives a function for a case's cost here and in the baseline.

    The two take turns, so that other work on the computer slows them alike. That only ever adds to
    a run's time, so the quickest one counts.
    """
    with ExitStack() as stack:
        timers = [stack.enter_context(_timer(each)) for each in (CHECKOUT, baseline.built())]

        def cost_of(case: Case) -> list[Cost]:
            rounds = [[timer(case) for timer in timers] for _ in range(_REPEATS)]
            return [min(costs) for costs in zip(*rounds, strict=True)]

        yield cost_of


@contextmanager
def _timer(checkout: Path) -> Iterator[Callable[[Case], Cost]]:
    with subprocess.Popen(
        [sys.executable, DRIVERS / "costs.py"],
        cwd=checkout,
        env={**os.environ, "PYTHONPATH": str(checkout)},
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:

        def answer() -> str:
            if process.stdout and (line := process.stdout.readline().strip()):
                return line
            raise InputError(f"the simulations in {checkout} failed")

        def time(case: Case) -> Cost:
            print(json.dumps(asdict(case)), file=process.stdin, flush=True)
            return Cost(*map(float, answer().split()))

        if Path(model := answer()).parent != checkout / "xpsim":
            raise InputError(f"{checkout} ran the model in {model}; expected its own")
        yield time
