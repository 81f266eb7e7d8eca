"""The one interface between workloads and studies.

A subject is what a study runs: a microbenchmark, a fio job file, a trace and so on. It turns a
setup into a plan, which a runner carries out. kinds.py makes subjects from files and arguments.
"""

import math
import statistics
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import ClassVar

from xpsim.engine.costs import BUFFER, cost_columns, costs_in_turn
from xpsim.engine.ensemble import over_fits
from xpsim.engine.explanation import explain
from xpsim.engine.jobs import Plan, Setup, sampling
from xpsim.engine.machine import Machine
from xpsim.engine.result import Result
from xpsim.engine.table import ResultTable, Row, reasons
from xpsim.engine.uncertainty import all_caveats
from xpsim.engine.workload import GIB, Workload

RATES = ("_gb_s", "_m_s", "iops")
RATES_AND_TIMES = (*RATES, "_ns")
"""How the names of these figures end."""


@dataclass(frozen=True)
class Outcome:
    """One run of a subject: all the figures that its kind has, and the simulation behind them."""

    figures: Row
    result: Result

    @property
    def caveats(self) -> tuple[str, ...]:
        """Those of its simulation."""
        return self.result.caveats


class Subject(ABC):
    """A workload of any kind."""

    name = ""
    runs = 1
    """How many outcomes it has."""
    sampled: ClassVar[bool] = True
    """False if it runs to its end, and so has no sampling error."""
    judged_by: ClassVar[tuple[str, ...]] = ("bandwidth_gb_s",)
    """The figures of an outcome that `summary` has."""
    shown: ClassVar[tuple[str, ...]] = ("bandwidth_gb_s", "latency_ns")
    """The columns of `table` that a sweep prints and draws."""

    @abstractmethod
    def outcomes(self, setup: Setup) -> Plan[list[Outcome]]:
        """One for each run. Like the other plans, it raises an InputError now if it cannot run."""

    def table(self, setup: Setup) -> Plan[ResultTable]:
        """The rows that `run` and `sweep` write; by default one for each run."""

        def rows(outcomes: list[Outcome]) -> ResultTable:
            return ResultTable(
                [self._judged(each) | reasons(each.result) for each in outcomes],
                [each.result for each in outcomes],
                names=[f"run {number + 1}" for number in range(len(outcomes))],
            )

        return self.outcomes(setup).then(rows)

    def tables(self, setup: Setup, ensemble: bool) -> Plan[list[ResultTable]]:
        """That table, and with `ensemble` also those under the machine's other fits."""
        return over_fits(self.table, setup) if ensemble else self.table(setup).then(lambda t: [t])

    def summary(self, outcomes: Sequence[Outcome]) -> Row:
        """One row for all runs. Rates and times are geometric means, the rest plain ones.

        The runs share a seed and so may err together. Their errors are averaged, and do not cancel.
        """
        whys = [explain(outcome.result.counters) for outcome in outcomes]
        rows = [
            self._judged(outcome)
            | why.figures
            | {name: getattr(outcome.result, name) for name in ("simulated_ns", "relative_error")}
            for outcome, why in zip(outcomes, whys, strict=True)
        ]
        ((bottleneck, times),) = Counter(why.bottleneck for why in whys).most_common(1)
        sentence = f"It limits {times} of the {len(whys)} runs." if whys[1:] else whys[0].sentence
        means = {name: _mean(name, [row.get(name, math.nan) for row in rows]) for name in rows[0]}
        caveats = " ".join(all_caveats(outcome.result for outcome in outcomes))
        means |= costs_in_turn([outcome.result for outcome in outcomes])
        return means | {"bottleneck": bottleneck, "explanation": sentence, "caveats": caveats}

    def _judged(self, outcome: Outcome) -> Row:
        return {name: outcome.figures.get(name, math.nan) for name in self.judged_by}


class Workloads(Subject):
    """Workloads that may depend on the machine, each of which is a run."""

    def __init__(self, build: Callable[[Machine], Iterable[Workload]], runs: int = 1) -> None:
        self.build, self.runs = build, runs

    def outcomes(self, setup: Setup) -> Plan[list[Outcome]]:
        return sampled(self.build(setup.machine), setup)


def sampled(workloads: Iterable[Workload], setup: Setup) -> Plan[list[Outcome]]:
    """The outcome of each workload, with the figures that docs/reference/finding-files.md lists."""
    clock_ns = setup.machine["software.clock_read"]
    return sampling(workloads, setup).then(lambda done: [_outcome(each, clock_ns) for each in done])


def _outcome(result: Result, clock_ns: float) -> Outcome:
    explanation = explain(result.counters)
    figures: Row = {
        "bandwidth_gb_s": result.bandwidth_gb_s,
        "bandwidth_gib_s": result.bandwidth_gb_s * 1e9 / GIB,
        "operations_m_s": sum(sum(g.operations_per_second) for g in result.groups) / 1e6,
        "slowest_thread_gb_s": min(min(g.thread_bytes_per_second) for g in result.groups) / 1e9,
        "simulated_ns": result.simulated_ns,
        "bottleneck": explanation.bottleneck,
        "why": explanation.sentence,
        **cost_columns(result),
    }
    for number, group in enumerate(result.groups, 1):
        figures[f"group{number}_gb_s"] = group.bandwidth_gb_s
    if timed := result.groups[0].latencies[0]:
        figures["operation_ns"] = timed.mean
        figures["clocked_ns"] = timed.mean + clock_ns
    counters = {name.replace(".", "_"): n for name, n in result.counters.values.items()}
    rates = {
        name.replace(".", "_").removesuffix("bytes") + "gb_s": count / result.simulated_ns
        for name, count in result.counters.values.items()
        if name.endswith(("_bytes", ".bytes")) and not name.endswith(BUFFER)
    }
    return Outcome({**counters, **rates, **explanation.figures, **figures}, result)


def _mean(name: str, values: list[float]) -> float:
    values = [value for value in values if not math.isnan(value)]
    if len(values) < 2:
        return values[0] if values else math.nan
    if name.endswith(RATES_AND_TIMES):
        return statistics.geometric_mean(values) if min(values) > 0 else 0.0
    return statistics.fmean(values)
