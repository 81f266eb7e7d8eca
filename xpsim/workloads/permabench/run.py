"""Runs workload files, and finds what PerMA-Bench would measure at the model's steady rates."""

import statistics
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any, cast

from xpsim.engine.jobs import Plan, Setup, sampling, together
from xpsim.engine.machine import DEFAULT_MACHINE, Machine, Value
from xpsim.engine.result import GroupResult, Latency, Result
from xpsim.engine.runner import Runner
from xpsim.engine.table import ranged
from xpsim.engine.uncertainty import all_caveats
from xpsim.engine.workload import GIB, Memory, Workload
from xpsim.formats.errors import InputError
from xpsim.formats.units import quoted
from xpsim.workloads.micro import MEMORIES, choose
from xpsim.workloads.permabench.config import Config
from xpsim.workloads.permabench.cxl_config import CxlConfig
from xpsim.workloads.permabench.cxl_translate import cxl_setup, cxl_workload
from xpsim.workloads.permabench.report import MatrixPoint, PermaBenchResults, collect
from xpsim.workloads.permabench.suite import AnyConfig, Benchmark, read_suite
from xpsim.workloads.permabench.translate import CHAIN_READ_LIMIT, to_workload
from xpsim.workloads.subject import Outcome, Subject, sampled

_Run = tuple[Workload, Setup]

_PERCENTILES = {
    "min": 0,
    "lower_quartile": 25,
    "median": 50,
    "upper_quartile": 75,
    "percentile_90": 90,
    "percentile_95": 95,
    "percentile_99": 99,
    "percentile_999": 99.9,
    "percentile_9999": 99.99,
    "max": 100,
}


def run_permabench(
    path: str | PathLike[str],
    machine: Machine | str = DEFAULT_MACHINE,
    *,
    memory: Memory = "pmem",
    full_reads: bool = False,
    ensemble: bool = False,
    runner: Runner | None = None,
) -> PermaBenchResults:
    """Simulates a PerMA-Bench workload file, or every one below a directory, as `xpsim run` does.

    CXL-Bench's files are read too, and name their memory themselves. In PerMA-Bench's,
    `memory` holds each benchmark's `memory_range`. With `full_reads`, the reads of a chain load all
    their bytes, although PerMA-Bench loads only the first 512. `ensemble` adds ranges over
    the machine's other fits.
    """
    choose("memory", memory, MEMORIES)
    runner = runner or Runner()
    setup = runner.setup(machine)
    plan = Suite(Path(path), memory, full_reads).tables(setup, ensemble)
    return cast(PermaBenchResults, ranged(*runner.carry_out([plan])))


class Suite(Subject):
    """The benchmarks of a file or a directory. Each point of their matrices is a run."""

    shown = ("bandwidth_gb_s", "ops_per_second", "chain_avg_ns")

    def __init__(self, path: Path, memory: Memory = "pmem", full_reads: bool = False) -> None:
        self._benchmarks, self._full_reads = read_suite(path, memory), full_reads
        self._configs = [configs for each in self._benchmarks for configs in each.runs]
        self.name, self.runs = path.name, len(self._configs)
        _warn(self._benchmarks, memory, full_reads)

    def outcomes(self, setup: Setup) -> Plan[list[Outcome]]:
        runs = (self._run(configs, setup) for configs in self._configs)
        plans = [sampled([workload], its_setup) for workload, its_setup in runs]
        every: Plan[list[list[Outcome]]] = together(plans)
        return every.then(lambda outcomes: [*chain(*outcomes)])

    def table(self, setup: Setup) -> Plan[PermaBenchResults]:
        plans: dict[_Run, Plan[list[Result]]] = {}
        for benchmark in self._benchmarks:
            for configs in benchmark.runs:
                try:
                    parts = [self._run(configs, setup, timed) for timed in (False, True)]
                    if not _end_together(configs):
                        parts += [self._run([config], setup) for config in configs]
                    plans |= {part: _named(part, benchmark.name) for part in dict.fromkeys(parts)}
                except InputError as error:
                    name = quoted(benchmark.name)
                    raise InputError(f"{benchmark.place}: {name}: {error}") from None

        def finish(answers: list[list[Result]]) -> PermaBenchResults:
            results = dict(zip(plans, chain(*answers), strict=True))
            points = [
                [self._point(configs, setup, results) for configs in benchmark.runs]
                for benchmark in self._benchmarks
            ]
            return collect(self._benchmarks, points, setup)

        every: Plan[list[list[Result]]] = together([*plans.values()])
        return every.then(finish)

    def _run(self, configs: Sequence[AnyConfig], setup: Setup, timed: bool = False) -> _Run:
        machine = setup.machine
        if cxl := [config for config in configs if isinstance(config, CxlConfig)]:
            machine = _set_up(machine, *cxl_setup(cxl, machine).items())
            return cxl_workload(cxl, machine, timed), replace(setup, machine=machine)
        own = cast(Sequence[Config], configs)
        return to_workload(own, machine, full_reads=self._full_reads, for_latency=timed), setup

    def _point(
        self, configs: tuple[AnyConfig, ...], setup: Setup, results: Mapping[_Run, Result]
    ) -> MatrixPoint:
        result, timed = (results[self._run(configs, setup, each)] for each in (False, True))
        ends = [_remaining_seconds(*half) for half in zip(configs, result.groups, strict=True)]
        objects, clock_ns = [], setup.machine["software.clock_read"]
        parts = [result, timed]
        for index, config in enumerate(configs):
            alone = None
            if ends[index] > min(ends):
                parts.append(results[self._run([config], setup)])
                (alone,) = parts[-1].groups
            objects.append(_results_object(config, result.groups[index], min(ends), alone))
            if latency := timed.groups[index].latencies[0]:
                objects[-1]["latency"] = _latency_object(latency, clock_ns)
        # The figures are made of all these samples, so they are as uncertain as the worst.
        error = max(part.relative_error for part in parts)
        result = replace(result, relative_error=error, caveats=all_caveats(parts))
        return MatrixPoint(configs, objects, result)


@lru_cache(maxsize=256)
def _set_up(machine: Machine, *changes: tuple[str, Value]) -> Machine:
    """Equal changes give the same object, so that equal runs are equal as keys."""
    return machine.replace(dict(changes))


def _named(run: _Run, name: str) -> Plan[list[Result]]:
    plan = sampling([run[0]], run[1])
    return replace(plan, jobs=[replace(job, name=name) for job in plan.jobs])


def _remaining_seconds(
    config: AnyConfig, group: GroupResult, elapsed: float = 0, done: float = 0
) -> float:
    """How much longer a run lasts at the group's rate, once `done` operations took `elapsed`."""
    if config.seconds:
        return float(config.seconds) - elapsed
    return (config.total_operations - done) / sum(group.operations_per_second)


def _work(group: GroupResult, seconds: float) -> list[float]:
    """The operations or chains of each thread in that time. They share out the work."""
    total = seconds * sum(group.operations_per_second)
    rates = group.thread_bytes_per_second
    return [total * rate / sum(rates) for rate in rates]


def _results_object(
    config: AnyConfig, group: GroupResult, seconds: float, alone: GroupResult | None
) -> dict[str, Any]:
    """The `results` of a result file, without `latency`. Bandwidth is in GiB/s.

    The slower half of a parallel benchmark goes on after `seconds`, at the rates of `alone`.
    """
    work = _work(group, seconds)
    if alone:
        rest = _remaining_seconds(config, alone, seconds, sum(work))
        work = [first + second for first, second in zip(work, _work(alone, rest), strict=True)]
        seconds += rest
    if config.exec_mode == "custom":
        amount_key, rate, unit, scale = "num_operations", "ops_per_second", 1, 1
    else:
        amount_key, rate, unit, scale = "accessed_bytes", "bandwidth", config.access_size, GIB

    def figures(amount: int) -> dict[str, Any]:
        return {amount_key: amount, rate: amount / scale / seconds, "execution_time": seconds}

    counts = [int(count) for count in work]
    counts[0] += round(sum(work)) - sum(counts)
    threads = [figures(count * unit) for count in counts]
    rates = [thread[rate] for thread in threads]
    return figures(sum(counts) * unit) | {
        f"thread_{rate}_avg": statistics.fmean(rates),
        f"thread_{rate}_std_dev": statistics.pstdev(rates),
        "threads": threads,
    }


def _latency_object(latency: Latency, clock_ns: float) -> dict[str, float]:
    """The `latency` of a result file, in ns. Each sample includes the cost of the clock."""
    return {"avg": latency.mean + clock_ns, "std_dev": latency.std_dev} | {
        name: round(latency.percentiles[percent] + clock_ns)
        for name, percent in _PERCENTILES.items()
    }


def _end_together(configs: Sequence[AnyConfig]) -> bool:
    return len(configs) == 1 or configs[0].seconds == configs[1].seconds != 0


def _warn(suite: Sequence[Benchmark], memory: Memory, full_reads: bool) -> None:
    limited = []
    for benchmark in suite:
        if benchmark.halves[0].cxl_bench:
            if memory != "pmem":
                cause = "--memory has no effect, since a file of CXL-Bench names its nodes"
                warnings.warn(f"{benchmark.place}: {cause}", stacklevel=3)
            continue
        configs = {config for run in benchmark.runs for config in run}
        reads = (link.size for config in configs for link in config.chain if not link.persist)
        if max(reads, default=0) > CHAIN_READ_LIMIT and not full_reads:
            limited.append(benchmark.name)
        for key in ("prefault_file", "dram_huge_pages"):
            if not all(getattr(config, key) for config in configs):
                warnings.warn(
                    f"{benchmark.place}: '{key}: false' is not modelled; it runs as if true",
                    stacklevel=3,
                )
    if limited:
        warnings.warn(
            f"chain reads above {CHAIN_READ_LIMIT} B load only their first {CHAIN_READ_LIMIT} B, "
            f"as in PerMA-Bench; --full-reads loads them whole. This affects {', '.join(limited)}",
            stacklevel=3,
        )
